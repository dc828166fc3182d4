"""A convex polygon or polyhedron that grows by one corner at a time: the step that Quickhull and EPA share.

A face is an edge in 2D and a triangle in 3D, so it has `dim` corners. Which faces a point lies above is decided
exactly, so the surface stays closed and convex however flat its corners lie.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...boxes import Floats, Ints
from ...kernels import allocating_kernel, inline, kernel
from ..predicates import side_of_line, side_of_plane
from ..vectors import Vector, minus, perpendicular, plane_normal

NONE = -1


class Polytope(NamedTuple):
    points: Floats  # (n, 3)
    corners: Ints  # (faces, dim): rows of `points`, anticlockwise from outside
    neighbours: Ints  # (faces, dim): the face that shares all corners but this one
    alive: NDArray[np.bool_]
    removed: Ints  # the faces that the latest corner replaced
    waiting: Ints  # (n, 2): a new face, and its side, that has yet to meet its neighbour at this point


@allocating_kernel
def empty_polytope(points: Floats, dim: int) -> Polytope:
    """A polytope with no faces yet, whose corners will be among `points`."""
    room = 2 * dim * len(points)  # Faces that are replaced keep their rows.
    corners, neighbours = np.empty((room, dim), np.int64), np.empty((room, dim), np.int64)
    waiting = np.full((len(points), 2), NONE)
    return Polytope(points, corners, neighbours, np.empty(room, np.bool_), np.empty(room, np.int64), waiting)


@inline
def has_room(polytope: Polytope, face_count: int, corner_count: int) -> bool:
    """Whether one more corner is sure to fit. It brings at most one new face for each old corner."""
    return corner_count < len(polytope.points) and face_count + corner_count <= len(polytope.corners)


@allocating_kernel
def enlarged(polytope: Polytope) -> Polytope:
    """A copy with twice the room."""
    dim = polytope.corners.shape[1]
    larger = empty_polytope(np.empty((2 * len(polytope.points), 3)), dim)
    for row in range(len(polytope.points)):
        set_point(larger.points, row, point_at(polytope.points, row))
    for face in range(len(polytope.corners)):
        larger.alive[face] = polytope.alive[face]
        for k in range(dim):
            larger.corners[face, k] = polytope.corners[face, k]
            larger.neighbours[face, k] = polytope.neighbours[face, k]
    return larger


@inline
def set_point(points: Floats, row: int, point: Vector) -> None:
    points[row, 0], points[row, 1], points[row, 2] = point


@inline
def point_at(points: Floats, row: int) -> Vector:
    return points[row, 0], points[row, 1], points[row, 2]


@inline
def corner(polytope: Polytope, face: int, k: int) -> Vector:
    return point_at(polytope.points, polytope.corners[face, k])


@kernel
def outward_normal(polytope: Polytope, face: int) -> Vector:
    first = corner(polytope, face, 0)
    edge = minus(corner(polytope, face, 1), first)
    if polytope.corners.shape[1] == 2:
        return perpendicular(edge)
    return plane_normal(edge, minus(corner(polytope, face, 2), first))


@kernel
def _side(polytope: Polytope, face: int, point: Vector) -> int:
    a, b = corner(polytope, face, 0), corner(polytope, face, 1)
    if polytope.corners.shape[1] == 2:
        return -side_of_line(a, b, point)
    return side_of_plane(a, b, corner(polytope, face, 2), point)


@kernel
def is_above(polytope: Polytope, face: int, point: Vector) -> bool:
    return _side(polytope, face, point) > 0


@kernel
def start_as_simplex(polytope: Polytope) -> bool:
    """Make the triangle or tetrahedron of the first dim + 1 points. False if it is flat."""
    corners, dim = polytope.corners, polytope.corners.shape[1]
    for face in range(dim + 1):  # Each face lies opposite the point of the same number.
        for k in range(dim):
            corners[face, k] = (face + 1 + k) % (dim + 1)
        side = _side(polytope, face, point_at(polytope.points, face))
        if side == 0:
            return False
        if side > 0:
            corners[face, 0], corners[face, 1] = corners[face, 1], corners[face, 0]
        for k in range(dim):
            polytope.neighbours[face, k] = corners[face, k]
        polytope.alive[face] = True
    return True


@inline
def _remove_visible(polytope: Polytope, first: int, point: Vector) -> int:
    """Remove the faces that the point lies above, which are connected to `first`. Returns their number."""
    polytope.alive[first], polytope.removed[0] = False, first
    done, count = 0, 1
    while done < count:
        for neighbour in polytope.neighbours[polytope.removed[done]]:
            if polytope.alive[neighbour] and is_above(polytope, neighbour, point):
                polytope.alive[neighbour], polytope.removed[count] = False, neighbour
                count += 1
        done += 1
    return count


@inline
def _join(polytope: Polytope, face: int, side: int, point: int) -> None:
    """Two new faces meet at each point of the horizon. The first waits there for the second."""
    other, other_side = polytope.waiting[point, 0], polytope.waiting[point, 1]
    if other == NONE:
        polytope.waiting[point, 0], polytope.waiting[point, 1] = face, side
    else:
        polytope.neighbours[face, side], polytope.neighbours[other, other_side] = other, face
        polytope.waiting[point, 0] = NONE


@kernel
def add_corner(polytope: Polytope, count: int, face: int, apex: int) -> tuple[int, int]:
    """Replace the faces that a point lies above, `face` among them, by a cone from their horizon to that point.

    `count` faces were made so far. Returns the new count, and how many faces were removed.
    """
    corners, neighbours, dim = polytope.corners, polytope.neighbours, polytope.corners.shape[1]
    removed = _remove_visible(polytope, face, point_at(polytope.points, apex))
    for old in polytope.removed[:removed]:
        for side in range(dim):
            beyond = neighbours[old, side]
            if not polytope.alive[beyond]:
                continue
            polytope.alive[count], neighbours[count, side] = True, beyond
            for k in range(dim):
                corners[count, k] = apex if k == side else corners[old, k]
                if neighbours[beyond, k] == old:
                    neighbours[beyond, k] = count
                if k != side:
                    # Two new triangles share an edge from the apex to the horizon. Two new edges share the apex.
                    _join(polytope, count, k, corners[old, 3 - k - side] if dim == 3 else apex)
            count += 1
    return count, removed
