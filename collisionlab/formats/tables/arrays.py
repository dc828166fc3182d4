"""Tables that come as arrays: DataFrames and .npy files."""

import math
from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...columns.headers import AXES, Columns, find_columns
from ...columns.named import Named, as_table, named_columns
from ...limits import MAX_OBJECTS, check_limit
from ..reading import decode_text
from .cells import TextTable, number_columns


def _as_cells(values: NDArray[Any]) -> NDArray[Any]:
    if values.dtype.kind in "iuf":
        return values
    if values.dtype.kind == "U":  # NumPy crashes on a code point beyond Unicode, which the codec names.
        values.astype(values.dtype.newbyteorder("<")).tobytes().decode("utf-32-le")
    return np.fromiter(map(_as_text, values), object, len(values))


def _as_text(item: Any) -> str:
    return decode_text(item) if isinstance(item, bytes) else "" if item is None else str(item)


def read_named(named: Named, columns: Columns, decimal: str | None) -> TextTable:
    """A DataFrame or the like. In pandas, a named index counts as columns, and an empty row is not data."""
    whole = named.with_levels() if isinstance(columns, Mapping | None) else named
    given = as_table(whole, find_columns(whole.header, columns))
    check_limit(len(given), MAX_OBJECTS, "rows")
    cells = {meaning: _as_cells(column) for meaning, column in given.cells.items()}
    table = TextTable(cells, given.headers, given.row_numbers, decimal=decimal)
    table.find_decimal(number_columns(cells))
    if named.columns and hasattr(named.columns[0], "notna"):
        table.keep(reduce(np.logical_or, (np.asarray(column.notna()) for column in named.columns)))
    return table


def read_npy(path: Path, columns: Columns, decimal: str | None) -> TextTable:
    """A box array (n, 2d), one such array a frame, or a structured array with named columns."""
    try:
        array: NDArray[Any] = np.lib.format.open_memmap(path, mode="r")  # It checks the length, and never unpickles.
    except Exception as error:  # NumPy's header parser raises whatever Python's does.
        raise ValueError(f"is not a whole .npy file of numbers: {error}") from None
    check_limit(math.prod(array.shape[: 1 if array.dtype.names else -1]), MAX_OBJECTS, "rows")
    array = np.array(array)
    if array.ndim == 1 and (named := named_columns(array)):
        return read_named(named, columns, decimal)
    if array.dtype.kind not in "iuf" or array.ndim not in (2, 3) or not 2 <= array.shape[-1] <= 1000:
        raise ValueError(
            f"holds {array.dtype} in shape {array.shape}, not numbers in (n, columns) or (frames, n, columns)"
        )
    width = array.shape[-1]
    header: list[Any] = list(range(width))
    if columns is None:
        if width not in (2, 4, 6):
            raise ValueError(f"has {width} columns, so it is no box array; name them, as in columns=['cx', 'cy', 'r']")
        header = [axis + end for end in ("min", "max") for axis in AXES[: width // 2]]
    table = read_named(Named(header, list(array.reshape(-1, width).T)), columns, decimal)
    if array.ndim == 3:
        table.cells["frame"], table.headers["frame"] = (np.repeat(np.arange(len(array)), array.shape[1]), "frame")
    return table
