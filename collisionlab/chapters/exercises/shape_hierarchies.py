"""The exact test of two edges, by orientations."""

from typing import Any

from ...views import Pen
from ...views.exercise import Exercise
from . import common


def segments_touch(a: tuple, b: tuple, c: tuple, d: tuple) -> bool:
    def orientation(p: tuple, q: tuple, r: tuple) -> float:
        """Positive if r lies to the left of the line from p to q, and 0 if on it."""
        return (q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0])

    if orientation(a, b, c) * orientation(a, b, d) > 0 or orientation(c, d, a) * orientation(c, d, b) > 0:
        return False
    return all(min(a[k], b[k]) <= max(c[k], d[k]) and min(c[k], d[k]) <= max(a[k], b[k]) for k in (0, 1))


def _picture(p: Pen, answer: bool, *ends: Any) -> None:
    common.look_at_points(p, ends, 0.25)
    for points, (start, end), role, width, side in (
        (ends[:2], ("a", "b"), "box", 7, 1),
        (ends[2:], ("c", "d"), "tested", 3, -1),
    ):
        p.segments(points, role, f"segment from {start} to {end}", width=width)
        p.dots(points, role, "", size=width + 6)
        p.labels(points, [start, end], bold=True, shift=(-10 * side, 14 * side))
    common.say(p, "they touch" if answer else "they are apart")


def _random(rng: Any) -> tuple[Any, ...]:
    """In half of the cases, all four ends lie on one axis."""
    width, height = rng.choice([(2, 2), (2, 2), (4, 0), (0, 4)])
    return tuple((rng.randint(-width, width), rng.randint(-height, height)) for _ in range(4))


exercise = Exercise(
    worked=segments_touch,
    why="If both ends of one segment lie strictly on one side of the other's line, that line separates them. It must "
    "be asked both ways. What is left either touches or lies all on one line, where every orientation is 0 and the box "
    "test decides. Nothing is divided, so parallel and upright segments are no special case, and on whole numbers "
    "the answer is exact.",
    read=common.yes_or_no,
    picture=_picture,
    cases={
        "a crossing": ((0, 0), (6, 3), (1, 3), (5, 0)),
        "the second segment stops short": ((0, 0), (6, 3), (1, 3), (2, 2)),
        "the first segment stops short": ((1, 3), (2, 2), (0, 0), (6, 3)),
        "an end on the other segment": ((0, 0), (6, 0), (3, 0), (3, 3)),
        "parallel": ((0, 0), (4, 2), (1, 2), (5, 4)),
        "on one line, apart": ((0, 0), (2, 1), (4, 2), (6, 3)),
        "on one line, overlapping": ((0, 0), (4, 2), (2, 1), (6, 3)),
        "a point on a segment": ((0, 0), (4, 2), (2, 1), (2, 1)),
        "a point just beside the first segment": ((0, 0), (2, 1), (1, 1), (1, 1)),
        "a point just beside the second segment": ((1, 1), (1, 1), (0, 0), (2, 1)),
    },
    random=_random,
)
