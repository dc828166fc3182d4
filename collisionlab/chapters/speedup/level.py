"""The level with its player, and the bricks that each step of the speed-up tests."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...arguments import whole_number
from ...boxes import Floats, bounds, boxes_overlap
from ...broad.core.index import Index
from ...broad.core.steps import Step
from ...broad.quadtree import Quadtree
from ...scenes import Scene
from ...scenes.merge import merge_tiles
from ...views import Draggable, Frames, Pen, Point, View, draw, handles, picture, style
from ...views.watch import SIDES
from ..common.tree_editing import tree_of
from ..common.trees import box_around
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


class _Player(handles.Box):
    """The ring carries it along, however the reader has shifted or stretched it."""

    def start_from(self, first: Any, *, keep_edits: bool) -> None:
        super().start_from(first, keep_edits=True)


def level_view(path: Path | None = None, layer: str | None = None, step: int = 5) -> View:
    """The bricks that get a box test in one frame of each step, read from the index's log.

    The view's `scene` is the level with the player where the reader has left it, and its `result` is the index.
    """
    step = whole_number("step", step, 1, len(STEPS))
    tiles = with_player(load_level(path, layer))
    world, size = bounds(tiles.boxes), tiles.boxes[-1, 2:] - tiles.boxes[-1, :2]
    surroundings = _NEAR * size.max()

    @cache
    def prepared(step: int) -> tuple[str, Scene, Any, NDArray[np.bool_]]:
        """A step's name, scene and living index, and the bricks that it tests wherever the player is."""
        name, setup = list(STEPS.items())[step - 1]
        scene = merge_tiles(tiles) if setup.merged else tiles
        away = setup.make_index(scene)
        away.move(len(scene) - 1, np.tile(world[:2] - size, 2))
        always = _tested(away) & (away.name in ("sweep", "loop"))
        return name, scene, setup.make_index(scene), always

    @picture(
        "AABBB",
        hint="Drag the ring across the level, or the player and its edges in the close-up.",
        step=(step, 1, len(STEPS)),
        frame=Frames(tiles.n_frames, interval=120),
        ring=Point(lambda frame: draw.centers(tiles.frame(frame).boxes[-1])[0], within=world),
        player=Draggable(_Player, lambda ring: box_around(ring, size / 2), on="B"),
    )
    def view(p: Pen, step: int, ring: Floats, player: Floats) -> Any:
        """A level of bricks and a close-up of its player, with the bricks that get a box test in yellow."""
        whole, near = p.panels
        name, scene, index, always = prepared(step)
        bricks = scene.boxes[:-1]
        index.move(len(bricks), player)
        touched, tests = index.pairs()[:, 0], index.stats.box_tests
        tested = always if always.all() else _tested(index)

        window = box_around(ring, 2.5 * surroundings)  # The browser's panel may show more than was asked for.
        in_sight = boxes_overlap(bricks, window)
        whole.look_at(world, 0.02, y_down=True)
        whole.caption("the level")
        with p.background():
            whole.boxes(bricks[~always], style.PASSIVE, fill=0.6, width=0)
            whole.boxes(bricks[always], style.TESTED, fill=1, width=0)
        whole.boxes(bricks[tested & ~always], style.TESTED, fill=1, width=1)
        near.look_at(box_around(ring, surroundings), 0, y_down=True)
        near.caption("around the player")
        near.boxes(bricks[in_sight & ~tested], "passive", "brick", width=1)
        near.boxes(bricks[in_sight & tested], "tested", "brick that gets a box test", fill=0.5, width=1)
        if isinstance(index, Quadtree):
            tree = tree_of(index)
            whole.boxes(tree.boxes[tree.depth <= 3], "node", fill=0, width=0.6)
            near.boxes(tree.boxes[boxes_overlap(tree.boxes, window)], "node", fill=0, width=1)
        near.boxes(bricks[touched], "touching", "brick that touches the player", fill=0.7)
        near.boxes(player, "active", "player", fill=0.9)
        whole.dots(draw.centers(player), style.ACTIVE)

        p.say(f"Step {step}, {name}: {tested.sum():,} of {len(bricks):,} bricks get a box test")
        p.count({"box tests": tests, "pairs found": len(touched)})
        p.view.scene = lambda: scene.replace(boxes=np.vstack([bricks, player]), changes=())
        flags = {"tested": tested, "touched": np.isin(np.arange(len(bricks)), touched)}
        p.csv(lambda: pd.DataFrame(bricks, columns=SIDES).assign(**flags))
        return index

    return view
