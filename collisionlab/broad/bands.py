"""A banded sweep: cut space into bands a few boxes tall (columns in 3D), and sweep along each.

A plain sweep tests a box against all others above and below it. In a band those are few, however large the
scene. A box is entered in every band it touches, and one sort orders all entries by band and then along it.
A pair may share several bands, and is reported in the one where their overlap begins.
"""

from typing import NamedTuple

import numpy as np

from ..boxes import Floats, Ints
from ..jit import inline, kernel
from .band_plan import KEY_BITS, Plan, band_shift, plan_bands
from .common import (
    BOX_TESTS,
    NODE_VISITS,
    NONE,
    PAIRS,
    Found,
    Objects,
    cell_of,
    copy_box,
    load,
    masks_agree,
    too_many,
    touches,
    unsigned,
)
from .log import Step, record
from .parts import Part, PartedIndex

BATCH = 1024  # entries or hits handled together, so that they stay in the processor's nearest cache
_END = np.iinfo(np.int64).max  # a key after all others, which ends a scan


class Lookup(NamedTuple):
    """What a search of the sorted entries needs besides their keys."""

    boxes: Floats  # one row an entry
    longer: Ints  # the nearest earlier entry of the band that ends later, or NONE
    start: Ints  # the first entry for each value of key >> shift
    shift: int


@inline
def _position(plan: Plan, x: float) -> int:
    """The middle part of a key. It never falls as x rises."""
    last = (1 << min(band_shift(plan) - plan.row_bits, 62)) - 1
    return min(int(min(max((x - plan.x_origin) * plan.x_per_unit, 0.0), 4e18)), last) << plan.row_bits


@inline
def _band(plan: Plan, y: int, z: int) -> int:
    """The high part of a key."""
    return ((y & ((1 << plan.y_bits) - 1)) << plan.z_bits | (z & ((1 << plan.z_bits) - 1))) << band_shift(
        plan
    )


@inline
def _span(box: Floats, axis: int, per_unit: float, bits: int) -> tuple[int, int]:
    """The first band that a box touches on one axis, and how many."""
    if bits == 0:
        return 0, 1
    first = cell_of(box[unsigned(axis)], per_unit)
    return first, min(cell_of(box[unsigned(len(box) // 2 + axis)], per_unit) - first + 1, 1 << bits)


@inline
def _meeting_band(plan: Plan, a: Floats, b: Floats) -> int:
    y, z = unsigned(plan.y), unsigned(plan.z)
    z_band = cell_of(max(a[z], b[z]), plan.z_per_unit) if plan.z_bits else 0
    return _band(plan, cell_of(max(a[y], b[y]), plan.y_per_unit), z_band)


@inline
def _keep(found: Found, count: int, i: int, j: int, wanted: bool) -> int:
    """Write always and count only if wanted: no branch for the processor to guess."""
    place = unsigned(min(count, len(found.pairs) - 1))
    found.pairs[place, 0], found.pairs[place, 1] = min(i, j), max(i, j)
    return count + wanted


@kernel
def enter(plan: Plan, boxes: Floats, ids: Ints, keys: Ints) -> int:
    """Write a key for every box in every band it touches. Returns their number, or NONE if they do not fit."""
    count = 0
    for row in range(len(ids)):
        box = boxes[unsigned(ids[row])]
        y, y_count = _span(box, plan.y, plan.y_per_unit, plan.y_bits)
        z, z_count = _span(box, plan.z, plan.z_per_unit, plan.z_bits)
        if count + y_count * z_count + 4 > len(keys):
            return NONE
        low_part = _position(plan, box[unsigned(plan.x)]) | row
        for z_band in range(z, z + z_count):
            # Nearly every box touches one band or two. Writing two and counting the real ones saves a guess.
            keys[unsigned(count)] = _band(plan, y, z_band) | low_part
            keys[unsigned(count + 1)] = _band(plan, y + 1, z_band) | low_part
            for step in range(2, y_count):
                keys[unsigned(count + step)] = _band(plan, y + step, z_band) | low_part
            count += y_count
    keys[count] = _END
    return count


@kernel
def _longest_band(plan: Plan, keys: Ints) -> int:
    """An upper bound, from a look at one key a batch."""
    longest = run = 0
    for entry in range(BATCH, len(keys), BATCH):
        run = run + 1 if (keys[entry] ^ keys[entry - BATCH]) >> band_shift(plan) == 0 else 0
        longest = max(longest, run)
    return (longest + 2) * BATCH


@kernel
def sweep_bands(
    plan: Plan,
    keys: Ints,
    ids: Ints,
    boxes: Floats,
    hits: Ints,
    objects: Objects,
    found: Found,
    log: Ints | None,
) -> None:
    """Sweep a batch of whole bands at a time. `boxes` and `hits` are scratch space."""
    row_mask, band_mask = (1 << plan.row_bits) - 1, -1 << band_shift(plan)
    high_x, stop = unsigned(boxes.shape[1] // 2 + plan.x), 0
    while stop < len(keys) - 1:
        start, stop = stop, min(stop + BATCH, len(keys) - 1)
        while keys[stop] & band_mask == keys[stop - 1] & band_mask:
            stop += 1
        batch, size = keys[start:], stop - start
        for a in range(size):
            copy_box(objects.boxes, ids[unsigned(batch[a] & row_mask)], boxes, a)
        hit_count = tests = 0
        for a in range(size):
            box, b = load(boxes, a), a + 1
            end = (batch[a] & band_mask) | _position(plan, boxes[a, high_x]) | row_mask
            while batch[unsigned(b)] <= end:
                record(log, Step.TEST, ids[batch[a] & row_mask], ids[batch[b] & row_mask])
                hits[unsigned(hit_count)] = a << 32 | b
                hit_count += touches(box, boxes, b)
                b += 1
            tests += b - a - 1
            if hit_count >= BATCH or a == size - 1:
                count = found.tally[PAIRS]
                for hit in hits[:hit_count]:
                    first, second = unsigned(hit >> 32), unsigned(hit & 0xFFFFFFFF)
                    i, j = ids[unsigned(batch[first] & row_mask)], ids[unsigned(batch[second] & row_mask)]
                    here = _meeting_band(plan, boxes[first], boxes[second]) == batch[first] & band_mask
                    count = _keep(found, count, i, j, here & masks_agree(objects.bits, i, j))
                found.tally[PAIRS], hit_count = count, 0
                if too_many(found):
                    return
        found.tally[BOX_TESTS] += tests


@kernel
def _fill_lookup(plan: Plan, keys: Ints, ids: Ints, boxes: Floats, lookup: Lookup) -> None:
    high_x, bucket = boxes.shape[1] // 2 + plan.x, 0
    for entry in range(len(keys) - 1):
        copy_box(boxes, ids[keys[entry] & ((1 << plan.row_bits) - 1)], lookup.boxes, entry)
        earlier = entry - 1 if entry and (keys[entry] ^ keys[entry - 1]) >> band_shift(plan) == 0 else NONE
        while earlier != NONE and lookup.boxes[earlier, high_x] <= lookup.boxes[entry, high_x]:
            earlier = lookup.longer[earlier]
        lookup.longer[entry] = earlier
        while bucket <= keys[entry] >> lookup.shift:
            lookup.start[bucket] = entry
            bucket += 1
    for empty in range(bucket, len(lookup.start)):
        lookup.start[empty] = len(keys) - 1


@inline
def _last_entry_up_to(key: int, keys: Ints, lookup: Lookup) -> int:
    bucket = key >> lookup.shift
    low, high = lookup.start[unsigned(bucket)], lookup.start[unsigned(bucket + 1)]
    while low < high:
        halfway = (low + high) >> 1
        low, high = (halfway + 1, high) if keys[unsigned(halfway)] <= key else (low, halfway)
    return low - 1


@kernel
def search_bands(
    seekers: Ints,
    plan: Plan,
    keys: Ints,
    ids: Ints,
    lookup: Lookup,
    objects: Objects,
    found: Found,
    log: Ints | None,
) -> None:
    """In each band of a seeker, start at the last box that begins before its end, and walk back.

    A box that ends too early hands on to the nearest one that ends later, so long boxes are never missed.
    """
    row_mask, high_x = (1 << plan.row_bits) - 1, unsigned(objects.boxes.shape[1] // 2 + plan.x)
    count, tests, visits = found.tally[PAIRS], 0, 0
    for i in seekers:
        seeker, box = objects.boxes[unsigned(i)], load(objects.boxes, i)
        y, y_count = _span(seeker, plan.y, plan.y_per_unit, plan.y_bits)
        z, z_count = _span(seeker, plan.z, plan.z_per_unit, plan.z_bits)
        begin, end = seeker[unsigned(plan.x)], _position(plan, seeker[high_x]) | row_mask
        visits += y_count * z_count
        for z_band in range(z, z + z_count):
            for y_band in range(y, y + y_count):
                band = _band(plan, y_band, z_band)
                record(log, Step.VISIT, i, band >> band_shift(plan))
                first, entry = (
                    lookup.start[unsigned(band >> lookup.shift)],
                    _last_entry_up_to(band | end, keys, lookup),
                )
                while entry >= first:
                    other = lookup.boxes[unsigned(entry)]
                    if other[high_x] < begin:
                        entry = lookup.longer[unsigned(entry)]
                        continue
                    j = ids[unsigned(keys[unsigned(entry)] & row_mask)]
                    tests += 1
                    record(log, Step.TEST, i, j)
                    wanted = touches(box, lookup.boxes, entry) & (_meeting_band(plan, seeker, other) == band)
                    count = _keep(found, count, i, j, wanted & (j != NONE) & masks_agree(objects.bits, i, j))
                    entry -= 1
        found.tally[PAIRS] = count
        if too_many(found):
            break
    found.tally[BOX_TESTS] += tests
    found.tally[NODE_VISITS] += visits


class BandsPart(Part):
    """`keys` holds the sorted entries, and one more key that ends them."""

    def __init__(self, boxes: Floats, ids: Ints) -> None:
        self.ids = ids
        self._lookup: Lookup | None = None
        keys = np.empty((boxes.shape[1] // 2 + 1) * len(ids) + 64, np.int64)
        for coarsening in range(
            KEY_BITS
        ):  # large boxes that the sample missed can need more entries than fit
            self.plan = plan_bands(boxes, ids, coarsening)
            if (count := enter(self.plan, boxes, ids, keys)) != NONE:
                break
        self.keys = keys[: count + 1]
        self.keys.sort()

    def join(self, objects: Objects, found: Found, log: Ints | None) -> None:
        room = len(self.keys) if len(self.keys) < 16 * BATCH else BATCH + _longest_band(self.plan, self.keys)
        boxes, hits = np.empty((room, objects.boxes.shape[1])), np.empty(room + BATCH, np.int64)
        sweep_bands(self.plan, self.keys, self.ids, boxes, hits, objects, found, log)

    def probe(self, seekers: Ints, objects: Objects, found: Found, log: Ints | None) -> None:
        if self._lookup is None:
            entries, plan = len(self.keys), self.plan
            bits = max(entries.bit_length() + 1, plan.y_bits + plan.z_bits)
            lookup = Lookup(
                np.empty((entries, objects.boxes.shape[1])),
                np.empty(entries, np.int32),
                np.empty((1 << bits) + 1, np.int32),
                KEY_BITS - bits,
            )
            _fill_lookup(plan, self.keys, self.ids, objects.boxes, lookup)
            self._lookup = lookup
        search_bands(seekers, self.plan, self.keys, self.ids, self._lookup, objects, found, log)


class Bands(PartedIndex):
    """A banded sweep. It measures the scene and needs no options."""

    name = "bands"

    def _new_part(self, boxes: Floats, ids: Ints) -> Part:
        return BandsPart(boxes, ids)
