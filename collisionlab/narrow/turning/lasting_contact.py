"""Turning shapes that touch at the start: which touch of a vertex and an edge goes on into a penetration.

A wheel, a hinge and a box that tips over touch all the time, so the first touch says nothing. The vertex is followed
until it is clearly in or clearly out. `slack` is the gap or the overlap that counts as touching, and `precision` is the
far smaller one to which a time is then found.
"""

import math

from ...boxes import Floats
from ...kernels import inline, kernel
from ..containment import solid_around
from ..hierarchy import HAS_SOLID
from ..node_pairs import NODES, Body
from ..tolerances import MARGIN
from .advancement import (
    LOOK_AHEAD,
    Approach,
    advance,
    dot,
    height,
    inset,
    locate,
    log_round,
    time_to_cover,
    to_edge,
    turn,
)


@inline
def _with_radius(pair: Approach, radius: float) -> Approach:
    hub, arm, motion, spin, edge_spin, start, end, along, _, acceleration = pair
    return Approach(hub, arm, motion, spin, edge_spin, start, end, along, radius, acceleration)


@inline
def _gap(pair: Approach, t: float) -> float:
    return abs(to_edge(pair, locate(pair, t)[0])) - pair.radius


@kernel
def _last_above(pair: Approach, level: float, first: float, t: float) -> float:
    """Going back from `t`, when the gap was last above a level; `first` if it has not been since then."""
    back = (t - first) * 2.0**-52
    while t - back > first and _gap(pair, t - back) <= level:
        back *= 2
    above = max(t - back, first)
    for _ in range(52):
        middle = (above + t) / 2
        above, t = (middle, t) if _gap(pair, middle) > level else (above, middle)
    return above


@kernel
def round_block(pair: Approach, t: float, until: float, slack: float, precision: float, log: Floats) -> float:
    """With a radius there is a depth: advance a clearly smaller pair until it touches, and go back to the surface."""
    first = advance(pair, t, until, slack, log)
    sunk = advance(_with_radius(pair, pair.radius - 3 * slack), first, LOOK_AHEAD, slack, log)
    if sunk == math.inf:
        return sunk
    arrives = _last_above(pair, precision, first, sunk)
    sinks = _last_above(pair, min(_gap(pair, first), 0.0) - precision / 2, first, sunk)
    return arrives if sinks - arrives <= sunk - sinks else sinks  # the latter after a slide, as round a hinge


@inline
def _leave_line(pair: Approach, t: float, slack: float, log: Floats) -> float:
    """The first time at which the vertex is clear of the edge's line, on either side."""
    clear = MARGIN / 2 * slack
    while t <= LOOK_AHEAD:
        place, velocity = locate(pair, t)
        above, rising, limit = height(pair, place), dot(velocity, 1j * pair.along), clear + slack
        if abs(above) > clear:
            return t
        step = time_to_cover(limit - above, rising, pair.acceleration)
        step = min(step, time_to_cover(limit + above, -rising, pair.acceleration))
        if not log_round(log, t, abs(above), 0.0, pair.acceleration, step):
            break
        t += step
    return math.inf


@kernel
def _is_interior(body: Body, point: complex, clearance: float) -> bool:
    """Whether the solids hold all around a point. In a seam they do, and on a surface they do not."""
    for k in range(8):
        probe = point + clearance * turn((k + 0.5) * math.pi / 4)
        if not (body[NODES][0, HAS_SOLID] and solid_around(body, (probe.real, probe.imag, 0.0), -1) >= 0):
            return False
    return True


@inline
def _straddles(start: complex, end: complex, line_start: complex, line_end: complex, clear: float) -> bool:
    """Whether the ends of a segment lie clearly on the two sides of a line."""
    across = 1j * (line_end - line_start)
    one, other = dot(start - line_start, across), dot(end - line_start, across)
    return min(one, other) < -clear * abs(across) and max(one, other) > clear * abs(across)


@inline
def _lies_on(pair: Approach, vertex: complex, other_end: complex, slack: float) -> bool:
    """Whether a part whose vertex touches the edge is a point, or shares a stretch with it."""
    inward = (other_end - vertex) * (MARGIN * slack / max(abs(other_end - vertex), MARGIN * slack))
    return abs(height(pair, other_end)) <= MARGIN * slack and inset(pair, vertex + inward) > -2 * slack


@kernel
def sharp_block(
    pair: Approach,
    twin: Approach,
    body: Body,
    pivot: complex,
    thin: bool,
    t: float,
    until: float,
    slack: float,
    precision: float,
    log: Floats,
) -> tuple[float, complex]:
    """The time, and the normal from the vertex to the edge. `twin` is the other end of the vertex's own part.

    The edge belongs to `body`, which turns about `pivot`. It is `thin` if it bounds no solid.
    """
    pair, clear = _with_radius(pair, 0.0), 2 * slack  # Both ends of a length may be off by the slack.
    while pair.along != 0:
        arrival = advance(pair, t, until, slack, log)
        t = _leave_line(pair, arrival, slack, log)
        if t == math.inf:
            break
        before, after = locate(pair, arrival)[0], locate(pair, t)[0]
        other_end = locate(twin, t)[0]
        blocked = _straddles(after, other_end, pair.start, pair.end, clear)
        blocked &= _straddles(pair.start, pair.end, after, other_end, clear)
        if arrival > 0 and height(pair, before) * height(pair, after) < 0:
            # It has changed sides. At an end of the edge that may be a slide over a seam, unless nothing would
            # ever cross: a point goes through a joint, or a stick lies flat as it goes through another.
            flat = thin and _lies_on(pair, before, locate(twin, arrival)[0], slack)
            blocked |= flat or min(inset(pair, before), inset(pair, after)) > clear
        beyond = 1j * pair.along * height(pair, after)
        if not blocked and _is_interior(body, pivot + after, clear):
            if _is_interior(body, pivot + after - 2 * beyond, clear):  # so it did not come in by this edge
                return t, beyond
            blocked = True
        if blocked:
            exact = advance(pair, arrival, t, precision, log)
            return exact if exact < math.inf else arrival, beyond
    return math.inf, 0j
