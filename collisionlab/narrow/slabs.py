"""A slab for each node of a hierarchy: two parallel planes that hug its parts. Only distances need them.

A box around a slanted patch of surface is mostly empty, and seems nearer than the patch is. Cut down to the slab,
it is as thin as the patch is flat.

slabs, float64 (2m, 11)
    One row a node: the centre and the half sizes of its box, the slab's normal, and the heights of both planes
    along it, from that centre.
"""

import math

from ..boxes import Floats
from ..kernels import inline, kernel
from .hierarchy import OBB, ROOT, children, is_leaf, leftmost_leaf, node_box, part_of
from .parts import RADIUS, is_2d, own_part
from .vectors import Vector, absolute, cross, dot, minus, perpendicular, plus, scaled, unit

CENTRE, HALF, NORMAL, LOW, HIGH, SLAB_COLUMNS = 0, 3, 6, 9, 10, 11


@inline
def _read(slabs: Floats, node: int, column: int) -> Vector:
    return slabs[node, column], slabs[node, column + 1], slabs[node, column + 2]


@inline
def box_of(slabs: Floats, node: int) -> OBB:
    return OBB(_read(slabs, node, CENTRE), _read(slabs, node, HALF))


@kernel
def fit_slabs(parts: Floats, nodes: Floats, slabs: Floats) -> None:
    """A node's normal is the mean of its children's. Then each part widens the slabs of all nodes above it."""
    count, leftmost = len(parts), leftmost_leaf(len(parts))
    for node in range(2 * count - 1, 0, -1):
        if is_leaf(node, count):
            a, b, c = own_part(parts, part_of(node, count, leftmost))
            normal = perpendicular(minus(b, a)) if is_2d(parts) else cross(unit(minus(b, a)), minus(c, a))
        else:
            left, right = children(node)
            one, other = _read(slabs, left, NORMAL), _read(slabs, right, NORMAL)
            normal = plus(one, other) if dot(one, other) > 0 else minus(one, other)
        box = node_box(nodes, node)
        for column, value in enumerate(box.centre + box.half + unit(normal) + (math.inf, -math.inf)):
            slabs[node, column] = value
    for leaf in range(count, 2 * count):
        node, row = leaf, part_of(leaf, count, leftmost)
        a, b, c = own_part(parts, row)
        while node >= ROOT:
            normal = _read(slabs, node, NORMAL)
            heights = dot(a, normal), dot(b, normal), dot(c, normal)
            middle = dot(_read(slabs, node, CENTRE), normal)
            slabs[node, LOW] = min(slabs[node, LOW], min(heights) - middle - parts[row, RADIUS])
            slabs[node, HIGH] = max(slabs[node, HIGH], max(heights) - middle + parts[row, RADIUS])
            node //= 2


@inline
def reach(slabs: Floats, node: int, direction: Vector) -> float:
    """A bound on how far a node's parts reach from the centre of its box, times the length of the direction.

    The slab bounds the share of the direction along its normal, and the box bounds the rest.
    """
    half, normal = _read(slabs, node, HALF), _read(slabs, node, NORMAL)
    share = dot(direction, normal)
    rest = minus(direction, scaled(normal, share))
    in_slab = max(share * slabs[node, LOW], share * slabs[node, HIGH]) + dot(half, absolute(rest))
    return min(in_slab, dot(half, absolute(direction)))
