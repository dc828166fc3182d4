"""The k nearest boxes to a point, by branch and bound in a hierarchy (Roussopoulos, Kelley and Vincent 1995).

Nothing in a node is nearer than the node's box. So the search enters the nearest child first, and skips every node
that is farther away than the k-th best so far. The best so far are a binary heap with the worst of them on top, so a
large k costs little.
"""

import math
from typing import NamedTuple

import numpy as np

from ..boxes import Floats, Ints
from ..kernels import direct_kernel, inline
from ..kernels.stack import pop, push
from .aabb import AABB, aabb, centre, overlaps
from .bvh_build import Tree, build_tree, children, is_leaf, objects
from .core.common import NONE, ROOT
from .core.steps import Step, record_each, record_tests
from .core.tasks import over_rows
from .core.workspace import BOX_TESTS, NODE_VISITS, REBUILDS, Task, Workspace
from .morton import morton_order
from .simd import push_overlapping

TINY = 1e-140  # The square of anything shorter may vanish.
MAGNIFIER = 2.0**600  # It is a power of two, so that it rounds nothing.


class Nearest(NamedTuple):
    """One row a point, the nearest first."""

    ids: Ints
    distances: Floats


class SearchTree(NamedTuple):
    """What an index keeps from one search to the next."""

    tree: Tree | None
    ids: Ints  # Ascending.
    build: str
    lowest_ids: Ints  # Below each node. Ties go to the lowest id, so these let a search skip nodes that can only tie.


@inline
def distance(a: AABB, b: AABB) -> float:
    x = max(a.xmin - b.xmax, b.xmin - a.xmax, 0.0)
    y = max(a.ymin - b.ymax, b.ymin - a.ymax, 0.0)
    z = max(a.zmin - b.zmax, b.zmin - a.zmax, 0.0)
    scale, back = (MAGNIFIER, 1 / MAGNIFIER) if x + y + z < TINY else (1.0, 1.0)
    x, y, z = x * scale, y * scale, z * scale
    return math.sqrt(x * x + y * y + z * z) * back


@inline
def _ranks_before(gap: float, j: int, other_gap: float, other: int) -> bool:
    return gap < other_gap or (gap == other_gap and j < other)


@inline
def _replace_worst(j: int, gap: float, ids: Ints, gaps: Floats) -> None:
    """Put object j on top of the heap, in place of the worst, and let it sink below all that are worse than it."""
    slot = 0
    while 2 * slot + 1 < len(ids):
        child = 2 * slot + 1
        if child + 1 < len(ids) and _ranks_before(gaps[child], ids[child], gaps[child + 1], ids[child + 1]):
            child += 1
        if not _ranks_before(gap, j, gaps[child], ids[child]):
            break
        ids[slot], gaps[slot] = ids[child], gaps[child]
        slot = child
    ids[slot], gaps[slot] = j, gap


@direct_kernel
def _sort_heaps(rows: Ints, found: Nearest) -> None:
    """The second half of a heapsort: the worst goes to the end, again and again."""
    for i in rows:
        ids, gaps = found.ids[i], found.distances[i]
        for last in range(len(ids) - 1, 0, -1):
            j, gap = ids[last], gaps[last]
            ids[last], gaps[last] = ids[0], gaps[0]
            _replace_worst(j, gap, ids[:last], gaps[:last])


@inline
def _around(point: AABB, gap: float) -> AABB:
    """A box that all within this distance of the point touches. Testing it is quicker than measuring."""
    x, y, z, radius = point.xmin, point.ymin, point.zmin, gap * (1 + 1e-12)
    return AABB(x - radius, y - radius, z - radius, x + radius, y + radius, z + radius)


@inline
def _most_promising_last(nodes: Ints, point: AABB, tree: Tree, lowest_ids: Ints, only_ties: bool) -> None:
    """Move the nearest node to the end, or the one with the lowest id if they can at best tie.

    Nearness is that of the centres, since nodes overlap and the point may lie in several.
    """
    best, least = 0, np.inf
    for slot in range(len(nodes)):
        x, y, z = centre(aabb(tree.boxes, nodes[slot]))
        square = (x - point.xmin) ** 2 + (y - point.ymin) ** 2 + (z - point.zmin) ** 2
        rank = lowest_ids[nodes[slot]] if only_ties else square
        best = slot if rank < least else best
        least = min(least, rank)
    nodes[best], nodes[-1] = nodes[-1], nodes[best]


@direct_kernel
def nearest_first(rows: Ints, points: Floats, tree: Tree, lowest_ids: Ints, found: Nearest, work: Workspace) -> None:
    """Improve each point's k best objects so far. The worst of them is `ids[0]`, at the distance `gaps[0]`."""
    stack, hits = work.stack[: tree.stack_size], work.stack[tree.stack_size :]
    for i in rows:
        point, ids, gaps = aabb(points, i), found.ids[i], found.distances[i]
        window = _around(point, gaps[0])
        tests = visits = 0
        top = push(stack, 0, ROOT)
        while top:
            top, node = pop(stack, top)
            box = aabb(tree.boxes, node)
            if not overlaps(window, box):
                continue
            node_gap = distance(point, box)
            if not _ranks_before(node_gap, lowest_ids[node], gaps[0], ids[0]):
                continue  # Nothing in this node can beat the worst so far.
            if is_leaf(tree, node):
                first, stop = objects(tree, node)
                record_tests(work.log, i, tree.ids, first, stop)
                tests += stop - first
                hit_count = push_overlapping(hits, 0, window, tree.object_boxes, first, stop, True)
                for row in hits[:hit_count]:
                    j, gap = tree.ids[row], distance(point, aabb(tree.object_boxes, row))
                    if _ranks_before(gap, j, gaps[0], ids[0]):
                        _replace_worst(j, gap, ids, gaps)
                window = _around(point, gaps[0])
            else:
                first, stop = children(tree, node)
                record_each(work.log, Step.VISIT, i, first, stop)
                visits += stop - first
                bottom, top = top, push_overlapping(stack, top, window, tree.boxes, first, stop, True)
                if top - bottom > 1:
                    _most_promising_last(stack[bottom:top], point, tree, lowest_ids, node_gap == gaps[0])
        work.counters[BOX_TESTS] += tests
        work.counters[NODE_VISITS] += visits


def best_build(points: int, boxes: int) -> str:
    """A median tree takes five times as long to build as a Morton tree, and a quarter as long to search."""
    return "median" if 16 * points >= boxes else "morton"


def search_tree(boxes: Floats, ids: Ints, build: str, work: Workspace) -> SearchTree:
    if not len(ids):
        return SearchTree(None, ids, build, ids)
    work.counters[REBUILDS] += 1
    tree = build_tree(boxes, ids, build=build)
    # Every second range of `reduceat` is a node's run. The last run ends at the spare item.
    lowest_ids = np.minimum.reduceat(np.append(tree.ids, 0), tree.runs.ravel())[::2].copy()
    return SearchTree(tree, ids, build, lowest_ids)


def find_nearest(points: Floats, k: int, trees: list[SearchTree]) -> tuple[Nearest, list[Task]]:
    """An empty answer, and the tasks that fill it in."""
    points = np.tile(points, 2)  # The kernel takes them as boxes.
    found = Nearest(np.full((len(points), k), NONE), np.full((len(points), k), np.inf))

    def search(rows: Ints, work: Workspace) -> None:
        for tree, _, _, lowest_ids in trees:
            assert tree
            nearest_first(rows, points, tree, lowest_ids, found, work.with_stack(2 * tree.stack_size))
        _sort_heaps(rows, found)

    rows = np.arange(len(points))
    # Near points in a row walk the same nodes, which are then in the processor's cache.
    return found, over_rows(search, morton_order(points, rows) if len(rows) > 100 else rows)
