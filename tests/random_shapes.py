"""Seeded shapes on whole coordinates, so that many pairs touch without overlapping."""

import numpy as np

from collisionlab.narrow import Circle, Compound, Mesh, Polygon, Polyline
from collisionlab.narrow.shapes import box_shape

COMPASS = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])


def random_turn(rng, dim):
    if dim == 2:
        return rng.uniform(-7, 7)
    matrix = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    return matrix * np.sign(np.linalg.det(matrix))


def random_mesh(rng):
    """A rough terrain."""
    side = rng.integers(2, 7)
    x, y = np.indices((side, side)).reshape(2, -1)
    cells = np.flatnonzero((x < side - 1) & (y < side - 1))[:, None]
    faces = (cells + np.array([0, 1, side, 1, side, side + 1])).reshape(-1, 3)
    return Mesh(np.column_stack([x - 2, y - 2, rng.integers(-2, 3, len(x))]), faces)


def random_box(rng, dim, least=0):
    low = rng.integers(-4, 3, dim)
    return np.concatenate([low, low + rng.integers(least, 6, dim)])


def random_shape(rng, dim):
    kind = rng.integers(6)
    if kind == 0:
        return Circle(rng.integers(-2, 3, dim), rng.integers(4))
    if kind == 1:
        return Polyline(rng.integers(-4, 5, (rng.integers(1, 7), dim)))
    if kind == 2:
        return Compound(random_shape(rng, dim).placed(rng.integers(-4, 5, dim)) for _ in range(3))
    if kind == 3:
        return box_shape(random_box(rng, dim, least=1))
    if dim == 3:
        return random_mesh(rng)
    star = (COMPASS * rng.integers(3, 8, (8, 1)))[:: rng.choice([-1, 1])]
    return Polygon(star, [COMPASS * rng.integers(1, 3, (8, 1))] if kind == 4 else [])
