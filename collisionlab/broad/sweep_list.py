"""Sort and sweep (Baraff 1992): sort the boxes by where they begin on one axis, and test those that overlap on it.

Little changes from one frame to the next, so an insertion sort repairs a list in about one pass.
"""

from typing import Any, NamedTuple

import numpy as np

from ..boxes import Floats, Ints, corners
from ..kernels import direct_kernel
from ..kernels.log import record
from ..kernels.stack import unsigned
from .aabb import aabb, high, low
from .core.sampling import sample
from .core.steps import Step
from .core.store import NO_IDS
from .core.tasks import over_range
from .core.workspace import BOX_TESTS, Task, Workspace, test_pair, too_many
from .sorting import insertion_sort, sorted_order


class SortedList(NamedTuple):
    """Objects in the order of their low ends on one axis, with a copy of their boxes in that order."""

    ids: Ints
    boxes: Floats
    axis: int


@direct_kernel
def sweep_within(start: int, stop: int, order: SortedList, work: Workspace) -> None:
    """Each box scans those after it in the list, until one begins beyond its end."""
    ids, boxes, axis = order
    for row in range(start, stop):
        i, box = ids[row], aabb(boxes, row)
        end = high(boxes, row, axis)
        record(work.log, Step.OPEN, (i, axis))
        other = row + 1
        while other < len(ids) and low(boxes, other, axis) <= end:
            test_pair(work, i, box, ids[unsigned(other)], boxes, other)
            other += 1
        work.counters[BOX_TESTS] += other - row - 1
        if too_many(work):
            return


@direct_kernel
def sweep_across(start: int, stop: int, order: SortedList, others: SortedList, back: bool, work: Workspace) -> None:
    """Each box scans the boxes of another list that begin within it.

    `pairs_between` calls this twice, the second time with the lists swapped and `back` set. Two boxes that begin at
    the same place are tested in the first call, so the second skips them.
    """
    ids, boxes, axis = order
    first: Any = np.searchsorted(others.boxes[:, axis], low(boxes, start, axis))
    for row in range(start, stop):
        begin, end = low(boxes, row, axis), high(boxes, row, axis)
        # Move `first` on to the first of the others that does not begin before this box.
        while first < len(others.ids):
            next_begin = low(others.boxes, first, axis)
            if next_begin > begin or (next_begin == begin and not back):
                break
            first += 1
        else:
            return  # All the others begin before this box, and so before the later ones too.
        if next_begin > end:
            continue  # None of the others begins within this box.
        i, box = ids[unsigned(row)], aabb(boxes, row)
        record(work.log, Step.OPEN, (i, axis))
        other = first
        while other < len(others.ids) and low(others.boxes, other, axis) <= end:
            j = others.ids[unsigned(other)]
            test_pair(work, j if back else i, box, i if back else j, others.boxes, other)
            other += 1
        work.counters[BOX_TESTS] += other - first
        if too_many(work):
            return


def pairs_within(order: SortedList) -> list[Task]:
    return over_range(sweep_within, len(order.ids), order)


def pairs_between(a: SortedList, b: SortedList) -> list[Task]:
    """Of two boxes that overlap on the axis, the one that begins first finds the other."""
    if not (len(a.ids) and len(b.ids)):
        return []
    return over_range(sweep_across, len(a.ids), a, b, False) + over_range(sweep_across, len(b.ids), b, a, True)


def best_axis(boxes: Floats, ids: Ints) -> int:
    """The axis on which the fewest boxes of a sample overlap."""
    lows, highs = corners(boxes[sample(ids)])
    # For each box, count those that begin before it ends. Two boxes count once if they are apart on the axis, and
    # twice if they overlap on it, so the smallest sum shows the fewest overlaps.
    overlaps = [
        np.searchsorted(np.sort(begins), ends, "right").sum() for begins, ends in zip(lows.T, highs.T, strict=True)
    ]
    return int(np.argmin(overlaps))


def _in_order(boxes: Floats, ids: Ints, axis: int) -> SortedList:
    return SortedList(ids, boxes.take(ids, axis=0), axis)


def sorted_list(boxes: Floats, ids: Ints, axis: int) -> SortedList:
    return _in_order(boxes, ids[sorted_order(boxes[ids, axis])], axis)


def repaired(order: SortedList, boxes: Floats, members: Ints | None, work: Workspace) -> SortedList | None:
    """The list, sorted for the boxes as they are now. None if too much has changed.

    `members` is all the ids that belong in the list now, or None if they are the same as before.
    """
    ids, newcomers = order.ids, NO_IDS
    if members is not None:
        ids, newcomers = ids[np.isin(ids, members)], members[~np.isin(members, ids)]
    begins = boxes[:, order.axis][ids]
    if len(newcomers) > len(ids) or not insertion_sort(begins, ids, work):
        return None
    if len(newcomers):
        added = sorted_list(boxes, newcomers, order.axis)
        ids = np.insert(ids, np.searchsorted(begins, added.boxes[:, order.axis]), added.ids)
    return _in_order(boxes, ids, order.axis)
