"""The time of impact of two 2D shapes that turn as they move.

Shapes that start apart hit at their first touch (advancement.py). Shapes that start in touch hit where a touch goes on
into a penetration (lasting_contact.py). Left for this file is to choose between the two, and the tolerances.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...boxes import Floats
from ...floats import as_floats
from ...kernels.log import Log
from ...points import as_points
from ..convex.simplex import ZERO
from ..linear.cast import Model, cast_shape
from ..linear.scenery import EVERYTHING, model_of, space_of
from ..linear.trees import shape_tree
from ..parts import RADIUS
from ..rays.lanes import LANES
from ..rays.ray_walk import STACK_SIZE
from ..shape_cast import Hit, cast_pair
from ..shapes import Shape
from ..tolerances import ADVANCEMENT_ROUNDS, GREATEST_SLACK, GREATEST_SPIN, MARGIN, ROUNDING, SINKING_SLACK
from ..vectors import read_vector, unit_scale
from .advancement import ROUND_WIDTH, Move, Step
from .turning_descent import Limits, first_turning_hit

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
    pivot, radians = as_points(f"the pivot in {name} = (pivot, radians)", spin[0], (2,)), as_floats(name, spin[1])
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


def _model(shape: Shape, scale: float) -> Model:
    """With one part in each leaf, and a pose that also scales it."""
    parts, nodes = shape.geometry.parts, shape.geometry.nodes
    return (parts, nodes, shape.pose * scale), shape_tree(parts, nodes, whole_solids=False)


def _corner_normal(a: Shape, b: Shape, hit: Hit, step: Floats) -> Floats:
    """For shapes as they are at a hit. So near it the motion is straight, and its rule knows about seams."""
    straight = cast_pair(moved(a, -step, None, 1.0), b, read_vector(2 * step))
    is_there = straight and abs((straight.point - hit.point) @ straight.normal) <= math.hypot(*step)
    return straight.normal if straight and is_there and straight.normal @ step > 0 else hit.normal


def new_log(rounds: int = 0) -> Log:
    return Log(count=rounds, width=ROUND_WIDTH, dtype=np.float64)


def _limits(a: Shape, b: Shape, path: float, arm: float) -> Limits:
    """For a longest path of any point, and a longest arm. Times and angles are rounded too, and these magnify that."""
    boxes = [shape.box.reshape(2, 2) for shape in (a, b)]
    least, most = sorted(float(np.abs([*box, s.pose[:, -1]]).max()) for box, s in zip(boxes, (a, b), strict=True))
    # The rounding of an endless floor must not blur what stands on it.
    greatest = GREATEST_SLACK / MARGIN**3 * min(float(np.ptp(box, axis=0).sum()) or path for box in boxes)
    precision = max(ROUNDING / 2 * max(least, path + arm), min(ROUNDING / 2 * most, greatest))
    # Shapes whose overlap only the wide slack of a straight cast forgives touch here too.
    *_, forgiven = cast_shape(space_of(b), EVERYTHING, model_of(a), ZERO)
    slack = max(2 * precision, min(SINKING_SLACK * most, greatest), forgiven)
    scale = unit_scale(most + path + arm)  # Advancement multiplies lengths, and the products must fit a float.
    return Limits(precision * scale, slack * scale, False, scale)


def turning_impact(
    a: Shape, b: Shape, motion: Floats, spin_a: Spin | None, spin_b: Spin | None, log: Log | None = None
) -> Hit | None:
    """With the pivot of `b` at rest. At least one shape spins. The rounds of pairs of parts go to `log`."""
    if overlap := cast_pair(a, b, ZERO):
        return overlap
    turning = [(spin, reach(shape, spin.pivot)) for shape, spin in ((a, spin_a), (b, spin_b)) if spin]
    path = math.hypot(*motion) + sum(abs(spin.radians) * arm for spin, arm in turning)  # No point travels farther.
    limits = _limits(a, b, path, max(arm for _, arm in turning))
    scale, still = limits.scale, Spin(turning[0][0].pivot, 0.0)  # Any pivot would do, and a near one rounds least.
    move_a, move_b = (
        Move(complex(*spin.pivot) * scale, shift * scale, float(spin.radians))
        for spin, shift in ((spin_a or still, complex(*motion)), (spin_b or still, 0j))
    )
    one, other, rest = _model(a, scale), _model(b, scale), Move(move_a.pivot, 0j, 0.0)
    room, node_log, log = (np.empty(STACK_SIZE, np.int64), np.empty(STACK_SIZE)), new_log(), log or new_log()
    for_nodes = np.empty((2, LANES)), node_log.rows
    touching = limits._replace(precision=limits.slack)
    at_start, *_ = first_turning_hit(one, rest, other, rest, touching, *room, (*for_nodes, node_log.rows))
    t, normal, point, velocity, on_corners = first_turning_hit(
        one, move_a, other, move_b, limits._replace(lasting=at_start == 0), *room, (*for_nodes, log.rows)
    )
    if max(log.total, node_log.total) >= ADVANCEMENT_ROUNDS:
        raise RuntimeError(
            f"time_of_impact has no answer after {ADVANCEMENT_ROUNDS:,} rounds: the shapes stay close for too many "
            "turns; split the motion into shorter ones"
        )
    log.steps[:, 2:5] /= scale  # The gap, the speed and the acceleration are in the kernel's scale.
    if t > 1:
        return None
    hit = Hit(0, t, _xy(normal / abs(normal) if normal else 1 + 0j) + 0.0, _xy(point) / scale)
    if on_corners and velocity:
        step = _xy(velocity / abs(velocity)) * MARGIN**2 * limits.slack / scale
        landed = moved(a, motion, spin_a, t), moved(b, 0 * motion, spin_b, t)
        return hit._replace(normal=_corner_normal(*landed, hit, step))
    return hit


def advancement_log(
    a: Shape, b: Shape, motion: Floats, spin_a: Spin | None, spin_b: Spin | None = None
) -> tuple[Hit | None, Floats]:
    """For pictures and counts: the hit, and the time, gap, closing speed, acceleration and step of each round."""
    counted = new_log()
    turning_impact(a, b, motion, spin_a, spin_b, counted)
    log = new_log(counted.total)
    return turning_impact(a, b, motion, spin_a, spin_b, log), log.of(Step.ROUND)
