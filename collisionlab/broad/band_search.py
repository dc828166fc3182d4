"""Box queries in sorted bands that stay as they are, such as those of a level's walls."""

from typing import NamedTuple

import numpy as np

from ..boxes import Floats, Ints
from ..kernels import direct_kernel, inline
from ..kernels.log import record
from ..kernels.stack import pack, push_if, unpack, unsigned
from .aabb import AABB, EMPTY, aabb, high, low, overlaps, set_aabb, union
from .band_plan import (
    Plan,
    band_key,
    band_of,
    band_shift,
    band_span,
    key_bits,
    last_key,
    position_key,
    reference_band,
    row_of,
)
from .core.candidates import candidate, report_all
from .core.common import NONE
from .core.steps import Step
from .core.workspace import BOX_TESTS, NODE_VISITS, Workspace, too_many
from .simd import LANES, MOST_NOTES, Simd, empty_columns, list_noted, note_lanes, overlap_mask, prefetch

BATCH = 256  # So many stretches are looked up together, so that their waits for memory overlap.
FEW = 8  # Testing so few entries is quicker than skipping them.
BEGINS, ENDS = 0, 1


class Lookup(NamedTuple):
    """What a search of the sorted entries needs besides their keys."""

    boxes: Floats  # The box of each entry, stored column by column for SIMD.
    longer: Ints  # The nearest earlier entry of the band that ends later, or NONE.
    first: Ints  # For each bucket (key >> shift), the first entries that begin, and that end, in it or after it.
    shift: int
    extent: AABB  # The box around all entries. Band numbers wrap round, so a query beyond it would still find some.


class Stretches(NamedTuple):
    """One row for each band that a query touches."""

    query: Ints
    begin: Ints  # The keys between which the query lies.
    end: Ints
    first: Ints  # The entries that can overlap it.
    last: Ints


@direct_kernel
def _fill_lookup(plan: Plan, keys: Ints, ids: Ints, boxes: Floats, lookup: Lookup) -> tuple[float, ...]:
    for entry in range(len(keys)):  # The entry of a removed object may get any box.
        set_aabb(lookup.boxes, entry, aabb(boxes, max(ids[row_of(plan, keys[entry])], 0)))
    begun = ended = 0
    extent = EMPTY
    for entry in range(len(keys)):
        extent = union(extent, aabb(lookup.boxes, entry))
        band, end = band_of(plan, keys[entry]), high(lookup.boxes, entry, plan.x)
        earlier = entry - 1 if entry and band_of(plan, keys[entry - 1]) == band else NONE
        while earlier != NONE and high(lookup.boxes, earlier, plan.x) <= end:
            earlier = lookup.longer[unsigned(earlier)]
        lookup.longer[entry] = earlier
        while begun <= keys[entry] >> lookup.shift:
            lookup.first[unsigned(begun), BEGINS] = entry
            begun += 1
        while ended <= last_key(plan, band, end) >> lookup.shift:
            lookup.first[unsigned(ended), ENDS] = entry
            ended += 1
    return extent[:]


def make_lookup(plan: Plan, keys: Ints, ids: Ints, boxes: Floats) -> Lookup:
    band_bits = plan.y_bits + plan.z_bits
    bucket_bits = min(max(len(keys).bit_length() + 1, band_bits), band_bits + plan.x_bits)
    lookup = Lookup(
        boxes=empty_columns(len(keys), boxes.shape[1]),
        longer=np.empty(len(keys), np.int32),
        first=np.full(((1 << bucket_bits) + 1, 2), len(keys), np.int32),
        shift=key_bits(plan) - bucket_bits,
        extent=EMPTY,
    )
    return lookup._replace(extent=AABB(*_fill_lookup(plan, keys, ids, boxes, lookup)))


@inline
def _entries_between(begin: int, end: int, keys: Ints, lookup: Lookup) -> tuple[int, int]:
    """The first and the last entry that can overlap the stretch between two keys."""
    bucket = end >> lookup.shift
    below, above = lookup.first[unsigned(bucket), BEGINS], lookup.first[unsigned(bucket + 1), BEGINS]
    while above - below > FEW:
        halfway = (below + above) >> 1
        below, above = (halfway + 1, above) if keys[unsigned(halfway)] <= end else (below, halfway)
    return lookup.first[unsigned(begin >> lookup.shift), ENDS], above - 1


@inline
def _list_stretches(
    done: int, skip: int, rows: Ints, queries: Floats, plan: Plan, extent: AABB, stretches: Stretches, work: Workspace
) -> tuple[int, int, int]:
    """List a batch of stretches, from query `done` on, less `skip` of its bands. Returns those two and the count."""
    listed = 0
    while done < len(rows):
        i = rows[unsigned(done)]
        if not overlaps(aabb(queries, i), extent):
            done += 1
            continue
        y, y_count = band_span(queries, i, plan.y, plan.y_per_unit, plan.y_bits)
        z, z_count = band_span(queries, i, plan.z, plan.z_per_unit, plan.z_bits)
        begin, end = position_key(plan, low(queries, i, plan.x)), last_key(plan, 0, high(queries, i, plan.x))
        z_step, y_step = divmod(skip, y_count) if skip else (0, 0)
        while z_step < z_count:
            if listed == BATCH:
                return done, z_step * y_count + y_step, listed
            band, row = band_key(plan, y + y_step, z + z_step), unsigned(listed)
            record(work.log, Step.VISIT, (i, band >> band_shift(plan)))
            stretches.query[row], stretches.begin[row], stretches.end[row] = i, band | begin, band | end
            listed += 1
            y_step, z_step = (y_step + 1, z_step) if y_step + 1 < y_count else (0, z_step + 1)
        done, skip = done + 1, 0
    return done, 0, listed


@inline
def _list_occupied(count: int, stretches: Stretches, keys: Ints, lookup: Lookup, occupied: Ints) -> int:
    """Look up the entries of each stretch, and list the stretches that have any. Returns their number."""
    first, last, top = stretches.first, stretches.last, 0
    for row in range(count):
        first[row], last[row] = _entries_between(stretches.begin[row], stretches.end[row], keys, lookup)
    for row in range(count):
        top = push_if(occupied, top, row, first[row] <= last[row])
    for row in occupied[:top]:
        for column in range(lookup.boxes.shape[1]):
            prefetch(lookup.boxes[:, column], first[unsigned(row)])
        prefetch(keys, first[unsigned(row)])
    return top


@inline
def _report_hits(
    hits: Ints,
    stretches: Stretches,
    queries: Floats,
    plan: Plan,
    keys: Ints,
    ids: Ints,
    lookup: Lookup,
    work: Workspace,
) -> None:
    """Keep the pairs whose overlap begins in the band of their stretch."""
    for k, hit in enumerate(hits):
        row, entry = unpack(hit)
        i, j = stretches.query[unsigned(row)], ids[unsigned(row_of(plan, keys[unsigned(entry)]))]
        here = reference_band(plan, queries, i, lookup.boxes, entry) == band_of(plan, stretches.begin[unsigned(row)])
        hits[k] = candidate(i, j, here)
    report_all(work, hits)


@direct_kernel
def search_bands(
    rows: Ints, queries: Floats, plan: Plan, keys: Ints, ids: Ints, lookup: Lookup, simd: Simd, work: Workspace
) -> None:
    """Walk back along each stretch, eight entries at a time.

    An entry that ends too early hands on to the nearest one that ends later.
    """
    room = work.stack
    stretches = Stretches(room, room[BATCH:], room[2 * BATCH :], room[3 * BATCH :], room[4 * BATCH :])
    occupied, notes, hits = room[5 * BATCH :], room[6 * BATCH :], room[7 * BATCH :]
    done = skip = tests = 0
    while done < len(rows) and not too_many(work):
        done, skip, listed = _list_stretches(done, skip, rows, queries, plan, lookup.extent, stretches, work)
        work.counters[NODE_VISITS] += listed
        walked, count = 0, _list_occupied(listed, stretches, keys, lookup, occupied)
        while walked < count:
            noted = 0
            while walked < count and noted < MOST_NOTES:
                row = occupied[unsigned(walked)]
                i = stretches.query[unsigned(row)]
                box, begin = aabb(queries, i), low(queries, i, plan.x)
                first, entry = stretches.first[unsigned(row)], stretches.last[unsigned(row)]
                while entry >= first and noted < MOST_NOTES:
                    if entry - first > FEW and high(lookup.boxes, entry, plan.x) < begin:
                        entry = lookup.longer[unsigned(entry)]
                        continue
                    start, stop = max(entry + 1 - LANES, first), entry + 1
                    for tested in range(start, stop):
                        record(work.log, Step.TEST, (i, ids[row_of(plan, keys[tested])]))
                    tests += stop - start
                    mask = overlap_mask(box, lookup.boxes, start, stop, simd)
                    noted = note_lanes(notes, noted, pack(row, start), mask)
                    entry = start - 1
                stretches.last[unsigned(row)] = entry  # The walk goes on here if the notes have filled their list.
                walked += entry < first
            _report_hits(hits[: list_noted(notes, noted, hits)], stretches, queries, plan, keys, ids, lookup, work)
    work.counters[BOX_TESTS] += tests
