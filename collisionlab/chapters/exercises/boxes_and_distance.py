"""The distance between two boxes."""

import math
from typing import Any

import numpy as np

from ...views import Pen, draw, style
from ...views.exercise import Exercise
from . import common


def distance(a: tuple, b: tuple) -> float:
    gap_x = max(b[0] - a[2], a[0] - b[2], 0)
    gap_y = max(b[1] - a[3], a[1] - b[3], 0)
    return math.hypot(gap_x, gap_y)


def _picture(p: Pen, answer: float, a: Any, b: Any) -> None:
    start = np.clip(np.clip(draw.centers(a)[0], b[:2], b[2:]), a[:2], a[2:])
    direction = np.clip(start, b[:2], b[2:]) - start
    end = start + answer * (direction / np.hypot(*direction) if direction.any() else np.array([1, 0]))
    p.look_at([a, b], 0.2)
    p.boxes([a, b])
    draw.box_badges(p.ax, [a, b], ["a", "b"])
    p.segments([start, end], "touching", "a line as long as the answer", width=3)
    p.dots([start, end], style.TOUCHING)
    common.say(p, f"distance {answer:.4g}")


exercise = Exercise(
    worked=distance,
    imports="import math",
    why="On each axis, either `b` starts after `a` ends, or `a` after `b`, or the two overlap. At most one of "
    "the two differences is positive, and the 0 keeps an overlap from counting as a gap. The distance is 0 exactly "
    "when no axis separates the boxes, so this is the box test too.",
    read=common.number,
    picture=_picture,
    cases={
        "corner to corner": ((0, 0, 4, 2), (8, 5, 11, 7)),
        "side by side": ((0, 0, 3, 4), (5, 1, 8, 3)),
        "b comes first": ((6, 5, 9, 7), (0, 0, 3, 2)),
        "boxes that only touch": ((0, 0, 3, 3), (3, 1, 6, 4)),
        "one inside the other": ((0, 0, 8, 6), (1, 1, 3, 3)),
        "a cross": ((0, 2, 7, 3), (3, 0, 4, 7)),
        "two points": ((0, 0, 0, 0), (1.5, 2, 1.5, 2)),
    },
    random=lambda rng: (common.random_box(rng), common.random_box(rng)),
)
