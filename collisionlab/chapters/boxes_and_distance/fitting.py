"""Six ways to fit a convex bounding volume around points, in 2D and 3D.

Each volume is a `Convex`, so `intersects` tests any two. Each holds all of its points, however well its search went.
"""

from collections.abc import Callable
from itertools import product

import numpy as np
from scipy.optimize import differential_evolution
from scipy.spatial import ConvexHull

from ...boxes import Floats
from ...narrow import Convex
from ..common.convex import ball_points

_ELLIPSE_CORNERS = {2: 72, 3: 300}  # by dimension
_ELLIPSE_ROUNDS = 500  # This many bring the size within about 1% of the smallest.


def size(volume: Convex) -> float:
    """The area in 2D, and the volume in 3D."""
    if volume.radius:
        return np.pi * volume.radius**volume.dim * (1 if volume.dim == 2 else 4 / 3)
    return float(ConvexHull(volume.points).volume)


def _minimize(cost: Callable[[Floats], Floats], *shape: int) -> Floats:
    """Search for the array of this shape, with numbers from -1 to 1, that costs least. `cost` takes a stack of them."""
    limits = [(-1, 1)] * np.prod(shape)
    options = {"seed": 0, "tol": 1e-3, "polish": False, "vectorized": True, "updating": "deferred"}
    return differential_evolution(lambda x: cost(x.T.reshape(-1, *shape)), limits, **options).x.reshape(shape)


def box(points: Floats) -> Convex:
    """The axis-aligned bounding box (AABB)."""
    return Convex(list(product(*zip(points.min(axis=0), points.max(axis=0), strict=True))))


def ball(points: Floats) -> Convex:
    """The smallest circle or sphere, for points that lie within 1 of the origin."""

    def radius(centers: Floats) -> Floats:
        return np.linalg.norm(points - centers, axis=-1).max(axis=-1)

    center = _minimize(radius, 1, points.shape[1])
    return Convex(center, float(radius(center)))


def oriented_box(points: Floats) -> Convex:
    """A tight oriented bounding box (OBB): the AABB in the best frame of perpendicular axes."""
    dim = points.shape[1]
    best = _minimize(lambda frames: np.ptp(points @ np.linalg.qr(frames).Q, axis=1).prod(axis=1), dim, dim)
    axes = np.linalg.qr(best).Q
    return Convex(box(points @ axes).points @ axes.T)


def simplex(points: Floats) -> Convex:
    """A tight triangle or triangular pyramid: a corner cut off a cube, in the best frame of slanted axes."""
    dim = points.shape[1]

    def side(local: Floats) -> Floats:
        return local.sum(axis=-1).max(axis=-1) - local.min(axis=-2).sum(axis=-1)

    frame = _minimize(lambda frames: side(points @ frames) ** dim / np.abs(np.linalg.det(frames)), dim, dim)
    local = points @ frame
    return Convex((local.min(axis=0) + side(local) * np.eye(dim + 1, dim)) @ np.linalg.inv(frame))


# The multiplicative algorithm: Titterington, "Algorithms for Computing D-Optimal Design on Finite Design Spaces", 1976.
def ellipse(points: Floats) -> Convex:
    """The smallest ellipse or ellipsoid, with many flat sides. Each round shifts weight to points that stick out."""
    lifted = np.column_stack([points, np.ones(len(points))])
    weights = np.ones(len(points))
    for _ in range(_ELLIPSE_ROUNDS):
        weights *= (lifted @ np.linalg.inv(lifted.T * weights @ lifted) * lifted).sum(axis=1)
        weights /= weights.sum()
    center = weights @ points
    offsets = points - center
    axes = np.linalg.cholesky(offsets.T * weights @ offsets).T
    axes *= np.linalg.norm(offsets @ np.linalg.inv(axes), axis=1).max()  # It grows until it holds every point.
    corners = ball_points(_ELLIPSE_CORNERS[len(center)], len(center))
    corners /= -ConvexHull(corners).equations[:, -1].max()  # The flat sides between them now clear the unit ball.
    return Convex(center + corners @ axes)
