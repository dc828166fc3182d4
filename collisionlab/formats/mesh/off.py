"""Geomview's OFF: the counts, then vertices and faces. Colours and normals at the end of a line are passed over."""

import re
from contextlib import suppress
from pathlib import Path

from ...floats import Floats
from ..reading import read_bytes
from .polygons import Polygons, lines_of, refuse_rest, triangulate


def _polygons(data: bytes, skips_line_ends: bool) -> Polygons:
    """A vertex or a face may run over several lines. What follows on its last line is skipped, or is the next one."""
    lines = lines_of(data)
    # The keyword is optional, and may run into the counts.
    number, words = next(lines, (0, []))
    words = re.sub(r"^(ST)?[CN]*(?i:OFF)", "", " ".join(words)).split() or next(lines, (0, []))[1]
    if not re.fullmatch(r"[0-9]{1,18} [0-9]{1,18}", " ".join(words[:2])):
        raise ValueError(f"must begin with OFF and two counts, not {words!r:.40}; 4D or binary OFF is not read")
    vertices, faces = map(int, words[:2])
    polygons, used = Polygons(), 3
    for done in range(vertices + faces):
        del words[: None if skips_line_ends else used]
        used = 3
        while True:
            if done >= vertices and words:
                used = 1 + int(words[0]) if words[0].isdecimal() else 1
            if len(words) >= used:
                break
            number, more = next(lines, (number, []))
            if not more:
                raise ValueError(f"promises {vertices:,} vertices and {faces:,} faces, but ends at line {number}")
            words += more
        (polygons.add_vertex if done < vertices else polygons.add_counted_face)(number, words[:used])
    refuse_rest(lines if skips_line_ends or len(words) == used else iter([(number, words)]))
    return polygons


def read_off(path: Path) -> Floats:
    data = read_bytes(path)
    # Line ends mean nothing in a file that has exactly the numbers that it needs.
    polygons = None
    with suppress(ValueError):
        polygons = _polygons(data, skips_line_ends=False)
    return triangulate(*(polygons or _polygons(data, skips_line_ends=True)).arrays())
