"""The bench's picture: two charts, a table of what their curves show, and a sample of the scene."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...scenes import Scene
from ...views import Pen, draw, plots, space, style
from ...views.curves import Curve, curves
from ..common.log_charts import log_chart, marked_curve, pale_curve

_MOST_DRAWN = 3_000  # boxes of a fixed scene


def draw_sample(p: Pen, scene: Scene) -> None:
    boxes = scene.boxes[:: len(scene) // _MOST_DRAWN + 1]
    p.caption(f"a sample of {len(boxes):,} boxes in {scene.dim}D")
    if scene.dim == 3:
        space.Camera().look_at(p.ax, boxes)
        space.Camera().boxes(p.ax, boxes, style.ACTIVE, width=0.3, front_only=True)
    else:
        draw.look_at(p.ax, boxes, y_down=scene.tile_size is not None)
        p.boxes(boxes, style.ACTIVE, width=0.6)


def _draw_chart(p: Pen, top: list[Curve], under: list[Curve], looks: dict[str, Any], x: str, y: str) -> None:
    xs, ys = (np.concatenate([[], *(getattr(curve, name) for curve in top + under)]) for name in "xy")
    log_chart(p, plots.axis_label(x), plots.axis_label(y), xs[xs >= 0] if (xs >= 0).any() else [1], ys)
    for curve in under:
        pale_curve(p, curve.x, curve.y, "stored reference", looks[curve.label]["color"])
    for curve in top:
        color, marker, line = (looks[curve.label].get(name, "-") for name in ("color", "marker", "linestyle"))
        points = np.column_stack([curve.x, curve.y])
        if np.isnan(curve.x).any():  # A method that does not take x is a level line.
            marked_curve(p, p.ax.get_xlim(), curve.y[[-1, -1]], curve.label, color, marker)
            continue
        marked_curve(p, curve.x, curve.y, curve.label, color, marker, dashed=line != "-")
        p.segments(np.column_stack([curve.x, curve.low, curve.x, curve.high])[curve.low > 0], color, width=1)
        p.dots(points[~curve.fitted & (curve.y > 0)], "white", size=4, marker=marker)
        if curve.over_budget.any():
            p.dots(points[curve.over_budget], style.INK, "over budget", size=15, marker="$◯$")


def _finding(curve: Curve, x: str) -> str:
    """A cell of the table: the exponent, or the best value of x."""
    if curve.failures:
        return "failed"
    if x == "n":
        return curve.exponent or "–"
    return style.number(curve.x[curve.y.argmin()]) if len(set(curve.y)) > 1 else "–"


def draw_charts(p: Pen, own: pd.DataFrame, stored: pd.DataFrame, x: str, ys: Sequence[str]) -> None:
    """The curves of the reader's `own` rows over those of the `stored` ones, or else the stored ones alone."""
    *charts, table, _ = p.panels
    layers = (own, stored) if len(own) else (stored, own)
    top, under = ([curves(rows.reindex(columns=rows.columns.union([x, y])), y, x) for y in ys] for rows in layers)
    looks = plots.looks(under[-1] + top[-1], p.ax.figure)
    for k, chart in enumerate(charts):
        _draw_chart(chart, top[k], under[k], looks, x, ys[k])
    if not all(curve.fitted.all() for curve in top[-1]):
        p.dots([], style.MUTED, plots.NOT_FITTED, marker="$◯$")
    table.caption("exponent ± 95% interval" if x == "n" else f"best value of {x}")
    lines = [[left.label[:13], _finding(left, x), _finding(right, x)] for left, right in zip(*top, strict=True)]
    table.rows(lines, ["method", ys[0][:12], "time"])
    p.say(plots.finding(top[-1], "seconds", x) if top[-1] else "Nothing is stored or measured for this setting")
