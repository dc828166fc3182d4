"""The box array: one row a box, the low corner and then the high corner. Boxes are closed: touching counts."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .jit import inline, kernel

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

MAX_COORDINATE = 1e150  # the square of any distance stays finite
_FLOAT64 = np.dtype(np.float64)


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
    if np.isnan(box).any():
        return "holds NaN"
    if (np.abs(box) > MAX_COORDINATE).any():
        return f"has a coordinate beyond ±{MAX_COORDINATE:g}"
    dim = len(box) // 2
    return f"has low > high on {'xyz'[int(np.argmax(box[:dim] > box[dim:]))]}"


def _unreadable(boxes: ArrayLike) -> str:
    """Say which row keeps `boxes` from being a table of numbers."""
    if isinstance(boxes, list | tuple | np.ndarray) and getattr(boxes, "ndim", None) != 0:
        for row, box in enumerate(boxes):
            try:
                if np.iscomplexobj(box):
                    raise TypeError
                shape = np.asarray(box, dtype=np.float64).shape
            except OverflowError:
                return f"row {row} has a coordinate beyond ±{MAX_COORDINATE:g}"
            except (TypeError, ValueError):
                return f"row {row} is not a row of real numbers: {box!r:.80}"
            if shape != np.shape(boxes[0]):
                return f"row {row} differs in length from row 0: {box!r:.80}"
    return f"cannot read a {type(boxes).__name__} as rows of numbers"


def as_boxes(boxes: ArrayLike, dim: int | None = None) -> Floats:
    """Check `boxes` and return them as a C-ordered float64 array of shape (n, 2d), uncopied where possible.

    With `dim`, the boxes must have that dimension, and one bare box counts as one row.
    """
    try:
        array = np.asarray(boxes)
        if array.dtype is not _FLOAT64 or not array.flags.carray:
            if array.dtype.kind in "cmM":
                raise TypeError
            array = np.array(array, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"boxes: {_unreadable(boxes)}") from None
    shape = array.shape
    if len(shape) == 1 and dim and len(array) not in (0, 2 * dim):
        raise ValueError(f"a {dim}D box is {2 * dim} numbers, a low corner and then a high one, not shape {shape}")
    if len(shape) == 1 and (dim or not len(array)):
        array = array[None] if len(array) else np.empty((0, 2 * (dim or 2)))
        shape = array.shape
    if len(shape) != 2 or (shape[1] != 2 * dim if dim else shape[1] not in (2, 4, 6)):
        wanted = f"(n, {2 * dim}) in {dim}D" if dim else "(n, 2), (n, 4) or (n, 6)"
        raise ValueError(
            f"boxes: row 0 is not a low corner followed by a high corner: the shape must be {wanted}, not {array.shape}"
        )
    row = _first_bad_row(array)
    if row >= 0:
        raise ValueError(f"boxes: row {row} {_fault(array[row])}: {array[row].tolist()}")
    return array


def corners(boxes: ArrayLike) -> tuple[Floats, Floats]:
    """The low and the high corners of one box or of many."""
    array = np.asarray(boxes, dtype=np.float64)
    dim = array.shape[-1] // 2
    return array[..., :dim], array[..., dim:]


def bounds(boxes: Floats) -> Floats:
    """The smallest box around one or more boxes."""
    low, high = corners(boxes)
    return np.concatenate([low.min(axis=0), high.max(axis=0)])


def axis_gaps(a: ArrayLike, b: ArrayLike) -> Floats:
    """The gap between boxes on each axis, zero or less where they overlap. Broadcasts over rows."""
    (low_a, high_a), (low_b, high_b) = corners(a), corners(b)
    return np.maximum(low_a - high_b, low_b - high_a)


def boxes_overlap(a: ArrayLike, b: ArrayLike) -> NDArray[np.bool_]:
    """Whether boxes share a point. Broadcasts over rows."""
    return np.asarray((axis_gaps(a, b) <= 0).all(axis=-1))


def box_distance(a: ArrayLike, b: ArrayLike) -> Floats:
    """The distance between the closest points of boxes. Broadcasts over rows."""
    return np.hypot.reduce(np.maximum(axis_gaps(a, b), 0.0), axis=-1)
