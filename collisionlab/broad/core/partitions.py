"""How the grid, the hierarchy and the bands keep idle objects out of a frame's cost.

Objects live in three partitions, each a structure of its own. The active one is joined with itself, and its objects
query the other two. The static one holds the passive objects and is built once. A passive object that moves or
arrives is marked as removed there and goes to the small partition of recent changes, until keeping that up has cost
as much as a new static one.
"""

from abc import ABC, abstractmethod

import numpy as np

from ...boxes import Floats, Ints
from ..brute import each_against_all
from .common import NONE, PASSIVE, grown
from .index import Index
from .store import NO_IDS
from .structure import Layout
from .tasks import over_rows
from .workspace import REBUILDS, Task

SCANS_PER_BUILD = 20  # So many plain passes over the active objects cost about as much as building their partition.


class Partition(ABC):
    """A structure over some objects. It refers to them by their row in `ids`, where NONE marks a removed one."""

    ids: Ints

    @abstractmethod
    def join(self, boxes: Floats) -> list[Task]:
        """Find the pairs among its own objects, none of which is removed."""

    @abstractmethod
    def probe(self, rows: Ints, queries: Floats, boxes: Floats) -> list[Task]:
        """Find the pairs between these rows of `queries` and its objects."""

    @abstractmethod
    def layouts(self, boxes: Floats) -> list[Layout]: ...

    def update(self, boxes: Floats, counters: Ints) -> bool:
        """Adapt to objects that moved. False asks for a new partition instead."""
        return False


class PartitionedIndex(Index):
    """A method that only has to say how a partition is made."""

    @abstractmethod
    def _new_partition(self, boxes: Floats, ids: Ints) -> Partition: ...

    def _partition(self, ids: Ints) -> Partition | None:
        if not len(ids):
            return None
        self._work.counters[REBUILDS] += 1
        return self._new_partition(self._store.boxes, ids)

    def _build(self) -> None:
        self._active: Partition | None = None
        self._moved, self._scans = False, 0
        self._build_static()

    def _build_static(self) -> None:
        store = self._store
        self._static = self._partition(store.with_activity(PASSIVE) if len(store.active) < store.size else NO_IDS)
        self._static_row = NO_IDS  # The row of each id. It is made when the first object is removed.
        self._recent: Partition | None = None
        self._upkeep = 0
        # The tasks of a lone active object are kept, because making them is a fifth of its frame.
        self._lone_tasks: list[Task] = []

    def _update(self, changed: Ints, only_movers: bool) -> None:
        self._moved, self._scans = True, 0
        if only_movers:
            return
        self._lone_tasks = []
        if self._active and self._active_ids is not self._store.active:  # Objects came or went.
            self._active = None
        self._mark_removed(changed)
        before = self._recent.ids if self._recent else NO_IDS
        recent = np.union1d(before, changed)
        recent = recent[self._store.activity[recent] == PASSIVE]
        if len(recent) == len(before) and not np.isin(changed, before).any():
            return
        self._upkeep += len(recent)
        if self._upkeep > (len(self._static.ids) if self._static else 0):
            self._build_static()
        else:
            self._recent = self._partition(recent)

    def _mark_removed(self, changed: Ints) -> None:
        if not self._static:
            return
        ids, row_of = self._static.ids, self._static_row
        if len(row_of) < len(self._store.boxes):
            self._static_row = grown(row_of, len(self._store.boxes), NONE)
            if not len(row_of):
                self._static_row[ids[ids != NONE]] = np.flatnonzero(ids != NONE)
        rows = self._static_row[changed]
        rows = rows[rows != NONE]
        ids[rows] = self._static_row[changed] = NONE
        # Removed rows slow every search, so a partition is rebuilt when half of it is removed.
        self._upkeep += 2 * len(rows)

    def _active_partition(self) -> Partition | None:
        if not self._active or (self._moved and not self._active.update(self._store.boxes, self._work.counters)):
            self._active_ids: Ints = self._store.active
            self._active = self._partition(self._active_ids)
        self._moved = False
        return self._active

    def _settle(self) -> None:
        if len(self._store.active) > 1:
            self._active_partition()

    def _query(self, partition: Partition, rows: Ints, queries: Floats) -> list[Task]:
        return partition.probe(rows, queries, self._store.boxes)

    def _probe_passive(self, rows: Ints, queries: Floats) -> list[Task]:
        tasks = self._query(self._static, rows, queries) if self._static else []
        return tasks + self._query(self._recent, rows, queries) if self._recent else tasks

    def _find(self) -> list[Task]:
        ids, boxes = self._store.active, self._store.boxes
        if len(ids) > 1 and (active := self._active_partition()):
            return active.join(boxes) + self._probe_passive(ids, boxes)
        if not self._lone_tasks:
            self._lone_tasks = self._probe_passive(ids, boxes)
        return self._lone_tasks

    def _probe(self, rows: Ints, queries: Floats) -> list[Task]:
        # One query between two moves is not worth a new partition; many are.
        self._scans += len(rows)
        if self._moved and self._scans <= SCANS_PER_BUILD:
            tasks = over_rows(each_against_all, rows, queries, self._store.active, self._store.boxes)
        else:
            active = self._active_partition()
            tasks = self._query(active, rows, queries) if active else []
        return tasks + self._probe_passive(rows, queries)

    def _layouts(self) -> list[Layout]:
        partitions = filter(None, (self._active_partition(), self._static, self._recent))
        return [layout for partition in partitions for layout in partition.layouts(self._store.boxes)]
