"""Hierarchies and their descent, against a test of every pair of parts."""

import numpy as np
import pytest
from random_shapes import random_shape, random_turn

from collisionlab.boxes import boxes_overlap
from collisionlab.narrow import Circle, Mesh, Polygon, Polyline, intersects
from collisionlab.narrow.intersection import Outcome
from collisionlab.narrow.trace import exact_tests, height, level, nested, node_corners, part_boxes, trace


def random_pairs(dim):
    rng = np.random.default_rng(dim)
    for trial in range(120):
        turns = [random_turn(rng, dim) if trial % 2 else None for _ in "ab"]
        yield [random_shape(rng, dim).placed(rng.integers(-3, 4, dim), turn) for turn in turns]


def test_every_size_of_tree_holds_each_part_once_and_nests_its_boxes():
    rng = np.random.default_rng(0)
    for count in range(1, 101):
        vertices = rng.integers(0, 5, (3 * count, 3))
        mesh = Mesh(vertices, np.arange(3 * count).reshape(-1, 3))
        triangles = vertices.reshape(-1, 3, 3)
        expected = np.hstack([triangles.min(axis=1), triangles.max(axis=1)])
        assert sorted(mesh.geometry.nodes[level(mesh, height(mesh))].tolist()) == sorted(expected.tolist())
        for depth in range(height(mesh) + 2):
            corners = node_corners(mesh, level(mesh, depth))
            assert len(corners) == min(2**depth, count)
            low, high = corners[:, None, 0], corners[:, None, 7]
            assert ((low <= expected[:, :3]) & (expected[:, 3:] <= high)).all(axis=2).any(axis=0).all()


def test_a_shuffled_mesh_is_split_into_separate_boxes():
    starts = np.random.default_rng(0).permutation(100)[:, None, None] * (0, 2, 0)
    mesh = Mesh((starts + np.eye(3)).reshape(-1, 3), np.arange(300).reshape(-1, 3))
    for depth in range(8):
        boxes = mesh.geometry.nodes[level(mesh, depth)]
        assert boxes_overlap(boxes[:, None], boxes).sum() == len(boxes)


@pytest.mark.parametrize("dim", [2, 3])
def test_descent_and_a_broad_phase_over_parts_find_every_touching_pair(dim):
    for a, b in random_pairs(dim):
        near = boxes_overlap(part_boxes(a)[:, None], part_boxes(b))
        touching = exact_tests(a, b, np.argwhere(np.ones_like(near))).reshape(near.shape)
        assert near[touching].all()
        assert (trace(a, b).outcomes == Outcome.PARTS_TOUCH).sum() == touching.sum()
        assert intersects(a, b) == (touching.any() or nested(a, b))


@pytest.mark.parametrize("dim", [2, 3])
def test_a_coarse_answer_never_misses_and_sharpens_with_depth(dim):
    false_hits = 0
    for a, b in random_pairs(dim):
        answers = [intersects(a, b, depth) for depth in range(max(height(a), height(b)) + 2)]
        assert answers == sorted(answers, reverse=True)
        assert answers[-1] == intersects(a, b) == intersects(a, b, 10**30)
        false_hits += answers[0] and not answers[-1]
        log = trace(a, b, 2)
        logged_hit = np.isin(log.outcomes, [Outcome.COARSE_HIT, Outcome.PARTS_TOUCH]).any()
        assert log.hit == intersects(a, b, 2) == (logged_hit or nested(a, b))
        assert np.isin(log.frontier[:, 0], level(a, 2)).all() and np.isin(log.frontier[:, 1], level(b, 2)).all()
    assert false_hits > 5


@pytest.mark.parametrize("dim", [2, 3])
def test_the_frontier_is_every_pair_of_boxes_of_that_level_that_overlap(dim):
    rng, sizes = np.random.default_rng(dim), set()
    for _ in range(60):
        a, b = (Polyline(rng.integers(-2, 3, (17, dim)).cumsum(axis=0)) for _ in "ab")
        # Level 2 cuts a chain of 16 segments into quarters, which are the nodes 4 to 7.
        quarters = [np.array([shape.points[k : k + 5] for k in (0, 4, 8, 12)]) for shape in (a, b)]
        boxes_a, boxes_b = (np.hstack([points.min(axis=1), points.max(axis=1)]) for points in quarters)
        expected = 4 + np.argwhere(boxes_overlap(boxes_a[:, None], boxes_b))
        log = trace(a, b, 2)
        assert sorted(log.frontier.tolist()) == expected.tolist()
        assert log.hit == intersects(a, b, 2) == (len(expected) > 0)
        sizes.add(len(expected))
    assert 0 in sizes and max(sizes) > 4


def test_depth_zero_compares_one_box_a_shape():
    a, b = Circle((0, 0), 1), Circle((1.9, 1.9), 1)
    assert [intersects(a, b, depth) for depth in (0, 1)] == [True, False]
    assert (trace(a, b, 0).box_tests, trace(a, b, 0).exact_tests, trace(a, b).exact_tests) == (1, 0, 1)


def test_descent_does_little_work_on_large_outlines():
    angles = np.linspace(0, 2 * np.pi, 4096, endpoint=False)
    ring = Polygon(np.column_stack([np.cos(angles), np.sin(angles)]))
    other = ring.placed((1, 0.5), 0.3)
    whole, short = trace(ring, other), trace(ring, other, stop_at_hit=True)
    assert short.box_tests < whole.box_tests < 1000 and 2 <= whole.exact_tests < 20
    assert np.array_equal(short.nodes, whole.nodes[: short.box_tests])
    assert short.outcomes[-1] == Outcome.PARTS_TOUCH
    assert whole.nodes[0].tolist() == [1, 1] and 2**12 <= whole.nodes.max() < 2**13
    assert whole.box_tests == 1 + 2 * (whole.outcomes == Outcome.SPLIT).sum()


def test_node_boxes_turn_with_the_shape():
    shape = Polyline([(0, 0), (2, 1)]).placed((5, 0), np.pi / 2)
    assert node_corners(shape, level(shape, 0)).tolist() == [[[5, 0], [5, 2], [4, 2], [4, 0]]]
