"""Where the bands go: which axis is swept, how tall a band is, and how a sort key is laid out.

Any plan gives the right pairs; a good one gives them with few tests. Here x is the swept axis, and y and z are
the others, whichever they are in the scene.
"""

from typing import Any, NamedTuple

import numpy as np

from ..boxes import Floats, Ints
from ..kernels import direct_kernel, inline
from .aabb import dimension, high, low
from .core.common import cell_of
from .core.sampling import OUTLIER, rough_median, sample_row, typical
from .sorting import digit_bits

SIDES_PER_BAND = 4.0  # Lower bands copy a box more often, and taller ones test more boxes that are apart.
MOST_FOR_GIANTS = 6.0  # A few giant boxes may make the bands up to this many times taller.
KEY_BITS = 62


class Plan(NamedTuple):
    """A key is (band, position on x, row), from the high bits down.

    Band numbers wrap round after 2**bits, so empty space costs nothing and no box is copied without end.
    """

    x: int
    y: int
    z: int
    y_per_unit: float
    z_per_unit: float
    y_bits: int
    z_bits: int
    x_origin: float
    x_per_unit: float
    x_bits: int
    row_bits: int


@inline
def band_shift(plan: Plan) -> int:
    return plan.x_bits + plan.row_bits


@inline
def key_bits(plan: Plan) -> int:
    return plan.y_bits + plan.z_bits + plan.x_bits + plan.row_bits


@inline
def position_key(plan: Plan, x: float) -> int:
    """The middle part of a key. It never falls as x rises."""
    return int(min(max((x - plan.x_origin) * plan.x_per_unit, 0.0), (1 << plan.x_bits) - 1.0)) << plan.row_bits


@inline
def band_key(plan: Plan, y: int, z: int) -> int:
    """The high part of a key."""
    return ((y & ((1 << plan.y_bits) - 1)) << plan.z_bits | (z & ((1 << plan.z_bits) - 1))) << band_shift(plan)


@inline
def band_span(boxes: Floats, i: int, axis: int, per_unit: float, bits: int) -> tuple[int, int]:
    """The first band that a box touches on one axis, and how many."""
    if bits == 0:
        return 0, 1
    first, last = cell_of(low(boxes, i, axis), per_unit), cell_of(high(boxes, i, axis), per_unit)
    return first, min(last - first + 1, 1 << bits)


@inline
def band_of(plan: Plan, key: int) -> int:
    """A key with only its high part left."""
    return key & -1 << band_shift(plan)


@inline
def row_of(plan: Plan, key: int) -> int:
    return key & ((1 << plan.row_bits) - 1)


@inline
def last_key(plan: Plan, band: int, x: float) -> int:
    """No box that begins in this band at or before x has a greater key."""
    return band | position_key(plan, x) | ((1 << plan.row_bits) - 1)


@inline
def reference_band(plan: Plan, boxes_a: Floats, a: int, boxes_b: Floats, b: int) -> int:
    """The band in which the overlap of two boxes begins."""
    y = cell_of(max(low(boxes_a, a, plan.y), low(boxes_b, b, plan.y)), plan.y_per_unit)
    z = cell_of(max(low(boxes_a, a, plan.z), low(boxes_b, b, plan.z)), plan.z_per_unit) if plan.z_bits else 0
    return band_key(plan, y, z)


@inline
def _bits_for(count: float) -> int:
    bits = 0
    while bits < KEY_BITS and (1 << bits) < count:
        bits += 1
    return bits


@inline
def _survey(boxes: Floats, ids: Ints, axis: int, scratch: Floats) -> tuple[float, float, float, float]:
    """The start and length of the stretch where boxes begin (outliers aside), and their typical and least side."""
    lows, values = scratch[0], scratch[1]
    for draw in range(len(lows)):
        i = ids[sample_row(draw, len(ids))]
        lows[draw] = low(boxes, i, axis)
        values[draw] = high(boxes, i, axis) - lows[draw]
    side, centre = typical(values), rough_median(lows)
    least, total = np.inf, 0.0
    for draw in range(len(lows)):
        least = min(least, values[draw])
        total += values[draw]
        values[draw] = abs(lows[draw] - centre)
    # A few giants are copied into so many bands that taller ones pay, up to a point.
    side = min(2 * (total / len(lows)) - side, MOST_FOR_GIANTS * side)
    radius = OUTLIER * typical(values)
    start = stop = centre
    for draw in range(len(lows)):
        if values[draw] <= radius:
            start, stop = min(start, lows[draw]), max(stop, lows[draw])
    return start, stop - start, side, least


@inline
def _cut(extent: float, side: float, most_bits: int, coarsening: int) -> tuple[float, int]:
    """Bands per unit of length, and the bits of a band number."""
    height = max(SIDES_PER_BAND * side if side else extent / (1 << most_bits), 1e-300)
    bits = min(_bits_for(extent / height + 2), most_bits)
    return 1 / (height * (1 << coarsening)), max(bits - coarsening, 0)


@direct_kernel
def _plan(boxes: Floats, ids: Ints, coarsening: int, scratch: Floats) -> tuple[Any, ...]:
    """The fields of a Plan."""
    dim, row_bits = dimension(boxes), _bits_for(float(len(ids)))
    extents, sides = scratch[2], scratch[3]
    x, start, finest, most_room = 0, 0.0, 0.0, -1.0
    for axis in range(dim):
        begin, extents[axis], sides[axis], least = _survey(boxes, ids, axis, scratch)
        # This is how many boxes fit end to end on the axis.
        room = extents[axis] / (sides[axis] + extents[axis] / len(ids)) if extents[axis] else 0.0
        if room > 1.25 * most_room:  # A near tie goes to the earlier axis, so that it does not flicker.
            x, start, finest, most_room = axis, begin, least, room
    y, z = (x + 1) % dim, (x + 2) % dim
    extent = max(extents[x], 1e-280)
    # That allows several times the bands that an even scene fills.
    most_bits = row_bits // dim + (2 if dim == 2 else 1)
    y_per_unit, y_bits = _cut(extents[y], sides[y], most_bits, coarsening) if dim > 1 else (0.0, 0)
    z_per_unit, z_bits = _cut(extents[z], sides[z], most_bits, coarsening) if dim > 2 else (0.0, 0)
    # Positions need only be a little finer than a small box, and each digit less saves the sort a pass.
    band_bits, digit = y_bits + z_bits, digit_bits(len(ids))
    x_bits = _bits_for(2 * extent / max(finest, extent / 2**32))
    x_bits = min(-(-(band_bits + x_bits) // digit) * digit - band_bits, KEY_BITS - band_bits - row_bits)
    # The sample misses the outermost boxes, so the keys cover an eighth more on each side.
    origin, per_unit = start - extent / 8, (1 << x_bits) / (1.25 * extent)
    return x, y, z, y_per_unit, z_per_unit, y_bits, z_bits, origin, per_unit, x_bits, row_bits


def plan_bands(boxes: Floats, ids: Ints, coarsening: int) -> Plan:
    """Each step of `coarsening` halves the number of bands."""
    draws = min(max(len(ids) // 32, 32), 1024)
    return Plan(*_plan(boxes, ids, coarsening, np.empty((4, draws))))
