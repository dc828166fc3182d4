from itertools import combinations, groupby

import numpy as np
import pytest
from gestures import drag

from collisionlab.boxes import axis_gaps, box_distance
from collisionlab.chapters.boxes_and_distance import boxes, volumes
from collisionlab.chapters.common.outlines import CROCODILE, GIRAFFE, ROCKET
from collisionlab.narrow import Circle, Mesh, Polygon
from collisionlab.scenes.teapot import teapot
from collisionlab.views import quiz


def counters(view):
    return list(view.counters.values())


def on_tour(view, steps):
    return [counters(view) for view.inputs["step"].value in steps]


def test_on_the_tour_two_distances_are_smaller_for_a_miss_than_for_a_bite():
    bite, miss = np.array(on_tour(boxes.rulers_view(GIRAFFE, CROCODILE), (16, 48)))
    assert bite[-1] == 0 < miss[-1]
    assert (miss < bite).sum() == 2


def test_the_landmarks_turn_with_the_shape():
    square = Polygon([(-1, 0), (1, 0), (1, 2), (-1, 2)])
    view = boxes.rulers_view(square, square, x=10, y=0)
    drag(view, 1, (-3, -3), start=(10, 3))  # a quarter turn to the left
    assert counters(view) == pytest.approx([10, np.hypot(8, 2), np.hypot(9, 1), 7])


def test_the_second_half_of_the_tour_leaves_the_interval_on_x():
    ends = on_tour(boxes.corners_view(*teapot(resolution=8)), (24, 35, 48))
    assert len({(low.split(",")[0], high.split(",")[0]) for low, high, _ in ends}) == 1
    assert len({volume for *_, volume in ends}) > 1


def test_the_picture_shows_the_gaps_that_the_next_cell_prints():
    view = boxes.overlap_view([0, 0, 4, 3], [2.5, 4, 5.5, 6])
    assert counters(view) == [-1.5, 1, 1]
    drag(view, 1, (0, -0.99))
    assert view.boxes[1].tolist() == [2.5, 3, 5.5, 5]
    assert counters(view) == [*axis_gaps(*view.boxes), 0] == [-1.5, 0, 0]


def test_a_drag_outlasts_the_tour():
    view = boxes.overlap_view([0, 0, 4, 3], [2.5, 4, 5.5, 6])
    drag(view, 0, (1, 0), sides=(0, 0, 1, 0))
    edited = view.boxes
    on_tour(view, (20, 48, 0))
    assert view.boxes == pytest.approx(edited)


@pytest.mark.parametrize("shift", [0, 1e9])
@pytest.mark.parametrize(("b", "gap"), [([0, 0, 0, 0], 0), ([3, 4, 3, 4], 5)])
def test_the_box_test_takes_points_anywhere(b, gap, shift):
    start, middle = on_tour(boxes.overlap_view(np.full(4, shift), np.add(b, shift)), (0, 24))
    assert (start[-1], middle[-1]) == (gap, 0)


def test_the_rockets_go_from_apart_through_a_false_positive_to_a_hit():
    seen = on_tour(boxes.false_positive_view(ROCKET, ROCKET.placed((1e6, 0))), (24, 0, 48))
    assert [each[:2] for each in seen] == [[False, False], [True, False], [True, True]]


def test_the_ball_enters_the_hull_before_it_hits_and_the_shadows_are_apart_until_then():
    view, seen = volumes.convex_view(), []
    for view.inputs["step"].value in range(0, 49, 2):
        seen.append(counters(view))
        bars = [mark.points for mark in view.ax.all_marks() if mark.look.get("width") == 6]
        assert bool(bars) != seen[-1][0]
        if bars:
            hull, ball = (shadow @ (bars[0][1] - bars[0][0]) for shadow in bars[:2])
            assert hull.max() < ball.min()
    assert [state for state, _ in groupby(seen)] == [[False, False], [True, False], [True, True]]


def test_the_gallery_follows_a_drag_of_a_shape_of_any_size():
    view = volumes.gallery_view({"far": Polygon(np.array([(0, 0), (4, 0), (4, 1), (0, 1)]) * 1e3 + 1e7)})
    drag(view, 0, (-1, 0), handle=1)
    assert view.text.count(": hit") == 6
    drag(view, 0, (4, 0), handle=1)
    assert view.text.count(": apart") == 6


def test_the_box_around_a_tetrahedron_has_twelve_edges_from_any_side():
    corners = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]
    view = volumes.solids_view(Mesh(corners, list(combinations(range(4), 3))))
    view.inputs["name"].value = "box"
    drag(view, 0, (0.3, 0.9))
    assert [len(mark) for mark in view.ax.all_marks() if mark.kind == "segments"] == [3, 9]
    with pytest.raises(ValueError, match="flat shape"):
        volumes.solids_view(Mesh(corners[:3], [(0, 1, 2)]))


def test_the_hull_of_a_convex_shape_is_never_wrong_and_no_volume_misses():
    table = volumes.compare(Polygon([(0, 0), (4, 0), (5, 1), (3, 2), (0, 1)]), trials=40)
    false = table["false positives (% of alarms)"]
    assert false["convex hull"] == 0 < false["circle"]
    assert not table["missed hits"].any()


def test_volumes_need_vertices():
    with pytest.raises(TypeError, match="not to a Circle"):
        volumes.compare(Circle((0, 0), 1))


def test_the_quiz_has_the_distance_right():
    assert float(quiz.load("boxes_and_distance").questions[2].right) == box_distance([0, 0, 2, 2], [5, 6, 9, 8])
