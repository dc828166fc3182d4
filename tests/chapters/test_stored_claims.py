"""What the prose of chapters 5 to 7 says about the stored results. Run this after measuring them anew."""

import numpy as np
import pytest

from collisionlab.chapters.reference.studies import CENTRE, WORST_CASES, load_reference
from collisionlab.chapters.speedup import views as speedup
from collisionlab.chapters.who_wins_where import winners
from collisionlab.experiments import fit_exponents, load_results
from collisionlab.paths import data_path

GRIDS_AND_TREES = ["quadtree", "grid", "bvh", "bands", "dynamic_tree"]


@pytest.fixture(scope="module")
def scaling():
    return load_reference("scaling").query("density == 0.2")


@pytest.fixture(scope="module")
def even(scaling):
    return scaling.query("scene == 'uniform'")


@pytest.fixture(scope="module")
def level():
    return load_reference("speedup")


@pytest.fixture(scope="module")
def race():
    return load_reference("winners")


def exponents(rows, y):
    return fit_exponents(rows, y).set_index("method")["exponent"]


def test_5_work_follows_its_theory_except_for_the_quadtree_on_slivers(scaling, even):
    work = exponents(even, "work")
    assert work[["brute", "sweep"]].tolist() == pytest.approx([2, 1.5], abs=0.03)
    assert work[GRIDS_AND_TREES].between(0.95, 1.2).all()
    assert exponents(scaling.query("scene == 'slivers'"), "work")["quadtree"] > work["quadtree"] + 0.05


def test_5_small_sizes_give_a_careless_exponent_below_1_and_mostly_no_careful_one(even):
    small = even.query("n <= 1_000 and method == 'bands'")
    assert np.polyfit(np.log(small["n"]), np.log(small["seconds"]), 1)[0] < 0.9
    assert exponents(even.query("n <= 3_000"), "seconds").isna().mean() > 0.5


def test_5_times_lie_mostly_above_their_theory_but_the_sweeps_lies_below(even):
    time = exponents(even, "seconds")
    assert time[GRIDS_AND_TREES].median() > 1
    assert 1.1 < time["sweep"] < 1.5


def test_5_and_7_the_smallest_nodes_test_least_and_the_valley_of_time_is_wide():
    rows = load_reference("parameters").query("scene == 'uniform'")
    quadtree = rows.dropna(subset="capacity").set_index("capacity")
    best = quadtree["seconds"].idxmin()
    assert quadtree["box_tests"].idxmin() == 1 < best
    assert (quadtree["seconds"] < 1.4 * quadtree["seconds"][best]).sum() >= 3
    grid = rows.dropna(subset="cell_size").set_index("cell_size")["box_tests"]
    assert grid.iloc[0] > grid.min()


def test_6_the_reports_own_map():
    naive = speedup.steps_table(load_results(data_path("reference/speedup_original.csv"))).loc["naive sweep"]
    assert (naive["boxes"], naive["brick-brick"]) == (22_617 + 1, 2_322_644)


def test_6_most_of_the_gain_needs_no_tree(level):
    gain, steps = speedup.gain_table(level), speedup.steps_table(level)
    assert gain["% of all time saved"].iloc[0] > 90 and gain["factor"].prod() > 32
    assert gain["factor"].iloc[0] > gain["factor"].iloc[1] > 1
    tests = steps["box tests"]
    assert steps["brick-brick"]["coherent sorting"] == steps["brick-brick"]["naive sweep"]
    assert 10 * tests["skip passive pairs"] < tests["plain loop"]
    assert steps["speed-up"]["skip passive pairs"] < 2 * steps["speed-up"]["plain loop"]
    assert tests["merged bricks"] > tests["tile-aligned splits"]


def test_6_keeping_the_tree_matters_most(level):
    choices = speedup.choices_table(level, "scattered")
    time = choices["time (µs)"]
    assert time.idxmax() == "rebuilt each frame" and time["compacted each frame"] > time.max() / 5
    assert choices["node visits"]["search from the root"] > choices["node visits"]["quadtree"]


def test_6_the_quadtree_loses_only_without_the_bricks_and_tests_less_than_the_family_rule(level):
    verdicts = speedup.reversal_table(level).loc[800]
    assert not verdicts["with bricks"].str.endswith("slower").any()
    naive, good = verdicts["without bricks"]
    assert good.endswith("slower") and not naive.endswith("faster")
    crowd = level.query("part == 'movers' and method == 'quadtree' and movers == 800")
    assert (crowd["family_tests"] > 2 * crowd["box_tests"]).all()


@pytest.mark.parametrize("name", ["bvh", "bands"])
def test_7_tuning_buys_a_small_factor_and_the_algorithm_a_growing_one(race, name):
    times = race.query("moving_fraction == 1").pivot(index=["n", "scene_options"], columns="method", values="seconds")
    plain = times[f"{name} (no SIMD)"]
    algorithm, tuning = (ratio.groupby("n").median() for ratio in (times["sweep"] / plain, plain / times[name]))
    assert tuning.loc[10_000:].between(0.9, 4).all()
    assert algorithm[100_000] > 1.5 * algorithm[1_000]


def test_7_box_tests_flatter_the_dynamic_tree_and_ties_in_time_are_common(race):
    by_tests, by_work, by_time = (winners.ranking(race, cost) for cost in ("box_tests", "work", "seconds"))
    assert (by_tests["winner"] == "dynamic_tree").sum() > 1.3 * (by_work["winner"] == "dynamic_tree").sum()
    assert by_time["tie"].mean() > 0.15


def test_7_few_movers_cost_a_small_part_of_many(race):
    others = {name: value for name, value in CENTRE.items() if name != "moving_fraction"}
    large = race[(race[list(others)] == list(others.values())).all(axis=1) & (race["n"] >= 100_000)]
    best = large.pivot_table("seconds", "n", "moving_fraction", "min")
    assert (best[0.001] < best[1.0] / 10).all()


def test_7_most_worst_cases_are_quadratic_and_every_repair_helps():
    rows = load_reference("worst_cases")
    work = fit_exponents(rows.query("options == ''"), "work").set_index(["scene", "method"])["exponent"].sort_index()
    assert np.mean([work[name, case.method].max() > 1.8 for name, case in WORST_CASES.items()]) > 0.5
    largest = rows[rows["n"] == rows["n"].max()]
    for name, (method, _, _, (repair, options), _) in WORST_CASES.items():
        here = largest[largest["scene"] == name]
        bad = here[(here["method"] == method) & (here["options"] == "")]["seconds"].item()
        repaired = here[(here["method"] == repair) & ((here["options"] != "") == bool(options))]["seconds"].item()
        assert repaired < bad, name
