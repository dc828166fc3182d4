import numpy as np
import pytest

from collisionlab import Activity
from collisionlab.narrow import Circle
from collisionlab.scenes import Scene
from collisionlab.scenes.brick_level import brick_level
from collisionlab.scenes.merge import merge_tiles

ROW = [(x, 0, x + 1, 1) for x in range(4)]


def painted(scene, side):
    """For each cell, the sum of the types of the boxes that cover it."""
    cells = np.zeros((side,) * scene.dim, int)
    for box, kind in zip(scene.boxes.astype(int), scene.types, strict=True):
        cells[tuple(map(slice, box[: scene.dim], box[scene.dim :]))] += int(kind)
    return cells


@pytest.mark.parametrize("dim", [1, 2, 3])
@pytest.mark.parametrize("seed", range(8))
def test_random_tiles_keep_exactly_their_area_and_types(dim, seed):
    rng = np.random.default_rng(seed)
    cells = rng.choice([0, 1, 100], (12,) * dim, p=[0.2, 0.65, 0.15])
    low = rng.permutation(np.argwhere(cells))
    scene = Scene(np.hstack([low, low + 1]), activity=Activity.PASSIVE, types=cells[tuple(low.T)])
    merged = merge_tiles(scene)
    np.testing.assert_array_equal(painted(merged, 12), cells)
    assert len(merged) < len(scene)
    assert merge_tiles(merged).digest() == merged.digest()


def test_a_block_becomes_one_box_and_a_comb_takes_the_better_direction():
    block = [(x, y, x + 1, y + 1) for x in range(5) for y in range(3)]
    assert merge_tiles(Scene(block, activity=1)).boxes.tolist() == [[0, 0, 5, 3]]
    comb = np.array([(x, y, x + 1, y + 1) for x in (0, 1) for y in range(7) if x == 0 or y % 2])
    assert len(merge_tiles(Scene(comb, activity=1))) == 4
    assert len(merge_tiles(Scene(comb[:, [1, 0, 3, 2]], activity=1))) == 4


def test_overlaps_join_but_the_smallest_gap_stays():
    boxes = [(0, 0, 5, 1), (1, 0, 2, 1), (3, 0, 6, 1), (np.nextafter(6, 7), 0, 7, 1)]
    assert merge_tiles(Scene(boxes, activity=1)).boxes.tolist() == [[0, 0, 6, 1], list(boxes[3])]


@pytest.mark.parametrize(
    "difference",
    [
        {"types": list("aaba")},
        {"layers": list("aaba")},
        {"category": [1 << 63, 1 << 63, (1 << 63) + 1, 1 << 63]},
        {"mask": [1, 1, 3, 1]},
        {"activity": [1, 1, 0, 1]},
        {"activity": [1, 1, 2, 1]},
        {"shaped": [0, 0, 1, 0], "shape_of": lambda row: Circle((row + 0.5, 0.5), 0.5)},
    ],
)
def test_only_like_joins_like(difference):
    scene = Scene(ROW, **{"activity": 1, "ids": list("pqrs"), "tile_size": 1} | difference)
    merged = merge_tiles(scene)
    assert merged.boxes.tolist() == [[0, 0, 2, 1], [2, 0, 3, 1], [3, 0, 4, 1]]
    for name in ("ids", "types", "layers", "category", "mask", "activity", "shaped"):
        assert getattr(merged, name).tolist() == getattr(scene, name)[[0, 2, 3]].tolist()
    assert repr(merged.shapes[1]) == repr(scene.shapes[2])
    assert merged.tile_size == 1


def test_a_passive_box_that_moves_stays_apart():
    merged = merge_tiles(Scene.from_frames([ROW, [*ROW[:3], (3, 5, 4, 6)]], activity=1))
    assert merged.frame(1).boxes.tolist() == [[0, 0, 3, 1], [3, 5, 4, 6]]


def test_movers_keep_their_motion():
    scene = brick_level(2000, moving_fraction=0.005, frames=4)
    merged = merge_tiles(scene)
    assert len(merged) < len(scene) / 3
    for k in range(4):
        np.testing.assert_array_equal(merged.frame(k).boxes[-10:], scene.frame(k).boxes[-10:])


@pytest.mark.parametrize("boxes", [[], ROW])
def test_a_scene_without_walls_is_unchanged(boxes):
    assert merge_tiles(Scene(boxes)).digest() == Scene(boxes).digest()
