"""One panel of a view: a matplotlib axes that keeps what `draw` puts on it as marks.

The browser paints the marks itself. Whatever else is on the axes, such as a chart's ticks or the line of an
`ax.plot`, reaches it as a picture that matplotlib makes.
"""

import io
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.transforms import Bbox
from PIL import Image

from ..boxes import Floats
from ..interrupts import uninterruptible
from . import painter, style
from .marks import Mark

Layer = Literal["back", "front", "added"]  # "added" is what was drawn outside the view's two functions
_GAP, _CAPTION, _CHART_LEFT, _CHART_BELOW = 4, 24, 76, 54  # pixels


class Panel(Axes):
    """`focus` is the box that `draw.look_at` asked for, and `window` the limits that the reader has zoomed to."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.cell = self.get_position().frozen()  # its share of the room for all panels
        self.is_chart = self.has_caption = False
        self.caption = ("", style.INK)
        self.focus: tuple[Floats, Floats] | None = None  # with the limits that were made of it
        self.window: list[float] | None = None
        self.size = (1.0, 1.0)  # of the cell in pixels, on the figure
        self.screen: tuple[float, float, float] | None = None  # its width, height and pixel density in the browser
        self.handles: list[Any] = []
        self.marks: dict[Layer, list[Mark]] = {"back": [], "front": [], "added": []}
        self.layer: Layer = "added"
        self._artists: dict[Layer, list[Artist]] = {"back": [], "front": []}
        self._begun: tuple[Layer, set[Artist]] | None = None  # the layer being drawn, and the artists before it
        self._backdrop: tuple[object, dict[str, Any]] | None = None

    def all_marks(self) -> list[Mark]:
        return [mark for marks in self.marks.values() for mark in marks]

    def _drawn(self) -> list[Artist]:
        return [*self.images, *self.collections, *self.patches, *self.lines, *self.artists, *self.tables, *self.texts]

    @uninterruptible
    def begin(self, layer: Layer) -> None:
        """Erase a layer, and all in front of it. What is drawn until `end` belongs to that layer."""
        self.end()
        for erased in {"front", layer}:
            for artist in set(self._artists[erased]).intersection(self._drawn()):
                artist.remove()  # `clear` would take far longer, since it makes every tick anew.
            self.marks[erased], self._artists[erased] = [], []
        if layer == "back":
            self.containers.clear()
            self.relim()
            self._backdrop = None
        self.layer, self._begun = layer, (layer, set(self._drawn()))

    @uninterruptible
    def end(self) -> None:
        if self._begun:
            layer, before = self._begun
            self._artists[layer] = [artist for artist in self._drawn() if artist not in before]
        self.layer, self._begun = "added", None

    def dress_as_chart(self, xlabel: str, ylabel: str, **settings: Any) -> None:
        style.chart(self, xlabel, ylabel)
        self.set(**settings)
        self._backdrop = None

    def margins_in_cell(self) -> list[int]:
        """Pixels on the left, above, on the right and below."""
        top = _GAP + _CAPTION * self.has_caption
        return [_CHART_LEFT, top + _GAP, 4 * _GAP, _CHART_BELOW] if self.is_chart else [_GAP, top, _GAP, _GAP]

    def occupy(self, cell: Bbox, figure_size: tuple[float, float]) -> None:
        """Take up a cell of the figure, both in pixels."""
        left, top, right, bottom = self.margins_in_cell()
        self.set_position(Bbox((cell.get_points() + np.array([(left, bottom), (-right, -top)])) / figure_size))

    def limits(self) -> Floats:
        """Left, bottom, right, top."""
        return np.ravel([self.get_xlim(), self.get_ylim()], "F")

    def _look_through(self, limits: Any) -> None:
        self.set_xlim(limits[0], limits[2], auto=None)
        self.set_ylim(limits[1], limits[3], auto=None)

    @uninterruptible
    def draw(self, renderer: RendererBase) -> None:
        """Marks become artists only for as long as matplotlib draws."""
        limits = self.limits()
        artists = [artist for mark in self.all_marks() for artist in painter.paint(self, mark)]
        if self.caption[0]:
            artists.append(style.written_caption(self, *self.caption))
        self._look_through(self.window or limits)
        try:
            super().draw(renderer)
        finally:
            self._look_through(limits)
            for artist in artists:
                artist.remove()

    @uninterruptible
    def _raster(self, paint: Callable[[RendererBase], None]) -> dict[str, Any]:
        """What `paint` draws, as a transparent picture of the cell at the size that it has in the browser."""
        width, height, density = self.screen or (*self.size, 1.5)
        figure: Any = self.figure
        inches, position = figure.get_size_inches(), self.get_position(original=True)
        figure.set_dpi(style.DPI * density)
        figure.set_size_inches(width / style.DPI, height / style.DPI)
        try:
            self.occupy(Bbox.from_bounds(0, 0, width, height), (width, height))
            self.apply_aspect()
            renderer = RendererAgg(round(width * density), round(height * density), figure.dpi)
            paint(renderer)
            left, bottom, right, top = np.divide(self.bbox.extents, density).tolist()
        finally:
            figure.set_dpi(style.DPI)
            figure.set_size_inches(inches)
            self.set_position(position)
        file = io.BytesIO()
        Image.fromarray(np.asarray(renderer.buffer_rgba())).save(file, "png", compress_level=1)
        return {"png": file.getvalue(), "size": [width, height], "inner": [left, height - top, right, height - bottom]}

    def _front_artists(self) -> list[Artist]:
        back = set(self._artists["back"])
        return sorted((artist for artist in self._drawn() if artist not in back), key=Artist.get_zorder)

    def _paint_back(self, renderer: RendererBase) -> None:
        hidden = [artist for artist in (self.patch, *self._front_artists()) if artist.get_visible()]
        for artist in hidden:
            artist.set_visible(False)
        try:
            super().draw(renderer)
        finally:
            for artist in hidden:
                artist.set_visible(True)

    def _paint_front(self, renderer: RendererBase) -> None:
        for artist in self._front_artists():
            artist.draw(renderer)

    def backdrop(self) -> dict[str, Any] | None:
        """Matplotlib's part of the background, if it has one. It is made again only when it would differ."""
        dressed = self.xaxis.get_visible() or self.yaxis.get_visible() or self.get_title() or self.get_legend()
        if not (dressed or self._artists["back"]):
            return None
        state = (*self.limits(), self.screen, self.get_title(), self.get_xlabel(), self.get_ylabel(), self.get_legend())
        if self._backdrop is None or self._backdrop[0] != state:
            self._backdrop = state, self._raster(self._paint_back)
        return self._backdrop[1]

    def encoded(self, marks: list[Mark]) -> list[dict[str, Any]]:
        scale = self.transScale.transform if {self.get_xscale(), self.get_yscale()} != {"linear"} else np.asarray
        origin = scale(self.limits().reshape(2, 2)).mean(axis=0)
        return [mark.encoded(scale, origin) for mark in marks if len(mark)]

    def front(self, grips: list[Mark]) -> dict[str, Any]:
        """All that may change from one frame to the next."""
        limits = self.limits()
        if self.focus is not None and np.array_equal(self.focus[1], limits):
            limits = self.focus[0]
        return {
            "cell": [self.cell.x0, 1 - self.cell.y1, self.cell.x1, 1 - self.cell.y0],
            "size": list(self.size),
            "margins": self.margins_in_cell(),
            "limits": self.transScale.transform(limits.reshape(2, 2)).ravel().tolist(),
            "equal": self.get_aspect() == 1,
            "chart": self.is_chart,
            "caption": [self.caption[0], style.hex_of(self.caption[1])],
            "marks": self.encoded(self.marks["front"] + self.marks["added"] + grips),
            "raster": self._raster(self._paint_front) if self._front_artists() else None,
        }
