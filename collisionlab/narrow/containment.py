"""Whether a point, or a whole shape, lies inside the solids of another shape."""

import numpy as np
from numpy.typing import NDArray

from ..boxes import Floats
from ..kernels import inline, kernel
from .hierarchy import HAS_SOLID, ROOT, children, is_leaf, leftmost_leaf, magnitude, next_subtree, node_box, part_of
from .node_pairs import NODES, PARTS, POSE, Body, body_part
from .parts import RUN, SOLID, is_2d, place, placed_part, read_pose
from .predicates import ray_crosses
from .shapes import Shape
from .tolerances import ROUNDING, UNDERFLOW
from .vectors import Vector, X, Y, Z, minus, plus, spread, taxicab


# The crossings test: Haines, "Point in Polygon Strategies", Graphics Gems IV, 1994.
@kernel
def solid_around(body: Body, point: Vector, after: int) -> int:
    """The first row of the next solid after that row which holds a point, or -1.

    From inside a solid, the ray toward +x crosses an odd number of its parts.
    """
    parts, nodes, pose = body[PARTS], body[NODES], read_pose(body[POSE])
    count = len(parts)
    leftmost = leftmost_leaf(count)
    slack = ROUNDING * (magnitude(nodes) + taxicab(pose.offset)) + UNDERFLOW
    solid = -1  # the first row of the solid whose crossings are being counted
    inside = False
    node = ROOT
    while node:
        box = node_box(nodes, node)
        ahead = minus(place(pose, box.centre), point)
        reach = plus(spread(pose.rotation, box.half), (slack, slack, slack))
        on_ray = ahead[X] >= -reach[X] and abs(ahead[Y]) <= reach[Y] and abs(ahead[Z]) <= reach[Z]
        if node == ROOT and ahead[X] > reach[X]:
            return -1
        if on_ray and not is_leaf(node, count):
            node, _ = children(node)
            continue
        row = part_of(node, count, leftmost)
        if on_ray and parts[row, SOLID] >= 0:
            first_row = row - int(parts[row, SOLID])
            if first_row != solid:  # leaves come in order, so the last solid is complete
                if inside:
                    return solid
                solid = first_row
            inside ^= solid > after and ray_crosses(point, placed_part(parts, row, pose), is_2d(parts))
        node = next_subtree(node)
    return solid if inside else -1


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


@kernel
def _contains_each(body: Body, points: Floats, inside: NDArray[np.bool_]) -> None:
    for k in range(len(points)):
        inside[k] = body[NODES][0, HAS_SOLID] > 0 and solid_around(body, (points[k, X], points[k, Y], 0.0), -1) >= 0


def contains_points(shape: Shape, points: Floats) -> NDArray[np.bool_]:
    """Whether each 2D point lies inside a polygon of the shape. One on an edge may count either way."""
    inside = np.zeros(len(points), np.bool_)
    _contains_each((shape.geometry.parts, shape.geometry.nodes, shape.pose), np.ascontiguousarray(points), inside)
    return inside
