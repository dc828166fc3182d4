"""Which parts of two 2D shapes meet during a motion: a descent of both hierarchies with swept boxes."""

import numpy as np
from numpy.typing import NDArray

from ..boxes import Floats, Ints
from ..jit import inline, kernel
from .descent import STACK_SIZE, Body, swallows
from .hierarchy import ROOT, leftmost_leaf, node_box, part_of
from .parts import RADIUS, Pose, new_parts, place, placed_part, read_pose
from .passing import BLOCK, MISS, Motion, Part, meeting_point, pass_by
from .queries import bodies
from .shapes import UNPLACED, Shape
from .vectors import Vector, spread

# The columns of a meeting: the passage, where it begins (with b at rest), and the two parts at the start.
KIND, ENTER, LEAVE, SIDE = range(4)
NORMAL, POINT, ENDS_A, ENDS_B = slice(4, 6), slice(6, 8), slice(8, 12), slice(12, 16)
_COLUMNS = 16


@inline
def _placed_box(nodes: Floats, node: int, pose: Pose) -> tuple[Vector, Vector]:
    centre, half = node_box(nodes, node)
    return place(pose, centre), spread(pose[0], half)


@inline
def _leaf(parts: Floats, node: int, pose: Pose) -> Part:
    row = part_of(node, len(parts), leftmost_leaf(len(parts)))
    start, end, _ = placed_part(parts, row, pose)
    return start[0], start[1], end[0], end[1], parts[row, RADIUS]


@kernel
def _descend(one: Body, other: Body, motion: Motion, slack: float, margin: float, stack: Ints, out: Floats) -> int:
    """Write meetings to `out` while it has room, and return their number. None lies far behind a block."""
    (parts_a, nodes_a, pose_a), (parts_b, nodes_b, pose_b) = one, other
    ux, uy, travel = motion
    placement_a, placement_b = read_pose(pose_a), read_pose(pose_b)
    stack[0, 0], stack[0, 1] = ROOT, ROOT
    waiting, found = 1, 0
    while waiting:
        waiting -= 1
        i, j = stack[waiting, 0], stack[waiting, 1]
        centre_a, half_a = _placed_box(nodes_a, i, placement_a)
        centre_b, half_b = _placed_box(nodes_b, j, placement_b)
        x, y = centre_b[0] - centre_a[0], centre_b[1] - centre_a[1]
        reach_x, reach_y = half_a[0] + half_b[0] + margin, half_a[1] + half_b[1] + margin
        if (
            not min(ux * travel, 0.0) - reach_x <= x <= max(ux * travel, 0.0) + reach_x
            or not min(uy * travel, 0.0) - reach_y <= y <= max(uy * travel, 0.0) + reach_y
            or abs(y * ux - x * uy) > reach_x * abs(uy) + reach_y * abs(ux)
        ):
            continue
        inner_a, inner_b = i < len(parts_a), j < len(parts_b)
        if inner_a or inner_b:
            split_a = inner_a and (not inner_b or half_a[0] + half_a[1] > half_b[0] + half_b[1])
            for child in range(2):
                stack[waiting, 0], stack[waiting, 1] = (2 * i + child, j) if split_a else (i, 2 * j + child)
                waiting += 1
            continue
        a, b = _leaf(parts_a, i, placement_a), _leaf(parts_b, j, placement_b)
        passage = pass_by(a, b, motion, slack)
        if passage[KIND] == MISS:
            continue
        shift = max(passage[ENTER], 0.0) * motion[2]
        if passage[KIND] >= BLOCK:
            travel = min(travel, shift)
        if found < len(out):
            moved = a[0] + shift * ux, a[1] + shift * uy, a[2] + shift * ux, a[3] + shift * uy, a[4]
            row = passage + meeting_point(moved, b, passage[4], passage[5], slack) + a[:4] + b[:4]
            for column in range(_COLUMNS):
                out[found, column] = row[column]
        found += 1
    return found


def meetings(a: Shape, b: Shape, motion: Motion, slack: float, margin: float) -> Floats:
    """One row for each pair of parts that touch as `a` moves, up to the first block, in order of time."""
    stack, out = np.empty((STACK_SIZE // 2, 2), np.int64), np.empty((64, _COLUMNS))
    while (found := _descend(*bodies(a, b), motion, slack, margin, stack, out)) > len(out):
        out = np.empty((found, _COLUMNS))
    return out[out[:found, ENTER].argsort(kind="stable")]


@kernel
def _contains(body: Body, points: Body, inside: NDArray[np.bool_]) -> None:
    for k in range(len(inside)):
        inside[k] = swallows(body, (points[0][k : k + 1], points[1], points[2]))


def contains(shape: Shape, points: Floats) -> NDArray[np.bool_]:
    """Whether each point lies inside a polygon of the shape. One on an edge may count either way."""
    body, inside = bodies(shape, shape)[0], np.zeros(len(points), np.bool_)
    if len(points):
        parts = new_parts(points[:, None].repeat(2, axis=1), connected=False)
        _contains(body, (parts, body[1], UNPLACED[2]), inside)
    return inside
