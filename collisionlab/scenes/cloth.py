"""A deforming mesh: a sheet of cloth that lies in pleats, and through which waves run."""

import math
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..arguments import between, whole_number
from ..boxes import Floats, Ints
from ..broad.core.filters import Activity
from .motion import snap
from .scene import Scene

WAVELENGTH, WAVE_HEIGHT = 24.0, 3.0  # in edges
LAYERS = 6


def _wave(phase: Floats) -> Floats:
    """A smooth wave of period 1 between -1 and 1, from arithmetic that every processor rounds alike."""
    ramp = 2 * abs(2 * (phase % 1) - 1) - 1
    return ramp * (3 - ramp * ramp) / 2


class Cloth(NamedTuple):
    rest: Floats  # the vertices without waves, in edges
    edges: Ints
    faces: Ints

    def vertices(self, travelled: float) -> Floats:
        """Once the waves have moved a vertex by up to so many edges."""
        x, y, z = self.rest.T
        time = travelled / (6 * WAVE_HEIGHT)  # a wave's steepest slope is 6
        phases = np.column_stack([y + z, z + x / 2, x + y / 2]) / WAVELENGTH
        return self.rest + WAVE_HEIGHT * _wave(phases + time)


def pleated_cloth(edges: int, gap: float, seed: int = 0) -> Cloth:
    """A square sheet with at least so many edges, folded into layers `gap` apart."""
    side = math.isqrt(edges // 3) + 2
    vertex = np.arange(side * side).reshape(side, side)
    a, b, c, d = (corner.ravel() for corner in (vertex[:-1, :-1], vertex[:-1, 1:], vertex[1:, :-1], vertex[1:, 1:]))
    faces = np.column_stack([a, b, d, a, d, c]).reshape(-1, 3)
    rim = np.column_stack([np.append(vertex[-1, :-1], vertex[:-1, -1]), np.append(vertex[-1, 1:], vertex[1:, -1])])
    along, across = np.divmod(vertex.ravel(), side)
    pleat = side / LAYERS
    rest = np.column_stack([abs(along % (2 * pleat) - pleat), across, along / pleat * gap])
    rest += 0.3 * np.random.default_rng(seed).random(rest.shape)
    return Cloth(rest, np.vstack([np.column_stack([a, b, a, c, a, d]).reshape(-1, 2), rim]), faces)


def boxes_around(cells: Ints, boxes: Floats) -> Floats:
    """The box of each edge or face, around the boxes of its vertices."""
    signs = np.repeat([1.0, -1.0], boxes.shape[1] // 2)  # with the high corner negated, one minimum finds both
    mirrored = boxes * signs
    return reduce(np.minimum, (mirrored.take(vertices, axis=0) for vertices in cells.T)) * signs


def deforming_mesh(
    n: int,
    *,
    seed: int = 0,
    dim: int = 2,
    size: float = 1.0,
    density: float = 1.0,
    moving_fraction: float = 1.0,
    speed: float = 1.0,
    frames: int = 1,
) -> Scene:
    """The swept boxes of n edges of a cloth, one time step a frame. They are many times as crowded as rigid bodies.

    `size` is an edge, `density` the layers in that length, and `speed` the most that a vertex moves on an axis in a
    step. `dim=3` is the cloth in space; with fewer axes it is pressed flat. Passive edges stay as they begin.
    """
    n, dim, frames = whole_number("n", n, 0), whole_number("dim", dim, 1, 3), whole_number("frames", frames, 1)
    size, step = between("size", size, 1e-12), between("speed", speed, 0)
    cloth = pleated_cloth(n, 1 / between("density", density, 1e-12), whole_number("seed", seed, 0))
    moving = np.arange(n) < math.ceil(between("moving_fraction", moving_fraction, 0, 1) * n)

    def swept(k: int) -> Floats:
        before, after = (snap(cloth.vertices(each * step / size)[:, :dim] * size, size) for each in (k, k + 1))
        return boxes_around(cloth.edges[:n], np.hstack([np.minimum(before, after), np.maximum(before, after)]))

    first = swept(0)
    steps = (np.where(moving[:, None], swept(k), first) if k else first for k in range(frames))
    activity = np.where(moving, Activity.ACTIVE, Activity.PASSIVE)
    return Scene.from_frames(steps, activity=activity, name="deforming_mesh")
