"""The explicit stack of a tree descent: an array of integers, and the index of its top."""

from typing import Any

import numpy as np

from ..floats import Ints
from .compiler import inline

# numba wraps negative indices round as Python does. An index cast to unsigned skips that check.
unsigned: Any = np.uint64


@inline
def push(stack: Ints, top: int, item: int) -> int:
    """Returns the new top."""
    stack[unsigned(top)] = item
    return top + 1


@inline
def push_if(stack: Ints, top: int, item: int, wanted: bool) -> int:
    """Write always, and keep only if wanted: no branch to mispredict."""
    stack[unsigned(top)] = item
    return top + wanted


@inline
def pop(stack: Ints, top: int) -> tuple[int, int]:
    """The new top, and the item."""
    return top - 1, stack[unsigned(top - 1)]


@inline
def pack(a: int, b: int) -> int:
    """Two numbers as one item. Adding to the item adds to b."""
    return a << 32 | b


@inline
def unpack(pair: int) -> tuple[int, int]:
    return pair >> 32, pair & 0xFFFFFFFF
