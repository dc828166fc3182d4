"""Whether two shapes touch, and how far apart they are."""

import math

import numpy as np

from ..arguments import whole_number
from .descent import ANY_DEPTH, STACK_SIZE, Body, bodies_touch, closest_parts
from .shapes import Shape, common_dim


def bodies(a: Shape, b: Shape) -> tuple[Body, Body]:
    """Two shapes as kernels take them."""
    if not (isinstance(a, Shape) and isinstance(b, Shape) and a.dim == b.dim):
        common_dim(a, b)
    one, other = a.geometry, b.geometry
    return (one.parts, one.nodes, a.pose), (other.parts, other.nodes, b.pose)


def as_depth(max_depth: int | None) -> int:
    return ANY_DEPTH if max_depth is None else min(whole_number("max_depth", max_depth, 0), ANY_DEPTH)


def intersects(a: Shape, b: Shape, max_depth: int | None = None) -> bool:
    """Whether two shapes share a point, decided exactly. Touching counts, and so does lying inside.

    With `max_depth`, boxes that many levels down stand in for the parts in them (0 is one box a shape).
    That coarse answer may be a false positive, but is never a miss.
    """
    one, other = bodies(a, b)
    return bool(bodies_touch(one, other, as_depth(max_depth), np.empty(STACK_SIZE, np.int64)))


def distance(a: Shape, b: Shape) -> float:
    """The distance between the closest points of two shapes. It is 0.0 exactly when they intersect."""
    if intersects(a, b):
        return 0.0
    gap = closest_parts(*bodies(a, b), np.empty(STACK_SIZE, np.int64))
    return max(float(gap), math.ulp(0.0))  # rounding may close a gap that the exact test found
