"""Views of "Time": a swinging bat, two shortcuts that miss the ball, and conservative advancement, which cannot."""

import math
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from ...boxes import Floats
from ...narrow import Circle, Convex, Shape, distance, intersects
from ...narrow.separation import closest_points
from ...narrow.time_of_impact import time_of_impact
from ...narrow.turning.turning_impact import Spin, advancement_log, moved, reach
from ...views import Pen, Point, Slider, Steps, View, draw, picture, style
from ..common.charts import line_chart
from .bullet_views import pose_of

_ZERO = np.zeros(2)
_TIMES = np.linspace(0, 1, 61)  # at which curves are drawn


def _draw_swing(p: Pen, bat: Shape, spin: Spin, ball: Shape) -> None:
    """The ball, and the circle that the bat cannot leave."""
    p.circles(spin.pivot, reach(bat, spin.pivot), style.MUTED, "reach of the bat", fill=0, width=1, dashed=True)
    p.shapes(ball, style.PASSIVE, "ball", fill=0.9)


def shortcuts_view(bat: Shape, ball: Shape, degrees: int = 150, samples: int = 5) -> View:
    """A swing about the origin, tested at a few moments, and as a straight motion of the bat's middle."""
    room = [reach(bat, _ZERO) * np.array([-1, -0.15, 1, 1]), ball.box]

    @picture(
        "AB",
        height=400,
        hint="Drag the ball.",
        count=Slider("moments tested", samples, 2, 40),
        swing=Slider("swing (degrees)", degrees, 10, 180, 5),
        target=pose_of(ball, on="AB"),
    )
    def view(p: Pen, count: int, swing: int, target: Shape) -> None:
        """A fan of bats with a ball between two of them, and a bat that slides past below the ball."""
        spin, right = Spin(_ZERO, math.radians(swing)), p.panels[1]
        poses = [moved(bat, _ZERO, spin, t) for t in np.linspace(0, 1, max(count, 2))]
        caught = [pose for pose in poses if intersects(pose, target)]
        p.shapes(poses, style.ACTIVE, "bat as it is tested")
        p.shapes(caught, style.TOUCHING, "bat that touches the ball", fill=0.8)
        start, end = draw.centers([bat.box, poses[-1].box])
        straight = time_of_impact(bat, target, end - start)
        right.shapes([bat, bat.placed(end - start)])
        right.arrows([start, end], style.ACTIVE, width=1.5)
        if straight:
            right.shapes(bat.placed(straight.t * (end - start)), style.TOUCHING, fill=0.8)
        for panel, caption in zip(p.panels, ("Testing a few moments", "Moving straight, without turning"), strict=True):
            panel.caption(caption)
            panel.look_at(room)
            _draw_swing(panel, bat, spin, target)
        answers = [bool(each) for each in (time_of_impact(bat, target, _ZERO, spin_a=spin), caught, straight)]
        p.count(
            dict(zip(("the real swing hits", "a tested moment hits", "the straight move hits"), answers, strict=True))
        )
        verdict = ("both shortcuts are wrong", "one shortcut is wrong", "both shortcuts are right")
        p.say(f"The bat {'hits' if answers[0] else 'misses'} the ball, and {verdict[answers[1:].count(answers[0])]}")

    return view


def _true_gaps(bat: Shape, ball: Shape, spin: Spin) -> list[tuple[float, float]]:
    return [(t, distance(moved(bat, _ZERO, spin, t), ball)) for t in _TIMES]


def swing_view(bat: Convex, ball: Circle, degrees: int = 150) -> View:
    """The rounds of conservative advancement, from its log. `scene` is the bat, the ball and the spin."""
    if not (isinstance(bat, Convex) and isinstance(ball, Circle) and len(bat.points) <= 2 and bat.dim == ball.dim == 2):
        raise ValueError("this view needs a 2D capsule, Convex([start, end], radius), and a Circle")
    arm = reach(bat, _ZERO) or 1.0

    @picture(
        "AB",
        charts="B",
        hint="Drag the ball, or the ringed pivot.",
        swing=Slider("swing (degrees)", degrees, -360, 360, 5),
        rounds=Steps("round", start=0, interval=900),
        target=pose_of(ball),
        pivot=Point(_ZERO),
    )
    def view(p: Pen, swing: int, rounds: Steps, target: Circle, pivot: Floats) -> None:
        """A bat at each round of its advance on a ball, and a chart of their gap against time."""
        spin, chart = Spin(pivot, math.radians(swing)), p.panels[1]
        impact, log = advancement_log(bat, target, _ZERO, spin)
        p.view.scene = bat, target, spin
        p.look_at([arm * np.array([-1, -1, 1, 1]), ball.box], margin=0.1)
        _draw_swing(p, bat, spin, target)
        chart.chart("time (share of the swing)", "gap", xlim=(-0.02, 1.02), ylim=(-0.14 * arm, 1.15 * arm))
        chart.curve(p.keep(_true_gaps, bat, target, spin), style.MUTED, "true gap")
        if not len(log):
            p.shapes(rounds.choose([bat]), style.TOUCHING if impact else style.ACTIVE)
            reason = "overlap before the swing begins" if impact else "stay far apart: a miss"
            return p.say(f"No round is needed, because the bat and the ball {reason}")
        t, gap, closing, acceleration, safe = rounds.choose(log)
        until, pose, hits = min(t + safe, 1.0), moved(bat, _ZERO, spin, t), impact and rounds.at_end
        h = (until - t) * _TIMES
        p.shapes([moved(bat, _ZERO, spin, past) for past in log[: rounds.step, 0][-20:]], fill=0.08, width=0.5)
        p.shapes(moved(bat, _ZERO, spin, until), style.NODE, "bat after the safe step", fill=0.15, dashed=True)
        p.shapes(pose, style.TOUCHING if hits else style.ACTIVE, fill=0.6)
        p.segments(closest_points(pose, target)[1:], style.QUERY, "gap now", width=3)
        chart.curve(
            np.column_stack([t + h, gap - closing * h - acceleration * h**2 / 2]), style.TESTED, "worst case", width=3
        )
        chart.segments((t, 0, until, 0), style.NODE, "safe step", width=6)
        chart.segments((t, 0, t, gap), style.QUERY, width=3)
        chart.dots(log[: rounds.step + 1, :2], style.ACTIVE)
        if hits:
            p.say(f"The gap is closed: a hit after {t:.1%} of the swing")
        elif rounds.at_end:
            p.say("Nothing can touch before the swing ends: a miss")
        else:
            p.say(f"Round {rounds.step}: nothing can touch before {until:.1%} of the swing")
        p.count({"time (share of the swing)": t, "gap now": gap, "safe step": safe, "number of rounds": len(log)})
        p.csv(lambda: pd.DataFrame(log, columns=["time", "gap", "closing speed", "acceleration", "safe step"]))

    return view


def near_miss_table(
    bat: Convex, gaps: Iterable[float], radians: float, simple: Callable[[Shape, Shape, float], tuple[object, int]]
) -> pd.DataFrame:
    """The rounds for a ball that the bat's tip misses by each gap, in the middle of a swing about the origin.

    `simple(bat, ball, radians)` gives a time and its number of rounds.
    """
    tip = bat.points[np.hypot(*bat.points.T).argmax()]
    arm, rows = math.hypot(*tip), {}
    for gap in gaps:
        ball = Circle(tip * (1.05 + (bat.radius + gap) / arm), 0.05 * arm).placed(_ZERO, radians / 2)
        rows[gap] = simple(bat, ball, radians)[1], len(advancement_log(bat, ball, _ZERO, Spin(_ZERO, radians))[1])
    rules = ["steps from the top speed", "steps from the closing speed and the acceleration"]
    return pd.DataFrame(rows, index=rules).T.rename_axis("gap by which the bat misses the ball")


def near_miss_plot(table: pd.DataFrame) -> style.Plot:
    """The rounds of both rules against the closeness of the miss, from `near_miss_table`."""
    simple, ours = table.loc[table.index.min()]
    title = f"The nearest miss takes {simple:,} rounds by the top speed, and {ours:,} in the library"
    return line_chart(title, {"rounds": table}, xscale="log", yscale="log")
