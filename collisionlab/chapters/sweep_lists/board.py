"""What the views of "Sweep lists" share: boxes to choose among, and the textbook sweep's lists around them."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...boxes import Floats, Ints, bounds, corners
from ...broad.core.steps import Step
from ...broad.endpoints import TextbookSweep
from ...views import Pen, Steps, draw, handles, style
from ..common.pairs import MOST_NUMBERED, text_size
from ..common.trees import box_around

# The board is measured in units of about a pixel, from the low corner of the room for the boxes.
_ROOM = np.array([540, 420])
_X_LIST = (-50, _ROOM[0], -80, -44)  # its two ends, and its two sides
_Y_LIST = (-40, _ROOM[1], -102, -56)


class ChoosableBoxes(handles.Boxes):
    """Boxes for a view that is about one of them."""

    hint = "Click a box to choose it. Drag it or its edges."
    _seen: object = None

    def chosen(self, stepper: Steps, order: Ints) -> int:
        """The box in `order` at which the stepper stands. It jumps to a box that has just been clicked or moved."""
        stepper.choose(order)
        if len(self.held) and self.value is not self._seen:
            stepper.input.value = np.argmax(order == self.held[0])
        self._seen = self.value
        return int(stepper.choose(order))


def owners(ends: Ints) -> Ints:
    """The box of each endpoint."""
    return np.where(ends < 0, ~ends, ends)


def endpoint_names(ends: Ints) -> list[str]:
    """Box 3 begins at "[3" and ends at "3]"."""
    return [f"[{end}" if end >= 0 else f"{~end}]" for end in ends]


def list_cells(count: int, start: float, stop: float, bottom: float, top: float) -> Floats:
    """Equal cells in a row along x."""
    edges = np.linspace(start, stop, count + 1)
    return np.column_stack([edges[:-1], np.full(count, bottom), edges[1:], np.full(count, top)])


def draw_list(p: Pen, cells: Floats, ends: Ints) -> None:
    is_short = len(ends) <= 2 * MOST_NUMBERED
    p.boxes(cells, style.MUTED, fill=0, width=0.7 if is_short else 0.2, keys=owners(ends))
    if is_short:
        p.labels(draw.centers(cells), endpoint_names(ends), size=text_size(len(ends) // 2))


class Board:
    """Sweeps the parameter `boxes`, and draws its x list below them and its y list on their left.

    `ends`, `cells` and `threads` have an item for each axis. A thread is four points, from a cell to its box.
    `visits` is the log of the endpoints on x and then on y. Each of `tests` is made at visit `found_at`, from 1 up.
    """

    def __init__(self, p: Pen, boxes: Floats) -> None:
        editor, n = p.inputs["boxes"], len(boxes)
        if not len(editor.held):  # The board must not move under the pointer.
            low, high = corners(bounds(boxes))
            unit = 1.08 * ((high - low) / _ROOM).max() or 0.01
            editor.within = box_around((low + high) / 2, _ROOM * unit / 2)
            editor.snap = 10.0 ** math.floor(math.log10(6 * unit))  # This is coarse enough to make two endpoints tie.
        self.room = editor.within
        corner, unit = np.tile(self.room[:2], 2), (self.room[2] - self.room[0]) / _ROOM[0]
        cells = list_cells(2 * n, *_X_LIST), list_cells(2 * n, *_Y_LIST)[:, [1, 0, 3, 2]]
        self.cells = [corner + unit * each for each in cells]
        paper = np.vstack([self.room, *self.cells])
        p.look_at(paper, margin=0.01)
        p.boxes(paper, "white", fill=1, width=0)
        p.labels(corner + unit * np.array([-61, -68, -88, -51]), ["x", "y"], bold=True)

        seen: Any = TextbookSweep(boxes).structure(steps=n * n + 4 * n)
        log, is_test = seen.log.steps, seen.log.steps[:, 0] == Step.TEST
        self.visits, self.tests, self.found_at = log[~is_test], log[is_test, 1:], np.cumsum(~is_test)[is_test]
        self.pairs, self.ends, self.threads = seen.pairs, [], []
        for axis, layout in enumerate(seen.layouts):
            across, ids = 1 - axis, owners(layout.ends)
            threads = np.empty((2 * n, 4, 2))
            threads[..., axis] = layout.positions(boxes)[:, None]
            threads[:, 0, axis] = draw.centers(self.cells[axis])[:, axis]
            threads[..., across] = self.cells[axis][0, 2 + across], *[self.room[across]] * 3
            threads[:, 3, across] = boxes[ids, across]
            p.segments(threads, style.PASSIVE, width=min(6 / n, 0.7), keys=ids.repeat(2))
            draw_list(p, self.cells[axis], layout.ends)
            self.ends.append(layout.ends)
            self.threads.append(threads)

    def cells_of(self, axis: int, ids: ArrayLike) -> Floats:
        return self.cells[axis][np.isin(owners(self.ends[axis]), ids)]
