"""Where tables come from: delimited text as people save it, .npy files and DataFrames."""

import csv
import io
import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..limits import MAX_FRAMES, MAX_OBJECTS, check_limit, place, read_text
from .cells import Table, is_number
from .columns import AXES, FORMAT_COLUMN, Columns, coordinate_columns, find_columns, header_score

_SEPARATORS = ",;\t| "
_HEADER_SEARCH = 100  # lines that are not empty
_MAX_HEADER_LENGTH = 100_000
_TOTAL = re.compile(r"\s*(grand )?(totals?|sum)\W*", re.IGNORECASE)


def _split(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line.strip("\r\n")], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _count_numbers(cells: list[str]) -> int:
    return sum(map(is_number, cells))


def _find_header(lines: list[tuple[int, str]], columns: Columns) -> tuple[int, str, list[str]]:
    """The number of the last line before the data, the separator, and the header."""
    options: list[tuple[int, int, str, list[str]]] = []
    for number, line in lines:
        with place(f"line {number}"):
            check_limit(len(line), _MAX_HEADER_LENGTH, "characters")
        splits = {mark: _split(line.lstrip("# ") if mark == " " else line, mark) for mark in _SEPARATORS}
        scored = [(header_score(cells, columns), number, mark, cells) for mark, cells in splits.items()]
        if columns is None or isinstance(columns, Mapping):
            options += scored
            best = max(options, key=lambda option: option[0])
            if 3 <= best[0] <= _count_numbers(splits[best[2]]):
                break  # the data has begun
        else:
            # The caller names the columns, so the data begins at the first line with numbers in that many cells.
            for mark in ";\t|, ":
                cells = splits[mark]
                if len(cells) == len(columns) and _count_numbers(cells) >= 2 and not line.startswith("#"):
                    return number - 1, mark, [str(name) for name in columns]
    if not options:
        raise ValueError(
            f"no line has the {len(columns or ())} cells that `columns` names" if lines else "is empty"
        )
    score, number, separator, header = max(options, key=lambda option: option[0])
    if score < 2:
        raise ValueError(
            f"line {lines[0][0]}: found no header that names coordinates in {lines[0][1].strip()!r:.80} or below; "
            f"name every column, as in columns=['xmin', 'ymin', 'xmax', 'ymax'] or ['x', 'y', 'width', 'height'], "
            f"or rename some, as in columns={{'your header': 'xmin'}}"
        )
    for above, line in lines:
        if above < number and _count_numbers(_split(line, separator)) >= score and not line.startswith("#"):
            raise ValueError(f"line {above}: numbers stand above the header, which is on line {number}")
    return number, separator, header


def _rows(
    file: io.StringIO, start: int, separator: str, header: list[str], found: dict[str, int]
) -> Iterator[tuple[int, list[str]]]:
    """Each row of data, with the line on which it begins."""
    width, needed = len(header), max(found.values()) + 1
    begins_with_number = 0 in (found[meaning] for meaning in coordinate_columns(found))
    # A quote that is never closed swallows the added last row. (A strict reader would refuse `"a" ,` too.)
    reader = csv.reader(itertools.chain(file, ["\n", "end"]), delimiter=separator, skipinitialspace=True)
    line, row = start + 1, next(reader)
    while True:
        following_line = start + reader.line_num + 1
        try:
            following = next(reader, None)
        except csv.Error as error:
            raise ValueError(f"line {following_line}: {error}; is a quote left open?") from None
        if following is None:
            break
        comment = row and row[0].startswith("#") and (len(row) < needed or begins_with_number)
        if not comment and "".join(row).strip():
            if len(row) < needed or "".join(row[width:]).strip():
                cause = (
                    "is it cut short?"
                    if len(row) < needed
                    else f"is there a {separator!r} in an unquoted cell?"
                )
                raise ValueError(f"line {line}: has {len(row)} cells, but the header has {width}; {cause}")
            yield line, row
        line, row = following_line, following
    if row != ["end"]:
        raise ValueError(f"line {line}: a quote is opened and never closed")


def read_delimited(path: Path, columns: Columns, decimal: str | None, encoding: str | None) -> Table:
    """A CSV, TSV or similar file. Titles above the header, empty rows and # comments are not data."""
    text = read_text(path, encoding)
    check_limit(max(text.count("\n"), text.count("\r")) - 1, MAX_OBJECTS, "rows")
    file = io.StringIO(text, newline="")
    filled = ((number, line) for number, line in enumerate(file, 1) if line.strip())
    start, separator, header = _find_header(list(itertools.islice(filled, _HEADER_SEARCH)), columns)
    with place(f"line {max(start, 1)}"):
        found = find_columns(header, columns)
    file.seek(0)
    for _ in range(start):
        file.readline()
    lines, row = [], [""]
    cells: dict[str, list[str]] = {meaning: [] for meaning in found}
    collectors = [(cells[meaning].append, position) for meaning, position in found.items()]
    try:
        for line, row in _rows(file, start, separator, header, found):
            lines.append(line)
            for collect, position in collectors:
                collect(row[position])
    except csv.Error as error:
        raise ValueError(f"line {start + 1}: {error}") from None
    table = Table(
        str(path),
        {meaning: np.array(column, dtype=object) for meaning, column in cells.items()},
        {meaning: header[position] for meaning, position in found.items()},
        np.array(lines, np.int64),
        "line",
    )
    if any(_TOTAL.fullmatch(cell) for cell in row) and FORMAT_COLUMN not in table:
        table.fail(-1, None, "this is a row of totals, not an object; remove it")
    return _with_decimal(table, decimal, "," if separator == ";" else ".")


def _with_decimal(table: Table, decimal: str | None, usual: str = ".") -> Table:
    if decimal is None:
        table.settle_decimal(
            [*coordinate_columns(table.cells), *({"frame", "time"} & table.cells.keys())], usual
        )
    elif decimal in (".", ","):
        table.decimal = decimal
    else:
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}")
    return table


def _as_cells(values: NDArray[Any]) -> NDArray[Any]:
    if values.ndim != 1:
        raise ValueError(f"a column must hold one value a row, not shape {values.shape[1:]}")
    if values.dtype.kind in "iuf":
        return values
    items = values.tolist() if values.dtype.kind in "SU" else values
    texts = [item.decode(errors="replace") if isinstance(item, bytes) else str(item) for item in items]
    return np.array(texts, dtype=object)


def _from_arrays(
    source: str, header: Sequence[Any], arrays: Sequence[NDArray[Any]], columns: Columns, decimal: str | None
) -> Table:
    count = len(arrays[0]) if len(arrays) else 0
    check_limit(count, MAX_OBJECTS, "rows")
    found = find_columns(header, columns)
    cells = {meaning: _as_cells(arrays[position]) for meaning, position in found.items()}
    headers = {meaning: header[position] for meaning, position in found.items()}
    return _with_decimal(Table(source, cells, headers, np.arange(count)), decimal)


def read_dataframe(frame: Any, columns: Columns, decimal: str | None) -> Table:
    """A pandas DataFrame. A named index counts as columns."""
    series = [frame.iloc[:, position] for position in range(frame.shape[1])]
    if columns is None or isinstance(columns, Mapping):
        named = [name for name in frame.index.names if name is not None and name not in frame.columns]
        series += [frame.index.get_level_values(name) for name in named]
    arrays = [
        column.to_numpy()
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf"
        else np.where(column.isna(), "", column.astype(object).to_numpy())
        for column in series
    ]
    return _from_arrays("DataFrame", [column.name for column in series], arrays, columns, decimal)


def read_npy(path: Path, columns: Columns, decimal: str | None) -> Table:
    """A box array (n, 2d), one such array a frame, or a structured array with named columns."""
    try:
        array = np.lib.format.open_memmap(path, mode="r")  # checks the length first, and never unpickles
    except Exception as error:  # NumPy's header parser raises whatever Python's does
        raise ValueError(f"is not a whole .npy file of numbers: {error}") from None
    check_limit(math.prod(array.shape[: 1 if array.dtype.names else -1]), MAX_OBJECTS, "rows")
    array = np.array(array)
    if array.dtype.names and array.ndim == 1:
        names = array.dtype.names
        return _from_arrays(str(path), names, [array[name] for name in names], columns, decimal)
    if array.dtype.kind not in "iuf" or array.ndim not in (2, 3) or not 2 <= array.shape[-1] <= 1000:
        raise ValueError(
            f"holds {array.dtype} in shape {array.shape}, not numbers in shape (n, columns) or (frames, n, columns)"
        )
    width = array.shape[-1]
    header: Sequence[Any] = range(width)
    if columns is None:
        if width not in (2, 4, 6):
            raise ValueError(
                f"has {width} columns, so it is no box array; name them, as in columns=['cx', 'cy', 'r']"
            )
        header = [axis + end for end in ("min", "max") for axis in AXES[: width // 2]]
    table = _from_arrays(str(path), header, list(array.reshape(-1, width).T), columns, decimal)
    if array.ndim == 3:
        check_limit(len(array), MAX_FRAMES, "frames")
        table.cells["frame"], table.headers["frame"] = (
            np.repeat(np.arange(len(array)), array.shape[1]),
            "frame",
        )
    return table
