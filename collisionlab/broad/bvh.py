"""A bounding volume hierarchy: neighbours share a box, those boxes share a box, and so on up to one root.

`bvh_build.py` makes the tree, and this file descends it (Ericson 2005, section 6.3). When objects move, the boxes
are refitted around the same groups. The groups slowly stop being neighbours, and the tree is rebuilt once its swollen
boxes have cost about as much as a new tree.

The tree keeps its objects in an order of its own. An object's place in that order is its row, `tree.ids[row]` is its
id, and the objects below one node fill consecutive rows. The lines that call `record` or add to `work.counters` only
keep account of the work, for the pictures and for `stats`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..arguments import switch, whole_number
from ..boxes import Floats, Ints
from ..kernels import direct_kernel, inline, kernel
from ..kernels.log import record
from ..kernels.stack import pack, pop, push, push_if, unpack, unsigned
from .aabb import aabb, overlaps, sides
from .bvh_build import BUILDS, Tree, build_tree, children, is_leaf, objects, refit
from .core.candidates import candidate, report_all
from .core.common import NONE, ROOT
from .core.filters import UNFILTERED, Filters
from .core.node_filters import NodeFilters, node_filters, nodes_may_pair, query_may_pair
from .core.partitions import Partition, PartitionedIndex
from .core.sampling import typical
from .core.steps import Step, record_each, record_tests
from .core.structure import Layout, TreeLayout
from .core.tasks import over_range, over_rows
from .core.workspace import BOX_TESTS, NODE_VISITS, REFITS, Task, Workspace, too_many
from .morton import morton_order
from .simd import Simd, kernel_for, push_overlapping, push_overlapping_pairs

HITS_AT_ONCE = 128
MANY_QUERIES = 4096  # It pays to sort more than these, so that each finds the nodes of the last still in the cache.
REBUILD_COST = 0.5  # The cost of a new tree, in units of one frame's search of a fresh tree.


class Lists(NamedTuple):
    """The lists that one descent works with."""

    stack: Ints  # Nodes, or pairs of nodes, that are still to be opened.
    hits: Ints  # Objects, or pairs of objects, that passed their box test. They are named by their rows in the tree.
    nearby: Ints  # The members of one node that touch another node.


@direct_kernel
def descend(
    query_ids: Ints, queries: Floats, tree: Tree, filters: NodeFilters, lists: Lists, simd: Simd, work: Workspace
) -> None:
    """Take each query down every branch whose box it touches."""
    stack, hits = lists.stack, lists.hits
    for i in query_ids:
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
                hit_count = push_overlapping(hits, hit_count, box, tree.object_boxes, first, stop, simd)
            elif query_may_pair(work.filters, i, filters, node):  # The filters may rule out all that lies below.
                first, stop = children(tree, node)
                record_each(work.log, Step.VISIT, i, first, stop)
                visits += stop - first
                top = push_overlapping(stack, top, box, tree.boxes, first, stop, simd)
            # Hits are reported in batches, because a loop over the few of one leaf ends unpredictably.
            if hit_count >= HITS_AT_ONCE or not top:
                report_hits(i, hits[:hit_count], tree, work)
                hit_count = 0
        work.counters[BOX_TESTS] += tests
        work.counters[NODE_VISITS] += visits
        if too_many(work):
            return


@inline
def report_hits(i: int, hits: Ints, tree: Tree, work: Workspace) -> None:
    """Pair query i with the object in each row, unless it was removed (its id is then NONE) or a filter forbids it."""
    for k, row in enumerate(hits):
        hits[k] = candidate(i, tree.ids[unsigned(row)], True)
    report_all(work, hits)


@direct_kernel
def descend_together(
    start: int, stop: int, tree: Tree, filters: NodeFilters, lists: Lists, simd: Simd, work: Workspace
) -> None:
    """Find the pairs within one tree, by descending it against itself.

    The stack holds pairs of nodes whose boxes touch. A pair of two leaves has its objects tested, and any other
    pair is replaced by those pairs of its children that touch. A node that is paired with itself stands for the
    pairs among its own objects, so the root's pair with itself stands for all.

    For example, take a root with the leaves A and B. The pair (root, root) gives way to (A, A) and (B, B), and to
    (A, B) if their boxes touch. The pair (B, A) is never made, so no two objects meet twice.

    Several calls may share the work, each with its own rows from `start` to `stop`. A pair of leaves belongs to the
    call whose rows include the first row of leaf a. A single call for all rows does everything.
    """
    top = push(lists.stack, 0, pack(ROOT, ROOT))
    while top and not too_many(work):
        top, pair = pop(lists.stack, top)
        a, b = unpack(pair)
        if not nodes_may_pair(filters, a, b):
            continue  # The filters rule out every pair between these two.
        first_row, stop_row = objects(tree, a)
        if is_leaf(tree, a) and is_leaf(tree, b):
            if start <= first_row < stop:  # Otherwise another call tests these two leaves.
                hit_count = test_leaves(tree, a, b, lists, simd, work)
                report_pairs(lists.hits[:hit_count], tree, work)
        elif start < stop_row and first_row < stop:  # Some of the rows below a belong to this call.
            top = push_child_pairs(tree, a, b, top, lists, simd, work)


@inline
def _children_or_itself(tree: Tree, node: int) -> tuple[int, int]:
    """The first of a node's children, and the one past the last.

    A leaf has no children, so it stands for itself until the other node is a leaf too.
    """
    return (node, node + 1) if is_leaf(tree, node) else children(tree, node)


@inline
def push_child_pairs(tree: Tree, a: int, b: int, top: int, lists: Lists, simd: Simd, work: Workspace) -> int:
    """Push each pair of a child of a and a child of b whose boxes touch. Returns the new top of the stack."""
    first_a, stop_a = _children_or_itself(tree, a)
    first_b, stop_b = _children_or_itself(tree, b)
    # 1. List the children of a that touch the box of b. One that misses it misses all the children of b too.
    nearby_count = push_overlapping(lists.nearby, 0, aabb(tree.boxes, b), tree.boxes, first_a, stop_a, simd)
    if a != b:  # A node's own children always touch it, so those tests are not counted.
        for child in range(first_a, stop_a):
            record(work.log, Step.VISIT_PAIR, (child, b))
        work.counters[NODE_VISITS] += stop_a - first_a

    # 2. Test each of them against the children of b, and push the pairs that touch.
    for child in lists.nearby[:nearby_count]:
        # Among siblings, a child is paired with itself and with the later ones, so that no pair comes twice.
        first = child if a == b else first_b
        record_each(work.log, Step.VISIT_PAIR, child, first, stop_b)
        work.counters[NODE_VISITS] += stop_b - first
        top = push_overlapping_pairs(lists.stack, top, child, aabb(tree.boxes, child), tree.boxes, first, stop_b, simd)
    return top


@inline
def test_leaves(tree: Tree, a: int, b: int, lists: Lists, simd: Simd, work: Workspace) -> int:
    """List each pair of an object of leaf a and an object of leaf b that touch. Returns the number of these hits."""
    first_a, stop_a = objects(tree, a)
    first_b, stop_b = objects(tree, b)
    boxes, tests, hit_count = tree.object_boxes, 0, 0
    # 1. List the objects of a that touch the box of b. Only they can touch an object in it.
    nearby_count = push_overlapping(lists.nearby, 0, aabb(tree.boxes, b), boxes, first_a, stop_a, simd)
    if a != b:
        for i in tree.ids[first_a:stop_a]:
            record(work.log, Step.VISIT, (i, b))
        work.counters[NODE_VISITS] += stop_a - first_a

    # 2. Test each of them against the objects of b, and list the pairs of rows that touch.
    for row in lists.nearby[:nearby_count]:
        # Within one leaf, an object is tested against the later ones.
        first = row + 1 if a == b else first_b
        record_tests(work.log, tree.ids[row], tree.ids, first, stop_b)
        tests += stop_b - first
        hit_count = push_overlapping_pairs(lists.hits, hit_count, row, aabb(boxes, row), boxes, first, stop_b, simd)
    work.counters[BOX_TESTS] += tests
    return hit_count


@inline
def report_pairs(hits: Ints, tree: Tree, work: Workspace) -> None:
    """Turn pairs of rows into pairs of ids, and add those that the filters allow to the result."""
    for k, hit in enumerate(hits):
        row, other_row = unpack(hit)
        hits[k] = pack(tree.ids[unsigned(row)], tree.ids[unsigned(other_row)])
    report_all(work, hits)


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
    """A tree that asks to be rebuilt once its swollen boxes have wasted more than `rebuild_cost`."""

    def __init__(
        self, tree: Tree, filters: Filters = UNFILTERED, rebuild_cost: float = REBUILD_COST, *, simd: Simd = True
    ) -> None:
        self.tree, self.ids, self._rebuild_cost, self._simd = tree, tree.ids, rebuild_cost, simd
        self._filters = node_filters(tree.runs, tree.ids, filters)
        self._fresh_sizes = self._sizes()
        self._floor = typical(self._fresh_sizes) or 1e-100
        self._wasted = 0.0

    def _sizes(self) -> Floats:
        sizes = np.empty(len(self.tree.runs))
        _measure(self.tree.boxes, sizes)
        return sizes

    def update(self, boxes: Floats, counters: Ints) -> bool:
        refit(self.tree, boxes)
        counters[REFITS] += len(self.tree.runs)
        # A search costs about as much more as the nodes' areas or volumes have grown.
        self._wasted += _growth(self._sizes(), self._fresh_sizes, self._floor) * boxes.shape[1]
        return self._wasted <= self._rebuild_cost

    def _descend(self, kernel: Callable[..., None], a: Any, b: Any, work: Workspace) -> None:
        """Run one of the two descents with lists of its own. `a` and `b` are its first two arguments."""
        room = np.empty((3, self.tree.stack_size + HITS_AT_ONCE), np.int64)
        lists = Lists(room[0], room[1], room[2])
        kernel_for(self._simd, kernel)(a, b, self.tree, self._filters, lists, self._simd, work)

    def join(self, boxes: Floats) -> list[Task]:
        """The self-join: tasks that find the pairs within this tree, each for one range of rows."""
        return over_range(partial(self._descend, descend_together), len(self.ids))

    def probe(self, rows: Ints, queries: Floats, boxes: Floats) -> list[Task]:
        if len(rows) > MANY_QUERIES:
            rows = rows[morton_order(queries, rows)]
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
    simd: False makes the same box tests one at a time.
    """

    name = "bvh"
    rebuild_cost = REBUILD_COST

    def _configure(self, fanout: int = 8, leaf_size: int = 8, build: str = "morton", simd: bool = True) -> None:
        if not isinstance(build, str) or build not in BUILDS:
            raise ValueError(f"build must be one of {', '.join(map(repr, BUILDS))}, not {build!r:.40}")
        self._shape = whole_number("fanout", fanout, 2, 1024), whole_number("leaf_size", leaf_size, 1, 1024), build
        self._simd = switch("simd", simd) or None

    def _new_partition(self, boxes: Floats, ids: Ints) -> Partition:
        return TreePartition(
            build_tree(boxes, ids, *self._shape), self._store.filters, self.rebuild_cost, simd=self._simd
        )
