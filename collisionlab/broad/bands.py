"""A banded sweep: cut space into bands a few boxes tall (columns in 3D), and sweep and prune along each.

A plain sweep tests a box against all others above and below it. In a band those are few, however large the
scene. A box is entered in every band it touches, and one sort orders all entries by band and then along it.
A pair may share several bands, and is reported in the one where their overlap begins. Databases know this as the
partition-based spatial merge join (Patel and DeWitt 1996), with reference points (Dittrich and Seeger 2000).
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from ..arguments import switch
from ..boxes import Floats, Ints
from ..kernels import direct_kernel, inline
from ..kernels.stack import pack, push_if, unpack, unsigned
from .aabb import aabb, dimension, low, overlaps_row, set_aabb
from .band_plan import (
    Plan,
    band_key,
    band_of,
    band_span,
    key_bits,
    last_key,
    plan_bands,
    position_key,
    reference_band,
    row_of,
)
from .band_search import Lookup, make_lookup, search_bands
from .core.common import NONE
from .core.filters import allowed
from .core.partitions import Partition, PartitionedIndex
from .core.steps import record_tests
from .core.structure import BandLayout, Layout
from .core.tasks import over_range, over_rows, run_in_parallel
from .core.workspace import BOX_TESTS, LIMIT, PAIRS, Task, Workspace, keep_if, too_many
from .simd import LANES, Simd, at_most, call_with_simd, empty_columns, lane_count, overlap_lanes, push_lanes
from .sorting import KEYS_PER_WORKER, sorted_keys

BATCH = 256  # entries handled together, so that they stay in the nearest cache. The stack holds eight hits for each
_END = np.iinfo(np.int64).max  # a key after all others, which ends a scan


class Batch(NamedTuple):
    """A copy of some entries, and of all that their scans reach."""

    boxes: Floats  # column by column, for SIMD
    ids: Ints
    keys: Ints
    ends: Ints  # the last key of each entry's scan
    marks: Ints  # bit k says that an entry overlaps the one k + 1 rows on
    waiting: Ints  # a list of entries


@direct_kernel
def enter(start: int, stop: int, plan: Plan, boxes: Floats, ids: Ints, keys: Ints) -> int:
    """Write a key for every box in every band it touches. Returns their number, or NONE if they do not fit."""
    count = 0
    for row in range(start, stop):
        i = ids[unsigned(row)]
        y, y_count = band_span(boxes, i, plan.y, plan.y_per_unit, plan.y_bits)
        z, z_count = band_span(boxes, i, plan.z, plan.z_per_unit, plan.z_bits)
        if count + y_count * z_count + 4 > len(keys):
            return NONE
        low_part = position_key(plan, low(boxes, i, plan.x)) | row
        for z_band in range(z, z + z_count):
            # Nearly every box touches one band or two. Writing two and counting the real ones saves a branch.
            keys[unsigned(count)] = band_key(plan, y, z_band) | low_part
            keys[unsigned(count + 1)] = band_key(plan, y + 1, z_band) | low_part
            for step in range(2, y_count):
                keys[unsigned(count + step)] = band_key(plan, y + step, z_band) | low_part
            count += y_count
    return count


@direct_kernel
def _longest_band(plan: Plan, keys: Ints) -> int:
    """An upper bound, from a look at one key a batch."""
    longest = run = 0
    for entry in range(BATCH, len(keys), BATCH):
        run = run + 1 if band_of(plan, keys[entry]) == band_of(plan, keys[entry - BATCH]) else 0
        longest = max(longest, run)
    return (longest + 2) * BATCH


@inline
def _fill(batch: Batch, size: int, plan: Plan, keys: Ints, ids: Ints, boxes: Floats) -> None:
    """Short loops, so that the processor fetches many scattered boxes at once."""
    for a in range(size):
        batch.keys[a] = keys[a]
        batch.ids[a] = ids[unsigned(row_of(plan, keys[a]))]
    for column in range(boxes.shape[1]):
        for a in range(size):
            batch.boxes[a, column] = boxes[unsigned(batch.ids[a]), column]
    x_ends, farthest = batch.boxes[:, dimension(boxes) + plan.x], 0
    for a in range(size):
        batch.ends[a] = last_key(plan, band_of(plan, batch.keys[a]), x_ends[a])
    for a in range(size):
        farthest = max(farthest, batch.ends[a])
    b = size
    while b < len(keys) and keys[b] <= farthest:
        batch.keys[b] = keys[b]
        batch.ids[b] = ids[row_of(plan, keys[b])]
        set_aabb(batch.boxes, b, aabb(boxes, batch.ids[b]))
        b += 1
    for spare in range(2 * LANES):
        batch.keys[b + spare] = _END


@inline
def _report_hits(hits: Ints, plan: Plan, batch: Batch, work: Workspace) -> int:
    """Keep the pairs whose overlap begins in this band. Returns how many pairs there are, kept or not."""
    found, pairs = work.counters[PAIRS], 0
    for hit in hits:
        a, b = unpack(hit)
        i, j = batch.ids[unsigned(a)], batch.ids[unsigned(b)]
        here = reference_band(plan, batch.boxes, a, batch.boxes, b) == band_of(plan, batch.keys[unsigned(a)])
        is_pair = allowed(work.filters, i, j)
        found = keep_if(work, found, i, j, here & is_pair)
        pairs += is_pair
    work.counters[PAIRS] = found
    return pairs


@inline
def _test_eight(batch: Batch, a: int, b: int, simd: Simd, work: Workspace) -> tuple[int, int]:
    """Test entry a against up to eight from b on, as far as its scan goes. Returns their number, and a bit a hit."""
    box, end = aabb(batch.boxes, a), batch.ends[unsigned(a)]
    if simd is None:
        tests = hits = 0
        while tests < LANES and batch.keys[unsigned(b + tests)] <= end:
            hits |= int(overlaps_row(box, batch.boxes, b + tests)) << tests
            tests += 1
    else:
        within = at_most(batch.keys, b, end)
        tests, hits = lane_count(within), within & overlap_lanes(box, batch.boxes, b)
    record_tests(work.log, batch.ids[a], batch.ids, b, b + tests)
    return tests, hits


@inline
def _mark_next_eight(batch: Batch, size: int, simd: Simd, work: Workspace) -> None:
    """Test each entry against the eight after it, where most scans end. The compiler makes SIMD of these loops."""
    keys, ends, marks, tests = batch.keys, batch.ends, batch.marks, 0
    if simd is None:
        for a in range(size):
            tested, marks[a] = _test_eight(batch, a, a + 1, simd, work)
            tests += tested
        work.counters[BOX_TESTS] += tests
        return
    for a in range(size):
        within = 0
        for lane in range(LANES):
            within += keys[unsigned(a + 1 + lane)] <= ends[a]
        record_tests(work.log, batch.ids[a], batch.ids, a + 1, a + 1 + within)
        marks[a] = (1 << within) - 1
        tests += within
    work.counters[BOX_TESTS] += tests
    dim = dimension(batch.boxes)
    for axis in range(dim):
        lows, highs = batch.boxes[:, axis], batch.boxes[:, dim + axis]
        for a in range(size):
            overlaps = 0
            for lane in range(LANES):
                b = unsigned(a + 1 + lane)
                overlaps |= int((lows[a] <= highs[b]) & (lows[b] <= highs[a])) << lane
            marks[a] &= overlaps


@inline
def _push_marked(batch: Batch, size: int, stack: Ints) -> int:
    """Push the marked pairs. Returns the new top."""
    count = top = 0
    for a in range(size):
        count = push_if(batch.waiting, count, a, batch.marks[a] != 0)
    for a in batch.waiting[:count]:
        top = push_lanes(stack, top, pack(a, a + 1), batch.marks[unsigned(a)])
    return top


@inline
def _list_long_scans(batch: Batch, size: int) -> int:
    count = 0
    for a in range(size):
        count = push_if(batch.waiting, count, a, batch.keys[unsigned(a + 1 + LANES)] <= batch.ends[a])
    return count


@inline
def _scan_on(
    batch: Batch, done: int, count: int, ahead: int, top: int, simd: Simd, work: Workspace
) -> tuple[int, int, int]:
    """Go on with the long scans, eight tests at a time, until the stack is full.

    Scan number `done` goes on so many entries `ahead`. Returns those two for the next time, and the new top.
    """
    tests = 0
    while done < count and top + LANES <= len(work.stack):
        a = batch.waiting[unsigned(done)]
        tested = LANES
        while tested == LANES and top + LANES <= len(work.stack):
            tested, hits = _test_eight(batch, a, a + ahead, simd, work)
            tests += tested
            top = push_lanes(work.stack, top, pack(a, a + ahead), hits)
            ahead += LANES
        if tested < LANES:
            done, ahead = done + 1, 1 + LANES
    work.counters[BOX_TESTS] += tests
    return done, ahead, top


@direct_kernel
def sweep_bands(
    start: int, stop: int, plan: Plan, keys: Ints, ids: Ints, boxes: Floats, batch: Batch, simd: Simd, work: Workspace
) -> None:
    band, pairs_in_band = NONE, 0
    for first in range(start, stop, BATCH):
        size = min(BATCH, stop - first)
        _fill(batch, size, plan, keys[first:], ids, boxes)
        if band_of(plan, batch.keys[size - 1]) != band:
            band, pairs_in_band = band_of(plan, batch.keys[size - 1]), -BATCH * BATCH  # less those of earlier bands
        _mark_next_eight(batch, size, simd, work)
        top = _push_marked(batch, size, work.stack)
        long_scans = _list_long_scans(batch, size)
        done, ahead = 0, 1 + LANES
        while top or done < long_scans:
            done, ahead, top = _scan_on(batch, done, long_scans, ahead, top, simd, work)
            pairs_in_band += _report_hits(work.stack[:top], plan, batch, work)
            top = 0
            if pairs_in_band > work.counters[LIMIT]:  # or a pile that a later band reports would be scanned to its end
                work.counters[PAIRS] = pairs_in_band
            if too_many(work):
                return


class BandPartition(Partition):
    """`keys` holds the sorted entries."""

    simd = True

    def __init__(self, ids: Ints, plan: Plan, keys: Ints) -> None:
        self.ids, self.plan, self.keys = ids, plan, keys
        self._lookup: Lookup | None = None

    def _sweep(self, start: int, stop: int, room: int, boxes: Floats, work: Workspace) -> None:
        rows = np.empty((5, room + 2 * LANES), np.int64)
        batch = Batch(empty_columns(room, boxes.shape[1]), rows[0], rows[1], rows[2], rows[3], rows[4])
        call_with_simd(sweep_bands, self.simd, work, start, stop, self.plan, self.keys, self.ids, boxes, batch)

    def join(self, boxes: Floats) -> list[Task]:
        count = len(self.keys)
        room = count if count < 16 * BATCH else BATCH + _longest_band(self.plan, self.keys)
        return over_range(self._sweep, count, room, boxes, quick=True)

    def probe(self, rows: Ints, queries: Floats, boxes: Floats) -> list[Task]:
        if self._lookup is None:
            self._lookup = make_lookup(self.plan, self.keys, self.ids, boxes)
        return over_rows(search_bands, rows, queries, self.plan, self.keys, self.ids, self._lookup, quick=True)

    def layouts(self, boxes: Floats) -> list[Layout]:
        plan = self.plan
        cuts = (plan.y, plan.y_per_unit, plan.y_bits), (plan.z, plan.z_per_unit, plan.z_bits)
        cut_axes = tuple((axis, per_unit) for axis, per_unit, bits in cuts if bits)
        entries = self.ids[self.keys & ((1 << plan.row_bits) - 1)]
        return [BandLayout(self.ids[self.ids != NONE], plan.x, cut_axes, entries[entries != NONE])]


def _enter_on_threads(plan: Plan, boxes: Floats, ids: Ints, keys: Ints, workers: int) -> int:
    """Each thread fills a share of `keys`. NONE if there is too little to share, or if a share overflows."""
    workers = min(workers, len(ids) // KEYS_PER_WORKER)
    if workers < 2:
        return NONE
    shares, rows = np.array_split(keys, workers), [len(ids) * k // workers for k in range(workers + 1)]
    calls = [partial(enter, rows[k], rows[k + 1], plan, boxes, ids, share) for k, share in enumerate(shares)]
    counts, total = run_in_parallel(calls, workers), 0
    if NONE in counts:
        return NONE
    for share, count in zip(shares, counts, strict=True):
        keys[total : total + count] = share[:count]
        total += count
    return total


def fill_bands(plan: Plan, boxes: Floats, ids: Ints, workers: int = 1) -> BandPartition | None:
    """None if the boxes touch too many bands."""
    keys = np.empty((dimension(boxes) + 1) * len(ids) + 64, np.int64)
    count = _enter_on_threads(plan, boxes, ids, keys, workers) if workers > 1 else NONE
    if count == NONE and (count := enter(0, len(ids), plan, boxes, ids, keys)) == NONE:
        return None
    return BandPartition(ids, plan, sorted_keys(keys[:count], plan.row_bits, key_bits(plan), workers))


class Bands(PartitionedIndex):
    """A banded sweep. It measures the scene to choose its bands.

    simd: False makes the same box tests one at a time.
    """

    name = "bands"

    def _configure(self, simd: bool = True) -> None:
        self._simd = switch("simd", simd)

    def _new_partition(self, boxes: Floats, ids: Ints) -> Partition:
        coarsening = 0  # large boxes that the plan's sample missed can need taller bands
        while not (bands := fill_bands(plan_bands(boxes, ids, coarsening), boxes, ids, self._workers)):
            coarsening += 1
        bands.simd = self._simd
        return bands
