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
from ..kernels.stack import pack, unpack, unsigned
from .aabb import AABB, aabb, dimension, low, set_aabb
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
from .core.candidates import candidate, report_all
from .core.common import NONE
from .core.partitions import Partition, PartitionedIndex
from .core.steps import record_tests
from .core.structure import BandLayout, Layout
from .core.tasks import over_range, over_rows, run_in_parallel
from .core.workspace import BOX_TESTS, LIMIT, PAIRS, Task, Workspace, too_many
from .simd import LANES, Simd, at_most, empty_columns, kernel_for, lane_count, overlap_lanes, overlap_mask, push_lanes
from .sorting import KEYS_PER_WORKER, sorted_keys

BATCH = 256  # So many entries are handled together, so that they stay in the processor's nearest cache.
_END = np.iinfo(np.int64).max  # This key comes after all others, so it ends a scan.


class Batch(NamedTuple):
    """A copy of some entries, and of all that their scans reach."""

    boxes: Floats  # They are stored column by column, for SIMD.
    ids: Ints
    keys: Ints
    ends: Ints  # The last key of each entry's scan.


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
    for spare in range(LANES):
        batch.keys[b + spare] = _END


@inline
def _report_hits(hits: Ints, plan: Plan, batch: Batch, work: Workspace) -> int:
    """Keep the pairs whose overlap begins in this band. Returns how many pairs there are at least, kept or not."""
    for k, hit in enumerate(hits):
        a, b = unpack(hit)
        here = reference_band(plan, batch.boxes, a, batch.boxes, b) == band_of(plan, batch.keys[unsigned(a)])
        hits[k] = candidate(batch.ids[unsigned(a)], batch.ids[unsigned(b)], here)
    return len(hits) - report_all(work, hits)


@inline
def _test_eight(batch: Batch, box: AABB, end: int, b: int, simd: Simd) -> tuple[int, int]:
    """Test a box against up to eight entries from b on, up to the key `end`. Returns their number, and a bit a hit."""
    if simd is None:
        tests = 0
        while tests < LANES and batch.keys[unsigned(b + tests)] <= end:
            tests += 1
        return tests, overlap_mask(box, batch.boxes, b, b + tests, simd)
    within = at_most(batch.keys, b, end)
    return lane_count(within), within & overlap_lanes(box, batch.boxes, b)


@inline
def _scan(batch: Batch, size: int, a: int, b: int, simd: Simd, work: Workspace) -> tuple[int, int, int]:
    """Each entry from a on scans those after it, and lists its hits on the stack, until that is full.

    The scan of entry a goes on at entry b. Returns a and b for the next call, and the number of hits.
    """
    top = tests = 0
    while a < size and top + LANES <= len(work.stack):
        box, end, tested = aabb(batch.boxes, a), batch.ends[unsigned(a)], LANES
        while tested == LANES and top + LANES <= len(work.stack):
            tested, hits = _test_eight(batch, box, end, b, simd)
            record_tests(work.log, batch.ids[a], batch.ids, b, b + tested)
            top = push_lanes(work.stack, top, pack(a, b), hits)
            tests += tested
            b += LANES
        if tested < LANES:
            a, b = a + 1, a + 2
    work.counters[BOX_TESTS] += tests
    return a, b, top


@direct_kernel
def sweep_bands(
    start: int, stop: int, plan: Plan, keys: Ints, ids: Ints, boxes: Floats, batch: Batch, simd: Simd, work: Workspace
) -> None:
    """Sweep the entries from `start` to `stop`, one batch at a time."""
    band, pairs_in_band = NONE, 0
    for first in range(start, stop, BATCH):
        size = min(BATCH, stop - first)
        _fill(batch, size, plan, keys[first:], ids, boxes)
        if band_of(plan, batch.keys[size - 1]) != band:
            # The count starts below zero, because this batch may also hold pairs of earlier bands.
            band, pairs_in_band = band_of(plan, batch.keys[size - 1]), -BATCH * BATCH
        a, b = 0, 1
        while a < size:
            a, b, hit_count = _scan(batch, size, a, b, simd, work)
            pairs_in_band += _report_hits(work.stack[:hit_count], plan, batch, work)
            # A pile that is too large must be refused at once, even if another band is the one to report it.
            if pairs_in_band > work.counters[LIMIT]:
                work.counters[PAIRS] = pairs_in_band
            if too_many(work):
                return


class BandPartition(Partition):
    """`keys` holds the sorted entries."""

    simd: Simd = True

    def __init__(self, ids: Ints, plan: Plan, keys: Ints) -> None:
        self.ids, self.plan, self.keys = ids, plan, keys
        self._lookup: Lookup | None = None

    def _sweep(self, start: int, stop: int, room: int, boxes: Floats, work: Workspace) -> None:
        rows = np.empty((3, room + LANES), np.int64)
        batch = Batch(empty_columns(room, boxes.shape[1]), rows[0], rows[1], rows[2])
        kernel_for(self.simd, sweep_bands)(start, stop, self.plan, self.keys, self.ids, boxes, batch, self.simd, work)

    def join(self, boxes: Floats) -> list[Task]:
        count = len(self.keys)
        room = count if count < 16 * BATCH else BATCH + _longest_band(self.plan, self.keys)
        return over_range(self._sweep, count, room, boxes, quick=True)

    def probe(self, rows: Ints, queries: Floats, boxes: Floats) -> list[Task]:
        if self._lookup is None:
            self._lookup = make_lookup(self.plan, self.keys, self.ids, boxes)
        search = kernel_for(self.simd, search_bands)
        return over_rows(search, rows, queries, self.plan, self.keys, self.ids, self._lookup, self.simd, quick=True)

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
        self._simd = switch("simd", simd) or None

    def _new_partition(self, boxes: Floats, ids: Ints) -> Partition:
        coarsening = 0  # Large boxes that the plan's sample missed can need taller bands.
        while not (bands := fill_bands(plan_bands(boxes, ids, coarsening), boxes, ids, self._workers)):
            coarsening += 1
        bands.simd = self._simd
        return bands
