"""Brute force: test each of the n(n-1)/2 pairs. The reference for every other method."""

from ..boxes import Ints
from ..jit import direct_kernel
from .base import Index
from .common import BOX_TESTS, Found, Objects, load, report, too_many, touches, unsigned
from .log import Step, record


@direct_kernel
def all_pairs(ids: Ints, objects: Objects, found: Found, log: Ints | None) -> None:
    for first in range(len(ids)):
        i = ids[first]
        box = load(objects.boxes, i)
        for second in range(first + 1, len(ids)):
            j = ids[unsigned(second)]
            record(log, Step.TEST, i, j)
            if touches(box, objects.boxes, j):
                report(objects, found, i, j)
        found.tally[BOX_TESTS] += len(ids) - first - 1
        if too_many(found):
            return


@direct_kernel
def each_against_all(seekers: Ints, ids: Ints, objects: Objects, found: Found, log: Ints | None) -> None:
    for i in seekers:
        box = load(objects.boxes, i)
        for j in ids:
            record(log, Step.TEST, i, j)
            if touches(box, objects.boxes, j):
                report(objects, found, i, j)
        found.tally[BOX_TESTS] += len(ids)
        if too_many(found):
            return


class BruteForce(Index):
    """Looks at every pair of objects that are not inactive."""

    name = "brute"

    def _build(self) -> None:
        self._ids = self._store.taking_part()

    def _update(self, changed: Ints, only_movers: bool) -> None:
        if not only_movers:
            self._build()

    def _find(self, objects: Objects, found: Found, log: Ints | None) -> None:
        all_pairs(self._ids, objects, found, log)

    def _probe(self, seekers: Ints, objects: Objects, found: Found, log: Ints | None) -> None:
        each_against_all(seekers, self._ids, objects, found, log)
