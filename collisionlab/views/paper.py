"""Plots for print: sized for the reader's own axes, and saved without the Type 3 fonts that publishers refuse."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import Normal
from matplotlib.text import Text

from . import style

_SMALLEST, _POINTS_PER_INCH = 7.0, 2.6  # the size of type: its least, and how it grows with the width of the axes
_LEAST_SCALE = 0.5  # of a whole figure's type, which is then 6 points


def _save(fig: Any, fname: Any, **options: Any) -> None:
    if not isinstance(fname, PdfPages):
        with matplotlib.rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
            type(fig).savefig(fig, fname, **options)
        return
    # PdfPages embeds its fonts only when it is closed, under the global settings. Letters as outlines need no font.
    outline = Normal()
    for text in fig.findobj(Text) if matplotlib.rcParams["pdf.fonttype"] == 3 else ():
        text.set_path_effects(text.get_path_effects() or [outline])
    try:
        type(fig).savefig(fig, fname, **options)
    finally:
        for text in fig.findobj(Text):
            text.set_path_effects([effect for effect in text.get_path_effects() if effect is not outline])


def figure_of(ax: Axes) -> Figure:
    """The figure of an axes, which from now on saves TrueType fonts. Matplotlib's global settings stay as they are."""
    fig: Any = ax.figure.figure  # A subfigure's is the whole one.
    fig.savefig = partial(_save, fig)
    return fig  # type: ignore[no-any-return]


def _scale(artists: Iterable[Artist], ratio: float) -> None:
    for artist in artists:
        if isinstance(artist, Line2D):
            artist.set(markersize=ratio * artist.get_markersize(), linewidth=ratio * artist.get_linewidth())
        elif isinstance(artist, Text):
            artist.set_fontsize(ratio * float(artist.get_fontsize()))


def follow_size(fig: Any, add_legends: Callable[[], None] = lambda: None) -> None:
    """Let type and lines shrink with `set_size_inches`. A legend cannot, so `add_legends` makes them anew."""
    designed, scale = fig.get_size_inches(), 1.0

    def set_size_inches(*args: Any, **kwargs: Any) -> None:
        nonlocal scale
        type(fig).set_size_inches(fig, *args, **kwargs)
        before, scale = scale, np.clip((fig.get_size_inches() / designed).min(), _LEAST_SCALE, 1)
        if scale != before:
            _scale(fig.findobj(), scale / before)
            for ax in fig.axes:
                ax.tick_params(which="both", labelsize=scale * style.SMALL_SIZE, pad=2 * scale)
            fig.get_layout_engine().set(h_pad=0.08 * scale**2)
            add_legends()

    fig.set_size_inches = set_size_inches


@contextmanager
def in_print(ax: Axes) -> Iterator[None]:
    """Scale what is drawn inside the block, in the course's large style, to the reader's own axes."""
    size = np.clip(_POINTS_PER_INCH * ax.bbox.width / ax.figure.dpi, _SMALLEST, style.SMALL_SIZE)
    before = {*ax.lines, *ax.texts}
    yield
    _scale({*ax.lines, *ax.texts, ax.xaxis.label, ax.yaxis.label} - before, size / style.SMALL_SIZE)
    ax.tick_params(which="both", labelsize=size)
    fig = figure_of(ax)
    # The default margins of a small figure would cut off the labels and the legend.
    if not fig.get_layout_engine() and ax.get_subplotspec():
        fig.set_layout_engine("tight", pad=0.4)


def legend(ax: Axes, entries: Sequence[tuple[str, dict[str, Any]]], title: str) -> None:
    """A legend of (text, line style) above the axes, where it hides no curve, in as many columns as fit."""
    size = float(ax.xaxis.label.get_fontsize()) * style.SMALL_SIZE / style.TEXT_SIZE
    letters = int(150 * ax.bbox.width / ax.figure.dpi / size)  # About so many fit in a line.
    lines = [Line2D([], [], markersize=0.6 * size, linewidth=size / 8, **look) for _, look in entries]
    texts = [style.plain(textwrap.fill(text, max(letters - 5, 12))) for text, _ in entries]
    look: dict[str, Any] = {"fontsize": size, "title_fontsize": size, "handlelength": 1.5, "handletextpad": 0.4}
    look |= {"frameon": False, "borderpad": 0, "borderaxespad": 0.3, "labelspacing": 0.2, "columnspacing": 1}
    columns = max(letters // (max(map(len, texts), default=0) + 7), 1)  # The line and the gap take seven letters.
    ax.legend(lines, texts, ncols=columns, title=style.plain(title), loc=(0, 1.02), alignment="left", **look)
