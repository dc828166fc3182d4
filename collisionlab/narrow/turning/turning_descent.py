"""The first hit of two turning 2D shapes: a descent of both hierarchies, each pair of nodes with a time of its own.

A pair of nodes is advanced until their bounds are near, and its children go on from there. So a part that swings
close to the other shape slows down no other part.
"""

import math
from typing import NamedTuple

from ...boxes import Floats, Ints
from ...kernels import inline, kernel
from ..hierarchy import ROOT, children, is_leaf, node_box
from ..node_pairs import NODES, PARTS, POSE, Body, pop, push
from ..parts import place, read_pose
from ..straight.part_impact import end_and_other, ends_to_try
from ..straight.swept_descent import leaf_part
from ..tolerances import CLEAR_GAP, NEAR_NODES, SAME_PLACE
from ..vectors import X, Y
from .advancement import Approach, Move, advance, approach, inset, locate, to_edge, turn
from .lasting_contact import round_block, sharp_block


class Strike(NamedTuple):
    t: float
    normal: complex  # from a to b, of any length
    point: complex
    velocity: complex  # of a at that point, seen from b
    on_corners: bool  # sharp corner on sharp corner, where two parts alone do not settle the normal


class Limits(NamedTuple):
    slack: float  # the gap at which a hit is reported
    touch: float  # the gap or the overlap that counts as touching
    lasting: bool  # whether a touch is a hit only if it goes on into a penetration


@kernel
def _capsule(body: Body, node: int) -> tuple[complex, complex, float]:
    """Around a node's box: the centre, half the axis and the radius. It is as thin as a floor or a bat is."""
    box, pose = node_box(body[NODES], node), read_pose(body[POSE])
    centre, wide, high = place(pose, box.centre), box.half[X], box.half[Y]
    x_axis = complex(pose.rotation[X][X], pose.rotation[Y][X])
    return complex(centre[X], centre[Y]), x_axis * (wide if wide > high else 1j * high), min(wide, high)


@kernel
def _when_near(
    a: Body, move_a: Move, i: int, b: Body, move_b: Move, j: int, t: float, until: float, touch: float, log: Floats
) -> float:
    """Advance a disc around the smaller node against a capsule around the larger."""
    if is_leaf(i, len(a[PARTS])) and is_leaf(j, len(b[PARTS])):
        return t
    small, large, own, other = _capsule(a, i), _capsule(b, j), move_a, move_b
    if abs(small[1]) > abs(large[1]):
        small, large, own, other = large, small, other, own
    radius = math.hypot(abs(small[1]), small[2])
    pair = approach(
        small[0], own, large[0] - large[1], large[0] + large[1], other, radius + large[2] + SAME_PLACE * touch
    )
    return advance(pair, t, until, NEAR_NODES * (radius + large[2]) + touch, log)


@inline
def _strike(pair: Approach, t: float, normal: complex, edge: Move, radius: float, sign: float, near: float) -> Strike:
    """Back from the view of the edge, which has this `radius`. `sign` is 1 if it belongs to b."""
    vertex, velocity = locate(pair, t)
    toward, turned = to_edge(pair, vertex), turn(edge.spin * t)
    point = vertex + toward * (1 - radius / abs(toward) if abs(toward) > radius else 0.0)
    normal = normal if normal != 0 else toward if toward != 0 else velocity
    point = edge.pivot + t * edge.motion + point * turned
    on_corners = pair.radius <= near and inset(pair, vertex) <= near
    return Strike(t, sign * normal * turned, point, sign * velocity * turned, on_corners)


@kernel
def _strike_parts(
    a: Body, move_a: Move, i: int, b: Body, move_b: Move, j: int, t: float, first: Strike, limits: Limits, log: Floats
) -> Strike:
    """The earlier of `first` and what the ends of two parts do to the other part."""
    slack, touch, lasting = limits
    part_a, thin_a = leaf_part(a[PARTS], i, read_pose(a[POSE]))
    part_b, thin_b = leaf_part(b[PARTS], j, read_pose(b[POSE]))
    radius = part_a.radius + part_b.radius
    for end in ends_to_try(part_a, part_b):
        own, other, body, thin = (move_a, move_b, b, thin_b) if end < 2 else (move_b, move_a, a, thin_a)
        x, y, edge = end_and_other(part_a, part_b, end)
        start, stop, until = complex(edge.x0, edge.y0), complex(edge.x1, edge.y1), min(first.t, 1.0)
        pair, normal = approach(complex(x, y), own, start, stop, other, radius), 0j
        if not lasting:
            when = advance(pair, t, until, slack, log)
        elif radius > CLEAR_GAP * touch:
            when = round_block(pair, t, until, touch, slack, log)
        else:
            x, y, _ = end_and_other(part_a, part_b, end ^ 1)
            twin = approach(complex(x, y), own, start, stop, other, radius)
            when, normal = sharp_block(pair, twin, body, other.pivot, thin, t, until, touch, slack, log)
        if when <= 1 and when < first.t:
            first = _strike(pair, when, normal, other, edge.radius, 1.0 if end < 2 else -1.0, CLEAR_GAP * touch)
    return first


@kernel
def first_strike(
    a: Body, move_a: Move, b: Body, move_b: Move, limits: Limits, stack: Ints, times: Floats, log: Floats
) -> Strike:
    """Its `t` is infinite if there is none. `times` holds how far each pair on the stack has been advanced."""
    first = Strike(math.inf, 0j, 0j, 0j, False)
    top = push(stack, 0, ROOT, ROOT)
    times[0] = 0.0
    while top:
        i, j, top = pop(stack, top)
        t, until = times[top], min(first.t, 1.0)
        if t > 1 or t >= first.t:
            continue
        leaf_a, leaf_b = is_leaf(i, len(a[PARTS])), is_leaf(j, len(b[PARTS]))
        if leaf_a and leaf_b:
            first = _strike_parts(a, move_a, i, b, move_b, j, t, first, limits, log)
            continue
        if not leaf_a and (leaf_b or abs(_capsule(a, i)[1]) > abs(_capsule(b, j)[1])):
            (i0, i1), j0, j1 = children(i), j, j
        else:
            i0, i1, (j0, j1) = i, i, children(j)
        one = _when_near(a, move_a, i0, b, move_b, j0, t, until, limits.touch, log), i0, j0
        other = _when_near(a, move_a, i1, b, move_b, j1, t, until, limits.touch, log), i1, j1
        for t, i, j in (other, one) if one[0] <= other[0] else (one, other):  # the earlier is popped first
            times[top] = t
            top = push(stack, top, i, j)
    return first[0], first[1], first[2], first[3], first[4]
