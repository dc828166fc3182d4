"""What the live charts of the experiments share: logarithmic axes, measured curves, and numbers that a reader types."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...views import Pen, plots, style
from ...views.panel import Panel

_PALE_WIDTH = 1.15  # how far a pale curve reaches to either side, as a factor
_SUFFIXES = {"k": "e3", "K": "e3", "M": "e6", "%": "e-2"}


def numbers(what: str, text: str) -> list[Any]:
    """The numbers in a text such as "300, 1e3, 10k" or "10%", smallest first. `what` names the field in an error."""
    if unclear := re.search(r"\d+,\d{3}(?!\d)|(?<![\d.])0,\d+", text):
        advice = "put a space after a comma that separates, and write 2500 or 0.5"
        raise ValueError(f"{what}: {unclear.group()} may be one number or two; {advice}")
    found = set()
    for word in re.findall(r"[^\s,;\[\]]+", text):
        try:
            value = float(word[:-1] + _SUFFIXES.get(word[-1], word[-1]))
            found.add(int(value) if value == int(value) else value)
        except (ValueError, OverflowError):
            raise ValueError(f"{what}: {word!r} is not a number") from None
    if not found:
        raise ValueError(f"{what}: give a number")
    return sorted(found)


def _set_axes(ax: Panel, xlabel: str, ylabel: str, xs: list[float], ylim: Any, names: Sequence[str]) -> None:
    ax.dress_as_chart(xlabel, ylabel, yscale="log", ylim=ylim)
    plots.plain_ticks(ax.yaxis)
    if xs[0] > 0:
        ax.set(xscale="log", xlim=(xs[0] / 1.4, xs[-1] * 1.4))
        plots.plain_ticks(ax.xaxis)
    else:
        room = xs[-1] / 20 or 1
        ax.set_xlim(-room, xs[-1] + room)
    if names:
        stride = 1 + len(names) // 8
        ax.set_xticks(xs[::stride], names[::stride])
    ax.minorticks_off()
    ax.yaxis.labelpad = 0


def log_chart(p: Pen, xlabel: str, ylabel: str, xs: ArrayLike, ys: ArrayLike, names: Sequence[str] = ()) -> None:
    """Logarithmic axes that hold these values. The x axis is linear if it starts at zero. `names` label `xs`."""
    heights = np.asarray(ys, float)
    heights = heights[heights > 0] if (heights > 0).any() else np.ones(1)
    p.keep(_set_axes, p.ax, xlabel, ylabel, np.unique(xs).tolist(), (heights.min() / 1.6, heights.max() * 1.6), names)


def _positive_points(x: ArrayLike, y: ArrayLike) -> Any:
    points = np.column_stack([x, y]).astype(float)
    return points[points[:, 1] > 0]


def marked_curve(p: Pen, x: ArrayLike, y: ArrayLike, label: str, color: str, marker: str = "o") -> None:
    """A curve with a marker on each point that a logarithmic axis can show."""
    points = _positive_points(x, y)
    p.curve(points, color, width=1.8)
    p.dots(points, color, label, size=7, marker=marker)


def measured_chart(
    p: Pen,
    xlabel: str,
    ylabel: str,
    runs: Sequence[pd.DataFrame],
    looks: Mapping[Any, tuple[str, ...]],
    names: Sequence[str] = (),
) -> None:
    """A curve over the index for each column in `looks`, which gives its label, colour and marker.

    The curves are those of the first of the `runs`. Any other run lies underneath, as pale bands.
    """
    own, *others = runs
    log_chart(p, xlabel, ylabel, own.index, np.concatenate([run[column] for run in runs for column in looks]), names)
    with p.background():
        for column, look in looks.items():
            for other in others:
                points = _positive_points(other.index, other[column])
                band = np.vstack([points * (1, _PALE_WIDTH), points[::-1] / (1, _PALE_WIDTH)])
                p.polygon(band, look[1], fill=0.25, width=0)
                p.boxes([], style.PASSIVE, "pale band: reference run")
            marked_curve(p, own.index, own[column], *look)
