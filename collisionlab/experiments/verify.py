"""Is this exactly the right set of pairs?"""

import hashlib
from typing import Any, NamedTuple

import numpy as np

from ..boxes import Ints
from ..broad import METHODS, Activity, find_pairs
from ..scenes import Frame, Scene
from .contenders import Answer, Runner, filters_of

BRUTE_FORCE_TESTS = 2e8  # a fraction of a second; beyond that an unrelated fast method is the oracle
FAST_ORACLES = ("bvh", "bands", "grid")  # those least upset by a scene's shape come first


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


def allowed(pairs: Ints, frame: Frame) -> Ints:
    """The pairs that activity, category and mask let meet."""
    i, j = pairs.T
    a, b = frame.activity[i], frame.activity[j]
    awake = (np.minimum(a, b) == Activity.ACTIVE) & (np.maximum(a, b) != Activity.INACTIVE)
    return pairs[awake & (frame.category[i] & frame.mask[j] != 0) & (frame.category[j] & frame.mask[i] != 0)]


class PairSet(NamedTuple):
    """A set of pairs in a few bytes, so that the answers of many frames can wait to be verified."""

    size: int
    digest: bytes

    @classmethod
    def of(cls, pairs: Ints) -> "PairSet":
        keys = np.sort(pairs[:, 0] << 32 | pairs[:, 1])
        return cls(len(keys), hashlib.sha256(keys.tobytes()).digest())


def pairs_of(answer: Answer, runner: Runner) -> PairSet:
    """What an answer amounts to. A user's code need not know about filters, so they are applied for it."""
    if isinstance(runner.contender.method, str):
        return PairSet.of(as_pairs(answer.pairs, runner.scene.n_objects))
    frame = runner.scene.frame(answer.frame)
    return PairSet.of(allowed(as_pairs(answer.pairs, len(frame.boxes)), frame))


class Oracle:
    """The right answers for one scene, each computed once."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._known: dict[tuple[Any, ...], PairSet] = {}

    def answer(self, k: int, *, other_than: str, **question: Any) -> tuple[str, PairSet]:
        """The name of a method that is not `other_than`, and its pairs in frame k."""
        frames = self._scene.n_frames - 1 if k else 1
        affordable = frames * self._scene.n_objects**2 / 2 <= BRUTE_FORCE_TESTS
        choices = ("brute", *FAST_ORACLES) if affordable else FAST_ORACLES
        name = next(name for name in choices if name != other_than and name in METHODS)
        key = (name, k, *question.items())
        if key not in self._known:
            frame = self._scene.frame(k)
            self._known[key] = PairSet.of(find_pairs(frame.boxes, name, **filters_of(frame), **question))
        return name, self._known[key]
