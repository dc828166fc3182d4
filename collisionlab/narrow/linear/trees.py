"""The trees that casts walk: one over the convex pieces of each shape, and those over the objects of a world.

rays/ray_walk.py describes the two arrays. The leaves stand in the order of hierarchy.py, and each group takes the
place of three levels of that binary tree. Counted through all groups, a node has the index group * lanes + lane.
"""

import math

import numpy as np

from ...boxes import Floats, Ints, corners
from ...kernels import inline, kernel
from ...kernels.stack import pack
from ..convex.convexity import is_convex
from ..hierarchy import leftmost_leaf, spatial_order
from ..parts import RUN, SOLID
from ..rays.ray_walk import Tree

LANES = 8


@inline
def group_count(leaves: int, lanes: int) -> int:
    return 1 + math.ceil((leftmost_leaf(leaves) - 1) / (lanes - 1))


def empty_tree(groups: int, dim: int, lanes: int = LANES) -> Tree:
    """No ray enters a box whose low walls lie beyond its high walls."""
    boxes = np.full((groups, 2 * dim, lanes), math.inf)
    boxes[:, dim:] = -math.inf
    return boxes, np.zeros((groups, lanes), np.int64)


@inline
def _include(tree: Tree, node: int, box: Floats, link: int) -> None:
    boxes, links = tree
    dim, (group, lane) = len(box) // 2, divmod(node, links.shape[1])
    for axis in range(dim):
        boxes[group, axis, lane] = min(boxes[group, axis, lane], box[axis])
        boxes[group, dim + axis, lane] = max(boxes[group, dim + axis, lane], box[dim + axis])
    links[group, lane] = link


@inline
def _leaf(tree: Tree, row: int, count: int, leftmost: int) -> int:
    """The node of a row. A leaf above the binary tree's deepest level leaves a lane empty beside it."""
    return tree[1].shape[1] + max(row, 2 * (row - count) + leftmost) if count > 1 else 0


@kernel
def _join_groups(tree: Tree, leftmost: int) -> None:
    """Give each group a parent, from the leaves up. The parents follow the leaves, and the last is the root."""
    boxes, links = tree
    groups, lanes = links.shape
    for group in range(1, groups):
        parent = lanes + leftmost + group - 1 if group < groups - 1 else 0
        for lane in range(lanes):
            _include(tree, parent, boxes[group, :, lane], group)


@kernel
def fill_shape_tree(parts: Floats, nodes: Floats, tree: Tree, whole_solids: bool) -> None:
    """A leaf's item is the rows (start, stop) of one convex piece: a convex solid, or else a single part."""
    count, leftmost = len(parts), leftmost_leaf(len(parts))
    first = 0
    while first < count:
        last = first + int(parts[first, RUN])
        is_one_solid = parts[first, SOLID] == 0 and (last == count or parts[last, SOLID] <= 0)
        is_one_piece = whole_solids and is_one_solid and is_convex(parts[first:last])
        is_root = is_one_piece and last - first == count
        for row in range(first, last):
            start, stop = (first, last) if is_one_piece else (row, row + 1)
            box = nodes[(row + leftmost) % count + count]
            _include(tree, 0 if is_root else _leaf(tree, start, count, leftmost), box, ~pack(start, stop))
        if is_root:
            return
        first = last
    _join_groups(tree, leftmost)


def shape_tree(parts: Floats, nodes: Floats, *, whole_solids: bool) -> Tree:
    tree = empty_tree(group_count(len(parts), LANES), nodes.shape[1] // 2)
    fill_shape_tree(parts, nodes, tree, whole_solids)
    return tree


@kernel
def _fill_object_tree(boxes: Floats, items: Ints, tree: Tree) -> None:
    count, leftmost = len(items), leftmost_leaf(len(items))
    for row in range(count):
        _include(tree, _leaf(tree, row, count, leftmost), boxes[row], ~items[row])
    _join_groups(tree, leftmost)


def object_tree(boxes: Floats, items: Ints, lanes: int = LANES) -> Tree:
    """A leaf's item is the row of an object in its pool."""
    tree = empty_tree(group_count(len(items), lanes), boxes.shape[1] // 2, lanes)
    order = spatial_order(np.add(*corners(boxes))) if len(items) > lanes else slice(None)
    _fill_object_tree(boxes[order], items[order], tree)
    return tree
