"""The dynamic AABB tree of Box2D, Bullet and their kin: it is never rebuilt, and changes leaf by leaf.

Each leaf holds a fat box around its object. A small move stays inside it, and changes nothing. A larger one takes the
leaf out and inserts it again, which `dynamic_nodes.py` does.

The index also keeps its candidates from frame to frame: the pairs of objects whose fat boxes touch. Only a leaf that
was inserted again searches the tree for new ones. The rest of a frame is one box test for each candidate.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from ..arguments import between, switch
from ..boxes import Floats, Ints
from ..kernels import direct_kernel, inline
from ..kernels.log import record
from ..kernels.stack import pop, push, push_if
from .aabb import AABB, aabb, contains, overlaps, sides
from .core.common import ACTIVE, INACTIVE, NONE, PASSIVE, grown
from .core.filters import States
from .core.index import NO_PAIRS, Index
from .core.steps import Step
from .core.structure import DynamicTreeLayout, Layout
from .core.tasks import over_rows
from .core.workspace import (
    BOX_TESTS,
    INSERTIONS,
    NODE_VISITS,
    PAIRS,
    REBUILDS,
    Task,
    Workspace,
    keep_if,
    test_pair,
    too_many,
)
from .dynamic_nodes import FREE_LIST, Forest, children, insert_leaf, is_leaf, leaf_of, object_in, remove_leaf

BOTH_TREES = ACTIVE, PASSIVE
MOST_CANDIDATES = 100  # For each object. Where fat boxes pile up beyond that, none are kept and all objects search.


@inline
def fattened(box: AABB, share: float) -> AABB:
    width, height, depth = sides(box)
    x, y, z = share * width, share * height, share * depth
    return AABB(box.xmin - x, box.ymin - y, box.zmin - z, box.xmax + x, box.ymax + y, box.zmax + z)


@direct_kernel
def update_leaves(
    ids: Ints,
    moved_count: int,
    forest: Forest,
    fat: float,
    rotations: bool,
    boxes: Floats,
    activity: States,
    work: Workspace,
) -> int:
    """Catch up with objects that came, went, moved or changed their activity. Returns the move buffer's new length."""
    for i in ids:
        box, tree = aabb(boxes, i), int(activity[i])
        if forest.tree_of[i] == tree:
            # The leaf stays if the object is still inside it, and has not shrunk to a small part of it.
            old = aabb(forest.boxes, leaf_of(i))
            if contains(old, box) and contains(fattened(box, 4 * fat), old):
                continue
        if forest.tree_of[i] != NONE:
            remove_leaf(forest, i, work)
        if tree < INACTIVE:
            work.counters[INSERTIONS] += 1
            insert_leaf(forest, tree, i, fattened(box, fat), rotations, work)
        if not forest.moved[i]:
            forest.moved[i] = 1
            moved_count = push(forest.move_buffer, moved_count, i)
    return moved_count


@inline
def _visit(i: int, box: AABB, forest: Forest, node: int, top: int, work: Workspace) -> int:
    """Push the node if the box touches it. Returns the new top of the stack."""
    record(work.log, Step.VISIT, (i, node))
    work.counters[NODE_VISITS] += 1
    return push_if(work.stack, top, node, overlaps(box, aabb(forest.boxes, node)))


@inline
def _next_object(i: int, box: AABB, forest: Forest, top: int, work: Workspace) -> tuple[int, int]:
    """Go on with a descent up to the next leaf that the box touches. Returns the new top, and its object or NONE."""
    while top:
        top, node = pop(work.stack, top)
        if is_leaf(node):
            return top, object_in(node)
        for child in children(forest, node):
            top = _visit(i, box, forest, child, top, work)
    return top, NONE


@direct_kernel
def find_candidates(ids: Ints, forest: Forest, tree: int, work: Workspace) -> None:
    """Search one tree with the fat boxes of moved leaves."""
    root = forest.heads[tree]
    for i in ids:
        fat_box = aabb(forest.boxes, leaf_of(i))
        record(work.log, Step.SEARCH, (i, root))
        top = _visit(i, fat_box, forest, root, 0, work)
        while top:
            top, j = _next_object(i, fat_box, forest, top, work)
            # Two moved leaves find each other. The active one reports, or of two active ones the lower id.
            if j != NONE and (not forest.moved[j] or (forest.tree_of[i], i) < (tree, j)):
                record(work.log, Step.CANDIDATE, (i, j))
                work.counters[PAIRS] = keep_if(work, work.counters[PAIRS], i, j, True)
        if too_many(work):
            return


@direct_kernel
def drop_moved(candidates: Ints, forest: Forest) -> int:
    """Bring the candidates with no moved leaf to the front. Returns their number."""
    kept = 0
    for row in range(len(candidates)):
        i, j = candidates[row, 0], candidates[row, 1]
        candidates[kept, 0], candidates[kept, 1] = i, j
        kept += forest.moved[i] + forest.moved[j] == 0
    return kept


@direct_kernel
def test_candidates(candidates: Ints, boxes: Floats, work: Workspace) -> None:
    for row in range(len(candidates)):
        i, j = candidates[row, 0], candidates[row, 1]
        test_pair(work, i, aabb(boxes, i), j, boxes, j)
    work.counters[BOX_TESTS] += len(candidates)


@direct_kernel
def search(rows: Ints, queries: Floats, boxes: Floats, forest: Forest, tree: int, work: Workspace) -> None:
    """Take each query down every branch whose box it touches. Of two objects of one tree, the lower id reports."""
    own_tree = work.filters.self_join and tree == ACTIVE
    for i in rows:
        box = aabb(queries, i)
        top = _visit(i, box, forest, forest.heads[tree], 0, work)
        while top:
            top, j = _next_object(i, box, forest, top, work)
            if j != NONE and (not own_tree or i < j):
                test_pair(work, i, box, j, boxes, j)
                work.counters[BOX_TESTS] += 1
        if too_many(work):
            return


class DynamicTree(Index):
    """A dynamic AABB tree for the active objects, and one for the passive ones.

    fat: how far a leaf reaches beyond its object at each end, as a share of the object's side.
    rotations: False leaves the tree as the order of insertions makes it.
    """

    name = "dynamic_tree"

    def _configure(self, fat: float = 0.25, rotations: bool = True) -> None:
        self._fat, self._rotations = between("fat", fat, 0, 100), switch("rotations", rotations)

    def _build(self) -> None:
        parent, height, tree_of, moved, move_buffer = np.empty((5, 0), np.int64)
        boxes, children = np.empty((0, 2 * self._store.dim)), np.empty((0, 2), np.int64)
        self._forest = Forest(boxes, parent, children, height, np.full(3, NONE), tree_of, moved, move_buffer)
        self._moved_count = 0
        self._candidates: Ints | None = None
        self._work.counters[REBUILDS] += 1
        self._update(self._store.taking_part(), only_movers=False)

    def _grow(self, objects: int) -> None:
        old, nodes = self._forest, 2 * objects
        boxes, children, height = (grown(column, nodes) for column in (old.boxes, old.children, old.height))
        parent, tree_of = grown(old.parent, nodes, NONE), grown(old.tree_of, objects, NONE)
        moved, move_buffer = grown(old.moved, objects), grown(old.move_buffer, objects)
        unused = np.arange(len(old.parent) + 1, nodes, 2)
        parent[unused] = np.append(unused[1:], old.heads[FREE_LIST])
        old.heads[FREE_LIST] = unused[0]
        self._forest = Forest(boxes, parent, children, height, old.heads, tree_of, moved, move_buffer)

    def _update(self, changed: Ints, only_movers: bool) -> None:
        store = self._store
        if len(self._forest.tree_of) < len(store.boxes):
            self._grow(len(store.boxes))
        self._moved_count = update_leaves(
            changed,
            self._moved_count,
            self._forest,
            self._fat,
            self._rotations,
            store.boxes,
            store.activity,
            self._work,
        )

    def _settle(self) -> None:
        """Update the candidates. They are None if they would be too many."""
        forest, store, old = self._forest, self._store, self._candidates
        if not self._moved_count:
            return
        moved = forest.move_buffer[: self._moved_count]
        if old is None:  # Every candidate has an active object, so these find them all.
            forest.moved[store.active] = 1
            active, passive, kept = store.active, moved[:0], NO_PAIRS
        else:
            trees = forest.tree_of[moved]
            active, passive, kept = moved[trees == ACTIVE], moved[trees == PASSIVE], old[: drop_moved(old, forest)]
        searches = self._searches(find_candidates, active) + self._searches(find_candidates, passive, trees=[ACTIVE])
        self._candidates = None
        with suppress(MemoryError):
            room = min(MOST_CANDIDATES * len(self), self._max_pairs) - len(kept)
            # On threads, the counts of a search that runs out of room would depend on their timing.
            found = self._collect(searches, len(active), store.filters, room, threads=False)
            self._candidates = np.concatenate([kept, found])
        forest.moved[moved] = forest.moved[active] = self._moved_count = 0

    def _trees(self, trees: Sequence[int] = BOTH_TREES) -> list[int]:
        return [tree for tree in trees if self._forest.heads[tree] != NONE]

    def _searches(
        self, kernel: Callable[..., None], rows: Ints, *arguments: Floats, trees: Sequence[int] = BOTH_TREES
    ) -> list[Task]:
        """Tasks that call `kernel(some rows, *arguments, forest, tree, work)`."""
        forest = self._forest

        def descend(some_rows: Ints, tree: int, work: Workspace) -> None:
            kernel(some_rows, *arguments, forest, tree, work.with_stack(forest.height[forest.heads[tree]] + 2))

        return [task for tree in self._trees(trees) if len(rows) for task in over_rows(descend, rows, tree)]

    def _find(self) -> list[Task]:
        self._settle()
        if self._candidates is None:
            return self._probe(self._store.active, self._store.boxes)
        return over_rows(test_candidates, self._candidates, self._store.boxes, quick=True)

    def _probe(self, rows: Ints, queries: Floats) -> list[Task]:
        return self._searches(search, rows, queries, self._store.boxes)

    def _layouts(self) -> list[Layout]:
        forest, layouts = self._forest, list[Layout]()
        candidates = NO_PAIRS if self._candidates is None else self._candidates
        for tree in self._trees():
            # The forest's own column of parents also holds the other tree, and the free list.
            root = int(forest.heads[tree])
            parent, level = np.full(len(forest.parent), NONE), np.array([root])
            while len(level):
                parent[level] = forest.parent[level]
                level = forest.children[level[level % 2 == 1]].ravel()
            ids = np.flatnonzero(forest.tree_of == tree)
            layouts.append(DynamicTreeLayout(ids, forest.boxes, forest.boxes, parent, root, 2 * ids, candidates))
        return layouts
