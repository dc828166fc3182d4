"""What several exercises share: reading an answer, random boxes, and the picture of pairs."""

import math
from collections import Counter
from functools import partial
from numbers import Integral, Real
from random import Random
from typing import Any

import numpy as np

from ...views import Pen, draw, trace_view
from ...views.exercise import Exercise

_BOX_CASES = {
    "two pairs among five boxes": ([(6, 0, 9, 3), (0, 1, 3, 4), (11, 2, 14, 5), (2, 3, 5, 6), (8, 2, 10, 6)],),
    "boxes that only touch": ([(2, 0, 4, 2), (0, 0, 2, 2)],),
    "one box above the other": ([(0, 0, 3, 2), (1, 3, 4, 5)],),
    "a narrow gap": ([(0, 0, 2.25, 2), (2.375, 1, 4, 3)],),
    "a long box before short ones": ([(0, 0, 12, 2), (5, 3, 6, 5), (9, 1, 10, 4)],),
    "a cross": ([(0, 2, 7, 3), (3, 0, 4, 7)],),
    "equal boxes": ([(0, 0, 2, 2)] * 2,),
    "a point in a box": ([(1, 1, 1, 1), (0, 0, 4, 4)],),
    "two points on one spot": ([(3, 3, 3, 3)] * 2,),
    "one box": ([(0, 0, 2, 2)],),
    "no boxes": ([],),
}


def yes_or_no(answer: Any, *_: Any) -> bool:
    if not isinstance(answer, Integral | np.bool_):
        raise TypeError("True or False")
    return bool(answer)


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def number(answer: Any, *_: Any) -> float:
    if not is_number(answer):
        raise TypeError("a finite number")
    return float(answer)


def time_or_none(answer: Any, *_: Any) -> float | None:
    if answer is not None and not is_number(answer):
        raise TypeError("a time from 0 to 1, or None for a miss")
    return None if answer is None else float(answer) + 0.0


def whole_rows(answer: Any, width: int, wanted: str) -> list[tuple[int, ...]]:
    """Any collection of rows of whole numbers, sorted."""
    try:
        rows = [tuple(row) for row in answer]
    except TypeError:
        raise TypeError(wanted) from None
    if not all(len(row) == width and all(is_number(x) and x == int(x) for x in row) for row in rows):
        raise TypeError(wanted)
    return sorted(tuple(map(int, row)) for row in rows)


def pairs(answer: Any, boxes: Any) -> list[tuple[int, ...]]:
    wanted = "a list of pairs (i, j) of indices into the list that it was given"
    rows = whole_rows(answer, 2, wanted)
    if not all(0 <= i < len(boxes) for row in rows for i in row):
        raise TypeError(wanted)
    return sorted(tuple(sorted(row)) for row in rows)


def random_point(rng: Random, limit: int = 5) -> tuple[int, int]:
    return rng.randint(-limit, limit), rng.randint(-limit, limit)


def random_box(rng: Random, limit: int = 5) -> tuple[int, int, int, int]:
    """The coordinates are whole numbers, so that boxes often just touch."""
    x, y = random_point(rng, limit)
    return x, y, x + rng.randint(1, 5), y + rng.randint(1, 5)


def random_boxes(rng: Random) -> tuple[list[Any]]:
    return ([random_box(rng) for _ in range(rng.randint(2, 9))],)


def scattered(n: int, width: int, height: int) -> list[Any]:
    """A large scene, on which work is counted."""
    rng = Random(1)
    corners = [(rng.randrange(width), rng.randrange(height)) for _ in range(n)]
    return [(x, y, x + 3, y + 3) for x, y in corners]


def look_at_points(p: Pen, points: Any, margin: float) -> None:
    p.look_at(np.tile(points, 2), margin)


def say(p: Pen, text: str) -> None:
    """Write an answer that has no shape along the top of the panel."""
    bottom, top = p.ax.get_ylim()
    p.labels((sum(p.ax.get_xlim()) / 2, top - 0.06 * (top - bottom)), text, "touching", bold=True)


def draw_pairs(p: Pen, answer: Any, boxes: Any, **roles: Any) -> None:
    """`roles` are keywords of `Pen.objects`."""
    rows = draw.flat(boxes)
    p.look_at(rows, 0.1)
    p.objects(rows, **roles)
    p.links(rows, answer, label="touching pair", width=3)
    for (i, j), times in Counter(answer).items():
        middle = draw.centers(rows[[i, j]]).mean(axis=0)
        if i == j:
            p.labels(middle, "paired with itself", "touching", bold=True, shift=(0, 20))
        elif times > 1:
            p.badges(middle, [f"{times}×"], "touching")


# An exercise whose function takes a list of boxes, and returns the pairs that touch.
pair_finder = partial(
    Exercise,
    read=pairs,
    picture=draw_pairs,
    cases=_BOX_CASES,
    random=random_boxes,
    trace=trace_view,
)
