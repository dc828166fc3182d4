"""`trace_view`: a reader's own pair finder, stepped line by line on boxes that can be dragged."""

import contextlib
import math
import textwrap
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..boxes import Floats, as_boxes, boxes_overlap
from ..experiments.checker.check import pair_faults
from ..experiments.contenders import has_settings, name_of
from ..experiments.user_code import summary
from ..experiments.verify import MalformedPairs, as_pairs
from ..scenes import Scene
from . import style
from .parameters import Boxes, Steps
from .pen import Pen
from .pictures import Picture, picture
from .trace_steps import Trace, TraceStep, run_traced, takes_array
from .watch import SIDES, Comparison

MAX_BOXES = 300
FAULT_COLORS = {"missed": style.QUERY, "invented": style.STRADDLER, "repeated": style.CURRENT}
_COLUMNS, _NOTE_LINES = 64, 6  # the room for text
_UNSEEN = "Comparisons of converted coordinates, as after astype or in compiled code, are not shown."


def exact_snap(boxes: Floats) -> float:
    """A step for dragging that is coarse and a power of two, so that a drag can make two boxes just touch."""
    extent = np.ptp(boxes.reshape(-1, 2), axis=0).max() if boxes.size else 0
    return 2.0 ** math.floor(math.log2((extent or 1) / 16))


def counted(count: int, noun: str) -> str:
    """Such as "1 pair" or "2,000 pairs"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _named(operand: Any) -> str:
    """Such as "box 3's xmin (4.5)". The result of arithmetic is just its number."""
    number = repr(getattr(operand, "value", operand)).removesuffix(".0")
    if getattr(operand, "side", None) is None:
        return number
    return f"box {min(operand.boxes)}'s {SIDES[operand.side]} ({number})"


def _in_words(comparison: Comparison) -> str:
    return f"{_named(comparison.left)} {comparison.symbol} {_named(comparison.right)} is {comparison.result}"


def _edges(boxes: Floats, comparisons: list[Comparison]) -> Iterator[Floats]:
    """The sides of boxes that these comparisons read, as segments."""
    for left, _, right, _ in comparisons:
        for operand in (left, right):
            if getattr(operand, "side", None) is not None:
                edge = boxes[min(operand.boxes)].copy()
                edge[operand.side % 2 :: 2] = operand.value
                yield edge


def _line_of(step: TraceStep) -> str:
    return f"line {step.lines[0][1]}" if step.lines else "the call itself"


def _variables(step: TraceStep) -> str:
    """Short values come first, since they are the indices of the loops."""
    texts = (f"{name} = {text}".replace(" ", "\N{NO-BREAK SPACE}") for name, text in step.variables.items())
    return ",  ".join(sorted(texts, key=len))


def _draw_code(p: Pen, source: dict[tuple[str, int], str], step: TraceStep | None) -> None:
    """The listing, with the step's line filled and the lines that called it framed."""
    rows, rows_of = list[str](), {}
    margin = min((len(text) - len(text.lstrip()) for text in source.values() if text), default=0)
    for line, text in source.items():
        indent = " " * (len(text) - len(text.lstrip()) - margin + 9)
        wrapped = textwrap.wrap(f"{line[1]:>3}  {text[margin:]}", _COLUMNS, subsequent_indent=indent[: _COLUMNS // 2])
        rows_of[line] = range(len(rows), len(rows) + len(wrapped))
        rows += wrapped
    spans = [rows_of[line] for line in step.lines] if step else []
    p.code(rows, spans[0].start if spans else None)
    for depth, span in enumerate(spans):
        top = span.start + (depth == 0)  # `code` has filled the step's first row.
        p.boxes([-1, top - 0.5, 2, span.stop - 0.5], style.TESTED, fill=0 if depth else 0.35, width=min(depth, 1))


def _draw_notes(p: Pen, notes: list[str]) -> None:
    lines = [line for note in notes for line in textwrap.wrap(note, _COLUMNS)]
    if len(lines) > _NOTE_LINES:
        lines[_NOTE_LINES - 1 :] = [textwrap.shorten(lines[_NOTE_LINES - 1], _COLUMNS - 4, placeholder="") + " ..."]
    p.limits((-0.02, 1), (_NOTE_LINES - 0.3, -0.7))
    p.labels([(0, row) for row in range(len(lines))], lines, align="left", size=10, mono=True)


def _draw_step(p: Pen, boxes: Floats, step: TraceStep) -> list[str]:
    """Draw what one line compares, and return the notes on it."""
    pairs, line = list(step.pairs), _line_of(step).capitalize()
    p.links(boxes, pairs, "this step", "compared in this step", dashed=bool(step.sort))
    if step.sort:
        p.say(f"{line} calls {step.sort}, which makes {counted(step.pairs.total(), 'comparison')}")
    elif len(pairs) > 1:
        p.say(f"{line} compares {len(pairs):,} pairs of boxes at once")
    else:
        p.say(f"{line} compares box {pairs[0][0]} with box {pairs[0][1]}")
        p.boxes(boxes[list(pairs[0])], "tested", "", fill=0.5)
        p.segments(list(_edges(boxes, step.comparisons[-4:])), "this step", "", width=4)
        touch = "touch" if boxes_overlap(*boxes[list(pairs[0])]) else "do not touch"
        return [*(map(_in_words, step.comparisons[-4:]) if step.comparisons else [f"They {touch}."]), _variables(step)]
    return [_variables(step)]


def _last_comparison(trace: Trace, pair: tuple[int, ...]) -> tuple[str, TraceStep | None]:
    for number, step in reversed(list(enumerate(trace.steps, 1))):
        if not step.sort and pair in step.pairs:
            return f"last compared in step {number}, at {_line_of(step)}", step
    return "never compared", None


def _draw_result(p: Pen, boxes: Floats, trace: Trace, name: str) -> tuple[list[str], TraceStep | None]:
    """Draw how the run ended. Returns the notes on it, and the step whose line is most likely at fault."""
    if trace.was_stopped and trace.last:
        p.say(f"{name} does not finish, and was stopped at {_line_of(trace.last)}")
        advice = f"It ran {trace.limit:,} lines and comparisons. Look for a loop that never ends."
        return [advice, _variables(trace.last)], trace.last
    if trace.error and trace.last:
        p.say(f"{name} raised {type(trace.error).__name__} at {_line_of(trace.last)}")
        return [summary(trace.error), _variables(trace.last)], trace.last
    # As for `check`, a function may return its counters beside its pairs.
    result = trace.result[0] if has_settings(trace.result) else trace.result
    with contextlib.suppress(TypeError):
        result = list(map(tuple, result))
    try:
        found = as_pairs(result, len(boxes))
    except MalformedPairs as error:
        p.say(f"{name} does not return a list of pairs (i, j)")
        return [f"It returned {result!r:.100}.", "Is a return missing?" if result is None else str(error)], None

    expected = np.argwhere(np.triu(boxes_overlap(boxes[:, None], boxes), 1))
    faults = {kind: pairs for kind, pairs in pair_faults(found, expected).items() if len(pairs)}
    p.links(boxes, found[boxes_overlap(boxes[found[:, 0]], boxes[found[:, 1]])], "touching", "pair found", width=3)
    notes, suspects = [], []
    for kind, pairs in faults.items():
        p.links(boxes, pairs, FAULT_COLORS[kind], f"{kind} pair", width=4, dashed=kind == "missed")
        for pair in map(tuple, pairs[:_NOTE_LINES].tolist()):
            when, step = _last_comparison(trace, pair)
            notes.append(f"It {kind} the pair {pair}, which it {when}.")
            suspects += [step] if step else []
    wrong = " and ".join(f"{kind} {counted(len(pairs), 'pair')}" for kind, pairs in faults.items())
    p.say(f"{name} {wrong}" if wrong else f"{name} is right on these boxes: it finds {counted(len(found), 'pair')}")
    p.count({"pairs returned": len(found), "pairs that touch": len(expected)})
    return notes or [f"It returned {result!r:.200}."], suspects[0] if suspects else None


def _count(p: Pen, boxes: Floats, done: list[TraceStep], everything: list[TraceStep]) -> list[tuple[int, ...]]:
    """Write the counters, and return the pairs that have been compared."""
    tests = [set(step.pairs) for step in done if not step.sort]
    compared = set[tuple[int, ...]]().union(*tests)
    p.count({"pairs compared so far": len(compared), "pairs that brute force compares": math.comb(len(boxes), 2)})
    # Several lines in a row may look at one pair, and that is no repeat.
    if repeats := sum(len(pairs - before) for before, pairs in pairwise([set(), *tests])) - len(compared):
        p.count({"times a pair was compared again": repeats})
    if any(step.sort for step in everything):
        p.count({"comparisons for sorting": sum(step.pairs.total() for step in done if step.sort)})
    return sorted(compared)


def trace_view(function: Callable[..., Any], boxes: Scene | ArrayLike, step: int | None = None) -> Picture:
    """Step through a plain Python function that takes 2D boxes and returns the pairs (i, j) that touch.

    Each step is a line of the function that compares boxes. The last step shows what it missed or invented, and the
    view opens there unless `step` is given. The function runs again whenever a box is dragged.
    """
    if not callable(function) or isinstance(function, type):
        raise TypeError(f"trace_view takes a function from boxes to pairs, without calling it, not {function!r:.60}")
    function, name = getattr(function, "py_func", function), name_of(function)  # numba keeps the plain function.
    start = as_boxes(boxes.boxes if isinstance(boxes, Scene) else boxes, 2)
    if len(start) > MAX_BOXES:
        raise ValueError(f"trace_view draws every comparison, so it takes up to {MAX_BOXES} boxes, not {len(start):,}")
    as_array = takes_array(function, start, not isinstance(boxes, list | tuple))

    @picture(
        "AABBB;AABBB;AABBB;AACCC",
        height=660,
        boxes=Boxes(start, least=0, most=MAX_BOXES, snap=exact_snap(start) / (1 if len(start) <= 20 else 8)),
        so_far=Steps(start=step, summary=True),
    )
    def view(p: Pen, boxes: Floats, so_far: Steps) -> Trace:
        scene, code, below = p.panels
        trace = p.keep(run_traced, function, boxes, as_array)
        done = so_far(trace.steps)
        compared = _count(p, boxes, done, trace.steps)
        scene.look_at(boxes, 0.4 if len(boxes) < 3 else 0.1, steady=True)
        scene.objects(boxes)
        scene.links(boxes, compared, "tested", "pair compared", width=1.2 if len(compared) < 200 else 0.3)
        shown = so_far.current[0] if so_far.current else None
        if so_far.at_end:
            notes, shown = _draw_result(scene, boxes, trace, name)
            if trace.is_plain or trace.hides_work or (trace.has_converted and not compared):
                notes.append(_UNSEEN)
            notes += [f"It printed: {trace.printed[:400]}"] if trace.printed else []
        elif shown:
            notes = _draw_step(scene, boxes, shown)
        else:
            p.say(f"{name} is about to run")
            notes = ["Each step is a line of the code that compares boxes."]
        _draw_code(code, p.keep(trace.source), shown)
        _draw_notes(below, notes)
        scene.caption("The boxes")
        code.caption(f"The code of {name}")
        below.caption("The result" if so_far.at_end else "This step")
        lines = [f"The line is: {trace.source()[line].strip()}" for line in (shown.lines[:1] if shown else [])]
        p.view.about = " ".join(" ".join([*lines, *notes]).split())
        p.csv(
            lambda: pd.DataFrame(
                [(k, _line_of(each), *pair) for k, each in enumerate(done, 1) for pair in each.pairs],
                columns=["step", "line", "box", "other box"],
            )
        )
        return trace

    return view
