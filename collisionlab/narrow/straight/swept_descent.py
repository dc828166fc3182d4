"""Which parts of two 2D shapes meet during a motion: a descent of both hierarchies with swept AABBs."""

import math

import numpy as np

from ...boxes import Floats, Ints
from ...kernels import inline, kernel
from ..hierarchy import ROOT, children, is_leaf, leftmost_leaf, node_box, part_of
from ..intersection import bodies
from ..node_pairs import STACK_SIZE, Body, pop, push
from ..parts import RADIUS, SOLID, Pose, place, placed_part, read_pose
from ..shapes import Shape
from ..vectors import Vector, X, Y, spread
from .part_impact import BLOCK, MISS, Motion, Part, meeting_point, part_impact

# The columns of a meeting: the passage, where it begins (with b at rest), and the two parts at the start.
KIND, ENTER, LEAVE, SIDE = range(4)
NORMAL, POINT, ENDS_A, ENDS_B = slice(4, 6), slice(6, 8), slice(8, 12), slice(12, 16)
THIN = 16  # 1 if neither part has a radius or bounds a solid
_COLUMNS = 17
_ROOTS = np.array([[ROOT, ROOT]], np.int64)


class TooManyPairsError(Exception):
    """A descent ran out of the patience that its caller gave it."""


@inline
def _placed_aabb(nodes: Floats, node: int, pose: Pose) -> tuple[Vector, Vector]:
    """Its centre and half sizes."""
    box = node_box(nodes, node)
    return place(pose, box.centre), spread(pose.rotation, box.half)


@inline
def leaf_part(parts: Floats, node: int, pose: Pose) -> tuple[Part, bool]:
    """The placed part, and whether it is thin."""
    row = part_of(node, len(parts), leftmost_leaf(len(parts)))
    start, end, _ = placed_part(parts, row, pose)
    radius = parts[row, RADIUS]
    return Part(start[X], start[Y], end[X], end[Y], radius), radius == 0 and parts[row, SOLID] < 0


# A segment against an AABB by separating axes: Ericson, Real-Time Collision Detection, 2005, section 5.3.3.
@inline
def _path_meets_box(ux: float, uy: float, travel: float, x: float, y: float, half_x: float, half_y: float) -> bool:
    """Whether the path from the origin along (ux, uy) meets the AABB around (x, y)."""
    return (
        min(ux * travel, 0.0) - half_x <= x <= max(ux * travel, 0.0) + half_x
        and min(uy * travel, 0.0) - half_y <= y <= max(uy * travel, 0.0) + half_y
        and abs(y * ux - x * uy) <= half_x * abs(uy) + half_y * abs(ux)
    )


@kernel
def _descend(
    one: Body,
    other: Body,
    path: tuple[float, float, float, float, float],
    tolerances: tuple[float, float, float],
    seeds: Ints,
    patience: float,
    stack: Ints,
    out: Floats,
) -> tuple[int, int]:
    """Write the meetings below each pair of nodes in `seeds` to `out`, while it has room. None lies far behind a block.

    Returns their number, and that of the pairs of nodes visited, which stops at `patience`.
    """
    parts_a, nodes_a, matrix_a = one
    parts_b, nodes_b, matrix_b = other
    pose_a, pose_b = read_pose(matrix_a), read_pose(matrix_b)
    ux, uy, length, start, travel = path  # the travel shrinks to the nearest block so far
    slack, margin, margin_y = tolerances
    motion = Motion(ux, uy, length)
    found = visits = top = seed = 0
    while (top or seed < len(seeds)) and visits < patience:
        if not top:
            top = push(stack, top, seeds[seed, 0], seeds[seed, 1])
            seed += 1
        i, j, top = pop(stack, top)
        visits += 1
        centre_a, half_a = _placed_aabb(nodes_a, i, pose_a)
        centre_b, half_b = _placed_aabb(nodes_b, j, pose_b)
        # The boxes meet where the motion meets their Minkowski difference, which is an AABB too.
        x, y = centre_b[X] - centre_a[X], centre_b[Y] - centre_a[Y]
        half_x, half_y = half_a[X] + half_b[X] + margin, half_a[Y] + half_b[Y] + margin_y
        if not _path_meets_box(ux, uy, travel - start, x - start * ux, y - start * uy, half_x, half_y):
            continue
        leaf_a, leaf_b = is_leaf(i, len(parts_a)), is_leaf(j, len(parts_b))
        if not leaf_a and (leaf_b or half_a[X] + half_a[Y] > half_b[X] + half_b[Y]):
            for child in children(i):
                top = push(stack, top, child, j)
            continue
        if not leaf_b:
            for child in children(j):
                top = push(stack, top, i, child)
            continue
        a, thin_a = leaf_part(parts_a, i, pose_a)
        b, thin_b = leaf_part(parts_b, j, pose_b)
        kind, enter, leave, side, normal_x, normal_y = part_impact(a, b, motion, slack)
        if kind == MISS:
            continue
        shift = max(enter, 0.0) * motion.length
        if kind >= BLOCK:
            travel = max(min(travel, shift), start)
        if found < len(out):
            moved = Part(a.x0 + shift * ux, a.y0 + shift * uy, a.x1 + shift * ux, a.y1 + shift * uy, a.radius)
            point = meeting_point(moved, b, slack)
            ends = a.x0, a.y0, a.x1, a.y1, b.x0, b.y0, b.x1, b.y1
            for column, value in enumerate((kind, enter, leave, side, normal_x, normal_y) + point + ends):  # noqa: RUF005
                out[found, column] = value
            out[found, THIN] = thin_a and thin_b
        found += 1
    return found, visits


def _leaves(shape: Shape, rows: Ints) -> Ints:
    """The inverse of `part_of`."""
    count = len(shape.geometry.parts)
    return (rows + leftmost_leaf(count) - count) % count + count


def meetings(
    a: Shape,
    b: Shape,
    motion: Floats,
    slack: float,
    margin: float,
    *,
    margin_y: float | None = None,
    during: tuple[float, float] = (0.0, 1.0),
    among: Ints | None = None,
    patience: float = math.inf,
) -> Floats:
    """One row for each pair of parts that touch as `a` moves, up to the first block, in order of time.

    The search may be confined to the parts that are near `during` a span of time, or to those `among` pairs of rows.
    """
    length = math.hypot(*motion)
    ux, uy = (motion / length).tolist() if length else (1.0, 0.0)
    path = ux, uy, length, during[0] * length, during[1] * length
    tolerances = slack, margin, margin if margin_y is None else margin_y
    seeds = _ROOTS if among is None else np.column_stack([_leaves(a, among[:, 0]), _leaves(b, among[:, 1])])
    stack, out = np.empty(STACK_SIZE, np.int64), np.empty((64, _COLUMNS))
    while True:
        found, visits = _descend(*bodies(a, b), path, tolerances, seeds, float(patience), stack, out)
        if visits >= patience:
            raise TooManyPairsError
        if found <= len(out):
            return out[out[:found, ENTER].argsort(kind="stable")]
        out = np.empty((found, _COLUMNS))
