"""A shape's bounding volume hierarchy: a binary tree of AABBs over its parts, in the shape's own coordinates.

nodes, float64 (2m, 2d), for m parts
    The tree is implicit, as in a heap. Node 1 is the root, node k has the children 2k and 2k + 1, and the
    nodes from m on are leaves, which hold the parts from left to right (`part_of`). Row 0 is no node:
    it holds two flags, whether any part bounds a solid (HAS_SOLID) and whether any has a radius (HAS_RADIUS).

So a node covers consecutive parts, and building is one pass with no sorting. The edges of an outline follow
one another in space already; triangles and loose pieces are put in such an order by `spatial_order`.
"""

import math
from typing import NamedTuple

import numpy as np

from ..boxes import Floats, Ints
from ..kernels import inline, kernel
from .parts import RADIUS, SOLID, is_2d
from .vectors import Vector, minus, plus, scaled, taxicab

ROOT = 1
HAS_SOLID, HAS_RADIUS = 0, 1


class OBB(NamedTuple):
    """A node's box. It is axis-aligned in the shape's own coordinates, and oriented by the shape's pose."""

    centre: Vector
    half: Vector  # of its sizes


@inline
def is_leaf(node: int, count: int) -> bool:
    """In a tree over `count` parts."""
    return node >= count


@inline
def children(node: int) -> tuple[int, int]:
    return 2 * node, 2 * node + 1


@inline
def leftmost_leaf(count: int) -> int:
    """The first node of the deepest level of a tree over `count` parts."""
    node = ROOT
    while not is_leaf(node, count):
        node, _ = children(node)
    return node


@inline
def part_of(leaf: int, count: int, leftmost: int) -> int:
    """The deepest level holds the first parts, and the leaves of the level above it the rest."""
    return leaf - leftmost if leaf >= leftmost else leaf - leftmost + count


@inline
def first_part(node: int, count: int, leftmost: int) -> int:
    """The first of the consecutive parts below a node."""
    while not is_leaf(node, count):
        node, _ = children(node)
    return part_of(node, count, leftmost)


@inline
def last_part(node: int, count: int, leftmost: int) -> int:
    while not is_leaf(node, count):
        _, node = children(node)
    return part_of(node, count, leftmost)


@inline
def next_subtree(node: int) -> int:
    """The node to visit once `node` and all below it are done, from left to right; 0 at the end."""
    while node & 1:  # It is a right child, so its parent is done too.
        node >>= 1
    return node + 1 if node else 0


@inline
def node_box(nodes: Floats, node: int) -> OBB:
    box = nodes[node]
    if len(box) == 4:
        low, high = (box[0], box[1], 0.0), (box[2], box[3], 0.0)
    else:
        low, high = (box[0], box[1], box[2]), (box[3], box[4], box[5])
    return OBB(scaled(plus(low, high), 0.5), scaled(minus(high, low), 0.5))


@inline
def magnitude(nodes: Floats) -> float:
    """A bound on the shape's own coordinates, and so the scale of their rounding errors."""
    box = node_box(nodes, ROOT)
    return taxicab(box.centre) + taxicab(box.half)


@inline
def _fill_nodes(parts: Floats, nodes: Floats, dim: int) -> None:
    count, leftmost = len(parts), leftmost_leaf(len(parts))
    last_corner = dim * (dim - 1)  # This is its first column. In 2D, the last corner is the second.
    solid, rounded = False, False
    for leaf in range(count, 2 * count):
        part, box = parts[part_of(leaf, count, leftmost)], nodes[leaf]
        solid |= part[SOLID] >= 0
        rounded |= part[RADIUS] > 0
        for axis in range(dim):
            a, b, c = part[axis], part[dim + axis], part[last_corner + axis]
            radius = part[RADIUS]
            box[axis] = min(a, b, c) - radius
            box[dim + axis] = max(a, b, c) + radius
    for node in range(count - 1, 0, -1):
        left, right = children(node)
        for axis in range(dim):
            low = min(nodes[left, axis], nodes[right, axis])
            high = max(nodes[left, dim + axis], nodes[right, dim + axis])
            nodes[node, axis], nodes[node, dim + axis] = low, high
    nodes[0, HAS_SOLID], nodes[0, HAS_RADIUS] = solid, rounded


@kernel
def build(parts: Floats, nodes: Floats) -> None:
    """Box each part, then each pair of boxes, up to the root."""
    if is_2d(parts):  # A constant dimension lets the compiler unroll the loops over axes.
        _fill_nodes(parts, nodes, 2)
    else:
        _fill_nodes(parts, nodes, 3)


@inline
def _longest_axis(centres: Floats, order: Ints, start: int, stop: int) -> int:
    best, longest = 0, -1.0
    for axis in range(len(centres)):
        low, high = math.inf, -math.inf
        for k in range(start, stop):
            low, high = min(low, centres[axis, order[k]]), max(high, centres[axis, order[k]])
        if high - low > longest:
            best, longest = axis, high - low
    return best


# Hoare, "Algorithm 65: Find", 1961.
@inline
def _select(keys: Floats, order: Ints, start: int, middle: int, stop: int) -> None:
    """Quickselect: leave the rows of the smallest keys before `middle`."""
    low, high = start, stop - 1
    seed = stop
    while low < high:
        seed = (seed * 48271 + 1) & 0x7FFFFFFF  # A fixed pivot is quadratic on regular meshes.
        pivot = keys[order[low + (seed * (high - low + 1) >> 31)]]
        i, j = low, high
        while i <= j:
            while keys[order[i]] < pivot:
                i += 1
            while keys[order[j]] > pivot:
                j -= 1
            if i <= j:
                order[i], order[j] = order[j], order[i]
                i, j = i + 1, j - 1
        if j < middle:
            low = i
        if middle < i:
            high = j


# A top-down median split: Ericson, Real-Time Collision Detection, 2005, section 6.2.1.
@kernel
def _split_all(centres: Floats, order: Ints, stops: Ints) -> None:
    count, leftmost = len(order), leftmost_leaf(len(order))
    stops[ROOT] = count
    for node in range(ROOT, count):
        left, right = children(node)
        start = first_part(node, count, leftmost)
        middle = first_part(right, count, leftmost)
        stop = stops[node]
        stops[left], stops[right] = middle, stop
        if stop - start > 2:
            _select(centres[_longest_axis(centres, order, start, stop)], order, start, middle, stop)


def spatial_order(centres: Floats) -> Ints:
    """The order of rows in which every node splits its share of `centres` across their longest axis."""
    order = np.arange(len(centres), dtype=np.int64)
    _split_all(np.array(centres.T, order="C"), order, np.empty(2 * len(order), np.int64))
    return order
