"""Views of "Time": a walker who is put back, bullets and a thin wall, and a time of impact."""

from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ...boxes import Floats, boxes_overlap
from ...narrow import Convex, Shape, intersects
from ...narrow.parts import RADIUS
from ...narrow.time_of_impact import swept_boxes, time_of_impact
from ...views import (
    Box,
    Boxes,
    Draggable,
    Frames,
    Pen,
    Point,
    Pose,
    Slider,
    Toggle,
    View,
    draw,
    handles,
    picture,
    style,
)
from ..common.charts import line_chart
from .bullets import shoot, tile_boxes, walk, walk_among

_SHOTS = 20
_RADIUS = 0.05  # of a bullet, in metres
_MOST_STEPS = 300  # This many are drawn on each side of the wall.
_MOST_PIECES = 400  # A Minkowski difference of more pieces is slow to draw, so it is hidden at first.


def walker_view(plan: str, moves: str) -> View:
    """A walk move by move, under either rule for putting the walker back. The arguments are those of `walk`."""
    first = walk(plan, moves)

    @picture(
        hint="Drag a wall or its edges, or the dashed start. Double-click to add a wall.",
        strict=Toggle("put back on any touch"),
        done=Frames(len(moves) + 1, "move", start=len(moves), interval=250),
        walls=Boxes(first.walls, least=0, snap=1),
        start=Box(tile_boxes(first.path[0]), resize=False, snap=1),
    )
    def view(p: Pen, strict: bool, done: int, walls: Floats, start: Floats) -> None:
        """A maze of tiles, and the trail of a walker."""
        _, path, tried, undone = walk_among(walls, start[:2], moves[:done], strict)
        p.look_at(np.vstack([first.walls, tile_boxes(first.path), tile_boxes(first.tried)]), y_down=True)
        p.boxes(walls, style.PASSIVE, "wall", fill=0.5)
        p.boxes(tile_boxes(tried[undone]), style.TOUCHING, "move that was undone", fill=0.3)
        p.boxes(start, style.ACTIVE, "start", fill=0.1, dashed=True)
        p.curve(path + 0.5, style.ACTIVE)
        p.boxes(tile_boxes(path[-1]), style.ACTIVE, "walker", fill=0.8)
        if not done:
            p.say("The walker is exactly one tile wide")
        elif undone[-1]:
            p.say(f"Move {done} ({moves[done - 1]}) {'touches' if strict else 'ends inside'} a wall, and is undone")
        else:
            p.say(f"Move {done} ({moves[done - 1]}) passes the test")
        p.count({"moves tried": done, "moves undone": undone.sum(), "tiles walked": done - undone.sum()})

    return view


class _Wall(handles.Box):
    """A box that always crosses the paths of all bullets."""

    hint = "Drag the wall, or its sides."

    def _checked(self, value: Any) -> Floats:
        left, _, right, _ = super()._checked(value)
        return np.array([left, -1, right, _SHOTS])


def wall_view(speed: int = 120, time_step_ms: int = 16, thickness: float = 0.5) -> View:
    """Where each step finds a bullet, and the measured share of misses beside the predicted one."""
    length, lanes = max(8.0, 4 * thickness), np.arange(_SHOTS)
    strides = np.linspace(0.01, max(speed, 200) * max(time_step_ms, 34) / 1000, 200)

    @picture(
        "AAABB",
        charts="B",
        speed=Slider("speed (m/s)", speed, 10, 200, 5),
        step_ms=Slider("time step (ms)", time_step_ms, 4, 34),
        wall=Draggable(_Wall, (0.7 * length, 0, 0.7 * length + thickness, 0), snap=0.05),
    )
    def view(p: Pen, speed: int, step_ms: int, wall: Floats) -> None:
        """A row of dots for each bullet, which ends at the wall only if a dot lands in it."""
        face, thickness, stride, chart = wall[0], wall[2] - wall[0], speed * step_ms / 1000, p.panels[1]
        # The shots are evenly staggered over one stride, and their dots stay where they are when the wall moves.
        phases = ((face - _RADIUS) / (stride or 1) - (lanes + 0.5) / _SHOTS) % 1
        volley = shoot(
            _SHOTS, speed=speed, time_step=step_ms / 1000, thickness=thickness, radius=_RADIUS, spread=0, phases=phases
        )
        # A shot is at the wall or beyond it after two steps. Each row of `x` ends where the shot is caught.
        arrivals, steps = face + volley.starts[:, 0] + 2 * stride, min(length // stride + 2, _MOST_STEPS)
        x = arrivals[:, None] + stride * np.arange(-steps, steps)
        ends = np.where(volley.seen, arrivals, length)
        points = np.stack(np.broadcast_arrays(x, lanes[:, None]), axis=2)[(x >= 0) & (x < ends[:, None])]
        p.caption(f"{_SHOTS} shots, flying {length:g} m to the right")
        p.limits((0, length), (_SHOTS - 0.4, -0.6))
        p.boxes(wall, style.PASSIVE, fill=0.5)
        p.segments(np.column_stack([0 * lanes, lanes, ends, lanes]), style.SECOND, width=1)
        p.dots(points, style.ACTIVE, "bullet after a step", size=6)
        p.dots(np.column_stack([ends, lanes])[volley.seen], style.TOUCHING, "bullet caught", size=10)
        window = thickness + 2 * _RADIUS
        chart.chart("stride: speed × time step (m)", "shots missed (%)", xlim=(0, 1.03 * strides[-1]), ylim=(-4, 104))
        chart.curve(np.column_stack([strides, 100 * np.maximum(1 - window / strides, 0)]), style.MUTED, "formula")
        p.count(
            {
                "stride (m)": stride,
                "wall + bullet (m)": window,
                "misses by the formula": f"{volley.predicted_miss_rate:.0%}",
            }
        )
        for name, rate, color, marker in (
            ("time of impact", volley.a_priori_miss_rate, style.NODE, "s"),
            ("step and test", volley.a_posteriori_miss_rate, style.CURRENT, "D"),
        ):
            chart.dots((stride, 100 * rate), color, name, marker=marker, size=10)
            p.count({f"misses by {name}": f"{rate:.0%}"})
        p.say(f"{(~volley.seen).sum()} of {_SHOTS} bullets tunnel through the wall")

    return view


def miss_table(speeds: Iterable[float], shots: int = 500, **how: float) -> pd.DataFrame:
    """The percentage of shots that miss at each speed. Other arguments are those of `shoot`."""
    rows = {}
    for seed, speed in enumerate(speeds):
        volley = shoot(shots, speed=speed, seed=seed, **how)
        rows[speed] = volley.predicted_miss_rate, volley.a_posteriori_miss_rate, volley.a_priori_miss_rate
    table = pd.DataFrame(rows, index=["formula", "step and test", "time of impact"]).T
    return (100 * table).rename_axis(index="speed (m/s)", columns="shots missed (%)").round(1)


def miss_plot(table: pd.DataFrame) -> style.Plot:
    """The misses of both methods against speed, from `miss_table`."""
    _, stepped, continuous = table.max()
    title = f"Step and test misses up to {stepped:.0f}% of the shots; the time of impact misses {continuous:.0f}%"
    return line_chart(title, {"shots missed (%)": table})


def minkowski_pieces(obstacle: Shape, mover: Shape) -> list[Shape]:
    """Shapes whose union is the set of all b - a, with b in the obstacle and a in the mover."""
    parts_b, parts_a = obstacle.placed_parts(), mover.placed_parts()
    # Two outlines cross where the mover's shift lies in the difference of two of their parts.
    crossing = [
        Convex((b[:RADIUS].reshape(2, 1, 2) - a[:RADIUS].reshape(2, 2)).reshape(4, 2), b[RADIUS] + a[RADIUS])
        for b, a in product(parts_b, parts_a)
    ]
    # These two copies add the shifts at which one shape lies inside the other.
    return [*crossing, obstacle.placed(-parts_a[0, :2]), mover.placed(parts_b[0, :2], np.pi)]


def pose_of(shape: Shape, shift: Any = 0, **options: Any) -> Pose:
    """A shape to drag that starts where it is, plus `shift`, and turns about the middle of its box."""
    if shape.dim != 2:
        raise ValueError(f"this view needs 2D shapes, not {shape!r:.80}")
    middle = draw.centers(shape.box)[0]
    return Pose(shape.placed(-middle), middle + shift, turn=len(shape.geometry.parts) > 1, **options)


def impact_view(mover: Shape, obstacle: Shape, height: float = 0.4, stride: float = 9.0) -> View:
    """One long step of a 2D shape past another: its swept box, and where it first touches.

    `scene` is the mover, the obstacle and the motion as the reader has left them: the arguments of `time_of_impact`.
    """

    @picture(
        hint="Drag either shape, or the ring at the end of the path. A knob turns its shape.",
        grown=Toggle("Minkowski difference", len(mover.geometry.parts) * len(obstacle.geometry.parts) <= _MOST_PIECES),
        still=pose_of(obstacle),
        start=pose_of(mover, (-5, 0)),
        tip=Point(draw.centers(mover.box)[0] + (stride - 5, height)),
    )
    def view(p: Pen, grown: bool, still: Shape, start: Shape, tip: Floats) -> None:
        """A shape at both ends of an arrow, and an obstacle between them."""
        origin = p.inputs["start"].value[:2]
        motion = tip - origin
        end, swept, impact = (
            start.placed(motion),
            swept_boxes([start.box], motion)[0],
            time_of_impact(start, still, motion),
        )
        might = bool(boxes_overlap(swept, still.box))
        p.look_at([obstacle.box, *(mover.box + np.tile([(-5, 0), (stride - 5, height)], 2))], margin=0.4)
        if grown:
            p.shapes(
                minkowski_pieces(still, start.placed(-origin)),
                style.INACTIVE,
                "Minkowski difference",
                fill=1,
                width=0.5,
            )
        p.shapes(still, style.PASSIVE, "obstacle", fill=0.8)
        p.boxes(swept, style.NODE, "swept box", fill=0, dashed=True)
        p.shapes([start, end], style.ACTIVE, "mover before and after the step")
        p.arrows([origin, tip], style.ACTIVE, width=1.5)
        if impact:
            p.shapes(start.placed(impact.t * motion), style.TOUCHING, "mover at the time of impact")
            p.dots(origin + impact.t * motion, style.TOUCHING)
            p.say(f"The shapes first touch after {impact.t:.1%} of the step")
        elif might:
            p.say("The swept box overlaps the obstacle's box, but the shapes never touch")
        else:
            p.say("The swept box misses the obstacle's box, so the shapes cannot touch")
        p.count(
            {"touching before the step": intersects(start, still), "touching after the step": intersects(end, still)}
        )
        p.count({"time of impact (share of the step)": impact.t if impact else "none"})
        p.view.scene = start, still, motion

    return view
