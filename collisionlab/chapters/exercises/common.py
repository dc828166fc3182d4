"""What several exercises share: reading an answer, random boxes, and the picture of pairs."""

import math
from functools import partial
from numbers import Integral, Real
from random import Random
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...broad import find_pairs
from ...views import draw, style, trace_view
from ...views.exercise import Exercise

MAX_NUMBERED = 20
_BOX_CASES = {
    "two pairs among five boxes": ([(6, 0, 9, 3), (0, 1, 3, 4), (11, 2, 14, 5), (2, 3, 5, 6), (8, 2, 10, 6)],),
    "boxes that only touch": ([(2, 0, 4, 2), (0, 0, 2, 2)],),
    "one box above the other": ([(0, 0, 3, 2), (1, 3, 4, 5)],),
    "a narrow gap": ([(0, 0, 2.25, 2), (2.375, 1, 4, 3)],),
    "a long box before short ones": ([(0, 0, 12, 2), (5, 3, 6, 5), (9, 1, 10, 4)],),
    "a cross": ([(0, 2, 7, 3), (3, 0, 4, 7)],),
    "equal boxes": ([(0, 0, 2, 2)] * 2,),
    "a point in a box": ([(1, 1, 1, 1), (0, 0, 4, 4)],),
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


def true_pairs(boxes: Any, **filters: Any) -> Any:
    return find_pairs(np.reshape(boxes, (-1, 4)), "brute", **filters)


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


def look_at_points(ax: Axes, points: Any, margin: float = 0.12) -> None:
    draw.look_at(ax, np.tile(points, 2), margin)


def say(ax: Axes, text: str) -> None:
    """Write an answer that has no shape along the top of the panel."""
    bottom, top = ax.get_ylim()
    draw.labels(ax, [(sum(ax.get_xlim()) / 2, top - 0.06 * (top - bottom))], text, style.TOUCHING, bold=True)


def draw_pairs(ax: Axes, answer: Any, boxes: Any, passive: Any = ()) -> None:
    rows = draw.flat(boxes)
    draw.look_at(ax, rows, 0.1 if len(rows) <= MAX_NUMBERED else 0.03)
    is_passive = np.isin(np.arange(len(rows)), passive)
    draw.boxes(ax, rows[is_passive], style.PASSIVE)
    draw.boxes(ax, rows[~is_passive])
    draw.links(ax, rows, answer, width=3)
    for i, j in set(answer):
        middle = draw.centers(rows[[i, j]]).mean(axis=0)
        if i == j:
            draw.labels(ax, middle, "paired with itself", style.TOUCHING, bold=True, shift=(0, 20))
        elif (times := answer.count((i, j))) > 1:
            draw.badges(ax, middle, [f"{times}×"], style.TOUCHING)
    if len(rows) <= MAX_NUMBERED:
        draw.box_badges(ax, rows, range(len(rows)))


# An exercise whose function takes a list of boxes, and returns the pairs that touch.
pair_finder = partial(
    Exercise,
    truth=true_pairs,
    read=pairs,
    picture=draw_pairs,
    legend={"box": style.ACTIVE, "touching pair": (style.TOUCHING, "line")},
    cases=_BOX_CASES,
    random=random_boxes,
    trace=trace_view,
)
