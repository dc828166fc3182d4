"""The default method: bands where they suit the scene, and otherwise a plain sweep or a hierarchy.

Bands are the quickest while one height and one axis serve all boxes, and go quadratic where none does. A hierarchy
costs more a box, and adapts. So each is first tried on a sample, and the counts decide. No clock is read, and the
choice is the same on every machine.
"""

import math

from ..boxes import Floats, Ints
from .band_plan import plan_bands
from .bands import BandPartition, fill_bands
from .bvh import TreePartition
from .bvh_build import build_tree
from .core.common import ACTIVE, NONE, PASSIVE
from .core.filters import FOR_QUERIES, UNFILTERED, Filters
from .core.partitions import Partition, PartitionedIndex
from .core.sampling import sample
from .core.store import NO_IDS
from .core.structure import Layout, ListLayout
from .core.workspace import BOX_TESTS, NODE_VISITS, PAIRS, Task, new_workspace
from .sweep_list import SortedList, best_axis, pairs_within, sorted_list

FEW_BOXES = 1024  # So few boxes cost the bands no more than a tree, however they lie.
TRIED_QUERIES, QUERIES_BETWEEN_TRIALS = 32, 32_768
# Where a tree becomes the quicker, for each box. The bands do eight tests at once, but find a pair in several bands.
BAND_TESTS, TESTS_PER_PAIR, BAND_PAIRS, SWEEP_TESTS = 60, 8, 25, 30
TESTS_PER_QUERY, TESTS_PER_BUILT_BOX = 240, 60
TESTS_PER_BAND = 16  # Looking a query up in one band costs as much as so many box tests.


def _trial(tasks: list[Task], filters: Filters) -> tuple[int, int]:
    """The work of a search whose pairs are only counted, and their number."""
    work = new_workspace(1, filters)
    for task in tasks:
        task(work)
    counters = work.counters
    return counters.item(BOX_TESTS) + TESTS_PER_BAND * counters.item(NODE_VISITS), counters.item(PAIRS)


def _trial_sample(ids: Ints) -> tuple[Ints, float]:
    """A sample, and the factor from its counts to the scene's counts for each box.

    A share s of the boxes has about s * s of the tests, so this sample sees hundreds where the choice is close.
    """
    some = sample(ids, 2 * math.isqrt(len(ids)))
    return some, len(ids) / len(some) ** 2


def _bands_if_suited(boxes: Floats, ids: Ints, workers: int) -> BandPartition | None:
    coarsening = -1
    while True:
        coarsening += 1
        plan = plan_bands(boxes, ids, coarsening)
        if len(ids) > FEW_BOXES:
            some, factor = _trial_sample(ids)
            if not (sampled := fill_bands(plan, boxes, some)):
                continue
            tests, pairs = _trial(sampled.join(boxes), UNFILTERED)
            if factor * (tests - TESTS_PER_PAIR * pairs) > BAND_TESTS or factor * pairs > BAND_PAIRS:
                return None
        if bands := fill_bands(plan, boxes, ids, workers):
            return bands


def _tree(boxes: Floats, ids: Ints, filters: Filters) -> Partition:
    """The scenes that get here are crowded, and in those a wider tree than usual is the quicker."""
    return TreePartition(build_tree(boxes, ids, fanout=16, leaf_size=16), filters)


class SweepPartition(Partition):
    """For boxes that lie along a line. A query would walk the whole list, so queries get a tree."""

    def __init__(self, order: SortedList, filters: Filters) -> None:
        self.ids, self._order, self._filters = order.ids, order, filters
        self._tree: Partition | None = None

    def join(self, boxes: Floats) -> list[Task]:
        return pairs_within(self._order)

    def probe(self, rows: Ints, queries: Floats, boxes: Floats) -> list[Task]:
        self._tree = self._tree or _tree(boxes, self.ids, self._filters)
        return self._tree.probe(rows, queries, boxes)

    def layouts(self, boxes: Floats) -> list[Layout]:
        return [ListLayout(self.ids, self._order.axis)]


def _sweep_if_suited(boxes: Floats, ids: Ints, filters: Filters) -> Partition | None:
    some, factor = _trial_sample(ids)
    axis = best_axis(boxes, some)
    tests, _ = _trial(pairs_within(sorted_list(boxes, some, axis)), UNFILTERED)
    return SweepPartition(sorted_list(boxes, ids, axis), filters) if factor * tests < SWEEP_TESTS else None


def best_partition(boxes: Floats, ids: Ints, filters: Filters, workers: int, *, joined: bool = True) -> Partition:
    """`joined` says whether the pairs among these boxes will be wanted."""
    partition = _bands_if_suited(boxes, ids, workers) or (_sweep_if_suited(boxes, ids, filters) if joined else None)
    return partition or _tree(boxes, ids, filters)


_NAMES = {BandPartition: "bands", SweepPartition: "sweep", TreePartition: "bvh"}


class Auto(PartitionedIndex):
    """Bands that suit their own boxes may not suit the queries, so a sample of those is tried too, now and then.

    `name` is the method that holds most of the objects.
    """

    name = "bands"

    def _configure(self) -> None:
        self._kept_in_trees: set[int] = set()  # These are the activities whose bands did not suit the queries.
        self._asked, self._next_trial = 0, TRIED_QUERIES

    def _new_partition(self, boxes: Floats, ids: Ints) -> Partition:
        state = ACTIVE if ids is self._store.active else PASSIVE
        if state in self._kept_in_trees:
            partition = _tree(boxes, ids, self._store.filters)
        else:
            partition = best_partition(boxes, ids, self._store.filters, self._workers, joined=state == ACTIVE)
        if 2 * len(ids) >= len(self):
            self.name = _NAMES[type(partition)]
        return partition

    def _query(self, partition: Partition, rows: Ints, queries: Floats) -> list[Task]:
        self._asked += len(rows)
        due = self._asked >= self._next_trial or 2 * len(rows) > QUERIES_BETWEEN_TRIALS
        if due and len(rows) and isinstance(partition, BandPartition) and partition is not self._recent:
            self._next_trial = self._asked + QUERIES_BETWEEN_TRIALS
            if self._tree_would_pay(partition, rows, queries):
                partition = self._as_tree(partition)
        return partition.probe(rows, queries, self._store.boxes)

    def _tree_would_pay(self, bands: BandPartition, rows: Ints, queries: Floats) -> bool:
        """Whether queries like these have wasted as much as it costs to build a tree."""
        some = sample(rows, TRIED_QUERIES)
        tests, _ = _trial(bands.probe(some, queries, self._store.boxes), FOR_QUERIES)
        waste = tests / len(some) - TESTS_PER_QUERY
        return waste * self._asked > TESTS_PER_BUILT_BOX * len(bands.ids)

    def _as_tree(self, bands: BandPartition) -> Partition:
        self._kept_in_trees.add(PASSIVE if bands is self._static else ACTIVE)
        tree = self._partition(bands.ids[bands.ids != NONE] if bands is self._static else self._store.active) or bands
        if bands is self._static:
            self._static, self._static_row = tree, NO_IDS
        else:
            self._active = tree
        return tree
