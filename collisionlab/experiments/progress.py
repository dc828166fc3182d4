"""A progress bar that leaves nothing behind: no stderr output and no widget in a stored notebook."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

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
    """Gives a function to call with the number of steps just done.

    `progress` may be a function of (done, total), which then takes the place of the bar.
    """
    if callable(progress):
        done = 0

        def advance(steps: int) -> None:
            nonlocal done
            done += steps
            progress(done, total)

        yield advance
    elif progress and _in_notebook():
        with tqdm(total=total, desc=label, leave=False, file=_NotebookLine(), ncols=80) as bar:
            yield bar.update
    else:
        with tqdm(total=total, desc=label, leave=False, disable=None if progress else True) as bar:
            yield bar.update
