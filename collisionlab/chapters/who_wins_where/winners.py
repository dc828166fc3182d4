"""Who wins where: the map of winners, worst cases, parameter curves and memory.

Each function takes a study's results, and draws a `reference` from another run faintly underneath.
"""

from functools import cache, partial
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd

from ...boxes import Floats
from ...broad import METHODS, make_index
from ...experiments.timing.plan import describe
from ...scenes import Scene
from ...views import Boxes, Choice, Pen, Toggle, View, picture, plots, style
from ..common.log_charts import measured_chart
from ..common.options import one_of
from ..common.pairs import tests_and_pairs
from ..reference.origin import origin_of
from ..reference.studies import WORST_CASES
from .cells import ranking, rows_at
from .race_map import winner_map

__all__ = ["against_peers", "auto_table", "memory_plot", "parameter_view", "ranking", "winner_map", "worst_case_view"]

PARAMETERS = {"capacity": "quadtree", "cell_size": "grid", "leaf_size": "bvh", "build": "bvh"}
_PARAMETER_CHARTS = {
    "count": {"box_tests": ("box tests", style.TESTED), "node_visits": ("node visits", style.NODE)},
    "time (ms)": {"ms": ("time", style.ACTIVE)},
}
_WORST_CASE_CHARTS = {"work": plots.axis_label("work"), "ms": "time (ms)"}
_CLOSE_UPS = {
    "quadtree: one far outlier": (slice(-1), "all but the far outlier"),
    "bands: a knot": (slice(-120, None), "close-up of the knot"),
}


def _runs(results: pd.DataFrame, reference: pd.DataFrame | None) -> list[pd.DataFrame]:
    return [results] if reference is None else [results, reference]


def _verified(results: pd.DataFrame) -> pd.DataFrame:
    return results[results["verified"] != ""]


def _over(results: pd.DataFrame, x: str, **where: str) -> pd.DataFrame:
    """The median counts and time of the verified rows that have these values, by x, in the order of measuring."""
    rows = rows_at(_verified(results), where)
    return rows.assign(ms=1000 * rows["seconds"]).groupby(x, sort=False).median(numeric_only=True)


@cache
def _small_copy(name: str) -> tuple[Scene, Floats]:
    """A worst case in its last frame, and how far each box has just moved. A last row of zeros serves added boxes."""
    case = WORST_CASES[name]
    made = case.scene(240 if case.method == "bands" else 80, **case.settings)  # A smaller knot does no harm.
    scene = made if isinstance(made, Scene) else Scene(made)
    before, now = (scene.frame(max(scene.n_frames - k, 0)).boxes for k in (2, 1))
    return Scene(now, activity=scene.activity), np.vstack([now - before, np.zeros(4)])[:, [0, 1, 0, 1]]


def _worst_case_curves(results: pd.DataFrame, name: str) -> pd.DataFrame:
    """Over n: the method on its bad scene, its repair there, and the method on an even scene."""
    method, _, _, (repair, options), phase = WORST_CASES[name]
    over_n = partial(_over, results, "n", phase=phase)
    curves = {
        "bad": over_n(method=method, options="", scene=name),
        "repaired": over_n(method=repair, options=describe(options), scene=name),
        "even": over_n(method=method, options="", scene="uniform"),
    }
    return pd.concat(curves, axis=1).swaplevel(axis=1)


def worst_case_view(results: pd.DataFrame, reference: pd.DataFrame | None = None, *, case: str | None = None) -> View:
    """A method on its bad scene, on an even scene, and repaired. The view's `result` is the index that is drawn."""
    measured = [name for name in WORST_CASES if name in set(results["scene"])]
    if not measured or case not in (None, *measured):
        raise ValueError(f"the results have no worst case {case or 'at all'!r}; they have: {', '.join(measured)}")

    @picture(
        "AAABBCC",
        charts="BC",
        height=540,
        case=Choice("worst case", measured, case),
        repaired=Toggle("draw the repair's tests"),
        boxes=Boxes(lambda case: _small_copy(case)[0]),
    )
    def view(p: Pen, case: str, repaired: bool, boxes: Floats) -> Any:
        """A small bad scene with a line for each box test, and the work and time of larger ones."""
        worst, editor, motion = WORST_CASES[case], p.inputs["boxes"], _small_copy(case)[1]
        method, options = worst.repair if repaired else (worst.method, {})
        if method == "quadtree":  # With the usual capacity, so few boxes would hardly split the root.
            options = {"capacity": 4, **options}
        part, caption = _CLOSE_UPS.get(case, (slice(None), "a small copy of the scene"))
        p.look_at(editor.first[part])
        p.caption(caption)
        index = make_index(boxes - motion[editor.rows], method, activity=editor.scene.activity, **options)
        if motion.any():
            index.pairs()
            index.move(np.arange(len(boxes)), boxes)
        p.links(boxes, tests_and_pairs(index, 200_000)[0], "tested", "box test", width=0.4)
        p.boxes(boxes, style.ACTIVE, width=1, keys=np.arange(len(boxes)))
        p.count({"box tests": index.stats.box_tests, "node visits": index.stats.node_visits})

        looks = {
            "bad": (f"{worst.method} on this scene", style.TOUCHING, "o"),
            "repaired": (f"repair: {describe(worst.repair[1]) or worst.repair[0]}", style.NODE, "s"),
            "even": (f"{worst.method} on an even scene", style.MUTED, "^"),
        }
        runs = [p.keep(_worst_case_curves, run, case) for run in _runs(results, reference)]
        for chart, (y, ylabel) in zip(p.panels[1:], _WORST_CASE_CHARTS.items(), strict=True):
            measured_chart(chart, "n (boxes)", ylabel, [run[y] for run in runs], looks)
        p.panels[1].caption(origin_of(results))
        times = runs[0]["ms"]
        gain = (times["bad"] / times["repaired"]).dropna()
        p.say(f"{case}. At n = {gain.index[-1]:,} the repair is {gain.iloc[-1]:.1f} times as fast")
        p.view.table = results
        return index

    return view


def auto_table(results: pd.DataFrame) -> pd.DataFrame:
    """On each worst case at the largest n: the fastest method with default options, and what "auto" did."""
    rows = rows_at(_verified(results), {"n": results["n"].max(), "options": ""})
    rows = rows[rows["scene"].isin(WORST_CASES)]
    auto = rows[rows["method"] == "auto"].set_index("scene")
    best = rows[rows["method"] != "auto"].sort_values("seconds").drop_duplicates("scene").set_index("scene")
    columns = {
        "fastest method": best["method"],
        "its time (ms)": 1000 * best["seconds"],
        "auto chose": auto["algorithm"],
        "auto's time, as a multiple of that": auto["seconds"] / best["seconds"],
    }
    return pd.DataFrame(columns, auto.index).round(2).rename_axis(columns=origin_of(results))


def parameter_view(
    results: pd.DataFrame, reference: pd.DataFrame | None = None, *, parameter: str = "capacity"
) -> View:
    """Box tests, node visits and time over one option of one method."""
    measured = [name for name in PARAMETERS if name in results]
    one_of("parameter", parameter, measured)

    @picture(
        "AB",
        charts="AB",
        height=480,
        option=Choice("option", [(f"{PARAMETERS[name]}: {name}", name) for name in measured], parameter),
        scene=Choice("scene", results["scene"].unique()),
        setting=widgets.IntSlider(4, max=9, description="step along the x axis", readout=False),
    )
    def view(p: Pen, option: str, scene: str, setting: int) -> None:
        """Counts and time against the values of one option."""
        runs = [p.keep(_over, run, option, method=PARAMETERS[option], scene=scene) for run in _runs(results, reference)]
        rows = runs[0]
        # The values double from one to the next, so even steps make a logarithmic scale.
        names, by_step = list(map(style.number, rows.index)), [run.reindex(rows.index).reset_index() for run in runs]
        p.inputs["setting"].max = last = len(rows) - 1
        chosen = min(setting, last)
        for chart, (ylabel, looks) in zip(p.panels, _PARAMETER_CHARTS.items(), strict=True):
            measured_chart(chart, plots.axis_label(option), ylabel, by_step, looks, names)
            starred = rows[next(iter(looks))]
            chart.dots((starred.argmin(), starred.min()), style.INK, "lowest value", size=16, marker="*")
            chart.segments([(chosen, y) for y in chart.ax.get_ylim()], style.CURRENT, "your value", width=1)
        fewest, fastest, here = names[rows["box_tests"].argmin()], names[rows["ms"].argmin()], rows.iloc[chosen]
        p.caption(origin_of(results))
        p.say(f"The box tests are fewest at {option} = {fewest}, and the time is least at {fastest}")
        p.count({option: names[chosen], "box tests": here["box_tests"], "node visits": here["node_visits"]})
        p.count({"time, as a multiple of the least": f"{here['ms'] / rows['ms'].min():.2f}×"})
        p.view.table = results

    return view


def memory_plot(results: pd.DataFrame, reference: pd.DataFrame | None = None) -> style.Plot:
    """Peak bytes per box at the largest n, beyond those of brute force, which has no structure."""
    n = results["n"].max()

    def per_box(run: pd.DataFrame) -> pd.DataFrame:
        peaks = run[run["n"] == n].pivot_table("peak_bytes", "method", "scene", sort=False) / n
        return peaks.drop(index="brute") - peaks.loc["brute"]

    own = per_box(results)
    span = f"{own.min(axis=None):.0f} to {own.max(axis=None):.0f}"
    title = f"At n = {n:,}, a structure adds {span} bytes per box; the box itself takes 32\n({origin_of(results)})"
    fig, (ax,) = style.figure(title, "extra bytes per box", height=420)
    for scene, look in style.method_styles(own.columns).items():
        ax.plot(own[scene], own.index, linestyle="none", markersize=10, label=scene, **look)
    if reference is not None:
        stored = per_box(reference).stack()
        ax.plot(stored, stored.index.get_level_values("method"), "x", color=style.INK, label=origin_of(reference))
    ax.set(xlim=0, ylim=(len(own) - 0.5, -0.5))
    style.legend(fig)
    return fig


def against_peers(results: pd.DataFrame) -> str:
    """Our fastest method against the fastest other library, at the largest n of one scene, as a title."""
    if results.empty:
        raise ValueError("the results have no rows; is the scene's name one of the study's?")
    n = results["n"].max()
    seconds = rows_at(_verified(results), {"n": n}).groupby("method")["seconds"].median()
    ours, theirs = seconds[seconds.index.isin(METHODS)], seconds[~seconds.index.isin(METHODS)]
    if theirs.empty:
        return f"No other library ran; at n = {n:,}, {ours.idxmin()} is fastest"
    ratio = theirs.min() / ours.min()
    return f"At n = {n:,}, the best other library, {theirs.idxmin()}, takes {ratio:.1f}× the time of {ours.idxmin()}"
