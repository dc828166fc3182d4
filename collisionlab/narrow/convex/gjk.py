"""GJK: the distance between the cores of two convex shapes, in 2D and 3D.

Their Minkowski difference is the set of all a - b. It is convex, its distance from the origin is theirs, and it
holds the origin exactly when they meet. It is never built. A simplex of its points (a point, a segment, a triangle
or a tetrahedron) walks toward the origin, and each round asks both shapes for one support point.

Gilbert, Johnson and Keerthi, "A Fast Procedure for Computing the Distance Between Complex Objects in
Three-Dimensional Space", 1988.
"""

import math
from typing import NamedTuple

from ...boxes import Floats
from ...kernels import inline, kernel
from ..tolerances import GJK_PATIENCE, GJK_ROUNDS, OUTLINE_SLACK
from ..vectors import Vector, absolute, cross, dot, length, minus, plane_normal, plus, scaled, unit
from .support import Piece, support

Corners = tuple[Vector, Vector, Vector, Vector]  # those beyond a simplex's count are not used
Weights = tuple[float, float, float, float]

ZERO = (0.0, 0.0, 0.0)
GJK, EPA = 0, 1
LOG_COLUMNS = 20  # the phase, the number of corners, the direction, the support point and four corners

# The smaller faces of a simplex that hold its newest corner, corner 0: how many corners, and the others.
_FACES = ((1, 0, 0), (2, 1, 0), (2, 2, 0), (3, 1, 2), (2, 3, 0), (3, 1, 3), (3, 2, 3))


class Difference(NamedTuple):
    """The Minkowski difference of two cores. No two lengths are ever multiplied, so any scale will do."""

    a: Piece
    b: Piece


class Simplex(NamedTuple):
    size: int
    corners: Corners  # in the difference
    on_a: Corners  # the points of a that they came from
    weights: Weights  # of its point nearest the origin


class Separation(NamedTuple):
    """Along `normal`, b's core begins `gap` beyond a's. Unless `gap` is above 0, the cores meet."""

    gap: float
    normal: Vector
    distance: float  # never below `gap`, and equal to it but for rounding
    point: Vector  # of a's core, closest to b's; in both if they meet
    simplex: Simplex
    rounds: int


@kernel
def support_of(difference: Difference, direction: Vector) -> tuple[Vector, Vector]:
    """The support point of the difference, and the point of a in it."""
    on_a = support(difference.a, direction)
    return minus(on_a, support(difference.b, scaled(direction, -1.0))), on_a


@inline
def noise(point: Vector, direction: Vector) -> float:
    """The rounding in a point's height along a direction. A long floor along an axis has little across it."""
    return OUTLINE_SLACK * dot(absolute(point), absolute(direction))


@inline
def height(point: Vector, direction: Vector) -> float:
    """Along a direction; 0 if it is only rounding."""
    return dot(point, direction) if abs(dot(point, direction)) > noise(point, direction) else 0.0


@kernel
def record(log: Floats, phase: int, direction: Vector, new: Vector, size: int, corners: Corners) -> None:
    """Count a step in row 0 of a log, and write it below if there is room."""
    log[0, 0] += 1
    if log[0, 0] < len(log):
        row = log[int(log[0, 0])]
        row[0], row[1] = phase, size
        for axis in range(3):
            row[2 + axis], row[5 + axis] = direction[axis], new[axis]
            for k in range(4):
                row[8 + 3 * k + axis] = corners[k][axis]


@kernel
def _project_origin(size: int, a: Vector, b: Vector, c: Vector, d: Vector) -> tuple[Vector, Weights]:
    """The direction from the span of `size` corners to the origin, and the weights of the origin's foot in that span.

    The direction is made perpendicular by cross products, since the foot is mostly rounding when the gap is small.
    """
    if size == 1:
        return unit(scaled(a, -1.0)), (1.0, 0.0, 0.0, 0.0)
    to_origin, to_b, to_c, to_d = scaled(a, -1.0), minus(b, a), minus(c, a), minus(d, a)
    # Along, across and above the first edge and triangle. On these axes the weights follow one after the other.
    along, above = unit(to_b), plane_normal(to_b, to_origin if size == 2 else to_c)
    across = cross(above, along)
    at_d = dot(to_origin, above) / dot(to_d, above) if size > 3 else 0.0
    rest = minus(to_origin, scaled(to_d, at_d))
    at_c = dot(rest, across) / dot(to_c, across) if size > 2 else 0.0
    at_b = dot(minus(rest, scaled(to_c, at_c)), along) / length(to_b)
    weights = 1 - at_b - at_c - at_d, at_b, at_c, at_d
    if size == 2:
        return across if dot(to_origin, across) > 0 else ZERO, weights
    return scaled(above, 1.0 if dot(to_origin, above) > 0 else -1.0), weights


@inline
def _is_inside(weights: Weights) -> bool:
    return weights[0] >= 0 and weights[1] >= 0 and weights[2] >= 0 and weights[3] >= 0  # false for NaN


@inline
def _blend(corners: Corners, weights: Weights) -> Vector:
    point = corners[0]
    for k in range(1, 4):
        point = plus(point, scaled(minus(corners[k], corners[0]), weights[k]))
    return point


@kernel
def nearest_face(size: int, corners: Corners, on_a: Corners) -> tuple[Simplex, Vector]:
    """The face of a simplex that is nearest the origin, and the direction from there to it: zero if it is enclosed.

    Faces are ranked by the gap that their direction leaves to the whole simplex. Their distances, which rank them
    alike, differ by less than rounding when two faces are nearly parallel.
    """
    a, b, c, d = corners
    direction, weights = _project_origin(size, a, b, c, d)
    if _is_inside(weights):
        return Simplex(size, corners, on_a, weights), direction if size < 4 else ZERO
    best, toward, widest = Simplex(1, corners, on_a, (1.0, 0.0, 0.0, 0.0)), ZERO, -math.inf
    for k in range((1 << (size - 1)) - 1):
        count, i, j = _FACES[k]
        direction, weights = _project_origin(count, a, corners[i], corners[j], a)
        gap = math.inf
        for other in range(size):
            gap = min(gap, -dot(corners[other], direction))
        if _is_inside(weights) and gap > widest:
            face = Simplex(count, (a, corners[i], corners[j], a), (on_a[0], on_a[i], on_a[j], on_a[0]), weights)
            best, toward, widest = face, direction, gap
    return best, toward


@inline
def _with_corner(corners: Corners, new: Vector) -> Corners:
    return new, corners[0], corners[1], corners[2]


@kernel
def gjk(difference: Difference, direction: Vector, log: Floats) -> Separation:
    """Walk a simplex toward the origin, from the support point in a unit direction, until two bounds meet.

    Nothing lies beyond a support point, which bounds the distance from below. The simplex is part of the difference,
    and so bounds it from above.
    """
    simplex = nearest = Simplex(0, (ZERO, ZERO, ZERO, ZERO), (ZERO, ZERO, ZERO, ZERO), (1.0, 0.0, 0.0, 0.0))
    lower, upper, normal = -math.inf, math.inf, direction
    rounds = improved = 0  # the last round in which a bound did
    while rounds < min(improved + GJK_PATIENCE, GJK_ROUNDS):
        rounds += 1

        # 1. Ask for the support point in the direction of the origin.
        new, on_a = support_of(difference, direction)
        if len(log):
            record(log, GJK, direction, new, simplex.size, simplex.corners)
        gap, rounding = -height(new, direction), noise(new, direction)
        if gap >= lower - rounding:  # of two that tie, the later direction is truer
            normal = direction
        if gap > lower:
            lower, improved = gap, rounds
        if upper - lower <= rounding:
            break

        # 2. Add it to the simplex, and keep only the face that is nearest the origin.
        corners = _with_corner(simplex.corners, new)
        simplex, direction = nearest_face(simplex.size + 1, corners, _with_corner(simplex.on_a, on_a))
        distance = length(new) if simplex.size == 1 else -dot(new, direction)
        if distance < upper:
            improved = rounds
        if distance <= upper:
            upper, nearest = distance, simplex
        if distance <= noise(new, direction):
            break  # it holds the origin

    point = _blend(nearest.on_a, nearest.weights)
    return Separation(lower, normal, upper, point, nearest, rounds)
