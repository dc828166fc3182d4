"""Points within a radius of each other, by a banded sweep.

Bands are as wide as the radius and a point lies in just one, so its neighbours lie in its own band or the next.
That makes the bands the cell lists of molecular dynamics (Allen and Tildesley 1987), swept along one axis.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arguments import between, whole_number
from ..boxes import MAX_COORDINATE, Floats, Ints
from ..kernels import direct_kernel, inline, kernel
from ..kernels.stack import pack, unpack, unsigned
from ..points import as_points
from .core.filters import UNFILTERED
from .core.sampling import sample
from .core.store import with_margin
from .core.tasks import MAX_PAIRS, as_workers, collect, over_range
from .core.workspace import PAIRS, Workspace, keep_if, too_many
from .nearest import MAGNIFIER, TINY
from .simd import LANES, MOST_NOTES, at_least, at_most, in_ball, in_periodic_ball, lanes_before, list_noted, note_lanes
from .sorting import sorted_keys, sorted_order
from .sweep_list import best_axis

SLACK = 1.02  # A band is this much wider than the radius, so that rounding never puts neighbours two bands apart.
FARTHEST_BAND = 2.0**43  # That slack is enough up to this band, so all beyond it is one band.
STRIDE = 4  # The window's start moves on by so many points at once, which saves branches and costs idle lanes.
# A band searches itself and four of its eight neighbours. The other four search it.
HALF_SHELL = ((0, 0), (0, 1), (1, -1), (1, 0), (1, 1))


class BandedPoints(NamedTuple):
    """Points in the order of their bands, and within a band along the swept axis."""

    points: Floats  # They are stored column by column for SIMD, with zeros on the axes that the scene lacks.
    ids: Ints
    axis: int
    bands: Ints  # The occupied bands, each numbered y * z_count + z.
    starts: Ints  # Band k has the points from starts[k] to starts[k + 1].
    is_plain: NDArray[np.bool_]  # Whether each band lies off all periodic faces, so that plain differences will do.
    y_count: int  # Band numbers wrap round at these counts. Neither is 2, or two bands would be neighbours twice.
    z_count: int


class Ball(NamedTuple):
    """The question, as `in_periodic_ball` takes it. The period of an open axis is infinite."""

    x_period: float
    y_period: float
    z_period: float
    scale: float  # Differences are multiplied by this, so that their squares do not vanish.
    limit: float  # The largest square of a distance, after that scale.
    half_window: float  # How far the scan looks ahead and behind on the swept axis.


@inline
def _report(notes: int, ids: Ints, work: Workspace) -> None:
    """Add the hits of so many notes on the stack to the result."""
    hits, found = work.stack[2 * MOST_NOTES :], work.counters[PAIRS]
    for hit in hits[: list_noted(work.stack, notes, hits)]:
        a, b = unpack(hit)
        found = keep_if(work, found, ids[unsigned(a)], ids[unsigned(b)], True)
    work.counters[PAIRS] = found


@inline
def _scan(
    start: int,
    stop: int,
    band: int,
    shift: float,
    is_plain: bool,
    notes: int,
    scene: BandedPoints,
    ball: Ball,
    work: Workspace,
) -> int:
    """Slide a window along a band, beside the points from `start` to `stop`, `shift` further on.

    Returns the new number of notes on the stack.
    """
    first, end = scene.starts[band], scene.starts[band + 1]
    points, along = scene.points, scene.points[:, scene.axis]
    behind, ahead = shift - ball.half_window, shift + ball.half_window
    own_band = first <= start < end
    # Of another periodic image, only the few points near a face come into reach, and often none does.
    if along[stop - 1] + ahead < along[first]:
        return notes
    while along[start] + ahead < along[first]:
        start += 1
    for a in range(start, stop):
        row = unsigned(a)
        centre = points[row, 0], points[row, 1], points[row, 2]
        low, high = along[row] + behind, along[row] + ahead
        if low > along[unsigned(end - 1)]:
            break
        first = max(first, a + 1) if own_band else first
        while first + STRIDE < end and along[unsigned(first + STRIDE)] < low:
            first += STRIDE
        b = first
        while b < end:
            if is_plain:
                near = in_ball(points, b, centre, ball)
            else:  # Here the window matters, because a neighbour outside it belongs to the scan of another image.
                near = in_periodic_ball(points, b, centre, ball) & at_least(along, b, low) & at_most(along, b, high)
            notes = note_lanes(work.stack, notes, pack(a, b), near & lanes_before(end, b))
            if notes == MOST_NOTES:
                _report(notes, scene.ids, work)
                notes = 0
                if too_many(work):
                    return notes
            b += LANES
            if along[unsigned(b)] > high:
                break
    return notes


@direct_kernel
def sweep_neighbors(start: int, stop: int, scene: BandedPoints, ball: Ball, work: Workspace) -> None:
    period = ball[scene.axis]
    images = 3 if 2 * ball.half_window < period < np.inf else 1
    band, notes = np.searchsorted(scene.starts, start + 1) - 1, 0
    while start < stop and not too_many(work):
        end = min(scene.starts[band + 1], stop)
        y, z = divmod(scene.bands[band], scene.z_count)
        for y_step, z_step in HALF_SHELL:
            if (y_step and scene.y_count == 1) or (z_step and scene.z_count == 1):
                continue
            wanted = (y + y_step) % scene.y_count * scene.z_count + (z + z_step) % scene.z_count
            other = np.searchsorted(scene.bands, wanted)
            if other < len(scene.bands) and scene.bands[other] == wanted:
                for image in range(images):
                    shift, is_plain = (0.0, period, -period)[image], image == 0 and scene.is_plain[band]
                    notes = _scan(start, end, other, shift, is_plain, notes, scene, ball, work)
        start, band = end, band + 1
    _report(notes, scene.ids, work)


class Cut(NamedTuple):
    """How one axis is cut into bands."""

    axis: int
    origin: float
    per_unit: float
    bands: int


def _cut(some_points: Floats, axis: int, radius: float, period: float, most: int) -> Cut:
    """Band numbers wrap round, so on an open axis any count is right, and a sample can choose a good one."""
    if axis >= some_points.shape[1]:
        return Cut(axis, 0.0, 0.0, 1)
    if period < np.inf:
        count = int(period / max(SLACK * radius, period / most, 1e-300))
        return Cut(axis, 0.0, count / period, count if count > 2 else 1)
    values = np.sort(some_points[:, axis])
    lowest, first_quarter, median, third_quarter, highest = values[np.arange(5) * (len(values) - 1) // 4]
    width = max(SLACK * radius, 1e-9 * (third_quarter - first_quarter), 1e-150)
    origin = max(lowest, median - most * width)  # An outlier must not cost the others their precision.
    return Cut(axis, origin, 1 / width, int(min((highest - origin) / width + 3, most)))


@inline
def _band_number(point: Floats, cut: Cut) -> int:
    if cut.bands == 1:
        return 0
    band = int(np.floor(min(max((point[cut.axis] - cut.origin) * cut.per_unit, -FARTHEST_BAND), FARTHEST_BAND)))
    return band if 0 <= band < cut.bands else band % cut.bands  # A division is slow, and rarely needed.


@kernel
def _band_keys(points: Floats, y: Cut, z: Cut, row_bits: int, keys: Ints) -> None:
    for i in range(len(points)):
        keys[i] = (_band_number(points[i], y) * z.bands + _band_number(points[i], z)) << row_bits | i


@kernel
def _gather(points: Floats, ids: Ints, target: Floats) -> None:
    for row in range(len(ids)):
        for axis in range(points.shape[1]):
            target[row, axis] = points[unsigned(ids[row]), axis]


def _banded(points: Floats, radius: float, periods: Floats) -> BandedPoints:
    count = len(points)
    some_points = points[sample(np.arange(count))]
    axis = best_axis(with_margin(np.tile(some_points, 2), radius), np.arange(len(some_points)))
    row_bits = count.bit_length()
    most = 1 << min((62 - row_bits) // 2, 20)
    y, z = (_cut(some_points, other, radius, periods[other], most) for other in range(3) if other != axis)
    keys = np.empty(count, np.int64)
    _band_keys(points, y, z, row_bits, keys)
    # The points are sorted along the swept axis first, and the sort by band keeps that order within each band.
    keys = sorted_keys(keys[sorted_order(points[:, axis])], row_bits, row_bits + (y.bands * z.bands).bit_length())
    bands, ids = keys >> row_bits, keys & ((1 << row_bits) - 1)
    starts = np.concatenate([[0], np.flatnonzero(bands[1:] != bands[:-1]) + 1, [count]])
    in_order = np.zeros((count + LANES, 3), order="F")
    _gather(points, ids, in_order)
    bands, is_plain = bands[starts[:-1]], np.ones(len(starts) - 1, bool)
    for cut, numbers in zip((y, z), divmod(bands, z.bands), strict=True):
        if periods[cut.axis] < np.inf:
            is_plain &= (numbers > 0) & (numbers < cut.bands - 1)
    return BandedPoints(in_order, ids, axis, bands, starts, is_plain, y.bands, z.bands)


def _wrapped(points: Floats, periods: Floats) -> Floats:
    axes = np.flatnonzero(periods < np.inf)
    if len(axes) and not 0 <= points.min() <= points.max() < periods.min():
        points = points.copy()
        points[:, axes] %= periods[axes]
    return points


def _as_period(period: Any, dim: int) -> Floats:
    sides = [np.inf] * dim if period is None else list(period) if np.ndim(period) else [period] * dim
    if len(sides) != dim:
        raise ValueError(f"period must be one number or one for each of the {dim} axes, not {period!r:.60}")
    if not all(between("period", side, -np.inf, np.inf) > 0 for side in sides):
        raise ValueError(f"period must be positive, or infinite on an axis that is open, not {period!r:.60}")
    return np.array(sides + [np.inf] * (3 - dim), float)


def _largest_square(radius: float) -> float:
    """Rounding gives several squares one root. All of them count, as they do for `np.linalg.norm(p - q) <= radius`."""
    square = radius * radius
    while math.sqrt(larger := math.nextafter(square, math.inf)) <= radius:
        square = larger
    return square


def find_neighbors(
    points: Any, radius: float, *, period: Any = None, max_pairs: int = MAX_PAIRS, workers: int = 1
) -> Ints:
    """Every pair of rows (i, j), i < j, whose points are at most `radius` apart, as an int64 array of shape (m, 2).

    points: shape (n, d), in 1D, 2D or 3D.
    period: the side of a periodic cell that starts at 0, as one number or one an axis. The nearest images count.
    """
    points, radius = (
        as_points("points", points, (1, 2, 3), least=0, copy=False),
        between("radius", radius, 0, MAX_COORDINATE),
    )
    count, dim = points.shape
    sides, limit = _as_period(period, dim), whole_number("max_pairs", max_pairs, 0, 2**63 - 1)
    workers = as_workers(workers)
    if not count:
        return np.empty((0, 2), np.int64)
    scene = _banded(_wrapped(points, sides), radius, sides)
    axis = scene.axis
    scale = MAGNIFIER if radius < TINY else 1.0
    # The extra is ample for rounding errors.
    half_window = radius * (1 + 1e-12) + (1e-14 * sides[axis] if sides[axis] < np.inf else 0)
    # The windows on two periodic images must not overlap.
    half_window = half_window if half_window < 0.49 * sides[axis] else np.inf
    if scale != 1 or half_window == np.inf:
        scene.is_plain[:] = False
    ball = Ball._make(map(float, (*sides, scale, _largest_square(radius * scale), half_window)))
    tasks = over_range(sweep_neighbors, count, scene, ball)
    return collect(tasks, count, UNFILTERED, limit, workers)
