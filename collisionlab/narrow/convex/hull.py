"""The exact convex hull of points in 2D or 3D, which may be flat."""

import math

import numpy as np

from ...boxes import Floats, Ints
from ...kernels import allocating_kernel, inline, kernel
from ..predicates import projected, side_of_line, side_of_plane
from ..vectors import Vector, cross, dot, length, minus, unit
from .polytope import (
    NONE,
    Polytope,
    add_corner,
    corner,
    empty_polytope,
    enlarged,
    has_room,
    is_above,
    outward_normal,
    point_at,
    start_as_simplex,
)


@inline
def _assign(polytope: Polytope, row: int, first: int, stop: int, heads: Ints, following: Ints) -> None:
    """Put a point on the list of the first of these faces that it lies above. If there is none, it is inside."""
    for face in range(first, stop):
        if is_above(polytope, face, point_at(polytope.points, row)):
            following[row], heads[face] = heads[face], row
            return


@inline
def _highest(polytope: Polytope, face: int, heads: Ints, following: Ints) -> int:
    normal, base = outward_normal(polytope, face), corner(polytope, face, 0)
    best, greatest, row = heads[face], -math.inf, heads[face]
    while row != NONE:
        height = dot(minus(point_at(polytope.points, row), base), normal)
        if height > greatest:
            best, greatest = row, height
        row = following[row]
    return best


# Barber, Dobkin and Huhdanpaa, "The Quickhull Algorithm for Convex Hulls", 1996.
@allocating_kernel
def _quickhull(points: Floats, hull_faces: Ints) -> int:
    """Add the highest point above each face, until none is left. Writes the hull's faces, and returns their number.

    The first points must make a triangle, or in 3D a tetrahedron. The points above a face are kept in a linked list,
    which begins at `heads[face]` and goes on with `following[point]`.
    """
    dim = hull_faces.shape[1]
    polytope = empty_polytope(points, dim)
    start_as_simplex(polytope)
    corner_count = face_count = dim + 1
    heads, following = np.full(len(polytope.corners), NONE), np.empty(len(points), np.int64)
    for row in range(corner_count, len(points)):
        _assign(polytope, row, 0, face_count, heads, following)
    face = 0
    while face < face_count:
        if polytope.alive[face] and heads[face] != NONE:
            if not has_room(polytope, face_count, corner_count):
                polytope, old_heads = enlarged(polytope), heads
                heads = np.full(len(polytope.corners), NONE)
                for old in range(face_count):
                    heads[old] = old_heads[old]
            first_new_face = face_count
            face_count, removed = add_corner(polytope, face_count, face, _highest(polytope, face, heads, following))
            corner_count += 1
            for old in polytope.removed[:removed]:
                row = heads[old]
                while row != NONE:
                    after = following[row]
                    _assign(polytope, row, first_new_face, face_count, heads, following)
                    row = after
        face += 1
    written = 0
    for face in range(face_count):
        if polytope.alive[face]:
            for k in range(dim):
                hull_faces[written, k] = polytope.corners[face, k]
            written += 1
    return written


@kernel
def _unflattened_axis(a: Vector, b: Vector, c: Vector) -> int:
    """An axis along which three points are seen as a triangle; NONE if they lie on a line."""
    for axis in (2, 0, 1):
        if side_of_line(projected(axis, a), projected(axis, b), projected(axis, c)):
            return axis
    return NONE


@kernel
def _widen(points: Floats, first: int, second: int, third: int) -> int:
    """The point farthest from a line, or with `third` from a plane; NONE if all lie exactly in it."""
    a, b, c = point_at(points, first), point_at(points, second), point_at(points, third)
    along = unit(minus(b, a))
    normal = unit(cross(along, minus(c, a)))
    best, greatest = NONE, -1.0
    for row in range(len(points)):
        point = point_at(points, row)
        height = length(cross(along, minus(point, a))) if third == NONE else abs(dot(normal, minus(point, a)))
        if height > greatest and (
            _unflattened_axis(a, b, point) != NONE if third == NONE else side_of_plane(a, b, c, point) != 0
        ):
            best, greatest = row, height
    return best


def _solid_hull(points: Floats, simplex: list[int]) -> Ints:
    rows = np.concatenate([simplex, np.arange(len(points))])
    faces = np.empty((2 * len(points), len(simplex) - 1), np.int64)  # By Euler's formula, no hull has more.
    return rows[faces[: _quickhull(points[rows], faces)]]


def _in_order(edges: Ints) -> Ints:
    following, ring = dict(edges.tolist()), [int(edges.min())]
    for _ in edges:
        ring.append(following[ring[-1]])
    return np.column_stack([ring[:-1], ring[1:]])


def convex_hull(points: Floats) -> tuple[Ints, bool]:
    """The hull's faces as rows of point numbers, and whether they enclose anything.

    In 2D they are edges, anticlockwise and in order. In 3D they are triangles, which cover a flat hull once.
    The hull of points on a line is one face whose last corner repeats.
    """
    dim = points.shape[1]
    padded = np.zeros((len(points), 3))
    padded[:, :dim] = points
    first, second = np.lexsort(points.T)[[0, -1]].tolist()
    third = _widen(padded, first, second, NONE)
    if third == NONE:
        second = second if (points[first] != points[second]).any() else first
        return np.array([[first, second, second][:dim]]), False
    if dim == 2:
        return _in_order(_solid_hull(padded, [first, second, third])), True
    fourth = _widen(padded, first, second, third)
    if fourth != NONE:
        return _solid_hull(padded, [first, second, third, fourth]), True
    axis = _unflattened_axis(*map(tuple, padded[[first, second, third]].tolist()))  # type: ignore[arg-type]
    edges, _ = convex_hull(np.delete(points, axis, axis=1))
    return np.column_stack([np.full(len(edges) - 2, edges[0, 0]), edges[1:-1]]), False
