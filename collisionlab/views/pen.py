"""What the function of a `@picture` draws with. A role such as "node" gives a thing its look and its legend entry."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from matplotlib.colors import is_color_like
from numpy.typing import ArrayLike

from . import draw, style
from .memory import same
from .panel import Panel

Result = TypeVar("Result")
Role = str | tuple[str, str]  # a role or a colour, or either with the words for its legend entry

# The colour of each role, and how it paints an area.
ROLES: dict[str, tuple[str, dict[str, Any]]] = {
    "box": (style.ACTIVE, {}),
    "active": (style.ACTIVE, {}),
    "second": (style.SECOND, {}),
    "passive": (style.PASSIVE, {}),
    "inactive": (style.INACTIVE, {}),
    "tested": (style.TESTED, {}),
    "touching": (style.TOUCHING, {}),
    "straddler": (style.STRADDLER, {}),
    "node": (style.NODE, {"fill": 0.06, "width": 1.2}),
    "skipped": (style.MUTED, {"fill": 0, "width": 1.2, "dashed": True}),
    "query": (style.QUERY, {"fill": 0, "width": 3}),
    "this step": (style.CURRENT, {"fill": 0, "width": 3}),
}
MOST_NUMBERED = 20  # objects of a scene
MOST_REDRAWN = 500  # a larger scene goes to the background
_LINES_OF_CODE = 20  # that a panel shows at once


class Pen:
    """Draws on one panel, `ax`. `panels` holds the pens of all panels, and `view` is the view itself.

    Each drawing method takes the data, then a role or a colour, then the words for the legend. A role's name stands
    in the legend unless other words, or "", are given. Further keywords are those of the same function in `draw`.
    """

    def __init__(self, view: Any, ax: Panel) -> None:
        self.view, self.ax = view, ax
        self._limits: object = None

    @property
    def panels(self) -> list["Pen"]:
        return list(self.view.pens)

    @property
    def inputs(self) -> dict[str, Any]:
        """The widget or handle of each parameter."""
        return dict(self.view.inputs)

    # The words around the picture.

    def say(self, title: str) -> None:
        self.view.title = title

    def count(self, counters: Mapping[str, object]) -> None:
        """Add counters below the title."""
        self.view.counters |= counters

    def caption(self, text: str, color: str = style.INK) -> None:
        """Name this panel, if there are several."""
        style.caption(self.ax, text, color)

    def csv(self, table: Any) -> None:
        """What the CSV button saves in place of the counters: a table, its columns, or a function that gives either."""
        self.view.table = lambda: pd.DataFrame(table() if callable(table) else table)

    # Keeping large pictures quick.

    def keep(self, function: Callable[..., Result], *args: Any, **kwargs: Any) -> Result:
        """Call a function, unless the last drawing made the same call. Pass it all that its result depends on."""
        result: Result = self.view.memory.call(function, *args, **kwargs)
        return result

    @contextmanager
    def background(self) -> Iterator[None]:
        """What any pen draws in `with p.background():` lies behind the rest, and is sent only when it changes."""
        before = self.ax.layer
        for panel in self.view.axes:
            panel.layer = "back"
        yield
        for panel in self.view.axes:
            panel.layer = before

    # What part of the plane the panel shows.

    def _set_up(self, function: Callable[..., object], *args: Any, **kwargs: Any) -> None:
        """Matplotlib takes a while to set limits, so that is done only when they change."""
        if not same((args, kwargs), self._limits):
            self._limits = None
            function(self.ax, *args, **kwargs)
            self._limits = args, kwargs

    @property
    def needs_limits(self) -> bool:
        return self.ax.get_autoscalex_on() and not self.ax.is_chart and bool(self.ax.all_marks())

    def look_at(
        self, boxes: ArrayLike, margin: float = 0.04, *, y_down: bool | None = None, steady: bool = False
    ) -> None:
        """Fill the panel with these boxes. Without this call, it shows all that was drawn at first.

        `y_down` defaults to whether a tile map is being edited. A `steady` panel stands still once a box is picked up.
        """
        if steady and any(len(editor.held) for editor in self.view.editors):
            return
        if y_down is None:
            y_down = any(editor.is_tile_map for editor in self.view.editors)
        self._set_up(draw.look_at, np.array(boxes), margin, y_down=y_down)

    def limits(self, x: Sequence[float], y: Sequence[float]) -> None:
        """For a diagram: x from left to right, and y from bottom to top, each at its own scale."""
        self._set_up(Panel.set, xlim=x, ylim=y)

    def chart(self, xlabel: str, ylabel: str, **settings: Any) -> None:
        """Label a panel that is named in `charts`. `settings` are matplotlib's: xlim, ylim, yscale, xticks, ..."""
        self._set_up(Panel.dress_as_chart, xlabel, ylabel, **settings)

    # Things in the scene.

    def _enter(self, role: Role, label: str | None, swatch: str) -> str:
        """Make the legend entry, and return the colour."""
        name, label = role if isinstance(role, tuple) else (role, label)
        if name not in ROLES and not is_color_like(name):
            raise ValueError(f"{name!r} is neither a colour nor a role; the roles are {', '.join(map(repr, ROLES))}")
        color = ROLES[name][0] if name in ROLES else name
        if words := name if label is None and name in ROLES else label:
            self.view.legend.setdefault(words, (color, swatch))
        return color

    def _area(self, role: Role, label: str | None, look: dict[str, Any]) -> dict[str, Any]:
        look = ROLES.get(role[0] if isinstance(role, tuple) else role, ("", {}))[1] | look
        swatch = "dashed" if look.get("dashed") else "box" if look.get("fill", 1) > 0.1 else "outline"
        return look | {"color": self._enter(role, label, swatch)}

    def _line(self, role: Role, label: str | None, look: dict[str, Any]) -> dict[str, Any]:
        return look | {"color": self._enter(role, label, "dashed" if look.get("dashed") else "line")}

    def boxes(self, boxes: ArrayLike, role: Role = "box", label: str | None = None, **look: Any) -> None:
        draw.boxes(self.ax, boxes, **self._area(role, label, look))

    def shapes(self, shapes: Any, role: Role = style.ACTIVE, label: str | None = None, **look: Any) -> None:
        draw.shapes(self.ax, shapes, **self._area(role, label, look))

    def polygon(self, points: ArrayLike, role: Role = style.ACTIVE, label: str | None = None, **look: Any) -> None:
        draw.polygon(self.ax, points, **self._area(role, label, look))

    def circles(
        self, centers: ArrayLike, radii: ArrayLike, role: Role = style.ACTIVE, label: str | None = None, **look: Any
    ) -> None:
        draw.circles(self.ax, centers, radii, **self._area(role, label, look))

    def segments(self, ends: ArrayLike, role: Role = style.INK, label: str | None = None, **look: Any) -> None:
        draw.segments(self.ax, ends, **self._line(role, label, look))

    def arrows(self, ends: ArrayLike, role: Role = style.INK, label: str | None = None, **look: Any) -> None:
        draw.arrows(self.ax, ends, **self._line(role, label, look))

    def curve(self, points: ArrayLike, role: Role = style.INK, label: str | None = None, **look: Any) -> None:
        draw.curve(self.ax, points, **self._line(role, label, look))

    def links(
        self, boxes: ArrayLike, pairs: Any, role: Role = "touching", label: str | None = None, **look: Any
    ) -> None:
        """A line between the centres of each pair of boxes. The more there are, the thinner they get."""
        width = np.clip(150 / (len(pairs) + 1), 0.3, 2.5)
        draw.links(self.ax, boxes, pairs, **self._line(role, label, {"width": width} | look))

    def dots(self, points: ArrayLike, role: Role = style.INK, label: str | None = None, **look: Any) -> None:
        draw.dots(self.ax, points, self._enter(role, label, look.get("marker", "o")), **look)

    def labels(self, points: ArrayLike, texts: Iterable[object] | str, role: str = style.INK, **look: Any) -> None:
        draw.labels(self.ax, points, texts, self._enter(role, "", ""), **look)

    def badges(self, points: ArrayLike, texts: Iterable[object], role: str = style.ACTIVE, **look: Any) -> None:
        draw.badges(self.ax, points, texts, self._enter(role, "", ""), **look)

    def objects(
        self,
        boxes: Any,
        role: Role = "box",
        label: str | None = None,
        *,
        marked: Mapping[Any, Any] | None = None,
        ids: Any = None,
        keys: Any = None,
        **look: Any,
    ) -> None:
        """A scene's boxes, or those in `ids`. `marked` gives other roles to some: {"tested": ids, "touching": ids}.

        A few boxes get their numbers. A large scene goes to the background, so that a drag sends only one box.
        `keys` has a row for each box of the scene, and by default its number.
        """
        rows = draw.flat(boxes)
        groups: list[Any] = [(role, label, slice(None) if ids is None else ids)]
        groups += [(other, None, some) for other, some in (marked or {}).items()]
        group_of, is_large = np.full(len(rows), -1), len(rows) > MOST_REDRAWN
        for number, (_, _, some) in enumerate(groups):
            group_of[some if np.size(some) else []] = number
            if is_large and number == 0:  # Marked boxes stay in the background too, or it would change with them.
                is_resting = group_of == 0
                for editor in self.view.editors:
                    is_resting[editor.held if len(editor.value) == len(rows) else []] = False
                with self.background():
                    self.boxes(rows[is_resting], role, label, **{"fill": 0.6, "width": 0.6} | look)
                group_of[is_resting] = -1
        keys = np.arange(len(rows)) if keys is None else np.asarray(keys)
        for number, (name, words, _) in enumerate(groups):
            some = np.flatnonzero(group_of == number)
            if is_large:
                self.boxes(rows[some], name, words, fill=0.8, width=0.7)
            else:
                self.boxes(rows[some], name, words, keys=keys[some], **{"fill": 0.55 if number else 0.3} | look)
        if len(rows) <= MOST_NUMBERED:
            shown = np.flatnonzero(group_of >= 0)
            draw.box_badges(self.ax, rows[shown], shown, style.MUTED, keys=keys[shown])

    # Whole panels.

    def _frame_row(self, row: int | None) -> None:
        if row is not None:
            draw.boxes(self.ax, [-0.03, row - 0.47, 1.03, row + 0.47], style.CURRENT, fill=0, width=1)

    def bars(
        self,
        values: Mapping[Any, float],
        role: Role = "tested",
        label: str | None = "",
        *,
        current: Any = None,
        parts: Mapping[Any, Any] | None = None,
    ) -> None:
        """Fill the panel with a named bar for each value, and frame the one named `current`.

        `parts` paints the start of each bar in another role: {"straddler": values}.
        """
        names, numbers, rows = list(map(str, values)), list(values.values()), np.arange(len(values))
        self.limits((-0.06, 1.06), (max(len(rows), 5) - 0.4, -0.6))
        # Short names stand on the left of their bars, and long ones above them.
        is_short = all(len(name) <= 3 for name in names)
        left, room, top, bottom, line = (0.17, 0.55, -0.3, 0.3, 0) if is_short else (0, 1, 0.08, 0.34, -0.18)
        scale = room / (max(numbers, default=0) or 1)
        for (name, words), lengths in [((role, label), numbers), *(((k, None), v) for k, v in (parts or {}).items())]:
            ends = left + scale * np.asarray(lengths, dtype=np.float64)
            self.boxes(np.transpose([0 * ends + left, rows + top, ends, rows + bottom]), name, words, fill=1, width=0)
        self.labels([(0, row + line) for row in rows], names, align="left", size=style.SMALL_SIZE)
        places = [(1, row + line) for row in rows]
        self.labels(places, map(style.number, numbers), align="right", size=style.SMALL_SIZE, bold=True)
        self._frame_row(list(values).index(current) if current in values else None)

    def rows(
        self, rows: Sequence[Sequence[object]], heading: Sequence[str] = (), *, current: int | None = None
    ) -> None:
        """Fill the panel with a table of text, and frame row number `current`."""
        lines = [heading, *rows] if heading else rows
        first = len(rows) - len(lines)  # The heading is line -1.
        self.limits((-0.06, 1.06), (first + max(len(lines), 6) - 0.4, first - 0.6))
        size = style.SMALL_SIZE * min(16 / max(len(lines), 1), 1)
        for y, line in enumerate(lines, first):
            texts, xs = list(map(style.number, line)), np.linspace(0, 1, len(line) + 1)[2:]
            self.labels((0, y), texts[:1], align="left", size=size, bold=y < 0)
            self.labels([(x, y) for x in xs], texts[1:], align="right", size=size, bold=y < 0)
        self._frame_row(current)

    def code(self, lines: Sequence[str], current: int | None = None) -> None:
        """Fill the panel with lines of source code. A long listing scrolls so that line number `current` is in view."""
        first = max(min((current or 0) - _LINES_OF_CODE // 2, len(lines) - _LINES_OF_CODE), 0)
        shown = lines[first : first + _LINES_OF_CODE]
        self.limits((-0.02, 1), (first + _LINES_OF_CODE - 0.3, first - 0.7))
        if current is not None:
            draw.boxes(self.ax, [-1, current - 0.5, 2, current + 0.5], style.TESTED, fill=0.35, width=0)
        self.labels([(0, first + k) for k in range(len(shown))], shown, align="left", size=10, mono=True)
