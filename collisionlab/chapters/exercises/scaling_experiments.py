"""The exponent: the slope of a least-squares line on log-log axes."""

import math
from typing import Any

import numpy as np

from ...views import Pen, style
from ...views.exercise import Exercise
from . import common


def exponent(runs: list) -> float:
    points = [(math.log(n), math.log(cost)) for n, cost in runs]
    mean_x = sum(x for x, _ in points) / len(points)
    mean_y = sum(y for _, y in points) / len(points)
    together = sum((x - mean_x) * (y - mean_y) for x, y in points)
    return together / sum((x - mean_x) ** 2 for x, _ in points)


def _picture(p: Pen, answer: float, runs: Any) -> None:
    points = np.log10(runs)
    middle, direction = points.mean(axis=0), np.array([1, answer]) / math.hypot(1, answer)
    stretch = (3, 1)  # A longer axis of n makes room for the labels.
    common.look_at_points(p, points * stretch, 0.25)
    p.segments((middle + np.outer([-20, 20], direction)) * stretch, "touching", "line with the returned slope")
    p.dots(points * stretch, "box", "(n, cost), on log-log axes", size=10)
    p.labels(points * stretch, runs, size=style.SMALL_SIZE, shift=(0, -15))
    common.say(p, f"slope {answer:.4g}")


def _random(rng: Any) -> tuple[Any]:
    power, sizes = rng.uniform(0.8, 2), rng.sample([10, 30, 100, 300, 1000], rng.randint(2, 5))
    return ([(n, round(n**power * rng.uniform(1, 3))) for n in sizes],)


exercise = Exercise(
    worked=exponent,
    imports="import math",
    why="If cost = c × nᵏ, then log cost = log c + k × log n: a straight line with slope k, whatever the constant c "
    "and the base of the logarithm. The best line passes through the mean of the points. It uses every run. A "
    "slope from the first run to the last would depend on the two that fixed costs and caches disturb most.",
    read=common.number,
    picture=_picture,
    cases={
        "the pure power 1.5": ([(100, 500), (400, 4000), (1600, 32000)],),
        "a fixed cost at the small end": ([(10, 900), (100, 1000), (300, 3000), (1000, 10000)],),
        "two runs": ([(100, 4950), (200, 19900)],),
        "a cost that does not grow": ([(10, 7), (100, 7), (1000, 7)],),
        "times below 1, in no order": ([(1000, 0.02), (100, 0.001), (300, 0.005)],),
    },
    random=_random,
    shortest=2,
)
