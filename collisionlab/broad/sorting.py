"""Sorting that gives the same order on every processor, and its repair from frame to frame."""

import numpy as np

from ..boxes import Floats, Ints
from ..jit import direct_kernel, inline, kernel
from .common import SWAPS, unsigned
from .log import Step, record

SWAPS_PER_ITEM = 8  # about what a full sort costs


@inline
def digit_bits(count: int) -> int:
    """The widest digit of a radix sort whose counters stay few beside the keys, and fit the nearest cache."""
    return 11 if count > 4096 else 8


@direct_kernel
def radix_sort(keys: Ints, count: int, low_bit: int, high_bit: int, places: Ints) -> int:
    """Sort the first `count` keys by a range of their bits, ties as they came. Returns where they start now.

    Each pass copies them to the other half of `keys` in the order of one digit. `places` has room for a digit's
    values. NumPy's vectorised sort is as fast on some processors, but six times slower on others.
    """
    passes = max(-(-(high_bit - low_bit) // digit_bits(count)), 1)
    width, start = -(-(high_bit - low_bit) // passes), 0
    for turn in range(passes):
        source, target = keys[start : start + count], len(keys) // 2 - start
        shift, mask = low_bit + turn * width, (1 << width) - 1
        for digit in range(mask + 1):
            places[digit] = 0
        for key in source:
            places[unsigned(key >> shift & mask)] += 1
        start = target
        for digit in range(mask + 1):
            places[digit], target = target, target + places[digit]
        for key in source:
            digit = unsigned(key >> shift & mask)
            keys[unsigned(places[digit])] = key
            places[digit] += 1
    return start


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
