"""The contenders' turns on one scene, as the cells of their rows."""

import math
import tracemalloc
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...scenes import Scene
from ..contenders import Contender
from ..play import Answer, Call, Playthrough
from ..runner import Runner, frames_of
from ..schedule import Timing
from ..user_code import summary
from ..verify import ORACLE, MalformedPairs, Oracle
from .cut_off import GRACE, UNTIMED, Watchdog
from .results import Row

FEW_BOXES = 4  # A call on so few boxes takes a method's fixed cost and hardly more.
_TRACING_SLOWDOWN = 100


class Settings(NamedTuple):
    """The arguments of `measure` that hold for every scene."""

    phases: Sequence[str]
    repeats: int
    sample_seconds: float
    budget: float
    memory: bool
    cut_off: bool

    @property
    def limit(self) -> float:
        """The seconds after which `cut_off` ends a call."""
        return 2 * self.budget + GRACE

    def too_slow(self, row: Row) -> bool:
        return (row.get("seconds") or 0) > self.budget or row["status"] == "cut off"


def _peak_bytes(update: Call | None, query: Call) -> tuple[Any, float, None]:
    """A meter for `play` whose cost is bytes. It turns tracing on and off, unless the caller is tracing already."""
    with ExitStack() as stack:
        if not tracemalloc.is_tracing():
            stack.callback(tracemalloc.stop)
            tracemalloc.start()
        tracemalloc.reset_peak()
        before = tracemalloc.get_traced_memory()[0]
        if update:
            update()
        return query(), tracemalloc.get_traced_memory()[1] - before, None


def _failure(error: Exception) -> Row:
    if isinstance(error, MalformedPairs):
        return {"status": "wrong", "detail": str(error)}
    return {"status": "unsupported" if isinstance(error, NotImplementedError) else "error", "detail": summary(error)}


class Trials:
    """Contenders on a scene. With `cut_off`, a call that hangs ends the process, so this must run in one of its own."""

    def __init__(self, scene: Scene, contenders: Sequence[Contender], settings: Settings) -> None:
        self._runners = [Runner(contender, scene) for contender in contenders]
        self._settings, self._oracle = settings, Oracle(scene)
        few = scene.boxes[:FEW_BOXES]
        self._few = Scene.from_frames([few, np.roll(few, 1, axis=0)])
        self._timings: dict[tuple[int, str], tuple[Timing, float]] = {}

    def __call__(self, which: int, phase: str) -> dict[int, Row]:
        """One turn of contender number `which`: by frame, the cells of the frames that it got to."""
        runner, settings = self._runners[which], self._settings
        if (which, phase) not in self._timings:
            play = partial(self._play, runner, phase, 1, oracle=self._oracle, enough=self._is_over_budget)
            timing = Timing(play, settings.sample_seconds, warm=runner.warms_itself)
            self._timings[which, phase] = timing, self._fixed_cost(runner.contender, phase)
        timing, fixed_cost = self._timings[which, phase]
        answers, error, _ = timing.turn()
        rows = {answer.frame: self._row(answer) | {"fixed_seconds": fixed_cost} for answer in answers}
        if error:
            rows[frames_of(runner.scene, phase).start + len(answers)] = _failure(error)
        elif settings.memory:  # It takes a play of its own, because tracing slows every allocation.
            traced = self._play(
                runner, phase, _TRACING_SLOWDOWN, meter=_peak_bytes, enough=lambda done: len(done) == len(rows)
            )
            for answer in traced.answers:
                rows[answer.frame]["peak_bytes"] = int(answer.cost)
        return rows

    def _fixed_cost(self, contender: Contender, phase: str) -> float:
        """The time on a few boxes. It also pays for imports and compiling, where even a slow method is quick."""
        play = partial(self._play, Runner(contender, self._few), phase, UNTIMED)
        return min(Timing(play, self._settings.sample_seconds / 4).turn().costs, default=math.nan)

    def _is_over_budget(self, answers: list[Answer]) -> bool:
        return answers[-1].cost > self._settings.budget

    def _play(self, runner: Runner, phase: str, allowance: float, **how: Any) -> Playthrough:
        """Play a phase. With `cut_off`, each call may take `allowance` times the limit."""
        if not self._settings.cut_off:
            return runner.play(phase, **how)
        # The loop alone holds the steps, so the watchdog is off once it leaves them, before the oracle starts.
        return runner.play(Watchdog(runner.steps(phase), allowance * self._settings.limit), **how)

    def _row(self, answer: Answer) -> Row:
        row = {**answer.counts, "seconds": answer.cost, "algorithm": answer.algorithm}
        if answer.update_cost is not None:
            row |= {"update_seconds": answer.update_cost, "query_seconds": answer.cost - answer.update_cost}
        if answer.fault:
            return row | {"status": "wrong", "detail": answer.fault}
        return row | {"verified": ORACLE, "status": "over budget" if self._is_over_budget([answer]) else "ok"}
