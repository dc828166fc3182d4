"""Where the bands go: which axis is swept, how tall a band is, and how a sort key is laid out.

Any plan gives the right pairs; a good one gives them with few tests. Here x is the swept axis, and y and z are
the others, whichever they are in the scene.
"""

from typing import NamedTuple

import numpy as np

from ..boxes import Floats, Ints
from ..jit import inline, kernel
from .sampling import OUTLIER, middle, sample_row, typical

SIDES_PER_BAND = 3.0  # lower bands copy a box more often, taller ones test more strangers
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
    row_bits: int


@inline
def band_shift(plan: Plan) -> int:
    return KEY_BITS - plan.y_bits - plan.z_bits


@inline
def _bits_for(count: float) -> int:
    bits = 0
    while bits < KEY_BITS and (1 << bits) < count:
        bits += 1
    return bits


@kernel
def _survey(boxes: Floats, ids: Ints, axis: int, scratch: Floats) -> tuple[float, float, float]:
    """The start and the length of the stretch where boxes begin, and their typical side, outliers aside."""
    lows, values, dim = scratch[0], scratch[1], boxes.shape[1] // 2
    for draw in range(len(lows)):
        box = boxes[ids[sample_row(draw, len(ids))]]
        lows[draw], values[draw] = box[axis], box[dim + axis] - box[axis]
    side, centre = typical(values), middle(lows)
    for draw in range(len(lows)):
        values[draw] = abs(lows[draw] - centre)
    radius, start, stop = OUTLIER * typical(values), centre, centre
    for draw in range(len(lows)):
        if values[draw] <= radius:
            start, stop = min(start, lows[draw]), max(stop, lows[draw])
    return start, stop - start, side


@inline
def _cut(extent: float, side: float, most_bits: int, coarsening: int) -> tuple[float, int]:
    """Bands per unit of length, and the bits of a band number."""
    height = max(SIDES_PER_BAND * side if side else extent / (1 << most_bits), 1e-300)
    bits = min(_bits_for(extent / height + 2), most_bits)
    return 1 / (height * (1 << coarsening)), max(bits - coarsening, 0)


@kernel
def _plan(boxes: Floats, ids: Ints, coarsening: int, scratch: Floats) -> Plan:
    dim, row_bits = boxes.shape[1] // 2, _bits_for(len(ids))
    survey = scratch[2]
    x, most_room = 0, 0.0
    for axis in range(dim):
        start, extent, side = _survey(boxes, ids, axis, scratch)
        survey[3 * axis], survey[3 * axis + 1], survey[3 * axis + 2] = start, extent, side
        room = extent / (side + extent / len(ids)) if extent else 0.0  # boxes that fit end to end
        if room > 1.25 * most_room:  # a near tie goes to the earlier axis, so that it does not flicker
            x, most_room = axis, room
    y, z = (x + 1) % dim, (x + 2) % dim
    most_bits = row_bits // dim + (2 if dim == 2 else 1)  # several times what an even scene fills
    y_per_unit, y_bits = (
        _cut(survey[3 * y + 1], survey[3 * y + 2], most_bits, coarsening) if dim > 1 else (0.0, 0)
    )
    z_per_unit, z_bits = (
        _cut(survey[3 * z + 1], survey[3 * z + 2], most_bits, coarsening) if dim > 2 else (0.0, 0)
    )
    start, extent = survey[3 * x], max(survey[3 * x + 1], 1e-280)
    positions = 1 << (KEY_BITS - y_bits - z_bits - row_bits)
    # The sample misses the outermost boxes, so the keys cover an eighth more on each side.
    return Plan(
        x,
        y,
        z,
        y_per_unit,
        z_per_unit,
        y_bits,
        z_bits,
        start - extent / 8,
        positions / (1.25 * extent),
        row_bits,
    )


def plan_bands(boxes: Floats, ids: Ints, coarsening: int) -> Plan:
    """Each step of `coarsening` halves the number of bands."""
    draws = min(max(len(ids) // 32, 32), 1024)
    return _plan(boxes, ids, coarsening, np.empty((3, draws)))
