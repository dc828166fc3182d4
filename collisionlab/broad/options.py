"""Checks for the numbers and switches that configure an index."""

from numbers import Real
from typing import Any

import numpy as np

from ..boxes import MAX_COORDINATE


def whole_number(name: str, value: Any, least: int, most: int = 2**62) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if not least <= value <= most:
        limit = f"at least {least}" if value < least else f"at most {most}"
        raise ValueError(f"{name} must be {limit}, not {value}")
    return int(value)


def length(name: str, value: Any, *, may_be_zero: bool = False) -> float:
    if isinstance(value, bool) or not isinstance(value, float | Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not (0 < float(value) <= MAX_COORDINATE or (may_be_zero and value == 0)):
        least = "0 or more" if may_be_zero else "more than 0"
        raise ValueError(f"{name} must be {least} and at most {MAX_COORDINATE:g}, not {value}")
    return float(value)


def switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)
