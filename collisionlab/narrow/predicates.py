"""Whether two parts touch, decided exactly.

Each answer is computed in floating point together with a bound on its rounding error. Only when the bound
leaves the answer in doubt does exact_arithmetic.py settle it. No tolerance ever decides.

Such floating-point filters follow Shewchuk, "Adaptive Precision Floating-Point Arithmetic and Fast Robust Geometric
Predicates", 1997. `side_of_line` and `side_of_plane` are the orientation tests, his orient2d and orient3d up to sign.
"""

from ..kernels import inline, kernel
from .exact_arithmetic import (
    AREA,
    BEYOND_CORNER,
    BEYOND_LINE,
    BEYOND_PLANE,
    INSIDE_EDGE,
    PAST_CORNER,
    VOLUME,
    exact_sign,
)
from .tolerances import ROUNDING, UNDERFLOW
from .triangle_distance import to_triangle, triangle_distance
from .vectors import Triangle, Vector, absolute, cross, dot, length, minus, taxicab, unit

IN_DOUBT = 2


@inline
def filtered_side(a: Vector, b: Vector, c: Vector) -> int:
    """`side_of_line` in floating point, or IN_DOUBT if rounding could have changed the sign."""
    u, v = minus(a, c), minus(b, c)
    left, right = u[0] * v[1], u[1] * v[0]
    if abs(left - right) > ROUNDING * (abs(left) + abs(right)) + UNDERFLOW:
        return 1 if left > right else -1
    # Shared corners and axis-aligned edges are common, and need no arithmetic.
    if ((u[0] == 0 or v[1] == 0) and (u[1] == 0 or v[0] == 0)) or (a[0] == b[0] and a[1] == b[1]):
        return 0
    return IN_DOUBT


@kernel
def side_of_line(a: Vector, b: Vector, c: Vector) -> int:
    """1 if a, b, c turn from +x toward +y, -1 if the other way, 0 if they lie on a line. Ignores z."""
    side = filtered_side(a, b, c)
    return exact_sign(AREA, a, b, c, c, (0.0, 0.0)) if side == IN_DOUBT else side


@kernel
def side_of_plane(a: Vector, b: Vector, c: Vector, d: Vector) -> int:
    """1 if a, b, c run anticlockwise seen from d, -1 if clockwise, 0 if the four lie in a plane."""
    u, v, w = minus(b, a), minus(c, a), minus(d, a)
    volume = dot(cross(u, v), w)
    p, q = absolute(u), absolute(v)
    terms = p[1] * q[2] + p[2] * q[1], p[2] * q[0] + p[0] * q[2], p[0] * q[1] + p[1] * q[0]
    if abs(volume) > ROUNDING * dot(terms, absolute(w)) + UNDERFLOW * (1 + taxicab(w)):
        return 1 if volume > 0 else -1
    if a in (b, c, d) or b in (c, d) or c == d:
        return 0
    for axis in range(3):
        if u[axis] == 0 and v[axis] == 0 and w[axis] == 0:
            return 0
    return exact_sign(VOLUME, a, b, c, d, (0.0, 0.0))


# Ericson, Real-Time Collision Detection, 2005, section 5.1.9.1.
@kernel
def segments_touch(a: Vector, b: Vector, c: Vector, d: Vector) -> bool:
    """Whether ab and cd, which may be points, share a point. Ignores z."""
    for axis in range(2):
        if max(a[axis], b[axis]) < min(c[axis], d[axis]) or max(c[axis], d[axis]) < min(a[axis], b[axis]):
            return False
    # Their boxes overlap, which settles segments on one line. Others miss if one lies to a side of the other.
    if side_of_line(a, b, c) * side_of_line(a, b, d) > 0:
        return False
    return side_of_line(c, d, a) * side_of_line(c, d, b) <= 0


@inline
def projected(axis: int, point: Vector) -> Vector:
    return point[(axis + 1) % 3], point[(axis + 2) % 3], 0.0


@kernel
def _coplanar_touch(start: Vector, end: Vector, corners: Triangle) -> bool:
    """Whether a segment and a triangle in one plane touch. A gap shows in their projection along some axis."""
    for axis in range(3):
        p, q = projected(axis, start), projected(axis, end)
        turns = 0  # 3 or -3 if p is inside the triangle
        touch = False
        for k in range(3):
            a, b = projected(axis, corners[k]), projected(axis, corners[(k + 1) % 3])
            touch = touch or segments_touch(p, q, a, b)
            turns += side_of_line(a, b, p)
        if not touch and abs(turns) < 3:
            return False
    return True


# A line against a triangle by scalar triple products: Ericson, section 5.3.4.
@kernel
def _edges_touch(edges: Triangle, sides: tuple[int, int, int], corners: Triangle) -> bool:
    """Whether one of three edges touches a triangle, given the sides of its plane that their ends are on."""
    a, b, c = corners
    for k in range(3):
        following = (k + 1) % 3
        if sides[k] * sides[following] > 0:
            continue
        p, q = edges[k], edges[following]
        turns = side_of_plane(p, q, a, b), side_of_plane(p, q, b, c), side_of_plane(p, q, c, a)
        if sides[k] or sides[following]:
            # The edge meets the plane in one point, and hits if it passes all three edges the same way round.
            if min(turns) * max(turns) >= 0:
                return True
        elif min(turns) == 0 and max(turns) == 0 and _coplanar_touch(p, q, corners):
            return True
    return False


@inline
def _sides(plane: Triangle, points: Triangle) -> tuple[int, int, int]:
    a, b, c = plane
    return (side_of_plane(a, b, c, points[0]), side_of_plane(a, b, c, points[1]), side_of_plane(a, b, c, points[2]))


@kernel
def triangles_touch(one: Triangle, other: Triangle) -> bool:
    """Whether two triangles share a point. They may be coplanar, or collapse to segments or points."""
    sides_of_one = _sides(other, one)
    if min(sides_of_one) * max(sides_of_one) > 0:
        return False
    sides_of_other = _sides(one, other)
    if min(sides_of_other) * max(sides_of_other) > 0:
        return False
    return _edges_touch(one, sides_of_one, other) or _edges_touch(other, sides_of_other, one)


@kernel
def ball_touches(centre: Vector, radius: float, other_radius: float, corners: Triangle) -> bool:
    """Whether a triangle, a segment or a point comes within the sum of two radii of `centre`."""
    a, b, c = minus(corners[0], centre), minus(corners[1], centre), minus(corners[2], centre)
    reach = radius + other_radius
    doubt = ROUNDING * (taxicab(a) + taxicab(b) + taxicab(c) + reach) + UNDERFLOW
    # A point of the triangle proves a hit and a separating plane a miss, however poorly the point was chosen.
    to_closest = to_triangle(centre, corners)
    if length(to_closest) < reach - doubt:
        return True
    toward = unit(to_closest)
    if length(to_closest) > UNDERFLOW and min(dot(a, toward), dot(b, toward), dot(c, toward)) > reach + doubt:
        return False
    # In doubt: the closest point is a corner, on an edge or on the face.
    radii = radius, other_radius
    over_face = True
    for k in range(3):
        a, b, c = corners[k], corners[(k + 1) % 3], corners[(k + 2) % 3]
        if exact_sign(BEYOND_CORNER, a, b, c, centre, radii) <= 0:
            return True
        if (
            a != b
            and exact_sign(PAST_CORNER, a, b, c, centre, radii) > 0
            and exact_sign(PAST_CORNER, b, a, c, centre, radii) > 0
            and exact_sign(BEYOND_LINE, a, b, c, centre, radii) <= 0
        ):
            return True
        over_face = over_face and b != c and exact_sign(INSIDE_EDGE, a, b, c, centre, radii) > 0
    return over_face and exact_sign(BEYOND_PLANE, a, b, c, centre, radii) <= 0


@inline
def _is_point(corners: Triangle) -> bool:
    return corners[0] == corners[1] and corners[0] == corners[2]


@kernel
def parts_touch(one: Triangle, radius: float, other: Triangle, other_radius: float, in_2d: bool) -> bool:
    """The test at a pair of leaves."""
    if radius > 0 or other_radius > 0:
        if _is_point(one):
            return ball_touches(one[0], radius, other_radius, other)
        if _is_point(other):
            return ball_touches(other[0], other_radius, radius, one)
        if not in_2d and triangle_distance(one, other, in_2d) <= radius + other_radius:
            return True  # the one test that is not exact: in 3D, rounded parts may touch between their corners
        for k in range(2 if in_2d else 0):
            if ball_touches(one[k], radius, other_radius, other) or ball_touches(other[k], other_radius, radius, one):
                return True
    if in_2d:
        return segments_touch(one[0], one[1], other[0], other[1])
    return triangles_touch(one, other)


@inline
def _ray_crosses_edge(point: Vector, a: Vector, b: Vector) -> bool:
    """An edge includes its lower end only, so a ray through a corner counts once."""
    if (a[1] > point[1]) == (b[1] > point[1]):
        return False
    return side_of_line(a, b, point) == (1 if b[1] > a[1] else -1)


@kernel
def ray_crosses(point: Vector, corners: Triangle, in_2d: bool) -> bool:
    """Whether the ray from `point` toward +x crosses a part. From inside a solid, an odd number do."""
    if in_2d:
        return _ray_crosses_edge(point, corners[0], corners[1])
    p = projected(0, point)
    a, b, c = projected(0, corners[0]), projected(0, corners[1]), projected(0, corners[2])
    covered = _ray_crosses_edge(p, a, b) ^ _ray_crosses_edge(p, b, c) ^ _ray_crosses_edge(p, c, a)
    return covered and side_of_plane(corners[0], corners[1], corners[2], point) == -side_of_line(a, b, c)
