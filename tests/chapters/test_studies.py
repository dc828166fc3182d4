"""The stored studies are whole and verified, their scenes are what they claim, and `reproduce` can be trusted."""

import numpy as np
import pandas as pd
import pytest

import collisionlab as cl
from collisionlab.chapters.reference import studies
from collisionlab.commands import reproduce
from collisionlab.experiments import compare_counts, load_results, runner, save_results
from collisionlab.experiments.timing import jobs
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
        fixed = ("methods", "scenes", "n", "seeds", "repeats", "phase", "memory", "budget")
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


def test_condense_keeps_the_fastest_repeat_the_mean_frame_and_any_failure():
    rows = cl.measure(["sweep", "grid"], n=50, seeds=1, frames=3, speed=2, phase="frame", budget=None)
    rows["seconds"] = rows["repeat"].map({0: 9.0, 1: 1.0, 2: 4.0}) + rows["frame"]
    rows.loc[rows.index[rows["method"] == "grid"][0], ["status", "verified"]] = "wrong", ""
    short = studies.condense(rows).set_index("method")
    assert list(short["status"].items()) == [("sweep", "ok"), ("grid", "wrong")]
    assert short.loc["sweep", "seconds"] == 2.5
    assert short.loc["sweep", "box_tests"] == rows.loc[rows["method"] == "sweep", "box_tests"].mean()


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


def test_an_interrupted_run_measures_only_the_rest(small, no_plots, tmp_path, monkeypatch):
    measured, trial = [], jobs.Job._trial

    def fourth_is_interrupted(job, trials, which, *rest):
        measured.append((job.case.n, job.case.contenders[which].name))
        if len(measured) == 4:
            raise KeyboardInterrupt
        return trial(job, trials, which, *rest)

    monkeypatch.setattr(jobs.Job, "_trial", fourth_is_interrupted)
    assert reproduce.main(["memory"]) == 130
    assert reproduce.main(["memory"]) == 0
    assert measured[-1] == (100, "grid") not in measured[4:-1]  # the others are checks of stored rows
    assert compare_counts(load_results(small), load_results(tmp_path / "build/reproduce/memory.csv"))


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
