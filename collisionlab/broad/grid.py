"""A uniform grid, kept as a spatial hash (Teschner et al. 2003): a box is listed in each cell that it touches.

Only cell mates are tested, and only occupied cells are stored, so empty space is free. A box that would cover too
many cells goes to a second, coarser grid, and so on. A pair may share several cells, and is reported in the one that
holds the low corner of their overlap.
"""

from typing import NamedTuple

import numpy as np

from ..arguments import positive
from ..boxes import Floats, Ints, corners
from ..kernels import direct_kernel, inline, kernel
from ..kernels.log import record
from ..kernels.stack import unsigned
from .aabb import AABB, aabb, dimension, overlaps
from .core.common import NONE, cell_of
from .core.filters import allowed
from .core.partitions import Partition, PartitionedIndex
from .core.sampling import sample, typical
from .core.steps import Step
from .core.structure import GridLayout, Layout
from .core.tasks import over_range, over_rows
from .core.workspace import BOX_TESTS, LIMIT, NODE_VISITS, PAIRS, Task, Workspace, report, test_pair, too_many

MOST_CELLS = 100  # A box that covers more cells goes to a coarser grid.
SIDES_PER_CELL = 2.0  # Smaller cells list a box more often, and larger ones test more boxes that are apart.
SMALLEST_CELL = 1e-300  # Its inverse is still finite.
AXIS_BITS = 21  # Cell numbers wrap round at this many bits, so that three fit in one code.
AXIS_MASK = (1 << AXIS_BITS) - 1


class Cells(NamedTuple):
    """Entries (a row in a cell), grouped by the hash bucket of their cell."""

    per_unit: float  # The number of cells per unit of length.
    members: Ints  # The rows of the partition that are in this grid.
    start: Ints  # Bucket b has the entries start[b] to start[b + 1].
    code: Ints
    row: Ints


class Span(NamedTuple):
    """The cells that a box touches: on each axis the first, and the one past the last."""

    x: int
    y: int
    z: int
    x_stop: int
    y_stop: int
    z_stop: int


@inline
def _code(x: int, y: int, z: int) -> int:
    return (x & AXIS_MASK) | (y & AXIS_MASK) << AXIS_BITS | (z & AXIS_MASK) << 2 * AXIS_BITS


@inline
def _bucket(x: int, y: int, z: int, cells: Cells) -> int:
    mixed = (x & AXIS_MASK) + (y & AXIS_MASK) * 2_654_435_761 + (z & AXIS_MASK) * 805_459_861
    return mixed & (len(cells.start) - 2)


@inline
def _span(box: AABB, per_unit: float) -> Span:
    x0, y0, z0 = cell_of(box.xmin, per_unit), cell_of(box.ymin, per_unit), cell_of(box.zmin, per_unit)
    x1, y1, z1 = cell_of(box.xmax, per_unit), cell_of(box.ymax, per_unit), cell_of(box.zmax, per_unit)
    return Span(x0, y0, z0, x1 + 1, y1 + 1, z1 + 1)


@inline
def _cell_count(span: Span) -> float:
    return float(span.x_stop - span.x) * float(span.y_stop - span.y) * float(span.z_stop - span.z)


@inline
def _reference_cell(a: AABB, b: AABB, per_unit: float) -> int:
    x, y, z = max(a.xmin, b.xmin), max(a.ymin, b.ymin), max(a.zmin, b.zmin)
    return _code(cell_of(x, per_unit), cell_of(y, per_unit), cell_of(z, per_unit))


@kernel
def _count_cells(boxes: Floats, ids: Ints, per_unit: float, counts: Floats) -> None:
    for row in range(len(ids)):
        counts[row] = _cell_count(_span(aabb(boxes, ids[row]), per_unit))


@direct_kernel
def fill(cells: Cells, ids: Ints, boxes: Floats) -> None:
    """A counting sort: one pass sizes the buckets, a second fills them from their ends."""
    for writing in range(2):
        for row in cells.members:
            span = _span(aabb(boxes, ids[row]), cells.per_unit)
            for z in range(span.z, span.z_stop):
                for y in range(span.y, span.y_stop):
                    for x in range(span.x, span.x_stop):
                        bucket = unsigned(_bucket(x, y, z, cells))
                        cells.start[bucket] += -1 if writing else 1
                        if writing:
                            entry = unsigned(cells.start[bucket])
                            cells.code[entry] = _code(x, y, z)
                            cells.row[entry] = row
        if not writing:
            for following in range(1, len(cells.start)):
                cells.start[following] += cells.start[following - 1]


@inline
def _test_cell_mates(
    i: int, box: AABB, code: int, start: int, stop: int, cells: Cells, ids: Ints, boxes: Floats, work: Workspace
) -> int:
    """Test box i against the entries of one cell. Returns how many pairs are left for another cell to report."""
    record(work.log, Step.VISIT, (i, code))
    tests = left = 0
    for entry in range(start, stop):
        if cells.code[unsigned(entry)] != code:  # This entry belongs to another cell with the same hash.
            continue
        j = ids[unsigned(cells.row[unsigned(entry)])]
        if j == NONE:
            continue
        record(work.log, Step.TEST, (i, j))
        tests += 1
        other = aabb(boxes, j)
        if overlaps(box, other):
            if _reference_cell(box, other, cells.per_unit) == code:
                report(work, i, j)
            else:
                left += allowed(work.filters, i, j)
    work.counters[NODE_VISITS] += 1
    work.counters[BOX_TESTS] += tests
    return left


@direct_kernel
def join_cells(first: int, last: int, cells: Cells, ids: Ints, boxes: Floats, work: Workspace) -> None:
    """In the buckets from `first` up to `last`, test each entry against the later ones of its cell."""
    cell, left_in_cell = NONE, 0
    for bucket in range(first, last):
        stop = cells.start[bucket + 1]
        for entry in range(cells.start[bucket], stop - 1):
            i, code = ids[cells.row[entry]], cells.code[entry]
            if code != cell:
                cell, left_in_cell = code, 0
            left_in_cell += _test_cell_mates(i, aabb(boxes, i), code, entry + 1, stop, cells, ids, boxes, work)
            # A pile that is too large must be refused at once, even if another cell is the one to report it.
            if left_in_cell > work.counters[LIMIT]:
                work.counters[PAIRS] = left_in_cell
            if too_many(work):
                return


@direct_kernel
def probe_cells(rows: Ints, queries: Floats, cells: Cells, ids: Ints, boxes: Floats, work: Workspace) -> None:
    for i in rows:
        box = aabb(queries, i)
        span = _span(box, cells.per_unit)
        if _cell_count(span) > min(max(len(cells.members), MOST_CELLS), AXIS_MASK):
            for row in cells.members:  # Testing every object is quicker than walking so many cells.
                if ids[row] != NONE:
                    test_pair(work, i, box, ids[row], boxes, ids[row])
                    work.counters[BOX_TESTS] += 1
        else:
            for z in range(span.z, span.z_stop):
                for y in range(span.y, span.y_stop):
                    for x in range(span.x, span.x_stop):
                        bucket = _bucket(x, y, z, cells)
                        start, stop = cells.start[bucket], cells.start[bucket + 1]
                        _test_cell_mates(i, box, _code(x, y, z), start, stop, cells, ids, boxes, work)
        if too_many(work):
            return


def automatic_cell_size(boxes: Floats, ids: Ints) -> float:
    """Twice the typical side. Points have none, and get their typical spacing along an axis."""
    low, high = corners(boxes[sample(ids)])
    size = SIDES_PER_CELL * typical((high - low).ravel())
    if not size:
        size = typical(np.diff(np.sort(low, axis=0), axis=0).ravel()) * len(low) / len(ids)
    return size or 1.0


class GridPartition(Partition):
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

    def join(self, boxes: Floats) -> list[Task]:
        tasks = []
        for level, cells in enumerate(self.grids):
            tasks += over_range(join_cells, len(cells.start) - 1, cells, self.ids, boxes)
            for coarser in self.grids[level + 1 :]:
                tasks += over_rows(probe_cells, self.ids[cells.members], boxes, coarser, self.ids, boxes)
        return tasks

    def probe(self, rows: Ints, queries: Floats, boxes: Floats) -> list[Task]:
        return [task for cells in self.grids for task in over_rows(probe_cells, rows, queries, cells, self.ids, boxes)]

    def layouts(self, boxes: Floats) -> list[Layout]:
        return [self._layout(cells, boxes) for cells in self.grids]

    def _layout(self, cells: Cells, boxes: Floats) -> Layout:
        ids, entries, dim = self.ids[cells.members], self.ids[cells.row], dimension(boxes)
        entries, codes = entries[entries != NONE], cells.code[entries != NONE]
        # A code holds only the low bits of a cell's number. The box that is listed there gives the rest.
        near = np.floor(boxes[entries, :dim] * cells.per_unit)
        digits = codes[:, None] >> AXIS_BITS * np.arange(dim) & AXIS_MASK
        low = near + (digits - near % (AXIS_MASK + 1)) % (AXIS_MASK + 1)
        return GridLayout(ids[ids != NONE], cells.per_unit, entries, codes, np.hstack([low, low + 1]) / cells.per_unit)


class Grid(PartitionedIndex):
    """A spatial hash.

    cell_size: the side of a cell; by default twice the typical side of a box.
    """

    name = "grid"

    def _configure(self, cell_size: float | None = None) -> None:
        self._cell_size = None if cell_size is None else positive("cell_size", cell_size)

    def _new_partition(self, boxes: Floats, ids: Ints) -> Partition:
        return GridPartition(boxes, ids, self._cell_size)
