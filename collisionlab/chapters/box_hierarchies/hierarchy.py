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
from ...views import draw, handles, style
from ...views.controls import resize
from ...views.view import View
from ..common.tree_picture import Diagram, LivingTree, Subject, logged, node_boxes, node_keys, path_keys, tree_of
from ..common.tree_query import search_view

# How much waste a tree puts up with before it is rebuilt.
_POLICIES = {"refit only": math.inf, "default": REBUILD_COST, "rebuild always": -1.0}
_MOST_BOXES = 1000  # whose every test is drawn


def _only_refitted(boxes: Floats, **options: Any) -> Hierarchy:
    index = Hierarchy(boxes, **options)
    index.rebuild_cost = _POLICIES["refit only"]
    return index


def _settings(subject: Subject, fanout: int, leaf_size: int) -> dict[str, tuple[int, int, int]]:
    most = 4 if subject.small else 16
    return {"fanout": (fanout, 2, most), "leaf_size": (leaf_size, 1, most)}


def cuts(tree: TreeLayout) -> list[Ints]:
    """For each depth, the nodes that together hold every box once: its own, and the leaves above it."""
    depth, is_leaf = tree.depth, np.bincount(tree.homes, minlength=len(tree.parent)) > 0
    return [np.flatnonzero((depth == level) | (is_leaf & (depth < level))) for level in range(depth.max() + 1)]


def _lower_levels(diagram: Diagram, levels: list[Ints], chosen: int) -> None:
    """Below the diagram of a large tree, a bar for each further depth. Beside both, the numbers of nodes."""
    ax, width, rows = diagram.ax, diagram.width, range(len(levels))
    ax.set(xlim=(-0.12 * width, 1.25 * width), ylim=(max(len(levels), 4) - 0.4, -0.6))
    for row in rows[len(diagram.levels) :]:
        color = style.NODE if row == chosen else style.INACTIVE
        draw.boxes(ax, [0, row - 0.2, width, row + 0.2], color, fill=1, width=0)
    look: dict[str, Any] = {"align": "right", "size": min(style.SMALL_SIZE, 220 / len(levels))}
    draw.labels(ax, [(-0.03 * width, row) for row in rows], rows, style.MUTED, **look)
    draw.labels(ax, [(1.23 * width, row) for row in rows], [f"{len(nodes):,}" for nodes in levels], **look)


def levels_view(
    scene: Scene | ArrayLike, fanout: int = 2, leaf_size: int = 1, depth: int = 1, build: str = "morton"
) -> View:
    """The nodes at one depth, in the scene and in the tree. The root has depth 0. Dragging a box refits them."""
    subject = Subject(scene)
    keys: dict[str, style.Key] = {"box": subject.color, "node at this depth": style.NODE}
    view = View(legend=keys | {"its parent": (style.MUTED, "dashed"), "order": (style.QUERY, "line")}, panels="AB")
    view.about = "Boxes wrapped in larger boxes, and the tree that they form"
    space, beside = view.axes
    subject.edit_on(space)
    knobs = {name: view.slider(name, *numbers) for name, numbers in _settings(subject, fanout, leaf_size).items()}
    living = LivingTree(subject, _only_refitted)
    living.add_rebuild_button(view)
    first = living.follow(fanout=fanout, leaf_size=leaf_size, build=build)
    built, levels, diagram = living.index, cuts(first), Diagram(beside, first)
    knobs["build"] = view.choice("build", BUILDS, build)
    view.main = knobs["fanout" if subject.small else "build"]
    order = view.toggle("order of the leaves")
    step = view.stepper("depth", len(levels) - 1, depth, interval=900)

    def background() -> None:
        subject.backdrop(space)
        style.caption(space, "The scene")
        style.caption(beside, "The tree" if subject.small else "The tree: each depth, and its number of nodes")

    def foreground() -> None:
        nonlocal built, levels, diagram
        tree = living.follow(**{name: knob.value for name, knob in knobs.items()})
        if living.index is not built:  # a refit keeps the tree's shape
            built, levels, diagram = living.index, cuts(tree), Diagram(beside, tree)
        step.max = len(levels) - 1
        nodes = levels[step.value]
        diagram.show()
        diagram.mark(nodes, style.NODE, scale=1.9)
        if not len(diagram.home):
            _lower_levels(diagram, levels, step.value)
        node_boxes(space, tree, diagram.nodes)
        if step.value and len(nodes) <= 64:
            node_boxes(space, tree, levels[step.value - 1], style.MUTED, width=1, dashed=True)
        node_boxes(space, tree, nodes, fill=0.13, width=2.5 if subject.small else 1.5 if len(nodes) <= 64 else 0.7)
        if order.value:
            draw.curve(space, draw.centers(subject.boxes[tree.ids]), style.QUERY, width=2 if subject.small else 0.5)
        subject.show(space, keys=diagram.keys)
        areas = np.diff(tree.boxes[np.append(tree.root, nodes)].reshape(-1, 2, 2), axis=1).prod(axis=2)
        share = f"{areas[1:].sum() / areas[0, 0]:.0%}" if areas[0, 0] else "100%"
        view.title = f"Depth {step.value}: {len(nodes):,} nodes, whose areas add up to {share} of the root's"
        if not step.value:
            view.title = "Depth 0: the root is one box around everything"
        view.counters = {"nodes at this depth": len(nodes), "nodes in all": len(tree.boxes), "deepest leaf": step.max}
        view.counters["the tree is"] = "refitted" if living.dragged else "freshly built"
        columns = ["xmin", "ymin", "xmax", "ymax"]
        view.table = lambda: pd.DataFrame(tree.boxes, columns=columns).assign(parent=tree.parent).rename_axis("node")

    return view.start(foreground, background)


def query_view(scene: Scene | ArrayLike, query: ArrayLike | None = None, fanout: int = 2, leaf_size: int = 1) -> View:
    """The descent of a query, step by step. Dragging a box refits the tree."""
    subject, keys = Subject(scene), {"node skipped (✕)": (style.MUTED, "dashed")}
    return search_view(subject, query, _only_refitted, _settings(subject, fanout, leaf_size), keys=keys)


def _name(tree: TreeLayout, node: int) -> str:
    """A node, by the boxes below it."""
    below = tree.ids[(path_keys(tree, tree.homes) == node_keys(node)).any(axis=1)]
    return f"[{' '.join(map(str, below))}]" if len(below) <= 8 else f"[{len(below)} boxes]"


def _comparison(tree: TreeLayout, kind: int, a: int, b: int, touch: bool) -> str:
    if kind == Step.TEST:
        return f"Box test: {a} and {b} {'touch' if touch else 'are apart'}"
    if kind == Step.VISIT:
        return f"Box {a} {'touches' if touch else 'misses'} the leaf {_name(tree, b)}"
    if a == b:
        return f"Node {_name(tree, a)} meets itself: there may be pairs inside"
    verdict = "touch: look further down" if touch else "are apart: no pair between them"
    return f"{_name(tree, a)} and {_name(tree, b)} {verdict}"


def pairs_view(boxes: ArrayLike, fanout: int = 2, leaf_size: int = 1, step: int | None = None) -> View:
    """The tree descends into itself, from `step` of its log or else from the end."""
    subject = Subject(boxes)
    if len(subject.first) > _MOST_BOXES:
        raise ValueError(f"pairs_view draws every test, so it takes up to {_MOST_BOXES:,} boxes")
    keys: dict[str, style.Key] = {"one side": style.NODE, "the other": style.QUERY}
    view = View(legend=keys | {"tested": (style.TESTED, "line"), "touch": (style.TOUCHING, "line")}, panels="AB")
    view.about = "Two nodes of one tree, held against each other"
    space, beside = view.axes
    subject.edit_on(space)
    size = view.slider("leaf_size", *_settings(subject, fanout, leaf_size)["leaf_size"])
    living = LivingTree(subject, _only_refitted)
    living.add_rebuild_button(view)
    stepper = view.stepper("step", 0, interval=900)

    def background() -> None:
        subject.backdrop(space)
        style.caption(space, "The scene")
        style.caption(beside, "The tree")

    def foreground() -> None:
        tree, rows = living.follow(fanout=fanout, leaf_size=size.value), subject.boxes
        log = logged(living.index, living.index.pairs)
        done = log[: resize(stepper, len(log))]
        tests = done[done[:, 0] == Step.TEST, 1:]
        touch = boxes_overlap(rows[tests[:, 0]], rows[tests[:, 1]])
        diagram = Diagram(beside, tree)
        diagram.show()
        node_boxes(space, tree, diagram.nodes)
        view.title = f"{len(tests):,} of {math.comb(len(rows), 2):,} possible pairs needed a box test"
        if 0 < stepper.value < stepper.max:
            (kind, a, b), sides = done[-1], []
            for which, is_node, color in (
                (a, kind == Step.VISIT_PAIR, style.NODE),
                (b, kind != Step.TEST, style.QUERY),
            ):
                sides.append((tree.boxes if is_node else rows)[which])
                draw.boxes(space, sides[-1], color, fill=0.15, width=3)
                (diagram.mark if is_node else diagram.objects)([which], color)
            view.title = _comparison(tree, kind, a, b, bool(boxes_overlap(*sides)))
        elif stepper.value < stepper.max:
            view.title = "The root meets itself"
        subject.show(space)
        draw.links(space, rows, tests[~touch], style.TESTED, width=3 if subject.small else 1)
        draw.links(space, rows, tests[touch], style.TOUCHING, width=3)
        view.counters = {"node visits": len(done) - len(tests), "box tests": len(tests), "pairs": int(touch.sum())}
        view.table = lambda: pd.DataFrame(np.sort(tests, axis=1), columns=["a", "b"]).assign(touch=touch)

    view.start(foreground, background)
    stepper.value = stepper.max if step is None else step
    return view


def _play(scene: Scene, policy: str, **options: int) -> Iterator[tuple[Any, Ints]]:
    """The index and its pairs, frame after frame."""
    index = scene.make_index("bvh", **options)
    index.rebuild_cost = _POLICIES[policy]
    for frame in range(scene.n_frames):
        if frame:
            scene.change(frame).apply(index)
        yield index, index.pairs()


def decay(scene: Scene, fanout: int = 8, leaf_size: int = 8) -> pd.DataFrame:
    """A row for each frame and each policy of rebuilding. Every frame's pairs are verified."""
    rows, oracle = [], Oracle(scene)
    plays = [_play(scene, policy, fanout=fanout, leaf_size=leaf_size) for policy in _POLICIES]
    for number, results in enumerate(zip(*plays, strict=True)):
        for policy, (index, pairs) in zip(_POLICIES, results, strict=True):
            stats, verified = index.stats, not oracle.fault(number, pairs)
            rows.append((policy, number, stats.box_tests, stats.node_visits, stats.rebuilds, verified))
    return pd.DataFrame(rows, columns=["policy", "frame", "box tests", "node visits", "builds", "verified"])


def decay_view(scene: Scene, fanout: int = 4, leaf_size: int = 4) -> View:
    """The leaves of a tree that is only ever refitted, beside those of one that is rebuilt when it pays.

    A query can be dragged over both, and shows the leaves that it would have to open.
    """
    if not isinstance(scene, Scene) or scene.n_frames < 2 or scene.dim != 2:
        raise ValueError("decay_view needs a 2D Scene that moves, such as uniform(200, frames=100)")
    colors = {"refit only": style.TOUCHING, "default": style.NODE}
    trees: dict[str, list[TreeLayout]] = {policy: [] for policy in colors}
    counts: dict[str, list[tuple[int, int]]] = {policy: [] for policy in colors}
    for policy in colors:
        for index, _ in _play(scene, policy, fanout=fanout, leaf_size=leaf_size):
            counts[policy].append((index.stats.box_tests + index.stats.node_visits, index.stats.rebuilds))
            trees[policy].append(tree_of(index))
    work = {policy: np.array(rows)[:, 0] for policy, rows in counts.items()}
    rebuilt = 1 + np.flatnonzero(np.array(counts["default"])[1:, 1])
    keys: dict[str, style.Key] = {f"leaves and work: {policy}": (color, "line") for policy, color in colors.items()}
    keys |= {"rebuild": (style.NODE, "^"), "query, and the leaves it opens": (style.QUERY, "outline")}
    view = View(legend=keys, panels="ABC", charts="C", height=480)
    view.about = "A swarm under two trees, and a chart of the work that each needs in every frame"
    *stages, chart = view.axes
    view.table = pd.DataFrame(work).rename_axis("frame")
    step = view.stepper("frame", scene.n_frames - 1, 60, interval=50)
    world = bounds(np.array([bounds(scene.frame(k).boxes) for k in range(scene.n_frames)]))
    middle, half = draw.centers(world)[0], (world[2:] - world[:2]).max() / 30
    query = handles.Box(stages, [*(middle - half), *(middle + half)])
    view.hint = "Drag the query or its edges."

    def background() -> None:
        for ax, (policy, color) in zip(stages, colors.items(), strict=True):
            draw.look_at(ax, world, 0.02)
            style.caption(ax, policy.capitalize(), color)
            chart.plot(work[policy] / 1000, color=color, linewidth=2)
        draw.dots(chart, np.transpose([rebuilt, work["default"][rebuilt] / 1000]), style.NODE, marker="^")
        chart.set(xlim=(0, step.max), ylim=(0, 1.08 * max(1, *map(max, work.values())) / 1000))
        style.chart(chart, "frame", "thousands")
        style.caption(chart, "Box tests and node visits")

    def foreground() -> None:
        k = step.value
        boxes, opened = scene.frame(k).boxes, []
        for number, (ax, (policy, color)) in enumerate(zip(stages, colors.items(), strict=True)):
            tree = trees[policy][k]
            leaves = np.unique(tree.homes)
            node_boxes(ax, tree, leaves, color, number, fill=0.08, width=1)
            links = np.tile(np.arange(len(boxes)), (2, 1)).T  # a box and, if it moves, its leaf
            links[tree.ids, 1] = node_keys(tree.homes, number)
            draw.boxes(ax, boxes, style.ACTIVE, fill=0.6, width=0, keys=links)
            opened.append(leaves[boxes_overlap(tree.boxes[leaves], query.value)])
            node_boxes(ax, tree, opened[-1], style.QUERY, number, width=1.3)
            draw.boxes(ax, query.value, style.QUERY, fill=0.5, width=2.5)
        draw.segments(chart, [k, 0, k, chart.get_ylim()[1]], style.CURRENT, width=1.5)
        ratio = work["refit only"][k] / max(work["default"][k], 1)
        view.title = f"Frame {k}: the tree that is never rebuilt needs {ratio:.1f} times the work"
        view.counters = {f"work: {policy}": work[policy][k] for policy in colors}
        view.counters["rebuilds so far: default"] = int((rebuilt <= k).sum())
        view.counters["leaves opened"] = " against ".join(str(len(leaves)) for leaves in opened)

    return view.start(foreground, background)
