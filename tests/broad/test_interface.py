import dataclasses

import numpy as np
import pytest
from broad_oracle import VARIANT_IDS, VARIANTS, awkward_boxes, listed, true_pairs

import collisionlab as cl
from collisionlab.broad.core.steps import Step

CHAIN = [(0, 0, 2, 2), (1, 1, 3, 3), (3, 3, 4, 4)]
CHAIN_PAIRS = [[0, 1], [1, 2]]


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "boxes",
    [
        np.array(CHAIN, np.uint8),
        np.array(CHAIN, np.float32),
        np.array(CHAIN, ">f8"),
        np.asfortranarray(CHAIN, float),
        np.repeat(np.array(CHAIN, float), 2, axis=1)[:, ::2],
        read_only(np.array(CHAIN, float)),
        np.array(CHAIN, float),
    ],
)
def test_any_array_is_accepted_and_left_alone(boxes):
    assert listed(cl.find_pairs(boxes, margin=0.5)) == CHAIN_PAIRS
    index = cl.make_index(boxes)
    index.move(0, (9, 9, 9, 9))
    assert index.query((9, 9, 9, 9)).tolist() == [0]
    assert np.array_equal(boxes, CHAIN)


@pytest.mark.parametrize("method", cl.METHODS)
def test_input_is_copied_and_output_is_the_callers(method):
    boxes, activity = np.array(CHAIN, float), np.zeros(3, np.uint8)
    index = cl.make_index(boxes, method, activity=activity)
    boxes[:], activity[:] = 0, 2
    first = index.pairs()
    index.move(2, (0, 0, 0, 0))
    assert listed(index.pairs()) == [[0, 1], [0, 2]]
    assert listed(first) == CHAIN_PAIRS


def test_a_large_result_is_the_callers_too():
    index = cl.make_index(np.zeros((1500, 2)))
    first = index.pairs()
    index.remove(0)
    second = index.pairs()
    for pairs, expected in ((first, np.triu_indices(1500, 1)), (second, np.add(np.triu_indices(1499, 1), 1))):
        assert np.array_equal(np.sort(pairs @ [1500, 1]), expected[0] * 1500 + expected[1])


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda index: index.move([0, 9], [CHAIN[2]] * 2), KeyError, "9"),
        (lambda index: index.move([0, -1], [CHAIN[2]] * 2), KeyError, "-1"),
        (lambda index: index.move([0, 3], [CHAIN[2]] * 2), KeyError, "3"),
        (lambda index: index.move([0, 0], [CHAIN[2]] * 2), ValueError, "repeated"),
        (lambda index: index.move([0, 1], [CHAIN[2]]), ValueError, "2 ids but 1"),
        (lambda index: index.move([0, 1], [CHAIN[2], (1, 1, 0, 0)]), ValueError, "row 1"),
        (lambda index: index.move([0], np.array([(0, 0, np.nan, 1)])), ValueError, "NaN"),
        (lambda index: index.move([0], np.array([(0, 2.0, 1, 1)])), ValueError, "low > high"),
        (lambda index: index.move([0], np.array([(0, 0, 1e151, 1)])), ValueError, "beyond"),
        (lambda index: index.move(0, (0, 1)), ValueError, "2D"),
        (lambda index: index.remove([0, 4]), KeyError, "4"),
        (lambda index: index.remove([0, 2**70]), KeyError, "no object"),
        (lambda index: index.remove([0.0]), TypeError, "integers"),
        (lambda index: index.remove([True]), TypeError, "integers"),
        (lambda index: index.remove([[0]]), ValueError, "flat"),
        (lambda index: index.set_activity([0, 1], [2, 3]), ValueError, "row 1"),
        (lambda index: index.set_activity([0, 1], [2]), ValueError, "one per box"),
        (lambda index: index.set_activity(0, None), TypeError, "None"),
        (lambda index: index.insert(CHAIN, mask=1.0), TypeError, "mask"),
        (lambda index: index.insert(CHAIN, category=[1, True, 1]), TypeError, "category"),
        (lambda index: index.insert(CHAIN, activity=-1), ValueError, "is -1"),
        (lambda index: index.query(CHAIN), ValueError, "one box"),
    ],
)
def test_a_refused_call_changes_nothing(call, error, cause):
    index = cl.make_index([*CHAIN, CHAIN[0]])
    index.remove(3)
    index.pairs()
    stats = index.stats
    with pytest.raises(error, match=cause):
        call(index)
    assert (index.stats, len(index), listed(index.pairs())) == (stats, 3, CHAIN_PAIRS)
    index.move([0, 1], [CHAIN[1], CHAIN[0]])
    assert listed(index.pairs()) == [[0, 1], [0, 2]]


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"method": "octree"}, ValueError, "choose from"),
        ({"capacity": 3}, TypeError, "name a method"),
        ({"method": "grid", "capacity": 3}, TypeError, "cell_size"),
        ({"method": "grid", "cell_size": 0}, ValueError, "cell_size"),
        ({"method": "sweep", "axis": 2}, ValueError, "axis"),
        ({"method": "sweep", "naive": "no"}, TypeError, "naive"),
        ({"method": "sweep", "naive": True, "textbook": True}, ValueError, "textbook"),
        ({"method": "quadtree", "capacity": 2.5}, TypeError, "capacity"),
        ({"method": "quadtree", "tile_size": (1, 2, 3)}, ValueError, "tile_size"),
        ({"method": "bvh", "fanout": 1}, ValueError, "fanout"),
        ({"method": "bands", "simd": "no"}, TypeError, "simd"),
        ({"margin": -1}, ValueError, "margin"),
        ({"margin": np.nan}, ValueError, "margin"),
        ({"max_pairs": -1}, ValueError, "max_pairs"),
        ({"mask": np.ones(3)}, TypeError, "mask"),
        ({"category": np.ones(3, bool)}, TypeError, "category"),
    ],
)
def test_bad_arguments_are_named(arguments, error, cause):
    with pytest.raises(error, match=cause):
        cl.find_pairs(CHAIN, **arguments)


def test_bit_sets_convert_exactly():
    assert listed(cl.find_pairs(CHAIN, category=[1, 1, 4], mask=~4)) == [[0, 1]]
    assert listed(cl.find_pairs(CHAIN, category=[(1 << 63) + 1, 1, 1 << 63], mask=1)) == [[0, 1]]
    assert listed(cl.find_pairs(CHAIN, category=1 << 63, mask=np.array([1, -1, -1], np.int8))) == [[1, 2]]


def test_stats_are_a_snapshot_of_the_last_call():
    index = cl.make_index(CHAIN * 4, "brute", activity=1)
    index.pairs()
    stats = index.stats
    index.query(CHAIN[0])
    assert (stats.box_tests, index.stats.box_tests) == (66, 12)
    with pytest.raises(dataclasses.FrozenInstanceError):
        stats.box_tests = 0


@pytest.mark.parametrize(("method", "options"), VARIANTS, ids=VARIANT_IDS)
def test_the_log_is_the_counted_work(method, options):
    rng = np.random.default_rng(1)
    boxes, activity = awkward_boxes(rng, 80, 2, 0), rng.integers(2, size=80)
    index = cl.make_index(boxes, method, activity=activity, **options)
    for _ in range(2):
        with index.recording() as log:
            index.pairs()
        tested = np.sort(log.of(Step.TEST)).tolist()
        assert len(tested) == index.stats.box_tests
        assert len(log.of(Step.VISIT)) + len(log.of(Step.VISIT_PAIR)) == index.stats.node_visits
        assert len(log.of(Step.SWAP)) == index.stats.swaps
        assert all(pair in tested for pair in true_pairs(boxes, activity))
        if method != "brute" and not options.keys() & {"naive", "textbook"}:
            assert not any(activity[i] and activity[j] for i, j in tested)
        boxes += np.tile(rng.random((80, 2)) / 2, 2)
        index.move(range(80), boxes)


def test_a_log_keeps_only_its_window():
    index = cl.make_index(CHAIN * 2, "brute")
    with index.recording(start=4, count=2) as log:
        index.pairs()
    assert (log.total, log.of(Step.TEST).tolist()) == (15, [[0, 5], [1, 2]])
