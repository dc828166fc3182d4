"""A ray's walk down a tree of boxes, nearest box first.

Nothing in a box is met before the box is. So the walk opens the box that the ray enters first, and drops every box
that it enters behind a hit (Kay and Kajiya, "Ray Tracing Complex Scenes", 1986). A moving box is a ray too, if all
the boxes that it could meet grow by its half sizes. So every cast takes this walk.

A tree is a pair of arrays, which linear/trees.py fills. A node is one lane of a group of siblings, and the root is
lane 0 of group 0.

boxes, float64 (groups, 2d, 8)
    The low walls and then the high walls. One wall of all siblings is one row, so that they can be tested together.
    An unused lane holds a box that no ray enters.
links, int64 (groups, 8)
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
from ...kernels.stack import pack, pop, push, unpack, unsigned
from ..tolerances import UNDERFLOW
from ..vectors import Vector, X, Y, Z
from .lanes import LANES, LOWEST_LANE, Lanes, at_most, earlier, later, row_of

Tree = tuple[Floats, Ints]
BoxTest = Callable[[Any, Floats, float], tuple[Lanes, Lanes]]  # `slab_test`, or the test of a turning shape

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
def slab(ray: Slab, walls: Floats) -> tuple[Lanes, Lanes]:
    """Where the ray enters and leaves the space between two parallel walls, for eight boxes at once."""
    enter = (row_of(walls, ray.near) - ray.early_origin) * ray.inverse
    leave = (row_of(walls, ray.far) - ray.late_origin) * ray.inverse
    return enter, leave


@inline
def slab_test(ray: Slabs, walls: Floats, limit: float) -> tuple[Lanes, Lanes]:
    """The stretch of the ray, up to `limit`, that lies in all slabs. It misses if it would leave before it enters."""
    enter_x, leave_x = slab(ray[X], walls)
    enter_y, leave_y = slab(ray[Y], walls)
    enter, leave = later(enter_x, enter_y), earlier(leave_x, leave_y)
    if len(walls) == 6:
        enter_z, leave_z = slab(ray[Z], walls)
        enter, leave = later(enter, enter_z), earlier(leave, leave_z)
    return later(enter, 0.0), earlier(leave, limit)


@inline
def _record_tests(log: Floats | None, walls: Floats, group: int, enter: Lanes, entered: int) -> None:
    if log is not None:
        for lane in range(LANES if len(log) else 0):
            if walls[X, lane] < math.inf:
                entry = enter[lane] if entered >> lane & 1 else math.inf
                record(log, Step.SLAB_TEST, (float(group), float(lane), entry))


@inline
def push_entered(
    tree: Tree, group: int, walk: Walk, bottom: int, test: BoxTest, ray: Any, limit: float, log: Floats | None
) -> int:
    """Push the nodes of a group that the ray enters, the nearest on top. Returns the new top."""
    (stack, entries, nearest_first), walls, top = walk, tree[0][unsigned(group)], bottom
    enter, leave = test(ray, walls, limit)
    entered = at_most(enter, leave)
    _record_tests(log, walls, group, enter, entered)
    while entered:
        lane = LOWEST_LANE[unsigned(entered)]
        entered &= entered - 1
        index, top = top, top + 1
        while nearest_first and index > bottom and entries[unsigned(index - 1)] < enter[lane]:  # An insertion sort.
            push(stack, index, stack[unsigned(index - 1)])
            entries[unsigned(index)] = entries[unsigned(index - 1)]
            index -= 1
        push(stack, index, pack(group, lane))
        entries[unsigned(index)] = enter[lane]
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
