"""GJK and EPA step by step, in 2D and 3D, from the log of their rounds."""

import math
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...boxes import Floats
from ...narrow import Convex, trace
from ...narrow.contact import contact
from ...views import Steps, View, style
from ..common.convex import draw_convex
from ..common.options import one_of
from .solids import Shapes
from .stage import Stage, on_stage

_SIMPLEX = ("", "point", "segment", "triangle", "tetrahedron")


class Step(NamedTuple):
    """Half a round: it finds a support point, or adds the last one to the simplex or the polytope."""

    logged: trace.Round
    number: int  # of the round in its phase
    finds: bool
    known: Floats  # the corners of GJK's simplex, or of EPA's polytope
    low: float  # the bounds on the distance (GJK) or on the depth (EPA)
    high: float


def steps(a: Convex, b: Convex) -> list[Step]:
    """The steps of both phases. Each phase ends on a step that finds a support point."""
    made = []
    for phase, rounds in groupby(trace.convex_rounds(a, b), lambda each: each.phase):
        low, high, known = 0.0, math.inf, trace.gjk_search(a, b).simplex
        for number, each in enumerate(rounds):
            nearest, farthest = each.corners[:1] @ each.direction, float(each.support @ each.direction)
            if phase == "GJK":
                known, high = each.corners, np.min(-nearest, initial=high)
            else:
                known, low = np.vstack([known, each.corners]), nearest.max(initial=low)
            if len(known):  # GJK's first round has no simplex yet.
                made.append(Step(each, number, False, known, low, high))
            low, high = (max(low, -farthest), high) if phase == "GJK" else (low, min(high, farthest))
            made.append(Step(each, number + 1, True, known, low, high))
            known = np.vstack([known, each.support])
    return made


def _show_known(stage: Stage, corners: Floats, phase: str) -> None:
    if len(corners):
        draw_convex(stage.right.ax, Convex(corners), style.QUERY, stage.camera, 0.2, width=2)
        label = "corner of the simplex" if phase == "GJK" else "corner of the polytope"
        stage.right.dots(stage.flat(*corners), style.QUERY, label)


def _show_step(stage: Stage, step: Step) -> str:
    """Draw half a round, and say what happens in it."""
    logged, side = step.logged, "face" if stage.camera else "edge"
    _show_known(stage, step.known, logged.phase)
    if len(logged.corners):
        nearest = logged.corners[0] @ logged.direction * logged.direction
        stage.right.segments(stage.flat(0 * nearest, nearest), style.QUERY, width=1, dashed=True)
    if step.finds:
        stage.show_support(logged.direction)
    height = logged.support @ logged.direction
    if logged.phase == "EPA":
        draw_convex(stage.right.ax, Convex(logged.corners), style.QUERY, stage.camera, width=4)
        if step.finds:
            return f"the support point beyond that {side} gives a way out of {abs(height):.2f}"
        return (
            f"{'add the point' if step.number else 'start from the simplex'}. The nearest {side} is {step.low:.2f} away"
        )
    if step.finds:
        gap = f"a gap of {-height:.2f}" if height < 0 else "no gap"
        return f"the support point {'toward the origin' if step.number > 1 else 'in a guessed direction'} shows {gap}"
    return f"keep the nearest {_SIMPLEX[len(step.known)]}. The distance is at most {step.high:.2f}"


def _show_answer(stage: Stage, last: Step, with_epa: bool) -> str:
    """Draw the answer, and say it in words."""
    search, found = trace.gjk_search(stage.a, stage.b), contact(stage.a, stage.b)
    radii, apart, phase = stage.a.radius + stage.b.radius, search.distance, last.logged.phase
    _show_known(stage, search.simplex if phase == "GJK" else last.known, phase)
    if apart:
        stage.show_link(search.closest[0], search.closest[1], style.NODE, "closest points", width=3)
    elif not with_epa:
        return f"The {_SIMPLEX[len(search.simplex)]} contains the origin, so the {'cores' if radii else 'shapes'} meet"
    depth = found.depth if found else radii - apart
    if found:
        stage.show_way_out(found)
    answer = f"overlap, {depth:.2f} deep" if found else f"are {-depth:.2f} apart"
    if not radii:
        return f"The bounds have met: the shapes {answer}"
    cores = f"overlap by {depth - radii:.2f}" if depth > radii else f"are {apart:.2f} apart"
    return f"The cores {cores} and the radii add up to {radii:.2f}: the shapes {answer}"


def search_view(
    shapes: Shapes, a: str, b: str, at: ArrayLike, angle: float = 0, *, show: str = "both", step: int | None = None
) -> View:
    """The rounds of "GJK", of "EPA" or of "both", from `step` or else from the end. `at` has 2 or 3 numbers."""
    one_of("value of show", show, ("GJK", "EPA", "both"))

    @on_stage(shapes, a, b, at, angle, Steps(start=step, interval=1400), dim=np.size(at))
    def view(stage: Stage, stepper: Steps) -> None:
        """Two convex shapes, and the search through their Minkowski difference."""
        p = stage.left
        both = p.keep(steps, stage.a, stage.b)
        shown = [each for each in both if show in (each.logged.phase, "both")] or both  # EPA may have nothing to do.
        now = stepper.choose([*shown, shown[-1]])  # One more step shows the answer.
        phase = now.logged.phase
        stage.show_difference()
        if stepper.at_end:
            p.say(_show_answer(stage, now, show != "GJK"))
            now = now._replace(high=now.low)  # The last support point has closed the bounds.
        else:
            p.say(f"{phase}{f', round {now.number}' if now.number else ''}: {_show_step(stage, now)}")
        p.count({"rounds of GJK": sum(each.finds for each in both if each.logged.phase == "GJK")})
        p.count({f"rounds of {phase}": now.number})
        sought = ("distance" if phase == "GJK" else "depth") + " of the cores" * bool(stage.a.radius + stage.b.radius)
        for name, bound in (("lower", now.low), ("upper", now.high)):
            p.count({f"{name} bound on the {sought}": f"{abs(bound):.2f}" if bound < math.inf else "none yet"})

    return view
