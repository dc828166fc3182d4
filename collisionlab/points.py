"""Points, offsets and motions, one a row. As with boxes, numbers that have names are read by their names."""

from typing import Any

import numpy as np

from .columns.named import named_columns, point_array
from .floats import EXACT_INTEGERS, MAX_COORDINATE, Floats, as_floats, range_fault


def as_coordinate_rows(name: str, values: Any, dims: tuple[int, ...]) -> Floats:
    """One point or many as C-ordered float64, unchecked but for what the conversion would lose."""
    named = named_columns(values)
    return as_floats(name, point_array(name, named, dims) if named else values)


def as_points(name: str, points: Any, dims: tuple[int, ...], least: int = 1, copy: bool = True) -> Floats:
    """Check the argument `name`, and return it as an array (n, d) with d in `dims` and n at least `least`.

    A flat list is one point, or 1D points if `dims` allows those. Without `copy`, the result may be `points` itself.
    """
    array = as_coordinate_rows(name, points, dims)
    shape = array.shape
    if array.ndim == 1:
        array = array.reshape(-1, dims[0]) if 1 in dims or not array.size else array[None]
    if array.ndim != 2 or array.shape[1] not in dims:
        raise ValueError(f"{name} needs {' or '.join(map(str, dims))} numbers a point, not shape {shape}")
    if len(array) < least:
        raise ValueError(f"{name} needs at least {least} point{'s' * (least > 1)}, not {len(array)}")
    if array.size and not -MAX_COORDINATE <= array.min() <= array.max() <= MAX_COORDINATE:
        row = np.argmin((np.abs(array) <= MAX_COORDINATE).all(axis=1))
        raise ValueError(f"{name}: row {row} {range_fault(array[row])}: {array[row].tolist()}")
    return array.copy() if copy else array


def as_vector(name: str, vector: Any, dim: int) -> Floats:
    """One point or displacement, as a new array of `dim` numbers."""
    # A game calls this for every cast, so plain numbers are checked without NumPy's overhead.
    numbers = vector.tolist() if type(vector) is np.ndarray else vector
    if type(numbers) in (tuple, list) and len(numbers) == dim:
        for number in numbers:
            if not (isinstance(number, (float, int)) and -EXACT_INTEGERS < number < EXACT_INTEGERS):
                break
        else:
            return np.array(numbers, np.float64)
    points = as_points(name, vector, (dim,))
    if len(points) != 1:
        raise ValueError(f"{name} must be one point or one displacement, not {len(points)}")
    return points[0]
