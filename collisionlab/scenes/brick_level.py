"""A level of bricks on a tile grid: filled blobs among curves one tile thick.

The level is a contour map of random hills. The hilltops are the blobs, and the contour lines, broken by gaps,
are the curves. All of it is integer arithmetic, so it is the same on every processor.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..arguments import between, whole_number
from ..boxes import Ints
from ..broad.core.filters import Activity
from .scene import Scene

Cells = NDArray[np.bool_]

# The default is the size of a known benchmark level: 22,617 bricks on 400 x 400 tiles of 8 pixels.
BRICKS, TILE = 22_617, 8
FILL = BRICKS / 400**2
MAX_CELLS = 100_000_000

# These three give that level's numbers of touching pairs and of pairs that overlap on x.
_BLOB_SHARE = 0.578
_HILL_WIDTH = 24  # in tiles
_CONTOUR_STEP = 38_000
_PEAK = 1 << 18  # the greatest height of a hill


def _hills(rng: np.random.Generator, side: int, width: int) -> Ints:
    """Smooth heights from 0 to _PEAK on a square: a quadratic B-spline over random knots `width` apart."""
    heights = rng.integers(0, 1024, (side // width + 3,) * 2)
    knot, t = np.divmod(np.arange(side), width)
    t = t[:, None]
    before, middle, after = (width - t) ** 2, width**2 + 2 * t * (width - t), t**2
    for _ in range(2):
        heights = heights.T.copy()
        heights = before * heights[knot] + middle * heights[knot + 1] + after * heights[knot + 2]
    return heights * (_PEAK // 1024) // (4 * width**4)


def _highest(scores: Ints, count: int) -> Cells:
    """Exactly `count` cells. The keys are unique, so ties fall the same way everywhere."""
    keys = scores * scores.size + np.arange(scores.size).reshape(scores.shape)
    return keys >= np.partition(keys, -count, axis=None)[-count]


def brick_cells(n: int, seed: int, density: float) -> Cells:
    """A square of cells, `n` of them bricks, that is as small as `density` allows."""
    side = math.ceil(math.sqrt(n / density) - 1e-9)
    if side**2 > MAX_CELLS:
        raise ValueError(f"n={n:,} at density={density:g} needs more than {MAX_CELLS:,} cells")
    if not n:
        return np.zeros((0, 0), bool)
    rng = np.random.default_rng(seed)
    heights = _hills(rng, side, _HILL_WIDTH) + _hills(rng, side, _HILL_WIDTH // 3) // 8
    blobs = _highest(heights, round(n * _BLOB_SHARE))
    # Contours are counted down from the blobs' edge, and lie closer together in a denser level.
    step = round(_CONTOUR_STEP * min(FILL / density, 2))
    band = np.pad((heights - heights[blobs].min()) // step, 1, mode="edge")
    lowest_neighbour = np.minimum(
        np.minimum(band[:-2, 1:-1], band[2:, 1:-1]), np.minimum(band[1:-1, :-2], band[1:-1, 2:])
    )
    contours = band[1:-1, 1:-1] > lowest_neighbour
    # Blobs come first. Other hills decide where contours have gaps; if contours run out, the blobs grow.
    scores = np.where(contours, 2 * _PEAK + _hills(rng, side, 12), heights)
    scores[blobs] = 4 * _PEAK
    return _highest(scores, n)


def brick_level(
    n: int = BRICKS,
    *,
    seed: int = 0,
    dim: int = 2,
    size: float = TILE,
    density: float = FILL,
    moving_fraction: float | None = None,
    speed: float = 1.0,
    frames: int = 1,
) -> Scene:
    """`n` passive bricks, row by row, in blobs and thin curves; then active movers of a brick's size.

    The movers come on top of `n`: `moving_fraction` times as many as the bricks, or by default one player.
    """
    n, seed = whole_number("n", n, 0), whole_number("seed", seed, 0)
    if dim != 2:
        raise ValueError(f"a brick level is 2D, so dim must be 2, not {dim!r}")
    between("size", size, 1e-12)
    between("density", density, 1e-6, 1)
    movers = 1
    if moving_fraction is not None:
        between("moving_fraction", moving_fraction, 0, 1)
        movers = max(round(moving_fraction * n), int(moving_fraction > 0))
    rows, columns = np.nonzero(brick_cells(n, seed, density))
    level = Scene(
        np.column_stack([columns, rows, columns + 1, rows + 1]) * float(size),
        activity=Activity.PASSIVE,
        name="brick_level",
        types="brick",
        layers="bricks",
        tile_size=float(size),
    )
    return level.with_movers(movers, size=size, speed=speed, frames=frames, seed=seed) if n else level
