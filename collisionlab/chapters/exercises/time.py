"""The time of impact of two balls, each (x, y, radius)."""

import math
from typing import Any

import numpy as np

from ...narrow import Circle
from ...views import Pen, style
from ...views.exercise import Exercise
from . import common


def impact(ball: tuple, other: tuple, motion: tuple) -> float | None:
    x, y, radius = other[0] - ball[0], other[1] - ball[1], ball[2] + other[2]
    a = motion[0] ** 2 + motion[1] ** 2
    b = motion[0] * x + motion[1] * y
    c = x**2 + y**2 - radius**2
    if c <= 0:  # They touch already.
        return 0.0
    if b <= 0 or b * b < a * c:  # The ball comes no closer, or passes by.
        return None
    t = c / (b + math.sqrt(b * b - a * c))
    return t if t <= 1 else None


def _picture(p: Pen, answer: float | None, ball: Any, other: Any, motion: Any) -> None:
    start, end = np.array(ball[:2]), np.add(ball[:2], motion)
    balls = [Circle(start, ball[2]), Circle(end, ball[2]), Circle(other[:2], other[2])]
    p.look_at([each.box for each in balls], 0.15)
    p.shapes(balls[2], "passive", "other ball")
    p.shapes(balls[0], label="ball and its motion")
    p.arrows([start, end], style.ACTIVE)
    if answer is not None:
        p.circles(start + answer * (end - start), ball[2], "touching", "ball at the returned time", fill=0.15)
    common.say(p, "no impact" if answer is None else f"t = {answer:.4g}")


def _random(rng: Any) -> tuple[Any, ...]:
    """The balls never pass so closely that rounding could decide whether they touch."""
    ball, other = ((*common.random_point(rng, 3), rng.randint(1, 4) / 2) for _ in range(2))
    motion = common.random_point(rng, 9)
    smaller, larger = (impact((*ball[:2], ball[2] + change), other, motion) for change in (-1e-4, 1e-4))
    return (ball, other, motion) if (smaller is None) == (larger is None) else _random(rng)


exercise = Exercise(
    worked=impact,
    imports="import math",
    why="The Minkowski difference is a circle around (x, y), with both radii added. The ball is on its rim when "
    "a·t² − 2b·t + c = 0, and the smaller root is the way in. That root is (b − √(b² − ac)) / a, written here in "
    "an equal form that subtracts no two nearly equal numbers. A ball at rest has b = 0, so nothing divides by zero.",
    read=common.time_or_none,
    picture=_picture,
    cases={
        "a glancing hit": ((0, 0, 2), (9, 3, 3), (10, 0)),
        "right through within the step": ((0, 0, 1), (5, 0, 1), (12, 0)),
        "a slow approach": ((0, 0, 0.25), (0.75, 0, 0.25), (0.5, 0)),
        "passing by": ((0, 0, 1), (4, 3, 1), (8, 0)),
        "stopping short": ((0, 0, 1), (7, 0, 1), (3, 0)),
        "moving away": ((0, 0, 1), (-4, 0, 1), (8, 0)),
        "overlapping from the start": ((0, 0, 2), (3, 0, 2), (4, 0)),
        "touching from the start, and moving apart": ((0, 0, 1), (0, 2, 1), (0, -3)),
        "at rest": ((0, 0, 1), (4, 0, 1), (0, 0)),
        "just grazing": ((0, 0, 1), (4, 2, 1), (8, 0)),
        "arriving as the step ends": ((1, 1, 1), (7, 1, 1), (4, 0)),
    },
    random=_random,
)
