"""Seeded scenes, each of which is hard for some method.

All share these parameters. `size` is the side of a typical box. `density` is the boxes' total volume over the
world's, so the world grows with `n`. A `moving_fraction` of the boxes is active and flies `speed` per frame;
the rest is passive. A scene is the same bit for bit on every processor (see motion.py).
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..arguments import between, whole_number
from ..boxes import Floats, Ints, corners
from ..broad.core.filters import Activity
from .brick_level import brick_level
from .cloth import deforming_mesh
from .motion import Bouncing, snap, velocities
from .scene import Scene


def _root(value: float, dim: int) -> float:
    """The side of a cube of this volume. Bisection gives the same bits everywhere, which `**` does not."""
    low, high = 0.0, max(value, 1.0)
    while low < (middle := (low + high) / 2) < high:
        low, high = (middle, high) if math.prod([middle] * dim) < value else (low, middle)
    return high


def _log2(value: float) -> float:
    """log2, with straight lines between the powers of two: exact arithmetic, and the inverse of `_exp2`."""
    mantissa, exponent = math.frexp(value)
    return exponent + 2 * mantissa - 2


def _exp2(values: Floats) -> Floats:
    whole = np.floor(values)
    return np.ldexp(1 + (values - whole), whole.astype(np.int32))


class _Builder:
    """The checked parameters that all generators share, and the steps that they have in common."""

    def __init__(
        self, n: int, seed: int, dim: int, size: float, density: float, moving: float, speed: float, frames: int
    ) -> None:
        self.n, self.dim = whole_number("n", n, 0), whole_number("dim", dim, 1, 3)
        self.frames = whole_number("frames", frames, 1)
        self.size = between("size", size, 1e-12)
        self.density = between("density", density, 1e-12)
        self.moving = between("moving_fraction", moving, 0, 1)
        self.speed = between("speed", speed, 0)
        self.rng = np.random.default_rng(whole_number("seed", seed, 0))

    def varied_sides(self) -> Floats:
        """Sides between a half and one and a half times the size."""
        return snap((self.rng.random((self.n, self.dim)) + 0.5) * self.size, self.size)

    def world_side(self, sides: Floats, share: float = 1.0) -> float:
        """The side of a cube that a `share` of these boxes fills to the density, and in which each fits."""
        volumes = math.prod(sides.T, start=np.ones(self.n))
        volume = float(np.cumsum(volumes, out=volumes)[-1]) if self.n else 0.0  # `sum` may add in any order.
        side = snap(np.array(_root(volume * share / self.density, self.dim)), self.size)
        return max(float(side), float(sides.max(initial=self.size)))

    def scatter(self, sides: Floats, side: float) -> Floats:
        """Boxes with these sides, anywhere in the cube from 0 to `side`."""
        boxes = np.empty((self.n, 2 * self.dim))
        for axis in range(self.dim):
            boxes[:, axis] = snap(self.rng.random(self.n) * (side - sides[:, axis]), self.size)
            boxes[:, self.dim + axis] = boxes[:, axis] + sides[:, axis]
        return boxes

    def movers(self) -> Ints:
        """Random rows; at least one if the fraction is above 0."""
        count = min(self.n, max(round(self.moving * self.n), self.moving > 0))
        return np.arange(self.n) if count == self.n else np.sort(self.rng.permutation(self.n)[:count])

    def scene(self, name: str, boxes: Floats, rows: Ints, walls: Floats | float, **labels: Any) -> Scene:
        """The scene in which `rows` bounce in `walls`: a box for each, or the side of a cube for all."""
        activity = np.full(self.n, Activity.PASSIVE, np.uint8)
        activity[rows] = Activity.ACTIVE
        if self.frames > 1:
            walls = walls if isinstance(walls, np.ndarray) else np.repeat([0.0, walls], self.dim)
            velocity = velocities(self.rng, len(rows), self.dim, self.speed)
            start = boxes if len(rows) == self.n else boxes[rows]
            labels["changes"] = Bouncing(rows, start, velocity, walls, self.frames)
        return Scene(boxes, activity=activity, name=name, **labels)

    def scattered_scene(self, name: str, sides: Floats) -> Scene:
        side = self.world_side(sides)
        return self.scene(name, self.scatter(sides, side), self.movers(), side)


def uniform(
    n: int,
    *,
    seed: int = 0,
    dim: int = 2,
    size: float = 1.0,
    density: float = 0.2,
    moving_fraction: float = 1.0,
    speed: float = 0.1,
    frames: int = 1,
) -> Scene:
    """Boxes of about one size, spread evenly."""
    build = _Builder(n, seed, dim, size, density, moving_fraction, speed, frames)
    return build.scattered_scene("uniform", build.varied_sides())


def clustered(
    n: int,
    *,
    seed: int = 0,
    dim: int = 2,
    size: float = 1.0,
    density: float = 0.5,
    moving_fraction: float = 1.0,
    speed: float = 0.1,
    frames: int = 1,
    clustering: float = 0.99,
    clusters: int = 16,
) -> Scene:
    """Tight clusters far apart. `clustering` is the share of the world that is empty: 0 is an even spread.

    `density` holds within a cluster, and movers stay in their own.
    """
    build = _Builder(n, seed, dim, size, density, moving_fraction, speed, frames)
    between("clustering", clustering, 0, 1 - 1e-12)
    clusters = whole_number("clusters", clusters, 1)
    # Each cluster lies in a cell of its own, so that none overlap. With no clustering they fill the world.
    across = math.ceil(_root(clusters, build.dim))
    cells = across**build.dim
    clusters = max(clusters, round(cells * (1 - clustering)))
    sides = build.varied_sides()
    side = build.world_side(sides, 1 / clusters)
    pitch = side * max(1.0, _root(clusters / (cells * (1 - clustering)), build.dim))
    cell = np.column_stack(np.unravel_index(build.rng.permutation(cells)[:clusters], (across,) * build.dim))
    origins = snap(cell * pitch + build.rng.random(cell.shape) * (pitch - side), size)
    home = build.rng.permutation(build.n) % clusters
    boxes = build.scatter(sides, side)
    for column in range(2 * build.dim):
        boxes[:, column] += origins[home, column % build.dim]
    rows = build.movers()
    walls = np.hstack([origins, origins + side])[home[rows]] if build.frames > 1 else side
    return build.scene("clustered", boxes, rows, walls)


def mixed_sizes(
    n: int,
    *,
    seed: int = 0,
    dim: int = 2,
    size: float = 1.0,
    density: float = 0.2,
    moving_fraction: float = 1.0,
    speed: float = 0.1,
    frames: int = 1,
    size_spread: float = 1000.0,
) -> Scene:
    """Cubes from `size` to `size_spread` times that, with about as many in each doubling of the side."""
    build = _Builder(n, seed, dim, size, density, moving_fraction, speed, frames)
    between("size_spread", size_spread, 1, 1e9)
    # Evenly spaced and shuffled, so that the few largest, which set the world's size, do not vary by seed.
    steps = (build.rng.permutation(build.n) + 0.5) / max(build.n, 1)
    sides = snap(_exp2(steps * _log2(size_spread)) * size, size)
    return build.scattered_scene("mixed_sizes", np.broadcast_to(sides[:, None], (build.n, build.dim)))


def slivers(
    n: int,
    *,
    seed: int = 0,
    dim: int = 2,
    size: float = 1.0,
    density: float = 0.05,
    moving_fraction: float = 1.0,
    speed: float = 0.1,
    frames: int = 1,
    aspect: float = 100.0,
    standing: float = 0.5,
) -> Scene:
    """Boxes `aspect` times as long as thick. A share `standing` runs along y (or z), the rest along x."""
    build = _Builder(n, seed, dim, size, density, moving_fraction, speed, frames)
    between("aspect", aspect, 1, 1e9)
    between("standing", standing, 0, 1)
    sides = build.varied_sides()
    upright = 1 + build.rng.permutation(build.n) % max(build.dim - 1, 1)
    long_axis = np.where((build.rng.random(build.n) < standing) & (build.dim > 1), upright, 0)
    sides[np.arange(build.n), long_axis] *= aspect
    return build.scattered_scene("slivers", snap(sides, size))


def tile_walls(
    n: int,
    *,
    seed: int = 0,
    dim: int = 2,
    size: float = 1.0,
    density: float = 0.2,
    moving_fraction: float = 1.0,
    speed: float = 0.1,
    frames: int = 1,
    wall_length: int = 16,
) -> Scene:
    """Straight walls of touching tiles on a grid, listed row by row as in a map. No two share a cell."""
    build = _Builder(n, seed, dim, size, density, moving_fraction, speed, frames)
    between("density", density, 1e-6, 1)
    n, dim, rng = build.n, build.dim, build.rng
    length = min(whole_number("wall_length", wall_length, 1), math.ceil(_root(max(n, 1), dim)))
    # The world is cut into cubic blocks. A block's walls all run one way, each in a lane of its own.
    walls, lanes = -(-n // length), length ** (dim - 1)
    across = math.ceil(_root(max(walls, 1) / (density * lanes), dim))
    block, lane = np.divmod(rng.choice(across**dim * lanes, walls, replace=False), lanes)
    used, block_number = np.unique(block, return_inverse=True)
    direction = rng.integers(dim, size=len(used))[block_number]
    extent = across * length
    strides = extent ** np.arange(dim)
    first = np.column_stack(np.unravel_index(block, (across,) * dim)) * length @ strides
    for turn in range(1, dim):
        lane, offset = np.divmod(lane, length)
        first += offset * strides[(direction + turn) % dim]
    cells = np.sort((first[:, None] + strides[direction, None] * np.arange(length)).reshape(-1)[:n])
    boxes = np.empty((n, 2 * dim))
    for axis in range(dim):
        cells, cell = np.divmod(cells, extent)
        boxes[:, axis], boxes[:, dim + axis] = cell * build.size, (cell + 1) * build.size
    return build.scene("tile_walls", boxes, build.movers(), extent * build.size, tile_size=build.size)


def blend(
    n: int,
    *,
    seed: int = 0,
    dim: int = 2,
    size: float = 1.0,
    density: float = 0.2,
    moving_fraction: float = 1.0,
    speed: float = 0.1,
    frames: int = 6,
    size_spread: float = 1.0,
    clustering: float = 0.0,
) -> Scene:
    """Clusters of cubes in mixed sizes, in which each parameter changes one property and leaves the others alone.

    `size_spread` is the largest side over the smallest, and `clustering` the share of the world that is empty. The
    cubes' mean volume stays that of a cube of side `size`, so the density within a cluster stays the same too.
    """
    how: Any = {"moving_fraction": moving_fraction, "speed": speed, "frames": frames, "clustering": clustering}
    motion = clustered(n, seed=seed, dim=dim, size=size, density=density, **how)
    low, high = corners(mixed_sizes(n, seed=seed + 1, dim=dim, size_spread=size_spread).boxes)
    sides = high - low
    sides *= size / _root(math.fsum(sides.prod(axis=1)) / n, dim) if n else 1.0
    lows = (corners(motion.frame(k).boxes)[0] for k in range(motion.n_frames))
    return Scene.from_frames((np.hstack([low, low + sides]) for low in lows), activity=motion.activity, name="blend")


GENERATORS: dict[str, Callable[..., Scene]] = {
    generator.__name__: generator
    for generator in (uniform, clustered, mixed_sizes, slivers, tile_walls, blend, brick_level, deforming_mesh)
}
