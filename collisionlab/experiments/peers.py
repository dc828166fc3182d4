"""Other libraries as contenders, each called the fastest way we know.

Converting boxes to a peer's format, and dropping the self pairs and mirrored pairs it returns, is not timed.
Where a peer has settings, `settings` lists those worth trying; the benchmark keeps the fastest.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np

from ..boxes import Floats, Ints, corners
from ..broad import Activity
from ..broad.filters import States
from ..extras import require
from .contenders import Contender

ALIKE = 4.0  # a k-d tree of centres must search as far as the largest box, so sizes may differ this much


def _once_each(found: Any) -> Ints:
    i, j = (np.asarray(column, np.int64) for column in found)
    return np.column_stack([i, j])[i < j]


def _columns(boxes: Floats) -> Floats:
    return np.ascontiguousarray(boxes.T)


def _flat_only(dim: int) -> None:
    if dim != 2:
        raise NotImplementedError("2D only")


def _overlapping(columns: Floats, i: Ints, j: Ints, axes: range) -> tuple[Ints, Ints]:
    for axis in axes:
        low, high = columns[axis], columns[len(columns) // 2 + axis]
        keep = (low[i] <= high[j]) & (low[j] <= high[i])
        i, j = i[keep], j[keep]
    return i, j


def _geoindex_tree(columns: Any, node_size: int, sort: str) -> Any:
    builder = require("geoindex_rs").rtree.RTreeBuilder(len(columns[0]), node_size)
    builder.add(*columns)
    return builder.finish(sort)


def geoindex(columns: Floats, node_size: int = 8, sort: str = "hilbert") -> Any:
    """A packed R-tree joined with itself. It is 2D, so in 3D NumPy tests z afterwards."""
    dim = len(columns) // 2
    _flat_only(min(dim, 2))
    tree = _geoindex_tree([*columns[:2], *columns[dim : dim + 2]], node_size, sort)
    joined = require("geoindex_rs").rtree.tree_join(tree, tree)
    if dim == 2:
        return joined["left"], joined["right"]
    i, j = np.asarray(joined["left"]), np.asarray(joined["right"])
    once = i < j
    return _overlapping(columns, i[once], j[once], range(2, dim))


def _geometries(boxes: Floats) -> Any:
    _flat_only(boxes.shape[1] // 2)
    return require("shapely").box(*boxes.T)


def strtree(geometries: Any, node_capacity: int = 10) -> Any:
    return require("shapely").STRtree(geometries, node_capacity).query(geometries)


def _centres(boxes: Floats) -> tuple[Floats, float, Floats]:
    low, high = corners(boxes)
    longest = (high - low).max(initial=0.0)
    if longest > ALIKE * np.median(high - low):
        raise NotImplementedError("needs boxes of about one size")
    return (low + high) / 2, longest + 4 * np.spacing(np.abs(boxes).max()), _columns(boxes)


def kdtree(prepared: tuple[Floats, float, Floats], leafsize: int = 16) -> Any:
    """Centres within the longest side of each other are candidates, which NumPy then tests."""
    centres, reach, columns = prepared
    tree = require("scipy.spatial").cKDTree(centres, leafsize, balanced_tree=False, compact_nodes=False)
    i, j = tree.query_pairs(reach, p=np.inf, output_type="ndarray").T
    return _overlapping(columns, i, j, range(centres.shape[1]))


def _low_and_high(boxes: Floats) -> tuple[Ints, Floats, Floats]:
    _flat_only(min(boxes.shape[1] // 2, 2))
    low, high = corners(boxes)
    return np.arange(len(boxes)), low.copy(), high.copy()


def rtree(prepared: tuple[Ints, Floats, Floats], capacity: int = 32) -> Any:
    """libspatialindex, bulk loaded and bulk queried."""
    index, (_, low, high) = require("rtree.index"), prepared
    sizes = {"leaf_capacity": capacity, "index_capacity": capacity, "near_minimum_overlap_factor": capacity // 2}
    return index.Index(prepared, properties=index.Property(dimension=low.shape[1], **sizes)).intersection_v(low, high)


def _from_counts(found: tuple[Ints, Ints]) -> Ints:
    ids, counts = found
    return _once_each((np.repeat(np.arange(len(counts)), counts.astype(np.int64)), ids))


class Level:
    """A peer frame by frame: the passive boxes are indexed once, and every active box moves in every frame."""

    def __init__(self, boxes: Floats, activity: States) -> None:
        _flat_only(boxes.shape[1] // 2)
        self.movers = np.flatnonzero(activity == Activity.ACTIVE)
        self.bricks = np.flatnonzero(activity == Activity.PASSIVE)

    def prepare(self, movers: Floats) -> Any:
        return movers

    def step(self, prepared: Any) -> Any:
        """The timed part. Gives (mover, brick) and (mover, mover) as two columns each."""
        raise NotImplementedError

    def finish(self, found: Any) -> Ints:
        (mover, brick), among_movers = found
        with_bricks = np.column_stack([self.movers[np.asarray(mover)], self.bricks[np.asarray(brick)]])
        return np.sort(np.concatenate([with_bricks, self.movers[_once_each(among_movers)]]))


class GeoindexLevel(Level):
    def __init__(self, boxes: Floats, activity: States, node_size: int, sort: str) -> None:
        super().__init__(boxes, activity)
        self._rtree, self._settings = require("geoindex_rs").rtree, (node_size, sort)
        self._level = _geoindex_tree(_columns(boxes[self.bricks]), node_size, sort)

    def prepare(self, movers: Floats) -> Any:
        return movers[0].tolist() if len(movers) == 1 else _columns(movers)

    def step(self, prepared: Any) -> Any:
        if len(self.movers) == 1:
            return self._rtree.search(self._level, *prepared)
        tree = _geoindex_tree(prepared, *self._settings)
        return self._rtree.tree_join(tree, self._level), self._rtree.tree_join(tree, tree)

    def finish(self, found: Any) -> Ints:
        if len(self.movers) == 1:
            return super().finish(((np.zeros(len(found), int), found), ([], [])))
        return super().finish([(joined["left"], joined["right"]) for joined in found])


class ShapelyLevel(Level):
    def __init__(self, boxes: Floats, activity: States, node_capacity: int) -> None:
        super().__init__(boxes, activity)
        self._tree, self._capacity = require("shapely").STRtree, node_capacity
        self._level = self._tree(_geometries(boxes[self.bricks]), node_capacity)

    def prepare(self, movers: Floats) -> Any:
        return _geometries(movers)

    def step(self, prepared: Any) -> Any:
        among_movers: Any = self._tree(prepared, self._capacity).query(prepared) if len(prepared) > 1 else ([], [])
        return self._level.query(prepared), among_movers


class PymunkLevel(Level):
    """A physics step with the solver idle. Positions go in as one batch, and reading the contacts is not timed."""

    def __init__(self, boxes: Floats, activity: States) -> None:
        super().__init__(boxes, activity)
        pymunk, self._batch = require("pymunk"), require("pymunk.batch")
        self._space = space = pymunk.Space()
        space.iterations, space.collision_bias, space.collision_persistence = 1, 1.0, 1
        self._bodies, self._row_of = [pymunk.Body(1, np.inf) for _ in self.movers], {}
        for row, body in zip(self.movers.tolist(), self._bodies, strict=True):
            low, high = corners(boxes[row])
            body.position = low.tolist()
            self._row_of[pymunk.Poly.create_box_bb(body, pymunk.BB(0, 0, *(high - low)))] = row
        for row in np.random.default_rng(0).permutation(self.bricks).tolist():  # row order unbalances its tree
            self._row_of[pymunk.Poly.create_box_bb(space.static_body, pymunk.BB(*boxes[row]))] = row
        space.add(*self._bodies, *self._row_of)

    def prepare(self, movers: Floats) -> Any:
        places = self._batch.Buffer()
        places.set_float_buf(np.append(movers[:, :2], [0.0, 0.0]).tobytes())  # the level's own body comes last
        return places

    def step(self, prepared: Any) -> Any:
        self._batch.set_space_bodies(self._space, self._batch.BodyFields.POSITION, prepared)
        self._space.step(1.0)

    def finish(self, found: Any) -> Ints:
        pairs: set[tuple[int, ...]] = set()
        for body in self._bodies:
            body.each_arbiter(lambda contact: pairs.add(tuple(sorted(map(self._row_of.__getitem__, contact.shapes)))))
        return np.array(list(pairs), np.int64).reshape(-1, 2)


@dataclass(frozen=True)
class Peer:
    name: str
    module: str
    settings: tuple[dict[str, Any], ...]
    function: Callable[..., Any] | None = None
    prepare: Callable[[Floats], Any] | None = None
    finish: Callable[[Any], Ints] = _once_each
    level: Callable[..., Level] | None = None

    def contenders(self) -> Iterator[Contender]:
        """The peer from scratch, once for each of its settings."""
        for options in self.settings if self.function else ():
            assert self.function
            yield Contender(self.function, options, name=self.name, prepare=self.prepare, finish=self.finish)


_PACKINGS = tuple({"node_size": size, "sort": sort} for size in (8, 4, 16) for sort in ("hilbert", "str"))
_CAPACITIES = tuple({"node_capacity": size} for size in (10, 4, 20))
PEERS = (
    Peer("geoindex-rs", "geoindex_rs", _PACKINGS, geoindex, _columns, level=GeoindexLevel),
    Peer("shapely", "shapely", _CAPACITIES, strtree, _geometries, level=ShapelyLevel),
    Peer("scipy", "scipy", ({"leafsize": 16}, {"leafsize": 8}), kdtree, _centres),
    Peer("rtree", "rtree", ({"capacity": 32}, {"capacity": 16}), rtree, _low_and_high, _from_counts),
    Peer("pymunk", "pymunk", ({},), level=PymunkLevel),
)


def installed_peers() -> list[Peer]:
    return [peer for peer in PEERS if find_spec(peer.module)]


def peer_contenders() -> list[Contender]:
    """The installed peers with their usual best settings, to pass to `measure` as methods."""
    return [next(peer.contenders()) for peer in installed_peers() if peer.function]
