"""Is this exactly the right set of pairs?"""

import hashlib
from typing import Any, NamedTuple

import numpy as np

from ..boxes import Ints
from ..scenes import Scene
from .oracle import PairFinder

ORACLE = "oracle"  # The column `verified` holds this word for pairs that were confirmed.


class MalformedPairs(ValueError):
    """What came back is not a list of pairs of row numbers."""


def as_pairs(result: Any, count: int) -> Ints:
    """Any iterable of pairs of rows below `count`, as an (m, 2) array with the smaller row first."""
    try:
        pairs = np.asarray(result if hasattr(result, "__array__") else list(result))
    except (TypeError, ValueError):
        raise MalformedPairs(f"expected pairs of row numbers, got {result!r:.80}") from None
    if pairs.shape in ((0,), (0, 2)):
        return np.empty((0, 2), np.int64)
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise MalformedPairs(f"expected one pair a row, shape (m, 2), got shape {pairs.shape}")
    if pairs.dtype.kind not in "iu":
        raise MalformedPairs(f"expected integers, got {pairs.dtype}")
    if pairs.min() < 0 or pairs.max() >= count:
        pair = pairs[((pairs < 0) | (pairs >= count)).any(axis=1)][0]
        raise MalformedPairs(f"pair {tuple(pair.tolist())} is out of range for {count} boxes")
    first, second = pairs.astype(np.int64, copy=False).T
    return np.column_stack([np.minimum(first, second), np.maximum(first, second)])


def _keys(pairs: Ints) -> Ints:
    """Each pair as one number, in ascending order."""
    i, j = pairs.T
    return np.sort(np.minimum(i, j) << 32 | np.maximum(i, j))


class PairSet(NamedTuple):
    """A set of pairs in a few bytes, so that the answers of many frames can wait to be verified."""

    size: int
    digest: bytes

    @classmethod
    def of(cls, pairs: Ints) -> "PairSet":
        return cls.of_keys(_keys(pairs))

    @classmethod
    def of_keys(cls, keys: Ints) -> "PairSet":
        return cls(len(keys), hashlib.sha256(keys.tobytes()).digest())


class Oracle:
    """The right answers for one scene, each computed once. A `question` is a margin and max_pairs."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self._finder = scene, PairFinder()
        self._known: dict[tuple[Any, ...], PairSet] = {}

    def answer(self, k: int = 0, **question: Any) -> PairSet:
        key = (k, *question.items())
        if key not in self._known:
            self._known[key] = PairSet.of_keys(self._finder.keys(self.scene.frame(k), **question))
        return self._known[key]

    def fault(self, k: int, pairs: Ints | PairSet, **question: Any) -> str:
        """Why these are not exactly the pairs of frame k, or ""."""
        found, right = pairs if isinstance(pairs, PairSet) else PairSet.of(pairs), self.answer(k, **question)
        return "" if found == right else f"its {found.size:,} pairs are not the {right.size:,} that the oracle finds"

    def fault_of_superset(self, k: int, pairs: Ints, **question: Any) -> str:
        """Why these do not include every pair of frame k, or "". Each must be two boxes, named once."""
        found, right = _keys(pairs), self._finder.keys(self.scene.frame(k), **question)
        if (np.diff(found) == 0).any() or (pairs[:, 0] == pairs[:, 1]).any():
            return "it repeats a pair, or pairs a box with itself"
        missed = len(right) - np.isin(right, found, assume_unique=True).sum()
        return f"it misses {missed:,} of the {len(right):,} pairs that the oracle finds" if missed else ""
