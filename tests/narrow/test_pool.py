import numpy as np
import pytest
from random_shapes import random_box, random_shape, random_turn

from collisionlab.narrow import Polyline, intersects
from collisionlab.narrow.pool import ShapePool
from collisionlab.narrow.shapes import box_shape


@pytest.mark.parametrize("dim", [2, 3])
def test_a_changing_pool_answers_as_single_shapes_do(dim):
    rng, pool = np.random.default_rng(dim), ShapePool(dim)
    added, now = {}, {}
    for step in range(12):
        shapes = [random_shape(rng, dim) for _ in range(2)]
        shapes.append(shapes[0].placed(rng.normal(size=dim), random_turn(rng, dim)))
        boxes = np.array([random_box(rng, dim) for _ in range(3)], float)
        ids = [*pool.add(shapes), *pool.add_boxes(boxes)]
        for item, shape in zip(ids, shapes + [box_shape(box) for box in boxes], strict=True):
            added[item] = now[item] = shape
        gone, *moved = rng.choice(list(now), 5, replace=False)
        pool.remove(np.array([gone]))
        del now[gone]
        offsets, turns = rng.integers(-4, 5, (4, dim)), [random_turn(rng, dim) for _ in moved]
        pool.place(np.array(moved), offsets, turns if step % 2 else None)
        for item, offset, turn in zip(moved, offsets, turns, strict=True):
            now[item] = added[item].placed(offset, turn if step % 2 else None)
        expected = [shape.box.tolist() for shape in now.values()]
        assert pool.boxes(np.array(list(now))).tolist() == [pool.shape(item).box.tolist() for item in now] == expected
        pairs = rng.choice(list(now), (300, 2))
        assert pool.intersects(pairs).tolist() == [intersects(now[i], now[j]) for i, j in pairs]


def test_boxes_are_tested_at_exactly_their_coordinates():
    pool, edge = ShapePool(2), 0.9  # 0.2 + (0.9 - 0.2) falls short of it
    beyond = np.nextafter(edge, 1)
    pool.add_boxes([(0.2, 0, edge, 1), (edge, 0, 2, 1), (beyond, 0, 2, 1)])
    pool.add([Polyline((edge, 0.5)), Polyline((beyond, 0.5))])
    assert pool.intersects(np.array([(0, 1), (0, 2), (0, 3), (0, 4)])).tolist() == [True, False, True, False]


def test_storage_is_shared_by_copies_unused_by_boxes_and_freed_by_removal():
    pool, chain = ShapePool(2), Polyline(np.zeros((101, 2)))
    pool.add_boxes(np.zeros((20_000, 4)))
    assert len(pool._parts) == len(pool._shapes) == 0
    pool.add([chain.placed((k, 0)) for k in range(50)])
    assert len(pool._parts) == 100
    for _ in range(100):
        pool.remove(pool.add([Polyline(np.zeros((101, 2)))]))
    assert len(pool._parts) < 1000
