"""The bench's picture: two charts, and a table of what their curves show."""

from collections.abc import Sequence

import pandas as pd

from ...views import Pen, plots, style
from ...views.curves import Curve, curves


def _finding(curve: Curve, x: str) -> str:
    """A cell of the table: the exponent, or the best value of x."""
    if curve.failures:
        return "failed"
    if x == "n":
        return curve.exponent or "–"
    return style.number(curve.x[curve.y.argmin()]) if len(set(curve.y)) > 1 else "–"


def draw_charts(p: Pen, own: pd.DataFrame, stored: pd.DataFrame, x: str, ys: Sequence[str]) -> None:
    """The curves of the reader's `own` rows over those of the `stored` ones, or else the stored ones alone."""
    *charts, table = p.panels
    layers = (own, stored) if len(own) else (stored, own)
    top, under = ([curves(rows.reindex(columns=rows.columns.union([x, y])), y, x) for y in ys] for rows in layers)
    looks = plots.looks(under[-1] + top[-1], p.ax.figure)
    for k, chart in enumerate(charts):
        chart.ax.relim()
        chart.ax.dress_as_chart("", "", xscale="linear", yscale="linear", autoscale_on=True)
        plots.draw_panel(chart.ax, top[k], under[k], looks, x, ys[k])
        chart.ax.set(xlabel=x, ylabel="")  # The narrow charts have no room for longer labels there.
        chart.ax.yaxis.set_major_formatter(lambda value, _: plots.short_number(value))  # "1e7" would hide the caption.
        chart.caption(plots.axis_label(ys[k]))
    for curve in top[-1]:
        p.dots([], looks[curve.label]["color"], curve.label, marker=looks[curve.label]["marker"])
    p.view.hint = plots.notes(top[-1], under[-1])
    table.caption("exponent ± 95% interval" if x == "n" else f"best value of {x}")
    lines = [[left.label[:13], _finding(left, x), _finding(right, x)] for left, right in zip(*top, strict=True)]
    table.rows(lines, ["method", ys[0][:12], "time"])
    p.say(plots.finding(top[-1], "seconds", x) if top[-1] else "Nothing is stored or measured for this setting")
