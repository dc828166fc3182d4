"""Who wins where: the map of winners, worst cases, parameter curves and memory.

Each function takes a study's results, and draws a `reference` from another run faintly underneath.
"""

from functools import cache
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd

from ...boxes import Floats
from ...broad import METHODS, make_index
from ...experiments.timing.plan import describe
from ...scenes import Scene
from ...views import Boxes, Choice, Pen, Toggle, View, draw, picture, plots, style
from ..common.log_charts import log_chart, marked_curve, pale_curve
from ..common.pairs import tests_and_pairs
from ..reference.origin import origin_of
from ..reference.studies import WORST_CASES
from .cells import ranking
from .race_map import winner_map

__all__ = ["against_peers", "auto_table", "memory_plot", "parameter_view", "ranking", "winner_map", "worst_case_view"]

PARAMETERS = {"capacity": "quadtree", "cell_size": "grid", "leaf_size": "bvh", "build": "bvh"}
_PARAMETER_CHARTS = {
    "count": {"box_tests": ("box tests", style.TESTED), "node_visits": ("node visits", style.NODE)},
    "time (ms)": {"ms": ("time", style.ACTIVE)},
}
_CLOSE_UPS = {
    "quadtree: one far outlier": (slice(-1), "all but the far outlier"),
    "bands: a knot": (slice(-120, None), "close-up of the knot"),
}


def _over(results: pd.DataFrame, x: str, **where: str) -> pd.DataFrame:
    """The median counts and time of the verified rows that have these values, by x, in the order of measuring."""
    rows = results[(results[list(where)] == pd.Series(where)).all(axis=1) & (results["verified"] != "")]
    return rows.assign(ms=1000 * rows["seconds"]).groupby(x, sort=False).median(numeric_only=True)


@cache
def _small_copy(name: str) -> tuple[Scene, Floats]:
    """A worst case in its last frame, and how far each box has just moved. A last row of zeros serves added boxes."""
    case = WORST_CASES[name]
    made = case.scene(240 if case.method == "bands" else 80, **case.settings)  # A smaller knot does no harm.
    scene = made if isinstance(made, Scene) else Scene(made)
    before, now = (scene.frame(max(scene.n_frames - k, 0)).boxes for k in (2, 1))
    return Scene(now, activity=scene.activity), np.vstack([now - before, np.zeros(4)])[:, [0, 1, 0, 1]]


def _worst_case_curves(results: pd.DataFrame, name: str) -> list[pd.DataFrame]:
    """The method on its bad scene, its repair there, and the method on an even scene."""
    method, _, _, (repair, options), phase = WORST_CASES[name]
    runs = [(method, "", name), (repair, describe(options), name), (method, "", "uniform")]
    return [_over(results, "n", method=run[0], options=run[1], scene=run[2], phase=phase) for run in runs]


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
        part, caption = _CLOSE_UPS.get(case, (slice(None), "a small copy of the scene"))
        p.look_at(editor.first[part])
        p.caption(caption)
        before = boxes - motion[editor.rows]
        index = make_index(before, method, activity=editor.scene.activity, **options)
        if motion.any():
            index.pairs()
            index.move(np.arange(len(boxes)), boxes)
            p.arrows(np.hstack([draw.centers(before), draw.centers(boxes)]), style.PASSIVE, "last move", width=0.6)
        p.links(boxes, tests_and_pairs(index, 200_000)[0], "tested", "box test", width=0.4)
        p.boxes(boxes, style.ACTIVE, width=1, keys=np.arange(len(boxes)))
        p.count({"boxes drawn": len(boxes), "box tests": index.stats.box_tests, "node visits": index.stats.node_visits})

        looks = [
            (f"{worst.method} on this scene", style.TOUCHING, "o"),
            (f"repair: {describe(worst.repair[1]) or worst.repair[0]}", style.NODE, "s"),
            (f"{worst.method} on an even scene", style.MUTED, "^"),
        ]
        own = p.keep(_worst_case_curves, results, case)
        under = [] if reference is None else p.keep(_worst_case_curves, reference, case)
        for chart, y, ylabel in zip(p.panels[1:], ("work", "ms"), (plots.axis_label("work"), "time (ms)"), strict=True):
            log_chart(chart, "n (boxes)", ylabel, own[0].index, np.concatenate([rows[y] for rows in own + under]))
            with p.background():
                for rows, look in zip(under, looks, strict=False):
                    pale_curve(chart, rows.index, rows[y], origin_of(reference), look[1])
                for rows, look in zip(own, looks, strict=True):
                    marked_curve(chart, rows.index, rows[y], *look)
        p.panels[1].caption(origin_of(results))
        gain = (own[0]["ms"] / own[1]["ms"]).dropna()
        p.say(f"{case}. At n = {gain.index[-1]:,} the repair is {gain.iloc[-1]:.1f} times as fast")
        p.view.table = results
        return index

    return view


def auto_table(results: pd.DataFrame) -> pd.DataFrame:
    """On each worst case at the largest n: the fastest method with default options, and what "auto" did."""
    rows = results[(results["n"] == results["n"].max()) & (results["options"] == "") & (results["verified"] != "")]
    rows = rows[rows["scene"].isin(WORST_CASES)]
    auto = rows[rows["method"] == "auto"].set_index("scene")
    best = rows[rows["method"] != "auto"].sort_values("seconds").drop_duplicates("scene").set_index("scene")
    columns = {
        "fastest method": best["method"],
        "its time (ms)": 1000 * best["seconds"],
        "auto chose": auto["algorithm"],
        "auto's time over the fastest": auto["seconds"] / best["seconds"],
    }
    return pd.DataFrame(columns, auto.index).round(2).rename_axis(columns=origin_of(results))


def parameter_view(
    results: pd.DataFrame, reference: pd.DataFrame | None = None, *, parameter: str = "capacity"
) -> View:
    """Box tests, node visits and time over one option of one method."""
    measured = [name for name in PARAMETERS if name in results]
    if parameter not in measured:
        raise ValueError(f"parameter must be one of {', '.join(measured)}, not {parameter!r}")

    @picture(
        "AB",
        charts="AB",
        height=480,
        option=Choice("option", [(f"{PARAMETERS[name]}: {name}", name) for name in measured], parameter),
        scene=Choice("scene", results["scene"].unique()),
        setting=widgets.IntSlider(4, max=9, description="value of the option", readout=False),
    )
    def view(p: Pen, option: str, scene: str, setting: int) -> None:
        """Counts and time against the values of one option."""
        rows, under = (
            p.keep(_over, run, option, method=PARAMETERS[option], scene=scene)
            for run in (results, results if reference is None else reference)
        )
        # The values double from one to the next, so even steps make a logarithmic scale.
        names, steps = list(map(style.number, rows.index)), np.arange(len(rows))
        p.inputs["setting"].max = steps[-1]
        chosen = min(setting, steps[-1])
        for chart, (ylabel, columns) in zip(p.panels, _PARAMETER_CHARTS.items(), strict=True):
            heights = np.concatenate([table[y] for table in (rows, under) for y in columns])
            log_chart(chart, plots.axis_label(option), ylabel, steps, heights, names)
            for y, look in columns.items():
                if reference is not None:
                    pale_curve(chart, steps, under[y].reindex(rows.index), origin_of(reference), look[1])
                marked_curve(chart, steps, rows[y], *look)
            starred = rows[next(iter(columns))]
            chart.dots((starred.argmin(), starred.min()), style.INK, "lowest value", size=16, marker="*")
            chart.segments([(chosen, y) for y in chart.ax.get_ylim()], style.CURRENT, "your value", width=1)
        fewest, fastest, here = names[rows["box_tests"].argmin()], names[rows["ms"].argmin()], rows.iloc[chosen]
        p.caption(origin_of(results))
        p.say(f"The box tests are fewest at {option} = {fewest}, and the time is least at {fastest}")
        p.count({option: names[chosen], "box tests": here["box_tests"], "node visits": here["node_visits"]})
        p.count({"time over the least time": f"{here['ms'] / rows['ms'].min():.2f}×"})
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
    seconds = results[(results["n"] == n) & (results["verified"] != "")].groupby("method")["seconds"].median()
    ours, theirs = seconds[seconds.index.isin(METHODS)], seconds[~seconds.index.isin(METHODS)]
    if theirs.empty:
        return f"No other library ran; at n = {n:,}, {ours.idxmin()} is fastest"
    ratio = theirs.min() / ours.min()
    return f"At n = {n:,}, the best other library, {theirs.idxmin()}, takes {ratio:.1f}× the time of {ours.idxmin()}"
