"""The box array: one row a box, the low corner and then the high corner. Boxes are closed: touching counts."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .columns.geometry import POINTS_AS_BOXES
from .columns.named import named_boxes, named_columns
from .floats import FLOAT64, MAX_COORDINATE, Floats, as_floats, range_fault
from .floats import Ints as Ints
from .kernels import inline, kernel


@inline
def _is_interval(low: float, high: float) -> bool:
    return (low >= -MAX_COORDINATE) & (low <= high) & (high <= MAX_COORDINATE)


@kernel
def _first_bad_row(boxes: Floats) -> int:
    dim = boxes.shape[1] // 2
    for row in range(len(boxes)):
        box = boxes[row]
        good = _is_interval(box[0], box[dim])
        if dim > 1:
            good &= _is_interval(box[1], box[dim + 1])
        if dim > 2:
            good &= _is_interval(box[2], box[5])
        if not good:
            return row
    return -1


def _fault(box: Floats) -> str:
    low, high = corners(box)
    return range_fault(box) or f"has low > high on {'xyz'[int(np.argmax(low > high))]}"


def as_coordinates(boxes: ArrayLike) -> Floats:
    """One box or many as C-ordered float64, unchecked but for what the conversion would lose.

    Numbers with names, as in a DataFrame, are read by their names.
    """
    named = named_columns(boxes)
    return named_boxes(named) if named else as_floats("boxes", boxes)


def _points_hint(width: int) -> str:
    return f"; if these are {width}D points, {POINTS_AS_BOXES}" if width in (2, 3) else ""


def as_boxes(boxes: ArrayLike, dim: int | None = None) -> Floats:
    """Check `boxes` and return them as a C-ordered float64 array of shape (n, 2d), uncopied where possible.

    With `dim`, the boxes must have that dimension, and one bare box counts as one row.
    """
    if type(boxes) is np.ndarray and boxes.dtype is FLOAT64 and boxes.flags.carray:  # Every frame comes this way.
        array = boxes
    else:
        array = as_coordinates(boxes)
    shape = array.shape
    if len(shape) == 1 and dim and len(array) not in (0, 2 * dim):
        hint = "; a point is the box [*point, *point]" if len(array) == dim else ""
        raise ValueError(
            f"a {dim}D box is {2 * dim} numbers, a low corner and then a high one, not shape {shape}{hint}"
        )
    if len(shape) == 1 and (dim or not len(array)):
        array = array[None] if len(array) else np.empty((0, 2 * (dim or 2)))
        shape = array.shape
    if len(shape) != 2 or (shape[1] != 2 * dim if dim else shape[1] not in (2, 4, 6)):
        wanted = f"(n, {2 * dim}) in {dim}D" if dim else "(n, 2), (n, 4) or (n, 6)"
        raise ValueError(
            f"boxes: row 0 is not a low corner followed by a high corner: the shape must be {wanted}, not {array.shape}"
            + _points_hint(shape[1] if len(shape) == 2 else 0)
        )
    row = _first_bad_row(array)
    if row >= 0:
        fault = f"row {row} {_fault(array[row])}: {array[row].tolist()}"
        if shape[1] == 2 and not dim and array[row, 0] > array[row, 1]:
            fault = f"two columns are 1D intervals, and {fault}{_points_hint(2)}"
        raise ValueError(f"boxes: {fault}")
    return array


def corners(boxes: ArrayLike) -> tuple[Floats, Floats]:
    """The low and the high corners of one box or of many."""
    is_ready = type(boxes) is np.ndarray and boxes.dtype is FLOAT64
    array = np.asarray(boxes) if is_ready else as_coordinates(boxes)
    dim = array.shape[-1] // 2
    return array[..., :dim], array[..., dim:]


def bounds(boxes: Floats) -> Floats:
    """The smallest box around one or more boxes."""
    low, high = corners(boxes)
    return np.concatenate([low.min(axis=0), high.max(axis=0)])


def axis_gaps(a: ArrayLike, b: ArrayLike) -> Floats:
    """The gap between boxes on each axis, zero or less where they overlap. Broadcasts over rows."""
    (low_a, high_a), (low_b, high_b) = corners(a), corners(b)
    if not low_a.shape[-1] == high_a.shape[-1] == low_b.shape[-1] == high_b.shape[-1]:
        widths = " and ".join(str(low.shape[-1] + high.shape[-1]) for low, high in ((low_a, high_a), (low_b, high_b)))
        raise ValueError(f"boxes of {widths} numbers do not compare; {POINTS_AS_BOXES}")
    return np.maximum(low_a - high_b, low_b - high_a)


def boxes_overlap(a: ArrayLike, b: ArrayLike) -> NDArray[np.bool_]:
    """Whether boxes share a point. Broadcasts over rows."""
    return np.asarray((axis_gaps(a, b) <= 0).all(axis=-1))


def box_distance(a: ArrayLike, b: ArrayLike) -> Floats:
    """The distance between the closest points of boxes. Broadcasts over rows."""
    return np.hypot.reduce(np.maximum(axis_gaps(a, b), 0.0), axis=-1)
