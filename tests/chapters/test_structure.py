"""The structure and why views cope with any scene."""

import re

import numpy as np
import pandas as pd
import pytest
from controls import exercise
from gestures import drag

import collisionlab as cl
from collisionlab.chapters.your_scene import structure
from collisionlab.paths import data_path
from collisionlab.scenes.scene import Scene


def level(dim):
    low = np.random.default_rng(dim).uniform(0, 30, (40, dim))
    return Scene(np.hstack([low, low + 2]), activity=cl.Activity.PASSIVE).with_movers(6, frames=3)


def pairs_of(view):
    return view.table()[["row_a", "row_b"]].to_numpy().tolist()


def true_pairs(scene):
    low, high = np.split(scene.boxes, 2, axis=1)
    reaches, active = (low[:, None] <= high).all(axis=2), scene.activity == cl.Activity.ACTIVE
    return np.argwhere(np.triu(reaches & reaches.T & (active | active[:, None]), 1)).tolist()


@pytest.mark.parametrize(("make", "dim"), [(structure.structure_view, 3), (structure.why_view, 1)])
def test_every_method_and_frame_draws(make, dim):
    view = make(level(dim))
    assert list(view.inputs["method"].options) == list(cl.METHODS)
    exercise(view)


def test_the_pairs_and_counters_follow_a_drag_and_the_movers():
    scene = Scene([[0, 0, 2, 2], [5, 0, 7, 2], [0, 5, 2, 7]], ids=[58, 7, 9])
    view = structure.structure_view(scene, "grid", cell_size=3)
    assert pairs_of(view) == []
    drag(view, 0, (4, 0))
    assert view.table()[["id_a", "id_b"]].to_numpy().tolist() == [["58", "7"]]
    view.inputs["movers"].value, view.inputs["frame"].value = 20, 5
    assert (len(view.scene), view.scene.boxes[0].tolist()) == (23, [4, 0, 6, 2])
    index = view.scene.make_index("grid", cell_size=3)
    assert re.findall(r"\d+", view.title) == [str(len(index.pairs())), str(index.stats.box_tests)]
    for view.inputs["method"].value in cl.METHODS:
        assert pairs_of(view) == true_pairs(view.scene)


def test_an_edit_survives_playing_a_recording_in_which_objects_appear():
    rows = [(0, 1, 0, 0, 1, 1), (0, 2, 5, 0, 6, 1), (1, 1, 1, 0, 2, 1), (1, 2, 5, 0, 6, 1), (1, 3, 1, 9, 2, 10)]
    scene = cl.load_scene(pd.DataFrame(rows, columns=["frame", "id", "xmin", "ymin", "xmax", "ymax"]))
    view = structure.structure_view(scene)
    drag(view, 0, (0, 9))
    assert pairs_of(view) == []
    view.inputs["frame"].value = 1
    assert (view.scene.boxes[0].tolist(), pairs_of(view)) == ([1, 9, 2, 10], [[0, 2]])


@pytest.mark.parametrize(
    "boxes",
    [[[0, 0, 1, 1]], [[3, 3, 3, 3]] * 2, level(2).boxes + 1e9, level(1).boxes, level(3).boxes],
    ids=["one", "points", "far", "1D", "3D"],
)
def test_other_scenes(boxes):
    scene = Scene(boxes)
    for make in [structure.structure_view, structure.why_view][: len(scene)]:
        assert pairs_of(make(scene, method="grid")) == true_pairs(scene)


@pytest.mark.parametrize("method", ["quadtree", "grid"])
def test_a_drag_on_a_large_level_sends_little(method):
    view = structure.structure_view(cl.load_scene(data_path("brick_level.tmx")), method)
    drag(view, 9000, (40, 40))
    background = view.stage.back
    drag(view, 9000, (40, 40))
    assert view.stage.back is background
    assert sum(mark["count"] for mark in view.stage.front["panels"][0]["marks"]) < 7000


def test_two_objects_are_chosen_by_click_or_name():
    boxes = [[0, 0, 1, 1], [1, 0, 2, 1], [5, 0, 6, 1], [5, 0, 6, 2]]
    view = structure.why_view(
        Scene(boxes, ids=["$a_$", "<b>壁", 58, 3], names=["", "", "door", ""], types=["", "wall", "", ""])
    )
    assert view.values["chosen"] == (0, 1) and "<b>壁" in view.text
    drag(view, 3, (0, 0))
    assert view.values["chosen"] == (1, 3) and "gap of 3 on x" in view.text
    view.inputs["wanted"].value = "door"
    assert view.values["chosen"] == (3, 2)
    view.inputs["wanted"].value = "wall"
    assert view.values["chosen"] == (2, 1)
    view.inputs["wanted"].value = "window"
    assert "No object is called window" in view.text


def test_an_empty_scene_has_a_structure_but_no_pair():
    empty = Scene(np.empty((0, 4)))
    assert pairs_of(structure.structure_view(empty)) == []
    with pytest.raises(ValueError, match="two objects"):
        structure.why_view(empty)
