"""A grid of one's own, judged by the chapter's own checker."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import combinations, product
from typing import Any

import numpy as np

from ...boxes import as_boxes
from ...experiments import check
from ...views.exercise import Exercise, Verdict
from ...views.trace import MAX_BOXES, trace_view
from ..your_algorithm.checking import report_view
from . import common


def grid(boxes: np.ndarray) -> list:
    if len(boxes) == 0:
        return []
    size = 2 * np.median((boxes[:, 2:] - boxes[:, :2]).max(axis=1)) or 1.0
    cells, candidates = defaultdict(list), set()
    for i, (left, bottom, right, top) in enumerate((boxes // size).tolist()):
        if (right - left + 1) * (top - bottom + 1) > len(boxes):  # It is cheaper to test it against all.
            candidates |= {(min(i, j), max(i, j)) for j in range(len(boxes)) if j != i}
        else:
            for cell in product(range(int(left), int(right) + 1), range(int(bottom), int(top) + 1)):
                cells[cell].append(i)
    for mates in cells.values():
        candidates.update(combinations(mates, 2))
    rows = boxes.tolist()
    return [
        (i, j)
        for i, j in candidates
        if all(rows[i][k] <= rows[j][k + 2] and rows[j][k] <= rows[i][k + 2] for k in (0, 1))
    ]


class _Checked(Exercise):
    """`check` judges the function, but cannot stop it. So it first runs on the small cases, with a limit on lines."""

    def check(self, function: Callable[..., Any]) -> Verdict:
        for case in self._small_cases:
            finding = self._try_plain(lambda boxes: function(as_boxes(boxes, 2)), case)
            if finding.problem in ("endless", "unwritten"):
                return self._verdict(function, finding)
        report = check(function)
        trace = None if report or len(report.boxes) > MAX_BOXES else partial(trace_view, function, report.boxes)
        return Verdict(report.passed, report_view(report, function), {}, trace)


exercise = _Checked(
    worked=grid,
    imports="from collections import defaultdict\nfrom itertools import combinations, product\n\nimport numpy as np",
    why="The cells follow the median box, so one giant cannot spoil their size, and `or 1.0` covers a scene of points. "
    "A box with more cells than there are boxes stays out of the grid and is tested against all. The set "
    "makes one candidate of two boxes that share several cells.",
    truth=lambda boxes: grid(np.array(boxes)),
    **common.pair_finder.keywords,
)
