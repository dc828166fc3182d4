from itertools import combinations

import numpy as np
import pytest
from gestures import drag

from collisionlab.broad.core.steps import Step
from collisionlab.chapters.sweep_lists import bands, sweep
from collisionlab.scenes import Scene, uniform
from collisionlab.views import quiz

CROSS = [[0, 2, 6, 3], [2, 0, 3, 6]]


def crowded(n, seed):
    """Whole numbers, so that there are ties, points and boxes inside others."""
    rng = np.random.default_rng(seed)
    low = rng.integers(0, 8, (n, 2))
    return np.hstack([low, low + rng.integers(0, 5, (n, 2))]).astype(float)


def overlaps(boxes, axis):
    low, high = boxes[:, axis], boxes[:, 2 + axis]
    return {(i, j) for i, j in combinations(range(len(boxes)), 2) if low[i] <= high[j] and low[j] <= high[i]}


def pairs_of(table):
    return set(map(tuple, np.sort(table[["box", "other"]].to_numpy())))


@pytest.mark.parametrize("n", [1, 2, 7, 12, 17, 200])
def test_the_line_lists_the_overlaps_of_each_axis(n):
    boxes = crowded(n, n)
    table = sweep.line_view(boxes, step=4 * n).table()
    for axis in (0, 1):
        assert pairs_of(table[table.axis == "xy"[axis]]) == overlaps(boxes, axis)
    assert pairs_of(table[table.touch]) == overlaps(boxes, 0) & overlaps(boxes, 1)


def lists_shown(view):
    return [mark.look["texts"] for mark in view.ax.marks["front"] if mark.kind == "labels"][1:]


def test_the_lists_reorder_during_a_drag_and_no_box_leaves_the_scene():
    view = sweep.line_view([[0, 0, 1, 6], [3, 2, 4, 3], [8, 4, 9, 5]], step=12)
    assert lists_shown(view)[0] == ["[0", "0]", "[1", "1]", "[2", "2]"]
    drag(view, 0, (2, 0))
    assert lists_shown(view)[0] == ["[0", "[1", "0]", "1]", "[2", "2]"]
    assert pairs_of(view.table().query("touch")) == {(0, 1)}
    drag(view, 0, (1000, 0))
    assert view.boxes[0, 2] == pytest.approx(view.handles[0].within[2]) == view.boxes[0, 0] + 1
    view.boxes = np.add(CROSS, 1e6)
    assert view.ax.get_xlim()[0] > 1e5 and view.counters["touching pairs found"] == 1


def test_a_box_that_is_dragged_becomes_the_chosen_one():
    view = sweep.candidates_view([*CROSS, [5, 5, 6, 6]])
    drag(view, 2, (0, -2))
    assert view.table()["candidates on both"].tolist() == [True, False, False]
    view.controls[0].value = 1
    assert view.table()["candidates on y"].tolist() == [True, False, True]


@pytest.mark.parametrize(
    "boxes", [crowded(1, 0), crowded(17, 0), crowded(200, 0), np.zeros((3, 4)), crowded(9, 0) + 1e9], ids=len
)
def test_every_view_takes_other_boxes(boxes):
    pairs, scene = overlaps(boxes, 0) & overlaps(boxes, 1), Scene(boxes)
    found = sweep.candidates_view(boxes, box=0).table()["candidates on both"]
    assert {(0, other) for other in found.index[found]} == {pair for pair in pairs if pair[0] == 0}
    assert sweep.swaps_view(scene, frame=3).counters == {"swaps": 0, "pairs that touch": len(pairs)}
    assert sweep.level_view(scene).counters["pairs in the frame"] == len(pairs)
    table = bands.bands_view(lambda n: scene, len(boxes)).table()
    assert table["pairs"].tolist() == [sum(k in pair for pair in pairs) for k in range(len(boxes))]


@pytest.mark.parametrize("boxes", [crowded(10, 1), np.zeros((6, 4)), np.add(np.zeros(4), np.arange(6)[:, None])])
def test_the_line_ends_with_nothing_open_and_every_pair_found(boxes):
    view = sweep.line_view(boxes, step=4 * len(boxes))
    on_x, on_y = overlaps(boxes, 0), overlaps(boxes, 1)
    assert list(view.counters.values()) == ["none", len(on_x), len(on_y), len(on_x & on_y)]


def test_looking_between_endpoints_misses_a_cross_from_both_sides():
    view = sweep.candidates_view(CROSS, box=0, between=True)
    box, between = view.controls
    assert list(view.counters.values()) == ["{1}", "none", "none"] and "fails" in view.title
    box.value = 1
    assert list(view.counters.values()) == ["none", "{0}", "none"] and "fails" in view.title
    between.value = False
    assert list(view.counters.values()) == ["{0}", "{0}", "{0}"] and "fails" not in view.title


def test_the_swaps_are_the_endpoints_that_passed_each_other():
    before = uniform(8).boxes
    after = before + np.tile(np.random.default_rng(0).uniform(-1, 1, (8, 2)), 2)
    passed = 0
    for axis in (0, 1):
        old, new = before[:, axis::2].ravel(), after[:, axis::2].ravel()
        passed += ((old[:, None] < old) & (new[:, None] > new)).sum()
    view = sweep.swaps_view(Scene.from_frames([before, after]))
    assert view.counters["swaps"] == len(view.table()) == passed > 0


def test_a_drag_is_a_jump_within_its_frame_and_the_box_stays_there_in_the_next():
    view = sweep.swaps_view(Scene.from_frames([[[0, 0, 1, 1], [2, 0, 3, 1]]] * 3))
    drag(view, 0, (1.5, 0))
    assert view.table().to_numpy().tolist() == [["[1", "0]"]]
    view.inputs["frame"].value = 2
    assert view.counters == {"swaps": 0, "pairs that touch": 1}


@pytest.mark.parametrize("naive", [True, False])
def test_the_tests_shown_for_a_box_are_those_in_the_log_of_the_whole_frame(naive):
    view = sweep.level_view(Scene(crowded(30, 2), activity=np.arange(30) % 3))
    view.controls[1].value = naive
    for box in range(30):
        drag(view, box, (box % 2, 0))
        whole = view.scene.make_index("sweep", naive=naive, axis="xy".index(view.counters["swept axis"]))
        frame = whole.structure(steps=1000)
        table = view.table()
        for shown, real in ((table, frame.log.of(Step.TEST)), (table[table.pair], frame.pairs)):
            assert pairs_of(shown) == {tuple(sorted(pair)) for pair in real if box in pair}
        assert view.counters["box tests in the frame"] == whole.stats.box_tests
    view.handles[0].delete()
    assert view.result in range(29)


def test_the_tests_with_and_without_bands_hold_every_pair():
    view = bands.bands_view(n=100)
    table, on_each_axis = view.table(), [overlaps(view.boxes, axis) for axis in (0, 1)]
    assert table["tests in one sweep"].sum() / 2 in map(len, on_each_axis)
    assert table["pairs"].sum() / 2 == len(set.intersection(*on_each_axis))
    assert (table["pairs"] <= table["tests with bands"]).all()


def test_four_times_the_boxes_double_the_tests_per_box_unless_there_are_bands():
    view = bands.bands_view(n=400)
    before = view.counters
    view.controls[1].value = 1600
    growth = [view.counters[name] / before[name] for name in list(before)[:2]]
    assert growth == pytest.approx([2, 1], rel=0.15)


def test_the_answer_to_the_question_on_two_lists():
    question = quiz.load("sweep_lists").questions[0]
    x, y = (text.split() for text in question.text.split("`")[1::2])
    boxes = np.array([[x.index(f"[{c}"), y.index(f"[{c}"), x.index(f"{c}]"), y.index(f"{c}]")] for c in "ABCD"])
    pairs = sorted(overlaps(boxes, 0) & overlaps(boxes, 1))
    assert " and ".join("ABCD"[i] + "ABCD"[j] for i, j in pairs) == question.right
