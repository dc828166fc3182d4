"""`check`: is a broad phase of your own right? If not, the smallest scene that shows why."""

import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...arguments import whole_number
from ...boxes import Floats, Ints
from ...scenes import Scene
from ..contenders import Contender, as_contender, filters_of
from ..oracle import true_pairs
from ..runner import Runner
from ..user_code import summary, users_line
from ..verify import MalformedPairs
from .examples import Example, hard_cases, huge_boxes, large_cases, random_example, simplifications

SLOW_SECONDS = 0.25  # A method is slow if three boxes take it this much processor time.
SHRINK_ATTEMPTS = 3_000
FRAMES = 5
HUGE = "a huge box"
_SHOWN = 8


def _no_pairs() -> Ints:
    return np.empty((0, 2), np.int64)


@dataclass(frozen=True, eq=False)
class Report:
    """What `check` found. It is true if the method passed.

    `problem` is "", "missed", "invented", "repeated", "malformed", "exception" or "slow". `scene` is the
    smallest failing scene; `boxes` and the arrays of pairs belong to its last frame, which fails.
    """

    name: str
    scenes_run: int = 0
    problem: str = ""
    case: str = ""  # This is where the failure first showed, before shrinking.
    detail: str = ""
    error: Exception | None = None
    scene: Scene = field(default_factory=lambda: Scene(np.empty((0, 4))))
    expected: Ints = field(default_factory=_no_pairs)
    found: Ints = field(default_factory=_no_pairs)
    missed: Ints = field(default_factory=_no_pairs)
    invented: Ints = field(default_factory=_no_pairs)
    repeated: Ints = field(default_factory=_no_pairs)
    false_positives: int | None = None  # A conservative method that passed had so many in all scenes together.

    @property
    def passed(self) -> bool:
        return not self.problem

    @property
    def boxes(self) -> Floats:
        return self.scene.frame(self.scene.n_frames - 1).boxes

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        if self.passed and self.false_positives is not None:
            surplus = f"{self.false_positives:,} false positives"
            return f"{self.name} passed as conservative: no pair missed in {self.scenes_run} scenes, with {surplus}."
        if self.passed:
            return f"{self.name} passed: exactly the right pairs in all {self.scenes_run} scenes."
        scene = self.scene
        size = f"{len(scene)} box{'' if len(scene) == 1 else 'es'}"
        lines = [f"{self.name} failed on {self.case}: {self.detail}", f"Smallest failing scene, {size}:"]
        for row in range(min(len(scene), _SHOWN)):
            path = (str(tuple(scene.frame(k).boxes[row].tolist())) for k in range(scene.n_frames))
            moves = " -> ".join(box for box, _ in itertools.groupby(path))  # A box at rest is written once.
            lines.append(f"  {row}: {moves}".replace(".0,", ",").replace(".0)", ")"))
        if len(scene) > _SHOWN:
            lines.append("  ... all are in .boxes")
        filters = filters_of(scene.frame(0))
        return "\n".join(lines + [f"  {name}: {values[:_SHOWN].tolist()}" for name, values in filters.items()])


def _listed(pairs: Ints) -> str:
    more = f" and {len(pairs) - _SHOWN} more" if len(pairs) > _SHOWN else ""
    return ", ".join(str(tuple(pair)) for pair in pairs[:_SHOWN].tolist()) + more


def _exception(contender: Contender, scene: Scene, error: Exception) -> str:
    where = users_line(error)
    if not where and (plain := getattr(contender.method, "py_func", None)):
        # Compiled code leaves no frame in a traceback, but the same fault in plain Python does.
        with np.errstate(divide="raise"):
            again = Runner(replace(contender, method=plain), scene).play("scratch").error
        where = users_line(again) if again else f"in {plain.__name__}, from line {plain.__code__.co_firstlineno}"
    return f"raised {summary(error)}" + (f" ({where})" if where else "")


def pair_faults(found: Ints, expected: Ints) -> dict[str, Ints]:
    """The pairs that are missed, invented and repeated in `found`."""
    keys, right = found @ [1 << 32, 1], expected @ [1 << 32, 1]  # Each pair becomes one number.
    distinct, first, times = np.unique(keys, return_index=True, return_counts=True)
    return {
        "missed": expected[~np.isin(right, distinct)],
        "invented": found[first[~np.isin(distinct, right)]],
        "repeated": found[first[times > 1]],
    }


def judge(contender: Contender, example: Example) -> Report:
    """Play an example, and report on its first wrong frame."""
    scene = example.scene()
    runner = Runner(contender, scene)
    answers, error, _ = runner.play(itertools.chain(runner.steps("scratch"), runner.steps("frame")), keep=True)
    surplus = 0
    for k in range(scene.n_frames):
        expected = true_pairs(scene.frame(k), contender.question.get("margin", 0.0))
        facts: dict[str, Any]
        if k < len(answers):
            found = answers[k].pairs
            faults = pair_faults(found, expected)
            if contender.conservative:  # It may add any pair, except that of a box with itself.
                surplus += len(faults["invented"])
                faults["invented"] = faults["invented"][np.equal(*faults["invented"].T)]
            kinds = [kind for kind, pairs in faults.items() if len(pairs)]
            if not kinds:
                continue
            detail = "; ".join(f"{kind} {_listed(faults[kind])}" for kind in kinds)
            facts = {"problem": kinds[0], "detail": detail, "found": found, **faults}
        elif isinstance(error, MalformedPairs):
            facts = {"problem": "malformed", "detail": str(error)}
        else:
            assert error
            facts = {"problem": "exception", "detail": _exception(contender, scene, error), "error": error}
        failing = example._replace(frames=example.frames[: k + 1]).scene()
        return Report(contender.name, scene=failing, expected=expected, **facts)
    return Report(contender.name, false_positives=surplus)


def _is_slow(contender: Contender, example: Example) -> bool:
    start = time.thread_time()  # It is processor time, because a busy machine must not make a right method fail.
    judge(contender, example)
    return time.thread_time() - start > SLOW_SECONDS


def _shrunk(contender: Contender, example: Example, report: Report) -> Report:
    """Simplify a failing example step by step, for as long as it fails in the same way. Returns the last report."""
    candidates, attempts_left = simplifications(example), SHRINK_ATTEMPTS
    while attempts_left > 0 and (candidate := next(candidates, None)):
        # A large scene counts as many attempts, because a fault that needs its size would never shrink.
        attempts_left -= 1 + candidate.frames.shape[1] ** 2 // 2000
        again = judge(contender, candidate)
        if again.problem == report.problem and type(again.error) is type(report.error):
            report, candidates = again, simplifications(candidate)
    return report


def _examples(contender: Contender, dim: int, scenes: int, seed: int) -> Iterator[tuple[str, Example]]:
    yield from hard_cases(dim).items()
    rng = np.random.default_rng(seed)
    frames = FRAMES if isinstance(contender.method, str | type) else 1
    for number in range(scenes):
        yield f"random scene {number} of seed {seed}", random_example(rng, dim, frames)
    yield from large_cases(dim).items()
    for example in huge_boxes(dim):
        yield HUGE, example


def check(method: Any, *, dim: int = 2, scenes: int = 100, seed: int = 0) -> Report:
    """Try a function (boxes -> pairs) or a class with `move` and `pairs` on hard cases and random scenes.

    `method` is anything that `measure` takes as one. `scenes` says how many random scenes to try.
    """
    contender = as_contender(method)
    dim = whole_number("dim", dim, 1, 3)
    examples = _examples(contender, dim, whole_number("scenes", scenes, 0), whole_number("seed", seed, 0))
    surplus = 0
    for count, (case, example) in enumerate(examples, start=1):
        asked = {name: values for name, values in example.filters.items() if name in contender.filters}
        example = example._replace(filters=asked)
        try:
            report = judge(contender, example)
            if not report:
                return replace(_shrunk(contender, example, report), scenes_run=count, case=case)
            surplus += report.false_positives or 0
            if case == HUGE and _is_slow(contender, example):
                detail = "its time grows with the size of a box, as when a grid visits every covered cell"
                return Report(contender.name, count, "slow", case, detail, scene=example.scene())
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(f"{contender.name} was running on {case}")
            raise
    return Report(contender.name, count, false_positives=surplus if contender.conservative else None)
