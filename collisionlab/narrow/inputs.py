"""Checks of what users hand to shapes, with errors that name the cause."""

import math
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ..boxes import as_boxes, as_coordinates
from ..floats import MAX_COORDINATE, Floats, Ints, as_floats, range_fault
from ..points import as_coordinate_rows
from .parts import compose
from .tolerances import OUTLINE_SLACK, PARALLEL, QUARTER_TURN_ERROR

_NO_TURN = {dim: np.eye(dim)[None] for dim in (2, 3)}


class Rotation(Protocol):
    """SciPy's, one or a stack. It is known by this method, so that SciPy is never imported."""

    def as_matrix(self) -> Any: ...


Turn = ArrayLike | Rotation


def as_box_rows(boxes: ArrayLike) -> Floats:
    """`as_boxes` for one bare box too, whose length gives the dimension."""
    boxes = as_coordinates(boxes)
    numbers = len(boxes) if boxes.ndim == 1 else 0
    return as_boxes(boxes, numbers // 2 if numbers in (2, 4, 6) else 2 if numbers else None)


def as_faces(faces: ArrayLike, vertex_count: int) -> Ints:
    """A new array (m, 3) of vertex numbers."""
    array = as_floats("faces", faces)
    if array.ndim != 2 or array.shape[1] != 3 or not len(array):
        raise ValueError(f"faces must be one or more triangles, shape (m, 3), not {array.shape}")
    good = (array >= 0) & (array < vertex_count) & (array == np.floor(array))
    if not good.all():
        row = int(np.argmin(good.all(axis=1)))
        raise ValueError(
            f"faces: row {row} is {np.asarray(faces)[row].tolist()}, "
            f"but the vertices are numbered 0 to {vertex_count - 1}"
        )
    return array.astype(np.int64)


def _turn(angle: float) -> tuple[float, float, float, float]:
    """A 2D rotation matrix. A float cannot hold pi / 2, yet a quarter turn must keep a tile axis-aligned."""
    if not math.isfinite(angle):
        raise ValueError(f"rotation must be a finite angle, not {angle}")
    cos, sin = math.cos(angle), math.sin(angle)
    if min(abs(cos), abs(sin)) <= min(math.ulp(angle), QUARTER_TURN_ERROR):
        cos, sin = round(cos), round(sin)
    return cos, -sin, sin, cos


def _from_scipy(rotations: Rotation, count: int, dim: int) -> Floats:
    """The matrices in 3D. In 2D, the angles about z."""
    matrices = as_floats("rotation", rotations.as_matrix())
    if matrices.shape not in ((3, 3), (count, 3, 3)):
        raise ValueError(f"rotation must be one Rotation or a stack of {count}, not matrices {matrices.shape}")
    if dim == 3:
        return matrices
    tilted = np.abs(matrices[..., 2] - (0, 0, 1)).max(axis=-1) > PARALLEL
    if tilted.any():
        where = f": row {np.argmax(tilted)}" if tilted.size > 1 else ""
        raise ValueError(f"rotation{where} would tilt a 2D shape out of its plane; in 2D it must be a turn about z")
    # A quarter turn that went through a quaternion is made exact again.
    matrices = np.where(np.abs(matrices) < OUTLINE_SLACK, 0.0, matrices)
    return np.arctan2(matrices[..., 1, 0], matrices[..., 0, 0])


def _as_rotations(rotations: Any, count: int, dim: int) -> Floats:
    if rotations is None:
        array = _NO_TURN[dim]
    else:
        is_scipy = hasattr(rotations, "as_matrix")
        array = as_floats("rotation", _from_scipy(rotations, count, dim) if is_scipy else rotations)
        if array.shape not in (((), (count,)) if dim == 2 else ((3, 3), (count, 3, 3))):
            wanted = "an angle in radians" if dim == 2 else "a 3x3 matrix"
            raise ValueError(f"rotation in {dim}D is {wanted}, not shape {array.shape}")
        if dim == 2:
            array = np.array([_turn(angle) for angle in array.ravel().tolist()], np.float64)
        array = array.reshape(-1, dim, dim)
    return array if len(array) == count else array.repeat(count, axis=0)


def moved_poses(poses: Floats, offsets: ArrayLike, rotations: Any) -> Floats:
    """New poses (k, d, d + 1): `poses` turned about the origin, then shifted. One value, or one per pose."""
    count, dim, _ = poses.shape
    shifts = as_coordinate_rows("offset", offsets, (dim,))
    if shifts.shape == (dim,):
        shifts = shifts[None] if count == 1 else shifts[None].repeat(count, axis=0)
    elif shifts.shape != (count, dim):
        raise ValueError(f"offset needs {dim} numbers for each {dim}D shape, not shape {shifts.shape}")
    turns, moved = _as_rotations(rotations, count, dim), np.zeros(poses.shape)
    row = compose(turns, shifts, poses, MAX_COORDINATE, moved)
    if row < 0:
        return moved
    where = f": row {row}" if count > 1 else ""
    if not np.abs(moved[row, :, dim]).max() <= MAX_COORDINATE:
        raise ValueError(f"offset{where} {range_fault(moved[row, :, dim])}: {shifts[row].tolist()}")
    raise ValueError(f"rotation{where} must turn without scaling or mirroring: {turns[row].tolist()}")
