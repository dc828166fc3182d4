"""A contender on a scene, as the steps that `play` takes: a method of the package, a function or a class."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from numbers import Integral, Real
from typing import Any

from ..broad import find_pairs, make_index
from ..broad.core.index import Stats
from ..scenes import Frame, Scene
from .contenders import Contender, filters_of, has_settings
from .oracle import allowed
from .play import COUNTERS, Call, Playthrough, Reading, Step, index_steps, play, read_index
from .timing.results import COLUMNS, FORMAT_COLUMN
from .verify import Oracle, as_pairs


def _numbers(source: Any) -> Iterator[tuple[str, float]]:
    """The items of a mapping that are single numbers, as plain ints and floats."""
    for name, value in source.items():
        value = value.item() if getattr(value, "size", None) == 1 else value  # A kernel counts in an array.
        if isinstance(value, Real):
            yield str(name), int(value) if isinstance(value, Integral) else float(value)


def _counters_of(index: Any) -> Mapping[str, Any]:
    """All that a class keeps in its `stats`, or else its usual counters."""
    stats = getattr(index, "stats", index)
    if isinstance(stats, Mapping):
        return stats
    own = [] if stats is index or isinstance(stats, Stats) else [name for name in dir(stats) if name[0] != "_"]
    return {name: getattr(stats, name, None) for name in (*COUNTERS, *own)}


def _exhausted(call: Call) -> Any:
    """A generator does its work only as it is read, and that work belongs in its time."""
    result = call()
    return list(result) if isinstance(result, Iterator) else result


def frames_of(scene: Scene, phase: str) -> range:
    """The first frame from "scratch", or each later "frame"."""
    return range(1) if phase == "scratch" else range(1, scene.n_frames)


class Runner:
    def __init__(self, contender: Contender, scene: Scene) -> None:
        self.contender, self.scene = contender, scene
        # Before the clock starts, one of our methods has searched the scene, for its counts or its first build.
        self.warms_itself = isinstance(contender.method, str)

    def steps(self, phase: str) -> Iterator[Step]:
        method, frames = self.contender.method, frames_of(self.scene, phase)
        if isinstance(method, str):
            return self._scratch(method) if phase == "scratch" else self._frames(method, frames)
        return self._class(method, frames) if isinstance(method, type) else self._function(method, frames)

    def play(self, steps: str | Iterable[Step], oracle: Oracle | None = None, **how: Any) -> Playthrough:
        """`play` a phase, or steps made from one, by the contender's own rules of what is right."""
        steps = self.steps(steps) if isinstance(steps, str) else steps
        return play(steps, oracle, question=self.contender.question, conservative=self.contender.conservative, **how)

    @cached_property
    def _first(self) -> tuple[Any, dict[str, Any]]:
        """The boxes of frame 0, and the keywords for a method of the package."""
        frame = self.scene.frame(0)
        return frame.boxes, filters_of(frame) | dict(self.contender.options)

    @cached_property
    def _scratch_counts(self) -> Reading:
        """`find_pairs` keeps no counts, so an index does the same work beforehand, untimed."""
        index = self.scene.make_index(str(self.contender.method), **self.contender.options)
        return read_index(index, index.pairs()[:0].copy())

    def _scratch(self, method: str) -> Iterator[Step]:
        (boxes, keywords), counted = self._first, self._scratch_counts
        yield Step(0, None, partial(find_pairs, boxes, method, **keywords), lambda pairs: counted._replace(pairs=pairs))

    def _frames(self, method: str, frames: range) -> Iterator[Step]:
        boxes, keywords = self._first
        yield from index_steps(make_index(boxes, method, **keywords), map(self.scene.change, frames))

    def _prepared(self, boxes: Any) -> Any:
        boxes = boxes.copy()  # The user's code may sort it in place.
        return self.contender.prepare(boxes) if self.contender.prepare else boxes

    def _call_on(self, method: Callable[..., Any], frame: Frame) -> Call:
        filters = {name: getattr(frame, name).copy() for name in self.contender.filters}
        return partial(method, self._prepared(frame.boxes), **filters, **self.contender.options)

    def _read(self, frame: Frame, result: Any, counters: Mapping[str, Any]) -> Reading:
        """A user's code need not know about filters, so they are applied for it."""
        pairs = as_pairs(self.contender.finish(result) if self.contender.finish else result, len(frame.boxes))
        taken = {*COLUMNS, FORMAT_COLUMN} - {*COUNTERS}
        counts = {f"own_{name}" if name in taken else name: count for name, count in _numbers(counters)}
        return Reading(allowed(pairs, frame), counts)

    def _function(self, function: Callable[..., Any], frames: range) -> Iterator[Step]:
        def read(frame: Frame, result: Any) -> Reading:
            pairs, counters = result if has_settings(result) else (result, {})
            return self._read(frame, pairs, counters)

        for k in frames:
            frame = self.scene.frame(k)
            yield Step(k, None, partial(_exhausted, self._call_on(function, frame)), partial(read, frame))

    def _class(self, cls: Callable[..., Any], frames: range) -> Iterator[Step]:
        told_activity = "activity" in self.contender.filters
        built: list[Any] = []  # These are instances of the class, and the last one is in use.

        def build(call: Call) -> None:
            built.append(call())

        def move(ids: Any, boxes: Any) -> None:
            if len(ids):
                built[-1].move(ids, boxes)

        def read(frame: Frame, result: Any) -> Reading:
            del built[:-1]  # Freeing the one before is in no frame's time.
            return self._read(frame, result, _counters_of(built[0]))

        if frames.start:  # The later frames need an instance that has seen the first, which is not timed.
            build(self._call_on(cls, self.scene.frame(0)))
            _exhausted(built[-1].pairs)
        for k in frames:
            frame, change = self.scene.frame(k), self.scene.change(k) if k else None
            # `move` is all that a class must offer, so any other change means building it anew.
            if change is None or len(change.inserted.boxes) or (told_activity and len(change.switched)):
                update = partial(build, self._call_on(cls, frame))
            else:
                # The class's counters start from zero in each frame.
                for name in getattr(built[-1], "__dict__", {}).keys() & COUNTERS:
                    setattr(built[-1], name, 0)
                update = partial(move, change.moved.copy(), self._prepared(change.moved_to))
            yield Step(k, update, lambda: _exhausted(built[-1].pairs), partial(read, frame))
