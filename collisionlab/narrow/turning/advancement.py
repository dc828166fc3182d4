"""Conservative advancement: step through time, each step so short that nothing can be hit within it.

Two 2D parts that do not cross first touch where a vertex of one reaches the other. So all that is ever advanced is
one vertex against one edge, seen from the edge, which then stands still. Points are complex numbers, in which a turn
is a product.
"""

import math
from enum import IntEnum
from typing import NamedTuple

from ...boxes import Floats
from ...kernels import inline, kernel
from ...kernels.log import record
from ..tolerances import ADVANCEMENT_ROUNDS

LOOK_AHEAD = 2.0  # A touch is followed until this time, so that one at the very end can be told from a graze.
ROUND_WIDTH = 5  # The values of a logged round: time, gap, closing speed, acceleration and step.


class Step(IntEnum):
    ROUND = 0


class Move(NamedTuple):
    """Over t in [0, 1], a shape turns by `spin` radians about its pivot, which is displaced by `motion`."""

    pivot: complex
    motion: complex
    spin: float


class Approach(NamedTuple):
    """A vertex and an edge of another shape. All places are measured from the pivot of the edge."""

    hub: complex  # the pivot of the vertex
    arm: complex  # from there to the vertex
    motion: complex  # of the hub
    spin: float
    edge_spin: float
    start: complex
    end: complex
    along: complex  # the edge's unit direction; 0 if it is a point
    radius: float  # of both together
    acceleration: float  # the most that the vertex ever has, seen from the edge


@inline
def turn(angle: float) -> complex:
    return complex(math.cos(angle), math.sin(angle))


@inline
def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@inline
def _whirl(spin: float, place: complex, motion: complex) -> float:
    """A bound on the centrifugal and Coriolis accelerations of a point in straight motion, seen while spinning."""
    return spin**2 * max(abs(place), abs(place + LOOK_AHEAD * motion)) + 2 * abs(spin * motion)


@kernel
def approach(vertex: complex, own: Move, start: complex, end: complex, other: Move, radius: float) -> Approach:
    pivot = own.pivot if own.spin else vertex
    hub, arm, motion = pivot - other.pivot, vertex - pivot, own.motion - other.motion
    acceleration = _whirl(other.spin, hub, motion) + (own.spin - other.spin) ** 2 * abs(arm)
    along = (end - start) * (1 / abs(end - start)) if end != start else 0j
    start, end = start - other.pivot, end - other.pivot
    return Approach(hub, arm, motion, own.spin, other.spin, start, end, along, radius, acceleration)


@kernel
def locate(pair: Approach, t: float) -> tuple[complex, complex]:
    """The place and the velocity of the vertex."""
    back, spin = turn(-pair.edge_spin * t), pair.spin - pair.edge_spin
    hub, arm = (pair.hub + t * pair.motion) * back, pair.arm * turn(spin * t)
    return hub + arm, pair.motion * back + 1j * (spin * arm - pair.edge_spin * hub)


@inline
def height(pair: Approach, place: complex) -> float:
    """Above the edge's line. Of two terms, so that the far end of a long edge does not round the place away."""
    return dot(place, 1j * pair.along) - dot(pair.start, 1j * pair.along)


@inline
def inset(pair: Approach, place: complex) -> float:
    """Along the edge, how far a place is from the nearer end; negative beyond it."""
    return min(dot(place - pair.start, pair.along), dot(pair.end - place, pair.along))


@inline
def _nearer_end(pair: Approach, place: complex) -> complex:
    return pair.start if dot(place - pair.start, pair.along) <= dot(pair.end - place, pair.along) else pair.end


@inline
def to_edge(pair: Approach, place: complex) -> complex:
    """From a place to the closest point of the edge."""
    return -1j * pair.along * height(pair, place) if inset(pair, place) > 0 else _nearer_end(pair, place) - place


@inline
def time_to_cover(gap: float, speed: float, acceleration: float) -> float:
    """The time h at which speed * h + acceleration * h² / 2 reaches the gap."""
    root = math.sqrt(speed**2 + 2 * acceleration * gap)
    if speed > 0:
        return 2 * gap / (root + speed)
    return (root - speed) / acceleration if acceleration > 0 else math.inf


@inline
def _step_round_end(pair: Approach, place: complex, velocity: complex, clearance: float) -> float:
    """A safe step beyond an end of the edge, from a bound on the squared distance. Else 0.

    The vertex of a hinge circles that end, always accelerating toward it and never coming closer.
    """
    if inset(pair, place) > 0:
        return 0.0
    end = _nearer_end(pair, place)
    hub, arm = (pair.hub, abs(end)) if pair.edge_spin else (pair.hub - end, 0.0)
    bend = abs(pair.arm) * (_whirl(pair.spin, hub, pair.motion) + arm * (pair.spin - pair.edge_spin) ** 2)
    bend += arm * _whirl(pair.edge_spin, hub, pair.motion)
    distance = abs(end - place)
    gap, closing = (distance - clearance) * (1 + clearance / distance) / 2, dot(velocity, end - place) / distance
    step = time_to_cover(gap, closing, bend / distance)
    if pair.along == 0:
        return step
    inward = dot(velocity, pair.along if end == pair.start else -pair.along)
    return min(step, time_to_cover(-inset(pair, place), inward, pair.acceleration))


@inline
def log_round(log: Floats, t: float, gap: float, closing: float, acceleration: float, step: float) -> bool:
    """Log a round, and say whether there may be another."""
    record(log, Step.ROUND, (t, gap, closing, acceleration, step))
    return bool(log[0, 0] < ADVANCEMENT_ROUNDS)


# Mirtich, "Impulse-based Dynamic Simulation of Rigid Body Systems", 1996, divides the gap by a bound on the speed.
# With the true speed and a bound on the acceleration, a near miss takes a few rounds and not thousands.
@kernel
def advance(pair: Approach, t: float, until: float, tolerance: float, log: Floats) -> float:
    """The first time from `t` on at which the gap is within the tolerance; infinite if none comes by `until`."""
    while t <= until:
        place, velocity = locate(pair, t)
        toward = to_edge(pair, place)
        gap = abs(toward) - pair.radius
        if gap <= tolerance:
            log_round(log, t, gap, 0.0, 0.0, 0.0)
            return t
        # The edge lies behind a line across `toward`. How soon could the vertex be there, at the very worst?
        closing = dot(velocity, toward) / abs(toward)
        step = time_to_cover(gap - tolerance / 2, closing, pair.acceleration)
        step = max(step, _step_round_end(pair, place, velocity, pair.radius + tolerance / 2))
        if not log_round(log, t, gap, closing, pair.acceleration, step):
            break  # The caller sees the count, and raises an error.
        t += step
    return math.inf
