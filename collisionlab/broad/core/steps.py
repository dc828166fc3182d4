"""The kinds of step that the broad phase logs, each with two numbers a and b."""

from enum import IntEnum

from ...boxes import Ints
from ...kernels import inline
from ...kernels.log import record


class Step(IntEnum):
    """The kind of a log row (kind, a, b)."""

    TEST = 0  # Objects a and b get a box test.
    VISIT = 1  # Node b, or the bucket of cell b, is compared with object a.
    VISIT_PAIR = 2  # Nodes a and b are compared.
    SWAP = 3  # Object a passes object b in a sorted list.
    OPEN = 4  # The sweep line on axis b reaches object a.
    CLOSE = 5  # The sweep line on axis b leaves object a.
    INSERT = 6  # Object a enters node b, or in a dynamic tree becomes its sibling.
    SPLIT = 7  # Node a gets children, the first of which is b.
    ROTATE = 8  # Nodes a and b are swapped in a dynamic tree.
    SEARCH = 9  # The new leaf of object a begins to search a dynamic tree, at its root b.
    CANDIDATE = 10  # The fat boxes of objects a and b touch, so a dynamic tree keeps them as a pair.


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
