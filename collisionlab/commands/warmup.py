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
from itertools import chain, product
from typing import Any

import numpy as np
from tqdm import tqdm

from ..boxes import Floats, Ints
from ..broad import METHODS, Activity, find_neighbors, find_pairs, make_index
from ..experiments.oracle import true_pairs
from ..narrow import intersects
from ..narrow.contact import contact
from ..narrow.separation import closest_points
from ..narrow.shapes import Circle, Compound, Convex, Mesh, Polygon, Polyline, Shape
from ..narrow.time_of_impact import time_of_impact
from ..narrow.touching import touching_parts
from ..narrow.trace import orientations
from ..scenes import Frame
from ..world import World

_BOXES = 300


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
        for activity in (None, np.arange(len(boxes)) % len(Activity)):
            find_pairs(boxes, method, activity=activity)
            _use_index(boxes, method, activity, watched=False)
            if dim == 2:  # The views draw a log of steps, which takes another variant of each kernel.
                _use_index(boxes, method, activity, watched=True)
    if method == "sweep":
        for watched in (False, True):
            _use_index(boxes, method, None, watched=watched, textbook=True)
    if method == "bvh":
        index, points = make_index(boxes, method, build="sah"), boxes[:, :3]
        index.nearest(points)
        with index.recording():
            index.nearest(points)
        find_neighbors(points, 1.0)


def _flat_shapes() -> list[Shape]:
    """Two convex shapes, then the other kinds."""
    disc, square = Circle((0, 0), 1), Polygon([(0, 0), (1, 0), (1, 1), (0, 1)])
    return [disc, square, Polyline([(x, x % 2) for x in range(40)]), Compound([disc, square])]


def _use_shapes() -> None:
    solid_shapes = [Circle((0, 0, 0), 1), Mesh(np.eye(3), [(0, 1, 2)])]
    for a, b in chain(product(_flat_shapes(), repeat=2), product(solid_shapes, repeat=2)):
        for gap in (0.5, 50.0):
            placed = b.placed(np.full(b.dim, gap))
            intersects(a, placed)
            closest_points(a, placed)
    hull = Convex([(x, x * x) for x in range(20)])
    closest_points(hull, hull.placed((50, 0)))
    touching_parts(hull, hull)
    orientations(*hull.points[:3])


def _use_contacts() -> None:
    for a, b in product(_flat_shapes()[:2], repeat=2):
        contact(a, b.placed((0.5, 0)))
    time_of_impact(a, b.placed((50, 0)), (100, 0))
    time_of_impact(a, b.placed((50, 0)), (100, 0), spin_a=((0, 0), 1.0))


def _use_world() -> None:
    world = World()
    for shape in _flat_shapes():
        world.place(world.add(shape), (0.5, 0), 0.1)
        world.step()
    world.contacts()
    world.cast(Circle((-5, 0), 1), (10, 0))
    world.slide(Circle((-5, 0), 1), (10, 0))
    world.cast_rays([(-5, 0.1), (0.4, 0.1)], (10, 0))


def _use_oracle() -> None:
    true_pairs(Frame.of(np.zeros((2, 4))))


def _use_narrow_phase() -> None:
    """This is one job, because its parts share most of their kernels, which two processes would both compile."""
    _use_shapes()
    _use_contacts()
    _use_world()


def _use_as_first_chapter(method: str) -> None:
    """The first chapter runs every method in 2D, and draws the steps of two."""
    index = make_index(_random_boxes(2), method, activity=np.arange(_BOXES) % len(Activity))
    index.pairs()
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
        bar_format = "{bar:24} {n} of {total} done, {elapsed}"
        for job in tqdm(as_completed(names), total=len(names), bar_format=bar_format, file=sys.stdout):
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
