"""GJK: the distance between the cores of two convex shapes, in 2D and 3D.

A core is a shape without its radius: the centre of a ball, the axis of a capsule, or all of a box.

The Minkowski difference of two cores is the set of all a - b, for a point a of one and a point b of the other. It is
convex, its distance from the origin is theirs, and it contains the origin exactly when they meet. It is never built.
A simplex of its points (simplex.py) walks toward the origin. Each round adds one support point, which is the point
of the difference that lies farthest in a direction.

Gilbert, Johnson and Keerthi, "A Fast Procedure for Computing the Distance Between Complex Objects in
Three-Dimensional Space", 1988.
"""

import math
from enum import IntEnum
from typing import NamedTuple

from ...boxes import Floats
from ...kernels import inline, kernel
from ...kernels.log import record
from ..tolerances import OUTLINE_SLACK
from ..vectors import Vector, absolute, dot, length, minus, scaled
from .simplex import ZERO, Corners, Simplex, extended, weighted_point
from .support import Piece, support

# In exact arithmetic GJK ends by itself. These two limits end a walk that rounding errors lead in a circle.
MAX_ROUNDS = 128
MAX_ROUNDS_WITHOUT_PROGRESS = 4

ROUND_WIDTH = 19  # The values of a logged round: the number of corners, the direction, the support point, four corners.


class Phase(IntEnum):
    """The algorithm that made a logged round."""

    GJK = 0
    EPA = 1


class Difference(NamedTuple):
    """The Minkowski difference of two cores.

    GJK and EPA multiply lengths by unit vectors, not by other lengths, so huge and tiny shapes work like any others.
    """

    a: Piece
    b: Piece


class Separation(NamedTuple):
    """Along `normal`, b's core begins `gap` beyond a's. Unless `gap` is above 0, the cores meet."""

    gap: float  # This is the lower bound on the distance.
    normal: Vector  # It is a unit vector, and points from a toward b.
    distance: float  # This is the upper bound. It equals a positive `gap`, up to rounding.
    point: Vector  # This point of a's core is closest to b's. It lies in both if they meet.
    simplex: Simplex
    rounds: int


@kernel
def gjk(difference: Difference, direction: Vector, log: Floats) -> Separation:
    """Walk a simplex toward the origin until two bounds on the distance meet. `direction` is a unit first guess.

    Nothing lies beyond a support point. If the one toward the origin stops 3 short of the origin, the whole
    difference is at least 3 away, so each support point gives a lower bound. The simplex is a part of the difference,
    so its own distance is an upper bound.
    """
    no_corners = ZERO, ZERO, ZERO, ZERO
    # Rounding errors can make a later simplex worse, so the nearest so far is kept too.
    simplex = nearest = Simplex(0, no_corners, no_corners, (1.0, 0.0, 0.0, 0.0))
    lower, upper = -math.inf, math.inf
    normal = direction  # This is the best separating axis so far. The gap along it is the lower bound.
    rounds = rounds_without_progress = 0
    while rounds < MAX_ROUNDS and rounds_without_progress < MAX_ROUNDS_WITHOUT_PROGRESS:
        rounds += 1
        rounds_without_progress += 1  # It goes back to 0 below if either bound improves.

        # 1. Ask for the support point in the direction of the origin. It may raise the lower bound.
        new, on_a = support_of(difference, direction)
        if len(log):
            record_round(log, Phase.GJK, simplex.size, simplex.corners, direction, new)
        # A point that stops short of the origin has a negative height, and so shows a positive gap.
        gap, error = -height(new, direction), rounding_error(new, direction)
        if gap >= lower - error:
            normal = direction  # If two directions show the same gap, the later one is more accurate.
        if gap > lower:
            lower, rounds_without_progress = gap, 0
        if upper - lower <= error:
            break  # The bounds have met.

        # 2. Add it to the simplex, and keep only the face nearest the origin. That may lower the upper bound.
        simplex, direction = extended(simplex, new, on_a)
        # The new direction leads straight from that face to the origin, and the face includes the new corner. So the
        # way from the corner to the origin, measured along the direction, is the distance of the face. For a lone
        # corner, its length says the same with less rounding.
        distance = length(new) if simplex.size == 1 else -dot(new, direction)
        if distance < upper:
            rounds_without_progress = 0
        if distance <= upper:
            upper, nearest = distance, simplex
        if distance <= rounding_error(new, direction):
            break  # The origin lies in the simplex, so the cores meet.

    # The weights that mix the corners into the point nearest the origin also mix a's points into a's closest point.
    return Separation(lower, normal, upper, weighted_point(nearest.on_a, nearest.weights), nearest, rounds)


@kernel
def support_of(difference: Difference, direction: Vector) -> tuple[Vector, Vector]:
    """The support point of the difference a - b, and the point of a that it came from."""
    # To make a - b go far in a direction, a must go far that way, and b far the opposite way.
    on_a = support(difference.a, direction)
    on_b = support(difference.b, scaled(direction, -1.0))
    return minus(on_a, on_b), on_a


@inline
def rounding_error(point: Vector, direction: Vector) -> float:
    """How far off a point's height along a direction may be. A long floor along an axis has little error across it."""
    return OUTLINE_SLACK * dot(absolute(point), absolute(direction))


@inline
def height(point: Vector, direction: Vector) -> float:
    """How far a point lies from the origin along a direction; 0 if that is only rounding error."""
    along = dot(point, direction)
    return along if abs(along) > rounding_error(point, direction) else 0.0


@kernel
def record_round(log: Floats, phase: Phase, size: int, corners: Corners, direction: Vector, new: Vector) -> None:
    # numba joins tuples with +, but cannot unpack them with *.
    record(log, phase, (float(size),) + direction + new + corners[0] + corners[1] + corners[2] + corners[3])
