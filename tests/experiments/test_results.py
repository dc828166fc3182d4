import csv
import itertools
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import user_methods
from pandas.testing import assert_frame_equal
from user_methods import all_pairs, stalls_once

import collisionlab as cl
from collisionlab.experiments import compare_counts, load_results, measure, play, save_results
from collisionlab.scenes import uniform

STUDY = {"methods": ["grid", all_pairs], "n": [80, 150], "seeds": 2, "repeats": 1, "frames": 3, "sample_seconds": 0}
STUDY["budget"] = None
NASTY = ["=1+1", " @x", "-2", "+a", "'q", "007", "True", "NA", "nan", 'a,"b"', "$é<b>", "two\r\nlines"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new folder" / "results.csv"


def stalled_process(flag):
    deadline = time.monotonic() + 100
    while not flag.exists():
        assert time.monotonic() < deadline, "no process reached the stall"
        time.sleep(0.02)
    return int(flag.read_text())


def test_a_saved_run_loads_back_the_same(path):
    methods = ["sweep", "quadtree", ("grid", {"cell_size": 1 / 3}), lambda boxes: 1 / 0]
    scenes = ["uniform", uniform(9)]
    results = measure(
        methods, scenes, n=40, seeds=1, loose=[True, False], capacity=4, memory=True, sample_seconds=0, save=path
    )
    assert_frame_equal(load_results(path), results, check_exact=True)
    assert set(results.loose.dropna()) == {True, False}
    assert len(pd.read_csv(path)) == len(results)
    save_results(results, path, overwrite=True)
    assert_frame_equal(load_results(path), results, check_exact=True)


def test_users_text_stays_text(path):
    def labelled(n, label=""):
        return uniform(n)

    results = measure(
        dict.fromkeys(NASTY, all_pairs), labelled, n=5, repeats=1, sample_seconds=0, label=NASTY, save=path
    )
    expected = [*NASTY[:-1], "two  lines"]
    assert results.method.unique().tolist() == results.label.unique().tolist() == expected
    with path.open(encoding="utf-8", newline="") as file:
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in csv.reader(file) for cell in row)


def test_any_table_saves_and_an_old_file_is_replaced_only_on_request(path):
    table = pd.DataFrame({"=name": ["=a", "b"], "ratio": [-0.1, np.nan], "count": [1, 2]})
    save_results(table, path)
    with pytest.raises(FileExistsError, match="overwrite=True"):
        save_results(table[:1], path)
    assert_frame_equal(load_results(path), table)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "not a results file"),
        ("x,y\n1,2\n", "not a results file.*save_results"),
        ("x,collisionlab_format\n1,2\n", "later release"),
        ("x,collisionlab_format\n1\n1,1\n", "line 2"),
    ],
)
def test_bad_files_are_named(tmp_path, text, words):
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(ValueError, match=f"bad.csv.*{words}"):
        load_results(tmp_path / "bad.csv")


def test_a_run_resumes_after_ctrl_c(path, monkeypatch):
    # Each call takes a little longer than the last, so a row that is measured anew shows, and a busy machine does not.
    monkeypatch.setattr(play, "perf_counter", itertools.accumulate(itertools.count(10_000)).__next__)

    def interrupt(done, total):
        if done == 6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        measure(**STUDY, save=path, progress=interrupt)
    before = load_results(path)
    assert len(before) == 8
    results = measure(**STUDY, save=path)
    assert_frame_equal(results[:8], before, check_exact=True)
    assert compare_counts(results, measure(**STUDY))


def test_a_file_cut_anywhere_keeps_every_whole_row(path):
    study = STUDY | {"methods": {"é,'": "grid"}, "n": 30, "seeds": 1, "frames": 4}
    whole = measure(**study, save=path)
    data = path.read_bytes()
    ends = [i for i, byte in enumerate(data) if byte == ord("\n")]
    for cut in [ends[0] + 1, *range(ends[2] - 3, ends[2] + 9), ends[3] - 60, len(data) - 1]:
        path.write_bytes(data[:cut])
        kept = sum(end <= cut for end in ends[1:])
        assert len(load_results(path)) == kept
        results = measure(**study, save=path)
        assert results.seconds[:kept].tolist() == whole.seconds[:kept].tolist()
        assert results.frame.tolist() == [0, 1, 2, 3]
        assert_frame_equal(load_results(path), results)


@pytest.mark.slow
def test_a_run_resumes_after_a_kill(path, tmp_path):
    flag = tmp_path / "flag"
    study = {"n": [80, 150], "seeds": 2, "repeats": 1, "budget": None, "flag": str(flag), "save": str(path)}
    code = f"import collisionlab.experiments as e, user_methods as u; e.measure(u.stalls_once, **{study!r})"
    with subprocess.Popen([sys.executable, "-c", code], cwd=Path(user_methods.__file__).parent) as child:
        try:
            stalled_process(flag)
        finally:
            child.kill()
    before = load_results(path)
    results = measure(stalls_once, **study)
    assert (before.n.tolist(), results.n.tolist()) == ([80, 80], [80, 80, 150, 150])
    assert_frame_equal(results[:2], before, check_exact=True)


def test_a_resumed_study_remembers_what_was_over_budget(path):
    study = {"methods": "grid", "n": [80, 90], "budget": 1e-12, "sample_seconds": 0}
    first = measure(**study, save=path)
    assert first.status.value_counts().to_dict() == {"skipped": 15, "over budget": 3}
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:9]))
    assert_frame_equal(measure(**study, save=path), first)


def edited(boxes):
    return all_pairs(boxes[::1])


@pytest.mark.parametrize(
    "change", [{"n": [80]}, {"seeds": 3}, {"density": 1.0}, {"methods": {"grid": "grid", "all_pairs": edited}}]
)
def test_another_studys_file_is_left_alone(path, change):
    measure(**STUDY, save=path)
    data = path.read_bytes()
    with pytest.raises(FileExistsError, match="different study"):
        measure(**STUDY | change, save=path)
    assert path.read_bytes() == data


def test_an_edit_of_the_package_that_changes_no_count_still_starts_another_study(path, monkeypatch):
    measure(**STUDY, save=path)
    read = Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda file: read(file) + (b"# edited" if file.name == "grid.py" else b""))
    with pytest.raises(FileExistsError, match="different study"):
        measure(**STUDY, save=path)


def test_a_foreign_file_is_left_alone(tmp_path):
    (tmp_path / "notes.csv").write_text("precious")
    with pytest.raises(ValueError, match="not a results file"):
        measure(**STUDY, save=tmp_path / "notes.csv")
    assert (tmp_path / "notes.csv").read_text() == "precious"


def test_a_generator_that_changed_its_scenes_cannot_resume(path):
    seeds = iter(range(9))
    study = {"methods": "grid", "scenes": lambda n: uniform(n, seed=next(seeds)), "n": 20, "save": path}
    measure(**study)
    with pytest.raises(ValueError, match="differs from the one in the saved rows"):
        measure(**study)


def test_compare_counts():
    first, second = measure(**STUDY), measure(**STUDY | {"repeats": 2})
    assert repr(compare_counts(first, second)) == "The counts match exactly: 24 measurements compared."
    second.loc[0, "box_tests"] += 1
    comparison = compare_counts(first, second)
    assert not comparison
    assert comparison.differences[["method", "column"]].values.tolist() == [["grid", "box_tests"]]
    part = compare_counts(first, first[first.method == "grid"])
    assert not part
    assert repr(part) == "No count differs where both runs have one: 12 measurements compared, 12 in one run only."
    assert repr(compare_counts(first, first.assign(n=7 + first.n))).startswith("Nothing to compare")
    assert not compare_counts(first[:0], first[:0])
    assert not compare_counts(first, first.assign(scene_hash="other"))
    assert not compare_counts(first, first.assign(status="wrong"))
    slower = first.assign(status=["over budget"] * 20 + ["skipped"] * 4)
    assert compare_counts(first, slower)
    assert compare_counts(first, slower).skipped == 4


@pytest.fixture
def importable(monkeypatch):
    """Lets a new process import user_methods."""
    monkeypatch.setenv("PYTHONPATH", str(Path(user_methods.__file__).parent), prepend=os.pathsep)


@pytest.mark.slow
def test_threads_and_processes_give_the_rows_of_a_serial_run(importable):
    study = STUDY | {"scenes": ["uniform", uniform(30, frames=2)]}
    serial = measure(**study)
    spawn = multiprocessing.get_context("spawn")
    for executor in (ThreadPoolExecutor(2), ProcessPoolExecutor(1, spawn)):
        with executor:
            results = measure(**study, executor=executor)
        assert_frame_equal(*(run.drop(columns=[*run.filter(like="seconds"), "worker"]) for run in (results, serial)))
    assert set(results.worker).isdisjoint(serial.worker)


def test_a_failed_job_loses_no_row_of_the_others(path):
    def fussy(n, seed):
        return uniform(n, seed=1 // seed)

    with ThreadPoolExecutor(1) as executor, pytest.raises(ZeroDivisionError):
        measure("grid", fussy, n=20, repeats=1, save=path, executor=executor)
    assert load_results(path).seed.tolist() == [1, 2]


@pytest.mark.slow
def test_a_killed_dask_worker_loses_no_row(path, tmp_path, importable):
    distributed = pytest.importorskip("distributed", reason="needs the dask extra")
    flag = tmp_path / "flag"
    study = STUDY | {"methods": ["grid", stalls_once], "flag": str(flag)}
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            local_directory=str(tmp_path),
        ) as cluster,
        distributed.Client(cluster) as client,
        ThreadPoolExecutor(1) as background,
    ):
        workers = set(client.run(os.getpid).values())
        run = background.submit(measure, **study | {"seeds": 1}, save=path, executor=client.get_executor())
        victim = stalled_process(flag)
        assert victim in workers
        os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))
        results = run.result(timeout=100)
    serial = measure(**study | {"seeds": 1})
    assert compare_counts(results, serial)
    assert results.trial.tolist() == serial.trial.tolist()
    assert_frame_equal(load_results(path), results)
    assert not results[results.n == 150].worker.str.endswith(f"-{victim}").any()
    assert set(results.worker).isdisjoint(serial.worker)


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    results = measure("grid", n=20, save="~/s.csv")
    save_results(load_results("~/s.csv"), "~/t.csv")
    cl.experiments.export_merged(uniform(5), "~/walls.tmx")
    assert_frame_equal(load_results(tmp_path / "home/t.csv"), results)
    assert [path.name for path in tmp_path.iterdir()] == ["home"]
