"""The filters that decide which objects may be a pair: activity, the category and mask bit sets, and shared values."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...boxes import Ints
from ...kernels import inline

Bits = NDArray[np.uint64]
States = NDArray[np.uint8]

ALL_BITS = 2**64 - 1


class Activity(IntEnum):
    """Active meets active and passive; passive meets only active; inactive meets nothing."""

    ACTIVE = 0
    PASSIVE = 1
    INACTIVE = 2


class Filters(NamedTuple):
    """What a search asks about two boxes i and j that touch. An empty array drops nothing."""

    activity: States
    bits: Bits  # The category and the mask of each box.
    shared_i: Ints  # A row of values for each i; two boxes with a value in common make no pair.
    shared_j: Ints
    self_join: bool  # Whether i and j are ids of one set. If not, i is the row of a query.


NO_STATES, NO_BITS, NO_SHARED = np.empty(0, np.uint8), np.empty((0, 2), np.uint64), np.empty((0, 0), np.int64)
UNFILTERED = Filters(NO_STATES, NO_BITS, NO_SHARED, NO_SHARED, self_join=True)
FOR_QUERIES = UNFILTERED._replace(self_join=False)


@inline
def edges_share_a_vertex(a: Ints, b: Ints) -> bool:
    return (a[0] == b[0]) | (a[0] == b[1]) | (a[1] == b[0]) | (a[1] == b[1])


@inline
def face_has_vertex(vertex: Ints, face: Ints) -> bool:
    return (vertex[0] == face[0]) | (vertex[0] == face[1]) | (vertex[0] == face[2])


@inline
def share_a_value(a: Ints, b: Ints) -> bool:
    """Edges, vertices and faces are several times quicker without a loop."""
    if len(a) == 2 == len(b):
        return edges_share_a_vertex(a, b)
    if len(a) == 1 and len(b) == 3:
        return face_has_vertex(a, b)
    shared = False
    for value in a:
        for other in b:
            shared |= value == other
    return shared


@inline
def bits_agree(a: Bits, b: Bits) -> bool:
    """Each is a category and a mask, and each category must share a bit with the other's mask."""
    return (a[0] & b[1] != 0) & (b[0] & a[1] != 0)


@inline
def allowed(filters: Filters, i: int, j: int) -> bool:
    """Whether masks and shared values let two boxes be a pair."""
    agree, row_i, row_j = True, np.uint64(i), np.uint64(j)
    if len(filters.bits):
        agree = bits_agree(filters.bits[row_i], filters.bits[row_j])
    if filters.shared_i.shape[1] and filters.shared_j.shape[1]:
        agree &= not share_a_value(filters.shared_i[row_i], filters.shared_j[row_j])
    return agree


def _integers(name: str, values: Any, count: int) -> Bits:
    """One integer or `count` of them, exactly, modulo 2**64."""
    if getattr(getattr(values, "dtype", None), "kind", "O") in "iu":
        array = np.asarray(values).astype(np.uint64)
    else:
        items = np.asarray(values, dtype=object)  # Any other dtype would round [1 << 63, 1] or hide a bool.
        for item in items.flat:
            if isinstance(item, bool) or not isinstance(item, int | np.integer):
                raise TypeError(f"{name} takes integers, not {type(item).__name__} ({item!r:.40})")
        array = np.array([int(item) & ALL_BITS for item in items.flat], np.uint64).reshape(items.shape)
    if array.ndim == 0:
        return np.full(count, array, np.uint64)
    if array.shape != (count,):
        raise ValueError(f"{name} must be one value or one per box ({count}), not shape {array.shape}")
    return np.ascontiguousarray(array)


def as_activity(activity: Any, count: int) -> States:
    """A new array of `count` activities; None means active."""
    if activity is None:
        return np.zeros(count, np.uint8)
    values = _integers("activity", activity, count)
    if count and values.max() > Activity.INACTIVE:
        row = int(np.argmax(values > Activity.INACTIVE))
        raise ValueError(
            f"activity: row {row} is {values.view(np.int64)[row]}; use ACTIVE (0), PASSIVE (1) or INACTIVE (2)"
        )
    return values.astype(np.uint8)


def as_category(category: Any, count: int) -> Bits:
    """A new array of `count` categories; None means bit 0."""
    return np.ones(count, np.uint64) if category is None else _integers("category", category, count)


def as_mask(mask: Any, count: int) -> Bits:
    """A new array of `count` masks; None means every bit."""
    return np.full(count, ALL_BITS, np.uint64) if mask is None else _integers("mask", mask, count)


def as_shared(values: Any, count: int, name: str = "skip_sharing") -> Ints:
    """A new array with one row of integers a box."""
    if hasattr(values, "mask") and np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values; in their place, repeat another value of the row")
    try:
        array = np.asarray(values)
        if array.dtype.kind == "O":  # A table of nullable integers arrives as Python objects.
            array = np.array(array.tolist())
    except ValueError:
        raise ValueError(f"{name} needs rows of one length; fill a short row by repeating one of its values") from None
    if array.ndim not in (1, 2) or len(array) != count:
        raise ValueError(f"{name} must be one integer or one row of them per box ({count}), not shape {array.shape}")
    if array.size and (array.dtype.kind not in "iu" or array.max() >= 2**63):
        raise TypeError(f"{name} takes signed 64-bit integers with none missing, not {array.dtype}")
    return np.array(array if array.ndim == 2 else array[:, None], np.int64, order="C")
