"""A table's columns by their meaning, with errors that point at the cell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..floats import MAX_COORDINATE, ROUNDED, TOO_LARGE, Floats, Ints, rounded, to_floats
from .headers import listed

BLOCK_ROWS = 1 << 15  # Work is done on this many rows at a time, so that temporary arrays stay small.


@dataclass
class Table:
    """The columns that have a meaning or a topic. In a column of objects, "" is a blank."""

    cells: dict[str, NDArray[Any]]
    headers: dict[str, Any]  # as the user wrote them
    row_numbers: Ints  # where each row stands in the source
    unit: str = "row"  # what `row_numbers` counts

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __contains__(self, meaning: str) -> bool:
        return meaning in self.cells

    def take(self, rows: Any) -> Self:
        cells = {meaning: column[rows] for meaning, column in self.cells.items()}
        return replace(self, cells=cells, row_numbers=self.row_numbers[rows])

    def rename(self, old: str, new: str) -> None:
        self.cells[new], self.headers[new] = self.cells.pop(old), self.headers.pop(old)

    def about(self, *topics: str) -> list[str]:
        """The keys of the columns that have one of these meanings or topics."""
        return [key for key in self.cells if key.rstrip("0123456789 ") in topics]

    def varies(self, key: str) -> bool:
        """Whether a column holds more than one value, blanks aside."""
        column = self.cells[key]
        filled = column[(column == column) & (column != "")]
        return bool((filled != filled[:1]).any())

    def repeats(self, key: str) -> bool:
        """Whether a column holds some value twice."""
        return len(set(self.cells[key])) < len(self)

    def error(self, row: Any, meaning: str | None, cause: str) -> ValueError:
        where = f"{self.unit} {self.row_numbers[row]}"
        if meaning is None:
            return ValueError(f"{where}: {cause}")
        cell = self.cells[meaning][row]
        text = str(cell).removesuffix(".0" * isinstance(cell, float))
        shown = "an empty cell or a missing value" if cell != cell or not text.strip() else f"{text!r:.60}"
        return ValueError(f"{where}, column {self.headers[meaning]!r}: {shown} {cause}")

    def refuse(self, bad: Any, meaning: str | None, cause: str) -> None:
        """Fail at the first bad row, if there is one."""
        if bad.any():
            raise self.error(np.argmax(bad), meaning, cause) from None

    def question(self, keys: Sequence[str], doubt: str, likely: str) -> None:
        """Refuse to pass over these columns, if there are any. `likely` is a meaning that the first may have."""
        if headers := [self.headers[key] for key in keys]:
            raise ValueError(
                f"{listed(headers)} may give {doubt}; say so as in "
                f"{self.reading(keys[0], likely)}, or pass columns={dict.fromkeys(headers)} if not"
            )

    def numbers(self, meaning: str) -> Floats:
        """A column as floats, with NaN for a blank."""
        values = self._convert(meaning)
        self.refuse(np.abs(values) > MAX_COORDINATE, meaning, f"is {TOO_LARGE}")
        return values

    def _convert(self, meaning: str) -> Floats:
        column = self.cells[meaning]
        if column.dtype == np.float64:
            return column
        if column.dtype == object:
            column = np.fromiter((None if isinstance(cell, str) and not cell else cell for cell in column), object)
        try:
            values = to_floats(column)
        except (TypeError, ValueError, OverflowError):
            if len(column) > 1:
                for row in range(len(column)):
                    self.take([row]).numbers(meaning)
            self.refuse(np.ones(len(column), bool), meaning, "is not a real number")
            return np.empty(0)
        self.refuse(rounded(column, values), meaning, ROUNDED)
        return values

    def reading(self, meaning: str, instead: str | None) -> str:
        """The argument that gives a column another meaning, or with None ignores it."""
        return f"columns={ {self.headers[meaning]: instead} }"
