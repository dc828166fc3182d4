"""The reader's functions as the notebook has them now, after any edit."""

import sys
from dataclasses import replace
from functools import partial
from typing import Any

from IPython.core.getipython import get_ipython

from ...experiments.contenders import Contender, has_settings


def _variables() -> dict[str, Any]:
    return vars(sys.modules["__main__"])


def cells_run() -> int | None:
    """A number that changes whenever a cell is run. Outside a notebook it is None."""
    return getattr(get_ipython(), "execution_count", None)  # type: ignore[no-untyped-call]


def variable_of(thing: object) -> str | None:
    """A variable that holds this very object, and best the one that it was defined as."""
    variables = _variables()
    names = [getattr(thing, "__name__", ""), *(name for name in variables.copy() if not name.startswith("_"))]
    return next((name for name in names if variables.get(name) is thing), None)


class LiveCode:
    """Remembers the variable that held a function or class when it first saw it, and looks it up again later."""

    def __init__(self) -> None:
        self._variable_by_id: dict[int, str | None] = {}
        self._partials: dict[object, Any] = {}  # They are kept because a new one would count as another method.

    def current(self, spec: Any) -> Any:
        """A method or a scene, in any form that `measure` takes, with the present code in place of the old."""
        if isinstance(spec, Contender):
            parts = {name: self.current(getattr(spec, name)) for name in ("method", "prepare", "finish")}
            return replace(spec, **parts)
        if has_settings(spec):
            return self.current(spec[0]), spec[1]
        if isinstance(spec, partial) and (function := self.current(spec.func)) is not spec.func:
            return self._partials.setdefault((spec, function), partial(function, *spec.args, **spec.keywords))
        if not callable(spec):
            return spec
        return _variables().get(self._variable_by_id.setdefault(id(spec), variable_of(spec)) or "", spec)
