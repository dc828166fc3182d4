"""Compile the kernels ahead, by calling the public interface on tiny scenes, so that no cell waits."""

import multiprocessing
import os
import signal
import sys
from concurrent.futures import ProcessPoolExecutor, as_completed

import numpy as np
from tqdm import tqdm

from .broad import METHODS, Activity, find_pairs, make_index

_MAX_PROCESSES = 4


def _use_method(method: str) -> None:
    for dim in (1, 2, 3):
        low = np.random.default_rng(0).uniform(0, 20, (300, dim))
        boxes = np.hstack([low, low + 1])
        ids = np.arange(len(boxes))
        for activity in (None, ids % len(Activity)):
            find_pairs(boxes, method, activity=activity)
            index = make_index(boxes, method, activity=activity)
            index.pairs()
            # A nudge is repaired in place and a shuffle forces a rebuild, by different kernels.
            for moved, places in ((ids[:3], boxes[:3] + 0.25), (ids, boxes[::-1])):
                index.move(moved, places)
                index.pairs()
            index.insert(boxes[:3])
            index.remove(0)
            index.set_activity(1, Activity.INACTIVE)
            index.pairs()
            index.query(boxes[0])


def _use_shapes() -> None:
    from . import (
        Circle,
        Compound,
        Mesh,
        Polygon,
        Polyline,
        World,
        contact,
        distance,
        intersects,
        time_of_impact,
    )

    disc, square = Circle((0, 0), 1), Polygon([(0, 0), (1, 0), (1, 1), (0, 1)])
    flat = [disc, square, Polyline([(0, 0), (1, 1), (2, 0)]), Compound([disc, square])]
    solid = [Circle((0, 0, 0), 1), Mesh(np.eye(3), [(0, 1, 2)])]
    for shapes, step in ((flat, np.array([0.5, 0.0])), (solid, np.array([0.5, 0.0, 0.0]))):
        for a in shapes:
            for b in shapes:
                for placed in (b.placed(step), b.placed(10 * step)):
                    intersects(a, placed)
                    distance(a, placed)
    for a in flat:
        for b in flat:
            time_of_impact(a, b.placed((5, 0)), (10, 0))
    for a in (disc, square):
        for b in (disc, square):
            contact(a, b.placed((0.5, 0)))

    world = World()
    for shape in flat:
        world.place(world.add(shape), (0.5, 0), 0.1)
        world.step()
    world.cast(disc.placed((-5, 0)), (10, 0))


def warm_up() -> bool:
    """Fill the kernel cache on several cores, showing progress and failures. Return whether all worked."""
    print("Compiling the kernels. Only the first run, and the one after an edit, takes long.", flush=True)
    worked = True
    with ProcessPoolExecutor(
        min(_MAX_PROCESSES, os.cpu_count() or 1),
        mp_context=multiprocessing.get_context("spawn"),
        initializer=signal.signal,  # Ctrl-C ends a worker at once, even inside the compiler
        initargs=(signal.SIGINT, signal.SIG_DFL),
    ) as pool:
        jobs = {pool.submit(_use_shapes): "shapes"}
        jobs |= {pool.submit(_use_method, method): method for method in METHODS}
        bar_format = "{bar:24} {n} of {total} done, {elapsed}"
        for job in tqdm(as_completed(jobs), total=len(jobs), bar_format=bar_format, file=sys.stdout):
            if error := job.exception():
                tqdm.write(f"Could not compile {jobs[job]}: {type(error).__name__}: {error}", file=sys.stderr)
                worked = False
    return worked


if __name__ == "__main__":
    sys.exit(not warm_up())
