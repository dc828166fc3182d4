"""The outlines of objects and tiles. The y axis points down, so positive angles turn clockwise."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...boxes import Floats
from ...narrow import Compound, Polygon, Polyline
from .document import Node, children, number

Pair = tuple[float, float]

SHAPE_KEYS = ("polygon", "polyline", "ellipse", "capsule", "point", "text", "unknown shape")
_X_THEN_Y = [[True, False], [False, True]] * 2

# A quarter of the 32-gon around the unit circle. It has a side on each axis, so an upright ellipse keeps its
# exact box. The rounding is outward, and hides the last bit of the cosine, which varies by processor.
_COSINES = np.cos((np.arange(8) + 0.5) * math.pi / 16) / math.cos(math.pi / 32)
_COSINES = np.minimum(np.ceil(_COSINES * 2**30) / 2**30, 1.0)
_QUARTER = np.column_stack([_COSINES, _COSINES[::-1]])


class Outline(NamedTuple):
    points: Floats
    closed: bool


class Figure(NamedTuple):
    """What one object of a scene looks like, about its anchor. With no outlines it is just its box."""

    box: Sequence[float]
    outlines: Sequence[Outline] = ()

    @classmethod
    def of(cls, outlines: Sequence[Outline]) -> "Figure":
        points = np.concatenate([outline.points for outline in outlines])
        box = (*points.min(axis=0).tolist(), *points.max(axis=0).tolist())
        return cls(box, () if len(outlines) == 1 and _is_upright_rectangle(outlines[0]) else outlines)


def _is_upright_rectangle(outline: Outline) -> bool:
    """Whether there are four edges, which change x alone and y alone in turn."""
    changes = (outline.points != np.roll(outline.points, 1, axis=0)).tolist()
    return outline.closed and changes in (_X_THEN_Y, _X_THEN_Y[::-1])


def rectangle(width: float, height: float) -> Outline:
    return Outline(np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float64), True)


def _rounded(size: Pair, radii: Pair) -> Outline:
    """A polygon that encloses a rectangle with elliptical corners."""
    near = (1 - _QUARTER) * radii
    (left, top), (right, bottom) = near.T, (size - near).T
    x = np.concatenate([left, right[::-1], right, left[::-1]])
    y = np.concatenate([top, top[::-1], bottom, bottom[::-1]])
    return Outline(np.column_stack([x, y]), True)


def shape_key(node: Node) -> str | None:
    """An object's kind of shape; None for a rectangle or a tile."""
    return next((key for key in SHAPE_KEYS if node.get(key) not in (None, False)), None)


def object_size(node: Node) -> Pair:
    return number(node, "width", 0.0), number(node, "height", 0.0)


def object_outline(node: Node) -> Outline:
    """The outline, before projection and rotation, of an object that is neither text nor a tile."""
    kind = shape_key(node)
    if kind == "unknown shape":
        raise ValueError(f"has the unknown shape <{node[kind]!s:.40}>")
    if kind in ("polygon", "polyline"):
        if isinstance(node[kind], str):  # XML
            points: Iterable[Node] = (dict(zip("xy", pair.split(",", 1), strict=False)) for pair in node[kind].split())
        else:
            points = children(node, kind)
        corners = [(number(point, "x"), number(point, "y")) for point in points]
        return Outline(np.array(corners or [(0.0, 0.0)]), kind == "polygon")
    width, height = (0.0, 0.0) if kind == "point" else object_size(node)
    if kind == "ellipse":
        return _rounded((width, height), (width / 2, height / 2))
    if kind == "capsule":
        radius = min(abs(width), abs(height)) / 2
        return _rounded((width, height), (math.copysign(radius, width), math.copysign(radius, height)))
    return rectangle(width, height)


def placed(outline: Outline, shift: Pair = (0.0, 0.0), degrees: float = 0.0) -> Outline:
    """Turned about the origin, then shifted. Right angles are exact."""
    points = outline.points
    if degrees:
        from scipy.special import cosdg, sindg

        (x, y), cos, sin = points.T, cosdg(degrees % 360), sindg(degrees % 360)
        points = np.column_stack([x * cos - y * sin, x * sin + y * cos])
    return Outline(points + shift, outline.closed)


def to_shape(outlines: Sequence[Outline]) -> Any:
    """The narrow phase's shape for these outlines."""
    shapes: list[Any] = []
    for points, closed in outlines:
        points = points[np.r_[True, (points[1:] != points[:-1]).any(axis=1)]]
        if closed and len(np.unique(points, axis=0)) >= 3:
            shapes.append(Polygon(points))
        else:  # A rectangle with no width is a line, and one with no size is how old maps mark a point.
            shapes.append(Polyline(points))
    return shapes[0] if len(shapes) == 1 else Compound(shapes)
