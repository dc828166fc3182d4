"""The search for the nearest boxes, and the neighbours within a radius."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ...boxes import Floats, bounds, box_distance
from ...broad import find_neighbors, make_index
from ...broad.bvh import TreePartition
from ...broad.core.steps import Step
from ...broad.core.structure import TreeLayout
from ...points import as_points
from ...scenes import Scene
from ...views import Pen, Point, Slider, Steps, View, draw, picture, style
from ..common.tree_editing import logged
from ..common.trees import boxes_of


def nearest_view(scene: Scene | ArrayLike, k: int = 3) -> View:
    """The log of `index.nearest`, one opened node a step, with the circle through the k-th best so far."""
    boxes = boxes_of(scene)
    index = make_index(boxes)
    built = index.search_trees(len(boxes))[0].tree
    assert built
    (tree,) = TreePartition(built).layouts(boxes)
    assert isinstance(tree, TreeLayout)

    @picture(
        point=Point(draw.centers(bounds(boxes))[0]),
        k=Slider("boxes wanted, k", max(int(k), 1), 1, 20),
        so_far=Steps("node", interval=900, summary=True),
    )
    def view(p: Pen, point: Floats, k: int, so_far: Steps) -> None:
        """A point among boxes. A circle around it shrinks as nearer boxes are found."""
        kind, _, which = logged(index, lambda: index.nearest(point, k)).T
        is_box = kind == Step.TEST
        above = np.where(is_box, tree.home[which * is_box], tree.parent[which * ~is_box])  # the node that was opened
        opened = so_far(above[np.diff(above, prepend=-1) != 0])
        is_shown = np.isin(above, opened)
        tested, visited = which[is_shown & is_box], which[is_shown & ~is_box]
        gaps = box_distance(boxes[tested], np.tile(point, 2))
        best = np.lexsort([tested, gaps])[:k]
        radius = gaps[best[k - 1 :]]  # There is none until k boxes have been measured.

        p.look_at(boxes)
        with p.background():
            p.boxes(boxes, "passive", "box", fill=0.5, width=0.6)
        p.boxes(tree.boxes[np.setdiff1d(visited, opened)], "skipped", "node not opened")
        p.boxes(tree.boxes[opened], "node", "node opened", fill=0.03)
        p.boxes(boxes[tested], "tested", "box measured", fill=0.8, width=0.8)
        p.boxes(boxes[tested[best]], "touching", "nearest so far", fill=0.9, width=0.8)
        p.boxes(tree.boxes[so_far.current], "this step", "")
        p.circles(point, radius, "query", "", fill=0.1, width=2)
        p.dots(point, "query", "", size=7)
        p.count({"nodes tested": len(visited), "boxes measured": len(tested)})
        p.csv({"box": tested[best], "distance": gaps[best]})
        if so_far.at_end:
            p.say(f"Done after measuring {len(tested):,} of {len(boxes):,} boxes: all other nodes are too far away")
        elif not len(opened):
            p.say("The search starts at the root, with no circle yet")
        elif not is_box[is_shown][-1]:
            p.say("Open this node, and go on with its nearest child")
        else:
            result = (
                f"the circle's radius is now {radius[0]:.3g}" if len(radius) else f"no circle until {k} are measured"
            )
            p.say(f"Measure the boxes of this leaf: {result}")

    return view


def neighbors_view(points: ArrayLike, radius: float = 0.08) -> View:
    """The pairs of `find_neighbors` among points in the unit square, one of which can be dragged."""
    others, square = as_points("points", points, (2,), least=0), (0, 0, 1, 1)

    @picture(ringed=Point((0.95, 0.5), within=square), radius=(float(radius), 0.02, 0.2, 0.01), periodic=False)
    def view(p: Pen, ringed: Floats, radius: float, periodic: bool) -> None:
        """Points in a square, with a line between each two that are within the radius."""
        at = np.vstack([ringed, others])
        pairs = find_neighbors(at, radius, period=1 if periodic else None)
        a, b = at[pairs[:, 0]], at[pairs[:, 1]]
        wrap = np.round(b - a) * periodic  # A pair across the border is drawn on both sides.
        is_across, is_own = wrap.any(axis=1), pairs[:, 0] == 0
        lines = np.vstack([np.hstack([a, b - wrap]), np.hstack([a + wrap, b])[is_across]])
        p.look_at(square, 0.08)
        p.boxes(square, style.MUTED, fill=0, width=1)
        p.circles(ringed, radius, "query", "", fill=0.08, width=1.5)
        p.segments(lines, "box", "pair of neighbours", width=0.9)
        p.segments(lines[np.append(is_own, is_own[is_across])], "touching", "pair with the ringed point", width=2)
        p.dots(at, size=4)
        p.say(f"{len(pairs):,} of {math.comb(len(at), 2):,} pairs are neighbours")
        p.count(
            {
                "average neighbours per point": round(2 * len(pairs) / len(at), 1),
                "neighbours of the ringed point": is_own.sum(),
            }
        )
        p.csv({"i": pairs[:, 0], "j": pairs[:, 1]})

    return view
