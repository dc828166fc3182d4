import numpy as np
import pytest

import collisionlab as cl
from collisionlab.chapters.rays import costs, near_views, ray_views
from collisionlab.scenes import uniform

ROW = [[3 * k, 0, 3 * k + 2, 2] for k in range(8)]


@pytest.mark.parametrize(
    ("start", "end", "words"),
    [
        ((0, 0), (10, 10), "from t = 0.40 to 0.50"),
        ((0, 3), (10, 3), "from t = 0.40 to 0.80"),
        ((0, 0), (10, 0), "never in both"),
        ((0, 0), (5, 10), "never in both"),
        ((0, 3), (2, 3), "beyond the end"),
        ((9, 3), (12, 3), "behind the start"),
        ((0, 5), (11, 5), "does not go into"),
        ((2, 3), (6, 7), "does not go into"),
        ((0, 0), (0, 0), "never in both"),
    ],
)
def test_the_slab_view_says_why(start, end, words):
    assert words in ray_views.slab_view([4, 2, 8, 5], start, end).title


def test_the_chart_shows_where_a_ray_that_points_away_was_in_both_slabs():
    chart = ray_views.slab_view([4, 2, 8, 5], (10, 4), (14, 4)).axes[1]
    *_, both = (mark.points[:, 0] for mark in chart.all_marks() if mark.kind == "boxes")
    assert both == pytest.approx([-1.5, -0.5])
    assert chart.get_xlim()[0] < both[1]


def test_nearest_first_spares_the_exact_tests_behind_the_hit():
    view = ray_views.walk_view(ROW, (-1, 1), (24, 1))
    assert view.counters["exact tests"] == 1
    view.inputs["nearest_first"].value = False
    assert view.counters["exact tests"] == 8


@pytest.mark.parametrize("height", [0, 2])
def test_the_walk_and_its_result_agree_on_a_ray_along_a_side(height):
    view = ray_views.walk_view([ROW[0], (5, -1, 6, 3)], (1, height), (9, height))
    exact_tests = [step for step in view.table()["step"] if step.startswith("Exact")]
    assert ["a hit" in step for step in exact_tests] == [False, True]
    assert "object 1 at t = 0.50" in view.title


def test_the_last_step_of_the_walk_is_shown_before_the_result():
    view = ray_views.walk_view(ROW, (-1, 1), (24, 1))
    view.inputs["so_far"].value -= 1
    assert view.title == view.table()["step"].iloc[-1]


@pytest.mark.parametrize(("count", "k"), [(1, 3), (300, 1), (300, 12)])
def test_the_circle_ends_on_the_real_answer(count, k):
    boxes = uniform(count).boxes
    view = near_views.nearest_view(boxes, k)
    view.inputs["point"].value = (5, 5)
    assert view.table()["box"].tolist() == cl.make_index(boxes).nearest((5, 5), k).ids[0, :count].tolist()


def test_neighbours_wrap_round():
    view = near_views.neighbors_view([(0.01, 0.5)], 0.08)
    assert len(view.table()) == 0
    view.inputs["periodic"].value = True
    assert len(view.table()) == 1


def test_the_costs_grow_as_the_chapter_says():
    rays, near = costs.ray_costs([100, 10_000]), costs.near_costs([100, 10_000])
    assert rays.pop("verified").all() and near.pop("verified").all()
    assert (np.diff(rays.iloc[-1]) < 0).all()
    growth = rays.iloc[-1] / rays.iloc[0]
    assert 6 < growth["tree alone"] < 14 and growth["stop, and open the nearest first"] < 3
    assert (near.iloc[-1] / near.iloc[0]).iloc[1:].max() < 3
