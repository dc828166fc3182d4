import numpy as np
import pandas as pd
import pytest
from scipy import stats

from collisionlab.experiments import fit_exponents, measure, speedups
from collisionlab.scenes import uniform

SIZES = np.repeat([100, 300, 1000, 3000], 3)


def table(values, **columns):
    labels = {"method": "mine", "options": "", "scene": "s", "scene_options": "", "phase": "scratch", "dim": 2}
    facts = {"n": SIZES, "seed": [0, 1, 2] * 4, "box_tests": values, "verified": "brute", "algorithm": ""}
    return pd.DataFrame(labels | facts | columns)


def noisy():
    return table(5 * SIZES**1.3 * np.random.default_rng(0).lognormal(0, 0.2, len(SIZES)))


def test_the_interval_agrees_with_scipy():
    line = stats.linregress(np.log(SIZES), np.log(noisy().box_tests))
    fit = fit_exponents(noisy(), confidence=0.9).iloc[0]
    assert [fit.low, fit.high] == pytest.approx(stats.t.interval(0.9, 10, line.slope, line.stderr), 1e-6)
    assert [fit.exponent, fit.coefficient] == pytest.approx([line.slope, np.exp(line.intercept)])
    assert np.isnan(fit.theory)


def test_repeats_unverified_rows_and_added_columns_change_nothing():
    more = pd.concat([noisy(), noisy(), table(SIZES**3, verified="")])
    pd.testing.assert_frame_equal(fit_exponents(more.assign(own=range(36))), fit_exponents(noisy()))


def test_too_few_points_give_empty_cells():
    assert np.isnan(fit_exponents(noisy()[:3]).exponent[0])
    assert np.isnan(fit_exponents(table(0.0)).exponent[0])
    assert fit_exponents(table(1.0, verified="")).points[0] == 0
    two = fit_exponents(table(SIZES**2.0).iloc[[0, 3]]).iloc[0]
    assert two.exponent == pytest.approx(2)
    assert np.isnan(two.low)
    assert fit_exponents(noisy()[:0]).empty


def test_measured_counts_follow_the_theory():
    methods = {"all": "brute", "sweep": "sweep", "grid": "grid"}
    fits = fit_exponents(measure(methods, n=[400, 1000, 2500], dim=[2, 3], repeats=1, sample_seconds=0, budget=None))
    assert fits.theory.tolist() == pytest.approx([2, 1.5, 1, 2, 5 / 3, 1])
    assert fits.exponent.tolist() == pytest.approx(fits.theory.tolist(), abs=0.2)


def timed(sizes, seconds, **columns):
    return table(1.0, n=np.repeat(sizes, 3), seed=[0, 1, 2] * len(sizes), seconds=np.repeat(seconds, 3), **columns)


def test_time_is_fitted_only_where_the_fixed_cost_no_longer_rules():
    sizes = np.array([10, 100, 1_000, 10_000, 30_000, 100_000])
    rows = timed(sizes, 1e-4 + 2e-7 * sizes, fixed_seconds=1e-4)
    assert np.polyfit(np.log(rows.n), np.log(rows.seconds), 1)[0] < 0.6
    for version in (rows, rows.drop(columns="fixed_seconds")):  # Earlier releases did not store that column.
        fit = fit_exponents(version, "seconds").iloc[0]
        assert (fit.fit_from, fit.fit_to, fit.points) == (10_000, 100_000, 9)
        assert (fit.exponent, fit.fixed_seconds) == (pytest.approx(1), pytest.approx(1e-4))


@pytest.mark.parametrize("sizes", [[10, 100, 1_000], [100, 10_000, 100_000], [10_000, 11_000, 12_000], [100_000]])
def test_sizes_that_are_too_cheap_too_few_or_too_close_give_no_exponent_of_time(sizes):
    rows = timed(sizes, 1e-4 + 2e-7 * np.array(sizes), fixed_seconds=1e-4)
    assert fit_exponents(rows, "seconds")[["exponent", "low", "high", "fit_from", "fit_to"]].isna().all(axis=None)


def test_a_parameter_can_be_the_x_axis():
    results = measure("sweep", n=2000, density=[0.01, 0.04, 0.16], size=2.0, repeats=1, sample_seconds=0, budget=None)
    fits = fit_exponents(results, "pairs", x="density")
    assert fits.scene_options.tolist() == ["size=2.0"]
    assert fits.exponent[0] == pytest.approx(1, abs=0.15)


def test_bad_arguments():
    with pytest.raises(ValueError, match=r"'time' is not a column.*box_tests"):
        fit_exponents(noisy(), "time")
    with pytest.raises(ValueError, match="confidence"):
        fit_exponents(noisy(), confidence=95)


def test_recordings_of_different_sizes_give_an_exponent(tmp_path):
    files = [tmp_path / f"take {k}.csv" for k in range(4)]
    for k, (file, n) in enumerate(zip(files, (100, 200, 200, 400), strict=True)):
        uniform(n, seed=k, frames=2).save(file)
    for scenes, name in ((files, "recordings"), ({"crowd": files}, "crowd")):
        fits = fit_exponents(measure("brute", scenes, repeats=1, sample_seconds=0, budget=None))
        assert fits[["scene", "points"]].values.tolist() == [[name, 4]] * 2
        assert fits.exponent.tolist() == pytest.approx([2, 2], abs=0.01)
    with pytest.raises(TypeError, match="must hold recordings"):
        measure("brute", {"crowd": ["uniform", "slivers"]})


@pytest.mark.parametrize(("seeds", "repeats", "over"), [(4, 2, "seeds"), (1, 4, "repeats")])
def test_a_speedup_has_the_interval_of_its_paired_ratios(seeds, repeats, over):
    rows = measure(
        ["brute", "grid", lambda boxes: []], n=[60, 90], seeds=seeds, repeats=repeats, sample_seconds=0, budget=None
    )
    ratios, sample = np.array([2.0, 3.0, 2.5, 4.0]), rows[over[:-1]].to_numpy(int)
    rows["seconds"] = (1 + sample) * np.where(rows.method == "brute", ratios[sample] * rows.n, 60)
    found = speedups(rows, "brute")
    assert found[["method", "n", "ratios", "over"]].values.tolist() == [["grid", 60, 4, over], ["grid", 90, 4, over]]
    interval = np.exp(stats.ttest_1samp(np.log(ratios), 0).confidence_interval())
    assert found.loc[0, ["speedup", "low", "high"]].tolist() == pytest.approx([stats.gmean(ratios), *interval])
    assert found.speedup[1] == pytest.approx(1.5 * found.speedup[0])


def test_a_baseline_is_one_method_and_one_ratio_has_no_interval():
    rows = measure("grid", n=50, seeds=1, repeats=1, cell_size=[1, 2])
    for baseline in ("grid", "octree"):
        with pytest.raises(ValueError, match="grid cell_size=1; grid cell_size=2"):
            speedups(rows, baseline)
    found = speedups(rows, ("grid", {"cell_size": 2}), "box_tests").iloc[0]
    assert found.speedup == pytest.approx(rows.box_tests[1] / rows.box_tests[0])
    assert np.isnan(found.low)
