"""Morton order (Morton 1966): interleave the bits of x, y and z. Sorting by the result keeps neighbours together."""

import numpy as np

from ..boxes import Floats, Ints
from ..kernels import inline, kernel
from .aabb import AABB, EMPTY, aabb, centre, dimension, sides, union
from .sorting import sorted_keys

CODE_BITS = 33  # That makes three passes of the radix sort.
LONGEST_TIE = 32  # More objects than this with one code are sorted again, on a finer scale of their own.


@inline
def _spread(value: int, dim: int) -> int:
    """Put dim - 1 zeros between the bits of a value."""
    if dim == 2:
        value = (value | value << 16) & 0x0000FFFF0000FFFF
        value = (value | value << 8) & 0x00FF00FF00FF00FF
        value = (value | value << 4) & 0x0F0F0F0F0F0F0F0F
        value = (value | value << 2) & 0x3333333333333333
        value = (value | value << 1) & 0x5555555555555555
    elif dim == 3:
        value = (value | value << 32) & 0x001F00000000FFFF
        value = (value | value << 16) & 0x001F0000FF0000FF
        value = (value | value << 8) & 0x100F00F00F00F00F
        value = (value | value << 4) & 0x10C30C30C30C30C3
        value = (value | value << 2) & 0x1249249249249249
    return value


@inline
def around_centres(boxes: Floats, ids: Ints) -> AABB:
    extent = EMPTY
    for i in ids:
        x, y, z = centre(aabb(boxes, i))
        extent = union(extent, AABB(x, y, z, x, y, z))
    return extent


@kernel
def _keys(boxes: Floats, ids: Ints, row_bits: int, axis_bits: int, keys: Ints) -> bool:
    """The code of each centre above its row. False if all centres coincide."""
    dim, extent = dimension(boxes), around_centres(boxes, ids)
    width, height, depth = sides(extent)
    side = max(width, height, depth)
    if side < 1e-280:
        return False
    scale = ((1 << axis_bits) - 1) / side
    for row in range(len(ids)):
        x, y, z = centre(aabb(boxes, ids[row]))
        code = _spread(int((x - extent.xmin) * scale), dim)
        code |= _spread(int((y - extent.ymin) * scale), dim) << 1
        code |= _spread(int((z - extent.zmin) * scale), dim) << 2
        keys[row] = code << row_bits | row
    return True


def morton_order(boxes: Floats, ids: Ints) -> Ints:
    """The rows of `ids` along the curve."""
    keys, row_bits = np.empty(len(ids), np.int64), len(ids).bit_length()
    dim = dimension(boxes)
    axis_bits = min(CODE_BITS, 63 - row_bits) // dim
    if not _keys(boxes, ids, row_bits, axis_bits, keys):
        return np.arange(len(ids))
    keys = sorted_keys(keys, row_bits, row_bits + dim * axis_bits)
    codes, rows = keys >> row_bits, keys & ((1 << row_bits) - 1)
    # One far outlier can squeeze everything else into a single code.
    if (ties := codes[LONGEST_TIE:] == codes[:-LONGEST_TIE]).any():
        for code in np.unique(codes[LONGEST_TIE:][ties]):
            run = rows[slice(*np.searchsorted(codes, [code, code + 1]))]
            run[:] = run[morton_order(boxes, ids[run])]
    return rows
