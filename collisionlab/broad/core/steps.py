"""The kinds of step that the broad phase logs, each with two numbers a and b."""

from enum import IntEnum

from ...boxes import Ints
from ...kernels import inline
from ...kernels.log import record


class Step(IntEnum):
    """The kind of a log row (kind, a, b)."""

    TEST = 0  # objects a and b get a box test
    VISIT = 1  # node b (or the bucket of cell b) is held against object a
    VISIT_PAIR = 2  # nodes a and b are held against each other
    SWAP = 3  # object a passes object b in a sorted list
    OPEN = 4  # the sweep line on axis b reaches object a
    CLOSE = 5  # the sweep line on axis b leaves object a
    INSERT = PLACE = 6  # object a enters node b, or in a dynamic tree becomes its sibling
    SPLIT = 7  # node a gets children, the first of which is b
    ROTATE = 8  # nodes a and b are swapped in a dynamic tree
    SEARCH = 9  # the new leaf of object a begins to search a dynamic tree, at its root b
    CANDIDATE = 10  # the fat boxes of objects a and b touch, so a dynamic tree keeps them as a pair


@inline
def record_each(log: Ints | None, kind: Step, a: int, first: int, stop: int) -> None:
    if log is not None:
        for b in range(first, stop):
            record(log, kind, (a, b))


@inline
def record_tests(log: Ints | None, i: int, ids: Ints, first: int, stop: int) -> None:
    if log is not None:
        for row in range(first, stop):
            record(log, Step.TEST, (i, ids[row]))
