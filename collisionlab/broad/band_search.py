"""Finding a box's neighbours in sorted bands that stay as they are, such as the passive part of a level."""

from typing import NamedTuple

import numpy as np

from ..boxes import Floats, Ints
from ..jit import direct_kernel, inline, kernel
from .band_plan import Plan, band_at, band_key, band_shift, band_span, key_bits, position_key
from .common import (
    BOX_TESTS,
    NODE_VISITS,
    NONE,
    PAIRS,
    Found,
    Objects,
    copy_box,
    keep_if,
    load,
    masks_agree,
    too_many,
    touches,
    unsigned,
)
from .log import Step, record

BATCH = 256  # stretches looked up together, so that their waits for memory overlap
FEW = 8  # this many entries are quicker tested than skipped
BEGINS, ENDS = 0, 1


class Lookup(NamedTuple):
    """What a search of the sorted entries needs besides their keys."""

    boxes: Floats  # one row an entry
    longer: Ints  # the nearest earlier entry of the band that ends later, or NONE
    first: Ints  # for each bucket (key >> shift), the first entry to begin and the first to end, in or after it
    shift: int
    stretches: Ints  # scratch rows of seeker, first key, last key, first entry, last entry


@kernel
def _fill_lookup(plan: Plan, keys: Ints, ids: Ints, boxes: Floats, lookup: Lookup) -> None:
    high_x, band_mask = boxes.shape[1] // 2 + plan.x, -1 << band_shift(plan)
    begun = ended = 0
    for entry in range(len(keys)):
        copy_box(boxes, ids[keys[entry] & ((1 << plan.row_bits) - 1)], lookup.boxes, entry)
        band, end = keys[entry] & band_mask, lookup.boxes[entry, high_x]
        earlier = entry - 1 if entry and keys[entry - 1] & band_mask == band else NONE
        while earlier != NONE and lookup.boxes[earlier, high_x] <= end:
            earlier = lookup.longer[earlier]
        lookup.longer[entry] = earlier
        while begun <= keys[entry] >> lookup.shift:
            lookup.first[begun, BEGINS], begun = entry, begun + 1
        while ended <= (band | position_key(plan, end)) >> lookup.shift:
            lookup.first[ended, ENDS], ended = entry, ended + 1


def make_lookup(plan: Plan, keys: Ints, ids: Ints, boxes: Floats) -> Lookup:
    band_bits = plan.y_bits + plan.z_bits
    bucket_bits = min(max(len(keys).bit_length() + 1, band_bits), band_bits + plan.x_bits)
    lookup = Lookup(
        boxes=np.empty((len(keys), boxes.shape[1])),
        longer=np.empty(len(keys), np.int32),
        first=np.full(((1 << bucket_bits) + 1, 2), len(keys), np.int32),
        shift=key_bits(plan) - bucket_bits,
        stretches=np.empty((BATCH + (1 << band_bits), 5), np.int64),
    )
    _fill_lookup(plan, keys, ids, boxes, lookup)
    return lookup


@inline
def _entries_between(begin: int, end: int, keys: Ints, lookup: Lookup) -> tuple[int, int]:
    """The first and the last entry that can overlap the stretch between two keys."""
    bucket = end >> lookup.shift
    low, high = lookup.first[unsigned(bucket), BEGINS], lookup.first[unsigned(bucket + 1), BEGINS]
    while high - low > FEW:
        halfway = (low + high) >> 1
        low, high = (halfway + 1, high) if keys[unsigned(halfway)] <= end else (low, halfway)
    return lookup.first[unsigned(begin >> lookup.shift), ENDS], high - 1


@inline
def _walk_back(
    i: int,
    band: int,
    first: int,
    entry: int,
    plan: Plan,
    keys: Ints,
    ids: Ints,
    lookup: Lookup,
    objects: Objects,
    found: Found,
    log: Ints | None,
) -> None:
    """Test a seeker against a band's entries. One that ends too early hands on to the nearest that ends later."""
    seeker, box, count, tests = objects.boxes[unsigned(i)], load(objects.boxes, i), found.tally[PAIRS], 0
    x, y, z, high_x = unsigned(plan.x), unsigned(plan.y), unsigned(plan.z), unsigned(len(seeker) // 2 + plan.x)
    while entry >= first:
        other = lookup.boxes[unsigned(entry)]
        if entry - first > FEW and other[high_x] < seeker[x]:
            entry = lookup.longer[unsigned(entry)]
            continue
        tests += 1
        record(log, Step.TEST, i, ids[keys[entry] & ((1 << plan.row_bits) - 1)])
        if touches(box, lookup.boxes, entry):
            j = ids[unsigned(keys[unsigned(entry)] & ((1 << plan.row_bits) - 1))]
            here = band_at(plan, max(seeker[y], other[y]), max(seeker[z], other[z])) == band
            count = keep_if(found, count, i, j, here & (j != NONE) & masks_agree(objects.bits, i, j))
        entry -= 1
    found.tally[PAIRS] = count
    found.tally[BOX_TESTS] += tests


@direct_kernel
def search_bands(
    seekers: Ints, plan: Plan, keys: Ints, ids: Ints, lookup: Lookup, objects: Objects, found: Found, log: Ints | None
) -> None:
    """Note where the seekers' bands hold anything near them, then walk those stretches, a batch at a time."""
    low_x, high_x = unsigned(plan.x), unsigned(objects.boxes.shape[1] // 2 + plan.x)
    stretches, done = lookup.stretches, 0
    while done < len(seekers) and not too_many(found):
        noted = 0
        while done < len(seekers) and noted < BATCH:
            i, done = seekers[unsigned(done)], done + 1
            seeker = objects.boxes[unsigned(i)]
            y, y_count = band_span(seeker, plan.y, plan.y_per_unit, plan.y_bits)
            z, z_count = band_span(seeker, plan.z, plan.z_per_unit, plan.z_bits)
            begin, end = (
                position_key(plan, seeker[low_x]),
                position_key(plan, seeker[high_x]) | ((1 << plan.row_bits) - 1),
            )
            for z_band in range(z, z + z_count):
                for y_band in range(y, y + y_count):
                    stretch, band = stretches[unsigned(noted)], band_key(plan, y_band, z_band)
                    stretch[0], stretch[1], stretch[2] = i, band | begin, band | end
                    record(log, Step.VISIT, i, band >> band_shift(plan))
                    noted += 1
        found.tally[NODE_VISITS] += noted
        occupied = 0
        for place in range(noted):
            i, begin, end = stretches[place, 0], stretches[place, 1], stretches[place, 2]
            first, last = _entries_between(begin, end, keys, lookup)
            kept = stretches[unsigned(occupied)]  # written always, and kept only if it holds an entry
            kept[0], kept[1], kept[3], kept[4] = i, begin, first, last
            occupied += first <= last
        for place in range(occupied):
            stretch = stretches[place]
            band = stretch[1] & -1 << band_shift(plan)
            _walk_back(stretch[0], band, stretch[3], stretch[4], plan, keys, ids, lookup, objects, found, log)
            if too_many(found):
                return
