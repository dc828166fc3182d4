"""A table's text as numbers and words."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ...columns.headers import FORMAT_COLUMN, FORMAT_VERSION, QUATERNION, coordinate_columns
from ...columns.table import BLOCK_ROWS, Table
from ...floats import EXACT_INTEGERS, MAX_COORDINATE, ROUNDED, TOO_LARGE, Floats, rounded

BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}  # in a number column


def _number_pattern(point: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{thousands} '\u2019]\d{{3}})+|\d+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{point}]\d*)?|[{point}]\d+)(?:e[+-]?\d+)?")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ", '\u2019"), ",": str.maketrans(",", ".", ". '\u2019")}
_WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,19})(?:[.,]00?)?")


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("\u2212", "-").strip().lower()


def as_number(cell: str, decimal: str) -> str | None:
    """A cell's number as Python spells it, or None if it is no number with this decimal mark."""
    cell = _tidy(cell)
    return cell.translate(_TO_PYTHON[decimal]) if _NUMBER[decimal].fullmatch(cell) else None


def is_number(cell: str) -> bool:
    return bool(as_number(cell, ".") or as_number(cell, ","))


def whole(cell: str) -> int | None:
    """The integer that a cell spells in the usual way, so not "007"."""
    match = _WHOLE.fullmatch(cell)
    return int(match[1]) if match else None


def mapped(function: Callable[[Any], Any], column: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """`function` of each cell. Cells that repeat share one call, and one result in memory."""
    return np.fromiter(map(lru_cache(BLOCK_ROWS)(function), column), dtype, len(column))


def number_columns(meanings: Iterable[str]) -> list[str]:
    """Those of `meanings` whose cells must be numbers if they are used."""
    others = ("frame", "rotation_deg", "rotation_rad", *QUATERNION)
    return [meaning for meaning in meanings if coordinate_columns([meaning]) or meaning in others]


def _bits(text: str) -> int | None:
    based = re.fullmatch(r"0x[0-9a-f]{1,16}|0b[01]{1,64}", text.lower())
    value = int(text, 0) if based else whole(text)
    return value % 2**64 if value is not None and -(2**63) <= value < 2**64 else None


@dataclass
class TextTable(Table):
    """A table whose columns hold numbers, or strings as objects."""

    decimal: str | None = None  # None until the caller or a cell has shown it
    usual_decimal: str = "."  # the likelier one, with this table's separator
    escaped: bool = False  # whether a leading apostrophe marks text that is to be taken as it stands
    faults: dict[Any, ValueError] = field(default_factory=dict)  # by header, the first bad number

    def keep(self, rows: NDArray[Any]) -> None:
        """`take` in place, a column at a time, so that the table is never held twice."""
        self.row_numbers = self.row_numbers[rows]
        for meaning in self.cells:
            self.cells[meaning] = self.cells[meaning][rows]

    def find_decimal(self, meanings: list[str]) -> None:
        """Take the decimal mark from the first cell in these columns that can be read in only one way."""
        if self.decimal:
            return
        doubt = None
        for meaning in meanings + self.about("time"):
            for row, cell in enumerate(self.cells[meaning] if self.cells[meaning].dtype == object else ()):
                if "," in cell or "." in cell:
                    fits = [mark for mark in ".," if as_number(cell, mark) is not None]
                    if len(fits) == 1:
                        self.decimal = fits[0]
                        return
                    if fits and self.usual_decimal not in cell:
                        doubt = doubt or (row, meaning)
                    elif fits:
                        self.decimal = self.usual_decimal  # A later cell may still show otherwise.
        if doubt:
            raise self.error(*doubt, "may have a decimal mark or a thousands mark; pass decimal='.' or decimal=','")

    def _convert(self, meaning: str) -> Floats:
        values = self.parse(meaning) if self.cells[meaning].dtype == object else super()._convert(meaning)
        if self.headers[meaning] in self.faults and np.isinf(values).any():
            raise self.faults[self.headers[meaning]]
        return values

    def parse(self, meaning: str) -> Floats:
        """A column of strings as floats. A bad cell becomes inf, and is an error only once its value is needed."""
        column, decimal = self.cells[meaning], self.decimal or self.usual_decimal

        def number(cell: str) -> float:
            return float(as_number(cell, decimal) or ("nan" if _tidy(cell) in BLANKS else "inf"))

        # The quick way serves cells with nothing but a decimal mark. float() would read 1_0 as 10.
        joined = "".join(column)
        try:
            if "_" in joined or (decimal == "," and "." in joined):
                raise ValueError
            plain = column if decimal == "." else [cell.replace(",", ".") for cell in column]
            values = np.array([float(cell or "nan") for cell in plain], np.float64)
        except ValueError:
            values = mapped(number, column, np.float64)
        bad = np.abs(values) >= EXACT_INTEGERS
        bad[bad] = (np.abs(values[bad]) > MAX_COORDINATE) | rounded(column[bad], values[bad])
        for row in np.flatnonzero(bad)[:1]:
            cause = "is not a number"
            if as_number(column[row], decimal):
                cause = f"is {TOO_LARGE}" if abs(values[row]) > MAX_COORDINATE else ROUNDED
            elif is_number(column[row]):
                cause = f"does not use this table's decimal mark (decimal={decimal!r})"
            self.faults.setdefault(self.headers[meaning], self.error(row, meaning, cause))
        return np.where(bad, np.inf, values)

    def each(self, meaning: str, function: Callable[[str], Any], dtype: DTypeLike) -> NDArray[Any]:
        """`function` of each cell's text, without the spaces around it and with any escape left on."""

        def of_cell(cell: Any) -> Any:
            if isinstance(cell, str):
                return function(cell if self.escaped and cell.startswith("'") else cell.strip())
            return function("" if cell != cell else str(cell.item()).removesuffix(".0"))

        return mapped(of_cell, self.cells[meaning], dtype)

    def names(self, meaning: str) -> NDArray[np.object_]:
        """A column as the user's own text; empty if the table has no such column."""
        if meaning not in self:
            return np.broadcast_to(np.array("", dtype=object), len(self))
        return self.each(meaning, lambda text: text.removeprefix("'" * self.escaped), object)

    def choices(self, meaning: str, words: Mapping[str, int], cause: str) -> NDArray[np.int8]:
        """A column of words from a fixed list, as their values."""
        extra = re.compile(r"^(activity|collisiontype)\.|[.,]0+$")
        values = self.each(meaning, lambda text: words.get(extra.sub("", _tidy(text)), -1), np.int8)
        self.refuse(values < 0, meaning, cause)
        return values

    def check_version(self) -> None:
        """Refuse a saved table with a row that this release did not write."""
        is_other = self.each(FORMAT_COLUMN, lambda text: str(whole(text)) != FORMAT_VERSION, bool)
        cause = "is not the file's version; is this a row of totals or of units, or is it cut short?"
        if is_other.all():
            cause = "is unknown: the file is cut short, or is from a later release and needs a newer collisionlab"
        self.refuse(is_other, FORMAT_COLUMN, cause)
        self.escaped = True

    def bits(self, meaning: str) -> NDArray[np.uint64]:
        """A column of 64-bit sets, written in decimal, 0x or 0b."""
        cause = f"is not a 64-bit integer; ignore the column with {self.reading(meaning, None)}"
        self.refuse(self.each(meaning, lambda text: _bits(text) is None, bool), meaning, cause)
        return self.each(meaning, _bits, np.uint64)
