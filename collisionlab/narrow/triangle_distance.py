"""Closest points of segments and triangles, in floating point.

Directions are scaled to unit length first, so no step multiplies more than two lengths and none overflows.
"""

from ..kernels import inline, kernel
from .vectors import Triangle, Vector, cross, dot, length, minus, plus, scaled, unit


@inline
def _perpendicular_to(direction: Vector, a: Vector) -> Vector:
    """The component of `a` that is perpendicular to a unit direction."""
    return minus(a, scaled(direction, dot(a, direction)))


@kernel
def _fraction_along(edge: Vector, point: Vector) -> float:
    """Where the segment from the origin to `edge` comes closest to `point`, from 0 to 1."""
    size, along = length(edge), dot(point, unit(edge))
    return 0.0 if along <= 0 else 1.0 if along >= size else along / size


@kernel
def _to_segment(point: Vector, start: Vector, end: Vector) -> Vector:
    edge, away = minus(end, start), minus(point, start)
    fraction = _fraction_along(edge, away)
    return minus(end, point) if fraction == 1 else minus(scaled(edge, fraction), away)


@kernel
def to_triangle(point: Vector, corners: Triangle) -> Vector:
    """The vector from `point` to the closest point of a triangle, which may be degenerate."""
    a, b, c = corners
    best = _to_segment(point, a, b)
    if b == c:
        return best
    for other in (_to_segment(point, b, c), _to_segment(point, c, a)):
        if length(other) < length(best):
            best = other
    first, second, away = minus(b, a), minus(c, a), minus(point, a)
    base = unit(first)
    v = _fraction_along(_perpendicular_to(base, second), _perpendicular_to(base, away))
    away = minus(away, scaled(second, v))
    u = _fraction_along(first, away)
    onto_face = minus(scaled(first, u), away)
    return onto_face if u + v <= 1 and length(onto_face) < length(best) else best


# Ericson, Real-Time Collision Detection, 2005, section 5.1.
@kernel
def shortest_link(one: Triangle, other: Triangle, in_2d: bool) -> tuple[Vector, Vector]:
    """The point of `one` that is closest to `other`, and the vector from there to `other`.

    Between triangles that do not touch, it runs from a corner to a triangle or (in 3D) from edge to edge.
    """
    point, best = one[0], minus(other[0], one[0])
    least = length(best)
    for k in range(2 if in_2d else 3):
        gap = to_triangle(one[k], other)
        if length(gap) < least:
            point, best, least = one[k], gap, length(gap)
        gap = to_triangle(other[k], one)
        if length(gap) < least:
            point, best, least = plus(other[k], gap), scaled(gap, -1.0), length(gap)
    for i in range(0 if in_2d else 3):
        start, end = one[i], one[(i + 1) % 3]
        direction = unit(minus(end, start))
        for j in range(3):
            # Seen along the first edge, that edge is a point.
            edge, away = minus(other[(j + 1) % 3], other[j]), minus(start, other[j])
            fraction = _fraction_along(_perpendicular_to(direction, edge), _perpendicular_to(direction, away))
            along = scaled(edge, fraction)
            gap = _to_segment(along, away, plus(away, minus(end, start)))
            if length(gap) < least:
                point, best, least = plus(other[j], plus(along, gap)), scaled(gap, -1.0), length(gap)
    return point, best


@inline
def triangle_distance(one: Triangle, other: Triangle, in_2d: bool) -> float:
    return length(shortest_link(one, other, in_2d)[1])


@kernel
def crossing_link(one: Triangle, other: Triangle) -> tuple[Vector, Vector]:
    """`shortest_link` for triangles that may cross, so that an edge of one passes through the face of the other."""
    point, best = shortest_link(one, other, False)
    for edges, face in ((one, other), (other, one)):
        base = unit(minus(face[1], face[0]))
        normal = unit(cross(base, _perpendicular_to(base, minus(face[2], face[0]))))
        for k in range(3):
            start, end = edges[k], edges[(k + 1) % 3]
            above, below = dot(minus(start, face[0]), normal), dot(minus(face[0], end), normal)
            if min(above, below) > 0 or max(above, below) < 0:
                through = plus(start, scaled(minus(end, start), above / (above + below)))
                gap = to_triangle(through, face)
                if length(gap) < length(best):
                    point, best = (through, gap) if edges == one else (plus(through, gap), scaled(gap, -1.0))
    return point, best
