"""The interactive picture that every chapter uses: controls above one persistent figure.

A step restores the cached background, draws the few artists that changed and sends a PNG to the browser.
No figure is made, no layout is solved and no legend is drawn on the way.
"""

import base64
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, ClassVar, Self
from weakref import WeakValueDictionary

import ipywidgets as widgets
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from PIL import Image, ImageDraw

from . import style

# Pixels: around a panel, and for the title, the counters, a panel's caption and a chart's labels.
_GAP, _TITLE, _COUNTERS, _CAPTION, _CHART_LEFT, _CHART_BELOW = 6, 36, 52, 24, 76, 50


def _drawn(ax: Axes) -> list[Artist]:
    """In the order they were drawn, so that later ones paint over earlier ones."""
    drawn = {*ax.collections, *ax.patches, *ax.lines, *ax.images, *ax.artists, *ax.tables, *ax.texts}
    return [artist for artist in ax.get_children() if artist in drawn]


@lru_cache(maxsize=256)
def _lettering(text: str, room: int, points: float, bold: bool = False) -> Image.Image:
    """One line of text as a mask, shrunk until it fits in `room` pixels."""
    line, pixels = " ".join(str(text).splitlines()), round(points * style.DPI / 72)
    mask = Image.new("L", (room, round(1.3 * pixels)))
    while pixels > 6 and style.font(pixels, bold).getlength(line) > room:
        pixels -= 1
    ImageDraw.Draw(mask).text((0, 0.75 * mask.height), line, 255, style.font(pixels, bold), anchor="ls")
    return mask


class View(widgets.VBox):
    """Add controls, then call `start` with the functions that draw.

    `panels` is a matplotlib mosaic such as "AB" or "AAB;AAC", and `axes` holds them in alphabetical order.
    Those named in `charts` get ticks and labels; the others are bare stages. The drawing functions may set
    `title`, `counters` and `legend`, which are part of the picture. `height` is in pixels.
    """

    _open: ClassVar[WeakValueDictionary[str, "View"]] = WeakValueDictionary()

    def __init__(
        self,
        title: str = "",
        legend: Mapping[str, style.Key] | None = None,
        *,
        panels: str = "A",
        charts: str = "",
        height: int = 520,
    ) -> None:
        self.title = title
        self.legend = dict(legend or {})
        self.counters: dict[str, object] = {}
        self.controls: list[Any] = []

        self.figure = Figure((style.WIDTH / style.DPI, height / style.DPI), style.DPI, facecolor="white")
        self._canvas = FigureCanvasAgg(self.figure)
        whole = {"left": 0, "right": 1, "bottom": 0, "top": 1, "wspace": 0, "hspace": 0}
        mosaic = sorted(self.figure.subplot_mosaic(panels, gridspec_kw=whole).items())
        self._cells = [(ax, ax.get_position().frozen(), str(name) in charts) for name, ax in mosaic]
        self.axes = [ax for _, ax in mosaic]
        self.ax = self.axes[0]
        for ax, _, is_chart in self._cells:
            (style.chart if is_chart else style.stage)(ax)

        self._legend_shown: object = None
        self._legend_height = 0.0
        self._stale = True
        self._busy = True  # until `start`, and while drawing: a drawing function may move a control

        self._bar = widgets.HBox(layout={"flex_flow": "row wrap", "max_width": f"{style.WIDTH}px"})
        self._error = widgets.HTML(style={"text_color": style.TOUCHING}, layout={"display": "none"})
        self.image = widgets.Image(format="png", layout={"width": f"{style.WIDTH}px", "max_width": "100%"})
        super().__init__([self._bar, self._error, widgets.Box([self.image], layout={"display": "block"})])
        View._open[self.model_id] = self

    @classmethod
    def instances(cls) -> list["View"]:
        """Every open view, oldest first."""
        return [view for view in cls._open.values() if view.comm is not None]

    def add(self, control: Any, *, background: bool = False) -> Any:
        """Add any widget that has a value. With `background`, moving it redraws the background too."""
        control.description = style.plain(control.description)  # the browser typesets labels too
        control.style.description_width = "initial"
        control.layout.margin = "2px 14px 2px 6px"
        control.observe(lambda _: self.refresh(background=background), "value")
        self.controls.append(control)
        self._bar.children += (control,)
        return control

    def slider(
        self, label: str, value: float, low: float, high: float, step: float = 1, *, background: bool = False
    ) -> Any:
        """Add a slider: of integers if all four numbers are integers."""
        whole = all(hasattr(number, "__index__") for number in (value, low, high, step))
        kind = widgets.IntSlider if whole else widgets.FloatSlider
        low, high = min(low, value), max(high, value)  # a reader's own start value is never clipped
        width = f"{max(298, 180 + 7 * len(label))}px"
        slider = kind(value, min=low, max=high, step=step, description=label, layout={"width": width})
        if not whole:
            decimals = len(f"{step:.6f}".rstrip("0").partition(".")[2])
            slider.readout_format = f".{decimals}f" if decimals or step >= 1 else ".3g"
        return self.add(slider, background=background)

    def stepper(self, label: str, last: int, value: int = 0, *, interval: int = 400, **how: bool) -> Any:
        """Add a slider from 0 to `last` with a play button, `interval` ms a step. Its `max` may change."""
        slider = widgets.IntSlider(value, max=last, description=label, layout={"flex": "1 1 auto"})
        play = widgets.Play(value=slider.value, max=last, interval=interval, layout={"flex": "none"})
        widgets.dlink((slider, "max"), (play, "max"))
        widgets.jslink((slider, "value"), (play, "value"))
        self.add(slider, **how)
        row = widgets.HBox([play, slider], layout={"width": "100%", "padding": "0 0 0 4px"})
        self._bar.children = (*self._bar.children[:-1], row)
        return slider

    def choice(self, label: str, options: Iterable[Any], value: Any = None, **how: bool) -> Any:
        """Add a dropdown of values, or of (text, value) pairs."""
        dropdown = widgets.Dropdown(options=list(options), description=label, layout={"width": "auto"})
        if value is not None:
            dropdown.value = value
        return self.add(dropdown, **how)

    def toggle(self, label: str, value: bool = False, **how: bool) -> Any:
        """Add a checkbox."""
        return self.add(widgets.Checkbox(value, description=label, indent=False, layout={"width": "auto"}), **how)

    def start(self, foreground: Callable[[], None], background: Callable[[], None] = lambda: None) -> Self:
        """Draw for the first time. Both functions draw on `axes`, and need not remove what they drew."""
        self._foreground, self._background = foreground, background
        self._busy = False
        self.refresh()
        return self

    def refresh(self, *, background: bool = False) -> None:
        """Redraw and send the picture. An error is shown above the picture and raised."""
        if self._busy:
            return
        self._busy = True
        self._stale |= background
        try:
            self._paint()
            self.picture = style.snapshot(self._canvas)
            self._write_header()
            self.image.value = style.png(self.picture, small=False)
            self._error.layout.display = "none"
        except Exception as error:
            self._stale = True
            self._error.value = style.plain_html(f"{type(error).__name__}: {error}")
            self._error.layout.display = None
            raise
        finally:
            self._busy = False

    def _paint(self) -> None:
        self._paint_legend()
        if self._stale:
            self._paint_background()
        kept = {artist for ax in self.axes for artist in _drawn(ax)}
        self._foreground()
        self._paint_legend()
        if self._stale:  # the legend grew, and the panels have moved
            return self._paint()
        self._canvas.restore_region(self._backdrop)
        self._canvas.restore_region(self._legend_strip)
        fresh = [artist for ax in self.axes for artist in _drawn(ax) if artist not in kept]
        for artist in sorted(fresh, key=Artist.get_zorder):
            self.figure.draw_artist(artist)
            artist.remove()

    def _paint_background(self) -> None:
        for ax in self.axes:  # far quicker than ax.clear(), which makes every tick anew
            for artist in _drawn(ax):
                artist.remove()
            ax.containers.clear()
            ax.relim()
        self._background()
        self._canvas.draw()
        self._backdrop = self._canvas.copy_from_bbox(self.figure.bbox)
        self._stale = False

    def _paint_legend(self) -> None:
        if self.legend == self._legend_shown:
            return
        self.figure.draw_artist(self.figure.patch)
        height = 1.0
        if self.legend:
            legend = style.legend(self.figure, self.legend)
            self.figure.draw_artist(legend)
            height = legend.get_window_extent().y1
            legend.remove()
        if height > self._legend_height + 0.5:  # room is never given back, so the panels do not jump
            self._legend_height, self._stale = height, True
            self._place_panels()
        self._legend_strip = self._canvas.copy_from_bbox(Bbox.from_bounds(0, 0, style.WIDTH, self._legend_height))
        self._legend_shown = dict(self.legend)

    def _place_panels(self) -> None:
        width, height = self.figure.bbox.size
        above, below = _TITLE + _COUNTERS, self._legend_height
        for ax, cell, is_chart in self._cells:
            left, right = cell.intervalx * width + (_GAP, -_GAP)
            bottom, top = below + cell.intervaly * (height - above - below) + (_GAP, -_GAP)
            top -= _CAPTION * (len(self.axes) > 1)
            if is_chart:
                left, bottom, right = left + _CHART_LEFT, bottom + _CHART_BELOW, right - 2 * _GAP
            ax.set_position(Bbox([[left / width, bottom / height], [right / width, top / height]]))

    def _write_header(self) -> None:
        width = style.WIDTH - 2 * _GAP
        column = width // max(4, len(self.counters))
        self.picture.paste(style.INK, (_GAP, 6), _lettering(self.title, width, style.TITLE_SIZE, bold=True))
        for k, (label, value) in enumerate(self.counters.items()):
            x, room = _GAP + k * column, column - 2 * _GAP
            self.picture.paste(style.MUTED, (x, _TITLE + 2), _lettering(label, room, style.SMALL_SIZE))
            self.picture.paste(style.INK, (x, _TITLE + 24), _lettering(style.number(value), room, style.TITLE_SIZE))

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """The live widget, and a picture for wherever no kernel runs."""
        picture = base64.b64encode(style.png(self.picture, small=True)).decode()
        return {**super()._repr_mimebundle_(**kwargs), "text/plain": self.title, "image/png": picture}
