"""Views of "Quadtree splits": insertion step by step, a query, and the two cures for straddlers."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ...boxes import Floats, Ints, bounds
from ...broad.core.common import NONE, ROOT
from ...broad.core.steps import Step
from ...broad.core.structure import TreeLayout
from ...broad.quadtree import Quadtree
from ...scenes import Scene
from ...views import draw, style
from ...views.controls import resize
from ...views.view import View
from ..common.tree_picture import Diagram, LivingTree, Subject, node_boxes, node_keys, tree_of
from ..common.tree_query import search_view
from ..common.trees import box_side, square_around

_STRIDES = 60  # in which the log of a large scene is shown
_KEYS: dict[str, style.Key] = {"straddler": style.STRADDLER, "split line": (style.NODE, "line")}


def _outline(ax: Axes, tree: TreeLayout, split: Ints | None = None, color: str = style.NODE) -> None:
    """The root, and a cross in each node that has split."""
    x0, y0, x1, y1 = tree.boxes[tree.parent[1::4] if split is None else split].T
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    draw.boxes(ax, tree.boxes[ROOT], color, fill=0, width=1.2)
    draw.segments(ax, np.transpose([x0, y, x1, y, x, y0, x, y1]), color, width=0.4 if len(x) > 40 else 1.2)


def _settings(subject: Subject, capacity: int, max_depth: int) -> dict[str, tuple[int, int, int]]:
    if subject.small:
        return {"capacity": (capacity, 1, max(len(subject.first), 2)), "max_depth": (max_depth, 0, 5)}
    return {"capacity": (capacity, 5, 200), "max_depth": (max_depth, 0, 12)}


class Growth:
    """The PLACE and SPLIT rows that a tree logs while it is built."""

    def __init__(self, boxes: Floats, capacity: int, max_depth: int) -> None:
        self.boxes, self.settings = boxes, (capacity, max_depth)
        index = Quadtree(boxes, capacity=capacity, max_depth=max_depth)
        # On each level an object is one visit or one placement, and causes one split at most.
        with index.recording(count=2 * len(boxes) * (max_depth + 2)) as log:
            self.tree = tree_of(index)
        self.rows = log.steps[np.flatnonzero(log.steps[:, 0] != Step.VISIT)]
        self.depth, self.home = self.tree.depth, self.tree.home

    def after(self, count: int) -> tuple[Ints, Ints, Ints]:
        """Each object's node, the nodes that have split and the straddlers, after `count` rows."""
        kind, a, b = self.rows[:count].T
        placed = kind == Step.PLACE
        home = np.full(len(self.home), NONE)
        np.maximum.at(home, a[placed], b[placed])  # objects only move down, to later nodes
        has_split = np.zeros(len(self.depth), bool)
        has_split[a[~placed]] = True
        return home, a[~placed], np.flatnonzero((home == self.home) & has_split[home])

    def story(self, count: int) -> str:
        """What the last of `count` rows did."""
        (kind, a, b), (home, split, _) = self.rows[count - 1], self.after(count - 1)
        if kind == Step.SPLIT:
            return f"{(home == a).sum()} boxes are over capacity: {'the root' if a == ROOT else 'their node'} splits"
        if home[a] != NONE:
            return f"Box {a} fits a child, and is handed down to depth {self.depth[b]}"
        where = "the root" if b == ROOT else f"a node at depth {self.depth[b]}"
        return f"Box {a} straddles a split line, and stays in {where}" if b in split else f"Box {a} enters {where}"


def _depth_bars(ax: Axes, depths: Ints, straddlers: Ints, final_depths: Ints) -> None:
    y = np.arange(final_depths.max() + 1)
    everyone, stuck = np.bincount(depths, minlength=len(y)), np.bincount(straddlers, minlength=len(y))
    longest = max(everyone.max(), np.bincount(final_depths).max())
    ax.set(xlim=(-0.16, 1.32), ylim=(max(len(y), 6) - 0.4, -0.6))
    for start, stop, color in ((0 * y, stuck, style.STRADDLER), (stuck, everyone, style.PASSIVE)):
        draw.boxes(ax, np.transpose([start / longest, y - 0.3, stop / longest, y + 0.3]), color, fill=1, width=0)
    draw.labels(ax, [(-0.06, depth) for depth in y], y, style.MUTED, align="right")
    draw.labels(ax, np.transpose([everyone / longest, y]), map(style.number, everyone), align="left", shift=(5, 0))


def insertion_view(scene: Scene | ArrayLike, capacity: int = 25, max_depth: int = 10) -> View:
    """The tree as the boxes go in, step by step. Each edit builds it anew."""
    subject = Subject(scene)
    growth = Growth(subject.first, capacity, max_depth)
    now: style.Key = (style.CURRENT, "outline") if subject.small else style.ACTIVE
    view = View(legend={"box": subject.color, **_KEYS, "this step": now}, panels="AB" if subject.small else "AAABB")
    view.about = "Boxes in a square that splits into quarters wherever it is crowded"
    space, beside = view.axes
    subject.edit_on(space)
    knobs = [view.slider(name, *numbers) for name, numbers in _settings(subject, capacity, max_depth).items()]
    stepper = view.stepper("step", 0, interval=900 if subject.small else 120)

    def background() -> None:
        subject.backdrop(space, around=square_around)
        style.caption(beside, "The tree, with the boxes of each node" if subject.small else "Boxes at each depth")

    def foreground() -> None:
        nonlocal growth
        settings = knobs[0].value, knobs[1].value
        if growth.boxes is not subject.boxes or growth.settings != settings:
            growth = Growth(subject.boxes, *settings)
        tree, last = growth.tree, len(growth.rows)
        stops = np.linspace(0, last, (last if subject.small else _STRIDES) + 1).round().astype(int)
        count = stops[resize(stepper, len(stops) - 1)]
        home, split, straddlers = growth.after(count)
        inside, nodes = np.flatnonzero(home != NONE), np.arange(1 + 4 * len(split))
        view.title = f"Boxes that straddle a split line: {len(straddlers):,} of {len(inside):,}"
        _outline(space, tree, split)
        style.caption(space, f"The scene: capacity {settings[0]}, at most {settings[1]} splits deep")
        if subject.small:
            before_splits = np.flatnonzero(growth.rows[:, 0] == Step.SPLIT)  # when a node is at its fullest
            diagram = Diagram(beside, tree, [growth.after(stop)[0] for stop in (*before_splits, last)])
            diagram.show(nodes, home)
            diagram.objects(straddlers, style.STRADDLER)
            node_boxes(space, tree, nodes, fill=0.01)
            draw.boxes(space, subject.boxes[home == NONE], style.PASSIVE, fill=0, width=1, dashed=True)
            subject.show(space, np.setdiff1d(inside, straddlers), keys=diagram.keys)
            subject.show(space, straddlers, style.STRADDLER, diagram.keys)
            if 0 < count < last:
                kind, a, b = growth.rows[count - 1]
                draw.boxes(
                    space, (tree.boxes if kind == Step.SPLIT else subject.boxes)[a], style.CURRENT, fill=0, width=3
                )
                diagram.mark([a if kind == Step.SPLIT else b], style.CURRENT)
                view.title = growth.story(count)
        else:
            if 0 < count < last:  # the boxes go in by their rows
                subject.show(space, inside[-max(len(home) // _STRIDES, 1) :])
            subject.show(space)
            subject.show(space, straddlers, style.STRADDLER)
            _depth_bars(beside, growth.depth[home[inside]], growth.depth[home[straddlers]], growth.depth[growth.home])
        if not count:
            view.title = "An empty root: a square around all that will come"
        view.counters = {"boxes inserted": len(inside), "nodes": len(nodes), "straddlers": len(straddlers)}
        view.counters["in the fullest node"] = np.bincount(home[inside]).max(initial=0)
        view.counters["depth used"] = f"{growth.depth[nodes].max()} of {knobs[1].value}"
        view.table = lambda: pd.DataFrame(
            {"box": inside, "node": home[inside], "depth": growth.depth[home[inside]]}
        ).assign(straddles=np.isin(inside, straddlers))

    return view.start(foreground, background)


def query_view(
    scene: Scene | ArrayLike, query: ArrayLike | None = None, capacity: int = 25, max_depth: int = 10
) -> View:
    """The nodes that a query visits, and the boxes that it is tested against. The tree lasts while boxes move."""
    subject, keys = Subject(scene), {"split line": (style.MUTED, "line")}  # green is for the nodes that it enters
    settings = _settings(subject, capacity, max_depth)
    return search_view(subject, query, Quadtree, settings, lambda ax, tree: _outline(ax, tree, None, style.MUTED), keys)


def cures_view(scene: Scene | ArrayLike, tile_size: Any = None, capacity: int = 25) -> View:
    """A plain, a tile-aligned and a loose tree. `tile_size` defaults to the scene's, or else to a typical box."""
    subject = Subject(scene)
    tile = (subject.scene.tile_size or box_side(subject.first)) if tile_size is None else tile_size
    kinds: dict[str, dict[str, Any]] = {"plain": {}, "tile-aligned": {"tile_size": tile}, "loose": {"loose": True}}
    view = View(
        legend={"box": subject.color, **_KEYS, "a loose node's reach": (style.QUERY, "dashed")},
        panels="ABC",
        height=450,
    )
    view.about = "The same boxes in three quadtrees, with those that straddle a split line marked"
    subject.edit_on(view.axes, snap=None if tile_size is None else float(np.min(tile)) / 4)
    knob = view.slider("capacity", *_settings(subject, capacity, 0)["capacity"])
    trees = [LivingTree(subject, Quadtree) for _ in kinds]

    def all_roots(boxes: Floats) -> Floats:
        return bounds(np.array([tree_of(Quadtree(boxes, max_depth=0, **how)).boxes[ROOT] for how in kinds.values()]))

    def background() -> None:
        subject.backdrop(*view.axes, around=all_roots)

    def foreground() -> None:
        counts = {}
        for number, (ax, living, (name, options)) in enumerate(zip(view.axes, trees, kinds.items(), strict=True)):
            if subject.small:
                living.forget()  # so that the root follows the boxes
            tree = living.follow(capacity=knob.value, **options)
            assert isinstance(living.index, Quadtree)
            straddlers, home = living.index.straddlers(), tree.home
            keys = np.column_stack([np.arange(len(home)), node_keys(home, number)]) if subject.small else None
            _outline(ax, tree)
            if name == "loose":  # the node of the box in hand, or else of the one in the middle of the list
                node = home[[*subject.edited.held, len(home) // 2][0]]
                draw.boxes(ax, tree.boxes[node], style.QUERY, fill=0.15, width=0)
                draw.boxes(ax, tree.reach[node], style.QUERY, fill=0, width=2, dashed=True)
            if subject.small:
                nodes = np.unique(home)
                draw.boxes(
                    ax, tree.reach[nodes], style.QUERY, fill=0, width=0, dashed=True, keys=node_keys(nodes, number)
                )
            subject.show(ax, np.setdiff1d(tree.ids, straddlers) if subject.small else None, keys=keys)
            subject.show(ax, straddlers, style.STRADDLER, keys)
            style.caption(ax, name.capitalize())
            counts[name] = len(straddlers)
        view.counters = {f"straddlers, {name}": count for name, count in counts.items()}
        view.title = "Straddlers: {:,} in the plain tree, {:,} once aligned, {:,} once loose".format(*counts.values())
        view.table = lambda: pd.DataFrame({"tree": list(counts), "straddlers": list(counts.values())})

    return view.start(foreground, background)
