"""Delimited text, as people really save it. It is read a block of rows at a time, and kept as numbers where it can."""

import csv
import io
import itertools
import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arguments import errors_at
from ...columns.headers import FORMAT_COLUMN, Columns, coordinate_columns, find_columns
from ...columns.table import BLOCK_ROWS
from ...limits import MAX_OBJECTS, check_limit
from ..reading import read_text
from .cells import TextTable, is_number, mapped, number_columns
from .layout import ColumnFinder, Layout, check_row, find_layout, first_row, is_comment, spaced

_END = "\udfff"  # No decoded text holds this lone surrogate.
_TOTAL = re.compile(r"\s*(grand )?(totals?|sum)\W*", re.IGNORECASE)
_LINES = re.compile(r".{1,65536}[^\r\n]*\r?\n?", re.DOTALL)


def _lines(text: str) -> Iterator[str]:
    # In pieces, because a StringIO takes four bytes a character.
    return itertools.chain.from_iterable(io.StringIO(piece[0], newline="") for piece in _LINES.finditer(text))


def _hides_a_row(row: list[str], separator: str, found: dict[str, int]) -> bool:
    """Whether a later line of a cell has a number in the place of every coordinate."""
    positions = [found[meaning] for meaning in coordinate_columns(found)]
    inside = (line.split(separator) for cell in row for line in cell.splitlines()[1:])
    return any(all(k < len(cells) and is_number(cells[k]) for k in positions) for cells in inside)


def _rows(text: str, layout: Layout) -> Iterator[tuple[Any, ...]]:
    """The cells that have a meaning in each row of data, and then the line on which it begins."""
    start, separator, header, found, _ = layout
    lines = itertools.islice(map(spaced, _lines(text)) if separator == " " else _lines(text), start, None)
    select = itemgetter(*found.values(), -1)
    begins_with_number = 0 in (found[meaning] for meaning in coordinate_columns(found))
    # A quote that is never closed swallows the added last row. (A strict reader would refuse `"a" ,` too.)
    reader = csv.reader(itertools.chain(lines, ["\n", _END]), delimiter=separator, skipinitialspace=True)
    is_saved, following_line = FORMAT_COLUMN in found, start + 1
    last: list[Any] = [start]
    try:
        for row in reader:
            line, following_line = following_line, start + reader.line_num + 1
            # A table from a chat may end in a code fence, which counts as an empty row.
            if row == [_END] or not "".join(row).strip().strip("`"):
                continue
            if "#" in row[0] and is_comment(row, begins_with_number):
                continue
            if row[-1].endswith(_END):
                raise ValueError(f"line {line}: a quote is opened and never closed")
            if len(row) != len(header):
                with errors_at(f"line {line}"):
                    check_row(row, layout)
                row += [""] * (len(header) - len(row))
            if following_line > line + 1 and not is_saved and _hides_a_row(row, separator, found):
                raise ValueError(f"line {line}: a quoted cell runs over rows of data; is a quote left open?")
            last = [*row, line]
            yield select(last)
    except csv.Error as error:
        raise ValueError(f"line {following_line}: {error}; is a quote left open?") from None
    if any(map(_TOTAL.fullmatch, last[:-1])) and not is_saved:
        raise ValueError(f"line {last[-1]}: this is a row of totals, not an object; remove it")


def _compact(block: TextTable, meaning: str) -> NDArray[Any]:
    """A column in eight bytes a cell, and one string for each different name."""
    column = block.cells[meaning]
    if meaning in number_columns(block.cells):
        return block.parse(meaning)
    with suppress(ValueError, OverflowError):
        integers = column.astype(np.int64)
        if list(map(str, integers.tolist())) == column.tolist():
            return integers
    return mapped(str, column, object)


def _joined(blocks: list[NDArray[Any]]) -> NDArray[Any]:
    """The blocks of one column. If some hold integers and others text, all become text."""
    is_mixed = len({block.dtype for block in blocks}) > 1
    return np.concatenate([mapped(str, block, object) for block in blocks] if is_mixed else blocks)


def preview(path: Path, encoding: str | None) -> tuple[list[str], list[str]]:
    """A text table's header and first row, for asking what its columns mean."""
    return first_row(_lines(read_text(path, encoding)))


def read_delimited(text: str, columns: Columns, decimal: str | None, find: ColumnFinder = find_columns) -> TextTable:
    """A CSV, TSV or similar text. Titles above the header, empty rows and # comments are not data."""
    layout = find_layout(_lines(text), columns, find)
    headers = {meaning: layout.header[position] for meaning, position in layout.found.items()}
    table = TextTable({}, headers, np.empty(0, np.int64), "line", decimal, "," if layout.separator == ";" else ".")
    blocks: dict[str, list[NDArray[Any]]] = {meaning: [] for meaning in headers}
    rows, line_numbers = _rows(text, layout), array("q")
    while (some := list(itertools.islice(rows, BLOCK_ROWS))) or not table.cells:
        *cells, table.row_numbers = np.array(some, dtype=object).reshape(len(some), len(headers) + 1).T
        line_numbers.extend(table.row_numbers)
        check_limit(len(line_numbers), MAX_OBJECTS, "rows")
        table.cells = dict(zip(headers, cells, strict=True))
        table.find_decimal(number_columns(headers))
        for meaning in headers:
            blocks[meaning].append(_compact(table, meaning))
    table.cells = {meaning: _joined(blocks.pop(meaning)) for meaning in headers}
    table.row_numbers = np.asarray(line_numbers)
    return table
