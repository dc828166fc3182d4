"""A shape on a ledge, held by one contact point and by the whole manifold."""

import numpy as np
from numpy.typing import ArrayLike

from ...boxes import Floats
from ...narrow import Convex
from ...narrow.contact import contact
from ...narrow.manifold import contact_points
from ...views import Choice, Pen, Pose, View, picture, style
from ..common.tour import tour, tour_stepper
from .solids import Shapes, menu_of

LEDGE = Convex([(-9, -9), (2.2, -9), (2.2, 0), (-9, 0)])
_BALANCED = 1e-9  # A lever this short is only rounding error.


def _motion(levers: Floats) -> str:
    """What a body does whose supports lie this far to the right of its centre."""
    return "tips left" if levers.min() > _BALANCED else "tips right" if levers.max() < -_BALANCED else "rests"


def resting_view(shapes: Shapes, b: str = "box", at: ArrayLike = (0, 0.8), angle: float = 3) -> View:
    """The tour rocks a shape, and slides it over the edge. `scene` is the ledge and the shape."""
    menu, (x, y) = menu_of(shapes, 2, b), np.ravel(at)
    route = tour((x, y, angle), (x, y, -3), (x, y, 3), (x, y, -3), (1.3, y, -1), (2.7, y, -1))

    @picture(
        "AB",
        height=440,
        shape=Choice("shape", menu.items(), menu[b]),
        step=tour_stepper(),
        body=Pose(lambda shape: shape, route, on="AB"),
    )
    def view(p: Pen, shape: Convex, body: Convex) -> None:
        """A shape that has sunk a little into a ledge, and the points at which the ledge pushes back."""
        p.view.scene = LEDGE, body
        center = body.pose[:, -1]
        for panel, caption in zip(p.panels, ("The deepest point alone", "The contact manifold"), strict=True):
            panel.caption(caption)
            panel.look_at(np.array([(-2, -1, 4.2, 2.6), shape.placed(at).box]), 0.02)
            panel.shapes(LEDGE, style.PASSIVE)
            panel.shapes(body, style.SECOND)
            panel.arrows([center, center - (0, 0.6)], style.CURRENT, "weight")
        found, manifold = contact(LEDGE, body), contact_points(LEDGE, body)
        p.count({"points in the manifold": len(manifold.points) if manifold else 0})
        if not (found and manifold):
            return p.say("There is no contact, so the shape falls")
        motions, depths = [], manifold.depths
        for panel, rows in zip(
            p.panels, (depths.argmax(0, keepdims=True), manifold.points[:, 0].argsort()), strict=True
        ):
            points = manifold.points[rows]
            panel.arrows(np.hstack([points, points + 0.8 * found.normal]), style.TOUCHING)
            panel.dots(points, style.TOUCHING, "contact point, with its depth", size=9)
            for point, depth, align in zip(points, depths[rows], ("right", "left"), strict=False):
                panel.labels(point, f"{depth:.2f}", style.TOUCHING, align=align, shift=(0, -22))
            motions.append(_motion(points[:, 0] - center[0]))
        if found.normal[1] < 0.9:
            p.say("The contact normal does not point up, so nothing carries the shape's weight")
        else:
            p.say(f"On the deepest point alone the shape {motions[0]}. On the manifold it {motions[1]}")

    return view
