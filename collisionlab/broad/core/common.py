"""Constants and small helpers that the kernels of all methods share."""

from typing import Any

import numpy as np

from ...kernels import inline
from .filters import Activity

ACTIVE, PASSIVE, INACTIVE = (int(state) for state in Activity)
FREE = 3  # The activity of a row that holds no object.
NONE = -1  # This stands for no object, or no node.
ROOT = 0  # The first node of a tree.


@inline
def cell_of(coordinate: float, cells_per_unit: float) -> int:
    """A cell number that never falls as the coordinate rises, so boxes that touch share a cell however it rounds."""
    return int(np.floor(min(max(coordinate * cells_per_unit, -1e18), 1e18)))


def grown(array: Any, length: int, fill: Any = 0) -> Any:
    """A longer copy of `array`."""
    longer = np.full((length, *array.shape[1:]), fill, array.dtype)
    longer[: len(array)] = array
    return longer
