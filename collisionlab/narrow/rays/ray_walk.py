"""A ray's walk to its earliest touches: down the trees over the objects, and then down each shape's own hierarchy.

Nothing in a box is met before the box is. So the walk opens the box that the ray enters first, and drops every box
that it enters behind a touch (Kay and Kajiya, "Ray Tracing Complex Scenes", 1986).
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...boxes import Floats, Ints
from ...kernels import inline, kernel
from ..containment import solid_around
from ..hierarchy import HAS_SOLID, ROOT, children, is_leaf, leftmost_leaf, magnitude, part_of
from ..node_pairs import Body
from ..parts import RADIUS, SOLID, distortion, is_2d, placed_part, read_pose
from ..pool import BOX, Tables, body_of, is_axis_aligned
from ..tolerances import (
    CAST_PADDING,
    GREATEST_RAY_SCALE,
    GREATEST_SLACK,
    IMPACT_SLACK,
    SAME_PLACE,
    SHORTEST_MOTION,
    SINKING,
    UNDERFLOW,
)
from ..vectors import Vector, X, Y, Z, absolute, apply, minus, taxicab, transposed
from .ray_touches import (
    ALL_SIDES,
    FACE,
    INSIDE,
    REACH,
    STARTS_NEAR,
    UNSURE,
    ZERO,
    Ray,
    Target,
    note,
    touch_flat,
    touch_round,
)

Tree = tuple[Floats, Ints, Ints, Ints, Floats]  # the arrays of a broad-phase Tree, whose root is node 0

# A log's rows: the step, the node or the object's place in the tree, where the ray enters it, and its reach.
NODE_TEST, BOX_TEST, OPEN, DROP_NODE, EXACT_TEST = range(5)
LOG_COLUMNS = 5  # row 0 counts the steps of each kind


class Walk(NamedTuple):
    """What a walk reads, and the space that it writes to."""

    tables: Tables
    items: Ints  # the pool's row for each id in the trees
    bits: NDArray[np.uint64]  # for each such id, its category first
    parts: Floats  # room for those of a box
    nodes: Floats
    stack: Ints
    entries: Floats  # where the ray enters each box on the stack
    touches: Floats
    log: Floats  # no rows if nobody watches
    nearest_first: bool  # False shows what the order is worth


class Slab(NamedTuple):
    """A ray along one axis, as the slab test takes it. Shifting its origin each way grows every box by a margin."""

    near: np.uint64  # the column of a box that holds the wall which it meets first
    far: np.uint64
    early_origin: float
    late_origin: float
    inverse: float  # 1 / direction


Slabs = tuple[Slab, Slab, Slab]


@inline
def _slab_of(origin: Vector, direction: Vector, margin: float, axis: int, dim: int) -> Slab:
    inverse = 1 / (direction[axis] if abs(direction[axis]) > UNDERFLOW else UNDERFLOW)  # 0 times infinity is NaN
    near, shift = dim * (inverse < 0), math.copysign(margin, inverse)
    return Slab(
        np.uint64(axis + near), np.uint64(axis + dim - near), origin[axis] + shift, origin[axis] - shift, inverse
    )


@inline
def slabs_of(origin: Vector, direction: Vector, margin: float, dim: int) -> Slabs:
    x, y = _slab_of(origin, direction, margin, X, dim), _slab_of(origin, direction, margin, Y, dim)
    return x, y, _slab_of(origin, direction, margin, Z, dim)


@inline
def slab(ray: Slab, box: Floats) -> tuple[float, float]:
    """Where the ray enters and leaves the space between two parallel walls of a box."""
    return (box[ray.near] - ray.early_origin) * ray.inverse, (box[ray.far] - ray.late_origin) * ray.inverse


@inline
def slab_test(ray: Slabs, box: Floats, start: float, stop: float) -> tuple[float, float]:
    """The stretch of the ray that lies in all slabs of a box. It misses if it would leave before it enters."""
    enter_x, leave_x = slab(ray[X], box)
    enter_y, leave_y = slab(ray[Y], box)
    enter, leave = max(enter_x, enter_y, start), min(leave_x, leave_y, stop)
    if len(box) == 6:
        enter_z, leave_z = slab(ray[Z], box)
        enter, leave = max(enter, enter_z), min(leave, leave_z)
    return enter, leave


@inline
def _record(walk: Walk, step: int, which: int, entry: float) -> None:
    log = walk.log
    if len(log):
        log[0, step] += 1
        row = 0
        for counted in log[0]:
            row += int(counted)
        if row < len(log):
            log[row, 0], log[row, 1], log[row, 2], log[row, 3] = step, which, entry, walk.touches[0, REACH]


@inline
def _push_entered(walk: Walk, top: int, ray: Slabs, start: float, boxes: Floats, first: int, stop: int) -> int:
    """Push each row from `first` to `stop` that the ray enters, the nearest on top. Returns the new top."""
    stack, entries, reach, end = walk.stack, walk.entries, walk.touches[0, REACH], top
    for row in range(first, stop):
        enter, leave = slab_test(ray, boxes[np.uint64(row)], start, reach)
        stack[np.uint64(end)], entries[np.uint64(end)] = row, enter
        end += enter <= leave  # written always and kept only then: no branch to mispredict
    for place in range(top + 1, end if walk.nearest_first else top):
        row, entry = stack[place], entries[place]
        while place > top and entries[place - 1] < entry:
            stack[place], entries[place] = stack[place - 1], entries[place - 1]
            place -= 1
        stack[place], entries[place] = row, entry
    return end


@inline
def _record_tests(walk: Walk, step: int, first: int, stop: int, bottom: int, top: int) -> None:
    """Of these rows, those that the ray enters were just pushed."""
    for row in range(first, stop if len(walk.log) else first):
        entry = math.inf
        for place in range(bottom, top):
            entry = walk.entries[place] if walk.stack[place] == row else entry
        _record(walk, step, row, entry)


@inline
def _corners(box: Floats) -> tuple[Vector, Vector]:
    if len(box) == 4:
        return (box[0], box[1], 0.0), (box[2], box[3], 0.0)
    return (box[0], box[1], box[2]), (box[3], box[4], box[5])


@inline
def _slack(ray: Ray, low: Vector, high: Vector, offset: Vector, generous: bool) -> float:
    """Somewhat less than `time_of_impact` counts as touching, or else the most that it ever does. NaN at odd scales."""
    own = IMPACT_SLACK * max(absolute(ray.origin))
    other = IMPACT_SLACK * max(absolute(low) + absolute(high) + absolute(offset))
    size = taxicab(minus(high, low))
    most = GREATEST_SLACK * min(size or math.inf, ray.length or math.inf)
    slack = max(min(own, other), min(max(own, other), most))
    if max(1 / slack, own, other) > GREATEST_RAY_SCALE or 0 < ray.length < SHORTEST_MOTION * slack:
        return math.nan
    return max(SAME_PLACE * slack, min(SINKING * slack, most)) if generous else slack / 2


@inline
def _touch_box(touches: Floats, ray: Ray, target: Target, box: Floats) -> bool:
    """The usual case in short: the ray meets the middle of a box's face. False leaves all else to the box's parts."""
    dim, enter, face, origin, direction = len(box) // 2, 0.0, 0, ray.origin, ray.direction
    for axis in range(dim):
        wall = box[axis + dim * (direction[axis] < 0)]
        if direction[axis] and (wall - origin[axis]) / direction[axis] > enter:
            enter, face = (wall - origin[axis]) / direction[axis], axis
    clear = min(enter, ray.length - enter) * abs(direction[face]) > target.slack
    for axis in range(dim):
        place = origin[axis] + enter * direction[axis]
        clear &= (axis == face) | (min(place - box[axis], box[dim + axis] - place) > target.slack)
    if clear:
        sign = math.copysign(1.0, direction[face])
        note(touches, ray, target, FACE, enter, ALL_SIDES, (sign * (face == X), sign * (face == Y), sign * (face == Z)))
    return clear


@kernel
def _walk_shape(walk: Walk, bottom: int, ray: Ray, item: int, slack: float) -> None:
    """The same walk in a shape's hierarchy. Its boxes turn with the shape, so the ray is turned back instead."""
    body: Body = body_of(walk.tables, item, walk.parts, walk.nodes)
    parts, nodes, pose, head = body[0], body[1], read_pose(body[2]), walk.touches[0]
    back, away = transposed(pose.rotation), minus(ray.origin, pose.offset)
    sizes = magnitude(nodes) + taxicab(away)  # the transpose of an imperfect rotation is not quite its inverse
    margin = 2 * slack + (CAST_PADDING + 4 * distortion(pose.rotation)) * sizes
    slabs = slabs_of(apply(back, away), apply(back, ray.direction), margin, len(body[2]))
    start, leftmost, on_outline = max(ray.passed, 0.0), leftmost_leaf(len(parts)), False
    top = _push_entered(walk, bottom, slabs, start, nodes, ROOT, ROOT + 1)
    may_be_inside = top > bottom and ray.passed < 0 and walk.entries[bottom] == 0 and nodes[0, HAS_SOLID] > 0
    while top > bottom:
        top -= 1
        node = walk.stack[top]
        if walk.entries[top] > head[REACH]:
            continue
        if not is_leaf(node, len(parts)):
            left, right = children(node)
            top = _push_entered(walk, top, slabs, start, nodes, left, right + 1)
            continue
        row = part_of(node, len(parts), leftmost)
        target, corners = Target(item, row, parts[row, SOLID] >= 0, slack), placed_part(parts, row, pose)
        if parts[row, RADIUS] > 0:
            touch_round(walk.touches, ray, target, corners, parts[row, RADIUS])
        else:
            on_outline |= touch_flat(walk.touches, ray, target, corners, is_2d(parts)) == 0 and target.is_solid
    if may_be_inside and not on_outline and solid_around(body, ray.origin, -1) >= 0:
        note(walk.touches, ray, Target(item, 0, True, slack), INSIDE, 0.0, ALL_SIDES, ZERO)


@inline
def _touch_object(walk: Walk, top: int, ray: Ray, item: int, box: Floats, entry: float, generous: bool) -> None:
    spans, poses = walk.tables[0], walk.tables[1]
    low, high = _corners(box)
    slack = _slack(ray, low, high, read_pose(poses[item]).offset, generous)
    walk.touches[0, STARTS_NEAR] += entry == 0
    if math.isnan(slack):
        note(walk.touches, ray, Target(item, 0, False, 0.0), UNSURE, entry, 0, ZERO)
        return
    is_box = spans[item, 0] == BOX and is_axis_aligned(poses[item])
    if not (is_box and _touch_box(walk.touches, ray, Target(item, 0, True, slack), box)):
        _walk_shape(walk, top, ray, item, slack)


@inline
def walk_tree(walk: Walk, tree: Tree, ray: Ray, mask: np.uint64, generous: bool) -> None:
    """Note the ray's earliest touches among the objects of a tree."""
    boxes, below, runs, ids, object_boxes = tree
    slabs, start, head = _padded(ray, boxes[0]), max(ray.passed, 0.0), walk.touches[0]
    top = _push_entered(walk, 0, slabs, start, boxes, 0, 1)
    _record_tests(walk, NODE_TEST, 0, 1, 0, top)
    while top:
        top -= 1
        node, entry, bottom = walk.stack[top], walk.entries[top], top
        if entry > head[REACH]:  # a touch was found while this node waited
            _record(walk, DROP_NODE, node, entry)
            continue
        _record(walk, OPEN, node, entry)
        if below[node, 0] < below[node, 1]:
            top = _push_entered(walk, bottom, slabs, start, boxes, below[node, 0], below[node, 1])
            _record_tests(walk, NODE_TEST, below[node, 0], below[node, 1], bottom, top)
            continue
        end = _push_entered(walk, bottom, slabs, start, object_boxes, runs[node, 0], runs[node, 1])
        _record_tests(walk, BOX_TEST, runs[node, 0], runs[node, 1], bottom, end)
        for waiting in range(end - 1, bottom - 1, -1):  # a leaf's objects, the nearest first too
            place, entry = walk.stack[waiting], walk.entries[waiting]
            if entry <= head[REACH] and (not len(walk.bits) or walk.bits[ids[place], 0] & mask):
                _touch_object(walk, end, ray, walk.items[ids[place]], object_boxes[place], entry, generous)
                _record(walk, EXACT_TEST, place, entry)


@inline
def _padded(ray: Ray, root: Floats) -> Slabs:
    """With the margin of `cast`, which need not grow with a motion that ends far beyond the tree."""
    low, high = _corners(root)
    travel = min(ray.length, taxicab(minus(low, ray.origin)) + taxicab(minus(high, low)))
    return slabs_of(
        ray.origin, ray.direction, CAST_PADDING * (max(absolute(ray.origin)) + travel) + UNDERFLOW, len(root) // 2
    )
