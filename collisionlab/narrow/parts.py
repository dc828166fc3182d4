"""The flat form of a shape, which kernels read: a table of parts, and a pose.

parts, float64 (m, d*d + 3)
    One row a segment (2D) or a triangle (3D) in the shape's own coordinates: d corners, then three columns.
    RADIUS  How far the part reaches beyond its corners' hull. A circle or a sphere is a part whose corners coincide.
    SOLID   -1 if the part bounds nothing. Otherwise its position among the consecutive parts that together
            bound one even-odd filled region, so `row - parts[row, SOLID]` names that region.
    RUN     In the first row of a connected run of parts (a ring, a chain, a hull), the number of its rows.
    No column holds an absolute row number, so tables are joined by concatenation.

pose, float64 (d, d + 1)
    The rotation matrix, with the offset as a last column. A placed corner is what `place` computes, rounding
    included: the exact tests are exact about those numbers.
"""

import math
from typing import NamedTuple

import numpy as np

from ..boxes import Floats
from ..kernels import inline, kernel
from .tolerances import ROTATION_ERROR
from .vectors import Triangle, Vector, apply, cross, dot, minus, plus, taxicab, transposed

RADIUS, SOLID, RUN = -3, -2, -1


class Pose(NamedTuple):
    rotation: Triangle  # the rows of the matrix
    offset: Vector


def new_parts(corners: Floats, *, radius: float = 0.0, connected: bool = True) -> Floats:
    """A table of parts from their corners, shape (m, d, d)."""
    count, dim, _ = corners.shape
    parts = np.empty((count, dim * dim + 3))
    parts[:, :RADIUS] = corners.reshape(count, -1)
    parts[:, RADIUS] = radius
    parts[:, SOLID] = -1
    parts[:, RUN] = count if connected else 1
    return parts


@inline
def read_pose(pose: Floats) -> Pose:
    x, y = pose[0], pose[1]
    if len(pose) == 2:
        return Pose(((x[0], x[1], 0.0), (y[0], y[1], 0.0), (0.0, 0.0, 1.0)), (x[2], y[2], 0.0))
    z = pose[2]
    return Pose(((x[0], x[1], x[2]), (y[0], y[1], y[2]), (z[0], z[1], z[2])), (x[3], y[3], z[3]))


@inline
def place(pose: Pose, point: Vector) -> Vector:
    return plus(apply(pose.rotation, point), pose.offset)


@inline
def is_2d(parts: Floats) -> bool:
    return parts.shape[1] == 7


@inline
def own_part(parts: Floats, row: int) -> Triangle:
    """The corners of one part, in the shape's own coordinates. A 2D segment repeats its end."""
    p = parts[row]
    if is_2d(parts):
        return (p[0], p[1], 0.0), (p[2], p[3], 0.0), (p[2], p[3], 0.0)
    return (p[0], p[1], p[2]), (p[3], p[4], p[5]), (p[6], p[7], p[8])


@inline
def placed_part(parts: Floats, row: int, pose: Pose) -> Triangle:
    a, b, c = own_part(parts, row)
    second = place(pose, b)
    return place(pose, a), second, second if is_2d(parts) else place(pose, c)


@inline
def distortion(rows: Triangle) -> float:
    """How far a matrix is from keeping lengths and angles: 0 for a perfect rotation."""
    columns = transposed(rows)
    return (
        taxicab(minus(apply(columns, columns[0]), (1.0, 0.0, 0.0)))
        + taxicab(minus(apply(columns, columns[1]), (0.0, 1.0, 0.0)))
        + taxicab(minus(apply(columns, columns[2]), (0.0, 0.0, 1.0)))
    )


@kernel
def compose(rotations: Floats, offsets: Floats, poses: Floats, limit: float, out: Floats) -> int:
    """Turn and shift each of `poses` (k, d, d + 1) into `out`. Returns the first bad row, or -1.

    A row is bad if its offset ends beyond `limit`, or its matrix is no rotation even to single precision.
    """
    dim = poses.shape[1]
    for k in range(len(poses)):
        for row in range(dim):
            for column in range(dim):
                out[k, row, column] = rotations[k, row, column]
        rows = read_pose(out[k]).rotation
        handedness = dot(cross(rows[0], rows[1]), rows[2])
        if not (distortion(rows) < ROTATION_ERROR and handedness > 0):
            return k
        for row in range(dim):
            for column in range(dim + 1):
                total = 0.0
                for inner in range(dim):
                    total += rotations[k, row, inner] * poses[k, inner, column]
                out[k, row, column] = total
            out[k, row, dim] += offsets[k, row]
            if not abs(out[k, row, dim]) <= limit:
                return k
    return -1


# The error term is Knuth's two-sum, as in Shewchuk's paper (see predicates.py).
@inline
def _sum_rounded_up(a: float, b: float) -> float:
    total = a + b
    b_kept = total - a
    lost = (a - (total - b_kept)) + (b - b_kept)
    return np.nextafter(total, math.inf) if lost > 0 else total


@kernel
def bound_parts(parts: Floats, pose: Floats, box: Floats) -> None:
    """Write the AABB of the placed parts."""
    dim, placement = len(pose), read_pose(pose)
    for axis in range(dim):
        box[axis], box[dim + axis] = math.inf, -math.inf
    for row in range(len(parts)):
        a, b, c = placed_part(parts, row, placement)
        lows = min(a[0], b[0], c[0]), min(a[1], b[1], c[1]), min(a[2], b[2], c[2])
        highs = max(a[0], b[0], c[0]), max(a[1], b[1], c[1]), max(a[2], b[2], c[2])
        radius = parts[row, RADIUS]
        for axis in range(dim):
            low, high = lows[axis], highs[axis]
            if radius > 0:
                low, high = 0.0 - _sum_rounded_up(-low, radius), _sum_rounded_up(high, radius)
            box[axis], box[dim + axis] = min(box[axis], low), max(box[dim + axis], high)


def place_points(points: Floats, pose: Floats) -> Floats:
    """`place` for an array (..., d), with the same rounding. A matrix product would round differently."""
    total = points[..., :1] * pose[:, 0]
    for axis in range(1, len(pose)):
        total += points[..., axis : axis + 1] * pose[:, axis]
    return total + pose[:, -1]
