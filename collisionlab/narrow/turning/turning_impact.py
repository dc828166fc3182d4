"""The time of impact of two 2D shapes that turn as they move.

Shapes that start apart hit at their first touch (advancement.py). Shapes that start in touch hit where a touch goes on
into a penetration (lasting_contact.py). Left for this file is to choose between the two, and the tolerances.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...boxes import Floats
from ..inputs import as_numbers, as_points
from ..intersection import bodies
from ..node_pairs import STACK_SIZE
from ..parts import RADIUS
from ..shapes import Shape, rescaled
from ..straight.planar_impact import Impact, first_meeting, planar_impact, slack_and_margin, touch_tolerance
from ..straight.swept_descent import ENDS_A, ENDS_B, meetings
from ..tolerances import (
    ADVANCEMENT_ROUNDS,
    GREATEST_SPIN,
    IMPACT_SLACK,
    SHORTEST_EDGE,
    SHORTEST_MOTION,
    ZERO_WIDTH,
)
from .advancement import LOG_COLUMNS, Move
from .turning_descent import Limits, Strike, first_strike

SpinLike = tuple[ArrayLike, float]


class Spin(NamedTuple):
    pivot: Floats
    radians: float


def as_spin(name: str, spin: Any, shape: Shape) -> Spin | None:
    """None if it changes nothing: no angle, or a circle that turns about its centre."""
    if spin is None:
        return None
    if shape.dim != 2:
        raise ValueError(f"{name} is for 2D shapes; in 3D a motion is straight")
    if not (isinstance(spin, tuple | list) and len(spin) == 2):
        raise ValueError(f"{name} must be (pivot, radians), such as ((0, 0), 1.5), not {spin!r:.80}")
    pivot, radians = as_points(f"the pivot in {name} = (pivot, radians)", spin[0], (2,)), as_numbers(name, spin[1])
    if len(pivot) != 1:
        raise ValueError(f"{name} needs one pivot, not {len(pivot)}")
    if radians.ndim or not abs(radians) <= GREATEST_SPIN:
        raise ValueError(f"{name} needs one angle within ±{GREATEST_SPIN:g} radians, not {spin[1]!r:.80}")
    centred = len(shape.geometry.parts) == 1 and (shape.placed_parts()[0, :RADIUS].reshape(2, 2) == pivot).all()
    return Spin(pivot[0], float(radians)) if radians and not centred else None


def reach(shape: Shape, pivot: Floats) -> float:
    """No point of the shape is farther from the pivot."""
    return math.hypot(*np.abs(shape.box.reshape(2, 2) - pivot).max(axis=0))


def moved(shape: Shape, motion: Floats, spin: Spin | None, t: float) -> Shape:
    """The shape at the time `t`."""
    pivot, radians = spin or (np.zeros(2), 0.0)
    cos, sin = math.cos(t * radians), math.sin(t * radians)
    pose = np.array([[cos, -sin], [sin, cos]]) @ (shape.pose - np.outer(pivot, (0, 0, 1)))
    pose[:, -1] += pivot + t * motion
    return shape.with_pose(pose)


def _xy(number: complex) -> Floats:
    return np.array([number.real, number.imag])


def _distances(point: complex, segments: Floats) -> Floats:
    starts, ends = segments[:, :2] @ (1, 1j), segments[:, 2:] @ (1, 1j)
    seen = (point - starts) * np.exp(-1j * np.angle(ends - starts))
    return np.asarray(np.abs(seen - seen.real.clip(0, np.abs(ends - starts))))


def _corner_normal(a: Shape, b: Shape, strike: Strike, touch: float) -> Floats | None:
    """For shapes as they are at the strike. So near it the motion is straight, and its rules know about seams."""
    direction, back = _xy(strike.velocity / abs(strike.velocity)), SHORTEST_EDGE * touch
    a, motion = moved(a, -back * direction, None, 1.0), SHORTEST_MOTION * touch * direction
    rows = meetings(a, b, motion, touch, ZERO_WIDTH * back)
    there = np.maximum(*(_distances(strike.point, rows[:, ends]) for ends in (ENDS_A, ENDS_B))) <= ZERO_WIDTH * back
    hit = first_meeting(rows[there], a, b, motion, touch)
    return hit and hit.normal


def _impact(a: Shape, b: Shape, motion: Floats, spin_a: Spin | None, spin_b: Spin | None, log: Floats) -> Impact | None:
    turning = [(spin, reach(shape, spin.pivot)) for shape, spin in ((a, spin_a), (b, spin_b)) if spin]
    path = math.hypot(*motion) + sum(abs(spin.radians) * arm for spin, arm in turning)  # no point travels farther
    slack, margin = slack_and_margin(a, b, path)
    if overlap := planar_impact(a, b, np.zeros(2), slack, margin):
        return overlap
    wide = touch_tolerance(a, b, path, slack)
    # Times and angles are rounded too, and long paths and arms magnify that.
    slack = max(slack, IMPACT_SLACK * (path + max(arm for _, arm in turning)))
    touch = max(wide, ZERO_WIDTH * slack)
    still = Spin(turning[0][0].pivot, 0.0)  # any pivot would do, and a near one rounds least
    move_a, move_b = (
        Move(complex(*spin.pivot), shift, float(spin.radians))
        for spin, shift in ((spin_a or still, complex(*motion)), (spin_b or still, 0j))
    )
    (one, other), room = bodies(a, b), (np.empty(STACK_SIZE, np.int64), np.empty(STACK_SIZE))
    rest = Move(move_a.pivot, 0j, 0.0)
    at_start = first_strike(one, rest, other, rest, Limits(touch, touch, False), *room, np.zeros((1, LOG_COLUMNS)))
    strike = Strike(*first_strike(one, move_a, other, move_b, Limits(slack, touch, at_start[0] == 0), *room, log))
    if log[0, 0] >= ADVANCEMENT_ROUNDS:
        raise RuntimeError(
            f"time_of_impact has no answer after {ADVANCEMENT_ROUNDS:,} rounds: the shapes stay close for too many "
            "turns; split the motion into shorter ones"
        )
    if strike.t > 1:
        return None
    normal = None
    if strike.on_corners and strike.velocity:
        normal = _corner_normal(
            moved(a, motion, spin_a, strike.t), moved(b, 0 * motion, spin_b, strike.t), strike, touch
        )
    if normal is None:
        normal = _xy(strike.normal / abs(strike.normal) if strike.normal else 1 + 0j)
    return Impact(strike.t, normal, _xy(strike.point))


def turning_impact(
    a: Shape, b: Shape, motion: Floats, spin_a: Spin | None, spin_b: Spin | None, log: Floats | None = None
) -> Impact | None:
    """With the pivot of `b` at rest. At least one shape spins. The rounds go to `log`, as far as they fit."""
    pivots = [abs(number) for spin in (spin_a, spin_b) if spin for number in spin.pivot]
    exponent, (a, b) = rescaled((a, b), max(math.hypot(*motion), *pivots))
    spin_a, spin_b = (spin and Spin(np.ldexp(spin.pivot, exponent), spin.radians) for spin in (spin_a, spin_b))
    hit = _impact(a, b, np.ldexp(motion, exponent), spin_a, spin_b, np.zeros((1, LOG_COLUMNS)) if log is None else log)
    return hit and Impact(hit.t, hit.normal + 0.0, np.ldexp(hit.point, -exponent))


def advancement_log(
    a: Shape, b: Shape, motion: Floats, spin_a: Spin | None, spin_b: Spin | None = None
) -> tuple[Impact | None, Floats]:
    """For pictures and counts: the impact, and time, gap, closing speed, acceleration and step of each round."""
    log = np.zeros((64, LOG_COLUMNS))
    hit = turning_impact(a, b, motion, spin_a, spin_b, log)
    if log[0, 0] >= len(log):
        log = np.zeros((1 + int(log[0, 0]), LOG_COLUMNS))
        turning_impact(a, b, motion, spin_a, spin_b, log)
    return hit, log[1 : 1 + int(log[0, 0])]
