"""Tables of results: their columns and their CSV form."""

import csv
import io
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...arguments import errors_at
from ...atomic import replace_file
from ...columns.headers import FORMAT_COLUMN, FORMAT_VERSION, meanings_of
from ...formats.reading import decode_text
from ...formats.tables.cells import BLANKS, TextTable, as_number, is_number
from ...formats.tables.text import read_delimited
from ...interrupts import uninterruptible
from ...paths import user_path

Row = dict[str, Any]

WORK_COUNTERS = ["box_tests", "node_visits", "swaps"]  # The column `work` is their sum.

# Counts are floats so that a missing one is a plain NaN, which every plotting library takes.
COLUMNS: dict[str, Any] = {
    **dict.fromkeys(["method", "options", "scene", "scene_options"], str),
    **{"n": "int64", "seed": "Int64", "repeat": "int64", "phase": str, "frame": "int64"},
    **dict.fromkeys(["seconds", "update_seconds", "query_seconds", "fixed_seconds", "noise"], "float64"),
    **dict.fromkeys([*WORK_COUNTERS, "work", "pairs", "false_positives", "peak_bytes"], "float64"),
    **dict.fromkeys(["verified", "status", "detail", "algorithm"], str),
    **{"boxes": "int64", "dim": "int64", "scene_hash": str, "trial": "int64"},
    **dict.fromkeys(["study", "method_state", "worker", "versions", "machine"], str),
}
_OPTIONAL = {"update_seconds", "query_seconds", "fixed_seconds", "noise"}
_OPTIONAL |= {"work", "false_positives", "peak_bytes", "method_state"}
_WORDS = {"": None, "True": True, "False": False, "TRUE": True, "FALSE": False, "inf": np.inf, "-inf": -np.inf}


def columns_for(parameters: Iterable[str], *others: str) -> list[str]:
    """A table's columns in order. `others` are optional ones, and a user's counters, which go before `verified`."""
    columns = [name for name in COLUMNS if name in others or name not in _OPTIONAL]
    own = [name for name in dict.fromkeys(parameters) if name not in COLUMNS]
    counters = sorted(set(others) - {*COLUMNS, *own})
    seed, verified = columns.index("seed"), columns.index("verified")
    return [*columns[:seed], *own, *columns[seed:verified], *counters, *columns[verified:]]


def own_counters(columns: Iterable[str]) -> list[str]:
    """The columns that a user's methods have counted."""
    names = list(columns)
    between = names[names.index("pairs") : names.index("verified")] if {"pairs", "verified"} <= {*names} else []
    return [name for name in between if name not in COLUMNS]


def one_line(text: str) -> str:
    """Text that fits on one line of a UTF-8 file."""
    return re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", text)


def _encode(value: Any) -> str:
    """A cell. An apostrophe marks text that a spreadsheet would take for a formula or a number."""
    if isinstance(value, np.generic):
        value = value.item()
    if pd.isna(value) is True:
        return ""
    if isinstance(value, int | float):
        return str(value)
    text = one_line(str(value))
    risky = text.startswith(("=", "+", "-", "@", "'")) or text != text.strip() or text in _WORDS or is_number(text)
    return f"'{text}" if text and risky else text


def _lines(rows: Iterable[Iterable[Any]], last: str = FORMAT_VERSION) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([*map(_encode, row), last] for row in rows)
    return text.getvalue().encode()


def _without_torn_line(data: bytes) -> bytes:
    """A run that was killed may have written only part of its last line, which then lacks the format cell."""
    header, last = data.partition(b"\n")[0], data.rpartition(b"\n")[2]
    if not header.endswith(f",{FORMAT_COLUMN}".encode()) or last == header:
        return data
    names, cells = csv.reader(line.decode(errors="replace") for line in (header, last))
    return data if len(cells) >= len(names) and cells[-1] else data.removesuffix(last)


def _every_column(header: list[str], _: object) -> dict[str, int]:
    """The columns by position, since a name such as `size` means nothing special here."""
    meanings = enumerate(meanings_of(header, None))
    return {meaning if meaning == FORMAT_COLUMN else str(k): k for k, meaning in meanings if header[k]}


def _values(table: TextTable, key: str) -> list[Any]:
    """The cells of a column as text, numbers, booleans or None."""
    dtype = COLUMNS.get(table.headers[key])

    def value(cell: str) -> Any:
        if dtype is str:
            return cell.removeprefix("'")
        # A spreadsheet with decimal commas may leave a number such as 6.5e-05 as it was.
        if not (number := as_number(cell, table.decimal or table.usual_decimal) or as_number(cell, ".")):
            return None if dtype and cell.lower() in BLANKS else _WORDS.get(cell, cell.removeprefix("'"))
        if number.lstrip("+-").isdigit():
            return int(number)
        # A spreadsheet may write a count as 20.00 or 2E+01.
        return int(float(number)) if dtype and float(number).is_integer() else float(number)

    values = table.each(key, value, object).tolist()
    if dtype not in (None, str):
        table.refuse(np.array([isinstance(each, str) for each in values]), key, "is not a number")
    return values


def _parse(data: bytes, source: object, encoding: str | None = None) -> dict[str, list[Any]]:
    """The columns of a file, read by the reader of scene tables."""
    with errors_at(source):
        text = decode_text(_without_torn_line(data), encoding)
        if not re.search("(?i)collisionlab.?format", text):
            raise ValueError(
                f"is not a results file, since it has no column {FORMAT_COLUMN}. Write tables with "
                f"save_results(table, path), not to_csv; pandas.read_csv opens other CSV files"
            )
        table = read_delimited(text, None, None, _every_column)
        if FORMAT_COLUMN not in table:
            raise ValueError(f"is not a results file, since its header has no column {FORMAT_COLUMN}")
        table.check_version()
        if table.headers[FORMAT_COLUMN] != FORMAT_COLUMN:  # The whole header was restyled, as in "Box Tests".
            table.headers = {key: name.lower().replace(" ", "_") for key, name in table.headers.items()}
        keys = [key for key in table.cells if key != FORMAT_COLUMN]
        table.find_decimal([key for key in keys if COLUMNS.get(table.headers[key]) is not str])
        return {table.headers[key].removeprefix("'"): _values(table, key) for key in keys}


def _column(name: str, values: list[Any]) -> "pd.Series[Any]":
    dtype = COLUMNS.get(name)
    if dtype is str:
        return pd.Series(["" if value is None else str(value) for value in values], dtype=str)
    kinds = {type(value) for value in values}
    if dtype and kinds <= ({int} if dtype == "int64" else {int, type(None)}):
        return pd.Series(values, dtype=dtype)
    return pd.Series(values, dtype="float64" if kinds <= {type(None)} else None)


def _frame(columns: dict[str, list[Any]]) -> pd.DataFrame:
    table = pd.DataFrame({name: _column(name, values) for name, values in columns.items()})
    if {*WORK_COUNTERS} <= {*columns}:
        work = table[WORK_COUNTERS].sum(axis=1, min_count=1)
        if "work" not in table:
            table.insert(list(columns).index("swaps") + 1, "work", work)
        table["work"] = table["work"].fillna(work)
    return table


def _replace(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, lambda draft: draft.write_bytes(data))


def load_results(path: str | os.PathLike[str], *, encoding: str | None = None) -> pd.DataFrame:
    """The table that `measure(save=path)` or `save_results` wrote, also of an unfinished run or after a spreadsheet."""
    return _frame(_parse(user_path(path).read_bytes(), path, encoding))


def results_csv(results: pd.DataFrame) -> bytes:
    return _lines([results.columns], FORMAT_COLUMN) + _lines(results.itertuples(index=False, name=None))


def save_results(results: pd.DataFrame, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Write a table's columns as CSV that `load_results` reads and a spreadsheet opens safely."""
    if user_path(path).exists() and not overwrite:
        raise FileExistsError(f"{path} exists; pass overwrite=True to replace it")
    _replace(user_path(path), results_csv(results))


class Journal:
    """The rows of one study so far, and the file, if any, that keeps up with them. A row may bring new columns."""

    def __init__(self, path: str | os.PathLike[str] | None, columns: list[str], study: str) -> None:
        self._path = None if path is None else user_path(path)
        self._columns, self._study = columns, study
        self._rows: list[Row] = []
        if self._path and self._path.exists() and (data := self._path.read_bytes()):
            saved = _parse(data, path)
            self._columns = list(saved)
            self._rows = [dict(zip(saved, row, strict=True)) for row in zip(*saved.values(), strict=True)]
            if not {*columns} <= {*self._columns} or any(row["study"] != study for row in self._rows):
                raise self.refusal("other arguments, or another release or edit of collisionlab")
        self.tidy()  # This mends a torn last line, and finds out now if the file cannot be written.

    def refusal(self, cause: str) -> Exception:
        remedy = "save to another file, or delete this one to start again"
        return FileExistsError(f"{self._path} holds a different study ({cause}); {remedy}")

    def _csv(self) -> bytes:
        return _lines([self._columns], FORMAT_COLUMN) + _lines(map(row.get, self._columns) for row in self.rows())

    @uninterruptible
    def tidy(self) -> None:
        """Write the file anew, in the planned order."""
        if self._path and (data := self._csv()) != (self._path.exists() and self._path.read_bytes()):
            _replace(self._path, data)

    def rows(self) -> list[Row]:
        """The rows in the order of their trials."""
        empty = {name: "" for name, dtype in COLUMNS.items() if dtype is str}
        placed = sorted({(row["trial"], row["frame"]): row for row in self._rows}.items())
        return [empty | {name: value for name, value in row.items() if value is not None} for _, row in placed]

    @uninterruptible
    def discard(self, trials: set[int]) -> None:
        """Forget the rows of these trials, in the file too."""
        self._rows = [row for row in self._rows if row["trial"] not in trials]
        self.tidy()

    @uninterruptible
    def add(self, rows: Sequence[Row]) -> None:
        rows = [row | {"study": self._study} for row in rows]
        if new := {name for row in rows for name in row} - {*self._columns}:
            self._columns = columns_for(self._columns[: self._columns.index("seed")], *self._columns, *new)
            self.tidy()
        self._rows += rows
        if self._path and rows:
            with self._path.open("ab") as file:
                file.write(_lines(map(row.get, self._columns) for row in rows))

    def table(self) -> pd.DataFrame:
        """The whole table in the planned order, by way of its CSV form, so that a later load equals it."""
        return _frame(_parse(self._csv(), "results"))
