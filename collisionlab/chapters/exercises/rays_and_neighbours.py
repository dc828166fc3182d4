"""The slab test."""

import math
from typing import Any

import numpy as np

from ...views import Pen, style
from ...views.exercise import Exercise
from . import common


def ray_enters(origin: tuple, motion: tuple, box: tuple) -> float | None:
    enter, leave = 0.0, math.inf
    for axis in (0, 1):
        low, high = box[axis] - origin[axis], box[axis + 2] - origin[axis]
        if motion[axis] != 0:
            near, far = sorted((low / motion[axis], high / motion[axis]))
            enter, leave = max(enter, near), min(leave, far)
        elif low >= 0 or high <= 0:  # The ray is parallel to this slab, and not inside it.
            return None
    return enter if enter < leave and enter <= 1 else None


def _picture(p: Pen, answer: float | None, origin: Any, motion: Any, box: Any) -> None:
    end = np.add(origin, motion)
    common.look_at_points(p, [origin, end, box[:2], box[2:]], 0.25)
    p.boxes([(box[0], -99, box[2], 99), (-99, box[1], 99, box[3])], "node", "slab", fill=0.11, width=0)
    p.boxes(box)
    p.arrows([origin, end], "query", "ray")
    p.dots(origin, style.QUERY)
    if answer is not None:
        p.dots(origin + answer * np.array(motion), "touching", "point at the returned t", size=12)
    common.say(p, "a miss" if answer is None else f"t = {answer:.4g}")


def _random(rng: Any) -> tuple[Any, ...]:
    """Dividing by 8 is exact, so such a ray may just meet a corner. The other lengths give irregular times."""
    motion = tuple(rng.choice([-8, 0, 8, *(round(rng.uniform(-9, 9), 3) for _ in range(2))]) for _ in range(2))
    return common.random_point(rng, 3), motion, common.random_box(rng, 3)


_BOX = (3, 1, 7, 4)
exercise = Exercise(
    worked=ray_enters,
    imports="import math",
    why="The ray is in each slab for one span of time, and in the box while it is in both: from the latest entry to "
    "the earliest exit. If those two times are equal, it only touches the box. Starting `enter` at 0 cuts off what "
    "lies behind the origin. A ray that runs backwards meets the high side first, hence the sorting. A ray that is "
    "parallel to a slab is in it always or never.",
    read=common.time_or_none,
    picture=_picture,
    cases={
        "a hit": ((0, 0), (7, 5), _BOX),
        "through each slab, but not both at once": ((0, 2), (8, 8), _BOX),
        "a ray that runs backwards": ((9, 4), (-8, -4), _BOX),
        "a box behind the origin": ((8, 3), (4, 1), _BOX),
        "stopping short": ((0, 1), (2, 1), _BOX),
        "starting inside": ((4, 2), (4, 4), _BOX),
        "parallel to a slab, inside it": ((0, 2), (8, 0), _BOX),
        "starting on a side, and leaving": ((3, 2), (-2, 0), _BOX),
        "along a side": ((0, 4), (8, 0), _BOX),
        "through a corner only": ((1, 2), (4, 4), _BOX),
        "arriving as the ray ends": ((1, 2), (2, 1), _BOX),
        "no motion": ((4, 2), (0, 0), _BOX),
    },
    random=_random,
)
