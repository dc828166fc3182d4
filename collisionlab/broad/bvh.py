"""A bounding-box hierarchy: neighbours share a box, those boxes share a box, and so on up to one root.

Objects are sorted along a Morton curve and packed into full nodes, so the tree needs no pointers to repair.
When objects move, the boxes are refitted around the same groups. The groups slowly stop being neighbours, and
the tree is rebuilt once its swollen boxes have cost about as much as a new tree.
"""

from typing import NamedTuple

import numpy as np

from ..arguments import whole_number
from ..boxes import Floats, Ints
from ..jit import direct_kernel, inline, kernel
from .common import (
    BOX_TESTS,
    NODE_VISITS,
    NONE,
    REFITS,
    Found,
    Objects,
    copy_box,
    load,
    report,
    too_many,
    touches,
    unsigned,
)
from .log import Step, record
from .morton import morton_order
from .parts import Part, PartedIndex
from .sampling import typical

REBUILD_COST = 0.5  # a new tree, in units of one frame's search of a fresh tree


class Tree(NamedTuple):
    """Entries 0 to n - 1 are the objects in Morton order. Leaves follow, then each level above; the root is last."""

    boxes: Floats  # (entries, 2d)
    rows: Ints  # (n,) each object's row in the part
    children: Ints  # entry n + k has the children children[k] to children[k + 1]


@inline
def _children(tree: Tree, node: int) -> tuple[int, int]:
    return tree.children[unsigned(node - len(tree.rows))], tree.children[unsigned(node - len(tree.rows) + 1)]


@direct_kernel
def refit(tree: Tree, ids: Ints, boxes: Floats, sizes: Floats) -> None:
    """Wrap each node around its children, from the bottom up, and note the sum of its sides."""
    count, dim = len(tree.rows), boxes.shape[1] // 2
    for entry in range(count):
        copy_box(boxes, ids[tree.rows[entry]], tree.boxes, entry)
    for node in range(count, len(tree.boxes)):
        first, stop = _children(tree, node)
        sizes[node - count] = 0.0
        for axis in range(dim):
            low, high = np.inf, -np.inf
            for child in range(first, stop):
                box = tree.boxes[unsigned(child)]
                low, high = min(low, box[axis]), max(high, box[unsigned(dim + axis)])
            tree.boxes[node, axis], tree.boxes[node, dim + axis] = low, high
            sizes[node - count] += high - low


@kernel
def _growth(sizes: Floats, fresh_sizes: Floats, floor: float) -> float:
    """How much a node has grown on average; `floor` keeps tiny nodes from dominating."""
    total = 0.0
    for node in range(len(sizes)):
        total += (sizes[node] - fresh_sizes[node]) / (fresh_sizes[node] + floor)
    return max(total / len(sizes), 0.0)


@direct_kernel
def descend_together(tree: Tree, ids: Ints, stack: Ints, objects: Objects, found: Found, log: Ints | None) -> None:
    """Join the tree with itself. The stack holds pairs of nodes of one level whose boxes touch."""
    count, boxes = len(tree.rows), tree.boxes
    stack[0, 0] = stack[0, 1] = len(boxes) - 1
    waiting, tests, visits = 1, 0, 0
    while waiting and not too_many(found):
        waiting -= 1
        a, b = stack[waiting, 0], stack[waiting, 1]
        (first_a, stop_a), (first_b, stop_b) = _children(tree, a), _children(tree, b)
        at_leaves, top = first_a < count, waiting
        for child in range(first_a, stop_a):
            box = load(boxes, child)
            if a == b:
                first_b = child + at_leaves  # a node meets itself, an object does not
            else:
                visits += 1
                if at_leaves:
                    record(log, Step.VISIT, ids[tree.rows[child]], b)
                else:
                    record(log, Step.VISIT_PAIR, child, b)
                if not touches(box, boxes, b):
                    continue
            for other in range(first_b, stop_b):
                if at_leaves:
                    record(log, Step.TEST, ids[tree.rows[child]], ids[tree.rows[other]])
                else:
                    record(log, Step.VISIT_PAIR, child, other)
                # Write always, keep only on a hit: no branch for the processor to guess.
                stack[unsigned(top), 0], stack[unsigned(top), 1] = child, other
                top += touches(box, boxes, other)
            if at_leaves:
                tests += stop_b - first_b
            else:
                visits += stop_b - first_b
        if at_leaves:
            for hit in range(waiting, top):
                report(objects, found, ids[tree.rows[stack[hit, 0]]], ids[tree.rows[stack[hit, 1]]])
        else:
            waiting = top
    found.tally[BOX_TESTS] += tests
    found.tally[NODE_VISITS] += visits


@direct_kernel
def descend(
    seekers: Ints, tree: Tree, ids: Ints, stack: Ints, objects: Objects, found: Found, log: Ints | None
) -> None:
    """Take each seeker down every branch whose box it touches."""
    count, root = len(tree.rows), len(tree.boxes) - 1
    for i in seekers:
        box, tests, visits = load(objects.boxes, i), 0, 1
        record(log, Step.VISIT, i, root)
        stack[0, 0], waiting = root, int(touches(box, tree.boxes, root))
        while waiting:
            waiting -= 1
            first, stop = _children(tree, stack[waiting, 0])
            if first >= count:
                visits += stop - first
                for child in range(first, stop):
                    record(log, Step.VISIT, i, child)
                    stack[unsigned(waiting), 0] = child
                    waiting += touches(box, tree.boxes, child)
                continue
            tests += stop - first
            for entry in range(first, stop):
                record(log, Step.TEST, i, ids[tree.rows[entry]])
                if touches(box, tree.boxes, entry) and ids[tree.rows[entry]] != NONE:
                    report(objects, found, i, ids[tree.rows[entry]])
        found.tally[BOX_TESTS] += tests
        found.tally[NODE_VISITS] += visits
        if too_many(found):
            return


class TreePart(Part):
    """`levels` holds the first entry of the objects, of the leaves and of each level above, then the end."""

    def __init__(self, boxes: Floats, ids: Ints, fanout: int, leaf_size: int, patience: float) -> None:
        self.ids, self.levels, self._patience = ids, [0, len(ids)], patience
        children: list[Ints] = []
        while not children or len(children[-1]) > 1:
            children.append(np.arange(self.levels[-2], self.levels[-1], fanout if children else leaf_size))
            self.levels.append(self.levels[-1] + len(children[-1]))
        entries = self.levels[-1]
        self.tree = Tree(
            np.empty((entries, boxes.shape[1])), morton_order(boxes, ids), np.concatenate([*children, [entries - 1]])
        )
        self._stack = np.empty((len(children) * fanout**2 + leaf_size**2 + 1, 2), np.int64)
        self._fresh_sizes, self._sizes = np.empty((2, entries - len(ids)))
        refit(self.tree, ids, boxes, self._fresh_sizes)
        self._floor = typical(self._fresh_sizes) or 1e-100
        self.growth = self._wasted = 0.0

    def follow(self, boxes: Floats, tally: Ints) -> bool:
        refit(self.tree, self.ids, boxes, self._sizes)
        tally[REFITS] += len(self._sizes)
        self.growth = _growth(self._sizes, self._fresh_sizes, self._floor)
        # A search costs about as much more as the nodes' areas or volumes have grown.
        self._wasted += self.growth * boxes.shape[1]
        return self._wasted <= self._patience

    def join(self, objects: Objects, found: Found, log: Ints | None) -> None:
        descend_together(self.tree, self.ids, self._stack, objects, found, log)

    def probe(self, seekers: Ints, objects: Objects, found: Found, log: Ints | None) -> None:
        descend(seekers, self.tree, self.ids, self._stack, objects, found, log)


class Hierarchy(PartedIndex):
    """A bounding-box hierarchy, with separate trees for active and for passive objects.

    fanout: children of a node; 2 gives a binary tree.
    leaf_size: objects in a leaf.
    """

    name = "bvh"

    def _configure(self, fanout: int = 8, leaf_size: int = 8) -> None:
        self._fanout = whole_number("fanout", fanout, 2, 1024)
        self._leaf_size = whole_number("leaf_size", leaf_size, 1, 1024)
        self._patience = REBUILD_COST

    def _new_part(self, boxes: Floats, ids: Ints) -> Part:
        return TreePart(boxes, ids, self._fanout, self._leaf_size, self._patience)
