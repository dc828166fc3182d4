"""Checks of single numbers and switches, with errors that name the argument."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any

import numpy as np

from .floats import MAX_COORDINATE


def whole_number(name: str, value: Any, least: int, most: float = math.inf) -> int:
    """A count. A float such as 1e6 will do."""
    if type(value) is int and least <= value <= most:  # This usual case is on the path of every call.
        return value
    if isinstance(value, float | np.floating) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise TypeError(f"{name} must be an integer, not {value!r:.40}")
    if not least <= value <= most:
        limit = f"at least {least}" if value < least else f"at most {most}"
        raise ValueError(f"{name} must be {limit}, not {value}")
    return int(value)


def between(name: str, value: Any, low: float, high: float = 1e12) -> float:
    if type(value) is not float and (isinstance(value, bool) or not isinstance(value, Real)):
        raise TypeError(f"{name} must be a number, not {value!r:.40}")
    if not low <= (number := float(value)) <= high:
        raise ValueError(f"{name} must be between {low:g} and {high:g}, not {value}")
    return number


def positive(name: str, value: Any) -> float:
    if isinstance(value, Real) and not float(value) > 0:
        raise ValueError(f"{name} must be a positive number, not {value}")
    return between(name, value, 0, MAX_COORDINATE)


def switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r:.40}")
    return bool(value)


@contextmanager
def errors_at(where: object) -> Iterator[None]:
    """Put `where` in front of any ValueError raised inside. Nested, this gives "file: place: cause"."""
    try:
        yield
    except ValueError as error:
        if type(error).__module__.startswith("collisionlab."):  # Our own errors keep their class and fields.
            error.args = (f"{where}: {error}",)
            raise
        raise ValueError(f"{where}: {error}") from None
