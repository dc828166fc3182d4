"""A banded sweep: cut space into bands a few boxes tall (columns in 3D), and sweep along each.

A plain sweep tests a box against all others above and below it. In a band those are few, however large the
scene. A box is entered in every band it touches, and one sort orders all entries by band and then along it.
A pair may share several bands, and is reported in the one where their overlap begins.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..boxes import Floats, Ints, as_boxes
from ..jit import direct_kernel, inline, kernel, lowest_bit
from .band_plan import KEY_BITS, Plan, band_at, band_key, band_shift, band_span, key_bits, plan_bands, position_key
from .band_search import Lookup, make_lookup, search_bands
from .common import (
    BOX_TESTS,
    LIMIT,
    NONE,
    PAIRS,
    ROOM_PER_BOX,
    TALLY_SIZE,
    Found,
    Objects,
    keep_if,
    masks_agree,
    too_many,
    unsigned,
)
from .log import Step, record
from .parts import Part, PartedIndex
from .sorting import sorted_keys
from .store import NO_BITS, NO_FLAGS

BATCH = 256  # entries handled together, so that they stay in the processor's nearest cache
WINDOW = 8  # neighbours tested in one go
PADDING = 64  # a mark has this many bits, so no window looks further ahead
SMALL_SCENE = 4096  # boxes
_END = np.iinfo(np.int64).max  # a key after all others, which ends a scan


@inline
def _columns_touch(columns: Floats, a: int, b: int) -> bool:
    dim, touch = len(columns) // 2, True
    for axis in range(dim):
        lows, highs = columns[axis], columns[unsigned(dim + axis)]
        touch &= (lows[unsigned(a)] <= highs[unsigned(b)]) & (lows[unsigned(b)] <= highs[unsigned(a)])
    return touch


@direct_kernel
def enter(plan: Plan, boxes: Floats, ids: Ints, keys: Ints) -> int:
    """Write a key for every box in every band it touches. Returns their number, or NONE if they do not fit."""
    count = 0
    for row in range(len(ids)):
        box = boxes[unsigned(ids[row])]
        y, y_count = band_span(box, plan.y, plan.y_per_unit, plan.y_bits)
        z, z_count = band_span(box, plan.z, plan.z_per_unit, plan.z_bits)
        if count + y_count * z_count + 4 > len(keys):
            return NONE
        low_part = position_key(plan, box[unsigned(plan.x)]) | row
        for z_band in range(z, z + z_count):
            # Nearly every box touches one band or two. Writing two and counting the real ones saves a guess.
            keys[unsigned(count)] = band_key(plan, y, z_band) | low_part
            keys[unsigned(count + 1)] = band_key(plan, y + 1, z_band) | low_part
            for step in range(2, y_count):
                keys[unsigned(count + step)] = band_key(plan, y + step, z_band) | low_part
            count += y_count
    return count


@kernel
def _longest_band(plan: Plan, keys: Ints) -> int:
    """An upper bound, from a look at one key a batch."""
    longest = run = 0
    for entry in range(BATCH, len(keys), BATCH):
        run = run + 1 if (keys[entry] ^ keys[entry - BATCH]) >> band_shift(plan) == 0 else 0
        longest = max(longest, run)
    return (longest + 2) * BATCH


@inline
def _mark_neighbours(size: int, ahead: int, columns: Floats, scratch: Ints) -> tuple[int, int]:
    """Test every entry against the WINDOW entries from `ahead` places on, and set a bit of its mark for each hit.

    These loops have no branches, so the processor does several entries at once. Returns how many of the tests
    lay within a scan, and how many scans go further.
    """
    keys, ends, marks, window = scratch[0], scratch[1], scratch[2], scratch[3]
    dim, tests, unfinished = len(columns) // 2, 0, 0
    for a in range(size):
        within = 0
        for lane in range(WINDOW):
            within += keys[unsigned(a + ahead + lane)] <= ends[a]
        window[a] = (1 << within) - 1
        tests += within
        unfinished += keys[unsigned(a + ahead + WINDOW)] <= ends[a]
    for axis in range(dim):
        lows, highs = columns[axis], columns[dim + axis]
        for a in range(size):
            overlaps = 0
            for lane in range(WINDOW):
                b = unsigned(a + ahead + lane)
                overlaps |= int((lows[a] <= highs[b]) & (lows[b] <= highs[a])) << lane
            window[a] &= overlaps
    for a in range(size):
        marks[a] |= window[a] << (ahead - 1)
    return tests, unfinished


@inline
def _meet_here(plan: Plan, columns: Floats, key: int, a: int, b: int) -> bool:
    """Whether the overlap of two entries begins in the band of `key`."""
    ys, zs, a, b = columns[unsigned(plan.y)], columns[unsigned(plan.z)], unsigned(a), unsigned(b)
    return band_at(plan, max(ys[a], ys[b]), max(zs[a], zs[b])) == key & -1 << band_shift(plan)


@inline
def _report_marked(size: int, plan: Plan, columns: Floats, scratch: Ints, objects: Objects, found: Found) -> None:
    """Take one bit from every mark, round after round. A loop over one mark's bits would end unpredictably."""
    keys, marks, waiting, owners = scratch[0], scratch[2], scratch[3], scratch[4]
    count, left = found.tally[PAIRS], 0
    for a in range(size):
        waiting[unsigned(left)] = a
        left += marks[a] != 0
    while left:
        turns, left = left, 0
        for turn in range(turns):
            a = waiting[turn]
            mark = marks[unsigned(a)]
            b, marks[unsigned(a)] = a + 1 + lowest_bit(mark), mark & (mark - 1)
            i, j, here = owners[unsigned(a)], owners[unsigned(b)], _meet_here(plan, columns, keys[unsigned(a)], a, b)
            count = keep_if(found, count, i, j, here & masks_agree(objects.bits, i, j))
            waiting[unsigned(left)] = a
            left += mark & (mark - 1) != 0
    found.tally[PAIRS] = count


@inline
def _finish_long_scans(
    size: int, ahead: int, plan: Plan, columns: Floats, scratch: Ints, objects: Objects, found: Found
) -> None:
    """The few scans that go beyond the windows take one entry at a time."""
    keys, ends, owners = scratch[0], scratch[1], scratch[4]
    count, band, band_pairs = found.tally[PAIRS], NONE, 0
    for a in range(size):
        b, i = a + ahead, owners[a]
        if keys[unsigned(b)] > ends[a]:
            continue
        if keys[a] >> band_shift(plan) != band:
            band, band_pairs = keys[a] >> band_shift(plan), 0
        while keys[unsigned(b)] <= ends[a]:
            if _columns_touch(columns, a, b) and masks_agree(objects.bits, i, owners[unsigned(b)]):
                count = keep_if(found, count, i, owners[unsigned(b)], _meet_here(plan, columns, keys[a], a, b))
                band_pairs += 1
            b += 1
        found.tally[BOX_TESTS] += b - a - ahead
        # Pairs that another band will report are pairs too: a pile must not be scanned to its end first.
        if max(count, band_pairs) > found.tally[LIMIT]:
            count = max(count, band_pairs)
            break
    found.tally[PAIRS] = count


@direct_kernel
def sweep_bands(
    plan: Plan, keys: Ints, ids: Ints, columns: Floats, scratch: Ints, objects: Objects, found: Found, log: Ints | None
) -> None:
    """Sweep a batch of whole bands at a time, copied into `columns` (one row a coordinate) and `scratch`."""
    row_mask, band_mask, dim = (1 << plan.row_bits) - 1, -1 << band_shift(plan), len(columns) // 2
    batch, ends, marks, owners = scratch[0], scratch[1], scratch[2], scratch[4]
    x_ends, stop = columns[dim + plan.x], 0
    while stop < len(keys):
        start, stop = stop, min(stop + BATCH, len(keys))
        while stop < len(keys) and keys[unsigned(stop)] & band_mask == keys[unsigned(stop - 1)] & band_mask:
            stop += 1
        size = stop - start
        for a in range(size):
            batch[a], marks[a] = keys[unsigned(start + a)], 0
            owners[a] = ids[unsigned(batch[a] & row_mask)]
        for column in range(2 * dim):
            for a in range(size):
                columns[column, a] = objects.boxes[unsigned(owners[a]), column]
        for a in range(size):
            ends[a] = (batch[a] & band_mask) | position_key(plan, x_ends[a]) | row_mask
        for a in range(size, size + PADDING):
            batch[a] = _END

        ahead, unfinished = 1, size
        while unfinished * WINDOW >= size and ahead + WINDOW < PADDING:
            tests, unfinished = _mark_neighbours(size, ahead, columns, scratch)
            found.tally[BOX_TESTS] += tests
            ahead += WINDOW

        if log is not None:
            for a in range(size):
                for b in range(a + 1, size):
                    if batch[b] <= ends[a]:
                        record(log, Step.TEST, owners[a], owners[b])
        _report_marked(size, plan, columns, scratch, objects, found)
        if unfinished:
            _finish_long_scans(size, ahead, plan, columns, scratch, objects, found)
        if too_many(found):
            return


class BandsPart(Part):
    """`keys` holds the sorted entries."""

    def __init__(self, boxes: Floats, ids: Ints) -> None:
        self.ids = ids
        self._lookup: Lookup | None = None
        keys = np.empty((boxes.shape[1] // 2 + 1) * len(ids) + 64, np.int64)
        for coarsening in range(KEY_BITS):  # large boxes that the sample missed can need more entries than fit
            self.plan = plan_bands(boxes, ids, coarsening)
            if (count := enter(self.plan, boxes, ids, keys)) != NONE:
                break
        self.keys = sorted_keys(keys[:count], self.plan.row_bits, key_bits(self.plan))

    def join(self, objects: Objects, found: Found, log: Ints | None) -> None:
        room = len(self.keys) if len(self.keys) < 16 * BATCH else BATCH + _longest_band(self.plan, self.keys)
        columns, scratch = np.empty((objects.boxes.shape[1], room + PADDING)), np.empty((5, room + PADDING), np.int64)
        sweep_bands(self.plan, self.keys, self.ids, columns, scratch, objects, found, log)

    def probe(self, seekers: Ints, objects: Objects, found: Found, log: Ints | None) -> None:
        if self._lookup is None:
            self._lookup = make_lookup(self.plan, self.keys, self.ids, objects.boxes)
        search_bands(seekers, self.plan, self.keys, self.ids, self._lookup, objects, found, log)


class Bands(PartedIndex):
    """A banded sweep. It measures the scene and needs no options."""

    name = "bands"

    def _new_part(self, boxes: Floats, ids: Ints) -> Part:
        return BandsPart(boxes, ids)


def few_pairs(given: ArrayLike) -> Ints | None:
    """The pairs of a small scene without filters, for which an index's bookkeeping would be a third of the time.

    None leaves a scene that is large or crowded to the index.
    """
    if not (isinstance(given, np.ndarray) and given.ndim == 2 and 2 <= len(given) <= SMALL_SCENE):
        return None
    boxes = as_boxes(given)
    found = Found(np.empty((ROOM_PER_BOX * len(boxes), 2), np.int64), np.zeros(TALLY_SIZE, np.int64))
    found.tally[LIMIT] = limit = len(found.pairs) - 1
    BandsPart(boxes, np.arange(len(boxes))).join(Objects(boxes, NO_FLAGS, NO_BITS), found, None)
    count = found.tally.item(PAIRS)
    return found.pairs[:count].copy() if count <= limit else None
