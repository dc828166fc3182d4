"""Figures from the table that `measure` returns: curves with their spread and their fitted exponents."""

import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from itertools import cycle, product
from string import ascii_uppercase
from typing import Any, cast
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from matplotlib.transforms import offset_copy

from ..boxes import Floats
from ..experiments.timing.fits import SERIES, check_numbers
from ..experiments.timing.standings import FAILED, standings
from . import paper, style
from .curves import SIZES, Curve, comparable, curves, labels_of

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
NOT_FITTED = "hollow: left out of the fit"
_PANELS = ("work", "seconds")
_DASHES = ("-", "--", "-.", ":")
_LETTERS, _FEW_LETTERS = 42, 26  # in a line of a panel's legend, and in a small figure
_PANEL_HEIGHT, _LINE_HEIGHT = 350, 23  # pixels
_FEW_LINES = 5  # of a legend
_NAMES_IN: WeakKeyDictionary[Any, dict[str, None]] = WeakKeyDictionary()  # what each figure has given a colour to


def _styles(names: Iterable[str], figure: Any) -> dict[str, dict[str, Any]]:
    """Colour and marker by name. A name keeps them in all panels of a figure, whichever call draws the panel."""
    known = {} if figure is None else _NAMES_IN.setdefault(figure, {})
    known |= dict.fromkeys(names)
    return style.method_styles(known)


def looks(shown: Sequence[Curve], figure: Any = None) -> dict[str, dict[str, Any]]:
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


def plain_ticks(axis: Axis, values: Sequence[float] | Floats = (), *, most: float = 9) -> None:
    """Label a logarithmic axis as 300, 1k, 3k: at `values` if there is room, or else at round numbers."""
    low, high = sorted(axis.get_view_interval())
    decades = math.log10(high / low)
    short = all(len(short_number(value)) <= 4 for value in values)
    if len(values) > 1 and short and np.diff(np.log10(values)).min() > decades / most:
        axis.set_ticks(values)
    else:
        axis.set_major_locator(LogLocator(subs=(1,) if decades > most / 3.6 else (1, 2, 5), numticks=12))
    axis.set_major_formatter(FuncFormatter(lambda value, _: short_number(value)))
    axis.set_minor_formatter(NullFormatter())


def _scale_axes(ax: Axes, shown: Sequence[Curve]) -> None:
    """Logarithmic axes, unless the range is narrow or a zero would be lost."""
    for axis, set_scale, name in ((ax.xaxis, ax.set_xscale, "x"), (ax.yaxis, ax.set_yscale, "y")):
        values = np.concatenate([[], *(getattr(curve, name) for curve in shown)])
        values = np.unique(values[np.isfinite(values)])
        if len(values) and values[0] > 0 and values[-1] >= 4 * values[0]:
            set_scale("log")
            plain_ticks(axis, values if name == "x" else ())
        elif len(values) > 2 and values[0] == 0 and values[-1] > 30 * values[1]:
            set_scale("symlog", linthresh=10 ** math.floor(math.log10(values[1])))
            axis.axes.set(**{f"{name}lim": (0, None)})


def short_number(value: float) -> str:
    """Such as 0.01, 300 or 1.5k."""
    unit, suffix = next((pair for pair in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if value >= pair[0]), (1, ""))
    return np.format_float_positional(value / unit, 3, fractional=False, trim="-") + suffix


def _entry(curve: Curve, slope: str) -> str:
    note = slope or ("no exponent" * bool(curve.fit) if len(curve.y) else "no value")
    return f"{curve.label}: {note}".removesuffix(": ") + f", {curve.failures} failed" * bool(curve.failures)


def _entries(own: Sequence[Curve], under: Sequence[Curve]) -> dict[str, str]:
    """A panel's legend, by label."""
    entries = {curve.label: textwrap.fill(f"{curve.label} (stored reference)", _LETTERS) for curve in under}
    for curve in own:
        text = _entry(curve, curve.slope)
        notes = text.removeprefix(curve.label).replace(": ", ":\n", 1)
        entries[curve.label] = text if len(text) <= _LETTERS + 1 else textwrap.fill(curve.label, _LETTERS) + notes
    return {label: style.plain(text) for label, text in entries.items()}


def finding(shown: Sequence[Curve], y: str, x: str) -> str:
    """What the curves show, in a line."""
    what = axis_label(y).partition(" (")[0]
    drawn = [curve for curve in shown if np.isfinite(curve.x).any()]
    if not drawn:
        return f"No verified row has both {x} and {what}"
    if len(drawn) == 1 and drawn[0].slope:
        return f"{drawn[0].label}: the exponent of {what} is {drawn[0].slope}"
    if x == "frame":
        peak = max(drawn, key=lambda curve: curve.y.max())
        return f"The {what} is greatest for {peak.label}, in frame {peak.x[peak.y.argmax()]:.0f}"
    if x not in SIZES:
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
    given = [] if ax is None else list(np.ravel(np.array(ax, object)))
    ys = [y] if isinstance(y, str) else list(y[1:] if y is _PANELS and len(given) == 1 else y)
    for table in (results, *([] if reference is None else [reference])):
        _check(table, [x, *ys], by)
    groups = [""] if by is None else list(results[by].dropna().unique())
    if not 1 <= len(groups) * len(ys) <= len(ascii_uppercase):
        raise ValueError(f"a figure holds 1 to 26 panels, not {len(groups) * len(ys)}")
    if reference is not None:
        reference = comparable(reference, results)

    def panel(table: pd.DataFrame | None, group: Any, column: str) -> list[Curve]:
        return [] if table is None else curves(table if by is None else table[table[by] == group], column, x)

    cells = list(product(groups, ys))
    panels = [(panel(results, *cell), panel(reference, *cell)) for cell in cells]
    everything = [curve for own, under in panels for curve in own + under]
    styles = looks(everything, paper.figure_of(given[0]) if given else None)
    if ax is not None and len(given) != len(cells):
        raise ValueError(f"ax must be {len(cells)} axes, one for each panel, not {len(given)}")

    def draw_panel(ax: Axes, cell: tuple[Any, str], own: list[Curve], under: list[Curve]) -> None:
        for curve in under:
            ax.plot(curve.x, curve.y, color=styles[curve.label]["color"], linewidth=6, alpha=0.25)
        for curve in own:
            _draw_curve(ax, curve, styles[curve.label], markers=slice(-1, None) if x == "frame" else None)
        _scale_axes(ax, own + under)
        if x == "frame":
            ax.set_xscale("linear")
            ax.locator_params("x", integer=True)
        style.chart(ax, axis_label(x), axis_label(cell[1]))

    def caption(group: Any) -> str:
        return group if isinstance(group, str) else f"{by} = {style.number(group)}"

    if given:
        for axes, cell, (own, under) in zip(given, cells, panels, strict=True):
            with paper.in_print(axes):
                draw_panel(axes, cell, own, under)
                entries = {c.label: f"{c.label} (stored reference)" for c in under}
                entries |= {c.label: _entry(c, c.exponent) for c in own}
                handles = [Line2D([], [], **styles[label]) for label in entries]
                heading = ": ".join(filter(None, [title, caption(cell[0])]))
                paper.legend(axes, handles, [*map(style.plain, entries.values())], style.plain(heading))
        return paper.figure_of(given[0])

    letters = ascii_uppercase[: len(cells)] + "." * (len(cells) % 2 if len(cells) > 1 else 0)
    rows = [letters[k : k + 2] for k in range(0, len(letters), 2)]
    lines = max(sum(1 + text.count("\n") for text in _entries(*both).values()) for both in panels)
    columns = 2 if len(cells) == 1 and lines > _FEW_LINES else 1
    lines = -(-lines // columns)
    squeeze = _LINE_HEIGHT * min(max(lines - _FEW_LINES, 0), 3)  # This lets it fit a low window.
    height = 90 + len(rows) * (_PANEL_HEIGHT - squeeze + _LINE_HEIGHT * (1 + lines))
    if title is None:
        title = finding(panels[-1][0], ys[-1], x) + ("" if by is None else f" ({groups[-1]})")
    fig, made = style.figure(title, panels=";".join(rows), height=height)
    for axes, cell, (own, under) in zip(made, cells, panels, strict=True):
        draw_panel(axes, cell, own, under)
        if by is not None:
            style.caption(axes, caption(cell[0]))
    keys: dict[str, style.Key] = {"10th to 90th percentile": style.MUTED}
    if reference is not None:
        shown = any(under for _, under in panels)
        words = "pale and broad: stored reference" if shown else "the stored reference has none of these scenes"
        keys[words] = (style.PASSIVE if shown else "none", "line")
    if any(curve.over_budget.any() for own, _ in panels for curve in own):
        keys["ringed: over budget"] = (style.INK, "$◯$")
    if not all(curve.fitted.all() for own, _ in panels for curve in own):
        keys[NOT_FITTED] = (style.MUTED, "$○$")

    def add_legends(scale: float) -> None:
        for axes, (own, under) in zip(made, panels, strict=True):
            fitted = any(curve.slope for curve in own)
            _list_curves(axes, _entries(own, under), styles, scale, columns if scale > 0.9 else 1, fitted=fitted)
        fig.legends.clear()
        style.legend(fig, keys, size=scale * style.SMALL_SIZE)

    add_legends(1)
    paper.follow_size(fig, add_legends)
    return paper.figure_of(made[0])


def _brief(entry: str) -> str:
    """A legend's entry for a small figure."""
    return textwrap.fill(re.sub(r"\s\(theory [\d.]+\)|\sreference(?=\))", "", entry), _FEW_LETTERS)


def _list_curves(
    ax: Axes, entries: dict[str, str], styles: dict[str, dict[str, Any]], scale: float, columns: int, *, fitted: bool
) -> None:
    """The legend under a panel, which doubles as its table of exponents."""
    legend = ax.legend(
        [Line2D([], [], markersize=7 * scale, linewidth=1.5 * scale, **styles[label]) for label in entries],
        [text if scale > 0.7 else _brief(text) for text in entries.values()],
        title="exponent ± 95% interval" if fitted else None,
        ncols=columns,
        loc="upper left",
        alignment="left",
        frameon=False,
        fontsize=scale * style.SMALL_SIZE,
        title_fontsize=scale * style.SMALL_SIZE,
        labelcolor=style.INK,
        labelspacing=0.3 * scale**2,
        handlelength=2 * scale**0.5,
        handletextpad=0.8 * scale,
        borderaxespad=0,
    )
    legend.get_title().set_color(style.MUTED)
    below = offset_copy(ax.transAxes, cast(Figure, ax.figure), x=-30 * scale, y=-42 * scale, units="points")
    legend.set_bbox_to_anchor((0, 0), below)


def _race(rows: pd.DataFrame) -> tuple[str, list[tuple[str, str, Any]]]:
    """The finding on one scene, and (label, method, milliseconds or why there are none), fastest first."""
    rows = rows.assign(label=labels_of(rows, "frame"))
    ranks = standings(rows)
    unranked = rows[~rows["label"].isin(ranks["label"])]
    unranked = unranked.sort_values("status", key=lambda status: ~status.isin(FAILED)).drop_duplicates("label")
    lines = [(each.label, each.method, (1000 * each.seconds, each.noise)) for each in ranks.itertuples()]
    names, leaders = ranks["label"].tolist(), ranks["label"][ranks["tied"]].tolist()
    if len(names) < 2:
        finding = f"Only {names[0]} has a verified time" if names else "No method has a verified time"
    elif len(leaders) > 1:
        finding = f"{', '.join(leaders[:-1])} and {leaders[-1]} lead, within noise of each other"
    else:
        finding = f"{names[0]} wins, {style.number(ranks['ratio'][1])} times as fast as {names[1]}"
    return finding, lines + [(each.label, "", f"not ranked: {each.status}") for each in unranked.itertuples()]


def ranking(results: pd.DataFrame, *, title: str | None = None, ax: Axes | None = None) -> Figure:
    """The time of each method with its noise, fastest first, for each size, scene and phase by itself.

    One wrong answer takes a method out of the race. `ax` is an axes of your own.
    """
    _check(results, ["seconds"], None)
    results = results.sort_values("n", kind="stable")
    headings = labels_of(results.assign(method="", options=""), "frame")
    races = {str(heading): _race(rows) for heading, rows in results.groupby(headings, sort=False)}
    lines: list[tuple[str, str, Any]] = []
    for heading, (_, race) in races.items():
        lines += [(heading, "", None)] * bool(heading) + race
    if ax is not None:
        with paper.in_print(ax):
            style.chart(ax, "time (milliseconds)")
            _draw_ranking(ax, lines)
            ax.set_title(style.plain(title or ax.get_title()))
        return paper.figure_of(ax)
    heading, (finding, _) = [*races.items()][-1]
    xlabel = "time (ms), with a whisker as long as its noise"
    title = ": ".join(filter(None, [heading, finding])) if title is None else title
    fig, (ax,) = style.figure(title, xlabel, height=130 + 36 * len(lines))
    _draw_ranking(ax, lines)
    paper.follow_size(fig)
    return paper.figure_of(ax)


def _draw_ranking(ax: Axes, lines: Sequence[tuple[str, str, Any]]) -> None:
    """A line is a method's times, the reason why it has none, or a heading."""
    times = [value[0] for _, method, value in lines if method] or [1]
    low, high = min(times) / 1.5, max(times) * 1.3
    colors = _styles((method for _, method, _ in lines if method), ax.figure.figure)
    beside: dict[str, Any] = {"xytext": (7, 0), "textcoords": "offset points", "va": "center", "size": style.SMALL_SIZE}
    for row, (label, method, value) in enumerate(lines):
        if method:
            time, noise = value
            ax.errorbar(time, row, xerr=[[0], [time * noise]], markersize=9, **colors[method])
            ax.annotate(f"{style.number(time)} ms", (time * (1 + noise), row), color=style.INK, **beside)
        elif value:
            ax.annotate(value, (low, row), color=style.TOUCHING, **beside)
        else:
            ax.axhspan(row - 0.5, row + 0.5, color=style.GRID, linewidth=0)
            ax.annotate(style.plain(label), (low, row), color=style.INK, weight="bold", **beside)
    ax.set(xscale="log", xlim=(low, high * max(2, (high / low) ** 0.3)), ylim=(len(lines) - 0.5, -0.5))
    named = {row: style.plain(label) for row, (label, _, value) in enumerate(lines) if value is not None}
    ax.set_yticks([*named], [*named.values()], color=style.INK)
    plain_ticks(ax.xaxis)
