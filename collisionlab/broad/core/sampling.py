"""A quick look at a scene, from which methods choose axes and cell sizes. Outliers must not sway it."""

import numpy as np

from ...boxes import Floats, Ints
from ...kernels import inline, kernel

_STRIDE = 2_654_435_761  # Stepping by a large prime never falls into the rhythm of a tile map's rows.
OUTLIER = 16  # A value that is this many times the mean is left out.


@inline
def sample_row(draw: int, count: int) -> int:
    return draw * _STRIDE % count


def sample(ids: Ints, size: int = 512) -> Ints:
    return ids[np.arange(min(size, len(ids))) * _STRIDE % max(len(ids), 1)]


@kernel
def typical(values: Floats) -> float:
    """The mean of non-negative values, without their outliers."""
    ceiling, counted, mean = np.inf, 0, 0.0
    while True:
        total, count = 0.0, 0
        for value in values:
            if value <= ceiling:
                total += value
                count += 1
        if count in (counted, 0):
            return mean
        counted, mean = count, total / count
        ceiling = OUTLIER * mean


@inline
def rough_median(values: Floats) -> float:
    """The median of the first nine values."""
    count = min(len(values), 9)
    best = np.inf
    for candidate in range(count):
        not_above = 0
        for other in range(count):
            not_above += values[other] <= values[candidate]
        if 2 * not_above > count:
            best = min(best, values[candidate])
    return best
