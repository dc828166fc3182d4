"""The view of the uniform grid in "Quadtree splits": the boxes that share a cell are tested, pair after pair."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ...arguments import positive
from ...boxes import Floats, Ints, bounds
from ...broad.core.steps import Step
from ...broad.core.structure import GridLayout
from ...broad.grid import Grid
from ...views import Pen, Picture, Steps, picture, style
from ..common.pairs import few_boxes
from ..common.tree_editing import editable, logged
from ..common.trees import draw_tests, scene_side

_MAX_LINES = 100  # across the scene


def tests_in_cells(boxes: Floats, cell_size: float) -> tuple[list[GridLayout], Ints]:
    """The grids, finest first, and a row for each test: the two boxes, and the code of the cell that they share."""
    index = Grid(boxes, cell_size=cell_size)
    kind, a, b = logged(index, index.pairs).T
    last_visit = np.maximum.accumulate(np.arange(len(kind)) * (kind == Step.VISIT))
    grids = [layout for layout in index.structure().layouts if isinstance(layout, GridLayout)]
    return grids, np.transpose([a, b, b[last_visit]])[kind == Step.TEST]


def cells_view(boxes: ArrayLike, cell_size: float) -> Picture:
    """Boxes on a grid, and each box test between two that share a cell."""
    first = few_boxes(boxes, most=1000)
    side = scene_side(first)
    notch = 2.0 ** math.ceil(math.log2(side / 50))
    sizes = positive("cell_size", cell_size), notch, notch * math.ceil(1.1 * side / notch), notch
    x0, y0, x1, y1 = bounds(first) + side * np.array([-2, -2, 2, 2])  # The browser's panel may be wider than the scene.

    @picture(boxes=editable(boxes), cell_size=sizes, so_far=Steps("box test", summary=True))
    def view(p: Pen, boxes: Floats, cell_size: float, so_far: Steps) -> None:
        """Boxes on a grid, with a line between each two that share a cell."""
        grids, tests = p.keep(tests_in_cells, boxes, cell_size)
        pairs, times = np.unique(np.sort(so_far(tests)[:, :2], axis=1), axis=0, return_counts=True)
        p.look_at(boxes, steady=True)
        if side / cell_size <= _MAX_LINES:
            xs, ys = (cell_size * np.arange(low // cell_size, high / cell_size) for low, high in ((x0, x1), (y0, y1)))
            p.segments([(x, y0, x, y1) for x in xs] + [(x0, y, x1, y) for y in ys], style.INACTIVE, width=1)
        for grid in grids:  # An entry has the key of its box, so pointing at a box lights up its cells.
            p.boxes(grid.cells, "node", "cell in use", keys=grid.entries)
        p.objects(boxes)
        touch = draw_tests(p, boxes, pairs, "tested")

        p.say(f"Box tests within cells: {times.sum():,}, where brute force makes {math.comb(len(boxes), 2):,}")
        for a, b, code in so_far.current:
            cells = [grid.cells[(grid.codes == code) & (grid.entries == b)] for grid in grids]
            p.boxes(np.vstack([*cells, boxes[[a, b]]]), "this step")
            is_repeat = times[(pairs == sorted([a, b])).all(axis=1)][0] > 1
            p.say(f"Boxes {a} and {b} share {'another cell, and are tested again' if is_repeat else 'a cell'}")
        p.count({"entries in cells": sum(len(grid.entries) for grid in grids), "box tests": times.sum()})
        p.count({"repeated box tests": times.sum() - len(pairs)})
        if large := sum(len(grid.ids) for grid in grids if grid.per_unit != 1 / cell_size):
            p.count({"large boxes, kept on a coarser grid": large})
        p.csv({"a": pairs[:, 0], "b": pairs[:, 1], "tests": times, "touch": touch})

    return view
