"""Which child of a quadtree's node holds a box."""

from typing import Any

from ...views import Pen, draw
from ...views.exercise import Exercise
from . import common


def child_for(node: tuple, box: tuple) -> int | None:
    child = 0
    for axis, step in ((0, 1), (1, 2)):
        split = (node[axis] + node[axis + 2]) / 2
        if box[axis] >= split:
            child += step
        elif box[axis + 2] > split:
            return None
    return child


def _children(node: Any) -> list[Any]:
    (left, bottom, right, top), (x, y) = node, draw.centers(node)[0]
    return [(left, bottom, x, y), (x, bottom, right, y), (left, y, x, top), (x, y, right, top)]


def _holders(node: Any, box: Any) -> list[int | None]:
    """A flat box on a split line fits two children, and either is right."""
    fits = [all(c[k] <= box[k] and box[k + 2] <= c[k + 2] for k in (0, 1)) for c in _children(node)]
    return [child for child in range(4) if fits[child]] or [None]


def _read(answer: Any, *_: Any) -> int | None:
    if answer is not None and not (common.is_number(answer) and answer in range(4)):
        raise TypeError("0, 1, 2, 3 or None")
    return None if answer is None else int(answer)


def _picture(p: Pen, answer: int | None, node: Any, box: Any) -> None:
    children = _children(node)
    p.look_at(node, 0.15)
    p.boxes(children, "node", "child")
    p.boxes(node if answer is None else children[answer], "touching", "node that holds the box", fill=0.1, width=3)
    p.boxes(box, fill=0.5)
    p.labels([child[:2] for child in children], range(4), "node", shift=(10, 10))
    common.say(p, "it stays in the node" if answer is None else f"child {answer}")


def _random(rng: Any) -> tuple[Any, Any]:
    corner, side = common.random_point(rng), rng.randint(4, 9)
    (left, right), (bottom, top) = (sorted(rng.sample(range(low, low + side + 1), 2)) for low in corner)
    return (*corner, corner[0] + side, corner[1] + side), (left, bottom, right, top)


exercise = Exercise(
    worked=child_for,
    why="Each axis is a question of its own: is the box wholly above the split line, wholly below it, or across it? "
    "A box that lies across either line is a straddler. Otherwise the two answers are the two bits of the child's "
    "number. A third axis with a step of 4 would make this an octree.",
    read=_read,
    fault=lambda got, _, node, box: None if got in _holders(node, box) else "",
    picture=_picture,
    cases={
        "well inside a child": ((0, 0, 8, 8), (5, 1, 7, 3)),
        "across one split line": ((0, 0, 8, 8), (3, 5, 6, 7)),
        "a box that ends on a split line": ((0, 0, 8, 8), (2, 1, 4, 3)),
        "a box that begins on a split line": ((0, 0, 8, 8), (1, 4, 3, 6)),
        "a node away from the origin": ((8, 8, 16, 16), (9, 13, 11, 15)),
        "a node with an odd side": ((0, 0, 7, 7), (3, 1, 5, 2)),
        "a point on both split lines": ((0, 0, 8, 8), (4, 4, 4, 4)),
    },
    random=_random,
)
