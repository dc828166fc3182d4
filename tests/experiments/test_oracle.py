"""The oracle against every pair tried in NumPy, and faults in what the methods share."""

import ast
from pathlib import Path

import numpy as np
import pytest
from user_methods import all_pairs

import collisionlab as cl
from collisionlab.broad.core.store import Store
from collisionlab.experiments import oracle
from collisionlab.experiments.checker.examples import hard_cases, random_example
from collisionlab.experiments.oracle import kdtree
from collisionlab.scenes import GENERATORS, Frame


def by_definition(frame, margin=0.0):
    dim = frame.boxes.shape[1] // 2
    activity, category, mask = (column.tolist() for column in frame[1:])
    return [
        [i, j]
        for i, j in all_pairs(frame.boxes + ([0] * dim + [margin] * dim)).tolist()
        if {activity[i], activity[j]} in ({0}, {0, 1}) and category[i] & mask[j] and category[j] & mask[i]
    ]


@pytest.mark.parametrize("dim", [1, 2, 3])
def test_it_finds_exactly_the_pairs_of_the_definition(dim):
    rng, finder = np.random.default_rng(dim), oracle.PairFinder()
    examples = [
        *hard_cases(dim).values(),
        *(random_example(rng, dim, 2) for _ in range(40)),
    ]
    for scene in [example.scene() for example in examples]:
        for frame in map(scene.frame, range(scene.n_frames)):
            for margin in (0.0, 0.3):
                assert [list(divmod(key, 2**32)) for key in finder.keys(frame, margin)] == by_definition(frame, margin)


@pytest.mark.parametrize("name", GENERATORS)
def test_frames_of_every_generator(name):
    scene = GENERATORS[name](500, frames=2)
    assert oracle.true_pairs(scene.frame(1)).tolist() == by_definition(scene.frame(1))


def test_every_size_around_a_full_tree():
    for n in range(70):
        assert oracle.true_pairs(Frame.of(np.ones((n, 2)))).tolist() == all_pairs(np.ones((n, 2))).tolist()


def hard_scenes(n):
    rng, k = np.random.default_rng(0), 2.0 * np.arange(n // 2)
    lying = np.column_stack([rng.random(n // 2) * 1e5, k, np.full(n // 2, 1e6), k + 1])
    low = rng.random((n, 2)) * 3 * n**0.5
    even, far = np.hstack([low, low + 1]), 10 ** rng.uniform(0, 15, (n, 2))
    yield np.vstack([lying, lying[:, [1, 0, 3, 2]] + 2e6])
    yield even + 1e9 * (np.arange(n) < n // 20)[:, None]
    yield np.vstack([even, even * 1e-6])
    yield np.hstack([far, far * 1.001])


@pytest.mark.parametrize("boxes", [*hard_scenes(2000)], ids=["slivers", "outliers", "a knot", "15 decades"])
def test_on_hard_scenes_a_box_reaches_few_leaves(boxes):
    tree = kdtree.build(boxes, np.arange(len(boxes)))
    sizes = np.diff(tree.spans).ravel()
    leaves = tree.bounds[(sizes > 0) & (sizes <= kdtree.LEAF_SIZE)]
    reached = ((boxes[:, None, :2] <= leaves[:, 2:]) & (leaves[:, :2] <= boxes[:, None, 2:])).all(axis=2)
    assert reached.sum() < 3 * len(boxes)


def test_too_many_pairs_are_refused():
    with pytest.raises(MemoryError, match="more than 44 pairs"):
        oracle.PairFinder().keys(Frame.of(np.zeros((10, 4))), max_pairs=44)


def test_it_imports_nothing_of_the_package_but_the_compiler_settings():
    nodes = [node for module in (oracle, kdtree) for node in ast.walk(ast.parse(Path(module.__file__).read_text()))]
    assert {node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.level} == {"kdtree", "kernels"}


def test_a_fault_in_the_store_that_all_methods_share_is_wrong(monkeypatch):
    monkeypatch.setattr(Store, "move", lambda *_: None)
    results = cl.measure(n=100, seeds=1, repeats=1, frames=2, speed=3, budget=None)
    assert set(zip(results.phase, results.status, strict=True)) == {("scratch", "ok"), ("frame", "wrong")}
