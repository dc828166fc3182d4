"""The steps of a descent of two hierarchies at once: test a pair of nodes, and split it.

A node's box turns with its shape, so it is an oriented bounding box (OBB). A pair is dropped only if its gap
exceeds all that rounding could explain: the boxes save work, and never change an answer.
"""

from typing import Final, NamedTuple

from ..boxes import Floats, Ints
from ..kernels import inline, kernel
from ..kernels.stack import pack, pop, push, unpack
from .hierarchy import OBB, children, magnitude, node_box
from .parts import RADIUS, Pose, distortion, place, placed_part, read_pose
from .tolerances import ROUNDING, UNDERFLOW
from .vectors import Triangle, Vector, absolute, apply, dot, minus, plus, spread, taxicab, transposed

# A shape as kernels take it. The tuple is a plain one, since numba needs microseconds to recognise a named one.
Body = tuple[Floats, Floats, Floats]
PARTS: Final = 0
NODES: Final = 1
POSE: Final = 2

STACK_SIZE = 256  # two numbers a pair, and at most one waiting pair for each level of either tree


class RelativePose(NamedTuple):
    b_from_a: Pose  # b's pose in a's own coordinates
    a_from_b: Pose
    slack: float  # the most by which rounding can move a box
    turned: bool  # whether the axes of the two differ


@inline
def push_pair(stack: Ints, top: int, i: int, j: int) -> int:
    """Put a pair of nodes on the stack, and return the new top."""
    return push(stack, top, pack(i, j))


@inline
def pop_pair(stack: Ints, top: int) -> tuple[int, int, int]:
    """The latest pair of nodes, and the new top."""
    top, pair = pop(stack, top)
    i, j = unpack(pair)
    return i, j, top


@inline
def body_part(body: Body, row: int) -> tuple[Triangle, float]:
    """The placed corners and the radius of one part."""
    return placed_part(body[PARTS], row, read_pose(body[POSE])), body[PARTS][row, RADIUS]


@inline
def _seen_from(viewer: Pose, pose: Pose) -> Pose:
    inverse = transposed(viewer.rotation)
    columns = transposed(pose.rotation)
    rotation = apply(columns, inverse[0]), apply(columns, inverse[1]), apply(columns, inverse[2])
    return Pose(rotation, apply(inverse, minus(pose.offset, viewer.offset)))


@kernel
def relative_pose(a: Body, b: Body) -> RelativePose:
    pose_a, pose_b = read_pose(a[POSE]), read_pose(b[POSE])
    sizes = magnitude(a[NODES]) + magnitude(b[NODES])
    slack = ROUNDING * (sizes + taxicab(pose_a.offset) + taxicab(pose_b.offset)) + UNDERFLOW
    # The transpose of an imperfect rotation is not quite its inverse.
    imperfection = distortion(pose_a.rotation) + distortion(pose_b.rotation)
    slack += 2 * imperfection * (sizes + taxicab(minus(pose_a.offset, pose_b.offset)))
    turned = pose_a.rotation != pose_b.rotation
    return RelativePose(_seen_from(pose_a, pose_b), _seen_from(pose_b, pose_a), slack, turned)


@inline
def _gaps(box: OBB, other: OBB, pose: Pose) -> Vector:
    """The gaps between the projections of two boxes on the axes of the first. The other has `pose` relative to it."""
    between_centres = absolute(minus(place(pose, other.centre), box.centre))
    return minus(between_centres, plus(box.half, spread(pose.rotation, other.half)))


# Gottschalk, Lin and Manocha, "OBBTree: A Hierarchical Structure for Rapid Interference Detection", 1996.
@inline
def boxes_apart(box_a: OBB, box_b: OBB, relative: RelativePose) -> bool:
    """The separating axis test, on the axes of both boxes.

    In 3D the full test has nine more axes, the cross products of edges. Leaving them out only keeps a pair longer.
    """
    if not relative.turned:  # two AABBs
        between_centres = absolute(minus(plus(box_b.centre, relative.b_from_a.offset), box_a.centre))
        return max(minus(between_centres, plus(box_a.half, box_b.half))) > relative.slack
    if max(_gaps(box_a, box_b, relative.b_from_a)) > relative.slack:
        return True
    return max(_gaps(box_b, box_a, relative.a_from_b)) > relative.slack


@inline
def _nearer_and_farther_child(nodes: Floats, node: int, point: Vector) -> tuple[int, int]:
    left, right = children(node)
    to_left = minus(node_box(nodes, left).centre, point)
    to_right = minus(node_box(nodes, right).centre, point)
    swap = int(dot(to_right, to_right) < dot(to_left, to_left))  # A branch here would be hard to predict.
    return left + swap, right - swap


# Ericson, Real-Time Collision Detection, 2005, section 6.3: the rule "descend larger".
@inline
def split(
    a: Body,
    b: Body,
    i: int,
    j: int,
    may_split_i: bool,
    may_split_j: bool,
    relative: RelativePose,
    stack: Ints,
    top: int,
) -> int:
    """Pair the children of the larger node with the other node. The nearer is popped first, to find hits early."""
    box_a, box_b = node_box(a[NODES], i), node_box(b[NODES], j)
    if may_split_i and not (may_split_j and taxicab(box_b.half) > taxicab(box_a.half)):
        nearer, farther = _nearer_and_farther_child(a[NODES], i, place(relative.b_from_a, box_b.centre))
        top = push_pair(stack, top, farther, j)
        return push_pair(stack, top, nearer, j)
    nearer, farther = _nearer_and_farther_child(b[NODES], j, place(relative.a_from_b, box_a.centre))
    top = push_pair(stack, top, i, farther)
    return push_pair(stack, top, i, nearer)
