"""The battle is the same however it is filtered, and its rule holds."""

from functools import partial

import numpy as np
import pytest
from gestures import drag

import collisionlab as cl
from collisionlab.boxes import boxes_overlap
from collisionlab.chapters.doing_less import less, tanks
from collisionlab.narrow.shapes import box_shape


def meets(a, b):
    if a == "water":
        return b.endswith("tank")
    return a != "grass" and not (a.endswith("shell") and a.split()[0] == b.split()[0])


BATTLE = tanks.play(meets, frames=40)


@pytest.mark.parametrize(
    ("how", "method"), [({"early": False}, "auto"), ({"use_activity": False}, "auto"), ({}, "brute")]
)
def test_filters_and_methods_leave_the_battle_alone(how, method, monkeypatch):
    monkeypatch.setattr(tanks, "World", partial(cl.World, method))
    other = tanks.play(meets, frames=40, **how)
    assert other.log == BATTLE.log
    assert np.array_equal(other.frames[-1].poses, BATTLE.frames[-1].poses)


def test_the_contacts_that_count_are_those_of_a_double_loop():
    for frame in BATTLE.frames[10::14]:
        things = [(name, box_shape(box)) for name, boxes in BATTLE.tiles.items() for box in boxes]
        expected = []
        for name, pose in zip(frame.types, frame.poses, strict=True):
            shape = tanks.SHAPES[tanks.kind_of(name)].placed(pose[:2], pose[2])
            near = boxes_overlap([other.box for _, other in things], shape.box)
            for kind, other in (things[row] for row in np.flatnonzero(near)):
                if meets(name, kind) and meets(kind, name) and cl.intersects(shape, other):
                    expected.append(pose[:2].tolist())
            things.append((name, shape))
        assert expected
        assert sorted(frame.accepted.tolist()) == sorted(expected)


def test_masks_save_exact_tests_and_callbacks_but_no_box_tests():
    late, early = less.compare({"late": tanks.play(meets, frames=40, early=False), "early": BATTLE}).to_dict("records")
    assert early["box tests"] == late["box tests"]
    assert early["exact tests"] < late["exact tests"]
    assert early["callbacks"] == early["contacts that count"] == late["contacts that count"] < late["callbacks"]


@pytest.mark.parametrize("answer", [False, True])
def test_a_rule_may_allow_all_or_nothing(answer):
    battle = tanks.play(lambda a, b: answer, frames=5)
    assert bool(battle.log) == answer
    assert less.funnel_view(battle).counters["contacts that began"] == sum(
        entry[:2] == (4, "began") for entry in battle.log
    )


def test_the_next_cell_fights_the_battle_on_the_screen():
    view = less.tank_view({"rule": meets, "no water": lambda a, b: a != "water" and meets(a, b)})
    view.inputs["rule"].label = "no water"
    drag(view, 10, (40, 0), sides=(0, 0, 1, 0))
    assert view.inputs["frame"].value == 0 and view.boxes[10].tolist() == [0, 10, 41, 11]
    view.inputs["frame"].value = 20
    view.inputs["frame"].value = 9
    rule, walls = view.scene
    again = less.compare({"again": tanks.play(rule, early=False, frames=10, walls=walls)})
    assert list(view.counters.values()) == again.loc["again"].tolist()
    assert rule is not meets and np.array_equal(walls, view.boxes)


@pytest.mark.parametrize(
    "level",
    [
        cl.Scene([[3, 3, 3, 3]]),
        cl.Scene(cl.scenes.uniform(17).boxes + 1e9),
        cl.Scene(cl.scenes.uniform(200).boxes, activity=cl.Activity.INACTIVE),
    ],
)
def test_the_screen_shows_all_that_touches_the_dragged_viewport(level):
    view = less.viewport_view(level, level.boxes[0])
    drag(view, 0, (4, 5), sides=(0, 0, 1, 1))
    box, method = view.handles[0].value, view.controls[0]
    expected = np.flatnonzero(((level.boxes[:, :2] <= box[2:]) & (box[:2] <= level.boxes[:, 2:])).all(axis=1))
    for method.value in cl.METHODS:
        assert view.table().index.tolist() == expected.tolist() != []
