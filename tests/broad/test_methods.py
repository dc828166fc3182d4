"""What is particular to each method, judged by its counts and its arrays."""

from pathlib import Path

import numpy as np
import pytest
from bench.hard_scenes import HARD_SCENES
from broad_oracle import awkward_boxes, listed, true_pairs

import collisionlab as cl
from collisionlab.broad.sorting import sorted_order
from collisionlab.formats import load_scene
from collisionlab.scenes import GENERATORS

BRICK_MAP = Path(__file__).parents[3] / "shared/samples/brick_map/collisions.tmx"


def work(index):
    index.pairs()
    return index.stats


def tiles(columns, rows, size=8.0, offset=0.0):
    low = np.argwhere(np.ones((columns, rows))) * size + offset
    return np.hstack([low, low + size])


def tile_neighbours(boxes, size):
    row_at = {(x, y): row for row, (x, y) in enumerate((boxes[:, :2] // size).astype(int).tolist())}
    steps = [(1, -1), (1, 0), (1, 1), (0, 1)]
    near = ((i, row_at.get((x + dx, y + dy))) for (x, y), i in row_at.items() for dx, dy in steps)
    return sorted(sorted(pair) for pair in near if pair[1] is not None)


@pytest.mark.skipif(not BRICK_MAP.exists(), reason="the original brick map is not part of the project")
def test_the_original_brick_map():
    boxes = load_scene(BRICK_MAP, "bricks").boxes
    expected = tile_neighbours(boxes, 8)
    assert len(expected) == 58_522
    for method in cl.METHODS:
        assert listed(cl.find_pairs(boxes, method)) == expected
    assert work(cl.make_index(boxes, "sweep", naive=True, activity=1)).box_tests == 2_322_644
    assert len(cl.make_index(boxes, "quadtree", tile_size=8).straddlers()) == 0
    assert len(cl.make_index(boxes, "quadtree").straddlers()) > 4000


@pytest.mark.parametrize(
    ("generator", "dim"),
    [*((name, 2) for name in GENERATORS if name != "deforming_mesh"), ("clustered", 3), ("mixed_sizes", 3)],
)
def test_scenes_large_enough_for_many_batches(generator, dim):
    boxes = GENERATORS[generator](6_000, dim=dim, seed=3).boxes
    order = np.argsort(boxes[:, 0])
    expected = []
    for place, i in enumerate(order):
        later = order[place + 1 : np.searchsorted(boxes[:, 0], boxes[i, dim], "right", order)]
        hit = ((boxes[later, :dim] <= boxes[i, dim:]) & (boxes[i, :dim] <= boxes[later, dim:])).all(axis=1)
        expected += [sorted([int(i), j]) for j in later[hit].tolist()]
    for method in cl.METHODS.keys() - {"brute"}:
        assert listed(cl.find_pairs(boxes, method)) == sorted(expected)


@pytest.mark.parametrize("method", ["quadtree", "grid", "bvh", "bands", "dynamic_tree"])
def test_a_frames_work_ignores_idle_objects(method):
    costs = []
    for side in (50, 160):
        boxes = tiles(side, side)
        index = cl.make_index(boxes, method, activity=np.minimum(np.arange(len(boxes)), 1))
        index.pairs()
        index.move([0, 7], [(99, 99, 107, 107), (100, 100, 101, 101)])
        stats = work(index)
        costs.append(stats.box_tests + stats.node_visits + stats.refits)
    assert costs[1] < 2.5 * costs[0] < 1000


@pytest.mark.parametrize("method", ["auto", "grid", "bvh", "bands", "dynamic_tree"])
@pytest.mark.parametrize("kind", ["outlier", "giant", "points", "far clusters", "column"])
def test_odd_scenes_do_not_make_the_work_quadratic(method, kind):
    rng = np.random.default_rng(0)
    low, size = rng.random((20_000, 2)) * 300, np.ones((20_000, 2))
    if kind == "outlier":
        low[::500] = 1e100 * rng.random((40, 2))
    elif kind == "giant":
        low[:3], size[:3] = -1e12, 2e12
    elif kind == "points":
        size[:] = 0
    elif kind == "far clusters":
        low += rng.random((5, 2))[rng.integers(5, size=20_000)] * 1e9
    else:
        low *= [0.001, 300]
    assert work(cl.make_index(np.hstack([low, low + size]), method)).box_tests < 40 * 20_000


def test_sorted_order_is_stable():
    values = np.random.default_rng(0).choice([-1.5 - 1e-15, -1.5, -5e-324, -0.0, 0.0, 2.0, 2.0 + 1e-15, 7.0], 5000)
    assert np.array_equal(sorted_order(values), np.argsort(values, kind="stable"))


def test_sweep_picks_the_long_axis_and_naive_does_not():
    column = tiles(1, 300)
    assert work(cl.make_index(column, "sweep")).box_tests == 299
    assert work(cl.make_index(column, "sweep", naive=True)).box_tests == 300 * 299 // 2
    assert work(cl.make_index(column, "sweep", textbook=True)).box_tests == 300 * 299 // 2 + 299


def test_sweep_changes_its_axis_when_the_scene_turns():
    index = cl.make_index(tiles(300, 1), "sweep")
    index.pairs()
    for _ in range(2):
        index.move(range(300), tiles(1, 300))
        tests = work(index).box_tests
    assert tests == 299


def test_sweep_swaps_once_per_inversion_and_sorts_anew_after_a_teleport():
    rng = np.random.default_rng(0)
    low = np.arange(500.0)
    index = cl.make_index(np.column_stack([low, low]), "sweep")
    index.pairs()
    low += rng.normal(size=500)
    index.move(range(500), np.column_stack([low, low]))
    stats = work(index)
    assert (stats.swaps, stats.rebuilds) == (np.triu(low[:, None] > low).sum(), 0)
    index.move(rng.permutation(500), np.column_stack([low, low]))
    stats = work(index)
    assert stats.rebuilds == 1
    assert stats.swaps < 10 * 500


def valid_quadtree_nodes(index):
    """The number of nodes, after a check that each object lies inside its node and each node inside its parent."""
    seen = index.structure()
    (tree,), dim = seen.layouts, seen.boxes.shape[1] // 2
    assert len(tree.ids) == len(index)
    for outer, inner in (
        (tree.bounds[tree.homes], seen.boxes[tree.ids]),
        (tree.boxes[tree.parent[1:]], tree.boxes[1:]),
    ):
        assert (outer[:, :dim] <= inner[:, :dim]).all() and (inner[:, dim:] <= outer[:, dim:]).all()
    return len(tree.nodes)


@pytest.mark.parametrize("loose", [False, True])
@pytest.mark.parametrize("dim", [1, 2, 3])
def test_quadtree_keeps_empty_nodes_until_compacted(dim, loose):
    rng = np.random.default_rng(dim)
    boxes = awkward_boxes(rng, 400, dim, 0)
    index = cl.make_index(boxes, "quadtree", capacity=3, loose=loose)
    assert work(index).splits > 5
    used = valid_quadtree_nodes(index)
    index.remove(range(8, 400))
    index.pairs()
    assert valid_quadtree_nodes(index) == used
    index.compact()
    assert valid_quadtree_nodes(index) < used
    assert listed(index.pairs()) == true_pairs(boxes[:8])


def test_quadtree_splits_only_above_its_capacity():
    assert work(cl.make_index(tiles(5, 5), "quadtree")).splits == 0
    assert work(cl.make_index(tiles(13, 2), "quadtree")).splits == 1


def test_compact_shrinks_the_root_after_a_runaway_returns():
    boxes = tiles(40, 40)
    index = cl.make_index(boxes, "quadtree")
    fresh = work(index).box_tests
    for box in ([1e9] * 4, boxes[0]):
        index.move(0, box)
        index.pairs()
    assert index.stats.box_tests > 10 * fresh
    index.compact()
    assert work(index).box_tests == fresh


@pytest.mark.parametrize(("columns", "rows", "offset"), [(50, 50, 0), (37, 91, -40), (45, 45, 3.5)])
def test_straddlers_and_their_two_cures(columns, rows, offset):
    boxes = tiles(columns, rows, offset=offset)
    plain, aligned, loose = (
        len(cl.make_index(boxes, "quadtree", **options).straddlers())
        for options in ({}, {"tile_size": 8}, {"loose": True})
    )
    assert (aligned, loose) == (0, 0)
    assert plain > 300


def test_aligned_splits_survive_growth_and_stop_at_one_tile():
    index = cl.make_index(tiles(20, 20) * [1, 2, 1, 2], "quadtree", tile_size=(8, 16), capacity=1)
    index.pairs()
    index.insert([(-808, 1600, -800, 1616), (0, 0, 8, 16)])
    assert len(index.straddlers()) == 0


def test_bvh_refits_small_moves_and_rebuilds_when_it_pays():
    scene = GENERATORS["uniform"](2000, frames=200, speed=0.2)
    index = scene.make_index("bvh")
    fresh, frames = work(index), []
    for k in range(1, 200):
        scene.change(k).apply(index)
        frames.append(work(index))
    assert frames[0].refits > frames[0].rebuilds == 0
    assert 2 < sum(stats.rebuilds for stats in frames) < 60
    assert max(stats.box_tests for stats in frames) < 1.5 * fresh.box_tests
    index.move(np.random.default_rng(0).permutation(2000), scene.boxes)
    assert work(index).rebuilds == 1


def test_bands_grow_taller_for_a_few_giants():
    low = np.random.default_rng(0).uniform(0, 3000, (4000, 2))
    boxes = np.hstack([low, low + np.where(np.arange(4000) % 100, 1, 200)[:, None]])
    index = cl.make_index(boxes, "bands")
    assert listed(index.pairs()) == true_pairs(boxes)
    assert len(index.structure().layouts[0].entries) < 1.3 * len(
        boxes
    )  # bands four small boxes tall would need 1.75 entries a box


@pytest.mark.parametrize("count", [2, 143, 144, 300])
def test_a_small_pile_is_whole_whether_or_not_it_fits_the_first_buffer(count):
    boxes = np.tile([0.0, 0, 1, 1], (count, 1))  # The pairs of 143 boxes just fit.
    assert listed(cl.find_pairs(boxes)) == true_pairs(boxes)


@pytest.mark.parametrize("make", HARD_SCENES)
def test_auto_has_no_cliff(make):
    for n in (30_000, 90_000):
        boxes = make(n)
        index = cl.make_index(boxes)
        pairs = index.pairs()
        assert index.stats.box_tests + index.stats.node_visits < 100 * n
    assert listed(pairs) == listed(cl.find_pairs(boxes, "bvh", build="median"))
    small = make(3000)
    assert listed(cl.find_pairs(small)) == true_pairs(small)


def test_auto_leaves_bands_that_do_not_suit_the_queries():
    level = np.vstack([tiles(150, 150, 1.0), [-9000, 0, -8999, 1]])
    k = np.arange(3000.0)
    standing = np.column_stack([-2 - 2 * k, 0 * k - 1e6, -1 - 2 * k, 0 * k + 1e6])  # in a gap, and in every band
    boxes = np.vstack([level, standing, [5.5, 5.5, 5.6, 5.6]])
    index = cl.make_index(boxes, activity=1 * (np.arange(len(boxes)) < len(level)))
    index.remove(0)
    assert index.pairs().tolist() == [[5 * 150 + 5, len(boxes) - 1]]
    assert index.name == "bvh"
    index.move(1, boxes[-1])
    assert listed(index.pairs()) == [[1, len(boxes) - 1], [5 * 150 + 5, len(boxes) - 1]]


def test_auto_keeps_the_bands_for_the_generators():
    for name in GENERATORS.keys() - {"deforming_mesh"}:
        index = GENERATORS[name](20_000).make_index()
        index.pairs()
        assert index.name == "bands"


@pytest.mark.parametrize("method", ["bvh", "dynamic_tree"])
@pytest.mark.parametrize("dim", [1, 2, 3])
def test_every_node_of_a_hierarchy_holds_what_is_below_it(method, dim):
    rng = np.random.default_rng(dim)
    for options in [{"build": build, "fanout": 3, "leaf_size": 2} for build in ("morton", "median", "sah")]:
        index = cl.make_index(awkward_boxes(rng, 200, dim, 0), method, **(options if method == "bvh" else {}))
        index.pairs()
        index.remove(range(0, 200, 3))
        index.move(range(1, 200, 3), awkward_boxes(rng, 67, dim, 0))
        seen = index.structure()
        (tree,) = seen.layouts
        assert sorted(tree.ids) == [i for i in range(200) if i % 3]
        below = tree.nodes[tree.nodes != tree.root]
        for outer, inner in ((tree.homes, seen.boxes[tree.ids]), (tree.parent[below], tree.boxes[below])):
            assert (tree.boxes[outer, :dim] <= inner[:, :dim]).all() and (
                inner[:, dim:] <= tree.boxes[outer, dim:]
            ).all()
        with pytest.raises(ValueError, match="read-only"):
            tree.boxes[0] = 0


def test_the_surface_area_heuristic_builds_the_cheapest_tree():
    boxes = GENERATORS["mixed_sizes"](2000).boxes
    trees = (cl.make_index(boxes, "bvh", fanout=2, leaf_size=1, build=build) for build in ("sah", "median", "morton"))
    sah, *others = (tree.structure().layouts[0].sah_cost for tree in trees)
    assert sah < 0.9 * min(others)
    four = [(0, 0, 1, 1), (1, 0, 2, 1), (8, 0, 9, 1), (8, 0, 9, 1)]  # half perimeters: 10 at the root, then 3 and 2
    assert cl.make_index(four, "bvh", fanout=2, leaf_size=2).structure().layouts[0].sah_cost == pytest.approx(3.0)


def test_rotations_mend_sorted_insertion():
    row = tiles(512, 1)
    wrecked, mended = (cl.make_index(row, "dynamic_tree", rotations=on).structure().layouts[0] for on in (False, True))
    assert wrecked.depth.max() > 100 and mended.depth.max() < 20
    assert mended.sah_cost < wrecked.sah_cost / 5


@pytest.mark.parametrize("method", ["bvh", "bands"])
@pytest.mark.parametrize("dim", [1, 2, 3])
def test_without_simd_the_rows_and_counts_are_the_same(method, dim):
    boxes, activity = GENERATORS["clustered"](3000, dim=dim).boxes, np.arange(3000) % 5 == 0
    with_simd, without = (cl.make_index(boxes, method, activity=1 * activity, simd=on) for on in (True, False))
    assert np.array_equal(with_simd.pairs(), without.pairs())
    assert with_simd.stats == without.stats


@pytest.mark.parametrize("method", cl.METHODS)
def test_update_does_early_what_the_search_would_do(method):
    scene = GENERATORS["uniform"](300, moving_fraction=0.5, frames=3, speed=1)
    early, late = scene.make_index(method), scene.make_index(method)
    for k in (1, 2):
        for index in (early, late):
            scene.change(k).apply(index)
        early.update()
        assert early.stats.box_tests == 0 and early.stats.rebuilds == work(late).rebuilds
        assert work(early) == late.stats
