from itertools import product

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from collisionlab.chapters.boxes_and_distance import fitting

FITS = [fitting.box, fitting.ball, fitting.oriented_box, fitting.ellipse, fitting.simplex]
SQUARE = np.array(list(product((0.0, 1.0), repeat=2)))
CUBE = np.array(list(product((0.0, 1.0), repeat=3)))


def cloud(seed, dim):
    random = np.random.default_rng(seed)
    points = random.normal(size=(12, dim)) @ random.normal(size=(dim, dim))
    return points / np.linalg.norm(points, axis=1).max()


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize("points", [cloud(0, 2), cloud(1, 3), SQUARE * (1, 1e-3)], ids=["2D", "3D", "thin"])
def test_every_fit_holds_its_points(fit, points):
    volume = fit(points)
    if volume.radius:
        assert np.linalg.norm(points - volume.points, axis=1).max() <= volume.radius
    else:
        planes = ConvexHull(volume.points).equations
        assert (points @ planes[:, :-1].T + planes[:, -1]).max() < 1e-12


@pytest.mark.parametrize(
    ("fit", "points", "size"),
    [
        (fitting.box, CUBE * (1, 2, 3), 6),
        (fitting.ball, CUBE / 2, np.pi * 3**0.5 / 16),
        (fitting.ellipse, SQUARE * (5, 1), 5 * np.pi / 2),
        (fitting.ellipse, CUBE * (4, 1, 1), 2 * np.pi * 3**0.5),
        (fitting.simplex, SQUARE, 2),
        (fitting.simplex, np.vstack([np.eye(3) * 6, np.eye(3)]), 36),
        (fitting.oriented_box, CUBE * (1, 2, 3) @ np.linalg.qr(cloud(0, 3)[:3])[0], 6),
    ],
)
def test_known_smallest_sizes(fit, points, size):
    assert fitting.size(fit(points)) == pytest.approx(size, rel=0.03)


@pytest.mark.parametrize("seed", range(4))
def test_2d_fits_agree_with_shapely(seed):
    shapely = pytest.importorskip("shapely")
    points = cloud(seed, 2)
    theirs = shapely.MultiPoint(points)
    assert fitting.size(fitting.oriented_box(points)) == pytest.approx(shapely.oriented_envelope(theirs).area, rel=0.01)
    assert fitting.ball(points).radius == pytest.approx(shapely.minimum_bounding_radius(theirs), rel=0.01)
