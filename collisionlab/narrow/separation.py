"""The distance between two shapes, and their closest points: a branch-and-bound descent of both hierarchies."""

import math
from typing import NamedTuple

import numpy as np

from ..boxes import Floats, Ints
from ..kernels import inline, kernel
from ..kernels.log import NO_LOG
from .containment import contained_run
from .convex.gjk import Difference, gjk
from .convex.simplex import ZERO
from .convex.support import whole
from .hierarchy import ROOT, children, is_leaf, leftmost_leaf, part_of
from .intersection import ANY_DEPTH, bodies, bodies_touch
from .node_pairs import PARTS, STACK_SIZE, Body, RelativePose, body_part, pop_pair, push_pair, relative_pose
from .parts import RADIUS, Pose, is_2d, own_part, place
from .shapes import Shape
from .slabs import box_of, reach
from .tolerances import UNDERFLOW
from .touching import NO_LABELS, find_touching
from .triangle_distance import crossing_link, shortest_link, to_triangle
from .vectors import Triangle, Vector, apply, dot, length, minus, plus, scaled, taxicab, transposed, unit, unit_scale

Link = tuple[float, Vector, Vector]  # a distance, a point of a, and a point of b

_FEW_PARTS = 8  # Up to so many, the descent is as quick as GJK.
_LARGE = 4  # A part that is so many times the size of a node is worth a test of its own.


class ClosestPoints(NamedTuple):
    """Shapes that intersect have the distance 0.0, and both points are one that lies in both."""

    distance: float
    point_a: Floats
    point_b: Floats


@inline
def _between_surfaces(start: Vector, gap: Vector, radius_a: float, radius_b: float) -> Link:
    """Shorten the link between two cores by their radii."""
    toward = unit(gap)
    on_a, on_b = plus(start, scaled(toward, radius_a)), minus(plus(start, gap), scaled(toward, radius_b))
    return length(gap) - (radius_a + radius_b), on_a, on_b


@inline
def _gap_along(direction: Vector, one: Triangle, other: Triangle) -> float:
    """Between the projections of two triangles on a unit direction. Their distance is never less."""
    return min(apply(other, direction)) - max(apply(one, direction))


@inline
def _between_nearest_corners(one: Triangle, other: Triangle) -> Vector:
    best = minus(other[0], one[0])
    for start in one:
        for end in other:
            step = minus(end, start)
            best = step if dot(step, step) < dot(best, best) else best
    return best


@inline
def _gap_of_nodes(
    slabs_a: Floats, i: int, slabs_b: Floats, j: int, relative: RelativePose, scale: float
) -> tuple[float, float]:
    """The gap between the projections of two nodes on the line through their centres, and that line's scaled length."""
    between = minus(place(relative.b_from_a, box_of(slabs_b, j).centre), box_of(slabs_a, i).centre)
    to_b = scaled(between, scale)
    to_a = apply(relative.a_from_b.rotation, scaled(to_b, -1.0))
    gap, size = dot(between, to_b) - reach(slabs_a, i, to_b) - reach(slabs_b, j, to_a), length(to_b)
    return (gap - UNDERFLOW) / size if size > 0 else -math.inf, size


@kernel
def _gap_to_part(parts: Floats, row: int, slabs: Floats, node: int, pose: Pose) -> float:
    """The same between a node and a part, on the shortest line from the centre. The node has `pose` relative to it."""
    centre, corners = place(pose, box_of(slabs, node).centre), own_part(parts, row)
    toward = unit(to_triangle(centre, corners))
    gap = _gap_along(toward, (centre, centre, centre), corners) - parts[row, RADIUS]
    return gap - reach(slabs, node, apply(transposed(pose.rotation), toward))


@inline
def _push_if_near(stack: Ints, gaps: Floats, top: int, pair: tuple[float, int, int], too_far: float) -> int:
    gaps[top], i, j = pair
    return top if gaps[top] > too_far else push_pair(stack, top, i, j)


# Quinlan, "Efficient Distance Computation between Non-Convex Objects", 1994.
@kernel
def _closest_parts(a: Body, slabs_a: Floats, b: Body, slabs_b: Floats, stack: Ints, gaps: Floats) -> Link:
    """For shapes that do not touch. A pair is dropped once some direction shows a gap above the best so far."""
    relative = relative_pose(a, b)
    scale = unit_scale(relative.slack)  # It keeps the product of a direction and a length in range.
    count_a, count_b = len(a[PARTS]), len(b[PARTS])
    leftmost_a, leftmost_b = leftmost_leaf(count_a), leftmost_leaf(count_b)
    best, best_direction = (math.inf, ZERO, ZERO), ZERO
    gaps[0] = 0.0  # Each pair on the stack has a lower bound on its distance here.
    top = push_pair(stack, 0, ROOT, ROOT)
    while top:
        i, j, top = pop_pair(stack, top)
        too_far = best[0] + 2 * relative.slack
        if gaps[top] > too_far:
            continue
        size_a, size_b = taxicab(box_of(slabs_a, i).half), taxicab(box_of(slabs_b, j).half)
        may_split_i, may_split_j = not is_leaf(i, count_a), not is_leaf(j, count_b)

        # A part as large as a floor, and a small node: the line through their centres said little.
        if not may_split_i and size_a > _LARGE * size_b:
            row = part_of(i, count_a, leftmost_a)
            if _gap_to_part(a[PARTS], row, slabs_b, j, relative.b_from_a) > too_far:
                continue
        elif not may_split_j and size_b > _LARGE * size_a:
            row = part_of(j, count_b, leftmost_b)
            if _gap_to_part(b[PARTS], row, slabs_a, i, relative.a_from_b) > too_far:
                continue

        # Two nodes: split the larger, and take the child with the nearer centre first.
        if may_split_i or may_split_j:
            split_i = may_split_i and not (may_split_j and size_b > size_a)
            (i0, i1), (j0, j1) = (children(i), (j, j)) if split_i else ((i, i), children(j))
            gap0, span0 = _gap_of_nodes(slabs_a, i0, slabs_b, j0, relative, scale)
            gap1, span1 = _gap_of_nodes(slabs_a, i1, slabs_b, j1, relative, scale)
            nearer, farther = (gap0, i0, j0), (gap1, i1, j1)
            if span1 < span0:
                nearer, farther = farther, nearer
            top = _push_if_near(stack, gaps, top, farther, too_far)
            top = _push_if_near(stack, gaps, top, nearer, too_far)
            continue

        # Two parts: try two good guesses before the full test.
        one, radius_a = body_part(a, part_of(i, count_a, leftmost_a))
        other, radius_b = body_part(b, part_of(j, count_b, leftmost_b))
        radii = radius_a + radius_b
        if (
            _gap_along(best_direction, one, other) - radii > too_far
            or _gap_along(unit(_between_nearest_corners(one, other)), one, other) - radii > too_far
        ):
            continue
        start, gap = shortest_link(one, other, is_2d(a[PARTS]))
        if length(gap) - radii < best[0]:
            best, best_direction = _between_surfaces(start, gap, radius_a, radius_b), unit(gap)
    return best


@kernel
def _closest_hulls(a: Body, b: Body, no_log: Floats) -> Link:
    """For convex shapes. The distance is 0 unless GJK finds a gap beyond rounding, and two points that far apart."""
    cores, gap = gjk(Difference(whole(a), whole(b)), (1.0, 0.0, 0.0), no_log), ZERO
    for k in range(cores.simplex.size):
        gap = minus(gap, scaled(cores.simplex.corners[k], cores.simplex.weights[k]))
    radius_a, radius_b, slack = a[PARTS][0, RADIUS], b[PARTS][0, RADIUS], relative_pose(a, b).slack
    if cores.gap - (radius_a + radius_b) > slack and length(gap) - cores.gap <= slack:
        return _between_surfaces(cores.point, gap, radius_a, radius_b)
    return 0.0, ZERO, ZERO


@kernel
def _common_point(a: Body, b: Body, no_labels: Ints, stack: Ints) -> Vector:
    """For shapes that intersect: a corner that lies inside the other, or a point of two parts that touch."""
    found = stack[STACK_SIZE - 2 :]
    if not find_touching(a, b, no_labels, stack, found, 1):
        row = contained_run(a, b)
        corners, _ = body_part(b, row) if row >= 0 else body_part(a, contained_run(b, a))
        return corners[0]
    (corners_a, radius_a), (corners_b, radius_b) = body_part(a, found[0]), body_part(b, found[1])
    start, gap = crossing_link(corners_a, corners_b)
    # Of the line through the link, take the middle of the stretch that is within both radii.
    middle = (max(-radius_a, length(gap) - radius_b) + min(radius_a, length(gap) + radius_b)) / 2
    return plus(start, scaled(unit(gap), middle))


def _link(a: Shape, b: Shape) -> Link | None:
    """None if the shapes intersect."""
    one, other = bodies(a, b)
    if min(len(one[PARTS]), len(other[PARTS])) > _FEW_PARTS and a.geometry.is_convex and b.geometry.is_convex:
        link = _closest_hulls(one, other, NO_LOG)
        if link[0] > 0:
            return link
    stack = np.empty(STACK_SIZE, np.int64)
    if bodies_touch(one, other, ANY_DEPTH, stack):
        return None
    gap, on_a, on_b = _closest_parts(one, a.geometry.slabs, other, b.geometry.slabs, stack, np.empty(STACK_SIZE))
    return max(float(gap), math.ulp(0.0)), on_a, on_b  # Rounding may close a gap that the exact test found.


def distance(a: Shape, b: Shape) -> float:
    """The distance between the closest points of two shapes. It is 0.0 exactly when they intersect."""
    link = _link(a, b)
    return 0.0 if link is None else float(link[0])


def closest_points(a: Shape, b: Shape) -> ClosestPoints:
    """The distance, and a point of each shape at that distance. If they intersect: 0.0, and a common point twice."""
    link = _link(a, b)
    if link is None:
        point = _common_point(*bodies(a, b), NO_LABELS, np.empty(STACK_SIZE, np.int64))
        link = 0.0, point, point
    gap, on_a, on_b = link
    return ClosestPoints(float(gap), np.array(on_a[: a.dim]), np.array(on_b[: a.dim]))
