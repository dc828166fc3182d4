"""The bar of ipywidgets controls above a view's picture."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import ipywidgets as widgets
import traitlets

from . import style
from .live import Live


def Slider(label: str, value: float, low: float, high: float, step: float = 1) -> Any:
    """A slider: of integers if all four numbers are integers."""
    whole = all(hasattr(number, "__index__") for number in (value, low, high, step))
    kind = widgets.IntSlider if whole else widgets.FloatSlider
    low, high = min(low, value), max(high, value)  # a reader's own start value is never clipped
    width = f"{max(298, 180 + 7 * len(label))}px"
    slider = kind(value, min=low, max=high, step=step, description=label, layout={"width": width})
    if not whole:
        decimals = len(f"{step:.6f}".rstrip("0").partition(".")[2])
        slider.readout_format = f".{decimals}f" if decimals or step >= 1 else ".3g"
    return slider


def Choice(label: str, options: Iterable[Any], value: Any = None) -> Any:
    """A dropdown of values, or of (text, value) pairs."""
    dropdown = widgets.Dropdown(options=list(options), description=label, layout={"width": "auto"})
    if value is not None:
        dropdown.value = value
    return dropdown


def Toggle(label: str, value: bool = False) -> Any:
    return widgets.Checkbox(value, description=label, indent=False, layout={"width": "auto"})


def Text(label: str, value: str = "") -> Any:
    return widgets.Text(value, description=label, layout={"width": f"{120 + 7 * len(label)}px"})


class Button(widgets.Button):
    """Its value is the number of times that it has been pressed."""

    value = traitlets.Int()

    def __init__(self, label: str, tooltip: str = "") -> None:
        super().__init__(description=label, tooltip=tooltip, layout={"width": "auto"})
        self.on_click(lambda _: setattr(self, "value", self.value + 1))


class Stepper(NamedTuple):
    slider: Any
    button: Any
    interval: int


def resize(stepper: Any, last: int) -> int:
    """Give a stepper a new end, and return its step. One that stood at the end stays there."""
    finished = stepper.value == stepper.max
    stepper.max = last
    if finished:
        stepper.value = last
    return int(stepper.value)


class Controlled(Live):
    """A widget that redraws when one of its controls moves. `bar` holds them, and takes any other widget too."""

    def __init__(self) -> None:
        super().__init__()
        self.controls: list[Any] = []
        self.steppers: list[Stepper] = []
        self.bar = widgets.HBox(layout={"flex_flow": "row wrap"})

    def refresh(self, *, background: bool = False) -> None:
        raise NotImplementedError

    def add(self, control: Any, *, background: bool = False) -> Any:
        """Add any widget that has a value. With `background`, moving it redraws the background too."""
        control.description = style.plain(control.description)  # the browser typesets labels too
        control.style.description_width = "initial"
        control.layout.margin = "2px 14px 2px 6px"
        control.layout.max_width = "calc(100% - 20px)"
        control.observe(lambda _: self.refresh(background=background), "value")
        if not isinstance(control, Button):  # a press is no setting
            self.controls.append(control)
        self.bar.children += (control,)
        return control

    def slider(
        self, label: str, value: float, low: float, high: float, step: float = 1, *, background: bool = False
    ) -> Any:
        return self.add(Slider(label, value, low, high, step), background=background)

    def stepper(self, label: str, last: int, value: int = 0, *, interval: int = 400, **how: bool) -> Any:
        """Add a slider from 0 to `last` with buttons to step and to play. `interval` is the milliseconds a step."""
        slider = widgets.IntSlider(value, max=last, description=label, layout={"flex": "1 1 auto"})
        narrow = widgets.Layout(width="34px", flex="none", padding="0")
        play = widgets.ToggleButton(icon="play", tooltip="Play or pause", layout=narrow)
        previous = widgets.Button(icon="step-backward", tooltip="Previous step", layout=narrow)
        following = widgets.Button(icon="step-forward", tooltip="Next step", layout=narrow)
        self.steppers.append(stepper := Stepper(slider, play, interval))
        play.observe(lambda _: self._play(stepper), "value")
        previous.on_click(lambda _: self._step_by(slider, -1))
        following.on_click(lambda _: self._step_by(slider, 1))
        for control in (slider, previous, play, following):
            widgets.dlink((slider, "max"), (control, "disabled"), lambda last: last == 0)
        self.add(slider, **how)
        row = widgets.HBox([previous, play, following, slider], layout={"flex": "1 1 400px"})
        self.bar.children = (*self.bar.children[:-1], row)
        return slider

    def _play(self, stepper: Stepper) -> None:
        """The browser plays for as long as its frames say that a stepper's button is down."""
        slider, button, _ = stepper
        button.icon = "pause" if button.value else "play"
        if button.value:
            self.pause(but=stepper)
            if slider.value == slider.max:
                slider.value = slider.min
        self.refresh()

    def pause(self, but: Stepper | None = None) -> None:
        for stepper in self.steppers:
            stepper.button.value = stepper is but

    def _step_by(self, slider: Any, steps: int) -> None:
        self.pause()
        slider.value += steps

    def choice(self, label: str, options: Iterable[Any], value: Any = None, **how: bool) -> Any:
        return self.add(Choice(label, options, value), **how)

    def toggle(self, label: str, value: bool = False, **how: bool) -> Any:
        return self.add(Toggle(label, value), **how)
