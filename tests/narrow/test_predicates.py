"""Single parts against Fraction arithmetic, on input where floating point is wrong or in doubt."""

import math
from fractions import Fraction

import numpy as np
import pytest
from rational_geometry import orientation, squared_distance

from collisionlab.narrow import Circle, Mesh, Polyline, distance, intersects
from collisionlab.narrow.predicates import side_of_line, side_of_plane

SCALES = [1.0, 0.1, 1e-160, 1e-315, 1e148]


def nudged(rng, values):
    """Each value, or the float next to it."""
    return np.nextafter(values, values + rng.integers(-1, 2, np.shape(values)) * (np.abs(values) + 1))


def simplex(points):
    return Mesh(points, [[0, 1, 2]]) if len(points) == 3 else Polyline(points)


def side(points):
    vectors = [(*point, 0.0)[:3] for point in points.tolist()]
    return side_of_line(*vectors) if len(points) == 3 else side_of_plane(*vectors)


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("scale", SCALES)
def test_orientation_is_exact_near_a_line_or_plane(dim, scale):
    rng, seen = np.random.default_rng(dim), set()
    for trial in range(300):
        base = (rng.integers(-3, 4, (dim, dim)) if trial % 2 else rng.normal(size=(dim, dim))) * scale
        last = base[0] + rng.integers(-2, 3, dim - 1) @ (base[1:] - base[0])
        points = rng.permutation(np.vstack([base, nudged(rng, last) if trial % 3 else last]))
        seen.add(expected := orientation(points))
        assert side(points) == expected, points.tolist()
    assert seen == {-1, 0, 1}


@pytest.mark.parametrize("dim", [2, 3])
def test_orientation_is_exact_with_huge_and_tiny_coordinates_together(dim):
    rng = np.random.default_rng(1)
    for _ in range(500):
        points = rng.choice([0, 5e-324, 1e-200, 0.1, 1, 1e150], (dim + 1, dim)) * rng.choice([-1, 1], dim)
        assert side(points) == orientation(points), points.tolist()


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("scale", SCALES)
def test_points_segments_and_triangles_touch_exactly(dim, scale):
    rng, seen = np.random.default_rng(2), set()
    for trial in range(120):
        corners = rng.integers(-2, 3, (6, dim))
        if trial % 3 == 0:  # all in one slanted plane, or on one line
            corners[:, -1] = corners[:, 0] - (dim - 2) * corners[:, 1]
        if trial % 5 == 0:  # a triangle with no area
            corners[2] = 2 * corners[1] - corners[0]
        corners = nudged(rng, corners * scale) if trial % 4 == 0 else corners * scale
        one, other = corners[:3][: rng.choice([1, 2, dim, dim])], corners[3:][: rng.choice([1, 2, dim, dim])]
        square = squared_distance(one, other)
        seen.add(square == 0)
        for a, b in ((one, other), (other, one)):
            gap = distance(simplex(a), simplex(b))
            assert intersects(simplex(a), simplex(b)) == (gap == 0) == (square == 0), (a.tolist(), b.tolist())
            assert gap / scale == pytest.approx(
                math.sqrt(square / Fraction(scale) ** 2), abs=max(1e-13, 1e-322 / scale)
            )
    assert seen == {True, False}


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("scale", SCALES)
def test_a_circle_that_grazes_a_part_is_decided_exactly(dim, scale):
    rng, seen = np.random.default_rng(3), set()
    for trial in range(150):
        points = (rng.integers(-4, 5, (4, dim)) if trial % 2 else rng.normal(size=(4, dim))) * scale
        centre, corners = points[0] / 4, points[1 : 1 + rng.choice([1, 2, dim, dim])]
        square = squared_distance([centre], corners)
        radius = abs(float(nudged(rng, math.sqrt(square / Fraction(scale) ** 2) * scale)))
        other_radius = radius * 0.3 if len(corners) == 1 else 0.0
        ball = Circle(centre, radius - other_radius)
        other = Circle(corners[0], other_radius) if other_radius else simplex(corners)
        seen.add(expected := square <= (Fraction(ball.radius) + Fraction(other_radius)) ** 2)
        assert intersects(ball, other) == intersects(other, ball) == (distance(ball, other) == 0) == expected
    assert seen == {True, False}


def test_radii_are_added_without_rounding():
    assert not intersects(Circle((0, 0), 0.1), Circle((0.1 + 0.2, 0), 0.2))  # the float sum rounds up
    assert intersects(Circle((0, 0), 2), Circle((3, 4), 3))


def test_a_triangle_inside_another_in_one_plane_touches_it():
    large = simplex([(9, 0, 0), (0, 9, 0), (0, 0, 9)])
    assert intersects(large, simplex([(4, 3, 2), (2, 4, 3), (3, 2, 4)]))
    assert not intersects(large, simplex([(5, 5, -1), (6, 5, -2), (5, 6, -2)]))
