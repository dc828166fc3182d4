"""Wavefront OBJ: vertices, faces, lines and points, in the file's order."""

import re
from itertools import pairwise
from pathlib import Path

from ...floats import Floats
from ..reading import read_bytes
from .polygons import Polygons, lines_of, triangulate

# Normals, groups, materials and the like hold no surface. A damaged vertex or face does not look like a keyword.
_WITHOUT_SURFACE = re.compile(r"(?!surf$|curv$|call$)[a-z_]+|curv2|\W+")
_LEAST_CORNERS = {"p": 1, "l": 2, "f": 3}  # of points, a line and a face


def _face(number: int, words: list[str], vertices: int, least: int) -> list[int]:
    """A face's corners, from 0. The file counts from 1, or back from the latest of its `vertices` so far."""
    try:
        indices = [int(word.partition("/")[0]) for word in words]
    except ValueError:
        indices = []
    if len(indices) < least or 0 in indices or min(indices) < -vertices or max(indices) >= 1 << 63:
        raise ValueError(f"line {number}: needs {least} or more vertex numbers, not {' '.join(words)!r:.60}")
    return [index - 1 if index > 0 else vertices + index for index in indices]


def read_obj(path: Path) -> Floats:
    polygons, lines = Polygons(), lines_of(read_bytes(path))
    highest, highest_line = -1, 0  # A face may come before its vertices.
    is_continued = False
    for number, (first, *words) in lines:
        keyword = first.lower()
        # A backslash joins two lines. After any other keyword it may end a path, so it never swallows a vertex.
        while keyword in ("v", "f", "l", "p") and words and words[-1].endswith("\\"):
            words[-1:] = words[-1][:-1].split() + next(lines, (0, []))[1]
        if keyword == "v":
            polygons.add_vertex(number, words)
        elif keyword == "f" or (keyword in _LEAST_CORNERS and not is_continued):
            corners = _face(number, words, len(polygons.coordinates) // 3, _LEAST_CORNERS[keyword])
            for face in [corners] if keyword == "f" else pairwise(corners) if keyword == "l" else zip(corners):
                polygons.add_face(face)
            if max(corners) > highest:
                highest, highest_line = max(corners), number
        elif not (is_continued or _WITHOUT_SURFACE.fullmatch(keyword)):
            raise ValueError(f"line {number}: is damaged, or is a free-form surface or curve, which is not read")
        is_continued = (words or [first])[-1].endswith("\\")
    vertices = len(polygons.coordinates) // 3
    if highest >= vertices:
        raise ValueError(f"line {highest_line}: {highest + 1} is not one of the {vertices:,} vertices")
    return triangulate(*polygons.arrays())
