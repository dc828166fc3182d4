"""Points within a radius of each other, by a banded sweep.

Bands are as wide as the radius and a point lies in just one, so its neighbours lie in its own band or the next.
That makes the bands the cell lists of molecular dynamics (Allen and Tildesley 1987), swept along one axis.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ..arguments import between, whole_number
from ..boxes import MAX_COORDINATE, Floats, Ints
from ..kernels import direct_kernel, inline
from ..kernels.stack import pack, unpack, unsigned
from .core.common import NONE
from .core.filters import UNFILTERED
from .core.points import as_points
from .core.sampling import sample
from .core.store import with_margin
from .core.tasks import MAX_PAIRS, as_workers, collect, over_range
from .core.workspace import PAIRS, Workspace, keep_if, too_many
from .nearest import MAGNIFIER, TINY
from .simd import ALL_LANES, LANES, at_least, at_most, in_ball, lane_count, lanes_before, push_lanes
from .sorting import sorted_keys, sorted_order
from .sweep_list import best_axis

SLACK = 1.02  # a band is this much wider than the radius, so that rounding never parts neighbours by two bands
FARTHEST_BAND = 2.0**43  # up to here that slack is enough; all beyond is one band
HALF_SHELL = ((0, 0), (0, 1), (1, -1), (1, 0), (1, 1))  # the bands that a band looks at. The other four look at it


class BandedPoints(NamedTuple):
    """Points in the order of their bands, and within a band along the swept axis."""

    points: Floats  # column by column for SIMD, with zeros on the axes that the scene lacks
    ids: Ints
    axis: int
    bands: Ints  # the occupied ones, each as y * z_count + z
    starts: Ints  # band k has the points from starts[k] to starts[k + 1]
    y_count: int  # band numbers wrap round at these. Neither is 2, or a band would meet the other twice
    z_count: int


class Ball(NamedTuple):
    """The question, as `in_ball` takes it. The period of an open axis is infinite."""

    x_period: float
    y_period: float
    z_period: float
    scale: float  # for differences, so that their squares do not vanish
    limit: float  # the largest square of a distance, after that scale
    half_window: float  # of a window along the swept axis


@inline
def _bisect(values: Ints, value: int) -> int:
    """The last index whose value is not greater, or NONE."""
    below, above = NONE, len(values)
    while above - below > 1:
        middle = (below + above) >> 1
        below, above = (middle, above) if values[middle] <= value else (below, middle)
    return below


@inline
def _report(top: int, ids: Ints, work: Workspace) -> int:
    """Empty the stack of hits. Returns its new top."""
    found = work.counters[PAIRS]
    for hit in work.stack[:top]:
        a, b = unpack(hit)
        found = keep_if(work, found, ids[unsigned(a)], ids[unsigned(b)], True)
    work.counters[PAIRS] = found
    return 0


@inline
def _scan(start: int, stop: int, band: int, shift: float, scene: BandedPoints, ball: Ball, work: Workspace) -> None:
    """Slide a window along a band, beside the points from `start` to `stop`, `shift` further on."""
    points, along = scene.points, scene.points[:, scene.axis]
    first, end = scene.starts[band], scene.starts[band + 1]
    own_band, top = first <= start < end, 0
    while start < stop and along[start] + shift + ball.half_window < along[first]:
        start += 1
    for a in range(start, stop):
        row = unsigned(a)
        centre, x = (points[row, 0], points[row, 1], points[row, 2]), along[row] + shift
        first = max(first, a + 1) if own_band else first
        behind = ALL_LANES
        while behind == ALL_LANES:
            behind = ~at_least(along, first, x - ball.half_window) & lanes_before(end, first)
            first += lane_count(behind)
        if first == end:
            break
        b, within = first, ALL_LANES
        while within == ALL_LANES:
            within = at_most(along, b, x + ball.half_window) & lanes_before(end, b)
            top = push_lanes(work.stack, top, pack(a, b), within & in_ball(points, b, centre, ball))
            b += LANES
            if top + LANES > len(work.stack):
                top = _report(top, scene.ids, work)
        if too_many(work):
            return
    _report(top, scene.ids, work)


@direct_kernel
def sweep_neighbors(start: int, stop: int, scene: BandedPoints, ball: Ball, work: Workspace) -> None:
    period = ball[scene.axis]
    images = 3 if 2 * ball.half_window < period < np.inf else 1
    band = _bisect(scene.starts, start)
    while start < stop:
        end = min(scene.starts[band + 1], stop)
        y, z = divmod(scene.bands[band], scene.z_count)
        for y_step, z_step in HALF_SHELL:
            if (y_step and scene.y_count == 1) or (z_step and scene.z_count == 1):
                continue
            wanted = (y + y_step) % scene.y_count * scene.z_count + (z + z_step) % scene.z_count
            other = _bisect(scene.bands, wanted)
            if other != NONE and scene.bands[other] == wanted:
                for image in range(images):
                    _scan(start, end, other, (0.0, period, -period)[image], scene, ball, work)
        start, band = end, band + 1


def _band_numbers(values: Floats, radius: float, period: float, most: int) -> tuple[Ints, int]:
    """The band of each point on one axis, and the number at which those wrap round."""
    if period < np.inf:
        count = int(min(period / max(SLACK * radius, period / most, 1e-300), most))
        cells = values * (count / period)
    else:
        some = values[sample(np.arange(len(values)))]
        offsets = values - np.median(some)
        width = max(SLACK * radius, 1e-9 * np.median(abs(some - np.median(some))), 1e-150)
        cells = np.floor((offsets / width).clip(-FARTHEST_BAND, FARTHEST_BAND))
        cells -= cells.min()
        count = int(min(cells.max() + 2, most))
    numbers = cells.astype(np.int64)
    if count < 3:
        return 0 * numbers, 1
    return numbers % count if numbers.max() >= count else numbers, count


def _banded(points: Floats, axis: int, radius: float, period: Floats) -> BandedPoints:
    row_bits = len(points).bit_length()
    most = 1 << min((62 - row_bits) // 2, 20)
    order = sorted_order(points[:, axis])
    (y, y_count), (z, z_count) = (_band_numbers(points[:, k], radius, period[k], most) for k in range(3) if k != axis)
    keys = (y * z_count + z)[order] << row_bits | np.arange(len(points))
    keys = sorted_keys(keys, row_bits, row_bits + (y_count * z_count).bit_length())
    bands, ids = keys >> row_bits, order[keys & ((1 << row_bits) - 1)]
    starts = np.flatnonzero(np.diff(bands, prepend=NONE, append=NONE))
    in_order = np.zeros((len(ids) + LANES, 3), order="F")
    for k in range(3):
        points[:, k].take(ids, out=in_order[: len(ids), k], mode="clip")
    return BandedPoints(in_order, ids, axis, bands[starts[:-1]], starts, y_count, z_count)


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
    points, radius = as_points(points), between("radius", radius, 0, MAX_COORDINATE)
    count, dim = points.shape
    sides, limit = _as_period(period, dim), whole_number("max_pairs", max_pairs, 0, 2**63 - 1)
    workers = as_workers(workers)
    if not count:
        return np.empty((0, 2), np.int64)
    padded = np.zeros((count, 3), order="F")
    padded[:, :dim] = points
    for k in np.flatnonzero(sides < np.inf):
        outside = (padded[:, k] < 0) | (padded[:, k] >= sides[k])
        padded[outside, k] %= sides[k]
    some = sample(np.arange(count))
    axis = best_axis(with_margin(np.tile(padded[some, :dim], 2), radius), np.arange(len(some)))
    scale = MAGNIFIER if radius < TINY else 1.0
    half_window = radius * (1 + 1e-12) + (1e-14 * sides[axis] if sides[axis] < np.inf else 0)  # ample for rounding
    half_window = half_window if half_window < 0.49 * sides[axis] else np.inf  # windows on two images must not overlap
    ball = Ball._make(map(float, (*sides, scale, _largest_square(radius * scale), half_window)))
    tasks = over_range(sweep_neighbors, count, _banded(padded, axis, radius, sides), ball)
    return collect(tasks, count, UNFILTERED, limit, workers)
