"""The figures show the numbers that are in the table."""

import inspect

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

import collisionlab as cl
from collisionlab.views import plots

SIZES = [100, 200, 400]
ONCE = {"seeds": 1, "repeats": 1, "sample_seconds": 0}


@pytest.fixture(scope="module")
def results():
    """Real counts, with made-up times so that nothing depends on a clock."""
    table = cl.measure(["brute", "sweep"], n=SIZES, budget=None, **ONCE | {"seeds": 3})
    seconds = np.where(table.method == "brute", 4e-6, 1e-6) * table.n * (1 + table.seed / 10)
    return table.assign(seconds=seconds, fixed_seconds=1e-6)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def nothing(boxes):
    return []


def test_a_curve_is_the_median_with_its_percentiles_and_its_fit(results):
    brute, sweep = plots.curves(results, "box_tests")
    assert brute.y.tolist() == [n * (n - 1) / 2 for n in SIZES]
    assert brute.slope == "2.01 ± 0.00 (theory 2)"
    assert sweep.slope.endswith("(theory 1.5)")
    _, sweep = plots.curves(results, "seconds")
    np.testing.assert_allclose([sweep.low, sweep.y, sweep.high], np.outer([1.02e-6, 1.1e-6, 1.18e-6], SIZES))


def test_the_figure_is_log_log_and_states_its_finding(results, tmp_path):
    fig = plots.scaling(results)
    assert fig.get_suptitle() == "At n = 400, brute takes 4 times as long as sweep"
    assert {(ax.get_xscale(), ax.get_yscale()) for ax in fig.axes} == {("log", "log")}
    assert legend(fig.axes[0])[0] == "brute: 2.01 ± 0.00 (theory 2)"
    fig.savefig(tmp_path / "figure.pdf")
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")


def test_points_that_the_fixed_cost_rules_are_hollow_and_too_few_others_give_no_exponent(results):
    larger = pd.concat([results, results[results.n == 400].assign(n=800, seconds=lambda rows: 2 * rows.seconds)])
    for fixed_seconds, fitted, entry in ((1.5e-5, [200, 400, 800], "sweep: 1.00"), (3e-5, [], "sweep: no exponent")):
        sweep = larger[larger.method == "sweep"]
        sweep = sweep.assign(seconds=sweep.seconds + fixed_seconds, fixed_seconds=fixed_seconds)
        (ax,) = plots.scaling(sweep, "seconds").axes
        hollow, filled = ax.lines
        assert (hollow.get_markerfacecolor(), len(hollow.get_xdata())) == ("white", 4)
        assert filled.get_xdata().tolist() == fitted and legend(ax)[0].startswith(entry)


def test_a_method_has_one_colour_in_all_panels_of_a_figure(results):
    colors = []
    for ax, names in zip(Figure().subplots(1, 3), ("ab", "bc", "ca"), strict=True):
        plots.scaling(results.replace({"method": dict(zip(["brute", "sweep"], names, strict=True))}), ax=ax)
        colors += zip(names, (line.get_color() for line in ax.lines), strict=True)
    assert len(set(colors)) == len({color for _, color in colors}) == 3


def test_frames_get_a_linear_axis_and_a_plain_line():
    table = cl.measure("grid", n=50, frames=12, phase="frame", **ONCE)
    (ax,) = plots.scaling(table, "seconds", x="frame").axes
    (line,) = ax.lines
    assert (ax.get_xscale(), len(line.get_xdata()), len(line.get_xdata()[line.get_markevery()])) == ("linear", 11, 1)


def test_only_the_point_over_budget_is_ringed(results):
    slow = results.assign(status=np.where((results.method == "brute") & (results.n == 400), "over budget", "ok"))
    (ring,) = [line for line in plots.scaling(slow, "box_tests").axes[0].lines if line.get_fillstyle() == "none"]
    assert ring.get_xydata().tolist() == [[400, 400 * 399 / 2]]


def test_the_reference_of_the_same_scene_lies_underneath(results):
    other = cl.measure("grid", "slivers", n=SIZES, **ONCE)
    reference = results.merge(other, how="outer")
    (ax,) = plots.scaling(results[results.method == "sweep"], "box_tests", reference=reference).axes
    assert [line.get_alpha() is not None for line in ax.lines] == [True, True, False]
    assert [text.partition(":")[0] for text in legend(ax)] == ["brute (stored reference)", "sweep"]


def test_an_option_is_an_axis_and_a_method_without_it_is_level():
    table = cl.measure(["grid", "brute"], n=100, cell_size=[1, 4, 16], density=[0.1, 1], **ONCE)
    fig = plots.scaling(table, "box_tests", "cell_size", by="density")
    assert [legend(ax) for ax in fig.axes] == [["grid", "brute"]] * 2
    grid, level, _ = fig.axes[0].lines
    assert grid.get_xdata().tolist() == [1, 4, 16]
    assert list(level.get_ydata()) == [4950, 4950]


def test_a_wrong_method_is_named_but_neither_drawn_nor_ranked():
    table = cl.measure({r"$\oops$": nothing, "sweep": "sweep"}, n=SIZES, **ONCE)
    scaling, ranking = plots.scaling(table), plots.ranking(table[table.n == 400])
    assert legend(scaling.axes[1])[0] == r"\$\oops\$: no value, 3 failed"
    assert [text.get_text() for text in ranking.axes[0].texts][1] == "not ranked: wrong"
    for fig in (scaling, ranking, plots.ranking(table[table.method != "sweep"])):
        fig.canvas.draw()  # raises if the name is read as a formula


def test_the_ranking_claims_a_win_only_beyond_the_noise(results):
    largest = results[results.n == 400]
    fig = plots.ranking(largest)
    assert [label.get_text() for label in fig.axes[0].get_yticklabels()] == ["sweep", "brute"]
    assert fig.get_suptitle().startswith("sweep wins, 4 times")
    for spread, is_tie in ((1.01, False), (1.5, True)):
        first = largest.assign(seconds=1 + 0.2 * (largest.method == "brute"))
        both = pd.concat([first, first.assign(repeat=1, seconds=spread * first.seconds)])
        assert ("within noise" in plots.ranking(both).get_suptitle()) == is_tie


@pytest.mark.parametrize("y", ["node_visits", "pairs"])
def test_one_size_or_a_column_of_zeros_still_draws(results, y):
    fig = plots.scaling(results[results.n == 100], y)
    fig.canvas.draw()
    assert fig.get_suptitle().startswith("At n = 100, nothing is below")


@pytest.mark.parametrize(
    ("arguments", "cause"), [({"y": "secs"}, "choose from"), ({"x": "scene"}, "numbers"), ({"by": "x"}, "by='x'")]
)
def test_a_bad_column_is_named(results, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        plots.scaling(results, **arguments)


def test_a_reference_on_other_scenes_is_not_drawn_and_defaults_need_not_be_spelled_out():
    once = {"n": SIZES} | ONCE
    default = inspect.signature(cl.scenes.uniform).parameters["density"].default
    reference = cl.measure(["sweep", "grid"], density=[default, 0.8], **once)
    fig = plots.scaling(cl.measure("sweep", density=2.0, **once), "box_tests", reference=reference)
    assert len(fig.axes[0].lines) == 1
    assert "none of these scenes" in fig.get_supxlabel()
    (ax,) = plots.scaling(cl.measure("sweep", **once), "box_tests", reference=reference).axes
    assert len(ax.lines) == 3
    assert ax.lines[0].get_ydata().tolist() == ax.lines[2].get_ydata().tolist()


def test_each_size_has_its_own_ranking(results):
    fig = plots.ranking(
        results.assign(seconds=results.seconds.mask((results.n == 100) & (results.method == "sweep"), 1))
    )
    (ax,) = fig.axes
    first, second, *_, last = (label.get_text() for label in ax.get_yticklabels())
    assert (first, second, last) == ("brute, n=100", "sweep, n=100", "brute, n=400")


def test_recordings_make_one_curve():
    table = cl.measure("brute", {f"take {n}": cl.scenes.uniform(n) for n in SIZES}, repeats=1)
    assert legend(plots.scaling(table, "box_tests").axes[0]) == ["brute: 2.01 ± 0.01 (theory 2)"]


@pytest.mark.parametrize("plot", [plots.scaling, plots.ranking])
def test_a_plot_fits_a_column_of_a_paper_and_embeds_no_type_3_font(plot, results, tmp_path):
    fig = Figure(figsize=(3.4, 2.5))
    assert plot(results, ax=(ax := fig.subplots())) is fig
    for each in (fig, plot(results)):
        each.savefig(tmp_path / "figure.pdf")
        data = (tmp_path / "figure.pdf").read_bytes()
        assert b"/FontFile2" in data and b"/Type3" not in data
    left, bottom, right, top = fig.get_tightbbox().extents
    assert min(left, bottom, 3.4 - right, 2.5 - top) >= 0
    assert ax.get_position().width * ax.get_position().height > 0.45


@pytest.mark.parametrize("plot", [plots.scaling, plots.ranking])
def test_a_finished_figure_can_be_shrunk_to_a_column_and_put_into_pdf_pages(plot, results, tmp_path):
    fig = plot(results.replace({"method": {"brute": "every pair, in a plain loop"}}))
    fig.set_size_inches(3.4, 2.5)
    with PdfPages(tmp_path / "pages.pdf") as pages:
        pages.savefig(fig)
    assert b"/Type3" not in (tmp_path / "pages.pdf").read_bytes()
    fig.savefig(tmp_path / "alone.pdf")
    assert b"/FontFile2" in (tmp_path / "alone.pdf").read_bytes()  # its text is text again
    left, bottom, right, top = fig.get_tightbbox().extents
    assert min(left, bottom, 3.4 - right, 2.5 - top) >= 0
    assert sum(ax.get_position().width * ax.get_position().height for ax in fig.axes) > 0.3
    assert fig.axes[0].xaxis.label.get_fontsize() >= 6


def test_three_methods_with_no_exponent_fit_a_column():
    fig = plots.scaling(cl.measure(["sweep", "grid", "bvh"], n=[20, 40], **ONCE), "seconds")
    fig.set_size_inches(3.4, 2.5)
    fig.canvas.draw()
    assert fig.axes[0].get_legend().get_window_extent().x1 <= fig.bbox.x1


def test_the_best_value_of_an_option_is_not_called_the_best_of_all():
    table = cl.measure(["quadtree", "grid"], n=200, capacity=[50, 100], loose=[False, True], **ONCE)
    assert (
        plots.scaling(table, "box_tests", "capacity").get_suptitle()
        == "grid is lowest in box tests, whatever the capacity"
    )


def test_each_panel_needs_an_axes(results):
    axes = Figure().subplots(1, 2)
    plots.scaling(results, ax=axes)
    assert [ax.get_ylabel() for ax in axes] == [plots.axis_label("work"), plots.axis_label("seconds")]
    with pytest.raises(ValueError, match="ax must be 1 axes"):
        plots.scaling(results, "pairs", ax=axes)
