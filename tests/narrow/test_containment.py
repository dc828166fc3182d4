"""A point in a compound of many solids, against shapely."""

import numpy as np
import pytest

import collisionlab as cl

shapely = pytest.importorskip("shapely")


@pytest.mark.parametrize("count", [1, 2, 3, 7, 40])
def test_points_among_overlapping_polygons_chains_and_holes(count):
    rng = np.random.default_rng(count)
    members, regions = [], []
    for centre in rng.uniform(0, 8, (count, 2)):
        turns = np.linspace(0, 2 * np.pi, rng.integers(3, 12), endpoint=False)
        ring = np.column_stack([np.cos(turns), np.sin(turns)]) * rng.uniform(1, 2, (len(turns), 1))
        holes = [centre + ring / 3] * int(rng.integers(2))
        members += [cl.Polygon(centre + ring, holes), cl.Polyline(centre + 2 * ring)]
        regions.append(shapely.Polygon(centre + ring, holes))
    compound = cl.Compound(members).placed((3, 1), 0.4)
    for point in rng.uniform(-1, 9, (200, 2)):
        expected = any(region.contains(shapely.Point(point)) for region in regions)
        assert cl.intersects(compound, cl.Polyline(point).placed((3, 1), 0.4)) == expected
