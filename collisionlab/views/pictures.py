"""`@picture`: a view as a short function of its parameters, much as `ipywidgets.interact` makes one of a plot."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd

from .controls import Choice, Slider, Text, Toggle
from .memory import Memory, same
from .parameters import Parameter, Steps, arguments_for
from .pen import Pen
from .view import View


def _as_parameter(name: str, declared: Any) -> Parameter:
    match declared:
        case Parameter():
            return declared
        case type() if declared is Steps:
            return Steps()
        case widgets.Widget():
            return Parameter(declared)
        case bool():
            return Parameter(Toggle("", declared))
        case str():
            return Parameter(Text("", declared))
        case tuple() if len(declared) in (3, 4):
            return Parameter(Slider("", *declared))
        case list() | dict():
            return Parameter(Choice("", declared))
    raise TypeError(
        f"{name}={declared!r:.60} makes no control. Give (value, low, high) for a slider, a list for a dropdown, "
        "True or False for a checkbox, text for a field, Steps, or something to drag, such as Boxes(...)"
    )


class Picture(View):
    """The view that `@picture` makes.

    `values` holds what the function last received, and `result` what it returned: both are what is on the screen.
    `inputs` holds each parameter's widget or handle, whose `value` may be set.
    """

    def __init__(self, function: Callable[..., Any], parameters: Mapping[str, Any], **layout: Any) -> None:
        super().__init__(**layout)
        self.about = " ".join((inspect.getdoc(function) or "").split())
        self.memory, self.pens = Memory(), [Pen(self, panel) for panel in self.axes]
        self._function = function
        self._parameters = {name: _as_parameter(name, declared) for name, declared in parameters.items()}
        self.values: dict[str, Any] = {}
        for name, parameter in self._parameters.items():
            parameter.attach(self, name, self.values)
            self.inputs[name], self.values[name] = parameter.input, parameter.read(self.values)
        self._names = list(arguments_for(function, self.values))
        self._settings: object = None
        self._background_marks: object = None

    def _call_function(self) -> None:
        for name, parameter in self._parameters.items():
            self.values[name] = parameter.read(self.values)
        # The legend only grows during a drag or a replay, so that the picture does not jump.
        sliders = [stepper.slider for stepper in self.steppers]
        settings = [control.value for control in self.controls if control not in sliders]
        if not same(settings, self._settings):
            self.legend, self._settings = {}, settings
        self.title, self.counters = "", {}
        self.table = None
        self.memory.begin_drawing()
        for panel in self.axes:
            panel.marks["back"] = []
        self.result = self._function(self.pens[0], **{name: self.values[name] for name in self._names})
        if self.table is None and self.counters:
            self.table = lambda: pd.DataFrame([self.counters])

    def _draw(self) -> None:
        self._draw_layer("front", self._call_function)
        if unfitted := [pen for pen in self.pens if pen.needs_limits]:
            for pen in unfitted:
                points = np.vstack([np.empty((0, 2)), *(mark.points for mark in pen.ax.all_marks())])
                pen.look_at(np.tile(points[np.isfinite(points).all(axis=1)], 2))
            self._draw_layer("front", self._call_function)  # numbers find their places by the limits
        marks = [[vars(mark) for mark in panel.marks["back"]] for panel in self.axes]
        self._back_is_due |= not same(marks, self._background_marks)
        self._background_marks = marks


def picture(
    panels: str = "A",
    /,
    *,
    charts: str = "",
    height: int = 520,
    hint: str | None = None,
    main: str | None = None,
    **parameters: Any,
) -> Callable[[Callable[..., Any]], Picture]:
    """Make a live view of a function that takes a `Pen` and any of `parameters`, each of which becomes a control.

    The function runs at every change, and its docstring describes the picture to a reader who cannot see it.
    `panels`, `charts` and `height` are those of `View`. `hint` says what to do with the pointer, and `main` names
    the control that can be changed in the book.
    """
    if callable(panels):
        raise TypeError("write @picture() with its parentheses, and the parameters inside them")

    def make(function: Callable[..., Any]) -> Picture:
        view = Picture(function, parameters, panels=panels, charts=charts, height=height)
        view.hint, view.main = hint, main and view.inputs[main]
        return view.start()

    return make
