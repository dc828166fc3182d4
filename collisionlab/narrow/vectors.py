"""Points as tuples of three floats, which live in registers. In 2D, z is 0."""

import math

from ..boxes import Floats
from ..kernels import inline
from .tolerances import ROUNDING, UNDERFLOW

Vector = tuple[float, float, float]
Triangle = tuple[Vector, Vector, Vector]  # corners repeat in a segment or a point
X, Y, Z = 0, 1, 2


@inline
def plus(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inline
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inline
def scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inline
def absolute(a: Vector) -> Vector:
    return abs(a[0]), abs(a[1]), abs(a[2])


@inline
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def taxicab(a: Vector) -> float:
    return abs(a[0]) + abs(a[1]) + abs(a[2])


@inline
def length(a: Vector) -> float:
    square = dot(a, a)
    # A very small square has lost digits to underflow.
    return math.sqrt(square) if square > UNDERFLOW / ROUNDING else math.hypot(math.hypot(a[0], a[1]), a[2])


@inline
def unit(a: Vector) -> Vector:
    """The direction of `a`, or zero if it has none."""
    size = length(a)
    return (a[0] / size, a[1] / size, a[2] / size) if size > 0 else (0.0, 0.0, 0.0)


@inline
def perpendicular(a: Vector) -> Vector:
    """A unit vector across `a` that has no z, and so serves in 2D too."""
    return unit((a[1], -a[0], 0.0)) if a[0] != 0 or a[1] != 0 else (1.0, 0.0, 0.0)


@inline
def plane_normal(a: Vector, b: Vector) -> Vector:
    """A unit vector across both. It is so even for a needle, whose plain cross product is mostly rounding."""
    along = unit(a)
    normal = unit(cross(along, minus(b, scaled(along, dot(b, along)))))
    return normal if normal != (0.0, 0.0, 0.0) else perpendicular(a)


@inline
def unit_scale(size: float) -> float:
    """The power of two that brings a size near 1. Multiplying by it rounds nothing."""
    return math.ldexp(1.0, min(-math.frexp(size)[1], 1000))


@inline
def apply(rows: Triangle, a: Vector) -> Vector:
    """A 3x3 matrix times a vector."""
    return dot(rows[0], a), dot(rows[1], a), dot(rows[2], a)


@inline
def transposed(rows: Triangle) -> Triangle:
    x, y, z = rows
    return (x[0], y[0], z[0]), (x[1], y[1], z[1]), (x[2], y[2], z[2])


@inline
def spread(rows: Triangle, half: Vector) -> Vector:
    """The half sizes of the AABB around an OBB, which has the half sizes `half` and is turned by the matrix."""
    return dot(absolute(rows[0]), half), dot(absolute(rows[1]), half), dot(absolute(rows[2]), half)


@inline
def moved(point: Vector, direction: Vector, distance: float) -> Vector:
    return plus(point, scaled(direction, distance))


@inline
def read_box(box: Floats) -> tuple[Vector, Vector]:
    """The low and the high corner, from an array of four or six numbers."""
    if len(box) == 4:
        return (box[0], box[1], 0.0), (box[2], box[3], 0.0)
    return (box[0], box[1], box[2]), (box[3], box[4], box[5])


@inline
def read_vector(row: Floats) -> Vector:
    """From an array of two or three numbers."""
    return row[0], row[1], row[2] if len(row) == 3 else 0.0
