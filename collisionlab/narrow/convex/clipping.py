"""The middle of the overlap of two convex polygons, by clipping one with the edges of the other."""

import math

import numpy as np

from ...boxes import Floats
from ...kernels import allocating_kernel, inline, kernel
from ..parts import own_part, placed_part
from ..tolerances import OUTLINE_SLACK, PARALLEL, UNDERFLOW
from ..vectors import Vector, X, Y, Z, absolute, cross, minus, perpendicular, scaled, taxicab
from .support import Piece, support


# Sutherland and Hodgman, "Reentrant Polygon Clipping", 1974.
@inline
def _clip(ring: Floats, count: int, x: float, y: float, limit: float, out: Floats) -> int:
    """Keep the piece of a ring where (x, y) . point <= limit. Rounding never leaves nothing."""
    kept, nearest = 0, 0
    before = count - 1
    for k in range(count):
        start, end = ring[before, X] * x + ring[before, Y] * y - limit, ring[k, X] * x + ring[k, Y] * y - limit
        if min(start, end) < 0 < max(start, end) and kept < len(out):
            for axis in (X, Y):
                out[kept, axis] = ring[before, axis] + start / (start - end) * (ring[k, axis] - ring[before, axis])
            kept += 1
        if end <= 0 and kept < len(out):
            out[kept, X], out[kept, Y] = ring[k, X], ring[k, Y]
            kept += 1
        if ring[k, X] * x + ring[k, Y] * y < ring[nearest, X] * x + ring[nearest, Y] * y:
            nearest = k
        before = k
    if not kept:
        out[0, X], out[0, Y] = ring[nearest, X], ring[nearest, Y]
    return max(kept, 1)


@inline
def _winding(piece: Piece) -> float:
    """1 for a ring that runs anticlockwise and -1 for one that runs clockwise; 0 if it encloses next to nothing."""
    first, area, size = own_part(piece.parts, 0)[0], 0.0, 0.0
    for row in range(len(piece.parts)):
        start, end, _ = own_part(piece.parts, row)
        area += cross(minus(start, first), minus(end, first))[Z]
        size = max(size, taxicab(minus(end, first)))
    return math.copysign(1.0, area) if abs(area) > PARALLEL * size * size + UNDERFLOW else 0.0


@inline
def _reaches_beyond(ring: Floats, count: int, x: float, y: float, corner: Vector) -> bool:
    beyond = False
    for k in range(count):
        beyond |= (ring[k, X] - corner[X]) * x + (ring[k, Y] - corner[Y]) * y > 0
    return beyond


@kernel
def _middle(clipped: Piece, window: Piece, buffers: Floats) -> Vector:
    ring, count, size, winding = 0, len(clipped.parts) + 1, 0.0, _winding(window)
    for k in range(count):
        point = placed_part(clipped.parts, max(k - 1, 0), clipped.pose)[min(k, 1)]
        buffers[ring, k, X], buffers[ring, k, Y] = point[X], point[Y]
        size = max(size, max(absolute(point)))
    for row in range(len(window.parts)):
        start, end, _ = placed_part(window.parts, row, window.pose)
        x, y, _ = scaled(perpendicular(minus(end, start)), winding or 1.0)
        for _ in range(1 if winding else 4):  # a segment clips on both sides and at both ends
            if not winding or _reaches_beyond(buffers[ring], count, x, y, start):
                farthest = support(window, (x, y, 0.0))  # not `start`: a tiny edge's direction is all rounding
                slack = OUTLINE_SLACK * max(size, abs(farthest[X] * x), abs(farthest[Y] * y))
                count = _clip(buffers[ring], count, x, y, farthest[X] * x + farthest[Y] * y + slack, buffers[1 - ring])
                ring = 1 - ring
            x, y = -y, x
    low_x, low_y, high_x, high_y = math.inf, math.inf, -math.inf, -math.inf
    for k in range(count):
        low_x, high_x = min(low_x, buffers[ring, k, X]), max(high_x, buffers[ring, k, X])
        low_y, high_y = min(low_y, buffers[ring, k, Y]), max(high_y, buffers[ring, k, Y])
    return (low_x + high_x) / 2, (low_y + high_y) / 2, 0.0


@allocating_kernel
def middle_of_overlap(a: Piece, b: Piece) -> Vector:
    """The centre of the AABB of all that lies in both cores. A convex set in 2D holds that centre."""
    buffers = np.empty((2, 2 * (len(a.parts) + len(b.parts)) + 8, 2))
    return _middle(a, b, buffers) if len(a.parts) <= len(b.parts) else _middle(b, a, buffers)
