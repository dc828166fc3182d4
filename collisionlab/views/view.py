"""The interactive picture that every chapter uses: controls above a canvas.

Two functions draw on its panels. What they draw goes to the browser as a display list, the background only when it
changes. Matplotlib paints the same list when a picture is asked for.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any, ClassVar, Self
from weakref import WeakValueDictionary

import ipywidgets as widgets
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from PIL import Image

from ..boxes import Floats
from . import style
from .controls import Controlled, Stepper
from .handles import Boxes, Handle
from .live import Still
from .marks import Mark
from .messages import Messages
from .panel import Layer, Panel
from .sheet import SAVE_DPI, Sheet
from .stage import Stage

Frame = tuple[dict[str, Any], dict[str, Any]]  # the background and the foreground, as js/types.js describes them


def _legend_entry(label: str, key: style.Key) -> list[str]:
    color, kind = (key, "box") if isinstance(key, str) else key
    is_marker = kind not in ("box", "outline", "line", "dashed")
    return [str(label), to_hex(color), kind, style.marker_outline(kind) if is_marker else ""]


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
        self.axes = self.figure.panels
        self.ax = self.axes[0]
        self.named_axes = dict(zip(sorted(set(panels) - set("; .\n")), self.axes, strict=True))
        self.stage = Stage()
        self.stage.on_msg(lambda _, message, buffers: self.receive(message))

        self._back: dict[str, Any] = {}
        self._back_is_due = True
        self._busy = True  # until `start`, and while drawing: a drawing function may move a control
        self._messages = Messages(self, self._quietly)
        self._image: Any = None
        self._scene: Any = None
        self._error = widgets.HTML(style={"text_color": style.TOUCHING}, layout={"display": "none"})
        self.children: tuple[Any, ...] = (self.bar, self._error, self.stage)
        View._open[self.model_id] = self

    @classmethod
    def instances(cls) -> list["View"]:
        """Every open view, oldest first."""
        return [view for view in cls._open.values() if view.comm is not None]

    def start(self, foreground: Callable[[], None], background: Callable[[], None] = lambda: None) -> Self:
        """Draw for the first time. Both functions draw on `axes`, and need not remove what they drew."""
        self._foreground, self._background = foreground, background
        self.handles = list(dict.fromkeys(handle for panel in self.axes for handle in panel.handles))
        for handle in self.handles:
            handle.changed = lambda background: self.refresh(background=background)
        self._busy = False
        self.refresh()
        return self

    def refresh(self, *, background: bool = False) -> None:
        """Redraw and send the picture. An error is shown above the picture and raised."""
        self._back_is_due |= background
        if self._busy:
            return
        with self._quietly():
            back, front = self.frame()
            with self.stage.hold_sync():
                self.stage.back, self.stage.front = back, front
            if self._image is not None:
                self._image.value = style.png(self.picture, small=False)
            self._error.layout.display = "none"

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        """Controls that move meanwhile cause no redraw."""
        was_busy, self._busy = self._busy, True
        try:
            yield
        except Exception as error:
            self._back_is_due = True
            self._error.value = style.plain_html(f"{type(error).__name__}: {error}")
            self._error.layout.display = None
            raise
        finally:
            self._busy = was_busy

    def _draw_layer(self, layer: Layer, function: Callable[[], None]) -> None:
        with ExitStack() as stack:
            for panel in self.axes:
                panel.erase("front")
                panel.erase(layer)
                stack.enter_context(panel.drawing(layer))
            function()

    def _draw(self) -> None:
        if self._back_is_due:
            self._draw_layer("back", self._background)
        self._draw_layer("front", self._foreground)

    def _grips(self, panel: Panel, *, resting: bool) -> list[Mark]:
        return [
            replace(grip, look=grip.look | {"handle": self.handles.index(handle)})
            for handle in panel.handles
            for grip in (handle.resting_grips() if resting else handle.grips())
        ]

    def frame(self) -> Frame:
        """Draw what the controls say, as data for the painter in the browser."""
        self.figure.clear_legend_room()
        self._draw()
        if self._back_is_due:  # the foreground may have asked for it too, by loading other boxes into a handle
            layers = [panel.encoded(panel.marks["back"] + self._grips(panel, resting=True)) for panel in self.axes]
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
            "panels": [panel.front(self._grips(panel, resting=False)) for panel in self.axes],
        }

    @contextmanager
    def trying(self, *controls: Any) -> Iterator[None]:
        """Move these controls and call `frame` unseen by the reader. Afterwards all is as it was."""
        values = [control.value for control in controls]
        with self._quietly(), ExitStack() as stack:
            for control in controls:
                stack.enter_context(control.hold_sync())
            try:
                yield
            finally:
                for control, value in zip(controls, values, strict=True):
                    control.value = value
                    self.frame()  # it may set the range of the next

    def _editor(self) -> Boxes:
        for handle in self.handles:
            if isinstance(handle, Boxes):
                return handle
        raise AttributeError("this view has no boxes to edit")

    @property
    def boxes(self) -> Floats:
        """The boxes as the reader has left them. Assign to show others."""
        return self._editor().value.copy()

    @boxes.setter
    def boxes(self, boxes: Any) -> None:
        self._editor().value = boxes

    @property
    def scene(self) -> Any:
        """The same as a Scene, unless the view has set a scene of its own."""
        return self._editor().scene if self._scene is None else self._scene

    @scene.setter
    def scene(self, scene: Any) -> None:
        self._scene = scene

    def reset(self) -> None:
        """Undo all dragging."""
        with self._quietly():
            for handle in self.handles:
                handle.reset()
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
        canvas = FigureCanvasAgg(self.figure)
        canvas.draw()
        return style.snapshot(canvas)

    @property
    def image(self) -> Any:
        """The picture as an ipywidgets Image. Once asked for, it is kept up to date, which slows every step."""
        if self._image is None:
            self._image = widgets.Image(value=style.png(self.picture, small=False), format="png")
        return self._image

    def still(self) -> Still:
        return Still(self.text, style.png(self.picture, small=True))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the present picture in the format that the name ends in, such as .png, .svg or .pdf."""
        self.figure.savefig(path, dpi=SAVE_DPI)

    def _play(self, stepper: Stepper) -> None:
        self._messages.play(stepper)

    def receive(self, message: Mapping[str, Any]) -> None:
        """Act on a message from the browser."""
        self._messages.receive(message)

    def _ipython_display_(self) -> None:
        self.refresh()  # the cell may have drawn on `axes` since
        super()._ipython_display_()
