"""The view of the uniform grid in "Quadtree splits": cell mates, tested one pair after another."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ...arguments import positive
from ...boxes import Floats, Ints, boxes_overlap
from ...broad.core.steps import Step
from ...broad.core.structure import GridLayout
from ...broad.grid import Grid
from ...views import draw, style
from ...views.controls import resize
from ...views.view import View
from ..common.tree_picture import Subject, logged
from ..common.trees import square_around

_MOST_BOXES = 1000
_MOST_LINES = 100  # across the scene


def cell_mates(boxes: Floats, cell_size: float) -> tuple[list[GridLayout], Ints, Ints]:
    """The grids, finest first, the pairs tested, and the code of the cell that was visited last before each test."""
    index = Grid(boxes, cell_size=cell_size)
    kind, a, b = logged(index, index.pairs).T
    tests = np.flatnonzero(kind == Step.TEST)
    visits = np.maximum.accumulate(np.arange(len(kind)) * (kind == Step.VISIT))[tests]
    grids = [layout for layout in index.structure().layouts if isinstance(layout, GridLayout)]
    return grids, np.transpose([a[tests], b[tests]]), b[visits]


def _lines(ax: Axes, square: Floats, size: float) -> None:
    side = square[2] - square[0]
    if side / size <= _MOST_LINES:
        x0, y0, x1, y1 = square + 2 * side * np.array([-1, -1, 1, 1])  # the browser's panel may be wider
        xs, ys = (size * np.arange(low // size, high / size) for low, high in ((x0, x1), (y0, y1)))
        draw.segments(ax, [(x, y0, x, y1) for x in xs] + [(x0, y, x1, y) for y in ys], style.INACTIVE, width=1)


def cells_view(boxes: ArrayLike, cell_size: float) -> View:
    """Boxes on a grid, and each box test between two that share a cell."""
    subject, cell_size = Subject(boxes), positive("cell_size", cell_size)
    if len(subject.first) > _MOST_BOXES:
        raise ValueError(f"cells_view draws every test, so it takes up to {_MOST_BOXES:,} boxes")
    keys: dict[str, style.Key] = {"stored cell": style.NODE, "this test": (style.CURRENT, "outline")}
    view = View(legend=keys | {"tested": (style.TESTED, "line"), "touch": (style.TOUCHING, "line")})
    view.about = "Boxes on a grid, with a line between each two that share a cell"
    subject.edit_on(view.ax)
    square = square_around(subject.first)
    notch = 2.0 ** math.ceil(math.log2((square[2] - square[0]) / 50))
    size = view.slider("cell_size", cell_size, notch, notch * math.ceil(1.1 * (square[2] - square[0]) / notch), notch)
    step = view.stepper("box test", 0, interval=800)

    def foreground() -> None:
        rows = subject.boxes
        grids, tests, codes = cell_mates(rows, size.value)
        done = np.sort(tests[: resize(step, len(tests))], axis=1)
        distinct, times = np.unique(done, axis=0, return_counts=True)
        touch = boxes_overlap(rows[distinct[:, 0]], rows[distinct[:, 1]])
        _lines(view.ax, square_around(rows), size.value)
        for grid in grids:  # an entry has the key of its box, so a box lights up its cells
            draw.boxes(view.ax, grid.cells, style.NODE, fill=0.08, width=0.8, keys=grid.entries)
        subject.show(view.ax)
        draw.links(view.ax, rows, distinct[~touch], style.TESTED, width=3 if subject.small else 1)
        draw.links(view.ax, rows, distinct[touch], style.TOUCHING, width=3)
        view.title = (
            f"Box tests between cell mates: {len(tests):,}, where brute force makes {math.comb(len(rows), 2):,}"
        )
        if 0 < step.value < step.max:
            code, listed = codes[step.value - 1], tests[step.value - 1, 1]
            cells = [grid.cells[(grid.codes == code) & (grid.entries == listed)] for grid in grids]
            draw.boxes(view.ax, np.vstack([*cells, rows[done[-1]]]), style.CURRENT, fill=0, width=3)
            again = (done[:-1] == done[-1]).all(axis=1).any()
            view.title = f"Boxes {done[-1, 0]} and {done[-1, 1]} meet{' again: a repeated test' * int(again)}"
        view.counters = {"entries in cells": sum(len(grid.entries) for grid in grids), "box tests": len(done)}
        view.counters |= {"of these, repeats": len(done) - len(distinct), "pairs": int(touch.sum())}
        if large := sum(len(grid.ids) for grid in grids if grid.per_unit != 1 / size.value):
            view.counters["large boxes, on a coarser grid"] = large
        view.table = lambda: pd.DataFrame(distinct, columns=["a", "b"]).assign(tests=times, touch=touch)

    return view.start(foreground, lambda: subject.backdrop(view.ax))
