"""A view's frames, for a page that has no kernel. js/replay.js plays them."""

import base64
import gzip
from typing import Any

import numpy as np

from collisionlab.views import View, style
from collisionlab.views.stage import to_json

_FEWEST_STEPS, _FEWEST_SETTINGS = 9, 3  # that thinning leaves


def _spaced(count: int, most: int, present: int = 0) -> list[int]:
    """About `most` of range(count), evenly, with both ends and `present` among them."""
    return sorted({*np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist(), min(present, count - 1)})


def _settings(control: Any, most: int) -> tuple[list[tuple[str, Any]], int]:
    """The labels and values to record, and which of them is the present one."""
    if hasattr(control, "options"):
        options = [option if isinstance(option, tuple) else (str(option), option) for option in control.options]
        chosen = _spaced(len(options), max(most, 12), control.index)
        return [options[k] for k in chosen], chosen.index(control.index)
    if isinstance(control.value, bool):
        return [("no", False), ("yes", True)], int(control.value)
    notches = _spaced(round((control.max - control.min) / control.step) + 1, most)
    places = [min(round(control.min + k * control.step, 12), control.max) for k in notches]
    values = sorted({control.value, *(control.base**place if hasattr(control, "base") else place for place in places)})
    return [(f"{value:,.6g}", value) for value in values], values.index(control.value)


def _can_vary(control: Any) -> bool:
    return isinstance(control.index if hasattr(control, "options") else control.value, int | float)


def _setting_in_words(control: Any) -> str:
    return f"{control.description}: {getattr(control, 'label', None) or style.number(control.value)}"


def record(view: View, *, most_steps: int = 200, most_settings: int = 25) -> dict[str, Any]:
    """The frames of one stepper, for each setting of `view.main`. The view is left as it was.

    `runs` has one entry a setting: its `label`, its `last` step, and its `frames`, each a `step`, a `front` and the
    number of a `back`. The present setting gets `most_steps`, and the others share twice as many.
    """
    sliders = [stepper.slider for stepper in view.steppers]
    varied = [control for control in view.controls if control not in sliders and _can_vary(control)]
    stepper = view.steppers[sliders.index(view.main) if view.main in sliders else 0] if sliders else None
    main = next(iter(varied), None) if view.main in (None, *sliders) else view.main
    slider = stepper and stepper.slider
    settings, present = _settings(main, most_settings // 3 if slider else most_settings) if main else ([("", None)], 0)
    start = {"run": present, "step": slider.value if slider else 0}
    fixed = [_setting_in_words(control) for control in (*sliders, *varied) if control not in (main, slider)]
    backs: list[dict[str, Any]] = []
    runs = []

    def run_each_setting() -> None:
        for k, (label, value) in enumerate(settings):
            if main:
                main.value = value
            view.frame()  # the setting may change the stepper's range
            last, frames = slider.max if slider else 0, []
            most = most_steps if k == present else 2 * most_steps // len(settings)
            for step in _spaced(last + 1, most, start["step"]):
                if slider:
                    slider.value = step
                back, front = view.frame()
                if back not in backs:
                    backs.append(back)
                frames.append({"step": step, "back": backs.index(back), "front": front})
            runs.append({"label": label, "last": last, "frames": frames})

    view.trying([control for control in (main, slider) if control], run_each_setting)
    return {
        "stepper": stepper and {"label": stepper.slider.description, "interval": stepper.interval},
        "main": main and {"label": main.description, "slides": "Slider" in type(main).__name__},
        "fixed": fixed,
        "stale": view.stage.stale,
        "start": start,
        "backs": backs,
        "runs": runs,
    }


def _shared(recording: dict[str, Any]) -> str:
    """A JSON list that holds each distinct object once, and the recording last. {"$": k} stands for item k."""
    numbers: dict[str, int] = {}
    seen: dict[int, Any] = {}

    def share(value: Any) -> Any:
        if isinstance(value, list):  # less the grips, since nothing can be dragged
            return [share(item) for item in value if not (isinstance(item, dict) and "role" in item)]
        if not isinstance(value, dict):
            return value
        if id(value) not in seen:
            text = to_json({name: share(item) for name, item in value.items()})
            seen[id(value)] = {"$": numbers.setdefault(text, len(numbers))}
        return seen[id(value)]

    used = {frame["back"] for run in recording["runs"] for frame in run["frames"]}
    share(recording | {"backs": [back if k in used else None for k, back in enumerate(recording["backs"])]})
    return f"[{','.join(numbers)}]"


def _thinned(recording: dict[str, Any], share: float) -> dict[str, Any] | None:
    """About this share of the steps or, once those are few, of the settings. None if there is nothing to spare."""
    runs, start = recording["runs"], recording["start"]
    thinner = []
    for run in runs:
        steps = [frame["step"] for frame in run["frames"]]
        present = steps.index(start["step"]) if start["step"] in steps else 0
        kept = _spaced(len(steps), max(int(share * (len(steps) - 1)), _FEWEST_STEPS), present)
        thinner.append(run | {"frames": [run["frames"][k] for k in kept]})
    if thinner != runs:
        return recording | {"runs": thinner}
    kept = _spaced(len(runs), max(int(share * (len(runs) - 1)), _FEWEST_SETTINGS), start["run"])
    fewer = {"runs": [runs[k] for k in kept], "start": start | {"run": kept.index(start["run"])}}
    return recording | fewer if len(kept) < len(runs) else None


def packed(recording: dict[str, Any], most_bytes: int) -> str:
    """A recording as gzip in base64, with frames left out evenly until it fits, or until too few would remain."""
    text = base64.b64encode(gzip.compress(_shared(recording).encode(), 6, mtime=0)).decode()
    thinner = len(text) > most_bytes and _thinned(recording, 0.9 * most_bytes / len(text))
    return packed(thinner, most_bytes) if thinner else text
