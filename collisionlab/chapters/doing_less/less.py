"""Doing less: the tank level and its filters, the funnel of a step, and the viewport."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...boxes import Floats, bounds
from ...broad import METHODS, Index, make_index
from ...scenes.scene import Scene
from ...views import Box, Boxes, Choice, Frames, Pen, Toggle, View, picture, style
from ...views.watch import SIDES
from ..common.trees import boxes_of
from . import tanks

_TILES = {"wall": style.PASSIVE, "water": style.SECOND, "grass": style.NODE}
_TEAMS = {"blue": (style.ACTIVE, "blue team"), "red": (style.SPARE[1], "red team"), "plane": (style.INK, "plane")}
_STAGES = ["all pairs", "box tests", "overlapping boxes", "exact tests", "contacts"]  # the fields of a Funnel
_LOG_LINES = 12
_OPENING = 40  # At this frame the battle is under way.


def _draw_movers(p: Pen, frame: tanks.Snapshot) -> None:
    for name in dict.fromkeys(frame.types):
        poses = frame.poses[np.equal(frame.types, name)]
        kind, team = tanks.kind_of(name), _TEAMS[name.split()[0]]
        if kind == "shell":
            p.circles(poses[:, :2], tanks.SHELL.radius, team, fill=0.7, width=1)
        else:
            # All movers of one type make one mark. A "hole" that lies outside the first outline is filled.
            first, *others = (tanks.OUTLINES[kind].placed(pose[:2], pose[2]).vertices for pose in poses)
            p.polygon(first, team, holes=others, fill=0.7, width=1)


def _work(frames: list[tanks.Snapshot]) -> dict[str, int]:
    totals = np.sum([(*frame.funnel[1:4], frame.calls, len(frame.accepted)) for frame in frames], axis=0)
    return dict(zip([*_STAGES[1:4], "callbacks", "contacts that count"], totals, strict=True))


def tank_view(rules: Mapping[str, tanks.Rule]) -> View:
    """The battle under each named rule, applied by masks or in the callback, with and without activity.

    `boxes` is the walls as the reader has left them, and `scene` is the chosen rule and those walls.
    """
    if not rules:
        raise ValueError("rules needs at least one name and its function")
    last_walls = tanks.tiles_of(tanks.make_level(np.random.default_rng(0)))["wall"]

    @picture(
        height=580,
        hint="Drag a wall or its edges, then press ▶. Double-click to add a wall.",
        main="early",
        rule=Choice("rule", rules.items()),
        early=Choice("apply the rule", [("in the callback", False), ("by masks", True)]),
        use_activity=Toggle("passive and inactive tiles", True),
        frame=Frames(200, start=_OPENING),
        walls=Boxes(last_walls, snap=1),
    )
    def view(p: Pen, rule: tanks.Rule, early: bool, use_activity: bool, frame: int, walls: Floats) -> None:
        """A level of tiles seen from above, with tanks, planes and shells, and a mark at each contact."""
        nonlocal last_walls
        if not np.array_equal(walls, last_walls):  # Other walls make another battle, which begins at its start.
            last_walls, p.inputs["frame"].value, frame = walls, 0, 0
        game = p.keep(tanks.Game, rule, early, use_activity, walls)
        past = game.until(frame + 1).frames[: frame + 1]
        p.look_at([0, 0, tanks.COLUMNS, tanks.ROWS], 0.01)
        with p.background():
            for name, boxes in game.tiles.items():
                label = f"{name} ({tanks.TILES[name].name.lower() if use_activity else 'active'})"
                fill, width = (0.12, 0) if name == "grass" else (0.5, 0.6)
                p.boxes(boxes, _TILES[name], label, fill=fill, width=width)
        _draw_movers(p, past[-1])
        p.dots(past[-1].accepted, style.TOUCHING, "contact that counts", size=13, marker="*")
        p.dots(past[-1].discarded, style.TESTED, "contact that is thrown away", marker="X")
        work = _work(past)
        calls, wasted = work["callbacks"], work["callbacks"] - work["contacts that count"]
        p.say(f"So far the callback has run {calls:,} times, {wasted:,} of them for nothing")
        p.count({f"{name} so far": total for name, total in work.items()})
        p.view.scene = rule, walls.copy()

    return view


def compare(battles: Mapping[str, tanks.Battle]) -> pd.DataFrame:
    """The work of each whole battle."""
    return pd.DataFrame({name: _work(battle.frames) for name, battle in battles.items()}).T


def funnel_view(battle: tanks.Battle) -> View:
    """How one step narrows all pairs down to contacts, beside the newest lines of the event log."""
    widest = np.log10(1 + max(each.funnel.all_pairs for each in battle.frames))
    colors = style.PASSIVE, style.TESTED, style.SECOND, style.ACTIVE, style.TOUCHING

    @picture("AB", height=500, frame=Frames(len(battle.frames), start=_OPENING, interval=400))
    def view(p: Pen, frame: int) -> None:
        """Five bars that narrow from all pairs to contacts, and the newest events."""
        counts, page = battle.frames[frame].funnel, p.panels[1]
        p.caption("Pairs at each stage of this step (log scale)")
        p.limits((-1.05 * widest, 1.05 * widest), (len(_STAGES) - 0.4, -0.7))
        for y, (stage, count, color) in enumerate(zip(_STAGES, counts, colors, strict=True)):
            p.boxes((-np.log10(1 + count), y - 0.05, np.log10(1 + count), y + 0.4), color, fill=0.6)
            p.labels((0, y - 0.27), f"{stage}: {count:,}")
        past = [entry for entry in battle.log if entry.frame <= frame]
        lines = [(f"{k}: {event}", f"{type_j} {j} and {type_i} {i}") for k, event, i, type_i, j, type_j in past]
        page.caption("The newest lines of the event log")
        page.rows(lines[-_LOG_LINES:], ("frame and event", "the two objects"))
        events = [entry.event for entry in past if entry.frame == frame]
        p.say(f"Of {counts.all_pairs:,} pairs, {counts.exact_tests} get an exact test and {counts.hits} touch")
        p.count({f"contacts that {event}": events.count(event) for event in ("began", "ended")})
        p.count({"false positives of the boxes": counts.box_pairs - counts.hits})

    return view


def viewport_view(level: Scene, viewport: ArrayLike) -> View:
    """A 2D level, and a screen that draws only what a query returns. `table()` lists those objects."""
    whole, y_down = bounds(boxes_of(level)), level.tile_size is not None

    def indexed(method: str) -> Index:
        index = make_index(level.boxes, method)  # It has no activity, because what is inactive is drawn too.
        index.query(whole)  # This builds the structure, so that each later count is that of a query alone.
        return index

    @picture("AB", hint="Drag the viewport or its edges.", method=["auto", *METHODS], window=Box(viewport))
    def view(p: Pen, method: str, window: Floats) -> None:
        """A whole level, and the part inside the viewport enlarged."""
        index, screen = p.keep(indexed, method), p.panels[1]
        visible = index.query(window)
        boxes = level.boxes[visible]
        p.caption("The whole level")
        p.look_at([whole, p.inputs["window"].first], 0.01, y_down=y_down)
        p.objects(level.boxes, "passive", "object")
        screen.caption("What the screen draws")
        screen.look_at(window, 0.08, y_down=y_down)
        screen.boxes(boxes, style.ACTIVE, "object that is drawn", fill=0.5, width=0.6)
        for panel in p.panels:
            panel.boxes(window, "query", "viewport", width=2)
        p.say(f"The screen needs {len(visible):,} of the {len(level):,} objects")
        p.count({"box tests of the query": index.stats.box_tests})
        p.csv(lambda: pd.DataFrame(boxes, pd.Index(visible, name="row"), SIDES))

    return view
