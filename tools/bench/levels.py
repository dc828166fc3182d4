"""Other libraries frame by frame on a level, each called the fastest way we know."""

from collections.abc import Callable
from typing import Any

import numpy as np

from collisionlab.boxes import Floats, Ints, corners
from collisionlab.broad import Activity
from collisionlab.broad.core.filters import States
from collisionlab.experiments.timing.peers import as_columns, as_geometries, flat_only, geoindex_tree, once_each
from collisionlab.extras import require


class Level:
    """A peer frame by frame: the passive boxes are indexed once, and every active box moves in every frame."""

    def __init__(self, boxes: Floats, activity: States) -> None:
        flat_only(boxes.shape[1] // 2)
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
        return np.sort(np.concatenate([with_bricks, self.movers[once_each(among_movers)]]))


class GeoindexLevel(Level):
    def __init__(self, boxes: Floats, activity: States, node_size: int, sort: str) -> None:
        super().__init__(boxes, activity)
        self._rtree, self._settings = require("geoindex_rs").rtree, (node_size, sort)
        self._level = geoindex_tree(as_columns(boxes[self.bricks]), node_size, sort)

    def prepare(self, movers: Floats) -> Any:
        return movers[0].tolist() if len(movers) == 1 else as_columns(movers)

    def step(self, prepared: Any) -> Any:
        if len(self.movers) == 1:
            return self._rtree.search(self._level, *prepared)
        tree = geoindex_tree(prepared, *self._settings)
        return self._rtree.tree_join(tree, self._level), self._rtree.tree_join(tree, tree)

    def finish(self, found: Any) -> Ints:
        if len(self.movers) == 1:
            return super().finish(((np.zeros(len(found), int), found), ([], [])))
        return super().finish([(joined["left"], joined["right"]) for joined in found])


class ShapelyLevel(Level):
    def __init__(self, boxes: Floats, activity: States, node_capacity: int) -> None:
        super().__init__(boxes, activity)
        self._tree, self._capacity = require("shapely").STRtree, node_capacity
        self._level = self._tree(as_geometries(boxes[self.bricks]), node_capacity)

    def prepare(self, movers: Floats) -> Any:
        return as_geometries(movers)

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
        positions = self._batch.Buffer()
        positions.set_float_buf(np.append(movers[:, :2], [0.0, 0.0]).tobytes())  # the level's own body comes last
        return positions

    def step(self, prepared: Any) -> Any:
        self._batch.set_space_bodies(self._space, self._batch.BodyFields.POSITION, prepared)
        self._space.step(1.0)

    def finish(self, found: Any) -> Ints:
        pairs: set[tuple[int, ...]] = set()
        for body in self._bodies:
            body.each_arbiter(lambda contact: pairs.add(tuple(sorted(map(self._row_of.__getitem__, contact.shapes)))))
        return np.array(list(pairs), np.int64).reshape(-1, 2)


LEVELS: dict[str, Callable[..., Level]] = {"geoindex-rs": GeoindexLevel, "shapely": ShapelyLevel, "pymunk": PymunkLevel}
