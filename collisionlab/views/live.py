"""Widgets that leave a picture behind, for a notebook that is opened again without its kernel."""

import base64
import html
from typing import Any, NamedTuple

import ipywidgets as widgets
from IPython.display import display

from . import style

# Jupyter prefers a saved widget to the picture in the same output, even when the widget is gone. So the picture is
# an output of its own, after the widget's, and these rules show exactly one of the two. The last one darkens
# stills and static charts in a dark theme.
_RULES = (
    "<style>.jp-OutputArea-child:has(+ .jp-OutputArea-child .cl-still):not(:has(.cl-live)),"
    ".jp-OutputArea-child:has(.cl-live) + .jp-OutputArea-child:has(.cl-still) {display: none}"
    "[data-jp-theme-light=false] :is(.cl-still img, img.jp-needs-light-background[width]:not([height]))"  # style.Plot
    "{filter: invert(1) hue-rotate(180deg) brightness(1.2) contrast(0.86)}</style>"  # unlifted, amber turns brown
)
_NOTE = "This is a still. Choose Run ▸ Run All Cells to make it live."


class Still(NamedTuple):
    """What stands in for a widget: a description in words, a picture, and any HTML to go below it."""

    text: str = ""
    png: bytes = b""
    html: str = ""


class Live(widgets.VBox):
    """The base of every widget that a chapter displays. By default its still is that of the first `Live` inside."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.add_class("cl-live")

    def still(self) -> Still:
        return next((child.still() for child in self.children if isinstance(child, Live)), Still())

    def _ipython_display_(self) -> None:
        text, png, more = self.still()
        bundle, picture = {"text/plain": text}, ""
        if png:
            bundle["image/png"] = encoded = base64.b64encode(png).decode()
            picture = f'<img alt="{html.escape(text)}" style="max-width: 100%" src="data:image/png;base64,{encoded}">'
        note = f'<details class="cl-note"><summary>{_NOTE}</summary>{style.plain_html(text)}</details>'
        bundle["text/html"] = f'<div class="cl-still">{_RULES}{picture}{note}{more}</div>'
        display(self._repr_mimebundle_() | {"text/plain": ""}, raw=True)
        display(bundle, raw=True, metadata={"image/png": {"alt": text}} if png else {})
