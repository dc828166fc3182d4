"""The counts of "Shape hierarchies": false positives and work against depth, gap and the number of parts."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...arguments import positive, whole_number
from ...boxes import Ints
from ...broad import make_index
from ...narrow import Polygon, Shape, intersects, trace
from ...views import style
from ..common.charts import line_chart
from ..common.convex import ball_points


class PartSweep(NamedTuple):
    """`pairs` names a part of each shape whose boxes overlap, and `touching` is the exact test of each row."""

    pairs: Ints
    touching: NDArray[np.bool_]
    box_tests: int
    hit: bool


def sweep_parts(a: Shape, b: Shape, axis: int = 0) -> PartSweep:
    """Compare two shapes by a broad phase over their parts."""
    boxes_a, boxes_b = trace.part_boxes(a), trace.part_boxes(b)
    owner = np.repeat([1, 2], [len(boxes_a), len(boxes_b)])  # Each part meets only those of the other shape.
    index = make_index(np.vstack([boxes_a, boxes_b]), "sweep", axis=axis, category=owner, mask=~owner)
    pairs = index.pairs() - (0, len(boxes_a))
    touching = trace.exact_tests(a, b, pairs)
    return PartSweep(pairs, touching, index.stats.box_tests, bool(touching.any()) or trace.nested(a, b))


def exact_depth(a: Shape, b: Shape) -> int:
    """The least `max_depth` at which no box stands in for a part."""
    return max(trace.height(a), trace.height(b)) + 1


def polygon_ball(sides: int) -> Polygon:
    """A regular polygon around the unit circle. Like any bounding volume it holds its ball, and so misses no hit."""
    # The small surplus keeps rounding from pulling an edge inside the circle.
    radius = (1 + 1e-12) / np.cos(np.pi / whole_number("sides", sides, 3))
    return Polygon(radius * ball_points(2 * sides, 2)[1::2])  # The points in between are the middles of its sides.


def depth_table(a: Shape, b: Shape, trials: int = 300) -> pd.DataFrame:
    """Each depth's errors and mean work, over random poses of a 2D `b` in which the outer boxes overlap."""
    trials = whole_number("trials", trials, 1)
    rng, poses = np.random.default_rng(0), list[Shape]()
    while len(poses) < trials:
        turned = b.placed((0, 0), rng.uniform(0, 2 * np.pi))
        poses.append(turned.placed(rng.uniform(a.box[:2] - turned.box[2:], a.box[2:] - turned.box[:2])))
    touch, rows = np.array([intersects(a, pose) for pose in poses]), []
    for depth in range(exact_depth(a, b) + 1):
        descents = [trace.trace(a, pose, depth, stop_at_hit=True) for pose in poses]
        hit, box_tests, exact_tests = np.transpose([(each.hit, each.box_tests, each.exact_tests) for each in descents])
        rows.append((100 * (hit > touch).mean(), (hit < touch).sum(), box_tests.mean(), exact_tests.mean()))
    columns = ["false positives (% of poses)", "missed hits", "box tests", "exact tests"]
    return pd.DataFrame(rows, columns=columns).rename_axis("depth").round(1)


def depth_plot(table: pd.DataFrame) -> style.Plot:
    """False positives and work against depth, from `depth_table`."""
    false, tests = table["false positives (% of poses)"], table["box tests"]
    title = f"False positives fall from {false.iloc[0]:.0f}% to {false.iloc[-1]:.0f}%"
    title += f", at a cost of {tests.iloc[-1]:.0f} box tests per query"
    tables = {"share of the poses (%)": false.to_frame("false positives"), "tests per query (mean)": table.iloc[:, -2:]}
    return line_chart(title, tables, xticks=table.index)


def balls_plot(gaps: Iterable[float]) -> style.Plot:
    """The box tests that prove two polygonal balls apart, for each gap along the diagonal."""
    ball, widths = polygon_ball(4096), sorted(positive("a gap on a log scale", gap) for gap in gaps)
    tests = [trace.trace(ball, ball.placed(np.full(2, (2 + gap) / np.sqrt(2)))).box_tests for gap in widths]
    title = f"At a gap of {widths[0]:g} radii, the hierarchies need {tests[0]:,} tests instead of one"
    columns = {"hierarchies of polygons with 4,096 sides": tests, "distance between the centres": 1}
    table = pd.DataFrame(columns, pd.Index(widths, name="gap between the balls (radii)"))
    return line_chart(title, {"tests": table}, xscale="log", yscale="log")


def compare(a: Shape, b: Shape) -> dict[str, int]:
    """How many tests, of boxes and exact, each method takes to find all the parts that touch."""
    descent, sweep = trace.trace(a, b), sweep_parts(a, b)
    count_a, count_b = len(a.geometry.parts), len(b.geometry.parts)
    return {
        "parts in both shapes": count_a + count_b,
        "tests of all pairs": count_a * count_b,
        "tests of the sweep": sweep.box_tests + len(sweep.pairs),
        "tests of the descent": descent.box_tests + descent.exact_tests,
        "pairs that touch": int(sweep.touching.sum()),
    }


def compare_plot(table: pd.DataFrame) -> style.Plot:
    """Tests against the number of parts, from rows of `compare`."""
    parts, _, _, descent, _ = table.iloc[-1] / table.iloc[0]
    title = f"With {parts:,.0f} times the parts, the descent needs {descent:,.0f} times the tests"
    tests = table.set_index("parts in both shapes").iloc[:, :3]
    return line_chart(title, {"box tests and exact tests": tests}, xscale="log", yscale="log")
