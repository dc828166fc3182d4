"""Many shapes in shared arrays, so that one kernel call places, bounds or tests them all.

An object is a row: a span of the shared table of parts, and a pose. Placed copies of a shape share one span.
A box-shaped object has no span, only its box; its parts are written to scratch space when a test needs them.
"""

from collections import Counter
from functools import cache
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..boxes import Floats, Ints, corners
from ..broad.core.common import grown
from ..kernels import inline, kernel
from .contact import contact_of
from .convex.convexity import is_convex
from .convex.support import whole
from .hierarchy import HAS_RADIUS, ROOT, build
from .inputs import Turn, moved_poses
from .intersection import ANY_DEPTH, bodies_touch
from .linear.trees import LANES, empty_tree, fill_shape_tree, group_count
from .node_pairs import STACK_SIZE, Body
from .parts import RADIUS, bound_parts, read_pose
from .shapes import UNPLACED, Geometry, Shape, box_shape

BOX = -1  # in place of the start of a span

Tables = tuple[Ints, Floats, Floats, Floats, Floats, Floats]  # spans, poses, boxes, parts, nodes, box template
Forest = tuple[Ints, Floats, Ints]  # at the start of each span, the first group of its tree; all trees' boxes and links


@cache
def box_template(dim: int) -> Floats:
    """The parts of a box, with the number of a box column in place of each coordinate."""
    return box_shape(np.arange(2 * dim)).geometry.parts


@kernel
def _parts_of(tables: Tables, item: int, scratch: Floats) -> tuple[int, int]:
    """The span of an object's parts; those of a box are written to `scratch`."""
    spans, _, boxes, _, _, template = tables
    if spans[item, 0] == BOX:
        for row in range(len(template)):
            for column in range(template.shape[1] + RADIUS):
                scratch[row, column] = boxes[item, int(template[row, column])]
    return spans[item, 0], spans[item, 1]


@inline
def bare_body(tables: Tables, item: int, scratch: Floats) -> Body:
    """An object as kernels take it, but a box has no hierarchy."""
    _, poses, _, parts, nodes, _ = tables
    start, stop = _parts_of(tables, item, scratch)
    if start == BOX:
        return scratch, nodes[:0], poses[item]
    return parts[start:stop], nodes[2 * start : 2 * stop], poses[item]


@inline
def body_of(tables: Tables, item: int, scratch_parts: Floats, scratch_nodes: Floats) -> Body:
    parts, nodes, pose = bare_body(tables, item, scratch_parts)
    if len(nodes):
        return parts, nodes, pose
    build(parts, scratch_nodes)
    return parts, scratch_nodes, pose


@inline
def is_axis_aligned(pose: Floats) -> bool:
    return read_pose(pose).rotation == ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


@kernel
def _build_spans(ends: Ints, parts: Floats, nodes: Floats) -> None:
    for start, stop in zip(ends[:-1], ends[1:]):  # noqa: B905, RUF007 (numba knows neither strict nor pairwise)
        build(parts[start:stop], nodes[2 * start : 2 * stop])


@kernel
def _fill_trees(spans: Ints, parts: Floats, nodes: Floats, forest: Forest) -> None:
    first_groups, boxes, links = forest
    for start, stop in spans:
        groups = slice(first_groups[start], first_groups[start] + group_count(stop - start, LANES))
        fill_shape_tree(parts[start:stop], nodes[2 * start : 2 * stop], (boxes[groups], links[groups]), np.bool_(True))


@kernel
def _bound_all(tables: Tables, ids: Ints, scratch: Floats, out: Floats) -> None:
    spans, poses, boxes, parts, nodes, _ = tables
    dim = poses.shape[1]
    for k, item in enumerate(ids):
        start, pose = spans[item, 0], poses[item]
        if is_axis_aligned(pose) and (start == BOX or not nodes[2 * start, HAS_RADIUS]):
            # Rounding keeps order, so the outermost corners stay outermost after a shift.
            box = boxes[item] if start == BOX else nodes[2 * start + ROOT]
            for axis in range(dim):
                out[k, axis], out[k, dim + axis] = (box[axis] + pose[axis, dim], box[dim + axis] + pose[axis, dim])
        else:
            start, stop = _parts_of(tables, item, scratch)
            bound_parts(scratch if start == BOX else parts[start:stop], pose, out[k])


@kernel
def _test_all(tables: Tables, pairs: Ints, parts: Floats, nodes: Floats, stack: Ints, hits: NDArray[np.bool_]) -> None:
    spans, poses, boxes, _, _, _ = tables
    dim = poses.shape[1]
    for k in range(len(pairs)):
        i, j = pairs[k, 0], pairs[k, 1]
        if spans[i, 0] == spans[j, 0] == BOX and is_axis_aligned(poses[i]) and is_axis_aligned(poses[j]):
            hits[k] = True
            for axis in range(dim):
                shift_i, shift_j = poses[i, axis, dim], poses[j, axis, dim]
                hits[k] &= boxes[i, axis] + shift_i <= boxes[j, dim + axis] + shift_j
                hits[k] &= boxes[j, axis] + shift_j <= boxes[i, dim + axis] + shift_i
        else:
            a, b = body_of(tables, i, parts[0], nodes[0]), body_of(tables, j, parts[1], nodes[1])
            hits[k] = bodies_touch(a, b, ANY_DEPTH, stack)


@kernel
def _contact_all(tables: Tables, scratch: Floats, convex: NDArray[np.int8], out: Floats) -> None:
    """Write depth, normal and point. At the start of a span, `convex` is 1 or -1 once that is known."""
    spans, _, _, parts, _, _ = tables
    for k in range(len(out)):
        both_convex = True
        for item in (2 * k, 2 * k + 1):
            start, stop = spans[item, 0], spans[item, 1]
            if start != BOX and not convex[start]:
                convex[start] = 1 if is_convex(parts[start:stop]) else -1
            both_convex &= start == BOX or convex[start] > 0
        if both_convex:
            a, b = bare_body(tables, 2 * k, scratch[0]), bare_body(tables, 2 * k + 1, scratch[1])
            depth, normal, point = contact_of(whole(a), whole(b), out[:0])
            for column, value in enumerate((depth,) + normal + point):  # noqa: RUF005
                out[k, column] = value


def contacts_of(snapshot: Tables) -> tuple[Floats, Floats, Floats]:
    """Depths, normals and points of the pairs in a snapshot, which intersect; NaN where a shape is not convex."""
    _, poses, _, parts, _, template = snapshot
    dim, found = poses.shape[1], np.full((len(poses) // 2, 7), np.nan)
    if len(found):
        _contact_all(snapshot, np.array([template] * 2), np.zeros(len(parts), np.int8), found)
    return found[:, 0].copy(), found[:, 1 : 1 + dim].copy(), found[:, 4 : 4 + dim].copy()


class ShapePool:
    """Shapes of one dimension under consecutive ids. A removed shape leaves its row behind, until `keep`.

    Kernels check nothing, so the caller must: shapes have this dimension, and ids are int64 and alive.
    """

    def __init__(self, dim: int) -> None:
        self.dim = dim
        self._count = 0
        self._spans = np.empty((0, 2), np.int64)
        self._added_poses = np.empty((0, dim, dim + 1))
        self._poses = np.empty((0, dim, dim + 1))
        self._boxes = np.empty((0, 2 * dim))
        self._shapes: dict[int, Shape] = {}
        self._span_of: dict[Geometry, tuple[int, int]] = {}
        self._users: Counter[Geometry] = Counter()
        self._parts_used = self._parts_freed = 0
        self._parts = np.empty((0, dim * dim + 3))
        self._nodes = np.empty((0, 2 * dim))
        self._forest: Forest = np.empty(0, np.int64), *empty_tree(0, dim)
        self._groups_used = 0
        self._spans_without_tree: list[tuple[int, int]] = []

    def add(self, shapes: list[Shape]) -> Ints:
        """Add one or more shapes and return their ids."""
        self._store([shape.geometry for shape in shapes])
        self._users.update(shape.geometry for shape in shapes)
        spans = [self._span_of[shape.geometry] for shape in shapes]
        poses = np.concatenate([shape.pose for shape in shapes]).reshape(len(shapes), self.dim, -1)
        ids = self._append(len(shapes), np.fromiter(chain.from_iterable(spans), np.int64).reshape(-1, 2), poses, 0.0)
        self._shapes.update(zip(ids.tolist(), shapes, strict=True))
        return ids

    def add_boxes(self, boxes: Floats) -> Ints:
        """Add solid boxes, with no Python object or hierarchy each, and return their ids."""
        return self._append(len(boxes), BOX, UNPLACED[self.dim], boxes)

    def place(self, ids: Ints, offsets: ArrayLike, rotations: Turn | None = None) -> None:
        """Put each object where `placed` would put it as it was added. Takes one value, or one per id."""
        self._poses[ids] = moved_poses(self._added_poses[ids], offsets, rotations)

    def remove(self, ids: Ints) -> None:
        for item in ids.tolist():
            if item in self._shapes:
                geometry = self._shapes.pop(item).geometry
                self._users[geometry] -= 1
                if not self._users[geometry]:
                    del self._users[geometry], self._span_of[geometry]
                    self._parts_freed += len(geometry.parts)
        if 2 * self._parts_freed > self._parts_used + len(self._shapes):
            self._store([], afresh=True)

    def keep(self, ids: Ints) -> None:
        """Drop all other rows, and number these from 0. Every table is made anew, so a shallow copy shares none."""
        self._shapes = {new: self._shapes[old] for new, old in enumerate(ids.tolist()) if old in self._shapes}
        self._users = Counter(shape.geometry for shape in self._shapes.values())
        arrays: tuple[Any, ...] = self._spans, self._added_poses, self._poses, self._boxes
        self._spans, self._added_poses, self._poses, self._boxes = (array[ids] for array in arrays)
        self._count = len(ids)
        self._store([], afresh=True)

    def shape(self, item: int) -> Shape:
        """An object as it is placed now."""
        added = self._shapes[item] if item in self._shapes else box_shape(self._boxes[item])
        return added.with_pose(self._poses[item].copy())

    def boxes(self, ids: Ints) -> Floats:
        """The `box` of each object as it is placed now."""
        boxes = np.empty((len(ids), 2 * self.dim))
        _bound_all(self.tables(), ids, box_template(self.dim).copy(), boxes)
        return boxes

    def could_slip_into(self, ids: Ints, box: Floats) -> NDArray[np.bool_]:
        """False for plain boxes that are too large to lie within `box` and too thick to slip through a seam."""
        # The row of a shape holds a box of no size.
        sides = np.diff(self._boxes[ids].reshape(-1, 2, self.dim), axis=1).min(axis=(1, 2))
        low, high = corners(self.boxes(ids))
        return (sides == 0) | ((low >= box[: self.dim]) & (high <= box[self.dim :])).all(axis=1)

    def intersects(self, pairs: Ints) -> NDArray[np.bool_]:
        """Whether the two objects of each row of `pairs` intersect."""
        parts = np.array([box_template(self.dim)] * 2)
        nodes = np.empty((2, 2 * parts.shape[1], 2 * self.dim))
        hits = np.empty(len(pairs), np.bool_)
        _test_all(self.tables(), pairs, parts, nodes, np.empty(STACK_SIZE, np.int64), hits)
        return hits

    def snapshot(self, pairs: Ints) -> Tables:
        """Two rows a pair, which outlast moves and removals: the table of parts only grows, or is replaced."""
        arrays: tuple[Any, ...] = self._spans, self._poses, self._boxes
        spans, poses, boxes = (array.take(pairs.ravel(), axis=0) for array in arrays)
        return spans, poses, boxes, self._parts, self._nodes, box_template(self.dim)

    def tables(self) -> Tables:
        return self._spans, self._poses, self._boxes, self._parts, self._nodes, box_template(self.dim)

    def forest(self) -> Forest:
        """The trees that casts walk. They are built only now, so that a world that never casts does not pay."""
        if spans := self._spans_without_tree:
            first_groups, boxes, links = self._forest
            for start, stop in spans:
                first_groups[start] = self._groups_used
                self._groups_used += group_count(stop - start, LANES)
            if self._groups_used > len(links):
                more_boxes, more_links = empty_tree(self._groups_used, self.dim)
                self._forest = first_groups, np.vstack([boxes, more_boxes]), np.vstack([links, more_links])
            _fill_trees(np.array(spans), self._parts, self._nodes, self._forest)
            spans.clear()
        return self._forest

    def _append(self, count: int, spans: ArrayLike, poses: ArrayLike, boxes: ArrayLike) -> Ints:
        start, stop = self._count, self._count + count
        if stop > len(self._spans):
            arrays: tuple[Any, ...] = self._spans, self._added_poses, self._poses, self._boxes
            self._spans, self._added_poses, self._poses, self._boxes = (grown(a, start + stop) for a in arrays)
        self._spans[start:stop], self._added_poses[start:stop], self._boxes[start:stop] = spans, poses, boxes
        self._poses[start:stop] = self._added_poses[start:stop]
        self._count = stop
        return np.arange(start, stop, dtype=np.int64)

    def _store(self, geometries: list[Geometry], afresh: bool = False) -> None:
        """Give each geometry a span. Full tables are laid out anew, for the living objects only."""
        new = [geometry for geometry in dict.fromkeys(geometries) if geometry not in self._span_of]
        sizes = [len(geometry.parts) for geometry in new]
        afresh |= self._parts_used + sum(sizes) > len(self._parts)
        if afresh:
            new = list(dict.fromkeys([shape.geometry for shape in self._shapes.values()] + geometries))
            sizes = [len(geometry.parts) for geometry in new]
            room = sum(sizes) + min(sum(sizes), self._parts_used) + len(self._shapes)
            self._parts, self._nodes = (np.empty((room, self._parts.shape[1])), np.empty((2 * room, 2 * self.dim)))
            self._forest = np.empty(room, np.int64), *empty_tree(0, self.dim)
            self._span_of, self._spans_without_tree = {}, []
            self._parts_used = self._parts_freed = self._groups_used = 0
        if new:
            ends = np.cumsum([self._parts_used, *sizes], dtype=np.int64)
            np.concatenate([geometry.parts for geometry in new], out=self._parts[ends[0] : ends[-1]])
            _build_spans(ends, self._parts, self._nodes)
            spans = list(pairwise(ends.tolist()))
            self._span_of.update(zip(new, spans, strict=True))
            self._spans_without_tree += spans
            self._parts_used = int(ends[-1])
        if afresh and self._shapes:
            self._spans[list(self._shapes)] = [self._span_of[shape.geometry] for shape in self._shapes.values()]
