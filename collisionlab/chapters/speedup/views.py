"""Views of "A 32x speed-up, taken apart". Most take a `speedup_study` table, and `yours`, a rerun.

A rerun takes over the picture and its words. The first table remains beside it, if it is of the same level.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ...arguments import between
from ...experiments import condense
from ...experiments.schedule import within_noise
from ...views import Choice, Pen, Slider, Toggle, View, picture, plots, style
from ..common.log_charts import log_chart, measured_chart
from ..reference.origin import origin_of
from .level import level_view
from .study import CROWD, RIVALS

__all__ = [
    "choices_plot",
    "choices_table",
    "gain_table",
    "game_view",
    "level_view",
    "movers_view",
    "reversal_table",
    "steps_plot",
    "steps_table",
]

REPORTED = 80_000 / 2_500
# The rivals that are plain methods of the package take those methods' colours.
_COLOR_NAMES = ["naive sweep", "sweep", "quadtree", "tile-aligned splits", "bands"]
_STYLES = style.method_styles(_COLOR_NAMES).values()
_RIVALS = {name: (name, *look.values()) for name, look in zip(RIVALS, _STYLES, strict=True)}
_WORK = {"box_tests": "box tests", "node_visits": "node visits"}
_MOVER_CHARTS = {"microseconds": "time per frame (µs)", "box_tests": "box tests per frame"}
_CASTS = {"player": "One player", "scattered": f"{CROWD} scattered movers", "flock": f"A flock of {CROWD}"}


def _rows(results: pd.DataFrame, part: str, cast: str) -> pd.DataFrame:
    rows = results[(results["part"] == part) & (results["cast"] == cast)]
    if rows.empty:
        raise ValueError(f"the results have no rows of {part!r} with {cast!r}; let speedup_study finish")
    if len(wrong := rows[rows["status"] != "ok"]):
        raise ValueError(f"{wrong['method'].iloc[0]} found the wrong pairs: {wrong['detail'].iloc[0]}")
    return condense(rows).set_index("method")


def _times(factor: float) -> str:
    return f"{factor:,.0f}×" if factor >= 10 else f"{factor:.1f}×"


def _against(gain: float) -> str:
    return f"{_times(gain)} faster" if gain >= 1 else f"{_times(1 / gain)} slower"


def _verdict(rows: pd.DataFrame, method: str, rival: str) -> str:
    """Such as "2.1× faster", if the difference is larger than the noise."""
    gain = rows["seconds"][rival] / rows["seconds"][method]
    return "about level" if within_noise(gain, *rows["noise"][[method, rival]]) else _against(gain)


def _source(results: pd.DataFrame) -> str:
    return f"{origin_of(results)} for the level “{results['scene'].iloc[0]}”"


def _in_front(results: pd.DataFrame, yours: pd.DataFrame | None) -> list[pd.DataFrame]:
    """The run that a picture is about, and then the one to compare it with, if there is one of the same level."""
    if yours is None:
        return [results]
    return [yours, results] if results["scene_hash"].iloc[0] == yours["scene_hash"].iloc[0] else [yours]


def _table(rows: pd.DataFrame, counts: dict[str, str]) -> pd.DataFrame:
    """Counts under the headings given, and the time."""
    table = rows[list(counts)].rename(columns=counts).round().astype(int)
    table["time (µs)"] = (1e6 * rows["seconds"]).round(1)
    return table.rename_axis(index=None, columns=_source(rows))


def steps_table(results: pd.DataFrame) -> pd.DataFrame:
    """The work and the time of an average frame at each step."""
    rows = _rows(results, "steps", "player")
    table = _table(rows, {"n": "boxes", **_WORK, "brick_tests": "brick-brick", "swaps": "swaps"})
    table["speed-up"] = (rows["seconds"].iloc[0] / rows["seconds"]).round(1)
    table["verified by"] = rows["verified"]
    return table


def _bars(ax: Axes, runs: Sequence["pd.Series[float]"], colors: Any, texts: Iterable[str], start: float) -> None:
    """The first run as labelled bars from `start` on a log scale, and any other as crosses."""
    values, others = runs[0], np.ravel(runs[1:])
    bars = ax.barh(values.index, values - start, 0.62, left=start, color=colors)
    ax.bar_label(bars, list(texts), padding=8, size=style.SMALL_SIZE)
    ax.plot(others, range(len(others)), "x", color=style.INK, markersize=9, markeredgewidth=2)
    ax.set(xscale="log", xmargin=0.3, ylim=(len(values) - 0.5, -0.5))
    plots.plain_ticks(ax.xaxis)
    ax.label_outer()


def _cross_key(runs: list[pd.DataFrame]) -> dict[str, style.Key]:
    return {origin_of(run): (style.INK, "x") for run in runs[1:]}


def steps_plot(results: pd.DataFrame, yours: pd.DataFrame | None = None) -> style.Plot:
    """Box tests and time at each step."""
    runs = [_rows(run, "steps", "player") for run in _in_front(results, yours)]
    rows = runs[0]
    tree, loop = (_verdict(rows, name, "naive sweep") for name in ("quadtree", "plain loop"))
    title = f"Against the naive sweep: quadtree {tree}, plain loop {loop}"
    fig, (tests, time) = style.figure(title, panels="AB", height=480)
    counts = [run["box_tests"].clip(lower=0.5) for run in runs]
    _bars(tests, counts, style.TESTED, map("{:,.0f}".format, rows["box_tests"]), 0.5)
    times = [1e6 * run["seconds"] for run in runs]
    naive = times[0].iloc[0]
    start = min(naive / REPORTED, times[0].min()) / 2
    _bars(time, times, style.NODE, map(_times, naive / times[0]), start)
    time.axvspan(start, naive / REPORTED, color=style.PASSIVE, alpha=0.25, linewidth=0, zorder=0)
    style.caption(tests, _source(rows), style.MUTED)
    tests.set_yticks(range(len(rows)), [f"{k}. {name}" for k, name in enumerate(rows.index, start=1)])
    tests.set_xlabel("box tests per frame")
    time.set_xlabel("time per frame (µs), and speed-up")
    style.legend(fig, {"faster than the reported 32×": style.PASSIVE} | _cross_key(runs))
    return fig


def gain_table(results: pd.DataFrame) -> pd.DataFrame:
    """The way from the naive sweep to the quadtree, cut at the sweep that skips passive pairs."""
    seconds = _rows(results, "steps", "player")["seconds"][["naive sweep", "skip passive pairs", "quadtree"]]
    before, after = seconds.to_numpy()[:-1], seconds.to_numpy()[1:]
    columns = {"factor": before / after, "µs saved": 1e6 * (before - after)}
    columns["% of all time saved"] = 100 * (before - after) / (before[0] - after[-1])
    table = pd.DataFrame(columns, index=["no useless work (steps 1 to 3)", "the tree (steps 3 to 5)"])
    return table.round(1).rename_axis(columns=_source(results))


def choices_table(results: pd.DataFrame, cast: str = "flock") -> pd.DataFrame:
    """The quadtree with one choice changed at a time. `cast` is "player", "scattered" or "flock"."""
    return _table(_rows(results, "choices", cast), _WORK | {"nodes": "nodes at the end"})


def choices_plot(results: pd.DataFrame, yours: pd.DataFrame | None = None) -> style.Plot:
    """What each changed choice costs. A bar is grey if the change is within the noise."""

    def costs(table: pd.DataFrame, cast: str) -> "pd.Series[float]":
        seconds = _rows(table, "choices", cast)["seconds"]
        return seconds.drop("quadtree") / seconds["quadtree"]

    runs = _in_front(results, yours)
    worst = pd.concat([costs(runs[0], cast) for cast in _CASTS])
    title = f"The costliest change is “{worst.idxmax()}”: up to {_times(worst.max())} the time\n({_source(runs[0])})"
    fig, axes = style.figure(title, "time (unchanged tree = 1)", panels="ABC", height=400)
    keys = {"slower": style.TOUCHING, "faster": style.ACTIVE, "within the noise": style.PASSIVE}
    for ax, (cast, caption) in zip(axes, _CASTS.items(), strict=True):
        rows, cost = _rows(runs[0], "choices", cast), costs(runs[0], cast)
        last_words = (_verdict(rows, name, "quadtree").split()[-1] for name in cost.index)
        colors = [keys.get(word, style.PASSIVE) for word in last_words]
        ax.set_xlim(worst.min() / 8, worst.max() * 8)  # The labels need room on both sides.
        _bars(ax, [costs(run, cast) for run in runs], colors, map(_times, cost), 1)
        style.caption(ax, caption)
    style.legend(fig, keys | _cross_key(runs))
    return fig


def game_view(results: pd.DataFrame, other_work: int = 94) -> View:
    """Amdahl's law for the measured quadtree. `other_work` is the rest of the frame, in percent of the naive sweep."""
    seconds = _rows(results, "steps", "player")["seconds"]
    gains = {**(seconds.iloc[0] / seconds).to_dict(), "the reported quadtree": REPORTED}

    @picture(
        "AB",
        charts="B",
        height=520,
        other=Slider("other work", between("other_work", other_work, 0), 0, 300),
        step=Choice("collision method", gains, "quadtree"),
    )
    def view(p: Pen, other: float, step: str) -> None:
        """A frame's time at each step, and the game's speed-up against the amount of other work."""
        frames, chart = p.panels
        gain, most = gains[step], p.inputs["other"].max

        def game_gain(other: Any) -> Any:
            return (other + 100) / (other + 100 / gain)

        totals = {name: other + 100 / each for name, each in gains.items()}
        others = {("passive", "other work"): [other] * len(totals)}
        frames.bars(totals, "tested", "collisions", current=step, parts=others)
        frames.caption("frame time (the naive sweep's collisions = 100)")
        amounts = np.append(0, np.geomspace(0.01, most, 200))
        log_chart(chart, "other work (naive collisions = 100)", "speed-up of the game", [0, most], [1, 10, gain])
        chart.caption(_source(results))
        chart.curve(np.column_stack([amounts, game_gain(amounts)]), style.ACTIVE, "speed-up of the game")
        chart.dots((other, game_gain(other)), style.ACTIVE, size=12)
        p.say(f"Collisions {_against(gain)} make the game {_against(game_gain(other))}")
        p.count({"share of collisions in a frame with the naive sweep": f"{100 / (100 + other):.0%}"})
        p.count({"the game, if collisions took no time": _against(1 + 100 / other) if other else "no limit"})

    return view


def reversal_table(results: pd.DataFrame) -> pd.DataFrame:
    """The quadtree against both sweeps, with and without the bricks, for each number of movers."""
    verdicts = {
        (cast, f"against the {sweep}"): {
            movers: _verdict(race, "quadtree", sweep)
            for movers, race in _rows(results, "movers", cast).groupby("movers")
        }
        for cast in ("with bricks", "without bricks")
        for sweep in ("naive sweep", "good sweep")
    }
    return pd.DataFrame(verdicts).rename_axis(index="movers", columns=[_source(results), None])


def _by_movers(results: pd.DataFrame, cast: str) -> pd.DataFrame:
    """A row for each number of movers, and a column for each quantity and method."""
    rows = _rows(results, "movers", cast).assign(microseconds=lambda rows: 1e6 * rows["seconds"]).reset_index()
    return rows.pivot(index="movers", columns="method", values=[*_MOVER_CHARTS, "seconds", "noise", "family_tests"])


def movers_view(results: pd.DataFrame, yours: pd.DataFrame | None = None, bricks: bool = True) -> View:
    """Time and box tests of the rivals as the movers grow in number."""
    runs = _in_front(results, yours)
    results = runs[0]
    counts = _by_movers(results, "with bricks").index.tolist()

    @picture(
        "AB",
        charts="AB",
        height=540,
        movers=widgets.SelectionSlider(options=counts, value=CROWD),
        bricks=Toggle("bricks in the level", bricks),
    )
    def view(p: Pen, movers: int, bricks: bool) -> None:
        """Time and box tests of five methods against the number of movers."""
        cast = "with bricks" if bricks else "without bricks"
        tables = [p.keep(_by_movers, run, cast) for run in runs]
        table = tables[0]
        for chart, (column, ylabel) in zip(p.panels, _MOVER_CHARTS.items(), strict=True):
            measured_chart(chart, "movers", ylabel, [each[column] for each in tables], _RIVALS)
            chart.segments([(movers, y) for y in chart.ax.get_ylim()], style.CURRENT, width=1)
        family = table["family_tests", "quadtree"]
        chart.curve(family[family > 0].reset_index(), style.NODE, "quadtree with the family rule", dashed=True)
        race = table.loc[movers].unstack(0)
        naive, good = (_verdict(race, "quadtree", sweep) for sweep in ("naive sweep", "good sweep"))
        p.caption(_source(results))
        p.say(f"The quadtree against the naive sweep: {naive}. Against the good sweep: {good}")
        p.count({name: f"{style.number(race['microseconds'][name])} µs" for name in _RIVALS})
        p.csv(lambda: results[results["part"] == "movers"])

    return view
