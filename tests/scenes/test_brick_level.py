import numpy as np
import pytest

from collisionlab import Activity
from collisionlab.scenes.brick_level import brick_level


def cells_of(scene):
    columns, rows = (scene.boxes[scene.activity == Activity.PASSIVE, :2] / scene.tile_size).astype(int).T
    cells = np.zeros((rows.max() + 1, columns.max() + 1), int)
    np.add.at(cells, (rows, columns), 1)
    assert cells.max() == 1
    return cells


def neighbour_counts(cells):
    around = np.lib.stride_tricks.sliding_window_view(np.pad(cells, 1), (3, 3))
    return around[cells == 1].sum(axis=(1, 2)) - 1


def straddlers(boxes, low, side, depth=10):
    """How many boxes a plain quadtree of capacity 25 leaves in inner nodes."""
    if len(boxes) <= 25 or not depth:
        return 0
    before, after = boxes[:, 2:] <= low + side / 2, boxes[:, :2] >= low + side / 2
    count = (~(before | after).all(axis=1)).sum()
    for child in np.array([(0, 0), (0, 1), (1, 0), (1, 1)]):
        inside = np.where(child, after, before).all(axis=1)
        count += straddlers(boxes[inside], low + child * side / 2, side / 2, depth - 1)
    return count


def test_the_default_has_the_statistics_of_the_benchmark_level():
    scene = brick_level()
    cells = cells_of(scene)
    assert (cells.shape, cells.sum(), scene.tile_size) == ((400, 400), 22_617, 8)
    assert scene.activity[22_617:].tolist() == [Activity.ACTIVE]
    assert (scene.boxes[:, 2:] - scene.boxes[:, :2] == 8).all()
    neighbours, columns = neighbour_counts(cells), cells.sum(axis=0)
    assert neighbours.sum() / 2 == pytest.approx(58_522, rel=0.01)
    assert columns @ (columns - 1) / 2 + columns[1:] @ columns[:-1] == pytest.approx(2_322_644, rel=0.02)
    assert straddlers(scene.boxes, np.zeros(2), 3200) / 22_617 == pytest.approx(0.25, abs=0.02)
    assert (neighbours == 2).mean() > 0.35  # thin curves
    assert (neighbours == 8).mean() > 0.4  # filled blobs


def test_ten_times_the_bricks_keep_the_density_and_the_texture():
    cells = cells_of(brick_level(226_170, seed=1))
    assert cells.sum() == 226_170
    assert cells.mean() == pytest.approx(0.1414, abs=0.001)
    assert neighbour_counts(cells).sum() / 2 == pytest.approx(585_220, rel=0.03)


@pytest.mark.parametrize("density", [0.02, 0.14, 0.6, 1])
def test_any_count_and_density_gives_exactly_n_bricks(density):
    assert len(brick_level(0, density=density)) == 0
    for n in (1, 2, 3, 10, 99, 1000):
        cells = cells_of(brick_level(n, seed=n, density=density))
        assert cells.sum() == n
        assert max(cells.shape) < (n / density) ** 0.5 + 1


def test_only_the_movers_move():
    scene = brick_level(1000, moving_fraction=0.02, speed=2, frames=3)
    assert (len(scene), scene.n_frames) == (1020, 3)
    assert scene.change(1).moved.tolist() == list(range(1000, 1020))
    steps = np.linalg.norm((scene.frame(1).boxes - scene.boxes)[1000:, :2], axis=1)
    assert np.median(steps) == pytest.approx(2, rel=1e-4)
    assert len(brick_level(1000, moving_fraction=0)) == 1000


def test_a_seed_gives_the_same_level_on_every_machine():
    assert brick_level(2000, frames=3).digest() == "5bdb350c1acd7d2a"
    assert not np.array_equal(brick_level(2000, seed=1).boxes[:2000], brick_level(2000).boxes[:2000])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": -1}, "n must be"),
        ({"dim": 3}, "dim must be 2"),
        ({"density": 1.5}, "density must be"),
        ({"density": 1e-5}, "needs more than"),
        ({"moving_fraction": 2}, "moving_fraction must be"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        brick_level(**arguments)
