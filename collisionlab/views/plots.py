"""Figures from the table that `measure` returns: curves with their spread and their fitted exponents."""

import textwrap
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from itertools import cycle, product
from string import ascii_uppercase
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from ..experiments.timing.fits import SERIES, SIZE_COLUMNS, check_numbers
from ..experiments.timing.standings import standings
from . import paper, style
from .curves import Curve, comparable, curves, labels_of

UNITS = {
    "n": "n (boxes)",
    "seconds": "time (seconds)",
    "update_seconds": "update time (seconds)",
    "query_seconds": "query time (seconds)",
    "work": "work (tests + visits + swaps)",
    "box_tests": "box tests (count)",
    "node_visits": "node visits (count)",
    "swaps": "swaps (count)",
    "pairs": "pairs found (count)",
    "peak_bytes": "peak memory (bytes)",
    "density": "density (box area per unit area)",
    "capacity": "capacity (boxes in a node)",
    "cell_size": "cell size (scene units)",
}
_PANELS = ("work", "seconds")
_DASHES = ("-", "--", "-.", ":")
_PANEL_HEIGHT, _LINE_HEIGHT = 360, 20  # pixels
_NAMES_IN: WeakKeyDictionary[Any, dict[str, None]] = WeakKeyDictionary()  # what each figure has given a colour to


def _styles(names: Iterable[str], figure: Any) -> dict[str, dict[str, Any]]:
    """Colour and marker by name. A name keeps them in all panels of a figure, whichever call draws the panel."""
    known = _NAMES_IN.setdefault(figure, {})
    known |= dict.fromkeys(names)
    return style.method_styles(known)


def looks(shown: Sequence[Curve], figure: Any) -> dict[str, dict[str, Any]]:
    """A line style by label. A method keeps its colour, and its variants differ in their dashes."""
    labels = {curve.label: curve.method for curve in shown}
    methods = list(labels.values())
    if len(set(methods)) == 1 or max(map(methods.count, methods), default=0) > len(_DASHES):
        return _styles(labels, figure)
    colors = _styles(methods, figure)
    dashes = {method: cycle(_DASHES) for method in colors}
    return {label: colors[method] | {"linestyle": next(dashes[method])} for label, method in labels.items()}


def _draw_curve(ax: Axes, curve: Curve, look: dict[str, Any], *, markers: Any) -> None:
    """A curve with its band. It is thin and hollow outside the range of its fit, and ringed where over budget."""
    for level in curve.y[np.isnan(curve.x)]:
        ax.axhline(level, color=look["color"], linestyle=look.get("linestyle", "-"))
    ax.fill_between(curve.x, curve.low, curve.high, color=look["color"], alpha=0.2, linewidth=0)
    if not curve.fitted.all():
        ax.plot(curve.x, curve.y, linewidth=0.7, markersize=7, markerfacecolor="white", **look)
    ax.plot(curve.x[curve.fitted], curve.y[curve.fitted], linewidth=1.8, markersize=7, markevery=markers, **look)
    if curve.over_budget.any():
        ax.plot(curve.x[curve.over_budget], curve.y[curve.over_budget], "o", ms=15, fillstyle="none", color=style.INK)


def plain_ticks(axis: Axis) -> None:
    """Label a logarithmic axis as 100, 1k, 10k, and also at twice and five times those where there is room."""
    low, high = sorted(axis.get_view_interval())
    room = 2.5 if axis is axis.axes.yaxis else 6 * axis.axes.get_position().width  # for so many finely ticked decades
    axis.set_major_locator(LogLocator(subs=(1,) if high / low > 10**room else (1, 2, 5), numticks=8))
    axis.set_major_formatter(FuncFormatter(lambda value, _: short_number(value)))
    axis.set_minor_formatter(NullFormatter())


def _scale_axes(ax: Axes, shown: Sequence[Curve]) -> None:
    """Logarithmic axes, unless the range is narrow or a zero would be lost."""
    for axis, set_scale, name in ((ax.xaxis, ax.set_xscale, "x"), (ax.yaxis, ax.set_yscale, "y")):
        values = np.concatenate([[], *(getattr(curve, name) for curve in shown)])
        values = np.unique(values[np.isfinite(values)])
        if len(values) and values[0] > 0 and values[-1] >= 4 * values[0]:
            set_scale("log")
            plain_ticks(axis)
        elif len(values) > 2 and values[0] == 0 and values[-1] > 30 * values[1]:
            set_scale("symlog", linthresh=values[1])


def short_number(value: float) -> str:
    """Such as 0.01, 300 or 1.5k."""
    unit, suffix = next((pair for pair in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if value >= pair[0]), (1, ""))
    return np.format_float_positional(value / unit, 3, fractional=False, trim="-") + suffix


def draw_panel(ax: Axes, own: list[Curve], under: list[Curve], styles: dict[str, Any], x: str, y: str) -> None:
    """The `own` curves over the pale ones `under` them."""
    for curve in under:
        ax.plot(curve.x, curve.y, color=styles[curve.label]["color"], linewidth=6, alpha=0.25)
    for curve in own:
        _draw_curve(ax, curve, styles[curve.label], markers=slice(-1, None) if x == "frame" else None)
    _scale_axes(ax, own + under)
    if x == "frame":
        ax.set_xscale("linear")
        ax.locator_params("x", integer=True)
    style.chart(ax, axis_label(x), axis_label(y))


def _entries(own: list[Curve], under: list[Curve], *, brief: bool) -> dict[str, str]:
    """A panel's legend by label, which doubles as its table of exponents."""
    entries = {curve.label: f"{curve.label} (stored reference)" for curve in under}
    for curve in own:
        note = curve.exponent if brief else curve.slope
        note = note or ("no exponent" * bool(curve.fit) if len(curve.y) else "no value")
        failures = f", {curve.failures} failed" * bool(curve.failures)
        entries[curve.label] = f"{curve.label}: {note}".removesuffix(": ") + failures
    return entries


def notes(own: list[Curve], under: list[Curve]) -> str:
    """What the marks of these curves mean."""
    marks = {
        "Shading: 10th to 90th percentile.": True,
        "Hollow marker: not fitted.": not all(curve.fitted.all() for curve in own),
        "Ring: over budget.": any(curve.over_budget.any() for curve in own),
        "Pale line: stored reference.": bool(under),
    }
    return "  ".join(text for text, is_shown in marks.items() if is_shown)


def finding(shown: Sequence[Curve], y: str, x: str) -> str:
    """What the curves show, in a line."""
    what = axis_label(y).partition(" (")[0]
    drawn = [curve for curve in shown if np.isfinite(curve.x).any()]
    if not drawn:
        return f"No verified row has both {x} and {what}"
    if len(drawn) == 1 and drawn[0].slope:
        return f"{drawn[0].label}: the exponent of {what} is {drawn[0].slope}"
    if x not in SIZE_COLUMNS:
        best = min(shown, key=lambda curve: curve.y.min(initial=np.inf))
        value = best.x[best.y.argmin()]
        where = f"whatever the {x}" if np.isnan(value) else f"at {x} = {style.number(value)}"
        return f"{best.label} is lowest in {what}, {where}"
    largest = max(curve.x[-1] for curve in drawn)
    ranked = sorted((curve for curve in drawn if curve.x[-1] == largest), key=lambda curve: curve.y[-1])
    first, last = ranked[0], ranked[-1]
    if first is last:
        return f"Only {first.label} has a result at n = {largest:,.0f}"
    if not 0 < first.y[-1] < last.y[-1]:
        return f"At n = {largest:,.0f}, nothing is below {first.label} in {what}"
    ratio = style.number(last.y[-1] / first.y[-1])
    gap = f"takes {ratio} times as long as" if y == "seconds" else f"has {ratio} times the {what} of"
    return f"At n = {largest:,.0f}, {last.label} {gap} {first.label}"


def axis_label(column: str) -> str:
    return UNITS.get(column, column.replace("_", " "))


def _check(results: pd.DataFrame, numeric: Sequence[str], by: str | None) -> None:
    if not isinstance(results, pd.DataFrame) or not {*SERIES, "status", "verified"} <= set(results):
        raise TypeError("expected a DataFrame with the columns that measure returns")
    if results.empty:
        raise ValueError("the table has no rows")
    check_numbers(results, *numeric)
    if by is not None and by not in results:
        raise ValueError(f"by={by!r} is not a column; choose from {', '.join(results.columns)}")


def scaling(
    results: pd.DataFrame,
    y: str | Sequence[str] = _PANELS,
    x: str = "n",
    reference: pd.DataFrame | None = None,
    *,
    by: str | None = None,
    title: str | None = None,
    ax: Axes | Sequence[Axes] | None = None,
) -> Figure:
    """A log-log panel for each `y`, and for each value of the column `by`, with a curve for each method.

    `x` is any swept column of numbers. The rows of `reference` on the same scenes are drawn faintly underneath.
    The default title states what the last panel shows. Keep the figure with `.savefig("name.pdf")`.
    `ax` is an axes of your own for each panel; in a single one, `y` is by default the time.
    """
    axes = [] if ax is None else list(np.ravel(np.array(ax, object)))
    ys = [y] if isinstance(y, str) else list(y[1:] if y is _PANELS and len(axes) == 1 else y)
    _check(results, [x, *ys], by)
    stored = results[:0]
    if reference is not None:
        _check(reference, [x, *ys], by)
        stored = comparable(reference, results)
    cells = list(product([""] if by is None else results[by].dropna().unique(), ys))
    if not 1 <= len(cells) <= len(ascii_uppercase):
        raise ValueError(f"a figure holds 1 to 26 panels, not {len(cells)}")
    if ax is not None and len(axes) != len(cells):
        raise ValueError(f"ax must be {len(cells)} axes, one for each panel, not {len(axes)}")
    panels = [
        [curves(table if by is None else table[table[by] == group], column, x) for table in (results, stored)]
        for group, column in cells
    ]
    all_own, all_under = ([curve for panel in panels for curve in panel[k]] for k in (0, 1))

    if ax is None:
        letters = ascii_uppercase[: len(cells)] + "." * (len(cells) % 2 if len(cells) > 1 else 0)
        rows = textwrap.wrap(letters, 2)
        lines = max(len(_entries(*panel, brief=True)) for panel in panels) / (1 if len(cells) > 1 else 2)
        heading = (
            f"{finding(panels[-1][0], ys[-1], x)} ({cells[-1][0]})".removesuffix(" ()") if title is None else title
        )
        height = 90 + len(rows) * int(_PANEL_HEIGHT + _LINE_HEIGHT * lines)
        fig, axes = style.figure(heading, panels=";".join(rows), height=height)
        missing = "  The stored reference has none of these scenes." * (reference is not None and not all_under)
        fig.supxlabel(notes(all_own, all_under) + missing, size=style.SMALL_SIZE, color=style.MUTED, wrap=True)
    styles = looks(all_own + all_under, paper.figure_of(axes[0]))
    for panel_ax, (_, column), (own, under) in zip(axes, cells, panels, strict=True):
        with nullcontext() if ax is None else paper.in_print(panel_ax):
            draw_panel(panel_ax, own, under, styles, x, column)

    def add_legends() -> None:
        for panel_ax, (group, _), (own, under) in zip(axes, cells, panels, strict=True):
            is_narrow = panel_ax.bbox.width < 3 * panel_ax.figure.dpi
            entries = [(text, styles[label]) for label, text in _entries(own, under, brief=is_narrow).items()]
            words: list[Any] = [
                ax is not None and title,
                group if isinstance(group, str) else f"{by} = {style.number(group)}",
                x in SIZE_COLUMNS and not is_narrow and "exponent ± 95% interval",
            ]
            paper.legend(panel_ax, entries, ": ".join(filter(None, words)))

    add_legends()
    if ax is None:
        paper.follow_size(fig, add_legends)
    return paper.figure_of(axes[0])


def _verdict(race: pd.DataFrame) -> str:
    """The finding of one scene's `standings`."""
    names, leaders = race["label"].tolist(), race["label"][race["tied"]].tolist()
    if len(names) < 2:
        return f"Only {names[0]} has a verified time" if names else "No method has a verified time"
    if len(leaders) > 1:
        return f"{' and '.join(leaders)} lead, within noise of each other"
    return f"{names[0]} wins, {style.number(race['ratio'].iloc[1])} times as fast as {names[1]}"


def ranking(results: pd.DataFrame, *, title: str | None = None, ax: Axes | None = None) -> Figure:
    """The time of each method with its noise, fastest first, for each size, scene and phase by itself.

    One wrong answer takes a method out of the race. `ax` is an axes of your own.
    """
    _check(results, ["seconds"], None)
    rows = results.assign(label=labels_of(results, "frame")).sort_values("n", kind="stable")
    ranks = standings(rows)
    unranked = rows[~rows["label"].isin(ranks["label"]) & (rows["status"] != "ok")].drop_duplicates("label")
    if ax is None:
        last_race = ranks.tail(ranks["rank"].iloc[-1]) if len(ranks) else ranks
        fig, (ax,) = style.figure(title or _verdict(last_race), height=130 + 36 * (len(ranks) + len(unranked)))
        paper.follow_size(fig)
    elif title:
        ax.set_title(style.plain(title))
    colors = _styles(ranks["method"], paper.figure_of(ax))
    beside: dict[str, Any] = {"xytext": (7, 0), "textcoords": "offset points", "va": "center", "size": style.SMALL_SIZE}
    with paper.in_print(ax):
        style.chart(ax, "time (ms) and its noise")
        for row, each in enumerate(ranks.itertuples()):
            time, noise = 1000 * each.seconds, 1000 * each.seconds * each.noise
            ax.errorbar(time, row, xerr=[[0], [noise]], markersize=9, **colors[each.method])
            ax.annotate(f"{style.number(time)} ms", (time + noise, row), color=style.INK, **beside)
            if each.rank == 1 and row:
                ax.axhline(row - 0.5, color=style.MUTED, linewidth=1)
        for row, status in enumerate(unranked["status"], len(ranks)):
            ax.annotate(
                f"not ranked: {status}", (0, row), xycoords=ax.get_yaxis_transform(), color=style.TOUCHING, **beside
            )
        labels = [*ranks["label"], *unranked["label"]]
        ax.set_yticks(range(len(labels)), map(style.plain, labels), color=style.INK)
        ax.set(xscale="log", xmargin=0.25, ylim=(len(labels) - 0.5, -0.5))
        plain_ticks(ax.xaxis)
    return paper.figure_of(ax)
