"""Views of "Start here": the pairs that a method tests against those that touch, and how both grow."""

import math
from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..boxes import Floats
from ..broad import METHODS, Activity, make_index
from ..broad.core.index import Index
from ..broad.sweep_list import best_axis
from ..experiments.verify import Oracle
from ..scenes import Scene, uniform
from ..views import Boxes, Choice, Frames, Pen, Steps, View, picture, style
from ..views.trace import counted
from .common.charts import line_chart
from .common.pairs import (
    MOST_BOXES,
    draw_pair_table,
    few_boxes,
    is_among,
    table_cells,
    tests_and_pairs,
)

_PAIRS = "pairs that touch"
_MOST_THREADS_IN_FRONT = 300  # More would bury the boxes.
_WITH_SIMD = ("bvh", "bands")


def _work(index: Index) -> int:
    """The work of its last search."""
    return index.stats.box_tests + index.stats.node_visits + index.stats.swaps


def methods_view(scene: Scene) -> View:
    """A moving scene twice: under brute force and under a method of the reader's choice."""
    world = np.vstack([scene.frame(k).boxes for k in (0, scene.n_frames // 2, scene.n_frames - 1)])
    # A new sweep would choose its axis anew in every frame. One that lives through a game keeps it, as here.
    options: dict[str, Any] = {"sweep": {"axis": best_axis(scene.boxes, np.arange(len(scene)))}}
    editor = Boxes(lambda frame: Scene(scene.frame(frame).boxes, activity=scene.frame(frame).activity), on="AB")
    editable: dict[str, Any] = {"edited": editor} if scene.dim == 2 else {}

    @picture(
        "AAAAABBBBBCCC",
        height=540,
        frame=Frames(scene.n_frames, interval=33),
        method=Choice("method", METHODS, "sweep"),
        **editable,
    )
    def view(p: Pen, frame: int, method: str, edited: Floats | None = None) -> dict[str, int]:
        """The same boxes twice, with a line for each box test, and a bar for the work of each method."""
        *stages, board = p.panels
        boxes, activity = scene.frame(frame)[:2] if edited is None else (edited, p.inputs["edited"].activity)
        ids = np.arange(len(boxes))
        indexes = {name: make_index(boxes, name, activity=activity, **options.get(name, {})) for name in METHODS}
        searches = {
            name: tests_and_pairs(index) if name in ("brute", method) else index.pairs()
            for name, index in indexes.items()
        }
        for stage, name in zip(stages, ("brute", method), strict=True):
            tests, pairs = searches[name]
            marked = {("touching", "box that touches another"): pairs.ravel()}
            if (activity == Activity.PASSIVE).any():
                marked = {("passive", "passive box"): ids[activity == Activity.PASSIVE], **marked}
            stage.caption("brute: test every pair" if name == "brute" else f"{name}: skip what cannot touch")
            stage.look_at(world, margin=0.02, y_down=scene.tile_size is not None)
            stage.objects(boxes, marked=marked, ids=ids[activity != Activity.INACTIVE])
            with stage.background() if len(tests) > _MOST_THREADS_IN_FRONT else nullcontext():
                stage.links(boxes, tests, "tested", "box test")

        work = {name: _work(index) for name, index in indexes.items()}
        names = {name: f"{name} (SIMD)" if name in _WITH_SIMD else name for name in work}
        board.caption("Work in this frame")
        board.bars({names[name]: count for name, count in work.items()}, current=names[method])
        every, few = (indexes[name].stats.box_tests for name in ("brute", method))
        title = f"Brute force makes {every:,} box tests to find {counted(len(pairs), 'pair')}"
        p.say(title if method == "brute" else f"{title}; {method} makes {few:,}")
        p.count(
            {
                "boxes": (activity != Activity.INACTIVE).sum(),
                _PAIRS: len(pairs),
                f"box tests by {method}": few,
                f"node visits by {method}": indexes[method].stats.node_visits,
            }
        )
        p.csv({"method": list(work), "work": list(work.values())})
        return work

    return view


def steps_view(boxes: ArrayLike) -> View:
    """A method's box tests one at a time, beside the table of all pairs."""

    @picture(
        "AAABB",
        boxes=Boxes(few_boxes(boxes), most=MOST_BOXES),
        so_far=Steps(summary=True, interval=400),
        method=Choice("method", METHODS, "brute"),
    )
    def view(p: Pen, boxes: Floats, so_far: Steps, method: str) -> None:
        """Numbered boxes, and a table with one square for each pair."""
        scene, table = p.panels
        n = len(boxes)
        tests, pairs = tests_and_pairs(make_index(boxes, method), 4 * n**2 + 100)
        done = np.sort(so_far(tests), axis=1)
        touch = is_among(done, pairs)

        scene.caption(f"{n} boxes")
        scene.objects(boxes)
        scene.links(boxes, done[~touch], "tested", "")
        scene.links(boxes, done[touch], "touching", "")
        scene.boxes(boxes[so_far.current.ravel()], "this step", "this test")

        table.caption(f"{n} × {n - 1} / 2 = {math.comb(n, 2)} pairs")
        draw_pair_table(table, n, "not tested")
        table.boxes(table_cells(done[~touch]), "tested", "tested and apart", fill=0.85, width=0)
        table.boxes(table_cells(done[touch]), "touching", "tested and touching", fill=0.85, width=0)
        table.boxes(table_cells(so_far.current), "this step", "")

        if so_far.at_end:
            listed = ", ".join(f"{a}–{b}" for a, b in sorted(pairs.tolist()))
            p.say(f"Pairs that touch: {len(pairs) if len(pairs) > 8 else listed or 'none'}")
        elif len(done):
            p.say(f"Do boxes {done[-1, 0]} and {done[-1, 1]} touch? {'Yes' if touch[-1] else 'No'}")
        else:
            p.say("No box test yet")
        found = len(np.unique(done[touch], axis=0))
        p.count({"box tests": f"{len(done)} of {len(tests)}", "pairs found": f"{found} of {len(pairs)}"})
        p.csv({"box": done[:, 0], "other": done[:, 1], "touch": touch})

    return view


def count_tests(sizes: Iterable[int], methods: Iterable[str]) -> pd.DataFrame:
    """The work in even scenes by size and method, and the number of pairs. Each answer is verified."""
    names, rows = list(methods), {}
    for n in sizes:
        scene = uniform(n)
        indexes = {name: scene.make_index(name) for name in names}
        oracle = Oracle(scene)
        for name, index in indexes.items():
            if fault := oracle.fault(0, index.pairs()):
                raise RuntimeError(f"{name} is wrong on {scene}: {fault}")
        rows[n] = {name: _work(index) for name, index in indexes.items()} | {_PAIRS: oracle.answer().size}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("boxes")


def growth_plot(counts: pd.DataFrame) -> style.Plot:
    """A table from `count_tests` on log-log axes, with the exponent that fits each column."""
    lines = {name: column[column > 0] for name, column in counts.items() if (column > 0).sum() > 1}
    if not lines:
        raise ValueError("a growth needs at least two sizes with counts above zero")
    slopes = {name: np.polyfit(np.log(line.index), np.log(line), 1)[0] for name, line in lines.items()}
    growths = ", ".join(f"{name} ×{10**slope:.0f}" for name, slope in slopes.items() if name != _PAIRS)
    labels = {name: f"{name}: grows as n^{slope:.2f}" for name, slope in slopes.items()}
    tables = {"work or pairs per frame": pd.DataFrame(lines)}
    return line_chart(
        f"With ten times the boxes, the work grows: {growths}", tables, labels, xscale="log", yscale="log"
    )
