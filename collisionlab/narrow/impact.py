"""When two shapes in straight motion first meet: the a priori method.

Pairs of parts settle most cases (passing.py). Whole shapes tell whether a touch leads inside (inside.py).
Left for this file is to follow a slide from part to part, and to choose the normal.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..boxes import MAX_COORDINATE, Floats, as_boxes, corners
from .contact import contact, convex_outline
from .inputs import as_points
from .inside import common_point, leads_inside, left_of, through_joint
from .parts import RADIUS, SOLID
from .passing import BLOCK, CORNER, FLUSH, GRAZE
from .queries import intersects
from .shapes import Circle, Shape, common_dim
from .sweeping import ENDS_A, ENDS_B, ENTER, KIND, LEAVE, NORMAL, POINT, SIDE, meetings
from .vectors import ROUNDING, UNDERFLOW

_SUNK = 2.0**12  # in slacks: an overlap up to here is still a touch
_SHORT = 2.0**16  # in slacks: the least motion that is tried as it is. One as far below the slack is none.


class Impact(NamedTuple):
    """At the share `t` of the motion the shapes meet in `point`. `normal` is a unit vector from a to b."""

    t: float
    normal: Floats
    point: Floats


def as_motion(name: str, motion: ArrayLike, dim: int) -> Floats:
    points = as_points(name, motion, (dim,))
    if len(points) != 1:
        raise ValueError(f"{name} must be one displacement, not {len(points)}")
    return points[0]


def _is_one_box(boxes: ArrayLike) -> bool:
    return isinstance(boxes, list | tuple | np.ndarray) and len(boxes) > 0 and np.isscalar(boxes[0])


def swept_boxes(boxes: ArrayLike, motions: ArrayLike) -> Floats:
    """Boxes around all places that `boxes` pass. With them a broad phase misses no meeting on the way."""
    low, high = corners(as_boxes(np.atleast_2d(boxes) if _is_one_box(boxes) else boxes))
    shifts = as_points("motions", motions, (low.shape[1],), least=1) if len(low) else low
    if len(shifts) not in (1, len(low)):
        raise ValueError(f"motions must be one displacement or one per box ({len(low)}), not {len(shifts)}")
    swept = np.hstack([low + np.minimum(shifts, 0), high + np.maximum(shifts, 0)])
    return swept.clip(-MAX_COORDINATE, MAX_COORDINATE)


def _least_size(a: Shape, b: Shape, length: float) -> float:
    """Of the two shapes. A point has none, and counts as long as its motion."""
    boxes = a.box.tolist(), b.box.tolist()
    return float(min(box[a.dim] - box[0] + box[a.dim + 1] - box[1] or length for box in boxes))


def _rounding(a: Shape, b: Shape, length: float) -> tuple[float, float]:
    """The slack, and the larger margin by which a hierarchy's boxes may be off.

    Whoever moves a shape to its impact lands a rounding error off, and must count as touching there.
    """
    errors = [ROUNDING / 2 * max(map(abs, shape.box.tolist() + shape.pose[:, -1].tolist())) for shape in (a, b)]
    # An endless floor must not blur what stands on it.
    return max(min(errors), min(max(errors), 1e-6 * _least_size(a, b, length)), UNDERFLOW), 8 * max(errors) + UNDERFLOW


def _overlap(a: Shape, b: Shape, rows: Floats, direction: Floats, slack: float) -> Impact | None:
    """An impact at t = 0 if the shapes do more than touch at the start."""
    touches = rows[rows[:, ENTER] <= 0]
    crossings = touches[(touches[:, KIND] >= BLOCK) & (touches[:, ENTER] < 0)]
    normal, point = (crossings[0, NORMAL], crossings[0, POINT]) if len(crossings) else (direction, None)
    if point is None and intersects(a, b):
        point = common_point(a, b, touches, slack)
    if point is None:
        return None
    if convex_outline(a) is not None and convex_outline(b) is not None and (way_out := contact(a, b)):
        return Impact(0.0, way_out.normal, way_out.point)
    return Impact(0.0, normal, point)


def is_thin(shape: Shape) -> bool:
    """Whether the shape has no inside."""
    parts = shape.geometry.parts
    return bool(parts[:, SOLID].max() < 0 and not parts[:, RADIUS].any())


def _is_ray_on_chain(a: Shape, b: Shape) -> bool:
    tables = a.geometry.parts, b.geometry.parts
    return is_thin(a) and is_thin(b) and any((parts[:, :2] == parts[:, 2:4]).all() for parts in tables)


def _edge_normals(rows: Floats, direction: Floats, slack: float) -> Floats:
    """Of the edges in these meetings, each turned toward the motion."""
    edges = np.concatenate([rows[:, ends][:, 2:] - rows[:, ends][:, :2] for ends in (ENDS_A, ENDS_B)])
    edges = edges[np.abs(left_of(edges) @ direction) > 2 * slack]  # one along the motion stops nothing
    normals = left_of(edges) / np.hypot(*edges.T)[:, None]
    return normals * np.sign(normals @ direction)[:, None]


def _corner_normal(rows: Floats, shift: Floats, direction: Floats, slack: float) -> Floats:
    """Where corners meet: of the normals of the edges there, the one that best parts the two shapes."""
    point = rows[0, POINT]
    # Each part of a should lie behind the line through the point, and each part of b beyond it.
    arms = np.concatenate([point - shift - rows[:, ENDS_A].reshape(-1, 2), rows[:, ENDS_B].reshape(-1, 2) - point])
    normals = np.concatenate([_edge_normals(rows, direction, slack), direction[None]])
    intrusion = (-arms @ normals.T).max(axis=0)
    fitting = normals[:-1][intrusion[:-1] <= 1e-6 * np.abs(arms).max()]
    return fitting[(fitting @ direction).argmax()] if len(fitting) else normals[intrusion.argmin()]


def _first_meeting(rows: Floats, a: Shape, b: Shape, motion: Floats, slack: float) -> Impact | None:
    """The impact among the meetings of shapes that do not overlap at the start."""
    length = math.hypot(*motion)
    if not len(rows) or not length:
        return None
    direction = motion / length
    instant, times = 2 * slack / length, rows[:, ENTER].clip(0)
    blocks = rows[:, KIND] >= BLOCK
    doubtful = (rows[:, KIND] == FLUSH) | (times < times[blocks].min(initial=np.inf) - instant)
    if doubtful.any():
        inside = leads_inside(a, b, rows[doubtful], motion, direction, slack)
        blocks[doubtful] = inside | through_joint(rows[doubtful], length, slack)
    sliding_until = 0.0 if times[0] == 0 else -math.inf
    # A ray that slides along a chain is on neither side of it, so any bend may be a wall.
    bends = (times > 0) & (np.abs(rows[:, SIDE]) > 2 * slack) & (times[0] == 0 and _is_ray_on_chain(a, b))
    for first, (t, leave) in enumerate(zip(times.tolist(), rows[:, LEAVE].tolist(), strict=True)):
        if t > sliding_until + instant:
            break
        blocks[first] |= bends[first]
        if blocks[first]:
            break
        sliding_until = max(sliding_until, leave)
    else:
        return None
    now = np.abs(times - t) <= instant
    if not (now & blocks).any():
        clearest = rows[now][np.abs(rows[now, SIDE]).argmax()]
        return Impact(t, math.copysign(1.0, clearest[SIDE]) * left_of(direction), clearest[POINT])
    hits = rows[now & blocks]
    faces = hits[(hits[:, KIND] != CORNER) & (hits[:, KIND] != GRAZE)]
    if len(faces):
        best = faces[(faces[:, NORMAL] @ direction).argmax()]
        return Impact(t, best[NORMAL], best[POINT])
    there = now & (np.abs(rows[:, POINT] - hits[0, POINT]).max(axis=1) <= 8 * slack)
    return Impact(t, _corner_normal(rows[there], t * motion, direction, slack), hits[0, POINT])


def _open_normal(hit: Impact, rows: Floats, a: Shape, b: Shape, motion: Floats, slack: float, margin: float) -> Impact:
    """Where corners meet, an edge may be buried in a seam or face away. Prefer one along which `a` can slide on."""

    def ends_at(ends: slice, point: Floats) -> NDArray[np.bool_]:
        return np.asarray((np.abs(rows[:, ends].reshape(-1, 2, 2) - point).max(axis=2) <= 8 * slack).any(axis=1))

    corner = rows[ends_at(ENDS_A, hit.point - hit.t * motion) & ends_at(ENDS_B, hit.point)]
    length = math.hypot(*motion)
    if not len(corner) or hit.normal @ motion < 1e-9 * length:
        return hit
    landed = a.placed(hit.t * motion)

    def blocked(way: Floats) -> bool:
        step = way / math.hypot(*way) * length
        found = _first_meeting(_meetings(landed, b, step, slack, margin), landed, b, step, slack)
        return found is not None and found.t == 0

    normals = _edge_normals(corner, motion / length, slack)
    for normal in (hit.normal, *normals[np.argsort(-normals @ motion, kind="stable")]):
        onward = (way for way in (left_of(normal), -left_of(normal)) if way @ motion > -1e-9 * length)
        if any(not blocked(way) and blocked(way + 0.01 * normal) for way in onward):
            return hit._replace(normal=normal)
    return hit


def _meetings(a: Shape, b: Shape, motion: Floats, slack: float, margin: float) -> Floats:
    length = math.hypot(*motion)
    x, y = (motion / length).tolist() if length else (1.0, 0.0)
    return meetings(a, b, (x, y, length), slack, margin)


def _tolerances(a: Shape, b: Shape, length: float, slack: float) -> Iterator[float]:
    """The slack, then a wider tolerance for shapes that overlap by more than it."""
    yield slack
    # Each step of a long slide may round the same way, and so sink a shape a little. That must not freeze it.
    yield max(slack, min(_SUNK * slack, 1e-6 * _least_size(a, b, length)))


def _planar_impact(a: Shape, b: Shape, motion: Floats, slack: float, margin: float) -> Impact | None:
    length, overlap = math.hypot(*motion), None
    direction = motion / length if length else np.array([1.0, 0.0])
    for tolerance in _tolerances(a, b, length, slack):
        # A motion near the size of the tolerance would slip through unseen, so it is tried at a greater length.
        stretch = max(_SHORT * tolerance / length, 1.0) if length * _SHORT > slack else 0.0
        reach = max(margin, 8 * tolerance)
        rows = _meetings(a, b, stretch * motion, tolerance, reach)
        if found := _overlap(a, b, rows, direction, tolerance):
            overlap = overlap or found
            continue
        hit = _first_meeting(rows, a, b, stretch * motion, tolerance)
        if hit is None or hit.t * stretch > 1:
            return None
        return _open_normal(hit, rows, a, b, stretch * motion, tolerance, reach)._replace(t=hit.t * stretch)
    return overlap


def _sphere_impact(a: Shape, b: Shape, motion: Floats, slack: float, margin: float) -> Impact | None:
    """Two spheres meet as two circles do in the plane that holds their centres and the motion."""
    for shape in (a, b):
        parts = shape.geometry.parts
        if len(parts) > 1 or (parts[0, :3] != parts[0, 3:6]).any() or (parts[0, :3] != parts[0, 6:9]).any():
            raise ValueError(f"time_of_impact in 3D needs spheres or points, not this {type(shape).__name__}")
    part_a, part_b = a.placed_parts()[0], b.placed_parts()[0]
    offset, length = part_b[:3] - part_a[:3], math.hypot(*motion)
    forward = motion / length if length else np.array([1.0, 0.0, 0.0])
    sideways = np.cross(np.cross(forward, offset), forward)
    if math.hypot(*sideways) <= slack:
        sideways = np.cross(forward, np.eye(3)[np.abs(forward).argmin()])
    plane = np.array([forward, sideways / math.hypot(*sideways)])
    circles = Circle((0, 0), part_a[RADIUS]), Circle(plane @ offset, part_b[RADIUS])
    hit = _planar_impact(*circles, np.array([length, 0.0]), slack, margin)
    return hit and Impact(hit.t, hit.normal @ plane, part_a[:3] + hit.point @ plane)


def time_of_impact(a: Shape, b: Shape, motion_a: ArrayLike, motion_b: ArrayLike | None = None) -> Impact | None:
    """The first meeting of two 2D shapes or two spheres, displaced evenly over t in [0, 1], or None.

    Shapes that overlap at the start, or touch and would penetrate, give t = 0. A contact at the start that
    only slides or separates is ignored. A later graze is a hit whose normal is square to the motion.
    """
    dim = common_dim(a, b)
    carried = np.zeros(dim) if motion_b is None else as_motion("motion_b", motion_b, dim)
    motion = as_motion("motion_a", motion_a, dim) - carried
    solve = _planar_impact if dim == 2 else _sphere_impact
    hit = solve(a, b, motion, *_rounding(a, b, math.hypot(*motion)))
    return hit and Impact(hit.t, hit.normal + 0.0, hit.point + hit.t * carried)
