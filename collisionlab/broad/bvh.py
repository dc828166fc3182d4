"""A bounding volume hierarchy: neighbours share a box, those boxes share a box, and so on up to one root.

`bvh_build.py` makes the tree, and this file descends it (Ericson 2005, section 6.3). When objects move, the boxes
are refitted around the same groups. The groups slowly stop being neighbours, and the tree is rebuilt once its swollen
boxes have cost about as much as a new tree.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..arguments import whole_number
from ..boxes import Floats, Ints
from ..kernels import direct_kernel, inline, kernel
from ..kernels.log import record
from ..kernels.stack import pack, pop, push, push_if, unpack, unsigned
from .aabb import aabb, overlaps, sides
from .bvh_build import BUILDS, Tree, build_tree, children, is_leaf, objects, refit
from .core.common import NONE, ROOT
from .core.filters import allowed
from .core.partitions import Partition, PartitionedIndex
from .core.sampling import typical
from .core.steps import Step, record_each, record_tests
from .core.structure import Layout, TreeLayout
from .core.tasks import over_range, over_rows
from .core.workspace import BOX_TESTS, NODE_VISITS, PAIRS, REFITS, Task, Workspace, keep_if, too_many
from .simd import LANES, push_overlapping, push_overlapping_pairs

HITS_AT_ONCE = 128  # a loop over the few hits of one leaf would end unpredictably
REBUILD_COST = 0.5  # a new tree, in units of one frame's search of a fresh tree


@direct_kernel
def descend(rows: Ints, queries: Floats, tree: Tree, work: Workspace) -> None:
    """Take each query down every branch whose box it touches."""
    stack, hits = work.stack[: tree.stack_size], work.stack[tree.stack_size :]
    for i in rows:
        box = aabb(queries, i)
        record(work.log, Step.VISIT, (i, ROOT))
        tests, visits, hit_count = 0, 1, 0
        top = push_if(stack, 0, ROOT, overlaps(box, aabb(tree.boxes, ROOT)))
        while top:
            top, node = pop(stack, top)
            if is_leaf(tree, node):
                first, stop = objects(tree, node)
                record_tests(work.log, i, tree.ids, first, stop)
                tests += stop - first
                hit_count = push_overlapping(hits, hit_count, box, tree.object_boxes, first, stop)
            else:
                first, stop = children(tree, node)
                record_each(work.log, Step.VISIT, i, first, stop)
                visits += stop - first
                top = push_overlapping(stack, top, box, tree.boxes, first, stop)
            if hit_count >= HITS_AT_ONCE or not top:
                report_hits(i, hits[:hit_count], tree, work)
                hit_count = 0
        work.tally[BOX_TESTS] += tests
        work.tally[NODE_VISITS] += visits
        if too_many(work):
            return


@inline
def report_hits(i: int, places: Ints, tree: Tree, work: Workspace) -> None:
    found = work.tally[PAIRS]
    for place in places:
        j = tree.ids[unsigned(place)]
        found = keep_if(work, found, i, j, j != NONE and allowed(work.filters, i, j))
    work.tally[PAIRS] = found


@direct_kernel
def descend_together(start: int, stop: int, tree: Tree, work: Workspace) -> None:
    """Join the tree with itself. The stack holds pairs of nodes whose boxes touch, the earlier node first.

    It reports the pairs whose earlier leaf begins between the places `start` and `stop`.
    """
    top = push(work.stack, 0, pack(ROOT, ROOT))
    while top and not too_many(work):
        top, pair = pop(work.stack, top)
        a, b = unpack(pair)
        begin, end = objects(tree, a)
        if is_leaf(tree, a) and is_leaf(tree, b):
            if start <= begin < stop:
                test_leaves(tree, a, b, top, work)
        elif start < end and begin < stop:
            top = push_child_pairs(tree, a, b, top, work)


@inline
def _opened(tree: Tree, node: int) -> tuple[int, int]:
    """A node's children. A leaf stands for itself, until the other side is a leaf too."""
    return (node, node + 1) if is_leaf(tree, node) else children(tree, node)


@inline
def push_child_pairs(tree: Tree, a: int, b: int, top: int, work: Workspace) -> int:
    """Push each pair of a child of a and a child of b whose boxes touch."""
    first_a, stop_a = _opened(tree, a)
    first_b, stop_b = _opened(tree, b)
    near, near_end = _members_near(tree, tree.boxes, first_a, stop_a, a, b, work)
    for child in work.stack[near:near_end]:
        first = child if a == b else first_b  # siblings meet once, and each meets itself
        record_each(work.log, Step.VISIT_PAIR, child, first, stop_b)
        work.tally[NODE_VISITS] += stop_b - first
        top = push_overlapping_pairs(work.stack, top, child, aabb(tree.boxes, child), tree.boxes, first, stop_b)
    return top


@inline
def test_leaves(tree: Tree, a: int, b: int, top: int, work: Workspace) -> None:
    """Test the objects of leaf a against those of leaf b, and report the hits."""
    first_a, stop_a = objects(tree, a)
    first_b, stop_b = objects(tree, b)
    boxes, end, tests = tree.object_boxes, top, 0
    near, near_end = _members_near(tree, boxes, first_a, stop_a, a, b, work)
    for place in work.stack[near:near_end]:
        first = place + 1 if a == b else first_b
        record_tests(work.log, tree.ids[place], tree.ids, first, stop_b)
        tests += stop_b - first
        end = push_overlapping_pairs(work.stack, end, place, aabb(boxes, place), boxes, first, stop_b)
    found = work.tally[PAIRS]
    for hit in work.stack[top:end]:
        place, other = unpack(hit)
        i, j = tree.ids[unsigned(place)], tree.ids[unsigned(other)]
        found = keep_if(work, found, i, j, allowed(work.filters, i, j))
    work.tally[PAIRS] = found
    work.tally[BOX_TESTS] += tests


@inline
def _members_near(tree: Tree, boxes: Floats, first: int, stop: int, a: int, b: int, work: Workspace) -> tuple[int, int]:
    """List the members of node a that touch node b, at the far end of the stack. No other can touch a member of b."""
    if a != b:
        work.tally[NODE_VISITS] += stop - first
        for row in range(first, stop):
            if is_leaf(tree, a) and is_leaf(tree, b):
                record(work.log, Step.VISIT, (tree.ids[row], b))
            else:
                record(work.log, Step.VISIT_PAIR, (row, b))
    near = len(work.stack) - (stop - first) - LANES
    return near, push_overlapping(work.stack, near, aabb(tree.boxes, b), boxes, first, stop)


@kernel
def _measure(boxes: Floats, sizes: Floats) -> None:
    for node in range(len(sizes)):
        width, height, depth = sides(aabb(boxes, node))
        sizes[node] = width + height + depth


@kernel
def _growth(sizes: Floats, fresh_sizes: Floats, floor: float) -> float:
    """How much a node has grown on average; `floor` keeps tiny nodes from dominating."""
    total = 0.0
    for node in range(len(sizes)):
        total += (sizes[node] - fresh_sizes[node]) / (fresh_sizes[node] + floor)
    return max(total / len(sizes), 0.0)


class TreePartition(Partition):
    """`patience` is the waste that the tree puts up with before it asks to be rebuilt."""

    def __init__(self, tree: Tree, patience: float = REBUILD_COST) -> None:
        self.tree, self.ids, self._patience = tree, tree.ids, patience
        self._fresh_sizes = self._sizes()
        self._floor = typical(self._fresh_sizes) or 1e-100
        self._wasted = 0.0

    def _sizes(self) -> Floats:
        sizes = np.empty(len(self.tree.runs))
        _measure(self.tree.boxes, sizes)
        return sizes

    def follow(self, boxes: Floats, tally: Ints) -> bool:
        refit(self.tree, boxes)
        tally[REFITS] += len(self.tree.runs)
        # A search costs about as much more as the nodes' areas or volumes have grown.
        self._wasted += _growth(self._sizes(), self._fresh_sizes, self._floor) * boxes.shape[1]
        return self._wasted <= self._patience

    def _descend(self, kernel: Callable[..., None], a: Any, b: Any, work: Workspace) -> None:
        kernel(a, b, self.tree, work.with_stack(2 * self.tree.stack_size + HITS_AT_ONCE))

    def join(self, boxes: Floats) -> list[Task]:
        return over_range(partial(self._descend, descend_together), len(self.ids))

    def probe(self, rows: Ints, queries: Floats, boxes: Floats) -> list[Task]:
        return over_rows(partial(self._descend, descend), rows, queries)

    def layouts(self, boxes: Floats) -> list[Layout]:
        tree, nodes = self.tree, np.arange(len(self.tree.runs))
        counts = np.diff(tree.children).ravel()
        parent = np.append(NONE, np.repeat(nodes, counts))
        leaves = nodes[counts == 0][np.argsort(tree.runs[counts == 0, 0])]
        homes, living = np.repeat(leaves, np.diff(tree.runs[leaves]).ravel()), self.ids != NONE
        return [TreeLayout(self.ids[living], tree.boxes[nodes], tree.boxes[nodes], parent, ROOT, homes[living])]


class Hierarchy(PartitionedIndex):
    """A bounding volume hierarchy, with separate trees for active and for passive objects.

    fanout: children of a node; 2 gives a binary tree.
    leaf_size: objects in a leaf.
    build: "morton" packs the objects along a curve, "median" halves them, and "sah" cuts where it is cheapest.
    """

    name = "bvh"
    patience = REBUILD_COST

    def _configure(self, fanout: int = 8, leaf_size: int = 8, build: str = "morton") -> None:
        if not isinstance(build, str) or build not in BUILDS:
            raise ValueError(f"build must be one of {', '.join(map(repr, BUILDS))}, not {build!r:.40}")
        self._shape = whole_number("fanout", fanout, 2, 1024), whole_number("leaf_size", leaf_size, 1, 1024), build

    def _new_partition(self, boxes: Floats, ids: Ints) -> Partition:
        return TreePartition(build_tree(boxes, ids, *self._shape), self.patience)
