"""The banded sweep beside the plain one: the last section of "Sweep lists"."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...boxes import Floats, Ints, bounds
from ...broad.bands import Bands
from ...broad.sweep import Sweep
from ...scenes import Scene, uniform
from ...views import Choice, Draggable, Pen, Steps, View, picture
from ..common.pairs import partners_of, strip_of, tests_and_pairs
from .board import ChoosableBoxes


def _both_sweeps(boxes: Floats) -> tuple[Any, Ints, list[Ints]]:
    """The layout of the bands, the pairs, and the box tests without and with bands along the same axis."""
    banded = Bands(boxes)
    layout: Any = banded.structure().layouts[0]
    tests = []
    for index in (Sweep(boxes, axis=layout.axis), banded):
        pairs = index.pairs()
        tests.append(tests_and_pairs(index, index.stats.box_tests + len(boxes))[0])
    return layout, pairs, tests


def bands_view(generator: Callable[[int], Scene] = uniform, n: int = 400) -> View:
    """What one box is tested against, with and without bands. `generator(n)` makes the scene; all boxes are active."""

    @picture(
        "AB",
        height=590,
        stepper=Steps("entry", start=3 * n // 5, interval=250),
        count=Choice("number of boxes", sorted({100, 400, 1600, n}), n),
        boxes=Draggable(ChoosableBoxes, lambda count: generator(count).boxes, on="AB"),
    )
    def view(p: Pen, stepper: Steps, boxes: Floats) -> None:
        """The same boxes twice: one box's strip crosses the whole world, or only the bands that it touches."""
        (plain, banded), editor = p.panels, p.inputs["boxes"]
        layout, pairs, tests = p.keep(_both_sweeps, boxes)
        chosen, entries = editor.chosen(stepper, layout.entries), np.bincount(layout.entries)
        world, across = bounds(boxes), 1 - layout.axis
        bands = np.reshape([strip_of(band, across, world) for band in layout.regions(boxes)] or world, (-1, 4))
        low, high = boxes[chosen, across::2]
        own_bands = bounds(bands[(bands[:, across] <= high) & (low <= bands[:, 2 + across])])
        with p.background():
            banded.boxes(bands, "node", "band")
            plain.boxes(boxes, "passive", "box", fill=0.5, width=0)
            banded.boxes(boxes[entries == 1], "passive", "", fill=0.5, width=0)
            banded.boxes(boxes[entries > 1], "straddler", "box in several bands", fill=0.7, width=0)

        tested = [partners_of(chosen, each) for each in tests]
        for k, (panel, name, area) in enumerate(((plain, "One sweep", world), (banded, "With bands", own_bands))):
            panel.caption(f"{name}: {len(tests[k]):,} box tests")
            panel.look_at(editor.first, margin=0.01)
            panel.boxes(strip_of(boxes[chosen], layout.axis, area), "tested", "tested with the chosen box", width=0.8)
            panel.boxes(boxes[tested[k]], "tested", "", fill=0.9, keys=tested[k])
            panel.boxes(boxes[partners_of(chosen, pairs)], "touching", "touches the chosen box", fill=0.9)
            panel.boxes(boxes[chosen], "this step", "chosen box")
            p.count({f"tests per box ({name.lower()})": len(tests[k]) / len(boxes)})
        p.say(f"Tests that box {chosen} takes part in: {len(tested[0])} in one sweep, {len(tested[1])} with bands")
        p.count({"entries per box": entries.mean(), "pairs that touch": len(pairs)})
        columns = {"tests in one sweep": tests[0], "tests with bands": tests[1], "pairs": pairs}
        p.csv(lambda: {name: np.bincount(ids.ravel(), minlength=len(boxes)) for name, ids in columns.items()})

    return view
