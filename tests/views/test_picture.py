"""`@picture`: parameters, steppers, legends, and what a large scene sends."""

import numpy as np
import pytest
from gestures import drag

import collisionlab as cl
from collisionlab.views import Boxes, Button, Frames, Orbit, Point, Pose, Steps, picture, style

ROWS = np.array([[0, 2, 6, 4], [2, 0, 4, 6], [7, 1, 9, 3]], float)


def sent(layer):
    return sum(mark["count"] for mark in layer if "role" not in mark and mark["kind"] == "boxes")


def test_plain_values_become_controls_and_the_view_tells_what_is_on_the_screen():
    @picture(size=(5, 1, 12), loose=False, method=["grid", "bvh"], word="a", again=Button("Again"), eye=Orbit())
    def view(p, size, loose, method, word, again):
        return size, loose, method, word, again

    assert view.result == (5, False, "grid", "a", 0)
    for name, value in {"size": 7, "loose": True, "method": "bvh", "word": "b"}.items():
        view.inputs[name].value = value
    view.inputs["again"].click()
    assert view.result == (7, True, "bvh", "b", 1)
    assert view.values["size"] == 7


def test_a_value_that_makes_no_control_and_an_unknown_role_are_named():
    with pytest.raises(TypeError, match="size=5 makes no control"):
        picture(size=5)(lambda p, size: None)
    with pytest.raises(ValueError, match=r"'nod' is neither.*'node'"):
        picture()(lambda p: p.boxes(ROWS, "nod"))


def test_a_stepper_is_as_long_as_what_is_drawn_and_stays_at_its_end():
    @picture(n=(3, 0, 9), so_far=Steps(summary=True))
    def view(p, n, so_far):
        return list(so_far(range(n))), list(so_far.current), so_far.at_end

    assert view.result == ([0, 1, 2], [], True)
    view.inputs["n"].value = 5
    assert view.result == ([0, 1, 2, 3, 4], [], True)
    view.inputs["so_far"].value = 5
    assert view.result == ([0, 1, 2, 3, 4], [4], False)
    view.inputs["so_far"].value = 0
    assert view.result == ([], [], False)


def test_a_long_log_is_replayed_in_strides():
    log = np.column_stack([np.arange(100) % 2, np.arange(100), np.arange(100)])
    view = picture(so_far=Steps(start=1))(lambda p, so_far: (len(so_far(log, most=10)), so_far.of(1)[:, 0].tolist()))
    assert view.result == (10, [1, 3, 5, 7, 9])
    assert view.inputs["so_far"].max == 10


def test_a_role_sets_the_colour_and_the_legend_even_of_nothing():
    @picture()
    def view(p):
        p.boxes(ROWS, "node", "a cell")
        p.links(ROWS, [], "tested")
        p.dots((0, 0), "query", "")

    assert view.legend == {"a cell": (style.NODE, "outline"), "tested": (style.TESTED, "line")}
    left, bottom, right, top = view.ax.limits()
    assert left < 0 and bottom < 0 and right > 9 and top > 6


def test_edits_travel_with_a_moving_scene_and_another_scene_starts_afresh():
    @picture(frame=Frames(5), gap=[0, 100], boxes=Boxes(lambda frame, gap: ROWS + frame + gap))
    def view(p, boxes):
        p.objects(boxes)

    drag(view, 1, (10, 0))
    view.inputs["boxes"].add((20, 20))
    added = view.boxes[3]
    view.inputs["frame"].value = 3
    assert view.boxes.tolist() == [[3, 5, 9, 7], [15, 3, 17, 9], [10, 4, 12, 6], added.tolist()]
    view.inputs["gap"].value = 100
    assert (view.boxes == ROWS + 103).all()


def test_a_pose_takes_its_shape_and_its_route_from_other_parameters():
    @picture(
        radius=(1, 1, 3), tour=Frames(4), ball=Pose(lambda radius: cl.Circle((0, 0), radius), lambda tour: (tour, 0))
    )
    def view(p, ball):
        p.shapes(ball)
        return ball.box.tolist()

    drag(view, 0, (0, 5))
    view.inputs["tour"].value, view.inputs["radius"].value = 2, 3
    assert view.result == [-1, 2, 5, 8]


def test_a_drag_on_a_large_level_sends_one_box():
    level = np.tile(np.random.default_rng(0).uniform(0, 500, (22_617, 2)), 2) + np.array([0, 0, 1, 1])
    view = picture(boxes=Boxes(level))(lambda p, boxes: p.objects(boxes, "passive", marked={"tested": [5, 6]}))
    drag(view, 9, (1, 0))
    back = view.stage.back
    drag(view, 9, (2, 0))
    assert view.stage.back is back
    assert (sent(back["marks"][0]), sent(view.stage.front["panels"][0]["marks"])) == (22_616, 3)


def test_the_background_is_sent_again_when_it_changes():
    @picture(count=(1, 1, 3), at=Point((0, 0)))
    def view(p, count, at):
        with p.background():
            p.boxes(ROWS[:count])

    view.inputs["count"].value = 3
    assert sent(view.stage.back["marks"][0]) == 3


def test_keep_calls_again_only_for_other_arguments():
    calls = []
    view = picture(a=(0, 0, 5), b=(0, 0, 5))(lambda p, a: p.keep(lambda rows: calls.append(rows[0, 0]), ROWS + a))
    view.inputs["b"].value = 1
    view.inputs["a"].value = 2
    assert calls == [0, 2]
