"""The point array: one row a point."""

from typing import Any

import numpy as np

from ...boxes import MAX_COORDINATE, Floats, as_boxes, as_coordinates
from ...columns.named import named_points


def as_points(points: Any, dim: int | None = None) -> Floats:
    """Check `points`, and return them as a float64 array (n, d). With `dim`, one bare point counts as one row."""
    points = named_points(points, dim)
    try:
        array = np.asanyarray(points)
    except ValueError:
        raise ValueError("points: the rows differ in length") from None
    if array.ndim == 1:
        array = array[None] if dim and 1 < dim == len(array) else array.reshape(-1, 1 if len(array) else dim or 1)
    if array.ndim != 2 or array.shape[1] not in ((dim,) if dim else (1, 2, 3)):
        wanted = f"(n, {dim}) in {dim}D" if dim else "(n, 1), (n, 2) or (n, 3)"
        raise ValueError(f"points: the shape must be {wanted}, not {np.shape(points)}")
    try:
        floats = as_coordinates(points if isinstance(points, list | tuple) else array).reshape(array.shape)
        if not -MAX_COORDINATE <= floats.min(initial=0) <= floats.max(initial=0) <= MAX_COORDINATE:
            as_boxes(np.tile(floats, 2))  # raises, with the row and the cause
        return floats
    except ValueError as error:
        raise ValueError(f"points: {str(error).removeprefix('boxes: ').partition(': [')[0]}") from None
