"""The options worth trying for each method, and a search among them."""

from dataclasses import replace
from typing import Any

from ...broad import METHODS
from ...scenes import Scene
from ..contenders import Contender
from .race import Entry, Race

_BETTER, _CLEARLY_WORSE = 0.97, 1.3  # These are a rival's time over that of the best so far.


def with_options(contender: Contender, **options: Any) -> Contender:
    """Numbers are spelled out, also at their defaults, so that they can be carried to another program."""
    name = contender.method
    defaults = METHODS[name].option_defaults() if isinstance(name, str) and name in METHODS else {}
    if not defaults:
        return contender
    merged = defaults | dict(contender.options) | options
    # A switch is left out while it is at its default, and so is any option that is None.
    switches = {name: value for name, value in defaults.items() if isinstance(value, bool)}
    chosen = {name: value for name, value in merged.items() if value is not None and value is not switches.get(name)}
    return replace(contender, options=chosen)


def ladders(method: str, scene: Scene, size: float) -> dict[str, list[Any]]:
    """For each option, values in an order along which the cost should fall and then rise. None is the default."""

    def cells(*multiples: float) -> list[float]:
        """Cell sizes as multiples of a typical object's, in three digits. Points have no size, and get none."""
        return [float(f"{size * multiple:.3g}") for multiple in multiples if size]

    known: dict[str, dict[str, list[Any]]] = {
        "sweep": {"naive": [None, True], "axis": [0, None, *range(1, scene.dim)]},
        "quadtree": {
            "loose": [None, True],
            "tile_size": [None, scene.tile_size] if scene.tile_size else [None],
            "capacity": [4, 8, 16, 25, 50, 100, 200],
            "max_depth": [10, 16],
        },
        "grid": {"cell_size": [*cells(0.5, 1, 1.5), None, *cells(3, 4, 6, 10, 16)]},
        "bvh": {"leaf_size": [1, 2, 4, 8, 16, 32], "fanout": [2, 4, 8, 16], "build": ["morton", "sah", "median"]},
        "dynamic_tree": {"fat": [0.05, 0.1, 0.25, 0.5, 1.0]},
    }
    return known.get(method, {})


def tune(race: Race, best: Entry, size: float, until: float) -> Entry:
    """Walk along one option at a time, both ways, until none of them helps or the time is up."""
    options = ladders(str(best.contender.method), race.scene, size)
    settled = None
    while settled is not best:
        settled = best
        for option, values in options.items():
            value = best.contender.options.get(option)
            here = values.index(value) if value in values else 0
            for direction in (values[here + 1 :], values[:here][::-1]):
                for value in direction:
                    contender = with_options(best.contender, **{option: value})
                    if race.known(contender):
                        continue
                    if race.clock() + 1.5 * best.cost > until:
                        return best
                    rival = race.enter(contender)
                    if not rival.ok:
                        break
                    # A rival that is not hopeless gets more turns, so that one hiccup does not decide.
                    if best.ok and rival.seconds.sum() < 3 * best.seconds.sum():
                        race.repeat([best, rival], 2, until)
                    ratio = rival.over(best) if best.ok else 0.0
                    if ratio < _BETTER:
                        best = rival
                    elif ratio > _CLEARLY_WORSE:
                        break
    return best
