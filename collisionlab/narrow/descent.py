"""Comparing two shapes by descending both hierarchies. Only pairs of leaves get exact tests.

A node's box turns with its shape. Two boxes are compared along the axes of each, and a pair is dropped only
if its gap exceeds all that rounding could explain: the boxes save work, and never change an answer.
"""

import math

from ..boxes import Floats, Ints
from ..jit import inline, kernel
from .closest import triangle_distance
from .hierarchy import HAS_SOLID, ROOT, leftmost_leaf, magnitude, next_subtree, node_box, part_of
from .parts import RADIUS, RUN, SOLID, Pose, distortion, is_flat, place, placed_part, read_pose
from .predicates import parts_touch, ray_crosses
from .vectors import (
    ROUNDING,
    UNDERFLOW,
    Triangle,
    Vector,
    absolute,
    apply,
    dot,
    length,
    minus,
    plus,
    spread,
    taxicab,
    transposed,
)

Body = tuple[Floats, Floats, Floats]  # parts, nodes, pose
Box = tuple[Vector, Vector]  # centre, half sizes
Relation = tuple[Pose, Pose, float, bool]  # b seen from a, a seen from b, slack, whether their axes differ

STACK_SIZE = 256  # two numbers a pair, and at most one waiting pair for each level of either tree
ANY_DEPTH = 62
APART, SPLIT, COARSE_HIT, PARTS_APART, PARTS_TOUCH = range(5)  # what became of a pair of nodes


@inline
def _seen_from(viewer: Pose, pose: Pose) -> Pose:
    back = transposed(viewer[0])
    columns = transposed(pose[0])
    rows = apply(columns, back[0]), apply(columns, back[1]), apply(columns, back[2])
    return rows, apply(back, minus(pose[1], viewer[1]))


@kernel
def _relate(a: Body, b: Body) -> Relation:
    pose_a, pose_b = read_pose(a[2]), read_pose(b[2])
    sizes = magnitude(a[1]) + magnitude(b[1])
    slack = ROUNDING * (sizes + taxicab(pose_a[1]) + taxicab(pose_b[1])) + UNDERFLOW
    slack += 2 * (distortion(pose_a[0]) + distortion(pose_b[0])) * (sizes + taxicab(minus(pose_a[1], pose_b[1])))
    return _seen_from(pose_a, pose_b), _seen_from(pose_b, pose_a), slack, pose_a[0] != pose_b[0]


@inline
def _gaps(box: Box, other: Box, pose: Pose) -> Vector:
    """The gaps along the axes of `box` to the `other` box, which has `pose` relative to it."""
    return minus(absolute(minus(place(pose, other[0]), box[0])), plus(box[1], spread(pose[0], other[1])))


@inline
def _boxes_apart(box_a: Box, box_b: Box, relation: Relation) -> bool:
    b_from_a, a_from_b, slack, turned = relation
    if not turned:
        between = absolute(minus(plus(box_b[0], b_from_a[1]), box_a[0]))
        return max(minus(between, plus(box_a[1], box_b[1]))) > slack
    return max(_gaps(box_a, box_b, b_from_a)) > slack or max(_gaps(box_b, box_a, a_from_b)) > slack


@inline
def _least_distance(box_a: Box, box_b: Box, relation: Relation) -> float:
    least = 0.0
    for x, y, z in (_gaps(box_a, box_b, relation[0]), _gaps(box_b, box_a, relation[1])):
        least = max(least, length((max(x, 0.0), max(y, 0.0), max(z, 0.0))))
    return least - 2 * relation[2]


@inline
def _push_children(nodes: Floats, node: int, toward: Vector, other: int, side: int, stack: Ints, top: int) -> int:
    """Pair both children with `other`. The nearer one comes off the stack first, to find hits early."""
    left, right = minus(node_box(nodes, 2 * node)[0], toward), minus(node_box(nodes, 2 * node + 1)[0], toward)
    nearer = 2 * node + int(dot(right, right) < dot(left, left))
    stack[top + side], stack[top + 1 - side] = nearer ^ 1, other
    stack[top + 2 + side], stack[top + 3 - side] = nearer, other
    return top + 4


@inline
def _split(
    a: Body, b: Body, i: int, j: int, open_i: bool, open_j: bool, relation: Relation, stack: Ints, top: int
) -> int:
    """Open the larger of the boxes that may be opened."""
    (centre_a, half_a), (centre_b, half_b) = node_box(a[1], i), node_box(b[1], j)
    if open_i and not (open_j and taxicab(half_b) > taxicab(half_a)):
        return _push_children(a[1], i, place(relation[0], centre_b), j, 0, stack, top)
    return _push_children(b[1], j, place(relation[1], centre_a), i, 1, stack, top)


@inline
def _part(body: Body, row: int) -> tuple[Triangle, float]:
    return placed_part(body[0], row, read_pose(body[2])), body[0][row, RADIUS]


@kernel
def rows_touch(a: Body, row_a: int, b: Body, row_b: int) -> bool:
    """The exact test of one part of each shape."""
    (one, radius), (other, other_radius) = _part(a, row_a), _part(b, row_b)
    return parts_touch(one, radius, other, other_radius, is_flat(a[0]))


@kernel
def descend(a: Body, b: Body, max_depth: int, stack: Ints, log: Ints) -> tuple[bool, int]:
    """Whether parts touch, or boxes at `max_depth` do; and how many pairs of nodes were visited.

    With an empty `log` it ends at the first hit. Otherwise it visits every pair that survives, and writes
    node, node and outcome for as many as fit.
    """
    relation, count_a, count_b = _relate(a, b), len(a[0]), len(b[0])
    leftmost_a, leftmost_b, too_deep = leftmost_leaf(count_a), leftmost_leaf(count_b), 1 << max_depth
    stack[0], stack[1] = ROOT, ROOT
    top, visits, hit = 2, 0, False
    while top and not (hit and len(log) == 0):
        top -= 2
        i, j = stack[top], stack[top + 1]
        open_i, open_j = i < min(count_a, too_deep), j < min(count_b, too_deep)
        if _boxes_apart(node_box(a[1], i), node_box(b[1], j), relation):
            outcome = APART
        elif open_i or open_j:
            outcome, top = SPLIT, _split(a, b, i, j, open_i, open_j, relation, stack, top)
        elif max(i, j) >= too_deep:
            outcome, hit = COARSE_HIT, True
        elif rows_touch(a, part_of(i, count_a, leftmost_a), b, part_of(j, count_b, leftmost_b)):
            outcome, hit = PARTS_TOUCH, True
        else:
            outcome = PARTS_APART
        if 3 * visits < len(log):
            log[3 * visits], log[3 * visits + 1], log[3 * visits + 2] = i, j, outcome
        visits += 1
    return hit, visits


@kernel
def _covers(body: Body, point: Vector) -> bool:
    """Whether a solid of the shape surrounds a point: a ray from it crosses an odd number of its parts."""
    parts, nodes, pose = body[0], body[1], read_pose(body[2])
    count, leftmost = len(parts), leftmost_leaf(len(parts))
    slack = ROUNDING * (magnitude(nodes) + taxicab(pose[1])) + UNDERFLOW
    node, solid, inside = ROOT, -1, False
    while node:
        centre, half = node_box(nodes, node)
        ahead, reach = minus(place(pose, centre), point), plus(spread(pose[0], half), (slack, slack, slack))
        on_ray = ahead[0] >= -reach[0] and abs(ahead[1]) <= reach[1] and abs(ahead[2]) <= reach[2]
        if node == ROOT and ahead[0] > reach[0]:
            return False
        if on_ray and node < count:
            node *= 2
            continue
        row = part_of(node, count, leftmost)
        if on_ray and parts[row, SOLID] >= 0:
            if row - int(parts[row, SOLID]) != solid:  # leaves come in order, so the last solid is complete
                if inside:
                    return True
                solid = row - int(parts[row, SOLID])
            inside ^= ray_crosses(point, placed_part(parts, row, pose), is_flat(parts))
        node = next_subtree(node)
    return inside


@kernel
def swallows(a: Body, b: Body) -> bool:
    """Whether a solid of `a` holds a run of `b`. If no parts touch, one corner speaks for its whole run."""
    row = 0
    while a[1][0, HAS_SOLID] and row < len(b[0]):
        if _covers(a, _part(b, row)[0][0]):
            return True
        row += int(b[0][row, RUN])
    return False


@kernel
def bodies_touch(a: Body, b: Body, max_depth: int, stack: Ints) -> bool:
    hit, visits = descend(a, b, max_depth, stack, stack[:0])
    if hit or visits == 1:  # a lone visit: the roots are apart, or are single parts and so no solids
        return hit
    return swallows(a, b) or swallows(b, a)


@kernel
def closest_parts(a: Body, b: Body, stack: Ints) -> float:
    """The distance of shapes that do not touch. Boxes farther apart than the best so far are dropped."""
    relation, count_a, count_b = _relate(a, b), len(a[0]), len(b[0])
    leftmost_a, leftmost_b = leftmost_leaf(count_a), leftmost_leaf(count_b)
    stack[0], stack[1] = ROOT, ROOT
    top, best = 2, math.inf
    while top:
        top -= 2
        i, j = stack[top], stack[top + 1]
        if _least_distance(node_box(a[1], i), node_box(b[1], j), relation) >= best:
            continue
        if i < count_a or j < count_b:
            top = _split(a, b, i, j, i < count_a, j < count_b, relation, stack, top)
            continue
        one, radius = _part(a, part_of(i, count_a, leftmost_a))
        other, other_radius = _part(b, part_of(j, count_b, leftmost_b))
        best = min(best, triangle_distance(one, other, is_flat(a[0])) - (radius + other_radius))
    return best
