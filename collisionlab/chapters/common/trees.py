"""The work of a quadtree, a grid or a hierarchy on one scene: counted, verified and plotted."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...boxes import Floats, as_boxes, bounds, corners
from ...broad.core.index import Index
from ...experiments.verify import Oracle
from ...scenes import Scene
from ...views import style

_QUERIES = 200


def boxes_of(scene: Scene | ArrayLike) -> Floats:
    boxes = as_boxes(scene.boxes if isinstance(scene, Scene) else scene, 2)
    if not len(boxes):
        raise ValueError("there are no boxes to draw")
    return boxes


def square_around(boxes: Floats) -> Floats:
    low, high = corners(bounds(boxes))
    return np.concatenate([low, low + ((high - low).max() or 1.0)])


def box_side(boxes: Floats) -> float:
    """The longer side of a typical box. Points get a hundredth of the scene."""
    low, high = corners(boxes)
    return float(np.median((high - low).max(axis=1)) or np.ptp(square_around(boxes)[::2]) / 100)


def work(scene: Scene | ArrayLike, indexes: Mapping[Any, Index]) -> pd.DataFrame:
    """The work of each index over the scene's boxes: to find all pairs, and for one query the size of a box.

    The queries lie on boxes picked evenly from the scene. Pairs and queries are verified.
    """
    boxes = boxes_of(scene)
    queries = boxes[:: max(1, len(boxes) // _QUERIES)] + box_side(boxes) / 2
    low, high = np.hsplit(boxes, 2)
    sides = queries.reshape(len(queries), 2, -1)
    answers = [np.flatnonzero(((low <= top) & (bottom <= high)).all(axis=1)) for bottom, top in sides]
    oracle, rows = Oracle(Scene(boxes)), []
    for index in indexes.values():
        index.query(queries[0])  # builds the structure, which is not counted
        pairs, stats = index.pairs(), index.stats
        verified, tests, visits = not oracle.fault(0, pairs), 0, 0
        for box, answer in zip(queries, answers, strict=True):
            verified &= np.array_equal(index.query(box), answer)
            tests, visits = tests + index.stats.box_tests, visits + index.stats.node_visits
        means = round(tests / len(queries), 1), round(visits / len(queries), 1)
        rows.append((stats.box_tests, stats.node_visits, *means, len(pairs), verified))
    columns = ["box tests", "node visits", "box tests a query", "node visits a query", "pairs", "verified"]
    return pd.DataFrame(rows, list(indexes), columns)


def work_plot(table: pd.DataFrame, setting: str, unit: str) -> style.Plot:
    """Box tests against node visits, for a table from `work` whose rows are the values of one setting."""
    total = table["box tests"] + table["node visits"]
    title = f"Box tests and node visits together are fewest at {setting} {style.number(total.idxmin())}"
    fig, (ax,) = style.figure(title, f"{setting} ({unit})", "count, to find all pairs", height=420)
    ax.semilogx(table.index, table["box tests"], "o-", color=style.TESTED, label="box tests")
    ax.semilogx(table.index, table["node visits"], "s-", color=style.NODE, label="node visits")
    ax.semilogx(table.index, total, "--", color=style.INK, label="both together")
    ax.set_xticks(table.index, map(style.number, table.index))
    ax.set_xticks([], minor=True)
    ax.set_ylim(bottom=0)
    ax.yaxis.set_major_formatter("{x:,.0f}")
    style.legend(fig)
    return fig
