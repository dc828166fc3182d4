"""The steps of a reader's pair finder: which line compared which boxes, and what its variables held."""

import linecache
import sys
import traceback
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from types import CodeType, FrameType
from typing import Any

import numpy as np

from ..boxes import Floats
from .watch import Comparison, Coordinate, Watch

_STEPS_WITH_VARIABLES = 500  # Writing them down takes longer than the step itself.
_MAX_ITEMS = 8  # that are shown of a list

Line = tuple[str, int]  # a file, and a line's number in it
Stack = list[tuple[FrameType, int]]  # frames with their line numbers, the innermost first


@dataclass
class TraceStep:
    """One run of one line that compares boxes. Most compare one pair, but a sort or a NumPy call compares many."""

    lines: list[Line]  # this line, and then those that called it
    variables: dict[str, str]
    sort: str = ""  # the name of the sorting function that made the comparisons
    pairs: Counter[tuple[int, ...]] = field(default_factory=Counter)  # how often each is compared
    comparisons: list[Comparison] = field(default_factory=list)


def _as_text(value: Any, depth: int = 0) -> str | None:
    """A number, a box or a collection of indices as text. None for anything else, such as the list of all boxes."""
    if isinstance(value, int | float | np.number) or (isinstance(value, Coordinate) and depth < 2):
        return f"{value:.6g}" if isinstance(value, float | Coordinate) else str(value)
    if depth == 2 or not isinstance(value, list | tuple | set | np.ndarray) or getattr(value, "ndim", 1) == 0:
        return None
    items = []
    for item in islice(value, _MAX_ITEMS):
        if (text := _as_text(item, depth + 1)) is None:
            return None
        items.append(text)
    brackets = "()" if isinstance(value, tuple) else "{}" if isinstance(value, set) else "[]"
    return ", ".join(items + ["..."] * (len(value) > _MAX_ITEMS)).join(brackets)


def _lines(stack: Stack) -> list[Line]:
    return [(frame.f_code.co_filename, number) for frame, number in stack]


def _variables(stack: Stack) -> dict[str, str]:
    values = {name: value for frame, _ in reversed(stack) for name, value in frame.f_locals.items()}
    return {name: text for name, value in values.items() if (text := _as_text(value))}


class Trace(Watch):
    """A run on some boxes that keeps its `steps`. `last` is where it raised or was stopped, if it did."""

    def __init__(self, function: Callable[..., Any], boxes: Floats, *, as_array: bool, plain: bool = False) -> None:
        # Even a wordy brute force stays well below this limit.
        super().__init__(function, limit=50_000 + 60 * len(boxes) ** 2)
        self.steps: list[TraceStep] = []
        self.last: TraceStep | None = None
        self.is_plain, self._is_new_line = plain, True
        self._functions: dict[CodeType, None] = {}
        rows = boxes.tolist()
        if not as_array:  # Whole numbers are integers, as in the exercises.
            rows = [[int(x) if x.is_integer() else x for x in row] for row in rows]
        given = list(map(tuple, rows))
        given = given if plain else self.watched(given)
        self.run(np.reshape(given, (-1, 4)) if as_array else given)
        if self.error:
            stack = [entry for entry in traceback.walk_tb(self.error.__traceback__) if self.is_readers(entry[0])][::-1]
            self.last = TraceStep(_lines(stack), _variables(stack))

    def _stack(self) -> Stack:
        stack, frame = Stack(), sys._getframe()  # noqa: SLF001
        while frame.f_back and frame.f_code is not Watch.run.__code__:
            frame = frame.f_back
            if frame.f_code in self._functions:
                stack += [(frame, frame.f_lineno)]
        return stack

    def on_line(self, frame: FrameType, event: str, _: Any) -> Any:
        self._functions[frame.f_code] = None
        self._is_new_line |= not self.sort
        return super().on_line(frame, event, _)

    def on_stop(self) -> None:
        self.last = TraceStep(_lines(self._stack()), _variables(self._stack()))

    def on_pair(self, pair: frozenset[int], comparison: Comparison | None) -> None:
        super().on_pair(pair, comparison)
        ids, sort = (min(pair), max(pair)), self.sort.__name__ if self.sort else ""
        if self._is_new_line or sort != self.steps[-1].sort:
            stack = self._stack()
            # A loop over the axes runs one line several times for one pair, and that is still one step.
            if not self.steps or (self.steps[-1].lines, self.steps[-1].pairs.keys()) != (_lines(stack), {ids}):
                variables = _variables(stack) if len(self.steps) < _STEPS_WITH_VARIABLES else {}
                self.steps.append(TraceStep(_lines(stack), variables, sort))
        self._is_new_line = False
        self.steps[-1].pairs[ids] += 1
        if comparison:
            self.steps[-1].comparisons.append(comparison)

    def source(self) -> dict[Line, str]:
        """The text of each line of the reader's functions that have run."""
        lines = {}
        for code in self._functions:
            last = max(end or 0 for _, end, _, _ in code.co_positions())
            for number in range(code.co_firstlineno, last + 1):
                text = linecache.getline(code.co_filename, number) or "(the source is not available)"
                lines[code.co_filename, number] = text.rstrip().expandtabs(4)
        return lines


def run_traced(function: Callable[..., Any], boxes: Floats, as_array: bool) -> Trace:
    """Compiled code cannot take watched coordinates. A function that fails only for that reason gets plain ones."""
    trace = Trace(function, boxes, as_array=as_array)
    if trace.error:
        plain = Trace(function, boxes, as_array=as_array, plain=True)
        if type(plain.error) is not type(trace.error):
            return plain
        trace.error = plain.error  # Its message speaks of floats, and not of our own type.
    return trace


def takes_array(function: Callable[..., Any], boxes: Floats, is_array: bool) -> bool:
    """Exercises pass a list, and `check` an array. A function gets the form given, unless only the other suits it."""
    given = Trace(function, boxes, as_array=is_array, plain=True)
    if not isinstance(given.error, AttributeError | TypeError | ValueError):
        return is_array
    other = Trace(function, boxes, as_array=not is_array, plain=True)
    return is_array != (not other.error or other.work > given.work)
