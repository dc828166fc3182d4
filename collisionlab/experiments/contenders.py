"""One way to run whatever finds pairs: a method of the package, a user's function or a user's class."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from ..broad import METHODS, Activity, find_pairs, make_index
from ..broad.base import option_names
from ..broad.filters import ALL_BITS
from ..scenes import Change, Frame, Scene

COUNTERS = ("box_tests", "node_visits", "swaps")
FILTERS = ("activity", "category", "mask")

Meter = Callable[[Callable[[], Any]], tuple[Any, float]]  # runs a call; gives its result and its cost


def stopwatch(call: Callable[[], Any]) -> tuple[Any, float]:
    start = perf_counter()
    result = call()
    return result, perf_counter() - start


def name_of(function: Any) -> str:
    function = function.func if isinstance(function, partial) else function
    return str(getattr(function, "__name__", type(function).__name__))


def keywords_of(function: Callable[..., Any]) -> tuple[list[str], bool]:
    """The names of a function's arguments after the first, and whether it also takes any other keyword."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # compiled extensions may have no signature
        return [], False
    named = [p.name for p in parameters[1:] if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    return named, any(p.kind is p.VAR_KEYWORD for p in parameters)


@dataclass(frozen=True)
class Contender:
    """A method with its options: a name, a function, or a class with `move` and `pairs`.

    `prepare` turns a box array into what a function or class takes, and `finish` turns what it returns into
    pairs. Neither is timed.
    """

    method: str | Callable[..., Any]
    options: Mapping[str, Any] = field(default_factory=dict)
    name: str = field(default="", kw_only=True)
    prepare: Callable[[Any], Any] | None = field(default=None, kw_only=True)
    finish: Callable[[Any], Any] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        method = self.method
        if isinstance(method, str):
            if method != "auto" and method not in METHODS:
                raise ValueError(f"unknown method {method!r}; choose from {', '.join(['auto', *METHODS])}")
            if self.prepare or self.finish:
                raise TypeError(f"prepare and finish are for a function or class, not for {method!r}")
        elif not callable(method):
            raise TypeError(f"a method is a name, (name, options), a function or a class, not {method!r:.60}")
        elif isinstance(method, type) and not (hasattr(method, "move") and hasattr(method, "pairs")):
            raise TypeError(f"class {method.__name__} needs the methods move(ids, boxes) and pairs()")
        if not self.name:
            object.__setattr__(self, "name", method if isinstance(method, str) else name_of(method))
        named, takes_any = self.keywords
        for option in self.options:
            if option not in named and not takes_any:
                raise TypeError(f"{self.name} has no option {option!r}; it has: {', '.join(named) or 'none'}")

    @property
    def keywords(self) -> tuple[list[str], bool]:
        """The options that the method names, and whether it takes others too."""
        if isinstance(self.method, str):
            own = option_names(METHODS[self.method]) if self.method in METHODS else ()
            named, takes_any = [*own, "margin", "max_pairs"], False
        else:
            named, takes_any = keywords_of(self.method)
        return [name for name in named if name not in FILTERS], takes_any

    @property
    def filters(self) -> list[str]:
        """Those of activity, category and mask that the method asks to be given."""
        return [n for n in FILTERS if isinstance(self.method, str) or n in keywords_of(self.method)[0]]

    @property
    def question(self) -> dict[str, Any]:
        """The options that change which answer is right. A user's own `margin` may just fatten a tree."""
        asked = ("margin", "max_pairs") if isinstance(self.method, str) else ()
        return {name: self.options[name] for name in asked if name in self.options}


def as_contender(spec: Any, name: Any = None) -> Contender:
    if not isinstance(spec, Contender):
        spec = Contender(*spec) if has_settings(spec) else Contender(spec)
    return spec if name is None else replace(spec, name=str(name))


def has_settings(spec: Any) -> bool:
    """Whether `spec` has the form (something, {keywords})."""
    return isinstance(spec, tuple | list) and len(spec) == 2 and isinstance(spec[1], Mapping)


def filters_of(frame: Frame) -> dict[str, Any]:
    """A frame's filters as keywords, without those that a caller would leave at their default."""
    defaults = zip(FILTERS, (Activity.ACTIVE, 1, np.uint64(ALL_BITS)), strict=True)
    return {name: getattr(frame, name) for name, value in defaults if (getattr(frame, name) != value).any()}


class Answer(NamedTuple):
    frame: int
    pairs: Any  # as returned, not yet checked
    cost: float
    counts: dict[str, int]
    algorithm: str  # the name in METHODS of what ran, or ""


def _counts(source: Any) -> dict[str, int]:
    found = source if isinstance(source, Mapping) else {n: getattr(source, n, None) for n in COUNTERS}
    return {name: int(count) for name, count in found.items() if name in COUNTERS and count is not None}


def _exhausted(call: Callable[[], Any]) -> Any:
    """A generator does its work only as it is read, and that work belongs in its time."""
    result = call()
    return list(result) if isinstance(result, Iterator) else result


class Runner:
    """A contender on a scene."""

    def __init__(self, contender: Contender, scene: Scene) -> None:
        self.contender, self.scene = contender, scene

    def answers(self, phase: str, meter: Meter = stopwatch) -> Iterator[Answer]:
        """The first frame's pairs from "scratch", or those of each later "frame"."""
        method = self.contender.method
        if isinstance(method, str):
            return self._scratch(method, meter) if phase == "scratch" else self._frames(method, meter)
        frames = range(1) if phase == "scratch" else range(1, self.scene.n_frames)
        run = self._class if isinstance(method, type) else self._function
        return run(method, frames, meter)

    @cached_property
    def _scratch_work(self) -> tuple[dict[str, int], str]:
        """`find_pairs` keeps no counts, so an index does the same work once more, untimed."""
        index = self.scene.make_index(str(self.contender.method), **self.contender.options)
        index.pairs()
        return _counts(index.stats), index.name

    def _scratch(self, method: str, meter: Meter) -> Iterator[Answer]:
        frame = self.scene.frame(0)
        call = partial(find_pairs, frame.boxes, method, **filters_of(frame), **self.contender.options)
        yield Answer(0, *meter(call), *self._scratch_work)

    def _frames(self, method: str, meter: Meter) -> Iterator[Answer]:
        frame = self.scene.frame(0)
        index = make_index(frame.boxes, method, **filters_of(frame), **self.contender.options)
        index.pairs()  # an index puts off its work until it is asked

        def step(change: Change) -> Any:
            change.apply(index)
            return index.pairs()

        for k in range(1, self.scene.n_frames):
            pairs, cost = meter(partial(step, self.scene.change(k)))
            yield Answer(k, pairs, cost, _counts(index.stats), index.name)

    def _prepared(self, boxes: Any) -> Any:
        boxes = boxes.copy()  # the user's code may sort it in place
        return self.contender.prepare(boxes) if self.contender.prepare else boxes

    def _finished(self, result: Any) -> Any:
        return self.contender.finish(result) if self.contender.finish else result

    def _call_on(self, method: Callable[..., Any], frame: Frame) -> Callable[[], Any]:
        filters = {name: getattr(frame, name).copy() for name in self.contender.filters}
        return partial(method, self._prepared(frame.boxes), **filters, **self.contender.options)

    def _function(self, function: Callable[..., Any], frames: range, meter: Meter) -> Iterator[Answer]:
        for k in frames:
            result, cost = meter(partial(_exhausted, self._call_on(function, self.scene.frame(k))))
            result, counts = result if has_settings(result) else (result, {})
            yield Answer(k, self._finished(result), cost, _counts(counts), "")

    def _class(self, cls: Callable[..., Any], frames: range, meter: Meter) -> Iterator[Answer]:
        told_activity = "activity" in self.contender.filters
        index: Any = None
        if frames.start:
            index = self._call_on(cls, self.scene.frame(0))()
            _exhausted(index.pairs)
        for k in frames:
            change = self.scene.change(k) if k else None
            # `move` is all that a class must offer, so any other change means building it anew.
            if change is None or len(change.inserted.boxes) or (told_activity and len(change.switched)):
                index, cost = meter(self._call_on(cls, self.scene.frame(k)))
            else:
                for name in getattr(index, "__dict__", {}).keys() & COUNTERS:
                    setattr(index, name, 0)
                move = partial(index.move, change.moved.copy(), self._prepared(change.moved_to))
                cost = meter(move)[1] if len(change.moved) else 0.0
            result, pairs_cost = meter(partial(_exhausted, index.pairs))
            counts = _counts(getattr(index, "stats", index))
            yield Answer(k, self._finished(result), cost + pairs_cost, counts, _algorithm_of(index))


def _algorithm_of(index: Any) -> str:
    """A subclass of a method shares its faults, so that method must not be its oracle."""
    return next((name for name, cls in METHODS.items() if isinstance(index, cls)), "")
