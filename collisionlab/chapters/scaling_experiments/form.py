"""The controls of the bench, which together ask one question."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
import pandas as pd

from ...broad import METHODS
from ...experiments import peer_contenders
from ...experiments.contenders import Contender, as_contender, has_settings, keywords_of
from ...experiments.timing.plan import labelled, plan, refuse_twins
from ...scenes import GENERATORS
from ...views import Picture
from ..common.log_charts import numbers
from .notebook import LiveCode
from .question import Question, keywords

_LEFT_CHARTS = ["work", "box_tests", "node_visits", "swaps", "pairs", "update_seconds", "query_seconds"]


def row(*controls: Any) -> Any:
    return widgets.HBox(controls, layout={"flex_flow": "row wrap", "width": "100%"})


def _takes_density(spec: Any) -> bool:
    origin, fixed = spec if has_settings(spec) else (spec, {})
    origin = GENERATORS.get(origin) if isinstance(origin, str) else origin
    return callable(origin) and "density" in keywords_of(origin)[0] and "density" not in fixed


def _by_name(kind: str, specs: Any, name_of: Callable[[Any], str]) -> dict[str, Any]:
    items = [(name_of(spec) if label is None else str(label), spec) for spec, label in labelled(specs)]
    refuse_twins(kind, [(name,) for name, _ in items])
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
        sizes = sorted(set(reference["n"])) or [300, 1_000, 3_000]

        def field(label: str, text: str, width: int) -> Any:
            layout = {"width": f"{width}px", "flex": "1 1 auto"}
            return self.add(widgets.Text(text, description=label, continuous_update=False, layout=layout))

        ticked = {*reference["method"], *own}
        labels = dict.fromkeys([*self._methods, *reference["method"]])
        self.ticks = {label: self.toggle(label, label in ticked) for label in labels}
        self.main = self.scene_choice = self.choice("scene", self._scenes, scene)
        self.second_scene = self.choice("second scene", ["none", *self._scenes])
        self.left = self.choice("left chart", _LEFT_CHARTS)
        self.sizes = field("n", ", ".join(map(str, sizes)), 280)
        self.density = field("density", str(density), 160)
        self.more = field("more arguments", "seeds=3, repeats=1, budget=0.1", 360)
        self.bar.children = (
            row(*self.ticks.values()),
            row(self.scene_choice, self.second_scene, self.left),
            row(self.sizes, self.density, self.more),
        )

    @property
    def methods(self) -> dict[str, Contender]:
        """The methods on offer, with their code as it is now."""
        return {label: self._code.current(spec) for label, spec in self._methods.items()}

    @property
    def scenes(self) -> dict[str, Any]:
        return {label: self._code.current(spec) for label, spec in self._scenes.items()}

    def _question(self) -> Question:
        chosen = self.scene_choice.value, self.second_scene.value
        scenes = {label: spec for label, spec in self.scenes.items() if label in chosen}
        given = {"n": numbers("n", self.sizes.value)}
        self.density.disabled = not any(map(_takes_density, scenes.values()))
        if not self.density.disabled:
            given["density"] = numbers("density", self.density.value)
        more = keywords(self.more.value)
        if twice := more.keys() & {*given, "methods", "scenes"}:
            raise ValueError(f"more arguments: {min(twice)} has a control of its own")
        methods = {label: each for label, each in self.methods.items() if self.ticks[label].value}
        return Question(methods, scenes, given | more)
