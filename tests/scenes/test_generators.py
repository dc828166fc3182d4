import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from broad_oracle import true_pairs

from collisionlab.scenes import GENERATORS, clustered, mixed_sizes, slivers, tile_walls, uniform

ANY_DIM = [uniform, clustered, mixed_sizes, slivers, tile_walls]


def sides(boxes):
    low, high = np.hsplit(boxes, 2)
    return high - low


def span(boxes):
    low, high = np.hsplit(boxes, 2)
    return high.max(axis=0) - low.min(axis=0)


@pytest.mark.parametrize("dim", [1, 2, 3])
@pytest.mark.parametrize("generator", ANY_DIM)
def test_the_shared_parameters(generator, dim):
    for n in (0, 1, 2, 17):
        assert generator(n, dim=dim, frames=2).frame(1).boxes.shape == (n, 2 * dim)
    scene = generator(400, dim=dim, moving_fraction=0.25, speed=0.01, frames=3)
    active = np.flatnonzero(scene.activity == 0)
    assert len(active) == 100 and (scene.activity == 1).sum() == 300
    assert scene.change(1).moved.tolist() == active.tolist()
    steps = np.linalg.norm((scene.frame(1).boxes - scene.boxes)[active, :dim], axis=1)
    assert np.median(steps) == pytest.approx(0.01, rel=1e-4)
    assert np.array_equal(sides(scene.frame(2).boxes), sides(scene.boxes))
    assert np.array_equal(generator(400, dim=dim).boxes, scene.boxes)
    assert not np.array_equal(generator(400, dim=dim, seed=1).boxes, scene.boxes)
    assert np.allclose(generator(400, dim=dim, size=8).boxes, 8 * scene.boxes)


@pytest.mark.parametrize("generator", ANY_DIM)
def test_movers_bounce_inside_the_world(generator):
    scene = generator(2000, speed=37.3, frames=1000)
    late = scene.frame(999).boxes
    assert late.min() >= 0
    assert span(late) == pytest.approx(span(scene.boxes), rel=0.2)


@pytest.mark.parametrize("dim", [1, 2, 3])
@pytest.mark.parametrize("generator", [uniform, mixed_sizes, tile_walls])
def test_density_holds_as_n_grows(generator, dim):
    for n in (20_000, 80_000):
        boxes = generator(n, dim=dim, density=0.1).boxes
        assert sides(boxes).prod(axis=1).sum() / span(boxes).prod() == pytest.approx(0.1, rel=0.35)


def test_rows_are_in_random_order_but_tiles_in_map_order():
    for generator in ANY_DIM[:-1]:
        boxes = generator(3000).boxes
        for column in (*boxes.T, sides(boxes)[:, 0]):
            assert abs(np.corrcoef(column[1:], column[:-1])[0, 1]) < 0.1
    cells = tile_walls(3000).boxes[:, 1::-1].tolist()
    assert cells == sorted(cells)


@pytest.mark.parametrize(("clustering", "least", "most"), [(0, 0.99, 1), (0.9, 0.09, 0.3), (0.999, 0, 0.04)])
def test_clustering_is_the_empty_share_of_the_world(clustering, least, most):
    boxes = clustered(40_000, clustering=clustering).boxes
    filled = np.histogram2d(boxes[:, 0], boxes[:, 1], bins=40)[0] > 0
    assert least <= filled.mean() <= most


def test_sizes_spread_evenly_over_three_orders_of_magnitude():
    side = sides(mixed_sizes(3000).boxes)[:, 0]
    assert np.histogram(side, [1, 10, 100, 1000])[0] == pytest.approx([1000] * 3, rel=0.06)
    assert (sides(mixed_sizes(50, size_spread=1).boxes) == 1).all()


@pytest.mark.parametrize("standing", [0, 0.5, 1])
def test_slivers_lie_and_stand(standing):
    width, height = sides(slivers(2000, standing=standing).boxes).T
    assert (height > width).mean() == pytest.approx(standing, abs=0.04)
    assert np.median(np.maximum(width / height, height / width)) == pytest.approx(100, rel=0.05)


@pytest.mark.parametrize("dim", [1, 2, 3])
def test_tiles_touch_but_never_share_a_cell_even_at_an_inexact_size(dim):
    scene = tile_walls(512, dim=dim, size=0.1, wall_length=8)
    assert len(np.unique(scene.boxes, axis=0)) == 512 and scene.tile_size == 0.1
    assert len(np.unique(list(true_pairs(scene.boxes)))) == 512


@pytest.mark.parametrize(
    "bad", [{"n": -1}, {"dim": 4}, {"density": 0}, {"moving_fraction": 2}, {"speed": np.nan}, {"frames": 0}]
)
def test_a_bad_parameter_is_named(bad):
    for generator in GENERATORS.values():
        with pytest.raises(ValueError, match=f"{next(iter(bad))} must be"):
            generator(**{"n": 10} | bad)


@pytest.mark.parametrize("generator", ANY_DIM)
def test_memory_is_a_few_box_arrays_however_many_frames(generator):
    tracemalloc.start()
    scene = generator(100_000, frames=100_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 7 * scene.boxes.nbytes


DIGESTS = """
from collisionlab.scenes import *
for generator in uniform, clustered, mixed_sizes, slivers, tile_walls:
    for dim in 1, 2, 3:
        scene = generator(3000, dim=dim, size=0.3, moving_fraction=0.5, frames=3)
        print(scene.digest(), scene.with_movers(50, frames=3).digest())
"""


def test_scenes_are_the_same_without_the_processors_vector_instructions(capsys):
    features = np.show_config(mode="dicts")["SIMD Extensions"].get("found")
    if not features:
        pytest.skip("NumPy uses no optional instructions on this processor")
    exec(DIGESTS, {})
    environment = os.environ | {"NPY_DISABLE_CPU_FEATURES": " ".join(features)}
    other = subprocess.run([sys.executable, "-c", DIGESTS], env=environment, capture_output=True, text=True, check=True)
    assert other.stdout == capsys.readouterr().out
