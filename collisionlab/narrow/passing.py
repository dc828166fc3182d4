"""How one part of a shape passes one part of another in straight motion: a miss, a graze or a block.

Look along the motion. Two parts can only run into each other if their shadows overlap; shadows that merely
touch make a graze. That one rule lets a box slide over a floor's seams and along a corridor of its own width.

A part is (x0, y0, x1, y1, radius): a segment, or a disc or point whose two ends are equal. Lengths up to
`slack` are rounding and count as zero.
"""

import math

from ..jit import inline

Part = tuple[float, float, float, float, float]
Motion = tuple[float, float, float]  # unit direction and length
Passage = tuple[float, float, float, float, float, float]  # kind, enter, leave, side, normal x and y

MISS = 0.0
GRAZE = 1.0  # they touch, and neither goes through the other
FLUSH = 2.0  # face on face at the start; only the whole shapes know whether this leads in or out
BLOCK = 3.0
CORNER = 4.0  # a block of corner on corner, where two parts alone do not settle the normal

_MISSED = (MISS, 0.0, 0.0, 0.0, 0.0, 0.0)


@inline
def _shadow(a: Part, b: Part, x: float, y: float) -> tuple[float, float]:
    """The shifts of `a` along the unit axis (x, y) between which its shadow meets that of `b`."""
    a1 = (a[2] - a[0]) * x + (a[3] - a[1]) * y
    b0 = (b[0] - a[0]) * x + (b[1] - a[1]) * y
    b1 = (b[2] - a[0]) * x + (b[3] - a[1]) * y
    radii = a[4] + b[4]
    return min(b0, b1) - max(0.0, a1) - radii, max(b0, b1) - min(0.0, a1) + radii


@inline
def _normal(part: Part) -> tuple[float, float]:
    """Square to a segment; zero for a point."""
    length = math.hypot(part[2] - part[0], part[3] - part[1])
    return ((part[1] - part[3]) / length, (part[2] - part[0]) / length) if length > 0 else (0.0, 0.0)


@inline
def _toward(x: float, y: float, part: Part) -> tuple[float, float]:
    """From a point to the closest point of a part's segment."""
    nx, ny = _normal(part)
    if (part[0] - x) * ny - (part[1] - y) * nx >= 0:
        return part[0] - x, part[1] - y
    if (part[2] - x) * ny - (part[3] - y) * nx <= 0:
        return part[2] - x, part[3] - y
    height = (part[0] - x) * nx + (part[1] - y) * ny
    return height * nx, height * ny


@inline
def _time(shift: float, speed: float, slack: float) -> float:
    if abs(shift) <= slack:
        return 0.0
    return 1.0 if abs(shift - speed) <= slack else shift / speed


@inline
def _segments(a: Part, b: Part, motion: Motion, graze: bool, side: float, slack: float) -> Passage:
    """Segments touch while their shadows meet on both of their normals and along the motion."""
    ux, uy, length = motion
    enter, leave, normal_x, normal_y, closing, corner = -math.inf, math.inf, ux, uy, length, False
    for axis, (x, y) in enumerate((_normal(b), _normal(a), (ux, uy))):
        if x == 0 and y == 0:
            continue
        if x * ux + y * uy < 0:
            x, y = -x, -y
        speed = (x * ux + y * uy) * length
        low, high = _shadow(a, b, x, y)
        if speed <= slack:
            if low > slack or high < -slack:
                return _MISSED
            graze = graze or low >= -slack or high <= slack
            continue
        start = _time(low, speed, slack)
        leave = min(leave, _time(high, speed, slack))
        if abs(start - enter) * min(speed, closing) <= slack:
            corner = corner or (axis == 1 and abs(x * normal_y - y * normal_x) > 1e-9)
        elif start > enter:
            normal_x, normal_y, closing = x, y, speed
        enter = max(enter, start)
    if enter > 1 or leave < 0 or (leave == 0 and enter * closing > 4 * slack):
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
def _disc(a: Part, b: Part, motion: Motion, graze: bool, side: float, slack: float) -> Passage:
    """The centre of the disc `a` against `b` grown by the radius: two round ends and a flat side."""
    ux, uy, length = motion
    radius = a[4] + b[4]
    x, y = _toward(a[0], a[1], b)
    distance = math.hypot(x, y)
    x, y = (x / distance, y / distance) if distance > 0 else (ux, uy)
    if distance < radius - slack:
        return BLOCK, -math.inf, math.inf, side, x, y
    ends = ((b[0] - a[0], b[1] - a[1]), (b[2] - a[0], b[3] - a[1]))
    if distance <= radius + slack:
        closing = (x * ux + y * uy) * length
        if closing > slack and not graze:
            return BLOCK, 0.0, math.inf, side, x, y
        far = max(ends[0][0] * ux + ends[0][1] * uy, ends[1][0] * ux + ends[1][1] * uy)
        slides = closing >= -slack and length > slack
        return GRAZE, 0.0, max(far / length, 0.0) if slides else 0.0, side, x, y
    first, last = math.inf, -math.inf
    for end_x, end_y in ends:
        along, across = end_x * ux + end_y * uy, end_y * ux - end_x * uy
        if abs(across) <= radius + slack:
            back = 0.0 if graze else math.sqrt(max((radius - across) * (radius + across), 0.0))
            last = max(last, along)
            if 0 < along - back < first:
                first = along - back
                x, y = (back * ux - across * uy) / radius, (back * uy + across * ux) / radius
    nx, ny = _normal(b)
    if nx * ux + ny * uy < 0:
        nx, ny = -nx, -ny
    if not graze and nx * ux + ny * uy > 0:
        travel = (ends[0][0] * nx + ends[0][1] * ny - radius) / (nx * ux + ny * uy)
        to_start = (ends[0][0] - travel * ux) * ny - (ends[0][1] - travel * uy) * nx
        to_end = (ends[1][0] - travel * ux) * ny - (ends[1][1] - travel * uy) * nx
        if travel > 0 and min(to_start, to_end) <= slack and max(to_start, to_end) >= -slack:
            first, x, y = travel, nx, ny
    if length <= slack or first > length + slack:
        return _MISSED
    enter = _time(first, length, slack)
    return GRAZE if graze else BLOCK, enter, max(enter, last / length), side, x, y


@inline
def pass_by(a: Part, b: Part, motion: Motion, slack: float) -> Passage:
    """How `a` passes `b`. They touch from `enter` to `leave`; `side` is positive if `b` lies to the left."""
    ux, uy, length = motion
    low, high = _shadow(a, b, -uy, ux)
    if low > slack or high < -slack:
        return _MISSED
    graze = low >= -slack or high <= slack
    if a[4] + b[4] <= 2 * slack:
        return _segments(a, b, motion, graze, low + high, slack)
    sign = 1.0 if a[4] > 0 else -1.0  # seen from the disc
    disc, other = (a, b) if sign > 0 else (b, a)
    kind, enter, leave, side, x, y = _disc(disc, other, (sign * ux, sign * uy, length), graze, low + high, slack)
    return kind, enter, leave, side, sign * x, sign * y


@inline
def meeting_point(a: Part, b: Part, normal_x: float, normal_y: float, slack: float) -> tuple[float, float]:
    """Where two parts that touch or cross do so; the middle, if they share a stretch."""
    if a[4] + b[4] > 2 * slack:
        disc, other, sign = (a, b, -1.0) if a[4] > 0 else (b, a, 1.0)
        x, y = _toward(disc[0], disc[1], other)
        reach = min(other[4], math.hypot(x, y)) * sign
        return disc[0] + x + reach * normal_x, disc[1] + y + reach * normal_y
    nx, ny = _normal(b)
    start, end = (a[0] - b[0]) * nx + (a[1] - b[1]) * ny, (a[2] - b[0]) * nx + (a[3] - b[1]) * ny
    if min(start, end) < -4 * slack and max(start, end) > 4 * slack:
        share = start / (start - end)
        return a[0] + share * (a[2] - a[0]), a[1] + share * (a[3] - a[1])
    least, first, last = math.inf, (0.0, 0.0), (0.0, 0.0)
    for x, y, other in ((a[0], a[1], b), (a[2], a[3], b), (b[0], b[1], a), (b[2], b[3], a)):
        gap_x, gap_y = _toward(x, y, other)
        gap = math.hypot(gap_x, gap_y)
        if gap < least - 4 * slack:
            least, first, last = gap, (x, y), (x, y)
        elif gap <= least + 4 * slack and math.hypot(x - first[0], y - first[1]) > 4 * slack:
            last = (x, y)
    return (first[0] + last[0]) / 2, (first[1] + last[1]) / 2
