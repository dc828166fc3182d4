"""Where a moving convex piece first touches another convex piece.

Touching counts here, and there is no rule for seams. cast.py has shrunk and nudged the piece, so that it does not
touch what it only slides along.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ...boxes import Floats
from ...kernels import inline, kernel
from ..convex.gjk import Difference, gjk
from ..convex.simplex import ZERO
from ..convex.support import Piece, posed, support
from ..parts import SOLID, Pose, is_2d, placed_part
from ..tolerances import MARGIN, ROUNDING
from ..vectors import Vector, X, Y, Z, absolute, apply, cross, dot, length, minus, moved, plus, scaled, taxicab, unit

INSIDE, NEVER = -math.inf, math.inf  # They stand in for the distance of a touch.


class Probe(NamedTuple):
    """A convex piece, shrunk and nudged, on its way."""

    piece: Piece
    is_point: bool  # whether its core is one point, as that of a ray or a ball is
    centre: Vector  # of its AABB
    half: Vector  # of that AABB's sizes
    origin: Vector  # the centre before the nudge
    direction: Vector
    slack: float


class Touch(NamedTuple):
    """After this distance, the probe meets the plane through `anchor`, which lies on the obstacle."""

    distance: float
    normal: Vector
    anchor: Vector
    is_clear: bool  # whether it is certain that no other nudge would get past
    standoff: float  # how far short of the plane the shape must stop, to stay on its side of a mere surface


@inline
def no_touch(distance: float, probe: Probe) -> Touch:
    return Touch(distance, probe.direction, probe.origin, False, 0.0)


@inline
def precision_of(slack: float) -> float:
    """A gap up to here is a touch. It is clearly less than a nudge, which is clearly less than the slack."""
    return slack / MARGIN**2


@inline
def shifted(piece: Piece, shift: Vector) -> Piece:
    return posed(piece, Pose(piece.pose.rotation, plus(piece.pose.offset, shift)))


# Van den Bergen, "Ray Casting against General Convex Objects with Application to Continuous Collision Detection", 2004.
@inline
def _advance(closest: Callable[..., Any], probe: Probe, core: Any, radius: float, limit: float) -> Touch:
    """Conservative advancement: move up to the plane that separates the two, and so never too far, until they touch.

    `closest` gives the gap to the obstacle's core, its direction, and a point of that core on the plane.
    """
    distance, normal, anchor, precision = 0.0, probe.direction, ZERO, precision_of(probe.slack)
    while True:
        gap, toward, nearest = closest(probe, core, distance, normal)
        if gap > 0:
            normal, anchor = toward, nearest
        gap -= probe.piece.radius + radius
        if gap <= precision:
            break
        closing = dot(normal, probe.direction)
        if closing <= 0 or not gap <= closing * (limit - distance):
            return no_touch(NEVER, probe)
        # It stops just short, where the next round can still tell the direction of the gap.
        distance += (gap - precision / 2) / closing
    return Touch(distance, normal, moved(anchor, normal, -radius), False, 0.0) if distance else no_touch(INSIDE, probe)


@inline
def _closest_of_box(probe: Probe, box: tuple[Vector, Vector], distance: float, _: Vector) -> tuple[Any, ...]:
    (low, high), (x, y, z) = box, moved(probe.centre, probe.direction, distance)
    nearest = min(max(x, low[X]), high[X]), min(max(y, low[Y]), high[Y]), min(max(z, low[Z]), high[Z])
    toward = minus(nearest, (x, y, z))
    return length(toward), unit(toward), nearest


@inline
def _closest_by_gjk(probe: Probe, obstacle: tuple[Piece, Floats], distance: float, guess: Vector) -> tuple[Any, ...]:
    piece, no_log = obstacle
    cores = gjk(Difference(shifted(probe.piece, scaled(probe.direction, distance)), piece), guess, no_log)
    return cores.gap, unit(cores.normal), support(piece, scaled(cores.normal, -1.0))


@kernel
def _advance_by_gjk(probe: Probe, obstacle: Piece, limit: float) -> Touch:
    return _advance(_closest_by_gjk, probe, (obstacle, obstacle.parts[:0]), obstacle.radius, limit)


@inline
def touch_box(probe: Probe, low: Vector, high: Vector, radius: float, limit: float) -> Touch:
    """A point or a ball against an AABB that is grown by a radius. A ball is such a box, with no size."""
    distance, normal, anchor, _, _ = _advance(_closest_of_box, probe, (low, high), radius, limit)
    is_clear = False
    if INSIDE < distance < NEVER:
        # If a little farther on it lies deeper than the slack, so does every other nudge.
        onward = distance + MARGIN**2 * probe.slack
        point = moved(probe.centre, probe.direction, onward)
        is_clear = min(minus(point, low) + minus(high, point)) > probe.slack
        is_clear = is_clear or _closest_of_box(probe, (low, high), onward, normal)[0] < radius - probe.slack
    return Touch(distance, normal, anchor, is_clear, 0.0)


# The signs of three volumes: Ericson, Real-Time Collision Detection, 2005, section 5.3.4.
@inline
def _cross_part(probe: Probe, obstacle: Piece, limit: float) -> Touch:
    """A ray against a segment in 2D or a triangle in 3D. It is INSIDE if it starts in their line or plane.

    Within rounding of an edge, a ray crosses the triangles on both sides of it, and so none leaks through a mesh.
    """
    a, b, c = placed_part(obstacle.parts, 0, obstacle.pose)
    # A mere surface has no seam to get caught in, so it needs no nudge, and its very edge counts.
    is_surface = obstacle.parts[0, SOLID] < 0
    start, direction = probe.origin if is_surface else probe.centre, probe.direction
    arms, size = (minus(a, start), minus(b, start), minus(c, start)), taxicab(minus(b, a)) + taxicab(minus(c, a))
    # The edges are scaled to about 1, so that no product overflows.
    edges = scaled(minus(b, a), 1 / size), scaled(minus(c, b), 1 / size), scaled(minus(a, c), 1 / size)
    rounding = precision_of(probe.slack)
    if is_2d(obstacle.parts):
        normal, beside_end = (edges[0][Y], -edges[0][X], 0.0), cross(arms[1], direction)[Z]
        sides = cross(direction, arms[0])[Z], beside_end, beside_end
    else:
        normal, rounding = cross(edges[0], edges[1]), rounding + ROUNDING * size
        across = cross(arms[0], edges[0]), cross(arms[1], edges[1]), cross(arms[2], edges[2])
        sides = apply(across, direction)
    if not (min(sides) >= -rounding or max(sides) <= rounding):  # It must pass all edges the same way round.
        return no_touch(NEVER, probe)

    normal = scaled(unit(normal), 1.0 if dot(normal, direction) > 0 else -1.0)
    height, closing = dot(arms[0], normal), dot(normal, direction)
    thickness = ROUNDING / 4 * dot(plus(plus(absolute(a), absolute(b)), absolute(c)), absolute(normal))
    if abs(height) <= max(thickness, ROUNDING / 4 * dot(absolute(start), absolute(normal))):
        return no_touch(INSIDE, probe)
    # A ray that nearly lies in the plane may cross it far from the triangle.
    distance = height / closing if 0 < height <= closing * limit else NEVER
    if not abs(distance - dot(arms[0], direction)) <= 2 * size + probe.slack:
        return no_touch(NEVER, probe)
    is_clear = is_surface or min(min(absolute(sides)), height) > probe.slack
    return Touch(distance, normal, a, is_clear, (MARGIN * thickness + probe.slack / MARGIN) * is_surface)


@inline
def touch_piece(probe: Probe, obstacle: Piece, limit: float) -> Touch:
    if probe.is_point and len(obstacle.parts) == 1:
        a, b, c = placed_part(obstacle.parts, 0, obstacle.pose)
        if a == b == c:
            return touch_box(probe, a, a, obstacle.radius, limit)
        if probe.piece.radius + obstacle.radius == 0:
            touch = _cross_part(probe, obstacle, limit)
            if touch.distance != INSIDE:
                return touch
            if obstacle.parts[0, SOLID] < 0:  # A ray that starts on a surface may leave it to either side.
                return no_touch(NEVER, probe)
    return _advance_by_gjk(probe, obstacle, limit)
