"""What one call of a search writes to: its pairs, its counts, its stack and its log. Structures are only read."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...boxes import Floats, Ints
from ...kernels import inline
from ...kernels.log import record
from ...kernels.stack import unsigned
from ..aabb import AABB, overlaps_row
from .common import PASSIVE
from .filters import Filters, allowed
from .steps import Step

# These are the indices into Workspace.counters. From BOX_TESTS on, they are the fields of Stats.
PAIRS, LIMIT, BOX_TESTS, NODE_VISITS, SWAPS, SPLITS, REFITS, REBUILDS, INSERTIONS, ROTATIONS = range(10)
COUNTER_COUNT = 10
NO_LIMIT = 2**62
# `search_bands` lays out all its lists in this room. It is also enough for all but very wide or very deep trees.
STACK_SIZE = 2560


class Workspace(NamedTuple):
    """Kernels count every pair but store only those that fit. `tasks.py` makes room for the rest."""

    pairs: Ints  # The buffer for the result, with two columns.
    counters: Ints
    stack: Ints
    filters: Filters
    log: Ints | None

    def with_stack(self, size: int) -> "Workspace":
        return self if size <= len(self.stack) else self._replace(stack=np.empty(size, np.int64))


Task = Callable[[Workspace], None]  # A task is one share of a search. If it runs twice, it must report the same pairs.


def new_workspace(room: int, filters: Filters) -> Workspace:
    counters = np.zeros(COUNTER_COUNT, np.int64)
    counters[LIMIT] = NO_LIMIT
    return Workspace(np.empty((room, 2), np.int64), counters, np.empty(STACK_SIZE, np.int64), filters, None)


@inline
def test_pair(work: Workspace, i: int, box: AABB, j: int, boxes: Floats, row: int) -> None:
    """Test the box of i against that of j, which is this row. The caller counts its tests, in a register."""
    record(work.log, Step.TEST, (i, j))
    if overlaps_row(box, boxes, row):
        report(work, i, j)


@inline
def report(work: Workspace, i: int, j: int) -> None:
    """Keep a pair whose boxes touch, unless a filter drops it. If one of the two is a query, that is i."""
    activity = work.filters.activity
    if not (len(activity) and activity[i] == PASSIVE and activity[j] == PASSIVE):
        work.counters[PAIRS] = keep_if(work, work.counters[PAIRS], i, j, allowed(work.filters, i, j))


@inline
def keep_if(work: Workspace, count: int, i: int, j: int, wanted: bool) -> int:
    """Write the pair always, and count it only if wanted: no branch to mispredict. Returns the new count."""
    row = unsigned(min(count, len(work.pairs) - 1))
    flip = work.filters.self_join & (j < i)
    work.pairs[row, 0] = j if flip else i
    work.pairs[row, 1] = i if flip else j
    return count + wanted


@inline
def too_many(work: Workspace) -> bool:
    return work.counters[PAIRS] > work.counters[LIMIT]
