import numpy as np
import pandas as pd
import pytest

import collisionlab as cl
from collisionlab.experiments import condense, standings


def rows_of(times, **columns):
    """A table with these times for the repeats of each method."""
    labels = {"options": "", "scene": "s", "scene_options": "", "n": 9, "seed": 0, "phase": "scratch"}
    rows = [(method, repeat, time) for method, each in times.items() for repeat, time in enumerate(each)]
    table = pd.DataFrame(rows, columns=["method", "repeat", "seconds"])
    return table.assign(**labels | {"status": "ok", "verified": "oracle"} | columns)


@pytest.mark.parametrize(
    ("rival", "wins"),
    [
        ([1.10, 1.11, 1.12], True),
        ([1.03, 1.03, 1.03], False),
        ([1.30, 1.60, 1.90], False),
        ([1.30, 1.31, 1.32, 9.0], True),
        ([1.20], False),
        ([1.30], True),
    ],
    ids=["steady", "too close to tell", "scattered", "one hiccup", "timed once", "timed once and far behind"],
)
def test_a_win_is_larger_than_the_measured_spread(rival, wins):
    rows = rows_of({"rival": rival, "best": [1.01, 1.0, 1.02]})
    for table in (standings(rows), standings(condense(rows))):
        assert table[["method", "rank", "ratio"]].values.tolist() == [["best", 1, 1], ["rival", 2, min(rival)]]
        assert (table.wins.tolist(), table.tied.tolist()) == ([wins, False], [True, not wins])


def test_counts_tie_only_when_equal_and_a_lone_method_beats_nobody():
    times = {"a": [1], "b": [1]}
    tables = [
        rows_of(times, n=n, work=work) for n, work in enumerate([[101, 100], [7, 7], [0, 0], [0, 3], [5, np.nan]])
    ]
    best = standings(pd.concat(tables), "work").query("rank == 1")
    assert best.method.tolist() == ["b", "a", "a", "a", "a"]
    assert best.wins.tolist() == [True, False, False, True, False]


def test_a_method_that_failed_on_one_seed_is_not_ranked():
    good, bad = rows_of({"a": [1], "b": [2]}), rows_of({"a": [1], "b": [4]}, seed=1, status=["wrong", "ok"])
    assert standings(pd.concat([good, bad]))[["method", "seconds"]].values.tolist() == [["b", 3]]
    assert standings(good[:0]).empty


def test_condense_keeps_the_fastest_repeat_the_mean_frame_and_any_failure():
    rows = cl.measure(["sweep", "grid", "bvh"], n=50, seeds=1, frames=3, speed=2, phase="frame", sample_seconds=0)
    rows["seconds"] = rows["repeat"].map({0: 8.5, 1: 1.0, 2: 4.0}) + rows["frame"]
    rows.loc[rows.index[rows["method"] == "grid"][0], ["status", "verified"]] = "wrong", ""
    rows.loc[(rows["method"] == "bvh") & (rows["repeat"] > 0), ["status", "verified", "seconds"]] = (
        "skipped",
        "",
        np.nan,
    )
    short = condense(rows).set_index("method")
    assert list(short["status"].items()) == [("sweep", "ok"), ("grid", "wrong"), ("bvh", "ok")]
    assert short.loc["sweep", ["seconds", "noise"]].tolist() == [2.5, 3]
    assert short.loc["sweep", "work"] == rows.loc[rows["method"] == "sweep", "work"].mean()
