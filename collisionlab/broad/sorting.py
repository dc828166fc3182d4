"""Sorting that gives the same order on every processor, and its repair from frame to frame."""

import numpy as np

from ..boxes import Floats, Ints
from ..jit import kernel
from .common import SWAPS, unsigned
from .log import Step, record

SWAPS_PER_ITEM = 8  # about what a full sort costs


def sorted_order(values: Floats) -> Ints:
    """A stable argsort, several times faster than NumPy's: the vectorised sort, then ties put in row order."""
    order = np.argsort(values)
    ascending = values[order]
    rises = ascending[1:] != ascending[:-1]
    if rises.all():
        return order
    order[1:] |= np.cumsum(rises) << 32
    order.sort()
    return order & 0xFFFFFFFF


@kernel
def insertion_sort(values: Floats, items: Ints, tally: Ints, log: Ints | None) -> bool:
    """Sort `values`, and `items` along with them. Gives up, with False, once a full sort would be cheaper.

    Among equal values, negative items (the high ends of an endpoint list) go last.
    """
    swaps, budget = 0, SWAPS_PER_ITEM * len(values)
    for start in range(1, len(values)):
        value, item, place = values[start], items[start], start
        while place > 0:
            here, before = unsigned(place), unsigned(place - 1)
            if values[before] < value or (values[before] == value and not items[before] < 0 <= item):
                break
            record(log, Step.SWAP, item, items[before])
            values[here], items[here] = values[before], items[before]
            place -= 1
        values[place], items[place] = value, item
        swaps += start - place
        if swaps > budget:
            break
    tally[SWAPS] += swaps
    return swaps <= budget
