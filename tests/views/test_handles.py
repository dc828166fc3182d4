import math
from itertools import combinations, count

import numpy as np
import pytest

from collisionlab.narrow import Circle
from collisionlab.scenes import Scene
from collisionlab.views import draw, handles
from collisionlab.views.view import View

BOXES = [[0, 2, 6, 4], [2, 0, 4, 6], [8, 8, 8, 8]]
GESTURES = count()


def view_with(kind, *arguments, **how):
    view = View()
    handle = kind(view.ax, *arguments, **how)
    return view.start(lambda: None), handle


def drag(view, *stops, item=0, sides=(1, 1, 1, 1), start=(0, 0)):
    gesture = next(GESTURES)
    for by in stops:
        fields = {"item": item, "sides": sides, "start": start, "by": by, "pixel": 0.02}
        view.receive({"type": "drag", "handle": 0, "gesture": gesture, "drag": fields})


def press(view, name):
    view.receive({"type": "action", "handle": 0, "name": name, "at": [20, 20]})


def test_a_drag_counts_from_its_start_and_an_edge_may_cross_its_opposite():
    view, _ = view_with(handles.Boxes, BOXES)
    drag(view, (5, 5), (0.1004, -1), item=1)
    drag(view, (-7, 3), sides=(0, 0, 1, 0))
    assert view.boxes.tolist() == [[-1, 2, 0, 4], [2.1, -1, 4.1, 5], BOXES[2]]
    press(view, "reset")
    assert view.boxes.tolist() == BOXES


def test_boxes_keep_their_layers_through_edits_and_their_number_within_limits():
    view, _ = view_with(handles.Boxes, Scene(BOXES, layers=["a", "b", "c"]), least=3, most=4)
    for _ in range(2):
        press(view, "add")
    for _ in range(2):
        drag(view, (0, 0))
        press(view, "delete")
    assert view.scene.layers.tolist() == ["b", "c", "added"]
    assert view.scene.boxes.tolist() == [*BOXES[1:], [19, 19, 21, 21]]
    with pytest.raises(ValueError, match="3 to 4 boxes, not 1"):
        view.boxes = BOXES[:1]


def test_an_edit_that_travels_with_a_moving_box_stays_within_the_limits():
    view, boxes = view_with(handles.Boxes, [[0, 0, 2, 1]], within=[0, 0, 10, 10])
    drag(view, (7, 0))
    boxes.start_from([[5, 3, 7, 4]], keep_edits=True)
    assert view.boxes.tolist() == [[8, 3, 10, 4]]


def test_the_background_is_sent_once_for_a_whole_drag():
    view, _ = view_with(handles.Boxes, BOXES)
    backs = []
    view.stage.observe(backs.append, "back_text")
    drag(view, (0, 0), (1, 1), (2, 2))
    assert len(backs) == 1


def test_a_shape_turns_about_its_origin():
    view, pose = view_with(handles.Pose, Circle((1, 0), 1), (5, 5))
    drag(view, (-2, -2), item=1, start=(5, 7))
    assert pose.placed.center == pytest.approx((5, 6))


def test_a_point_stays_within_its_box_and_a_camera_above_its_pole():
    view, point = view_with(handles.Point, (1, 0), within=[0, 0, 3, 0])
    drag(view, (9, 9))
    assert point.value.tolist() == [3, 0]
    view, orbit = view_with(handles.Orbit)
    drag(view, (0.2, -50))
    assert orbit.value == (20, 90)


def test_a_selection_holds_the_latest_clicks():
    view, chosen = view_with(handles.Selection, BOXES, count=2)
    for item in (0, 2, 1, 1):
        drag(view, (0, 0), item=item)
    assert chosen.value == (2, 1)


def test_the_numbers_of_a_cross_and_of_a_point_cover_nothing():
    view = View()
    view.start(lambda: draw.numbered_boxes(view.ax, BOXES), lambda: draw.look_at(view.ax, BOXES))
    _, point, badges = view.ax.marks["front"]
    places = view.ax.transData.transform(badges.points) * 0.72 + np.array(badges.look["shifts"])
    assert min(math.dist(a, b) for a, b in combinations(places, 2)) >= 18
    assert point.points.tolist() == [[8, 8]] and math.hypot(*badges.look["shifts"][2]) > 11


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("half", [0.05, 0.6, 1.5])
def test_a_small_box_on_the_centre_of_a_large_one_keeps_the_nearer_number(half, order):
    view, boxes = View(), np.array([[-5, -4, 5, 4], [-half, -half, half, half]])[::order]
    view.start(lambda: draw.numbered_boxes(view.ax, boxes), lambda: draw.look_at(view.ax, [-8, -6, 8, 6]))
    large, small = np.linalg.norm(view.ax.marks["front"][-1].look["shifts"], axis=1)[::order]
    assert large > small + 18
