"""Sorting that gives the same order on every processor, and its repair from frame to frame."""

import numpy as np

from ..boxes import Floats, Ints
from ..jit import inline, kernel
from .common import SWAPS, unsigned
from .log import Step, record

SWAPS_PER_ITEM = 8  # about what a full sort costs


@inline
def digit_bits(count: int) -> int:
    """The widest digit of a radix sort whose counters stay few beside the keys, and fit the nearest cache."""
    return 11 if count > 4096 else 8


@kernel
def _radix_pass(keys: Ints, shift: int, places: Ints, target: Ints) -> None:
    """Copy the keys in the order of one digit, and otherwise in the order they had."""
    mask, total = len(places) - 1, 0
    for digit in range(len(places)):
        places[digit] = 0
    for key in keys:
        places[unsigned(key >> shift & mask)] += 1
    for digit in range(len(places)):
        places[digit], total = total, total + places[digit]
    for key in keys:
        digit = unsigned(key >> shift & mask)
        target[unsigned(places[digit])] = key
        places[digit] += 1


def sorted_keys(keys: Ints, low_bit: int, high_bit: int) -> Ints:
    """Keys in the order of a range of their bits, ties as they came. The array passed in is used up.

    A radix sort, because NumPy's vectorised sort is as fast on some processors but six times slower on others.
    """
    passes = max(-(-(high_bit - low_bit) // digit_bits(len(keys))), 1)
    width = -(-(high_bit - low_bit) // passes)
    spare, places = np.empty_like(keys), np.empty(1 << width, np.int64)
    for turn in range(passes):
        _radix_pass(keys, low_bit + turn * width, places, spare)
        keys, spare = spare, keys
    return keys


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
