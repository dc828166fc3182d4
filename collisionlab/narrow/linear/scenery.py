"""The arrays that the kernels of a cast read: for one shape, and for the changing objects of a world."""

import math
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ...boxes import Ints, corners
from ...broad.core.common import grown
from ...kernels.log import NO_LOG
from ..pool import ShapePool, box_template
from ..rays.ray_walk import STACK_SIZE, Tree
from ..shapes import Geometry, Shape
from .cast import Model
from .trees import LANES, empty_tree, object_tree, shape_tree

NO_IDS: Ints = np.zeros(0, np.int64)
EVERYTHING = False, 0, NO_IDS  # the fields of a Sight

_SHAPE_TREES: WeakKeyDictionary[Geometry, Tree] = WeakKeyDictionary()
_FIRST_ROW: Ints = np.zeros(1, np.int64)
_NO_TREE = {dim: empty_tree(1, dim) for dim in (2, 3)}


def model_of(shape: Shape) -> Model:
    """A shape's tree is built on first use, and its placed copies share it."""
    geometry = shape.geometry
    tree = _SHAPE_TREES.get(geometry)
    if tree is None:
        tree = _SHAPE_TREES[geometry] = shape_tree(geometry.parts, geometry.nodes, whole_solids=True)
    return (geometry.parts, geometry.nodes, shape.pose), tree


def _workspace(dim: int) -> tuple:
    """The last fields of a Search."""
    return box_template(dim).copy(), np.empty(STACK_SIZE, np.int64), np.empty(STACK_SIZE), True, NO_LOG


def space_of(shape: Shape) -> tuple:
    """The fields of a Search in which one shape is all that there is."""
    ((parts, nodes, pose), tree), box = model_of(shape), shape.box
    tables = np.array([(0, len(parts))]), pose[None], box[None], parts, nodes, box_template(shape.dim)
    trees = object_tree(box[None], _FIRST_ROW), _NO_TREE[shape.dim]
    return tables, (_FIRST_ROW, *tree), trees, box, np.zeros((1, 2), np.int64), *_workspace(shape.dim)


class Scenery:
    """Two trees over the objects of a pool. `space` holds the fields of a Search, as of the latest update.

    An object that changes leaves the large tree of the settled objects, which only empties its leaf there. It joins a
    small tree of recent objects, which every update builds anew. Once that has cost as much for objects that have
    stopped changing as the large tree does, all of them settle.
    """

    def __init__(self, pool: ShapePool, fanout: int = LANES) -> None:
        self._pool, self._fanout = pool, fanout
        self._is_visible, self._labels = np.zeros(0, bool), np.zeros((0, 2), np.int64)
        self._leaves = np.zeros((0, 2), np.int64)  # the group and the lane of each settled object, or -1
        self._settled, self._recent = _NO_TREE[pool.dim], NO_IDS
        self._spare_work = -1
        self._workspace = _workspace(pool.dim)
        self.space: tuple = ()

    def update(self, rows: Ints, is_visible: NDArray[np.bool_], labels: Ints) -> None:
        """These rows are new, or have changed in any way. `labels` holds the id and the category of each."""
        if (count := rows.max(initial=0) + 1) > len(self._labels):
            self._is_visible, self._labels = grown(self._is_visible, 2 * count), grown(self._labels, 2 * count)
            self._leaves = grown(self._leaves, 2 * count, -1)
        self._is_visible[rows], self._labels[rows] = is_visible, labels
        groups, lanes = self._leaves[rows][self._leaves[rows, 0] >= 0].T
        self._settled[0][groups, : self._pool.dim, lanes] = math.inf
        self._settled[0][groups, self._pool.dim :, lanes] = -math.inf
        idle = np.setdiff1d(self._recent, rows, assume_unique=True) if len(self._recent) else NO_IDS
        self._recent = np.concatenate([idle, rows[is_visible]])
        self._spare_work -= len(idle)
        if self._spare_work < 0:
            self._settle()
        trees = self._settled, self._tree_over(self._recent)
        low, high = corners(np.array([boxes[0, :, 0] for boxes, _ in trees]))
        bounds = np.concatenate([low.min(axis=0, initial=0), high.max(axis=0, initial=0)])
        self.space = self._pool.tables(), self._pool.forest(), trees, bounds, self._labels, *self._workspace

    def _tree_over(self, rows: Ints) -> Tree:
        return object_tree(self._pool.boxes(rows), rows, self._fanout)

    def _settle(self) -> None:
        rows = np.flatnonzero(self._is_visible)
        self._settled, self._recent, self._spare_work = self._tree_over(rows), NO_IDS, len(rows)
        links = self._settled[1]
        self._leaves[:] = -1
        self._leaves[~links[links < 0]] = np.argwhere(links < 0)
