"""What the chapter's views share: two convex shapes to choose and move, and their Minkowski difference beside them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...boxes import Floats
from ...narrow import Convex
from ...narrow.contact import Contact
from ...narrow.trace import support_point
from ...views import Choice, Orbit, Pen, Pose, Slider, View, picture, space, style
from ..common.convex import COLORS, draw_convex, draw_line, on_screen, perpendicular, units
from ..common.tour import tour
from ..common.trees import box_around
from .solids import Shapes, bounding_radius, menu_of


def difference(a: Convex, b: Convex) -> Convex:
    """The whole Minkowski difference, which only the pictures need."""
    return Convex((a.points[:, None] - b.points).reshape(-1, a.dim), a.radius + b.radius)


@dataclass
class Stage:
    """Draws the shapes `a` and `b` on the left panel, and their difference on the right one. 2D needs no camera."""

    left: Pen
    right: Pen
    a: Convex
    b: Convex
    size: float  # the radius of a ball that holds the difference
    camera: space.Camera | None

    def flat(self, *points: Floats) -> Floats:
        return on_screen(points, self.camera)

    def look_at(self, p: Pen, centers: ArrayLike, radii: ArrayLike, margin: float) -> None:
        p.look_at(box_around(on_screen(centers, self.camera), np.reshape(radii, (-1, 1))), margin)

    def show_origin(self) -> None:
        """Give the right panel room for the difference, and mark the origin."""
        center = self.a.pose[:, -1] - self.b.pose[:, -1]
        self.look_at(self.right, [center, 0 * center], [self.size, 0.15 * self.size], 0.02)
        self.right.dots((0, 0), style.CURRENT, "origin", size=10, marker="P")

    def show_difference(self) -> None:
        self.right.caption("Their Minkowski difference, A − B")
        draw_convex(self.right.ax, self.right.keep(difference, self.a, self.b), style.PASSIVE, self.camera, 0.2)
        self.show_origin()

    def show_link(self, on_a: Floats, on_b: Floats, color: str, label: str, **look: Any) -> None:
        """A line from a point of B to a point of A, and the same line from the origin to their difference."""
        self.left.segments(self.flat(on_a, on_b), color, **look)
        self.left.dots(self.flat(on_a, on_b), color, label, size=9)
        self.right.segments(self.flat(0 * on_a, on_a - on_b), color, **look)
        self.right.dots(self.flat(on_a - on_b), color, size=9)

    def show_support(self, direction: Floats, support: Callable[..., Floats] = support_point) -> None:
        """Both support points, by default those of the cores, and the point of the difference that they make."""
        on_a, on_b = support(self.a, direction), support(self.b, -direction)
        for p, point, way, length in (
            (self.left, on_a, direction, 0.35),
            (self.left, on_b, -direction, 0.35),
            (self.right, on_a - on_b, direction, 3),
        ):
            p.arrows(self.flat(point, point + 0.25 * self.size * way), style.CURRENT, "direction")
            if not self.camera:  # In 3D this would be a plane, which hides too much.
                draw_line(p, point, length * self.size * perpendicular(way), style.TESTED, "support line", width=1.5)
        self.show_link(on_a, on_b, style.TESTED, "support point", width=1, dashed=True)

    def show_way_out(self, contact: Contact) -> None:
        """B where it no longer overlaps A, and the same move from the origin to the outline of the difference."""
        move, center = contact.depth * contact.normal, self.b.pose[:, -1]
        self.left.shapes(Convex(self.flat(*self.b.points + move), self.b.radius), style.TOUCHING, fill=0, dashed=True)
        self.left.arrows(self.flat(center, center + move), style.TOUCHING, "shortest way out for B", width=3)
        self.right.arrows(self.flat(0 * move, move), style.TOUCHING, width=3)


def on_stage(
    shapes: Shapes,
    a: str,
    b: str,
    at: ArrayLike,
    angle: float,
    step: Any,
    *stops: Any,
    panels: str = "AB",
    dim: int = 2,
    margin: float = 0.1,
) -> Callable[[Callable[[Stage, Any], None]], View]:
    """Like `@picture`, for a function of the stage and of the stepper `step`. The view's `scene` is the two shapes.

    A stands at the origin, and B at `at`, turned by `angle` degrees. In 2D both can be dragged, and B may tour
    through `stops`. In 3D a slider moves B along the line to `at`, and dragging moves the camera.
    """
    menu, start = menu_of(shapes, dim, a, b), np.array(at, dtype=np.float64)
    if start.shape != (dim,):
        raise ValueError(f"this view is {dim}D, so `at` needs {dim} numbers, not {at!r}")
    route = np.array([(*start, angle), *stops])
    parameters = {
        "shape_a": Choice("shape A", menu.items(), menu[a]),
        "shape_b": Choice("shape B", menu.items(), menu[b]),
    }
    if dim == 2:
        pose_b = Pose(lambda shape_b: shape_b, tour(*route) if stops else route[0])
        parameters |= {"step": step, "a": Pose(lambda shape_a: shape_a), "b": pose_b}
    else:
        apart = Slider("distance between the centres", float(np.linalg.norm(start)), 0.0, 5.0, 0.1)
        parameters |= {"apart": apart, "step": step, "camera": Orbit(on="AB")}

    def place_in_3d(shape: Convex, apart: float) -> Convex:
        return shape.placed(apart * (units(start) if start.any() else np.eye(3)[0]), space.rotation(z=angle))

    def make(function: Callable[[Stage, Any], None]) -> View:
        def view(p: Pen, shape_a: Convex, shape_b: Convex, step: Any, **values: Any) -> None:
            if dim == 2:
                pair, centers = (values["a"], values["b"]), [(0, 0), *route[:, :2]]
            else:
                pair = shape_a, p.keep(place_in_3d, shape_b, values["apart"])
                centers = [shape.pose[:, -1] for shape in pair]
            radii = [bounding_radius(shape_a)] + [bounding_radius(shape_b)] * len(route)
            stage = Stage(p, p.panels[1], *pair, sum(radii[:2]) or 1.0, values.get("camera"))
            stage.look_at(p, centers, radii, margin)
            p.caption("The shapes")
            for name, shape, color in zip("AB", pair, COLORS, strict=True):
                draw_convex(p.ax, shape, color, stage.camera)
                p.labels(stage.flat(shape.pose[:, -1]), name, bold=True, shift=(-11, -11))
            p.view.scene = pair
            function(stage, step)

        view.__doc__ = function.__doc__
        return picture(panels, main="shape_b" if dim == 2 else "apart", **parameters)(view)

    return make
