"""Whether a point, or a whole shape, lies inside the solids of another shape."""

from ..boxes import Floats
from ..kernels import inline, kernel
from .hierarchy import (
    HAS_SOLID,
    ROOT,
    children,
    first_part,
    is_leaf,
    last_part,
    leftmost_leaf,
    magnitude,
    next_subtree,
    node_box,
)
from .node_pairs import NODES, PARTS, POSE, Body, body_part
from .parts import RUN, SOLID, Pose, is_2d, place, placed_part, read_pose
from .predicates import ray_crosses
from .tolerances import ROUNDING, UNDERFLOW
from .vectors import Vector, X, Y, Z, minus, plus, spread, taxicab


@inline
def _solid_of(parts: Floats, row: int) -> int:
    """The first row of the solid that a part bounds, or -1."""
    return row - int(parts[row, SOLID]) if parts[row, SOLID] >= 0 else -1


@kernel
def _box_from(point: Vector, nodes: Floats, node: int, pose: Pose, slack: float) -> tuple[bool, bool]:
    """Whether the ray from a point toward +x may meet a node's box, and whether it may start in that box."""
    box = node_box(nodes, node)
    ahead = minus(place(pose, box.centre), point)
    half = plus(spread(pose.rotation, box.half), (slack, slack, slack))
    on_ray = ahead[X] >= -half[X] and abs(ahead[Y]) <= half[Y] and abs(ahead[Z]) <= half[Z]
    return on_ray, on_ray and ahead[X] <= half[X]


# The crossings test: Haines, "Point in Polygon Strategies", Graphics Gems IV, 1994.
@inline
def _is_in_solid(body: Body, solid: int, point: Vector, slack: float) -> bool:
    """From inside a solid, the ray toward +x crosses an odd number of its parts."""
    parts, pose = body[PARTS], read_pose(body[POSE])
    count, leftmost = len(parts), leftmost_leaf(len(parts))
    inside = False
    node = ROOT
    while node:
        on_ray, _ = _box_from(point, body[NODES], node, pose, slack)
        if on_ray and last_part(node, count, leftmost) >= solid:
            row = first_part(node, count, leftmost)
            if row > solid and _solid_of(parts, row) != solid:
                break  # Nodes come in the order of their parts, so the solid is complete.
            if not is_leaf(node, count):
                node, _ = children(node)
                continue
            inside ^= ray_crosses(point, placed_part(parts, row, pose), is_2d(parts))
        node = next_subtree(node)
    return inside


@kernel
def solid_around(body: Body, point: Vector, after: int) -> int:
    """The first row of the next solid after that row which contains a point, or -1.

    A solid's parts are consecutive. So the lowest node that covers them all has some in each child, and no other
    solid has. Only nodes whose boxes contain the point are visited, and each has that one solid to test.
    """
    parts, nodes, pose = body[PARTS], body[NODES], read_pose(body[POSE])
    count, leftmost = len(parts), leftmost_leaf(len(parts))
    slack = ROUNDING * (magnitude(nodes) + taxicab(pose.offset)) + UNDERFLOW
    found = count
    node = ROOT
    while node:
        _, in_box = _box_from(point, nodes, node, pose, slack)
        if in_box and not is_leaf(node, count):
            first, last = first_part(node, count, leftmost), last_part(node, count, leftmost)
            left, right = children(node)
            middle = first_part(right, count, leftmost)
            solid = _solid_of(parts, middle)
            ends_here = last + 1 == count or _solid_of(parts, last + 1) != solid
            is_candidate = first <= solid < middle and ends_here and after < solid < found
            if is_candidate and _is_in_solid(body, solid, point, slack):
                found = solid
            if after < last and first < found:
                node = left
                continue
        node = next_subtree(node)
    return found if found < count else -1


@kernel
def contained_run(a: Body, b: Body) -> int:
    """The first row of a run of `b` inside a solid of `a`, or -1. If no parts touch, one corner speaks for its run."""
    row = 0
    while a[NODES][0, HAS_SOLID] and row < len(b[PARTS]):
        corners, _ = body_part(b, row)
        if solid_around(a, corners[0], -1) >= 0:
            return row
        row += int(b[PARTS][row, RUN])
    return -1


@inline
def contains_run(a: Body, b: Body) -> bool:
    return contained_run(a, b) >= 0
