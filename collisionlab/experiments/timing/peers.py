"""Other libraries as contenders, each called the fastest way we know.

Converting boxes to a peer's format, and dropping the self pairs and mirrored pairs it returns, is not timed.
"""

from importlib.util import find_spec
from typing import Any

import numpy as np

from ...boxes import Floats, Ints, corners
from ...extras import require
from ..contenders import Contender

ALIKE = 4.0  # A k-d tree of centres must search as far as the largest box, so sizes may differ only this much.


def once_each(found: Any) -> Ints:
    i, j = (np.asarray(column, np.int64) for column in found)
    return np.column_stack([i, j])[i < j]


def as_columns(boxes: Floats) -> Floats:
    return np.ascontiguousarray(boxes.T)


def flat_only(dim: int) -> None:
    if dim != 2:
        raise NotImplementedError("2D only")


def _overlapping(columns: Floats, i: Ints, j: Ints, axes: range) -> tuple[Ints, Ints]:
    for axis in axes:
        low, high = columns[axis], columns[len(columns) // 2 + axis]
        keep = (low[i] <= high[j]) & (low[j] <= high[i])
        i, j = i[keep], j[keep]
    return i, j


def geoindex_tree(columns: Any, node_size: int, sort: str) -> Any:
    builder = require("geoindex_rs").rtree.RTreeBuilder(len(columns[0]), node_size)
    builder.add(*columns)
    return builder.finish(sort)


def geoindex(columns: Floats, node_size: int = 8, sort: str = "hilbert") -> Any:
    """A packed R-tree joined with itself. It is 2D, so in 3D NumPy tests z afterwards."""
    dim = len(columns) // 2
    flat_only(min(dim, 2))
    tree = geoindex_tree([*columns[:2], *columns[dim : dim + 2]], node_size, sort)
    joined = require("geoindex_rs").rtree.tree_join(tree, tree)
    if dim == 2:
        return joined["left"], joined["right"]
    i, j = np.asarray(joined["left"]), np.asarray(joined["right"])
    once = i < j
    return _overlapping(columns, i[once], j[once], range(2, dim))


def as_geometries(boxes: Floats) -> Any:
    flat_only(boxes.shape[1] // 2)
    return require("shapely").box(*boxes.T)


def strtree(geometries: Any, node_capacity: int = 10) -> Any:
    return require("shapely").STRtree(geometries, node_capacity).query(geometries)


def _centres(boxes: Floats) -> tuple[Floats, float, Floats]:
    low, high = corners(boxes)
    longest = (high - low).max(initial=0.0)
    if longest > ALIKE * np.median(high - low):
        raise NotImplementedError("needs boxes of about one size")
    return (low + high) / 2, longest + 4 * np.spacing(np.abs(boxes).max()), as_columns(boxes)


def kdtree(prepared: tuple[Floats, float, Floats], leafsize: int = 16) -> Any:
    """Centres within the longest side of each other are candidates, which NumPy then tests."""
    centres, radius, columns = prepared
    tree = require("scipy.spatial").cKDTree(centres, leafsize, balanced_tree=False, compact_nodes=False)
    i, j = tree.query_pairs(radius, p=np.inf, output_type="ndarray").T
    return _overlapping(columns, i, j, range(centres.shape[1]))


def _low_and_high(boxes: Floats) -> tuple[Ints, Floats, Floats]:
    flat_only(min(boxes.shape[1] // 2, 2))
    low, high = corners(boxes)
    return np.arange(len(boxes)), low.copy(), high.copy()


def rtree(prepared: tuple[Ints, Floats, Floats], capacity: int = 32) -> Any:
    """libspatialindex, bulk loaded and bulk queried."""
    index, (_, low, high) = require("rtree.index"), prepared
    sizes = {"leaf_capacity": capacity, "index_capacity": capacity, "near_minimum_overlap_factor": capacity // 2}
    return index.Index(prepared, properties=index.Property(dimension=low.shape[1], **sizes)).intersection_v(low, high)


def _from_counts(found: tuple[Ints, Ints]) -> Ints:
    ids, counts = found
    return once_each((np.repeat(np.arange(len(counts)), counts.astype(np.int64)), ids))


CONTENDERS = {  # They are listed by the module that they need, with their usual best settings.
    "geoindex_rs": Contender(
        geoindex, {"node_size": 8, "sort": "hilbert"}, name="geoindex-rs", prepare=as_columns, finish=once_each
    ),
    "shapely": Contender(strtree, {"node_capacity": 10}, name="shapely", prepare=as_geometries, finish=once_each),
    "scipy": Contender(kdtree, {"leafsize": 16}, name="scipy", prepare=_centres, finish=once_each),
    "rtree": Contender(rtree, {"capacity": 32}, prepare=_low_and_high, finish=_from_counts),
}


def peer_contenders() -> list[Contender]:
    """The other libraries that are installed, to pass to `measure` as methods."""
    return [contender for module, contender in CONTENDERS.items() if find_spec(module)]
