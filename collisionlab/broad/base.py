"""The interface that every broad-phase method shares."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ..arguments import between, whole_number
from ..boxes import MAX_COORDINATE, Ints, as_boxes, boxes_overlap
from .common import BOX_TESTS, LIMIT, PAIRS, ROOM_PER_BOX, TALLY_SIZE, Found, Objects
from .log import Log
from .store import NO_BITS, Store

MAX_PAIRS = 50_000_000
_NO_LIMIT = 2**62
_NO_PAIRS = np.empty((0, 2), np.int64)
_LARGE_RESULT = 1 << 20  # from this many pairs on, the buffer is handed over and not copied

Search = Callable[[Objects, Found, Ints | None], None]


@dataclass(frozen=True)
class Stats:
    """The work of an index's last call. Changes are only noted at first: the next pairs() or query() pays."""

    box_tests: int = 0  # looks at a pair of objects
    node_visits: int = 0  # looks at a node, a cell or a band
    swaps: int = 0  # steps of an insertion sort
    splits: int = 0  # quadtree nodes that got children
    refits: int = 0  # hierarchy nodes whose box was computed anew
    rebuilds: int = 0  # lists, grids or trees made from scratch


@cache
def option_names(method: type["Index"]) -> tuple[str, ...]:
    return tuple(inspect.signature(method._configure).parameters)[1:]


class Index(ABC):
    """Boxes that live from frame to frame, and the pairs among them. Make one with `make_index`.

    A method fills in `_build`, `_update`, `_find` and `_probe`, and takes its options in `_configure`.
    """

    name: ClassVar[str]

    def __init__(
        self,
        boxes: ArrayLike,
        *,
        activity: Any = None,
        category: Any = None,
        mask: Any = None,
        margin: float = 0.0,
        max_pairs: int = MAX_PAIRS,
        _single_use: bool = False,
        **options: Any,
    ) -> None:
        for option in options:
            if option not in option_names(type(self)):
                known = ", ".join(option_names(type(self))) or "none"
                raise TypeError(f"method {self.name!r} has no option {option!r}; its options: {known}")
        self._max_pairs = whole_number("max_pairs", max_pairs, 0, 2**63 - 1)
        self._store = Store(boxes, activity, category, mask, between("margin", margin, 0, MAX_COORDINATE))
        self._configure(**options)
        self._single_use = _single_use  # then neither the boxes nor the pairs need a copy
        if not _single_use:
            self._store.reserve(self._store.size)
        self._tally = np.zeros(TALLY_SIZE, np.int64)
        self._found = Found(_NO_PAIRS, self._tally)
        self._log: Ints | None = None
        self._built = self._worked = False

    def _configure(self) -> None:  # noqa: B027 (a method need not have options)
        """Check and keep the method's options."""

    @abstractmethod
    def _build(self) -> None:
        """Make the structure from scratch."""

    @abstractmethod
    def _update(self, changed: Ints, only_movers: bool) -> None:
        """Catch up with objects that moved, came, went or changed their activity."""

    @abstractmethod
    def _find(self, objects: Objects, found: Found, log: Ints | None) -> None:
        """Report every pair once. A second run must report the same."""

    @abstractmethod
    def _probe(self, seekers: Ints, objects: Objects, found: Found, log: Ints | None) -> None:
        """Report what the seekers touch. They are not in the structure themselves."""

    def __len__(self) -> int:
        return self._store.size - len(self._store.free)

    def __repr__(self) -> str:
        return f"<{self.name} index of {len(self):,} boxes in {self._store.dim}D>"

    @property
    def stats(self) -> Stats:
        """A snapshot of the last call's work."""
        return Stats(*self._tally[BOX_TESTS:].tolist()) if self._worked else Stats()

    def pairs(self) -> Ints:
        """Every pair of ids (i, j), i < j, whose boxes touch and whose filters agree. Shape (m, 2)."""
        self._catch_up()
        return self._collect(self._find, self._store.objects, len(self._store.active), self._max_pairs)

    def query(self, box: ArrayLike) -> Ints:
        """The ascending ids of the objects, other than inactive ones, that overlap one box."""
        store = self._store
        box = as_boxes(box, store.dim)
        if len(box) != 1:
            raise ValueError(f"query takes one box, not {len(box)}")
        self._catch_up()
        spare = np.array([len(store.boxes) - 1])
        objects = Objects(store.objects.boxes, store.objects.activity, NO_BITS)
        objects.boxes[-1] = box
        hits = self._collect(partial(self._probe, spare), objects, 1, _NO_LIMIT)[:, 0]
        return np.sort(hits[boxes_overlap(store.boxes[hits], box)] if store.margin else hits)

    def move(self, ids: ArrayLike, boxes: ArrayLike) -> None:
        """Give objects new boxes."""
        self._store.move(ids, boxes)
        self._worked = False

    def insert(self, boxes: ArrayLike, *, activity: Any = None, category: Any = None, mask: Any = None) -> Ints:
        """Add objects and return their ids. The id of a removed object may be handed out again."""
        ids = self._store.insert(boxes, activity, category, mask)
        self._worked = False
        return ids

    def remove(self, ids: ArrayLike) -> None:
        """Take objects out."""
        self._store.remove(ids)
        self._worked = False

    def set_activity(self, ids: ArrayLike, activity: Any) -> None:
        """Make objects active, passive or inactive."""
        self._store.set_activity(ids, activity)
        self._worked = False

    def _catch_up(self) -> None:
        self._tally.fill(0)
        self._worked = True
        built, self._built = self._built, False  # if Ctrl-C lands in here, the next call starts afresh
        if self._store.change_count:
            changes = self._store.take_changes()
            if built:
                self._update(*changes)
        if not built:
            self._build()
        self._built = True

    def _collect(self, search: Search, objects: Objects, seekers: int, limit: int) -> Ints:
        if len(self._found.pairs) <= 3 * seekers:
            # Pages that stay untouched cost nothing, but a block over 32 MiB comes fresh from the operating
            # system every time, and touching its pages is slow.
            room = max(min(ROOM_PER_BOX * seekers, 8_000_000), 3 * seekers) + 1024
            self._found = Found(np.empty((room, 2), np.int64), self._tally)
        self._tally[LIMIT] = limit
        search(objects, self._found, self._log)
        count = self._tally.item(PAIRS)
        if count > limit:
            raise MemoryError(
                f"more than max_pairs={limit:,} pairs; raise max_pairs (16 bytes a pair), "
                f"or drop pairs with activity, category and mask"
            )
        if count >= len(self._found.pairs):
            again = Found(np.empty((count + count // 4 + 1, 2), np.int64), np.zeros(TALLY_SIZE, np.int64))
            again.tally[LIMIT] = limit
            search(objects, again, None)
            self._found = Found(again.pairs, self._tally)
        pairs = self._found.pairs
        if not self._single_use:
            if count < _LARGE_RESULT:
                return pairs[:count].copy()
            self._found = Found(np.empty_like(pairs), self._tally)
        pairs.resize((count, 2), refcheck=False)
        return pairs


@contextmanager
def recording(index: Index, start: int = 0, count: int = 200_000) -> Iterator[Log]:
    """Log a window of the steps that `index` takes inside the `with` block."""
    log = Log(start, count)
    index._log = log.rows
    try:
        yield log
    finally:
        index._log = None
