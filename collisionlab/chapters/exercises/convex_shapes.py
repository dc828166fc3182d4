"""The separating axis test of two convex polygons."""

import math
from typing import Any

import numpy as np

from ...narrow import Convex
from ...views import Pen
from ...views.exercise import Exercise
from ..common.convex import COLORS, draw_shadows, perpendicular
from . import common


def separating_axis(a: list, b: list) -> tuple | None:
    for polygon in (a, b):
        for (x0, y0), (x1, y1) in zip(polygon, polygon[1:] + polygon[:1], strict=True):
            axis = (y1 - y0, x0 - x1)  # the normal of this edge
            shadow_a = [x * axis[0] + y * axis[1] for x, y in a]
            shadow_b = [x * axis[0] + y * axis[1] for x, y in b]
            if max(shadow_a) < min(shadow_b) or max(shadow_b) < min(shadow_a):
                return axis
    return None


def _hull(points: Any) -> list[Any]:
    """The corners of the convex hull, anticlockwise."""
    return list(map(tuple, Convex(points).points.astype(int).tolist()))


def _read(answer: Any, *_: Any) -> Any:
    if answer is None:
        return None
    axis = list(answer) if isinstance(answer, tuple | list | np.ndarray) and np.iterable(answer) else []
    if len(axis) != 2 or not all(map(common.is_number, axis)) or not any(axis):
        raise TypeError("a direction (x, y) other than (0, 0), or None")
    return tuple(int(x) if x == int(x) else float(x) for x in axis)


def _fault(got: Any, expected: Any, a: Any, b: Any) -> str | None:
    """Any axis that shows a gap is right."""
    if got is None:
        return None if expected is None else "You return None, but the shadows have a gap on some axis."
    one, other = np.dot(a, got), np.dot(b, got)
    return None if one.max() < other.min() or other.max() < one.min() else "The shadows on your axis touch or overlap."


def _picture(p: Pen, answer: Any, a: Any, b: Any) -> None:
    common.look_at_points(p, a + b, 0.55)
    for name, polygon, color in zip("ab", (a, b), COLORS, strict=True):
        p.polygon(polygon, color, f"polygon {name} and its shadow")
    if answer:
        draw_shadows(p, [Convex(a), Convex(b)], np.divide(answer, np.hypot(*answer)), size=6)
    common.say(p, f"axis ({answer[0]:.3g}, {answer[1]:.3g})" if answer else "no axis: they touch")


def _random(rng: Any) -> tuple[Any, ...]:
    """The shadows never just touch on the normal of an edge, since rounding could then open a gap."""
    a, b = (_hull(np.add([common.random_point(rng, 3) for _ in range(5)], at)) for at in (0, common.random_point(rng)))
    if min(len(a), len(b)) < 3:
        return _random(rng)
    edges = np.vstack([np.roll(polygon, 1, axis=0) - polygon for polygon in (a, b)])
    distances = np.inner(np.array(a)[:, None] - b, perpendicular(edges))
    return (a, b) if np.all(distances.min(axis=(0, 1)) * distances.max(axis=(0, 1))) else _random(rng)


_TRIANGLE, _SQUARE = [(0, 0), (5, 0), (0, 4)], [(3, 3), (6, 3), (6, 6), (3, 6)]
exercise = Exercise(
    worked=separating_axis,
    why="The polygons are apart when the origin lies outside an edge of their Minkowski difference, and each of its "
    "edges is an edge of `a` or of `b`. So their normals are all the axes that there are to try, and both polygons "
    "must supply theirs. A gap is a gap at any scale, so no normal needs length 1.",
    read=_read,
    fault=_fault,
    picture=_picture,
    cases={
        "only an edge of polygon a separates": (_TRIANGLE, _SQUARE),
        "only an edge of polygon b separates": (_SQUARE, _TRIANGLE),
        "only the closing edge separates": ([(0, 4), (0, 0), (5, 0)], _SQUARE),
        "an overlap": ([(0, 0), (8, 1), (2, 7)], _SQUARE),
        "a corner on an edge": ([(0, 3), (3, 4), (0, 6)], _SQUARE),
        "one inside the other": ([(4, 4), (5, 4), (4, 5)], _SQUARE),
    },
    random=_random,
    shortest=math.inf,  # With fewer corners, shadows might just touch.
)
