"""Brute force: test each of the n(n-1)/2 pairs. The reference for every other method."""

from ..boxes import Floats, Ints
from ..kernels import direct_kernel
from .aabb import aabb
from .core.index import Index
from .core.structure import Layout
from .core.tasks import over_range, over_rows
from .core.workspace import BOX_TESTS, Task, Workspace, test_pair, too_many


@direct_kernel
def all_pairs(start: int, stop: int, ids: Ints, boxes: Floats, work: Workspace) -> None:
    for row in range(start, stop):
        i, later = ids[row], ids[row + 1 :]
        box = aabb(boxes, i)
        for j in later:
            test_pair(work, i, box, j, boxes, j)
        work.counters[BOX_TESTS] += len(later)
        if too_many(work):
            return


@direct_kernel
def each_against_all(rows: Ints, queries: Floats, ids: Ints, boxes: Floats, work: Workspace) -> None:
    for i in rows:
        box = aabb(queries, i)
        for j in ids:
            test_pair(work, i, box, j, boxes, j)
        work.counters[BOX_TESTS] += len(ids)
        if too_many(work):
            return


class BruteForce(Index):
    """Looks at every pair of objects that are not inactive."""

    name = "brute"

    def _build(self) -> None:
        self._ids = self._store.taking_part()

    def _update(self, changed: Ints, only_movers: bool) -> None:
        if not only_movers:
            self._build()

    def _find(self) -> list[Task]:
        return over_range(all_pairs, len(self._ids), self._ids, self._store.boxes)

    def _probe(self, rows: Ints, queries: Floats) -> list[Task]:
        return over_rows(each_against_all, rows, queries, self._ids, self._store.boxes)

    def _layouts(self) -> list[Layout]:
        return [Layout(self._ids)]
