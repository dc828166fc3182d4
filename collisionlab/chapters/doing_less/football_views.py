"""The football match of the chapter on doing less: shortcuts, the work they save and the events they lose."""

from collections.abc import Mapping
from functools import cache, partial

import numpy as np
import pandas as pd

from ...boxes import Floats, bounds, corners
from ...views import Choice, Frames, Pen, Point, Toggle, View, draw, picture, style
from ..common.charts import bar_chart
from .football import BALL, EVENTS, LENGTH, PLAYER_RADIUS, WIDTH, ZONES, Match, Record, Referee, referee

_KINDS = list(EVENTS.values())
_LEAD = 3  # The view opens this many frames before the ball reaches the stand.


def _score(record: Record, truth: Record, kind: str) -> str:
    """Events count as caught only with the same frame and the same two objects."""
    seen, real = ({event for event in each.events if event.kind == kind} for each in (record, truth))
    return f"{len(seen & real)} of {len(real)}" + (f", {len(seen - real)} late" if seen - real else "")


def _draw_timeline(p: Pen, record: Record, truth: Record, frame: int) -> None:
    last, rows = len(truth.looks), range(len(_KINDS))
    p.caption("The events of the match, in time order")
    p.limits((-0.3 * last, 1.05 * last), (len(rows) - 0.5, -0.5))
    p.labels([(-0.27 * last, y) for y in rows], _KINDS, align="left")
    p.segments([(0, y, last, y) for y in rows], style.GRID)
    p.segments((frame, -0.5, frame, len(rows)), style.CURRENT, width=1)
    for caught, color, marker, label in ((True, style.NODE, "o", "caught"), (False, style.TOUCHING, "X", "missed")):
        events = [event for event in truth.events if (event in record.events) == caught]
        points = [(event.frame, _KINDS.index(event.kind)) for event in events]
        p.dots(points, color, f"event {label}", marker=marker, keys=[(event.i, event.j) for event in events])


def match_view(match: Match) -> View:
    """The match under any mix of shortcuts, with its events compared with those of a referee who takes none.

    The reader may drag the ball off its scripted path. The title then says what the referee makes of it there.
    """
    seats, sensors, path = match.boxes("spectator"), match.boxes("goal", "outside"), match.positions[:, BALL]
    ground, stand, heads = bounds(sensors), bounds(seats), draw.centers(seats)

    watch = cache(partial(referee, match))
    truth = watch(False, False, False, None)
    radii = [("off", np.inf), *((f"{radius} m", radius) for radius in (30, 15, 5, 1))]

    @picture(
        "AAABB",
        height=560,
        hint="Drag the ball. Reset puts it back on its scripted path.",
        main="radius",
        static=Toggle("static objects"),
        group=Toggle("crowd as a group"),
        zones=Toggle("zones"),
        radius=Choice("near radius", radii),
        frame=Frames(len(path), start=(path[:, 1] > stand[1]).argmax() - _LEAD),
        ball=Point(lambda frame: path[frame], within=ground),
    )
    def view(p: Pen, static: bool, group: bool, zones: bool, radius: float, frame: int, ball: Floats) -> None:
        """A football pitch beside a timeline with one row for each kind of event."""
        shortcuts = static, group, zones, radius if radius < np.inf else None
        record, positions = watch(*shortcuts), np.vstack([ball.clip(*corners(ground)), match.positions[frame, 1:]])
        if np.array_equal(ball, path[frame]):
            look, missed = record.looks[frame], len(set(truth.events) - set(record.events))
            watched = np.mean([each.watched for each in record.looks])
            p.say(
                f"The referee watches {watched:,.0f} pairs per frame, and misses {missed} of {len(truth.events)} events"
            )
        else:
            watcher = p.keep(Referee, match, *shortcuts)
            # After a look with the ball far away, all of its contacts begin anew.
            watcher.look(frame, np.vstack([(-LENGTH, -WIDTH), positions[1:]]))
            look = watcher.look(frame, positions)
            calls = ", ".join(sorted({event.kind for event in look.events if event.i == BALL}))
            p.say(f"With the ball here, the referee reports: {calls or 'no event'}")
        scenery = "passive" if static else "active"
        p.caption("The pitch, the sensors around it, and the stand")
        p.look_at(ground, 0.02)
        with p.background():
            p.boxes([(0, 0, LENGTH, WIDTH), (0, 0, LENGTH / 2, WIDTH)], style.PASSIVE, fill=0, width=0.6)
            p.boxes(sensors, scenery, fill=0.15, width=1)
            p.dots(heads, scenery if look.crowd_open else style.INACTIVE, "", size=2)
            p.labels([(7, WIDTH / 2), (LENGTH - 7, WIDTH / 2)], ["goal"] * 2, style.MUTED, size=style.SMALL_SIZE)
        thirds = [(0, 0, LENGTH * (k + 1) / ZONES, WIDTH) for k in range(ZONES)]
        p.boxes([stand] * group + thirds * zones, style.NODE, "group, zone or radius", fill=0, dashed=True)
        if radius < np.inf:
            p.circles(positions[BALL], radius, style.NODE, fill=0.05, dashed=True)
        for is_awake, role in ((True, "active"), (False, "inactive")):
            rows = 1 + np.flatnonzero(look.awake[1:] == is_awake)
            p.circles(positions[rows], PLAYER_RADIUS, role, fill=0.8, width=1, keys=rows)
        p.dots(positions[BALL], style.INK, "ball", size=7, keys=BALL)
        _draw_timeline(p.panels[1], record, truth, frame)
        p.count({"pairs to watch in this frame": look.watched, "box tests in this frame": look.box_tests})
        p.count({"goals caught": _score(record, truth, "goal"), "kicks caught": _score(record, truth, "kick")})

    return view


def compare(records: Mapping[str, Record]) -> pd.DataFrame:
    """Each record's mean work per frame, and how many of the first record's events it caught."""
    truth, rows = next(iter(records.values())), {}
    for name, record in records.items():
        watched, box_tests = np.mean([(look.watched, look.box_tests) for look in record.looks], axis=0)
        rows[name] = {"pairs to watch per frame": round(watched), "box tests per frame": round(box_tests, 1)}
        rows[name] |= {f"{kind} events caught": _score(record, truth, kind) for kind in _KINDS}
    return pd.DataFrame.from_dict(rows, orient="index")


def compare_plot(table: pd.DataFrame) -> style.Plot:
    """The two measures of work in a table from `compare`."""
    work = table.iloc[:, :2]
    pairs, tests = work.iloc[0] / work.iloc[-1].clip(lower=1)
    title = f"The shortcuts divide the pairs to watch by {pairs:,.0f}, and the box tests by {tests:,.0f}"
    return bar_chart(title, work, xscale="log", xlim=(1, 30 * work.iloc[0, 0]))
