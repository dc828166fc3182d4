"""A tree drawn twice: its nodes as boxes in the scene, and beside that as a diagram from the root down."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...boxes import Floats, Ints
from ...broad.core.common import NONE
from ...broad.core.structure import TreeLayout
from ...views import Pen, draw, style
from ...views.pen import MOST_NUMBERED, Role

MAX_HANGING = 80  # More boxes than this are left out of the diagram.
_MAX_NODES = 400  # Of a larger tree, the diagram shows only the top.
_KEYS_PER_TREE = 10_000_000  # A box's hover key is its row, and each tree's nodes have a range above those.


def paths_to_root(tree: TreeLayout, nodes: Ints) -> Ints:
    """A row for each node: the node, its parent, and so on. The root fills up a short row."""
    path = [np.where(nodes == NONE, tree.root, nodes)]
    while (path[-1] != tree.root).any():
        path.append(np.where(path[-1] == tree.root, tree.root, tree.parent[path[-1]]))
    return np.transpose(path)


def _layout(tree: TreeLayout, hang: float, by_x: bool) -> Floats:
    """Each node's position, or NaN if it is not shown. A node's boxes need `hang` each, below it."""
    depth, nodes = tree.depth, tree.nodes
    nodes = nodes[np.bincount(depth[nodes]).cumsum()[depth[nodes]] <= _MAX_NODES]
    children = defaultdict(list)
    for node in sorted(nodes, key=(lambda node: tree.boxes[node, ::2].sum()) if by_x else None):
        children[tree.parent[node]].append(node)
    load = np.bincount(tree.homes, minlength=len(depth))
    positions, width = np.full((len(depth), 2), np.nan), 0.0

    def set_x(node: int) -> float:
        """Leaves stand side by side, and a parent above the middle of its children."""
        nonlocal width
        if below := list(map(set_x, children.get(node, []))):
            positions[node, 0] = (below[0] + below[-1]) / 2
        else:
            room = 1 if load[node] else 0.6
            positions[node, 0], width = width + room / 2, width + room
        return positions[node, 0]

    set_x(tree.root)
    parents, heights = list(children.keys() - {NONE}), np.ones(depth.max() + 1)
    np.maximum.at(heights, depth[parents], 1 + hang * load[parents])
    positions[nodes, 1] = (heights.cumsum() - heights)[depth[nodes]]
    return positions


class TreeDiagram:
    """Draws on each of `scenes`, and on `side` if there is one. Pointing at a thing in one lights it up in all.

    Children stand in the order of their numbers, or `by_x` as in the scene. Several trees in one view each need their
    own `number`. To show an earlier state of the tree, give the `nodes` that existed and each box's `home`.
    """

    def __init__(
        self,
        scenes: Sequence[Pen],
        side: Pen | None,
        tree: TreeLayout,
        *,
        number: int = 0,
        by_x: bool = False,
        nodes: Ints | None = None,
        home: Ints | None = None,
    ) -> None:
        self._scenes, self._side, self._tree, self._first_key = scenes, side, tree, _KEYS_PER_TREE * (1 + number)
        self._keys: Ints | None = None
        if not side:
            return
        self._is_numbered = len(tree.ids) <= MOST_NUMBERED
        hang = 1 if self._is_numbered else 0.3 * (len(tree.ids) <= MAX_HANGING)
        self._positions = side.keep(_layout, tree, hang, by_x)
        width, height = np.add(np.nanmax(self._positions, axis=0), (0.8, 0.8 + hang * np.bincount(tree.homes).max()))
        side.limits((-0.3, width), (max(height, 4), -0.5))
        self._size = np.clip(0.45 * side.ax.bbox.width / width, 2, 8)

        feet = self._positions.copy()  # where the branches leave each node, below its boxes
        if hang:
            home = tree.home if home is None else home
            drop = np.array([0, min(hang, (height + 1) * 30 / side.ax.bbox.height)])  # 30 pixels hold a number.
            self._hanging = feet[home] + np.outer(np.tril(home[:, None] == home).sum(axis=1), drop)
            self._keys = np.column_stack([np.arange(len(home)), paths_to_root(tree, home) + self._first_key])
            np.add.at(feet, home[home != NONE], drop)
        nodes = self._shown(np.arange(len(feet)) if nodes is None else nodes)
        below = nodes[nodes != tree.root]
        stems = np.hstack([self._positions, feet])[nodes]
        branches = np.hstack([feet[tree.parent[below]], self._positions[below]])
        side.segments(np.vstack([stems, branches]), style.PASSIVE, width=1.2)
        self.nodes(nodes, style.PASSIVE, scale=1, fill=0, width=0)  # In the scene, they show only when pointed at.

    def _shown(self, nodes: Ints) -> Ints:
        return nodes[~np.isnan(self._positions[nodes, 0])]

    def nodes(
        self, nodes: Any, role: Role, label: str | None = None, *, scale: float = 1.7, marker: str = "s", **look: Any
    ) -> None:
        """Mark some nodes. `scale` and `marker` are for the diagram, and `look` is for their boxes in the scene."""
        nodes = np.array(nodes, np.int64)
        for scene in self._scenes:
            scene.boxes(self._tree.boxes[nodes], role, label, keys=nodes + self._first_key, **look)
        if self._side and scale:
            nodes = self._shown(nodes)
            dots = {"size": scale * self._size, "marker": marker, "keys": nodes + self._first_key}
            self._side.dots(self._positions[nodes], role, "", **dots)

    def objects(self, boxes: Floats, marked: Mapping[Any, Any] | None = None, ids: Ints | None = None) -> None:
        """The boxes, or those in `ids`, in the scene and below their nodes. `marked` is as for `Pen.objects`."""
        role = ("box" if len(boxes) <= MAX_HANGING else "passive", "box")  # A crowd recedes behind the tree.
        keys = self._keys
        for scene in self._scenes:
            scene.objects(boxes, role, marked=marked, ids=ids, keys=keys)
        if self._side and keys is not None:
            ids = np.arange(len(boxes)) if ids is None else ids
            for role, some in {("box", ""): [] if self._is_numbered else ids, **(marked or {})}.items():
                self._side.dots(self._hanging[some], role, "", size=24 if self._is_numbered else 5, keys=keys[some])
            if self._is_numbered:  # A number that stepped aside would seem to belong to another node.
                unmoved: dict[str, Any] = {"texts": list(map(str, ids)), "shifts": [[0, 0]] * len(ids)}
                draw.mark(self._side.ax, "badges", self._hanging[ids], style.MUTED, keys[ids], **unmoved)
