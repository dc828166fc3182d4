"""The one-axis sweep on a whole level: the tests that one box takes part in."""

import numpy as np

from ...boxes import Floats, Ints, bounds, boxes_overlap
from ...broad import Activity, make_index
from ...broad.core.index import Index
from ...broad.core.steps import Step
from ...broad.sweep_list import best_axis
from ...scenes import Scene
from ...views import Draggable, Pen, Steps, Toggle, View, draw, picture, style
from ..common.pairs import partners_of, strip_of
from .board import ChoosableBoxes


def _sweep(boxes: Floats, activity: Ints, axis: int, naive: bool) -> tuple[Index, Ints, int, Ints]:
    """The index, its pairs, its number of box tests, and the boxes in the order of the sweep."""
    index = make_index(boxes, "sweep", activity=activity, axis=axis, naive=naive)
    return index, index.pairs(), index.stats.box_tests, np.argsort(boxes[:, axis])


def level_view(scene: Scene) -> View:
    """The one-axis sweep on a large 2D scene: all that one box is tested with, anywhere along the list."""
    if scene.dim != 2 or not len(scene):
        raise ValueError(f"this view needs a 2D scene with at least one box, not {scene}")
    axis, world = best_axis(scene.boxes, np.arange(len(scene))), bounds(scene.boxes)
    close_up = (7 * np.median(scene.boxes[:, 2:] - scene.boxes[:, :2]) or 1) * np.array([-1, -1, 1, 1])

    @picture(
        "AAABB",
        height=590,
        boxes=Draggable(ChoosableBoxes, scene),
        stepper=Steps("position in the list", start=len(scene) // 2, interval=200),
        naive=Toggle("naive: test passive pairs too", True),
    )
    def view(p: Pen, boxes: Floats, stepper: Steps, naive: bool) -> int:
        """A level with the strip of one box across it, and a close-up of that box."""
        (whole, near), editor = p.panels, p.inputs["boxes"]
        activity = editor.activity
        index, pairs, box_tests, order = p.keep(_sweep, boxes, activity, axis, naive)
        chosen = editor.chosen(stepper, order)
        # A frame's log has millions of rows. A query with the box makes the same scans, and logs only those.
        with index.recording(count=2 * len(boxes) + 2) as log:
            index.query(boxes[chosen])
        others, is_active = log.of(Step.TEST)[:, 1], activity == Activity.ACTIVE
        is_met = (naive | is_active[others] | is_active[chosen]) & (activity[chosen] != Activity.INACTIVE)
        tested, hits = others[is_met & (others != chosen)], partners_of(chosen, pairs)

        window = np.tile(draw.centers(boxes[chosen])[0], 2) + close_up
        is_near = boxes_overlap(boxes, window + close_up)
        whole.caption(f"The level: {len(boxes):,} boxes")
        whole.look_at(world, margin=0.01)
        near.caption("Close-up of the chosen box")
        near.look_at(window, margin=0)
        for role, is_kind, width in (("passive", activity == Activity.PASSIVE, 0), ("active", is_active, 2)):
            whole.objects(boxes, role, f"{role} box", ids=np.flatnonzero(is_kind), width=width)
            near.boxes(boxes[is_kind & is_near], role, "", width=0.8)
        for panel, shown in ((whole, tested), (near, tested[is_near[tested]])):
            panel.boxes(strip_of(boxes[chosen], axis, world), "tested", "tested with the chosen box", width=0.5)
            panel.boxes(boxes[shown], "tested", "", fill=0.7)
            panel.boxes(boxes[hits], "touching", "reported as its pair", fill=0.7)
            panel.boxes(boxes[chosen], "this step", "chosen box")
        whole.boxes(window, style.INK, fill=0, width=1)

        p.say(f"Boxes in its strip that box {chosen:,} is tested with: {len(tested):,}")
        p.count({"pairs with this box": len(hits), "box tests in the frame": box_tests})
        p.count({"pairs in the frame": len(pairs), "swept axis": "xy"[axis]})
        p.csv({"box": chosen, "other": tested, "pair": np.isin(tested, hits)})
        return chosen

    return view
