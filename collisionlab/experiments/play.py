"""The one loop that plays frames, times them and verifies their pairs."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

from ..boxes import Ints
from ..scenes import Change
from .verify import Oracle, PairSet

COUNTERS = ("box_tests", "node_visits", "swaps")
_FEW_PAIRS = 4096  # So many pairs wait as they are, because hashing between two quick frames would slow the second.

Call = Callable[[], Any]
# A meter makes a frame's update and query, and returns the query's result, the whole cost, and that of the update.
Meter = Callable[[Call | None, Call], tuple[Any, float, float | None]]


def stopwatch(update: Call | None, query: Call) -> tuple[Any, float, float | None]:
    if update is None:
        start = perf_counter()
        result = query()
        return result, perf_counter() - start, None
    start = perf_counter()
    update()
    middle = perf_counter()
    result = query()
    return result, perf_counter() - start, middle - start


class Reading(NamedTuple):
    pairs: Ints
    counts: Mapping[str, float] = {}
    algorithm: str = ""  # This is the name in METHODS of what ran.


class Step(NamedTuple):
    """A frame's work. `update`, if the work comes in two parts, and `query` are timed; `read` is not."""

    frame: int
    update: Call | None
    query: Call
    read: Callable[[Any], Reading] = Reading


@dataclass
class Answer:
    frame: int
    cost: float
    update_cost: float | None
    counts: Mapping[str, float]  # They include the number of "pairs".
    algorithm: str
    pairs: Any  # They are None, unless they were to be kept.
    fault: str = ""  # This says why the oracle rejects the pairs.


class Playthrough(NamedTuple):
    answers: list[Answer]
    error: Exception | None  # The frame after the last answer raised this.
    seconds: float  # This is the whole time, with the building and without the verifying.

    @property
    def costs(self) -> list[float]:
        return [answer.cost for answer in self.answers]

    @property
    def failed(self) -> bool:
        return self.error is not None or any(answer.fault for answer in self.answers)

    def checked(self) -> list[Answer]:
        """The answers, for a caller to whom a failure is no result."""
        if self.error:
            raise self.error
        for answer in self.answers:
            if answer.fault:
                raise RuntimeError(f"{answer.algorithm or 'a method'} is wrong in frame {answer.frame}: {answer.fault}")
        return self.answers


def play(
    steps: Iterable[Step],
    oracle: Oracle | None = None,
    *,
    question: Mapping[str, Any] | None = None,
    conservative: bool = False,
    keep: bool = False,
    enough: Callable[[list[Answer]], bool] = lambda answers: False,
    meter: Meter = stopwatch,
) -> Playthrough:
    """Run the steps until they end, one raises, or the answers so far are `enough`. `keep` keeps their pairs."""
    answers: list[Answer] = []
    error, start = None, perf_counter()
    try:
        for frame, update, query, read in steps:
            result, cost, update_cost = meter(update, query)
            pairs, counts, algorithm = read(result)
            # The pairs wait for the oracle. Many pairs wait as a hash, if they only have to equal its answer.
            held: Any = pairs if keep or oracle else None
            if oracle and not (keep or conservative) and len(pairs) > _FEW_PAIRS:
                held = PairSet.of(pairs)
            answers.append(Answer(frame, cost, update_cost, {**counts, "pairs": len(pairs)}, algorithm, held))
            if enough(answers):
                break
    except Exception as caught:  # A user's code has failed, or there are too many pairs.
        _pass_on_interrupt(caught)
        error = caught
    seconds = perf_counter() - start
    if oracle:  # It runs only now, so that it does not empty the processor's caches between two frames.
        for verified, answer in enumerate(answers):
            try:
                _verify(answer, oracle, conservative, question or {})
            except MemoryError as caught:
                return Playthrough(answers[:verified], MemoryError(f"not verified: the oracle met {caught}"), seconds)
            answer.pairs = answer.pairs if keep else None
    return Playthrough(answers, error, seconds)


def _pass_on_interrupt(error: BaseException | None) -> None:
    """Ctrl-C inside a user's compiled function arrives as the cause of a SystemError, and is no fault of theirs."""
    while error is not None:
        if isinstance(error, KeyboardInterrupt):
            raise error
        error = error.__cause__


def _verify(answer: Answer, oracle: Oracle, conservative: bool, question: Mapping[str, Any]) -> None:
    judge = oracle.fault_of_superset if conservative else oracle.fault
    answer.fault = judge(answer.frame, answer.pairs, **question)
    if conservative and not answer.fault:
        surplus = len(answer.pairs) - oracle.answer(answer.frame, **question).size
        answer.counts = {**answer.counts, "false_positives": surplus}


def read_index(index: Any, pairs: Ints) -> Reading:
    stats = index.stats
    return Reading(pairs, {name: getattr(stats, name) for name in COUNTERS}, index.name)


def index_steps(index: Any, changes: Iterable[Change]) -> Iterator[Step]:
    """The later frames of an index that holds frame 0."""

    def update(change: Change) -> None:
        change.apply(index)
        index.update()  # An index only notes its changes, and would otherwise pay for them in pairs().

    index.pairs()  # The first build is in no frame's time.
    for frame, change in enumerate(changes, start=1):
        yield Step(frame, partial(update, change), index.pairs, partial(read_index, index))
