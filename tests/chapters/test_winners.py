"""The map names the right winner, and the pictures read what was measured."""

import numpy as np
import pandas as pd
import pytest
from gestures import drag

import collisionlab as cl
from collisionlab.chapters.reference.studies import CENTRE, WORST_CASES, load_reference
from collisionlab.chapters.who_wins_where import winners
from collisionlab.scenes import blend

ONCE = {"seeds": 1, "repeats": 1, "sample_seconds": 0}


def wrong_when_large(boxes):
    return cl.find_pairs(boxes) if len(boxes) < 60 else []


@pytest.fixture(scope="module")
def race():
    """A reader's own table with made-up times. The grid leads by 20%, and the fastest of all fails at n = 99."""
    rows = cl.measure(["sweep", "grid", wrong_when_large], n=[50, 99], density=[0.5, 2], **ONCE)
    seconds = rows["method"].map({"sweep": 1.2, "grid": 1.0, "wrong_when_large": 0.1})
    # The second repeat differs by 10% at the low density, and by 50% at the high one.
    again = rows.assign(repeat=1, seconds=seconds * np.where(rows["density"] < 1, 1.1, 1.5))
    return pd.concat([rows.assign(seconds=seconds), again])


def test_a_win_is_larger_than_the_measured_noise_and_wrong_answers_do_not_count(race):
    ranks = winners.ranking(race)
    assert ranks.loc[99].to_numpy().tolist() == [["grid", "sweep", 1.2, False], ["grid", "sweep", 1.2, True]]
    assert set(ranks.loc[50, "winner"]) == {"wrong_when_large"}
    alone = winners.ranking(race, without="grid").loc[99, ["winner", "runner_up", "tie"]]
    assert alone.to_numpy().tolist() == [["sweep", "", False]] * 2
    with pytest.raises(ValueError, match="'joules'"):
        winners.ranking(race, "joules")


def test_the_map_of_a_readers_table_counts_wins_and_ties_down_to_no_method(race):
    view = winners.winner_map(race, race)
    assert list(view.counters.values()) == [2, 1, 1, "wrong_when_large"] and view.point == {"n": 99, "density": 0.5}
    view.inputs["cost"].value = "work"
    for tick in view.ticks.values():
        tick.value = False
    assert list(view.counters.values()) == [0, "wrong_when_large"]
    with pytest.raises(ValueError, match="two swept columns"):
        winners.winner_map(race[race["n"] == 50])


@pytest.mark.parametrize(
    ("arguments", "cells"),
    [
        ({"n": [40, 80], "capacity": [1, 8, 64]}, 6),  # Only one of the methods takes this option.
        ({"n": 40, "density": [0.1, 1], "dim": [2, 3]}, 4),
        ({"n": [40, 80], "scenes": ["uniform", "slivers"]}, 4),
        ({"n": [40, 80], "scenes": "blend", "clustering": [0, 0.9], "frames": 2}, 4),
        ({"n": [40, 80], "loose": [False, True]}, 4),
    ],
)
def test_any_two_swept_columns_make_a_map_on_which_all_methods_meet(arguments, cells):
    rows = cl.measure(["quadtree", "brute"], **arguments, **ONCE)
    rows["seconds"] = np.where(rows["method"] == "brute", 1, 3.0)
    assert (winners.ranking(rows)[["winner", "runner_up", "margin"]] == ["brute", "quadtree", 3]).all(axis=None)
    view = winners.winner_map(rows)
    drag(view, 0, (0, 0), start=(0, 1))
    assert view.counters["cells won by brute"] == cells and "3.00×" in view.title


def test_rows_that_leave_a_parameter_at_its_default_join_only_that_cell():
    swept = cl.measure("grid", "blend", n=[40, 80], clustering=[0, 0.9], phase="scratch", **ONCE)
    mine = cl.measure("brute", "blend", n=[40, 80], phase="scratch", **ONCE)
    assert (winners.ranking(pd.concat([swept, mine]))["runner_up"] != "").tolist() == [True, False] * 2


@pytest.fixture
def chart():
    return winners.winner_map(load_reference("winners").query("n <= 10_000 and size_spread < 1000 and speed < 1"))


def test_the_ring_goes_where_it_is_clicked_or_typed_and_the_picture_names_all_five_values(chart):
    drag(chart, 0, (0, 0), start=(1.05, 3.05))
    assert chart.point == CENTRE | {"n": 1_000, "moving_fraction": 1}
    for name, text in {"n": "5k", "moving_fraction": "10%", "speed": "0.25"}.items():
        chart.fields[name].value = text
    assert "n = 5,000, moving fraction = 0.1, size spread = 1, clustering = 0, speed = 0.25" in chart.title
    for text in ("90", "0,9", "0.1 0.2", "much"):
        chart.fields["clustering"].value = text
        assert "clustering" in chart.stage.stale and chart.button.disabled
    chart.reset()
    assert chart.point == CENTRE | {"n": 10_000} and not chart.stage.stale


def test_without_simd_the_map_shows_the_times_of_the_plain_loops():
    stored = load_reference("winners").query("n <= 1_000 and size_spread == 1")
    rows = stored.assign(seconds=stored["method"].map({"bvh": 1, "grid": 2, "bands (no SIMD)": 1.5}).fillna(9))
    rows["noise"] = 0.05
    assert set(winners.ranking(rows)["winner"]) == {"bvh"}
    assert set(winners.ranking(rows, simd=False)["winner"]) == {"bands"}
    view = winners.winner_map(rows)
    view.inputs["simd"].value = False
    assert view.counters["cells won by bands"] == 8


def test_a_race_is_measured_shown_and_kept(chart):
    rows = chart.race(n=150, speed=2)
    scene = blend(150, **CENTRE | {"speed": 2})
    pairs = [len(cl.find_pairs(method="brute", **scene.frame(k)._asdict())) for k in range(1, 6)]
    assert set(rows["method"]) >= set(cl.METHODS) and (rows["pairs"] == np.mean(pairs)).all()
    assert "at the ring: your run" in chart.text
    for point, error in [
        ({"n": 50, "clustering": 90}, ValueError),
        ({"density": 1}, TypeError),
        ({"n": 5.5}, Exception),
    ]:
        with pytest.raises(error, match=list(point)[-1]):
            chart.race(**point)
    assert chart.point["n"] == 150
    assert set(chart.race(n=1, moving_fraction=0)["status"]) == {"ok"}
    assert (chart.table()["origin"] == "your run").sum() == 2 * len(rows)


def test_the_small_picture_of_each_worst_case_shows_the_repair_working():
    results = load_reference("worst_cases")
    view = winners.worst_case_view(results, results)
    for view.inputs["case"].value in WORST_CASES:
        work = []
        for view.inputs["repaired"].value in (False, True):
            work.append(view.result.stats.box_tests + view.result.stats.node_visits)
        assert work[0] > work[1] > 0, view.values["case"]
        view.handles[0].add((0, 0))
        assert len(view.scene) == len(view.result) == len(view.handles[0].first) + 1


def test_the_loose_quadtree_removes_most_of_the_lines_in_the_picture():
    view = winners.worst_case_view(load_reference("worst_cases"), case="quadtree: boxes on the split lines")
    before = view.counters["box tests"]
    view.inputs["repaired"].value = True
    assert view.counters["box tests"] < before / 4


def test_a_click_on_the_map_draws_no_new_axes(chart):
    rasters = chart.frame()[0]["rasters"]
    for cell in [(0, 0), (2, 3)]:
        drag(chart, 0, (0, 0), start=cell)
        assert chart.frame()[0]["rasters"] == rasters


def test_a_winner_that_needs_no_test_has_no_infinite_lead(race):
    view = winners.winner_map(race.assign(box_tests=np.where(race["method"] == "grid", 0, 5)))
    view.inputs["cost"].value = "box_tests"
    assert view.counters["cells won by grid"] == 4 and "inf×" not in repr(view.frame())


def test_auto_is_held_against_the_fastest_named_method():
    results = load_reference("worst_cases")
    table = winners.auto_table(results.assign(seconds=results["method"].map({"auto": 3.0, "grid": 2.0}).fillna(9)))
    assert table.index.tolist() == list(WORST_CASES)
    assert set(table.iloc[:, 0]) == {"grid"} and set(table.iloc[:, -1]) == {1.5}


def test_the_parameter_view_finds_both_minima_of_any_option():
    rows = load_reference("parameters")
    view = winners.parameter_view(
        rows.assign(seconds=1 + abs(rows["capacity"] - 64), box_tests=1 + abs(rows["capacity"] - 2))
    )
    assert "capacity = 2," in view.title and view.title.endswith(" 64")
    rows = cl.measure("bvh", n=300, build=["morton", "median", "sah"], **ONCE)
    view = winners.parameter_view(rows.assign(seconds=[2.0, 1.0, 3.0], box_tests=[9, 8, 7]), rows, parameter="build")
    assert "build = sah" in view.title and view.title.endswith("median") and "3.00×" in view.counters.values()


def test_the_title_compares_with_the_fastest_other_library(race):
    assert "No other library ran" in winners.against_peers(race)
    rows = race[(race["method"] == "grid") & (race["repeat"] == 0)]
    peers = [rows.assign(method="slow", seconds=60.0), rows.assign(method="quick", seconds=0.5)]
    assert winners.against_peers(pd.concat([rows, *peers])).endswith("quick, takes 0.5× the time of grid")
