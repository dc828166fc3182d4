"""What a step of a World reports, and the callbacks that hear of it.

A pair of rows is packed into one integer, its key, so that a set of pairs is a sorted array.
"""

import copy
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from .boxes import Floats, Ints
from .kernels.stack import pack, unpack

Callback = Callable[[int, int], object]


class Events(NamedTuple):
    """Pairs of ids, each an array (m, 2) with i < j, in ascending order."""

    began: Ints
    stayed: Ints
    ended: Ints


class Contacts(NamedTuple):
    """One row for each of `pairs`, as `contact` gives it. The normal leads from the lower id to the higher."""

    pairs: Ints
    depth: Floats
    normal: Floats
    point: Floats


class Funnel(NamedTuple):
    """The work of one step. A pair of boxes needs no exact test if neither object has changed."""

    all_pairs: int = 0
    box_tests: int = 0
    box_pairs: int = 0
    exact_tests: int = 0
    hits: int = 0


def pairs_of(keys: Any) -> Ints:
    return np.stack(unpack(keys), axis=1)


def keys_of(one: Any, other: Any) -> Ints:
    return np.sort(pack(np.minimum(one, other), np.maximum(one, other)))


def is_among(keys: Ints, ascending: Ints) -> Any:
    return np.append(ascending, -1)[np.searchsorted(ascending, keys)] == keys


class DueCalls:
    """The calls that callbacks have yet to get. If one raises, those after it stay due."""

    def __init__(self) -> None:
        self._calls: deque[tuple[Callback, Iterator[list[int]]]] = deque()

    def __copy__(self) -> "DueCalls":
        twin = DueCalls()
        twin._calls.extend((callback, copy.copy(pairs)) for callback, pairs in self._calls.copy())
        return twin

    def add(self, callback: Callback | None, pairs: Ints) -> None:
        if callback is not None:
            self._calls.append((callback, iter(pairs.tolist())))

    def run(self) -> None:
        while self._calls:
            callback, pairs = self._calls[0]
            for i, j in pairs:
                callback(i, j)
            self._calls.popleft()
