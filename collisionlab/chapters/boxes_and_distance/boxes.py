"""Views of "Boxes and distance": four distances, the two corners of a box, the box test and its false positives."""

import math
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...boxes import Floats, as_boxes, axis_gaps, bounds, box_distance, boxes_overlap
from ...narrow import Polygon, Shape, distance, intersects
from ...narrow.separation import closest_points
from ...views import Boxes, Orbit, Pen, Pose, View, draw, picture, space, style
from ..common.convex import COLORS
from ..common.tour import tour, tour_stepper
from ..common.trees import box_around, scene_side

_LANDMARKS = ["feet", "tops", "centres"]


def _landmarks(shape: Polygon) -> Floats:
    """The feet, the top and the centre of a polygon. They move and turn with it."""
    if not isinstance(shape, Polygon):
        raise TypeError(f"feet and tops are vertices of a Polygon, and a {type(shape).__name__} has none")
    turn, shift = shape.pose[:, :2], shape.pose[:, 2]
    upright = shape.with_pose(np.eye(2, 3))
    points, heights = upright.vertices, upright.vertices[:, 1]
    feet, top = (points[heights == height].mean(axis=0) for height in (heights.min(), heights.max()))
    return np.array([feet, top, *draw.centers(upright.box)]) @ turn.T + shift


def rulers(a: Polygon, b: Polygon) -> dict[str, float]:
    """Four ways to say how far apart two polygons are."""
    lengths = map(math.dist, _landmarks(a), _landmarks(b))
    return dict(zip(_LANDMARKS, lengths, strict=True)) | {"closest points": distance(a, b)}


def rulers_view(a: Polygon, b: Polygon, x: float = 5.4, y: float = 2.6) -> View:
    """The four distances between `a`, which stays, and `b`, which starts moved by `x` and `y`."""
    # From the right, b comes up to the top of a, backs off, and goes down to its foot.
    beside, (_, bottom, _, top) = a.box[2] - b.box[0], a.box - b.box
    nudges = np.array([(-0.05, -0.12), (0.12, 0), (-0.23, 0)]) * (a.box[3] - a.box[1])
    stops = (x, y), *(nudges + [(beside, height) for height in (top, (bottom + top) / 2, bottom)])
    on_the_left = a.box[0] - b.box[2], y  # The reader may drag b all the way around a.

    @picture(height=560, step=tour_stepper(), moved=Pose(b, tour(*stops)))
    def view(p: Pen, moved: Polygon) -> None:
        """Two outlines, with lines between their feet, their tops, their centres and their closest points."""
        p.look_at([a.box, *(b.box + np.tile([*stops, on_the_left], 2))], margin=0.06)
        p.shapes(a)
        p.shapes(moved, style.SECOND, fill=0.5)
        ends = np.stack([_landmarks(a), _landmarks(moved)], axis=1)
        p.segments(ends, style.MUTED, "between feet (F), tops (T) or centres (C)", width=1.5, dashed=True)
        p.badges((0.7, 0.3) @ ends, list("FTC"), style.MUTED)
        gap, *closest = closest_points(a, moved)
        p.segments(closest, style.TOUCHING, "between the closest points", width=3)
        p.dots(closest, style.TOUCHING)
        p.say(f"The shapes are {gap:.2f} m apart" if gap else "The shapes touch: their closest points are 0 m apart")
        p.count({f"between the {name} (m)": length for name, length in rulers(a, moved).items()})

    return view


def rulers_plot(readings: pd.DataFrame) -> style.Plot:
    """For each of the distances in rows of `rulers`, its values when the shapes touch and when they are apart."""
    touch = readings["closest points"] == 0
    telling = readings.columns[readings[touch].max() < readings[~touch].min()]
    title = f"Only the distance between the {' or '.join(telling)} tells hits from misses"
    if telling.empty:
        title = f"The shapes {'always' if touch.all() else 'never'} touch at these positions"
    fig, (ax,) = style.figure(title, "distance (m), with one mark for each position", height=380)
    rows = np.arange(readings.shape[1])
    for chosen, color, shift in ((touch, style.TOUCHING, -0.16), (~touch, style.PASSIVE, 0.16)):
        ax.eventplot(readings[chosen].to_numpy().T, lineoffsets=list(rows + shift), linelengths=0.28, colors=color)
    ax.set(yticks=rows, yticklabels=readings.columns, ylim=(len(rows) - 0.5, -0.5))
    style.legend(fig, {"the shapes touch": style.TOUCHING, "the shapes are apart": style.PASSIVE})
    return fig


def corners_view(vertices: ArrayLike, faces: ArrayLike) -> View:
    """The box of a turning mesh in 1D, 2D and 3D."""
    points = vertices - bounds(np.tile(vertices, 2)).reshape(2, 3).mean(axis=0)
    radius, from_the_side = np.linalg.norm(points, axis=1).max(), space.Camera(turn=0, tilt=0)
    turns = tour((0, 0), (-180, 0), (-180, 90))

    @picture(
        "AB",
        height=560,
        hint="Drag the side view to turn the mesh. Drag the 3D view to look from another side.",
        step=tour_stepper(),
        spin=Orbit(lambda step: space.Camera(*turns(step))),
        camera=Orbit(on="B"),
    )
    def view(p: Pen, spin: space.Camera, camera: space.Camera) -> None:
        """A mesh inside its axis-aligned bounding box, seen from the side and from an angle."""
        side, room = p.panels
        turned = spin.project(points) @ space.rotation(x=90).T  # What the camera sees as up becomes z.
        low, high = ends = np.array([turned.min(axis=0), turned.max(axis=0)])
        interval = np.column_stack([ends[:, 0], [-1.2 * radius] * 2])
        side.caption("The 2D box (x, z), and below it the 1D box (x)")
        side.look_at(radius * np.array([-1, -1.3, 1, 1]))
        side.segments(interval, style.NODE, width=5)
        from_the_side.meshes(side.ax, (turned, faces, style.SECOND))
        side.boxes(ends[:, ::2].ravel(), style.NODE, "bounding box", fill=0)
        room.caption("The 3D box (x, y, z)")
        room.look_at(box_around((0, 0), radius), margin=0.2)
        camera.boxes(room.ax, ends)
        camera.meshes(room.ax, (turned, faces, style.SECOND))
        camera.boxes(room.ax, ends, front_only=True)
        for corner, end, name, marker in zip(ends, interval, ("low corner", "high corner"), "v^", strict=True):
            side.dots([end, corner[::2]], label=name, marker=marker, size=11)
            room.dots(camera.project(corner)[:2], marker=marker, size=11)
            p.count({f"{name} (x, y, z)": ", ".join(f"{value:.2f}" for value in corner)})
        p.count({"volume of the 3D box": (high - low).prod()})
        p.say(f"Two corners enclose all {len(points):,} vertices, however the mesh turns")

    return view


def _between(a: Floats, b: Floats) -> Floats:
    """The box that covers, on each axis, the overlap of two boxes or else the gap between them."""
    return np.sort([np.maximum(a[:2], b[:2]), np.minimum(a[2:], b[2:])], axis=0).ravel()


def _comparisons(both: Floats) -> list[tuple[str, str]]:
    """Each comparison of the box test in words, and with its numbers."""
    rows = []
    for axis, (first, second) in product(range(2), [(0, 1), (1, 0)]):
        start, end = both[first, axis], both[second, 2 + axis]
        sign, relation = "✓≤" if start <= end else "✗>"
        question = f"{'AB'[first]}.{'xy'[axis]}min ≤ {'AB'[second]}.{'xy'[axis]}max"
        rows.append((f"{sign} {question}", f"{start:.6g} {relation} {end:.6g}"))
    return rows


def overlap_view(box_a: ArrayLike, box_b: ArrayLike) -> View:
    """Two boxes, their shadows on both axes, and the four comparisons that decide. `boxes` is the two as dragged."""
    first = np.vstack([as_boxes(box_a, 2), as_boxes(box_b, 2)])
    size = scene_side(first)
    world, lane = bounds(first) + size * np.array([-0.45, -0.3, 0.45, 0.3]), 0.07 * size
    shown = world - lane * np.array([2, 2, 0, 0])
    # On the tour, B comes to the middle of A, and leaves to the side.
    to_middle = np.subtract(*draw.centers(first))
    shifts = (0, 0), to_middle, (world[0] - first[1, 0], to_middle[1])
    stops = [[first[0], first[1] + np.tile(shift, 2)] for shift in shifts]
    snap = 10.0 ** math.floor(math.log10(size / 25))

    def shadows(box: Floats, lanes_away: int) -> list[list[float]]:
        x, y = world[:2] - lanes_away * lane
        return [[box[0], y, box[2], y + 0.7 * lane], [x, box[1], x + 0.7 * lane, box[3]]]

    @picture(
        "AAABB", height=590, step=tour_stepper(), both=Boxes(tour(*stops), least=2, most=2, within=world, snap=snap)
    )
    def view(p: Pen, both: Floats) -> None:
        """Boxes A and B cast shadows on x and y, beside the four comparisons of their ends."""
        p.caption("The boxes, and their shadows on x and y")
        p.look_at(shown, margin=0.05)
        x, y = world[:2] - 1.15 * lane
        p.arrows([(x, y, world[2], y), (x, y, x, world[3])], style.MUTED, width=1)
        p.labels([(world[2], y), (x, world[3])], ["x", "y"], shift=(12, 0))
        for key, (box, name, color) in enumerate(zip(both, "AB", COLORS, strict=True)):
            rays = [(at, y, at, box[1]) for at in box[::2]] + [(x, at, box[0], at) for at in box[1::2]]
            p.segments(rays, color, width=0.7, dashed=True)
            p.boxes([box, *shadows(box, 2 - key)], color, f"box {name}", keys=[key] * 3)
            draw.box_badges(p.ax, box, name, color, keys=key)
        gaps, between = axis_gaps(*both), _between(*both)
        for axis in range(2):
            if gaps[axis] <= 0:
                p.boxes([shadows(between, row)[axis] for row in (1, 2)], style.TOUCHING, "overlap", fill=1)
            else:
                p.boxes(np.where(np.arange(4) % 2 == axis, between, shown), style.NODE, "gap", width=0)
        p.panels[1].caption("The four comparisons of the box test")
        p.panels[1].rows(_comparisons(both))
        if boxes_overlap(*both):
            p.boxes(between, style.TOUCHING, fill=0.6)
            p.say("All four comparisons hold, so the boxes overlap")
        else:
            p.say(f"The boxes are apart: {'xy'[gaps.argmax()]} is a separating axis, and one is enough")
        p.count(
            {
                "gap on x (negative: overlap)": gaps[0],
                "gap on y (negative: overlap)": gaps[1],
                "distance between the boxes": float(box_distance(*both)),
            }
        )

    return view


def false_positive_view(a: Shape, b: Shape, x: float = 2.4, angle: int = -45) -> View:
    """Two shapes that start turned by `angle` degrees, with the verdicts of the box test and of the exact test."""
    a, b = (shape.placed(-draw.centers(shape.box)[0]) for shape in (a, b))
    radius = math.hypot(*np.maximum(a.box, b.box)[2:])

    @picture(
        step=tour_stepper(),
        left=Pose(a, (-x / 2, 0), angle),
        right=Pose(b, tour((x / 2, 0), (1.5 * radius, 0), (-x / 2, 0)), angle),
    )
    def view(p: Pen, left: Shape, right: Shape) -> None:
        """Two shapes, each inside its box."""
        half_width = radius + max(1.2 * radius, abs(x) / 2)
        p.look_at([-half_width, -radius, half_width, radius], 0.14)
        might, does = bool(boxes_overlap(left.box, right.box)), intersects(left, right)
        p.boxes([left.box, right.box], style.NODE, "bounding box", fill=0)
        p.boxes([_between(left.box, right.box)] * might, style.TESTED, "overlap of the boxes", width=0)
        for shape, color in zip((left, right), COLORS, strict=True):
            p.shapes(shape, style.TOUCHING if does else color)
        verdicts = (
            "The boxes are apart, so the shapes must be too",
            "A false positive: the boxes overlap, but the shapes do not",
            "A hit: the boxes overlap, and so do the shapes",
        )
        p.say(verdicts[might + does])
        p.count(
            {"boxes overlap": might, "shapes touch": does, "distance between the shapes (m)": distance(left, right)}
        )

    return view
