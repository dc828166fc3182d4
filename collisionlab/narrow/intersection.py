"""Whether two shapes intersect: a descent of both hierarchies, in which only pairs of leaves get exact tests."""

from enum import IntEnum

import numpy as np

from ..arguments import whole_number
from ..boxes import Ints
from ..kernels import kernel
from ..kernels.log import record
from .containment import contains_run
from .hierarchy import ROOT, leftmost_leaf, node_box, part_of
from .node_pairs import (
    NODES,
    PARTS,
    STACK_SIZE,
    Body,
    body_part,
    boxes_apart,
    pop_pair,
    push_pair,
    relative_pose,
    split,
)
from .parts import is_2d
from .predicates import parts_touch
from .shapes import Shape, common_dim

ANY_DEPTH = 62


class Outcome(IntEnum):
    """What became of a pair of nodes. The log holds it with the two nodes."""

    BOXES_APART = 0
    SPLIT = 1
    COARSE_HIT = 2
    PARTS_APART = 3
    PARTS_TOUCH = 4


@kernel
def rows_touch(a: Body, row_a: int, b: Body, row_b: int) -> bool:
    """The exact test of one part of each shape."""
    corners_a, radius_a = body_part(a, row_a)
    corners_b, radius_b = body_part(b, row_b)
    return parts_touch(corners_a, radius_a, corners_b, radius_b, is_2d(a[PARTS]))


# Ericson, Real-Time Collision Detection, 2005, section 6.3.
@kernel
def descend(a: Body, b: Body, max_depth: int, stop_at_hit: bool, stack: Ints, log: Ints | None) -> tuple[bool, int]:
    """Whether parts touch, or boxes at `max_depth` do; and how many pairs of nodes were visited."""
    relative = relative_pose(a, b)
    count_a, count_b = len(a[PARTS]), len(b[PARTS])
    leftmost_a, leftmost_b = leftmost_leaf(count_a), leftmost_leaf(count_b)
    too_deep = 1 << max_depth  # This is the first node of that level.
    visits = 0
    hit = False
    top = push_pair(stack, 0, ROOT, ROOT)
    while top and not (hit and stop_at_hit):
        i, j, top = pop_pair(stack, top)
        may_split_i = i < min(count_a, too_deep)  # It is neither a leaf nor too deep.
        may_split_j = j < min(count_b, too_deep)
        if boxes_apart(node_box(a[NODES], i), node_box(b[NODES], j), relative):
            outcome = Outcome.BOXES_APART
        elif may_split_i or may_split_j:
            outcome = Outcome.SPLIT
            top = split(a, b, i, j, may_split_i, may_split_j, relative, stack, top)
        elif max(i, j) >= too_deep:
            outcome = Outcome.COARSE_HIT
            hit = True
        elif rows_touch(a, part_of(i, count_a, leftmost_a), b, part_of(j, count_b, leftmost_b)):
            outcome = Outcome.PARTS_TOUCH
            hit = True
        else:
            outcome = Outcome.PARTS_APART
        record(log, outcome, (i, j))
        visits += 1
    return hit, visits


@kernel
def bodies_touch(a: Body, b: Body, max_depth: int, stack: Ints) -> bool:
    hit, visits = descend(a, b, max_depth, True, stack, None)
    # After a lone visit, the roots are apart, or are single parts. Neither shape can then lie inside the other.
    if hit or visits == 1:
        return hit
    return contains_run(a, b) or contains_run(b, a)


def bodies(a: Shape, b: Shape) -> tuple[Body, Body]:
    """Two shapes as kernels take them."""
    if not (isinstance(a, Shape) and isinstance(b, Shape) and a.dim == b.dim):
        common_dim(a, b)
    one, other = a.geometry, b.geometry
    return (one.parts, one.nodes, a.pose), (other.parts, other.nodes, b.pose)


def as_depth(max_depth: int | None) -> int:
    return ANY_DEPTH if max_depth is None else min(whole_number("max_depth", max_depth, 0), ANY_DEPTH)


def intersects(a: Shape, b: Shape, max_depth: int | None = None) -> bool:
    """Whether two shapes share a point, decided exactly. Touching counts, and so does lying inside.

    With `max_depth`, boxes that many levels down stand in for the parts in them (0 is one box a shape).
    That coarse answer may be a false positive, but is never a miss.
    """
    one, other = bodies(a, b)
    return bool(bodies_touch(one, other, as_depth(max_depth), np.empty(STACK_SIZE, np.int64)))
