"""Who may meet whom: activity, and the category and mask bit sets."""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.uint64]
States = NDArray[np.uint8]

ALL_BITS = 2**64 - 1


class Activity(IntEnum):
    """Active meets active and passive; passive meets only active; inactive meets nothing."""

    ACTIVE = 0
    PASSIVE = 1
    INACTIVE = 2


def _integers(name: str, values: Any, count: int) -> Bits:
    """One integer or `count` of them, exactly, modulo 2**64."""
    if getattr(getattr(values, "dtype", None), "kind", "O") in "iu":
        array = np.asarray(values).astype(np.uint64)
    else:
        items = np.asarray(values, dtype=object)  # any other dtype would round [1 << 63, 1] or hide a bool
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
