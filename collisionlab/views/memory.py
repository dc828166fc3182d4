"""What lets a picture be drawn anew at every change without doing all of its work anew."""

from collections.abc import Callable
from typing import Any

import numpy as np


def same(a: Any, b: Any) -> bool:
    """Numbers, text, arrays and containers of them are compared by value, and anything else by identity."""
    if a is b or type(a) is not type(b):
        return a is b
    if isinstance(a, dict):
        return same(list(a.items()), list(b.items()))
    if isinstance(a, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, np.ndarray):
        return np.array_equal(a, b)
    return isinstance(a, (int, float, str, bytes, range, np.generic)) and bool(a == b)


class Memory:
    """The results of the calls that the last drawing made."""

    def __init__(self) -> None:
        self._earlier: list[tuple[object, Any]] = []
        self._present: list[tuple[object, Any]] = []

    def begin_drawing(self) -> None:
        self._earlier, self._present = self._present, []

    def call(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        # A local function is a new object in each drawing, but its code is not.
        is_local = "<" in getattr(function, "__qualname__", "")
        identity = function.__code__ if is_local else getattr(function, "__func__", function)
        call = identity, getattr(function, "__self__", None), args, kwargs
        known = [entry for entry in self._present + self._earlier if same(entry[0], call)]
        self._present.append(known[0] if known else (call, function(*args, **kwargs)))
        return self._present[-1][1]
