"""A view as one matplotlib figure, with its title, counters and legend: for the stored picture and for saving."""

from collections.abc import Mapping
from typing import Any, cast

import matplotlib
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox

from . import style
from .panel import Panel

_EDGE, _TITLE, _COUNTERS, _LEGEND, _BETWEEN = 6, 36, 52, 36, 28  # pixels


def _width(text: str, size: float, weight: str = "normal") -> float:
    """How many pixels a line of text takes."""
    font = FontProperties(size=size * style.DPI / 72, weight=weight)
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])


class Sheet(style.Plot):
    """The lettering is set only when the figure is drawn, which a live view never needs."""

    def __init__(self, panels: str, charts: str, height: int) -> None:
        super().__init__((style.WIDTH / style.DPI, height / style.DPI), style.DPI, facecolor="white")
        FigureCanvasAgg(self)
        whole = {"left": 0, "right": 1, "bottom": 0, "top": 1, "wspace": 0, "hspace": 0}
        mosaic = self.subplot_mosaic(panels, gridspec_kw=whole, subplot_kw={"axes_class": Panel})
        self.panels = cast(dict[str, Panel], dict(sorted(mosaic.items())))
        self._size = (style.WIDTH, height)
        self._lettering: list[Artist] = []
        self._unwritten: tuple[str, Mapping[str, str], Mapping[str, style.Key]] | None = None
        for name, panel in self.panels.items():
            panel.is_chart, panel.has_caption = name in charts, len(mosaic) > 1
            (style.chart if panel.is_chart else style.stage)(panel)
        self._place_panels(_LEGEND)
        for panel in self.panels.values():
            panel.size = (panel.cell.width * style.WIDTH, panel.cell.height * self._room(_LEGEND))

    def label(self, title: str, counters: Mapping[str, str], legend: Mapping[str, style.Key]) -> None:
        self._unwritten = title, counters, legend

    def clear_legend_room(self) -> None:
        """Undo what a tall legend did to the panels, so that a drawing does not depend on an earlier picture."""
        if self._below != _LEGEND:
            self._place_panels(_LEGEND)

    def _room(self, below: float) -> float:
        return max(self._size[1] - _TITLE - _COUNTERS - below, 60)

    def _place_panels(self, below: float) -> None:
        self._below = below
        for panel in self.panels.values():
            cell = panel.cell.get_points() * (style.WIDTH, self._room(below)) + (0, below)
            panel.occupy(Bbox(cell), self._size)

    def _write(self, text: str, x: float, depth: float, size: float, **look: Any) -> None:
        place = x / self._size[0], 1 - depth / self._size[1]
        self._lettering.append(self.text(*place, style.plain(" ".join(text.splitlines())), size=size, **look))

    def _write_all(self, title: str, counters: Mapping[str, str], legend: Mapping[str, style.Key]) -> None:
        room = style.WIDTH - 3 * _EDGE
        shrink = room / max(_width(title, style.TITLE_SIZE, "bold") * 1.03, room)
        self._write(title, _EDGE, 26, style.TITLE_SIZE * shrink, weight="bold", color=style.INK)
        columns = [
            max(_width(a, style.SMALL_SIZE), _width(b, style.TITLE_SIZE)) + _BETWEEN for a, b in counters.items()
        ]
        shrink, x = room / max(sum(columns), room), float(_EDGE)
        for (name, value), column in zip(counters.items(), columns, strict=True):
            self._write(name, x, _TITLE + 18, style.SMALL_SIZE * shrink, color=style.MUTED)
            self._write(value, x, _TITLE + 43, style.TITLE_SIZE * shrink, color=style.INK)
            x += column * shrink
        below = float(_LEGEND)
        if legend:
            self._lettering.append(key := style.legend(self, legend))
            below = max(below, key.get_window_extent().height * style.DPI / self.dpi + 2)
        self._place_panels(below)

    def _bring_up_to_date(self) -> None:
        if self._unwritten:
            words, self._unwritten = self._unwritten, None
            while self._lettering:
                self._lettering.pop().remove()
            self._write_all(*words)

    def draw(self, renderer: RendererBase) -> None:
        self._bring_up_to_date()
        super().draw(renderer)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        self._bring_up_to_date()
        with matplotlib.rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):  # journals refuse Type 3 fonts
            super().savefig(*args, **kwargs)
