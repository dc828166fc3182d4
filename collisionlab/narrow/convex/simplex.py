"""The step of GJK that finds which face of a simplex lies nearest the origin: a point, a segment or a triangle.

Corner 0 is the newest. GJK added it because it lies nearer the origin than the face before, so the nearest face
includes it, and no other face is tried. Each case asks whether the origin's projection falls inside the whole face.
If it does not, the answer is that of a smaller case. Start reading at `extended`, which chooses the case.

The projection is written as a mix of the corners, with one weight for each. These barycentric coordinates add up
to 1, and the projection is inside the face when none is negative. The middle of a segment has the weights (0.5, 0.5).

The direction to the origin is built from cross products, and never by subtracting the nearest point from the origin.
That difference is mostly rounding error when the shapes almost touch.
"""

import math
from typing import NamedTuple

from ...kernels import inline, kernel
from ..vectors import Vector, cross, dot, length, minus, plane_normal, plus, scaled, unit

Corners = tuple[Vector, Vector, Vector, Vector]  # Those beyond a simplex's size are not used.
Weights = tuple[float, float, float, float]

ZERO = (0.0, 0.0, 0.0)


class Simplex(NamedTuple):
    """A point, a segment, a triangle or a tetrahedron in the Minkowski difference a - b."""

    size: int
    corners: Corners
    on_a: Corners  # Each corner is some a - b, and this is its a.
    weights: Weights  # They mix the corners into the simplex's point nearest the origin.


class Face(NamedTuple):
    """Some corners of a simplex: the first `size` of its corners 0, i, j and k.

    So size 2 with i = 3 is the segment from corner 0 to corner 3, and its j and k mean nothing.
    """

    size: int
    i: int
    j: int
    k: int
    weights: Weights
    # This unit vector leads from the face straight to the origin. If the origin lies in the face, it is zero,
    # except that a triangle always gives a normal.
    toward_origin: Vector


@kernel
def _point_case(corners: Corners) -> Face:
    return Face(1, 0, 0, 0, (1.0, 0.0, 0.0, 0.0), unit(scaled(corners[0], -1.0)))


@kernel
def _segment_case(corners: Corners, i: int) -> Face:
    """The segment from corner 0 to corner i."""
    to_origin, edge = scaled(corners[0], -1.0), minus(corners[i], corners[0])
    along = unit(edge)
    weight = dot(to_origin, along) / length(edge)  # The projection lies at corner 0 for 0, and at corner i for 1.
    if 0 <= weight <= 1:
        # This is the edge's direction, turned by a right angle toward the origin.
        across = cross(plane_normal(edge, to_origin), along)
        toward_origin = across if dot(to_origin, across) > 0 else ZERO
        return Face(2, i, 0, 0, (1 - weight, weight, 0.0, 0.0), toward_origin)
    return _point_case(corners)  # Corner i alone cannot be nearest: corner 0 was added to improve on it.


@kernel
def _triangle_case(corners: Corners, i: int, j: int) -> Face:
    """The triangle of corners 0, i and j."""
    to_origin, edge_i, edge_j = scaled(corners[0], -1.0), minus(corners[i], corners[0]), minus(corners[j], corners[0])
    normal = plane_normal(edge_i, edge_j)
    weight_i, weight_j = _weights_of_edges(to_origin, edge_i, edge_j, normal)
    weights = 1 - weight_i - weight_j, weight_i, weight_j, 0.0
    if _is_inside(weights):
        return Face(3, i, j, 0, weights, normal if dot(to_origin, normal) > 0 else scaled(normal, -1.0))
    # The projection is outside, so the nearest face is on one of the two edges at corner 0.
    triangle = corners[0], corners[i], corners[j], corners[j]  # A corner repeats to make up the four.
    return _nearer(_segment_case(corners, i), _segment_case(corners, j), triangle)


@kernel
def _tetrahedron_case(corners: Corners) -> Face:
    a, b, c, d = corners
    to_origin, ab, ac, ad = scaled(a, -1.0), minus(b, a), minus(c, a), minus(d, a)
    # Only the edge ad leaves the plane of abc, so the origin's height above that plane gives the weight of d.
    normal = plane_normal(ab, ac)
    weight_d = dot(to_origin, normal) / dot(ad, normal)
    weight_b, weight_c = _weights_of_edges(minus(to_origin, scaled(ad, weight_d)), ab, ac, normal)
    weights = 1 - weight_b - weight_c - weight_d, weight_b, weight_c, weight_d
    if _is_inside(weights):
        return Face(4, 1, 2, 3, weights, ZERO)
    # The origin is outside, so the nearest face is on one of the three triangles at corner 0.
    abc, abd, acd = _triangle_case(corners, 1, 2), _triangle_case(corners, 1, 3), _triangle_case(corners, 2, 3)
    return _nearer(_nearer(abc, abd, corners), acd, corners)


@inline
def _weights_of_edges(target: Vector, first: Vector, second: Vector, normal: Vector) -> tuple[float, float]:
    """The s and t for which s * first + t * second is the projection of `target` on the plane of the two edges."""
    along = unit(first)
    across = cross(normal, along)  # Only the second edge goes this way.
    of_second = dot(target, across) / dot(second, across)
    of_first = dot(minus(target, scaled(second, of_second)), along) / length(first)
    return of_first, of_second


@inline
def _is_inside(weights: Weights) -> bool:
    # A flat face divides by zero. Its weights are then infinite or NaN, and it counts as missed.
    return weights[0] >= 0 and weights[1] >= 0 and weights[2] >= 0 and weights[3] >= 0


@kernel
def _nearer(one: Face, other: Face, corners: Corners) -> Face:
    """Of two faces of a simplex, the one whose direction shows the wider gap between the simplex and the origin.

    That is the nearer face. Their distances would rank them alike, but differ by less than rounding error when the
    faces are almost parallel.
    """
    # Along a direction, the gap is as wide as the simplex's foremost corner stops short of the origin.
    gap_of_one = gap_of_other = math.inf
    for corner in corners:
        gap_of_one = min(gap_of_one, -dot(corner, one.toward_origin))
        gap_of_other = min(gap_of_other, -dot(corner, other.toward_origin))
    return other if gap_of_other > gap_of_one else one


@kernel
def extended(simplex: Simplex, corner: Vector, on_a: Vector) -> tuple[Simplex, Vector]:
    """Add a corner, and keep only the face nearest the origin. Also returns the direction from there to the origin."""
    corners = corner, simplex.corners[0], simplex.corners[1], simplex.corners[2]
    of_a = on_a, simplex.on_a[0], simplex.on_a[1], simplex.on_a[2]
    # `simplex.size` does not count the new corner yet.
    if simplex.size == 0:
        face = _point_case(corners)
    elif simplex.size == 1:
        face = _segment_case(corners, 1)
    elif simplex.size == 2:
        face = _triangle_case(corners, 1, 2)
    else:
        face = _tetrahedron_case(corners)
    return Simplex(face.size, _kept(corners, face), _kept(of_a, face), face.weights), face.toward_origin


@inline
def _kept(corners: Corners, face: Face) -> Corners:
    """The corners of the face, moved to the front."""
    return corners[0], corners[face.i], corners[face.j], corners[face.k]


@inline
def weighted_point(corners: Corners, weights: Weights) -> Vector:
    """The point with these barycentric coordinates."""
    point = corners[0]
    for k in range(1, 4):
        point = plus(point, scaled(minus(corners[k], corners[0]), weights[k]))
    return point
