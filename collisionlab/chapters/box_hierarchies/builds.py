"""Views of "Bounding-box hierarchies" that compare trees: four builds, fat boxes, and rotations."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...boxes import Floats, Ints
from ...broad import make_index
from ...broad.bvh_build import BUILDS
from ...broad.core.index import Index
from ...broad.core.steps import Step
from ...broad.core.structure import TreeLayout
from ...scenes import Scene
from ...views import Boxes, Frames, Pen, Picture, Slider, Steps, picture
from ..common.tree_diagram import TreeDiagram
from ..common.tree_editing import editable, tree_of
from ..common.trees import boxes_of, draw_tests
from .hierarchy import levels_of


def binary_trees(boxes: Floats) -> dict[str, Index]:
    """One index for each way to build, all with two children to a node and one tight box in a leaf."""
    indexes = {build: make_index(boxes, "bvh", fanout=2, leaf_size=1, build=build) for build in BUILDS}
    return indexes | {"dynamic_tree": make_index(boxes, "dynamic_tree", fat=0)}


def quality(indexes: dict[Any, Index]) -> pd.DataFrame:
    """The SAH cost of each index's tree, and the depth of its deepest leaf."""
    rows = [(round(tree.sah_cost, 2), tree.depth.max()) for tree in map(tree_of, indexes.values())]
    return pd.DataFrame(rows, pd.Index(list(indexes), name="tree"), ["SAH cost", "depth"])


def builds_view(scene: Scene | ArrayLike, depth: int = 1) -> Picture:
    """The same boxes under four trees, each built anew at every edit."""

    # A phone shows the panels in the order of their letters, so each tree follows its scene.
    @picture("ACEG;BDFH", boxes=editable(scene, on="ACEG"), depth=Steps("depth", start=depth, interval=900))
    def view(p: Pen, boxes: Floats, depth: Steps) -> None:
        """Four hierarchies over the same boxes, each above a diagram of its tree."""
        indexes = p.keep(binary_trees, boxes)
        table = p.keep(quality, indexes)
        costs = table["SAH cost"]
        chosen = depth.choose(range(1 + table["depth"].max()))
        for number, (name, index) in enumerate(indexes.items()):
            tree = p.keep(tree_of, index)
            pen, side, *_ = p.panels[2 * number :]
            pen.look_at(boxes, steady=True)
            pen.caption(f"{name}: cost {costs[name]:.2f}")
            diagram = TreeDiagram([pen], side, tree, number=number, by_x=name == "dynamic_tree")
            diagram.nodes(levels_of(tree)[: chosen + 1][-1], "node", "node at this depth", fill=0.15, width=2)
            diagram.objects(boxes)
        best = costs.index[costs == costs.min()]
        p.say(f"Builds with the lowest SAH cost: {', '.join(best)}")
        p.csv(table)

    return view


class _Game:
    """A dynamic tree whose boxes move frame after frame. `searched` holds the leaves that searched it in the last."""

    played: Any = ()  # the boxes after each frame and each drag
    frame = -1

    def play(self, frames: Floats, fat: float) -> None:
        """Go on to the last of these frames, or start again if they do not begin with those already played."""
        if not np.array_equal(frames[: len(self.played)], self.played):
            self.index, self.played = make_index(frames[0], "dynamic_tree", fat=fat), [frames[0]]
            self.index.update()
            self.moves = self.insertions = 0
            self.searched: Any = []
        for boxes in frames[len(self.played) :]:
            self.move(boxes)
        self.frame = len(frames) - 1

    def move(self, boxes: Floats) -> None:
        self.played.append(boxes)
        if len(moved := np.flatnonzero((boxes != self.played[-2]).any(axis=1))):
            self.index.move(moved, boxes[moved])
            with self.index.recording(count=100 * len(boxes) + 1000) as log:
                self.index.update()
            self.searched = log.of(Step.SEARCH)[:, 0]
            self.moves += len(moved)
            self.insertions += self.index.stats.insertions


def fat_view(scene: Scene | ArrayLike, fat: float = 0.25) -> Picture:
    """A dynamic tree and the pairs that it keeps, in a moving scene whose boxes can be dragged in any frame."""
    first = boxes_of(scene)
    frames = np.array([scene.frame(k).boxes for k in range(scene.n_frames)] if isinstance(scene, Scene) else [first])

    @picture(
        "AB",
        fat=Slider("fat (share of a box's side)", float(fat), 0.0, 1.0, 0.05),
        frame=Frames(len(frames), interval=120),
        boxes=Boxes(lambda frame: frames[frame]),
    )
    def view(p: Pen, fat: float, frame: int, boxes: Floats) -> None:
        """Each box inside a larger one that stands still until the box leaves it, and the tree over the larger ones."""
        side, editor = p.panels[1], p.inputs["boxes"]
        game = p.keep(lambda *_: _Game(), fat, editor.rows)
        if len(editor.held) and game.frame == frame:
            game.move(boxes)
        else:
            # The reader's edits hold in the earlier frames too. Added boxes stand still in them.
            unedited = frames[: frame + 1, editor.rows] * (editor.rows >= 0)[:, None]
            game.play(unedited + (boxes - unedited[-1]), fat)
        tree: Any = tree_of(game.index)
        p.look_at(frames.reshape(-1, 4), 0.08)
        p.caption("The scene")
        side.caption("The tree")
        diagram = TreeDiagram([p], side, tree, by_x=True)
        diagram.nodes(tree.homes, "node", "fat box", fill=0.11, scale=1)
        diagram.objects(boxes, {("query", "left its fat box, and searches the tree"): game.searched})
        draw_tests(p, boxes, tree.candidates, "kept")
        p.say(f"Boxes that have to search the tree: {len(game.searched):,} of {len(boxes):,}")
        p.count(
            {
                "kept pairs": len(tree.candidates),
                "moves so far": game.moves,
                "moves that left the fat box": game.insertions,
            }
        )

    return view


def _insert_in_order(boxes: Floats, rotations: bool) -> tuple[TreeLayout, Ints]:
    """The tree after the boxes went in by their rows, and the nodes that the last one rotated."""
    index = make_index(boxes[:-1], "dynamic_tree", fat=0, rotations=rotations)
    index.update()
    index.insert(boxes[-1:])
    with index.recording() as log:
        return tree_of(index), log.of(Step.ROTATE).ravel()


def rotations_view(scene: Scene | ArrayLike) -> Picture:
    """Boxes go into a dynamic tree in the order of their rows: without rotations, and with them."""

    @picture("AC;BD;BD", boxes=editable(scene, on="AC"), steps=Steps("newest box", interval=900))
    def view(p: Pen, boxes: Floats, steps: Steps) -> None:
        """Two trees that grow from the same boxes in the same order."""
        newest, depths = steps.choose(range(len(boxes))), []
        for number, name in enumerate(("without rotations", "with rotations")):
            pen, side, *_ = p.panels[2 * number :]
            tree, rotated = _insert_in_order(boxes[: newest + 1], bool(number))
            pen.look_at(boxes, steady=True)
            pen.caption(name.capitalize())
            pen.boxes(boxes[newest + 1 :], "skipped", "not inserted yet")
            diagram = TreeDiagram([pen], side, tree, number=number, by_x=True)
            diagram.nodes(tree.nodes, "node", fill=0.03, width=0.6, scale=1)
            diagram.nodes(rotated, "query", "nodes just swapped by a rotation", width=1.5)
            diagram.objects(boxes[: newest + 1], {("tested", "newest box"): [newest]})
            p.count({f"SAH cost {name}": tree.sah_cost})
            depths.append(tree.depth.max())
        p.say("The deepest leaf has depth {} without rotations, and depth {} with them".format(*depths))

    return view
