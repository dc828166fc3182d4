"""The view of a query that the quadtree and the hierarchy share."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...boxes import Floats, as_boxes, boxes_overlap
from ...broad.core.index import Index
from ...broad.core.steps import Step
from ...broad.core.structure import TreeLayout
from ...scenes import Scene
from ...views import Box, Pen, Picture, Steps, draw, picture
from .tree_diagram import TreeDiagram
from .tree_editing import editable, is_small, living_tree, logged, rebuild_button
from .trees import box_around, box_side, boxes_of


def _first_query(boxes: Floats) -> Floats:
    """The very centre is the worst place in either tree, so the query starts on a box a little to one side."""
    middles = draw.centers(boxes)
    nearest = middles[np.linalg.norm(middles - np.quantile(middles, 0.42, axis=0), axis=1).argmin()]
    return box_around(nearest, 1.25 * box_side(boxes))  # A small query is picked up before the boxes under it.


def search_view(
    scene: Scene | ArrayLike,
    query: ArrayLike | None,
    make: Callable[..., Index],
    settings: Mapping[str, Any],
    draw_tree: Callable[[Pen, TreeLayout], None] = lambda p, tree: None,
) -> Picture:
    """A query to drag, and the log of its search. `settings` are sliders for the options of `make`."""
    first, small = boxes_of(scene), is_small(scene)
    start = _first_query(first) if query is None else as_boxes(query, 2)[0]
    camera, radius = draw.centers(start)[0], max(1.5 * (start[2:] - start[:2]).max(), 12 * box_side(first))

    @picture(
        "AB",
        hint="Drag the query, a box or their edges." if small else "Drag the query, or a box in the close-up.",
        boxes=editable(scene, on="A" if small else "B"),
        query=Box(start, on="A" if small else "AB"),
        **settings,
        rebuild=rebuild_button(),
        so_far=Steps(interval=600 if small else 120, summary=True),
    )
    def view(p: Pen, boxes: Floats, query: Floats, rebuild: int, so_far: Steps, **options: int) -> Index:
        """A query among boxes, with the nodes that it enters and the boxes that it is tested against."""
        side, scenes = p.panels[1], [p] if small else p.panels
        living = living_tree(p, make, boxes, rebuild, **options)
        so_far(logged(living.index, lambda: living.index.query(query)))
        visited, tested = so_far.of(Step.VISIT)[:, 1], so_far.of(Step.TEST)[:, 1]
        enters, hits = boxes_overlap(living.tree.boxes[visited], query), boxes_overlap(boxes[tested], query)

        p.look_at([living.tree.boxes[living.tree.root], start], steady=True)
        p.caption("The scene")
        side.caption("The tree" if small else "Close-up")
        if not small:  # The close-up stands still until the query pushes it.
            middle = draw.centers(query)[0]
            camera.clip(middle - 0.7 * radius, middle + 0.7 * radius, out=camera)
            side.look_at(box_around(camera, radius))
        for pen in scenes:
            draw_tree(pen, living.tree)
        diagram = TreeDiagram(scenes, side if small else None, living.tree)
        diagram.nodes(visited[enters], "node", "node entered", fill=0.05 * small)
        if not enters.all():
            diagram.nodes(visited[~enters], "skipped", "node skipped (✕)", marker="X")
        diagram.objects(boxes, {("tested", "box tested"): tested, ("touching", "touches the query"): tested[hits]})
        for pen in scenes:
            pen.boxes(query, "query")

        p.say("The search starts at the root")
        for kind, _, item in so_far.current:
            if kind == Step.VISIT:
                diagram.nodes([item], "this step", scale=2.4)
                p.say(
                    f"The query {'touches this node, and enters' if enters[-1] else 'misses this node, and skips'} it"
                )
            else:
                scenes[-1].boxes(boxes[item], "this step")
                p.say(f"Box test: the query {'touches' if hits[-1] else 'misses'} box {item}")
        if so_far.at_end:
            p.say(f"The query is tested against {len(tested):,} of {len(boxes):,} boxes, and touches {hits.sum():,}")
        p.count({"node visits": len(visited), "box tests": len(tested), "nodes in the tree": len(living.tree.boxes)})
        p.csv({"box": tested, "touches the query": hits})
        return living.index

    return view
