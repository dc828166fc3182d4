"""EPA, the expanding polytope algorithm: how deep the cores of two convex shapes overlap, in 2D and 3D.

The shortest way out leads from the origin to the nearest face of the Minkowski difference. GJK's last simplex lies
inside it. Push the face that is nearest the origin out to its support point, until that face is on the boundary.

Van den Bergen, "Proximity Queries and Penetration Depth Computation on 3D Game Objects", 2001.
"""

import heapq
import math

import numpy as np

from ...boxes import Floats
from ...kernels import allocating_kernel, inline, kernel
from ..vectors import Vector, dot, minus, perpendicular, plane_normal, scaled
from .gjk import EPA, Difference, Simplex, height, noise, record, support_of
from .polytope import (
    NONE,
    Polytope,
    add_corner,
    corner,
    empty_polytope,
    is_above,
    outward_normal,
    point_at,
    start_as_simplex,
)

_FIRST_ROOM = 16  # corners: enough for two boxes


@inline
def _store(points: Floats, row: int, point: Vector) -> None:
    points[row, 0], points[row, 1], points[row, 2] = point


@kernel
def _inflate(difference: Difference, simplex: Simplex, dim: int, points: Floats) -> tuple[float, Vector]:
    """Give a simplex that merely touches the origin all its corners. Returns the least overlap seen, and its normal."""
    depth, normal = math.inf, (1.0, 0.0, 0.0)
    for k in range(simplex.size):
        _store(points, k, simplex.corners[k])
    for size in range(simplex.size, dim + 1):
        first = point_at(points, 0)
        edge = minus(point_at(points, min(size - 1, 1)), first)
        across = plane_normal(edge, minus(point_at(points, 2), first)) if size == 3 else perpendicular(edge)
        farthest = -math.inf
        for direction in (across, scaled(across, -1.0)):
            new, _ = support_of(difference, direction)
            if height(new, direction) < depth:
                depth, normal = height(new, direction), direction
            if dot(new, direction) > farthest:
                farthest = dot(new, direction)
                _store(points, size, new)
    return depth, normal


@kernel
def _distance(polytope: Polytope, face: int) -> float:
    return dot(outward_normal(polytope, face), corner(polytope, face, 0))


@allocating_kernel
def expand(
    difference: Difference, polytope: Polytope, depth: float, normal: Vector, log: Floats
) -> tuple[float, Vector]:
    """The least overlap and its normal, given the best so far. The overlap is NaN if the polytope ran out of room."""
    dim = polytope.corners.shape[1]
    apex = count = dim + 1
    faces = [(_distance(polytope, face), face) for face in range(count)]
    heapq.heapify(faces)
    while faces:
        distance, face = heapq.heappop(faces)
        if not polytope.alive[face]:
            continue
        direction = outward_normal(polytope, face)
        new, _ = support_of(difference, direction)
        if len(log):
            a, b, c = corner(polytope, face, 0), corner(polytope, face, 1), corner(polytope, face, dim - 1)
            record(log, EPA, direction, new, dim, (a, b, c, c))
        if height(new, direction) < depth:
            depth, normal = height(new, direction), direction
        if depth - distance <= noise(new, direction):
            break  # no face can come nearer than this one
        if is_above(polytope, face, new):
            if apex == len(polytope.points):
                return math.nan, normal
            _store(polytope.points, apex, new)
            first_new, (count, _) = count, add_corner(polytope, count, face, apex)
            if count == NONE:
                return math.nan, normal
            for made in range(first_new, count):
                heapq.heappush(faces, (_distance(polytope, made), made))
            apex += 1
    return depth, normal


@allocating_kernel
def epa(difference: Difference, simplex: Simplex, dim: int, log: Floats) -> tuple[float, Vector]:
    """How far b's core must move to leave a's, and along which normal."""
    room, logged = _FIRST_ROOM, log[0, 0] if len(log) else 0.0
    while True:
        polytope = empty_polytope(np.empty((room, 3)), dim, (2 if dim == 2 else 6) * room)
        depth, normal = _inflate(difference, simplex, dim, polytope.points)
        if start_as_simplex(polytope):
            depth, normal = expand(difference, polytope, depth, normal, log)
        elif depth == math.inf:  # GJK's simplex is flat after all, so inflate one corner anew
            simplex = Simplex(dim, simplex.corners, simplex.on_a, simplex.weights)
            continue
        if not math.isnan(depth):
            return depth, normal
        room *= 8
        if len(log):
            log[0, 0] = logged
