"""Two ways to split a run of objects in two. Each reorders the run, and returns the length of its first half."""

import numpy as np

from ..boxes import Floats, Ints
from ..kernels import inline
from .aabb import EMPTY, aabb, dimension, high, low, set_aabb, sides, surface, union
from .morton import around_centres

BINS = 16
_COUNT, _COST_ABOVE = 6, 7  # A row of `bins` is a 3D box, followed by these two columns.


def empty_bins() -> Floats:
    return np.empty((BINS, _COST_ABOVE + 1))


@inline
def _centre_on(axis: int, boxes: Floats, i: int) -> float:
    return (low(boxes, i, axis) + high(boxes, i, axis)) / 2


@inline
def split_at_median(boxes: Floats, run: Ints) -> int:
    """Halve the objects along the axis on which their centres spread most. Quickselect (Hoare 1961) finds the half."""
    width, height, depth = sides(around_centres(boxes, run))
    axis = 0 if width >= max(height, depth) else 1 if height >= depth else 2
    half = len(run) // 2
    if width + height + depth == 0:  # All centres coincide. Leaving them in order helps `nearest` to settle ties.
        return half
    first, last = 0, len(run) - 1
    while first < last:
        pivot = _centre_on(axis, boxes, run[half])
        left, right = first, last
        while left <= right:
            while _centre_on(axis, boxes, run[left]) < pivot:
                left += 1
            while _centre_on(axis, boxes, run[right]) > pivot:
                right -= 1
            if left <= right:
                run[left], run[right] = run[right], run[left]
                left, right = left + 1, right - 1
        first = left if right < half else first
        last = right if half < left else last
    return half


@inline
def _bin_of(i: int, axis: int, start: float, length: float, boxes: Floats) -> int:
    return min(int((_centre_on(axis, boxes, i) - start) / length * BINS), BINS - 1)


@inline
def _cheapest_cut(boxes: Floats, run: Ints, axis: int, start: float, length: float, bins: Floats) -> tuple[float, int]:
    """The cost of the best cut between two bins on one axis, and the first bin above it."""
    dim, bin_boxes = dimension(boxes), bins[:, :6]
    for k in range(BINS):
        set_aabb(bin_boxes, k, EMPTY)
        bins[k, _COUNT] = 0
    for i in run:
        k = _bin_of(i, axis, start, length, boxes)
        set_aabb(bin_boxes, k, union(aabb(bin_boxes, k), aabb(boxes, i)))
        bins[k, _COUNT] += 1
    # The first and the last bin are never empty, so neither is a side of any cut.
    above, count = EMPTY, 0.0
    for k in range(BINS - 1, 0, -1):
        above = union(above, aabb(bin_boxes, k))
        count += bins[k, _COUNT]
        bins[k, _COST_ABOVE] = surface(above, dim) * (count / len(run))
    below, count = EMPTY, 0.0
    least, best = np.inf, 0
    for k in range(1, BINS):
        below = union(below, aabb(bin_boxes, k - 1))
        count += bins[k - 1, _COUNT]
        cost = surface(below, dim) * (count / len(run)) + bins[k, _COST_ABOVE]
        if cost < least or (cost == least and k <= BINS // 2):
            least, best = cost, k
    return least, best


@inline
def split_by_sah(boxes: Floats, run: Ints, bins: Floats) -> int:
    """The surface area heuristic (MacDonald and Booth 1990), over bins (Wald 2007).

    A search enters a child about as often as its surface is large, and then pays for each object in it. So the
    best cut has the least sum of surface times count.
    """
    extent = around_centres(boxes, run)
    starts, lengths = (extent.xmin, extent.ymin, extent.zmin), sides(extent)
    least, best_axis, best_bin = np.inf, -1, 0
    for axis in range(dimension(boxes)):
        if lengths[axis] > 0:
            cost, k = _cheapest_cut(boxes, run, axis, starts[axis], lengths[axis], bins)
            if cost < least:
                least, best_axis, best_bin = cost, axis, k
    if best_axis < 0:  # All centres coincide.
        return len(run) // 2
    cut = 0
    for row in range(len(run)):
        if _bin_of(run[row], best_axis, starts[best_axis], lengths[best_axis], boxes) < best_bin:
            run[cut], run[row] = run[row], run[cut]
            cut += 1
    return cut
