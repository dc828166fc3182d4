"""An exercise: the reader writes a function, and sees the smallest case that it gets wrong."""

import copy
import inspect
import math
import textwrap
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from random import Random
from typing import Any, NamedTuple

import ipywidgets as widgets
from IPython.display import Markdown

from ..experiments.contenders import name_of
from ..experiments.user_code import summary, users_line
from . import style
from .live import Live, Still
from .pen import Pen
from .view import View
from .watch import Watch

RANDOM_CASES = 200
TOLERANCE = 1e-6  # for an answer that is a float; the cases are a few units wide
MAX_LINES = 1_000_000  # that a function may run on one small case
_MAX_LINKS = 600
_HEADLINES = {
    "": "passes",
    "unwritten": "is not written yet",
    "wrong": "gives a wrong answer",
    "crash": "stops with an error",
    "endless": "does not finish",
    "kind": "returns the wrong kind of value",
    "changed": "changes its input",
    "wasteful": "is right on small cases, but does too much work on a large one",
    "uncounted": "is right on small cases, but its work cannot be counted",
}
_UNCOUNTED = (
    "The check counts comparisons of the very numbers that it passes in, so do not convert them. "
    "Write np.array(boxes) in place of np.array(boxes, float), and leave out .astype(...), float(...) and int(...). "
    "Compiled code, such as cl.find_pairs, cannot be counted either."
)

Arguments = tuple[Any, ...]


class Workload(NamedTuple):
    """A large case, the lines and comparisons that are allowed on it, and what to tell a reader who needs more."""

    arguments: Arguments
    limit: int
    advice: str


@dataclass(frozen=True)
class Finding:
    """What a function did on one case. `problem` is "" or another key of `_HEADLINES`."""

    case: str
    arguments: Arguments
    expected: Any
    problem: str = ""
    got: Any = None
    detail: str = ""
    printed: str = ""
    watch: Watch | None = None  # of the run on the workload


def _short(value: Any, width: int = 400) -> str:
    return textwrap.shorten(f"{value:.7g}" if isinstance(value, float) else repr(value), width, placeholder=" ...")


def difference(got: Any, expected: Any, *_: Any) -> str | None:
    """None if two answers agree, and else whatever is to be said beyond showing both."""
    if isinstance(got, float) and isinstance(expected, float):
        return None if math.isclose(got, expected, rel_tol=TOLERANCE, abs_tol=TOLERANCE) else ""
    if got == expected:
        return None
    if not isinstance(got, list):
        return ""
    faults = {
        "Missing from your answer": [item for item in expected if item not in got],
        "In your answer by mistake": sorted(set(got) - set(expected)),
        "In your answer more than once": [item for item, times in Counter(got).items() if times > 1],
    }
    return " ".join(f"{kind}: {_short(items, 80).strip('[]')}." for kind, items in faults.items() if items)


class Verdict(Live):
    """What `check` returns. It is true only if the function passed, and `text` says why in words.

    It shows a picture, and below it the call in a form that can be copied. `trace` steps through a pair finder.
    """

    def __init__(
        self, passed: bool, view: View, rows: Mapping[str, str], trace: Callable[[], View] | None = None
    ) -> None:
        self.passed, self.view, self.trace = passed, view, trace
        rows = {name: text for name, text in rows.items() if text}
        self.text = "\n".join([view.text, *(f"{name}: {text}" for name, text in rows.items())])
        self._table = "".join(
            '<div style="display: flex; gap: 8px; line-height: 1.5; font-size: 14px; padding: 0 6px">'
            f'<b style="flex: 0 0 6em">{name}</b><span style="white-space: pre-wrap; min-width: 0;'
            f'{" font-family: monospace" * (name != "Problem")}">{style.plain_html(text)}</span></div>'
            for name, text in rows.items()
        )
        super().__init__([view, widgets.HTML(self._table)])
        if trace:
            button = widgets.Button(description="Step through your code", layout={"width": "22em"})
            button.on_click(lambda _: setattr(self, "children", (*self.children[:2], trace())))
            self.children += (button,)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.text

    def still(self) -> Still:
        return self.view.still()._replace(html=self._table)


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """Arguments are plain numbers, tuples and lists, so that a failing call can be pasted into a cell."""

    worked: Callable[..., Any]  # the worked answer, which may need `imports`
    why: str
    imports: str = ""
    truth: Callable[..., Any] | None = None  # what gives the expected answer, if not `worked`
    read: Callable[..., Any]  # (answer, *arguments) -> its standard form; or a TypeError that says what is wanted
    fault: Callable[..., str | None] = difference  # (got, expected, *arguments)
    picture: Callable[..., None]  # (pen, answer, *arguments)
    legend: Mapping[str, style.Key] | None = None  # for a picture that takes matplotlib axes in place of a pen
    cases: Mapping[str, Arguments]  # the first is the example
    random: Callable[[Random], Arguments]
    shortest: float = 0  # a failing case is shrunk by dropping items of its lists, down to this length
    workload: Workload | None = None
    trace: Callable[..., View] | None = None  # (function, *arguments) -> a view that steps through the function

    def _expect(self, case: str, arguments: Arguments) -> Finding:
        return Finding(case, arguments, self.read((self.truth or self.worked)(*arguments), *arguments))

    @cached_property
    def _small_cases(self) -> list[Finding]:
        """The named cases, and then the random ones from small to large."""
        rng = Random(0)
        randoms = sorted((self.random(rng) for _ in range(RANDOM_CASES)), key=lambda arguments: len(repr(arguments)))
        named = [self._expect(case, arguments) for case, arguments in self.cases.items()]
        return named + [self._expect("one drawn at random", arguments) for arguments in randoms]

    def _try(self, finding: Finding, watch: Watch, given: Arguments) -> Finding:
        """Run the watched function on `given`, which is a copy of the case's arguments."""
        arguments = finding.arguments
        watch.run(*given)
        finding = replace(finding, printed=watch.printed)
        if watch.was_stopped:
            detail = f"It was stopped after running {watch.limit:,} lines. Look for a loop that never ends."
            return replace(finding, problem="endless", detail=detail)
        if error := watch.error:
            if isinstance(error, NotImplementedError) and arguments is self._small_cases[0].arguments:
                return replace(finding, problem="unwritten")
            return replace(finding, problem="crash", detail=f"{summary(error)}\n{users_line(error)}".strip())
        if repr(given) != repr(arguments):
            detail = f"After the call, the input is {_short(given)[1:-1].rstrip(',')}. Work on a copy."
            return replace(finding, problem="changed", detail=detail)
        try:
            got = self.read(watch.result, *arguments)
        except TypeError as wanted:
            detail = f"It should return {wanted}." + " Is a return missing?" * (watch.result is None)
            return replace(finding, problem="kind", got=watch.result, detail=detail)
        fault = self.fault(got, finding.expected, *arguments)
        return replace(finding, problem="" if fault is None else "wrong", got=got, detail=fault or "")

    def _try_plain(self, function: Callable[..., Any], finding: Finding) -> Finding:
        return self._try(finding, Watch(function, MAX_LINES), copy.deepcopy(finding.arguments))

    def _shrink(self, function: Callable[..., Any], finding: Finding) -> Finding:
        """A smaller case loses the name of the case that it came from, since that may no longer describe it."""
        arguments = finding.arguments
        for k, items in enumerate(arguments):
            for drop in range(len(items)) if isinstance(items, list) and len(items) > self.shortest else ():
                fewer = (*arguments[:k], items[:drop] + items[drop + 1 :], *arguments[k + 1 :])
                smaller = self._try_plain(function, self._expect("the smallest that was found to fail", fewer))
                if smaller.problem == finding.problem:
                    return self._shrink(function, smaller)
        return finding

    def _count_work(self, function: Callable[..., Any], workload: Workload) -> Finding:
        case, watch = self._expect("a large scene", workload.arguments), Watch(function, workload.limit)
        finding = replace(self._try(case, watch, watch.watched(workload.arguments)), watch=watch)
        if watch.was_stopped:
            return replace(finding, problem="wasteful", detail=workload.advice)
        # An error that plain numbers do not cause comes from code that cannot take the watched ones.
        if watch.hides_work or (watch.error and not self._try_plain(function, case).problem):
            return replace(finding, problem="uncounted", detail=_UNCOUNTED)
        return finding

    def judge(self, function: Callable[..., Any]) -> Finding:
        """The first failure, shrunk. For a function that passes, its run on the workload or else on the example."""
        if not callable(function):
            raise TypeError(f"check takes the function itself, with no brackets after it, not {function!r:.60}")
        for case in self._small_cases:
            finding = self._try_plain(function, case)
            if finding.problem:
                return finding if finding.problem in ("endless", "unwritten") else self._shrink(function, finding)
        if self.workload:
            return self._count_work(function, self.workload)
        return self._try_plain(function, self._small_cases[0])

    def _draw(self, finding: Finding, title: str) -> View:
        problem, watch = finding.problem, finding.watch
        view = View(title, self.legend, panels="AB" if problem == "wrong" else "A", height=400)
        view.counters = {"example" if problem in ("", "unwritten") else "failing case": finding.case}
        if watch and problem != "uncounted":
            work = f"more than {watch.limit:,}" if watch.was_stopped else watch.work
            view.counters = {"lines run plus comparisons made": work, "allowed on this scene": watch.limit}

        def paint() -> None:
            answers = {"The expected answer": finding.expected, "Your answer": finding.got}
            for ax, (caption, answer) in zip(view.axes, answers.items(), strict=False):
                self.picture(Pen(view, ax) if self.legend is None else ax, answer, *finding.arguments)
                style.caption(ax, caption if problem == "wrong" else "")
            if watch:
                sample = list(map(sorted, watch.pairs))[:_MAX_LINKS]
                Pen(view, view.ax).links(watch.boxes, sample, "tested", "some pairs that you compared", width=0.4)

        return view.start(paint)

    def check(self, function: Callable[..., Any]) -> Verdict:
        """Try a function on the edge cases and on random ones, and draw the verdict, which is true for a pass."""
        return self._verdict(function, self.judge(function))

    def _verdict(self, function: Callable[..., Any], finding: Finding) -> Verdict:
        name, problem, rows, trace = name_of(function), finding.problem, {}, None
        title = f"{name} {_HEADLINES[problem]}"
        if not problem:
            title += f" all {len(self._small_cases) + bool(self.workload)} cases"
        if not finding.watch:
            rows["Call"] = f"{name}({', '.join(map(_short, finding.arguments))})"
            rows["Expected"] = _short(finding.expected)
            rows["Returned"] = _short(finding.got) if problem in ("", "wrong", "kind") else ""
            rows["Printed"] = "\n".join(finding.printed.splitlines()[:20])
        if self.trace and problem != "unwritten":
            trace = partial(self.trace, function, *(self._small_cases[0] if finding.watch else finding).arguments)
        return Verdict(not problem, self._draw(finding, title), rows | {"Problem": finding.detail}, trace)

    def answer(self) -> Markdown:
        """The worked answer, folded away. It opens with no kernel."""
        code = "\n\n\n".join(filter(None, [self.imports, inspect.getsource(self.worked)]))
        opener = '<summary style="cursor: pointer">Show a worked answer</summary>'
        return Markdown(f"<details>{opener}\n\n```python\n{code}\n```\n\n{self.why}\n\n</details>")
