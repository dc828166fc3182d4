"""The right pairs of a frame, found by code that shares nothing with the methods that it judges.

Nothing here may import `broad` or `boxes`: a fault in their store, box test or filters would then pass as verified.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .kdtree import Tree, build, search

ACTIVE, PASSIVE = 0, 1
MOST_PAIRS = 50_000_000

Keys = NDArray[np.int64]  # The key of a pair (i, j), i < j, is i << 32 | j.


def allowed(pairs: NDArray[np.int64], frame: Any) -> NDArray[np.int64]:
    """The pairs that the frame's activity, category and mask let meet."""
    i, j = pairs.T
    a, b = frame.activity[i], frame.activity[j]
    awake = (np.minimum(a, b) == ACTIVE) & (np.maximum(a, b) <= PASSIVE)
    return pairs[awake & (frame.category[i] & frame.mask[j] != 0) & (frame.category[j] & frame.mask[i] != 0)]


class PairFinder:
    """Finds the pairs of one frame after another. The tree of the passive boxes is kept while they stay the same."""

    def __init__(self) -> None:
        self._passive: tuple[NDArray[np.int64], NDArray[np.float64], Tree] | None = None

    def keys(self, frame: Any, margin: float = 0.0, max_pairs: int = MOST_PAIRS) -> Keys:
        """The frame's pairs, sorted."""
        dim = frame.boxes.shape[1] // 2
        boxes = frame.boxes + np.repeat([0.0, margin], dim)
        active, passive = (np.flatnonzero(frame.activity == state) for state in (ACTIVE, PASSIVE))
        known, still = self._passive, boxes[passive]
        if not (known and np.array_equal(known[0], passive) and np.array_equal(known[1], still)):
            known = self._passive = passive, still, build(still, passive)
        movers = build(boxes[active], active)
        category, mask = np.array(frame.category), np.array(frame.mask)
        count = 8 * len(active)  # This is a guess at the number of pairs, which the first search corrects.
        while True:
            keys = np.empty(count, np.int64)
            count = search(movers, movers, True, category, mask, keys, 0, max_pairs)
            count = search(movers, known[2], False, category, mask, keys, count, max_pairs)
            if count > max_pairs:
                raise MemoryError(f"more than {max_pairs:,} pairs")
            if count <= len(keys):
                return np.sort(keys[:count])


def true_pairs(frame: Any, margin: float = 0.0) -> NDArray[np.int64]:
    """The pairs (i, j), i < j, of a `Frame`, in ascending order."""
    return np.column_stack(np.divmod(PairFinder().keys(frame, margin), 1 << 32))
