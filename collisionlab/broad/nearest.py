"""The k nearest boxes to a point, by branch and bound in a hierarchy (Roussopoulos, Kelley and Vincent 1995).

Nothing in a node is nearer than the node's box. So the search enters the nearest child first, and skips every node
that is farther away than the k-th best so far.
"""

import math
from typing import NamedTuple

import numpy as np

from ..boxes import Floats, Ints
from ..kernels import direct_kernel, inline
from ..kernels.stack import pop, push, unsigned
from .aabb import AABB, aabb, centre, overlaps
from .bvh_build import Tree, build_tree, children, is_leaf, objects
from .core.common import NONE, ROOT
from .core.steps import Step, record_each, record_tests
from .core.tasks import over_rows
from .core.workspace import BOX_TESTS, NODE_VISITS, REBUILDS, Task, Workspace
from .morton import morton_order
from .simd import push_overlapping

TINY = 1e-140  # the square of anything shorter may vanish
MAGNIFIER = 2.0**600  # a power of two, so that it rounds nothing


class Nearest(NamedTuple):
    """One row a point, the nearest first."""

    ids: Ints
    distances: Floats


class SearchTree(NamedTuple):
    """What an index keeps from one search to the next."""

    tree: Tree | None
    ids: Ints  # ascending
    build: str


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
def _offer(j: int, gap: float, ids: Ints, gaps: Floats) -> None:
    """Keep object j if it is among the best so far."""
    place = len(ids) - 1
    if not _ranks_before(gap, j, gaps[place], ids[place]):
        return
    while place > 0 and _ranks_before(gap, j, gaps[place - 1], ids[place - 1]):
        ids[place], gaps[place] = ids[place - 1], gaps[place - 1]
        place -= 1
    ids[place], gaps[place] = j, gap


@inline
def _around(point: AABB, gap: float) -> AABB:
    """A box that all within this distance of the point touches. Testing it is quicker than measuring."""
    x, y, z, reach = point.xmin, point.ymin, point.zmin, gap * (1 + 1e-12)
    return AABB(x - reach, y - reach, z - reach, x + reach, y + reach, z + reach)


@inline
def _nearest_on_top(stack: Ints, bottom: int, top: int, point: AABB, boxes: Floats) -> None:
    """By their centres, since nodes overlap and the point may lie in several."""
    nearest, least = bottom, np.inf
    for place in range(bottom, top):
        x, y, z = centre(aabb(boxes, stack[unsigned(place)]))
        square = (x - point.xmin) ** 2 + (y - point.ymin) ** 2 + (z - point.zmin) ** 2
        nearest = place if square < least else nearest
        least = min(least, square)
    stack[nearest], stack[top - 1] = stack[top - 1], stack[nearest]


@direct_kernel
def nearest_first(rows: Ints, points: Floats, tree: Tree, found: Nearest, work: Workspace) -> None:
    stack = work.stack
    for i in rows:
        point, ids, gaps = aabb(points, i), found.ids[i], found.distances[i]
        window = _around(point, gaps[-1])
        tests = visits = 0
        top = push(stack, 0, ROOT)
        while top:
            top, node = pop(stack, top)
            box = aabb(tree.boxes, node)
            if not overlaps(window, box) or distance(point, box) > gaps[-1]:
                continue
            if is_leaf(tree, node):
                first, stop = objects(tree, node)
                record_tests(work.log, i, tree.ids, first, stop)
                tests += stop - first
                end = push_overlapping(stack, top, window, tree.object_boxes, first, stop)
                for place in stack[top:end]:
                    _offer(tree.ids[place], distance(point, aabb(tree.object_boxes, place)), ids, gaps)
                window = _around(point, gaps[-1])
            else:
                first, stop = children(tree, node)
                record_each(work.log, Step.VISIT, i, first, stop)
                visits += stop - first
                bottom, top = top, push_overlapping(stack, top, window, tree.boxes, first, stop)
                if top - bottom > 1:
                    _nearest_on_top(stack, bottom, top, point, tree.boxes)
        work.tally[BOX_TESTS] += tests
        work.tally[NODE_VISITS] += visits


def best_build(points: int, boxes: int) -> str:
    """A median tree takes five times as long to build as a Morton tree, and a quarter as long to search."""
    return "median" if 16 * points >= boxes else "morton"


def search_tree(boxes: Floats, ids: Ints, build: str, work: Workspace) -> SearchTree:
    work.tally[REBUILDS] += len(ids) > 0
    return SearchTree(build_tree(boxes, ids, build=build) if len(ids) else None, ids, build)


def find_nearest(points: Floats, k: int, trees: list[Tree]) -> tuple[Nearest, list[Task]]:
    """An empty answer, and the tasks that fill it in."""
    points = np.tile(points, 2)  # as boxes
    found = Nearest(np.full((len(points), k), NONE), np.full((len(points), k), np.inf))

    def search(rows: Ints, work: Workspace) -> None:
        for tree in trees:
            nearest_first(rows, points, tree, found, work.with_stack(tree.stack_size))

    rows = np.arange(len(points))
    # Near points in a row walk the same nodes, which are then in the processor's cache.
    return found, over_rows(search, morton_order(points, rows) if len(rows) > 100 else rows)
