import itertools
import json
import socket
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pandas as pd
import pytest
from user_methods import Keeper, all_pairs

import collisionlab as cl
from collisionlab.experiments import Contender, measure, oracle, play, runner, schedule
from collisionlab.paths import data_path
from collisionlab.scenes import Change, Frame, Scene, blend, uniform

ONCE = {"n": 100, "seeds": 1, "repeats": 1, "sample_seconds": 0, "budget": None}


@pytest.fixture
def clock(monkeypatch):
    """A clock that only the test moves."""
    now = [0.0]
    monkeypatch.setattr(play, "perf_counter", lambda: now[0])
    return now


def recording():
    """Objects move, appear, fall asleep and vanish, under layer filters."""
    rng = np.random.default_rng(1)
    boxes = uniform(60, density=2).boxes
    first = {"activity": rng.integers(0, 3, 50), "category": rng.integers(1, 4, 50), "mask": rng.integers(1, 4, 50)}
    nobody, some = Frame.of(boxes[:0]), np.arange(10)
    changes = [
        Change(nobody, some, boxes[some] + 0.5),
        Change(Frame.of(boxes[50:]), some, boxes[some]),
        Change(nobody, some[:0], boxes[:0], some, (some % 3).astype(np.uint8)),
        Change(nobody, some[:0], boxes[:0]),
    ]
    return Scene(boxes[:50], **first, changes=changes)


def test_every_method_is_counted_timed_and_verified_in_both_phases():
    results = measure(n=[50, 120], seeds=[4, 9], repeats=2, frames=3, sample_seconds=0, budget=None)
    assert len(results) == len(cl.METHODS) * 2 * 2 * 2 * 3
    assert set(results.status) == {"ok"}
    assert set(zip(results.phase, results.frame, strict=True)) == {("scratch", 0), ("frame", 1), ("frame", 2)}
    assert (results[["seconds", "fixed_seconds"]] > 0).all(axis=None)
    assert (results.box_tests >= results.pairs).all()
    for row in results.itertuples():
        scene = uniform(row.n, seed=row.seed, frames=3)
        assert row.pairs == len(all_pairs(scene.frame(row.frame).boxes))
        assert row.scene_hash == scene.digest()
        assert row.verified == "oracle"
    brute = results[results.method == "brute"]
    assert (brute.box_tests == brute.n * (brute.n - 1) / 2).all()


def test_a_frame_has_the_counts_of_a_living_index():
    scene = uniform(200, frames=2, speed=0.5)
    index = scene.make_index("sweep")
    index.pairs()
    scene.change(1).apply(index)
    index.pairs()
    row = measure("sweep", scene, phase="frame", **ONCE).iloc[0]
    assert row.swaps == index.stats.swaps > 0
    assert row.box_tests == index.stats.box_tests


def test_parameters_go_to_whoever_takes_them():
    methods = ["sweep", "quadtree", ("quadtree", {"capacity": 99})]
    results = measure(methods, ["uniform", "clustered"], capacity=(2, 30), clusters=np.array([2, 3]), **ONCE)
    assert results.options.tolist() == ["", "capacity=2", "capacity=30", "capacity=99"] * 3
    assert results.capacity.fillna(0).tolist() == [0, 2, 30, 99] * 3
    assert results.scene_options.unique().tolist() == ["", "clusters=2", "clusters=3"]
    assert results.box_tests[1] < results.box_tests[3]


def test_wrappers_get_the_keywords_of_their_kind():
    scenes = ["uniform", lambda n, **keywords: uniform(n, **keywords)]
    methods = ["grid", lambda boxes, **options: cl.find_pairs(boxes, "grid", **options)]
    results = measure(methods, scenes, density=2, cell_size=3, **ONCE)
    assert set(zip(results.options, results.scene_options, strict=True)) == {("cell_size=3", "density=2")}
    assert (results.scene_hash.nunique(), set(results.status)) == (1, {"ok"})


def test_sizes_may_be_floats_or_scenes_of_one_name():
    assert measure("grid", **ONCE | {"n": np.logspace(1, 2, 3)}).n.tolist() == [10, 32, 100]
    assert measure("grid", [uniform(20), uniform(10)], **ONCE).n.tolist() == [10, 20]
    table = pd.DataFrame(np.zeros((3, 4)), columns=["xmin", "ymin", "xmax", "ymax"])
    assert measure("grid", table, **ONCE).pairs.tolist() == [3]


def test_a_generator_is_timed_until_its_last_pair(clock):
    def lazy(boxes):
        yield from all_pairs(boxes)
        clock[0] += 5

    assert measure(lazy, **ONCE)[["seconds", "status"]].values.tolist() == [[5, "ok"]]


def test_a_margin_is_verified_as_such():
    results = measure("grid", margin=[0, 2.0], **ONCE)
    assert set(results.status) == {"ok"}
    assert results.pairs[0] < results.pairs[1]


def test_every_kind_of_scene():
    def row(count, gap=0.0):
        return [(i * (1 + gap), i * (1 + gap) + 1) for i in range(count)]

    level = (data_path("brick_level.tmx"), {"layers": "bricks"})
    scenes = [row, "slivers", uniform(7), np.zeros((3, 4)), level]
    results = measure("bvh", scenes, gap=[0.0, 1.0], **ONCE | {"seeds": 2}).sort_values("scene", kind="stable")
    assert results.scene.tolist() == ["brick_level.tmx", "row", "row", "scene", "slivers", "slivers", "uniform"]
    assert results.pairs.tolist()[1:4] == [99, 0, 3]
    assert results.seed.isna().tolist() == [True] * 4 + [False, False, True]
    assert set(results.status) == {"ok"}


def test_users_methods_get_filters_and_changes_handled():
    class Told(Keeper):
        def __init__(self, boxes, activity):
            super().__init__(boxes)
            self.activity = activity

        def pairs(self):
            return [pair for pair in super().pairs() if self.activity[pair].max() < 2]

    def spoils_its_input(boxes):
        pairs = all_pairs(boxes)[::-1, ::-1].tolist()
        boxes[:] = 0
        return pairs, {"box_tests": 7}

    results = measure([spoils_its_input, Keeper, Told, *cl.METHODS], recording(), **ONCE)
    assert set(results.status) == {"ok"}
    assert (results.groupby("frame").pairs.nunique() == 1).all()
    assert results[results.method == "Keeper"].box_tests.tolist() == [1225, 1225, 1770, 1770, 1770]
    assert set(results[results.method == "spoils_its_input"].box_tests) == {7}


def test_prepare_and_finish_are_not_timed(clock):
    def taking(seconds, function):
        def slow(value):
            clock[0] += seconds
            return function(value)

        return slow

    peer = Contender(
        taking(1, lambda rows: all_pairs(np.array(rows)).T),
        name="peer",
        prepare=taking(10, np.ndarray.tolist),
        finish=taking(100, np.transpose),
    )
    assert measure(peer, **ONCE)[["method", "seconds", "status"]].values.tolist() == [["peer", 1, "ok"]]


def test_failures_stay_as_rows():
    def right_count_wrong_pair(boxes):
        return [*all_pairs(boxes)[1:], (0, 0)]

    def flat(boxes):
        raise NotImplementedError("2D only")

    methods = {
        "swapped": right_count_wrong_pair,
        "twice": lambda boxes: np.tile(all_pairs(boxes), (2, 1)),
        "nothing": lambda boxes: None,
        "raises": lambda boxes: 1 / 0,
        "flat": flat,
        "bad option": ("quadtree", {"capacity": -1}),
        "fine": all_pairs,
    }
    results = measure(methods, **ONCE)
    assert results.status.tolist() == ["wrong"] * 3 + ["error", "unsupported", "error", "ok"]
    assert results.verified.tolist() == [""] * 6 + ["oracle"]
    assert results.pairs[0] == results.pairs[6]
    assert results.detail[3] == "ZeroDivisionError: division by zero"


def test_frames_after_a_failure_are_skipped():
    class Stuck(Keeper):
        def move(self, ids, boxes):
            raise RuntimeError("stuck")

    assert measure(Stuck, frames=4, **ONCE).status.tolist() == ["ok", "error", "skipped", "skipped"]


def test_a_row_names_the_algorithm_that_ran():
    class Derived(cl.METHODS["bvh"]):
        """It is the user's own, and may search in any way."""

    results = measure(["auto", *cl.METHODS, Derived], **ONCE)
    assert results.algorithm.tolist() == [uniform(100).make_index().name, *cl.METHODS, ""]
    assert set(results.status) == {"ok"}


def test_an_over_budget_method_is_not_run_larger(clock):
    sizes = []

    def slow(boxes):
        sizes.append(len(boxes))
        clock[0] += len(boxes) / 100
        return all_pairs(boxes)

    results = measure([slow, "grid"], n=[400, 100, 200], seeds=1, repeats=2, budget=1.5)
    rows = results[results.method == "slow"]
    assert rows.status.tolist() == ["ok", "ok", "over budget", "skipped", "skipped", "skipped"]
    assert rows.verified.tolist() == ["oracle"] * 3 + [""] * 3
    assert rows.detail.iloc[-1] == "over budget at n = 200"
    assert 400 not in sizes
    assert set(results[results.method == "grid"].status) == {"ok"}


def test_methods_take_turns():
    calls = []
    methods = {name: lambda boxes, name=name: calls.append((name, len(boxes))) or all_pairs(boxes) for name in "ab"}
    measure(methods, n=100, seeds=2, repeats=2, sample_seconds=0.001)
    turns = itertools.groupby(name for name, size in calls if size == 100)
    assert "".join(name for name, _ in turns) == "abababab"


@pytest.mark.parametrize("phase", ["scratch", "frame"])
def test_a_method_is_warm_on_the_very_scene_and_a_hiccup_is_not_its_time(clock, monkeypatch, phase):
    monkeypatch.setattr(schedule, "perf_counter", lambda: clock[0])
    calls = []

    def temperamental(boxes):
        calls.append(len(boxes))
        clock[0] += {1: 0.5, 3: 0.002}.get(calls.count(len(boxes)), 0.001)  # It is cold at first, and disturbed once.
        return all_pairs(boxes)

    results = measure(temperamental, **ONCE | {"n": [50, 60], "sample_seconds": 0.02}, frames=2, phase=phase)
    assert results.seconds.tolist() == pytest.approx([0.001, 0.001])
    assert calls.count(60) == pytest.approx(20, abs=1)


def test_the_wait_for_the_oracle_does_not_shorten_the_first_sample(clock, monkeypatch):
    def slow_keys(*arguments):
        clock[0] += 1
        return keys(*arguments)

    def slow_at_first(*arguments):
        clock[0] += next(costs) if len(arguments[0]) == 100 else 0.001
        return cl.find_pairs(*arguments)

    measure("grid", **ONCE)  # This loads the kernels, which would otherwise have the sample taken again.
    keys, costs = oracle.PairFinder.keys, itertools.chain([0.002], itertools.repeat(0.001))
    monkeypatch.setattr(schedule, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(oracle.PairFinder, "keys", slow_keys)
    monkeypatch.setattr(runner, "find_pairs", slow_at_first)
    assert measure("grid", **ONCE | {"sample_seconds": 0.01}).seconds.tolist() == pytest.approx([0.001])


def test_a_wrong_answer_in_any_replay_is_found(clock, monkeypatch):
    monkeypatch.setattr(schedule, "perf_counter", lambda: clock[0])
    calls = itertools.count()

    def forgetful(boxes):
        clock[0] += 0.001
        return [] if len(boxes) == 100 and next(calls) == 5 else all_pairs(boxes)

    assert measure(forgetful, **ONCE | {"sample_seconds": 0.01}).status.tolist() == ["wrong"]


def test_ctrl_c_inside_compiled_code_is_an_interrupt_and_no_row():
    def interrupted(boxes):
        raise SystemError("returned a result with an exception set") from KeyboardInterrupt()

    with pytest.raises(KeyboardInterrupt):
        measure(interrupted, **ONCE)
    with pytest.raises(KeyboardInterrupt):
        cl.advise(uniform(20, frames=2), baseline=interrupted, show=False)


def test_the_blend_is_a_scene_by_name():
    point = {"moving_fraction": 0.5, "size_spread": 30, "clustering": 0.9, "speed": 0.3}
    results = measure(["grid", all_pairs], "blend", **point, **ONCE)
    assert set(results.scene_hash) == {blend(100, **point).digest()}
    assert results[list(point)].drop_duplicates().to_dict("records") == [point]
    assert (set(results.status), results.frame.max()) == ({"ok"}, 5)


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing compiles")
def test_compiling_is_never_timed_even_if_only_large_scenes_need_it(clock):
    kernel = numba.njit(lambda: 0)

    def late(boxes):
        if len(boxes) == 100:
            clock[0] += 1 if kernel.signatures else 1000
            kernel()
        return all_pairs(boxes)

    assert measure(late, **ONCE).seconds.tolist() == [1]


def test_peak_memory():
    def hungry(boxes):
        return np.ones(10**6).any() and all_pairs(boxes)

    results = measure([hungry, "bvh"], memory=True, frames=2, **ONCE)
    assert results[results.method == "hungry"].peak_bytes.between(8e6, 9e6).all()
    assert results[results.method == "bvh"].peak_bytes.between(1, 1e6).all()
    assert "peak_bytes" not in measure("bvh", **ONCE)


def test_rows_say_where_they_ran_but_name_no_host_or_path():
    row = measure("grid", **ONCE).iloc[0]
    assert f"numba {numba.__version__}" in row.versions
    assert "cores" in row.machine
    words = f"{row.worker} {row.machine}".replace(",", " ").split()
    assert socket.gethostname() not in words
    assert str(Path.home()) not in row.to_json()


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"methods": "octree"}, ValueError, "unknown method 'octree'.*quadtree"),
        ({"methods": []}, ValueError, "methods is empty"),
        ({"methods": ("grid", {"capacity": 3})}, TypeError, "no option 'capacity'.*cell_size"),
        ({"methods": [lambda boxes: [], lambda boxes: []]}, ValueError, "name them with a dict"),
        ({"scenes": "unifrom"}, ValueError, "unknown scene 'unifrom'.*uniform"),
        ({"scenes": 5}, TypeError, "a scene is"),
        ({"scenes": lambda n: None}, ValueError, "must return a Scene or boxes"),
        ({"scenes": ("uniform", {"clusters": 2})}, TypeError, "no parameter 'clusters'"),
        ({"densty": [1, 2]}, TypeError, "takes 'densty'.*density"),
        ({"density": []}, ValueError, "density is empty"),
        ({"seed": 1}, TypeError, "did you mean seeds"),
        ({"n": [-1]}, ValueError, "n must be at least 0"),
        ({"repeats": 0}, ValueError, "repeats"),
        ({"sample_seconds": -1}, ValueError, "sample_seconds"),
        ({"budget": 0}, ValueError, "budget"),
        ({"phase": "frames"}, ValueError, "phase must be"),
        ({"phase": "frame"}, ValueError, "one frame only"),
        ({"executor": 4}, TypeError, "get_executor"),
    ],
)
def test_bad_arguments_are_named(arguments, error, words):
    with pytest.raises(error, match=words):
        measure(**ONCE | arguments)


def test_progress_can_go_to_a_function():
    steps = []
    measure(["grid", "bvh"], progress=lambda *step: steps.append(step), phase="scratch", **ONCE)
    assert steps == [(1, 2), (2, 2)]


@pytest.mark.slow
def test_the_bar_shows_in_a_notebook_and_leaves_nothing(tmp_path):
    script = """
import json, nbclient, nbformat
code = "from collisionlab.experiments import measure; _ = measure('grid', n=50, seeds=1, phase='scratch')"
notebook, shown = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), []
class Watcher(nbclient.NotebookClient):
    def process_message(self, message, *rest):
        shown.append(str(message["content"].get("data")))
        return super().process_message(message, *rest)
Watcher(notebook).execute()
print(json.dumps([shown, notebook.cells[0].outputs]))
"""
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True)
    shown, outputs = json.loads(run.stdout)
    assert any("0/3" in text for text in shown)
    assert [output.get("data") for output in outputs] == [{"text/plain": ""}]


def test_a_plain_list_of_boxes_is_one_scene():
    assert cl.measure("grid", [[0, 0, 1, 1], [1, 1, 2, 2]], repeats=1)[["n", "pairs"]].to_numpy().tolist() == [[2, 1]]
