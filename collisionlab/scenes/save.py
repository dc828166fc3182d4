"""A scene as a CSV file that loads back identical.

The last column holds the version of this form. Every later release must read version 1 as it is written here.
"""

import csv
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..arguments import errors_at
from ..atomic import replace_file
from ..broad.core.filters import ALL_BITS, Activity
from ..columns.geometry import circles_fill, inscribed_circles
from ..columns.headers import AXES, FORMAT_COLUMN, FORMAT_VERSION, ROW_COLUMN
from ..floats import Floats
from ..limits import MAX_FILE_BYTES, MAX_FRAMES, MAX_OBJECTS, check_limit
from ..narrow import Circle
from ..paths import user_path

Scene = Any  # `Scene.save` calls this file, which therefore cannot import the class.

_MAX_NAME_LENGTH = 10_000  # This keeps a row within what the reader takes.
_WORDS = np.array([activity.name.lower() for activity in Activity], dtype=object)
_VALUE_LIKE = re.compile(
    r"n/?a|nan|null|none|true|false|inf(inity)?"
    r"|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d.*",
    re.IGNORECASE,
)


def _escaped(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet could take for a formula, number, date or gap."""
    check_limit(len(text), _MAX_NAME_LENGTH, "characters in a name")
    plain = text[:1].isalpha() and text == text.strip() and not _VALUE_LIKE.fullmatch(text)
    return text if plain else "'" + text


def _circles(scene: Scene, shapes_as_boxes: bool) -> Floats:
    """Each object's centre and radius where it first appears, or NaN."""
    circles = np.full((scene.n_objects, scene.dim + 1), np.nan)
    later = (scene.change(k).inserted.boxes for k in range(1, scene.n_frames) if scene.n_objects > len(scene))
    boxes = np.concatenate([scene.boxes, *later])
    for row in np.flatnonzero(scene.shaped):
        shape = scene.shape_of(int(row))
        circle = np.array([[*shape.center, shape.radius]]) if isinstance(shape, Circle) else None
        if circle is not None and circles_fill(circle, boxes[row, None])[0]:
            circles[row] = circle[0]
        elif not shapes_as_boxes:
            raise ValueError(
                f"object {row} is a {type(shape).__name__}, and a table holds only boxes and circles; "
                f"pass shapes_as_boxes=True to save its box instead"
            )
    return circles


def _rows(scene: Scene, circles: Floats) -> Iterator[Any]:
    """The header, then a row for each object in each frame, unless it is inactive and stays put."""
    axes, last = AXES[: scene.dim], scene.frame(scene.n_frames - 1)
    ids = scene.ids if scene.ids.dtype != object else np.array([*map(_escaped, scene.ids)], dtype=object)
    # The columns that are the same in every frame. Those that would say nothing are left out.
    fixed: dict[str, Any] = {}
    for header, names in (("type", scene.types), ("layer", scene.layers), ("name", scene.names)):
        if any(names):
            fixed[header] = np.array([name and _escaped(name) for name in names], dtype=object)
    if (last.category != 1).any() or (last.mask != ALL_BITS).any():
        # In hexadecimal, because a spreadsheet would round a 64-bit number.
        for header, bits in (("category", last.category), ("mask", last.mask)):
            fixed[header] = np.array([*map(hex, bits.tolist())], dtype=object)
    if len(set(ids.tolist())) < len(ids) or "'" in ids.tolist():
        fixed[ROW_COLUMN] = np.arange(len(ids))
    constant = {FORMAT_COLUMN: FORMAT_VERSION}
    if scene.tile_size is not None:
        constant = {"tile_size": " ".join(map(str, np.ravel(scene.tile_size).tolist()))} | constant
    round_headers = [*(f"c{axis}" for axis in axes), "radius"] if not np.isnan(circles).all() else []
    corner_headers = [axis + end for end in ("min", "max") for axis in axes]
    headers = ["id", *corner_headers, *round_headers, "activity", *fixed]
    yield ["frame", *headers, *constant]

    known = written = 0
    for k, number in enumerate(scene.frame_numbers.tolist()):
        frame = scene.frame(k)
        listed = frame.activity != Activity.INACTIVE
        listed[known:] = True
        if k:
            listed[scene.change(k).moved] = True
        rows = np.flatnonzero(listed)
        written += max(len(rows), 1)
        check_limit(written, MAX_OBJECTS, "rows")
        boxes = frame.boxes[rows]
        cells = [ids[rows], *boxes.T]
        if round_headers:
            now = np.where((rows >= known)[:, None], circles[rows], inscribed_circles(boxes))
            is_circle = ~np.isnan(circles[rows, -1]) & circles_fill(now, boxes)
            cells += [np.where(is_circle, column.astype(object), "") for column in now.T]
        cells += [_WORDS[frame.activity[rows]], *(column[rows] for column in fixed.values())]
        for row in zip(*(column.tolist() for column in cells), strict=True) if len(rows) else [[""] * len(headers)]:
            yield [number, *row, *constant.values()]
        known = len(listed)


def save_table(scene: Scene, path: str | os.PathLike[str], shapes_as_boxes: bool) -> None:
    target = Path(os.path.realpath(user_path(path)))
    suffix = target.suffix.lower()

    def write(draft: Path) -> None:
        rows = _rows(scene, _circles(scene, shapes_as_boxes))
        with draft.open("x", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter="\t" if suffix == ".tsv" else ",").writerows(rows)
        check_limit(draft.stat().st_size, MAX_FILE_BYTES, "bytes")

    with errors_at(os.fspath(path)):
        if suffix not in (".csv", ".tsv", ".txt", ""):
            raise ValueError("a scene is saved as a table, so the name should end in .csv or .tsv")
        if not target.parent.is_dir():
            raise FileNotFoundError(f"{os.fspath(path)}: its folder does not exist")
        check_limit(scene.n_frames, MAX_FRAMES, "frames")
        replace_file(target, write)
