"""Stanford PLY, as text or in binary of either byte order."""

import re
import struct
from array import array
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...boxes import Floats
from ..reading import read_bytes
from .polygons import Indices, Lines, Polygons, lines_of, refuse_rest, triangulate

_NAMES = "char uchar short ushort int uint float double int8 uint8 int16 uint16 int32 uint32 int64 uint64"
_CODES = dict(zip(f"{_NAMES} float16 float32 float64".split(), "bBhHiIfdbBhHiIqQefd", strict=True))
_NEEDED = {"vertex": ("x", "y", "z"), "edge": ("vertex1", "vertex2")}
_NOTES = ("comment", "obj_info")


class Property(NamedTuple):
    code: str  # the type, as struct and NumPy write it
    length_code: str  # that of a list's length; empty for a single value


class Element(NamedTuple):
    name: str
    rows: int
    properties: dict[str, Property]

    def add(self, name: str, added: Property) -> None:
        while name in self.properties:  # A repeated name still takes its room in each row.
            name += "'"
        self.properties[name] = added

    def cut_short(self) -> ValueError:
        return ValueError(f"ends within its {self.rows:,} rows of {self.name!r:.40}; is it cut short?")

    def corner_list(self) -> str:
        for name, each in self.properties.items():
            if each.length_code and re.search("vert|ind", name):
                return name
        raise ValueError("its faces have no list 'vertex_indices'")


def _elements(lines: Lines) -> list[Element]:
    """Read the header, and leave `lines` behind it."""
    if next(lines, (0, [""]))[1][0].lower() != "ply":
        raise ValueError("does not begin with 'ply'")
    elements: list[Element] = []
    for number, words in lines:
        match [word.lower() for word in words]:
            case ["end_header"]:
                break
            case ["element", name, count] if re.fullmatch(r"[0-9]{1,18}", count):
                elements.append(Element(name, int(count), {}))
            case ["property", kind, *names] if elements and kind in _CODES:
                elements[-1].add(" ".join(names), Property(_CODES[kind], ""))
            case ["property", "list", length, kind, *names] if elements and {length, kind} <= _CODES.keys():
                elements[-1].add(" ".join(names), Property(_CODES[kind], _CODES[length]))
            # Some programs sign the header without the word comment. Among the elements, that may be a lost property.
            case [keyword, *_] if keyword in ("element", "property") or (elements and keyword not in _NOTES):
                raise ValueError(f"line {number}: cannot read {' '.join(words)!r:.60}")
    else:
        raise ValueError("has no line 'end_header'; is it cut short?")
    elements = [element for element in elements if element.rows and element.properties]
    for name, _, properties in elements:
        if name == "tristrips":
            raise ValueError("holds triangle strips (tristrips), which are not read; save it with faces")
        if not all(key in properties and not properties[key].length_code for key in _NEEDED.get(name, ())):
            raise ValueError(f"each {name} needs the properties {', '.join(_NEEDED[name])}")
    return elements


def _columns(words: list[str], element: Element) -> dict[str, int]:
    """Where each property begins in a line."""
    columns, column = {}, 0
    for name, each in element.properties.items():
        columns[name] = column
        if each.length_code and column < len(words) and words[column].isdecimal():
            column += int(words[column])
        column += 1
    return columns


def _read_lines(lines: Lines, elements: list[Element]) -> tuple[Floats, Indices, Indices]:
    polygons = Polygons()
    for element in elements:
        corner_list = element.corner_list() if element.name == "face" else ""
        for _ in range(element.rows):
            number, words = next(lines, (0, []))
            if not words:
                raise element.cut_short()
            columns = _columns(words, element)
            needed = [words[columns[key]] for key in _NEEDED.get(element.name, ()) if columns[key] < len(words)]
            if element.name == "vertex":
                polygons.add_vertex(number, needed)
            elif element.name == "edge":
                polygons.add_counted_face(number, ["2", *needed])
            elif corner_list:
                polygons.add_counted_face(number, words[columns[corner_list] :])
    refuse_rest(lines)
    return polygons.arrays()


def _read_rows(data: bytes, start: int, rows: int, element: Element, order: str) -> tuple[dict[str, Any], int]:
    """Each property's values and lengths in rows of any length, and where the rows end."""
    values = {name: (bytearray(), array("q")) for name in element.properties}
    layout = [
        (struct.Struct(order + length_code), struct.calcsize(order + code), *values[name])
        for name, (code, length_code) in element.properties.items()
    ]
    for _ in range(rows):
        for length_field, width, content, lengths in layout:
            (length,) = length_field.unpack_from(data, start) or (1,)
            start += length_field.size
            if not isinstance(length, int) or not 0 <= length * width <= len(data) - start:
                raise struct.error
            content += data[start : start + length * width]
            lengths.append(length)
            start += length * width
    return {
        name: (np.frombuffer(content, order + element.properties[name].code), np.asarray(lengths))
        for name, (content, lengths) in values.items()
    }, start


def _read_element(data: bytes, start: int, element: Element, order: str) -> tuple[dict[str, Any], int]:
    """As `_read_rows`, but in one step if all rows are laid out like the first."""
    first, _ = _read_rows(data, start, 1, element, order)
    layout = [
        (name, [("length", order + (length_code or "V0")), ("values", order + code, tuple(first[name][1]))])
        for name, (code, length_code) in element.properties.items()
    ]
    with suppress(ValueError):  # Later rows may be shorter, so that the data ends sooner.
        rows = np.frombuffer(data, layout, element.rows, start)
        if all((rows[name]["length"] == rows[name]["length"][0]).all() for name in first):
            values = {name: (rows[name]["values"], first[name][1].repeat(len(rows))) for name in first}
            return values, start + rows.nbytes
    return _read_rows(data, start, element.rows, element, order)


def _read_binary(data: bytes, start: int, elements: list[Element], order: str) -> tuple[Floats, Indices, Indices]:
    vertices, corners, sizes = Polygons().arrays()
    for element in elements:
        try:
            values, start = _read_element(data, start, element, order)
        except struct.error:
            raise element.cut_short() from None
        needed = np.array([values[key][0].ravel() for key in _NEEDED.get(element.name, ())]).T
        if element.name == "vertex":
            vertices = needed.astype(np.float64)
        elif element.name in ("face", "edge"):
            more, lengths = (needed, [2] * element.rows) if needed.size else values[element.corner_list()]
            corners, sizes = np.append(corners, more), np.append(sizes, lengths)
    if data[start:].strip(b"\0\r\n"):
        raise ValueError(f"has {len(data) - start:,} bytes more than its header describes")
    return vertices, corners.astype(np.int64), sizes


def _polygons(path: Path) -> tuple[Floats, Indices, Indices]:
    data = read_bytes(path)
    if binary := re.search(rb"(?i)[\r\n]\s*format\s+binary_(little|big)_endian", data[:4096]):
        end = re.search(rb"(?i)[\r\n][ \t]*end_header[ \t]*(\r\n?|\n)", data)
        start = end.end() if end else binary.end()
        elements = _elements(lines_of(data[:start]))
        return _read_binary(data, start, elements, ">" if binary[1].lower() == b"big" else "<")
    lines = lines_of(data)
    return _read_lines(lines, _elements(lines))


def read_ply(path: Path) -> Floats:
    return triangulate(*_polygons(path))
