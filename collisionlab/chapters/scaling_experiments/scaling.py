"""Views for the chapter on scaling: where an exponent comes from, and the bench that measures it."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from ...boxes import Floats, Ints, bounds
from ...broad import METHODS
from ...scenes import uniform
from ...views import Choice, Frames, Pen, Point, Toggle, View, draw, picture, style
from ..common.log_charts import log_chart, marked_curve
from ..common.options import one_of
from ..common.pairs import partners_of, tests_and_pairs
from ..common.trees import scene_side
from .bench import Explorer

__all__ = ["Explorer", "doubling_view"]

DOUBLINGS = 25 * 2 ** np.arange(7)
_WORLD = (0, 0, 1, 1)
_GUIDES = [(25, 1, 1600, 64), (25, 900, 1600, 900 * 64**2)]  # lines of slope 1 and 2


class _Search(NamedTuple):
    boxes: Floats  # scaled into _WORLD, so that the reader's point stays where it is while the world grows
    tested: Ints  # the two boxes of each box test
    box_tests: int
    pairs: int


def _search(method: str, n: int, density: float) -> _Search:
    scene = uniform(n, density=density)
    index = scene.make_index(method)
    tested, pairs = tests_and_pairs(index, 2 * n * n)
    boxes = (scene.boxes - np.tile(bounds(scene.boxes)[:2], 2)) / scene_side(scene.boxes)
    return _Search(boxes, tested, index.stats.box_tests, len(pairs))


def doubling_view(method: str = "sweep", density: float = 0.2) -> View:
    """Double the boxes step by step: which others one box is tested against, and what that adds up to."""
    one_of("method", method, METHODS)
    search = cache(_search)

    @picture(
        "AB",
        charts="B",
        height=540,
        hint="Drag the ring to follow another box.",
        method=Choice("method", METHODS, method),
        crowded=Toggle("the world cannot grow"),
        doublings=Frames(len(DOUBLINGS), "doublings", start=4, interval=900),
        ring=Point((0.5, 0.5), within=_WORLD),
    )
    def view(p: Pen, method: str, crowded: bool, doublings: int, ring: Floats) -> None:
        """A scene in which one box and those that it is tested against are marked, beside a log-log chart."""
        scene, chart = p.panels
        sizes = DOUBLINGS[: doublings + 1].tolist()
        # A world that cannot grow has the given density at 100 boxes.
        searches = [search(method, n, density * n / 100 if crowded else density) for n in sizes]
        _, _, tests, pairs = zip(*searches, strict=True)
        now = searches[-1]
        followed = int(np.linalg.norm(draw.centers(now.boxes) - ring, axis=1).argmin())
        partners = np.unique(partners_of(followed, now.tested))
        scene.look_at(_WORLD, 0.02)
        scene.boxes(now.boxes, "passive", "other box", fill=0.6, width=0)
        scene.boxes(now.boxes[partners], "tested", "box that it is tested against", fill=0.9, width=1)
        scene.boxes(now.boxes[followed], style.CURRENT, "followed box", fill=1, width=2)

        log_chart(chart, "n (boxes)", "count for the whole scene", DOUBLINGS, (1, 4e6))
        chart.segments(_GUIDES, style.MUTED, width=1, dashed=True)
        chart.labels([(800, 12), (130, 2e5)], ["slope 1", "slope 2"], style.MUTED)
        marked_curve(chart, sizes, tests, "box tests", style.TESTED, "^")
        marked_curve(chart, sizes, pairs, "pairs that touch", style.TOUCHING)
        p.say(f"{method} tests the followed box against {len(partners):,} of the {sizes[-1] - 1:,} others")
        p.count({"boxes": sizes[-1], "pairs": now.pairs, "box tests": now.box_tests})
        if doublings and all(tests[-2:]):
            growth = tests[-1] / tests[-2]
            p.count(
                {
                    "growth of the box tests at the last doubling": f"× {growth:.2f}",
                    "exponent": f"{math.log2(growth):.2f}",
                }
            )
        p.csv({"method": method, "n": sizes, "box_tests": tests, "pairs": pairs})

    return view
