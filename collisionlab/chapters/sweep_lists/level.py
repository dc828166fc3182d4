"""The one-axis sweep on a whole level: the tests that one box takes part in."""

import numpy as np

from ...boxes import Floats, Ints, bounds
from ...broad import Activity, make_index
from ...broad.core.index import Index
from ...broad.core.steps import Step
from ...broad.sweep_list import best_axis
from ...scenes import Scene
from ...views import Draggable, Pen, Steps, Toggle, View, picture
from ..common.pairs import partners_of, strip_of
from ..common.trees import boxes_of
from .board import ChoosableBoxes


def _sweep(boxes: Floats, activity: Ints, axis: int, naive: bool) -> tuple[Index, Ints, int, Ints]:
    """The index, its pairs, its number of box tests, and the boxes in the order of the sweep."""
    index = make_index(boxes, "sweep", activity=activity, axis=axis, naive=naive)
    return index, index.pairs(), index.stats.box_tests, np.argsort(boxes[:, axis])


def level_view(scene: Scene) -> View:
    """The one-axis sweep on a large 2D scene: all that one box is tested with, anywhere along the list."""
    world = bounds(boxes_of(scene))
    axis = best_axis(scene.boxes, np.arange(len(scene)))

    @picture(
        height=590,
        boxes=Draggable(ChoosableBoxes, scene),
        stepper=Steps("position in the list", start=len(scene) // 2, interval=200),
        naive=Toggle("naive: test passive pairs too", True),
    )
    def view(p: Pen, boxes: Floats, stepper: Steps, naive: bool) -> int:
        """A level with the strip of one box across it."""
        editor = p.inputs["boxes"]
        activity = editor.activity
        index, pairs, box_tests, order = p.keep(_sweep, boxes, activity, axis, naive)
        chosen = editor.chosen(stepper, order)
        # A frame's log has millions of rows. A query with the box makes the same scans, and logs only those.
        with index.recording(count=2 * len(boxes) + 2) as log:
            index.query(boxes[chosen])
        others, is_active = log.of(Step.TEST)[:, 1], activity == Activity.ACTIVE
        is_met = (naive | is_active[others] | is_active[chosen]) & (activity[chosen] != Activity.INACTIVE)
        tested, hits = others[is_met & (others != chosen)], partners_of(chosen, pairs)

        p.look_at(world, margin=0.01)
        p.objects(boxes, "passive", "passive box", ids=np.flatnonzero(activity == Activity.PASSIVE), width=0.4)
        p.objects(boxes, "active", "active box", ids=np.flatnonzero(is_active), width=2)
        p.boxes(strip_of(boxes[chosen], axis, world), "tested", "tested with the chosen box", width=0.5)
        p.boxes(boxes[tested], "tested", "", fill=0.7)
        p.boxes(boxes[hits], "touching", "reported as touching it", fill=0.7)
        p.boxes(boxes[chosen], "this step", "chosen box")

        p.say(f"Box {chosen:,} is tested against {len(tested):,} of the boxes in its strip")
        p.count(
            {
                "boxes": len(boxes),
                "pairs with this box": len(hits),
                "box tests in the frame": box_tests,
                "pairs in the frame": len(pairs),
                "swept axis": "xy"[axis],
            }
        )
        p.csv({"box": chosen, "other": tested, "pair": np.isin(tested, hits)})
        return chosen

    return view
