"""Views for the chapter on your own algorithm: what `check` found, and a map of where a method is wrong."""

import textwrap
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from ...boxes import Floats, boxes_overlap
from ...experiments import Report
from ...experiments.checker.check import judge
from ...experiments.checker.examples import Example
from ...experiments.contenders import as_contender, filters_of
from ...views import Box, Boxes, Frames, Pen, Picture, View, draw, picture, style
from ...views.trace import FAULT_COLORS, exact_snap
from ..common.trees import box_around

_VERDICTS = {
    "correct: no pair": (style.PASSIVE, "."),
    "correct: a pair": (style.ACTIVE, "."),
    "allowed: a false positive": (style.TESTED, "."),
    "missed": (FAULT_COLORS["missed"], "X"),
    "invented": (FAULT_COLORS["invented"], "P"),
    "repeated": (FAULT_COLORS["repeated"], "D"),
    "an error, or no list of pairs": (style.CURRENT, "s"),
}
_FIXED_BOX = (0, 0, 4, 3)


def _headline(report: Report) -> str:
    if report.problem in FAULT_COLORS:
        first, second = getattr(report, report.problem)[0]
        return f"{report.name} {report.problem} the pair ({first}, {second})"
    if report.error:
        return f"{report.name} raised {type(report.error).__name__}"
    outcomes = {"": "is right on these boxes", "slow": "is too slow", "malformed": "does not return a list of pairs"}
    return f"{report.name} {outcomes[report.problem]}"


def report_view(report: Report, method: Any = None) -> View:
    """The smallest scene on which `check` saw a method fail, with the pairs that it got wrong.

    Given that `method` too, the boxes of a 2D scene can be dragged, and it is judged anew on them.
    """
    if not isinstance(report, Report):
        raise TypeError(f"expected the report that check returns, not {report!r:.60}")
    if report:
        passed = View(f"{report.name} passed all {report.scenes_run} scenes", height=110)
        passed.ax.set_visible(False)
        return passed.start(lambda: None)

    scene, last = report.scene, report.scene.n_frames - 1
    frames, filters = np.array([scene.frame(k).boxes for k in range(last + 1)]), filters_of(scene.frame(0))
    parameters: dict[str, Any] = {"frame": Frames(last + 1, start=last, interval=900)} if last else {}
    if method is not None and scene.dim == 2 and report.problem != "slow":
        # Earlier frames and filters have a row for each box, so boxes can then be neither added nor deleted.
        least, most = (len(scene), len(scene)) if last or filters else (0, None)
        parameters["boxes"] = Boxes(frames[-1], least=least, most=most, snap=exact_snap(frames))

    @picture("AB", height=470, **parameters)
    def view(p: Pen, boxes: Floats = frames[-1], frame: int = last) -> None:
        played, shown = np.array([*frames[:-1], boxes]), report
        if frame < last:
            shown = Report(report.name)
        elif not np.array_equal(boxes, frames[-1]):
            shown = replace(judge(as_contender(method), Example(played, filters)), case="your boxes")
        boxes, before = played[frame], played[max(frame - 1, 0)]
        p.look_at(np.vstack(list(frames)), 0.2)
        p.caption("The boxes" + ", seen along z" * (scene.dim == 3))
        faults = {kind: getattr(shown, kind) for kind in FAULT_COLORS if len(getattr(shown, kind))}
        p.objects(boxes, marked={(FAULT_COLORS[kind], f"{kind} pair"): pairs for kind, pairs in faults.items()})
        for kind, pairs in faults.items():
            p.links(boxes, pairs[:50], FAULT_COLORS[kind], width=4)
        if last:
            p.boxes(before[(before != boxes).any(axis=1)], "this step", "position a frame earlier", dashed=True)
        # The report gives every digit, since a picture cannot show a gap of one bit.
        p.view.about = "It returns exactly the right pairs." if shown else repr(shown)
        p.panels[1].caption("The report")
        p.panels[1].code([line for text in p.view.about.splitlines() for line in textwrap.wrap(text, 52)])
        p.say(_headline(shown))
        p.count({"scenes tried up to the failure": report.scenes_run})
        p.csv([{"fault": kind, "a": a, "b": b} for kind, pairs in faults.items() for a, b in pairs[:1000]])

    return view


def probe_view(method: Any, x: float = 5.0, y: float = 2.0) -> Picture:
    """Drag one box around another, over a map of the method's verdict at every position. It starts at `x`, `y`."""
    contender = as_contender(method)

    def verdict_on(box: Any) -> str:
        report = judge(contender, Example(np.array([[_FIXED_BOX, box]], float), {}))
        if not report:
            return report.problem if report.problem in FAULT_COLORS else "an error, or no list of pairs"
        if report.false_positives:
            return "allowed: a false positive"
        return "correct: a pair" if boxes_overlap(_FIXED_BOX, box) else "correct: no pair"

    centres = np.array(list(product(range(-10, 19), range(-4, 11)))) / 2
    positions, start = box_around(centres, 1), box_around((x, y), 1)
    verdicts = np.array(list(map(verdict_on, positions)))
    wrong = sum(not verdict.startswith(("correct", "allowed")) for verdict in verdicts)

    @picture(height=540, hint="Drag box 1.", probe=Box(start, resize=False, snap=0.25))
    def view(p: Pen, probe: Floats) -> None:
        """A box that stands still, and a mark for the verdict at each position of a second box."""
        p.look_at([*positions, start], 0.01)
        p.objects([_FIXED_BOX, probe], marked={("second", "box 1, which moves"): [1]}, label="box 0")
        for verdict, (color, marker) in _VERDICTS.items():
            if verdict in verdicts:
                p.dots(centres[verdicts == verdict], color, verdict, marker=marker, size=9)
        p.say(f"{contender.name} is wrong at {wrong} of these {len(centres)} positions of box 1's centre")
        p.count({"centre of box 1": "({:g}, {:g})".format(*draw.centers(probe)[0]), "verdict there": verdict_on(probe)})
        p.csv({"x": centres[:, 0], "y": centres[:, 1], "verdict": verdicts})

    return view
