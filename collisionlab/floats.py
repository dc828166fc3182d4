"""Numbers of any type as float64. A number that would change on the way is refused."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

FLOAT64 = np.dtype(np.float64)
MAX_COORDINATE = 1e150  # Up to here, the square of any distance stays finite.
EXACT_INTEGERS = 2.0**53  # Up to here, float64 holds every integer.
TOO_LARGE = f"beyond ±{MAX_COORDINATE:g}"
ROUNDED = "would be rounded by float64; subtract a common offset, or convert to float to accept the rounding"


def _is_rounded(item: Any, number: float) -> bool:
    if isinstance(item, str | bytes):  # Decimal text means the nearest float, but a whole number means itself.
        is_whole = EXACT_INTEGERS <= abs(number) < math.inf and item.strip()[1:].isdigit()
        return is_whole and int(item) != number
    if isinstance(item, int | np.integer):
        return int(item) != number
    if not math.isfinite(number) or item == number:
        return False
    # Decimal("0.1") is as good as the literal 0.1: no two numbers that print the same differ.
    return isinstance(item, np.floating) or abs(number) >= EXACT_INTEGERS or item != Fraction(repr(number))


def rounded(given: NDArray[Any], floats: Floats) -> NDArray[np.bool_]:
    """Where `floats`, converted from `given`, holds another number."""
    if given.dtype.kind in "OSU":
        found = map(_is_rounded, given.ravel().tolist(), floats.ravel().tolist())
        return np.fromiter(found, bool, given.size).reshape(given.shape)
    if given.dtype.kind == "f":
        return (floats != given) & np.isfinite(floats)
    with np.errstate(invalid="ignore"):  # The largest integers round up, out of their type.
        return (floats.astype(given.dtype) != given) | (floats >= 2.0 ** (63 + (given.dtype.kind == "u")))


def _harmfully_rounded(given: NDArray[Any], floats: Floats) -> NDArray[np.bool_]:
    """A fraction, or an integer such as sys.maxsize that stands for "no end", may round, unless two numbers merge."""
    changed = rounded(given, floats)
    if changed.any() and len(set(given.ravel().tolist())) == len(np.unique(floats)):
        fractions = np.reshape([isinstance(item, Fraction) for item in given.flat], given.shape)
        return changed & ~fractions & (abs(floats) < 2.0**63)
    return changed


def to_floats(given: NDArray[Any]) -> Floats:
    """A new C-ordered array. What is no real number raises TypeError, ValueError or OverflowError."""
    if given.dtype.kind in "cmMV":
        raise TypeError
    for item in given.flat if given.dtype.kind in "OSU" else ():
        if isinstance(item, np.complexfloating | np.datetime64 | np.timedelta64):
            raise TypeError
        if isinstance(item, str | bytes) and "_" in str(item):  # float() would read 1_0 as 10.
            raise ValueError
    return np.array(given, dtype=np.float64, order="C")


def _unreadable(values: Any) -> str:
    """Say which row keeps `values` from being an array of numbers."""
    if isinstance(values, list | tuple | np.ndarray) and getattr(values, "ndim", None) != 0:
        for row, numbers in enumerate(values):
            try:
                shape = to_floats(np.asarray(numbers)).shape
            except OverflowError:
                return f"row {row} has a coordinate {TOO_LARGE}"
            except (TypeError, ValueError):
                return f"row {row} is not a row of real numbers: {numbers!r:.80}"
            if shape != np.shape(values[0]):
                return f"row {row} and row 0 are not of equal length: {numbers!r:.80}"
    return f"cannot read a {type(values).__name__} as real numbers"


def _may_hide_integers(array: Floats) -> bool:
    """NumPy makes floats of a list that mixes integers with floats, and so rounds the large ones."""
    largest = max(map(abs, array.ravel().tolist()), default=0) if array.size <= 6 else np.abs(array).max()
    return bool(largest >= EXACT_INTEGERS)


def _refuse(name: str, bad: NDArray[np.bool_], given: NDArray[Any], cause: str) -> None:
    if bad.any():
        at = tuple(np.argwhere(np.atleast_2d(bad))[0])
        raise ValueError(f"{name}: row {at[-2]}: {np.atleast_2d(given)[at]!s:.40} {cause}")


def as_floats(name: str, values: Any) -> Floats:
    """The argument `name` as a C-ordered float64 array, which is `values` itself if that is one already."""
    if type(values) is np.ndarray and values.dtype is FLOAT64 and values.flags.carray:
        return values
    is_list = isinstance(values, list | tuple)
    if np.ma.MaskedArray in map(type, values if is_list else [values]):
        masked = np.ma.array(values)
        _refuse(name, np.ma.getmaskarray(masked), masked.data, "is masked; leave it out, or fill it in")
    if values is None or isinstance(values, str):
        raise ValueError(f"{name} must be real numbers, not {values!r:.40}")
    try:
        given = np.asarray(values)
        if is_list and given.dtype is FLOAT64:
            if not _may_hide_integers(given):
                return given
            given = np.asarray(values, dtype=object)
        array = to_floats(given)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name}: {_unreadable(values)}") from None
    is_exact = given.dtype.kind in "biuf" and (given.itemsize <= 4 or given.dtype == FLOAT64)
    if not is_exact and (given.dtype.kind not in "iu" or _may_hide_integers(array)):
        _refuse(name, _harmfully_rounded(given, array), given, ROUNDED)
    return array


def range_fault(row: Floats) -> str | None:
    """What keeps these numbers from being coordinates, if anything does."""
    if np.isnan(row).any():
        return "holds NaN"
    return f"has a coordinate {TOO_LARGE}" if (np.abs(row) > MAX_COORDINATE).any() else None
