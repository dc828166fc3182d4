"""Imported by a chapter's kernel before its first cell, so that views and charts display as the book needs them."""

import base64
import html
import pickle
from collections.abc import Iterator
from typing import Any

import cloudpickle
from IPython.core.getipython import get_ipython
from IPython.display import HTML, display

from collisionlab.views import style
from collisionlab.views.live import Live
from collisionlab.views.view import View

from . import record

VIEW_BYTES = 1_000_000
PHONE = 358  # pixels between the margins of a screen of 390
COLUMN_INCHES, PANEL_INCHES, LINE_INCHES = 5.0, 3.6, 0.27  # on a phone, 12 points come to 12 pixels


def _address(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def _image(png: bytes, text: str) -> str:
    return f'<img class="chart" alt="{html.escape(text)}" src="{_address(png)}">'


def _views(widget: Any) -> Iterator[View]:
    if isinstance(widget, View):
        yield widget
        return
    for child in getattr(widget, "children", ()):
        if child.layout.display != "none":
            yield from _views(child)


def _replay(view: View) -> str:
    """The still, which js/replay.js replaces. Matplotlib's part of a picture is made for a phone too."""
    text, png, _ = view.still()
    recordings = {"wide": record.record(view)}
    if any(view.stage.back["rasters"]) or any(panel["raster"] for panel in view.stage.front["panels"]):
        screens = [panel.screen for panel in view.axes]
        for panel in view.axes:
            panel.screen = (PHONE, min(panel.size[1], 260), 2)
        recordings["narrow"] = record.record(view)
        for panel, screen in zip(view.axes, screens, strict=True):
            panel.screen = screen
    data = " ".join(f'data-{name}="{record.packed(frames, VIEW_BYTES)}"' for name, frames in recordings.items())
    return f'<div class="cl-replay" {data}>{_image(png, text)}</div>'


def show_widget(widget: Live) -> None:
    text, png, more = widget.still()
    still = f'<div class="scrolls wide">{_image(png, text)}</div>' if png else ""
    display(HTML(("".join(map(_replay, _views(widget))) or still) + more))


def _png(figure: style.Plot, dpi: float) -> bytes:
    figure.set_dpi(dpi)
    return style.png(figure.picture())


def _in_one_column(figure: style.Plot) -> style.Plot:
    """A copy with its panels below one another, and its legends laid out anew."""
    figure = pickle.loads(cloudpickle.dumps(figure))
    lines = len(figure.get_suptitle()) / 36 + sum(len(legend.get_texts()) for legend in figure.legends)
    places = list(dict.fromkeys(ax.get_subplotspec() for ax in figure.axes))  # twin axes share one
    grid = figure.add_gridspec(len(places), 1)
    for ax in figure.axes:
        ax.set_subplotspec(grid[places.index(ax.get_subplotspec())])
        ax.tick_params(labelleft=ax.yaxis.get_ticks_position() != "right", labelbottom=True)
        for text in (*ax.texts, ax.title, ax.xaxis.label):
            text.set_wrap(True)
        if legend := ax.get_legend():
            lines += sum(text.get_text().count("\n") + 1 for text in legend.get_texts())
    figure.set_size_inches(COLUMN_INCHES, PANEL_INCHES * len(places) + LINE_INCHES * lines)
    for legend in figure.legends[:]:
        legend.remove()
        labels = [text.get_text() for text in legend.get_texts()]
        handles: Any = legend.legend_handles
        figure.legend(handles, labels, loc="outside lower left", frameon=False, fontsize=style.SMALL_SIZE)
    return figure


def show_figure(figure: style.Plot) -> None:
    image = _image(_png(figure, figure.dpi), figure.get_suptitle() or "Figure")
    if figure.get_layout_engine() and all(ax.get_subplotspec() for ax in figure.axes):
        narrow = _address(_png(_in_one_column(figure), 2 * PHONE / COLUMN_INCHES))
        display(HTML(f'<picture><source media="(max-width: 591px)" srcset="{narrow}">{image}</picture>'))
    else:
        display(HTML(f'<div class="scrolls wide">{image}</div>'))


shell: Any = get_ipython()
shell.display_formatter.ipython_display_formatter.for_type(Live, show_widget)
shell.display_formatter.ipython_display_formatter.for_type(style.Plot, show_figure)
