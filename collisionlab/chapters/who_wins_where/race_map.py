"""The map of winners, on which the reader can race any point."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd

from ...arguments import between, whole_number
from ...experiments import condense, standings
from ...experiments.timing.measure import measure
from ...experiments.timing.standings import FAILED
from ...views import Choice, Pen, Picture, Toggle, handles, plots, style
from ...views.marks import Mark
from ...views.panel import Panel
from ..common.buttons import action_button
from ..common.log_charts import numbers
from ..reference.origin import YOURS, marked, origin_of
from ..reference.studies import CENTRE, WITHOUT_SIMD, race_call, with_simd
from .cells import cell_rows, leaders, rows_at

COSTS = {"seconds": "time", "work": "work", "box_tests": "box tests"}
_BAR_LABELS = COSTS | {"seconds": "time (ms)"}
# The parameters of the scene "blend" that a race can be given.
_RANGES = {
    "n": (1, 4_000_000),
    "moving_fraction": (0, 1),
    "size_spread": (1, 1_000_000),
    "clustering": (0, 0.999999),
    "speed": (0, 1_000_000),
}
_STUDY = "scene == 'blend' and phase == 'frame' and dim == 2"
_CELL = 0.48 * np.array([(-1, -1), (-1, 1), (1, 1), (1, -1), (-1, -1)])
_CELL_TEXT_SIZE = style.SMALL_SIZE - 2


def _words(name: str) -> str:
    return name.replace("_", " ")


def _described(point: Mapping[str, Any]) -> str:
    return ", ".join(f"{_words(name)} = {style.number(value)}" for name, value in point.items())


def _checked(name: str, value: float) -> float:
    if name not in _RANGES:
        raise TypeError(f"the map has no parameter {name!r}; it has: {', '.join(_RANGES)}")
    between(name, value, *_RANGES[name])
    return whole_number(name, value, 1) if name == "n" else value


def _ranks(results: pd.DataFrame, cost: str, methods: list[str], simd: bool) -> pd.DataFrame:
    """The `standings`, with the milliseconds or the count of each method in the column "cost"."""
    rows, _ = cell_rows(with_simd(results, simd))
    ranks = standings(rows[rows["method"].isin(methods)], cost)
    return ranks.assign(cost=ranks[cost] * (1000 if cost == "seconds" else 1))


def _failed_methods(*tables: pd.DataFrame) -> str:
    return ", ".join({name for table in tables for name in table["method"][table["status"].isin(FAILED)]})


def _costs(ranks: pd.DataFrame) -> dict[str, float]:
    return dict(zip(ranks["method"], ranks["cost"], strict=True))


def _verdict(ranks: pd.DataFrame, cost: str) -> str:
    names = ranks["method"].tolist()
    if len(names) < 2:
        return f"Only {names[0]} has run" if names else "Nothing has run yet"
    if ranks["wins"].any():
        return f"{names[0]} beats {names[1]} by {ranks['ratio'].iloc[1]:.2f}× in {COSTS[cost]}".replace("by inf× ", "")
    return f"{' and '.join(ranks['method'][ranks['tied']])} tie in {COSTS[cost]}"


class _Ring(handles.Handle):
    """It goes to whichever cell is pressed. The map keeps its position, in the controls."""

    hint = "Click a cell to see all methods there."

    def __init__(self, on: Panel, move: Callable[[handles.Drag], None]) -> None:
        super().__init__(on, None)
        self._panel, self._move = on, move

    def grips(self) -> list[Mark]:
        return [handles.grip("boxes", self._panel.limits(), "move")]

    def drag_to(self, drag: handles.Drag) -> None:
        self._move(drag)


class WinnerMap(Picture):
    """`point` is the scene under the ring. On the course's map, `race()` measures it and `races` keeps the rows."""

    def __init__(self, results: pd.DataFrame, reference: pd.DataFrame | None = None) -> None:
        rows, columns = cell_rows(with_simd(results, True))
        if len(columns) < 2:
            raise ValueError(f"a map needs two swept columns, such as n and density; the table has {columns or 'none'}")
        parameters: dict[str, Any] = {
            "cost": Choice("judge by", [(text, name) for name, text in COSTS.items()]),
            "y": Choice("rows of the map", [(_words(name), name) for name in columns[1:]]),
        }
        if results["method"].isin(WITHOUT_SIMD).any():
            parameters["simd"] = Toggle("SIMD", True)
        super().__init__(self._paint, parameters, panels="AAAAABBB", charts="AB", height=520)
        self.races, self._results, self._reference, self._x = results[:0], results, reference, columns[0]
        self._levels = {name: sorted(rows[name].unique().tolist()) for name in columns}
        self._looks = style.method_styles(rows["method"])
        self._can_race = set(columns) == set(_RANGES) and all(rows.eval(_STUDY))
        self.main = self.inputs["y"]
        self.ticks = {name: self.toggle(name, True) for name in self._looks}
        self.fields = {name: self._add_field(name, levels) for name, levels in self._levels.items()}
        self.button = action_button("Race", self.race, button_style="primary")
        self.bar.children += (self.button,) * self._can_race
        _Ring(self.ax, self._move_ring)
        self._first_point = self.point
        self.start()

    def _add_field(self, name: str, levels: list[Any]) -> Any:
        """Any value can be typed where it can be raced. Otherwise a menu offers the measured ones."""
        start = ({"n": 10_000} | CENTRE).get(name)
        start = start if start in levels else levels[-1 if name == self._x else 0]
        if not self._can_race:
            return self.choice(_words(name), levels, start)
        layout = {"width": f"{90 + 7 * len(name)}px"}
        return self.add(widgets.Text(str(start), description=_words(name), continuous_update=False, layout=layout))

    @property
    def point(self) -> dict[str, Any]:
        point = {name: field.value for name, field in self.fields.items()}
        for name, text in point.items() if self._can_race else ():
            value, *more = numbers(_words(name), text)
            if more:
                raise ValueError(f"{_words(name)}: give one number, not {text!r}")
            point[name] = _checked(name, value)
        return point

    def _go_to(self, point: Mapping[str, Any]) -> None:
        for name, value in point.items():
            self.fields[name].value = str(value) if self._can_race else value

    def reset(self) -> None:
        self._go_to(self._first_point)

    def _position(self, name: str, value: Any) -> float:
        """Where a value lies along an axis. The measured values have the positions 0, 1, 2 and so on."""
        levels = self._levels[name]
        if value in levels:
            return levels.index(value)
        scale = np.log if min(value, levels[0]) > 0 else np.asarray
        return float(np.interp(scale(value), scale(levels), range(len(levels)), -0.45, len(levels) - 0.55))

    def _move_ring(self, drag: handles.Drag) -> None:
        goal = self.result + np.sign(drag.by) if drag.keyboard else np.add(drag.start, drag.by)
        for name, position in zip((self._x, self.values["y"]), goal, strict=True):
            levels = self._levels[name]
            self._go_to({name: levels[np.clip(round(position), 0, len(levels) - 1)]})

    def race(self, **point: float) -> pd.DataFrame:
        """Measure the ringed point on this machine, after changing any of its values. Gives the rows, fastest first."""
        if not self._can_race:
            raise ValueError("only the map of the study 'winners' can race a point; call measure for your own")
        self._go_to({name: _checked(name, value) for name, value in point.items()})
        self.dim(f"Racing on {self.point['n']:,} boxes …")
        self.button.disabled = True
        try:
            rows = condense(measure(**race_call(**self.point), progress=False))
            everything = pd.concat([self.races, rows]) if len(self.races) else rows
            self.races = marked(everything.drop_duplicates(["method", *_RANGES], keep="last", ignore_index=True), YOURS)
        finally:
            self.refresh()
        return rows.sort_values("seconds", ignore_index=True)

    def _paint(self, p: Pen, cost: str, y: str, simd: bool = True) -> Any:
        """The winner for each combination of two parameters, and beside it all methods at the ringed point."""
        try:
            point, problem = self.point, ""
        except (ValueError, TypeError) as error:
            point, problem = self._first_point, str(error)
        self.dim(problem)
        self.button.disabled = bool(problem)
        axes, origin = [self._x, y], origin_of(self._results)
        methods = [name for name, tick in self.ticks.items() if tick.value]
        ranks = p.keep(_ranks, self._results, cost, methods, simd)
        p.keep(self._set_axes, y)

        # The map shows the nearest measured values of the other parameters, and pales if they are not the typed ones.
        typed = {name: value for name, value in point.items() if name not in axes}
        nearest = {name: self._levels[name][round(self._position(name, value))] for name, value in typed.items()}
        differing = {name: value for name, value in nearest.items() if value != typed[name]}
        cells = p.keep(lambda ranks, fixed, axes: leaders(rows_at(ranks, fixed), axes), ranks, nearest, axes)
        with p.background():
            self._draw_cells(p, cells, pale=bool(differing))
        p.caption(
            f"{origin}, but at {_described(differing)}" if differing else f"{origin}: winner and lead; ≈ marks a tie"
        )
        wins = Counter(cells["winner"][~cells["tie"]])
        p.count({f"cells won by {name}": count for name, count in wins.most_common(3)})
        p.count({"cells with a tie": len(cells) - wins.total()})
        if failed := p.keep(_failed_methods, self._results, self.races):
            p.count({"left out where they failed": failed})

        here = p.keep(rows_at, ranks, point)
        if len(self.races):
            raced = p.keep(_ranks, self.races, cost, methods, simd)
            for _, winner in rows_at(raced, typed | {"rank": 1}).iterrows():
                position = [self._position(name, winner[name]) for name in axes]
                p.dots(position, style.INK, "your race, in its winner's colour", size=10, marker="D")
                p.dots(position, self._looks[winner["method"]]["color"], size=7, marker="D")
            if len(yours := rows_at(raced, point)):
                here, origin = yours, YOURS
        ring = [self._position(name, point[name]) for name in axes]
        p.dots(ring, style.CURRENT, size=15, marker="$◯$")
        other = {}
        if self._reference is not None:
            other = _costs(rows_at(p.keep(_ranks, self._reference, cost, methods, simd), point))
        p.panels[1].caption(f"at the ring: {origin if len(here) else 'not measured yet'}")
        self._draw_bars(p.panels[1], ranks, _costs(here), other)
        p.say(f"{_verdict(here, cost)} at {_described(point)}" if methods else "Tick a method to enter it")
        p.csv(lambda: pd.concat([run.assign(origin=origin_of(run)) for run in (self._results, self.races)]))
        return np.array(ring)

    def _set_axes(self, y: str) -> None:
        columns, rows = (list(map(style.number, self._levels[name])) for name in (self._x, y))
        limits = {"xlim": (-0.5, len(columns) - 0.5), "ylim": (-0.5, len(rows) - 0.5)}
        self.ax.dress_as_chart(plots.axis_label(self._x), _words(y), **limits)
        self.ax.set_xticks(range(len(columns)), map(style.plain, columns))
        self.ax.set_yticks(range(len(rows)), map(style.plain, rows))
        self.ax.grid(False)
        self.ax.yaxis.labelpad = 0
        self.ax.tick_params(length=0, pad=2)

    def _draw_cells(self, p: Pen, cells: pd.DataFrame, *, pale: bool) -> None:
        color = style.PASSIVE if pale else style.INK
        for values, winner, runner_up, margin, tie in cells.itertuples():
            middle = list(map(self._position, cells.index.names, values))
            corners, depth = middle + _CELL, 0.08 if pale else min(0.6, 0.15 + 0.11 * margin)
            for outline, method in [(corners[:3], winner), (corners[2:], runner_up)] if tie else [(corners, winner)]:
                p.polygon(outline, self._looks[method]["color"], fill=depth, width=0)
            lead = f"≈ {runner_up:.12}" if tie else f"{margin:.1f}×" if runner_up else "no rival"
            lead = "needs none" if margin == np.inf else lead
            p.labels(middle, winner[:12], color, size=_CELL_TEXT_SIZE, shift=(0, 15))
            p.labels(middle, lead, color, size=_CELL_TEXT_SIZE - 1, shift=(0, -15))

    def _draw_bars(self, p: Pen, ranks: pd.DataFrame, costs: dict[str, float], reference: dict[str, float]) -> None:
        """A bar for each method, but none for a zero. All cells share one scale, so a click draws no new axis."""
        values = np.array([1, *ranks["cost"], *costs.values(), *reference.values()])
        exponents, xlabel = np.log10(values[values > 0]), _BAR_LABELS[self.values["cost"]]
        low, high = 10 ** np.floor(exponents.min() - 0.1), 10 ** np.ceil(exponents.max())
        p.chart(xlabel, "", xscale="log", xlim=(low, high), ylim=(len(self.ticks) - 0.5, -0.6), yticks=[])
        for row, (name, cost) in enumerate(costs.items()):
            p.boxes((low, row + 0.08, cost or low, row + 0.32), self._looks[name]["color"], fill=0.9, width=0)
            p.labels((low, row - 0.2), f" {name}: {style.number(cost)}", size=style.SMALL_SIZE, align="left")
            if reference.get(name):
                p.dots((reference[name], row + 0.2), style.INK, "reference", marker="x")


def winner_map(results: pd.DataFrame, reference: pd.DataFrame | None = None) -> WinnerMap:
    """The winner and its lead over two swept columns of a table from `measure`, and every method at one point."""
    return WinnerMap(results, reference)
