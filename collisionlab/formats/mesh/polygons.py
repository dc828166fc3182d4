"""What OBJ, OFF and PLY share: lines of words, and faces of any length cut into triangles."""

import json
import math
import re
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...boxes import Floats
from ...limits import MAX_OBJECTS, check_limit

Lines = Iterator[tuple[int, list[str]]]
Indices = NDArray[np.int64]

# Rounding bends a straight edge. A fan may cover this share of a face's area outside it.
_FAN_TOLERANCE = 1e-6
_FLATNESS = 1e-3  # A quad is flat if its thickness is below this share of its size, as after rounding to few digits.
_BLOCK = 1 << 16  # faces looked at together, which bounds the scratch memory


def mesh_text(data: bytes) -> str:
    """Keywords and numbers are ASCII, so it does no harm if a name or a comment is in an unknown encoding."""
    return data.decode(json.detect_encoding(data), "replace")


def lines_of(data: bytes) -> Lines:
    """The number and words of each line that holds more than a comment."""
    for number, line in enumerate(re.finditer(r"([^\r\n#]*)[^\r\n]*(?:\r\n?|\n|\Z)", mesh_text(data)), 1):
        if words := line[1].split():
            yield number, words


def refuse_rest(lines: Lines) -> None:
    """Refuse the lines that are left when all that a header counts has been read."""
    for number, words in lines:
        if "".join(words).strip("\0\x1a"):
            raise ValueError(f"line {number}: the file holds more than its header counts; correct the counts")


class Polygons:
    """Vertices and faces, gathered line by line."""

    def __init__(self) -> None:
        self.coordinates = array("d")
        self.corners = array("q")  # of all faces, end to end
        self.sizes = array("q")

    def add_vertex(self, number: int, words: Sequence[str]) -> None:
        with suppress(ValueError):
            x, y, z = map(float, words[:3])
            if math.isfinite(x + y + z):
                return self.coordinates.extend((x, y, z))
        raise ValueError(f"line {number}: a vertex needs three finite numbers, not {' '.join(words)!r:.60}")

    def add_face(self, corners: Sequence[int]) -> None:
        self.corners.extend(corners)
        self.sizes.append(len(corners))

    def add_counted_face(self, number: int, words: Sequence[str]) -> None:
        """A face written as its number of corners, the corners, and perhaps more."""
        with suppress(ValueError, IndexError, OverflowError):
            size = int(words[0])
            if 0 <= size < len(words):
                return self.add_face([*map(int, words[1 : 1 + size])])
        raise ValueError(f"line {number}: a face needs a count and as many corners, not {' '.join(words)!r:.60}")

    def arrays(self) -> tuple[Floats, Indices, Indices]:
        return np.asarray(self.coordinates).reshape(-1, 3), np.asarray(self.corners), np.asarray(self.sizes)


def triangulate(vertices: Floats, corners: Indices, sizes: Indices) -> Floats:
    """The faces' triangles, (n, 3, 3). A face is cut into a fan from its first corner, unless that would leave it.

    A point or a segment becomes a triangle that repeats its last corner.
    """
    counts = np.maximum(sizes - 2, sizes > 0)
    check_limit(int(counts.sum()), MAX_OBJECTS, "triangles")
    ends = np.cumsum(sizes)
    for bad in np.flatnonzero((corners < 0) | (corners >= len(vertices)))[:1]:
        face = np.searchsorted(ends, bad, side="right")
        raise ValueError(f"face {face}: {corners[bad]} is not one of the {len(vertices):,} vertices")

    blocks = [np.empty((0, 3), np.int64)]
    for first in range(0, len(sizes), _BLOCK):
        block = slice(first, first + _BLOCK)
        starts, size, count = ends[block] - sizes[block], sizes[block], counts[block]
        face = np.repeat(np.arange(len(count)), count)
        first_row = np.cumsum(count) - count
        step = np.arange(len(face)) - first_row[face]
        fans = np.column_stack([0 * step, step + 1, step + 2])
        rows = corners[starts[face, None] + np.minimum(fans, size[face, None] - 1)]
        kept = np.ones(len(rows), dtype=bool)
        for concave, normal in _folded_fans(vertices[rows], face) if step.any() else ():
            ring = corners[starts[concave] : starts[concave] + size[concave]]
            ears = _clip_ears(vertices[ring], normal)
            if ears is not None:
                row = first_row[concave]
                rows[row : row + len(ears)] = ring[ears]
                kept[row + len(ears) : row + count[concave]] = False  # Corners on a straight edge need none.
        blocks.append(rows[kept])
    return vertices[np.concatenate(blocks)]


def _folded_fans(triangles: Floats, face: Indices) -> Iterator[tuple[Any, Floats]]:
    """The faces, with their normals, in whose fan a triangle faces backwards: it lies outside the face."""
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    totals = np.column_stack([np.bincount(face, normals[:, axis]) for axis in range(3)])
    directions = totals / np.abs(totals).max(axis=1, keepdims=True)  # The products below then stay in range.
    areas = (totals * directions).sum(axis=1)
    folded = np.unique(face[(normals * directions[face]).sum(axis=1) < -_FAN_TOLERANCE * areas[face]])
    return zip(folded, directions[folded], strict=True)


def _clip_ears(points: Floats, normal: Floats) -> Any:
    """Triangles that fill a ring of 3D points and turn the way it does, as rows of positions in the ring.

    None for a bent quad, whose diagonals give two different surfaces, and for a ring that crosses itself.
    """
    from mapbox_earcut import triangulate_float64

    points = (points - points[0]) / np.ptp(points, axis=0).max()
    if len(points) == 4 and np.ptp(points @ normal) > _FLATNESS * np.linalg.norm(normal):
        return None
    across = np.cross(normal, np.eye(3)[np.abs(normal).argmax() - 1])
    flat = np.column_stack([points @ across, points @ np.cross(normal, across)])
    ears = triangulate_float64(flat, np.array([len(flat)], dtype=np.uint32)).reshape(-1, 3)
    u, v = (flat[ears[:, 1]] - flat[ears[:, 0]]).T, (flat[ears[:, 2]] - flat[ears[:, 0]]).T
    covered = u[0] @ v[1] - u[1] @ v[0]
    enclosed = flat[:-1, 0] @ flat[1:, 1] - flat[:-1, 1] @ flat[1:, 0]
    if not len(ears) or not math.isclose(abs(covered), enclosed, rel_tol=_FAN_TOLERANCE):
        return None
    return ears if covered > 0 else ears[:, ::-1]
