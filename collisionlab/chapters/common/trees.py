"""The work of a quadtree, a grid or a hierarchy on one scene: counted, verified and plotted."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...boxes import Floats, Ints, as_boxes, boxes_overlap, corners
from ...broad.core.index import Index
from ...experiments.verify import Oracle
from ...scenes import Scene
from ...views import Pen, style
from .charts import line_chart

_QUERIES = 200


def boxes_of(scene: Scene | ArrayLike) -> Floats:
    boxes = as_boxes(scene.boxes if isinstance(scene, Scene) else scene, 2)
    if not len(boxes):
        raise ValueError("there are no boxes to draw")
    return boxes


def scene_side(boxes: Floats) -> float:
    """The longer side of the whole scene, or 1 if it is a point."""
    return float(np.ptp(boxes.reshape(-1, 2), axis=0).max() or 1)


def box_side(boxes: Floats) -> float:
    """The longer side of a typical box. Points get a hundredth of the scene."""
    low, high = corners(boxes)
    return float(np.median((high - low).max(axis=1)) or scene_side(boxes) / 100)


def box_around(center: ArrayLike, half: ArrayLike) -> Floats:
    """The box that reaches `half` from its centre to each side, or a row for each of several centres."""
    return np.hstack([np.subtract(center, half), np.add(center, half)])


def draw_tests(p: Pen, boxes: Floats, pairs: Ints, name: str) -> NDArray[np.bool_]:
    """Link the boxes of each pair, in a colour that tells whether they touch, and return which do."""
    touch = boxes_overlap(*boxes[pairs.T])
    p.links(boxes, pairs[~touch], "tested", f"{name} and apart")
    p.links(boxes, pairs[touch], "touching", f"{name} and touching")
    p.count({"touching pairs found": touch.sum()})
    return touch


def work(scene: Scene | ArrayLike, indexes: Mapping[Any, Index]) -> pd.DataFrame:
    """The work of each index over the scene's boxes: to find all pairs, and for one query the size of a box.

    The queries lie on boxes picked evenly from the scene. Pairs and queries are verified.
    """
    boxes = boxes_of(scene)
    queries = boxes[:: max(1, len(boxes) // _QUERIES)] + box_side(boxes) / 2
    answers = [np.flatnonzero(boxes_overlap(boxes, query)) for query in queries]
    oracle, rows = Oracle(Scene(boxes)), []
    for index in indexes.values():
        index.query(queries[0])  # This builds the structure, which is not counted.
        pairs, stats = index.pairs(), index.stats
        verified, counts = not oracle.fault(0, pairs), []
        for query, answer in zip(queries, answers, strict=True):
            verified &= np.array_equal(index.query(query), answer)
            counts.append((index.stats.box_tests, index.stats.node_visits))
        rows.append((stats.box_tests, stats.node_visits, *np.mean(counts, axis=0).round(1), len(pairs), verified))
    columns = ["box tests", "node visits", "box tests per query", "node visits per query", "pairs", "verified"]
    return pd.DataFrame(rows, list(indexes), columns)


def work_plot(table: pd.DataFrame, setting: str, unit: str) -> style.Plot:
    """Box tests against node visits, for a table from `work` whose rows are the values of one setting."""
    total = table["box tests"] + table["node visits"]
    title = f"Box tests and node visits together are fewest at {setting} {style.number(total.idxmin())}"
    counts = table[["box tests", "node visits"]].assign(together=total).rename_axis(f"{setting} ({unit})")
    fig = line_chart(title, {"count to find all pairs": counts}, xscale="log", xticks=table.index, ylim=0)
    fig.axes[0].minorticks_off()
    return fig
