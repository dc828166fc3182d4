"""Views of "Sweep lists": the endpoint lists, a box's candidates, and the swaps between frames."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...boxes import Floats
from ...broad.core.steps import Step
from ...broad.endpoints import TextbookSweep
from ...scenes import Scene
from ...views import Boxes, Draggable, Frames, Pen, Steps, Toggle, View, draw, picture, style
from ...views.memory import same
from ..common.pairs import MOST_BOXES, draw_pair_table, few_boxes, is_among, partners_of, strip_of, table_cells
from .board import Board, ChoosableBoxes, draw_list, endpoint_names, list_cells, owners
from .level import level_view

__all__ = ["candidates_view", "level_view", "line_view", "swaps_view"]
_CANDIDATE = ("tested", "candidate on x"), ("second", "candidate on y")
_ON_BOTH = "touching", "candidate on both axes"


def _listed(ids: Collection[int]) -> str:
    if len(ids) > 8:
        return f"{len(ids)} boxes"
    return "{" + ", ".join(map(str, sorted(ids))) + "}" if len(ids) else "none"


def line_view(boxes: ArrayLike, step: int = 3) -> View:
    """The sweep line on its way along x and then along y, one endpoint a step."""

    @picture(
        "AAAAABB",
        height=590,
        boxes=Boxes(few_boxes(boxes), most=MOST_BOXES),
        so_far=Steps(start=step, summary=True),
    )
    def view(p: Pen, boxes: Floats, so_far: Steps) -> None:
        """A line moves over numbered boxes, and a table of all pairs fills with the candidates that it finds."""
        scene, table = p.panels
        board, n = Board(scene, boxes), len(boxes)
        visited, tests, found_at = so_far(board.visits), board.tests, board.found_at
        on_x = tests[found_at <= min(len(visited), 2 * n)]
        on_y = tests[len(on_x) : (found_at <= len(visited)).sum()]
        on_both = on_y[is_among(on_y, on_x)]
        opened = np.flatnonzero(np.bincount(visited[:, 1], minlength=n) % 2)

        scene.caption("The boxes, and their endpoints sorted on x and on y")
        scene.objects(boxes, "passive", "", marked={("box", "open box"): opened, _ON_BOTH: on_both.ravel()})
        scene.boxes(boxes[opened], "box", "", fill=0, width=2.5)
        p.say("Sort the endpoints, then visit them in order")
        for kind, box, axis in so_far.current:
            position = (len(visited) - 1) % (2 * n)
            met, line = tests[found_at == len(visited)], board.threads[axis][position]
            line[3, 1 - axis] = board.room[3 - axis]
            scene.boxes(board.cells_of(axis, opened), "box", "", width=0)
            scene.links(boxes, met, _CANDIDATE[axis][0], "")
            scene.curve(line, "this step", "sweep line", width=2.5)
            scene.boxes(board.cells[axis][position], "this step", "", width=2)
            event = "closes" if kind == Step.CLOSE else f"opens. Open boxes that it meets: {_listed(met[:, 1])}"
            p.say(f"On {'xy'[axis]}, box {box} {event}")
        if so_far.at_end:
            scene.links(boxes, on_both, "touching", "")
            p.say(f"Done. The candidates on both axes are the pairs that touch: {len(on_both)}")

        table.caption("All pairs")
        draw_pair_table(table, n)
        table.boxes(table_cells(on_x, right=0), _CANDIDATE[0], fill=0.9, width=0)
        table.boxes(table_cells(on_y, left=0), _CANDIDATE[1], fill=0.9, width=0)
        table.boxes(table_cells(on_both), _ON_BOTH, fill=1, width=0)
        p.count(
            {
                "open boxes": _listed(opened),
                "candidates on x": len(on_x),
                "candidates on y": len(on_y),
                "touching pairs found": len(on_both),
            }
        )
        found, axes = np.vstack([on_x, on_y]), ["x"] * len(on_x) + ["y"] * len(on_y)
        p.csv(lambda: {"box": found[:, 0], "other": found[:, 1], "axis": axes, "touch": is_among(found, on_both)})

    return view


def candidates_view(boxes: ArrayLike, box: int = 0, between: bool = False) -> View:
    """One box's candidates on each axis. With `between`, by the faulty rule of looking between its endpoints."""

    @picture(
        height=590,
        boxes=Draggable(ChoosableBoxes, few_boxes(boxes), most=MOST_BOXES),
        stepper=Steps("box", start=box, interval=1200),
        between=Toggle("shortcut: look only between its own two endpoints", between),
    )
    def view(p: Pen, boxes: Floats, stepper: Steps, between: bool) -> None:
        """A vertical and a horizontal strip through one box, and the boxes that reach into each."""
        board, everyone = Board(p, boxes), np.arange(len(boxes))
        chosen, candidates = p.inputs["boxes"].chosen(stepper, everyone), []
        is_on_y = board.found_at > 2 * len(boxes)
        for axis, tests in enumerate((board.tests[~is_on_y], board.tests[is_on_y])):
            ids = owners(board.ends[axis])
            first, last = own = np.flatnonzero(ids == chosen)
            met = ids[first:last] if between else partners_of(chosen, tests)
            candidates.append(np.setdiff1d(met, chosen))
            p.boxes(strip_of(boxes[chosen], axis, board.room), _CANDIDATE[axis], fill=0.14, width=0)
            p.boxes(board.cells_of(axis, candidates[axis]), _CANDIDATE[axis], fill=0.5, width=0)
            p.boxes(board.cells[axis][own], "this step", "chosen box", width=2)
        on_both = np.intersect1d(candidates[0], candidates[1])
        missed = np.setdiff1d(partners_of(chosen, board.pairs), on_both)
        p.objects(boxes, "passive", "", marked=dict(zip([*_CANDIDATE, _ON_BOTH], [*candidates, on_both], strict=True)))
        p.boxes(boxes[chosen], "this step", "")
        p.boxes(boxes[missed], "query", "missed by the shortcut" if between else "", dashed=True)
        if len(missed):
            p.say(f"The shortcut fails: box {chosen} touches {_listed(missed)} and does not see it")
        else:
            p.say(f"Boxes that are in both sets, and so touch box {chosen}: {_listed(on_both)}")
        sets = {"candidates on x": candidates[0], "candidates on y": candidates[1], "candidates on both": on_both}
        p.count({name: _listed(ids) for name, ids in sets.items()})
        p.csv({"box": everyone} | {name: np.isin(everyone, ids) for name, ids in sets.items()})

    return view


def swaps_view(scene: Scene, frame: int = 1) -> View:
    """The endpoint lists of a few moving boxes, before and after each frame's repair."""
    frames = [few_boxes(scene.frame(k).boxes) for k in range(scene.n_frames)]
    arrival: tuple[Any, ...] = ()  # the frame on show, the rows of its boxes, and those boxes before any drag in it

    def a_frame_ago(editor: Any, frame: int) -> Floats:
        """A drag is a jump within its own frame. In other frames, the box has already been where it was put."""
        nonlocal arrival
        if not (len(editor.held) and same((frame, editor.rows), arrival[:2])):
            arrival = frame, editor.rows, editor.value
        # The last row serves the boxes that the reader has added, which stand still.
        earlier, present = (np.vstack([frames[k], np.zeros(4)])[editor.rows] for k in (max(frame - 1, 0), frame))
        return earlier + (arrival[2] - present)

    @picture(
        "AABBB;AACCC",
        height=500,
        frame=Frames(len(frames), start=frame, interval=400),
        boxes=Boxes(lambda frame: frames[frame], most=MOST_BOXES),
    )
    def view(p: Pen, frame: int, boxes: Floats) -> None:
        """Threads join each endpoint's old position in a list to its new one, and cross where two were swapped."""
        stage, *lists = p.panels
        before, n = a_frame_ago(p.inputs["boxes"], frame), len(boxes)
        index = TextbookSweep(before)
        old: Any = index.structure(steps=1)
        index.move(np.arange(n), boxes)
        new: Any = index.structure(steps=n * n + 40 * n)

        stage.caption("The scene")
        stage.look_at(np.vstack(frames), margin=0.02)
        stage.boxes(before, "skipped", "a box one frame ago")
        stage.objects(boxes, marked={("touching", "box that touches another"): new.pairs.ravel()})
        above, below = list_cells(2 * n, 0, 1, 0.72, 0.96), list_cells(2 * n, 0, 1, 0.04, 0.28)
        for panel, name, old_list, new_list in zip(lists, "xy", old.layouts, new.layouts, strict=True):
            target, ids = (old_list.ends[:, None] == new_list.ends).argmax(axis=1), owners(old_list.ends)
            moved = target != np.arange(2 * n)
            threads = np.hstack([draw.centers(above), draw.centers(below[target])]) + np.array([0, -0.12, 0, 0.12])
            panel.caption(f"The {name} list: a frame ago (above) and now (below)")
            panel.limits((-0.01, 1.01), (0, 1))
            panel.segments(threads[~moved], style.PASSIVE, width=1, keys=ids[~moved])
            panel.segments(threads[moved], "tested", "endpoint that moved", width=min(40 / n, 2.5), keys=ids[moved])
            draw_list(panel, above, old_list.ends)
            draw_list(panel, below, new_list.ends)

        swaps = index.stats.swaps
        if index.stats.rebuilds:
            p.say(f"Too much has changed: after {swaps} swaps, the lists are sorted afresh")
        else:
            p.say(f"Each crossing of two threads is one swap, and this frame needs {swaps}")
        p.count({"swaps": swaps, "pairs that touch": len(new.pairs)})
        p.csv(lambda: pd.DataFrame(map(endpoint_names, new.log.of(Step.SWAP)), columns=["endpoint", "passes"]))

    return view
