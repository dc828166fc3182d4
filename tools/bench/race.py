"""Timing in turns, with every answer compared."""

import statistics
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from collisionlab.boxes import Ints
from collisionlab.experiments.play import Answer, Playthrough, Step, play, stopwatch
from collisionlab.experiments.schedule import Timing, take_turns
from collisionlab.experiments.verify import PairSet

OURS = "collisionlab"
HOPELESS = 3.0  # A peer this many times slower than the best gets only the one turn that tries its settings.

Trial = Callable[[], tuple[list[Ints], float]]  # the pairs of each frame, and the seconds for one frame
Times = dict[str, float]


def timed(call: Callable[[], Any], finish: Callable[[Any], Ints] = np.asarray) -> Trial:
    """`finish` turns the result into pairs, outside the time."""

    def run() -> tuple[list[Ints], float]:
        result, seconds, _ = stopwatch(None, call)
        return [finish(result)], seconds

    return run


def of_two_sets(pairs: Any) -> Ints:
    """Rows (i of one set, j of another) as pairs, so that (i, j) does not pass for (j, i)."""
    return np.add(pairs, [0, 1 << 30])


def played(steps: Iterable[Step]) -> tuple[list[Ints], float]:
    answers = play(steps, keep=True).checked()
    return [answer.pairs for answer in answers], statistics.median(answer.cost for answer in answers)


def _timing(name: str, trial: Trial, expected: list[PairSet]) -> Timing:
    def play_once() -> Playthrough:
        frames, seconds = trial()
        if [PairSet.of(pairs) for pairs in frames] != expected:
            raise RuntimeError(f"{name} and {OURS} disagree on the pairs")
        return Playthrough([Answer(0, seconds, None, {}, name, None)], None, seconds)

    return Timing(play_once)


def _median(timing: Timing) -> float:
    return statistics.median(turn.seconds for turn in timing.turns)


def race(
    ours: Trial, peers: list[tuple[str, Trial]], rounds: int, right: list[PairSet] | None = None
) -> dict[str, float]:
    """Seconds by name. Raises RuntimeError if any run gives other pairs than ours, or ours are not the `right` ones.

    A peer may be listed once for each of its settings, and races with the fastest of them.
    """
    expected = [PairSet.of(pairs) for pairs in ours()[0]]
    if right is not None and expected != right:
        raise RuntimeError(f"{OURS} and the oracle disagree on the pairs")

    best: dict[str, Timing] = {}
    for name, trial in peers:
        with suppress(NotImplementedError):
            timing = _timing(name, trial, expected)
            timing.turn()
            best[name] = min(best.get(name, timing), timing, key=_median)
    fastest = min(map(_median, best.values()), default=0.0)
    finalists = [timing for timing in best.values() if _median(timing) < HOPELESS * fastest]
    for timing in finalists:
        timing.turns.clear()  # Its first turn won among the settings, so it may have been a lucky one.
    best[OURS] = _timing(OURS, ours, expected)
    take_turns([best[OURS], *finalists], rounds)
    return {name: _median(timing) for name, timing in best.items()}
