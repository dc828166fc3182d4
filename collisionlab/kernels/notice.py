"""A notebook's cell says so when it has to wait for the compiler."""

import sys
from typing import Any

from numba.core import event


class _Notice(event.Listener):
    def __init__(self, kind: type) -> None:
        self._kind = kind
        self._last_cell = None

    def on_start(self, compiling: Any) -> None:
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        if shell and shell.execution_count != self._last_cell and isinstance(compiling.data["dispatcher"], self._kind):
            self._last_cell = shell.execution_count
            print("Compiling the kernels that this cell needs. That takes some seconds, but only once.", flush=True)

    def on_end(self, compiled: Any) -> None:
        """The cell's own output shows that the wait is over."""


def announce_compiling(kind: type) -> None:
    """From now on, print a line in each cell that compiles a function of this kind. Scripts stay silent."""
    event.register("numba:compile", _Notice(kind))
