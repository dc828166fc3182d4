"""A progress bar that leaves nothing behind: no stderr output and no widget in a stored notebook."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

Progress = bool | Callable[[int, int], object]


class _NotebookLine:
    """A file whose last line shows as one plain-text output of the running cell."""

    encoding = "utf-8"

    def __init__(self) -> None:
        from IPython.display import display

        self._handle = display({"text/plain": ""}, raw=True, display_id=True)

    def write(self, text: str) -> None:
        self._handle.update({"text/plain": text.strip()}, raw=True)

    def flush(self) -> None:
        pass


def _in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


@contextmanager
def progress_bar(total: int, label: str, progress: Progress = True) -> Iterator[Callable[[int], object]]:
    """Gives a function to call with the number of steps done so far.

    `progress` may be a function of (done, total), which then takes the place of the bar.
    """
    if callable(progress):
        yield lambda done: progress(done, total)
        return
    where: Any = {"disable": None if progress else True}  # With None, tqdm shows the bar only on a terminal.
    if progress and _in_notebook():
        where = {"file": _NotebookLine(), "ncols": 80}
    with tqdm(total=total, desc=label, leave=False, **where) as bar:
        yield lambda done: bar.update(done - bar.n)
