"""Views of "Bounding-box hierarchies": the levels, two kinds of descent, and the decay of a refitted tree."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...boxes import Floats, Ints, bounds, boxes_overlap
from ...broad.bvh import REBUILD_COST, Hierarchy
from ...broad.bvh_build import BUILDS
from ...broad.core.steps import Step
from ...broad.core.structure import TreeLayout
from ...experiments.verify import Oracle
from ...scenes import Scene
from ...views import Box, Choice, Frames, Pen, Picture, Steps, Toggle, draw, picture, style
from ...views.watch import SIDES
from ..common.pairs import few_boxes
from ..common.tree_diagram import TreeDiagram, paths_to_root
from ..common.tree_editing import editable, is_small, living_tree, logged, rebuild_button, tree_of
from ..common.tree_query import search_view
from ..common.trees import box_around, draw_tests

# For each policy, the wasted work at which a tree is rebuilt.
_POLICIES = {"refit only": math.inf, "default": REBUILD_COST, "rebuild always": -1.0}


def _never_rebuilt(boxes: Floats, **options: Any) -> Hierarchy:
    index = Hierarchy(boxes, **options)
    index.rebuild_cost = math.inf
    return index


def _sliders(scene: Scene | ArrayLike, fanout: int, leaf_size: int) -> dict[str, Any]:
    most = 4 if is_small(scene) else 16
    return {"fanout": (fanout, 2, most), "leaf_size": (leaf_size, 1, most)}


def levels_of(tree: TreeLayout) -> list[Ints]:
    """For each depth, the nodes that together hold every box once: those at that depth, and the leaves above it."""
    depth, is_leaf = tree.depth, np.bincount(tree.homes, minlength=len(tree.parent)) > 0
    return [np.flatnonzero((depth == level) | (is_leaf & (depth < level))) for level in range(depth.max() + 1)]


def levels_view(scene: Scene | ArrayLike, fanout: int = 2, leaf_size: int = 1, depth: int = 1) -> Picture:
    """The nodes at one depth, in the scene and in the tree. Dragging a box refits them. The `result` is the index."""
    small = is_small(scene)

    @picture(
        "AB" if small else "AAABB",
        main="fanout" if small else "build",
        boxes=editable(scene),
        **_sliders(scene, fanout, leaf_size),
        build=Choice("build", BUILDS, "morton"),
        rebuild=rebuild_button(),
        show_order=Toggle("show the order of the boxes"),
        depth=Steps("depth", start=depth, interval=900),
    )
    def view(p: Pen, boxes: Floats, rebuild: int, show_order: bool, depth: Steps, **options: Any) -> Hierarchy:
        """Boxes wrapped in larger boxes, and the tree that they form."""
        side, living = p.panels[1], living_tree(p, _never_rebuilt, boxes, rebuild, **options)
        tree = living.tree
        levels = p.keep(lambda _: levels_of(tree), living.index)  # A refit keeps the tree's shape.
        nodes = depth.choose(levels)
        p.look_at(boxes, steady=True)
        p.caption("The scene")
        side.caption("The tree" if small else "The number of nodes at each depth")
        diagram = TreeDiagram([p], side if small else None, tree)
        diagram.nodes(nodes, "node", "node at this depth", fill=0.13, width=np.clip(80 / len(nodes), 0.7, 2.5))
        if small:
            diagram.nodes(tree.parent[nodes] if depth.step else [], "skipped", "its parent", scale=0)
        else:
            side.bars(dict(enumerate(map(len, levels))), "node", current=depth.step)
        if show_order:
            p.curve(draw.centers(boxes[tree.ids]), "query", "order of the boxes", width=2 if small else 0.5)
        diagram.objects(boxes)

        areas = (tree.boxes[:, 2:] - tree.boxes[:, :2]).prod(axis=1)
        share = areas[nodes].sum() / areas[tree.root] if areas[tree.root] else 1
        p.say(f"The areas of the nodes at depth {depth.step} add up to {share:.0%} of the root's area")
        p.count(
            {
                "nodes at this depth": len(nodes),
                "nodes in the tree": len(tree.boxes),
                "depth of the deepest leaf": len(levels) - 1,
                "state of the tree": "refitted" if living.has_moved else "freshly built",
            }
        )
        p.csv(lambda: pd.DataFrame(tree.boxes, columns=SIDES).assign(parent=tree.parent))
        return living.index

    return view


def query_view(
    scene: Scene | ArrayLike, query: ArrayLike | None = None, fanout: int = 2, leaf_size: int = 1
) -> Picture:
    """The descent of a query, step by step. Dragging a box refits the tree."""
    return search_view(scene, query, _never_rebuilt, _sliders(scene, fanout, leaf_size))


def _describe(tree: TreeLayout, kind: int, a: int, b: int, touch: bool) -> str:
    """A row of the log in words. A node is named by the boxes below it."""

    def name(node: int) -> str:
        below = tree.ids[(paths_to_root(tree, tree.homes) == node).any(axis=1)]
        return f"[{' '.join(map(str, below))}]" if len(below) <= 8 else f"[{len(below)} boxes]"

    if kind == Step.TEST:
        return f"Box test: boxes {a} and {b} {'touch' if touch else 'are apart'}"
    if kind == Step.VISIT:
        return f"Box {a} {'touches' if touch else 'misses'} the leaf {name(b)}"
    if a == b:
        return f"Node {name(a)} is paired with itself, to find the pairs inside it"
    return f"Nodes {name(a)} and {name(b)} {'touch, so they are opened' if touch else 'are apart, so they are skipped'}"


def pairs_view(boxes: ArrayLike, fanout: int = 2, leaf_size: int = 1, step: int | None = None) -> Picture:
    """The tree is descended against itself, from `step` of its log or else from the end."""

    @picture(
        "AB",
        boxes=editable(few_boxes(boxes, most=1000)),
        leaf_size=_sliders(boxes, fanout, leaf_size)["leaf_size"],
        rebuild=rebuild_button(),
        so_far=Steps(start=step, interval=900, summary=True),
    )
    def view(p: Pen, boxes: Floats, leaf_size: int, rebuild: int, so_far: Steps) -> None:
        """Two nodes of one tree, which are compared with each other."""
        side, living = p.panels[1], living_tree(p, _never_rebuilt, boxes, rebuild, fanout=fanout, leaf_size=leaf_size)
        done = so_far(logged(living.index, living.index.pairs))
        tests = np.sort(so_far.of(Step.TEST), axis=1)
        p.look_at(boxes, steady=True)
        p.caption("The scene")
        side.caption("The tree")
        p.say(f"Pairs that needed a box test: {len(tests):,} of {math.comb(len(boxes), 2):,}")
        diagram, marked = TreeDiagram([p], side, living.tree), {}
        for kind, a, b in so_far.current:
            sides = [
                (a, kind == Step.VISIT_PAIR, ("node", "first of the pair")),
                (b, kind != Step.TEST, ("query", "second of the pair")),
            ]
            for item, is_node, role in sides:
                if is_node:
                    diagram.nodes([item], role, fill=0.15, width=3)
                else:
                    marked[role] = [item]
            both = ((living.tree.boxes if is_node else boxes)[item] for item, is_node, _ in sides)
            p.say(_describe(living.tree, kind, a, b, bool(boxes_overlap(*both))))
        diagram.objects(boxes, marked)
        touch = draw_tests(p, boxes, tests, "tested")
        p.count({"node visits": len(done) - len(tests), "box tests": len(tests)})
        p.csv({"a": tests[:, 0], "b": tests[:, 1], "touch": touch})

    return view


def _play(scene: Scene, policy: str, fanout: int, leaf_size: int) -> Iterator[tuple[Any, Ints]]:
    """The index and its pairs, frame after frame."""
    index = scene.make_index("bvh", fanout=fanout, leaf_size=leaf_size)
    index.rebuild_cost = _POLICIES[policy]
    for frame in range(scene.n_frames):
        if frame:
            scene.change(frame).apply(index)
        yield index, index.pairs()


def decay(scene: Scene, fanout: int = 8, leaf_size: int = 8) -> pd.DataFrame:
    """A row for each policy of rebuilding and each frame. Every frame's pairs are verified."""
    rows, oracle = [], Oracle(scene)
    for policy in _POLICIES:
        for frame, (index, pairs) in enumerate(_play(scene, policy, fanout, leaf_size)):
            stats, verified = index.stats, not oracle.fault(frame, pairs)
            rows.append((policy, frame, stats.box_tests, stats.node_visits, stats.rebuilds, verified))
    return pd.DataFrame(rows, columns=["policy", "frame", "box tests", "node visits", "builds", "verified"])


def decay_view(scene: Scene, fanout: int = 4, leaf_size: int = 4) -> Picture:
    """The leaves of a tree that is only ever refitted, beside those of one that is rebuilt when that pays.

    A query can be dragged over both, and shows the leaves that it would have to open.
    """
    if not isinstance(scene, Scene) or scene.n_frames < 2 or scene.dim != 2:
        raise ValueError("decay_view needs a 2D Scene that moves, such as uniform(200, frames=100)")
    names = {"refit only": "never rebuilt", "default": "rebuilt when it pays"}
    table = decay(scene, fanout, leaf_size).pivot(index="frame", columns="policy")
    work = (table["box tests"] + table["node visits"]) / 1000
    rebuilds = list(work["default"][table["builds", "default"] > 0].items())[1:]
    trees = {policy: [tree_of(index) for index, _ in _play(scene, policy, fanout, leaf_size)] for policy in names}
    world, top = bounds(scene.boxes), 1.08 * work.max(axis=None) or 1

    @picture(
        "ABC",
        charts="C",
        height=480,
        hint="Drag the query or its edges.",
        frame=Frames(scene.n_frames, start=60),
        query=Box(box_around(draw.centers(world)[0], np.ptp(world[::2]) / 30), on="AB"),
    )
    def view(p: Pen, frame: int, query: Floats) -> None:
        """A swarm under two trees, and a chart of the work that each needs in every frame."""
        chart = p.panels[2]
        chart.chart("frame", "work (thousands)", xlim=(0, scene.n_frames - 1), ylim=(0, top))
        chart.caption("Box tests + node visits")
        for pen, (policy, name), color in zip(p.panels, names.items(), (style.TOUCHING, style.NODE), strict=False):
            tree = trees[policy][frame]
            leaves = tree.boxes[np.unique(tree.homes)]
            opened = leaves[boxes_overlap(leaves, query)]
            pen.look_at(world)
            pen.caption(f"Leaves: {name}", color)
            pen.boxes(leaves, color, fill=0.08, width=1)
            pen.boxes(scene.frame(frame).boxes, fill=0.6, width=0)
            pen.boxes(opened, "query", "leaf that the query opens", width=1.3)
            pen.boxes(query, "query", fill=0.5)
            chart.curve(list(enumerate(work[policy])), color, name)
            p.count({f"leaves opened ({name})": len(opened)})
        chart.dots(rebuilds, "node", "rebuild", marker="^")
        chart.segments([frame, 0, frame, top], style.CURRENT, width=1.5)
        ratio = work["refit only"][frame] / (work["default"][frame] or 1)
        p.say(f"In frame {frame}, the tree that is never rebuilt needs {ratio:.1f} times the work")
        p.csv(work.add_suffix(": work in thousands"))

    return view
