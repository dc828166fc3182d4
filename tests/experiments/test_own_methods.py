"""What a study of one's own methods relies on: honest resuming, counters, split times, supersets and cutting off."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numba
import numpy as np
import pytest
import user_methods
from pandas.testing import assert_frame_equal
from user_methods import Keeper, all_pairs

import collisionlab as cl
from collisionlab.experiments import (
    Contender,
    compare_counts,
    load_results,
    measure,
    peer_contenders,
    play,
    save_results,
)
from collisionlab.experiments.timing import trials
from collisionlab.experiments.timing.measure import Run
from collisionlab.scenes import uniform

ONCE = {"n": 100, "seeds": 1, "repeats": 1, "sample_seconds": 0, "budget": None}
GRID = "cl.find_pairs(boxes, 'grid', cell_size={})"

# A cell that defines `mine`, which reports no counts, and a later cell that changes it.
SETTINGS = {
    "a global": ("CELL = 2\ndef mine(boxes): return " + GRID.format("CELL"), "CELL = 50"),
    "a helper": ("def cell(): return 2\ndef mine(boxes): return " + GRID.format("cell()"), "def cell(): return 50"),
    "a helper's global": ("C = 2\ndef cell(): return C\ndef mine(boxes): return " + GRID.format("cell()"), "C = 50"),
    "a closure": (f"def make(cell): return lambda boxes: {GRID.format('cell')}\nmine = make(2)", "mine = make(50)"),
    "a default": (f"def make(c): return lambda boxes, c=c: {GRID.format('c')}\nmine = make(2)", "mine = make(50)"),
    "an instance": (
        f"class G:\n def __call__(self, boxes): return {GRID.format('self.cell')}\nmine = G(); mine.cell = 2",
        "mine.cell = 50",
    ),
    "a bound method": (
        f"class G:\n cell = 2\n def find(self, boxes): return {GRID.format('self.cell')}\nmine = G().find",
        "G.cell = 50",
    ),
    "a subclass of a method": (
        "class mine(cl.METHODS['grid']):\n scale = 2\n @property\n def size(self): return self.scale",
        "mine.scale = 50",
    ),
    "a dict": ("C = {'cell': 2}\ndef mine(boxes): return " + GRID.format("C['cell']"), "C['cell'] = 50"),
    "an array": (
        "import numpy as np\nC = np.full(2000, 2.0)\ndef mine(boxes): return " + GRID.format("C[999]"),
        "C[999] = 50",
    ),
}


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """A clock that ticks when it is read, and otherwise moves only when the test says so."""
    now = [0.0]

    def read():
        now[0] += 2**-20
        return now[0]

    monkeypatch.setattr(play, "perf_counter", read)
    return now


@pytest.mark.parametrize(("first", "later"), SETTINGS.values(), ids=SETTINGS)
def test_old_rows_never_answer_a_new_question(first, later, tmp_path):
    cell, path = {"__name__": "readers_cells", "cl": cl}, tmp_path / "study.csv"
    exec(first, cell)
    study = ONCE | {"n": [80, 100], "save": path}
    assert set(measure(cell["mine"], **study).status) == {"ok"}
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:2]))
    assert len(measure(cell["mine"], **study)) == 2
    data = path.read_bytes()
    exec(later, cell)
    with pytest.raises(FileExistsError, match=r"different study.*has changed"):
        measure(cell["mine"], **study)
    assert path.read_bytes() == data


def test_a_rerun_sees_what_no_fingerprint_can_and_forgives_a_random_count(tmp_path, monkeypatch):
    def mine(boxes):
        index = cl.make_index(boxes, "grid", cell_size=float(os.environ["CELL"]))
        return index.pairs(), {"box_tests": index.stats.box_tests, "luck": np.random.default_rng().random()}

    monkeypatch.setenv("CELL", "2")
    first = measure(mine, **ONCE, save=tmp_path / "study.csv")
    assert_frame_equal(measure(mine, **ONCE, save=tmp_path / "study.csv"), first)
    monkeypatch.setenv("CELL", "50")
    with pytest.raises(FileExistsError, match="mine has changed: at n = 100 it had box_tests"):
        measure(mine, **ONCE, save=tmp_path / "study.csv")


@pytest.mark.parametrize("factor", [1 / 200, 9])
def test_without_counts_a_very_different_time_is_refused(factor, tmp_path, monkeypatch):
    def mine(boxes):
        os.environ["NOW"] = str(float(os.environ["NOW"]) + float(os.environ["COST"]))
        return all_pairs(boxes)

    monkeypatch.setattr(play, "perf_counter", lambda: float(os.environ["NOW"]))
    monkeypatch.setenv("NOW", "0")
    monkeypatch.setenv("COST", "0.01")
    first = measure(mine, **ONCE, save=tmp_path / "study.csv")
    monkeypatch.setenv("COST", "0.015")
    assert_frame_equal(measure(mine, **ONCE, save=tmp_path / "study.csv"), first)
    monkeypatch.setenv("COST", str(0.01 * factor))
    with pytest.raises(FileExistsError, match=r"mine has changed: at n = 100 it took 0\.01 s"):
        measure(mine, **ONCE, save=tmp_path / "study.csv")


def test_a_hiccup_in_one_stored_repeat_is_no_change_of_the_method(tmp_path):
    study = ONCE | {"repeats": 3, "save": tmp_path / "study.csv"}
    rows = measure(all_pairs, **study)
    rows.loc[2, "seconds"] *= 50
    save_results(rows, study["save"], overwrite=True)
    assert_frame_equal(measure(all_pairs, **study), rows)


def test_code_that_changes_its_own_state_gets_its_whole_curve_from_one_run(tmp_path, clock):
    settings = {"cost": 1}

    def mine(boxes):
        clock[0] += settings["cost"]
        return all_pairs(boxes)

    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    study = ONCE | {"methods": ["grid", mine], "n": [80, 100], "phase": "scratch", "save": tmp_path / "study.csv"}
    with pytest.raises(KeyboardInterrupt):
        measure(**study, progress=interrupt)
    before = load_results(study["save"]).assign(worker="the first run")
    save_results(before, study["save"], overwrite=True)
    settings["cost"] = 2
    results = measure(**study)
    assert results.seconds[results.method == "mine"].tolist() == pytest.approx([2, 2], rel=1e-3)
    assert (results.worker == "the first run").tolist() == [True, False, False, False]
    assert_frame_equal(load_results(study["save"]), results)


def counting(boxes, depth=0):
    late = {"spills": 5} if len(boxes) > 90 else {}
    return all_pairs(boxes), {"cache_lines": 2, "share": np.float32(0.5), "seconds": 7, "depth": 8, **late}


class WithStats(Keeper):
    def pairs(self):
        self.stats = {"box_tests": 3, "cache_lines": 4}
        return super().pairs()


def test_own_counters_are_columns_that_survive_saving_and_resuming(tmp_path):
    study = ONCE | {"methods": ["grid", counting, WithStats], "n": [80, 100], "depth": 1, "save": tmp_path / "s.csv"}
    next(batches := Run(**study).rows())
    next(batches)
    results = measure(**study)
    assert results.cache_lines.fillna(0).tolist() == [0, 2, 4] * 2
    assert results.spills.fillna(0).tolist() == [0, 0, 0, 0, 5, 0]
    assert results.loc[1, ["share", "own_seconds", "depth", "own_depth"]].tolist() == [0.5, 7, 1, 8]
    assert_frame_equal(load_results(study["save"]), results)
    assert_frame_equal(measure(**study), results)
    assert set(compare_counts(results, results.assign(spills=6)).differences.column) == {"spills"}


def test_update_and_query_are_timed_apart(clock):
    class Slow(Keeper):
        def move(self, ids, boxes):
            clock[0] += 3
            super().move(ids, boxes)

        def pairs(self):
            clock[0] += 1
            return super().pairs()

    times = measure([Slow, all_pairs], frames=2, phase="frame", **ONCE)[["seconds", "update_seconds", "query_seconds"]]
    np.testing.assert_allclose(times.to_numpy(), [[4, 3, 1], [0, np.nan, np.nan]], atol=1e-4)


def test_a_conservative_method_is_verified_as_a_superset():
    def by_x(boxes):
        return all_pairs(boxes[:, ::2])

    by_x.conservative = True
    boxes = uniform(100).boxes
    right = all_pairs(boxes)
    faulty = {
        "misses": lambda boxes: [pair for pair in by_x(boxes).tolist() if pair != right[0].tolist()],
        "repeats": lambda boxes: [*by_x(boxes), right[0]],
        "itself": lambda boxes: [*by_x(boxes), (1, 1)],
    }
    results = measure([by_x, *(Contender(f, name=name, conservative=True) for name, f in faulty.items())], **ONCE)
    assert results.status.tolist() == ["ok", "wrong", "wrong", "wrong"]
    assert results.false_positives[0] == len(by_x(boxes)) - len(right) > 0
    assert results.detail[1].startswith("it misses 1 of")


def test_a_run_hands_over_its_rows_as_they_come():
    run, handed = Run(["grid", all_pairs], **ONCE | {"n": [50, 80]}, phase="scratch"), []
    for rows in run.rows():
        handed += [row["trial"] for row in rows]
        assert run.table().trial.tolist() == handed == list(range(run.done))
    assert run.done == run.total == 4


def test_the_peers_are_contenders():
    results = measure(peer_contenders(), **ONCE)
    assert "scipy" in set(results.method) and set(results.status) == {"ok"}


@pytest.mark.slow
@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing compiles")
def test_what_hangs_or_crashes_is_cut_off_and_the_rest_goes_on(monkeypatch):
    monkeypatch.setattr(trials, "GRACE", 0.5)
    cell = {"__name__": "readers_cells", "all_pairs": all_pairs, "numba": numba, "os": os}
    code = """
@numba.njit
def spin(n):
    x = 1
    while n > 90 and x:
        x = x * 3 % 7
    return x
def compiled(boxes): return spin(len(boxes)) and all_pairs(boxes)
def loops(boxes):
    while len(boxes) > 90: pass
    print("chatter")
    return all_pairs(boxes)
def dies(boxes): return os._exit(3) if len(boxes) == 120 else all_pairs(boxes)
"""
    exec(code, cell)
    methods = [cell[name] for name in ("compiled", "loops", "dies")]
    results = measure(methods, n=[80, 100, 120], seeds=1, repeats=1, budget=0.25, cut_off=True)
    assert results.status.tolist() == ["ok"] * 3 + ["cut off", "cut off", "ok"] + ["skipped", "skipped", "error"]
    assert results.detail.iloc[-1] == "its process ended with code 3"
    with pytest.raises(ValueError, match="needs a budget"):
        measure(methods, cut_off=True, budget=None)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends a real SIGINT")
def test_ctrl_c_ends_the_worker_and_leaves_a_file_that_resumes(tmp_path):
    flag, path = tmp_path / "flag", tmp_path / "study.csv"
    study = ONCE | {"n": [80, 150], "budget": 100, "cut_off": True, "flag": str(flag), "save": str(path)}
    code = f"import collisionlab as cl, user_methods; cl.measure(user_methods.stalls_once, **{study!r})"
    folder = Path(user_methods.__file__).parent
    with subprocess.Popen([sys.executable, "-c", code], cwd=folder, stderr=subprocess.PIPE) as child:
        while not flag.exists() and child.poll() is None:
            time.sleep(0.05)
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60)[1].endswith(b"KeyboardInterrupt\n")
    with pytest.raises(ProcessLookupError):
        os.kill(int(flag.read_text()), 0)
    assert load_results(path).n.tolist() == [80]
    assert measure(user_methods.stalls_once, **study).status.tolist() == ["ok", "ok"]
