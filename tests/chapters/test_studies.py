"""The stored studies are whole and verified, their scenes are what they claim, and `reproduce` can be trusted."""

import numpy as np
import pandas as pd
import pytest

import collisionlab as cl
from collisionlab.chapters.reference import studies
from collisionlab.commands import reproduce
from collisionlab.experiments import fit_exponents, load_results, runner, save_results
from collisionlab.experiments.timing.plan import axis, plan
from collisionlab.experiments.verify import Oracle
from collisionlab.scenes import blend


@pytest.mark.parametrize("name", studies.STUDIES)
def test_a_reference_is_verified_and_says_where_it_came_from(name):
    rows = studies.load_reference(name)
    assert set(rows["status"]) <= {"ok", "unsupported"}
    ran = rows[rows["status"] == "ok"]
    assert (ran[["verified", "scene_hash", "versions", "machine"]] != "").all(axis=None)
    assert (ran["seconds"] > 0).all() and ran["seed"].notna().all()


@pytest.mark.parametrize("name", ["scaling", "winners", "worst_cases", "parameters", "memory"])
def test_a_reference_holds_exactly_the_planned_measurements(name):
    planned = 0
    for call in studies._CALLS[name]():
        fixed = ("methods", "scenes", "n", "seeds", "repeats", "sample_seconds", "phase", "memory", "budget")
        axes = {key: axis(key, values) for key, values in call.items() if key not in fixed}
        cases = plan(call.get("methods"), call.get("scenes", "uniform"), call["n"], call.get("seeds", 1), axes)
        phases = 2 if "frames" in call and "phase" not in call else 1
        planned += phases * sum(len(case.contenders) for case in cases)
    assert len(studies.load_reference(name)) == planned


def test_an_unknown_study_is_named():
    for call in (studies.load_reference, studies.run_study):
        with pytest.raises(ValueError, match=r"unknown study 'winner'.*winners"):
            call("winner")


def test_each_parameter_of_the_blend_changes_its_own_property():
    scene = blend(1000, moving_fraction=0.1, size_spread=32, clustering=0.99, speed=0.01)
    sides = scene.boxes[:, 2] - scene.boxes[:, 0]
    assert np.mean(sides**2) == pytest.approx(1)
    assert sides.max() / sides.min() == pytest.approx(32, rel=0.01)
    assert np.ptp(scene.boxes) > 7 * np.ptp(blend(1000).boxes)
    steps = np.hypot(*(scene.frame(1).boxes - scene.boxes)[:, :2].T)
    assert np.array_equal(steps > 0, scene.activity == cl.Activity.ACTIVE) and (steps > 0).sum() == 100
    assert np.median(steps[steps > 0]) == pytest.approx(0.01, rel=0.01)


@pytest.mark.parametrize("case", studies.WORST_CASES.values(), ids=studies.WORST_CASES)
def test_a_worst_case_hurts_and_its_repair_helps(case):
    def work(scene, method, options):
        scene = scene if isinstance(scene, cl.Scene) else cl.Scene(scene)
        index = scene.make_index(method, **options)
        pairs = index.pairs()
        if case.phase == "frame":
            scene.change(1).apply(index)
            pairs = index.pairs()
        assert not Oracle(scene).fault(int(case.phase == "frame"), pairs)
        return index.stats.box_tests + index.stats.insertions

    bad, even = case.scene(3000, **case.settings), cl.scenes.uniform(3000, frames=2)
    assert work(bad, case.method, {}) > 1.5 * work(even, case.method, {})
    if case.phase == "scratch":  # the repair of the other has no insertions to count
        assert work(bad, case.method, {}) > 1.5 * work(bad, *case.repair)


def test_the_stored_exponents_of_time_are_those_of_algorithms():
    rows = studies.load_reference("scaling")
    assert (rows.groupby(["method", "scene", "scene_options", "n"]).size() == 3).all()
    fits = fit_exponents(rows, "seconds")
    assert not (fits["high"] < 0.95).any()
    assert fits.query("scene == 'uniform' and scene_options == 'density=0.2'")["exponent"].notna().all()


def test_each_map_of_winners_has_every_method_once():
    rows = studies.load_reference("winners").query("n == 1000")
    tuned, plain = (studies.with_simd(rows, simd).set_index(["scene_options", "method"]) for simd in (True, False))
    assert set(tuned.index.unique("method")) == set(cl.METHODS) and tuned.index.is_unique
    assert (plain["work"] - tuned["work"] == 0).all()
    assert set(plain.query("options == 'simd=False'").index.unique("method")) == {"bvh", "bands"}


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr(reproduce, "save_plot", lambda *arguments: None)


@pytest.fixture
def small(tmp_path, monkeypatch):
    """A small study in place of "memory", with a reference of its own. Gives that file."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(studies, "data_path", lambda name: tmp_path / name)
    calls = [{"methods": ["brute", "grid"], "n": n, "memory": True, "repeats": 1} for n in (50, 100)]
    monkeypatch.setitem(studies._CALLS, "memory", lambda: calls)
    save_results(studies.run_study("memory"), studies.reference_path("memory"))
    return studies.reference_path("memory")


def test_equal_counts_pass_and_leave_results_and_a_plot(small, tmp_path, capsys):
    before = small.read_bytes()
    assert reproduce.main(["memory"]) == 0
    assert "match exactly: 4 measurements" in capsys.readouterr().out
    assert sorted(path.name for path in (tmp_path / "build/reproduce").iterdir()) == ["memory.csv", "memory.png"]
    assert small.read_bytes() == before


def test_one_changed_count_fails_until_it_is_replaced(small, no_plots, capsys):
    rows = load_results(small)
    rows.loc[0, "box_tests"] += 1
    save_results(rows, small, overwrite=True)
    assert reproduce.main(["memory"]) == 1
    assert "box_tests" in capsys.readouterr().out
    assert load_results(small).equals(rows)
    assert reproduce.main(["memory", "--replace"]) == 0
    assert load_results(small).loc[0, "box_tests"] == rows.loc[0, "box_tests"] - 1


def test_a_reference_with_other_rows_is_a_mismatch_and_not_a_crash(small, capsys):
    save_results(load_results(small).head(1), small, overwrite=True)
    assert reproduce.main(["memory"]) == 1
    assert "3 in one run only" in capsys.readouterr().out


def test_a_wrong_answer_never_becomes_the_reference(small, monkeypatch):
    before = small.read_bytes()
    monkeypatch.setattr(runner, "find_pairs", lambda *arguments: cl.find_pairs(*arguments)[1:])
    assert reproduce.main(["memory", "--replace"]) == 1
    assert small.read_bytes() == before


def test_an_interrupted_run_keeps_its_rows(small, no_plots, tmp_path, monkeypatch):
    interrupts = [KeyboardInterrupt]

    def scene(n):
        if n == 100 and interrupts:
            raise interrupts.pop()
        return cl.scenes.uniform(n)

    monkeypatch.setitem(
        studies._CALLS, "memory", lambda: [{"methods": "grid", "scenes": scene, "n": [50, 100], "repeats": 1}]
    )
    assert reproduce.main(["memory", "--replace"]) == 130
    before = load_results(tmp_path / "build/reproduce/unfinished/memory/memory-0.csv")
    assert reproduce.main(["memory", "--replace"]) == 0
    after = load_results(small)
    assert (after["n"].tolist(), after["seconds"][0]) == ([50, 100], pytest.approx(before["seconds"].item(), abs=1e-9))


def test_a_second_run_of_the_map_counts_the_wins_that_it_contradicts(small, no_plots, monkeypatch, capsys):
    calls = [{"methods": ["brute", "grid"], "n": [20, 30, 40], "repeats": 1}]
    monkeypatch.setitem(studies._CALLS, "winners", lambda: calls)
    rows = studies.run_study("winners")
    save_results(rows.assign(seconds=[1, 2, 1, 2, 1, 1.01]), studies.reference_path("winners"))
    monkeypatch.setattr(reproduce, "run_study", lambda *_: rows.assign(seconds=[1, 2, 2, 1.9, 2, 1]))
    assert reproduce.main(["winners"]) == 0
    assert "with SIMD, this run contradicts 1 of the reference's 2 wins (50.0%)" in capsys.readouterr().out


def test_a_peer_that_is_not_installed_is_neither_compared_nor_lost(small, no_plots, monkeypatch, capsys):
    monkeypatch.setitem(studies._CALLS, "peers", studies._CALLS["memory"])
    ours, stored = load_results(small), studies.reference_path("peers")
    save_results(pd.concat([ours, ours.head(1).assign(method="shapely")]), stored)
    assert reproduce.main(["peers"]) == 0
    assert "only one run has them: shapely" in capsys.readouterr().out
    assert reproduce.main(["peers", "--replace"]) == 1
    assert "shapely" in set(load_results(stored)["method"])


@pytest.mark.parametrize("arguments", [["nothing"], ["memory", "--out", "reference"]])
def test_bad_arguments_stop_before_anything_runs(small, arguments):
    with pytest.raises(SystemExit) as stopped:
        reproduce.main(arguments)
    assert stopped.value.code == 2
