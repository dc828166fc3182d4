"""How the grid, the hierarchy and the bands keep idle objects out of a frame's cost.

Objects live in three parts, each a structure of its own. The active part is joined with itself, and its objects
probe the other two. The resting part holds the passive objects and is built once. A passive object that moves or
arrives is struck off there and goes to the small stray part, until keeping that up has cost as much as a new
resting part.
"""

from abc import ABC, abstractmethod

import numpy as np

from ..boxes import Floats, Ints
from .base import Index
from .brute import each_against_all
from .common import NONE, PASSIVE, REBUILDS, Found, Objects, grown
from .store import NO_IDS

SCANS_PER_BUILD = 20  # plain passes over the active objects that cost about as much as building their part


class Part(ABC):
    """A structure over some objects. It refers to them by their row in `ids`, where NONE strikes one off."""

    ids: Ints

    @abstractmethod
    def join(self, objects: Objects, found: Found, log: Ints | None) -> None:
        """Report the pairs among the part's own objects, none of which is struck off."""

    @abstractmethod
    def probe(self, seekers: Ints, objects: Objects, found: Found, log: Ints | None) -> None:
        """Report the pairs between the seekers and the part's objects."""

    def follow(self, boxes: Floats, tally: Ints) -> bool:
        """Adapt to objects that moved. False asks for a new part instead."""
        return False


class PartedIndex(Index):
    """A method that only has to say how a part is made."""

    @abstractmethod
    def _new_part(self, boxes: Floats, ids: Ints) -> Part: ...

    def _part(self, ids: Ints) -> Part | None:
        if not len(ids):
            return None
        self._tally[REBUILDS] += 1
        return self._new_part(self._store.objects.boxes, ids)

    def _build(self) -> None:
        self._active: Part | None = None
        self._moved, self._scans = False, 0
        self._rest()

    def _rest(self) -> None:
        store = self._store
        ids = store.with_activity(PASSIVE) if len(store.active) < store.size else NO_IDS
        self._resting, self._resting_row = self._part(ids), NO_IDS
        self._strays: Part | None = None
        self._stray_cost = 0

    def _update(self, changed: Ints, only_movers: bool) -> None:
        self._moved, self._scans = True, 0
        if only_movers:
            return
        if self._active and not np.array_equal(self._active.ids, self._store.active):
            self._active = None
        self._strike_off(changed)
        before = self._strays.ids if self._strays else NO_IDS
        strays = np.union1d(before, changed)
        strays = strays[self._store.objects.activity[strays] == PASSIVE]
        if len(strays) == len(before) and not np.isin(changed, before).any():
            return
        self._stray_cost += len(strays)
        if self._stray_cost > (len(self._resting.ids) if self._resting else 0):
            self._rest()
        else:
            self._strays = self._part(strays)

    def _strike_off(self, changed: Ints) -> None:
        if not self._resting:
            return
        ids, row_of = self._resting.ids, self._resting_row
        if len(row_of) < len(self._store.boxes):
            self._resting_row = grown(row_of, len(self._store.boxes), NONE)
            if not len(row_of):
                self._resting_row[ids] = np.arange(len(ids))
        rows = self._resting_row[changed]
        rows = rows[rows != NONE]
        ids[rows], self._resting_row[changed] = NONE, NONE
        self._stray_cost += 2 * len(rows)  # dead rows slow every search, so half a part of them is enough

    def _active_part(self) -> Part | None:
        if not self._active or (self._moved and not self._active.follow(self._store.objects.boxes, self._tally)):
            self._active = self._part(self._store.active)
        self._moved = False
        return self._active

    def _probe_passive(self, seekers: Ints, objects: Objects, found: Found, log: Ints | None) -> None:
        for part in (self._resting, self._strays):
            if part:
                part.probe(seekers, objects, found, log)

    def _find(self, objects: Objects, found: Found, log: Ints | None) -> None:
        if len(self._store.active) > 1 and (part := self._active_part()):
            part.join(objects, found, log)
        self._probe_passive(self._store.active, objects, found, log)

    def _probe(self, seekers: Ints, objects: Objects, found: Found, log: Ints | None) -> None:
        # One query between two moves is not worth a new part; many are.
        self._scans += 1
        if self._moved and self._scans <= SCANS_PER_BUILD:
            each_against_all(seekers, self._store.active, objects, found, log)
        elif part := self._active_part():
            part.probe(seekers, objects, found, log)
        self._probe_passive(seekers, objects, found, log)
