"""A uniform grid, kept as a spatial hash: every box is listed in each cell it touches, and cell mates are tested.

Only occupied cells are stored, so empty space is free. A box that would cover too many cells goes to a second,
coarser grid, and so on. A pair may share several cells, and is reported in the one that holds the low corner of
their overlap.
"""

from typing import NamedTuple

import numpy as np

from ..arguments import positive
from ..boxes import Floats, Ints, corners
from ..jit import direct_kernel, inline, kernel
from .common import (
    BOX_TESTS,
    LIMIT,
    NODE_VISITS,
    NONE,
    PAIRS,
    Box,
    Found,
    Objects,
    cell_of,
    load,
    masks_agree,
    report,
    too_many,
    touches,
    unsigned,
)
from .log import Step, record
from .parts import Part, PartedIndex
from .sampling import sample, typical

MOST_CELLS = 100  # for one box in one grid
SIDES_PER_CELL = 2.0  # smaller cells list a box more often, larger ones test more strangers
SMALLEST_CELL = 1e-300  # its inverse is still finite
AXIS_BITS = 21  # cell numbers wrap round at this many bits, so that three fit in one code
AXIS_MASK = (1 << AXIS_BITS) - 1


class Cells(NamedTuple):
    """Entries (a row in a cell), grouped by the hash bucket of their cell."""

    per_unit: float  # 1 / cell size
    members: Ints  # the rows of the part that are in this grid
    start: Ints  # bucket b has the entries start[b] to start[b + 1]
    code: Ints
    row: Ints


@inline
def _code(x: int, y: int, z: int) -> int:
    return (x & AXIS_MASK) | (y & AXIS_MASK) << AXIS_BITS | (z & AXIS_MASK) << 2 * AXIS_BITS


@inline
def _bucket(x: int, y: int, z: int, cells: Cells) -> int:
    mixed = (x & AXIS_MASK) + (y & AXIS_MASK) * 2_654_435_761 + (z & AXIS_MASK) * 805_459_861
    return mixed & (len(cells.start) - 2)


@inline
def _span(box: Box, per_unit: float) -> tuple[int, int, int, int, int, int]:
    """The first cell and the one past the last, on each axis."""
    x, y, z = cell_of(box[0], per_unit), cell_of(box[2], per_unit), cell_of(box[4], per_unit)
    return (x, cell_of(box[1], per_unit) + 1, y, cell_of(box[3], per_unit) + 1, z, cell_of(box[5], per_unit) + 1)


@inline
def _cell_count(box: Box, per_unit: float) -> float:
    x0, x1, y0, y1, z0, z1 = _span(box, per_unit)
    return float(x1 - x0) * float(y1 - y0) * float(z1 - z0)


@inline
def _meeting_cell(a: Box, b: Box, per_unit: float) -> int:
    x, y, z = max(a[0], b[0]), max(a[2], b[2]), max(a[4], b[4])
    return _code(cell_of(x, per_unit), cell_of(y, per_unit), cell_of(z, per_unit))


@kernel
def _count_cells(boxes: Floats, ids: Ints, per_unit: float, counts: Floats) -> None:
    for row in range(len(ids)):
        counts[row] = _cell_count(load(boxes, ids[row]), per_unit)


@direct_kernel
def fill(cells: Cells, ids: Ints, boxes: Floats) -> None:
    """A counting sort: one pass sizes the buckets, a second fills them from their ends."""
    for writing in range(2):
        for row in cells.members:
            x0, x1, y0, y1, z0, z1 = _span(load(boxes, ids[row]), cells.per_unit)
            for z in range(z0, z1):
                for y in range(y0, y1):
                    for x in range(x0, x1):
                        bucket = unsigned(_bucket(x, y, z, cells))
                        cells.start[bucket] += -1 if writing else 1
                        if writing:
                            entry = unsigned(cells.start[bucket])
                            cells.code[entry], cells.row[entry] = _code(x, y, z), row
        if not writing:
            for following in range(1, len(cells.start)):
                cells.start[following] += cells.start[following - 1]


@inline
def _test_cell_mates(
    i: int, code: int, start: int, stop: int, cells: Cells, ids: Ints, objects: Objects, found: Found, log: Ints | None
) -> tuple[int, int]:
    """Returns the number of tests, and of pairs that are left for another cell to report."""
    box, tests, left = load(objects.boxes, i), 0, 0
    for entry in range(start, stop):
        if cells.code[unsigned(entry)] != code:  # another cell with the same hash
            continue
        j = ids[unsigned(cells.row[unsigned(entry)])]
        if j != NONE:
            tests += 1
            record(log, Step.TEST, i, j)
            if touches(box, objects.boxes, j):
                if _meeting_cell(box, load(objects.boxes, j), cells.per_unit) == code:
                    report(objects, found, i, j)
                else:
                    left += masks_agree(objects.bits, i, j)
    return tests, left


@direct_kernel
def join_cells(cells: Cells, ids: Ints, objects: Objects, found: Found, log: Ints | None) -> None:
    cell, left_in_cell = NONE, 0
    for bucket in range(len(cells.start) - 1):
        stop = cells.start[bucket + 1]
        for entry in range(cells.start[bucket], stop - 1):
            i, code = ids[cells.row[entry]], cells.code[entry]
            found.tally[NODE_VISITS] += 1
            record(log, Step.VISIT, i, code)
            tests, left = _test_cell_mates(i, code, entry + 1, stop, cells, ids, objects, found, log)
            found.tally[BOX_TESTS] += tests
            cell, left_in_cell = code, left + left_in_cell * (code == cell)
            if left_in_cell > found.tally[LIMIT]:  # or a pile would be tested to its end before it is refused
                found.tally[PAIRS] = left_in_cell
            if too_many(found):
                return


@direct_kernel
def probe_cells(seekers: Ints, cells: Cells, ids: Ints, objects: Objects, found: Found, log: Ints | None) -> None:
    for i in seekers:
        box, tests = load(objects.boxes, i), 0
        if _cell_count(box, cells.per_unit) > min(max(len(cells.members), MOST_CELLS), AXIS_MASK):
            for row in cells.members:  # fewer objects than cells to walk
                if ids[row] != NONE:
                    tests += 1
                    record(log, Step.TEST, i, ids[row])
                    if touches(box, objects.boxes, ids[row]):
                        report(objects, found, i, ids[row])
        else:
            x0, x1, y0, y1, z0, z1 = _span(box, cells.per_unit)
            found.tally[NODE_VISITS] += (x1 - x0) * (y1 - y0) * (z1 - z0)
            for z in range(z0, z1):
                for y in range(y0, y1):
                    for x in range(x0, x1):
                        bucket, code = _bucket(x, y, z, cells), _code(x, y, z)
                        start, stop = cells.start[bucket], cells.start[bucket + 1]
                        record(log, Step.VISIT, i, code)
                        tests += _test_cell_mates(i, code, start, stop, cells, ids, objects, found, log)[0]
        found.tally[BOX_TESTS] += tests
        if too_many(found):
            return


def automatic_cell_size(boxes: Floats, ids: Ints) -> float:
    """Twice the typical side. Points have none, and get their typical spacing along an axis."""
    low, high = corners(sample(boxes, ids))
    size = SIDES_PER_CELL * typical((high - low).ravel())
    if not size:
        size = typical(np.diff(np.sort(low, axis=0), axis=0).ravel()) * len(low) / len(ids)
    return size or 1.0


class GridPart(Part):
    """`grids` runs from the finest to the coarsest; most scenes need one."""

    def __init__(self, boxes: Floats, ids: Ints, cell_size: float | None) -> None:
        self.ids = ids
        self.grids: list[Cells] = []
        rows, size = np.arange(len(ids)), cell_size or automatic_cell_size(boxes, ids)
        while True:
            size = max(size, SMALLEST_CELL)
            counts = np.empty(len(rows))
            _count_cells(boxes, ids[rows], 1 / size, counts)
            small = counts <= MOST_CELLS
            if entries := int(counts[small].sum()):
                start = np.zeros((1 << entries.bit_length()) + 1, np.int64)
                self.grids.append(Cells(1 / size, rows[small], start, *np.empty((2, entries), np.int64)))
                fill(self.grids[-1], ids, boxes)
            rows = rows[~small]
            if not len(rows):
                return
            size = max(4 * size, automatic_cell_size(boxes, ids[rows]))

    def join(self, objects: Objects, found: Found, log: Ints | None) -> None:
        for level, cells in enumerate(self.grids):
            join_cells(cells, self.ids, objects, found, log)
            for coarser in self.grids[level + 1 :]:
                probe_cells(self.ids[cells.members], coarser, self.ids, objects, found, log)

    def probe(self, seekers: Ints, objects: Objects, found: Found, log: Ints | None) -> None:
        for cells in self.grids:
            probe_cells(seekers, cells, self.ids, objects, found, log)


class Grid(PartedIndex):
    """A spatial hash.

    cell_size: the side of a cell; by default twice the typical side of a box.
    """

    name = "grid"

    def _configure(self, cell_size: float | None = None) -> None:
        self._cell_size = None if cell_size is None else positive("cell_size", cell_size)

    def _new_part(self, boxes: Floats, ids: Ints) -> Part:
        return GridPart(boxes, ids, self._cell_size)
