"""The view of a query that the quadtree and the hierarchy share."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ...boxes import Floats, as_boxes, bounds, boxes_overlap
from ...broad.core.index import Index
from ...broad.core.steps import Step
from ...broad.core.structure import TreeLayout
from ...views import draw, handles, style
from ...views.controls import resize
from ...views.view import View
from .tree_picture import Diagram, LivingTree, Subject, logged, node_boxes
from .trees import box_side, square_around


def _first_query(boxes: Floats) -> Floats:
    """The very centre is the worst place in either tree, so start on a box a little to one side."""
    middles = draw.centers(boxes)
    nearest = middles[np.linalg.norm(middles - np.quantile(middles, 0.42, axis=0), axis=1).argmin()]
    half = min(2 * box_side(boxes), np.ptp(square_around(boxes)[::2]) / 8)
    return np.concatenate([nearest - half, nearest + half])


def search_view(
    subject: Subject,
    query: ArrayLike | None,
    make: Callable[..., Index],
    settings: Mapping[str, tuple[int, int, int]],
    outline: Callable[[Axes, TreeLayout], None] = lambda ax, tree: None,
    keys: Mapping[str, style.Key] | None = None,
) -> View:
    """A query to drag, and the log of its search. `settings` are the sliders (value, low, high) for `make`."""
    start = _first_query(subject.first) if query is None else as_boxes(query, 2)[0]
    legend = {"query": (style.QUERY, "outline"), "node entered": (style.NODE, "outline"), **(keys or {})}
    view = View(legend=legend | {"tested": style.TESTED, "touches": style.TOUCHING}, panels="AB")
    view.about = "A query among boxes, with the nodes that it enters and the boxes that it is tested against"
    whole, beside = view.axes
    stages = [whole] if subject.small else view.axes
    subject.edit_on(stages[-1])
    handle = handles.Box(stages, start)
    view.hint = (
        "Drag the query, a box or their edges." if subject.small else "Drag the query, or a box in the close-up."
    )
    knobs = {name: view.slider(name, *numbers) for name, numbers in settings.items()}
    living = LivingTree(subject, make)
    living.add_rebuild_button(view)
    step = view.stepper("step", 0, interval=600 if subject.small else 120)
    reach = max(1.5 * (start[2:] - start[:2]).max(), 12 * box_side(subject.first))
    camera = draw.centers(start)[0]

    def background() -> None:
        subject.backdrop(whole, around=lambda boxes: bounds(np.array([square_around(boxes), start])))
        style.caption(beside, "The tree" if subject.small else "Close-up")

    def close_up(box: Floats) -> None:
        """The camera stands still until the query pushes it."""
        middle = draw.centers(box)[0]
        camera.clip(middle - 0.7 * reach, middle + 0.7 * reach, out=camera)
        subject.look_at(beside, np.concatenate([camera - reach, camera + reach]))
        near = boxes_overlap(subject.boxes, np.concatenate([camera - 2.5 * reach, camera + 2.5 * reach]))
        draw.boxes(beside, subject.boxes[near], subject.color, fill=0.4, width=0.7)

    def foreground() -> None:
        tree, box, boxes = (
            living.follow(**{name: knob.value for name, knob in knobs.items()}),
            handle.value,
            subject.boxes,
        )
        style.caption(whole, "The scene: " + ", ".join(f"{name} {knob.value}" for name, knob in knobs.items()))
        rows = logged(living.index, lambda: living.index.query(box))
        kind, _, what = rows[: resize(step, len(rows))].T
        visited, tested = what[kind == Step.VISIT], what[kind == Step.TEST]
        enters, hits = boxes_overlap(tree.boxes[visited], box), boxes_overlap(boxes[tested], box)
        at_node = len(kind) > 0 and kind[-1] == Step.VISIT
        now, links = what[-1:] if step.value < step.max else what[:0], None
        if subject.small:
            diagram = Diagram(beside, tree)
            diagram.show()
            diagram.mark(now if at_node else [], style.CURRENT, scale=2.6)
            diagram.mark(visited[enters], style.NODE)
            diagram.mark(visited[~enters], style.MUTED, scale=2, marker="X")
            diagram.objects(tested[~hits], style.TESTED)
            diagram.objects(tested[hits], style.TOUCHING)
            node_boxes(whole, tree, diagram.nodes)
            links = diagram.keys
        else:
            close_up(box)
        for ax in stages:
            outline(ax, tree)
            node_boxes(ax, tree, visited[~enters], style.MUTED, width=1.2, dashed=True)
            node_boxes(ax, tree, visited[enters], fill=0.05 * subject.small, width=1.8 if subject.small else 1.2)
            subject.show(ax, keys=links)
            subject.show(ax, tested[~hits], style.TESTED, links)
            subject.show(ax, tested[hits], style.TOUCHING, links)
            draw.boxes(ax, (tree.boxes if at_node else boxes)[now], style.CURRENT, fill=0, width=3)
            draw.boxes(ax, box, style.QUERY, fill=0, width=3)
        view.counters = {"node visits": len(visited), "box tests": len(tested), "touching": int(hits.sum())}
        view.counters |= {"never looked at": len(boxes) - len(tested), "nodes": len(tree.boxes)}
        view.table = lambda: pd.DataFrame({"box": tested, "touches the query": hits})
        if step.value == step.max:
            view.title = f"The query finds {hits.sum():,} after testing {len(tested):,} of {len(boxes):,} boxes"
        elif not step.value:
            view.title = "The search starts at the root"
        elif at_node:
            view.title = f"The query {'touches this node: enter it' if enters[-1] else 'misses this node: skip it all'}"
        else:
            view.title = f"Box test: the query {'touches' if hits[-1] else 'misses'} box {tested[-1]}"

    return view.start(foreground, background)
