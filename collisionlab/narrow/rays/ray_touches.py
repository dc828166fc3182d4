"""Where a ray touches one part, and the list of its earliest touches.

Places on a ray are distances from its origin. Lengths up to `slack` are rounding and count as zero, so a ray near
the edge between two triangles touches both, and none leaks through. Each touch notes on which sides of the ray its
part lies. Whether touches stop the ray is left to ray_rules.py.
"""

import math
from typing import NamedTuple

from ...boxes import Floats
from ...kernels import inline, kernel
from ..tolerances import CLEAR_GAP, GLANCING, SHORTEST_EDGE
from ..triangle_distance import to_triangle
from ..vectors import Triangle, Vector, cross, dot, length, minus, perpendicular, plus, scaled, unit


class Ray(NamedTuple):
    origin: Vector
    direction: Vector  # a unit vector
    length: float
    passed: float  # touches up to here have not stopped it


class Target(NamedTuple):
    """The part that a ray is held against."""

    item: int  # its object's row in the pool
    row: int  # among that object's parts
    is_solid: bool
    slack: float


# A table of touches. Row 0 holds how many there are, the earliest place, how far the search has yet to look, and
# whether the ray starts in the AABB of an object.
COUNT, EARLIEST, REACH, STARTS_NEAR = range(4)
PLACE, KIND, SIDES, UNTIL, ITEM, ROW, IS_SOLID, SLACK = range(8)
NORMAL, CORNERS, COLUMNS = 8, 11, 20

FACE = 0  # through the middle of a segment or a triangle
BORDER = 1  # at its end or its edge
ALONG = 2  # in its line or its plane
ROUND = 3  # onto a part with a radius
INSIDE = 4
UNSURE = 5

# One bit for each of some directions across the ray, none along a usual seam. 2D has two sides only.
AROUND = tuple((-math.cos(0.3 + k * math.tau / 7), -math.sin(0.3 + k * math.tau / 7)) for k in range(7))
LEFT, RIGHT, ALL_SIDES = 0b0001111, 0b1110000, 0b1111111
ZERO = (0.0, 0.0, 0.0)


@inline
def left_of(direction: Vector) -> Vector:
    return scaled(perpendicular(direction), -1.0)


@inline
def vector_at(touch: Floats, column: int) -> Vector:
    return touch[column], touch[column + 1], touch[column + 2]


@inline
def note(touches: Floats, ray: Ray, target: Target, kind: int, place: float, sides: int, normal: Vector) -> int:
    """Keep a touch if it ties with the earliest so far. Returns its row, or a spare one."""
    tie, head = CLEAR_GAP * target.slack, touches[0]
    if not ray.passed + tie < place <= head[REACH]:
        return len(touches) - 1
    head[COUNT] = 1 if place + tie < head[EARLIEST] else head[COUNT] + 1
    head[EARLIEST], head[REACH] = min(head[EARLIEST], place), min(head[REACH], place + tie)
    row = min(int(head[COUNT]), len(touches) - 1)
    touch = touches[row]
    touch[PLACE], touch[KIND], touch[SIDES], touch[UNTIL] = place, kind, sides, place
    touch[ITEM], touch[ROW], touch[IS_SOLID], touch[SLACK] = target.item, target.row, target.is_solid, target.slack
    touch[NORMAL], touch[NORMAL + 1], touch[NORMAL + 2] = normal
    return row


@inline
def _arrival(ray: Ray, height: float, closing: float, slack: float) -> float:
    """Where the ray reaches a plane that lies `height` ahead; infinite if it does not."""
    if abs(height) <= slack:
        return 0.0
    if abs(height - closing * ray.length) <= slack:
        return ray.length
    return height / closing if 0 < height < closing * ray.length else math.inf


@inline
def _facing(normal: Vector, direction: Vector) -> Vector:
    return normal if dot(normal, direction) >= 0 else scaled(normal, -1.0)


@inline
def _sides_of_segment(a: float, b: float, slack: float) -> tuple[bool, int, int]:
    """Whether a ray meets a 2D segment whose ends lie so far to its left; the kind of touch, and its sides."""
    sides = LEFT * (max(a, b) > slack) | RIGHT * (min(a, b) < -slack)
    return min(a, b) <= slack and max(a, b) >= -slack, FACE if sides == ALL_SIDES else BORDER if sides else ALONG, sides


# Edge functions in the ray's own frame: Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013.
@inline
def _sides_of_triangle(x: Vector, y: Vector, slack: float) -> tuple[bool, int, int]:
    """The same for a triangle with these coordinates across the ray. Inside, all edges pass the same way round."""
    if min(x) > slack or max(x) < -slack or min(y) > slack or max(y) < -slack:
        return False, ALONG, 0
    forward = backward = 0
    left_of_near = right_of_near = ALL_SIDES  # of the edges that the ray runs into
    for i, j in ((0, 1), (1, 2), (2, 0)):
        edge_x, edge_y = x[j] - x[i], y[j] - y[i]
        area, doubt = x[i] * edge_y - y[i] * edge_x, slack * (abs(edge_x) + abs(edge_y))
        forward, backward = forward + (area > doubt), backward + (area < -doubt)
        if abs(area) <= doubt:
            left = 0
            for bit in range(len(AROUND)):
                left |= (edge_x * AROUND[bit][1] > edge_y * AROUND[bit][0]) << bit
            left_of_near, right_of_near = left_of_near & left, right_of_near & ~left
    kind = FACE if forward + backward == 3 else BORDER if forward + backward else ALONG
    return not (forward and backward), kind, left_of_near if forward else right_of_near if backward else 0


@kernel
def touch_flat(touches: Floats, ray: Ray, target: Target, corners: Triangle, in_2d: bool) -> float:
    """A segment or a triangle with no radius. Returns the place of the touch."""
    direction, slack, left = ray.direction, target.slack, left_of(ray.direction)
    a, b, c = minus(corners[0], ray.origin), minus(corners[1], ray.origin), minus(corners[2], ray.origin)
    x, up = (dot(a, left), dot(b, left), dot(c, left)), cross(direction, left)
    if in_2d:
        meets, kind, sides = _sides_of_segment(x[0], x[1], slack)
    else:
        meets, kind, sides = _sides_of_triangle(x, (dot(a, up), dot(b, up), dot(c, up)), slack)
    depths = dot(a, direction), dot(b, direction), dot(c, direction)
    if not meets or max(depths) < -slack:
        return math.inf
    other = (0.0, 0.0, 1.0) if in_2d else minus(corners[2], corners[0])
    normal = _facing(unit(cross(minus(corners[1], corners[0]), other)), direction)
    closing = dot(normal, direction)
    if kind == ALONG or closing < GLANCING:
        kind, place = ALONG if kind == ALONG else UNSURE, _arrival(ray, max(min(depths), 0.0), 1.0, slack)
    elif in_2d and kind == BORDER:
        place = _arrival(ray, depths[0] if abs(x[0]) <= slack else depths[1], 1.0, slack)
    else:
        place = _arrival(ray, dot(a, normal), closing, slack)
    touch = touches[note(touches, ray, target, kind, place, sides, normal)]
    touch[UNTIL] = max(depths)
    for k, value in enumerate(a + b + c):
        touch[CORNERS + k] = value
    return place


@inline
def _half_chord(radius: float, off: float, slack: float) -> float:
    """Of a line that passes `off` from a circle's centre; NaN if it misses."""
    if abs(off - radius) <= slack:
        return 0.0
    return math.sqrt((radius - off) * (radius + off)) if off < radius else math.nan


# Ericson, Real-Time Collision Detection, 2005, sections 5.3.2, 5.3.7 and 5.5.6.
@inline
def _enter_round(direction: Vector, corners: Triangle, radius: float, slack: float) -> tuple[float, Vector]:
    """Where a line enters a grown triangle: a ball at each corner, a cylinder on each edge, and a raised face."""
    first, normal = math.inf, ZERO
    for k in range(1 if corners[0] == corners[1] == corners[2] else 3):
        start, edge = corners[k], minus(corners[(k + 1) % 3], corners[k])
        off = minus(start, scaled(direction, dot(start, direction)))
        back = _half_chord(radius, length(off), slack)
        if dot(start, direction) - back < first:
            first, normal = dot(start, direction) - back, plus(off, scaled(direction, back))
        axis = unit(edge)
        across = unit(cross(axis, direction))
        onward = cross(across, axis)
        back = _half_chord(radius, abs(dot(start, across)), slack)
        place = (dot(start, onward) - back) / dot(direction, onward) if dot(direction, onward) > 0 else math.inf
        if place < first and 0 <= dot(minus(scaled(direction, place), start), axis) <= length(edge):
            first, normal = place, plus(scaled(across, dot(start, across)), scaled(onward, back))
    up = unit(cross(minus(corners[1], corners[0]), minus(corners[2], corners[0])))
    facing = _facing(up, direction)
    if dot(facing, direction) > 0:
        place = (dot(corners[0], facing) - radius) / dot(facing, direction)
        over_face = place < first
        for k in range(3):
            edge = minus(corners[(k + 1) % 3], corners[k])
            over_face &= dot(cross(edge, minus(scaled(direction, place), corners[k])), up) > 0
        if over_face:
            first, normal = place, facing
    return first, unit(normal)


@kernel
def touch_round(touches: Floats, ray: Ray, target: Target, corners: Triangle, radius: float) -> None:
    """A part with a radius. It is convex, so a ray that leaves it never comes back."""
    corners = minus(corners[0], ray.origin), minus(corners[1], ray.origin), minus(corners[2], ray.origin)
    toward, slack = to_triangle(ZERO, corners), target.slack
    kind, place, normal, gap = ROUND, 0.0, unit(toward), length(toward) - radius
    if gap > slack:
        first, normal = _enter_round(ray.direction, corners, radius, slack)
        if not 0 < first < math.inf:
            return
        closing = max(dot(normal, ray.direction), GLANCING)
        place = first if first < ray.length - slack else _arrival(ray, first * closing, closing, slack)
    elif gap < -slack:
        kind = INSIDE
    elif dot(normal, ray.direction) < -GLANCING:
        return
    elif dot(normal, ray.direction) < GLANCING:
        kind = UNSURE
    note(touches, ray, target, kind if radius > SHORTEST_EDGE * slack else UNSURE, place, ALL_SIDES, normal)
