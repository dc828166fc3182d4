"""The contact manifold of two convex 2D shapes: the one or two points on which one rests on the other.

Of the two edges that face each other, the one that is perpendicular to the normal is the reference edge. The other,
the incident edge, is clipped to its length. Catto, "Contact Manifolds", Game Developers Conference, 2007.
"""

from typing import NamedTuple

import numpy as np

from ..boxes import Floats
from .contact import contact, require_convex
from .parts import RADIUS
from .shapes import Shape
from .tolerances import PARALLEL, ROUNDING


class Manifold(NamedTuple):
    """`points` (k, 2) lie on the outline of one shape, `depths` (k,) inside the other along the contact's normal."""

    points: Floats
    depths: Floats


class _Edge(NamedTuple):
    """An edge of a shape's core, seen across the contact's normal. Up is toward the other shape."""

    across: Floats  # its two ends, ascending
    heights: Floats  # the heights of those ends
    slope: float  # infinite for a lone corner
    radius: float

    def outline(self, across: Floats) -> Floats:
        """The height of the shape's outline above some places on this edge."""
        # On a tilted edge, the radius that ends above a place starts uphill from it, or at the edge's upper end.
        start = np.clip(across + self.radius * np.sin(np.arctan(self.slope)), *self.across)
        sideways = np.abs(start - across).clip(max=self.radius)
        rise = np.sqrt(self.radius - sideways) * np.sqrt(self.radius + sideways)
        return np.interp(start, self.across, self.heights) + rise


def _facing_edge(shape: Shape, frame: Floats, origin: Floats, slack: float) -> _Edge:
    """The flatter edge at the highest corner, where `frame` holds the directions across and up."""
    parts = shape.placed_parts()
    across, heights = np.moveaxis((parts[:, :4].reshape(-1, 2, 2) - origin) @ frame.T, -1, 0)
    widths, top = np.diff(across)[:, 0], np.unravel_index(heights.argmax(), heights.shape)
    slopes = np.divide(np.diff(heights)[:, 0], widths, out=np.full(len(parts), np.inf), where=np.abs(widths) > slack)
    slope = min(slopes[heights.max(axis=1) >= heights[top] - slack], key=abs)
    if np.isinf(slope):  # The core is a point, or a segment that stands on its end.
        return _Edge(np.full(2, across[top]), np.full(2, heights[top]), slope, parts[0, RADIUS])
    on_line = np.abs(heights - heights[top] - slope * (across - across[top])) <= slack * (1 + abs(slope))
    across, heights = across[on_line], heights[on_line]  # Corners in a row make one edge.
    ends = [across.argmin(), across.argmax()]
    return _Edge(across[ends], heights[ends], slope, parts[0, RADIUS])


def contact_points(a: Shape, b: Shape) -> Manifold | None:
    """The one or two points of the contact of two convex 2D shapes, and their depths; None if they are apart."""
    require_convex("contact_points", a, b)
    if a.dim != 2:
        raise ValueError("contact_points needs 2D shapes; in 3D, contact gives one point")
    if (found := contact(a, b)) is None:
        return None
    depth, normal, origin = found
    tangent, slack = np.array([-normal[1], normal[0]]), ROUNDING * np.abs([a.box, b.box]).max()
    sides = [
        (_facing_edge(shape, np.array([tangent, up]), origin, slack), up) for shape, up in ((a, normal), (b, -normal))
    ]
    # Of two parallel edges the longer is the reference, so a box on a floor gets its own corners.
    sides.sort(key=lambda side: (max(abs(side[0].slope), PARALLEL), -np.ptp(side[0].across)))
    (reference, _), (incident, up) = sides
    across = np.clip(incident.across, *reference.across)
    heights = incident.outline(across)
    depths = heights + reference.outline(across)
    # An end that has lifted off is no contact, but the deeper end always is.
    kept = depths >= min(-slack, depths.max())
    if across[1] - across[0] <= slack:
        kept = np.array([True, False])
        if incident.radius > reference.radius:  # A ball on a floor gets the point of the floor.
            heights -= depths
    points = origin + np.outer(across, tangent) + np.outer(heights, up)
    return Manifold(points[kept], depths[kept].clip(0, depth))
