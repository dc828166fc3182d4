"""The canvas widget. It carries frames to the browser, and the reader's gestures back."""

import base64
import json
import re
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets
import traitlets
from matplotlib.colors import to_hex

from ..interrupts import uninterruptible
from . import style

# Colab drops a widget message of more than 1 MB. One message can hold two pieces, and JSON can double their length.
PIECE = 240_000
FOLDER = Path(__file__).with_name("js")
CSS = (FOLDER / "stage.css").read_text(encoding="utf-8")
_PAINTER = ("buffers", "colors", "marks", "layout", "picking", "chrome", "stage")
_INPUT = ("zoom", "edits", "toolbar", "pointer", "keyboard")


def script(*more: str) -> str:
    """The painter's modules as one text with no imports, since neither a widget nor a file:// page can import."""
    text = "\n".join((FOLDER / f"{name}.js").read_text(encoding="utf-8") for name in (*_PAINTER, *_INPUT, *more))
    text = re.sub(r"^import [^;]*;\n|^export (?!default)", "", text, flags=re.MULTILINE)
    return f"{text}\nsetDarkColors({json.dumps({to_hex(light): dark for light, dark in style.DARK.items()})});\n"


def to_json(data: Any) -> str:
    """Frames as text, with their buffers in base64."""
    return json.dumps(data, separators=(",", ":"), default=lambda buffer: base64.b64encode(buffer).decode())


class Script(anywidget.AnyWidget):
    """JavaScript on the page, which talks to the kernel through another widget, named by its id in `channel`.

    It must get no messages itself: anywidget drops them all, for good, if a busy browser takes over 2 s to load it.
    """

    channel = traitlets.Unicode().tag(sync=True)


class Canvas(Script):
    _esm = script("player", "widget")
    _css = CSS


class Stage(widgets.Widget):
    """The channel of a canvas. `back`, `front` and `ahead` are what was sent last; js/types.js describes them."""

    stale = traitlets.Unicode().tag(sync=True)
    working = traitlets.Bool().tag(sync=True)
    back_text = traitlets.Any().tag(sync=True)
    front_text = traitlets.Any().tag(sync=True)
    ahead_text = traitlets.Any().tag(sync=True)
    back: Any = None
    front: Any = None
    ahead: Any = None
    _serial = 0

    @uninterruptible
    def publish(self, **parts: Any) -> None:
        """Send the parts that have changed, as JSON in pieces. The first pieces go last, and announce the others."""
        self._serial += 1
        heads = {}
        for name, part in parts.items():
            if part != getattr(self, name):
                setattr(self, name, part)
                text = to_json(part)
                first, *further = (text[start : start + PIECE] for start in range(0, len(text), PIECE))
                for number, piece in enumerate(further):
                    key = f"{name}_text_{number}"
                    if not self.has_trait(key):
                        self.add_traits(**{key: traitlets.Unicode().tag(sync=True)})
                    setattr(self, key, piece)
                heads[f"{name}_text"] = [self._serial, first, len(further)]
        with self.hold_sync():
            for key, head in heads.items():
                setattr(self, key, head)

    def send_file(self, name: str, content: bytes) -> None:
        for start in range(0, len(content), PIECE):
            self.send({"type": "piece"}, [content[start : start + PIECE]])
        self.send({"type": "file", "name": name})
