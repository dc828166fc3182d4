"""Views of "A 32x speed-up, taken apart". Most take a `speedup_study` table, and `yours`, a rerun.

A rerun takes over the picture and its words. The first table remains beside it, if it is of the same level.
"""

from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ...arguments import between
from ...experiments import condense
from ...experiments.timing.standings import within_noise
from ...views import Choice, Pen, Slider, View, draw, picture, plots, style
from ..common.log_charts import log_chart, marked_curve, pale_curve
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
_RIVALS = dict(zip(RIVALS, style.method_styles(_COLOR_NAMES).values(), strict=True))
_TIE, _AS_REPORTED = "about level", "the reported quadtree"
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
    return _TIE if within_noise(max(gain, 1 / gain), *rows["noise"][[method, rival]]) else _against(gain)


def _source(results: pd.DataFrame) -> str:
    return f"{origin_of(results)} on {results['scene'].iloc[0]}"


def _in_front(results: pd.DataFrame, yours: pd.DataFrame | None) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The run that a picture is about, and the one to compare it with."""
    if yours is None:
        return results, None
    return yours, results if results["scene_hash"].iloc[0] == yours["scene_hash"].iloc[0] else None


def _cross_key(other: pd.DataFrame | None) -> dict[str, style.Key]:
    return {} if other is None else {origin_of(other): (style.INK, "x")}


def steps_table(results: pd.DataFrame) -> pd.DataFrame:
    """The work and the time of an average frame at each step."""
    rows = _rows(results, "steps", "player")
    counts = {"n": "boxes", "box_tests": "box tests", "brick_tests": "brick-brick", "node_visits": "node visits"}
    table = rows[[*counts, "swaps"]].rename(columns=counts).round().astype(int)
    table["time (µs)"] = (1e6 * rows["seconds"]).round(1)
    table["speed-up"] = (rows["seconds"].iloc[0] / rows["seconds"]).round(1)
    return table.assign(**{"verified by": rows["verified"]}).rename_axis(index=None, columns=_source(results))


def _bars(ax: Axes, values: Any, colors: list[str], texts: list[str], start: float, other: Any) -> None:
    """Labelled bars from `start` on a log scale, and crosses at `other`."""
    rows = np.arange(len(texts))
    ax.barh(rows, values - start, 0.62, left=start, color=colors)
    ax.plot(other, rows[: len(other)], "x", color=style.INK, markersize=9, markeredgewidth=2)
    ends = np.max([values, other if len(other) else values], axis=0).clip(start)
    draw.labels(ax, np.column_stack([ends, rows]), texts, size=style.SMALL_SIZE, align="left", shift=(8, 0))
    low, high = np.concatenate([values, other, [start]]).min(), ends.max()
    ax.set(xscale="log", xlim=(low, high * max(high / low, 10) ** 0.4), ylim=(len(rows) - 0.5, -0.5), yticks=[])
    plots.plain_ticks(ax.xaxis, most=1)
    ax.minorticks_off()


def steps_plot(results: pd.DataFrame, yours: pd.DataFrame | None = None) -> style.Plot:
    """Box tests and time at each step."""
    results, compared = _in_front(results, yours)
    rows = _rows(results, "steps", "player")
    other = rows[:0] if compared is None else _rows(compared, "steps", "player")
    gain = rows["seconds"].iloc[0] / rows["seconds"]
    tree, loop = (_verdict(rows, name, "naive sweep") for name in ("quadtree", "plain loop"))
    title = f"Against the naive sweep: quadtree {tree}, plain loop {loop}"
    fig, (tests, time) = style.figure(title, panels="AB", height=480)
    keys = {name: look["color"] for name, look in style.method_styles(rows["algorithm"]).items()}
    colors = [keys[name] for name in rows["algorithm"]]
    texts = [f"{value:,.0f}" for value in rows["box_tests"]]
    _bars(tests, rows["box_tests"].clip(lower=0.5), colors, texts, 0.5, other["box_tests"].clip(lower=0.5))
    reported = 1e6 * rows["seconds"].iloc[0] / REPORTED
    start = min(1, reported / 2, 1e6 * rows["seconds"].min() / 2)
    _bars(time, 1e6 * rows["seconds"], colors, [_times(value) for value in gain], start, 1e6 * other["seconds"])
    time.axvspan(start, reported, color=style.PASSIVE, alpha=0.25, linewidth=0, zorder=0)
    style.caption(tests, _source(results), style.MUTED)
    tests.set_yticks(range(len(rows)), [f"{k}. {name}" for k, name in enumerate(rows.index, start=1)])
    tests.set(xticks=[1, 1e3, 1e6], xlabel="box tests per frame")
    time.set_xlabel("time per frame (µs), and speed-up")
    style.legend(fig, keys | {"faster than the reported 32×": style.PASSIVE} | _cross_key(compared))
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
    rows = _rows(results, "choices", cast)
    counts = {"box_tests": "box tests", "node_visits": "node visits", "nodes": "nodes at the end"}
    times = {"seconds": "time (µs)", "fastest": "fastest repeat (µs)", "slowest": "slowest repeat (µs)"}
    table = rows[list(counts)].round().astype(int).join((1e6 * rows[list(times)]).round(1))
    return table.rename(columns=counts | times).rename_axis(index=None, columns=_source(results))


def choices_plot(results: pd.DataFrame, yours: pd.DataFrame | None = None) -> style.Plot:
    """What each changed choice costs. A bar is grey if the change is within the noise."""

    def costs(table: pd.DataFrame, cast: str) -> "pd.Series[float]":
        seconds = _rows(table, "choices", cast)["seconds"]
        return seconds.drop("quadtree") / seconds["quadtree"]

    results, compared = _in_front(results, yours)
    worst = pd.concat([costs(results, cast) for cast in _CASTS])
    title = f"The costliest change is “{worst.idxmax()}”: up to {_times(worst.max())} the time\n({_source(results)})"
    fig, axes = style.figure(title, "time (unchanged tree = 1)", panels="ABC", height=400)
    keys = {"slower": style.TOUCHING, "faster": style.ACTIVE, "within the noise": style.PASSIVE}
    for ax, (cast, caption) in zip(axes, _CASTS.items(), strict=True):
        rows, cost = _rows(results, "choices", cast), costs(results, cast)
        colors = [keys.get(_verdict(rows, name, "quadtree").split()[-1], style.PASSIVE) for name in cost.index]
        _bars(ax, cost, colors, [_times(value) for value in cost], 1, [] if compared is None else costs(compared, cast))
        ax.set_xlim(min(0.7, ax.get_xlim()[0] / 1.2), max(ax.get_xlim()[1], worst.max() ** 1.35))
        style.caption(ax, caption)
    axes[0].set_yticks(range(len(cost)), cost.index)
    style.legend(fig, keys | _cross_key(compared))
    return fig


def game_view(results: pd.DataFrame, other_work: int = 94) -> View:
    """Amdahl's law for the measured quadtree. `other_work` is the rest of the frame, in percent of the naive sweep."""
    seconds = _rows(results, "steps", "player")["seconds"]
    gains = {**(seconds.iloc[0] / seconds.iloc[1:]).to_dict(), _AS_REPORTED: REPORTED}

    @picture(
        "AB",
        charts="AB",
        height=480,
        other=Slider("other work (%)", between("other_work", other_work, 0), 0, 300),
        step=Choice("collisions by", gains, "quadtree"),
    )
    def view(p: Pen, other: float, step: str) -> None:
        """A frame's time before and after, and the game's speed-up against the amount of other work."""
        frames, chart = p.panels
        gain, most = gains[step], p.inputs["other"].max

        def game_gain(other: Any) -> Any:
            return (other + 100) / (other + 100 / gain)

        limits = {"xlim": (-0.6, 1.6), "ylim": (0, most + 40 + 100 / min(gain, 1))}
        frames.chart("", "frame time (naive sweep = 100)", xticks=[0, 1], xticklabels=["before", "after"], **limits)
        for x, total in enumerate([other + 100, other + 100 / gain]):
            frames.boxes([x - 0.35, other, x + 0.35, total], "tested", "collisions", fill=1, width=0)
            frames.boxes([x - 0.35, 0, x + 0.35, other], "passive", "other work", fill=0.7, width=0)
            frames.labels((x, total), style.number(total), shift=(0, 11))
        amounts = np.append(0, np.geomspace(0.01, most, 200))
        log_chart(chart, "other work (% of the naive sweep's time)", "speed-up of the game", [0, most], [1, 10, gain])
        chart.caption(step if step == _AS_REPORTED else _source(results))
        chart.curve(np.column_stack([amounts, game_gain(amounts)]), style.ACTIVE, "speed-up of the game")
        chart.dots((other, game_gain(other)), style.ACTIVE, size=12)
        p.say(f"Collisions {_against(gain)} make the game {_against(game_gain(other))}")
        p.count({"collisions' share of a frame before": f"{100 / (100 + other):.0%}"})
        p.count({"their share after": f"{100 / (100 + other * gain):.1%}"})
        p.count({"the game if collisions were free": _against(1 + 100 / other) if other else "no limit"})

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
    results, compared = _in_front(results, yours)
    counts = _by_movers(results, "with bricks").index.tolist()

    @picture(
        "AB", charts="AB", height=540, movers=widgets.SelectionSlider(options=counts, value=CROWD), bricks=bool(bricks)
    )
    def view(p: Pen, movers: int, bricks: bool) -> None:
        """Time and box tests of five methods against the number of movers."""
        cast = "with bricks" if bricks else "without bricks"
        table = p.keep(_by_movers, results, cast)
        under = table if compared is None else p.keep(_by_movers, compared, cast)
        for chart, (column, ylabel) in zip(p.panels, _MOVER_CHARTS.items(), strict=True):
            own, other = table[column], under[column]
            log_chart(chart, "movers", ylabel, counts, np.maximum([own, other], 1))
            for name, look in _RIVALS.items():
                if compared is not None:
                    pale_curve(chart, counts, other[name], origin_of(compared), look["color"])
                marked_curve(chart, counts, own[name], name, **look)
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
