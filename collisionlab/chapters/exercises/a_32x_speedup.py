"""Leaving passive pairs out, without looking at them."""

from typing import Any

from ...views import Pen
from ...views.exercise import Exercise, Workload
from . import common


def active_pairs(objects: list) -> list:
    movers = [i for i, (_, activity) in enumerate(objects) if activity == "active"]
    resting = [i for i, (_, activity) in enumerate(objects) if activity == "passive"]
    pairs = []
    for rank, i in enumerate(movers):
        for j in movers[rank + 1 :] + resting:
            a, b = objects[i][0], objects[j][0]
            if a[0] <= b[2] and b[0] <= a[2] and a[1] <= b[3] and b[1] <= a[3]:
                pairs.append((i, j))
    return pairs


def _picture(p: Pen, answer: Any, objects: Any) -> None:
    passive = [i for i, (_, activity) in enumerate(objects) if activity == "passive"]
    common.draw_pairs(p, answer, [box for box, _ in objects], role="active", marked={"passive": passive})


def _scene(boxes: Any, *active: int) -> tuple[Any]:
    return ([(box, "active" if i in active else "passive") for i, box in enumerate(boxes)],)


_WALL = [(0, 0, 3, 2), (3, 0, 6, 2), (6, 0, 9, 2)]
exercise = Exercise(
    worked=active_pairs,
    why="The objects are put into two lists once, and the outer loop runs over the active ones alone. So a pair of "
    "passive objects is never visited, not even to be skipped: a `continue` inside a full double loop would still run "
    "n(n − 1)/2 times. Each active object is tested against the *later* active ones, so that their pair comes once, "
    "but against *all* passive ones.",
    read=common.pairs,
    picture=_picture,
    cases={
        "a player in a wall": _scene([*_WALL, (5, 1, 7, 5)], 3),
        "two movers": _scene([(0, 0, 3, 3), (2, 2, 5, 5)], 0, 1),
        "a mover that only touches": _scene([(1, 2, 2, 4), *_WALL], 0),
        "a narrow gap": _scene([(1, 2.25, 2, 4), *_WALL], 0),
        "nothing moves": _scene(_WALL),
        "no objects": ([],),
    },
    random=lambda rng: _scene(*common.random_boxes(rng), *rng.sample(range(9), 4)),
    workload=Workload(
        _scene(common.scattered(300, 240, 80), 100, 200),
        limit=30_000,
        advice="Pairs of passive objects are still visited, if only to be skipped. Loop over the active objects.",
    ),
)
