"""Views of "Bounding-box hierarchies" that compare trees: four builds, fat boxes, and rotations."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ...boxes import Floats, Ints, bounds
from ...broad import make_index
from ...broad.bvh_build import BUILDS
from ...broad.core.index import Index
from ...broad.core.steps import Step
from ...broad.core.structure import TreeLayout
from ...scenes import Scene
from ...views import draw, style
from ...views.controls import resize
from ...views.view import View
from ..common.tree_picture import Diagram, Subject, node_boxes, tree_of
from ..common.trees import box_side
from .hierarchy import cuts


def binary_trees(boxes: Floats) -> dict[str, Index]:
    """One index for each way to build, all with two children to a node and one tight box in a leaf."""
    indexes = {build: make_index(boxes, "bvh", fanout=2, leaf_size=1, build=build) for build in BUILDS}
    return indexes | {"dynamic_tree": make_index(boxes, "dynamic_tree", fat=0)}


def quality(indexes: dict[Any, Index]) -> pd.DataFrame:
    """The SAH cost of each index's tree, and the depth of its deepest leaf."""
    trees = [tree_of(index) for index in indexes.values()]
    rows = [(round(tree.sah_cost, 2), tree.depth.max()) for tree in trees]
    return pd.DataFrame(rows, pd.Index(list(indexes)), ["SAH cost", "depth"])


def _show_tree(subject: Subject, space: Axes, diagram: Diagram) -> None:
    diagram.show()
    node_boxes(space, diagram.tree, diagram.nodes, number=diagram.number, fill=0.03, width=0.6)
    subject.show(space, diagram.tree.ids if subject.small else None, keys=diagram.keys)


def builds_view(scene: Scene | ArrayLike, depth: int = 1) -> View:
    """The same boxes under four trees, each built anew at every edit."""
    subject = Subject(scene)
    view = View(legend={"box": subject.color, "node at this depth": style.NODE}, panels="ACEG;BDFH")
    view.about = "Four hierarchies over the same boxes, each above its tree"
    spaces, panels = view.axes[::2], view.axes[1::2]
    subject.edit_on(spaces)
    step = view.stepper("depth", depth + 1, depth, interval=900)

    def foreground() -> None:
        indexes = binary_trees(subject.boxes)
        trees = {name: tree_of(index) for name, index in indexes.items()}
        costs, levels = {name: tree.sah_cost for name, tree in trees.items()}, list(map(cuts, trees.values()))
        step.max = max(map(len, levels)) - 1
        diagrams = [Diagram(panels[k], tree, number=k, by_x=k == len(BUILDS)) for k, tree in enumerate(trees.values())]
        keys = np.hstack([diagram.keys for diagram in diagrams])  # a box lights up its path in every tree
        for name, space, diagram, cut in zip(trees, spaces, diagrams, levels, strict=True):
            nodes, diagram.keys = cut[min(step.value, len(cut) - 1)], keys
            node_boxes(space, diagram.tree, nodes, number=diagram.number, fill=0.15, width=2)
            _show_tree(subject, space, diagram)
            diagram.mark(nodes, style.NODE)
            style.caption(space, f"{name}: cost {costs[name]:.2f}")
        best = [name for name, cost in costs.items() if round(cost, 2) == round(min(costs.values()), 2)]
        view.title = f"The lowest SAH cost: {', '.join(best)}"
        view.table = lambda: quality(indexes).rename_axis("build")

    return view.start(foreground, lambda: subject.backdrop(*spaces))


class _Moves:
    """A dynamic tree that follows boxes, and counts how often that costs an insertion."""

    def __init__(self, boxes: Floats, fat: float) -> None:
        self.index, self.boxes = make_index(boxes, "dynamic_tree", fat=fat), boxes
        self.index.update()
        self.moves = self.insertions = 0

    def follow(self, boxes: Floats) -> None:
        if len(moved := np.flatnonzero((boxes != self.boxes).any(axis=1))):
            self.index.move(moved, boxes[moved])
            self.index.update()
            self.boxes = boxes
            self.moves += len(moved)
            self.insertions += self.index.stats.insertions


def fat_view(scene: Scene | ArrayLike, fat: float = 0.25) -> View:
    """A dynamic tree that follows a moving scene, and the reader's drags in any frame of it."""
    subject = Subject(scene)
    frames = [subject.scene.frame(k).boxes for k in range(subject.scene.n_frames)]
    world = bounds(np.vstack(frames)) + box_side(subject.first) * np.array([-0.3, -0.3, 0.3, 0.3])
    keys: dict[str, style.Key] = {
        "box": subject.color,
        "its fat box, a leaf": style.NODE,
        "node above": (style.NODE, "line"),
    }
    view = View(legend=keys | {"just inserted again": style.TOUCHING}, panels="AB")
    view.about = "Each box inside a larger one that stands still until the box leaves it, and the tree over those"
    space, beside = view.axes
    subject.edit_on(space)
    share = view.slider("fat", float(fat), 0.0, 1.0, 0.05)
    frame = view.stepper("frame", len(frames) - 1, interval=80) if len(frames) > 1 else None
    moves, shown = _Moves(frames[0], fat), (0, fat)

    def foreground() -> None:
        nonlocal moves, shown
        k = frame.value if frame else 0
        if k != shown[0]:
            subject.edited.load(Scene(frames[k]))
        boxes = subject.boxes
        if (k, share.value) != shown or len(boxes) != len(moves.boxes) or not len(subject.edited.held):
            history = frames[: k + 1] if len(boxes) == len(frames[0]) else [boxes]
            moves, shown = _Moves(history[0], share.value), (k, share.value)
            for earlier in history[1:-1]:
                moves.follow(earlier)
        before = tree_of(moves.index)
        moves.follow(boxes)
        tree = tree_of(moves.index)
        escaped = tree.ids[(tree.boxes[tree.homes] != before.boxes[before.homes]).any(axis=1)]
        diagram = Diagram(beside, tree, by_x=True)
        node_boxes(space, tree, tree.homes, fill=0.1, width=1.8)
        _show_tree(subject, space, diagram)
        if not subject.small:  # all of them move, so there is no backdrop
            subject.show(space, tree.ids, subject.color)
        subject.show(space, escaped, style.TOUCHING, diagram.keys)
        diagram.objects(escaped, style.TOUCHING)
        absorbed = moves.moves - moves.insertions
        view.title = f"Fat boxes have absorbed {absorbed:,} of {moves.moves:,} moves"
        if not moves.moves:
            view.title = "Each leaf is a little larger than its box"
        counts = {"moves": moves.moves, "insertions": moves.insertions, "SAH cost": round(tree.sah_cost, 2)}
        view.counters, view.table = dict(counts), lambda: pd.DataFrame([counts])

    def background() -> None:
        subject.look_at(space, world)
        style.caption(space, "The scene")
        style.caption(beside, "The tree")

    return view.start(foreground, background)


def inserted(boxes: Floats, rotations: bool) -> tuple[TreeLayout, Ints, int]:
    """The tree after the boxes went in by their rows, the nodes that the last one rotated, and all rotations."""
    index = make_index(boxes[:-1], "dynamic_tree", fat=0, rotations=rotations)
    index.update()
    earlier = index.stats.rotations
    index.insert(boxes[-1:])
    with index.recording() as log:
        tree = tree_of(index)
    return tree, log.of(Step.ROTATE).ravel(), earlier + index.stats.rotations


def rotations_view(scene: Scene | ArrayLike) -> View:
    """Boxes go into a dynamic tree in the order of their rows: without rotations, and with them."""
    subject = Subject(scene)
    keys = {"box": subject.color, "the newest": style.TESTED, "just changed places": (style.QUERY, "s")}
    view = View(legend=keys | {"node": (style.NODE, "outline")}, panels="AC;BD;BD")
    view.about = "Two trees that grow from the same boxes in the same order"
    spaces, panels = view.axes[::2], view.axes[1::2]
    subject.edit_on(spaces)
    step = view.stepper("newest box", 0, interval=900)

    def foreground() -> None:
        newest, rows = np.array([resize(step, len(subject.boxes) - 1)]), {}
        for number, name in enumerate(("without rotations", "with rotations")):
            tree, rotated, rotations = inserted(subject.boxes[: newest[0] + 1], rotations=bool(number))
            diagram = Diagram(panels[number], tree, number=number, by_x=True)
            draw.boxes(spaces[number], subject.boxes[newest[0] + 1 :], style.PASSIVE, fill=0, width=1, dashed=True)
            _show_tree(subject, spaces[number], diagram)
            subject.show(spaces[number], newest, style.TESTED, diagram.keys)
            diagram.objects(newest, style.TESTED)
            diagram.mark(rotated, style.QUERY)
            rows[name] = {"depth": tree.depth.max(), "SAH cost": tree.sah_cost, "rotations": rotations}
            style.caption(spaces[number], f"{name.capitalize()}: SAH cost {tree.sah_cost:.2f}")
        plain, mended = rows.values()
        view.title = f"The tree is {plain['depth']} deep without rotations, and {mended['depth']} deep with them"
        view.counters = {"boxes inserted": newest[0] + 1, "rotations so far": mended["rotations"]}
        view.table = lambda: pd.DataFrame.from_dict(rows, orient="index").rename_axis("tree")

    return view.start(foreground, lambda: subject.backdrop(*spaces))
