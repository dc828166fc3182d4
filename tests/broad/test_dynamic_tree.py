"""The dynamic tree keeps its candidates, and only a leaf that left its fat box searches."""

import numpy as np
import pytest
from broad_oracle import listed, true_pairs

import collisionlab as cl
from collisionlab.broad.core.steps import Step
from collisionlab.scenes import uniform


def fat_boxes(boxes):
    return boxes + 0.25 * np.tile(boxes[:, 2:] - boxes[:, :2], 2) * [-1, -1, 1, 1]


def test_moves_inside_the_fat_boxes_cost_one_test_per_candidate():
    rng, boxes = np.random.default_rng(0), uniform(500).boxes
    index, candidates = cl.make_index(boxes, "dynamic_tree"), true_pairs(fat_boxes(boxes))
    before = listed(index.pairs())
    moved = boxes + np.tile(rng.uniform(-0.2, 0.2, (500, 2)) * (boxes[:, 2:] - boxes[:, :2]), 2)
    index.move(range(500), moved)
    assert before != listed(index.pairs()) == true_pairs(moved)
    assert (index.stats.insertions, index.stats.node_visits, index.stats.box_tests) == (0, 0, len(candidates))
    assert listed(index.structure().layouts[0].candidates) == candidates


@pytest.mark.parametrize("query_first", [False, True])
def test_only_the_leaves_that_escaped_search(query_first):
    boxes, activity = uniform(500).boxes.copy(), np.arange(500) % 2
    index = cl.make_index(boxes, "dynamic_tree", activity=activity)
    index.pairs()
    boxes[:4] = boxes[100]  # Two of them are active and two are passive.
    index.move(range(500), boxes)
    if query_first:
        index.query(boxes[0])
    seen = index.structure(steps=10_000)
    assert listed(seen.pairs) == true_pairs(boxes, activity)
    assert set(seen.log.of(Step.SEARCH)[:, 0]) == set(seen.log.of(Step.VISIT)[:, 0]) == {0, 1, 2, 3}
    candidates = true_pairs(fat_boxes(boxes), activity)
    assert listed(seen.log.of(Step.TEST)) == candidates
    assert listed(np.sort(seen.log.of(Step.CANDIDATE))) == [pair for pair in candidates if pair[0] < 4]


def test_too_many_candidates_are_not_kept_until_the_crowd_has_left():
    spread = uniform(400).boxes
    low = np.argwhere(np.ones((20, 20))) * 1.5
    crowd = np.hstack([low, low + 1])
    index = cl.make_index(crowd, "dynamic_tree", fat=100, max_pairs=5_000)
    for boxes, kept in ((crowd, False), (spread + 1e4 * np.arange(400)[:, None] // 2, True), (crowd, False)):
        index.move(range(400), boxes)
        assert listed(index.pairs()) == true_pairs(boxes)
        index.pairs()
        assert (index.stats.node_visits == 0) == kept
