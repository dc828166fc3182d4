"""A shape's hierarchy: a binary tree of boxes over its parts, in the shape's own coordinates.

nodes, float64 (2m, 2d), for m parts
    The tree is implicit, as in a heap. Node 1 is the root, node k has the children 2k and 2k + 1, and the
    nodes from m on are leaves, which hold the parts from left to right (`part_of`). Row 0 is no node:
    it holds two flags, whether any part bounds a solid (HAS_SOLID) and whether any has a radius (HAS_RADIUS).

So a node covers consecutive parts, and building is one pass with no sorting. The edges of an outline follow
one another in space already; triangles and loose pieces are put in such an order by `spatial_order`.
"""

import math

import numpy as np

from ..boxes import Floats, Ints
from ..jit import inline, kernel
from .parts import RADIUS, SOLID, is_flat
from .vectors import Vector, minus, plus, scaled, taxicab

ROOT = 1
HAS_SOLID, HAS_RADIUS = 0, 1


@inline
def leftmost_leaf(count: int) -> int:
    """The first node of the deepest level of a tree over `count` parts."""
    node = ROOT
    while node < count:
        node *= 2
    return node


@inline
def part_of(leaf: int, count: int, leftmost: int) -> int:
    """The deepest level holds the first parts, and the leaves of the level above it the rest."""
    return leaf - leftmost if leaf >= leftmost else leaf - leftmost + count


@inline
def next_subtree(node: int) -> int:
    """The node to visit once `node` and all below it are done, from left to right; 0 at the end."""
    while node & 1:
        node >>= 1
    return node + 1 if node else 0


@inline
def node_box(nodes: Floats, node: int) -> tuple[Vector, Vector]:
    """The centre and the half sizes of a node's box."""
    box = nodes[node]
    if len(box) == 4:
        low, high = (box[0], box[1], 0.0), (box[2], box[3], 0.0)
    else:
        low, high = (box[0], box[1], box[2]), (box[3], box[4], box[5])
    return scaled(plus(low, high), 0.5), scaled(minus(high, low), 0.5)


@inline
def magnitude(nodes: Floats) -> float:
    """A bound on the shape's own coordinates, and so the scale of their rounding errors."""
    centre, half = node_box(nodes, ROOT)
    return taxicab(centre) + taxicab(half)


@inline
def _fill_nodes(parts: Floats, nodes: Floats, dim: int) -> None:
    count, leftmost = len(parts), leftmost_leaf(len(parts))
    solid, rounded = False, False
    for leaf in range(count, 2 * count):
        part, box = parts[part_of(leaf, count, leftmost)], nodes[leaf]
        solid |= part[SOLID] >= 0
        rounded |= part[RADIUS] > 0
        for axis in range(dim):
            a, b, c = part[axis], part[dim + axis], part[dim * (dim - 1) + axis]
            box[axis], box[dim + axis] = min(a, b, c) - part[RADIUS], max(a, b, c) + part[RADIUS]
    for node in range(count - 1, 0, -1):
        box, left, right = nodes[node], nodes[2 * node], nodes[2 * node + 1]
        for axis in range(dim):
            box[axis], box[dim + axis] = (min(left[axis], right[axis]), max(left[dim + axis], right[dim + axis]))
    nodes[0, HAS_SOLID], nodes[0, HAS_RADIUS] = solid, rounded


@kernel
def build(parts: Floats, nodes: Floats) -> None:
    """Box each part, then each pair of boxes, up to the root."""
    if is_flat(parts):  # a constant dimension lets the compiler unroll the loops over axes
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


@inline
def _select(keys: Floats, order: Ints, start: int, middle: int, stop: int) -> None:
    """Quickselect: leave the rows of the smallest keys before `middle`."""
    low, high, seed = start, stop - 1, stop
    while low < high:
        seed = (seed * 48271 + 1) & 0x7FFFFFFF  # a fixed pivot position is quadratic on regular meshes
        pivot, i, j = keys[order[low + (seed * (high - low + 1) >> 31)]], low, high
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


@inline
def _first_part(node: int, count: int, leftmost: int) -> int:
    while node < count:
        node *= 2
    return part_of(node, count, leftmost)


@kernel
def _split_all(centres: Floats, order: Ints, stops: Ints) -> None:
    count, leftmost = len(order), leftmost_leaf(len(order))
    stops[ROOT] = count
    for node in range(ROOT, count):
        start, middle = _first_part(node, count, leftmost), _first_part(2 * node + 1, count, leftmost)
        stop = stops[node]
        stops[2 * node], stops[2 * node + 1] = middle, stop
        if stop - start > 2:
            _select(centres[_longest_axis(centres, order, start, stop)], order, start, middle, stop)


def spatial_order(centres: Floats) -> Ints:
    """The order of rows in which every node splits its share of `centres` across their longest axis."""
    order = np.arange(len(centres), dtype=np.int64)
    _split_all(np.array(centres.T, order="C"), order, np.empty(2 * len(order), np.int64))
    return order
