"""The cells of a grid in which a box is listed."""

from itertools import product
from typing import Any

from ...views import Pen, draw, style
from ...views.exercise import Exercise
from . import common

_NEAR = range(-12, 13)  # the columns and rows of all cases


def cells(box: tuple, size: float) -> list:
    left, bottom, right, top = (int(coordinate // size) for coordinate in box)
    return [(column, row) for column in range(left, right + 1) for row in range(bottom, top + 1)]


def _picture(p: Pen, answer: Any, box: Any, size: float) -> None:
    def squares(listed: Any) -> list[Any]:
        return [(x * size, y * size, (x + 1) * size, (y + 1) * size) for x, y in listed]

    p.look_at(squares(cells(box, size)), 0.3)
    p.boxes(squares(product(_NEAR, _NEAR)), style.NODE, fill=0, width=0.5)
    p.boxes(squares(answer), "touching", "cell that lists the box", fill=0.15)
    p.boxes(box, fill=0.35)
    p.labels(draw.centers(squares(answer)), [f"{x}, {y}" for x, y in answer], size=style.SMALL_SIZE)


exercise = Exercise(
    worked=cells,
    why="`//` rounds down, also below zero, where `int(x / size)` would round up and make cell 0 twice as wide. Both "
    "corners round the same way, so two boxes that meet on a line share the cell beyond it. The length of the list is "
    "the grid's worst case: a box k cells wide makes about k² entries.",
    read=lambda answer, *_: common.whole_rows(answer, 2, "a list of (column, row), in whole numbers"),
    picture=_picture,
    cases={
        "a box on a crossing": ((3, 2, 7, 5), 4),
        "a box inside one cell": ((5, 1, 7, 3), 4),
        "cells that hold no corner": ((1, 1, 11, 3), 4),
        "negative coordinates": ((-3, 1, -1, 3), 4),
        "a box that ends on a line": ((1, 1, 4, 3), 4),
        "a point on a crossing": ((4, 4, 4, 4), 4),
        "cells smaller than 1": ((0.25, 0.25, 1.25, 0.75), 0.5),
    },
    random=lambda rng: (common.random_box(rng), rng.randint(2, 5)),
)
