"""The textbook sweep: a sorted list of both endpoints of every box on each axis, and candidates intersected.

A line moves along the list. Boxes it has entered and not yet left are open, and a box that opens is a candidate
with each of them. A pair touches when it is a candidate on every axis.
"""

import numpy as np

from ..boxes import Floats, Ints
from ..jit import kernel
from .base import MAX_PAIRS
from .common import BOX_TESTS, LIMIT, Found, Objects, report, too_many
from .log import Step, record
from .sorting import insertion_sort, sorted_order


@kernel
def sweep_endpoints(ends: Ints, axis: int, open_ids: Ints, place_of: Ints, candidates: Ints, log: Ints | None) -> None:
    """Write each pair that overlaps on this axis as one number, i << 32 | j."""
    open_count = count = 0
    for end in ends:
        if end >= 0:
            record(log, Step.OPEN, end, axis)
            for other in open_ids[:open_count]:
                record(log, Step.TEST, end, other)
                candidates[count] = min(end, other) << 32 | max(end, other)
                count += 1
            open_ids[open_count], place_of[end] = end, open_count
            open_count += 1
        else:
            record(log, Step.CLOSE, ~end, axis)
            open_count -= 1
            last, hole = open_ids[open_count], place_of[~end]
            open_ids[hole], place_of[last] = last, hole


@kernel
def _report_all(candidates: Ints, objects: Objects, found: Found) -> None:
    for pair in candidates:
        report(objects, found, pair >> 32, pair & 0xFFFFFFFF)
        if too_many(found):
            return


class EndpointList:
    """`ends` holds id for a box's low end and ~id for its high end, in ascending order of position.

    Boxes are closed, so at equal positions the low ends come first.
    """

    def __init__(self, boxes: Floats, ids: Ints, axis: int) -> None:
        self.members, self.axis = ids, axis
        self.ends = np.concatenate([ids, ~ids])
        self.ends = self.ends[sorted_order(self.positions(boxes))]

    def positions(self, boxes: Floats) -> Floats:
        is_high = self.ends < 0
        return boxes[np.where(is_high, ~self.ends, self.ends), self.axis + is_high * (boxes.shape[1] // 2)]

    def repair(self, boxes: Floats, tally: Ints, log: Ints | None) -> bool:
        return insertion_sort(self.positions(boxes), self.ends, tally, log)

    def candidate_count(self) -> int:
        open_after = np.cumsum(np.where(self.ends >= 0, 1, -1))
        return int((open_after[self.ends >= 0] - 1).sum())

    def candidates(self, log: Ints | None = None) -> Ints:
        open_ids, place_of = np.empty((2, self.members.max(initial=0) + 1), np.int64)
        candidates = np.empty(self.candidate_count(), np.int64)
        sweep_endpoints(self.ends, self.axis, open_ids, place_of, candidates, log)
        return candidates


def intersect_axes(lists: list[EndpointList], objects: Objects, found: Found, log: Ints | None) -> None:
    counts, room = [ends.candidate_count() for ends in lists], max(int(found.tally[LIMIT]), MAX_PAIRS)
    if max(counts) > room:
        raise MemoryError(
            f"textbook=True would hold {max(counts):,} candidates on one axis; raise max_pairs to allow that"
        )
    found.tally[BOX_TESTS] += sum(counts)
    shared = lists[0].candidates(log)
    for ends in lists[1:]:
        shared = np.intersect1d(shared, ends.candidates(log), assume_unique=True)
    _report_all(shared, objects, found)
