"""Compile the kernels ahead, by using the package on tiny scenes, so that no cell waits."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from tqdm import tqdm

from ..boxes import Floats, Ints
from ..broad import METHODS, Activity, find_neighbors, make_index
from ..experiments.oracle import true_pairs
from ..narrow.contact import contact
from ..narrow.separation import closest_points
from ..narrow.shapes import Circle, Convex, Mesh
from ..narrow.time_of_impact import time_of_impact
from ..narrow.touching import touching_parts
from ..scenes import Frame
from ..world import World

_BOXES = 300
_ACTIVITIES = np.arange(_BOXES) % len(Activity)


def _random_boxes(dim: int) -> Floats:
    low = np.random.default_rng(0).uniform(0, 20, (_BOXES, dim))
    return np.hstack([low, low + 1])


def _use_index(boxes: Floats, method: str, activity: Ints | None, *, watched: bool, **options: Any) -> None:
    index, ids = make_index(boxes, method, activity=activity, **options), np.arange(len(boxes))
    with index.recording() if watched else nullcontext():
        index.pairs()
        # A nudge is repaired in place and a shuffle forces a rebuild, by different kernels.
        for moved, new_boxes in ((ids[:3], boxes[:3] + 0.25), (ids, boxes[::-1])):
            index.move(moved, new_boxes)
            index.pairs()
        index.insert(boxes[:3])
        index.remove(0)
        index.set_activity(1, Activity.INACTIVE)
        index.pairs()
        index.query(boxes[0])


def _use_method(method: str) -> None:
    for dim in (1, 2, 3):
        boxes = _random_boxes(dim)
        for activity in (None, _ACTIVITIES):
            _use_index(boxes, method, activity, watched=False)
            if dim == 2:  # The views draw a log of steps, which takes another variant of each kernel.
                _use_index(boxes, method, activity, watched=True)
    if method == "sweep":
        _use_index(boxes, method, None, watched=True, textbook=True)
    if method == "bvh":
        index, points = make_index(boxes, method, build="sah"), boxes[:, :3]
        index.nearest(points)
        find_neighbors(points, 1.0)


def _use_narrow_phase() -> None:
    """One kernel serves all kinds of shape. This is one job, because two processes would both compile its parts."""
    disc, hull = Circle((0, 0), 1), Convex([(x, x * x) for x in range(40)])
    far_disc = disc.placed((50, 0))
    for a, b in product((disc, hull, Convex(hull.points + 50)), repeat=2):
        closest_points(a, b)
    Mesh(np.eye(3), [(0, 1, 2)])
    touching_parts(hull, hull)
    contact(disc, hull)
    time_of_impact(hull, far_disc, (100, 0), spin_a=((0, 0), 1.0))
    world = World()
    world.add_shapes([disc, hull])
    world.step()
    world.contacts()
    world.slide(far_disc, (-100, 0))
    world.cast_rays((50, 0), (-100, 0))


def _use_oracle() -> None:
    true_pairs(Frame.of(np.zeros((2, 4))))


def _use_as_first_chapter(method: str) -> None:
    """The first chapter runs every method in 2D, and draws the steps of two."""
    make_index(_random_boxes(2), method, activity=_ACTIVITIES).pairs()
    if method in ("brute", "sweep"):
        make_index(_random_boxes(2), method).structure(steps=1)


Jobs = dict[str, Callable[[], None]]

FIRST_CHAPTER_JOBS: Jobs = {
    **{method: partial(_use_as_first_chapter, method) for method in METHODS},
    "the oracle": _use_oracle,
}
ALL_JOBS: Jobs = {
    "the narrow phase": _use_narrow_phase,
    **{method: partial(_use_method, method) for method in METHODS},
    "the oracle": _use_oracle,
}


def _end_with_parent() -> None:
    """Let a worker stop on Ctrl-C, even inside the compiler, and never outlive a parent that was killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if hasattr(os, "nice"):
        os.nice(5)  # A reader's cell goes first.
    threading.Thread(target=watch, daemon=True).start()


def warm_up(jobs: Jobs = ALL_JOBS) -> bool:
    """Fill the kernel cache on two cores, showing progress and failures. Return whether all worked."""
    print("Compiling the kernels. Only the first run, and the one after an edit, takes long.", flush=True)
    worked = True
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn"), initializer=_end_with_parent) as workers:
        names = {workers.submit(job): name for name, job in jobs.items()}
        for job in tqdm(as_completed(names), total=len(names), file=sys.stdout):
            if error := job.exception():
                tqdm.write(f"Could not compile {names[job]}: {type(error).__name__}: {error}", file=sys.stderr)
                worked = False
    return worked


@contextmanager
def warming_up_in_background() -> Iterator[None]:
    """Compile all kernels in another process, for as long as the `with` block lasts."""
    with subprocess.Popen([sys.executable, "-m", __name__], stdout=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # The cache is sound at every moment, so Ctrl-C may end this at once.
    sys.exit(not warm_up())
