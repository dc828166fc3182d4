"""Views of "Start here": the pairs that a method tests against those that touch, and how both grow."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..boxes import Floats, Ints
from ..broad import METHODS, Activity, make_index
from ..broad.sweep_list import best_axis
from ..experiments.verify import Oracle
from ..scenes import Scene, uniform
from ..views import Boxes, Choice, Pen, Steps, View, draw, handles, picture, style
from .common.pairs import (
    MOST_BOXES,
    draw_pair_table,
    few_boxes,
    is_among,
    table_cells,
    tests_and_pairs,
)

_PAIRS = "pairs that touch"
_Work = dict[str, tuple[Ints, Ints, int]]  # by method: the logged tests, the pairs, the number of all tests


def _work(boxes: Floats, activity: ArrayLike, axis: int = 0) -> _Work:
    """A new sweep would choose its axis anew in every frame. One that lives through a game keeps it, as here."""
    options: dict[str, Any] = {"sweep": {"axis": axis}}
    indexes = {name: make_index(boxes, name, activity=activity, **options.get(name, {})) for name in METHODS}
    return {name: (*tests_and_pairs(index), index.stats.box_tests) for name, index in indexes.items()}


def _scoreboard(ax: Axes, tests: dict[str, int], chosen: str) -> None:
    """One bar for each method. The longest leaves room for its number."""
    rows, counts = np.arange(len(tests)), np.array(list(tests.values()))
    bars = np.column_stack([0 * rows, rows + 0.1, 0.5 * counts / max(counts.max(), 1), rows + 0.32])
    ax.set(xlim=(-0.1, 1.1), ylim=(len(tests) - 0.4, -0.6))
    style.caption(ax, "Box tests")
    draw.boxes(ax, bars, style.TESTED, fill=1, width=0)
    draw.labels(ax, [(0, row - 0.2) for row in rows], tests, align="left")
    draw.labels(ax, [(1, row + 0.22) for row in rows], map(style.number, counts), align="right", bold=True)
    row = list(tests).index(chosen)
    draw.boxes(ax, [-0.06, row - 0.46, 1.06, row + 0.48], style.CURRENT, fill=0, width=1)


def methods_view(scene: Scene) -> View:
    """A moving scene twice: under brute force and under a method of the reader's choice."""
    keys = {"box": style.ACTIVE, "a box test": (style.TESTED, "line"), "boxes that touch": style.TOUCHING}
    if (scene.activity == Activity.PASSIVE).any():
        keys["passive"] = style.PASSIVE
    view = View(legend=keys, panels="AAAAABBBBBCC", height=540)
    view.about = "The same boxes twice, with a line for each box test"
    *stages, board = view.axes
    frame = view.stepper("frame", scene.n_frames - 1, interval=33)
    chosen = view.choice("method", METHODS, "sweep", background=True)
    ends = np.vstack([scene.frame(k).boxes for k in (0, scene.n_frames // 2, scene.n_frames - 1)])
    axis = best_axis(scene.boxes, np.arange(len(scene)))
    # The reader edits the frame on show. Another frame brings the scene's own boxes.
    edited, shown = handles.Boxes(stages, scene) if scene.dim == 2 else None, 0

    def background() -> None:
        for ax, name in zip(stages, ("brute", chosen.value), strict=True):
            draw.look_at(ax, ends, margin=0.02, y_down=scene.tile_size is not None)
            style.caption(ax, "brute: test every pair" if name == "brute" else f"{name}: skip what cannot touch")

    def foreground() -> None:
        nonlocal shown
        boxes, activity = scene.frame(frame.value)[:2]
        if edited:
            if shown != frame.value:
                edited.load(Scene(boxes, activity=activity))
            boxes, activity, shown = edited.value, edited.scene.activity, frame.value
        work, ids = _work(boxes, activity, axis), np.arange(len(boxes))
        for ax, name in zip(stages, ("brute", chosen.value), strict=True):
            tested, pairs, _ = work[name]
            draw.links(ax, boxes, tested, style.TESTED, width=float(np.clip(200 / (len(tested) + 1), 0.2, 1.5)))
            draw.boxes(ax, boxes[activity != Activity.INACTIVE], "white", fill=1, width=0)
            touching = np.isin(ids, pairs)
            for kind, color in ((Activity.PASSIVE, style.PASSIVE), (Activity.ACTIVE, style.ACTIVE)):
                apart = ids[(activity == kind) & ~touching]
                draw.boxes(ax, boxes[apart], color, fill=0.5, width=1.2, keys=apart)
            draw.boxes(ax, boxes[touching], style.TOUCHING, fill=0.65, width=1.2, keys=ids[touching])
        tests = {name: count for name, (_, _, count) in work.items()}
        _scoreboard(board, tests, chosen.value)
        view.table = lambda: pd.DataFrame({"box tests": tests, _PAIRS: len(pairs)}).rename_axis("method")
        few, every = tests[chosen.value], tests["brute"]
        view.title = f"Brute force makes {every:,} box tests to find {len(pairs):,} pair{'s' * (len(pairs) != 1)}"
        if chosen.value != "brute":
            view.title += f"; {chosen.value} makes {few:,}"
        view.counters = {"boxes": int((activity != Activity.INACTIVE).sum()), _PAIRS: len(pairs)}
        view.counters |= {f"box tests by {chosen.value}": few, "tests skipped": f"{1 - few / (every or 1):.1%}"}

    return view.start(foreground, background)


def steps_view(boxes: ArrayLike) -> View:
    """A method's box tests one at a time, beside the table of all pairs."""

    @picture(
        "AAABB",
        boxes=Boxes(few_boxes(boxes), most=MOST_BOXES),
        so_far=Steps("box test", summary=True, interval=400),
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
        scene.links(boxes, done[~touch], "tested", "", width=min(200 / (len(done) + 1), 1))
        scene.links(boxes, done[touch], "touching", "")
        scene.boxes(boxes[so_far.current.ravel()], "this step", "this test")

        table.caption(f"{n} × {n - 1} / 2 = {n * (n - 1) // 2} pairs")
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
    """Box tests in even scenes by size and method, and the number of pairs. Each answer is verified."""
    names, rows = list(methods), {}
    for n in sizes:
        scene = uniform(n)
        indexes = {name: scene.make_index(name) for name in names}
        oracle = Oracle(scene)
        for name, index in indexes.items():
            if fault := oracle.fault(0, index.pairs()):
                raise RuntimeError(f"{name} is wrong on {scene}: {fault}")
        rows[n] = {name: index.stats.box_tests for name, index in indexes.items()} | {_PAIRS: oracle.answer().size}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("boxes")


def growth_plot(counts: pd.DataFrame) -> style.Plot:
    """A table from `count_tests` on log-log axes, with the exponent that fits each column."""
    lines = {name: column[column > 0] for name, column in counts.items() if (column > 0).sum() > 1}
    if not lines:
        raise ValueError("a growth needs at least two sizes with counts above zero")
    slopes = {name: np.polyfit(np.log(line.index), np.log(line), 1)[0] for name, line in lines.items()}
    growths = ", ".join(f"{name} ×{10**slope:.0f}" for name, slope in slopes.items() if name != _PAIRS)
    fig, (ax,) = style.figure(f"Box tests at ten times the boxes: {growths}", "boxes, n", "count in one frame")
    looks = style.method_styles(map(str, lines))
    looks[_PAIRS] = {"color": style.INK, "linestyle": "--"}
    for name, line in lines.items():
        label = name if name == _PAIRS else f"box tests by {name}"
        ax.loglog(line, label=style.plain(f"{label}: n^{slopes[name]:.2f}"), **looks[str(name)])
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter("{x:,.0f}")
        axis.set_minor_formatter("")
    style.legend(fig)
    return fig
