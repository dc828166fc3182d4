"""The interface that every broad-phase method shares."""

import copy
import inspect
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...arguments import between, whole_number
from ...boxes import MAX_COORDINATE, Floats, Ints, as_boxes, boxes_overlap
from ...interrupts import uninterruptible
from ...kernels.log import Log
from ...kernels.stack import pack, unpack
from ...points import as_points
from ..nearest import Nearest, SearchTree, best_build, find_nearest, search_tree
from .common import ACTIVE, PASSIVE
from .filters import FOR_QUERIES, Filters
from .store import Store
from .structure import Layout, Structure
from .tasks import MAX_PAIRS, as_workers, result_of, room_for, run
from .workspace import BOX_TESTS, NO_LIMIT, Task, new_workspace

NO_PAIRS = np.empty((0, 2), np.int64)
_CHANGED, _UPDATED, _SEARCHED = range(3)  # What happened to an index last.


@dataclass(frozen=True)
class Stats:
    """The work of an index's last call. Changes are only recorded at first, and the next search does their work."""

    box_tests: int = 0  # Comparisons of two objects.
    node_visits: int = 0  # Comparisons with a node, a cell or a band.
    swaps: int = 0  # Steps of an insertion sort.
    splits: int = 0  # Quadtree nodes that got children.
    refits: int = 0  # Hierarchy nodes whose box was computed anew.
    rebuilds: int = 0  # Lists, grids or trees made from scratch.
    insertions: int = 0  # Objects put into a dynamic tree, also after leaving their fat box.
    rotations: int = 0  # Rotations in a dynamic tree.


class Index(ABC):
    """Boxes that live from frame to frame, and the pairs among them. Make one with `make_index`.

    A method fills in `_build`, `_update`, `_find`, `_probe` and `_layouts`, and takes its options in `_configure`.
    Threads take turns: each call holds a lock, and with it the workspace that the last call left.
    """

    name: str

    def __init__(
        self,
        boxes: ArrayLike,
        *,
        activity: Any = None,
        category: Any = None,
        mask: Any = None,
        skip_sharing: Any = None,
        margin: float = 0.0,
        max_pairs: int = MAX_PAIRS,
        workers: int = 1,
        _single_use: bool = False,
        **options: Any,
    ) -> None:
        for option in options:
            if option not in self.option_defaults():
                known = ", ".join(self.option_defaults()) or "none"
                raise TypeError(f"method {self.name!r} has no option {option!r}; its options: {known}")
        self._max_pairs = whole_number("max_pairs", max_pairs, 0, 2**63 - 1)
        self._workers = as_workers(workers)
        margin = between("margin", margin, 0, MAX_COORDINATE)
        self._store = Store(boxes, activity, category, mask, skip_sharing, margin)
        self._configure(**options)
        self._single_use = _single_use  # An index that is used once needs no copy of the boxes.
        if not _single_use:
            self._store.reserve(self._store.size)
        self._work = new_workspace(0, self._store.filters)
        self._search_trees: dict[int, SearchTree] = {}  # There is one for each activity.
        self._built, self._last = False, _CHANGED
        self._lock = threading.RLock()

    @classmethod
    @cache
    def option_defaults(cls) -> dict[str, Any]:
        _, *options = inspect.signature(cls._configure).parameters.values()
        return {option.name: option.default for option in options}

    def _configure(self) -> None:  # noqa: B027 (a method need not have options)
        """Check and keep the method's options."""

    @abstractmethod
    def _build(self) -> None:
        """Make the structure from scratch."""

    @abstractmethod
    def _update(self, changed: Ints, only_movers: bool) -> None:
        """Catch up with objects that moved, came, went or changed their activity."""

    def _settle(self) -> None:  # noqa: B027 (most methods put nothing off)
        """Do what `_update` has put off until the search."""

    @abstractmethod
    def _find(self) -> list[Task]:
        """The tasks that together report every pair once."""

    @abstractmethod
    def _probe(self, rows: Ints, queries: Floats) -> list[Task]:
        """The tasks that report (row, id) for what these rows of `queries` touch."""

    @abstractmethod
    def _layouts(self) -> list[Layout]:
        """Copies of the structure's lists, grids or trees."""

    def __len__(self) -> int:
        return self._store.size - len(self._store.free)

    def __repr__(self) -> str:
        return f"<{self.name} index of {len(self):,} boxes in {self._store.dim}D>"

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            return copy.deepcopy(vars(self) | {"_lock": None, "_work": self._work._replace(pairs=NO_PAIRS, log=None)})

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Unpickled arrays may be read-only, or borrow their memory.
        vars(self).update(copy.deepcopy(state), _lock=threading.RLock())

    @property
    def stats(self) -> Stats:
        """A snapshot of the last call's work."""
        with self._lock:
            return Stats() if self._last == _CHANGED else Stats(*self._work.counters[BOX_TESTS:].tolist())

    def pairs(self) -> Ints:
        """Every pair of ids (i, j), i < j, whose boxes touch and whose filters agree. Shape (m, 2)."""
        with self._lock:
            return self._collect(self._tasks(self._find), len(self._store.active), self._store.filters, self._max_pairs)

    def query(self, box: ArrayLike) -> Ints:
        """The ascending ids of the objects, other than inactive ones, that overlap one box."""
        box = as_boxes(box, self._store.dim)
        if len(box) != 1:
            raise ValueError(f"query takes one box, not {len(box)}; query_many takes any number")
        return np.sort(self._overlapping(box, NO_LIMIT)[:, 1])

    def query_many(self, boxes: ArrayLike) -> Ints:
        """What `query` gives for each of many boxes, as ascending rows (row of boxes, id)."""
        hits = self._overlapping(as_boxes(boxes, self._store.dim), self._max_pairs)
        keys: Any = pack(*hits.T)
        keys.sort()
        hits[:, 0], hits[:, 1] = unpack(keys)
        return hits

    def nearest(self, points: ArrayLike, k: int = 1) -> Nearest:
        """For each point the `ids` of the k nearest boxes, inactive ones aside, and their `distances`: both (q, k).

        Ties go to the lowest id. Where the boxes run out, the id is -1 and the distance is infinite.
        """
        points, k = as_points("points", points, (self._store.dim,), least=0, copy=False), whole_number("k", k, 1)
        with self._lock:
            found, tasks = find_nearest(points, k, self.search_trees(len(points)))
            self._collect(tasks, 0, FOR_QUERIES, NO_LIMIT)
            return found

    @uninterruptible
    def search_trees(self, queries: int) -> list[SearchTree]:
        """For the package: the trees that `nearest` searches, over the passive and the active boxes if there are any.

        Their build suits the number of queries. They are kept until their boxes change.
        """
        store, kept = self._store, self._search_trees
        with self._lock:
            self._catch_up()
            build = best_build(queries, len(self))
            for state in (PASSIVE, ACTIVE):
                if state not in kept or (kept[state].build, build) == ("morton", "median"):
                    ids = store.active if state == ACTIVE else store.with_activity(state)
                    kept[state] = search_tree(store.given, ids, build, self._work)
            return [kept[state] for state in (PASSIVE, ACTIVE) if kept[state].tree]

    @uninterruptible
    def move(self, ids: ArrayLike, boxes: ArrayLike) -> None:
        """Give objects new boxes."""
        with self._lock:
            self._store.move(ids, boxes)
            self._last = _CHANGED

    @uninterruptible
    def insert(
        self,
        boxes: ArrayLike,
        *,
        activity: Any = None,
        category: Any = None,
        mask: Any = None,
        skip_sharing: Any = None,
    ) -> Ints:
        """Add objects and return their ids. The id of a removed object may be handed out again."""
        with self._lock:
            ids = self._store.insert(boxes, activity, category, mask, skip_sharing)
            self._last = _CHANGED
            return ids

    @uninterruptible
    def remove(self, ids: ArrayLike) -> None:
        """Take objects out."""
        with self._lock:
            self._store.remove(ids)
            self._last = _CHANGED

    @uninterruptible
    def set_activity(self, ids: ArrayLike, activity: Any) -> None:
        """Make objects active, passive or inactive."""
        with self._lock:
            self._store.set_activity(ids, activity)
            self._last = _CHANGED

    @uninterruptible
    def update(self) -> None:
        """Catch up with the changes now, not in the next search. That search adds its work to the same `stats`."""
        with self._lock:
            if self._last == _CHANGED or not self._built:
                self._catch_up()
                self._last = _UPDATED
            self._settle()

    def structure(self, steps: int = 0) -> Structure:
        """A read-only picture of the index. With `steps`, it runs `pairs()` first, and logs up to so many."""
        store = self._store
        with self._lock, self.recording(count=steps) if steps else nullcontext() as log:
            pairs = self.pairs() if steps else None
            self.update()
            layouts = tuple(self._layouts())
            known, filters = slice(store.size), store.filters
            return Structure(
                method=self.name,
                boxes=store.given[known],
                widened=store.boxes[known],
                margin=store.margin,
                activity=store.activity[known],
                bits=filters.bits[known],
                shared=filters.shared_i[known],
                layouts=layouts,
                pairs=pairs,
                log=log,
            )

    @contextmanager
    def recording(self, start: int = 0, count: int = 200_000) -> Iterator[Log]:
        """Log a window of the steps that the index takes inside the `with` block."""
        log = Log(start, count)
        try:
            self._log_to(log.rows)
            yield log
        finally:
            self._log_to(None)

    def _log_to(self, rows: Ints | None) -> None:
        with self._lock:
            self._work = self._work._replace(log=rows)

    @uninterruptible
    def _tasks(self, search: Callable[..., list[Task]], *arguments: Any) -> list[Task]:
        """Bring the structure up to date for a search. The tasks only read it, so Ctrl-C may stop them."""
        self._catch_up()
        return search(*arguments)

    def _catch_up(self) -> None:
        if self._last != _UPDATED:
            self._work.counters.fill(0)
        self._last = _SEARCHED
        built, self._built = self._built, False  # If memory runs out in here, the next call starts afresh.
        if self._store.change_count:
            changed, only_movers = self._store.take_changes()
            if self._search_trees:
                self._drop_trees(changed, only_movers)
            if built:
                self._update(changed, only_movers)
        if not built:
            self._search_trees.clear()
            self._build()
        self._built = True

    def _drop_trees(self, changed: Ints, only_movers: bool) -> None:
        """The passive tree outlasts bullets that come and go."""
        self._search_trees.pop(ACTIVE, None)
        if not only_movers and (passive := self._search_trees.pop(PASSIVE, None)):
            was_passive = passive.ids.searchsorted(changed, "right") > passive.ids.searchsorted(changed)
            if not (was_passive | (self._store.activity[changed] == PASSIVE)).any():
                self._search_trees[PASSIVE] = passive

    def _overlapping(self, queries: Floats, limit: int) -> Ints:
        with self._lock:
            hits = self.probe(queries, FOR_QUERIES, limit)
            if self._store.margin:
                return hits[boxes_overlap(queries[hits[:, 0]], self._store.given[hits[:, 1]])]
            return hits

    def probe(self, queries: Floats, filters: Filters, limit: int) -> Ints:
        """The rows (row of queries, id) that touch, in any order. For the package: it checks nothing."""
        with self._lock:
            tasks = self._tasks(self._probe, np.arange(len(queries)), queries)
            return self._collect(tasks, len(queries), filters, limit)

    def _collect(self, tasks: list[Task], boxes: int, filters: Filters, limit: int, *, threads: bool = True) -> Ints:
        work = self._work
        if len(work.pairs) <= boxes or work.filters is not filters:
            buffer = work.pairs if len(work.pairs) > boxes else np.empty((room_for(boxes), 2), np.int64)
            work = work._replace(pairs=buffer, filters=filters)
        self._work = work = run(tasks, work, limit, self._workers if threads else 1)
        pairs = result_of(work)
        if pairs is work.pairs:
            self._work = work._replace(
                pairs=NO_PAIRS if self._single_use else np.empty((len(pairs) * 5 // 4, 2), np.int64)
            )
        return pairs
