"""Views of bounding volumes: why they are convex, and how the six kinds compare."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ...arguments import whole_number
from ...narrow import Convex, Mesh, Polygon, Shape, intersects, trace
from ...narrow.separation import closest_points
from ...views import Choice, Orbit, Pen, Pose, View, draw, picture, space, style
from ..common import outlines
from ..common.charts import bar_chart
from ..common.convex import draw_convex, draw_shadows, random_turn
from ..common.tour import tour, tour_stepper
from . import fitting

_KINDS = [  # the name in 2D, the name in 3D, and the fit
    ("box", "box", fitting.box),
    ("circle", "sphere", fitting.ball),
    ("oriented box", "oriented box", fitting.oriented_box),
    ("ellipse", "ellipsoid", fitting.ellipse),
    ("triangle", "pyramid", fitting.simplex),
    ("convex hull", "convex hull", Convex),
]
_VERDICTS = [("apart", style.NODE), ("false positive", style.TESTED), ("hit", style.TOUCHING)]
_FALSE, _COST = "false positives (% of alarms)", "numbers read per test"


@lru_cache(maxsize=16)
class Bounded:
    """A copy of a shape that is centred on the origin and has the radius 1, and its six volumes."""

    def __init__(self, shape: Any, dim: int) -> None:
        kind = (Polygon, Mesh)[dim - 2]
        if not isinstance(shape, kind):
            raise TypeError(f"{dim}D volumes are fitted to a {kind.__name__}, not to a {type(shape).__name__}")
        shape = shape.placed(-shape.box.reshape(2, dim).mean(axis=0))
        if np.linalg.matrix_rank(shape.vertices - shape.vertices[0]) < dim:
            raise ValueError("volumes are compared with the convex hull, and that of a flat shape has no size")
        radius = np.linalg.norm(shape.vertices, axis=1).max()
        points = shape.vertices / radius
        self.shape = kind(points, [hole / radius for hole in shape.holes] if dim == 2 else shape.faces)
        self.volumes = {names[dim - 2]: fit(Convex(points).points) for *names, fit in _KINDS}
        self.hull_size = fitting.size(self.volumes["convex hull"])

    def around(self, placed: Any) -> dict[str, Convex]:
        """The volumes of `shape` as placed. All turn with it but the axis-aligned box, which is fitted again."""
        turned = {name: volume.with_pose(placed.pose) for name, volume in self.volumes.items()}
        return turned | {"box": fitting.box(placed.vertices)}


def convex_view(shape: Polygon = outlines.BOOMERANG) -> View:
    """A ball and the convex hull of a shape, with a separating axis for as long as there is one."""
    bounded, route = Bounded(shape, 2), tour((0.8, 0.7), (1.6, -0.6), (0.6, -1), (0, -0.4), (0, 0.4))

    @picture(
        hint="Drag the ball or the shape. Turn the shape by its knob.",
        step=tour_stepper(),
        body=Pose(bounded.shape),
        ball=Pose(Convex([(0, 0)], 0.2), route, turn=False),
    )
    def view(p: Pen, body: Shape, ball: Convex) -> None:
        """A ball, a dented shape inside its convex hull, and their shadows on an axis that separates them."""
        p.look_at([-1.9, -1.55, 1.9, 1.25])
        hull, touch = bounded.around(body)["convex hull"], intersects(body, ball)
        p.shapes(hull, style.ACTIVE, "convex hull", fill=0.08, width=1)
        p.shapes(body, style.TOUCHING if touch else style.ACTIVE, fill=0.5)
        p.shapes(ball, style.TOUCHING if touch else style.SECOND, fill=0.5)
        gap, on_hull, on_ball = closest_points(hull, ball)
        if gap:
            draw_shadows(p, [hull, ball], (on_ball - on_hull) / gap, size=1.5)
            p.say("They are apart: on this axis their shadows do not overlap")
        elif touch:
            p.say("A hit: the ball touches the hull, and the shape too")
        else:
            p.say("A false positive: the ball is in a dent, and no straight line separates the two")
        p.count({"ball touches the hull": not gap, "ball touches the shape": touch})

    return view


def gallery_view(shapes: dict[str, Polygon]) -> View:
    """Two copies of a shape in each of the six volumes, with each volume's verdict."""
    if not shapes:
        raise ValueError("the gallery needs at least one Polygon")

    @picture(
        "ABC;DEF",
        height=590,
        step=tour_stepper(),
        bounded=Choice("shape", [(name, Bounded(shape, 2)) for name, shape in shapes.items()]),
        a=Pose(lambda bounded: bounded.shape, (-0.5, 0), -35, on="ABCDEF"),
        b=Pose(lambda bounded: bounded.shape, tour((0.5, 0), (1.6, 0), (-0.4, 0)), -35, on="ABCDEF"),
    )
    def view(p: Pen, bounded: Any, a: Shape, b: Shape) -> None:
        """The same two shapes six times, each time in another kind of bounding volume."""
        touch, around_a, around_b = intersects(a, b), p.keep(bounded.around, a), p.keep(bounded.around, b)
        overlaps = {name: intersects(around_a[name], around_b[name]) for name in around_a}
        for panel, name in zip(p.panels, overlaps, strict=True):
            verdict, color = _VERDICTS[overlaps[name] + touch]
            panel.caption(f"{name}: {verdict}")
            panel.look_at([-1.9, -1.35, 2.3, 1.35], margin=0.01)
            panel.shapes([around_a[name], around_b[name]], color, verdict, fill=0.14)
            panel.shapes([a, b], fill=0.5, width=1)
        if touch:
            p.say("The shapes touch, and all six volumes overlap")
        else:
            p.say(f"The shapes are apart, and {6 - sum(overlaps.values())} of the 6 volumes prove it")

    return view


def _draw_solid(ax: Axes, bounded: Any, name: str, camera: space.Camera) -> float:
    """Draw a mesh in one of its volumes, and return the size of that volume in convex hulls."""
    volume = bounded.volumes[name]
    radius = max(1.05, 0.8 * np.linalg.norm(volume.points, axis=1).max())
    draw.look_at(ax, radius * np.array([-1.2, -1, 1.2, 1]))
    camera.meshes(ax, (bounded.shape.vertices, bounded.shape.faces, style.SECOND))
    draw_convex(ax, volume, style.NODE, camera, fill=0.05)
    return float(fitting.size(volume) / bounded.hull_size)


def solids_view(mesh: Mesh) -> View:
    """A mesh in one of the six volumes, from any side."""
    bounded = Bounded(mesh, 3)

    @picture(name=Choice("bounding volume", bounded.volumes, "pyramid"), camera=Orbit())
    def view(p: Pen, name: str, camera: space.Camera) -> None:
        """A shaded mesh inside the wire frame of a bounding volume."""
        p.say(f"The {name} has {_draw_solid(p.ax, bounded, name, camera):.1f} times the volume of the convex hull")

    return view


def solids_plot(mesh: Mesh) -> style.Plot:
    """A mesh in each of the six volumes."""
    bounded = Bounded(mesh, 3)
    fig, axes = style.figure(
        "Six bounding volumes, and their sizes if the convex hull has size 1", panels="ABC;DEF", height=560
    )
    for ax, name in zip(axes, bounded.volumes, strict=True):
        style.stage(ax)
        style.caption(ax, f"{name}: {_draw_solid(ax, bounded, name, space.Camera()):.1f}")
    return fig


def _numbers_read(name: str, a: Convex, b: Convex) -> int:
    """Two boxes or two balls have a direct test. GJK reads the other volumes in each round, until it sees a gap."""
    if name in ("box", "circle", "sphere"):
        return 2 * (2 * a.dim if name == "box" else a.dim + 1)
    # An ellipse is stored as its centre and its axes, and not as the many corners that stand in for it here.
    stored = a.dim + a.dim**2 if name.startswith("ellips") else a.points.size
    sees_gap = [each.support @ each.direction < 0 for each in trace.gjk_search(a, b).rounds]
    return 2 * stored * ([*sees_gap[:-1], True].index(True) + 1)


def compare(shape: Polygon | Mesh, trials: int = 400) -> pd.DataFrame:
    """The six volumes on two copies of a shape, turned at random and placed within two radii on every axis.

    An alarm is a trial in which the volumes overlap. It is a false positive if the shapes are apart.
    """
    bounded, random, rows = Bounded(shape, shape.dim), np.random.default_rng(0), []
    for offset in random.uniform(-2, 2, (whole_number("trials", trials, 1), shape.dim)):
        a, b = (bounded.shape.placed(at, random_turn(random, shape.dim)) for at in (0 * offset, offset))
        touch, around_b = intersects(a, b), bounded.around(b)
        for name, volume in bounded.around(a).items():
            alarm, cost = intersects(volume, around_b[name]), _numbers_read(name, volume, around_b[name])
            size = fitting.size(volume) / bounded.hull_size
            rows.append((name, size / trials, cost / trials, alarm, alarm and not touch, touch and not alarm))
    columns = ["volume", "size (convex hull = 1)", _COST, "alarms", _FALSE, "missed hits"]
    table = pd.DataFrame(rows, columns=columns).groupby("volume", sort=False).sum()
    table[_FALSE] *= 100 / table["alarms"].clip(lower=1)
    return table.round(1)


def compare_plot(table: pd.DataFrame) -> style.Plot:
    """The table of `compare` as bars, from the volume with the most false positives to that with the fewest."""
    best = table[_FALSE].idxmin()
    cost = table[_COST][best] / table[_COST]["box"]
    title = f"The {best} has the fewest false positives, at {cost:.0f} times the cost of a box test"
    return bar_chart(title, table.sort_values(_FALSE, ascending=False)[[_FALSE, _COST]])
