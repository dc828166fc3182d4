"""Sweep and prune: sort the boxes along one axis, and test only those that overlap on it.

Active and passive objects have a list each, so two passive objects never meet. Little changes from one frame
to the next, so an insertion sort repairs a list in about one pass.
"""

import numpy as np

from ..arguments import switch, whole_number
from ..boxes import Floats, Ints, corners
from ..jit import direct_kernel, inline
from .base import Index
from .common import BOX_TESTS, PASSIVE, REBUILDS, Found, Objects, gather, load, report, too_many, touches, unsigned
from .endpoints import EndpointList, intersect_axes
from .log import Step, record
from .sampling import sample
from .sorting import insertion_sort, sorted_order
from .store import NO_IDS


@inline
def _scan(
    i: int, start: int, ids: Ints, boxes: Floats, axis: int, objects: Objects, found: Found, log: Ints | None
) -> None:
    """Test object i against a sorted list from `start`, until a box begins beyond the end of i."""
    box, end = load(objects.boxes, i), objects.boxes[i, boxes.shape[1] // 2 + axis]
    record(log, Step.OPEN, i, axis)
    place = start
    while place < len(ids) and boxes[unsigned(place), unsigned(axis)] <= end:
        record(log, Step.TEST, i, ids[place])
        if touches(box, boxes, place):
            report(objects, found, i, ids[place])
        place += 1
    found.tally[BOX_TESTS] += place - start


@direct_kernel
def sweep_within(ids: Ints, boxes: Floats, axis: int, objects: Objects, found: Found, log: Ints | None) -> None:
    for place in range(len(ids)):
        _scan(ids[place], place + 1, ids, boxes, axis, objects, found, log)
        if too_many(found):
            return


@direct_kernel
def sweep_between(
    ids: Ints,
    boxes: Floats,
    other_ids: Ints,
    other_boxes: Floats,
    axis: int,
    objects: Objects,
    found: Found,
    log: Ints | None,
) -> None:
    """Walk two sorted lists in step. Whichever box begins first scans the other list."""
    place, other, high = 0, 0, boxes.shape[1] // 2 + axis
    while place < len(ids) and other < len(other_ids) and not too_many(found):
        begin = boxes[place, axis]
        if begin <= other_boxes[other, axis]:
            _scan(ids[place], other, other_ids, other_boxes, axis, objects, found, log)
            place += 1
        else:
            if begin <= other_boxes[other, high]:
                _scan(other_ids[other], place, ids, boxes, axis, objects, found, log)
            other += 1


def best_axis(boxes: Floats, ids: Ints) -> int:
    """The axis on which the fewest boxes of a sample overlap."""
    low, high = corners(sample(boxes, ids))
    overlaps = [np.searchsorted(np.sort(lows), highs, "right").sum() for lows, highs in zip(low.T, high.T, strict=True)]
    return int(np.argmin(overlaps))


class SortedList:
    """Objects in the order of their low ends on one axis, with a copy of their boxes in that order."""

    def __init__(self, boxes: Floats, ids: Ints, axis: int) -> None:
        self.axis = axis
        self._hold(boxes, ids[sorted_order(boxes[ids, axis])])

    def _hold(self, boxes: Floats, ids: Ints) -> None:
        self.ids, self.boxes = ids, np.empty((len(ids), boxes.shape[1]))
        gather(boxes, ids, self.boxes)

    def repair(self, boxes: Floats, members: Ints | None, tally: Ints, log: Ints | None) -> bool:
        """Follow moves, and a new set of `members` if there is one. False if too much has changed."""
        ids, newcomers = self.ids, NO_IDS
        if members is not None:
            ids, newcomers = ids[np.isin(ids, members)], members[~np.isin(members, ids)]
        lows = boxes[:, self.axis][ids]
        if len(newcomers) > len(ids) or not insertion_sort(lows, ids, tally, log):
            return False
        if len(newcomers):
            added = SortedList(boxes, newcomers, self.axis)
            ids = np.insert(ids, np.searchsorted(lows, added.boxes[:, self.axis]), added.ids)
        self._hold(boxes, ids)
        return True


class Sweep(Index):
    """Sweep and prune.

    axis: 0, 1 or 2; by default the one with the least overlap.
    naive: sort anew each frame, on x unless `axis` is given, and look at passive pairs too.
    textbook: keep an endpoint list for every axis, and intersect their candidates.
    """

    name = "sweep"

    def _configure(self, axis: int | None = None, naive: bool = False, textbook: bool = False) -> None:
        naive, self._textbook = switch("naive", naive), switch("textbook", textbook)
        if self._textbook and (naive or axis is not None):
            raise ValueError("textbook=True sweeps every axis, so it goes with neither axis nor naive")
        self._fixed_axis = 0 if naive else None
        if axis is not None:
            self._fixed_axis = whole_number("axis", axis, 0, self._store.dim - 1)
        self._keeps_order = not naive
        self._skips_passive_pairs = not (naive or self._textbook)

    def _groups(self) -> list[Ints]:
        store = self._store
        return [store.active, store.with_activity(PASSIVE)] if self._skips_passive_pairs else [store.taking_part()]

    def _choose_axis(self) -> int:
        self._tests_at_choice: int | None = None
        if self._fixed_axis is not None:
            return self._fixed_axis
        return best_axis(self._store.objects.boxes, self._store.taking_part())

    def _build(self) -> None:
        boxes, groups = self._store.objects.boxes, self._groups()
        self._axis, self._crowded = self._choose_axis(), False
        self._lists = [SortedList(boxes, ids, self._axis) for ids in groups]
        self._endpoints = [EndpointList(boxes, groups[0], axis) for axis in range(self._store.dim * self._textbook)]
        self._tally[REBUILDS] += 1

    def _update(self, changed: Ints, only_movers: bool) -> None:
        boxes = self._store.objects.boxes
        if not self._keeps_order or (self._crowded and self._choose_axis() != self._axis):
            repaired = False
        elif self._textbook:
            self._lists = [SortedList(boxes, self._store.taking_part(), self._axis)]  # for queries
            same = np.array_equal(np.sort(self._lists[0].ids), self._endpoints[0].members)
            repaired = same and all(ends.repair(boxes, self._tally, self._log) for ends in self._endpoints)
        elif only_movers:
            repaired = self._lists[0].repair(boxes, None, self._tally, self._log)
        else:
            lists = zip(self._lists, self._groups(), strict=True)
            repaired = all(order.repair(boxes, members, self._tally, self._log) for order, members in lists)
        if not repaired:
            self._build()

    def _find(self, objects: Objects, found: Found, log: Ints | None) -> None:
        if self._textbook:
            intersect_axes(self._endpoints, objects, found, log)
            return
        first, *others = self._lists
        sweep_within(first.ids, first.boxes, self._axis, objects, found, log)
        for other in others:
            sweep_between(first.ids, first.boxes, other.ids, other.boxes, self._axis, objects, found, log)
        # A scene can drift until another axis is better. Twice the tests is the sign to look.
        tests = int(found.tally[BOX_TESTS])
        if self._tests_at_choice is None:
            self._tests_at_choice = tests
        self._crowded = tests > 2 * self._tests_at_choice + len(first.ids)

    def _probe(self, seekers: Ints, objects: Objects, found: Found, log: Ints | None) -> None:
        asked = SortedList(objects.boxes, seekers, self._axis)
        for held in self._lists:
            sweep_between(asked.ids, asked.boxes, held.ids, held.boxes, self._axis, objects, found, log)
