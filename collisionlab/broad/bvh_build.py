"""A bounding volume hierarchy (BVH) of AABBs, and three ways to build one.

Every build puts the objects in an order in which each node owns one run of them. `refit` then finds the boxes.
"""

from typing import NamedTuple

import numpy as np

from ..boxes import Floats, Ints
from ..kernels import direct_kernel, inline, kernel
from ..kernels.stack import unsigned
from .aabb import EMPTY, aabb, set_aabb, union
from .bvh_splits import empty_bins, split_at_median, split_by_sah
from .core.common import ROOT
from .morton import morton_order
from .simd import empty_columns

BUILDS = ("morton", "median", "sah")


class Tree(NamedTuple):
    """Node 0 is the root. The children of a node are neighbours, and come after it."""

    boxes: Floats  # The box of each node, stored column by column for SIMD.
    children: Ints  # Each node's first child, and the one past its last. For a leaf the two are equal.
    runs: Ints  # The row of each node's first object, and the one past its last.
    ids: Ints  # The object in each row.
    object_boxes: Floats  # A copy of their boxes in that order, column by column.
    stack_size: int  # A stack of this size is enough for any descent.


@inline
def children(tree: Tree, node: int) -> tuple[int, int]:
    return tree.children[unsigned(node), 0], tree.children[unsigned(node), 1]


@inline
def objects(tree: Tree, node: int) -> tuple[int, int]:
    return tree.runs[unsigned(node), 0], tree.runs[unsigned(node), 1]


@inline
def is_leaf(tree: Tree, node: int) -> bool:
    first, stop = children(tree, node)
    return first == stop


@direct_kernel
def refit(tree: Tree, boxes: Floats) -> None:
    """Wrap each leaf around its objects and each other node around its children, from the bottom up."""
    for row in range(len(tree.ids)):
        set_aabb(tree.object_boxes, row, aabb(boxes, tree.ids[row]))
    for node in range(len(tree.children) - 1, -1, -1):
        below = tree.object_boxes if is_leaf(tree, node) else tree.boxes
        first, stop = objects(tree, node) if is_leaf(tree, node) else children(tree, node)
        box = EMPTY
        for row in range(first, stop):
            box = union(box, aabb(below, row))
        set_aabb(tree.boxes, node, box)


def pack_levels(count: int, fanout: int, leaf_size: int) -> tuple[Ints, Ints, int]:
    """Group `count` objects as they come: into full leaves, those into full nodes, and so on up to one root.

    That is a packed R-tree (Kamel and Faloutsos 1993, who sort along the Hilbert curve).
    Returns children, runs and the depth.
    """
    run_lengths = [leaf_size]  # This lists the objects below one node, for each level.
    while run_lengths[0] < count:
        run_lengths.insert(0, run_lengths[0] * fanout)
    level_sizes = [-(-count // length) for length in run_lengths]
    children, runs = np.zeros((2, sum(level_sizes), 2), np.int64)
    start = 0
    for level, (length, size) in enumerate(zip(run_lengths, level_sizes, strict=True)):
        stop = start + size
        _cut_evenly(0, count, length, runs[start:stop])
        if length > leaf_size:
            _cut_evenly(stop, stop + level_sizes[level + 1], fanout, children[start:stop])
        start = stop
    return children, runs, len(level_sizes)


@direct_kernel
def _cut_evenly(first: int, stop: int, length: int, pieces: Ints) -> None:
    for piece in range(len(pieces)):
        pieces[piece, 0] = first + piece * length
        pieces[piece, 1] = min(first + (piece + 1) * length, stop)


@inline
def _longest_run(runs: Ints, first: int, stop: int) -> int:
    longest = first
    for node in range(first, stop):
        if runs[node, 1] - runs[node, 0] > runs[longest, 1] - runs[longest, 0]:
            longest = node
    return longest


@kernel
def split_top_down(
    boxes: Floats, ids: Ints, fanout: int, leaf_size: int, by_sah: bool, children: Ints, runs: Ints, bins: Floats
) -> int:
    """Start with all objects in the root, and split runs in two until leaves remain. Returns the number of nodes."""
    runs[ROOT, 0], runs[ROOT, 1] = 0, len(ids)
    node, used = ROOT, 1
    while node < used:
        if runs[node, 1] - runs[node, 0] > leaf_size:
            first = used
            runs[first, 0], runs[first, 1] = runs[node, 0], runs[node, 1]
            used += 1
            while used - first < fanout:
                child = _longest_run(runs, first, used)
                begin, end = runs[child, 0], runs[child, 1]
                if end - begin <= leaf_size:
                    break
                run = ids[begin:end]
                cut = begin + (split_by_sah(boxes, run, bins) if by_sah else split_at_median(boxes, run))
                for later in range(used, child, -1):  # Keep the children in the order of their runs.
                    runs[later, 0], runs[later, 1] = runs[later - 1, 0], runs[later - 1, 1]
                runs[child, 1] = runs[child + 1, 0] = cut
                used += 1
            children[node, 0], children[node, 1] = first, used
        node += 1
    return used


@kernel
def _depth(children: Ints) -> int:
    """Nodes are numbered level by level, so the children of one level are all of the next."""
    depth, first, stop = 0, ROOT, ROOT + 1
    while first < stop:
        following = stop
        for node in range(first, stop):
            following = max(following, children[node, 1])
        depth += 1
        first, stop = stop, following
    return depth


def build_tree(boxes: Floats, ids: Ints, fanout: int = 8, leaf_size: int = 8, build: str = "morton") -> Tree:
    if build == "morton":
        ids = ids[morton_order(boxes, ids)]
        children, runs, depth = pack_levels(len(ids), fanout, leaf_size)
    else:
        ids = ids.copy()
        children, runs = np.zeros((2, 2 * len(ids), 2), np.int64)
        used = split_top_down(boxes, ids, fanout, leaf_size, build == "sah", children, runs, empty_bins())
        children, runs = children[:used].copy(), runs[:used].copy()
        depth = _depth(children)
    width, widest = boxes.shape[1], max(fanout, leaf_size)
    # This is room for the pairs of nodes that wait on each level, or for the hits of two leaves.
    stack_size = 2 * depth * fanout**2 + leaf_size**2 + 2 * widest + 32
    tree = Tree(empty_columns(len(runs), width), children, runs, ids, empty_columns(len(ids), width), stack_size)
    refit(tree, boxes)
    return tree
