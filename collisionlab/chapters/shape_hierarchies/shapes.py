"""Views of "Shape hierarchies": the levels of a shape, the descent, a sweep over parts, balls and meshes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...boxes import Floats, Ints, bounds, corners
from ...narrow import Circle, Mesh, Shape, intersects, trace
from ...narrow.intersection import Outcome
from ...views import (
    Choice,
    Draggable,
    Orbit,
    Pen,
    Pose,
    Slider,
    Steps,
    Text,
    View,
    draw,
    handles,
    picture,
    space,
    style,
)
from ...views.marks import Mark
from ..common.convex import COLORS
from . import letters, shape_work

_MOST_LETTERS = 12


def _sides(shape: Shape, nodes: ArrayLike) -> Floats:
    """The outlines of the boxes of 2D nodes, as segments."""
    points = trace.node_corners(shape, nodes)
    return np.stack([points, np.roll(points, -1, axis=1)], axis=2)


def levels_plot(shape: Shape) -> style.Plot:
    """Six levels of a 2D shape's hierarchy, from the root to the leaves."""
    title = f"Each level splits the outline, down to one box for each of its {len(shape.geometry.parts):,} parts"
    fig, axes = style.figure(title, panels="ABC;DEF", height=560)
    for ax, depth in zip(axes, np.linspace(0, trace.height(shape), len(axes), dtype=int), strict=True):
        nodes = trace.level(shape, depth)
        style.stage(ax)
        style.caption(ax, f"depth {depth}: {len(nodes):,} box{'es' * (len(nodes) > 1)}")
        draw.shapes(ax, shape, fill=0.2, width=0)
        draw.segments(ax, _sides(shape, nodes), style.NODE, width=1.3)
        draw.look_at(ax, shape.box)
    return fig


def _marked(a: Shape, b: Shape, descent: trace.Descent) -> Iterator[tuple[Shape, Ints, str, str]]:
    """The nodes to mark on each shape, with their colour and their words in the legend."""
    touching = descent.nodes[descent.outcomes == Outcome.PARTS_TOUCH]
    for side, shape in enumerate((a, b)):
        yield shape, np.unique(descent.frontier[:, side]), style.TESTED, "boxes that overlap"
    for side, shape in enumerate((a, b)):
        yield shape, np.unique(touching[:, side]), style.TOUCHING, "parts that touch"


def _descend(p: Pen, a: Shape, b: Shape, depths: Steps, touch: bool) -> trace.Descent:
    """Descend as far as the stepper says, and write the verdict and the counters. `touch` is the true answer."""
    descent = trace.trace(a, b, depths.choose(range(shape_work.exact_depth(a, b) + 1)))
    parts_touch = Outcome.PARTS_TOUCH in descent.outcomes
    if not descent.hit:
        verdict = "the surfaces do not touch (and a mesh is hollow)" if a.dim == 3 else "no hit, for certain"
    elif not touch:
        verdict = f"a false positive, because only the {'polygons' if parts_touch else 'boxes'} overlap"
    elif parts_touch:
        verdict = "a hit, proved by an exact test"
    elif Outcome.COARSE_HIT in descent.outcomes:
        verdict = "a hit, though only boxes have been tested so far"
    else:
        verdict = "a hit, because one shape lies inside the other"
    p.say(f"Depth {depths.step}: {verdict}")
    p.count(
        {
            "shapes really touch": touch,
            "box tests": descent.box_tests,
            "exact tests": descent.exact_tests,
            "all pairs of parts": len(a.geometry.parts) * len(b.geometry.parts),
        }
    )
    p.view.scene = a, b
    return descent


def _draw_descent(p: Pen, a: Shape, b: Shape, descent: trace.Descent, depth: int) -> None:
    """The boxes that stand in for two 2D shapes at `depth`, with those marked that overlap one of the other shape."""
    for shape, color in zip((a, b), COLORS, strict=True):
        p.shapes(shape, color, width=0, fill=0.45)
        p.segments(_sides(shape, trace.level(shape, depth)), style.PASSIVE, "box at this depth", width=0.8)
    for shape, nodes, color, label in _marked(a, b, descent):
        p.segments(_sides(shape, nodes), color, label, width=2.5)


def _two_shapes(a: str | Shape, b: str | Shape, x: float, y: float, angle: int) -> dict[str, Any]:
    """The parameters `a` and `b` of a picture. A text gets a field to type in, and a 2D shape is taken as it is."""

    def typed(text: str) -> Shape:
        return letters.outline(text.strip()[:_MOST_LETTERS])

    given = {"first": a, "second": b}
    if not all(isinstance(each, str) or getattr(each, "dim", 0) == 2 for each in given.values()):
        raise TypeError("this view takes two texts or 2D shapes; meshes_view takes meshes")
    return {name: Text(f"{name} text", text) for name, text in given.items() if isinstance(text, str)} | {
        "a": Pose(a if isinstance(a, Shape) else lambda first: typed(first)),
        "b": Pose(b if isinstance(b, Shape) else lambda second: typed(second), (x, y), angle),
    }


def _room(p: Pen) -> Floats:
    """The box that holds both shapes where they start, and their knobs. It stays the same during a drag."""
    poses = p.inputs["a"], p.inputs["b"]
    return bounds(np.array([pose.shape.box * 1.4 + np.tile(pose.first[:2], 2) for pose in poses]))


def descent_view(
    a: str | Shape, b: str | Shape, x: float = 1.8, y: float = 0.0, angle: int = 25, depth: int = 3
) -> View:
    """Two texts or 2D shapes, and the boxes that overlap at one depth.

    `scene` is the two shapes as the reader has placed them.
    """

    @picture(**_two_shapes(a, b, x, y, angle), depths=Steps("depth", start=depth))
    def view(p: Pen, a: Shape, b: Shape, depths: Steps) -> None:
        """Two shapes inside the boxes of one level of their hierarchies."""
        p.look_at(_room(p))
        _draw_descent(p, a, b, _descend(p, a, b, depths, intersects(a, b)), depths.step)

    return view


def sweep_view(a: str | Shape, b: str | Shape, x: float = 1.4, y: float = 0.0, angle: int = 25) -> View:
    """The same two shapes with no hierarchy: one AABB for each part, and a sweep along one axis."""

    @picture(main="axis", **_two_shapes(a, b, x, y, angle), axis=Choice("sweep along the axis", [("x", 0), ("y", 1)]))
    def view(p: Pen, a: Shape, b: Shape, axis: int) -> None:
        """Two shapes with a box around each edge, and beside them the shadows of those boxes on one axis."""
        sweep, descent, room = shape_work.sweep_parts(a, b, axis), trace.trace(a, b), _room(p)
        lane, across = 0.07 * (room[3] - room[1]), 1 - axis
        p.look_at(room - (2 * lane, 2 * lane, 0, 0), margin=0.18)
        for side, (shape, color) in enumerate(zip((a, b), COLORS, strict=True)):
            boxes = trace.part_boxes(shape)
            keys, shadows = 2 * np.arange(len(boxes)) + side, boxes.copy()
            shadows[:, across::2] = room[across] - lane * np.array([side + 0.75, side])
            p.shapes(shape, color, width=0, fill=0.45)
            p.boxes(boxes, style.PASSIVE, "box of a part", fill=0, width=0.8, keys=keys)
            p.boxes(shadows, color, width=0.6, keys=keys)
            p.boxes(boxes[sweep.pairs[:, side]], style.TESTED, "part that gets an exact test", fill=0, width=2.5)
            p.boxes(boxes[sweep.pairs[sweep.touching, side]], style.TOUCHING, "parts that touch", fill=0, width=2.5)
        p.say(f"The sweep over the boxes of all parts finds {'a' if sweep.hit else 'no'} hit")
        p.count(
            {
                "box tests of the sweep": sweep.box_tests,
                "exact tests of the sweep": len(sweep.pairs),
                "box tests of the descent": descent.box_tests,
                "exact tests of the descent": descent.exact_tests,
            }
        )
        p.view.scene = a, b

    return view


def balls_view(sides: int = 256, gap: float = 0.1, depth: int = 3) -> View:
    """Two balls of radius 1, as polygons with hierarchies and as what they are. `scene` is the two polygons."""
    ball, start = shape_work.polygon_ball(sides), np.full(2, (2 + gap) / np.sqrt(2))

    @picture(
        "AB",
        hint="Drag the lighter ball.",
        moved=Pose(ball, start, turn=False, on="AB"),
        depths=Steps("depth", start=depth),
    )
    def view(p: Pen, moved: Shape, depths: Steps) -> None:
        """The same two balls twice."""
        centers, plain = np.array([(0, 0), moved.pose[:, -1]]), p.panels[1]
        touch = intersects(Circle(centers[0], 1), Circle(centers[1], 1))
        for panel, text in ((p, f"As polygons of {sides} sides"), (plain, "As a centre and a radius")):
            panel.caption(text)
            panel.look_at(np.array([ball.box, ball.box + np.tile(start, 2), (0, 0, 3.3, 3)]), margin=0.02)
        _draw_descent(p, ball, moved, _descend(p, ball, moved, depths, touch), depths.step)
        for center, color in zip(centers, COLORS, strict=True):
            plain.circles(center, 1, style.TOUCHING if touch else color, fill=0.45)
        plain.segments(centers, style.QUERY, "distance between the centres", width=3)
        p.count({"gap (radii)": round(np.hypot(*centers[1]) - 2, 4)})

    return view


class _Shift(handles.Handle):
    """An offset in 3D that is dragged in the plane of the screen. Each drawing sets `camera` and `outline`."""

    camera: space.Camera
    outline: Floats  # the box on the screen that can be grabbed

    def grips(self) -> list[Mark]:
        return [handles.grip("boxes", self.outline, "move")]

    def drag_to(self, drag: handles.Drag) -> None:
        self.value = self._grabbed + self.camera.project(np.eye(3))[:, :2] @ drag.by


def meshes_view(a: Mesh, b: Mesh, x: float = 2.9, angle: int = 40, depth: int = 5) -> View:
    """Two meshes, and the boxes that overlap at one depth. `b` is turned about z, then moved along x.

    `scene` is the two meshes as the reader has placed them.
    """
    low, high = corners(bounds(np.array([a.box, b.placed((x, 0, 0), space.rotation(z=angle)).box])))
    middle, radius = (low + high) / 2, np.linalg.norm(high - low) / 2  # The camera circles this middle.

    @picture(
        hint="Drag the lighter mesh to move it. Drag anywhere else to look from another side.",
        depths=Steps("depth", start=depth),
        turn=Slider("turn the lighter mesh (degrees)", angle, -180, 180, 5),
        camera=Orbit(space.Camera(turn=10, tilt=25)),
        shift=Draggable(_Shift, (x, 0, 0)),
    )
    def view(p: Pen, depths: Steps, turn: int, camera: space.Camera, shift: Floats) -> None:
        """Two shaded meshes, with wire boxes where they come close."""
        moved = b.placed(shift, space.rotation(z=turn))
        p.look_at(radius * np.array([-1, -0.55, 1, 0.55]), margin=0)
        with p.background():
            camera.meshes(
                p.ax, (a.vertices - middle, a.faces, COLORS[0]), (moved.vertices - middle, b.faces, COLORS[1])
            )
        handle = p.inputs["shift"]
        handle.camera, handle.outline = camera, bounds(np.tile(camera.project(moved.vertices - middle)[:, :2], 2))
        descent = _descend(p, a, moved, depths, intersects(a, moved))
        for shape, nodes, color, label in _marked(a, moved, descent):
            points = camera.project(trace.node_corners(shape, nodes) - middle)
            p.segments(points[:, space.EDGES, :2], color, label, width=1.3)

    return view
