"""A scene at one moment, and what changes from one moment to the next."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..boxes import Floats, Ints, as_boxes
from ..broad.core.filters import Bits, States, as_activity, as_category, as_mask


class Frame(NamedTuple):
    """Every object seen so far, one a row. One that has vanished keeps its last box and is INACTIVE.

    The fields are named as the arguments of `Scene` and `find_pairs`, which so take `**frame._asdict()`.
    """

    boxes: Floats
    activity: States
    category: Bits
    mask: Bits

    @classmethod
    def of(cls, boxes: ArrayLike, activity: Any = None, category: Any = None, mask: Any = None) -> "Frame":
        """Check and copy the arguments, which mean what they do in `find_pairs`."""
        boxes = as_boxes(boxes).copy()
        count = len(boxes)
        # A default is one value seen `count` times, which saves 16 bytes a box.
        category = as_category(category, 1 if category is None else count)
        mask = as_mask(mask, 1 if mask is None else count)
        shared = (np.broadcast_to(bits, count) for bits in (category, mask))
        return cls(boxes, as_activity(activity, count), *shared)

    def take(self, rows: Any) -> "Frame":
        """The objects at `rows`."""
        return Frame(*(column[rows] for column in self))

    def after(self, *changes: "Change") -> "Frame":
        """A new frame: this one with the changes made in order."""
        parts = zip(self, *(change.inserted for change in changes), strict=True)
        frame = Frame(*map(np.concatenate, parts))
        for change in changes:
            frame.boxes[change.moved] = change.moved_to
            frame.activity[change.switched] = change.switched_to
        return frame


@dataclass(frozen=True, eq=False)
class Change:
    """What turns one frame into the next. It is worked out beforehand, so `apply` times the index alone."""

    inserted: Frame  # the new objects, which take the next rows
    moved: Ints  # ascending rows
    moved_to: Floats
    switched: Ints = field(default_factory=lambda: np.empty(0, np.int64))  # rows with a new activity
    switched_to: States = field(default_factory=lambda: np.empty(0, np.uint8))

    def apply(self, index: Any) -> None:
        """Bring an index that holds the previous frame up to this one."""
        if len(self.inserted.boxes):
            boxes, activity, category, mask = self.inserted
            index.insert(boxes, activity=activity, category=category, mask=mask)
        if len(self.moved):
            index.move(self.moved, self.moved_to)
        if len(self.switched):
            index.set_activity(self.switched, self.switched_to)


def _first_rows(key: NDArray[Any]) -> Ints:
    """For each row, the first row with the same value."""
    if key.dtype == object:
        first: dict[Any, int] = {}
        return np.fromiter(map(first.setdefault, key, range(len(key))), np.int64, len(key))
    _, firsts, inverse = np.unique(key, return_index=True, return_inverse=True)
    return firsts[inverse]


def numbered(key: NDArray[Any], *more: NDArray[Any]) -> Ints:
    """Number the different combinations of keys in the order in which they first appear."""
    firsts = _first_rows(key)
    for other in more:
        if (other != other[:1]).any():
            firsts = _first_rows(firsts * len(key) + _first_rows(other))
    return (np.cumsum(firsts == np.arange(len(key))) - 1)[firsts]
