"""EPA, the expanding polytope algorithm: how deep the cores of two convex shapes overlap, in 2D and 3D.

The cores overlap while their Minkowski difference (gjk.py) contains the origin. Moving b has the same effect as
moving the origin within the difference. So the shortest way out leads from the origin to the nearest face of the
difference.

GJK's last simplex lies inside the difference, and contains the origin. EPA grows it into a polytope, which is a
polygon in 2D and a polyhedron in 3D. It pushes the face that is nearest the origin out to its support point, again and
again, until that face lies on the boundary. That loop is `expand`, and the rest of this file gives it a start.

Van den Bergen, "Proximity Queries and Penetration Depth Computation on 3D Game Objects", 2001.
"""

import heapq
import math
from typing import NamedTuple

import numpy as np

from ...boxes import Floats
from ...kernels import allocating_kernel, inline, kernel
from ..vectors import Vector, dot, minus, perpendicular, plane_normal, scaled
from .gjk import Difference, Phase, height, record_round, rounding_error, support_of
from .polytope import (
    Polytope,
    add_corner,
    corner,
    empty_polytope,
    enlarged,
    has_room,
    is_above,
    outward_normal,
    point_at,
    set_point,
    start_as_simplex,
)
from .simplex import Simplex

_FIRST_CORNERS = 16  # Two boxes need no more, and the polytope is enlarged for shapes that do.


class WayOut(NamedTuple):
    """Moving b's core by `depth` along `normal` takes it out of a's."""

    depth: float
    normal: Vector


@allocating_kernel
def epa(difference: Difference, simplex: Simplex, dim: int, log: Floats) -> WayOut:
    """The shortest way out for two cores that meet. `simplex` is the one on which GJK ended."""
    polytope = empty_polytope(np.empty((_FIRST_CORNERS, 3)), dim)
    for k in range(simplex.size):
        set_point(polytope.points, k, simplex.corners[k])
    shortest = WayOut(math.inf, (1.0, 0.0, 0.0))  # No way out is known yet, so any will be shorter than this.
    has_inside = simplex.size == dim + 1 and start_as_simplex(polytope)
    if not has_inside:
        # The origin lies on a point, a segment or a flat simplex, which has no inside from which to expand.
        # A flat simplex has dim + 1 corners, and gives up the last of them to make room for a better one.
        shortest = _inflate(difference, polytope.points, min(simplex.size, dim), dim, shortest)
        has_inside = start_as_simplex(polytope)
    if not has_inside:
        return shortest  # The whole difference is flat, so the way out is across it.
    return expand(difference, polytope, shortest, log)


@allocating_kernel
def expand(difference: Difference, polytope: Polytope, shortest: WayOut, log: Floats) -> WayOut:
    """Grow a triangle or a tetrahedron until two bounds on the depth meet.

    The polytope lies inside the difference, so the distance of its nearest face is a lower bound. Each support point
    shows a way out: if the difference reaches 2 beyond the origin in some direction, a move of 2 that way is enough.
    So the `shortest` of those is an upper bound.
    """
    dim = polytope.corners.shape[1]
    # The counts are also the numbers of the next corner and the next face, because a replaced face keeps its number.
    corner_count = face_count = dim + 1
    nearest_first = [(_distance(polytope, face), face) for face in range(face_count)]
    heapq.heapify(nearest_first)
    while nearest_first:
        # 1. Take the face that is nearest the origin, unless a later corner has replaced it.
        distance, face = heapq.heappop(nearest_first)
        if not polytope.alive[face]:
            continue

        # 2. Ask for the support point beyond it.
        direction = outward_normal(polytope, face)
        new, _ = support_of(difference, direction)
        if len(log):
            record_round(log, Phase.EPA, dim, _corners_of(polytope, face), direction, new)
        shortest = _shorter(shortest, new, direction)
        if shortest.depth - distance <= rounding_error(new, direction):
            break  # The bounds have met.

        # 3. Make that point a corner. The faces that it can see give way to new ones, which join the queue.
        # A point can see a face when it is above it, on the outer side. If it is not above this one, the face
        # lies on the boundary already and cannot be pushed out.
        if is_above(polytope, face, new):
            if not has_room(polytope, face_count, corner_count):
                polytope = enlarged(polytope)
            set_point(polytope.points, corner_count, new)
            first_new_face = face_count
            face_count, _ = add_corner(polytope, face_count, face, corner_count)
            corner_count += 1
            for new_face in range(first_new_face, face_count):
                heapq.heappush(nearest_first, (_distance(polytope, new_face), new_face))
    return shortest


@kernel
def _inflate(difference: Difference, points: Floats, known: int, dim: int, shortest: WayOut) -> WayOut:
    """Add support points to the `known` first points until they make a triangle, or in 3D a tetrahedron.

    It writes them into `points`. Each also shows a way out, and the shortest way out so far is returned.
    """
    for count in range(known, dim + 1):
        across = _across(points, count)
        # The difference may end right here on one side, so both sides are tried, and the farther point is kept.
        greatest_height = -math.inf
        for direction in (across, scaled(across, -1.0)):
            new, _ = support_of(difference, direction)
            shortest = _shorter(shortest, new, direction)
            if dot(new, direction) > greatest_height:
                greatest_height = dot(new, direction)
                set_point(points, count, new)
    return shortest


@inline
def _across(points: Floats, count: int) -> Vector:
    """A unit vector that leads away from one point, from the line of two, or from the plane of three."""
    if count == 1:
        return 1.0, 0.0, 0.0
    edge = minus(point_at(points, 1), point_at(points, 0))
    if count == 2:
        return perpendicular(edge)
    return plane_normal(edge, minus(point_at(points, 2), point_at(points, 0)))


@inline
def _shorter(way_out: WayOut, support_point: Vector, direction: Vector) -> WayOut:
    """The shorter of a known way out, and the one that a support point shows."""
    depth = height(support_point, direction)
    return WayOut(depth, direction) if depth < way_out.depth else way_out


@kernel
def _distance(polytope: Polytope, face: int) -> float:
    """The distance from the origin to the plane of a face."""
    return dot(outward_normal(polytope, face), corner(polytope, face, 0))


@inline
def _corners_of(polytope: Polytope, face: int) -> tuple[Vector, Vector, Vector, Vector]:
    """The corners of a face for the log, which always takes four. The last one is repeated."""
    last = corner(polytope, face, polytope.corners.shape[1] - 1)
    return corner(polytope, face, 0), corner(polytope, face, 1), last, last
