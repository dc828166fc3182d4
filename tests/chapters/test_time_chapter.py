import json
from pathlib import Path

import numpy as np
import pytest
from gestures import drag

import collisionlab as cl
from collisionlab.chapters.common import outlines
from collisionlab.chapters.time import bat_views, billiard_views, bullet_views, sliding
from collisionlab.chapters.time.billiards import Balls, Table, break_shot, play_events
from collisionlab.narrow import Circle, Polygon
from collisionlab.views import style


def test_bullets_tunnel_only_when_the_stride_exceeds_wall_and_bullet():
    view = bullet_views.wall_view(speed=120, time_step_ms=20, thickness=0.5)
    assert list(view.counters.values())[2:] == ["75%", "0%", "75%"]
    view.inputs["step_ms"].value = 4
    assert list(view.counters.values())[2:] == ["0%"] * 3


def test_measured_misses_follow_the_prediction():
    table = bullet_views.miss_table([10, 72], shots=200, time_step=1 / 60, thickness=0.5, radius=0.05, spread=0)
    assert table["formula"].tolist() == [0, 50]
    assert table["step and test"].tolist() == [0, pytest.approx(50, abs=11)]
    assert not table["time of impact"].any()


def test_the_impact_is_found_where_both_ends_of_the_step_are_free():
    wall = Polygon([(0, -1), (0.1, -1), (0.1, 1), (0, 1)])
    view = bullet_views.impact_view(Circle((0, 0), 0.5), wall, height=0.0, stride=9.0)
    assert list(view.counters.values()) == [False, False, pytest.approx(0.5)]
    drag(view, 0, (0, 4), handle=2)
    assert list(view.counters.values()) == [False, False, "none"]


def test_the_walker_passes_a_corridor_only_if_touching_is_allowed():
    view = bullet_views.walker_view("#####\n#@..#\n#####", "RRR")
    assert view.counters == {"moves tried": 3, "moves undone": 1, "tiles walked": 2}
    view.controls[0].value = True
    assert view.counters["tiles walked"] == 0


def test_a_walk_needs_neither_walls_nor_moves():
    assert bullet_views.walker_view("@", "").counters["moves tried"] == 0


def test_smaller_steps_buy_less_overlap_with_more_tests():
    table = billiard_views.compare(break_shot(), Table(friction=0.3), rates=[120, 960])
    events, coarse, fine = table["deepest overlap (radii)"]
    assert events < 1e-9 < fine < coarse
    assert table["tests of two balls"].is_monotonic_increasing
    assert table["energy error (share)"].max() < 1e-9


def test_twin_breaks_start_a_nudge_apart_and_end_far_apart():
    view = billiard_views.drift_view(Table(pocket_radius=0), nudge_exponent=-9)
    frame = view.controls[1]
    frame.value = 0
    assert view.counters["largest distance between a ball and its twin (m)"] == pytest.approx(1e-9, rel=1e-3)
    frame.value = frame.max
    assert view.counters["largest distance between a ball and its twin (m)"] > 0.1


@pytest.mark.parametrize(("speed", "thickness"), [(120, 0.5), (1, 0), (900, 0.01), (300, 30)])
def test_a_dragged_wall_catches_the_bullets_that_land_in_it(speed, thickness):
    view = bullet_views.wall_view(speed, 16, thickness)
    drag(view, 0, (-1.35, 3))
    drag(view, 0, (0.2, 0), sides=(0, 0, 1, 0))
    left, _, right, _ = view.handles[0].value
    assert right - left == pytest.approx(thickness + 0.2)
    x = speed * 0.016 * (np.arange(1000) + (np.arange(20)[:, None] + 0.5) / 20)
    caught = [point for mark in view.ax.all_marks() if mark.color == style.TOUCHING for point in mark.points]
    inside = (x >= left - 0.05) & (x <= right + 0.05)
    assert np.allclose(caught, [(x[lane, inside[lane].argmax()], lane) for lane in range(20) if inside[lane].any()])


@pytest.mark.parametrize("mover", [Circle((0, 0), 0.5), Circle((0, 0), 0), outlines.STAR])
@pytest.mark.parametrize("far", [0, 1e6])
def test_the_path_enters_the_minkowski_difference_at_the_time_of_impact(mover, far):
    view = bullet_views.impact_view(mover.placed((far, far)), outlines.BOOMERANG.placed((far, far), -1.3))
    start, obstacle, motion = view.scene
    difference = cl.Compound(bullet_views.minkowski_pieces(obstacle, start))
    entry = cl.time_of_impact(Circle((0, 0), 0), difference, motion)
    assert view.counters["time of impact (share of the step)"] == pytest.approx(entry.t)


@pytest.mark.parametrize(("motion", "answer"), [("(5, 0)", "0.39"), ("(1, 0)", "none"), ("(0, 0)", "none")])
def test_the_chapter_takes_a_motion_that_hits_nothing(motion, answer, capsys):
    cells = json.loads((Path(__file__).parents[2] / "notebooks/09_time.ipynb").read_text("utf-8"))["cells"]
    (code,) = (text for cell in cells if "motion = (5, 0)" in (text := "".join(cell["source"])))
    exec(code.replace("(5, 0)", motion), {"cl": cl})
    assert f"time of impact: {answer}" in capsys.readouterr().out


def test_the_walker_meets_walls_where_they_were_dragged():
    view = bullet_views.walker_view("@..#", "RRR")
    drag(view, 0, (-1, 0))
    assert view.counters["tiles walked"] == 1
    drag(view, 0, (0, -1), handle=1)
    assert view.counters["tiles walked"] == 3


def test_the_next_cell_plays_the_shot_as_it_is_aimed():
    table = Table()
    view = billiard_views.tables_view(Balls([(0.5, 0.5), (1, 0.5)], [(2, 0), (0, 0)]), table)
    assert view.scene.velocities[0].tolist() == [2, 0]
    drag(view, 0, (0.2, 0.01))
    assert view.scene.velocities[0, 1] > 0
    whole = play_events(view.scene, table, duration=2, frames=121)
    for view.inputs["frame"].value in (0, 30, 7, 120):
        assert view.counters["tests by events"] == whole.tests[view.values["frame"]]
    tests = billiard_views.compare(view.scene, table, [120])["tests of two balls"]
    assert tests.tolist() == [view.counters["tests by events"], view.counters["tests by steps"]]


def test_a_lone_ball_may_drop():
    view = billiard_views.tables_view(Balls([(0.5, 0.5)], [(-3, -3)]), Table())
    assert view.counters["tests by steps"] == 0


def test_a_wall_pulled_flat_or_long_still_counts():
    view = bullet_views.walker_view("@.#", "RRR")
    drag(view, 0, (-1, 0), sides=(0, 0, 1, 0))
    assert view.counters["moves undone"] == 0  # a line between two tiles is inside neither
    drag(view, 0, (5, 0), sides=(0, 0, 1, 0))
    assert view.counters["moves undone"] == 2


def test_only_the_box_with_a_skin_passes_the_raised_tile():
    view = sliding.slide_view()
    skinned, bare = (view.values[name].trail[-1] for name in ("skinned", "bare"))
    assert skinned == pytest.approx((12.6, 1.5), abs=0.002) and bare == pytest.approx((3.6, 0.5))
    drag(view, 0, (2, -1), handle=1)
    assert view.values["bare"].trail[-1] == pytest.approx(bare)
    for pull in ((0, 0.2), (1, 0), (2, -1), (3, -1)):  # Lifted over the edge, it gets up the slope.
        drag(view, 0, pull, handle=1)
    assert view.values["bare"].trail[-1, 0] > 8


@pytest.mark.parametrize("name", sliding.WALKERS)
def test_a_dragged_walker_keeps_its_skin_from_wall_to_wall(name):
    view = sliding.slide_view(skin=0.05, bump=0.01)
    view.inputs["shape"].label = name
    for _ in range(16):
        drag(view, 0, (-1, -0.6))
        assert float(next(iter(view.counters.values()))) >= 0.025
    walker = view.values["skinned"]
    assert walker.shape.placed(walker.trail[-1]).box[:2] == pytest.approx((0.05, 0.05), abs=0.025)


BAT, BASEBALL = cl.Convex([(0, 0), (3, 0)], 0.08), Circle((-0.15, 2.4), 0.15)


def test_both_shortcuts_miss_the_ball_until_the_samples_are_dense():
    view = bat_views.shortcuts_view(BAT, BASEBALL)
    assert list(view.counters.values()) == [True, False, False]
    view.inputs["count"].value = 40
    assert list(view.counters.values()) == [True, True, False]


def test_a_ball_out_of_reach_is_a_miss():
    view = bat_views.swing_view(BAT, BASEBALL)
    view.inputs["pivot"].value = (1.5, 0)
    assert "a miss" in view.title


def test_the_rounds_of_a_swing_end_at_its_impact_or_past_its_end():
    view = bat_views.swing_view(BAT, BASEBALL)
    log, stepper = view.table(), view.steppers[0].slider
    distances = [cl.distance(BAT.placed((0, 0), t * np.radians(150)), BASEBALL) for t in log["time"]]
    assert log["gap"].tolist() == pytest.approx(distances, abs=1e-12)
    stepper.value = stepper.max
    assert "a hit" in view.title
    drag(view, 0, (0, 1))
    assert "a miss" in view.title
    drag(view, 0, (2, -3.4))
    assert "overlap" in view.title
    drag(view, 0, (0, 2))
    view.inputs["swing"].value = 0
    assert "a miss" in view.title
