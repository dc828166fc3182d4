"""How deep two convex shapes overlap, and which way leads out.

A shape is a sharp core grown by a radius. While the cores are apart, their distance (gjk.py) settles the contact.
Once they meet, EPA does (epa.py). So nothing round is ever approximated by faces.
"""

from typing import NamedTuple

import numpy as np

from ..boxes import Floats
from ..kernels import kernel
from ..kernels.log import NO_LOG
from .convex.clipping import middle_of_overlap
from .convex.epa import epa
from .convex.gjk import Difference, gjk
from .convex.support import Piece, whole
from .intersection import bodies, intersects
from .parts import is_2d
from .shapes import Shape, common_dim
from .tolerances import OUTLINE_SLACK
from .vectors import Vector, plus, scaled

_MOST_CLIPPED = 256  # Clipping is quadratic, so polygons with more edges than this keep GJK's common point.


class Contact(NamedTuple):
    """Moving b by `depth * normal` leaves the two touching. `point` lies in both."""

    depth: float
    normal: Floats
    point: Floats


@kernel
def penetration(a: Piece, b: Piece, dim: int, log: Floats) -> tuple[float, Vector, Vector]:
    """Depth, normal and a common point. For pieces that are apart, the depth is minus their distance."""
    difference = Difference(a, b)
    cores, radii = gjk(difference, (1.0, 0.0, 0.0), log), a.radius + b.radius
    if cores.gap <= 0:
        way_out = epa(difference, cores.simplex, dim, log)
        return way_out.depth + radii, way_out.normal, cores.point
    # The cores are apart, so only the radii can overlap. The point is the middle of that overlap.
    depth = radii - cores.distance
    middle = (max(-a.radius, cores.distance - b.radius) + min(a.radius, cores.distance + b.radius)) / 2
    point = plus(cores.point, scaled(cores.normal, middle))
    return depth if abs(depth) > OUTLINE_SLACK * radii else 0.0, cores.normal, point


@kernel
def contact_of(a: Piece, b: Piece, log: Floats) -> tuple[float, Vector, Vector]:
    """For convex shapes that are known to intersect."""
    depth, normal, point = penetration(a, b, 2 if is_2d(a.parts) else 3, log)
    if is_2d(a.parts) and a.radius + b.radius == 0 and len(a.parts) + len(b.parts) <= _MOST_CLIPPED:
        point = middle_of_overlap(a, b)
    return max(depth, 0.0), plus(normal, (0.0, 0.0, 0.0)), point  # Adding 0 turns -0 into 0.


def require_convex(call: str, a: Shape, b: Shape) -> None:
    common_dim(a, b)
    for name, shape in (("a", a), ("b", b)):
        if not shape.geometry.is_convex:
            raise ValueError(
                f"{call} needs convex shapes (a Convex, a circle or sphere, a convex polygon, a triangle, a segment or "
                f"a point), but {name} is a {type(shape).__name__} that is not one convex piece; split it, take the "
                f"Convex of its corners, or use intersects or closest_points"
            )


def contact(a: Shape, b: Shape) -> Contact | None:
    """Depth, unit normal from a to b, and a common point of two convex shapes; None if they are apart."""
    require_convex("contact", a, b)
    if not intersects(a, b):
        return None
    one, other = bodies(a, b)
    depth, normal, point = contact_of(whole(one), whole(other), NO_LOG)
    return Contact(depth, np.array(normal[: a.dim]), np.array(point[: a.dim]))
