"""Continuous collision detection, the a priori method: when two moving shapes first meet."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..boxes import MAX_COORDINATE, Floats, corners
from ..points import as_points
from .inputs import as_box_rows
from .shape_cast import as_motion, cast_pair
from .shapes import Shape, common_dim
from .turning.turning_impact import SpinLike, as_spin, turning_impact
from .vectors import minus, scaled


class Impact(NamedTuple):
    """At the share `t` of the motion the shapes meet in `point`. `normal` is a unit vector from a to b."""

    t: float
    normal: Floats
    point: Floats


def swept_boxes(boxes: ArrayLike, motions: ArrayLike) -> Floats:
    """Swept AABBs: around all places that `boxes` pass. With them a broad phase misses no meeting on the way."""
    low, high = corners(as_box_rows(boxes))
    shifts = as_points("motions", motions, (low.shape[1],), least=1) if len(low) else low
    if len(shifts) not in (1, len(low)):
        raise ValueError(f"motions must be one displacement or one per box ({len(low)}), not {len(shifts)}")
    swept = np.hstack([low + np.minimum(shifts, 0), high + np.maximum(shifts, 0)])
    return swept.clip(-MAX_COORDINATE, MAX_COORDINATE)


def time_of_impact(
    a: Shape,
    b: Shape,
    motion_a: ArrayLike,
    motion_b: ArrayLike | None = None,
    *,
    spin_a: SpinLike | None = None,
    spin_b: SpinLike | None = None,
) -> Impact | None:
    """The first hit of two shapes, displaced evenly over t in [0, 1], or None.

    Shapes hit where one would go into the other. Touching alone is no hit, so they may slide, graze and part.
    Shapes that overlap at the start give t = 0.

    In 2D, a spin (pivot, radians) turns a shape evenly about a pivot that moves along with it. Turning shapes that
    start apart hit at their first touch.
    """
    dim = common_dim(a, b)
    carried = (0.0, 0.0, 0.0) if motion_b is None else as_motion("motion_b", motion_b, dim)
    motion = minus(as_motion("motion_a", motion_a, dim), carried)
    spins = as_spin("spin_a", spin_a, a), as_spin("spin_b", spin_b, b)
    hit = turning_impact(a, b, np.array(motion[:dim]), *spins) if any(spins) else cast_pair(a, b, motion)
    return hit and Impact(hit.t, hit.normal, hit.point + scaled(carried, hit.t)[:dim])
