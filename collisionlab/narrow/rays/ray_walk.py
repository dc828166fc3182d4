"""A ray's walk down a tree of boxes, nearest box first.

Nothing in a box is met before the box is. So the walk opens the box that the ray enters first, and drops every box
that it enters behind a hit (Kay and Kajiya, "Ray Tracing Complex Scenes", 1986). A moving box is a ray too, if all
the boxes that it could meet grow by its half sizes. So every cast takes this walk.

A tree is a pair of arrays, which linear/trees.py fills. A node is one lane of a group of siblings, and the root is
lane 0 of group 0.

boxes, float64 (groups, 2d, lanes)
    The low walls and then the high walls. One wall of all siblings is one row, so that they can be tested together.
links, int64 (groups, lanes)
    The group of a node's children. A leaf holds `~item` instead, which is negative.
"""

import math
from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ...boxes import Floats, Ints
from ...kernels import inline
from ...kernels.log import record
from ...kernels.stack import pack, pop, push, push_if, unpack, unsigned
from ..tolerances import UNDERFLOW
from ..vectors import Vector, X, Y, Z

Tree = tuple[Floats, Ints]
BoxTest = Callable[[Any, Floats, int, float], tuple[float, float]]  # `slab_test`, or the test of a turning shape

STACK_SIZE = 512  # Three walks may be nested, and each keeps up to seven nodes waiting on every level.
DONE = -1


class Step(IntEnum):
    """The steps in the log of a walk. Their values are a node's group, its lane, and a distance along the ray."""

    START = 0
    SLAB_TEST = 1  # The distance is infinite if the ray does not enter the node.
    OPEN = 2
    DROP = 3
    EXACT_TEST = 4  # Its values are the object, the object that is hit so far, and the distance of that hit.


class Walk(NamedTuple):
    """The nodes that wait. A walk that starts within another goes on above it, on the same stack."""

    stack: Ints
    entries: Floats  # where the ray enters each node on the stack
    nearest_first: bool  # False shows what the order is worth


class Slab(NamedTuple):
    """A ray along one axis, as the slab test takes it. Shifting its origin each way grows every box."""

    near: np.uint64  # the row of the wall that it meets first
    far: np.uint64
    early_origin: float
    late_origin: float
    inverse: float  # 1 / direction


Slabs = tuple[Slab, Slab, Slab]


@inline
def _slab_of(origin: Vector, direction: Vector, half: Vector, axis: int, dim: int) -> Slab:
    # The inverse stays finite, because 0 times infinity is NaN.
    inverse = 1 / (direction[axis] if abs(direction[axis]) > UNDERFLOW else UNDERFLOW)
    near, shift = dim * (inverse < 0), math.copysign(half[axis], inverse)
    return Slab(unsigned(axis + near), unsigned(axis + dim - near), origin[axis] + shift, origin[axis] - shift, inverse)


@inline
def slabs_of(origin: Vector, direction: Vector, half: Vector, dim: int) -> Slabs:
    """The ray of a box with these half sizes."""
    x, y = _slab_of(origin, direction, half, X, dim), _slab_of(origin, direction, half, Y, dim)
    return x, y, _slab_of(origin, direction, half, Z, dim)


@inline
def slab(ray: Slab, walls: Floats, box: int) -> tuple[float, float]:
    """Where the ray enters and leaves the space between two parallel walls of a box."""
    enter = (walls[ray.near, box] - ray.early_origin) * ray.inverse
    leave = (walls[ray.far, box] - ray.late_origin) * ray.inverse
    return enter, leave


@inline
def slab_test(ray: Slabs, walls: Floats, box: int, limit: float) -> tuple[float, float]:
    """The stretch of the ray, up to `limit`, that lies in all slabs. It misses if it would leave before it enters."""
    enter_x, leave_x = slab(ray[X], walls, box)
    enter_y, leave_y = slab(ray[Y], walls, box)
    enter, leave = max(enter_x, enter_y, 0.0), min(leave_x, leave_y, limit)
    if len(walls) == 6:
        enter_z, leave_z = slab(ray[Z], walls, box)
        enter, leave = max(enter, enter_z), min(leave, leave_z)
    return enter, leave


@inline
def _nearest_on_top(walk: Walk, bottom: int, top: int) -> None:
    """An insertion sort, since there are seldom more than three."""
    stack, entries, _ = walk
    for index in range(bottom + 1, top):
        node, entry = stack[unsigned(index)], entries[unsigned(index)]
        while index > bottom and entries[unsigned(index - 1)] < entry:
            push(stack, index, stack[unsigned(index - 1)])
            entries[unsigned(index)] = entries[unsigned(index - 1)]
            index -= 1
        stack[unsigned(index)], entries[unsigned(index)] = node, entry


@inline
def push_entered(
    tree: Tree, group: int, walk: Walk, top: int, test: BoxTest, ray: Any, limit: float, log: Floats | None
) -> int:
    """Push the nodes of a group that the ray enters, the nearest on top. Returns the new top."""
    walls, bottom = tree[0][unsigned(group)], top
    for lane in range(walls.shape[1] if group else 1):
        enter, leave = test(ray, walls, unsigned(lane), limit)
        record(log, Step.SLAB_TEST, (float(group), float(lane), enter if enter <= leave else math.inf))
        walk.entries[unsigned(top)] = enter
        top = push_if(walk.stack, top, pack(group, lane), enter <= leave)
    if walk.nearest_first:
        _nearest_on_top(walk, bottom, top)
    return top


@inline
def walk_tree(
    tree: Tree, walk: Walk, bottom: int, top: int, test: BoxTest, ray: Any, limit: float, log: Floats | None
) -> tuple[int, int]:
    """Walk on to the next leaf that the ray enters within `limit`. Returns the new top, and the leaf's item or DONE."""
    _, links = tree
    while top > bottom:
        top, node = pop(walk.stack, top)
        group, lane = unpack(node)
        entry, link = walk.entries[unsigned(top)], links[unsigned(group), unsigned(lane)]
        if entry > limit:  # A hit has shortened the ray while this node waited.
            record(log, Step.DROP, (float(group), float(lane), entry))
        elif link < 0:
            return top, ~link
        else:
            record(log, Step.OPEN, (float(group), float(lane), entry))
            top = push_entered(tree, link, walk, top, test, ray, limit, log)
    return top, DONE
