"""The textbook sweep and prune (Cohen et al. 1995): a sorted list of both endpoints of every box on each axis.

A line moves along a list. Boxes it has entered and not yet left are open, and a box that opens is a candidate
with each of them. A pair touches when it is a candidate on every axis.
"""

from functools import reduce

import numpy as np

from ..boxes import Floats, Ints
from ..kernels import direct_kernel, inline, kernel
from ..kernels.log import record
from ..kernels.stack import pack, pop, push, unpack
from .core.index import Index
from .core.steps import Step
from .core.structure import EndpointLayout, Layout, endpoint_positions
from .core.tasks import MAX_PAIRS
from .core.workspace import BOX_TESTS, REBUILDS, Task, Workspace, report, too_many
from .sorting import insertion_sort, sorted_order
from .sweep_list import pairs_between, sorted_list


@inline
def is_low_end(end: int) -> bool:
    """A list holds id for a box's low end, and the negative ~id for its high end."""
    return end >= 0


@kernel
def sweep_endpoints(ends: Ints, axis: int, open_ids: Ints, slot_of: Ints, candidates: Ints, log: Ints | None) -> None:
    """List each pair that overlaps on this axis."""
    open_count = found = 0
    for end in ends:
        if is_low_end(end):
            i = end
            record(log, Step.OPEN, (i, axis))
            for j in open_ids[:open_count]:
                record(log, Step.TEST, (i, j))
                found = push(candidates, found, pack(min(i, j), max(i, j)))
            slot_of[i] = open_count
            open_count = push(open_ids, open_count, i)
        else:
            i = ~end
            record(log, Step.CLOSE, (i, axis))
            open_count, last = pop(open_ids, open_count)  # The last open box takes the place of box i.
            open_ids[slot_of[i]] = last
            slot_of[last] = slot_of[i]


@direct_kernel
def _report_all(candidates: Ints, work: Workspace) -> None:
    for pair in candidates:
        i, j = unpack(pair)
        report(work, i, j)
        if too_many(work):
            return


def _candidate_count(ends: Ints) -> int:
    open_after = np.cumsum(np.where(ends >= 0, 1, -1))
    return int((open_after[ends >= 0] - 1).sum())


class TextbookSweep(Index):
    """An endpoint list for every axis, whose candidates are intersected."""

    name = "sweep"

    def _build(self) -> None:
        self._ids = self._store.taking_part()
        ends = np.concatenate([self._ids, ~self._ids])  # Boxes are closed, so in a tie the low ends come first.
        self._lists = [ends[sorted_order(self._positions(ends, axis))] for axis in range(self._store.dim)]
        self._work.counters[REBUILDS] += 1

    def _positions(self, ends: Ints, axis: int) -> Floats:
        return endpoint_positions(self._store.boxes, ends, axis)

    def _update(self, changed: Ints, only_movers: bool) -> None:
        repairs = (
            insertion_sort(self._positions(ends, axis), ends, self._work) for axis, ends in enumerate(self._lists)
        )
        if not (np.array_equal(self._ids, self._store.taking_part()) and all(repairs)):
            self._build()

    def _find(self) -> list[Task]:
        counts = [_candidate_count(ends) for ends in self._lists]
        if max(counts) > max(self._max_pairs, MAX_PAIRS):
            raise MemoryError(
                f"textbook=True would hold {max(counts):,} candidates on one axis; raise max_pairs to allow that"
            )
        self._work.counters[BOX_TESTS] += sum(counts)
        on_each_axis = (self._candidates(axis, count) for axis, count in enumerate(counts))
        on_all = reduce(lambda a, b: np.intersect1d(a, b, assume_unique=True), on_each_axis)
        return [lambda work: _report_all(on_all, work)]

    def _candidates(self, axis: int, count: int) -> Ints:
        open_ids, slot_of = np.empty((2, self._store.size), np.int64)
        candidates = np.empty(count, np.int64)
        sweep_endpoints(self._lists[axis], axis, open_ids, slot_of, candidates, self._work.log)
        return candidates

    def _probe(self, rows: Ints, queries: Floats) -> list[Task]:
        return pairs_between(sorted_list(queries, rows, 0), sorted_list(self._store.boxes, self._ids, 0))

    def _layouts(self) -> list[Layout]:
        return [EndpointLayout(ends[ends >= 0], axis, ends) for axis, ends in enumerate(self._lists)]
