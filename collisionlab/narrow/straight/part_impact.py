"""The time of impact of two 2D parts in straight motion, and its kind: a miss, a graze or a block.

Project both on the axis perpendicular to the motion. They can only run into each other if the projections overlap;
projections that merely touch make a graze. That one rule lets a box slide over a floor's seams and along a corridor
of its own width. Lengths up to `slack` are rounding and count as zero.
"""

import math
from typing import NamedTuple

from ...kernels import inline
from ..tolerances import CLEAR_GAP, PARALLEL, ZERO_WIDTH


class Part(NamedTuple):
    """A placed 2D part: a segment, grown by a radius to a capsule. The two ends of a disc or a point are equal."""

    x0: float
    y0: float
    x1: float
    y1: float
    radius: float


class Motion(NamedTuple):
    ux: float  # the unit direction
    uy: float
    length: float


Passage = tuple[float, float, float, float, float, float]  # kind, enter, leave, side, normal x and y

MISS = 0.0
GRAZE = 1.0  # they touch, and neither goes through the other
FLUSH = 2.0  # face on face at the start; only the whole shapes know whether this leads in or out
BLOCK = 3.0
CORNER = 4.0  # a block of corner on corner, where two parts alone do not settle the normal

_MISSED = (MISS, 0.0, 0.0, 0.0, 0.0, 0.0)


@inline
def _overlap_interval(a: Part, b: Part, x: float, y: float) -> tuple[float, float]:
    """The shifts of `a` along the unit axis (x, y) between which its projection meets that of `b`.

    This is the projection of their Minkowski difference.
    """
    a1 = (a.x1 - a.x0) * x + (a.y1 - a.y0) * y
    b0 = (b.x0 - a.x0) * x + (b.y0 - a.y0) * y
    b1 = (b.x1 - a.x0) * x + (b.y1 - a.y0) * y
    radii = a.radius + b.radius
    return min(b0, b1) - max(0.0, a1) - radii, max(b0, b1) - min(0.0, a1) + radii


@inline
def _normal(part: Part) -> tuple[float, float]:
    """Perpendicular to a segment; zero for a point."""
    length = math.hypot(part.x1 - part.x0, part.y1 - part.y0)
    return ((part.y0 - part.y1) / length, (part.x1 - part.x0) / length) if length > 0 else (0.0, 0.0)


@inline
def _toward(x: float, y: float, part: Part) -> tuple[float, float]:
    """From a point to the closest point of a part's segment."""
    nx, ny = _normal(part)
    if (part.x0 - x) * ny - (part.y0 - y) * nx >= 0:
        return part.x0 - x, part.y0 - y
    if (part.x1 - x) * ny - (part.y1 - y) * nx <= 0:
        return part.x1 - x, part.y1 - y
    height = (part.x0 - x) * nx + (part.y0 - y) * ny
    return height * nx, height * ny


@inline
def _time(shift: float, speed: float, slack: float) -> float:
    if abs(shift) <= slack:
        return 0.0
    return 1.0 if abs(shift - speed) <= slack else shift / speed


# The separating axis test for moving objects: Ericson, Real-Time Collision Detection, 2005, section 5.5.2.
@inline
def _segments(a: Part, b: Part, motion: Motion, graze: bool, side: float, slack: float) -> Passage:
    """Segments touch while their projections meet on both of their normals and along the motion."""
    ux, uy, length = motion
    enter, leave = -math.inf, math.inf
    normal_x, normal_y = ux, uy  # the axis that is the last to stop separating them
    closing = length  # the speed along it
    corner = False
    for axis, (x, y) in enumerate((_normal(b), _normal(a), (ux, uy))):
        if x == 0 and y == 0:
            continue
        if x * ux + y * uy < 0:
            x, y = -x, -y
        speed = (x * ux + y * uy) * length
        low, high = _overlap_interval(a, b, x, y)
        if speed <= slack:  # on this axis nothing changes
            if low > slack or high < -slack:
                return _MISSED
            graze = graze or low >= -slack or high <= slack
            continue
        edge = a if axis else b
        if axis < 2 and abs((edge.x1 - edge.x0) * uy - (edge.y1 - edge.y0) * ux) <= slack:
            continue  # a short edge along a long motion: its tilt is only rounding
        start = _time(low, speed, slack)
        leave = min(leave, _time(high, speed, slack))
        if abs(start - enter) * min(speed, closing) <= slack:
            corner = corner or (axis == 1 and abs(x * normal_y - y * normal_x) > PARALLEL)
        elif start > enter:
            normal_x, normal_y, closing = x, y, speed
        enter = max(enter, start)
    if enter > 1 or leave < 0 or (leave == 0 and enter * closing > CLEAR_GAP * slack):
        return _MISSED
    leave = max(leave, enter)
    if graze or (leave == 0 and enter < 0):
        kind = GRAZE
    elif leave == 0:
        kind = FLUSH
    else:
        kind = CORNER if corner else BLOCK
    return kind, enter, leave, side, normal_x, normal_y


@inline
def is_point(part: Part) -> bool:
    return part.x0 == part.x1 and part.y0 == part.y1


@inline
def ends_to_try(a: Part, b: Part) -> range:
    """Segments that do not cross are closest at one of their ends: 0 and 1 are those of `a`, 2 and 3 those of `b`."""
    first, stop = (0, 1) if is_point(a) else (2, 3) if is_point(b) else (0, 4)
    return range(first, stop)


@inline
def end_and_other(a: Part, b: Part, end: int) -> tuple[float, float, Part]:
    own, other = (a, b) if end < 2 else (b, a)
    return (own.x1, own.y1, other) if end % 2 else (own.x0, own.y0, other)


@inline
def crossing(a: Part, b: Part, clearance: float) -> float:
    """The share of `a` at which it crosses the line of `b`, or -1 unless both its ends are clear of that line."""
    nx, ny = _normal(b)
    start, end = (a.x0 - b.x0) * nx + (a.y0 - b.y0) * ny, (a.x1 - b.x0) * nx + (a.y1 - b.y0) * ny
    return start / (start - end) if min(start, end) < -clearance and max(start, end) > clearance else -1.0


@inline
def _between_cores(a: Part, b: Part, motion: Motion, slack: float) -> tuple[float, float, float]:
    """The distance of the two segments, and its direction from `a` to `b`."""
    least, widest, normal_x, normal_y = math.inf, -math.inf, motion.ux, motion.uy
    if min(crossing(a, b, slack), crossing(b, a, slack)) >= 0:
        return 0.0, normal_x, normal_y
    for end in ends_to_try(a, b):
        x, y = _toward(*end_and_other(a, b, end))
        distance = math.hypot(x, y)
        if distance == 0:
            return 0.0, motion.ux, motion.uy
        x, y = (x / distance, y / distance) if end < 2 else (-x / distance, -y / distance)
        gap, _ = _overlap_interval(a, b, x, y)  # a tilted direction is hardly longer, but separates far worse
        if distance < least - slack or (distance <= least + slack and gap > widest):
            widest, normal_x, normal_y = gap, x, y
        least = min(least, distance)
    return least, normal_x, normal_y


@inline
def _face(part: Part, x: float, y: float, slack: float) -> Part:
    """What of a segment lies farthest in a direction: one end, or all of it."""
    rise = (part.x1 - part.x0) * x + (part.y1 - part.y0) * y
    x0, y0 = (part.x1, part.y1) if rise > slack else (part.x0, part.y0)
    x1, y1 = (part.x0, part.y0) if rise < -slack else (part.x1, part.y1)
    return Part(x0, y0, x1, y1, part.radius)


@inline
def _rounded(a: Part, b: Part, motion: Motion, graze: bool, side: float, slack: float) -> Passage:
    """A ray against the Minkowski difference, a parallelogram grown by both radii: round corners and flat sides."""
    ux, uy, length = motion
    radius = a.radius + b.radius
    distance, x, y = _between_cores(a, b, motion, slack)
    if distance < radius - slack:
        return BLOCK, -math.inf, math.inf, side, x, y
    touching, closing = distance <= radius + slack, (x * ux + y * uy) * length
    if touching and closing > slack and not graze:
        return BLOCK, 0.0, math.inf, side, x, y
    first, last = math.inf, -math.inf
    for from_x, from_y in ((a.x0, a.y0), (a.x1, a.y1)):
        for to_x, to_y in ((b.x0 - from_x, b.y0 - from_y), (b.x1 - from_x, b.y1 - from_y)):  # the round corners
            along, across = to_x * ux + to_y * uy, to_y * ux - to_x * uy
            if abs(across) <= radius + slack:
                back = 0.0 if graze else math.sqrt(max((radius - across) * (radius + across), 0.0))
                last = max(last, along)
                if 0 < along - back < first and not touching:
                    first = along - back
                    x, y = (back * ux - across * uy) / radius, (back * uy + across * ux) / radius
    if touching:
        slides = (graze or closing >= -slack) and length > slack
        return GRAZE, 0.0, max(last / length, 0.0) if slides else 0.0, side, x, y
    for of_b, (nx, ny) in enumerate((_normal(a), _normal(b))):  # the flat sides
        if nx * ux + ny * uy < 0:
            nx, ny = -nx, -ny
        if not graze and nx * ux + ny * uy > 0:
            travel = _overlap_interval(a, b, nx, ny)[0] / (nx * ux + ny * uy)
            front, rear = (_face(a, nx, ny, slack), b) if of_b else (a, _face(b, -nx, -ny, slack))
            low, high = _overlap_interval(front, rear, ny, -nx)
            if travel > 0 and low + radius - slack <= travel * (ux * ny - uy * nx) <= high - radius + slack:
                first, x, y = travel, nx, ny
    if length <= slack or first > length + slack:
        return _MISSED
    enter = _time(first, length, slack)
    return GRAZE if graze else BLOCK, enter, max(enter, last / length), side, x, y


@inline
def part_impact(a: Part, b: Part, motion: Motion, slack: float) -> Passage:
    """How `a` passes `b`. They touch from `enter` to `leave`; `side` is positive if `b` lies to the left."""
    low, high = _overlap_interval(a, b, -motion.uy, motion.ux)
    if low > slack or high < -slack:
        return _MISSED
    graze = low >= -slack or high <= slack
    if a.radius + b.radius <= ZERO_WIDTH * slack:
        return _segments(a, b, motion, graze, low + high, slack)
    return _rounded(a, b, motion, graze, low + high, slack)


@inline
def meeting_point(a: Part, b: Part, slack: float) -> tuple[float, float]:
    """Where two parts that touch or cross do so; the middle, if they share a stretch."""
    is_round = a.radius + b.radius > ZERO_WIDTH * slack
    share = crossing(a, b, CLEAR_GAP * slack)
    if share >= 0 and (not is_round or crossing(b, a, 0.0) >= 0):
        return a.x0 + share * (a.x1 - a.x0), a.y0 + share * (a.y1 - a.y0)
    least, first, last = math.inf, (0.0, 0.0), (0.0, 0.0)
    for end in ends_to_try(a, b):
        x, y, other = end_and_other(a, b, end)
        gap_x, gap_y = _toward(x, y, other)
        gap = math.hypot(gap_x, gap_y)
        if is_round and gap > other.radius:  # on to the other's surface
            x, y = x + gap_x - gap_x / gap * other.radius, y + gap_y - gap_y / gap * other.radius
        if gap < least - CLEAR_GAP * slack:
            least, first, last = gap, (x, y), (x, y)
        elif gap <= least + CLEAR_GAP * slack and math.hypot(x - first[0], y - first[1]) > CLEAR_GAP * slack:
            last = (x, y)
    return (first[0] + last[0]) / 2, (first[1] + last[1]) / 2
