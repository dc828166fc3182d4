"""Which convex pieces of two 3D shapes meet during a straight motion, and how.

The rule is that of 2D (part_impact.py). Seen along the motion, two pieces can only run into each other if their
shadows overlap; shadows that merely touch make a graze. GJK and EPA measure the shadows, and conservative advancement
finds the time: van den Bergen, "Ray Casting against General Convex Objects with Application to Continuous Collision
Detection", 2004.
"""

import math
from typing import NamedTuple, cast

import numpy as np

from ...boxes import Floats, Ints
from ...kernels import inline, kernel
from ..contact import penetration
from ..convex.gjk import ZERO, Difference, gjk
from ..convex.support import Piece, piece_of, posed, support
from ..hierarchy import ROOT, children, is_leaf, leftmost_leaf, node_box, part_of
from ..node_pairs import POSE, Body, pop, push
from ..parts import Pose, place, read_pose
from ..tolerances import ADVANCES, SHORTEST_MOTION, ZERO_WIDTH
from ..vectors import (
    Triangle,
    Vector,
    apply,
    cross,
    dot,
    minus,
    perpendicular,
    plus,
    scaled,
    spread,
    taxicab,
    transposed,
)

Pieces = tuple[Body, Ints, Floats]  # a shape, the rows (start, stop) of each piece, and a hierarchy over those

MISS, GRAZE, FLUSH, BLOCK, OVERLAP = 0.0, 1.0, 2.0, 3.0, 4.0  # FLUSH: a thin piece lies on another at the start

# The columns of a meeting. The pieces touch from ENTER to LEAVE, in lengths along the motion.
KIND, ENTER, LEAVE, PIECE_A, PIECE_B = range(5)
NORMAL, POINT = slice(5, 8), slice(8, 11)
COLUMNS = 11

# numba would compile EPA anew for each constant that is a Python int.
_IN_2D, _IN_3D = cast(tuple[int, int], (np.int64(2), np.int64(3)))


class Path(NamedTuple):
    direction: Vector
    length: float
    slack: float  # a gap up to here is a touch
    sinking: float  # and so is an overlap up to here


@inline
def _shifted(piece: Piece, shift: Vector) -> Piece:
    return posed(piece, Pose(piece.pose.rotation, plus(piece.pose.offset, shift)))


@inline
def _shadow(piece: Piece, screen: Triangle) -> Piece:
    columns = transposed(piece.pose.rotation)
    rotation = apply(columns, screen[0]), apply(columns, screen[1]), ZERO
    return posed(piece, Pose(rotation, apply(screen, piece.pose.offset)))


@kernel
def _shadows(a: Piece, b: Piece, direction: Vector, no_log: Floats) -> tuple[float, Vector]:
    """How deep the shadows overlap, and the side on which b's lies."""
    first = perpendicular(direction)
    screen = first, cross(direction, first), ZERO
    depth, side, _ = penetration(_shadow(a, screen), _shadow(b, screen), _IN_2D, no_log)
    return depth, apply(transposed(screen), side)


@kernel
def _advance(
    a: Piece, b: Piece, direction: Vector, least: float, slack: float, no_log: Floats
) -> tuple[float, Vector, Vector]:
    """The shift along a line at which `a`, coming from afar, first is within `least` of b; the normal and the point.

    Each round moves `a` up to the plane that separates the two, and so never too far.
    """
    radii, normal, point = a.radius + b.radius, direction, ZERO
    shift = dot(minus(support(b, scaled(direction, -1.0)), support(a, direction)), direction) - radii
    for _ in range(ADVANCES):
        cores = gjk(Difference(_shifted(a, scaled(direction, shift)), b), normal, no_log)
        if cores.gap > least + slack:  # any nearer, the direction between the cores is mostly rounding
            normal = cores.normal
        point = plus(cores.point, scaled(normal, a.radius))
        if cores.gap - radii <= least + slack or dot(normal, direction) <= 0:
            break
        shift += (cores.gap - radii - least) / dot(normal, direction)
    return shift, normal, point


@kernel
def _sliding_normal(a: Piece, b: Piece, enter: float, normal: Vector, path: Path, no_log: Floats) -> Vector:
    """Where sharp edges meet, many normals fit. The way out after a tiny push lets `a` slide on, as up a ramp."""
    pushed = _shifted(a, scaled(path.direction, enter + SHORTEST_MOTION * path.slack))
    depth, way_out, _ = penetration(pushed, b, _IN_3D, no_log)
    return way_out if a.radius + b.radius == 0 and depth > path.slack and dot(way_out, path.direction) > 0 else normal


@kernel
def _passage(a: Piece, b: Piece, path: Path, no_log: Floats) -> tuple[float, float, float, Vector, Vector]:
    """Kind, enter, leave, normal and point."""
    direction, length, slack, sinking = path
    depth, normal, start = penetration(a, b, _IN_3D, no_log)
    if depth > sinking:
        return OVERLAP, 0.0, math.inf, normal, start
    overlap, side = _shadows(a, b, direction, no_log) if length > slack else (-math.inf, ZERO)
    if overlap < -slack:
        return MISS, 0.0, 0.0, normal, start
    least, touches = max(-overlap, 0.0), depth >= -slack
    enter, normal, point = _advance(a, b, direction, least, slack, no_log)
    closing = dot(normal, direction)
    if not touches and not 0 < enter <= length + slack / max(closing, math.sqrt(slack / length)):
        return MISS, 0.0, 0.0, normal, start
    if not touches and overlap > sinking:
        return BLOCK, min(enter, length), math.inf, _sliding_normal(a, b, enter, normal, path, no_log), point
    leave = -_advance(a, b, scaled(direction, -1.0), least, slack, no_log)[0]
    if not touches:
        return GRAZE, min(enter, length), leave, side, point
    if overlap <= sinking or closing * length <= slack:
        return GRAZE, 0.0, leave, side, start
    if (leave - enter) * closing <= ZERO_WIDTH * sinking:
        return FLUSH, 0.0, 0.0, normal, start
    if enter + leave > 0:  # most of b lies ahead
        return BLOCK, 0.0, math.inf, _sliding_normal(a, b, enter, normal, path, no_log), start
    return GRAZE, 0.0, 0.0, side, start


@inline
def _piece(pieces: Pieces, number: int) -> Piece:
    body, spans, _ = pieces
    return piece_of(body, spans[number, 0], spans[number, 1])


@kernel
def probe(one: Pieces, other: Pieces, number: int, aside: Vector, path: Path, no_log: Floats) -> Vector:
    """The normal at which the line of a ray, moved aside, enters a piece; zero if it does not."""
    a, b = _shifted(_piece(one, 0), aside), _piece(other, number)
    if _shadows(a, b, path.direction, no_log)[0] <= path.slack:
        return ZERO
    return _advance(a, b, path.direction, 0.0, path.slack, no_log)[1]


@inline
def _placed_aabb(pieces: Pieces, node: int) -> tuple[Vector, Vector]:
    """Its centre and half sizes."""
    box, pose = node_box(pieces[2], node), read_pose(pieces[0][POSE])
    return place(pose, box.centre), spread(pose.rotation, box.half)


@kernel
def _entry(one: Pieces, other: Pieces, i: int, j: int, path: Path, margin: float) -> float:
    """The slab test: how far one node's AABB moves until it meets the other's; infinite if it never does."""
    (centre_a, half_a), (centre_b, half_b) = _placed_aabb(one, i), _placed_aabb(other, j)
    direction, enter, leave = path.direction, 0.0, math.inf
    for axis in range(3):
        offset, half = centre_b[axis] - centre_a[axis], half_a[axis] + half_b[axis] + margin
        if direction[axis] != 0:
            near, far = (offset - half) / direction[axis], (offset + half) / direction[axis]
            enter, leave = max(enter, min(near, far)), min(leave, max(near, far))
        elif abs(offset) > half:
            return math.inf
    return enter if enter <= leave else math.inf


@kernel
def descend(one: Pieces, other: Pieces, path: Path, margin: float, stack: Ints, out: Floats) -> int:
    """Write meetings to `out` while it has room, and return their number. None lies far behind a block."""
    count_a, count_b = len(one[1]), len(other[1])
    travel, found = path.length, 0
    top = push(stack, 0, ROOT, ROOT)
    while top:
        i, j, top = pop(stack, top)
        if _entry(one, other, i, j, path, margin) > travel:
            continue
        leaf_a, leaf_b = is_leaf(i, count_a), is_leaf(j, count_b)
        if not (leaf_a and leaf_b):
            size_a, size_b = taxicab(node_box(one[2], i).half), taxicab(node_box(other[2], j).half)
            if leaf_b or (not leaf_a and size_a > size_b):
                (near_i, far_i), near_j, far_j = children(i), j, j
            else:
                near_i, far_i, (near_j, far_j) = i, i, children(j)
            if _entry(one, other, far_i, far_j, path, margin) < _entry(one, other, near_i, near_j, path, margin):
                near_i, near_j, far_i, far_j = far_i, far_j, near_i, near_j
            top = push(stack, top, far_i, far_j)
            top = push(stack, top, near_i, near_j)
            continue
        i, j = part_of(i, count_a, leftmost_leaf(count_a)), part_of(j, count_b, leftmost_leaf(count_b))
        kind, enter, leave, normal, point = _passage(_piece(one, i), _piece(other, j), path, out[:0])
        if kind >= BLOCK:
            travel = min(travel, enter)
        if kind != MISS and found < len(out):
            for column, value in enumerate((kind, enter, leave, float(i), float(j)) + normal + point):  # noqa: RUF005
                out[found, column] = value
        found += kind != MISS
        if kind == OVERLAP:
            break
    return found
