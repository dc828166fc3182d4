"""The nodes of a dynamic AABB tree, and how leaves come and go (Catto, "Dynamic Bounding Volume Hierarchies", 2019).

A binary tree with one object in each leaf. A new leaf gets the sibling that adds least surface to the tree, and on
the way back up, rotations (Kopta et al. 2012) mend what an unlucky order of insertions does.
"""

from typing import NamedTuple

from ..boxes import Floats, Ints
from ..kernels import inline
from ..kernels.log import record
from ..kernels.stack import unsigned
from .aabb import AABB, aabb, dimension, set_aabb, surface, union
from .core.common import NONE
from .core.steps import Step
from .core.workspace import NODE_VISITS, REFITS, ROTATIONS, Workspace

FREE_LIST = 2  # The entry of `heads` that follows the two roots.


class Forest(NamedTuple):
    """A tree of active objects and one of passive ones. Node 2i is the leaf of object i, and odd nodes are inner."""

    boxes: Floats  # The box of a leaf is fat: it is larger than its object.
    parent: Ints  # For an unused inner node, this is the next unused one.
    children: Ints  # Two for each node.
    height: Ints  # A leaf has height 0.
    heads: Ints  # The root of each tree, and the first unused inner node.
    tree_of: Ints  # The tree that holds each object, or NONE.
    moved: Ints  # This is 1 for an object whose leaf has changed since the candidates were last updated.
    move_buffer: Ints  # A list of those objects.


@inline
def leaf_of(i: int) -> int:
    return 2 * i


@inline
def object_in(leaf: int) -> int:
    return leaf >> 1


@inline
def is_leaf(node: int) -> bool:
    return node & 1 == 0


@inline
def children(forest: Forest, node: int) -> tuple[int, int]:
    return forest.children[unsigned(node), 0], forest.children[unsigned(node), 1]


@inline
def _sibling(forest: Forest, node: int) -> int:
    left, right = children(forest, forest.parent[node])
    return right if node == left else left


@inline
def _surface_with(forest: Forest, node: int, box: AABB) -> float:
    return surface(union(aabb(forest.boxes, node), box), dimension(forest.boxes))


@inline
def _surface(forest: Forest, node: int) -> float:
    return surface(aabb(forest.boxes, node), dimension(forest.boxes))


@inline
def _attach(forest: Forest, tree: int, parent: int, old: int, new: int) -> None:
    """Put node `new` in the place that node `old` had below `parent`."""
    forest.parent[new] = parent
    if parent == NONE:
        forest.heads[tree] = new
    else:
        forest.children[parent, int(forest.children[parent, 1] == old)] = new


@inline
def _cost_below(forest: Forest, node: int, box: AABB) -> float:
    """A lower bound on the surface that the box adds in this subtree: the node's growth, and a new parent."""
    around_both = _surface_with(forest, node, box)
    if is_leaf(node):
        return around_both
    return around_both - _surface(forest, node) + surface(box, dimension(forest.boxes))


@inline
def best_sibling(forest: Forest, node: int, i: int, box: AABB, work: Workspace) -> int:
    """The surface area heuristic: go down the more promising side, and remember the cheapest place on the way."""
    best, least = node, _surface_with(forest, node, box)
    inherited = 0.0  # This is how much the nodes above must grow.
    while not is_leaf(node):
        record(work.log, Step.VISIT, (i, node))
        work.counters[NODE_VISITS] += 1
        inherited += _surface_with(forest, node, box) - _surface(forest, node)
        left, right = children(forest, node)
        for child in (left, right):  # Ties go to the node of less height, so that equal boxes make a balanced tree.
            cost = inherited + _surface_with(forest, child, box)
            if cost < least or (cost == least and forest.height[child] < forest.height[best]):
                best, least = child, cost
        left_cost, right_cost = _cost_below(forest, left, box), _cost_below(forest, right, box)
        if inherited + min(left_cost, right_cost) > least:
            break
        # The box is inside both. Take the smaller, or of two equal ones that of less height.
        if left_cost == right_cost:
            left_cost, right_cost = _surface(forest, left), _surface(forest, right)
        lower = forest.height[left] <= forest.height[right]
        node = left if left_cost < right_cost or (left_cost == right_cost and lower) else right
    return best


@inline
def _refit(forest: Forest, node: int) -> None:
    left, right = children(forest, node)
    set_aabb(forest.boxes, node, union(aabb(forest.boxes, left), aabb(forest.boxes, right)))
    forest.height[node] = 1 + max(forest.height[left], forest.height[right])


@inline
def rotate(forest: Forest, tree: int, node: int, work: Workspace) -> None:
    """Let a child change places with a child of its sibling, if that shrinks the sibling. The node keeps its box."""
    saved, down, up = 0.0, NONE, NONE
    for child in children(forest, node):
        sibling = _sibling(forest, child)
        if not is_leaf(sibling):
            for grandchild in children(forest, sibling):
                staying = aabb(forest.boxes, _sibling(forest, grandchild))
                saving = _surface(forest, sibling) - _surface_with(forest, child, staying)
                if saving > saved:
                    saved, down, up = saving, child, grandchild
    if down != NONE:
        record(work.log, Step.ROTATE, (down, up))
        work.counters[ROTATIONS] += 1
        sibling = forest.parent[up]
        _attach(forest, tree, sibling, up, down)
        _attach(forest, tree, node, down, up)
        _refit(forest, sibling)


@inline
def _refit_upward(forest: Forest, tree: int, node: int, rotations: bool, work: Workspace) -> None:
    while node != NONE:
        if rotations:
            rotate(forest, tree, node, work)
        _refit(forest, node)
        work.counters[REFITS] += 1
        node = forest.parent[node]


@inline
def insert_leaf(forest: Forest, tree: int, i: int, fat: AABB, rotations: bool, work: Workspace) -> None:
    leaf, root = leaf_of(i), forest.heads[tree]
    set_aabb(forest.boxes, leaf, fat)
    forest.tree_of[i] = tree
    if root == NONE:
        record(work.log, Step.INSERT, (i, NONE))
        _attach(forest, tree, NONE, NONE, leaf)
        return
    sibling = best_sibling(forest, root, i, fat, work)
    record(work.log, Step.INSERT, (i, sibling))
    parent = forest.heads[FREE_LIST]
    forest.heads[FREE_LIST] = forest.parent[parent]
    _attach(forest, tree, forest.parent[sibling], sibling, parent)
    forest.children[parent, 0], forest.children[parent, 1] = sibling, leaf
    forest.parent[sibling] = forest.parent[leaf] = parent
    _refit_upward(forest, tree, parent, rotations, work)


@inline
def remove_leaf(forest: Forest, i: int, work: Workspace) -> None:
    """The leaf's sibling takes the place of their parent."""
    leaf, tree = leaf_of(i), forest.tree_of[i]
    parent = forest.parent[leaf]
    forest.tree_of[i] = NONE
    if parent == NONE:
        forest.heads[tree] = NONE
        return
    grandparent = forest.parent[parent]
    _attach(forest, tree, grandparent, parent, _sibling(forest, leaf))
    forest.parent[parent] = forest.heads[FREE_LIST]
    forest.heads[FREE_LIST] = parent
    _refit_upward(forest, tree, grandparent, False, work)
