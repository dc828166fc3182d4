"""What the views of "Sweep lists" share: the textbook sweep's lists, and their place around the boxes."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ...boxes import Floats, Ints, bounds, corners
from ...broad.core.steps import Step
from ...broad.endpoints import TextbookSweep
from ...views import draw, handles, style
from ...views.panel import Panel
from ..common.pairs import MOST_BOXES, MOST_NUMBERED, draw_boxes, few_boxes, text_size

# In units of about a pixel, from the scene's low corner: its size, and where the lists lie below it and on its left.
_SIZE, _LIST_START, _LIST_SIDES = np.array([620, 390]), -50, ((-76, -46), (-98, -58))


def owners(ends: Ints) -> Ints:
    return np.where(ends < 0, ~ends, ends)


def endpoint_names(ends: Ints) -> list[str]:
    """Box 3 begins at "[3" and ends at "3]"."""
    return [f"[{end}" if end >= 0 else f"{~end}]" for end in ends]


def list_cells(count: int, start: float, stop: float, near: float, far: float) -> Floats:
    """Equal cells in a row along x."""
    edges = np.linspace(start, stop, count + 1)
    return np.column_stack([edges[:-1], np.full(count, near), edges[1:], np.full(count, far)])


def draw_list(ax: Axes, cells: Floats, ends: Ints) -> None:
    is_short = len(ends) <= 2 * MOST_NUMBERED
    draw.boxes(ax, cells, style.MUTED, fill=0, width=0.7 if is_short else 0.2, keys=owners(ends))
    if is_short:
        draw.labels(ax, draw.centers(cells), endpoint_names(ends), size=text_size(len(ends) // 2))


class Editor(handles.Boxes):
    """Boxes for a view that follows one of them."""

    hint = "Click a box to follow it. Drag it or its edges."
    _seen: object = None

    def just_touched(self) -> int | None:
        """The box that the reader has clicked or moved since the last call."""
        is_new, self._seen = self.value is not self._seen, self.value
        return int(self.held[0]) if is_new and len(self.held) else None


class Board(Editor):
    """Boxes to edit, with their x list below them and their y list on the left."""

    def __init__(self, ax: Panel, boxes: ArrayLike) -> None:
        super().__init__(ax, few_boxes(boxes), most=MOST_BOXES)
        self._ax, self.world = ax, np.full(4, np.nan)

    def draw_background(self) -> None:
        low, high = corners(bounds(self.value))
        if self.value is self.first or not ((self.world[:2] <= low) & (high <= self.world[2:])).all():
            self._unit = 1.08 * ((high - low) / _SIZE).max() or 0.01
            self.world = self.within = np.tile((low + high) / 2, 2) + np.append(-_SIZE, _SIZE) * self._unit / 2
            self.snap = 10.0 ** math.floor(math.log10(6 * self._unit))  # coarse enough to make two endpoints tie
        x_cells, y_cells = (list_cells(2 * len(self.value), _LIST_START, _SIZE[k], *_LIST_SIDES[k]) for k in (0, 1))
        y_cells[:, ::2] += (_SIZE[1] - y_cells[:, ::2]) * 0.025  # clear of the x list
        self.cells = [self._placed(x_cells), self._placed(y_cells[:, [1, 0, 3, 2]])]
        draw.look_at(self._ax, np.vstack([self.world, *self.cells]), margin=0.01)
        draw.boxes(self._ax, np.vstack([self.world, *self.cells]), "white", fill=1, width=0)
        draw.labels(self._ax, self._placed([-62, -66, -86, -51]), ["x", "y"], bold=True)
        style.caption(self._ax, "The boxes, and their endpoints sorted on x and on y")

    def _placed(self, rows: ArrayLike) -> Floats:
        return np.tile(self.world[:2], 2) + np.multiply(rows, self._unit)

    def sweep(self) -> None:
        """Run the textbook sweep on the boxes as they are now, and keep its lists and its log."""
        n, index = len(self.value), TextbookSweep(self.value)
        with index.recording(count=n * n + 4 * n) as log:
            self.pairs = index.pairs()
        lists: Any = index.structure().layouts
        self.ends, self.places = [each.ends for each in lists], [each.positions(self.value) for each in lists]
        is_test = log.steps[:, 0] == Step.TEST
        self.events, self.tests = log.steps[~is_test], log.steps[is_test, 1:]
        self.test_stop = np.cumsum(~is_test)[is_test]  # how many endpoints the line has reached at each test
        self.test_axis = (self.test_stop - 1) // (2 * n)

    def threads(self, axis: int) -> Floats:
        """For each endpoint, two segments: from its cell to the rim of the scene, and on to its box."""
        cells, places, other = self.cells[axis], self.places[axis], 1 - axis
        path = np.empty((len(cells), 4, 2))
        path[..., axis] = np.column_stack([draw.centers(cells)[:, axis], places, places, places])
        path[:, 0, other], path[:, 1:3, other] = cells[:, 2 + other], self.world[other]
        path[:, 3, other] = self.value[owners(self.ends[axis]), other]
        return path

    def cells_of(self, axis: int, ids: ArrayLike) -> Floats:
        return self.cells[axis][np.isin(owners(self.ends[axis]), ids)]

    def draw_foreground(self, colors: Mapping[str, ArrayLike]) -> None:
        for axis, ends in enumerate(self.ends):
            keys, threads = owners(ends).repeat(2), self.threads(axis)
            draw.segments(self._ax, threads, style.PASSIVE, width=min(12 / len(ends), 0.7), keys=keys)
            draw.segments(self._ax, threads[np.isin(owners(ends), self.held)], style.INK, width=1.2)
            draw_list(self._ax, self.cells[axis], ends)
        draw_boxes(self._ax, self.value, colors)
