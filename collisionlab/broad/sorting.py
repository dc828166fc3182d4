"""Sorting that gives the same order on every processor, and its repair from frame to frame."""

from functools import partial

import numpy as np

from ..boxes import Floats, Ints
from ..kernels import direct_kernel, inline, kernel
from ..kernels.log import record
from ..kernels.stack import unsigned
from .core.steps import Step
from .core.tasks import run_in_parallel
from .core.workspace import SWAPS, Workspace
from .simd import prefetch

WIDEST_DIGIT = 11  # This is in bits.
KEYS_PER_WORKER = 100_000  # Fewer keys are sorted before a thread has started.
SWAPS_PER_ITEM = 8  # A full sort costs about as much.


@inline
def digit_bits(count: int) -> int:
    """The widest digit of a radix sort whose counters stay few beside the keys, and fit the nearest cache."""
    return WIDEST_DIGIT if count > 4096 else 8


@inline
def _digits(count: int, bits: int) -> tuple[int, int]:
    """The number of passes, and the width of a digit."""
    passes = max(-(-bits // digit_bits(count)), 1)
    return passes, -(-bits // passes)


@inline
def _count_digits(keys: Ints, shift: int, counts: Ints) -> None:
    for digit in range(len(counts)):
        counts[digit] = 0
    for key in keys:
        counts[unsigned(key >> shift & (len(counts) - 1))] += 1


@inline
def _scatter(keys: Ints, shift: int, offsets: Ints, target: Ints) -> None:
    """Copy each key to the next position of its digit."""
    for key in keys:
        digit = unsigned(key >> shift & (len(offsets) - 1))
        offset = offsets[digit]
        target[unsigned(offset)] = key
        offsets[digit] = offset + 1
        prefetch(target, offset + 8)  # The processor cannot foresee so many streams of writes by itself.


@direct_kernel
def _radix_sort(keys: Ints, spare: Ints, low_bit: int, high_bit: int, room: Ints) -> int:
    """Each pass copies the keys to the other array in the order of one digit. Returns the number of passes."""
    passes, width = _digits(len(keys), high_bit - low_bit)
    offsets = room[: 1 << width]
    for turn in range(passes):
        _count_digits(keys, low_bit + turn * width, offsets)
        total = 0
        for digit in range(len(offsets)):
            offsets[digit], total = total, total + offsets[digit]
        _scatter(keys, low_bit + turn * width, offsets, spare)
        keys, spare = spare, keys
    return passes


@kernel
def _half_pass(keys: Ints, shift: int, offsets: Ints, target: Ints, scattering: bool) -> None:
    if scattering:
        _scatter(keys, shift, offsets, target)
    else:
        _count_digits(keys, shift, offsets)


def sorted_keys(keys: Ints, low_bit: int, high_bit: int, workers: int = 1) -> Ints:
    """Keys in the order of a range of their bits, ties as they came. The array passed in is used up.

    A radix sort, because NumPy's vectorised sort is as fast on some processors but six times slower on others.
    """
    spare = np.empty(len(keys), np.int64)
    workers = min(workers, len(keys) // KEYS_PER_WORKER)
    if workers < 2:
        return spare if _radix_sort(keys, spare, low_bit, high_bit, np.empty(1 << WIDEST_DIGIT, np.int64)) % 2 else keys
    passes, width = _digits(len(keys), high_bit - low_bit)
    offsets = np.empty((workers, 1 << width), np.int64)
    for turn in range(passes):
        shares = zip(np.array_split(keys, workers), offsets, strict=True)
        calls = [partial(_half_pass, share, low_bit + turn * width, own, spare) for share, own in shares]
        run_in_parallel([partial(call, False) for call in calls], workers)
        # Within a digit, the shares of the threads follow each other in order.
        offsets[:] = np.cumsum(offsets.T).reshape(-1, workers).T - offsets
        run_in_parallel([partial(call, True) for call in calls], workers)
        keys, spare = spare, keys
    return keys


def sorted_order(values: Floats) -> Ints:
    """A stable argsort, several times faster than NumPy's. It sorts the bits of each value, with the row last."""
    keys, row_mask = (values + 0.0).view(np.int64), (1 << len(values).bit_length()) - 1  # Adding 0 turns -0 into 0.
    keys ^= (keys >> 63) & (2**63 - 1)  # Read as integers, negative floats would stand in reverse order.
    keys &= ~row_mask
    keys |= np.arange(len(keys))
    keys.sort()
    keys &= row_mask
    # The rows took the place of the last bits. A merge sort puts that right, and is quick on what is nearly sorted.
    return keys[np.argsort(values[keys], kind="stable")]


@inline
def _belongs_before(value: float, item: int, other_value: float, other: int) -> bool:
    """Among equal values, negative items (the high ends of an endpoint list) go last."""
    return value < other_value or (value == other_value and other < 0 <= item)


@direct_kernel
def insertion_sort(values: Floats, items: Ints, work: Workspace) -> bool:
    """Sort `values`, and `items` along with them. Gives up, with False, once a full sort would be cheaper."""
    swaps, budget = 0, SWAPS_PER_ITEM * len(values)
    for start in range(1, len(values)):
        value, item = values[start], items[start]
        position = start
        while position > 0:
            here, before = unsigned(position), unsigned(position - 1)
            if not _belongs_before(value, item, values[before], items[before]):
                break
            record(work.log, Step.SWAP, (item, items[before]))
            values[here], items[here] = values[before], items[before]
            position -= 1
        values[position], items[position] = value, item
        swaps += start - position
        if swaps > budget:
            break
    work.counters[SWAPS] += swaps
    return swaps <= budget
