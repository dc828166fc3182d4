"""The filters of the broad phase. An object is (activity, category, mask)."""

from typing import Any

import numpy as np

from ...views import Pen, draw, style
from ...views.exercise import Exercise
from . import common

_BITS = 4


def may_meet(a: tuple, b: tuple) -> bool:
    (activity_a, category_a, mask_a), (activity_b, category_b, mask_b) = a, b
    activities = (activity_a, activity_b)
    if "inactive" in activities or "active" not in activities:
        return False
    return category_a & mask_b != 0 and category_b & mask_a != 0


def _picture(p: Pen, answer: bool, a: Any, b: Any) -> None:
    p.look_at((-4.5, -0.5, _BITS + 0.5, 7.5))
    p.labels((0, 5.7), f"a is {a[0]}, b is {b[0]}")
    rows = {"a's category": (4, a[1]), "b's mask": (3, b[2]), "b's category": (1, b[1]), "a's mask": (0, a[2])}
    for name, (y, value) in rows.items():
        digits, squares = list(f"{value:0{_BITS}b}"), np.array([(x, y, x + 1, y + 1) for x in range(_BITS)])
        p.boxes(squares, style.PASSIVE, fill=0)
        p.boxes(squares[np.equal(digits, "1")], label="a bit that is set")
        p.labels(draw.centers(squares), digits)
        p.labels((-0.3, y + 0.5), name, align="right")
    common.say(p, "they may meet" if answer else "the pair is dropped")


def _random(rng: Any) -> tuple[Any, ...]:
    names = rng.choices(["active", "passive", "inactive"], [4, 2, 1], k=2)
    return tuple((name, rng.randrange(1, 2**_BITS), rng.randrange(2**_BITS)) for name in names)


exercise = Exercise(
    worked=may_meet,
    why="At least one object must be active, and neither may be inactive. Then each must accept the other: `&` keeps "
    "the bits that a category and a mask share, and any one bit is enough. The two results are joined by `and`. A "
    "third `&` would ask for the *same* bit in both, and so let only objects of one type meet.",
    read=common.yes_or_no,
    picture=_picture,
    cases={
        "a tank and a wall": (("active", 0b0001, 0b0111), ("passive", 0b0100, 0b0011)),
        "only a accepts the other": (("active", 0b0001, 0b0010), ("active", 0b0010, 0b0100)),
        "only b accepts the other": (("active", 0b0001, 0b0100), ("active", 0b0010, 0b0001)),
        "two walls": (("passive", 0b0100, 0b1111), ("passive", 0b0100, 0b1111)),
        "a tank and grass": (("active", 0b0001, 0b1111), ("inactive", 0b1000, 0b1111)),
        "an object in two categories": (("passive", 0b0011, 0b0100), ("active", 0b0100, 0b0010)),
        "an empty mask": (("active", 0b0001, 0), ("active", 0b0001, 0b1111)),
    },
    random=_random,
)
