import numpy as np
import pytest
from gestures import drag

from collisionlab.chapters.speedup import views as speedup
from collisionlab.experiments import load_results
from collisionlab.paths import data_path


@pytest.fixture
def results():
    return load_results(data_path("reference/speedup.csv"))


def set_time(results, methods, seconds, noise=0.05):
    results.loc[results["method"].isin(methods), ["seconds", "noise"]] = seconds, noise


def test_the_level_shows_the_tests_that_the_index_counts():
    view = speedup.level_view(step=1)
    assert view.table()["tested"].sum() == 22_617
    for step in (3, 4, 5, 6, 7, 8):
        view.controls[0].value = step
        assert view.table()["tested"].sum() == view.counters["box tests"] >= view.counters["pairs found"] > 0


def test_the_dragged_player_touches_what_brute_force_says():
    view = speedup.level_view()
    start, found = view.scene.boxes[-1], 0
    for step, handle, by in [(5, 0, [-1600, -1500]), (1, 1, [20, 13]), (3, 1, [-31, 8]), (8, 0, [-404, 77])]:
        view.controls[0].value = step
        drag(view, 0, by, handle=handle, pixel=0.5)
        bricks, player = view.scene.boxes[:-1], view.scene.boxes[-1]
        touching = (bricks[:, :2] <= player[2:]).all(axis=1) & (player[:2] <= bricks[:, 2:]).all(axis=1)
        assert np.array_equal(view.table()["touched"], touching)
        assert view.table()["tested"][touching].all()
        found += touching.sum()
    assert found and player - start == pytest.approx([-2015, -1402] * 2)
    drag(view, 0, [30, 0], handle=1, sides=(0, 0, 1, 0), pixel=0.5)
    view.inputs["frame"].value = 3
    assert np.diff(view.scene.boxes[-1, ::2]) == pytest.approx(np.diff(start[::2]) + 30)
    view.inputs["frame"].value = 0
    view.reset()
    assert view.scene.boxes[-1] == pytest.approx(start)


def test_amdahls_law_opens_on_the_measured_gain_and_turns_the_reported_32x_into_2x(results):
    set_time(results, ["naive sweep"], 96e-6)
    set_time(results, ["quadtree"], 10e-6)
    view = speedup.game_view(results, other_work=94)
    assert "9.6×" in view.text and "1.9×" in view.text
    view.inputs["step"].value = view.inputs["step"].options[-1]
    assert "32×" in view.title and "2.0×" in view.title


def test_the_gain_is_split_by_factor_and_by_time(results):
    for method, seconds in {"naive sweep": 1010e-6, "skip passive pairs": 101e-6, "quadtree": 10e-6}.items():
        set_time(results, [method], seconds)
    assert speedup.gain_table(results).to_numpy().tolist() == [[10, 909, 90.9], [10.1, 91, 9.1]]


@pytest.mark.parametrize(
    ("seconds", "noise", "verdict"), [(1.2, 0.1, "1.2× slower"), (0.5, 0.1, "2.0× faster"), (1.2, 0.5, "about level")]
)
def test_the_verdict_follows_the_data(results, seconds, noise, verdict):
    set_time(results, ["naive sweep", "good sweep"], 1)
    set_time(results, ["quadtree"], seconds, noise)
    assert (speedup.reversal_table(results) == verdict).all(axis=None)


@pytest.mark.parametrize("same_level", [True, False])
def test_a_rerun_takes_over_the_title_the_band_and_the_bars(results, same_level):
    yours = results.copy() if same_level else results.assign(scene_hash="another")
    set_time(yours, ["naive sweep"], 120e-6)
    set_time(yours, ["quadtree"], 10e-6)
    set_time(yours, ["plain loop"], 240e-6)
    plot = speedup.steps_plot(results, yours)
    assert "12× faster" in plot.get_suptitle() and "2.0× slower" in plot.get_suptitle()
    band = plot.axes[1].patches[-1]
    assert band.get_x() + band.get_width() == pytest.approx(120 / 32)
    crosses = plot.axes[1].lines[0].get_xdata()
    assert crosses == pytest.approx(1e6 * results["seconds"][: 8 * same_level].to_numpy())
    assert all(len(ax.lines[0].get_xdata()) == 5 * same_level for ax in speedup.choices_plot(results, yours).axes)
    race = speedup.movers_view(results, yours)
    assert race.counters["quadtree"] == "10 µs" and ("pale band" in race.text) == same_level


def test_wrong_or_missing_rows_are_not_drawn(results):
    with pytest.raises(ValueError, match="no rows of 'movers'"):
        speedup.reversal_table(results[:8])
    results.loc[3, "status"] = "wrong"
    with pytest.raises(ValueError, match="plain loop found the wrong pairs"):
        speedup.steps_plot(results)
