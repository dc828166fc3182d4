"""Whether a table of parts is one convex piece, up to the rounding of its corners."""

import math

from ...boxes import Floats
from ...kernels import inline, kernel
from ..parts import RUN, SOLID, is_2d, own_part
from ..tolerances import FULL_TURN_ERROR, OUTLINE_SLACK
from ..vectors import Vector, Z, absolute, cross, dot, length, minus, scaled, taxicab, unit, unit_scale


@inline
def _is_straight(parts: Floats, slack: float) -> bool:
    """Whether a chain lies on the line from its start to the corner that is farthest from there."""
    start, longest = own_part(parts, 0)[0], (0.0, 0.0, 0.0)
    for row in range(len(parts)):
        away = minus(own_part(parts, row)[1], start)
        longest = away if taxicab(away) > taxicab(longest) else longest
    along = unit(longest)
    for row in range(len(parts)):  # noqa: SIM110 (numba has no `all` for generators)
        if length(cross(along, minus(own_part(parts, row)[1], start))) > 2 * slack:
            return False
    return True


@inline
def _bends_one_way(parts: Floats, size: float) -> bool:
    """Whether a ring goes round once, and never turns both left and right."""
    scale = unit_scale(size)
    left, right, turned = False, False, 0.0
    before: Vector = 0.0, 0.0, 0.0
    for lap in range(2):  # the first lap only finds the edge before the first corner
        for row in range(len(parts)):
            start, end, _ = own_part(parts, row)
            edge = scaled(minus(end, start), scale)
            if start == end:
                continue
            if lap:
                bend, doubt = cross(before, edge)[Z], OUTLINE_SLACK * size * scale * (taxicab(before) + taxicab(edge))
                left |= bend > doubt
                right |= bend < -doubt
                turned += abs(math.atan2(bend, dot(before, edge)))
            before = edge
    return not (left and right) and turned < 2 * math.pi + FULL_TURN_ERROR


@kernel
def is_convex(parts: Floats) -> bool:
    if parts[0, RUN] != len(parts):
        return False
    _, second, third = own_part(parts, 0)
    is_solid = parts[0, SOLID] >= 0
    if len(parts) == 1 or (not is_2d(parts) and (is_solid or second != third)):
        return True  # in 3D, only hulls and boxes are runs of triangles
    size = max(absolute(own_part(parts, 0)[0]))
    for row in range(len(parts)):
        size = max(size, max(absolute(own_part(parts, row)[1])))
    return (is_solid and _bends_one_way(parts, size)) or _is_straight(parts, OUTLINE_SLACK * size)
