"""A button that starts some work, in place of being a parameter of the picture."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets


def action_button(label: str, action: Callable[[], object], **look: Any) -> Any:
    button = widgets.Button(description=label, layout={"width": "90px"}, **look)
    button.on_click(lambda _: action())
    return button
