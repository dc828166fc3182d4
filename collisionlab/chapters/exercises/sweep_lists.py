"""The sweep along one axis."""

from ...views.exercise import Workload
from . import common


def sweep(boxes: list) -> list:
    pairs = []
    open_set: list = []
    for i in sorted(range(len(boxes)), key=lambda i: boxes[i][0]):
        xmin, ymin, _, ymax = boxes[i]
        open_set = [j for j in open_set if boxes[j][2] >= xmin]  # Drop the boxes that have ended.
        pairs += [(j, i) for j in open_set if boxes[j][1] <= ymax and ymin <= boxes[j][3]]
        open_set.append(i)
    return pairs


exercise = common.pair_finder(
    worked=sweep,
    why="It sorts the indices and not the boxes, so the pairs keep their numbers. The sweep line stops at each `xmin`. "
    "A box that ended before the line cannot touch any later box either, so it leaves the open set for good: that is "
    "the whole saving. A box that ends exactly on the line stays, because touching counts. The open boxes overlap the "
    "new one on x, so only y is tested.",
    workload=Workload(
        (common.scattered(400, 900, 200),),
        limit=75_000,  # A double loop needs at least 79,800.
        advice="Boxes that are far apart are still visited. Stop looking at a box once the sweep has left it behind.",
    ),
)
