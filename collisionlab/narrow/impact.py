"""When two shapes in straight motion first meet: the a priori method.

Pairs of parts settle most cases (passing.py). Left for whole shapes is what no pair can see: that one
shape lies in the other, that a touch leads inside, and that a slide goes on from part to part.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..boxes import MAX_COORDINATE, Floats, as_boxes, boxes_overlap, corners
from .contact import contact, convex_outline
from .inputs import as_points
from .parts import RADIUS, SOLID
from .passing import BLOCK, CORNER, FLUSH, GRAZE
from .queries import intersects
from .shapes import Circle, Shape, common_dim
from .sweeping import ENDS_A, ENDS_B, ENTER, KIND, LEAVE, NORMAL, POINT, SIDE, contains, meetings
from .vectors import ROUNDING, UNDERFLOW

_COMPASS = np.array([(math.cos(k * math.pi / 16), math.sin(k * math.pi / 16)) for k in range(32)])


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


def _rounding(a: Shape, b: Shape, length: float) -> tuple[float, float]:
    """The slack, and the larger margin by which a hierarchy's boxes may be off.

    Whoever moves a shape to its impact lands a rounding error off, and must count as touching there.
    """
    errors, sizes = [], []
    for shape in (a, b):
        box = shape.box.tolist()
        errors.append(ROUNDING / 2 * max(map(abs, box + shape.pose[:, -1].tolist())))
        sizes.append(box[shape.dim] - box[0] + box[shape.dim + 1] - box[1] or length)
    # An endless floor must not blur what stands on it.
    return max(min(errors), min(max(errors), 1e-6 * min(sizes)), UNDERFLOW), 8 * max(errors) + UNDERFLOW


def _left(vectors: Floats) -> Floats:
    return vectors[..., ::-1] * (-1.0, 1.0)


def _both_sides(shape: Shape, points: Floats, across: Floats) -> NDArray[np.bool_]:
    """Whether the shape holds each point shifted by +across (row 0) and by -across (row 1)."""
    return contains(shape, np.concatenate([points + across, points - across])).reshape(2, -1)


def _buried_point(a: Shape, b: Shape, touches: Floats, slack: float) -> Floats | None:
    """A point where `a` lies inside `b`, given that no parts cross. `touches` holds touching parts."""
    parts = a.placed_parts()
    starts, ends = parts[:, :2], parts[:, 2:4]
    parts = parts[boxes_overlap(np.hstack([np.minimum(starts, ends), np.maximum(starts, ends)]), b.box)]
    is_point = (parts[:, :2] == parts[:, 2:4]).all(axis=1)
    centres = parts[is_point, :2]
    around = contains(b, (centres[:, None] + 3 * slack * _COMPASS).reshape(-1, 2)).reshape(-1, len(_COMPASS))
    for centre in centres[around.all(axis=1)]:
        return centre
    # Between two places where b touches it, an edge is inside b or outside as a whole.
    cuts: dict[tuple[float, ...], list[Floats]] = {}
    for row in touches:
        cuts.setdefault(tuple(row[:4]), []).extend((row[4:6], row[6:]))
    edges = parts[~is_point, :4]
    middles, alongs = [(edges[:, :2] + edges[:, 2:]) / 2], [edges[:, 2:] - edges[:, :2]]
    for edge, points in cuts.items():
        start, along = np.array(edge[:2]), np.subtract(edge[2:], edge[:2])
        if along.any():
            shares = np.unique(np.append(((points - start) @ along / (along @ along)).clip(0, 1), (0, 1)))
            middles.append(start + (shares[1:] + shares[:-1])[:, None] / 2 * along)
            alongs.append(np.diff(shares)[:, None] * along)
    middle, along = np.concatenate(middles), np.concatenate(alongs)
    lengths = np.hypot(*along.T)
    long = lengths > 16 * slack
    middle, across = middle[long], 3 * slack * _left(along[long] / lengths[long, None])
    in_a, in_b = _both_sides(a, middle, across), _both_sides(b, middle, across)
    buried = middle[in_b.all(axis=0) | (in_a & in_b).any(axis=0)]
    return buried[0] if len(buried) else None


def _overlap(a: Shape, b: Shape, rows: Floats, direction: Floats, slack: float) -> Impact | None:
    """An impact at t = 0 if the shapes do more than touch at the start."""
    touches = rows[rows[:, ENTER] <= 0]
    crossings = touches[(touches[:, KIND] >= BLOCK) & (touches[:, ENTER] < 0)]
    normal, point = (crossings[0, NORMAL], crossings[0, POINT]) if len(crossings) else (direction, None)
    if point is None and intersects(a, b):
        ends_a, ends_b = touches[:, ENDS_A], touches[:, ENDS_B]
        point = _buried_point(a, b, np.hstack([ends_a, ends_b]), slack)
        if point is None:
            point = _buried_point(b, a, np.hstack([ends_b, ends_a]), slack)
    if point is None:
        return None
    if convex_outline(a) is not None and convex_outline(b) is not None and (way_out := contact(a, b)):
        return Impact(0.0, way_out.normal, way_out.point)
    return Impact(0.0, normal, point)


def _leads_inside(
    a: Shape, b: Shape, rows: Floats, motion: Floats, direction: Floats, slack: float
) -> NDArray[np.bool_]:
    """Whether a little way beyond each touch one shape is in the other, as for a ray aimed at a corner."""
    ahead = np.where(rows[:, KIND, None] == FLUSH, rows[:, NORMAL], direction)
    lengths = np.array([np.hypot(*(rows[:, ends][:, 2:] - rows[:, ends][:, :2]).T) for ends in (ENDS_A, ENDS_B)])
    shorter = np.where(lengths.min(axis=0) > 0, lengths.min(axis=0), lengths.max(axis=0))
    step = ahead * np.sqrt(slack * np.maximum(shorter, 256 * slack))[:, None]  # far above rounding, far below size
    across, moved = 3 * slack * _left(ahead), rows[:, ENTER, None].clip(0) * motion
    into_b = _both_sides(b, rows[:, POINT] + step, across).all(axis=0)
    into_a = _both_sides(a, rows[:, POINT] - moved - step, across).all(axis=0)
    return np.asarray(into_a | into_b)


def _through_joint(rows: Floats, length: float, slack: float) -> NDArray[np.bool_]:
    """Whether a part grazes two others at once and in one place, one on each side: it is in their joint."""
    through = np.zeros(len(rows), bool)
    lefts, rights = (np.flatnonzero((sign * rows[:, SIDE] > 2 * slack) & (rows[:, LEAVE] > 0)) for sign in (1, -1))
    travels = rows[:, ENTER].clip(0) * length
    for left in lefts if len(rights) else ():
        same = np.abs(rows[rights] - rows[left]) <= 8 * slack
        together = same[:, POINT].all(axis=1) & (np.abs(travels[rights] - travels[left]) <= 8 * slack)
        partners = rights[together & (same[:, ENDS_A].all(axis=1) | same[:, ENDS_B].all(axis=1))]
        through[partners] = True
        through[left] = len(partners) > 0
    return through


def _is_ray_on_chain(a: Shape, b: Shape) -> bool:
    tables = a.geometry.parts, b.geometry.parts
    thin = all(parts[:, SOLID].max() < 0 and not parts[:, RADIUS].any() for parts in tables)
    return thin and any((parts[:, :2] == parts[:, 2:4]).all() for parts in tables)


def _corner_normal(rows: Floats, shift: Floats, direction: Floats, slack: float) -> Floats:
    """Where corners meet: of the normals of the edges there, the one that best parts the two shapes."""
    point = rows[0, POINT]
    # Each part of a should lie behind the line through the point, and each part of b beyond it.
    arms = np.concatenate([point - shift - rows[:, ENDS_A].reshape(-1, 2), rows[:, ENDS_B].reshape(-1, 2) - point])
    edges = np.concatenate([rows[:, ends][:, 2:] - rows[:, ends][:, :2] for ends in (ENDS_A, ENDS_B)])
    edges = edges[np.abs(_left(edges) @ direction) > 2 * slack]  # one along the motion stops nothing
    normals = _left(edges) / np.hypot(*edges.T)[:, None]
    normals *= np.sign(normals @ direction)[:, None]
    normals = np.concatenate([normals, direction[None]])
    intrusion = (-arms @ normals.T).max(axis=0)
    fitting = normals[:-1][intrusion[:-1] <= 1e-6 * np.abs(arms).max()]
    return fitting[(fitting @ direction).argmax()] if len(fitting) else normals[intrusion.argmin()]


def _planar_impact(a: Shape, b: Shape, motion: Floats, slack: float, margin: float) -> Impact | None:
    length = math.hypot(*motion)
    direction = motion / length if length else np.array([1.0, 0.0])
    rows = meetings(a, b, (float(direction[0]), float(direction[1]), length), slack, margin)
    if overlap := _overlap(a, b, rows, direction, slack):
        return overlap
    if not len(rows) or length <= slack:
        return None
    instant, times = 2 * slack / length, rows[:, ENTER].clip(0)
    blocks = rows[:, KIND] >= BLOCK
    doubtful = (rows[:, KIND] == FLUSH) | (times < times[blocks].min(initial=np.inf) - instant)
    if doubtful.any():
        inside = _leads_inside(a, b, rows[doubtful], motion, direction, slack)
        blocks[doubtful] = inside | _through_joint(rows[doubtful], length, slack)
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
        return Impact(t, math.copysign(1.0, clearest[SIDE]) * _left(direction), clearest[POINT])
    hits = rows[now & blocks]
    faces = hits[(hits[:, KIND] != CORNER) & (hits[:, KIND] != GRAZE)]
    if len(faces):
        best = faces[(faces[:, NORMAL] @ direction).argmax()]
        return Impact(t, best[NORMAL], best[POINT])
    there = now & (np.abs(rows[:, POINT] - hits[0, POINT]).max(axis=1) <= 8 * slack)
    return Impact(t, _corner_normal(rows[there], t * motion, direction, slack), hits[0, POINT])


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
