"""The pictures of the quadtree, the grid and the hierarchy say what the structures do."""

import json
import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from controls import exercise

import collisionlab as cl
from collisionlab.broad.dynamic_tree import DynamicTree
from collisionlab.chapters.box_hierarchies import builds, hierarchy
from collisionlab.chapters.common import trees
from collisionlab.chapters.common.tree_editing import tree_of
from collisionlab.chapters.quadtree_splits import grid, quadtree
from collisionlab.paths import data_path
from collisionlab.scenes.generators import uniform
from collisionlab.views.view import View

NOTEBOOKS = sorted(Path(__file__).parents[2].glob("notebooks/0[34]_*.ipynb"))
AWKWARD = {
    "one box": [[0, 0, 1, 2]],
    "equal": [[1, 1, 2, 2]] * 6,
    "one point": [[3, 3, 3, 3]] * 6,
    "on a line": [[k, 0, k + 1, 0] for k in range(7)],
    "nested and far away": [[-1e7 - k, 1e7 - k, -1e7 + k, 1e7 + k] for k in range(1, 11)],
}


def cells_of(chapter, *markers):
    """Run the imports of a notebook, and its cells that hold these texts. Returns a function that runs more."""
    notebook = json.loads(NOTEBOOKS[chapter - 3].read_text())
    cells, names = ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"], {}

    def run(*markers):
        for marker in markers:
            exec(next(cell for cell in cells if marker in cell), names)
        return names

    run("import collisionlab", *markers)
    return run


def scattered(seed, n=9):
    rng = np.random.default_rng(seed)
    low = rng.integers(-8, 8, (n, 2))
    return np.hstack([low, low + rng.integers(1, 5, (n, 2))]).astype(float)


def touch(a, b):
    return bool((a[:2] <= b[2:]).all() and (b[:2] <= a[2:]).all())


def true_pairs(boxes):
    return {(i, j) for i, j in combinations(range(len(boxes)), 2) if touch(boxes[i], boxes[j])}


def drag(view, handle, item, by, gesture=None):
    fields = {"item": item, "sides": [1] * 4, "start": [0, 0], "by": by, "pixel": 0.01}
    view.receive({"type": "drag", "handle": handle, "gesture": gesture or object(), "drag": fields})


def drawn(view, panel):
    """The items that can be pointed at, as (points, keys)."""
    marks = [mark for mark in view.axes[panel].all_marks() if mark.keys is not None]
    return [(at, set(np.ravel(k))) for m in marks for at, k in zip(m.points.reshape(len(m), -1), m.keys, strict=True)]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("n", "capacity", "max_depth"), [(9, 1, 5), (9, 2, 0), (400, 3, 8)])
def test_the_replayed_log_ends_in_the_real_tree(seed, n, capacity, max_depth):
    boxes = scattered(seed, n)
    growth = quadtree.Growth(boxes, capacity, max_depth)
    home, split, straddlers = growth.after(len(growth.rows))
    assert home.tolist() == growth.tree.home.tolist()
    assert 1 + 4 * len(split) == len(growth.tree.boxes)
    index = cl.make_index(boxes, "quadtree", capacity=capacity, max_depth=max_depth)
    assert straddlers.tolist() == index.straddlers().tolist()


@pytest.mark.parametrize("seed", range(2))
def test_a_box_that_waits_to_be_handed_down_is_no_straddler(seed):
    boxes = scattered(seed)
    growth = quadtree.Growth(boxes, 2, 4)
    for count in range(len(growth.rows) + 1):
        home, split, straddlers = growth.after(count)
        middles = (growth.tree.boxes[home, :2] + growth.tree.boxes[home, 2:]) / 2
        cut = ((boxes[:, :2] < middles) & (middles < boxes[:, 2:])).any(axis=1)
        assert straddlers.tolist() == np.flatnonzero(cut & np.isin(home, split)).tolist()


@pytest.mark.parametrize("n", [9, 600])
@pytest.mark.parametrize("chapter", [quadtree, hierarchy])
def test_a_search_follows_the_dragged_query_and_boxes(chapter, n):
    view = chapter.query_view(scattered(1, n), [-2, -2, 2, 2])
    (query,) = (handle for handle in view.handles if not handle.actions)
    on_query, step = view.handles.index(query), view.controls[-1]
    for handle, item, by in [
        (on_query, 0, [-5, 0]),
        (1 - on_query, 3, [30, 1]),
        (on_query, 0, [9, 2]),
        (1 - on_query, 5, [1, 4]),
    ]:
        drag(view, handle, item, by)
        found = view.table().query("`touches the query`")["box"]
        assert sorted(found) == [i for i, box in enumerate(view.boxes) if touch(box, query.value)]
        assert step.value == view.counters["node visits"] + view.counters["box tests"] + 1 == step.max
    assert view.boxes[3, 0] == scattered(1, n)[3, 0] + 30 and query.value[0] == 2


def test_a_quadtree_splits_under_a_dragged_box():
    boxes = [[0, 0, 1, 1], [2, 2, 3, 3], [15, 15, 16, 16], [12, 1, 13, 2]]
    fresh, living = quadtree.insertion_view(boxes, 2), quadtree.query_view(boxes, capacity=2)
    for view, nodes_after_return in ((fresh, 5), (living, 9)):
        for by, nodes in (([0, 0], 5), ([-7, 0], 9), ([7, 0], nodes_after_return)):
            drag(view, 0, 3, by)
            assert len(tree_of(view.result).boxes) == nodes


def test_the_drags_that_chapter_3_asks_for_do_what_it_says():
    names = cells_of(3, "growing =", "tiles =", "def all_pairs")()
    growing = names["growing"]
    drag(growing, 0, 5, [4, -8])
    before = tree_of(growing.result).homes[6]
    drag(growing, 0, 7, [7, -5])
    assert (tree_of(growing.result).parent == before).sum() == 4

    for box, by, straddlers in ((8, [1, 1], [0, 0, 0]), (6, [0, 0.5], [5, 1, 0])):
        cures = quadtree.cures_view(names["tiles"], tile_size=1, capacity=2)
        drag(cures, 0, box, by)
        assert [len(index.straddlers()) for index in cures.result.values()] == straddlers


def test_a_cell_that_measures_a_view_measures_what_is_on_the_screen(capsys):
    run = cells_of(3, "growing =")
    run()["growing"].inputs["capacity"].value = 9
    run("mine =")
    assert "box tests: 36" in capsys.readouterr().out

    run = cells_of(4, "levels =")
    drag(run()["levels"], 0, 0, [14, -13])
    wrecked = run("mine =")["mine"].stats.node_visits
    run()["levels"].inputs["rebuild"].click()
    assert run("mine =")["mine"].stats.node_visits < wrecked


@pytest.mark.parametrize(("chapter", "name"), [(3, "cures"), (4, "search")])
def test_a_levels_table_follows_its_dragged_tiles(chapter, name):
    run = cells_of(chapter)
    run()["level"] = cl.Scene([[x, y, x + 1, y + 1] for x in range(10) for y in range(8)], tile_size=(1, 1))
    view = run(f"{name} =")[name]
    drag(view, view.handles.index(view.inputs["boxes"]), 0, [-3, -3])
    assert (
        set(run("table =")["table"]["pairs"])
        == {len(true_pairs(view.boxes))}
        != {len(true_pairs(run()["level"].boxes))}
    )


def test_a_drag_refits_the_hierarchy_until_it_is_rebuilt():
    view = hierarchy.levels_view([[3 * k, 0, 3 * k + 1, 1] for k in range(4)])

    def halves():
        return view.table().query("parent == 0")[["xmin", "xmax"]].to_numpy().tolist()

    drag(view, 0, 0, [20, 0])
    assert halves() == [[3, 21], [6, 10]] and "refitted" in view.text
    view.inputs["rebuild"].click()
    assert halves() == [[3, 7], [9, 21]] and "freshly built" in view.text
    view.reset()
    assert halves() == [[0, 4], [6, 10]]


@pytest.mark.parametrize("make", [lambda boxes: quadtree.insertion_view(boxes, 1, 4), hierarchy.levels_view])
def test_a_box_is_linked_to_its_place_in_the_tree_and_to_nodes_that_hold_it(make):
    boxes = scattered(3)
    view = make(boxes)
    scene, diagram = drawn(view, 0), [keys for _, keys in drawn(view, 1)]
    for i, box in enumerate(boxes):
        path = next(keys for _, keys in scene if i in keys)
        nodes = [at for at, keys in scene if keys < path]
        assert path in diagram and all({key} in diagram for key in path - {i})
        assert nodes and all((at[:2] <= box[:2]).all() and (box[2:] <= at[2:]).all() for at in nodes)


@pytest.mark.parametrize(("seed", "size"), [(0, 1.0), (1, 3.0), (2, 4.0), (3, 0.7)])
def test_each_grid_test_is_drawn_in_a_cell_that_both_boxes_touch(seed, size):
    boxes = scattered(seed) - 3e6  # negative, and beyond where cell codes wrap round
    (layout,), rows = grid.tests_in_cells(boxes, size)
    tests, codes = rows[:, :2], rows[:, 2]
    cells = [layout.cells[layout.codes == code][0] for code in codes]
    assert all(touch(boxes[i], cell) and touch(boxes[j], cell) for (i, j), cell in zip(tests, cells, strict=True))
    assert {(min(pair), max(pair)) for pair in tests.tolist()} >= true_pairs(boxes) != set()


@pytest.mark.parametrize("name", ["morton", "median", "sah", "dynamic_tree"])
def test_the_nodes_of_each_depth_wrap_every_box_once(name):
    boxes = scattered(2, 13)
    tree = tree_of(builds.binary_trees(boxes)[name])
    above = tree.home
    for nodes in reversed(hierarchy.levels_of(tree)):
        above = np.where(np.isin(above, nodes), above, tree.parent[above])
        assert set(above) == set(nodes)
        for node in nodes:
            below = boxes[above == node]
            assert tree.boxes[node].tolist() == [*below[:, :2].min(axis=0), *below[:, 2:].max(axis=0)]


def test_what_the_chapter_says_of_the_builds_holds_on_its_level():
    level = cl.load_scene(data_path("brick_level.tmx"))
    for build, overlapping in (("morton", True), ("sah", False)):
        tree = tree_of(cl.make_index(level.boxes, "bvh", fanout=2, leaf_size=8, build=build))
        areas = (tree.boxes[:, 2:] - tree.boxes[:, :2]).prod(axis=1)
        shares = [areas[nodes].sum() / areas[tree.root] for nodes in hierarchy.levels_of(tree)]
        assert (np.median(shares) > 1) == overlapping


def test_only_a_box_that_leaves_its_fat_box_searches_and_finds_pairs_to_keep():
    view = builds.fat_view([[0, 0, 4, 4], [8, 0, 12, 4], [20, 0, 24, 4]], fat=0.25)
    for by, searches, kept, touching in ((0.5, 0, 0, 0), (1, 0, 0, 0), (3.5, 1, 1, 0), (4, 0, 1, 1)):
        drag(view, 0, 0, [by, 0], gesture="one")
        assert f"search the tree: {searches} of 3" in view.text
        assert (view.counters["kept pairs"], view.counters["touching pairs found"]) == (kept, touching)
    assert (view.counters["moves so far"], view.counters["moves that left the fat box"]) == (4, 1)


def test_edits_last_while_the_frames_play():
    scene = uniform(10, speed=0.04, frames=40)
    view = builds.fat_view(scene)
    drag(view, 0, 2, [1, 2])
    view.handles[0].add([3, 3])
    added, view.inputs["frame"].value = view.boxes[-1], 39
    assert view.boxes[2] == pytest.approx(scene.frame(39).boxes[2] + [1, 2, 1, 2])
    assert view.boxes[-1].tolist() == added.tolist()
    assert view.counters["touching pairs found"] == len(true_pairs(view.boxes))


def test_the_next_frame_costs_one_move_and_agrees_with_a_jump_to_it(monkeypatch):
    scene = uniform(10, speed=0.04, frames=40)
    stepped, jumped = builds.fat_view(scene), builds.fat_view(scene)
    jumped.inputs["frame"].value = 39
    jumped.inputs["frame"].value = 30
    moves, move = [], DynamicTree.move
    monkeypatch.setattr(DynamicTree, "move", lambda *arguments: moves.append(move(*arguments)))
    for frame in range(1, 31):
        stepped.inputs["frame"].value = frame
    assert len(moves) == 30
    assert stepped.text == jumped.text


def test_fatter_leaves_need_fewer_insertions():
    view = builds.fat_view(uniform(10, speed=0.04, frames=40))
    view.inputs["frame"].value = 39
    counts = [view.counters["moves that left the fat box"] for view.inputs["fat"].value in (0, 0.25, 1)]
    assert view.counters["moves so far"] == 390 == counts[0] > counts[1] > counts[2]


def test_sorted_insertion_wrecks_a_tree_and_rotations_mend_it():
    plain, mended = builds.rotations_view([[3 * k, 0, 3 * k + 2, 5] for k in range(200)]).counters.values()
    assert plain > 3 * mended


def test_a_refitted_tree_decays_and_the_default_does_not():
    frames = hierarchy.decay(uniform(2000, speed=0.1, frames=150))
    assert frames["verified"].all()
    total = frames.groupby("policy").sum()
    assert total["builds"]["refit only"] == 1 < total["builds"]["default"] < 20 < total["builds"]["rebuild always"]
    tests = total["box tests"] / total["box tests"]["rebuild always"]
    assert tests["default"] < 1.15 and tests["refit only"] > 2


def test_what_the_chapter_says_of_the_cures_holds_on_its_level():
    level = cl.load_scene(data_path("brick_level.tmx"))
    options = {"plain": {}, "aligned": {"tile_size": level.tile_size}, "loose": {"loose": True}}
    indexes = {name: cl.make_index(level.boxes, "quadtree", **chosen) for name, chosen in options.items()}
    table = trees.work(level, indexes | {"grid": cl.make_index(level.boxes, "grid")})
    assert table["verified"].all()
    tests = table["box tests per query"]
    assert tests["grid"] < tests["aligned"] < tests["plain"] / 2 and tests["loose"] > tests["plain"]
    plain = indexes["plain"]
    (layout,) = plain.structure().layouts
    assert layout.depth[layout.home[plain.straddlers()]].min() == 4


def test_an_index_with_other_pairs_is_not_verified():
    boxes = scattered(0)
    assert not trees.work(boxes, {"near": cl.make_index(boxes, "bvh", margin=5)})["verified"].any()


@pytest.mark.parametrize("boxes", [*AWKWARD.values(), scattered(4, 40), scattered(5, 200)], ids=[*AWKWARD, "40", "200"])
def test_awkward_boxes_can_be_drawn(boxes):
    pairs, n = true_pairs(np.array(boxes, float)), len(boxes)
    for view in (grid.cells_view(boxes, 4), hierarchy.pairs_view(boxes)):
        assert {(a, b) for a, b in view.table().query("touch")[["a", "b"]].to_numpy()} == pairs
    insertion = quadtree.insertion_view(boxes, 1, 10).table()
    assert len(insertion) == n == builds.rotations_view(boxes).inputs["steps"].max + 1
    assert len(quadtree.cures_view(boxes, capacity=1).result["plain"].straddlers()) == insertion["straddles"].sum()
    assert hierarchy.levels_view(boxes, depth=99).counters["nodes at this depth"] == n
    assert (builds.builds_view(boxes).table()["depth"] >= np.log2(n)).all()
    for view in (quadtree.query_view(boxes), hierarchy.query_view(boxes)):
        assert view.table()["touches the query"].any()


@pytest.mark.slow
@pytest.mark.parametrize(
    "boxes",
    [
        [[0, 0, 64, 16], [32, 8, 48, 40], [100, 100, 132, 132], [200, 40, 232, 72], [0, 200, 16, 216]],
        scattered(0, 17).tolist(),
    ],
    ids=["five", "seventeen"],
)
@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_chapter_runs_with_other_boxes_and_a_level_without_tiles(notebook, boxes, tmp_path):
    uniform(150).save(tmp_path / "level.csv")
    cells = [
        "".join(cell["source"]) for cell in json.loads(notebook.read_text())["cells"] if cell["cell_type"] == "code"
    ]
    code = re.sub(r"(?ms)^boxes = \[.*?^\]", f"boxes = {boxes}", "\n".join(cells))
    code = code.replace('data_path("brick_level.tmx")', repr(str(tmp_path / "level.csv"))).replace(
        "frames=150", "frames=3"
    )
    before, names = View.instances(), {}
    exec(code, names)
    assert names["boxes"] == boxes and len(names["level"].boxes) == 150 and names["table"]["verified"].all()
    for view in View.instances():
        if view not in before:
            for stepper in view.steppers:
                stepper.slider.value = stepper.slider.max // 2


def test_a_query_opens_more_leaves_of_the_decayed_tree():
    view = hierarchy.decay_view(uniform(128, density=0.08, speed=0.1, frames=150))
    view.controls[0].value = 149
    decayed, fresh = view.counters.values()
    assert decayed > 2 * fresh
    drag(view, 0, 0, (1000, 0))
    assert list(view.counters.values()) == [0, 0]
    view.handles[0].value = [-1e6, -1e6, 1e6, 1e6]
    assert list(view.counters.values()) == [32, 32]


def test_a_swarm_with_passive_boxes_can_be_played():
    view = hierarchy.decay_view(uniform(40, moving_fraction=0.3, frames=10))
    exercise(view)
    assert view.table().iloc[0].nunique() == 1


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: quadtree.insertion_view([]), "no boxes"),
        (lambda: quadtree.insertion_view([[0, 0, 1, 1], [2, 2, 1, 3]]), "row 1"),
        (lambda: quadtree.insertion_view(scattered(0), capacity=0), "capacity"),
        (lambda: grid.cells_view(scattered(0), 0), "cell_size"),
        (lambda: hierarchy.pairs_view(scattered(0, 1001)), "1 to 1,000"),
        (lambda: hierarchy.decay_view(uniform(10)), "moves"),
    ],
)
def test_bad_input_names_its_cause(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()
