"""Views of "Quadtree splits": insertion step by step, a query, and the two cures for straddlers."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...boxes import Floats, Ints
from ...broad.core.common import NONE, ROOT
from ...broad.core.steps import Step
from ...broad.core.structure import TreeLayout
from ...broad.quadtree import Quadtree
from ...scenes import Scene
from ...views import Pen, Picture, Steps, picture, style
from ..common.tree_diagram import TreeDiagram
from ..common.tree_editing import editable, is_small, living_tree, tree_of
from ..common.tree_query import search_view
from ..common.trees import box_side, boxes_of


def _draw_splits(p: Pen, tree: TreeLayout, split: Ints | None = None, color: str = style.NODE) -> None:
    """The root, and a cross in each node that has split."""
    x0, y0, x1, y1 = tree.boxes[tree.parent[1::4] if split is None else split].T
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    p.boxes(tree.boxes[ROOT], color, fill=0, width=1.2)
    p.segments(np.transpose([x0, y, x1, y, x, y0, x, y1]), color, "split line", width=0.4 if len(x) > 40 else 1.2)


def _sliders(scene: Scene | ArrayLike, capacity: int, max_depth: int) -> dict[str, Any]:
    if is_small(scene):
        return {"capacity": (capacity, 1, len(boxes_of(scene)) + 1), "max_depth": (max_depth, 0, 5)}
    return {"capacity": (capacity, 5, 200), "max_depth": (max_depth, 0, 12)}


class Growth:
    """A quadtree, with the INSERT and SPLIT rows that it logged while it was built."""

    def __init__(self, boxes: Floats, capacity: int, max_depth: int) -> None:
        self.index = Quadtree(boxes, capacity=capacity, max_depth=max_depth)
        # At each depth, an object is one visit or one insertion, and causes at most one split.
        with self.index.recording(count=2 * len(boxes) * (max_depth + 2)) as log:
            self.tree = tree_of(self.index)
        self.rows = log.steps[log.steps[:, 0] != Step.VISIT]
        self.depth, self.home = self.tree.depth, self.tree.home

    def after(self, count: int) -> tuple[Ints, Ints, Ints]:
        """Each object's node, the nodes that have split and the straddlers, after `count` rows."""
        kind, a, b = self.rows[:count].T
        inserts = kind == Step.INSERT
        home = np.full(len(self.home), NONE)
        np.maximum.at(home, a[inserts], b[inserts])  # Objects only move down, to nodes with higher numbers.
        return home, a[~inserts], np.flatnonzero((home == self.home) & np.isin(home, a[~inserts]))

    def describe(self, row: int) -> str:
        (kind, a, b), (home, split, _) = self.rows[row], self.after(row)
        if kind == Step.SPLIT:
            return f"A node with {(home == a).sum()} boxes is over capacity, so it splits"
        if home[a] != NONE:
            return f"Box {a} fits a child, and is handed down to depth {self.depth[b]}"
        where = "the root" if b == ROOT else f"a node at depth {self.depth[b]}"
        return f"Box {a} straddles a split line, and stays in {where}" if b in split else f"Box {a} enters {where}"


def insertion_view(scene: Scene | ArrayLike, capacity: int = 25, max_depth: int = 10) -> Picture:
    """The tree as the boxes go in, step by step. Each edit builds it anew. The view's `result` is the index."""
    small = is_small(scene)

    @picture(
        "AB" if small else "AAABB",
        boxes=editable(scene),
        **_sliders(scene, capacity, max_depth),
        so_far=Steps(interval=900 if small else 120, summary=True),
    )
    def view(p: Pen, boxes: Floats, capacity: int, max_depth: int, so_far: Steps) -> Quadtree:
        """Boxes in a square that splits into quarters wherever it is crowded."""
        side, growth = p.panels[1], p.keep(Growth, boxes, capacity, max_depth)
        count = len(so_far(growth.rows, most=None if small else 60))
        home, split, straddlers = growth.after(count)
        inside, nodes = np.flatnonzero(home != NONE), np.arange(1 + 4 * len(split))
        p.look_at(growth.tree.boxes[ROOT], steady=True)
        p.caption("The scene")
        side.caption("The tree, with the boxes of each node" if small else "The number of boxes at each depth")
        _draw_splits(p, growth.tree, split)
        diagram = TreeDiagram([p], side if small else None, growth.tree, nodes=nodes, home=home)
        diagram.objects(boxes, {"straddler": straddlers}, inside if small else None)
        p.say(f"Boxes that straddle a split line: {len(straddlers):,} of {len(inside):,}")
        if small:
            p.boxes(boxes[home == NONE], "skipped", "not inserted yet")
            for kind, a, b in so_far.current:
                diagram.nodes([a if kind == Step.SPLIT else b], "this step")
                p.boxes(boxes[[a] if kind == Step.INSERT else []], "this step")
                p.say(growth.describe(count - 1))
        else:
            p.boxes(boxes[inside[-len(so_far.current) // 4 - 1 :]], "box", "inserted last", fill=0.8, width=0.7)
            totals, stuck = (
                np.bincount(growth.depth[home[ids]], minlength=max_depth + 1) for ids in (inside, straddlers)
            )
            side.bars(dict(enumerate(totals)), "passive", parts={"straddler": stuck})
        p.count(
            {
                "straddlers": len(straddlers),
                "nodes": len(nodes),
                "depth of the tree": growth.depth[nodes].max(),
                "most boxes in one node": np.bincount(home[inside]).max(initial=0),
            }
        )
        p.csv(lambda: {"box": inside, "node": home[inside], "straddles": np.isin(inside, straddlers)})
        return growth.index

    return view


def query_view(
    scene: Scene | ArrayLike, query: ArrayLike | None = None, capacity: int = 25, max_depth: int = 10
) -> Picture:
    """The nodes that a query visits, and the boxes that it is tested against. The tree lasts while boxes move."""
    grey_splits = partial(_draw_splits, color=style.MUTED)  # Green is for the nodes that the query enters.
    return search_view(scene, query, Quadtree, _sliders(scene, capacity, max_depth), grey_splits)


def cures_view(scene: Scene | ArrayLike, tile_size: Any = None, capacity: int = 25) -> Picture:
    """A plain, a tile-aligned and a loose tree. The view's `result` holds the three indexes by name.

    `tile_size` defaults to the scene's, or else to the side of a typical box.
    """
    tile = (getattr(scene, "tile_size", None) or box_side(boxes_of(scene))) if tile_size is None else tile_size
    kinds: dict[str, Any] = {"plain": {}, "tile-aligned": {"tile_size": tile}, "loose": {"loose": True}}

    @picture(
        "ABC",
        height=450,
        boxes=editable(scene, on="ABC", snap=np.min(tile) / 4),
        capacity=_sliders(scene, capacity, 0)["capacity"],
    )
    def view(p: Pen, boxes: Floats, capacity: int) -> dict[str, Quadtree]:
        """The same boxes in three quadtrees, with those that straddle a split line marked."""
        rebuild = is_small(boxes) and boxes  # A small scene's roots are fitted to its boxes at every move.
        trees = [living_tree(p, Quadtree, boxes, rebuild, capacity=capacity, **options) for options in kinds.values()]
        for pen, name, living in zip(p.panels, kinds, trees, strict=True):
            straddlers = living.index.straddlers()
            pen.look_at([each.tree.boxes[ROOT] for each in trees], steady=True)
            pen.caption(f"The {name} tree")
            _draw_splits(pen, living.tree)
            TreeDiagram([pen], None, living.tree).objects(boxes, {"straddler": straddlers})
            p.count({f"straddlers in the {name} tree": len(straddlers)})
        # The loose tree shows the node of the box that was picked up last, or at first of the middle box in the list.
        box = [*p.inputs["boxes"].held, len(boxes) // 2][0]
        loose = trees[-1].tree
        pen.boxes(boxes[box], "this step", "chosen box", width=2)
        pen.boxes(loose.boxes[loose.home[box]], "query", "its node", fill=0.15, width=0)
        pen.boxes(loose.bounds[loose.home[box]], "query", "its loose bounds", width=2, dashed=True)
        p.say(
            "Straddlers: {:,} in the plain tree, {:,} when aligned, {:,} when loose".format(*p.view.counters.values())
        )
        return {name: living.index for name, living in zip(kinds, trees, strict=True)}

    return view
