"""Numbers in memory that have names: data frames, structured arrays, dicts, Series and named tuples.

All are recognised by their attributes, so that no data frame library is imported.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..floats import Floats
from .frames import refuse_frames
from .geometry import read_geometry
from .headers import AXES, axis_groups, coordinate_columns, find_columns, listed, meanings_of, parse_header, topics_of
from .table import Table

_GEOGRAPHIC = {"x": "longitude|long|lon|lng|easting|east|horizontal", "y": "latitude|lat|northing|north|vertical"}
_POSITIONS = re.compile(r"|corner|third axis|[xyz]\d?")  # These subjects may be those of a coordinate.
_NO_FRAMES = ("", "other")  # These subjects cannot tell frames or objects apart.
_HIGH = r"((max|high|upper|end|stop|east|north)\w*|\w*(max|high|upper|end|stop|east|north))"
_LOW_OR_SIZE = "min|low|lower|start|from|west|south|size|span|duration"
# These orders of names are not a low corner and then a high one.
_OTHER_ORDERS = re.compile(
    rf"{_HIGH} .*|\w* {_HIGH} .*|.* (({_LOW_OR_SIZE})\w*|\w*({_LOW_OR_SIZE}))|"  # An end is in the wrong half.
    r"(l r|t b|w e|s n|n s) .*|"  # One axis follows the other.
    r"\w*x \w*y \w*w \w*h|.* [dlrs][yz]"  # A size follows a position.
)


class Named(NamedTuple):
    header: list[Any]
    columns: list[Any]  # for `as_column`
    is_one_row: bool = False
    levels: Mapping[Any, Any] = {}  # the named levels of a pandas index

    def with_levels(self) -> "Named":
        """The same table, in which the levels of the index count as columns."""
        return Named([*self.header, *self.levels], [*self.columns, *self.levels.values()], self.is_one_row)


def as_column(values: Any) -> NDArray[Any]:
    """One value a row. A missing one is NaN among floats, and "" elsewhere."""
    column = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    if column.ndim != 1:
        raise ValueError(f"a column must hold one value a row, not shape {column.shape[1:]}")
    if column.dtype == object and isinstance(next(iter(column), None), np.ndarray):  # Arrays do not compare.
        return np.fromiter(map(str, column), object)
    if np.ma.is_masked(values) and isinstance(values, np.ndarray):
        return np.where(np.ma.getmaskarray(values), "", column.astype(object))
    if hasattr(values, "isna") and values.dtype.kind != "f" and values.isna().any():
        return np.where(values.isna(), "", np.asarray(values.astype(object)))
    return column


def _record(row: Any) -> list[tuple[Any, Any]]:
    """The names and values of one row, or nothing if it has no names."""
    if hasattr(row, "_asdict"):
        row = row._asdict()
    if isinstance(row, np.void):
        return [(name, row[name]) for name in row.dtype.names or ()]
    is_labelled_series = hasattr(row, "iloc") and row.index.dtype.kind not in "iu"
    return list(row.items()) if is_labelled_series or isinstance(row, Mapping) else []


def named_columns(given: Any) -> Named | None:
    """The columns of `given`, or None if it has no names."""
    first = given[0] if type(given) in (list, tuple) and given else given
    if type(first) in (float, int, list, tuple, np.float64) or (type(first) is np.ndarray and not first.dtype.names):
        return None  # Plain numbers take this quick way out.
    if hasattr(given, "iloc") and hasattr(given, "columns"):
        index = given.index
        levels = {name: index.get_level_values(name) for name in index.names if name not in (None, *given.columns)}
        return Named(list(given.columns), [column for _, column in given.items()], levels=levels)
    header = getattr(given, "column_names", getattr(given, "columns", None))  # Arrow and polars have these.
    if header := given.dtype.names if isinstance(given, np.ndarray) else header:
        return Named(list(header), [given[name] for name in header])
    if not (record := _record(first)):
        return None
    header, values = map(list, zip(*record, strict=True))
    if first is given:
        is_one_row = not any(map(np.ndim, values))
        return Named(header, [[value] for value in values] if is_one_row else values, is_one_row)
    records = [dict(_record(row)) for row in given]
    for row, other in enumerate(records):
        if other.keys() != set(header):
            raise ValueError(f"row {row} does not have the names of row 0, {listed(header)}")
    return Named(header, [[other[name] for other in records] for name in header])


def _subjects(header: Sequence[Any]) -> list[str]:
    """Each column's meaning, or else its topic, or else nothing."""
    return [meaning or topic or "" for meaning, topic in zip(meanings_of(header, None), topics_of(header), strict=True)]


def _speaks_of_something_else(header: Sequence[Any]) -> bool:
    """Whether a header has a word for something other than a position. A single letter says too little."""
    described = zip(header, _subjects(header), strict=True)
    return any(len(parse_header(cell).name) > 1 and not _POSITIONS.fullmatch(subject) for cell, subject in described)


def _goes_by_position(header: Sequence[Any]) -> bool:
    """Whether a header leaves the columns to be read as they stand, a low corner and then a high one."""
    names = [parse_header(cell).name for cell in header]
    meanings = " ".join(meaning or "?" for meaning in meanings_of(header, None))
    if re.fullmatch(r"([xy])(min|\d) z\2 \1(max|\d) z\3", meanings):
        return True  # They are 2D boxes in another plane.
    if re.fullmatch(r"x\w+ y\w+ \? x\w+ y\w+ \?", meanings):
        raise ValueError(f"only some of the columns {listed(header)} name a coordinate; rename the rest")
    # One letter, as the d of a, b, c, d, is not enough to take for a size.
    if len(coordinate_columns(meanings.split())) > any(name in ("w", "h", "d", "r") for name in names):
        return False
    if (
        _OTHER_ORDERS.fullmatch(" ".join(names))
        or any(names.index(y) != names.index(x) + 1 for x, y, *_ in axis_groups(names))
        or _speaks_of_something_else(header)
    ):
        raise ValueError(
            f"the columns {listed(header)} are not a low corner and then a high one; "
            f"name them xmin, ymin, xmax, ymax, or select them in that order"
        )
    return True


def as_table(named: Named, found: dict[str, int]) -> Table:
    """The columns at the positions in `found`, under its keys."""
    cells = {meaning: as_column(named.columns[position]) for meaning, position in found.items()}
    if len(lengths := set(map(len, cells.values()))) > 1:
        raise ValueError(f"the columns differ in length: {lengths}")
    headers = {meaning: named.header[position] for meaning, position in found.items()}
    return Table(cells, headers, np.arange(max(lengths, default=0)))


def named_boxes(named: Named) -> Floats:
    """The boxes that `load_scene` would read, or with unknown headers the columns as they stand."""
    in_index = coordinate_columns(meanings_of(list(named.levels), None))
    try:
        if in_index or not _goes_by_position(named.header):
            named = named.with_levels()
            table = as_table(named, find_columns(named.header, None))
            refuse_frames(table)
            boxes = read_geometry(table).boxes
        else:
            table = as_table(named, {str(position): position for position in range(len(named.header))})
            boxes = np.array([*map(table.numbers, table.cells)]).T.copy()
    except ValueError as error:
        hint = " (`columns` is an argument of load_scene; here, rename or drop columns)" * ("columns=" in str(error))
        raise ValueError(f"boxes: {error}{hint}") from None
    return boxes[0] if named.is_one_row else boxes


@lru_cache  # A game may pass a named tuple to every cast.
def _axis_columns(header: tuple[Any, ...], dims: tuple[int, ...], is_motion: bool) -> Sequence[int] | None:
    """The positions of the columns x, y and z in a header, or None if they are in doubt."""
    described = zip(header, meanings_of(header, None), strict=True)
    names = [meaning or parse_header(cell).name for cell, meaning in described]
    if "x" not in names:
        for axis, words in _GEOGRAPHIC.items():
            names = [re.sub(words, axis, name) for name in names]
    plain = [axis for axis in AXES if axis in names] or [axis for axis in ("cx", "cy", "cz") if axis in names]
    groups = [plain] * bool(plain) + [group for group in axis_groups(names) if group != plain]
    # A table's x and y are its points. They are its motions only if it has no other pair, such as vx and vy.
    groups = groups[:1] if plain and not is_motion else groups
    if len(groups) > 1 or any(names.count(name) > 1 for group in groups for name in group):
        return None
    axes = [names.index(name) for group in groups for name in group]
    if len({parse_header(header[position]).unit for position in axes} - {""}) > 1:
        return None
    upward = ("z", "cz", "zmin", "zmax", "third axis", "depth") + ("height",) * ("width" not in names)
    third = [k for k, subject in enumerate(_subjects(header)) if subject in upward and k not in axes]
    if len(axes) >= min(2, max(dims), len(names)) and not (third and len(axes) < max(dims)):
        return axes
    # Unknown headers go by position. So does a height that follows x, or x and y, in the points of a shape.
    is_in_order = axes + third == list(range(len(names))) and 1 not in dims
    return range(len(names)) if is_in_order or not (axes or _speaks_of_something_else(header)) else None


def point_array(name: str, named: Named, dims: tuple[int, ...]) -> NDArray[Any]:
    """The argument `name` as an array, with the columns for x, y and z in that order."""
    positions = _axis_columns(tuple(named.header), dims, name.startswith("motion"))
    if not positions:
        raise ValueError(
            f"{name}: which of the columns {listed(named.header)} are x, y and z? Rename or select them, in one unit"
        )
    if len(dims) == len(AXES):  # Only the search for neighbours takes every dimension, and it pairs the rows.
        whole = named.with_levels()
        found = {f"{subject} {k}": k for k, subject in enumerate(_subjects(whole.header)) if subject not in _NO_FRAMES}
        refuse_frames(as_table(whole, found))
    columns = [as_column(named.columns[position]) for position in positions]
    is_mixed = len({column.dtype for column in columns}) > 1  # NumPy would round integers on the way to one type.
    points = np.column_stack([column.astype(object) if is_mixed else column for column in columns])
    return points[0] if named.is_one_row else points
