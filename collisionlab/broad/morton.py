"""Morton order: interleave the bits of x, y and z, and sorting by the result keeps neighbours together."""

import numpy as np

from ..boxes import Floats, Ints
from ..jit import inline, kernel
from .common import load

LONGEST_TIE = 32  # more objects than this with one code are sorted again, on a finer scale of their own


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


@kernel
def _keys(boxes: Floats, ids: Ints, row_bits: int, keys: Ints) -> bool:
    """The code of each centre above its row, which makes keys unique. False if all centres coincide."""
    dim = boxes.shape[1] // 2
    x0 = y0 = z0 = np.inf
    x1 = y1 = z1 = -np.inf
    for i in ids:
        box = load(boxes, i)
        x, y, z = box[0] + box[1], box[2] + box[3], box[4] + box[5]
        x0, y0, z0, x1, y1, z1 = min(x0, x), min(y0, y), min(z0, z), max(x1, x), max(y1, y), max(z1, z)
    side = max(x1 - x0, y1 - y0, z1 - z0)
    if side < 1e-280:
        return False
    scale = ((1 << min((63 - row_bits) // dim, 30)) - 1) / side
    for row in range(len(ids)):
        box = load(boxes, ids[row])
        code = _spread(int((box[0] + box[1] - x0) * scale), dim)
        code |= _spread(int((box[2] + box[3] - y0) * scale), dim) << 1
        code |= _spread(int((box[4] + box[5] - z0) * scale), dim) << 2
        keys[row] = code << row_bits | row
    return True


def morton_order(boxes: Floats, ids: Ints) -> Ints:
    """The rows of `ids` along the curve."""
    keys, row_bits = np.empty(len(ids), np.int64), len(ids).bit_length()
    if not _keys(boxes, ids, row_bits, keys):
        return np.arange(len(ids))
    keys.sort()
    codes, rows = keys >> row_bits, keys & ((1 << row_bits) - 1)
    # One far outlier can squeeze everything else into a single code.
    if (ties := codes[LONGEST_TIE:] == codes[:-LONGEST_TIE]).any():
        for code in np.unique(codes[LONGEST_TIE:][ties]):
            run = rows[slice(*np.searchsorted(codes, [code, code + 1]))]
            run[:] = run[morton_order(boxes, ids[run])]
    return rows
