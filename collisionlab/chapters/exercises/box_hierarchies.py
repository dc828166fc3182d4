"""The descent of a query. A node is (box, list of children), and a leaf (box, number)."""

from collections.abc import Iterator
from typing import Any

from ...views import Pen, draw
from ...views.exercise import Exercise, Workload
from ...views.pen import MOST_NUMBERED
from . import common


def descend(root: tuple, query: tuple) -> list:
    found, stack = [], [root]
    while stack:
        box, below = stack.pop()
        if box[0] <= query[2] and query[0] <= box[2] and box[1] <= query[3] and query[1] <= box[3]:
            if isinstance(below, list):
                stack += below
            else:
                found.append(below)
    return found


def _tree(boxes: Any, axis: int = 0, rows: Any = None) -> Any:
    """The boxes are halved by count, on x and y in turn. The last three make one node."""
    rows = sorted(rows or range(len(boxes)), key=lambda row: boxes[row][axis])
    if len(rows) == 1:
        return boxes[rows[0]], rows[0]
    groups = [[row] for row in rows] if len(rows) == 3 else [rows[: len(rows) // 2], rows[len(rows) // 2 :]]
    box = tuple(end(boxes[row][k] for row in rows) for k, end in enumerate((min, min, max, max)))
    return box, [_tree(boxes, 1 - axis, group) for group in groups]


def _nodes(node: Any) -> Iterator[Any]:
    yield node
    for child in node[1] if isinstance(node[1], list) else ():
        yield from _nodes(child)


def _leaves(root: Any) -> dict[int, Any]:
    return {below: box for box, below in _nodes(root) if isinstance(below, int)}


def _read(answer: Any, root: Any, _: Any) -> list[int]:
    leaves = _leaves(root)
    if not hasattr(answer, "__iter__") or not all(common.is_number(row) and row in leaves for row in answer):
        raise TypeError("a flat list of the numbers of leaves")
    return sorted(map(int, answer))


def _picture(p: Pen, answer: list[int], root: Any, query: Any) -> None:
    leaves = _leaves(root)
    few = len(leaves) <= MOST_NUMBERED
    p.look_at([root[0], query], 0.08)
    p.boxes([box for box, _ in _nodes(root)], "node", fill=0, width=1 if few else 0.3, dashed=True)
    p.boxes([box for row, box in leaves.items() if row not in answer], label="leaf")
    p.boxes([leaves[row] for row in answer], "touching", "leaf found", fill=0.45)
    p.boxes(query, "query")
    if few:
        draw.box_badges(p.ax, list(leaves.values()), leaves)


_FOUR = _tree([(0, 0, 3, 2), (2, 4, 5, 6), (8, 0, 11, 3), (10, 4, 13, 6)])
exercise = Exercise(
    worked=descend,
    why="Nodes and leaves get the same test. A miss pushes nothing, so all that lies below is skipped unseen. A hit "
    "pushes *every* child: unlike in a search tree of numbers, siblings may overlap and a query may touch them all. "
    "Recursion would do as well as the stack.",
    read=_read,
    picture=_picture,
    cases={
        "a query in both halves": (_FOUR, (4, 2.5, 9, 5)),
        "a query that only touches": (_tree([(0, 0, 2, 2), (5, 0, 7, 2)]), (2, 1, 4, 3)),
        "the empty part of a node": (_FOUR, (3.5, 0.5, 4.5, 3)),
        "a narrow gap": (_FOUR, (3.25, 0, 7.75, 3.75)),
        "three children": (_tree([(0, 0, 2, 2), (3, 0, 5, 2), (6, 0, 8, 2)]), (7, 1, 9, 3)),
        "the root is a leaf": (_tree([(0, 0, 2, 2)]), (1, 1, 3, 3)),
        "a query outside a lone leaf": (_tree([(0, 0, 2, 2)]), (3, 1, 5, 3)),
    },
    random=lambda rng: (_tree(*common.random_boxes(rng)), common.random_box(rng)),
    workload=Workload(
        (_tree(common.scattered(2000, 600, 170)), (260, 70, 272, 80)),
        limit=3_900,  # A visit to every leaf takes at least one line and one comparison.
        advice="Leaves far from the query are still tested. Test each node's own box, and enter it only on a hit.",
    ),
)
