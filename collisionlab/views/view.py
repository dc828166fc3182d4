"""The interactive picture that every chapter uses: controls above a canvas.

Two functions draw on its panels. What they draw goes to the browser as a display list, the background only when it
changes. Matplotlib paints the same list when a picture is asked for.
"""

import io
import os
import re
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, ClassVar, Self, TypeVar
from weakref import WeakValueDictionary

import ipywidgets as widgets
from PIL import Image

from ..boxes import Floats
from ..interrupts import uninterruptible
from . import style
from .controls import Controlled
from .downloads import csv_of
from .handles import Boxes, Drag, Handle, Refusal
from .live import Still
from .marks import Mark
from .panel import Layer, Panel
from .sheet import Sheet
from .stage import Canvas, Stage

_BATCH_SECONDS = 0.04  # of making frames ahead, before the kernel listens to the reader again
_SLOW_SECONDS = 1.0  # of drawing, after which the reader is told to wait
_SAVE_DPI = 200
Result = TypeVar("Result")
Frame = tuple[dict[str, Any], dict[str, Any]]  # the background and the foreground, as js/types.js describes them


def _legend_entry(label: str, key: style.Key) -> list[str]:
    color, kind = (key, "box") if isinstance(key, str) else key
    is_marker = kind not in ("box", "outline", "line", "dashed")
    return [str(label), style.hex_of(color), kind, style.marker_outline(kind) if is_marker else ""]


class View(Controlled):
    """Add controls and handles, then call `start` with the functions that draw.

    `panels` is a matplotlib mosaic such as "AB" or "AAB;AAC", and `axes` holds them in alphabetical order.
    Those named in `charts` get ticks and labels; the others are bare stages. The drawing functions may set
    `title`, `counters` and `legend`, which are part of the picture. `height` is in pixels; a low window gets less.
    """

    _open: ClassVar[WeakValueDictionary[str, "View"]] = WeakValueDictionary()

    def __init__(
        self,
        title: str = "",
        legend: Mapping[str, style.Key] | None = None,
        *,
        panels: str = "A",
        charts: str = "",
        height: int = 520,
    ) -> None:
        super().__init__()
        self.title = title
        self.legend = dict(legend or {})
        self.counters: dict[str, object] = {}
        self.about = ""  # what a reader who cannot see the picture needs, beyond its title, captions and counters
        self.hint: str | None = None  # what to do with the pointer, if the handles' own words will not do
        self.table: Any = None  # a DataFrame to offer as a file, or a function that gives one
        self.main: Any = None  # the control that a recording varies besides the stepper; by default, the first
        self.handles: list[Handle] = []
        self.inputs: dict[str, Any] = {}  # of a `@picture`: each parameter's widget or handle

        self.figure = Sheet(panels, charts, height)
        self.axes = list(self.figure.panels.values())
        self.ax = self.axes[0]
        self.stage = Stage()
        self.stage.on_msg(lambda _, message, buffers: self.receive(message))

        self._back: dict[str, Any] = {}
        self._back_is_due = True
        self._lock = threading.RLock()  # Jupyter may run a cell and a control's callback on two threads.
        self._is_quiet = True  # until `start`, and while drawing, since a drawing function may move a control
        self._gesture: object = None
        self._scene: Any = None
        self._error = widgets.HTML(style={"text_color": style.TOUCHING}, layout={"display": "none"})
        self.children: tuple[Any, ...] = (self.bar, self._error, Canvas(channel=self.stage.model_id))
        View._open[self.model_id] = self

    @classmethod
    def instances(cls) -> list["View"]:
        """Every open view, oldest first."""
        return [view for view in cls._open.values() if view.comm is not None]

    def start(
        self, foreground: Callable[[], None] = lambda: None, background: Callable[[], None] = lambda: None
    ) -> Self:
        """Draw for the first time. Both functions draw on `axes`, and need not remove what they drew."""
        self._foreground, self._background = foreground, background
        self.handles = list(dict.fromkeys(handle for panel in self.axes for handle in panel.handles))
        for handle in self.handles:
            handle.changed = self.refresh
        self._is_quiet = False
        self.refresh()
        return self

    def refresh(self, *, background: bool = False) -> None:
        """Redraw and send the picture. An error is shown above the picture and raised."""
        with self._lock:
            self._back_is_due |= background
            if not self._is_quiet:
                self._quietly(self._redraw)

    def _redraw(self) -> None:
        notice = threading.Timer(_SLOW_SECONDS, setattr, (self.stage, "working", True))
        uninterruptible(notice.start)()
        try:
            back, front = self.frame()
        finally:
            notice.cancel()
            notice.join()
            self.stage.working = False
        self.stage.publish(back=back, front=front)
        self._error.layout.display = "none"

    def _quietly(self, action: Callable[..., Result], *args: Any) -> Result:
        """Call `action` while no other thread draws. Controls that it moves cause no redraw."""
        with self._lock:
            was_quiet = self._is_quiet
            try:
                self._is_quiet = True
                return action(*args)
            except BaseException as error:  # After Ctrl-C too, the picture no longer matches its controls.
                self._back_is_due = True
                self._error.value = style.plain_html(f"The picture is out of date. {type(error).__name__}: {error}")
                self._error.layout.display = None
                raise
            finally:
                self._is_quiet = was_quiet

    def _draw_layer(self, layer: Layer, function: Callable[[], None]) -> None:
        try:
            for panel in self.axes:
                panel.begin(layer)
            function()
        finally:
            for panel in self.axes:
                panel.end()

    def _draw(self) -> None:
        if self._back_is_due:
            self._draw_layer("back", self._background)
        self._draw_layer("front", self._foreground)

    def _grips(self, *, resting: bool) -> dict[Panel, list[Mark]]:
        """A handle makes its grips once, however many panels it is on."""
        grips: dict[Panel, list[Mark]] = {panel: [] for panel in self.axes}
        for number, handle in enumerate(self.handles):
            for grip in handle.resting_grips() if resting else handle.grips():
                grip.look["handle"] = number
                for panel in handle.panels:
                    grips[panel].append(grip)
        return grips

    def frame(self) -> Frame:
        """Draw what the controls say, as data for the painter in the browser."""
        self.figure.clear_legend_room()
        self._draw()
        if self._back_is_due:  # the foreground may have asked for it too, by loading other boxes into a handle
            layers = [panel.encoded(panel.marks["back"] + grips) for panel, grips in self._grips(resting=True).items()]
            self._back, self._back_is_due = {"marks": layers}, False
        rasters = [panel.backdrop() for panel in self.axes]
        if rasters != self._back.get("rasters"):
            self._back = self._back | {"rasters": rasters}
        counters = {str(name): style.number(value) for name, value in self.counters.items()}
        self.figure.label(str(self.title), counters, dict(self.legend))
        actions = [[k, name] for k, handle in enumerate(self.handles) for name in handle.actions]
        return self._back, {
            "title": str(self.title),
            "counters": list(map(list, counters.items())),
            "legend": [_legend_entry(label, key) for label, key in self.legend.items()],
            "text": self.text,
            "hint": " ".join(dict.fromkeys(h.hint for h in self.handles)) if self.hint is None else self.hint,
            "actions": actions + [[-1, "reset"]] * bool(self.handles),
            "formats": ["png", "svg", "pdf"] + ["csv"] * (self.table is not None),
            "steps": [[stepper.slider.value, stepper.slider.max] for stepper in self.steppers],
            "playing": [[k, stepper.interval] for k, stepper in enumerate(self.steppers) if stepper.button.value],
            "panels": [panel.front(grips) for panel, grips in self._grips(resting=False).items()],
        }

    def trying(self, controls: Sequence[Any], action: Callable[[], Result]) -> Result:
        """Let `action` move these controls and call `frame`, unseen by the reader. Afterwards all is as it was."""

        def unseen() -> Result:
            values = [control.value for control in controls]
            with ExitStack() as stack:
                for control in controls:
                    stack.enter_context(control.hold_sync())
                try:
                    return action()
                finally:
                    for control, value in zip(controls, values, strict=True):
                        control.value = value
                        self.frame()  # It may set the range of the next control.

        return self._quietly(unseen)

    @property
    def editors(self) -> list[Boxes]:
        return [handle for handle in self.handles if isinstance(handle, Boxes)]

    def _editor(self) -> Boxes:
        if not self.editors:
            raise AttributeError("this view has no boxes to edit")
        return self.editors[0]

    @property
    def boxes(self) -> Floats:
        """The boxes as the reader has left them. Assign to show others."""
        return self._editor().value.copy()

    @boxes.setter
    def boxes(self, boxes: Any) -> None:
        self._editor().value = boxes

    @property
    def scene(self) -> Any:
        """The same as a Scene, unless the view has set a scene of its own, or a function that gives one."""
        if self._scene is None:
            return self._editor().scene
        return self._scene() if callable(self._scene) else self._scene

    @scene.setter
    def scene(self, scene: Any) -> None:
        self._scene = scene

    def reset(self) -> None:
        """Undo all dragging."""
        for handle in self.handles:
            self._quietly(handle.reset)
        self.refresh()

    def dim(self, reason: str = "") -> None:
        """Show the picture as out of date, with the reason across it. No reason makes it current again."""
        self.stage.stale = reason

    @property
    def text(self) -> str:
        """The picture in words."""
        parts = [self.title, self.about, *(panel.caption[0] for panel in self.axes)]
        parts.append(", ".join(f"{name}: {style.number(value)}" for name, value in self.counters.items()))
        parts.append(f"Marked: {'; '.join(map(str, self.legend))}" if self.legend else "")
        return " ".join(f"{part}{'.' * (str(part)[-1] not in '.?!')}" for part in parts if part)

    @property
    def picture(self) -> Image.Image:
        with self._lock:
            return self.figure.picture()

    def still(self) -> Still:
        return Still(self.text, style.png(self.picture))

    def save(self, path: str | os.PathLike[str] | io.BytesIO, **options: Any) -> None:
        """Write the present picture in the format that the name ends in, such as .png, .svg or .pdf."""
        with self._lock:
            self.figure.savefig(path, dpi=_SAVE_DPI, **options)

    def receive(self, message: Mapping[str, Any]) -> None:
        """Act on a message from js/widget.js, which sends the next one only when this one is answered."""
        note = ""
        try:
            with self._lock:
                self._act(message)
        except Refusal as refusal:
            note = str(refusal)
        except BaseException:
            self.pause()
            raise
        finally:
            self.stage.send({"type": "done", "note": note})

    def _act(self, message: Mapping[str, Any]) -> None:
        match message:
            case {"type": "drag", "handle": k, "gesture": gesture, "drag": fields}:
                self.pause()
                if gesture != self._gesture:
                    self._gesture = gesture
                    self._quietly(self.handles[k].grab, Drag(**fields))
                self._quietly(self.handles[k].drag_to, Drag(**fields))
                self.refresh()
            case {"type": "action", "name": "reset"}:
                self.reset()
            case {"type": "action", "handle": k, "name": name, "at": at} if name in self.handles[k].actions:
                getattr(self.handles[k], name)(at)
            case {"type": "zoom", "windows": windows}:
                for panel, window in zip(self.axes, windows, strict=True):
                    panel.window = window
            case {"type": "size", "screens": screens}:
                for panel, screen in zip(self.axes, screens, strict=True):
                    panel.screen = tuple(screen)
                self.refresh()
            case {"type": "save", "format": format}:
                self._download(format)
            case {"type": "ahead", "stepper": k, "first": first, "count": count, "run": run}:
                slider = self.steppers[k].slider
                frames = self.trying([slider], lambda: self._frames_at(slider, range(first, first + count)))
                self.stage.publish(ahead={"run": run, "frames": frames})
            case {"type": "step", "stepper": k, "value": value} if self.steppers[k].button.value:
                slider, button, _ = self.steppers[k]
                self._quietly(setattr, slider, "value", value)  # The browser has shown this frame already.
                button.value = value < slider.max

    def _frames_at(self, slider: Any, steps: range) -> list[dict[str, Any]]:
        """The frames of as many of these steps as can be made in a moment."""
        frames, deadline = [], time.monotonic() + _BATCH_SECONDS
        for slider.value in steps:
            back, front = self.frame()
            frames.append({"back": None if back == self.stage.back else back, "front": front})
            if slider.value == slider.max or time.monotonic() > deadline:
                break
        return frames

    def _download(self, format: str) -> None:
        self.refresh()  # While a stepper plays, its slider is ahead of the last drawing.
        file = io.BytesIO()
        if format == "csv":
            file.write(csv_of(self.table() if callable(self.table) else self.table))
        else:
            self.save(file, format=format)
        name = "-".join(re.findall(r"\w+", str(self.title).lower())[:8]) or "view"
        self.stage.send_file(f"{name}.{format}", file.getvalue())

    def _ipython_display_(self) -> None:
        self.refresh()  # the cell may have drawn on `axes` since
        super()._ipython_display_()
