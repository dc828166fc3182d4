"""The search for the nearest boxes, and the neighbours within a radius."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...boxes import bounds, box_distance
from ...broad import find_neighbors, make_index
from ...broad.core.points import as_points
from ...broad.core.steps import Step
from ...scenes import Scene
from ...views import draw, handles, style
from ...views.controls import resize
from ...views.view import View
from ..common.tree_picture import logged
from ..common.trees import boxes_of
from .walks import layout_of


def nearest_view(scene: Scene | ArrayLike, point: ArrayLike | None = None, k: int = 3) -> View:
    """The log of `index.nearest`, one opened node a step, with the circle through the k-th best so far."""
    boxes = boxes_of(scene)
    index = make_index(boxes)
    (built,), _ = index.search_trees(len(boxes))
    tree = layout_of(built, boxes)
    home, window = tree.home, bounds(boxes)
    legend = {"node opened": (style.NODE, "outline"), "node not opened": (style.MUTED, "dashed")}
    view = View(legend=legend | {"measured": style.TESTED, "best so far": style.TOUCHING})
    view.about = "A point among boxes. A circle around it shrinks as nearer boxes are found"
    handle = handles.Point(view.ax, draw.centers(window)[0] if point is None else point)
    count, step = view.slider("k", max(int(k), 1), 1, 20), view.stepper("step", 0, interval=900)

    def background() -> None:
        draw.look_at(view.ax, boxes)
        draw.boxes(view.ax, boxes, style.PASSIVE, fill=0.5, width=0.6)

    def foreground() -> None:
        at = handle.value
        kind, _, which = logged(index, lambda: index.nearest(at, count.value)).T
        is_box = kind == Step.TEST
        above = np.where(is_box, home[which * is_box], tree.parent[which * ~is_box])  # the node that was opened
        turn = np.cumsum(np.diff(above, prepend=-1) != 0)
        shown = turn <= resize(step, int(turn[-1]))
        opened, tested, visited = above[shown], which[shown & is_box], which[shown & ~is_box]
        gaps = box_distance(boxes[tested], np.tile(at, 2))
        best = np.lexsort([tested, gaps])[: count.value]
        draw.boxes(view.ax, tree.boxes[np.setdiff1d(visited, opened)], style.MUTED, fill=0, width=1, dashed=True)
        draw.boxes(view.ax, tree.boxes[np.unique(opened)], style.NODE, fill=0.03, width=1.4)
        draw.boxes(view.ax, boxes[tested], style.TESTED, fill=0.8, width=0.8)
        draw.boxes(view.ax, boxes[tested[best]], style.TOUCHING, fill=0.9, width=0.8)
        if len(best) == count.value:
            draw.circles(view.ax, at, gaps[best[-1]], style.QUERY, fill=0.1, width=2)
        draw.dots(view.ax, at, style.QUERY, size=7)
        view.counters = {
            "node visits": len(visited),
            "box tests": len(tested),
            "never looked at": len(boxes) - len(tested),
        }
        view.table = lambda: pd.DataFrame({"box": tested[best], "distance": gaps[best]})
        if step.value == step.max:
            view.title = (
                f"The nearest {len(best)} after {len(tested):,} of {len(boxes):,} boxes: no other leaf reaches in"
            )
        elif not step.value:
            view.title = "The search starts at the root, with no circle yet"
        else:
            draw.boxes(view.ax, tree.boxes[opened[-1]], style.CURRENT, fill=0, width=3)
            radius = f"the circle's radius is {gaps[best[-1]]:.3g}" if len(best) == count.value else "too few so far"
            view.title = (
                f"A leaf: {radius}" if is_box[shown][-1] else "Open this node, and go on with its nearest child"
            )

    return view.start(foreground, background)


def neighbors_view(points: ArrayLike, radius: float = 0.08) -> View:
    """The pairs of `find_neighbors` among points in the unit square, one of which can be dragged."""
    others = as_points(points, 2)
    view = View(legend={"neighbours": (style.ACTIVE, "line"), "of the ringed point": (style.TOUCHING, "line")})
    view.about = "Points in a square, with a line between each two that are within the radius"
    handle = handles.Point(view.ax, (0.95, 0.5), within=(0, 0, 1, 1))
    reach, periodic = view.slider("radius", float(radius), 0.02, 0.2, 0.01), view.toggle("periodic")

    def background() -> None:
        draw.look_at(view.ax, (0, 0, 1, 1), 0.08)
        draw.boxes(view.ax, (0, 0, 1, 1), style.MUTED, fill=0, width=1)

    def foreground() -> None:
        at = np.vstack([handle.value, others])
        pairs = find_neighbors(at, reach.value, period=1 if periodic.value else None)
        a, b = at[pairs[:, 0]], at[pairs[:, 1]]
        wrap = np.round(b - a) * periodic.value  # a pair across the edge is drawn on both sides
        across, own = wrap.any(axis=1), pairs[:, 0] == 0
        lines = np.vstack([np.hstack([a, b - wrap]), np.hstack([a + wrap, b])[across]])
        draw.circles(view.ax, at[0], reach.value, style.QUERY, fill=0.08)
        draw.segments(view.ax, lines, style.ACTIVE, width=0.9)
        draw.segments(view.ax, lines[np.append(own, own[across])], style.TOUCHING, width=2)
        draw.dots(view.ax, at, style.INK, size=4)
        view.title = f"{len(pairs):,} of {len(at) * (len(at) - 1) // 2:,} pairs are neighbours"
        view.counters = {
            "neighbours a point": round(2 * len(pairs) / len(at), 1),
            "of the ringed point": int(own.sum()),
        }
        view.table = lambda: pd.DataFrame(pairs, columns=["i", "j"])

    return view.start(foreground, background)
