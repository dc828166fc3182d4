import re

import numpy as np
import pytest
from gestures import drag

import collisionlab as cl
from collisionlab.chapters import start
from collisionlab.scenes import uniform

BOXES = [[0, 6, 3, 9], [2, 4, 5, 7], [1, 0, 4, 2], [6, 3, 12, 5], [7, 1, 8, 10], [10, 6, 14, 10]]


def touching(boxes):
    reaches = (boxes[:, None, :2] <= boxes[:, 2:]).all(axis=2)
    return set(map(tuple, np.argwhere(np.triu(reaches & reaches.T, 1))))


def threads(panel):
    return np.vstack([mark.keys for mark in panel.all_marks() if mark.kind == "segments"])


def test_every_method_draws_its_box_tests_over_the_boxes_and_its_bar_counts_all_its_work():
    scene = uniform(60, density=0.16, speed=0.5, frames=3)
    view = start.methods_view(scene)
    view.inputs["frame"].value = 2
    boxes = scene.frame(2).boxes
    for method in cl.METHODS.keys() - {"sweep"}:
        view.inputs["method"].value = method
        index = cl.make_index(boxes, method)
        index.pairs()
        assert view.result[method] == index.stats.box_tests + index.stats.node_visits + index.stats.swaps
        assert len(threads(view.axes[1])) == index.stats.box_tests
        assert touching(boxes) <= set(map(tuple, np.sort(threads(view.axes[1]))))
        assert method != "dynamic_tree" or view.axes[1].all_marks()[-1].kind == "segments"


@pytest.mark.parametrize(("method", "tests"), [("brute", 15), ("quadtree", 15), ("sweep", 5)])
def test_the_last_step_has_found_every_pair(method, tests):
    view = start.steps_view(BOXES)
    view.inputs["method"].value = method
    assert len(view.table()) == tests and view.table().touch.sum() == 2


def test_a_dragged_and_an_added_box_survive_playing():
    scene = uniform(30, speed=0.12, frames=9)
    view = start.methods_view(scene)
    drag(view, 3, (2, 0))
    view.inputs["edited"].add((0, 0))
    added = view.boxes[-1]
    view.steppers[0].button.value = True
    view.receive({"type": "ahead", "stepper": 0, "first": 1, "count": 8, "run": 0})
    view.receive({"type": "step", "stepper": 0, "value": 8})
    expected = np.vstack([scene.frame(8).boxes, added])
    expected[3, ::2] += 2
    assert view.boxes == pytest.approx(expected)
    assert view.counters["pairs that touch"] == len(touching(expected))


def test_a_scene_in_3d_is_shown_from_above():
    assert start.methods_view(uniform(20, dim=3, frames=2)).result["brute"] == 190


def test_the_sweep_keeps_its_axis_when_the_scene_turns():
    row = np.array([[2 * k, 0, 2 * k + 1, 1] for k in range(10)])
    view = start.methods_view(cl.Scene.from_frames([row, row[:, [1, 0, 3, 2]]]))
    assert [view.result["sweep"] for view.controls[0].value in (0, 1)] == [0, 45]


@pytest.mark.parametrize("n", [1, 17, 200])
def test_the_table_of_steps_holds_the_pairs_of_other_boxes(n):
    boxes = uniform(n, density=0.4).boxes + 1e6
    table = start.steps_view(boxes).table()
    assert set(map(tuple, table[table.touch][["box", "other"]].to_numpy())) == touching(boxes)
    assert start.methods_view(cl.Scene(boxes)).counters["pairs that touch"] == len(touching(boxes))


def test_too_many_boxes_for_a_table_of_pairs_are_refused():
    with pytest.raises(ValueError, match="1 to 300 boxes, not 306"):
        start.steps_view(BOXES * 51)


def test_the_growth_plot_fits_the_counts():
    counts = start.count_tests([300, 3000], ["brute", "sweep"])
    assert counts["brute"].tolist() == [300 * 299 // 2, 3000 * 2999 // 2]
    assert counts.loc[300, "pairs that touch"] == len(touching(uniform(300).boxes))
    counts["sweep"] = [10, 70]
    assert re.findall(r"\d+", start.growth_plot(counts).get_suptitle()) == ["100", "7"]


def test_a_method_with_the_right_number_of_wrong_pairs_is_caught(monkeypatch):
    sweep = cl.METHODS["sweep"]
    pairs = sweep.pairs
    monkeypatch.setattr(sweep, "pairs", lambda index: pairs(index) + 1)
    with pytest.raises(RuntimeError, match="sweep is wrong"):
        start.count_tests([100], ["brute", "sweep"])
