"""The orientation test over a grid of neighbouring floats: in plain floating point, and as the package computes it.

The map is that of Kettner, Mehlhorn, Pion, Schirra and Yap, "Classroom Examples of Robustness Problems in
Geometric Computations", 2008.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...arguments import whole_number
from ...boxes import Floats
from ...narrow import trace
from ...views import Pen, Point, Slider, View, picture, style

Orientation = Callable[[Any, Any, Any], Any]  # of three points, each an x and a y that may be arrays

SIDE = 64  # The map has this many cells on each side.
_TURNS = {1: ("left turn", style.ACTIVE), 0: ("on the line", style.TESTED), -1: ("right turn", style.TOUCHING)}
_METHODS = {0: ("floats alone", style.INACTIVE), 1: ("exact arithmetic", style.QUERY)}


def neighbours(stride: int = 1) -> Floats:
    """SIDE² points from (0.5, 0.5) on, row by row. Each is `stride` floats from the next."""
    y, x = np.indices((SIDE, SIDE)).reshape(2, -1)
    return 0.5 + np.column_stack([x, y]) * whole_number("stride", stride, 1) * np.spacing(0.5)


def by_fractions(*points: ArrayLike) -> int:
    """The turn of three points, with no rounding at all."""
    (px, py), (qx, qy), (rx, ry) = (map(Fraction, np.ravel(point).tolist()) for point in points)
    area = (qx - px) * (ry - py) - (qy - py) * (rx - px)
    return (area > 0) - (area < 0)


def _maps(naive: Orientation, stride: int, line: Floats) -> tuple[NDArray[Any], ...]:
    """For each cell: the plain answer, that of `side_of_line`, and whether that took exact arithmetic."""
    points = neighbours(stride)
    return np.sign(naive(points.T, *line)), *trace.orientations(points, *line)


def _draw_cells(p: Pen, values: NDArray[Any], looks: dict[int, tuple[str, str]]) -> None:
    """Colour a map, with one box for each run of equal cells in a row."""
    first = np.flatnonzero((np.arange(SIDE**2) % SIDE == 0) | (values != np.roll(values, 1)))
    y, x = np.divmod(first, SIDE)
    runs = np.column_stack([x, y, x + np.diff(first, append=SIDE**2), y + 1]) - 0.5
    for value, (label, color) in looks.items():
        p.boxes(runs[values[first] == value], color, label, fill=1, width=0.5)


def map_view(naive: Orientation, q: float = 12.0, r: float = 24.0) -> View:
    """Which way the path from p through (q, q) to (r, r) turns, for each p of `neighbours`."""

    @picture(
        "ABC",
        height=470,
        hint="Drag the ringed point p. The arrow keys move it by one cell.",
        q=Slider("x and y of the point q", float(q), 1.0, 23.0, 0.5),
        zoom=Slider("zoom out (doublings)", 0, 0, 12),
        cell=Point((44, 52), within=(0, 0, SIDE - 1, SIDE - 1), snap=1, on="ABC"),
    )
    def view(p: Pen, q: float, zoom: int, cell: Floats) -> None:
        """Three maps of the points near (0.5, 0.5), which the diagonal should split cleanly."""
        q = round(q, 12)  # A browser's slider may be off in the last digit, and here that would show.
        line, row = np.array([(q, q), (r, r)]), round(float(cell @ (1, SIDE)))
        plain, ours, in_doubt = p.keep(_maps, naive, 1 << zoom, line)
        captions = "Answers in plain floats", "Answers of side_of_line", "What side_of_line needed"
        layers = (plain, _TURNS), (ours, _TURNS), (in_doubt, _METHODS)
        for panel, caption, layer in zip(p.panels, captions, layers, strict=True):
            panel.caption(caption)
            panel.look_at((-0.5, -6, SIDE - 0.5, SIDE - 0.5), margin=0.03)
            with p.background():
                _draw_cells(panel, *layer)
            panel.labels((SIDE / 2, -4), f"← {SIDE << zoom:,} floats →", style.MUTED)
            panel.dots(cell, "#FFFFFF", size=6)
        wrong, reversed_ = (plain != ours).sum(), (plain * ours < 0).sum()
        p.say(f"Plain floats are wrong in {wrong:,} of {SIDE**2:,} cells, and swap left and right in {reversed_:,}")
        truth = by_fractions(neighbours(1 << zoom)[row], *line)
        for name, sign in {"plain floats": plain[row], "side_of_line": ours[row], "fractions": truth}.items():
            p.count({f"answer of {name} at p": _TURNS[int(sign)][0]})
        p.count({"cells that need exact arithmetic": f"{in_doubt.mean():.0%}"})

    return view


def fallback_table(naive: Orientation, trials: int = 100_000) -> pd.DataFrame:
    """For four kinds of input, how often `side_of_line` needs exact arithmetic, and how often `naive` is wrong."""
    rng, shape = np.random.default_rng(0), (3, whole_number("trials", trials, 1))
    inputs = {
        "random points": rng.random((*shape, 2)),
        "whole numbers from 0 to 99": rng.integers(0, 100, (*shape, 2)).astype(np.float64),
        "points along a level floor": rng.random((*shape, 1)) * (1, 0) + (0, 0.3),
        "points along the ramp y = 0.3 x": rng.random((*shape, 1)) * (1, 0.3),
    }
    rows = []
    for p, q, r in inputs.values():
        ours, in_doubt = trace.orientations(p, q, r)
        rows.append((100 * in_doubt.mean(), 100 * (np.sign(naive(p.T, q.T, r.T)) != ours).mean()))
    return pd.DataFrame(
        rows, list(inputs), ["tests that need exact arithmetic (%)", "tests that plain floats get wrong (%)"]
    ).round(2)
