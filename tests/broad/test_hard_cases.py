"""Kinds of fault that users have met in spatial indexes."""

import itertools
import tracemalloc

import numpy as np
import pytest
from broad_oracle import VARIANT_IDS, VARIANTS, awkward_boxes, listed, true_pairs

import collisionlab as cl
from collisionlab import Activity


@pytest.fixture(params=VARIANTS, ids=VARIANT_IDS)
def make(request):
    method, options = request.param
    return lambda boxes, **arguments: cl.make_index(boxes, method, **options, **arguments)


def all_pairs(count):
    return [list(pair) for pair in itertools.combinations(range(count), 2)]


@pytest.mark.parametrize("frame", [[], [(-4, -4, -4, -4), (8, 8, 8, 8)]], ids=["alone", "contact on a split line"])
def test_touching_counts_on_every_side(make, frame):
    index = make([(0, 0, 2, 2), (2, 2, 4, 4), (4, 4, 6, 6), *frame])
    assert listed(index.pairs()) == [[0, 1], [1, 2]]
    assert index.query((2, 2, 4, 4)).tolist() == [0, 1, 2]


def test_coincident_points_end_the_splitting(make):
    assert listed(make([(3, 3, 3, 3)] * 30).pairs()) == all_pairs(30)


def test_objects_may_leave_the_area_in_bounded_memory(make):
    index = make([(8 * k, 8 * k, 8 * k + 4, 8 * k + 4) for k in range(13)])
    index.pairs()
    index.move(range(12), [(80, 120, 150, 150)] * 12)
    assert listed(index.pairs()) == all_pairs(12)
    tracemalloc.start()
    for power in range(0, 100, 4):
        index.move(range(12), np.tile([80, 120, 150, 150], (12, 1)) * 10.0**power)
        assert listed(index.pairs()) == all_pairs(12)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


@pytest.mark.parametrize(
    ("boxes", "cell_size"),
    [
        ([(8, 8, 12, 12), (9, 9, 13, 13)], 10),
        ([(-1e12, -1, 1e12, 0), (0, -0.5, 1, 0.5)], 1),
        ([(0.2, 0, 0.3, 1), (0.3, 0, 0.4, 1)], 0.1),
        ([(-1e150, -1e150, 1e150, 1e150), (1e150, 1e150, 1e150, 1e150)], 5e-324),
    ],
    ids=["in several cells", "huge", "rounding at a cell edge", "extremes"],
)
def test_one_pair_whatever_the_cells(boxes, cell_size):
    for method, options in [*VARIANTS, ("grid", {"cell_size": cell_size})]:
        for activity in (0, [0, 1], [1, 0]):
            assert listed(cl.find_pairs(boxes, method, activity=activity, **options)) == [[0, 1]], (method, options)


@pytest.mark.parametrize("activity", [Activity.ACTIVE, Activity.PASSIVE])
def test_a_search_finds_long_boxes(make, activity):
    index = make([(0, 0, 100, 1), (10, 0, 11, 1), (20, 0, 21, 1)], activity=activity)
    assert index.query((50, 0, 51, 1)).tolist() == [0]


def test_an_emptied_index_works(make):
    index = make(np.empty((0, 4)))
    ids = index.insert(awkward_boxes(np.random.default_rng(0), 100, 2, 0))
    index.pairs()
    index.remove(ids)
    assert listed(index.pairs()) == []
    new = index.insert([(0, 0, 1, 1)])
    assert index.query((0, 0, 1, 1)).tolist() == new.tolist()


def test_a_moved_passive_object_leaves_its_old_place(make):
    index = make([(0, 0, 2, 2), (11, 1, 13, 3), (1, 1, 3, 3)], activity=[1, 0, 0])
    assert listed(index.pairs()) == [[0, 2]]
    index.move(0, (10, 0, 12, 2))
    assert listed(index.pairs()) == [[0, 1]]


@pytest.mark.parametrize("boxes", [[], np.empty((0, 6)), [(0, 0, 1, 1)]])
def test_nothing_or_one(make, boxes):
    assert listed(make(boxes).pairs()) == []


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ((0, np.nan, 1, 1), "NaN"),
        ((5, 5, 3, 3), "low > high"),
        ((0, 0, np.inf, 1), "beyond"),
        ((-2e150, 0, 1, 1), "beyond"),
        ((0, 0, 10**400, 1), "beyond"),
        ((0, 0, 1), "length"),
        ((0, 0, "wide", 1), "real numbers"),
        ((0, 0, 1j, 1), "real numbers"),
    ],
)
def test_a_bad_row_is_named(bad, cause):
    with pytest.raises(ValueError, match=f"row 1 .*{cause}"):
        cl.make_index([(0, 0, 1, 1), bad, bad])


def test_margin_is_added_to_the_high_end_and_rounds_there():
    assert 0.1 + 0.2 - 0.2 > 0.1  # so subtracting it from the low end would lose the first pair
    assert listed(cl.find_pairs([(0, 0.1), (0.1 + 0.2, 1)], margin=0.2)) == [[0, 1]]
    assert listed(cl.find_pairs([(0, 0.1), (np.nextafter(0.1 + 0.2, 1), 1)], margin=0.2)) == []


def test_a_query_ignores_margin_and_masks_but_not_inactivity(make):
    index = make([(0, 1), (0, 1), (0, 1), (2, 3)], activity=[0, 1, 2, 0], category=0, mask=0, margin=5)
    assert index.query((0.5, 1.5)).tolist() == [0, 1]
    assert index.query((3.5, 4)).tolist() == []


@pytest.mark.parametrize("box", [(0, 0, 1, 1), (-0.5, -0.5, 0.5, 0.5)])
def test_max_pairs_is_an_exact_limit(make, box):
    boxes = [box] * 200  # also more than the first buffer holds
    assert listed(make(boxes, max_pairs=19_900).pairs()) == all_pairs(200)
    index = make(boxes, max_pairs=19_899)
    with pytest.raises(MemoryError, match="max_pairs"):
        index.pairs()
    index.remove(range(3, 200))
    assert listed(index.pairs()) == all_pairs(3)


@pytest.mark.parametrize("method", cl.METHODS)
@pytest.mark.parametrize("corner", [0.0, -0.5, 3.5])
def test_a_result_too_large_for_memory_is_refused_early(method, corner):
    pile = np.tile([corner, corner, corner + 1, corner + 1], (40_000, 1))  # on and off the edges of cells
    index = cl.make_index(pile, method, max_pairs=1_000_000)
    with pytest.raises(MemoryError, match="max_pairs"):
        index.pairs()
    assert index.stats.box_tests < 50_000_000


def test_many_queries_between_moves(make):
    rng = np.random.default_rng(5)
    boxes = awkward_boxes(rng, 60, 2, 0)
    index = make(boxes + 1)
    index.pairs()
    index.move(range(60), boxes)
    pairs = [[i, j] for i in range(60) for j in index.query(boxes[i]).tolist() if i < j]
    assert pairs == true_pairs(boxes)
