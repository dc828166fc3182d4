"""The dynamic AABB tree of Box2D, Bullet and their kin: it is never rebuilt, and changes leaf by leaf.

Each leaf holds a fat box around its object. A small move stays inside it, and costs nothing. A larger one takes the
leaf out and inserts it again, which `dynamic_nodes.py` does.
"""

import numpy as np

from ..arguments import between, switch
from ..boxes import Floats, Ints
from ..kernels import direct_kernel, inline
from ..kernels.log import record
from ..kernels.stack import pop, push_if
from .aabb import AABB, aabb, contains, overlaps, sides
from .core.common import ACTIVE, INACTIVE, NONE, PASSIVE, grown
from .core.filters import States
from .core.index import Index
from .core.steps import Step
from .core.structure import Layout, TreeLayout
from .core.tasks import over_rows
from .core.workspace import BOX_TESTS, INSERTIONS, NODE_VISITS, REBUILDS, Task, Workspace, test_pair, too_many
from .dynamic_nodes import FREE_LIST, Forest, children, insert_leaf, is_leaf, leaf_of, object_in, remove_leaf


@inline
def fattened(box: AABB, share: float) -> AABB:
    width, height, depth = sides(box)
    x, y, z = share * width, share * height, share * depth
    return AABB(box.xmin - x, box.ymin - y, box.zmin - z, box.xmax + x, box.ymax + y, box.zmax + z)


@direct_kernel
def follow(
    ids: Ints, forest: Forest, fat: float, rotations: bool, boxes: Floats, activity: States, work: Workspace
) -> None:
    """Catch up with objects that came, went, moved or changed their activity."""
    for i in ids:
        box, tree = aabb(boxes, i), int(activity[i])
        if forest.tree_of[i] == tree:
            old = aabb(forest.boxes, leaf_of(i))
            if contains(old, box) and contains(fattened(box, 4 * fat), old):  # and has not shrunk far within it
                continue
        if forest.tree_of[i] != NONE:
            remove_leaf(forest, i, work)
        if tree < INACTIVE:
            work.tally[INSERTIONS] += 1
            insert_leaf(forest, tree, i, fattened(box, fat), rotations, work)


@direct_kernel
def search(rows: Ints, queries: Floats, forest: Forest, tree: int, boxes: Floats, work: Workspace) -> None:
    """Take each query down every branch whose box it touches. Of two objects of one tree, the lower id reports."""
    root, own_tree = forest.heads[tree], work.filters.one_set and tree == ACTIVE
    for i in rows:
        box = aabb(queries, i)
        record(work.log, Step.VISIT, (i, root))
        tests, visits = 0, 1
        top = push_if(work.stack, 0, root, overlaps(box, aabb(forest.boxes, root)))
        while top:
            top, node = pop(work.stack, top)
            if not is_leaf(node):
                for child in children(forest, node):
                    record(work.log, Step.VISIT, (i, child))
                    top = push_if(work.stack, top, child, overlaps(box, aabb(forest.boxes, child)))
                visits += 2
            elif not own_tree or i < object_in(node):
                test_pair(work, i, box, object_in(node), boxes, object_in(node))
                tests += 1
        work.tally[BOX_TESTS] += tests
        work.tally[NODE_VISITS] += visits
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
        parent, height, tree_of = np.empty((3, 0), np.int64)
        boxes, children = np.empty((0, 2 * self._store.dim)), np.empty((0, 2), np.int64)
        self._forest = Forest(boxes, parent, children, height, np.full(3, NONE), tree_of)
        self._work.tally[REBUILDS] += 1
        self._update(self._store.taking_part(), only_movers=False)

    def _grow(self, objects: int) -> None:
        old, nodes = self._forest, 2 * objects
        boxes, height, children = (grown(column, nodes) for column in (old.boxes, old.height, old.children))
        new = Forest(
            boxes, grown(old.parent, nodes, NONE), children, height, old.heads, grown(old.tree_of, objects, NONE)
        )
        unused = np.arange(len(old.parent) + 1, nodes, 2)
        new.parent[unused] = np.append(unused[1:], old.heads[FREE_LIST])
        new.heads[FREE_LIST] = unused[0]
        self._forest = new

    def _update(self, changed: Ints, only_movers: bool) -> None:
        store = self._store
        if len(self._forest.tree_of) < len(store.boxes):
            self._grow(len(store.boxes))
        follow(changed, self._forest, self._fat, self._rotations, store.boxes, store.activity, self._work)

    def _search(self, rows: Ints, queries: Floats, tree: int, work: Workspace) -> None:
        forest = self._forest
        search(rows, queries, forest, tree, self._store.boxes, work.with_stack(forest.height[forest.heads[tree]] + 2))

    def _trees(self) -> list[int]:
        return [tree for tree in (ACTIVE, PASSIVE) if self._forest.heads[tree] != NONE]

    def _find(self) -> list[Task]:
        return self._probe(self._store.active, self._store.boxes)

    def _probe(self, rows: Ints, queries: Floats) -> list[Task]:
        return [task for tree in self._trees() for task in over_rows(self._search, rows, queries, tree)]

    def _layouts(self) -> list[Layout]:
        forest, layouts = self._forest, list[Layout]()
        for tree in self._trees():
            parent, level = np.full(len(forest.parent), NONE), forest.heads[[tree]]
            while len(level):  # the forest's own column also holds the other tree, and the free list
                parent[level] = forest.parent[level]
                level = forest.children[level[level % 2 == 1]].ravel()
            ids = np.flatnonzero(forest.tree_of == tree)
            layouts.append(TreeLayout(ids, forest.boxes, forest.boxes, parent, int(forest.heads[tree]), 2 * ids))
        return layouts
