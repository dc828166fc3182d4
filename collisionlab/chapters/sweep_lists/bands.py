"""The banded sweep beside the plain one: the last section of "Sweep lists"."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

from ...boxes import Floats, Ints, bounds
from ...broad.bands import Bands
from ...broad.core.structure import BandLayout
from ...broad.sweep import Sweep
from ...scenes import Scene, uniform
from ...views import draw, style
from ...views.view import View
from ..common.pairs import strip_of, tests_and_pairs
from .board import Editor


class _Run:
    """Both sweeps of the same boxes along the same axis, with the plan and the entries of the banded one."""

    def __init__(self, boxes: Floats) -> None:
        self.boxes, self.world = boxes, bounds(boxes)
        banded = Bands(self.boxes)
        self.pairs = banded.pairs()
        (layout,) = banded.structure().layouts
        assert isinstance(layout, BandLayout)
        self.entries, self.x, self.y = layout.entries, layout.axis, 1 - layout.axis
        self.per_unit = dict(layout.cuts).get(self.y, 1e-300)
        self.tests: list[Ints] = []
        for index in (Sweep(self.boxes, axis=self.x), banded):
            index.pairs()
            self.tests.append(tests_and_pairs(index, index.stats.box_tests + len(boxes))[0])
        # The first and the last band of each box, counted from the origin.
        self.spans = np.floor(self.boxes[:, self.y :: 2] * self.per_unit)

    def band(self, first: float, last: float) -> Floats:
        """The part of the world that a run of bands covers."""
        edges = np.divide([first, first, last + 1, last + 1], self.per_unit)
        return strip_of(edges, self.y, self.world).clip(np.tile(self.world[:2], 2), np.tile(self.world[2:], 2))


def bands_view(generator: Callable[[int], Scene] = uniform, n: int = 400) -> View:
    """What one box is tested against, with and without bands. `generator(n)` makes the scene; all boxes are active."""
    keys = {"this box": (style.CURRENT, "outline"), "tested with it": style.TESTED, "touches it": style.TOUCHING}
    view = View(legend=keys | {"band": style.NODE, "in several bands": style.STRADDLER}, panels="AB", height=590)
    view.about = "The same boxes twice: one box's strip crosses the whole world, or only the bands that it touches"
    entry = view.stepper("entry", n, 3 * n // 5, interval=250)
    size = view.main = view.choice("boxes", sorted({100, 400, 1600, n}), n, background=True)
    edited, loaded = Editor(view.axes, generator(n).boxes, background=True), n
    present = cache(lambda: _Run(edited.value))

    def background() -> None:
        nonlocal loaded
        if loaded != size.value:
            edited.load(Scene(generator(loaded := size.value).boxes))
        present.cache_clear()
        run = present()
        entry.max = len(run.entries) - 1
        if (touched := edited.just_touched()) is not None:
            entry.value = np.argmax(run.entries == touched)
        plain, banded = view.axes
        copied = np.bincount(run.entries) > 1
        for odd, tint in enumerate((0.07, 0.17)):
            stripes = [run.band(k, k) for k in np.unique(run.spans) if k % 2 == odd]
            draw.boxes(banded, stripes, style.NODE, fill=tint, width=0.5)
        draw.boxes(plain, run.boxes, style.PASSIVE, fill=0.5, width=0)
        draw.boxes(banded, run.boxes[~copied], style.PASSIVE, fill=0.5, width=0)
        draw.boxes(banded, run.boxes[copied], style.STRADDLER, fill=0.7, width=0)
        for ax, name, tests in zip(view.axes, ("One sweep", "A sweep in each band"), run.tests, strict=True):
            draw.look_at(ax, edited.first, margin=0.01)
            style.caption(ax, f"{name}: {len(tests):,} box tests")

    def foreground() -> None:
        run = present()
        me, counts = run.entries[entry.value], []
        strips = [strip_of(run.boxes[me], run.x, world) for world in (run.world, run.band(*run.spans[me]))]
        for ax, tests, strip in zip(view.axes, run.tests, strips, strict=True):
            mine, hits = (some[(some == me).any(axis=1)] for some in (tests, run.pairs))
            draw.boxes(ax, strip, style.TESTED, fill=0.25, width=0.8)
            draw.boxes(ax, run.boxes[mine[mine != me]], style.TESTED, fill=0.9, keys=mine[mine != me])
            draw.boxes(ax, run.boxes[hits[hits != me]], style.TOUCHING, fill=0.9)
            draw.boxes(ax, run.boxes[me], style.CURRENT, fill=0, width=2.5)
            counts.append(len(mine))
        n = len(run.boxes)
        view.title = f"Tests that box {me} takes part in: {counts[0]} in one sweep, {counts[1]} with bands"
        view.table = lambda: pd.DataFrame(
            np.transpose([np.bincount(ids.ravel(), minlength=n) for ids in (*run.tests, run.entries, run.pairs)]),
            columns=["tests in one sweep", "tests with bands", "entries", "pairs"],
        ).rename_axis("box")
        view.counters = {
            "tests per box, one sweep": len(run.tests[0]) / n,
            "tests per box, bands": len(run.tests[1]) / n,
            "entries per box": len(run.entries) / n,
            "pairs, either way": len(run.pairs),
        }

    return view.start(foreground, background)
