"""The objects of an index: their ids, boxes and filters, and which of them changed."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...boxes import MAX_COORDINATE, Floats, Ints, as_boxes
from ...kernels import kernel
from ...kernels.stack import unsigned
from ..aabb import AABB, aabb, contains, overlaps, set_aabb
from .common import ACTIVE, FREE, INACTIVE, NONE, grown
from .filters import (
    ALL_BITS,
    NO_BITS,
    NO_SHARED,
    NO_STATES,
    Bits,
    Filters,
    States,
    as_activity,
    as_category,
    as_mask,
    as_shared,
)

NO_IDS = np.empty(0, np.int64)
_DEFAULT_BITS = np.array([1, ALL_BITS], np.uint64)
_BOOLS = {bool, np.bool_}  # Among integers, NumPy would take them for 0 and 1.
_ALLOWED = AABB(*[-MAX_COORDINATE] * 3, *[MAX_COORDINATE] * 3)
_CHANGED, _SEEN = 1, 2  # These are the bits of Store._flags.


@kernel
def _first_bad_id(ids: Ints, activity: States, flags: States) -> int:
    """The position of the first unknown or repeated id."""
    checked = 0
    for i in ids:
        if i < 0 or i >= len(activity) or activity[unsigned(i)] == FREE or flags[unsigned(i)] & _SEEN:
            break
        flags[unsigned(i)] |= _SEEN
        checked += 1
    for position in range(checked):
        flags[unsigned(ids[position])] &= _CHANGED
    return checked if checked < len(ids) else NONE


@kernel
def _record_changes(ids: Ints, flags: States, changed: Ints, count: int) -> int:
    for i in ids:
        if not flags[unsigned(i)]:
            flags[unsigned(i)] = _CHANGED
            changed[unsigned(count)] = i
            count += 1
    return count


@kernel
def _clear_changes(changed: Ints, flags: States, activity: States) -> bool:
    """Also tells whether all the changed objects are active."""
    all_active = True
    for i in changed:
        flags[unsigned(i)] = 0
        all_active &= activity[unsigned(i)] == ACTIVE
    return all_active


@kernel
def _move(ids: Ints, boxes: Floats, target: Floats, activity: States, flags: States, changed: Ints, count: int) -> int:
    """Returns the new count of changes, or NONE, with nothing done, if an id or a box is bad."""
    good = _first_bad_id(ids, activity, flags) == NONE
    for row in range(len(boxes)):
        box = aabb(boxes, row)
        # A box with NaN, or with low > high, fails the test against itself.
        good &= contains(_ALLOWED, box) & overlaps(box, box)
    if not good:
        return NONE
    for row in range(len(ids)):
        set_aabb(target, ids[row], aabb(boxes, row))
    return _record_changes(ids, flags, changed, count)


def _as_bits(category: Any, mask: Any, count: int) -> Bits:
    if category is None and mask is None:
        return NO_BITS
    bits = np.empty((count, 2), np.uint64)
    bits[:, 0], bits[:, 1] = as_category(category, count), as_mask(mask, count)
    return bits


def as_ids(ids: Any) -> Ints:
    if type(ids) is np.ndarray and ids.dtype is NO_IDS.dtype and ids.ndim == 1 and ids.flags.carray:
        return ids
    array = np.asarray(ids)
    if array.ndim > 1:
        raise ValueError(f"ids must be one integer or a flat sequence, not shape {array.shape}")
    if array.dtype.kind != "i" or (isinstance(ids, list | tuple) and not _BOOLS.isdisjoint(map(type, ids))):
        for item in np.asarray(ids, dtype=object).flat:
            if isinstance(item, bool) or not isinstance(item, int | np.integer):
                raise TypeError(f"ids must be integers, not {type(item).__name__} ({item!r:.40})")
            if abs(int(item)) >= 2**63:
                raise KeyError(f"no object has id {item}")
    return np.array(array, np.int64, ndmin=1)


def with_margin(boxes: Floats, margin: float) -> Floats:
    """The margin goes into the high corners, so that no kernel needs to know about it."""
    return boxes + np.repeat([0.0, margin], boxes.shape[1] // 2) if margin else boxes


class Store:
    """Checks every change before it makes it, and remembers it until the structure catches up."""

    def __init__(self, boxes: ArrayLike, activity: Any, category: Any, mask: Any, shared: Any, margin: float) -> None:
        self.given = as_boxes(boxes)  # This is the caller's own array, until reserve() copies it.
        self.size, self.dim = len(self.given), self.given.shape[1] // 2  # The ids below `size` have been handed out.
        self.margin = margin
        self.boxes = with_margin(self.given, margin)  # These are the boxes that the methods see.
        self.activity = as_activity(activity, self.size)
        self._shares = shared is not None
        shared = as_shared(shared, self.size) if self._shares else NO_SHARED
        self._set_filters(_as_bits(category, mask, self.size), shared)
        self.active = np.arange(self.size) if activity is None else self.with_activity(ACTIVE)
        self.free: list[int] = []
        self.change_count = 0
        self.regrouped = False  # Whether an object came, went or changed its activity.
        self._changed, self._flags = NO_IDS, NO_STATES

    def _set_filters(self, bits: Bits, shared: Ints) -> None:
        self.filters = Filters(self.activity, bits, shared, shared, self_join=True)

    def reserve(self, rows: int) -> None:
        """Own room for so many objects."""
        rows, bits, shared = max(rows, 1), self.filters.bits, self.filters.shared_i
        self.given = grown(self.given, rows)
        self.boxes = grown(self.boxes, rows) if self.margin else self.given
        self.activity = grown(self.activity, rows, FREE)
        self._set_filters(grown(bits, rows, _DEFAULT_BITS) if len(bits) else NO_BITS, grown(shared, rows))
        self._changed, self._flags = grown(self._changed, rows), grown(self._flags, rows)

    def with_activity(self, state: int) -> Ints:
        return np.flatnonzero(self.activity == state)

    def taking_part(self) -> Ints:
        """The active and the passive ids."""
        return np.flatnonzero(self.activity < INACTIVE)

    def _known(self, ids: Any) -> Ints:
        ids, activity = as_ids(ids), self.activity
        position = _first_bad_id(ids, activity, self._flags)
        if position == NONE:
            return ids
        if ids[position] in ids[:position]:
            raise ValueError(f"id {ids[position]} is repeated")
        raise KeyError(f"no object has id {ids[position]}")

    def move(self, ids: Any, boxes: Any) -> None:
        ids = as_ids(ids)
        usual = type(boxes) is np.ndarray and boxes.dtype is self.given.dtype and boxes.flags.carray
        if not (usual and boxes.shape == (len(ids), 2 * self.dim)):
            boxes = as_boxes(boxes, self.dim)
            if len(ids) != len(boxes):
                self._known(ids)
                raise ValueError(f"move got {len(ids)} ids but {len(boxes)} boxes")
        count = _move(ids, boxes, self.given, self.activity, self._flags, self._changed, self.change_count)
        if count == NONE:  # One of these two checks raises an error that names the cause.
            as_boxes(boxes)
            self._known(ids)
        self.change_count = count
        if self.margin:
            self.boxes[ids] = with_margin(boxes, self.margin)

    def insert(self, boxes: ArrayLike, activity: Any, category: Any, mask: Any, shared: Any) -> Ints:
        boxes = as_boxes(boxes, self.dim)
        states, bits = as_activity(activity, len(boxes)), _as_bits(category, mask, len(boxes))
        shared = self._new_shared(shared, len(boxes))
        still_free = max(len(self.free) - len(boxes), 0)
        reused = np.array(self.free[still_free:], np.int64)
        size = self.size + len(boxes) - len(reused)
        if size > len(self.boxes):
            self.reserve(2 * size)
        if len(bits) and not len(self.filters.bits):
            self._set_filters(grown(NO_BITS, len(self.boxes), _DEFAULT_BITS), self.filters.shared_i)
        ids = np.concatenate([reused, np.arange(self.size, size)])
        del self.free[still_free:]
        self.size, self.regrouped = size, True
        self.activity[ids] = states
        if len(self.filters.bits):
            self.filters.bits[ids] = bits if len(bits) else _DEFAULT_BITS
        if self._shares:
            self.filters.shared_i[ids] = shared
        self.move(ids, boxes)
        return ids

    def _new_shared(self, shared: Any, count: int) -> Ints:
        if self._shares != (shared is not None):
            raise ValueError("insert needs skip_sharing if make_index was given it, and takes it only then")
        if not self._shares:
            return NO_SHARED
        width = self.filters.shared_i.shape[1]
        one_bare_row = count == 1 and np.shape(shared) == (width,)
        rows = as_shared([shared] if one_bare_row else shared, count)
        if count and rows.shape[1] != width:
            raise ValueError(f"skip_sharing needs one row of {width} integers per box, not shape {np.shape(shared)}")
        return rows.reshape(count, width)

    def _regroup(self, ids: Ints, states: States | int) -> None:
        differs = self.activity[ids] != states
        self.activity[ids] = states
        self.regrouped |= bool(differs.any())
        self.change_count = _record_changes(ids[differs], self._flags, self._changed, self.change_count)

    def remove(self, ids: Any) -> None:
        ids = self._known(ids)
        self._regroup(ids, FREE)
        self.free += ids.tolist()

    def set_activity(self, ids: Any, activity: Any) -> None:
        ids = self._known(ids)
        if activity is None:
            raise TypeError("activity must be ACTIVE, PASSIVE or INACTIVE, not None")
        self._regroup(ids, as_activity(activity, len(ids)))

    def take_changes(self) -> tuple[Ints, bool]:
        """The ids changed since the last call, and whether all that happened is that active objects moved."""
        changed, activity = self._changed[: self.change_count], self.activity
        if self.regrouped:
            untouched = self.active[self._flags[self.active] == 0]
            self.active = np.sort(np.concatenate([untouched, changed[activity[changed] == ACTIVE]]))
        only_movers = _clear_changes(changed, self._flags, activity) and not self.regrouped
        self.change_count, self.regrouped = 0, False
        return changed, only_movers
