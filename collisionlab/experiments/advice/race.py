"""Verified frame times of contenders on one scene, within a limit of time."""

import math
from collections.abc import Callable, Collection
from time import perf_counter

import numpy as np
from numba.core.event import TimingListener

from ...scenes import Scene
from ..contenders import Contender
from ..play import Answer, Playthrough
from ..runner import Runner
from ..schedule import Timing, take_turns, within_noise
from ..timing.results import one_line
from ..user_code import summary
from ..verify import Oracle
from .scene_statistics import thinned

_SMALLEST_SAMPLE, _GROWTH = 200, 4  # The samples of a scene start at so many boxes, and grow by this factor.
_SAMPLE_SECONDS = 0.003  # The search takes some hundred turns, so each is short.


class Clock(TimingListener):
    """Call it for the seconds spent, other than on compiling. It passes each reading on to `tell`."""

    def __init__(self, tell: Callable[[float], object]) -> None:
        super().__init__()
        self._start, self._tell = perf_counter(), tell

    def __call__(self) -> float:
        seconds = perf_counter() - self._start - (self.duration if self.done else 0.0)
        self._tell(seconds)
        return seconds


def one_turn(contender: Contender, scene: Scene) -> Playthrough:
    """A single warm play, unverified, which tells roughly what the scene costs."""
    runner = Runner(contender, scene)
    return Timing(lambda: runner.play("frame"), 0.0, warm=runner.warms_itself).turn()


class Entry(Timing):
    """A contender's turns. The first ends once its frames have taken `seconds`, and the others at that frame."""

    def __init__(self, contender: Contender, oracle: Oracle, seconds: float) -> None:
        runner = Runner(contender, oracle.scene)

        def enough(answers: list[Answer]) -> bool:
            if self.turns:
                return len(answers) == len(self.turns[0].answers)
            return sum(answer.cost for answer in answers) > seconds

        super().__init__(lambda: runner.play("frame", oracle, enough=enough), _SAMPLE_SECONDS, warm=runner.warms_itself)
        self.contender, self._frame_numbers = contender, oracle.scene.frame_numbers
        self.too_slow = ""  # This says why it was given no turn.

    @property
    def ok(self) -> bool:
        return super().ok and not self.too_slow

    @property
    def verdict(self) -> tuple[str, str]:
        """The status, and its cause."""
        if self.too_slow:
            return "too slow", self.too_slow
        answers, error, _ = self.turns[-1]
        for answer in answers:
            if answer.fault:
                return "wrong", f"in frame {self._frame_numbers[answer.frame]}, {answer.fault}"
        return ("error", one_line(summary(error))) if error else ("ok", "")

    @property
    def cost(self) -> float:
        """The seconds that one more turn will take."""
        return self.turns[-1].seconds + _SAMPLE_SECONDS if self.ok else 0.0

    @property
    def median(self) -> float:
        return float(np.median(self.seconds))

    @property
    def worst(self) -> float:
        return float(self.seconds.max())

    def count(self, name: str) -> float:
        """A counter's mean over the frames, or NaN if the contender does not keep it."""
        return float(np.mean([answer.counts.get(name, math.nan) for answer in self.turns[0].answers]))

    def over(self, other: "Entry") -> float:
        """This median over the other's, on the frames that both have played."""
        ours, theirs = np.median(list(zip(self.seconds, other.seconds, strict=False)), axis=0)
        return float(ours / theirs)

    def ties_with(self, other: "Entry") -> bool:
        return bool(within_noise(self.over(other), self.noise, other.noise))


class Race:
    """`time_limit` is the longest, in seconds, that building an index and one frame may be expected to take.

    A play ends early once its frames have taken half as long.
    """

    def __init__(self, scene: Scene, clock: Clock, time_limit: float) -> None:
        self.scene, self.clock, self.time_limit = scene, clock, time_limit
        self._oracle = Oracle(scene)
        self._entries: list[Entry] = []
        self._samples: list[Scene] = []  # The smallest comes first, and each is drawn from the next larger one.
        count = scene.n_objects
        while count > _SMALLEST_SAMPLE:
            count //= _GROWTH
            self._samples.insert(0, thinned(self._samples[0] if self._samples else scene, count))

    def new_entry(self, contender: Contender, scene: Scene | None = None) -> Entry:
        """An entry that has had no turn yet, on the race's scene or on another."""
        return Entry(contender, self._oracle if scene is None else Oracle(scene), self.time_limit / 2)

    def known(self, contender: Contender) -> Entry | None:
        return next((entry for entry in self._entries if entry.contender == contender), None)

    def enter(self, contender: Contender, allowance: float = 1.0) -> Entry:
        """The contender's record, after a first turn if it is new. It gets `allowance` times the time limit."""
        if entry := self.known(contender):
            return entry
        entry = self.new_entry(contender)
        entry.too_slow = self._too_slow(contender, allowance * self.time_limit)
        self._entries.append(entry)
        take_turns([entry], 1)
        return entry

    def repeat(self, entries: Collection[Entry], rounds: int, until: float) -> None:
        """Take turns for as many of the rounds as end before the clock reads `until`."""
        take_turns(entries, rounds, lambda: self.clock() + sum(entry.cost for entry in entries) <= until)

    def _too_slow(self, contender: Contender, limit: float) -> str:
        """A running kernel cannot be stopped, so ever larger samples tell whether to start it at all."""
        previous = math.inf
        for sample in self._samples:
            seconds = one_turn(contender, sample).seconds
            if seconds * _GROWTH**2 > limit > seconds * _GROWTH:  # The verdict is close, and it may be a hiccup.
                seconds = min(seconds, one_turn(contender, sample).seconds)
            growth = min(max(seconds / previous, _GROWTH), _GROWTH**2)  # It lies between linear and quadratic.
            if seconds * growth > limit:
                return f"it took {seconds:.2g} s on a sample of only {len(sample):,} boxes, so it needs a larger budget"
            previous = seconds
        return ""
