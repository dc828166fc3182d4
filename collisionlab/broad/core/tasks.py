"""Running a search: its tasks in turn or on several threads, with a result buffer that grows as needed.

How a search is cut into tasks depends on the scene alone, so rows and counts do not depend on the threads.
"""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from ...arguments import whole_number
from ...boxes import Ints
from ...interrupts import uninterruptible
from .filters import Filters
from .workspace import BOX_TESTS, LIMIT, PAIRS, Task, Workspace, new_workspace

MAX_PAIRS = 50_000_000
# A task has enough items to outweigh the cost of a call, and few enough to be run twice.
SMALLEST_CHUNK, LARGEST_CHUNK = 2048, 131_072
QUICK = 4  # A task has this many times more items if each takes the kernel very little time.
LARGE_RESULT = 1 << 20  # A result with so many pairs is handed over without a copy.
# A fresh result buffer has room for so many pairs per box. A small scene with more of them is searched twice.
ROOM_PER_BOX = 64

Result = TypeVar("Result")


def as_workers(workers: Any) -> int:
    if type(workers) is int and workers > 0:
        return workers
    count = whole_number("workers", workers, -1)
    if count == 0:
        raise ValueError("workers must be at least 1, or -1 for all cores, not 0")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return count if count > 0 else cores


def _chunks(count: int, quick: bool) -> Iterable[tuple[int, int]]:
    """The start and the stop of each task's items."""
    pieces = count // (QUICK * SMALLEST_CHUNK if quick else SMALLEST_CHUNK)
    if pieces < 2:
        return [(0, count)]
    pieces = min(pieces, 8 * max(count // (8 * LARGEST_CHUNK), 1))  # Two, four or eight threads get equal shares.
    return pairwise(count * piece // pieces for piece in range(pieces + 1))


def over_range(kernel: Callable[..., None], count: int, *arguments: Any, quick: bool = False) -> list[Task]:
    """Tasks that call `kernel(start, stop, *arguments, work)` for the items 0 to `count`."""
    return [partial(kernel, start, stop, *arguments) for start, stop in _chunks(count, quick)]


def over_rows(kernel: Callable[..., None], rows: Ints, *arguments: Any, quick: bool = False) -> list[Task]:
    """Tasks that call `kernel(some rows, *arguments, work)`."""
    return [partial(kernel, rows[start:stop], *arguments) for start, stop in _chunks(len(rows), quick)]


@uninterruptible
def _start(threads: list[threading.Thread]) -> None:
    for thread in threads:
        thread.start()


@uninterruptible
def _join(threads: list[threading.Thread]) -> None:
    # The threads are dropped in here too. That runs a weak reference's callback, in which Ctrl-C would be lost.
    while threads:
        if (thread := threads.pop()).is_alive():
            thread.join()


def run_in_parallel(calls: Sequence[Callable[[], Result]], workers: int) -> list[Result]:
    """The results of the calls. Kernels release the GIL, so plain threads run them in parallel.

    The calling thread is one of the workers, so it notices Ctrl-C between two calls. After that or any error, the
    other threads finish the call that they are in and start no other.
    """
    waiting, results, errors = list(enumerate(calls)), dict[int, Result](), list[Exception]()
    queue = iter(waiting)

    def work() -> None:
        try:
            for number, call in queue:
                results[number] = call()
        except Exception as error:
            errors.append(error)
            waiting.clear()

    threads = [threading.Thread(target=work) for _ in range(min(workers, len(calls)) - 1)]
    try:
        _start(threads)
        work()
        _join(threads)
    except BaseException:
        waiting.clear()
        _join(threads)
        raise
    if errors:
        raise errors[0]
    return [results[number] for number in range(len(calls))]


def room_for(boxes: int) -> int:
    # Pages that stay untouched cost nothing, but a block over 32 MiB comes fresh from the operating
    # system every time, and touching its pages is slow.
    return max(min(ROOM_PER_BOX * boxes, 2_000_000), boxes) + 1024


def _refuse(limit: int) -> MemoryError:
    return MemoryError(
        f"more than max_pairs={limit:,} pairs; raise max_pairs (16 bytes a pair), "
        f"or drop pairs with activity, category, mask or skip_sharing"
    )


def run(tasks: list[Task], work: Workspace, limit: int, workers: int = 1) -> Workspace:
    """Returns the workspace, or one with more room. Its first `counters[PAIRS]` pairs are the result."""
    work.counters[PAIRS], work.counters[LIMIT] = 0, limit
    if workers > 1 and len(tasks) > 1 and work.log is None:
        return _run_on_threads(tasks, work, limit, workers)
    stored = 0
    for done, task in enumerate(tasks, 1):
        task(work)
        count = work.counters.item(PAIRS)
        if count > limit:
            raise _refuse(limit)
        # Growing early copies few pairs, and growing by much makes a second copy rare.
        projected = count * len(tasks) // done
        if projected >= len(work.pairs) <= limit:
            work = _with_room(min(3 * projected, limit) + 1, work, task, stored)
        stored = count
    return work


def _with_room(room: int, work: Workspace, last_task: Task, before_it: int) -> Workspace:
    """A larger buffer. If the last task's pairs did not all fit, it runs again, uncounted."""
    larger, count = new_workspace(room, work.filters), work.counters.item(PAIRS)
    kept = larger.counters[PAIRS] = count if count < len(work.pairs) else before_it
    larger.pairs[:kept] = work.pairs[:kept]
    if kept < count:
        last_task(larger)
    return work._replace(pairs=larger.pairs)


def _run_on_threads(tasks: list[Task], work: Workspace, limit: int, workers: int) -> Workspace:
    counts = [0]

    def run_alone(task: Task) -> tuple[Ints, Ints]:
        if sum(counts) > limit:
            raise _refuse(limit)
        own = run([task], new_workspace(max(len(work.pairs) // len(tasks), 2 * max(counts)) + 1, work.filters), limit)
        counts.append(own.counters.item(PAIRS))
        return own.pairs[: own.counters[PAIRS]], own.counters[BOX_TESTS:]

    shares, all_counters = zip(*run_in_parallel([partial(run_alone, task) for task in tasks], workers), strict=True)
    work.counters[BOX_TESTS:] += sum(all_counters)
    work.counters[PAIRS] = count = sum(counts)
    if count > limit:
        raise _refuse(limit)
    if count >= len(work.pairs):
        work = work._replace(pairs=np.empty((count + 1, 2), np.int64))
    np.concatenate(shares, out=work.pairs[:count])
    return work


def result_of(work: Workspace) -> Ints:
    """A copy of the pairs. A large result is the buffer itself, which the workspace must then not use again."""
    count = work.counters.item(PAIRS)
    if count < LARGE_RESULT:
        return work.pairs[:count].copy()
    work.pairs.resize((count, 2), refcheck=False)
    return work.pairs


def collect(tasks: list[Task], boxes: int, filters: Filters, limit: int, workers: int) -> Ints:
    """The pairs of a search over so many boxes that keeps nothing for a next time."""
    return result_of(run(tasks, new_workspace(room_for(boxes), filters), limit, workers))
