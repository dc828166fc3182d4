"""A convex polygon or polyhedron that grows by one corner at a time: the step that Quickhull and EPA share.

A face is an edge in 2D and a triangle in 3D, so it has `dim` corners. Which faces a point lies above is decided
exactly, so the surface stays closed and convex however flat its corners lie.

A new corner replaces all faces that it lies above. The rim of the hole that they leave is called the horizon. It is
two points in 2D and a loop of edges in 3D, and each of those is joined to the new corner by a new face.

The sides of a face are its ends in 2D and its edges in 3D. Side k is the one opposite corner k.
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
    """Points and faces are known by their numbers, which are rows of these arrays."""

    points: Floats  # Each row is (x, y, z).
    corners: Ints  # corners[face, k] is the number of a point. They go anticlockwise, seen from outside.
    neighbours: Ints  # neighbours[face, k] is the face on the other side of side k.
    alive: NDArray[np.bool_]  # It is False for a face that has been replaced.
    removed: Ints  # This begins with the faces that the latest corner replaced.
    waiting: Ints  # waiting[point] is a new face and its side, until `_link_new_faces` finds its neighbour.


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
def _height_sign(polytope: Polytope, face: int, point: Vector) -> int:
    """Positive if the point is above the face, on its outer side; negative if it is below, and 0 if it is level."""
    a, b = corner(polytope, face, 0), corner(polytope, face, 1)
    if polytope.corners.shape[1] == 2:
        return -side_of_line(a, b, point)
    return side_of_plane(a, b, corner(polytope, face, 2), point)


@kernel
def is_above(polytope: Polytope, face: int, point: Vector) -> bool:
    return _height_sign(polytope, face, point) > 0


@kernel
def start_as_simplex(polytope: Polytope) -> bool:
    """Make the triangle or tetrahedron of the first dim + 1 points. False if it is flat."""
    corners, dim = polytope.corners, polytope.corners.shape[1]
    for face in range(dim + 1):  # Each face lies opposite the point of the same number.
        for k in range(dim):
            corners[face, k] = (face + 1 + k) % (dim + 1)
        opposite_sign = _height_sign(polytope, face, point_at(polytope.points, face))
        if opposite_sign == 0:
            return False
        if opposite_sign > 0:  # The face looks inward. Swapping two corners turns it over.
            corners[face, 0], corners[face, 1] = corners[face, 1], corners[face, 0]
        for k in range(dim):
            # Across side k lies the one face that lacks corner k, and that face has the corner's number.
            polytope.neighbours[face, k] = corners[face, k]
        polytope.alive[face] = True
    return True


@inline
def _remove_visible(polytope: Polytope, first: int, point: Vector) -> int:
    """Remove the faces that the point lies above, which are connected to `first`. Returns their number."""
    polytope.alive[first], polytope.removed[0] = False, first
    # This is a flood fill. The first `done` of the `count` removed faces have had their neighbours looked at.
    done, count = 0, 1
    while done < count:
        for neighbour in polytope.neighbours[polytope.removed[done]]:
            if polytope.alive[neighbour] and is_above(polytope, neighbour, point):
                polytope.alive[neighbour], polytope.removed[count] = False, neighbour
                count += 1
        done += 1
    return count


@inline
def _link_new_faces(polytope: Polytope, face: int, side: int, point: int) -> None:
    """Make neighbours of the two new faces that meet at a point. The first waits there for the second."""
    other, other_side = polytope.waiting[point, 0], polytope.waiting[point, 1]
    if other == NONE:
        polytope.waiting[point, 0], polytope.waiting[point, 1] = face, side
    else:
        polytope.neighbours[face, side], polytope.neighbours[other, other_side] = other, face
        polytope.waiting[point, 0] = NONE


@kernel
def add_corner(polytope: Polytope, face_count: int, face: int, apex: int) -> tuple[int, int]:
    """Replace the faces that point `apex` lies above, `face` among them, by a cone from their horizon to that point.

    `face_count` faces were made so far. Returns the new count, and how many faces were removed.
    """
    corners, neighbours, dim = polytope.corners, polytope.neighbours, polytope.corners.shape[1]
    removed_count = _remove_visible(polytope, face, point_at(polytope.points, apex))
    for old in polytope.removed[:removed_count]:
        for side in range(dim):
            beyond = neighbours[old, side]
            if not polytope.alive[beyond]:
                continue  # The faces on both sides are gone, so this side is not on the horizon.

            # The new face is a copy of the old one. It keeps this side, and has the apex for the opposite corner.
            new = face_count
            polytope.alive[new], neighbours[new, side] = True, beyond
            for k in range(dim):
                corners[new, k] = apex if k == side else corners[old, k]
                if neighbours[beyond, k] == old:  # The face beyond the horizon learns of its new neighbour.
                    neighbours[beyond, k] = new
                if k != side:
                    # Every other side borders on another new face. In 2D that side is the apex itself. In 3D it
                    # is an edge from the apex to the third corner, which is 3 - k - side because 0 + 1 + 2 is 3.
                    _link_new_faces(polytope, new, k, corners[old, 3 - k - side] if dim == 3 else apex)
            face_count += 1
    return face_count, removed_count
