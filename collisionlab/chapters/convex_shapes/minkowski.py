"""The Minkowski difference: whole, and as its support function reveals it."""

import numpy as np
from numpy.typing import ArrayLike

from ...boxes import Floats
from ...narrow import Convex
from ...narrow.contact import contact
from ...narrow.separation import closest_points
from ...views import Frames, View, style
from ..common.convex import COLORS, ball_points, draw_line, faces, farthest_point, perpendicular
from ..common.tour import tour_stepper
from .solids import Shapes
from .stage import Stage, on_stage

_DEGREES_PER_STEP = 10
_NUDGE = 1e-7  # By this angle in radians, an edge of A comes before a parallel edge of B on the outline.


def _edges(shape: Convex, other: Convex, sign: int) -> tuple[Floats, Floats]:
    """A shape's straight edges, and where they lie on the outline of sign * (shape - other)."""
    corners, normals = faces(shape)
    if len(shape.points) == 2:  # A segment has two sides.
        corners, normals = np.vstack([corners, corners]), np.vstack([normals, -normals])
    ways = sign * _NUDGE * perpendicular(normals) - normals
    partners = np.array([farthest_point(other, way) for way in ways])
    edges = corners + shape.radius * normals[:, None]
    return edges, sign * (edges - partners[:, None])


def difference_view(
    shapes: Shapes, a: str = "triangle", b: str = "box", at: ArrayLike = (4.2, 1.4), angle: float = 25
) -> View:
    """Two shapes beside their difference. The tour takes B through A."""
    stops = (0.8, 0.3, angle), (-1, -2.2, angle), (-1, -2.2, angle + 90), (3.4, -2.2, angle + 90)

    @on_stage(shapes, a, b, at, angle, tour_stepper(), *stops, margin=0.02)
    def view(stage: Stage, step: int) -> None:
        """Two convex shapes, and the set of all differences between a point of one and a point of the other."""
        p, a, b = stage.left, stage.a, stage.b
        stage.show_difference()
        for name, color, both in zip("AB", COLORS, (_edges(a, b, 1), _edges(b, a, -1)), strict=True):
            for panel, edges in zip(p.panels, both, strict=True):
                panel.segments(edges, color, f"edge of {name}", width=3, keys=np.arange(len(edges)), group=name)
        gap, on_a, on_b = closest_points(a, b)
        if not (found := contact(a, b)):
            stage.show_link(on_a, on_b, style.NODE, "closest points", width=3)
            p.say(f"The origin is outside the difference: the shapes are {gap:.2f} apart")
        elif found.depth:
            stage.show_way_out(found)
            p.say(f"The origin is inside the difference: the shapes overlap, {found.depth:.2f} deep")
        else:
            p.say("The origin is on the outline of the difference: the shapes just touch")
        p.count(
            {
                "vertices of A": len(a.points),
                "vertices of B": len(b.points),
                "pairs of vertices to subtract": len(a.points) * len(b.points),
            }
        )

    return view


def support_view(
    shapes: Shapes, a: str = "triangle", b: str = "box", at: ArrayLike = (4.2, 1.4), angle: float = 25
) -> View:
    """A direction goes round, and the support points of the two shapes reveal their difference."""

    @on_stage(shapes, a, b, at, angle, Frames(360 // _DEGREES_PER_STEP, "direction", start=14, interval=250))
    def view(stage: Stage, step: int) -> None:
        """The farthest point of A in a direction, that of B in the opposite direction, and their difference."""
        p, directions = stage.right, ball_points(360 // _DEGREES_PER_STEP, 2)[: step + 1]
        points = np.array([farthest_point(stage.a, way) - farthest_point(stage.b, -way) for way in directions])
        p.caption("What the support points reveal of A − B")
        draw_line(
            p, points, 3 * stage.size * perpendicular(directions), style.PASSIVE, "earlier support lines", width=0.5
        )
        p.shapes(Convex(points), style.QUERY, "known to be inside", fill=0.2)
        p.dots(points, style.QUERY, size=6)
        stage.show_origin()
        stage.show_support(directions[-1], farthest_point)
        p.say(f"A's farthest point toward {step * _DEGREES_PER_STEP}°, minus B's farthest point the opposite way")
        p.count({"directions tried": len(points), "points of A − B found": len(np.unique(points, axis=0))})

    return view
