"""The package's real source, highlighted, so that a chapter never quotes a stale copy."""

import html
import inspect
import textwrap
from dataclasses import dataclass
from typing import Any

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from . import style


@dataclass(frozen=True, repr=False)
class _Listing:
    origin: str
    code: str

    def __repr__(self) -> str:
        return self.code

    def _repr_html_(self) -> str:
        code = highlight(self.code, PythonLexer(), HtmlFormatter(noclasses=True, nowrap=True))
        colors = f"background-color: {style.PANEL}; color: {style.INK}"
        return (
            f'<div style="{colors}; padding: 8px 14px; border-left: 4px solid {style.NODE}">'
            f'<div style="color: {style.MUTED}">{html.escape(self.origin)}</div>'
            f'<pre style="{colors}; margin: 6px 0; line-height: 1.4">{code}</pre></div>'
        )


def show(*functions: Any) -> _Listing:
    """The source of functions, kernels or classes, for the last line of a cell."""
    originals = [inspect.unwrap(function) for function in functions]
    modules = dict.fromkeys(original.__module__ for original in originals)
    code = "\n\n".join(textwrap.dedent(inspect.getsource(original)) for original in originals)
    return _Listing(", ".join(modules), code)
