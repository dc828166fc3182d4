"""What the pictures of trees share: boxes to edit, an index that follows them, and a diagram linked to the scene."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ...boxes import Floats, Ints, bounds
from ...broad.core.common import NONE
from ...broad.core.index import Index
from ...broad.core.structure import TreeLayout
from ...scenes import Scene
from ...views import draw, handles, style
from ...views.view import View
from .trees import boxes_of

_SMALL = 64  # boxes that are all redrawn at each move, and hang in the diagram
_NUMBERED = 20
_MOST_NODES = 130  # in the diagram of a large scene
_KEYS_A_TREE = 10_000_000  # hover keys: boxes have their rows, and the nodes of each tree a range above them


def tree_of(index: Index) -> TreeLayout:
    layout = index.structure().layouts[0]
    assert isinstance(layout, TreeLayout)
    return layout


def logged(index: Index, search: Callable[[], object], count: int = 20_000) -> Ints:
    """All rows (kind, a, b) that a search writes to the log. It runs again if they are more than `count`."""
    with index.recording(count=count) as log:
        search()
    return log.steps if log.total <= count else logged(index, search, log.total)


class Subject:
    """The 2D boxes that a view is about. All count as active, so that they share one structure."""

    def __init__(self, scene: Scene | ArrayLike) -> None:
        self.first = boxes_of(scene)
        self.scene = scene if isinstance(scene, Scene) else Scene(self.first)
        self.small = len(self.first) <= _SMALL
        self.color = style.ACTIVE if self.small else style.PASSIVE  # a crowd recedes behind the structure

    def edit_on(self, panels: handles.Panels, snap: float | None = None) -> None:
        self.edited = handles.Boxes(panels, self.scene, most=_SMALL + 16 if self.small else None, snap=snap)

    @property
    def boxes(self) -> Floats:
        return self.edited.value

    def look_at(self, ax: Axes, boxes: ArrayLike) -> None:
        draw.look_at(ax, boxes, 0.05, y_down=self.scene.tile_size is not None)

    def backdrop(self, *axes: Axes, around: Callable[[Floats], Floats] = bounds) -> None:
        """For the background: the limits, and the resting boxes of a large scene."""
        if not len(self.edited.held):  # the picture must not jump under the pointer
            self._window = around(self.boxes)
        for ax in axes:
            self.look_at(ax, self._window)
            if not self.small:
                draw.boxes(ax, self.boxes[self.edited.resting], self.color, fill=0.6, width=0.6)

    def show(self, ax: Axes, ids: Ints | None = None, color: str | None = None, keys: Ints | None = None) -> None:
        """Some boxes, or all that the backdrop lacks. `keys` has a row for each box of the scene."""
        if ids is None:
            ids = np.arange(len(self.boxes)) if self.small else self.edited.held
        rows, fill, color = self.boxes[ids], 0.6 if color else 0.3, color or style.ACTIVE
        if not self.small:
            draw.boxes(ax, rows, color, fill=0.8, width=0.7)
            return
        links = ids if keys is None else keys[ids]
        draw.boxes(ax, rows, color, fill=fill, keys=links)
        if len(self.boxes) <= _NUMBERED:
            room = 1.6 * (rows[:, 2:] - rows[:, :2])  # among nested outlines, a number is best inside its box
            draw.badges(ax, draw.centers(rows), ids, color, clear=room, keys=links)


class LivingTree:
    """An index that lasts while a box is dragged, as in a game. Any other edit, or other options, build it anew."""

    def __init__(self, subject: Subject, make: Callable[..., Index]) -> None:
        self._subject, self._make = subject, make
        self.forget()

    def forget(self) -> None:
        self._boxes, self._options = np.empty((0, 4)), dict[str, Any]()

    def add_rebuild_button(self, view: View) -> None:
        def rebuild(_: object) -> None:
            self.forget()
            view.refresh(background=True)

        button = widgets.Button(description="Rebuild", tooltip="Build the tree anew", layout={"width": "auto"})
        button.on_click(rebuild)
        view.bar.children += (button,)

    def follow(self, **options: Any) -> TreeLayout:
        """Bring `index` up to date, and return its tree. `dragged` says whether it has changed since it was built."""
        boxes, held = self._subject.boxes, self._subject.edited.held
        if options != self._options or len(boxes) != len(self._boxes) or (boxes is not self._boxes and not len(held)):
            self.index, self.dragged = self._make(boxes, **options), False
        elif moved := np.unique(np.flatnonzero(boxes != self._boxes) // 4).tolist():
            self.index.move(moved, boxes[moved])
            self.dragged = True
        else:
            return self._tree
        self._boxes, self._options = boxes, options
        self._tree: TreeLayout = tree_of(self.index)
        return self._tree


def node_keys(nodes: Any, tree_number: int = 0) -> Ints:
    return np.add(nodes, _KEYS_A_TREE * (1 + tree_number))


def path_keys(tree: TreeLayout, home: Ints, tree_number: int = 0) -> Ints:
    """For each box: its own key, and those of the nodes from its home up to the root."""
    path = [np.where(home == NONE, tree.root, home)]
    while (path[-1] != tree.root).any():
        path.append(np.where(path[-1] == tree.root, tree.root, tree.parent[path[-1]]))
    return np.column_stack([np.arange(len(home)), *node_keys(path, tree_number)])


def _children(tree: TreeLayout, nodes: Ints) -> Ints:
    chosen = np.zeros(len(tree.parent) + 1, bool)  # the last is what NONE looks up
    chosen[nodes] = True
    return np.flatnonzero(chosen[tree.parent])


class Diagram:
    """A tree from the root down. In a small scene the boxes hang below their nodes; of a large one it shows the top.

    `homes` are all the states that will be drawn, so that each row has room for the fullest. Children stand in the
    order of their numbers, or `by_x` as in the scene.
    """

    def __init__(
        self, ax: Axes, tree: TreeLayout, homes: list[Ints] | None = None, *, number: int = 0, by_x: bool = False
    ) -> None:
        self.ax, self.tree, self.number = ax, tree, number
        count, self._hangs = len(tree.parent), len(tree.ids) <= _SMALL + 16
        self.levels = [np.array([tree.root])]
        while len(below := _children(tree, self.levels[-1])):
            if not self._hangs and sum(map(len, self.levels)) + len(below) > _MOST_NODES:
                break
            self.levels.append(below[np.argsort(tree.boxes[below, ::2].sum(axis=1), kind="stable")] if by_x else below)
        self.nodes = np.concatenate(self.levels)
        self.home = tree.home if self._hangs else tree.ids[:0]
        self.keys = path_keys(tree, self.home, number)
        fullest = np.max([np.bincount(h[h != NONE], minlength=count) for h in homes or [self.home]], axis=0)
        self.at = np.full((count, 2), np.nan)
        self.width = self._spread_out(np.where(fullest > 0, 1.0, 0.6 if self._hangs else 1.0))
        self._numbered = len(self.home) <= _NUMBERED
        held = np.zeros(count, int)  # by the nodes that have children
        parents = tree.parent[self.nodes[1:]]
        held[parents] = np.bincount(self.home, minlength=count)[parents]
        y, hang = 0.0, 1.0 if self._numbered else 0.3
        for level in self.levels:
            self.at[level, 1] = y
            y += 1 + hang * held[level].max()
        height = max(np.nanmax(self.at[:, 1] + hang * fullest), 3.0)
        self._drop = min(hang, (height + 1.2) * 30 / ax.bbox.height)  # 30 pixels hold a badge
        self._size = float(np.clip(0.45 * ax.bbox.width / self.width, 2, 8))
        ax.set(xlim=(-0.3, self.width + 0.3), ylim=(height + 0.7, -0.5))

    def _spread_out(self, room: Floats) -> float:
        """Leaves side by side, and each parent above the middle of its children. Returns the width."""
        children: dict[int, list[int]] = {}
        for node in self.nodes[1:].tolist():
            children.setdefault(int(self.tree.parent[node]), []).append(node)

        def place(node: int, left: float) -> float:
            if node not in children:
                self.at[node, 0] = left + room[node] / 2
                return left + room[node]
            for child in children[node]:
                left = place(child, left)
            self.at[node, 0] = (self.at[children[node][0], 0] + self.at[children[node][-1], 0]) / 2
            return left

        return place(self.tree.root, 0.0)

    def show(self, nodes: Ints | None = None, home: Ints | None = None) -> None:
        """The branches, the nodes and their boxes: all, or those of an earlier state."""
        nodes = self.nodes if nodes is None else nodes
        if home is not None:
            self.home, self.keys = home, path_keys(self.tree, home, self.number)
        inside = np.flatnonzero(self.home != NONE)
        feet = self.at + np.outer(np.bincount(self.home[inside], minlength=len(self.at)), (0, self._drop))
        below = nodes[nodes != self.tree.root]
        branches = [np.hstack([feet[self.tree.parent[below]], self.at[below]]), np.hstack([self.at, feet])[nodes]]
        draw.segments(self.ax, np.vstack(branches), style.PASSIVE, width=1.2)
        self.mark(nodes, style.PASSIVE, scale=1)
        self.objects(inside)

    def mark(self, nodes: Any, color: str, scale: float = 1.6, marker: str = "s") -> None:
        nodes = np.asarray(nodes, dtype=np.int64)
        nodes = nodes[~np.isnan(self.at[nodes, 0])]
        keys = node_keys(nodes, self.number)
        draw.dots(self.ax, self.at[nodes], color, size=scale * self._size, marker=marker, keys=keys)

    def objects(self, ids: Any, color: str | None = None) -> None:
        """The boxes' numbers, with a ring if they have a `color`. Many boxes are plain dots."""
        if not self._hangs:
            return
        rank = np.tril(self.home[:, None] == self.home).sum(axis=1)
        places, keys = (self.at[self.home] + np.outer(rank, (0, self._drop)))[ids], self.keys[ids]
        if color or not self._numbered:
            draw.dots(self.ax, places, color or style.ACTIVE, size=23 if self._numbered else 5, keys=keys)
        if self._numbered:
            shifts = [[0.0, 0.0]] * len(places)  # one that stepped aside would seem to belong to another node
            texts = list(map(str, ids))
            draw.mark(self.ax, "badges", places, color or style.ACTIVE, keys, texts=texts, shifts=shifts)


def node_boxes(ax: Axes, tree: TreeLayout, nodes: Any, color: str = style.NODE, number: int = 0, **look: Any) -> None:
    """Nodes in the scene, linked to the diagram. With no `look` they show only when pointed at."""
    draw.boxes(ax, tree.boxes[nodes], color, keys=node_keys(nodes, number), **{"fill": 0, "width": 0, **look})
