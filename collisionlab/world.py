"""Both phases together: an index finds pairs of boxes, exact tests keep those that touch, and a comparison
with the step before turns them into events.

Changes are only noted when they are made. The index hears of them all at once, when it is next asked.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .boxes import MAX_COORDINATE, Floats, Ints, as_boxes
from .broad import make_index
from .broad.common import grown
from .broad.filters import as_activity, as_category, as_mask
from .broad.store import as_ids
from .narrow.casting import Hit, first_hit, padded_box
from .narrow.impact import as_motion, swept_boxes
from .narrow.pool import ShapePool
from .narrow.shapes import Shape, common_dim

Callback = Callable[[int, int], object]

_OBJECT = np.dtype(
    [
        ("category", np.uint64),
        ("mask", np.uint64),
        ("slot", np.int64),  # its id in the index, which unlike the world may use an id twice
        ("activity", np.uint8),
        ("alive", bool),
        ("changed", bool),  # since the last step
    ],
    align=True,
)
_ID_BITS = 32  # a pair is one integer, i above j, so that sets of pairs are sorted arrays


class Events(NamedTuple):
    """Pairs of ids, each an array (m, 2) with i < j, in ascending order."""

    began: Ints
    stayed: Ints
    ended: Ints


class Funnel(NamedTuple):
    """The work of one step. A pair of boxes needs no exact test if neither object has changed."""

    all_pairs: int = 0
    box_tests: int = 0
    box_pairs: int = 0
    exact_tests: int = 0
    hits: int = 0


def _pairs(keys: Ints) -> Ints:
    return np.stack([keys >> _ID_BITS, keys & (2**_ID_BITS - 1)], axis=1)


def _among(keys: Ints, ascending: Ints) -> Any:
    return np.append(ascending, -1)[np.searchsorted(ascending, keys)] == keys


def _with_room(array: Any, count: int) -> Any:
    return array if count <= len(array) else grown(array, len(array) + count)


class World:
    """Shapes of one dimension, and the contacts between them from step to step.

    `method` and `options` choose the broad phase, as in `make_index`. The callbacks get the two ids of a
    pair, and may also be set later as attributes. `events` and `funnel` describe the latest step.
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        on_began: Callback | None = None,
        on_stayed: Callback | None = None,
        on_ended: Callback | None = None,
        **options: Any,
    ) -> None:
        for name, callback in (("on_began", on_began), ("on_stayed", on_stayed), ("on_ended", on_ended)):
            if not (callback is None or callable(callback)):
                raise TypeError(f"{name} must be a function of two ids, not {type(callback).__name__}")
        for name in {"activity", "category", "mask"} & options.keys():
            raise TypeError(f"{name} belongs to an object: give it to add, not to World")
        self.on_began, self.on_stayed, self.on_ended = on_began, on_stayed, on_ended
        self.dim: int | None = None
        self._method, self._options = method, options
        self._index = make_index(np.empty((0, 6)), method, **options)  # a bad method or option fails here
        self._pool = ShapePool(2)
        self._objects = np.zeros(0, _OBJECT)
        self._id_at_slot: Ints = np.zeros(0, np.int64)
        self._added = self._indexed = self._living = 0
        self._moved: set[int] = set()
        self._switched: set[int] = set()
        self._removed: set[int] = set()
        self._contacts: Ints = np.zeros(0, np.int64)
        self._calls: deque[tuple[Callback, Iterator[list[int]]]] = deque()
        self._calling = False
        self.events = Events(*[_pairs(self._contacts)] * 3)
        self.funnel = Funnel()

    def __len__(self) -> int:
        return self._living

    def __contains__(self, i: object) -> bool:
        return bool(isinstance(i, int | np.integer) and 0 <= i < self._added and self._objects["alive"][i])

    def __repr__(self) -> str:
        return f"<World of {len(self):,} objects, {len(self._contacts):,} contacts, method {self._method!r}>"

    def add(self, shape: Shape, *, activity: Any = None, category: Any = None, mask: Any = None) -> int:
        """Add a shape and return its id, which no other object will ever have."""
        return int(self.add_shapes([shape], activity=activity, category=category, mask=mask)[0])

    def add_shapes(
        self, shapes: Iterable[Shape], *, activity: Any = None, category: Any = None, mask: Any = None
    ) -> Ints:
        """Add many shapes and return their ids. Filters are one value or one per shape."""
        shapes = list(shapes)
        return self._add([shapes], common_dim(*shapes) if shapes else 0, activity, category, mask)

    def add_boxes(
        self,
        boxes: ArrayLike,
        *,
        activity: Any = None,
        category: Any = None,
        mask: Any = None,
        shapes: Mapping[int, Shape] | None = None,
    ) -> Ints:
        """Add many solid boxes and return their ids. `shapes` maps rows to shapes that take their place."""
        boxes, shapes = as_boxes(boxes), shapes or {}
        dim = boxes.shape[1] // 2
        if shapes and common_dim(*shapes.values()) != dim:
            raise ValueError(f"shapes must be {dim}D like the boxes")
        rows = as_ids(list(shapes))
        for row in rows[(rows < 0) | (rows >= len(boxes))]:
            raise ValueError(f"shapes names row {row}, but there are {len(boxes)} boxes")
        shaped = np.zeros(len(boxes), bool)
        shaped[rows] = True
        edges = sorted({0, *(np.flatnonzero(np.diff(shaped)) + 1).tolist(), len(boxes)})
        runs = [[shapes[row] for row in range(a, b)] if shaped[a] else boxes[a:b] for a, b in pairwise(edges)]
        return self._add(runs, dim, activity, category, mask)

    def _add(self, runs: list[Any], dim: int, activity: Any, category: Any, mask: Any) -> Ints:
        count = sum(map(len, runs))
        filters = as_activity(activity, count), as_category(category, count), as_mask(mask, count)
        start = self._added
        if count:
            self._check_dim(dim)
            if self.dim is None:
                self.dim, self._pool = dim, ShapePool(dim)
            for run in runs:
                self._pool.add(run) if isinstance(run, list) else self._pool.add_boxes(run)
            self._objects = _with_room(self._objects, start + count)
            new = self._objects[start : start + count]
            new["activity"], new["category"], new["mask"] = filters
            new["alive"] = new["changed"] = True
            self._added += count
            self._living += count
        return np.arange(start, start + count, dtype=np.int64)

    def _check_dim(self, dim: int) -> None:
        if dim == 1:
            raise ValueError("a World is 2D or 3D; for 1D boxes use find_pairs or make_index")
        if self.dim not in (None, dim):
            raise ValueError(f"this world is {self.dim}D, not {dim}D")

    def _known(self, ids: Any) -> Ints:
        array = as_ids(ids)
        known = (array >= 0) & (array < self._added)
        known[known] = self._objects["alive"][array[known]]
        if not known.all():
            i = int(array[known.argmin()])
            raise KeyError(f"object {i} was removed" if 0 <= i < self._added else f"no object has id {i}")
        if len(array) > 1 and len(set(array.tolist())) < len(array):
            raise ValueError(f"ids holds {np.bincount(array).argmax()} more than once")
        return array

    def place(self, ids: Any, offset: ArrayLike, rotation: ArrayLike | None = None) -> None:
        """Put one object or many where `shape.placed(offset, rotation)` puts the shape as it was added."""
        if len(ids := self._known(ids)):
            self._pool.place(ids, offset, rotation)
            self._objects["changed"][ids] = True
            self._moved.update(ids.tolist())

    def set_activity(self, ids: Any, activity: Any) -> None:
        """Make one object or many active, passive or inactive."""
        ids = self._known(ids)
        self._objects["activity"][ids] = as_activity(activity, len(ids))
        self._objects["changed"][ids] = True
        self._switched.update(ids.tolist())

    def remove(self, ids: Any) -> None:
        """Remove one object or many. The next step reports their contacts as ended."""
        ids = self._known(ids)
        self._pool.remove(ids)
        self._objects["alive"][ids] = False
        self._living -= len(ids)
        self._removed.update(ids.tolist())

    def shape(self, i: int) -> Shape:
        """An object's shape as it is placed now."""
        return self._pool.shape(self._known([i]).item())

    def _boxes(self, ids: Ints) -> Floats:
        # Placing can carry a shape past the index's limit. Boxes that overlap still do once clipped.
        return self._pool.boxes(ids).clip(-MAX_COORDINATE, MAX_COORDINATE)

    def _update_index(self) -> None:
        objects, slots = self._objects, self._objects["slot"]
        # An index takes its settings from its first boxes, so one that mostly holds newcomers is made anew.
        anew = 2 * (self._added - self._indexed) > self._living
        if anew:
            self._indexed = 0

        def indexed(ids: set[int]) -> Ints:
            return np.array(sorted(i for i in ids if i < self._indexed), np.int64)

        if len(ids := indexed(self._removed)):
            self._index.remove(slots[ids])
        if len(ids := indexed(self._moved - self._removed)):
            self._index.move(slots[ids], self._boxes(ids))
        if len(ids := indexed(self._switched - self._removed)):
            self._index.set_activity(slots[ids], objects["activity"][ids])
        for noted in (self._removed, self._moved, self._switched):
            noted.clear()
        ids = self._indexed + np.flatnonzero(objects["alive"][self._indexed : self._added])
        if len(ids) or anew:
            filters: dict[str, Any] = {name: objects[name][ids] for name in ("activity", "category", "mask")}
            if anew:
                self._index = make_index(self._boxes(ids), self._method, **filters, **self._options)
            slots[ids] = np.arange(len(ids)) if anew else self._index.insert(self._boxes(ids), **filters)
            self._id_at_slot = _with_room(self._id_at_slot, int(slots[ids].max(initial=0)) + 1)
            self._id_at_slot[slots[ids]] = ids
        self._indexed = self._added

    def step(self) -> Events:
        """Find all contacts, compare them with those of the last step, and then run the callbacks.

        What a callback changes shows in the next step. If one raises, the step still counts and `events`
        holds its result; the calls that were still due are made first in the next step.
        """
        if self._calling:
            raise RuntimeError("step was called from a callback; changes made there show in the next step")
        self._run_callbacks()
        self._update_index()
        first, second = self._id_at_slot[self._index.pairs()].T
        keys = np.sort(np.minimum(first, second) << _ID_BITS | np.maximum(first, second))
        pairs, known = _pairs(keys), _among(keys, self._contacts)
        changed = self._objects["changed"]
        stale = changed[pairs[:, 0]] | changed[pairs[:, 1]]
        touching = known.copy()
        if stale.any():
            touching[stale] = self._pool.intersects(pairs[stale])
        contacts = keys[touching]
        ended = self._contacts[~_among(self._contacts, contacts)]
        events = Events(pairs[touching & ~known], pairs[touching & known], _pairs(ended))
        self.events, self._contacts = events, contacts
        changed[:] = False
        all_pairs = self._living * (self._living - 1) // 2
        self.funnel = Funnel(all_pairs, self._index.stats.box_tests, len(pairs), int(stale.sum()), len(contacts))
        due = (self.on_ended, events.ended), (self.on_began, events.began), (self.on_stayed, events.stayed)
        self._calls.extend((callback, iter(rows.tolist())) for callback, rows in due if callback is not None)
        self._run_callbacks()
        return events

    def _run_callbacks(self) -> None:
        self._calling = True
        try:
            while self._calls:
                callback, rows = self._calls[0]
                for i, j in rows:
                    callback(i, j)
                self._calls.popleft()
        finally:
            self._calling = False

    def query(self, box: ArrayLike, *, mask: Any = None) -> Ints:
        """Ascending ids of the objects whose boxes overlap `box`, such as a viewport.

        Inactive objects are left out, and with `mask`, so are those whose category shares no bit with it.
        """
        boxes, wanted = as_boxes(box, self.dim or np.shape(box)[-1] // 2), as_mask(mask, 1)
        if len(boxes) != 1:
            raise ValueError(f"query takes one box, not {len(boxes)}")
        if not self._living:
            return np.zeros(0, np.int64)
        self._update_index()
        ids = np.sort(self._id_at_slot[self._index.query(boxes[0])])
        return ids if mask is None else ids[self._objects["category"][ids] & wanted != 0]

    def cast(self, shape: Shape, motion: ArrayLike, *, mask: Any = None, ignore: Any = ()) -> Hit | None:
        """The first object that a moving shape meets, by the rules of `time_of_impact`. A point is a ray.

        It sees what `query` sees, less the ids in `ignore`. Ties go to the lowest id.
        """
        self._check_dim(common_dim(shape))
        motion = as_motion("motion", motion, shape.dim)
        ignored = as_ids(list(ignore) if isinstance(ignore, Set) else ignore)
        ids = self.query(swept_boxes([padded_box(shape, motion)], motion)[0], mask=mask)
        ids = ids[~np.isin(ids, ignored)] if len(ignored) else ids
        return first_hit(shape, motion, ids, self._boxes(ids), self._pool.shape) if len(ids) else None
