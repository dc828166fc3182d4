"""How good is the advice? On varied scenes, its pick against the best of an exhaustive search.

The search has its own, wider grid of options. Its leaders and the pick are then timed anew, in
turns, so that neither profits from a lucky run. Run it on a quiet machine; it exits with 1 if a ratio is over 1.25.
"""

import argparse
import itertools
import sys
from collections.abc import Iterator
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

import collisionlab as cl
from collisionlab.experiments.advice.advise import advise
from collisionlab.experiments.contenders import Contender
from collisionlab.experiments.play import Answer
from collisionlab.experiments.runner import Runner
from collisionlab.experiments.schedule import Timing, take_turns
from collisionlab.paths import data_path
from collisionlab.scenes import clustered, mixed_sizes, slivers, tile_walls, uniform

TARGET, FRAMES, FINALISTS, TURNS = 1.25, 13, 6, 21
BRUTE_LIMIT = 5_000  # objects; beyond that, brute force makes over 12 million tests a frame

SCENES = {
    "30 boxes": lambda: uniform(30, frames=FRAMES),
    "all move": lambda: uniform(5_000, frames=FRAMES),
    "1% move": lambda: uniform(20_000, moving_fraction=0.01, frames=FRAMES),
    "fast": lambda: uniform(3_000, speed=20, frames=FRAMES),
    "crowded": lambda: uniform(2_000, density=3, frames=FRAMES),
    "clustered": lambda: clustered(4_000, frames=FRAMES),
    "mixed sizes": lambda: mixed_sizes(3_000, frames=FRAMES),
    "slivers": lambda: slivers(2_000, frames=FRAMES),
    "tile walls": lambda: tile_walls(8_000, moving_fraction=0.05, frames=FRAMES),
    "1D": lambda: uniform(3_000, dim=1, frames=FRAMES),
    "3D": lambda: uniform(2_000, dim=3, frames=FRAMES),
    "brick level": lambda: cl.load_scene(data_path("brick_level.tmx"), "bricks").with_movers(200, frames=FRAMES),
}


Setting = tuple[str, dict[str, Any]]  # a method and its options


def every_setting(scene: cl.Scene) -> Iterator[Setting]:
    size = float(np.median((scene.boxes[:, scene.dim :] - scene.boxes[:, : scene.dim]).max(axis=1)))
    grids: dict[str, dict[str, list[Any]]] = {
        "sweep": {"axis": [None, *range(scene.dim)], "naive": [False, True]},
        "quadtree": {
            "capacity": [2, 6, 12, 25, 40, 80, 160, 400],
            "max_depth": [6, 10, 18],
            "loose": [False, True],
            "tile_size": list(dict.fromkeys([None, scene.tile_size])),
        },
        "grid": {"cell_size": [None, *(size * 2 ** (k / 2) for k in range(-4, 13))]},
        "bvh": {"fanout": [2, 3, 4, 6, 8, 16, 32], "leaf_size": [1, 2, 4, 8, 12, 24, 64]},
        "dynamic_tree": {"fat": [0.05, 0.25, 1.0]},
    }
    for method in cl.METHODS:
        grid = grids.get(method, {})
        if method != "brute" or len(scene) <= BRUTE_LIMIT:
            for values in itertools.product(*grid.values()):
                yield method, dict(zip(grid, values, strict=True))


def timing_of(scene: cl.Scene, setting: Setting, hopeless: float = np.inf) -> Timing:
    """A play ends early if its first three frames each take more than `hopeless` seconds."""

    def enough(answers: list[Answer]) -> bool:
        return len(answers) == 3 and all(answer.cost > hopeless for answer in answers)

    return Timing(partial(Runner(Contender(*setting), scene).play, "frame", enough=enough), warm=True)


def median_frame(timing: Timing) -> float:
    return float(np.median([answer.cost for answer in timing.turn().checked()]))


def trial(scene: cl.Scene, budget: float) -> tuple[Setting, Setting, float, int, float]:
    start = perf_counter()
    pick = advise(scene, budget=budget, show=False, progress=False).iloc[0]
    spent = perf_counter() - start
    chosen = (pick["method"], pick["options"])
    hopeless = 3 * median_frame(timing_of(scene, chosen))
    settings = sorted(every_setting(scene), key=lambda setting: median_frame(timing_of(scene, setting, hopeless)))
    finalists = [chosen, *(setting for setting in settings[:FINALISTS] if setting != chosen)]
    timings = [timing_of(scene, setting) for setting in finalists]
    take_turns(timings, TURNS)
    medians = np.array([np.median(timing.seconds) for timing in timings])
    return chosen, finalists[medians.argmin()], medians[0] / medians.min(), len(settings), spent


def label(setting: Setting) -> str:
    method, options = setting
    shown = {name: value for name, value in options.items() if value is not None and value is not False}
    return " ".join([method, *(f"{k}={v:.3g}" if isinstance(v, float) else f"{k}={v}" for k, v in shown.items())])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help=f"{', '.join(SCENES)}".replace("%", "%%"))
    parser.add_argument("--budget", type=float, default=6.0, help="seconds for each advice (default: %(default)s)")
    args = parser.parse_args()
    if unknown := set(args.scenes) - set(SCENES):
        parser.error(f"no scene {min(unknown)!r}")
    print("| Scene | Boxes | Pick | Best of the search | Settings searched | Ratio | Advice took |")
    print("|---|--:|---|---|--:|--:|--:|")
    ratios = []
    for name in args.scenes or SCENES:
        scene = SCENES[name]()
        pick, best, ratio, searched, spent = trial(scene, args.budget)
        ratios.append(ratio)
        cells = name, f"{len(scene):,}", label(pick), label(best), searched, f"{ratio:.2f}", f"{spent:.1f} s"
        print("|", " | ".join(map(str, cells)), "|", flush=True)
    print(f"\nThe worst ratio on {len(ratios)} scenes is {max(ratios):.2f}; the target is {TARGET}.")
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
