"""The trees that casts walk: one over the convex pieces of each shape, and those over the objects of a world.

rays/ray_walk.py describes the two arrays. The leaves stand in the order of hierarchy.py, and each group takes the
place of three levels of that binary tree. Counted through all groups, a node has the index group * fanout + lane.
The fanout is how many lanes of a group are used. Only pictures use fewer than all.
"""

import math

import numpy as np

from ...boxes import Floats, Ints, corners
from ...kernels import inline, kernel
from ...kernels.stack import pack
from ..convex.convexity import is_convex
from ..hierarchy import leftmost_leaf, spatial_order
from ..parts import RUN, SOLID
from ..rays.lanes import LANES
from ..rays.ray_walk import Tree


@inline
def group_count(leaves: int, fanout: int) -> int:
    return 1 + math.ceil((leftmost_leaf(leaves) - 1) / (fanout - 1))


def empty_tree(groups: int, dim: int) -> Tree:
    """No ray enters a box whose low walls lie beyond its high walls."""
    boxes = np.full((groups, 2 * dim, LANES), math.inf)
    boxes[:, dim:] = -math.inf
    return boxes, np.zeros((groups, LANES), np.int64)


@inline
def _include(tree: Tree, fanout: int, node: int, box: Floats, link: int) -> None:
    boxes, links = tree
    dim, (group, lane) = len(box) // 2, divmod(node, fanout)
    for axis in range(dim):
        boxes[group, axis, lane] = min(boxes[group, axis, lane], box[axis])
        boxes[group, dim + axis, lane] = max(boxes[group, dim + axis, lane], box[dim + axis])
    links[group, lane] = link


@inline
def _leaf(fanout: int, row: int, count: int, leftmost: int) -> int:
    """The node of a row. A leaf above the binary tree's deepest level leaves a lane empty beside it."""
    return fanout + max(row, 2 * (row - count) + leftmost) if count > 1 else 0


@inline
def _join_groups(tree: Tree, fanout: int, leftmost: int) -> None:
    """Give each group a parent, from the leaves up. The parents follow the leaves, and the last is the root."""
    boxes, links = tree
    for group in range(1, len(links)):
        parent = fanout + leftmost + group - 1 if group < len(links) - 1 else 0
        for lane in range(fanout):
            _include(tree, fanout, parent, boxes[group, :, lane], group)


@kernel
def fill_shape_tree(parts: Floats, nodes: Floats, tree: Tree, whole_solids: bool | np.bool_) -> None:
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
            _include(tree, LANES, 0 if is_root else _leaf(LANES, start, count, leftmost), box, ~pack(start, stop))
        if is_root:
            return
        first = last
    _join_groups(tree, LANES, leftmost)


def shape_tree(parts: Floats, nodes: Floats, *, whole_solids: bool) -> Tree:
    tree = empty_tree(group_count(len(parts), LANES), nodes.shape[1] // 2)
    fill_shape_tree(parts, nodes, tree, whole_solids)
    return tree


@kernel
def _fill_object_tree(boxes: Floats, items: Ints, tree: Tree, fanout: int) -> None:
    count, leftmost = len(items), leftmost_leaf(len(items))
    for row in range(count):
        _include(tree, fanout, _leaf(fanout, row, count, leftmost), boxes[row], ~items[row])
    _join_groups(tree, fanout, leftmost)


def object_tree(boxes: Floats, items: Ints, fanout: int = LANES) -> Tree:
    """A leaf's item is the row of an object in its pool."""
    tree = empty_tree(group_count(len(items), fanout), boxes.shape[1] // 2)
    order = spatial_order(np.add(*corners(boxes))) if len(items) > fanout else slice(None)
    _fill_object_tree(boxes[order], items[order], tree, fanout)
    return tree
