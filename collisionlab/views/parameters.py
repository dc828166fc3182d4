"""The parameters of a picture that are more than a widget: steppers, and things to drag."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from . import handles
from .controls import resize
from .memory import Memory, same
from .view import View


def arguments_for(function: Callable[..., Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """The values that a function names, or all of them if it takes `**values`."""
    wanted = inspect.signature(function).parameters
    takes_all = any(each.kind == each.VAR_KEYWORD for each in wanted.values())
    return {name: value for name, value in values.items() if takes_all or name in wanted}


class Parameter:
    """Any widget that has a value, and the base of the other kinds.

    `attach` adds its widget or handle to a view, and `read` gives the value. `earlier` are the values declared before.
    """

    def __init__(self, widget: Any) -> None:
        self.input = widget

    def attach(self, view: View, name: str, earlier: Mapping[str, Any]) -> None:
        self.input.description = self.input.description or name.replace("_", " ")
        view.add(self.input)

    def read(self, earlier: Mapping[str, Any]) -> Any:
        return self.input.value


class Frames(Parameter):
    """A stepper over a fixed number of frames. The function receives the number of the frame."""

    def __init__(self, count: int, label: str = "frame", *, start: int = 0, interval: int = 50) -> None:
        self._settings = label, count - 1, start
        self._interval = interval

    def attach(self, view: View, name: str, earlier: Mapping[str, Any]) -> None:
        self.input = view.stepper(*self._settings, interval=self._interval)


class Steps(Parameter):
    """A stepper as long as the sequence that it is called with. The function receives this object.

    It begins at step `start`, or else at the end. With `summary`, one more step follows the last item, so that the
    last item is shown as the others were, and the result after it.
    """

    def __init__(self, label: str = "step", *, start: int | None = None, interval: int = 700, summary: bool = False):
        self._label, self._start, self._interval, self._summary = label, start, interval, summary
        self.current: Any = []  # a slice of the sequence: the item of this step, or none

    def attach(self, view: View, name: str, earlier: Mapping[str, Any]) -> None:
        self.input = view.stepper(self._label, 0, interval=self._interval)

    def read(self, earlier: Mapping[str, Any]) -> "Steps":
        return self

    def _step_up_to(self, last: int) -> int:
        resize(self.input, last)
        if self._start is not None:
            self.input.value, self._start = self._start, None
        return self.step

    def __call__(self, items: Any, *, most: int | None = None) -> Any:
        """The items so far. A sequence of more than `most` items is gone through in `most` strides."""
        strides = min(len(items), most or len(items))
        step = self._step_up_to(strides + self._summary)
        before, reached = (min(max(k, 0), strides) * len(items) // (strides or 1) for k in (step - 1, step))
        self.current, self._so_far = items[before:reached], items[:reached]
        return self._so_far

    def choose(self, items: Any) -> Any:
        """One item for each step, such as the nodes at each depth."""
        return items[self._step_up_to(len(items) - 1)]

    def of(self, *kinds: int) -> Any:
        """If the items are the rows of a log: those so far that are of these kinds, less their kind."""
        return self._so_far[np.isin(self._so_far[:, 0], kinds), 1:]

    @property
    def step(self) -> int:
        return int(self.input.value)

    @property
    def at_end(self) -> bool:
        return bool(self.input.value == self.input.max)


def _arguments_of(source: Any, earlier: Mapping[str, Any]) -> dict[str, Any]:
    return arguments_for(source, earlier) if callable(source) else {}


def _derived(source: Any, arguments: Mapping[str, Any]) -> Any:
    """A value that may be given as a function of earlier parameters."""
    return source(**arguments) if callable(source) else source


class Draggable(Parameter):
    """A handle of any `kind` on the panels named in `on`. The other arguments are the handle's.

    `start` may be a function of earlier parameters. When a stepper changes it, the reader's edits travel with it.
    Any other change starts afresh.
    """

    def __init__(self, kind: Callable[..., Any], start: Any = None, *args: Any, on: str = "A", **options: Any) -> None:
        self._make = lambda view, start: kind([view.figure.panels[name] for name in on], start, *args, **options)
        self._start = start

    def attach(self, view: View, name: str, earlier: Mapping[str, Any]) -> None:
        sliders = [stepper.slider for stepper in view.steppers]
        self._steppers = {name for name, widget in view.inputs.items() if widget in sliders}
        self._arguments = _arguments_of(self._start, earlier)
        self.input = self._make(view, _derived(self._start, self._arguments))

    def read(self, earlier: Mapping[str, Any]) -> Any:
        arguments = {name: earlier[name] for name in self._arguments}
        if changed := {name for name in arguments if not same(arguments[name], self._arguments[name])}:
            self.input.start_from(self._start(**arguments), keep_edits=changed <= self._steppers)
            self._arguments = arguments
        return self.input.value


class Pose(Draggable):
    """A 2D shape to drag and turn. The function receives it as placed.

    `shape` and `at` may be functions of earlier parameters, and `at` may hold the angle as a third number.
    """

    def __init__(self, shape: Any, at: Any = (0, 0), angle: float = 0, **options: Any) -> None:
        def make(panels: handles.Panels, at: Any, **options: Any) -> handles.Pose:
            return handles.Pose(panels, shape, at[:2], [*at, angle][2], **options)

        super().__init__(make, at, **options)
        self._shape, self._memory = shape, Memory()

    def read(self, earlier: Mapping[str, Any]) -> Any:
        """A shape that has not moved stays the same object, which is how `Pen.keep` knows it."""
        self._memory.begin_drawing()
        self.input.shape = self._memory.call(_derived, self._shape, _arguments_of(self._shape, earlier))
        return self._memory.call(lambda *_: self.input.placed, self.input.shape, super().read(earlier))


Boxes = partial(Draggable, handles.Boxes)
Box = partial(Draggable, handles.Box)
Point = partial(Draggable, handles.Point)
Orbit = partial(Draggable, handles.Orbit)
Selection = partial(Draggable, handles.Selection)
