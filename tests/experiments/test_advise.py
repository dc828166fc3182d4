"""The adviser. Where a decision rests on time, the times are made from the counters, so that they never vary."""

import json

import numpy as np
import pandas as pd
import pytest
from user_methods import Keeper, all_pairs

import collisionlab as cl
from collisionlab.experiments import Contender, export_merged
from collisionlab.experiments.advice import race
from collisionlab.experiments.advice.scene_statistics import History, excerpt, scene_statistics
from collisionlab.experiments.play import COUNTERS
from collisionlab.experiments.runner import Runner
from collisionlab.paths import data_path
from collisionlab.scenes import Scene, clustered, tile_walls, uniform

FLOOR = np.array([[x, y, x + 1, y + 1] for y in (0, 9) for x in range(3, 43)], float)


@pytest.fixture(autouse=True)
def counted_time(monkeypatch):
    """A frame costs a microsecond a step, and the clock runs only then."""
    now, real = [0.0], Runner.play

    def play(*arguments, enough=lambda answers: False, **how):
        def priced(answers):
            work = [count for name, count in answers[-1].counts.items() if name in COUNTERS]
            answers[-1].cost = 1e-6 * (1 + sum(work) if work else 500)
            now[0] += answers[-1].cost
            return enough(answers)

        played = real(*arguments, enough=priced, **how)
        return played._replace(seconds=sum(answer.cost for answer in played.answers))

    monkeypatch.setattr(Runner, "play", play)
    monkeypatch.setattr(race, "perf_counter", lambda: now[0])
    monkeypatch.setattr(race, "_SAMPLE_SECONDS", 0.0)
    return now


def advise(scene, **arguments):
    return cl.advise(scene, show=False, progress=False, **arguments)


def steps(scene, method, **options):
    index, work = scene.make_index(method, **options), []
    index.pairs()
    for k in range(1, scene.n_frames):
        scene.change(k).apply(index)
        index.pairs()
        work.append(1 + index.stats.box_tests + index.stats.node_visits + index.stats.swaps)
    return work


def test_rows_are_ranked_and_their_options_reproduce_their_figures(capsys):
    scene = uniform(200, frames=5)
    table = cl.advise(scene, progress=False)
    assert sorted(table["method"]) == sorted(cl.METHODS)
    assert table["median_ms"].is_monotonic_increasing
    for row in table.itertuples():
        work = steps(scene, row.method, **row.options)
        assert (row.median_ms, row.worst_ms) == pytest.approx((np.median(work) / 1e3, max(work) / 1e3))
    assert capsys.readouterr().out == table.attrs["report"] + "\n"
    assert f"with {table['box_tests'][0]:,.0f} box tests" in table.attrs["sections"]["Why"][0]
    names = {"cl": cl, "scene": scene}
    exec(table.attrs["code"], names)
    assert names["index"].name == table["method"][0]
    json.dumps(table.attrs)


def test_tuning_finds_the_best_capacity_and_beats_the_default():
    scene = uniform(300, frames=4)
    tree = advise(scene).set_index("method").loc["quadtree"]
    grid = [{"capacity": capacity, "loose": loose} for capacity in (4, 8, 16, 25, 50) for loose in (False, True)]
    best = min(np.median(steps(scene, "quadtree", **options)) for options in grid)
    assert 1e3 * tree["median_ms"] <= 1.05 * best < np.median(steps(scene, "quadtree"))


def test_the_users_methods_join_and_a_wrong_one_gets_no_time():
    def swaps_a_pair(boxes):
        pairs = all_pairs(boxes)
        pairs[:1] = 0, len(boxes) - 1
        return pairs

    def crashes(boxes):
        raise KeyError("oops")

    table = advise(
        uniform(100, moving_fraction=0.5, density=1, frames=3), extra=[all_pairs, Keeper, crashes], budget=0.01
    )
    rows = table.set_index("method")
    assert rows["status"][["all_pairs", "Keeper", "crashes"]].tolist() == ["ok", "ok", "error"]
    assert rows.loc["Keeper", "box_tests"] == 4950
    assert rows["pairs"].nunique() == 1
    last = advise(uniform(100, density=1, frames=3), extra={"mine": swaps_a_pair}, budget=0.01).iloc[-1]
    assert (last["method"], last["status"], last["leader"], last["fits"]) == ("mine", "wrong", False, False)
    assert np.isnan(last["median_ms"])


def test_a_worst_frame_over_the_budget_loses_and_equals_are_called_equal():
    scene = uniform(50, frames=6)

    def spiky(boxes):
        return all_pairs(boxes), {"box_tests": 9000 * np.array_equal(boxes, scene.frame(3).boxes)}

    def steady(boxes):
        return all_pairs(boxes), {"box_tests": 5}

    extra = {"spiky": spiky, "steady": steady, "twin": steady}
    assert advise(scene, extra=extra)["method"][0] == "spiky"
    table = advise(scene, extra=extra, frame_ms=5)
    assert table["method"].iloc[[0, -1]].tolist() == ["steady", "spiky"]
    assert table["method"][table["leader"]].tolist() == ["steady", "twin"]
    assert "It ties with twin" in table.attrs["report"]
    assert "spiky has a lower median" in table.attrs["report"]


@pytest.mark.parametrize(
    ("frame_ms", "words"),
    [(100, "Collisions are not the"), (10, "It fits"), (4, "change is needed"), (1e-4, "No method")],
)
def test_the_baseline_is_judged_against_the_frame(frame_ms, words):
    table = advise(uniform(100, frames=3), baseline="brute", frame_ms=frame_ms, budget=0.01)  # 4,950 tests, so 4.951 ms
    assert table["method"][table["baseline"]].tolist() == ["brute"]
    assert words in table.attrs["sections"]["Frame budget"][0]


@pytest.mark.slow
def test_a_hopeless_method_never_sees_the_whole_scene(counted_time):
    sizes = []

    def quadratic(boxes):
        sizes.append(len(boxes))
        return cl.find_pairs(boxes), {"box_tests": len(boxes) ** 2 // 2}

    table = advise(uniform(20_000, moving_fraction=0.01, frames=3), baseline=quadratic, budget=8)
    assert set(table["method"][table["status"] == "too slow"]) >= {"brute", "quadratic"}
    assert max(sizes) < 5000
    assert counted_time[0] < 8
    assert "quadratic is too slow" in table.attrs["report"]


def test_a_level_gets_movers_and_its_fixes_are_measured():
    table = advise(
        Scene(FLOOR, tile_size=1, name="$a<b>"), baseline=("quadtree", {"capacity": 4}), movers=12, budget=0.01
    )
    assert "12 simulated movers" in table.attrs["sections"]["Scene"][1]
    assert table.attrs["scene"]["objects"] == 92
    fixes = pd.DataFrame(table.attrs["fixes"]).set_index("fix")
    assert set(fixes.index) == {"passive", "passive + merged tiles", "aligned root"}
    assert fixes["speedup"].is_monotonic_decreasing
    assert fixes.loc["passive", "pairs_before"] - fixes.loc["passive", "pairs_after"] == pytest.approx(2 * 39)
    assert "leaves 14 boxes of 92" in " ".join(table.attrs["sections"]["Fixes to the level"])


def test_a_baseline_within_the_noise_is_kept_everywhere_in_the_advice():
    def taking(tests):
        return lambda boxes: (all_pairs(boxes), {"box_tests": tests})

    scene = uniform(300, frames=3)
    close = advise(scene, baseline=Contender(taking(101), name="mine"), extra={"other": taking(99)}, budget=0.01)
    assert close["method"][:2].tolist() == ["mine", "other"]
    assert close.attrs["sections"]["Advice"][0].startswith("Keep mine")
    far = advise(scene, baseline=Contender(taking(140), name="mine"), extra={"other": taking(99)}, budget=0.01)
    assert far["method"][0] == "other" and "Keep" not in far.attrs["report"]


def test_a_switch_that_the_baseline_turns_off_stays_off():
    table = advise(uniform(20, frames=2), baseline=("dynamic_tree", {"rotations": False}), budget=0.01)
    assert table["options"][table["baseline"]].item()["rotations"] is False


def test_the_gain_of_passive_objects_is_put_down_to_those_that_change():
    enemies = np.array([[3 + k % 20 * 2, 3 + k // 20 * 2] for k in range(40)])
    boxes, types = np.vstack([FLOOR, np.hstack([enemies, enemies + 1])]), ["wall"] * 80 + ["enemy"] * 40
    table = advise(Scene(boxes, types=types, activity=[1] * 80 + [0] * 40), baseline="brute", movers=3, budget=0.01)
    texts = dict(
        zip((fix["fix"] for fix in table.attrs["fixes"]), table.attrs["sections"]["Fixes to the level"], strict=True)
    )
    assert texts.keys() == {"passive", "merged tiles"}
    assert "40 of type 'enemy'" in texts["passive"] and "wall" not in texts["passive"]
    assert "leaves 45 boxes of 123" in texts["merged tiles"] and "Mark" not in texts["merged tiles"]


def test_a_mask_drops_exactly_the_pairs_within_a_type():
    boxes = np.tile([0.0, 0, 9, 9], (7, 1))
    scene = Scene.from_frames([boxes, boxes + 1], types=["shot"] * 5 + ["ship"] * 2)
    (fix,) = advise(scene, budget=0.01).attrs["fixes"]
    assert (fix["fix"], fix["pairs_before"], fix["pairs_after"]) == ("masks", 21, 11)


@pytest.mark.parametrize(
    "scene",
    [[[1, 1, 1, 1]], [[0, 1], [1, 2]], [[3, 3, 3, 3, 3, 3]] * 30, Scene(FLOOR, activity=2), data_path("recording.csv")],
)
def test_odd_scenes_get_verified_advice(scene):
    assert set(advise(scene, budget=0.02)["status"]) == {"ok"}


def test_an_excerpt_holds_the_same_frames_around_the_busiest():
    rows = [(k, i, i + k, 0, i + k + 1, 1) for k in range(20) for i in range(9 if k == 12 else 2)]
    scene = cl.load_scene(pd.DataFrame(rows, columns=["frame", "id", "xmin", "ymin", "xmax", "ymax"]))
    part = excerpt(scene, History.of(scene).busiest, 4)
    assert part.frame_numbers.tolist() == [9, 10, 11, 12, 13]
    for k in range(5):
        assert all(map(np.array_equal, part.frame(k), scene.frame(9 + k)))


def test_the_scene_statistics_reads_back_what_a_generator_was_told():
    even = scene_statistics(uniform(2000, moving_fraction=0.25, speed=0.3, frames=3))
    assert (even.objects, even.moving_fraction, even.passive_fraction) == (2000, 0.25, 0.75)
    assert even.speed == pytest.approx(0.3, rel=1e-3)
    assert even.clustering < 0.02 < 0.7 < scene_statistics(clustered(2000, frames=2)).clustering


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"budget": 0}, "budget"),
        ({"frame_ms": float("nan")}, "frame_ms"),
        ({"movers": 5}, "has its own"),
        ({"baseline": "octree"}, "unknown method"),
        ({"baseline": Contender("grid", {"cell_size": -1})}, "cell_size"),
    ],
)
def test_bad_arguments_are_named(arguments, words):
    with pytest.raises(ValueError, match=words):
        advise(uniform(10, frames=2), **arguments)


def test_the_export_holds_the_walls_alone_and_overwrites_nothing(tmp_path):
    path = tmp_path / "walls.tmx"
    assert export_merged(Scene(FLOOR).with_movers(5), path) == 2
    with pytest.raises(FileExistsError):
        export_merged(tile_walls(50), path)
    assert cl.load_scene(path).boxes.tolist() == [[3, 0, 43, 1], [3, 9, 43, 10]]


def test_a_conservative_method_is_ranked_with_its_false_positives_and_counters():
    def by_x(boxes):
        return all_pairs(boxes[:, ::2]), {"cache_lines": 2, "noise": 3}

    scene = uniform(60, frames=2)
    rows = advise(scene, extra=Contender(by_x, conservative=True), budget=0.01).set_index("method")
    surplus = len(by_x(scene.frame(1).boxes)[0]) - len(all_pairs(scene.frame(1).boxes))
    assert rows.loc["by_x", ["status", "false_positives", "cache_lines", "own_noise"]].tolist() == ["ok", surplus, 2, 3]


def test_a_few_small_boxes_in_a_wide_field_cover_little_and_the_code_loads_their_file(tmp_path):
    low = np.array([[0, 0], [99, 0], [0, 99], [99, 99], [30, 40], [70, 20]])
    boxes = np.hstack([low, low + 1])
    Scene.from_frames([boxes, boxes + 1]).save(tmp_path / "it's.csv")
    table = advise(tmp_path / "it's.csv", budget=0.01)
    assert table.attrs["sections"]["Scene"][0].endswith("cover at most 0.06% of the world.")
    assert table.attrs["scene"]["largest_over_median"] == 1
    names = {"cl": cl}
    exec(table.attrs["code"], names)
    assert len(names["index"]) == 6


@pytest.mark.parametrize(("types", "is_partial"), [("aabc", False), ("abcd", True), (["a", "a", "", ""], True)])
def test_a_partial_list_of_types_says_so(types, is_partial):
    scene = Scene([(3 * k, 0, 3 * k + 1, 1) for k in range(4)], types=list(types))
    fixes = advise(scene, movers=1, budget=0.01).attrs["sections"]["Fixes to the level"]
    (text,) = (text for text in fixes if "never move" in text)
    assert ("such as" in text) == is_partial
