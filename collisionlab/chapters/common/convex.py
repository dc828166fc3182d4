"""What the chapters draw of convex shapes: faces, edges, and shadows on an axis."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from ...boxes import Floats
from ...narrow import Convex, Shape
from ...narrow.parts import RADIUS
from ...narrow.trace import support_point
from ...views import Pen, draw, style
from ...views.space import Camera

COLORS = style.ACTIVE, style.SECOND  # of the first shape and of the second
_FLAT = 1e-9  # Two faces lie in one plane if the cosine of their angle is this close to 1.


def units(vectors: Floats) -> Floats:
    """Rows of length 1. A zero stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths, lengths, 1)


def perpendicular(vectors: Floats) -> Floats:
    """2D vectors turned clockwise by a right angle."""
    return vectors[..., ::-1] * (1, -1)


def ball_points(count: int, dim: int) -> Floats:
    """Points spread evenly over the unit circle, or in a spiral over the unit sphere."""
    k = np.arange(count)
    height = (2 * k + 1) / count - 1 if dim == 3 else np.zeros(count)
    turns = np.exp(2j * np.pi * k * ((5**0.5 - 1) / 2 if dim == 3 else 1 / count)) * np.sqrt(1 - height**2)
    return np.column_stack([turns.real, turns.imag, height])[:, :dim]


def random_turn(random: np.random.Generator, dim: int) -> Any:
    """A rotation for `Shape.placed`. All rotations are equally likely."""
    return random.uniform(0, 2 * np.pi) if dim == 2 else Rotation.from_quat(random.normal(size=4))


def faces(shape: Shape) -> tuple[Floats, Floats]:
    """The corners and outward normals of the core's faces, which are edges in 2D and triangles in 3D."""
    corners = shape.placed_parts()[:, :RADIUS].reshape(-1, shape.dim, shape.dim)
    sides = corners[:, 1:] - corners[:, :1]
    return corners, units(perpendicular(sides[:, 0]) if shape.dim == 2 else np.cross(sides[:, 0], sides[:, 1]))


@lru_cache(maxsize=8)
def edges(shape: Convex) -> tuple[Floats, Floats]:
    """The ends of each edge of a 3D core, and the normals on its two sides. A flat core's rim faces both ways."""
    sides = defaultdict(list)
    for triangle, normal in zip(*faces(shape), strict=True):
        for ends in combinations(sorted(map(tuple, triangle.tolist())), 2):
            sides[ends].append(normal)
    both = {ends: [*normals, -normals[0]][:2] for ends, normals in sides.items()}
    bent = {ends: (one, other) for ends, (one, other) in both.items() if one @ other < 1 - _FLAT}
    return np.reshape(list(bent), (-1, 2, 3)), np.reshape(list(bent.values()), (-1, 2, 3))


def on_screen(points: ArrayLike, camera: Camera | None) -> Floats:
    """Where to draw 3D points, or 2D points if there is no camera."""
    return camera.project(points)[..., :2] if camera else np.asarray(points, dtype=np.float64)


def draw_convex(ax: Axes, shape: Convex, color: str, camera: Camera | None, fill: float = 0.25, **look: Any) -> None:
    """A shape's outline, with its core inside. In 3D the edges at the back are thin."""
    core = Convex(on_screen(shape.points, camera))
    draw.shapes(ax, core, color, fill=fill, **look)
    if shape.radius:
        draw.shapes(ax, Convex(core.points, shape.radius), color, fill=fill / 2, **look)
    if camera:
        ends, normals = map(camera.project, edges(shape))
        in_front = normals[..., 2].max(axis=1) >= 0
        width = 0.9 if len(ends) < 100 else 0.3  # Many edges must not hide what is inside.
        draw.segments(ax, ends[~in_front, :, :2], color, width=width / 3)
        draw.segments(ax, ends[in_front, :, :2], color, width=width)


def draw_line(p: Pen, points: Floats, along: Floats, color: str, label: str, **look: Any) -> None:
    """A line through each point that reaches as far as `along` on both sides."""
    p.segments(np.hstack([points - along, points + along]), color, label, **look)


def farthest_point(shape: Convex, direction: Floats) -> Floats:
    """The support point of a shape with its radius, for a direction of length 1."""
    return support_point(shape, direction) + shape.radius * direction


def draw_shadows(p: Pen, shapes: Sequence[Convex], direction: Floats, size: float) -> None:
    """An axis beside two 2D shapes of about this size, their shadows on it, and the gap or the overlap of those."""
    ways = np.outer([-1, 1], direction)
    tips = np.array([[farthest_point(shape, way) for way in ways] for shape in shapes])
    aside = perpendicular(direction) * (1 if direction[0] >= 0 else -1)  # The axis passes below the shapes.
    base = aside * (max(farthest_point(shape, aside) @ aside for shape in shapes) + 0.1 * size)
    shadows = tips @ direction
    draw_line(p, base, 1000 * size * direction, style.MUTED, "axis", width=1)
    for ends, shadow, color, lane in zip(tips, shadows, COLORS, (-0.025, 0.025), strict=True):
        feet = base + lane * size * aside + np.outer(shadow, direction)
        p.segments(np.hstack([ends, feet]), color, width=0.8, dashed=True)
        p.segments(feet, color, width=6)
    first_end, last_start = shadows[:, 1].min(), shadows[:, 0].max()
    between = base + np.outer([first_end, last_start], direction)
    if first_end < last_start:
        p.segments(between, style.NODE, "gap between the shadows", width=6)
        draw_line(p, between.mean(axis=0), 1000 * size * aside, style.NODE, "separating line", dashed=True)
    else:
        p.segments(between + 0.075 * size * aside, style.TOUCHING, "overlap of the shadows", width=6)
