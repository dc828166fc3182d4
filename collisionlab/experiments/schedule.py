"""The one way in which anything is timed: warmed up on its scene, replayed until the sample is long, and in turns."""

from collections.abc import Callable, Collection, Sequence
from time import perf_counter
from typing import Any

import numpy as np
from numba.core.event import install_recorder

from ..boxes import Floats
from .play import Playthrough

COMPILING = "numba:compiler_lock"  # numba announces this event whenever it compiles or loads a kernel.
SAMPLE_SECONDS = 0.01
LONG_PLAY_SECONDS = 1.0  # Cold caches add next to nothing to so long a play, so it needs no warm-up.
LEAST_NOISE = 0.05  # Two processes that run the same code differ by this much, however steady each one is.
UNKNOWN_NOISE = 0.25
_ATTEMPTS = 4  # Some code compiles in every call, and that is then part of its time.


def noise_of(times: Sequence[float]) -> float:
    """How well the fastest of some repeats can be repeated: how far the third fastest lies above it, as a share.

    A busy machine only ever adds time, so slower repeats than those say nothing about the method.
    """
    if len(times) < 2:
        return UNKNOWN_NOISE
    fastest = sorted(times)[:3]
    return max(LEAST_NOISE, fastest[-1] / fastest[0] - 1)


def within_noise(ratio: Any, noise: Any, other_noise: Any) -> Any:
    """Whether two times with this ratio tie. It takes numbers or arrays."""
    limit = 1 + np.maximum(noise, other_noise)
    return (1 / limit <= ratio) & (ratio <= limit)


class Timing:
    """The turns of one method on one scene. `play` runs the call, or all the frames, once.

    Give `warm=True` if `play` itself makes an untimed pass over the scene before it starts the clock.
    """

    def __init__(
        self, play: Callable[[], Playthrough], sample_seconds: float = SAMPLE_SECONDS, *, warm: bool = False
    ) -> None:
        self._play, self._sample_seconds, self._warm = play, sample_seconds, warm
        self.turns: list[Playthrough] = []

    def turn(self) -> Playthrough:
        """Take one sample, and return its median play, or the play that failed.

        The very first play is only a warm-up, and a sample during which numba compiled is taken again.
        """
        for _ in range(_ATTEMPTS):
            with install_recorder(COMPILING) as compiling:
                played = self._sample(self._sample_seconds if self._warm else 0.0)
            is_valid = self._warm or played.failed or played.seconds > LONG_PLAY_SECONDS
            self._warm = True
            if is_valid and not compiling.buffer:
                break
        self.turns.append(played)
        return played

    def _sample(self, seconds: float) -> Playthrough:
        plays = [self._play()]
        # The first play may have waited for the oracle's answers, and that wait is no part of the sample.
        end = perf_counter() + seconds - plays[0].seconds
        while not plays[-1].failed and perf_counter() < end:
            plays.append(self._play())
        if plays[-1].failed:
            return plays[-1]
        plays.sort(key=lambda played: sum(played.costs))
        return plays[(len(plays) - 1) // 2]

    @property
    def ok(self) -> bool:
        return not (self.turns and self.turns[-1].failed)

    @property
    def seconds(self) -> Floats:
        """Each frame at its fastest. All turns play the same frames, so any time beyond that is a disturbance."""
        return np.min([played.costs for played in self.turns], axis=0)

    @property
    def noise(self) -> float:
        return noise_of([float(np.median(played.costs)) for played in self.turns])


def take_turns(timings: Collection[Timing], rounds: int, in_time: Callable[[], bool] = lambda: True) -> None:
    """Give each a turn in every round, so that a busy spell of the machine hits all alike. One that fails drops out."""
    for _ in range(rounds):
        if not in_time():
            return
        for timing in timings:
            if timing.ok:
                timing.turn()
