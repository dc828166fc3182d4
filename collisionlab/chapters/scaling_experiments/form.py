"""The controls of the bench, which together ask one question."""

import inspect
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
import pandas as pd

from ...broad import METHODS
from ...experiments import peer_contenders
from ...experiments.contenders import Contender, as_contender, has_settings, keywords_of
from ...experiments.timing.plan import labelled, plan
from ...scenes import GENERATORS
from ...views import Picture
from ..common.log_charts import numbers
from .notebook import LiveCode
from .question import MEASURE_ARGUMENTS, Question, keywords

_LEFT_CHARTS = ["work", "box_tests", "node_visits", "swaps", "pairs", "update_seconds", "query_seconds"]
_SHARES = "0.1, 0.3, 0.6, 0.9"
_VALUES = {"dim": "2, 3", "axis": "0, 1", "clustering": _SHARES, "standing": _SHARES, "moving_fraction": _SHARES}


def row(*controls: Any) -> Any:
    return widgets.HBox(controls, layout={"flex_flow": "row wrap", "width": "100%"})


def _defaults(spec: Any) -> dict[str, Any]:
    """The parameters that a method or a scene leaves open, with their defaults."""
    if isinstance(spec, Contender):
        spec = spec.method, spec.options
    origin, fixed = spec if has_settings(spec) else (spec, {})
    found = {}
    if isinstance(origin, str):
        found = dict(METHODS[origin].option_defaults()) if origin in METHODS else {}
        origin = GENERATORS.get(origin)
    if callable(origin):
        found = {name: inspect.signature(origin).parameters[name].default for name in keywords_of(origin)[0]}
    return {name: value for name, value in found.items() if name not in {*fixed, *MEASURE_ARGUMENTS, "seed"}}


def _suggested_values(specs: list[Any]) -> dict[str, str]:
    """For each parameter that takes a number, a few values around its default."""
    found: dict[str, str] = {}
    for name, default in (item for spec in specs for item in _defaults(spec).items()):
        default = 4 if default in (None, inspect.Parameter.empty) else default
        if type(default) in (int, float):
            values = {type(default)((default or 4) * factor) for factor in (0.25, 0.5, 1, 2, 4)} - {0}
            found.setdefault(name, _VALUES.get(name) or ", ".join(f"{value:g}" for value in sorted(values)))
    return dict(sorted(found.items()))


def _by_name(kind: str, specs: Any, name_of: Callable[[Any], str]) -> dict[str, Any]:
    items = [(name_of(spec) if label is None else str(label), spec) for spec, label in labelled(specs)]
    if len(dict(items)) < len(items):
        raise ValueError(f"two {kind} have the same name; name them with a dict of {kind}")
    return dict(items)


class Form(Picture):
    """It starts on the methods and sizes of `reference`, and on the reader's own methods."""

    def _add_controls(self, reference: pd.DataFrame, scene: str, density: float, methods: Any, scenes: Any) -> None:
        own = _by_name("methods", methods, lambda spec: as_contender(spec).name)
        offered = {name: name for name in (*METHODS, "auto")} | {peer.name: peer for peer in peer_contenders()} | own
        self._methods = {label: as_contender(spec, label) for label, spec in offered.items()}
        self._scenes = {name: name for name in (*GENERATORS, *reference["scene"])}
        self._scenes |= _by_name("scenes", scenes, lambda spec: plan("brute", spec, 1, 1, {})[0].source.name)
        if scene not in self._scenes:
            raise ValueError(f"unknown scene {scene!r}; choose from {', '.join(self._scenes)}, or add it with scenes=")
        self._code = LiveCode()
        values_of = {"n": ", ".join(map(str, sorted(set(reference["n"])) or [300, 1_000, 3_000]))}
        values_of |= _suggested_values([*self.methods.values(), *self.scenes.values()])

        def field(label: str, text: str, width: int, grow: int = 0) -> Any:
            layout = {"width": f"{width}px", "flex": f"{grow} 1 auto"}
            return self.add(widgets.Text(text, description=label, continuous_update=False, layout=layout))

        ticked = {*reference["method"], *own}
        labels = dict.fromkeys([*self._methods, *reference["method"]])
        self.ticks = {label: self.toggle(label, label in ticked) for label in labels}
        self.main = self.scene_choice = self.choice("scene", self._scenes, scene)
        self.second_scene = self.choice("second scene", ["none", *self._scenes])
        self.density = field("density", str(density), 130)
        self.left = self.choice("left chart", _LEFT_CHARTS)
        self.swept = self.choice("x axis", values_of)
        self.sweep = field("values of x", values_of["n"], 240, grow=1)
        self.size = field("n", "3000", 90)
        self.more = field("more arguments", "seeds=3, repeats=1, budget=0.1", 330, grow=1)
        self.bar.children = (
            row(*self.ticks.values()),
            row(self.scene_choice, self.second_scene, self.density, self.left),
            row(self.swept, self.sweep, self.size, self.more),
        )

        def suggest_values(change: Any) -> None:
            values_of[change.old], self.sweep.value = self.sweep.value, values_of[change.new]

        self.swept.observe(suggest_values, "value")

    @property
    def methods(self) -> dict[str, Contender]:
        """The methods on offer, with their code as it is now."""
        return {label: self._code.current(spec) for label, spec in self._methods.items()}

    @property
    def scenes(self) -> dict[str, Any]:
        return {label: self._code.current(spec) for label, spec in self._scenes.items()}

    def _question(self) -> Question:
        """What the controls ask. Those that play no part in it are hidden."""
        swept, chosen = self.swept.value, (self.scene_choice.value, self.second_scene.value)
        scenes = {label: spec for label, spec in self.scenes.items() if label in chosen}
        takes_density = any("density" in _defaults(spec) for spec in scenes.values())
        given = {}
        for name, field, applies in (("n", self.size, True), ("density", self.density, takes_density)):
            field.layout.display = None if applies and name != swept else "none"
            if field.layout.display is None:
                given[name] = numbers(name, field.value)
        given[swept] = numbers("values of x", self.sweep.value)
        more = keywords(self.more.value)
        if twice := more.keys() & {*given, "methods", "scenes"}:
            raise ValueError(f"more arguments: {min(twice)} has a control of its own")
        methods = {label: each for label, each in self.methods.items() if self.ticks[label].value}
        return Question(methods, scenes, given | more)
