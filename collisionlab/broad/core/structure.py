"""What `index.structure()` returns: read-only copies of an index's lists, cells or nodes, for pictures and words."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ...boxes import Floats, Ints
from ...kernels.log import Log
from ..aabb import AABB, surface
from .common import NONE
from .filters import Bits, States


def slab(dim: int, axis: int, low: Any, high: Any) -> Floats:
    """The boxes that run from `low` to `high` on one axis and have no end on the others."""
    boxes = np.tile(np.repeat([-np.inf, np.inf], dim), (*np.shape(low), 1))
    boxes[..., axis], boxes[..., dim + axis] = low, high
    return boxes


@dataclass(frozen=True, eq=False)
class _Snapshot:
    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                vars(self)[name] = copy = np.array(value, order="C")
                copy.flags.writeable = False


@dataclass(frozen=True, eq=False)
class Layout(_Snapshot):
    """One list, grid or tree. By itself it is brute force's plain row of objects."""

    ids: Ints  # Its objects, in its own order.
    region: ClassVar[str] = ""  # What one of `regions` is called.

    def regions(self, boxes: Floats) -> Floats:
        """Its cells, nodes or bands as boxes, given the boxes of all objects."""
        return boxes[:0]


@dataclass(frozen=True, eq=False)
class ListLayout(Layout):
    """Objects in the order of their low ends."""

    axis: int
    region = "where a box begins"

    def regions(self, boxes: Floats) -> Floats:
        starts = np.unique(boxes[self.ids, self.axis])
        return slab(boxes.shape[1] // 2, self.axis, starts, starts)


@dataclass(frozen=True, eq=False)
class EndpointLayout(ListLayout):
    ends: Ints  # The endpoints in ascending order: id for a box's low end, and ~id for its high end.

    def positions(self, boxes: Floats) -> Floats:
        return endpoint_positions(boxes, self.ends, self.axis)


def endpoint_positions(boxes: Floats, ends: Ints, axis: int) -> Floats:
    is_high = ends < 0
    return boxes[np.where(is_high, ~ends, ends), axis + is_high * (boxes.shape[1] // 2)]


@dataclass(frozen=True, eq=False)
class TreeLayout(Layout):
    """One row a node, numbered as in the log. A row that is not in `nodes` is unused."""

    boxes: Floats
    bounds: Floats  # The boxes that a search tests. They are larger than `boxes` in a loose quadtree.
    parent: Ints  # NONE for the root
    root: int
    homes: Ints  # The node of each of `ids`.
    region = "node"

    @property
    def depth(self) -> Ints:
        """Of each row; NONE for an unused one."""
        depth, top, above = np.zeros(len(self.parent), np.int64), np.arange(len(self.parent)), self.parent
        while (climbing := above != NONE).any():
            depth += climbing
            top = np.where(climbing, above, top)
            above = self.parent[top]
        return np.where(top == self.root, depth, NONE)

    @property
    def nodes(self) -> Ints:
        return np.flatnonzero(self.depth != NONE)

    @property
    def home(self) -> Ints:
        """The node of each id; NONE for an id that is not in this tree."""
        home = np.full(self.ids.max(initial=-1) + 1, NONE)
        home[self.ids] = self.homes
        return home

    @property
    def sah_cost(self) -> float:
        """The box tests that the surface area heuristic expects for a random ray through the root."""
        nodes, dim = self.nodes, self.boxes.shape[1] // 2
        below = np.bincount(np.append(self.parent[nodes[nodes != self.root]], self.homes), minlength=len(self.parent))
        corners = np.pad(self.boxes.reshape(-1, 2, dim), ((0, 0), (0, 0), (0, 3 - dim)))
        areas: Any = surface(AABB(*corners.reshape(-1, 6).T), dim)
        return float(below[nodes] @ (areas[nodes] / areas[self.root]) if areas[self.root] else below.sum())

    def regions(self, boxes: Floats) -> Floats:
        return self.boxes[self.nodes]


@dataclass(frozen=True, eq=False)
class DynamicTreeLayout(TreeLayout):
    candidates: Ints  # The pairs of ids that the index keeps because their fat boxes touch, in either tree.


@dataclass(frozen=True, eq=False)
class GridLayout(Layout):
    """One row an entry: an object in a cell."""

    per_unit: float  # The number of cells per unit of length.
    entries: Ints  # The id of each entry's object.
    codes: Ints  # The cell, as the log names it.
    cells: Floats  # The cell, as a box.
    region = "occupied cell"

    def regions(self, boxes: Floats) -> Floats:
        return self.cells[np.unique(self.codes, return_index=True)[1]]


@dataclass(frozen=True, eq=False)
class BandLayout(Layout):
    axis: int  # The swept axis.
    cuts: tuple[tuple[int, float], ...]  # Each axis that is cut into bands, with its bands per unit of length.
    entries: Ints  # The ids in the order of the sweep. A box is there once for each of its bands.
    region = "band"

    def regions(self, boxes: Floats) -> Floats:
        dim, found = boxes.shape[1] // 2, [boxes[:0]]
        for axis, per_unit in self.cuts:
            bands = np.unique(np.floor(boxes[self.ids][:, [axis, dim + axis]] * per_unit))
            found.append(slab(dim, axis, bands / per_unit, (bands + 1) / per_unit))
        return np.concatenate(found)


@dataclass(frozen=True, eq=False)
class Structure(_Snapshot):
    """An index at one moment. The arrays have one row an id; a removed id has the activity `FREE`."""

    method: str
    boxes: Floats  # The boxes as they were given.
    widened: Floats  # The boxes as the method sees them, with the margin in the high corner.
    margin: float
    activity: States
    bits: Bits  # The categories and masks. There are no rows while every object has the defaults.
    shared: Ints  # The values of `skip_sharing`. There are no columns without it.
    layouts: tuple[Layout, ...]  # Those of active objects come first.
    pairs: Ints | None  # The result of the search, if `steps` was given.
    log: Log | None  # The steps of the update and of the search, if `steps` was given.

    def layout_of(self, i: int) -> Layout:
        return next(layout for layout in self.layouts if i in layout.ids)

    def regions(self) -> Floats:
        return np.concatenate([self.widened[:0], *(layout.regions(self.widened) for layout in self.layouts)])
