"""Views of "Time": one break played from event to event and in steps, and two breaks that drift apart."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ...boxes import Floats
from ...views import Choice, Frames, Pen, Point, Slider, View, picture, style
from .billiards import Balls, History, Table, break_shot, drift, play_events, play_steps

_SHOT_SECONDS, _SHOT_FRAMES, _OPENING = 2.0, 120, 30
_DRIFT_SECONDS, _DRIFT_FRAMES = 8.0, 240
_RATES = 30, 60, 120, 240, 480, 960


def _draw_table(p: Pen, table: Table, caption: str) -> None:
    cloth = [0, 0, table.width, table.height]
    p.caption(caption)
    p.look_at(cloth, margin=0.05)
    p.boxes(cloth, style.NODE, fill=0.1, width=2.5)
    p.circles(table.pockets, table.pocket_radius, style.MUTED, fill=1, width=0)


def _draw_balls(p: Pen, game: History, frame: int, color: str, label: str) -> None:
    """The balls that are still in play."""
    rows = np.flatnonzero(np.isfinite(game.positions[frame, :, 0]))
    p.circles(game.positions[frame, rows], game.table.ball_radius, color, label, fill=1, width=0, keys=rows)
    p.dots(game.positions[frame, rows[rows == 0]], style.INK, "cue ball", size=4)


def tables_view(balls: Balls, table: Table) -> View:
    """The same shot played both ways, with the overlap and the cost of each. `scene` is the shot as it is aimed."""
    positions, velocities = np.array(balls, dtype=np.float64)
    if not len(positions):
        raise ValueError("balls needs at least the cue ball")
    # The arrow shows how far the cue ball rolls in this many seconds.
    seconds = 0.35 * table.width / max(np.hypot(*velocities[0]), 3 * table.width)
    first_tip = positions[0] + seconds * velocities[0]

    @picture(
        "AB;CD",
        charts="CD",
        height=600,
        hint="Drag the tip of the arrow to aim the cue ball.",
        rate=Choice("steps per second", _RATES, 120),
        frame=Frames(_SHOT_FRAMES + 1, start=_OPENING, interval=33),
        tip=Point(first_tip, on="AB"),
    )
    def view(p: Pen, rate: int, frame: int, tip: Floats) -> None:
        """Two billiard tables, above two charts against time."""
        p.view.scene = shot = Balls(positions, np.vstack([velocities[0] + (tip - first_tip) / seconds, velocities[1:]]))
        last = _OPENING if frame <= _OPENING else _SHOT_FRAMES  # A drag need not wait for the frames that come later.
        length = {"duration": _SHOT_SECONDS * last / _SHOT_FRAMES, "frames": last + 1}
        left, right, overlap, cost = p.panels
        overlap.caption("Deepest overlap of two balls so far")
        overlap.chart("time (s)", "ball radii", xlim=(0, 1.04 * _SHOT_SECONDS), ylim=(-0.1, 2.05))
        cost.caption("Tests of two balls so far")
        cost.chart(
            "time (s)", "tests", xlim=(0, 1.04 * _SHOT_SECONDS), yscale="log", ylim=(10, 4000 * len(positions) ** 2)
        )
        for panel, name, color, game in (
            (left, "by events", style.ACTIVE, p.keep(play_events, shot, table, **length)),
            (right, "by steps", style.TOUCHING, p.keep(play_steps, shot, table, time_step=1 / rate, **length)),
        ):
            _draw_table(panel, table, f"Played {name}")
            panel.arrows([positions[0], tip], style.MUTED, width=1)
            _draw_balls(panel, game, frame, color, name)
            deepest = np.maximum.accumulate(game.overlap)
            for chart, values in ((overlap, deepest), (cost, np.maximum(game.tests, 10))):
                chart.curve(np.column_stack([game.times, values])[: frame + 1], color)
            p.count({f"overlap {name} (radii)": round(deepest[frame], 9), f"tests {name}": game.tests[frame]})
        p.say(
            f"In {game.times[frame]:.2f} s, balls played by steps have overlapped by up to {deepest[frame]:.2f} radii"
        )

    return view


def compare(balls: Balls, table: Table, rates: Iterable[int]) -> pd.DataFrame:
    """The overlap, energy and cost of one shot, played by events and at each number of steps per second."""
    games = {"events": play_events(balls, table, duration=_SHOT_SECONDS)}
    games |= {f"{rate} steps/s": play_steps(balls, table, duration=_SHOT_SECONDS, time_step=1 / rate) for rate in rates}
    rows = {}
    for name, game in games.items():
        left_by_friction = game.energy[0] * np.exp(-2 * table.friction * game.times)
        rows[name] = {
            "deepest overlap (radii)": game.overlap.max(),
            "energy error (share)": np.abs(game.energy - left_by_friction).max() / (game.energy[0] or 1),
            "tests of two balls": game.tests[-1],
            "collisions of two balls": sum(event.kind == "ball" for event in game.events),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def drift_view(table: Table, nudge_exponent: int = -9) -> View:
    """Two breaks whose cue balls start 10**nudge_exponent metres apart, both played from event to event."""

    def play(nudge: float) -> History:
        return play_events(break_shot(table, nudge=nudge), table, duration=_DRIFT_SECONDS, frames=_DRIFT_FRAMES + 1)

    @picture(
        "AAABB",
        charts="B",
        height=460,
        exponent=Slider("nudge in metres, as a power of ten", nudge_exponent, -15, -3),
        frame=Frames(_DRIFT_FRAMES + 1, start=_DRIFT_FRAMES // 2, interval=33),
    )
    def view(p: Pen, exponent: int, frame: int) -> None:
        """Two sets of balls on one table, and their distance against time on a log scale."""
        one, twin, chart = p.keep(play, 0), p.keep(play, 10.0**exponent), p.panels[1]
        times, apart = one.times[: frame + 1], drift(one, twin)[: frame + 1]
        _draw_table(p, table, "Both breaks on one table")
        _draw_balls(p, twin, frame, style.TESTED, "nudged break")
        _draw_balls(p, one, frame, style.ACTIVE, "first break")
        chart.caption("Largest distance between twin balls")
        chart.chart("time (s)", "metres", xlim=(0, _DRIFT_SECONDS), yscale="log", ylim=(1e-16, 1e2))
        chart.segments(
            [0, table.ball_radius, _DRIFT_SECONDS, table.ball_radius], style.MUTED, "radius of a ball", dashed=True
        )
        chart.curve(np.column_stack([times, np.maximum(apart, 1e-16)])[np.isfinite(apart)])
        visible = times[apart > table.ball_radius]
        outcome = (
            f"grew to a ball's radius in {visible[0]:.1f} s" if len(visible) else "has not yet grown to a ball's radius"
        )
        p.say(f"A nudge of 1e{exponent} m {outcome}")
        p.count({"largest distance between a ball and its twin (m)": apart[-1]})

    return view
