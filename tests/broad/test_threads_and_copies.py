"""Long use: an index that is shared, copied or searched on several threads."""

import copy
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from broad_oracle import VARIANT_IDS, VARIANTS, awkward_boxes, listed, true_pairs

import collisionlab as cl
from collisionlab.broad.core import tasks
from collisionlab.scenes import uniform

every_variant = pytest.mark.parametrize(("method", "options"), VARIANTS, ids=VARIANT_IDS)


def through_read_only_buffers(index):
    buffers = []
    data = pickle.dumps(index, 5, buffer_callback=buffers.append)
    return pickle.loads(data, buffers=[bytes(buffer.raw()) for buffer in buffers])


@pytest.mark.parametrize("method", ["auto", *cl.METHODS])
@pytest.mark.parametrize("duplicate", [copy.copy, through_read_only_buffers])
def test_a_copy_is_whole_and_its_own(method, duplicate):
    rng = np.random.default_rng(0)
    boxes, activity = awkward_boxes(rng, 60, 2, 0), rng.integers(2, size=60)
    index = cl.make_index(boxes, method, activity=activity)
    index.pairs()
    index.nearest((0, 0))
    twin, moved = duplicate(index), awkward_boxes(rng, 60, 2, 0)
    assert twin.stats == index.stats
    twin.move(range(60), moved)
    assert listed(twin.pairs()) == true_pairs(moved, activity)
    assert listed(index.pairs()) == true_pairs(boxes, activity)


def test_a_pickled_index_with_a_large_result():
    index = cl.make_index(np.zeros((1500, 4)))
    index.pairs()
    pairs = pickle.loads(pickle.dumps(index)).pairs()
    assert np.array_equal(np.sort(pairs @ [1500, 1]), np.flatnonzero(np.triu(np.ones((1500, 1500), bool), 1)))


@pytest.mark.parametrize("method", ["auto", "dynamic_tree"])
def test_threads_that_share_an_index_get_right_answers(method):
    boxes = uniform(400).boxes
    index, expected = cl.make_index(boxes, method), true_pairs(boxes)
    inside = [np.flatnonzero((boxes[:, :2] <= box[2:]).all(1) & (box[:2] <= boxes[:, 2:]).all(1)) for box in boxes]

    def use(first):
        for i in range(first, 400, 4):
            index.move(i, boxes[i])
            assert np.array_equal(index.query(boxes[i]), inside[i])
            assert i % 25 or listed(index.pairs()) == expected

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(use, range(4)))
    finally:
        sys.setswitchinterval(interval)


@pytest.fixture
def small_tasks(monkeypatch):
    monkeypatch.setattr(tasks, "SMALLEST_CHUNK", 7)
    monkeypatch.setattr(tasks, "room_for", lambda boxes: 3)
    monkeypatch.setattr("collisionlab.broad.core.index.room_for", tasks.room_for)


@every_variant
@pytest.mark.parametrize("dim", [2, 3])
def test_rows_and_counts_do_not_depend_on_workers(method, options, dim, small_tasks):
    rng = np.random.default_rng(dim)
    boxes, activity = awkward_boxes(rng, 300, dim, 1), rng.choice([0, 0, 1], 300)
    answers = []
    for workers in (1, 3, -1):
        index = cl.make_index(boxes, method, activity=activity, workers=workers, **options)
        answers.append((index.pairs().tolist(), index.stats, index.query_many(boxes[:50]).tolist(), index.stats))
    assert answers[0] == answers[1] == answers[2]
    expected = true_pairs(boxes, activity)
    assert sorted(answers[0][0]) == expected
    for workers in (1, 3):
        settings = {"activity": activity, "workers": workers, **options}
        assert listed(cl.find_pairs(boxes, method, max_pairs=len(expected), **settings)) == expected
        with pytest.raises(MemoryError):
            cl.find_pairs(boxes, method, max_pairs=len(expected) - 1, **settings)


@pytest.mark.parametrize("method", ["bands", "bvh"])
def test_a_large_result_is_not_searched_for_twice(method, monkeypatch):
    runs, real = [], tasks.run

    def counted(given, work, *more):
        runs.append(len(given))
        return real([lambda work, task=task: (runs.append(task), task(work)) for task in given], work, *more)

    monkeypatch.setattr("collisionlab.broad.core.index.run", counted)
    assert len(cl.find_pairs(uniform(40_000, density=40).boxes, method)) > 60 * 40_000
    assert len(runs[1:]) <= runs[0] + 1 and runs[0] >= 5


@pytest.mark.parametrize("piled_up", [False, True])
def test_a_scene_large_enough_to_be_sorted_on_threads(piled_up):
    boxes = uniform(210_000).boxes.copy()
    if piled_up:  # The first thread's boxes then touch more bands than its share of the keys has room for.
        boxes[:105_000, 3] += 10
    assert np.array_equal(cl.find_pairs(boxes, "bands", workers=2), cl.find_pairs(boxes, "bands"))
