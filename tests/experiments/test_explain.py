"""`explain` agrees with an oracle, and its account of the structure agrees with the log."""

import itertools

import numpy as np
import pytest

import collisionlab as cl
from collisionlab.experiments.advice.explain import explain

SETTINGS = [(name, {}) for name in cl.METHODS] + [
    ("sweep", {"naive": True}),
    ("sweep", {"textbook": True}),
    ("quadtree", {"capacity": 1}),
    ("quadtree", {"capacity": 1, "loose": True}),
    ("grid", {"cell_size": 0.4}),
    ("bvh", {"fanout": 2, "leaf_size": 2}),
]
KEPT_APART = (
    "skips a whole node",
    "ends before",
    "does not touch",
    "no cell",
    "are apart",
    "misses",
    "different ones",
    "on none",
    "Only act",
)


def random_boxes(rng, n, dim):
    low = rng.integers(-12, 12, (n, dim)) * 3.0 / dim
    return np.hstack([low, low + rng.integers(0, 7, (n, dim))])


def cause_of(i, j, boxes, activity, category, mask, margin):
    dim = boxes.shape[1] // 2
    gap = max(max(boxes[i, k] - boxes[j, dim + k], boxes[j, k] - boxes[i, dim + k]) for k in range(dim))
    if 2 in (activity[i], activity[j]):
        return "inactive"
    if activity[i] == activity[j] == 1:
        return "passive"
    if not (category[i] & mask[j] and category[j] & mask[i]):
        return "mask"
    return "gap" if gap > margin else "margin" if gap > 0 else "overlap"


@pytest.mark.parametrize("dim", [1, 2, 3])
@pytest.mark.parametrize(("method", "options"), SETTINGS)
def test_every_pair_of_a_scene_that_has_changed(method, options, dim):
    rng, n, margin = np.random.default_rng(dim), 16, 1.5 * (dim != 3)
    boxes, activity = random_boxes(rng, n, dim), rng.choice(3, n, p=[0.55, 0.35, 0.1])
    category, mask = rng.choice([1, 2], n), rng.choice([1, 3, 3, 3], n)
    index = cl.make_index(boxes, method, activity=activity, category=category, mask=mask, margin=margin, **options)
    index.pairs()
    boxes[:4], activity[4] = random_boxes(rng, 4, dim), cl.Activity.PASSIVE
    index.move(range(4), boxes[:4])
    index.set_activity(4, activity[4])
    tests = 0
    for i, j in itertools.combinations(range(n), 2):
        why = explain(index, *((i, j) if (i + j) % 2 else (j, i)))
        cause = cause_of(i, j, boxes, activity, category, mask, margin)
        assert (why.cause, why.reported) == (cause, cause in ("overlap", "margin"))
        assert why.box_tests or not why.reported
        if cause != "inactive":
            apart = any(words in str(why) for words in KEPT_APART) and "They were tested because" not in str(why)
            assert apart == (why.box_tests == 0), why
        tests += why.box_tests
    struck_off = method in ("bvh", "bands")  # their static partition still spends tests on objects that left it
    assert tests == index.stats.box_tests or (struck_off and tests < index.stats.box_tests)


def test_the_words_name_the_axis_the_margin_and_the_mask():
    boxes = [[0, 0, 1, 1], [0, 3, 1, 4], [1, 0, 2, 1]]
    index = cl.make_index(boxes, "brute", margin=2, category=[1, 1, 4], mask=[3, 7, 7])
    assert "gap of 2 on y, which the margin of 2 bridges" in str(explain(index, 0, 1))
    masked = explain(index, 0, 2, names=("<b>$hero", "wall"))
    assert "The mask of <b>$hero (0x3) shares no bit with the category of wall (0x4)." in masked.sentences
    assert masked.gaps.tolist() == [0, -1]


def test_the_region_is_the_quadrant_that_was_never_entered():
    why = explain(cl.make_index([[0, 0, 1, 1], [7, 7, 8, 8]], "quadtree", capacity=1), 0, 1)
    assert (why.box_tests, why.regions.tolist()) == (0, [[4, 4, 8, 8]])


def test_a_log_too_long_to_read_is_admitted():
    why = explain(cl.make_index(np.arange(8000.0).reshape(-1, 2), "brute"), 3998, 3999)
    assert (why.box_tests, why.cause) == (None, "gap")
    assert "7,998,000 steps" in str(why)


def test_bad_arguments_are_named():
    index = cl.make_index([[0, 1], [2, 3], [4, 5]])
    index.remove(2)
    with pytest.raises(KeyError, match="no object has id 2"):
        explain(index, 0, 2)
    with pytest.raises(ValueError, match="both ids are 1"):
        explain(index, 1, 1)
    with pytest.raises(TypeError, match="make_index"):
        explain([[0, 1]], 0, 1)
