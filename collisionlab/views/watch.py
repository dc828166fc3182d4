"""Runs a reader's plain Python function, and counts the lines that it runs and the boxes that it compares.

Lines are counted by Python's own tracing hook. Comparisons are counted by the coordinates themselves, which the
function gets in place of plain numbers.
"""

import contextlib
import cProfile
import dis
import io
import math
import operator
import sys
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from numbers import Real
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np

from ..boxes import axis_gaps, box_distance, boxes_overlap
from ..experiments.user_code import in_library

SIDES = ("xmin", "ymin", "xmax", "ymax")
_BOX_TESTS = {function.__code__ for function in (boxes_overlap, box_distance, axis_gaps)}
_SORTS = ("sort", "argsort", "partition", "heap", "insort", "bisect", "searchsorted")  # how their names begin
_SYMBOLS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
_in_library = cache(in_library)


class Coordinate:
    """A number that knows which boxes it was computed from, and reports each comparison to its `Watch`.

    It is deliberately no float: NumPy then keeps it as an object, so comparisons of whole arrays are reported too.
    `side` is its index within its box, or None for the result of arithmetic.
    """

    def __init__(self, watch: "Watch", value: float, boxes: frozenset[int], side: int | None = None) -> None:
        self.watch, self.value, self.boxes, self.side = watch, value, boxes, side

    def __hash__(self) -> int:
        return hash(self.value)

    def __deepcopy__(self, _: object) -> "Coordinate":
        return self  # A copy would report to a copy of the watch.

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __repr__(self) -> str:
        return repr(self.value)

    def __format__(self, specification: str) -> str:
        return format(self.value, specification)


class Comparison(NamedTuple):
    left: Any
    symbol: str
    right: Any
    result: bool


def _overload(name: str, function: Callable[..., Any], report: Callable[..., Any]) -> None:
    """Give `Coordinate` a special method that computes on the plain values, and returns what `report` makes of it."""

    def method(*operands: Any) -> Any:
        values, boxes = [], frozenset[int]()
        for operand in operands:
            if type(operand) is Coordinate:
                boxes |= operand.boxes
            elif not isinstance(operand, Real):
                return NotImplemented  # An array then applies the operator to each of its items.
            values.append(getattr(operand, "value", operand))
        return report(operands[0].watch, function(*values), boxes, operands, name)

    setattr(Coordinate, f"__{name}__", method)


def _compared(watch: "Watch", result: bool, boxes: frozenset[int], operands: Any, name: str) -> bool:
    watch.compare(boxes, Comparison(operands[0], _SYMBOLS[name], operands[1], result))
    return result


def _computed(watch: "Watch", result: float, boxes: frozenset[int], *_: Any) -> Coordinate:
    return Coordinate(watch, result, boxes)


def _converted(watch: "Watch", result: float, boxes: frozenset[int], _: Any, name: str) -> float:
    watch.has_converted |= not watch.box_test
    if name == "float" and len(boxes) == 2:  # math.hypot(gap_x, gap_y) compares two boxes.
        watch.compare(boxes)
    return result


def _swapped(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda right, left: function(left, right)


for _name in _SYMBOLS:
    _overload(_name, getattr(operator, _name), _compared)
for _name in ("abs", "neg", "pos"):
    _overload(_name, getattr(operator, _name), _computed)
for _name in ("add", "sub", "mul", "truediv", "mod", "pow", "floordiv"):
    _report = _converted if _name == "floordiv" else _computed
    _overload(_name, getattr(operator, _name), _report)
    _overload(f"r{_name}", _swapped(getattr(operator, _name)), _report)
for _function in (float, int, round, math.floor, math.ceil, math.trunc):
    _overload(_function.__name__, _function, _converted)


@lru_cache(maxsize=256)
def _jumps_to_itself(code: CodeType) -> bool:
    """`while True: pass` is a single instruction, for which Python 3.11 reports no lines."""
    return any(each.opname == "JUMP_BACKWARD" and each.argval == each.offset for each in dis.get_instructions(code))


class _OutOfWork(BaseException):
    """Ends a function that has used up its limit. `except Exception` does not catch it."""

    def __init__(self, watch: "Watch") -> None:
        self.watch = watch

    def __del__(self) -> None:
        # Python stops tracing when the hook raises. If a bare `except:` has swallowed this, tracing must resume.
        if self.watch.is_running:
            sys._getframe(1).f_trace = self.watch.on_line  # noqa: SLF001
            sys.settrace(self.watch.on_call)


class Watch:
    """One run of a function. Its `work` is the lines that it runs plus the comparisons that it makes.

    After `run`, the attributes `result`, `error` and `printed` say what came of it.
    """

    def __init__(self, function: Callable[..., Any], limit: int) -> None:
        self.function, self.limit = function, limit
        self.work = 0
        self.pairs: set[frozenset[int]] = set()  # the boxes that were compared with each other, outside a sort
        self.boxes: list[Any] = []  # those that `watched` has seen, in the order of their numbers
        self.result: Any = None
        self.error: Exception | None = None
        self.printed = ""
        self.is_running = self.has_converted = self.has_used_numpy = False
        self.box_test: FrameType | None = None  # the running call of one of the course's own box tests
        self.sort: Any = None  # the running sort, or search in a sorted list
        self._file = getattr(getattr(function, "__code__", None), "co_filename", None)

    @property
    def was_stopped(self) -> bool:
        return self.work > self.limit

    @property
    def hides_work(self) -> bool:
        """Whether NumPy may have compared plain copies of the coordinates, which nothing can count."""
        return self.has_converted and self.has_used_numpy

    def watched(self, value: Any) -> Any:
        """A copy of nested lists and tuples, in which each tuple of four numbers is a box that reports to this run."""
        if not isinstance(value, list | tuple):
            return value
        if len(value) != len(SIDES) or not all(isinstance(number, Real) for number in value):
            return type(value)(map(self.watched, value))
        self.boxes.append(value)
        box = frozenset([len(self.boxes) - 1])
        return tuple(Coordinate(self, number, box, side) for side, number in enumerate(value))

    def run(self, *arguments: Any) -> None:
        """Call the function until it returns, raises or has used up its limit."""
        trace, profile = sys.gettrace(), sys.getprofile()
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            try:
                self.is_running = True
                sys.settrace(self.on_call)
                sys.setprofile(self._on_library_call if self.boxes else None)
                result = self.function(*arguments)
                self.result = list(result) if isinstance(result, Iterator) else result
            except _OutOfWork:
                self.is_running = False
            except Exception as error:
                self.error = error
            finally:
                self.is_running = False
                sys.settrace(trace)
                if isinstance(profile, cProfile.Profile):  # This is how %prun runs a cell. It is no plain function.
                    profile.enable()
                else:
                    sys.setprofile(profile)
        self.printed = printed.getvalue()

    def is_readers(self, frame: FrameType) -> bool:
        file = frame.f_code.co_filename
        if file == "<string>":  # Named tuples and dataclasses compile their methods from text.
            return not frame.f_globals.get("__name__", "").startswith(("namedtuple_", "collisionlab."))
        return file == self._file or not _in_library(file)

    def on_call(self, frame: FrameType, *_: Any) -> Any:
        if not self.is_readers(frame):
            return None
        frame.f_trace_opcodes = _jumps_to_itself(frame.f_code)
        return self.on_line

    def on_line(self, frame: FrameType, event: str, _: Any) -> Any:
        if event in ("line", "opcode"):
            self._spend()
        return self.on_line

    def compare(self, boxes: frozenset[int], comparison: Comparison | None = None) -> None:
        """Count one comparison of numbers that come from these boxes."""
        if self.is_running and not self.box_test:
            self._spend()
            if len(boxes) == 2:
                self.on_pair(boxes, comparison)

    def on_pair(self, pair: frozenset[int], comparison: Comparison | None) -> None:
        if not self.sort:
            self.pairs.add(pair)

    def on_stop(self) -> None:
        """Called where the function is when its limit is used up."""

    def _spend(self) -> None:
        self.work += 1
        if self.was_stopped:
            self.on_stop()
            raise _OutOfWork(self)

    def _on_library_call(self, frame: FrameType, event: str, called: Any) -> None:
        if self.box_test:
            if event == "return" and frame is self.box_test:
                self.box_test = None
        elif event == "call" and frame.f_code in _BOX_TESTS:
            self._count_box_tests(*(frame.f_locals[name] for name in "ab"))
            self.box_test = frame
        elif event == "c_call":
            owner = called.__module__ or type(called.__self__).__module__
            self.has_used_numpy |= owner.startswith("numpy")
            if not self.sort and called.__name__.startswith(_SORTS):
                self.sort = called
        elif event in ("c_return", "c_exception") and called == self.sort:
            self.sort = None

    def _count_box_tests(self, a: Any, b: Any) -> None:
        """The course's box tests copy their arguments into NumPy, so each pair of rows is counted beforehand."""
        with contextlib.suppress(ValueError, IndexError):  # The box test itself says what is wrong with its input.
            for corners in np.broadcast(np.asarray(a, object)[..., 0], np.asarray(b, object)[..., 0]):
                boxes = frozenset[int]().union(*(getattr(corner, "boxes", ()) for corner in corners))
                for _ in SIDES:
                    self.compare(boxes)
