"""Where the answer is small, the work for each box stays bounded as the scene grows tenfold."""

import numpy as np
import pytest
from broad_oracle import listed, true_pairs

import collisionlab as cl

PLAYER, BULLET, PICKUP = 1, 2, 4


def work(index):
    return index.stats.box_tests + index.stats.node_visits


def pile(n, jitter):
    low = np.random.default_rng(0).random((n, 2)) * jitter
    return np.hstack([low, low + 1])


def one_player(n, of_player, of_others):
    return np.append(of_player, np.resize(of_others, n - 1))


PILES = {
    "bullets": lambda n: {"category": one_player(n, PLAYER, BULLET), "mask": one_player(n, -1, PLAYER)},
    "no mask": lambda n: {"mask": 0},
    "a category each": lambda n: {"category": 2 << np.arange(n) % 60, "mask": PLAYER},
    "bullets that accept pickups, which refuse them": lambda n: {
        "category": one_player(n, PLAYER, [BULLET, PICKUP]),
        "mask": one_player(n, -1, [~BULLET, PLAYER]),
    },
    "half of them passive": lambda n: {"category": BULLET, "mask": PLAYER, "activity": np.arange(n) % 2},
    "parts of one body": lambda n: {"skip_sharing": one_player(n, 0, 7)},
    "edges of a fan": lambda n: {
        "skip_sharing": np.random.default_rng(0).permuted(np.column_stack([np.arange(n), np.full(n, -1)]), axis=1)
    },
}


@pytest.mark.parametrize("jitter", [0, 0.5])
@pytest.mark.parametrize("kind", PILES)
def test_a_pile_whose_pairs_the_filters_drop(kind, jitter):
    for n in (3_000, 30_000):
        filters = PILES[kind](n)
        index = cl.make_index(pile(n, jitter), **filters)
        with_player = kind.startswith(("bullets", "parts"))
        assert listed(index.pairs()) == [[0, j] for j in range(1, n) if with_player]
        assert work(index) < 100 * n


def test_large_movers_over_a_level_that_they_are_masked_from():
    for n in (3_000, 30_000):
        low = np.random.default_rng(0).random((n, 2)) * 1000
        boxes = np.vstack([np.hstack([low, low + 1]), pile(n, 0.5) * 1000])
        index = cl.make_index(boxes, activity=np.repeat([1, 0], n), category=np.repeat([1, BULLET], n), mask=PICKUP)
        assert listed(index.pairs()) == []
        assert work(index) < 100 * n


@pytest.mark.parametrize("seed", range(12))
def test_a_hierarchy_skips_no_pair_that_the_filters_allow(seed):
    """Filters that are the same over most of a pile, with a few exceptions, and then ids that are used again."""
    rng, n = np.random.default_rng(seed), 300

    def mostly(usual, rare):
        return np.where(rng.random(n) < 0.03, rng.choice(rare, n), rng.choice(usual, n))

    boxes, activity = pile(n, 2), rng.integers(2, size=n) * (seed % 2)
    category, mask = mostly([2, 4], [0, 1, 3, 8, 16]), mostly([[1], [~2, 1], [-1]][seed % 3], [-1, 0, 2, 8])
    shared = np.column_stack([mostly([5], [1, 2]) if seed % 3 == 2 else np.arange(n), np.arange(n) + n])
    options = {"build": ["morton", "median", "sah"][seed // 4], "fanout": int(rng.choice([2, 8]))}
    index = cl.make_index(boxes, "bvh", activity=activity, category=category, mask=mask, skip_sharing=shared, **options)
    for i in (0, 1):
        allowed = true_pairs(boxes, activity, category.astype(np.uint64), mask.astype(np.uint64))
        assert listed(index.pairs()) == [[a, b] for a, b in allowed if shared[a, 0] != shared[b, 0]]
        index.remove(i)
        category[i], mask[i], shared[i] = 1, -1, -1 - i
        assert index.insert(boxes[i], activity=activity[i], skip_sharing=shared[i]).tolist() == [i]
    between = cl.find_pairs_between(boxes[:40], boxes, "bvh", skip_sharing=(shared[:40, 0], shared[:, 0]), **options)
    touching = ((boxes[:40, None, :2] <= boxes[:, 2:]) & (boxes[:, :2] <= boxes[:40, None, 2:])).all(axis=2)
    assert listed(between) == np.argwhere(touching & (shared[:40, :1] != shared[:, 0])).tolist()


@pytest.mark.parametrize("k", [1, 5])
@pytest.mark.parametrize("kind", ["coincident", "nested", "nested, the largest first", "shifted"])
def test_the_nearest_of_boxes_that_all_tie(kind, k):
    for n in (1_000, 10_000):
        growth = np.arange(n)[:: -1 if "largest" in kind else 1, None] / n
        boxes = pile(n, 0) + growth * {"coincident": 0, "shifted": [-1e-3] * 4}.get(kind, [-1, -1, 2, 2])
        points = np.random.default_rng(0).uniform(*((-5, 5) if kind == "coincident" else (0.1, 0.9)), (n, 2))
        index = cl.make_index(boxes)
        assert (index.nearest(points, k).ids == np.arange(k)).all()
        assert work(index) < 400 * n


def test_all_boxes_in_the_order_of_their_distance():
    x = np.random.default_rng(0).integers(5000, size=20_000).astype(float)
    found = cl.make_index(np.column_stack([x, x]), activity=np.arange(len(x)) % 2).nearest([[-1]], len(x) + 1)
    assert found.ids[0].tolist() == [*np.argsort(x, kind="stable"), -1]
    assert found.distances[0].tolist() == [*np.sort(x + 1), np.inf]
