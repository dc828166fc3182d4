"""What the kernels of all methods share: the objects, the box test, and the place where pairs and counts go."""

from typing import Any, NamedTuple

import numpy as np

from ..boxes import Floats, Ints
from ..jit import inline, kernel
from .filters import Activity, Bits, States

ACTIVE, PASSIVE, INACTIVE = (int(state) for state in Activity)
FREE = 3  # the activity of a row that holds no object
NONE = -1  # no object, no node
ROOM_PER_BOX = 20  # pairs in a fresh result buffer: rarely too little

# Places in Found.tally.
PAIRS, LIMIT, BOX_TESTS, NODE_VISITS, SWAPS, SPLITS, REFITS, REBUILDS = range(8)
TALLY_SIZE = 8

# numba wraps negative indices round as Python does. An index cast to unsigned skips that check.
unsigned: Any = np.uint64

Box = tuple[float, float, float, float, float, float]


class Objects(NamedTuple):
    """One row an id."""

    boxes: Floats  # (n, 2d), with the margin already added to the high corner
    activity: States  # (n,)
    bits: Bits  # (n, 2) category and mask; no rows while every object has the defaults


class Found(NamedTuple):
    """Kernels count every pair but store only those that fit. If some did not, the caller runs them again."""

    pairs: Ints  # (room, 2)
    tally: Ints


@inline
def load(boxes: Floats, row: int) -> Box:
    """A box as (low x, high x, low y, high y, low z, high z), which stays in registers during a scan."""
    box = boxes[unsigned(row)]
    if len(box) == 4:
        return box[0], box[2], box[1], box[3], 0.0, 0.0
    if len(box) == 6:
        return box[0], box[3], box[1], box[4], box[2], box[5]
    return box[0], box[1], 0.0, 0.0, 0.0, 0.0


@inline
def touches(a: Box, boxes: Floats, row: int) -> bool:
    """The box test. It uses & where `and` would branch, because a wrongly guessed branch costs ten tests."""
    b = boxes[unsigned(row)]
    if len(b) == 4:
        return (a[0] <= b[2]) & (b[0] <= a[1]) & (a[2] <= b[3]) & (b[1] <= a[3])
    if len(b) == 6:
        on_x_and_y = (a[0] <= b[3]) & (b[0] <= a[1]) & (a[2] <= b[4]) & (b[1] <= a[3])
        return on_x_and_y & (a[4] <= b[5]) & (b[2] <= a[5])
    return (a[0] <= b[1]) & (b[0] <= a[1])


@inline
def copy_box(source: Floats, row: int, target: Floats, target_row: int) -> None:
    old, new = source[unsigned(row)], target[unsigned(target_row)]
    new[0], new[1] = old[0], old[1]
    if len(old) > 2:
        new[2], new[3] = old[2], old[3]
    if len(old) > 4:
        new[4], new[5] = old[4], old[5]


@inline
def masks_agree(bits: Bits, i: int, j: int) -> bool:
    return len(bits) == 0 or ((bits[i, 0] & bits[j, 1]) != 0) & ((bits[j, 0] & bits[i, 1]) != 0)


@inline
def report(objects: Objects, found: Found, i: int, j: int) -> None:
    """Keep a pair whose boxes touch, unless a filter drops it."""
    if objects.activity[i] == PASSIVE and objects.activity[j] == PASSIVE:
        return
    if masks_agree(objects.bits, i, j):
        count = found.tally[PAIRS]
        if count < len(found.pairs):
            found.pairs[count, 0], found.pairs[count, 1] = min(i, j), max(i, j)
        found.tally[PAIRS] = count + 1


@inline
def keep_if(found: Found, count: int, i: int, j: int, wanted: bool) -> int:
    """Write always and count only if wanted: no branch for the processor to guess."""
    place = unsigned(min(count, len(found.pairs) - 1))
    found.pairs[place, 0], found.pairs[place, 1] = min(i, j), max(i, j)
    return count + wanted


@inline
def too_many(found: Found) -> bool:
    return found.tally[PAIRS] > found.tally[LIMIT]


@inline
def cell_of(coordinate: float, cells_per_unit: float) -> int:
    """A cell number that never falls as the coordinate rises, so boxes that touch share a cell however it rounds."""
    return int(np.floor(min(max(coordinate * cells_per_unit, -1e18), 1e18)))


@kernel
def gather(boxes: Floats, ids: Ints, target: Floats) -> None:
    for row in range(len(ids)):
        copy_box(boxes, ids[row], target, row)


def grown(array: Any, length: int, fill: Any = 0) -> Any:
    """A longer copy of `array`."""
    longer = np.full((length, *array.shape[1:]), fill, array.dtype)
    longer[: len(array)] = array
    return longer
