"""A balanced k-d tree that takes a box for a point with 2d coordinates, and keeps the bounds of each node.

After Bentley, "Multidimensional binary search trees used for associative searching" (1975). Median splits make it
indifferent to knots and outliers, and splitting by either corner parts long boxes from short ones.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels import allocating_kernel, inline, kernel

LEAF_SIZE = 8


class Tree(NamedTuple):
    """Node k has the children 2k + 1 and 2k + 2."""

    boxes: NDArray[np.float64]  # They are in the order of the leaves.
    rows: NDArray[np.int64]  # This is each box's row in the frame.
    bounds: NDArray[np.float64]  # This is the box around each node.
    spans: NDArray[np.int64]  # These are each node's first box, and the one after its last.


def build(boxes: NDArray[np.float64], rows: NDArray[np.int64]) -> Tree:
    nodes = (2 << (len(boxes) // LEAF_SIZE).bit_length()) - 1
    tree = Tree(boxes.copy(), rows.astype(np.int64), np.empty((nodes, boxes.shape[1])), np.zeros((nodes, 2), np.int64))
    tree.spans[0, 1] = len(boxes)
    _split_all(tree)
    return tree


@inline
def _select(boxes: Any, rows: Any, column: int, first: int, last: int, middle: int) -> None:
    """Quickselect: leave no larger value of the column before `middle`, and no smaller one after it."""
    while first < last:
        # The pivot is taken off centre, because a symmetric scene has an extreme value in the middle.
        pivot = boxes[first + (last - first) * 618 // 1000, column]
        i, j = first, last
        while i <= j:
            while boxes[i, column] < pivot:
                i += 1
            while boxes[j, column] > pivot:
                j -= 1
            if i <= j:
                rows[i], rows[j] = rows[j], rows[i]
                for k in range(boxes.shape[1]):
                    boxes[i, k], boxes[j, k] = boxes[j, k], boxes[i, k]
                i += 1
                j -= 1
        if j < middle:
            first = i
        if middle < i:
            last = j


@allocating_kernel
def _split_all(tree: Tree) -> None:
    boxes, rows, bounds, spans = tree
    dim = boxes.shape[1] // 2
    spread, mean = np.empty(2 * dim), np.empty(2 * dim)
    for node in range(len(spans)):
        start, end = spans[node, 0], spans[node, 1]
        if start == end:
            continue
        widest = 1e-300
        for k in range(2 * dim):
            least, most, total = np.inf, -np.inf, 0.0
            for i in range(start, end):
                least = min(least, boxes[i, k])
                most = max(most, boxes[i, k])
                total += boxes[i, k]
            bounds[node, k] = least if k < dim else most
            spread[k] = most - least
            mean[k] = total / (end - start)
            widest = max(widest, spread[k])
        if end - start > LEAF_SIZE:
            # Split by the column with the widest spread. It is measured in boxes' sides, so slivers part crosswise.
            column, best = 0, 0.0
            for k in range(2 * dim):
                side = mean[dim + k % dim] - mean[k % dim]
                score = spread[k] / (side + widest / (end - start))
                if spread[k] < side:  # The halves would overlap, so this column is the last resort.
                    score *= 1e-30
                if score > best:
                    column, best = k, score
            middle = (start + end) // 2
            _select(boxes, rows, column, start, end - 1, middle)
            spans[2 * node + 1, 0], spans[2 * node + 1, 1] = start, middle
            spans[2 * node + 2, 0], spans[2 * node + 2, 1] = middle, end


@inline
def _apart(a: Any, i: int, b: Any, j: int) -> bool:
    dim = a.shape[1] // 2
    gap = False
    for k in range(dim):
        gap |= (a[i, k] > b[j, dim + k]) | (b[j, k] > a[i, dim + k])
    return gap


@kernel
def search(queries: Tree, tree: Tree, same: bool, category: Any, mask: Any, keys: Any, count: int, limit: int) -> int:
    """Add the pairs between two trees, or within the `same` one, to `count`, and to `keys` while there is room."""
    for query in range(len(queries.rows)):
        i = queries.rows[query]
        first = query + 1 if same else 0
        node = 0
        while count <= limit:
            start, end = tree.spans[node, 0], tree.spans[node, 1]
            if end > first and not _apart(queries.boxes, query, tree.bounds, node):
                if end - start > LEAF_SIZE:
                    node = 2 * node + 1
                    continue
                for place in range(max(start, first), end):
                    j = tree.rows[place]
                    if _apart(queries.boxes, query, tree.boxes, place):
                        continue
                    if category[i] & mask[j] and category[j] & mask[i]:
                        if count < len(keys):
                            keys[count] = min(i, j) << 32 | max(i, j)
                        count += 1
            while node and node % 2 == 0:  # Climb until there is a right sibling.
                node = (node - 1) // 2
            if node == 0:
                break
            node += 1
    return count
