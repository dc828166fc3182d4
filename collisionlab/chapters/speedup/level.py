"""The level with its player, and the bricks that each step of the speed-up tests."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...boxes import Floats, bounds, boxes_overlap
from ...broad.core.index import Index
from ...broad.core.steps import Step
from ...broad.quadtree import Quadtree
from ...scenes.merge import merge_tiles
from ...views import draw, handles, style
from ...views.view import View
from .study import STEPS, Path, load_level, with_player

_LOG_WINDOW = 1_000_000  # steps
_NEAR = 10  # tiles on each side of the player in the close-up


def _tested(index: Index) -> NDArray[np.bool_]:
    """Which bricks get a box test in a search, by its log. The player is the last object."""
    tested, start, total = np.zeros(len(index), bool), 0, 1
    while start < total:
        with index.recording(start, _LOG_WINDOW) as log:
            index.pairs()
        tested[log.of(Step.TEST)] = True
        start, total = start + _LOG_WINDOW, log.total
    return tested[:-1]


def level_view(path: Path | None = None, layer: str | None = None, step: int = 5) -> View:
    """The bricks that get a box test in one frame of each step, read from the index's log."""
    if step not in range(1, len(STEPS) + 1):
        raise ValueError(f"step must be 1 to {len(STEPS)}, not {step!r}")
    tiles = with_player(load_level(path, layer))
    scenes = {False: tiles, True: merge_tiles(tiles)}
    walk = np.array([tiles.frame(k).boxes[-1] for k in range(tiles.n_frames)])
    world, size = bounds(tiles.boxes), walk[0, 2:] - walk[0, :2]
    reach = _NEAR * size.max() * np.array([-1, -1, 1, 1])

    keys = {"brick": style.PASSIVE, "tested": style.TESTED, "player": style.ACTIVE, "touched": style.TOUCHING}
    view = View(legend=keys | {"node": (style.NODE, "outline")}, panels="AABBB")
    view.about = "A level of bricks and a close-up of its player, with the bricks that get a box test in yellow"
    view.hint = "Drag the ring across the level, or the player and its edges in the close-up."
    whole, near = view.axes
    number = view.main = view.slider("step", step, 1, len(STEPS), background=True)
    moment = view.stepper("frame", len(walk) - 1, interval=120)
    ring = handles.Point(whole, draw.centers(walk[0])[0], within=world)
    player = handles.Box(near, walk[0])
    placed = (0, *ring.value)

    @cache
    def prepared(step: int) -> tuple[str, Floats, Any, NDArray[np.bool_]]:
        """A step's name, bricks and living index, and the bricks that it tests wherever the player is."""
        name, setup = list(STEPS.items())[step - 1]
        scene = scenes[setup.merged]
        index, always = setup.make_index(scene), np.zeros(len(scene) - 1, bool)
        if index.name in ("sweep", "loop"):
            away = setup.make_index(scene)
            away.move(len(scene) - 1, np.tile(world[:2] - size, 2))
            always = _tested(away)
        return name, scene.boxes[:-1], index, always

    def background() -> None:
        _, bricks, _, always = prepared(number.value)
        draw.look_at(whole, world, 0.02, y_down=True)
        draw.boxes(whole, bricks[~always], style.PASSIVE, fill=0.6, width=0)
        draw.boxes(whole, bricks[always], style.TESTED, fill=1, width=0)
        style.caption(whole, "The level")
        style.caption(near, "Around the player")

    def foreground() -> None:
        nonlocal placed
        if placed != (moment.value, *ring.value):  # the ring takes the rest of the walk along
            if placed[0] != moment.value:
                way = walk[moment.value, :2] - walk[placed[0], :2]
                ring.value = (ring.value + way).clip(world[:2] + size / 2, world[2:] - size / 2)
            player.value = np.concatenate([ring.value - size / 2, ring.value + size / 2])
            placed = (moment.value, *ring.value)
        name, bricks, index, always = prepared(number.value)
        index.move(len(bricks), player.value)
        touched, tests = index.pairs()[:, 0], index.stats.box_tests
        tested = always if always.all() else _tested(index)

        middle = np.tile(ring.value, 2)
        in_sight = boxes_overlap(bricks, middle + 2.5 * reach)
        draw.look_at(near, middle + reach, 0, y_down=True)
        draw.boxes(whole, bricks[tested & ~always], style.TESTED, fill=1, width=1)
        draw.boxes(near, bricks[in_sight & ~tested], style.PASSIVE, width=1)
        draw.boxes(near, bricks[in_sight & tested], style.TESTED, fill=0.5, width=1)
        if isinstance(index, Quadtree):
            tree: Any = index.structure().layouts[0]
            draw.boxes(whole, tree.boxes[tree.depth <= 3], style.NODE, fill=0, width=0.6)
            draw.boxes(near, tree.boxes[boxes_overlap(tree.boxes, middle + 2.5 * reach)], style.NODE, fill=0, width=1)
        draw.boxes(near, bricks[touched], style.TOUCHING, fill=0.7)
        draw.boxes(near, player.value, style.ACTIVE, fill=0.9)
        draw.dots(whole, draw.centers(player.value), style.ACTIVE)

        view.title = f"Step {number.value}, {name}: {tested.sum():,} of {len(bricks):,} bricks get a box test"
        view.counters = {"box tests": tests, "bricks tested": int(tested.sum()), "pairs found": len(touched)}
        view.scene = tiles.replace(boxes=np.vstack([tiles.boxes[:-1], player.value]), changes=())
        view.table = lambda: pd.DataFrame(bricks, columns=["xmin", "ymin", "xmax", "ymax"]).assign(
            tested=tested, touched=np.isin(np.arange(len(bricks)), touched)
        )

    return view.start(foreground, background)
