"""Both phases together: an index finds pairs of boxes, exact tests keep those that touch, and a comparison
with the step before turns them into events.

Changes are only noted when they are made. The index hears of them all at once, when it is next asked, and so does
the scenery in which casts and rays search (narrow/linear/scenery.py). events.py holds what a step reports.

Each object has a row in the world's arrays and in its pool of shapes. Rows are in the order of the ids, and those
of removed objects are dropped once they are the majority, so memory and time follow the living objects.
"""

import copy
import threading
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .boxes import MAX_COORDINATE, Floats, Ints, as_boxes
from .broad import make_index
from .broad.core.common import grown
from .broad.core.filters import Activity, as_activity, as_category, as_mask
from .broad.core.store import as_ids
from .events import Callback, Contacts, DueCalls, Events, Funnel, is_among, keys_of, pairs_of
from .interrupts import uninterruptible
from .narrow import shape_cast
from .narrow.inputs import Turn, as_box_rows
from .narrow.linear.scenery import EVERYTHING, Scenery
from .narrow.pool import ShapePool, contacts_of
from .narrow.rays.ray_cast import RayHits, as_rays, first_hits
from .narrow.shape_cast import Hit, Slide, as_motion, as_sight, as_skin, is_one_piece
from .narrow.shapes import Shape, common_dim
from .narrow.time_of_impact import swept_boxes
from .narrow.turning.turning_cast import turning_box, turning_cast
from .narrow.turning.turning_impact import SpinLike, as_spin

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
_NOT_COPIED = {
    "_lock",
    "_under_way",
    "_index",
    "_row_at_slot",
    "_moved",
    "_switched",
    "_removed",
    "_scenery",
    "_unseen",
}
_FEW_DEAD = 256  # So many rows of removed objects cost less than a new index does.


def _with_room(array: Any, count: int) -> Any:
    return array if count <= len(array) else grown(array, len(array) + count)


class World:
    """Shapes of one dimension, and the contacts between them from step to step.

    `method` and `options` choose the broad phase, as in `make_index`. The callbacks get the two ids of a
    pair, and may also be set later as attributes. `events` and `funnel` describe the latest step.
    Threads may share a world: its calls take turns.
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
        self._pool = ShapePool(2)
        self._objects = np.zeros(0, _OBJECT)
        self._ids: Ints = np.zeros(0, np.int64)  # of each row, ascending
        self._next_id = self._rows_used = self._living = 0
        self._dead = 0  # rows that can be dropped, as far as is known
        self._contacts: Ints = np.zeros(0, np.int64)
        self._calls = DueCalls()
        self.events = Events(*[pairs_of(self._contacts)] * 3)
        self._hits = self.events.began, self._pool.snapshot(self.events.began)
        self.funnel = Funnel()
        self._lock = threading.RLock()
        self._under_way: dict[str, object] = {}
        self._reset_index()  # A bad method or option fails here.

    def _reset_index(self) -> None:
        self._index = make_index(np.empty((0, 6)), self._method, **self._options)
        self._row_at_slot: Ints = np.zeros(0, np.int64)
        self._rows_indexed = 0
        self._moved: set[int] = set()
        self._switched: set[int] = set()
        self._removed: set[int] = set()
        self._scenery: Scenery | None = None  # It is made by the first cast.
        self._unseen: set[int] = set()  # the rows that have changed since the scenery's last update

    def __getstate__(self) -> dict[str, Any]:
        """For `pickle` and `copy`: a snapshot that shares nothing changeable. The copy builds an index of its own."""
        with self._lock:
            state = {name: value for name, value in vars(self).items() if name not in _NOT_COPIED}
            state["_pool"] = copy.copy(self._pool)
            state["_pool"].keep(np.arange(self._rows_used))
            state["_objects"] = self._objects[: self._rows_used].copy()
            state["_ids"] = self._ids[: self._rows_used].copy()
            state["_calls"] = copy.copy(self._calls)
            return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._lock, self._under_way = threading.RLock(), {}
        self._reset_index()

    def __len__(self) -> int:
        return self._living

    def __contains__(self, i: object) -> bool:
        if not (isinstance(i, int | np.integer) and 0 <= i < self._next_id):
            return False
        with self._lock:
            _, living = self._find(np.array([i], np.int64))
            return bool(living[0])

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
        if not (shapes is None or isinstance(shapes, Mapping)):
            raise TypeError(f"shapes maps rows to shapes, such as {{0: circle}}; it is not a {type(shapes).__name__}")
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

    @uninterruptible
    def _add(self, runs: list[Any], dim: int, activity: Any, category: Any, mask: Any) -> Ints:
        count = sum(map(len, runs))
        filters = as_activity(activity, count), as_category(category, count), as_mask(mask, count)
        with self._lock:
            ids = np.arange(self._next_id, self._next_id + count, dtype=np.int64)
            if count:
                self._check_dim(dim)
                if self.dim is None:
                    self.dim, self._pool = dim, ShapePool(dim)
                    self._hits = self.events.began, self._pool.snapshot(self.events.began)
                for run in runs:
                    self._pool.add(run) if isinstance(run, list) else self._pool.add_boxes(run)
                start, stop = self._rows_used, self._rows_used + count
                self._objects, self._ids = _with_room(self._objects, stop), _with_room(self._ids, stop)
                self._ids[start:stop] = ids
                new = self._objects[start:stop]
                new["activity"], new["category"], new["mask"] = filters
                new["alive"] = new["changed"] = True
                self._rows_used = stop
                self._note_unseen(range(start, stop))
                self._next_id += count
                self._living += count
            return ids

    def _check_dim(self, dim: int) -> None:
        if dim == 1:
            raise ValueError("a World is 2D or 3D; for 1D boxes use find_pairs or make_index")
        if self.dim not in (None, dim):
            raise ValueError(f"this world is {self.dim}D, not {dim}D")

    def _find(self, ids: Ints) -> tuple[Ints, Any]:
        """The row of each id, and whether that is the row of a living object with this id."""
        if not self._rows_used:
            return ids, np.zeros(len(ids), bool)
        rows = self._ids[: self._rows_used - 1].searchsorted(ids)
        return rows, (self._ids[rows] == ids) & self._objects["alive"][rows]

    def _rows(self, ids: Any) -> Ints:
        ids = as_ids(ids)
        rows, living = self._find(ids)
        if not living.all():
            i = int(ids[living.argmin()])
            raise KeyError(f"object {i} was removed" if 0 <= i < self._next_id else f"no object has id {i}")
        if len(rows) > 1 and len(set(rows.tolist())) < len(rows):
            raise ValueError(f"ids holds {self._ids[np.bincount(rows).argmax()]} more than once")
        return rows

    @uninterruptible
    def place(self, ids: Any, offset: ArrayLike, rotation: Turn | None = None) -> None:
        """Put one object or many where `shape.placed(offset, rotation)` puts the shape as it was added."""
        with self._lock:
            if len(rows := self._rows(ids)):
                self._pool.place(rows, offset, rotation)
                self._objects["changed"][rows] = True
                self._moved.update(rows.tolist())
                self._note_unseen(rows.tolist())

    @uninterruptible
    def set_activity(self, ids: Any, activity: Any) -> None:
        """Make one object or many active, passive or inactive."""
        if activity is None:
            raise TypeError("activity must be Activity.ACTIVE, PASSIVE or INACTIVE, not None")
        with self._lock:
            rows = self._rows(ids)
            self._objects["activity"][rows] = as_activity(activity, len(rows))
            self._objects["changed"][rows] = True
            self._switched.update(rows.tolist())
            self._note_unseen(rows.tolist())

    @uninterruptible
    def remove(self, ids: Any) -> None:
        """Remove one object or many. The next step reports their contacts as ended."""
        with self._lock:
            rows = self._rows(ids)
            self._pool.remove(rows)
            self._objects["alive"][rows] = False
            self._living -= len(rows)
            self._dead += len(rows)
            self._removed.update(rows.tolist())
            self._note_unseen(rows.tolist())
            self._compact()

    def _compact(self) -> None:
        """Drop the rows of removed objects once they are the majority, and with them an index that is too large."""
        if self._dead <= max(self._rows_used - self._dead, _FEW_DEAD):
            return
        contacts = pairs_of(self._contacts)
        kept = self._objects["alive"][: self._rows_used].copy()
        kept[contacts] = True  # The next step has yet to report them as ended.
        rows = np.flatnonzero(kept)
        self._pool.keep(rows)
        self._objects, self._ids = self._objects[rows], self._ids[rows]
        self._contacts = keys_of(*rows.searchsorted(contacts).T)
        self._rows_used, self._dead = len(rows), 0
        self._reset_index()

    def shape(self, i: int) -> Shape:
        """An object's shape as it is placed now."""
        with self._lock:
            return self._pool.shape(self._rows([i]).item())

    def _boxes(self, rows: Ints) -> Floats:
        # Placing can carry a shape past the index's limit. Boxes that overlap still do once clipped.
        return self._pool.boxes(rows).clip(-MAX_COORDINATE, MAX_COORDINATE)

    @uninterruptible
    def _update_index(self) -> None:
        objects, slots = self._objects, self._objects["slot"]
        # An index takes its settings from its first boxes, so one that mostly holds newcomers is made anew.
        anew = 2 * (self._rows_used - self._rows_indexed) > self._living
        if anew:
            self._rows_indexed = 0

        def indexed(rows: set[int]) -> Ints:
            return np.array(sorted(i for i in rows if i < self._rows_indexed), np.int64)

        if len(rows := indexed(self._removed)):
            self._index.remove(slots[rows])
        if len(rows := indexed(self._moved - self._removed)):
            self._index.move(slots[rows], self._boxes(rows))
        if len(rows := indexed(self._switched - self._removed)):
            self._index.set_activity(slots[rows], objects["activity"][rows])
        for noted in (self._removed, self._moved, self._switched):
            noted.clear()
        rows = self._rows_indexed + np.flatnonzero(objects["alive"][self._rows_indexed : self._rows_used])
        if len(rows) or anew:
            filters: dict[str, Any] = {name: objects[name][rows] for name in ("activity", "category", "mask")}
            if anew:
                self._index = make_index(self._boxes(rows), self._method, **filters, **self._options)
            slots[rows] = np.arange(len(rows)) if anew else self._index.insert(self._boxes(rows), **filters)
            self._row_at_slot = _with_room(self._row_at_slot, int(slots[rows].max(initial=0)) + 1)
            self._row_at_slot[slots[rows]] = rows
        self._rows_indexed = self._rows_used

    def step(self) -> Events:
        """Find all contacts, compare them with those of the last step, and then run the callbacks.

        What a callback changes shows in the next step. If one raises, the step still counts and `events`
        holds its result; the calls that were still due are made first in the next step.
        """
        this_step = object()
        try:
            # One atomic call both tests and claims, so Ctrl-C cannot leave a claim that is never released.
            if self._under_way.setdefault("step", this_step) is not this_step:
                raise RuntimeError(
                    "step was called from a callback or another thread while a step was under way; "
                    "changes made there show in the next step"
                )
            # Callbacks run outside the lock, so that they may wait for a thread that uses the world.
            self._calls.run()
            with self._lock:
                events = self._advance()
            self._calls.run()
        finally:
            if "step" in self._under_way and self._under_way["step"] is this_step:
                del self._under_way["step"]
        return events

    def _advance(self) -> Events:
        self._update_index()
        keys = keys_of(*self._row_at_slot[self._index.pairs()].T)
        rows, known = pairs_of(keys), is_among(keys, self._contacts)
        changed = self._objects["changed"]
        stale = changed[rows[:, 0]] | changed[rows[:, 1]]
        touching = known.copy()
        if stale.any():
            touching[stale] = self._pool.intersects(rows[stale])
        return self._commit(keys, known, touching, int(stale.sum()))

    @uninterruptible
    def _commit(self, keys: Ints, known: Any, touching: Any, exact_tests: int) -> Events:
        """Make the pairs that proved to be `touching` the world's contacts. Only now has the step happened."""
        rows, contacts = pairs_of(keys), keys[touching]
        ended = self._contacts[~is_among(self._contacts, contacts)]
        pairs = self._ids[rows]
        events = Events(pairs[touching & ~known], pairs[touching & known], self._ids[pairs_of(ended)])
        self.events, self._contacts = events, contacts
        self._hits = pairs[touching], self._pool.snapshot(rows[touching])
        self._objects["changed"] = False
        all_pairs = self._living * (self._living - 1) // 2
        self.funnel = Funnel(all_pairs, self._index.stats.box_tests, len(pairs), exact_tests, len(contacts))
        self._calls.add(self.on_ended, events.ended)
        self._calls.add(self.on_began, events.began)
        self._calls.add(self.on_stayed, events.stayed)
        self._dead = self._rows_used - self._living  # No contact holds on to a removed object now.
        self._compact()
        return events

    def contacts(self) -> Contacts:
        """Depth, normal and point of each pair that touched in the latest step; NaN where a shape is not convex."""
        pairs, snapshot = self._hits
        return Contacts(pairs.copy(), *contacts_of(snapshot))

    def query(self, box: ArrayLike, *, mask: Any = None) -> Ints:
        """Ascending ids of the objects whose AABBs overlap `box`, such as a viewport.

        Inactive objects are left out, and with `mask`, so are those whose category shares no bit with it.
        """
        if box is None or isinstance(box, int | float | np.number | str | Shape):
            raise ValueError(f"query takes a box, such as (xmin, ymin, xmax, ymax) or shape.box, not {box!r:.80}")
        with self._lock:
            boxes = as_boxes(box, self.dim) if self.dim else as_box_rows(box)
            if len(boxes) != 1:
                raise ValueError(f"query takes one box, not {len(boxes)}")
            return self._ids[self._rows_in(boxes[0], mask)]

    def _rows_in(self, box: Floats, mask: Any) -> Ints:
        wanted = as_mask(mask, 1)
        if not self._living:
            return np.zeros(0, np.int64)
        self._update_index()
        rows = np.sort(self._row_at_slot[self._index.query(box)])
        return rows if mask is None else rows[self._objects["category"][rows] & wanted != 0]

    def _note_unseen(self, rows: Iterable[int]) -> None:
        if self._scenery:
            self._unseen.update(rows)

    def _space(self) -> tuple | None:
        """What the kernels of a cast read, or None if the world is empty."""
        if self._living and (self._unseen or not self._scenery):
            self._update_scenery()
        return self._scenery.space if self._scenery and self._living else None

    @uninterruptible
    def _update_scenery(self) -> None:
        rows = np.fromiter(self._unseen, np.int64) if self._scenery else np.arange(self._rows_used)
        objects, scenery = self._objects[rows], self._scenery or Scenery(self._pool)
        is_visible = objects["alive"] & (objects["activity"] != Activity.INACTIVE)
        scenery.update(rows, is_visible, np.column_stack([self._ids[rows], objects["category"].astype(np.int64)]))
        self._scenery, self._unseen = scenery, set()

    def _shapes_in(self, rows: Ints, ignored: Ints) -> dict[int, Shape]:
        ids = self._ids[rows].tolist()
        return {i: self._pool.shape(row) for i, row in zip(ids, rows.tolist(), strict=True) if i not in ignored}

    def cast(
        self, shape: Shape, motion: ArrayLike, *, mask: Any = None, ignore: Any = None, spin: SpinLike | None = None
    ) -> Hit | None:
        """The first object that a moving shape hits, as `time_of_impact` finds it on a Compound of them all.

        A point is a ray. It sees what `query` sees, less the ids in `ignore`.
        In 2D, `spin` is (pivot, radians), as in `time_of_impact`.
        """
        with self._lock:
            if not (isinstance(shape, Shape) and shape.dim == self.dim):
                self._check_dim(common_dim(shape))
            vector = as_motion("motion", motion, shape.dim)
            sight = EVERYTHING if mask is None and ignore is None else as_sight(mask, ignore)
            if spin is not None and (turn := as_spin("spin", spin, shape)):
                motion = np.array(vector[:2])
                rows = self._rows_in(swept_boxes(turning_box(shape, motion, turn), motion)[0], mask)
                return turning_cast(shape, motion, turn, self._shapes_in(rows, sight[2]))
            if not (space := self._space()):
                return None
            if is_one_piece(shape):
                return shape_cast.cast(space, sight, shape, vector)
            rows = self._rows_in(swept_boxes(shape.box, vector[: shape.dim])[0], mask)
            near = self._shapes_in(rows[self._pool.could_slip_into(rows, shape.box)], sight[2])
            return shape_cast.cast(space, sight, shape, vector, near.items())

    def slide(
        self, shape: Shape, motion: ArrayLike, *, skin: float | None = None, mask: Any = None, ignore: Any = None
    ) -> Slide:
        """How far a shape can move if it slides along what it meets and stays `skin` away. The world does not change.

        The skin is a thousandth of the shape's longest side unless it is given, and a point needs one.
        A shape that starts in a shallow overlap is first pushed out. It sees what `cast` sees.
        """
        with self._lock:
            self._check_dim(common_dim(shape))
            vector, skin = as_motion("motion", motion, shape.dim), as_skin(skin, shape)
            sight = as_sight(mask, ignore)
            if space := self._space():
                return shape_cast.slide(space, sight, shape, vector, skin)
            return Slide(np.array(vector[: shape.dim]), np.zeros(0, np.int64), np.zeros((0, shape.dim)))

    def cast_rays(
        self, origins: ArrayLike, motions: ArrayLike, *, mask: Any = None, radius: ArrayLike = 0.0, ignore: Any = None
    ) -> RayHits:
        """What `cast` gives for a point at each origin, or for a ball of this radius, as arrays.

        Each argument is one value for all rays or one per ray. So a ray can `ignore` one id, such as its owner's.
        """
        with self._lock:
            rays = as_rays(origins, motions, radius, mask, ignore, self.dim)
            return first_hits(self._space(), rays)
