"""The one-axis sweep on a whole level: the tests that one box takes part in."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from ...boxes import Ints, bounds
from ...broad import Activity
from ...broad.core.steps import Step
from ...scenes import Scene
from ...views import draw, style
from ...views.view import View
from ..common.pairs import strip_of
from .board import Editor

_STOPS = 40  # of the stepper along the list
_KINDS = {style.PASSIVE: Activity.PASSIVE, style.ACTIVE: Activity.ACTIVE}


class _Run:
    """A sweep of a level. It searches again only after a move."""

    def __init__(self, scene: Scene, naive: bool) -> None:
        self._index, self._naive = scene.make_index("sweep", naive=naive), naive
        self._search()

    def _search(self) -> None:
        self.now: Any = self._index.structure()
        self.pairs, self.box_tests = self._index.pairs(), self._index.stats.box_tests
        self.axis = self.now.layouts[0].axis

    def move(self, i: int, box: Any) -> None:
        if (self.now.boxes[i] != box).any():
            self._index.move([i], [box])
            self._search()

    def tested_with(self, i: int) -> Ints:
        """A frame's log has millions of rows. A query with the box makes the same scans, and logs only those."""
        activity = self.now.activity
        with self._index.recording(count=2 * len(activity) + 2) as log:
            self._index.query(self.now.boxes[i])
        others = log.of(Step.TEST)[:, 1]
        is_met = self._naive | (activity[others] == Activity.ACTIVE) | (activity[i] == Activity.ACTIVE)
        return others[is_met & (others != i) & (activity[i] != Activity.INACTIVE)]


def level_view(scene: Scene) -> View:
    """The one-axis sweep on a large 2D scene: all that one box is tested with, anywhere along the list."""
    if scene.dim != 2 or not len(scene):
        raise ValueError(f"this view needs a 2D scene with at least one box, not {scene}")
    keys = {"passive": style.PASSIVE, "active": style.ACTIVE, "this box": (style.CURRENT, "outline")}
    keys |= {"tested with it": style.TESTED, "reported as a pair": style.TOUCHING}
    view = View(legend=keys, panels="AAABB", height=590)
    view.about = "A level with the strip of one box across it, and a close-up of that box"
    whole, near = view.axes
    progress = view.stepper("along the list", _STOPS, _STOPS // 2, interval=300)
    naive = view.main = view.toggle("naive: test passive pairs too", True)
    edited, world, y_down = Editor(whole, scene), bounds(scene.boxes), scene.tile_size is not None
    reach = 7 * float(np.median(scene.boxes[:, 2:] - scene.boxes[:, :2])) or 1.0
    me, shown, level = 0, None, scene
    run_of = cache(lambda naive: _Run(level, naive))
    order = cache(lambda: np.argsort(level.boxes[:, 0], kind="stable"))

    def background() -> None:
        nonlocal level, shown
        level, resting = edited.scene, edited.resting
        shown = shown if len(edited.held) else None
        run_of.cache_clear()
        order.cache_clear()
        draw.look_at(whole, edited.first, margin=0.01, y_down=y_down)
        draw.look_at(near, [-reach, -reach, reach, reach], margin=0, y_down=y_down)
        for color, kind in _KINDS.items():
            ids = resting[level.activity[resting] == kind]
            draw.boxes(whole, level.boxes[ids], color, fill=0.7, width=2 * (kind == Activity.ACTIVE))
        style.caption(whole, f"{len(level):,} boxes")
        style.caption(near, "Around this box")

    def foreground() -> None:
        nonlocal me, shown
        boxes, run = edited.value, run_of(naive.value)
        for held in edited.held:
            run.move(held, boxes[held])
            draw.boxes(whole, boxes[held], style.ACTIVE if level.activity[held] == Activity.ACTIVE else style.PASSIVE)
        if (touched := edited.just_touched()) is not None:
            me = touched
        elif shown != progress.value:
            me = order()[(len(boxes) - 1) * progress.value // _STOPS]
        shown, tested = progress.value, run.tested_with(me)
        hits = np.concatenate([run.pairs[run.pairs[:, 0] == me, 1], run.pairs[run.pairs[:, 1] == me, 0]])
        middle = np.tile(draw.centers(boxes[me])[0], 2)
        window = middle + 1.5 * reach * np.array([-1, -1, 1, 1])
        in_column = np.flatnonzero((boxes[:, 0] <= window[2]) & (boxes[:, 2] >= window[0]))
        close = in_column[(boxes[in_column, 1] <= window[3]) & (boxes[in_column, 3] >= window[1])]
        for color, kind in _KINDS.items():
            draw.boxes(near, boxes[close[level.activity[close] == kind]] - middle, color, fill=0.35, width=0.8)
        strip = strip_of(boxes[me], run.axis, bounds(np.array([world, boxes[me]])))
        for ax, shift, some in ((whole, 0, tested), (near, middle, np.intersect1d(tested, close))):
            draw.boxes(ax, strip - shift, style.TESTED, fill=0.2, width=0.5)
            draw.boxes(ax, boxes[some] - shift, style.TESTED, fill=0.7)
            draw.boxes(ax, boxes[hits] - shift, style.TOUCHING, fill=0.7)
            draw.boxes(ax, boxes[me] - shift, style.CURRENT, fill=0, width=3)
        draw.boxes(whole, (middle + 2 * window) / 3, style.INK, fill=0, width=1)
        view.title = f"{'Naive' if naive.value else 'Default'} sweep on {'xy'[run.axis]}: "
        view.title += f"box {me:,} is tested with {len(tested):,} in its strip"
        view.title += f", and is in {len(hits):,} pair{'s' * (len(hits) != 1)}"
        view.counters = {"box tests in the frame": run.box_tests, "pairs in the frame": len(run.pairs)}
        view.counters |= {"tests of this box": len(tested), "pairs of this box": len(hits)}
        view.table = lambda: pd.DataFrame({"box": me, "other": tested, "pair": np.isin(tested, hits)})

    return view.start(foreground, background)
