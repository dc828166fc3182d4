"""Figures from the table that `measure` returns: curves with their spread and their fitted exponents."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, product
from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullFormatter
from matplotlib.transforms import offset_copy

from ..boxes import Floats
from ..experiments.fits import SERIES, fit_exponents
from . import style

UNITS = {
    "n": "n (boxes)",
    "seconds": "time (seconds)",
    "box_tests": "box tests (count)",
    "node_visits": "node visits (count)",
    "swaps": "swaps (count)",
    "pairs": "pairs found (count)",
    "peak_bytes": "peak memory (bytes)",
    "density": "density (box area per unit area)",
    "capacity": "capacity (boxes in a node)",
    "cell_size": "cell size (scene units)",
}
_SPREAD = (0.1, 0.9)
_FAILED = ["wrong", "error"]
_DASHES = ("-", "--", "-.", ":")
_PANEL_HEIGHT, _LINE_HEIGHT = 350, 23  # pixels


@dataclass(frozen=True)
class Curve:
    """One method on one scene, over x. A method that does not take x has one point, at NaN."""

    method: str
    label: str
    x: Floats
    y: Floats  # the median over seeds, repeats and frames
    low: Floats
    high: Floats
    over_budget: np.ndarray
    failures: int  # rows left out because their answer was wrong or missing
    fit: dict[str, float]

    @property
    def slope(self) -> str:
        """The fit in words, such as "1.50 ± 0.01 (theory 1.5)", or "" if there is none."""
        exponent, high, theory = (self.fit.get(name, math.nan) for name in ("exponent", "high", "theory"))
        if math.isnan(exponent):
            return ""
        reach = "" if math.isnan(high) else f" ± {high - exponent:.2f}"
        return f"{exponent:.2f}{reach}" + ("" if math.isnan(theory) else f" (theory {theory:.3g})")


def _series(results: pd.DataFrame, x: str) -> pd.DataFrame:
    """For each row, in words, what sets its curve apart from the others."""
    swept = rf"(^|, ){re.escape(x)}=[^,]*"
    parts = results[SERIES].astype(str)
    for name in ("options", "scene_options"):
        parts[name] = parts[name].str.replace(swept, "", regex=True).str.removeprefix(", ")
    parts["dim"] = results["dim"].astype(str) + "D"
    if x not in ("n", "boxes"):
        parts["n"] = "n=" + results["n"].map(style.number)
    return parts[[name for name in parts if name == "method" or (name != x and parts[name].nunique() > 1)]]


def curves(results: pd.DataFrame, y: str, x: str = "n") -> list[Curve]:
    """The verified rows of a table as curves. They get a fit if x is the size of the scene."""
    found = []
    parts = _series(results, x)
    for labels, rows in results.groupby([parts[name].to_numpy() for name in parts], sort=False):
        good = rows[(rows["verified"] != "") & rows[y].notna()]
        groups = good.groupby(x, dropna=False)
        middle = groups[y].median()
        low, high = (groups[y].quantile(share).to_numpy(float) for share in _SPREAD)
        over = (good["status"] == "over budget").groupby(good[x], dropna=False).any().to_numpy(bool)
        fit = fit_exponents(good, y, x).iloc[0].to_dict() if x in ("n", "boxes") and len(good) else {}
        label, failures = ", ".join(filter(None, labels)), int(rows["status"].isin(_FAILED).sum())
        points = middle.index.to_numpy(float, na_value=np.nan), middle.to_numpy(float)
        found.append(Curve(labels[0], label, *points, low, high, over, failures, fit))
    return found


def looks(shown: Sequence[Curve]) -> dict[str, dict[str, Any]]:
    """A line style by label. A method keeps its colour, and its variants differ in their dashes."""
    labels = {curve.label: curve.method for curve in shown}
    methods = list(labels.values())
    if len(set(methods)) == 1 or max(map(methods.count, methods), default=0) > len(_DASHES):
        return style.method_styles(labels)
    colors = style.method_styles(methods)
    dashes = {method: cycle(_DASHES) for method in colors}
    return {label: colors[method] | {"linestyle": next(dashes[method])} for label, method in labels.items()}


def draw_curve(ax: Axes, curve: Curve, look: dict[str, Any], *, faint: bool = False) -> None:
    """A curve with its band and a ring around each point that was over budget, or `faint` as a backdrop."""
    if np.isnan(curve.x).all():
        for level in curve.y:
            ax.axhline(level, color=look["color"], linestyle=look.get("linestyle", "-"), alpha=0.3 if faint else 1)
    elif faint:
        ax.plot(curve.x, curve.y, color=look["color"], linewidth=6, alpha=0.25, solid_capstyle="round")
    else:
        ax.fill_between(curve.x, curve.low, curve.high, color=look["color"], alpha=0.2, linewidth=0)
        ax.plot(curve.x, curve.y, linewidth=1.8, markersize=7, **look)
    if curve.over_budget.any():
        ring: dict[str, Any] = {"markersize": 15, "fillstyle": "none", "color": style.INK, "alpha": 0.3 if faint else 1}
        ax.plot(curve.x[curve.over_budget], curve.y[curve.over_budget], "o", **ring)


def _scale_axes(ax: Axes, shown: Sequence[Curve]) -> None:
    """Logarithmic axes, unless a zero would be lost on one."""
    for axis, set_scale, name in ((ax.xaxis, ax.set_xscale, "x"), (ax.yaxis, ax.set_yscale, "y")):
        values = np.concatenate([[], *(getattr(curve, name) for curve in shown)])
        values = np.unique(values[np.isfinite(values)])
        if len(values) and values[0] > 0 and values[-1] >= 4 * values[0]:
            set_scale("log")
            if name == "x" and len(values) <= 8 and np.diff(np.log(values)).min() > np.log(values[-1] / values[0]) / 9:
                axis.set_ticks(values)
                axis.set_major_formatter(FuncFormatter(lambda value, _: _short(value)))
                axis.set_minor_formatter(NullFormatter())
        elif len(values) > 2 and values[0] == 0 and values[-1] > 30 * values[1]:
            set_scale("symlog", linthresh=10 ** math.floor(math.log10(values[1])))


def _short(value: float) -> str:
    unit, suffix = next((pair for pair in ((1e6, "M"), (1e3, "k")) if value >= pair[0]), (1, ""))
    return f"{value / unit:.3g}{suffix}"


def _entry(curve: Curve) -> str:
    notes = [curve.slope] if len(curve.y) else ["no value"]
    notes += [f"{curve.failures} failed"] if curve.failures else []
    return style.plain(": ".join(filter(None, [curve.label, ", ".join(filter(None, notes))])))


def _finding(shown: Sequence[Curve], y: str, x: str) -> str:
    what = UNITS.get(y, y.replace("_", " ")).partition(" (")[0]
    drawn = [curve for curve in shown if len(curve.y)]
    if not drawn:
        return f"No verified row has a value for {what}"
    along = [curve for curve in drawn if np.isfinite(curve.x).any()] or drawn
    if x not in ("n", "boxes") or len(drawn) == 1:
        best = min(along, key=lambda curve: curve.y.min())
        return f"Least {what}: {best.label} at {x} = {_short(best.x[best.y.argmin()])}"
    largest = max(curve.x[-1] for curve in drawn)
    ranked = sorted((curve for curve in drawn if curve.x[-1] == largest), key=lambda curve: curve.y[-1])
    first, last = ranked[0], ranked[-1]
    if first is last:
        return f"Only {first.label} has a result at n = {largest:,.0f}"
    if not 0 < first.y[-1] < last.y[-1]:
        return f"At n = {largest:,.0f}, nothing needs less than {first.label} in {what}"
    ratio = style.number(last.y[-1] / first.y[-1])
    return f"At n = {largest:,.0f}, {last.label} needs {ratio} times the {what} of {first.label}"


def _check(results: pd.DataFrame, numeric: Sequence[str], by: str | None) -> None:
    if not isinstance(results, pd.DataFrame) or not {*SERIES, "status", "verified"} <= set(results):
        raise TypeError("expected a DataFrame with the columns that measure returns")
    for name in numeric:
        if name not in results or not pd.api.types.is_numeric_dtype(results[name].dropna().infer_objects()):
            choices = ", ".join(results.select_dtypes("number").columns)
            raise ValueError(f"{name!r} is not a column of numbers; choose from {choices}")
    if by is not None and by not in results:
        raise ValueError(f"by={by!r} is not a column; choose from {', '.join(results.columns)}")


def scaling(
    results: pd.DataFrame,
    y: str | Sequence[str] = ("box_tests", "seconds"),
    x: str = "n",
    reference: pd.DataFrame | None = None,
    *,
    by: str | None = None,
    title: str | None = None,
) -> style.Plot:
    """A log-log panel for each `y`, and for each value of the column `by`, with a curve for each method.

    `x` is any swept column of numbers. `reference` is drawn faintly underneath. The default title states what
    the last panel shows. Keep the figure with `.savefig("name.pdf")`.
    """
    ys = [y] if isinstance(y, str) else list(y)
    for table in (results, *([] if reference is None else [reference])):
        _check(table, [x, *ys], by)
    groups = [""] if by is None else list(results[by].dropna().unique())
    if results.empty or not 1 <= len(groups) * len(ys) <= len(ascii_uppercase):
        raise ValueError(f"expected some rows and 1 to 26 panels, not {len(results)} and {len(groups) * len(ys)}")

    def panel(table: pd.DataFrame | None, group: Any, column: str) -> list[Curve]:
        return [] if table is None else curves(table if by is None else table[table[by] == group], column, x)

    places = list(product(groups, ys))
    panels = [(panel(results, *place), panel(reference, *place)) for place in places]
    everything = [curve for own, under in panels for curve in own + under]
    styles = looks(everything)
    letters = ascii_uppercase[: len(places)] + "." * (len(places) % 2 if len(places) > 1 else 0)
    rows = [letters[k : k + 2] for k in range(0, len(letters), 2)]
    height = 90 + len(rows) * (_PANEL_HEIGHT + _LINE_HEIGHT * (1 + max(len(own) for own, _ in panels)))
    if title is None:
        title = _finding(panels[-1][0], ys[-1], x) + ("" if by is None else f" ({groups[-1]})")
    fig, axes = style.figure(title, panels=";".join(rows), height=height)

    for ax, (group, column), (own, under) in zip(axes, places, panels, strict=True):
        for curve in under:
            draw_curve(ax, curve, styles[curve.label], faint=True)
        for curve in own:
            draw_curve(ax, curve, styles[curve.label])
        _scale_axes(ax, own + under)
        style.chart(ax, *(UNITS.get(name, name.replace("_", " ")) for name in (x, column)))
        if by is not None:
            style.caption(ax, group if isinstance(group, str) else f"{by} = {style.number(group)}")
        _list_curves(ax, own, styles)
    keys: dict[str, style.Key] = {"median, with 10th to 90th percentile": style.MUTED}
    keys |= {"reference (broad, pale)": (style.PASSIVE, "line")} if reference is not None else {}
    keys |= {"ringed: over budget": (style.INK, "$◯$")} if any(c.over_budget.any() for c in everything) else {}
    style.legend(fig, keys)
    return fig


def _list_curves(ax: Axes, shown: Sequence[Curve], styles: dict[str, dict[str, Any]]) -> None:
    """The legend under a panel, which doubles as its table of exponents."""
    legend = ax.legend(
        [Line2D([], [], markersize=7, **styles[curve.label]) for curve in shown],
        [_entry(curve) for curve in shown],
        title="exponent ± 95% interval" if any(curve.slope for curve in shown) else None,
        loc="upper left",
        alignment="left",
        frameon=False,
        fontsize=style.SMALL_SIZE,
        title_fontsize=style.SMALL_SIZE,
        labelcolor=style.INK,
        labelspacing=0.3,
        borderaxespad=0,
    )
    legend.get_title().set_color(style.MUTED)
    below = offset_copy(ax.transAxes, ax.get_figure(root=True), x=-30, y=-42, units="points")
    legend.set_bbox_to_anchor((0, 0), below)
