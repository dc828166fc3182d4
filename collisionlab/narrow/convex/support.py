"""The support function: which point of a convex shape lies farthest in a direction. GJK and EPA ask nothing else."""

import math
from typing import NamedTuple

from ...boxes import Floats
from ...kernels import inline, kernel
from ..hierarchy import ROOT, children, is_leaf, leftmost_leaf, magnitude, next_subtree, part_of
from ..node_pairs import NODES, PARTS, POSE, Body
from ..parts import RADIUS, SOLID, Pose, is_2d, own_part, place, read_pose
from ..tolerances import ROUNDING
from ..vectors import Vector, apply, dot, minus, perpendicular, taxicab, transposed

_FEW_PARTS = 32  # Up to so many, a look at each is quicker than the hierarchy.


class Piece(NamedTuple):
    """A convex shape. Its core is the hull of the corners of `parts`, and it reaches `radius` beyond that."""

    parts: Floats
    nodes: Floats  # their hierarchy, or no rows
    pose: Pose
    radius: float


@inline
def piece_of(body: Body, start: int, stop: int) -> Piece:
    """These rows of a shape's parts."""
    parts = body[PARTS]
    nodes = body[NODES] if stop - start == len(parts) else body[NODES][:0]
    return Piece(parts[start:stop], nodes, read_pose(body[POSE]), parts[start, RADIUS])


@inline
def whole(body: Body) -> Piece:
    return piece_of(body, 0, len(body[PARTS]))


@inline
def posed(piece: Piece, pose: Pose) -> Piece:
    return Piece(piece.parts, piece.nodes, pose, piece.radius)


@inline
def _farther(parts: Floats, row: int, direction: Vector, best: Vector, greatest: float) -> tuple[Vector, float]:
    """The farthest of `best` and the corners of one part, and its height. `greatest` is the height of `best`."""
    corners = own_part(parts, row)
    for k in range(2 if is_2d(parts) else 3):
        height = dot(corners[k], direction)
        # A tie goes to the greater coordinates, so that it does not depend on the order of the parts.
        if height > greatest or (height == greatest and corners[k] > best):
            best, greatest = corners[k], height
    return best, greatest


@inline
def _height_of_box(nodes: Floats, node: int, direction: Vector) -> float:
    dim, height = nodes.shape[1] // 2, 0.0
    for axis in range(dim):
        height += max(nodes[node, axis] * direction[axis], nodes[node, dim + axis] * direction[axis])
    return height


@inline
def _ring_corner(parts: Floats, row: int) -> Vector:
    return own_part(parts, row % len(parts))[0]


@kernel
def _bisect_ring(parts: Floats, direction: Vector, size: float) -> tuple[int, int]:
    """Rows between which a convex ring is highest. Its heights rise and fall once, but a tie tells nothing."""
    count, doubt = len(parts), ROUNDING * size
    a, b, c = _ring_corner(parts, 0), _ring_corner(parts, count // 3), _ring_corner(parts, 2 * count // 3)
    is_flat = abs(dot(perpendicular(minus(b, a)), minus(c, a))) <= doubt or a == b  # A flat ring may zigzag.
    rise = dot(minus(b, a), direction)
    if is_flat or abs(rise) <= doubt:
        return 0, count
    low, best = (0, count // 3) if rise > 0 else (count // 3, count)
    high = low + count
    while high - low > _FEW_PARTS:
        probe = (low + best) // 2 if best - low > high - best else (best + high) // 2
        rise = dot(minus(_ring_corner(parts, probe), _ring_corner(parts, best)), direction)
        if abs(rise) <= doubt:
            break
        if rise > 0:
            best, probe = probe, best
        low, high = (probe, high) if probe < best else (low, probe)
    return low, high


@kernel
def _search_hierarchy(parts: Floats, nodes: Floats, direction: Vector) -> Vector:
    """Guess by following the boxes that reach farthest. Then open only those that reach beyond the best corner."""
    count, leftmost = len(parts), leftmost_leaf(len(parts))
    node = ROOT
    while not is_leaf(node, count):
        left, right = children(node)
        node = left if _height_of_box(nodes, left, direction) > _height_of_box(nodes, right, direction) else right
    best, greatest = _farther(parts, part_of(node, count, leftmost), direction, direction, -math.inf)
    padding = parts[0, RADIUS] * taxicab(direction)  # The boxes include the radius.
    node = ROOT
    while node:
        if _height_of_box(nodes, node, direction) - padding > greatest:
            if not is_leaf(node, count):
                node, _ = children(node)
                continue
            best, greatest = _farther(parts, part_of(node, count, leftmost), direction, best, greatest)
        node = next_subtree(node)
    return best


@inline
def farthest_corner(parts: Floats, start: int, stop: int, direction: Vector) -> Vector:
    """Look at each of these rows, which may go on past the last to the first."""
    best, greatest = direction, -math.inf
    for row in range(start, stop):
        best, greatest = _farther(parts, row if row < len(parts) else row - len(parts), direction, best, greatest)
    return best


@kernel
def _search_large(parts: Floats, nodes: Floats, direction: Vector) -> Vector:
    if is_2d(parts) and parts[0, SOLID] >= 0:
        start, stop = _bisect_ring(parts, direction, magnitude(nodes))
        if stop - start <= _FEW_PARTS:
            return farthest_corner(parts, start, stop, direction)
    return _search_hierarchy(parts, nodes, direction)


@kernel
def support(piece: Piece, direction: Vector) -> Vector:
    """The placed point of the core that lies farthest in a direction."""
    # Turning one direction is less work than turning all the corners.
    own = apply(transposed(piece.pose.rotation), direction)
    if len(piece.parts) > _FEW_PARTS and len(piece.nodes):
        best = _search_large(piece.parts, piece.nodes, own)
    else:
        best = farthest_corner(piece.parts, 0, len(piece.parts), own)
    return place(piece.pose, best)
