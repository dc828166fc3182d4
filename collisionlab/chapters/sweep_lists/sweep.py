"""Views of "Sweep lists": the endpoint lists, a box's candidates, swaps between frames, and a whole level."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...broad.core.steps import Step
from ...broad.endpoints import TextbookSweep
from ...scenes import Scene
from ...views import draw, handles, style
from ...views.controls import resize
from ...views.view import View
from ..common.pairs import (
    MOST_BOXES,
    MOST_NUMBERED,
    draw_boxes,
    few_boxes,
    is_among,
    pair_frame,
    pair_table,
    strip_of,
    table_cells,
    text_size,
)
from .board import Board, draw_list, endpoint_names, list_cells, owners
from .level import level_view

__all__ = ["candidates_view", "level_view", "line_view", "swaps_view"]
_AXIS_COLORS = (style.TESTED, style.SECOND)
_CANDIDATES = {"candidate on x": style.TESTED, "candidate on y": style.SECOND, "on both": style.TOUCHING}


def _listed(ids: Collection[int]) -> str:
    if len(ids) > 8:
        return f"{len(ids)} boxes"
    return "{" + ", ".join(map(str, sorted(ids))) + "}" if len(ids) else "none"


def line_view(boxes: ArrayLike, step: int = 3) -> View:
    """The sweep line on its way along x and then along y, one endpoint a step."""
    keys = {"sweep line": (style.CURRENT, "line"), "open": style.ACTIVE}
    view = View(legend=keys | _CANDIDATES, panels="AAAAABB;AAAAACC;AAAAACC", height=590)
    view.about = "A line moves over numbered boxes, and a table of all pairs fills with the candidates it finds"
    view.hint = handles.Boxes.hint
    scene, shelf, table = view.axes
    board = Board(scene, boxes)
    stop = view.stepper("endpoint", 4 * len(board.value), step, interval=700)

    def background() -> None:
        board.draw_background()
        pair_table(table, len(board.value))
        shelf.set(xlim=(-0.7, 5.7), ylim=(2.7, -0.7))
        style.caption(shelf, "Open boxes (the active set)")
        style.caption(table, "All pairs")

    def foreground() -> None:
        board.sweep()
        n = len(board.value)
        done = board.test_stop <= resize(stop, 4 * n)
        on_x, on_y = (board.tests[done & (board.test_axis == axis)] for axis in (0, 1))
        both = board.pairs[is_among(board.pairs, on_y)]
        opened = np.flatnonzero(np.bincount(board.events[: stop.value, 1], minlength=n) % 2)
        view.title = "Sort the endpoints, then visit them in order"
        board.draw_foreground({style.ACTIVE: opened, style.TOUCHING: both.ravel()})
        draw.boxes(scene, board.value[opened], fill=0, width=2.5)
        if stop.value == stop.max:
            draw.links(scene, board.value, both, width=3)
            view.title = f"Done. The candidates on both axes are the pairs that touch: {len(both)}"
        elif stop.value:
            (kind, box, axis), place = board.events[stop.value - 1], (stop.value - 1) % (2 * n)
            met, line = board.tests[board.test_stop == stop.value], board.threads(axis)[place]
            line[3, 1 - axis] = board.world[3 - axis]
            draw.boxes(scene, board.cells_of(axis, opened), width=0)
            draw.links(scene, board.value, met, _AXIS_COLORS[axis], width=3)
            draw.curve(scene, line, style.CURRENT, width=2.5)
            draw.boxes(scene, board.cells[axis][place], style.CURRENT, fill=0, width=2.5)
            view.title = f"On {'xy'[axis]}, box {box} " + ("closes" if kind == Step.CLOSE else "opens")
            if kind == Step.OPEN:
                view.title += f" and meets the open boxes: {_listed(met[:, 1])}" if len(met) else ", and meets nobody"
        shown = opened if len(opened) <= 18 else opened[:17]
        draw.badges(shelf, [(k % 6, k // 6) for k in range(len(shown))], shown, keys=shown)
        draw.labels(shelf, (5, 2), "…" * (len(shown) < len(opened)))
        draw.boxes(table, table_cells(on_x, right=0), style.TESTED, fill=0.9, width=0)
        draw.boxes(table, table_cells(on_y, left=0), style.SECOND, fill=0.9, width=0)
        draw.boxes(table, table_cells(both), style.TOUCHING, fill=1, width=0)
        view.counters = {"open boxes": len(opened), "candidates on x": len(on_x), "candidates on y": len(on_y)}
        view.counters["pairs that touch"] = len(both)
        found = np.vstack([on_x, on_y])
        view.table = lambda: pair_frame(found, axis=["x"] * len(on_x) + ["y"] * len(on_y), touch=is_among(found, both))

    return view.start(foreground, background)


def candidates_view(boxes: ArrayLike, box: int = 0, between: bool = False) -> View:
    """One box's candidates on each axis. With `between`, by the faulty rule of looking between its endpoints."""
    keys = {"chosen": (style.CURRENT, "outline"), **_CANDIDATES, "missed": (style.QUERY, "dashed")}
    view = View(legend=keys, panels="AAAAABB", height=590)
    view.about = "A vertical and a horizontal strip through one box, and a table of the boxes that reach into each"
    scene, table = view.axes
    board = Board(scene, boxes)
    chosen = view.stepper("box", len(board.value) - 1, box, interval=1200)
    faulty = view.main = view.toggle("look only between its own two endpoints", between)

    def background() -> None:
        board.draw_background()
        n = len(board.value)
        chosen.max, heading = n - 1, max(n / 10, 1)
        table.set(xlim=(-0.6, 3.6), ylim=(max(n, 8) - 0.3, -1.7 * heading))
        draw.labels(table, [(k, -heading) for k in range(4)], ["box", "on x", "on y", "both"], bold=True)
        draw.boxes(table, [(-0.5, k - 0.45, 3.5, k + 0.45) for k in range(n)], "white", fill=1, width=0, keys=range(n))
        ids = range(0, n, 1 if n <= MOST_NUMBERED else n // 8)
        draw.labels(table, [(0, k) for k in ids], ids, size=text_size(n))
        style.caption(table, "Candidates")

    def foreground() -> None:
        board.sweep()
        if (touched := board.just_touched()) is not None:
            chosen.value = touched
        me, rows, real, seen = chosen.value, board.value, [], []
        for axis, color in enumerate(_AXIS_COLORS):
            mine = board.tests[(board.test_axis == axis) & (board.tests == me).any(axis=1)]
            ids = owners(board.ends[axis])
            first, last = own = np.flatnonzero(ids == me)
            real.append(set(mine[mine != me].tolist()))
            seen.append(set(ids[first + 1 : last].tolist()) if faulty.value else real[axis])
            draw.boxes(scene, strip_of(rows[me], axis, board.world), color, fill=0.14, width=0)
            draw.boxes(scene, board.cells_of(axis, list(seen[axis])), color, fill=0.5, width=0)
            draw.boxes(scene, board.cells[axis][own], style.CURRENT, fill=0, width=2.5)
            draw.segments(scene, board.threads(axis)[own, :2], style.CURRENT)
        real.append(real[0] & real[1])
        seen.append(seen[0] & seen[1])
        colors = dict(zip(_CANDIDATES.values(), map(sorted, seen), strict=True))
        board.draw_foreground(colors)
        draw.boxes(scene, rows[me], style.CURRENT, fill=0, width=3)
        for column, (color, found) in enumerate(colors.items(), 1):
            marks = np.add(np.outer(range(len(rows)), (0, 1, 0, 1)), (column - 0.4, -0.3, column + 0.4, 0.3))
            draw.boxes(table, marks[found], color, fill=0.9, width=0)
            draw.boxes(table, marks[sorted(real[column - 1] - set(found))], style.QUERY, fill=0, width=2, dashed=True)
        draw.boxes(table, [-0.5, me - 0.45, 3.5, me + 0.45], style.CURRENT, fill=0)
        missed = sorted(real[2] - seen[2])
        draw.boxes(scene, rows[missed], style.QUERY, fill=0, width=3, dashed=True)
        view.title = f"Box {me} touches the boxes that are in both sets: {_listed(seen[2])}"
        if missed:
            view.title = f"The shortcut fails: box {me} touches {_listed(missed)} and does not see it"
        sets = dict(zip(("on x", "on y", "on both", "pairs missed"), [*colors.values(), missed], strict=True))
        view.counters = {name: _listed(found) for name, found in sets.items()}
        view.table = lambda: pd.DataFrame(
            {name: np.isin(range(len(rows)), found) for name, found in sets.items()}
        ).rename_axis("box")

    return view.start(foreground, background)


def swaps_view(scene: Scene, frame: int = 1) -> View:
    """The endpoint lists of a few moving boxes, before and after each frame's repair."""
    frames = [few_boxes(scene.frame(k).boxes) for k in range(scene.n_frames)]
    keys = {"box": style.ACTIVE, "touching": style.TOUCHING, "a frame ago": (style.PASSIVE, "dashed")}
    view = View(legend=keys | {"endpoint that changed places": style.TESTED}, panels="AABBB;AACCC", height=500)
    view.about = "Threads join each endpoint's old place in a list to its new one, and cross where two were swapped"
    stage, *lists = view.axes
    now = view.stepper("frame", scene.n_frames - 1, frame)
    # The reader edits the frame on show. Another frame brings the scene's own boxes.
    edited, shown = handles.Boxes(stage, frames[now.value], most=MOST_BOXES), now.value

    def background() -> None:
        draw.look_at(stage, np.vstack(frames), margin=0.02)
        style.caption(stage, "The scene")
        for ax, name in zip(lists, "xy", strict=True):
            ax.set(xlim=(-0.01, 1.01), ylim=(0, 1))
            style.caption(ax, f"The {name} list: a frame ago (above) and now (below)")

    def foreground() -> None:
        nonlocal shown
        if shown != now.value:
            edited.load(Scene(frames[shown := now.value]))
        boxes, earlier, n = edited.value, frames[max(shown - 1, 0)], len(edited.value)
        before, was_there = boxes.copy(), (edited.rows >= 0) & (edited.rows < len(earlier))
        before[was_there] = earlier[edited.rows[was_there]]
        index = TextbookSweep(before)
        old_lists: Any = index.structure().layouts
        index.pairs()
        index.move(np.arange(n), boxes)
        after: Any = index.structure(steps=n * n + 40 * n)
        stats, swaps = index.stats, after.log.of(Step.SWAP)
        draw.boxes(stage, before, style.PASSIVE, fill=0, width=1, dashed=True)
        draw_boxes(stage, boxes, {style.TOUCHING: after.pairs.ravel()}, style.ACTIVE)
        above, below = list_cells(2 * n, 0, 1, 0.72, 0.96), list_cells(2 * n, 0, 1, 0.04, 0.28)
        for ax, old, new in zip(lists, old_lists, after.layouts, strict=True):
            target, ids = (old.ends[:, None] == new.ends).argmax(axis=1), owners(old.ends)
            moved = target != np.arange(2 * n)
            threads = np.add(np.hstack([draw.centers(above), draw.centers(below[target])]), (0, -0.12, 0, 0.12))
            draw.segments(ax, threads[~moved], style.PASSIVE, width=1, keys=ids[~moved])
            draw.segments(ax, threads[moved], style.TESTED, width=min(40 / n, 2.5), keys=ids[moved])
            draw.boxes(ax, np.vstack([above[moved], below[moved]]), style.TESTED, fill=0.5, width=0)
            draw_list(ax, above, old.ends)
            draw_list(ax, below, new.ends)
        view.title = f"Each crossing is one swap, and this frame needs {stats.swaps}"
        if stats.rebuilds:
            view.title = f"Too much has changed: after {stats.swaps} swaps, a full sort"
        view.counters = {"swaps": stats.swaps, "full sort": bool(stats.rebuilds), "pairs that touch": len(after.pairs)}
        view.table = lambda: pd.DataFrame(map(endpoint_names, swaps), columns=["endpoint", "passes"])

    return view.start(foreground, background)
