"""From a table's rows to a scene: who is who, and what changes between frames."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arguments import errors_at, positive
from ...boxes import Floats, Ints
from ...broad.core.filters import Activity
from ...columns.frames import find_frames
from ...columns.geometry import read_geometry
from ...columns.headers import FORMAT_COLUMN, ROW_COLUMN, coordinate_columns, listed
from ...limits import MAX_FRAMES, check_limit
from ...narrow import Circle, Convex
from ...scenes.frames import Change, Frame, numbered
from ...scenes.scene import Scene
from .cells import TextTable, mapped, whole

ACTIVE, PASSIVE, INACTIVE = Activity
_ACTIVITIES = {
    **dict.fromkeys(["0", "active", "dynamic", "kinematic", "moving"], ACTIVE),
    **dict.fromkeys(["1", "passive", "static", "sleeping"], PASSIVE),
    **dict.fromkeys(["2", "inactive", "disabled"], INACTIVE),
}
_TRUE, _FALSE = ["1", "true", "yes", "y", "t"], ["0", "false", "no", "n", "f"]
_FLAGS = {"static": (PASSIVE, ACTIVE), "moving": (ACTIVE, PASSIVE), "enabled": (ACTIVE, INACTIVE)}


def _activity(table: TextTable) -> NDArray[np.int8]:
    activity: NDArray[np.int8] = np.zeros(len(table), np.int8)
    if "activity" in table:
        return table.choices("activity", _ACTIVITIES, "is not active, passive or inactive (0, 1 or 2)")
    if "active" in table:
        words = {word: value for word, value in _ACTIVITIES.items() if not word.isdigit()}
        cause = (
            f"could mean passive or inactive; pass {table.reading('active', 'moving')} for passive, "
            f"or {table.reading('active', 'enabled')} for inactive"
        )
        activity = table.choices("active", words | dict.fromkeys(_TRUE, ACTIVE), cause)
    for flag, (if_true, if_false) in _FLAGS.items():
        if flag in table:
            words = dict.fromkeys(_TRUE, if_true) | dict.fromkeys(_FALSE, if_false)
            activity = np.maximum(activity, table.choices(flag, words, "is neither true nor false"))
    return activity


def _find_types(table: TextTable) -> None:
    """Let a column with a vaguer header stand in for a missing type."""
    if "category" in table and "mask" not in table:
        is_bits = table.each("category", lambda text: bool(whole(text)) or text.startswith(("0x", "0b")), bool)
        if not is_bits.all():  # They are names, or classes counted from 0.
            table.rename("category", "kind")
    # Beside an id, a name is the object's own.
    for meaning in ["kind"] + ["name"] * ("id" not in table):
        if "type" not in table and meaning in table:
            table.cells["type"] = table.cells[meaning]


def _ids(table: TextTable) -> NDArray[Any]:
    if table.cells["id"].dtype.kind == "i":
        return table.cells["id"]
    if "frame" in table:
        table.refuse(~table.each("id", bool, bool), "id", "does not say which object this is")
    try:
        return table.each("id", whole, np.int64)
    except (TypeError, OverflowError):  # Some id is no integer, or too large a one.
        return table.names("id")


def _identities(table: TextTable, frames: Ints, ids: NDArray[Any] | None) -> NDArray[Any]:
    """For each row, a value that it shares with the same object's rows in other frames."""
    identities = table.cells.get(ROW_COLUMN, ids)
    if identities is None:
        counts = np.bincount(frames)
        cause = "has another number of rows than the first frame, so name an id column: columns={'header': 'id'}"
        table.refuse(counts[frames] != counts[:1], "frame", cause)
        return np.arange(len(table)) % counts.max(initial=1)
    meaning = ROW_COLUMN if ROW_COLUMN in table else "id"
    named = identities != "" if identities.dtype == object else True
    identities = np.where(named, numbered(identities), -1 - np.arange(len(table)))
    seen = numbered(identities, frames)
    cause = "appears twice in one frame"
    if "frame" not in table:
        cause = f"appears twice; pass columns={{'your header': 'frame'}} or {table.reading(meaning, None)}"
    table.refuse(seen != np.arange(len(table)), meaning, cause)
    return identities


def _changes(rows: Frame, objects: Ints, starts: Ints) -> list[Change]:
    """The changes between frames, where frame k is the rows from starts[k] to starts[k + 1]."""
    boxes = np.empty((objects.max(initial=-1) + 1, rows.boxes.shape[1]))
    activity = np.empty(len(boxes), np.uint8)
    changes, known, before = [], 0, objects[:0]
    for start, stop in pairwise(starts):
        at = start + np.argsort(objects[start:stop])
        present, old = objects[at], at[objects[at] < known]
        moved = old[(boxes[objects[old]] != rows.boxes[old]).any(axis=1)]
        concerned = np.union1d(before, objects[old])
        was = activity[concerned]
        activity[before] = INACTIVE
        boxes[present], activity[present] = rows.boxes[at], rows.activity[at]
        switched = concerned[activity[concerned] != was]
        inserted = rows.take(at[len(old) :])
        changes.append(Change(inserted, objects[moved], rows.boxes[moved], switched, activity[switched]))
        known, before = known + len(inserted.boxes), present
    return changes


def _shape(circles: Floats, corners: Floats, row: int) -> Circle | Convex:
    *center, radius = circles[row]
    return Convex(corners[row]) if np.isnan(radius) else Circle(center, radius)


def _in_layers(table: TextTable, layers: str | Sequence[str]) -> NDArray[np.bool_]:
    if "layer" not in table:
        raise ValueError("has no layer column, so `layers` selects nothing")
    wanted, names = {layers} if isinstance(layers, str) else set(layers), table.names("layer")
    counts = Counter(names)
    for name in wanted - counts.keys():
        raise ValueError(f"no layer {name!r}; it has {listed([f'{name} ({n})' for name, n in counts.items()])}")
    return mapped(wanted.__contains__, names, bool)


def _tile_size(table: TextTable) -> float | tuple[float, ...] | None:
    if not (table.escaped and "tile_size" in table and len(table)):
        return None
    (text,) = table.take([0]).names("tile_size")
    with errors_at(f"{table.unit} {table.row_numbers[0]}, column 'tile_size'"):
        sides = tuple(positive("a side", float(side)) for side in text.replace(",", ".").split(" "))
    return sides if len(sides) > 1 else sides[0]


def _frame_values(table: TextTable) -> Floats:
    if "frame" not in table:
        return np.zeros(len(table))
    values = table.numbers("frame")
    table.refuse(np.isnan(values), "frame", "stands where a number is needed")
    table.refuse(np.abs(values) >= 2**53, "frame", "is too large to tell frames apart; count from 0")
    return values


def table_scene(table: TextTable, name: str, layers: str | Sequence[str] | None) -> Scene:
    """The scene in a table. An object that a frame does not list is inactive in it."""
    if FORMAT_COLUMN in table:
        table.check_version()
    find_frames(table)
    _find_types(table)
    numbers = np.unique(_frame_values(table)) if len(table) else np.zeros(1)
    check_limit(len(numbers), MAX_FRAMES, "frames")
    tile_size = _tile_size(table)
    if table.escaped and "id" in table and "xmin" in table:  # A saved frame with no object is an empty row.
        table.keep(table.each("id", bool, bool) | ~np.isnan(table.numbers("xmin")))
    if layers is not None:
        table.keep(_in_layers(table, layers))
    frames = np.searchsorted(numbers, _frame_values(table))
    if (frames[1:] < frames[:-1]).any():
        table.keep(np.argsort(frames, kind="stable"))
        frames.sort()

    boxes, circles, corners = read_geometry(table)
    for meaning in coordinate_columns(table.cells):  # A large table has no room for two copies.
        del table.cells[meaning]
    category, mask = (table.bits(meaning) if meaning in table else None for meaning in ("category", "mask"))
    rows = Frame.of(boxes, _activity(table), category, mask)
    del boxes, category, mask
    ids = _ids(table) if "id" in table else None
    labels = {"types": table.names("type"), "layers": table.names("layer"), "names": table.names("name")}
    identities = _identities(table, frames, ids)
    firsts: Any = slice(None)
    first, changes = rows, []
    if len(numbers) > 1:
        # An object has one category, mask, type, layer and name, so a change in any of them makes a new object.
        objects = numbered(identities, rows.category, rows.mask, *labels.values())
        firsts = np.unique(objects, return_index=True)[1]
        opening, *changes = _changes(rows, objects, np.searchsorted(frames, np.arange(len(numbers) + 1)))
        first = opening.inserted
    table.cells.clear()
    circles, corners = circles[firsts], corners[firsts]
    return Scene(
        **first._asdict(),
        **{key: names[firsts] for key, names in labels.items()},
        name=name,
        ids=None if ids is None else ids[firsts],
        tile_size=tile_size,
        shape_of=partial(_shape, circles, corners),
        shaped=~(np.isnan(circles[:, -1]) & np.isnan(corners[:, 0, 0])) & (circles.shape[1] > 2),  # 1D has no shapes.
        changes=changes,
        frame_numbers=numbers if (numbers % 1).any() else numbers.astype(np.int64),
    )
