"""A simulator's broad phase over one time step, beside the IPC Toolkit's.

The work is the pairs of edges, and of vertices and faces, whose swept boxes touch and that share no vertex.
"""

from collections.abc import Callable
from functools import cache, partial
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import trimesh

from collisionlab import Scene, find_pairs, find_pairs_between
from collisionlab.boxes import Floats, Ints
from collisionlab.experiments.oracle import true_pairs
from collisionlab.experiments.play import stopwatch
from collisionlab.experiments.verify import PairSet
from collisionlab.extras import require
from collisionlab.scenes.cloth import boxes_around, pleated_cloth

from .race import Times, Trial, of_two_sets, race

BROAD_PHASES = ("LBVH", "SweepAndPrune", "HashGrid", "SpatialHash")


class TimeStep(NamedTuple):
    before: Floats
    after: Floats
    edges: Ints
    faces: Ints


def recorded(folder: str) -> TimeStep:
    """A folder with one mesh at two successive times, in the order of their names."""
    files = sorted(Path(folder).glob("*.ply"), key=lambda path: (len(path.name), path.name))
    if len(files) != 2:
        raise ValueError(f"{folder}: a recording is two .ply files, not {len(files)}")
    before, after = (trimesh.load_mesh(file, process=False) for file in files)
    return TimeStep(*map(np.array, (before.vertices, after.vertices, before.edges_unique, before.faces)))


def generated(edges: int) -> TimeStep:
    cloth = pleated_cloth(edges, gap=1.0)
    return TimeStep(cloth.vertices(0), cloth.vertices(1), cloth.edges, cloth.faces)


def _swept_vertices(step: TimeStep) -> Floats:
    return np.hstack([np.minimum(step.before, step.after), np.maximum(step.before, step.after)])


def edge_boxes(step: TimeStep) -> Floats:
    return boxes_around(step.edges, _swept_vertices(step))


def candidates(step: TimeStep) -> list[Ints]:
    swept, edges, faces = _swept_vertices(step), step.edges, step.faces
    of_edges, of_faces = boxes_around(edges, swept), boxes_around(faces, swept)
    return [
        find_pairs(of_edges, skip_sharing=edges),
        find_pairs_between(swept, of_faces, skip_sharing=(np.arange(len(swept)), faces)),
    ]


def true_candidates(step: TimeStep) -> list[Ints]:
    """By the oracle and NumPy alone."""

    def pairs_of(cells: Ints, **filters: Any) -> Ints:
        ends = np.concatenate([step.before[cells], step.after[cells]], axis=1)
        pairs = true_pairs(Scene(np.hstack([ends.min(axis=1), ends.max(axis=1)]), **filters).frame(0))
        return pairs[(cells[pairs[:, 0], :, None] != cells[pairs[:, 1], None, :]).all(axis=(1, 2))]

    count = len(step.before)
    kind = np.repeat([1, 2], [count, len(step.faces)])
    both = np.vstack([np.arange(count).repeat(3).reshape(-1, 3), step.faces])
    return [pairs_of(step.edges), of_two_sets(pairs_of(both, category=kind, mask=3 - kind) - [0, count])]


def _ipctk(
    step: TimeStep, broad_phase: str, read: Callable[[Any], list[Ints]], right: Callable[[], list[Ints]]
) -> tuple[Callable[[], tuple[Any, float]], Trial]:
    """ipctk's search with its time, and the same as a trial, which gives those of the `right` pairs that it finds.

    It rounds its boxes outward, and may report more. Reading its candidates is slow, so that is done once.
    """
    ipctk = require("ipctk")
    ipctk.set_num_threads(1)
    before, after = np.asfortranarray(step.before), np.asfortranarray(step.after)

    @cache
    def mesh() -> Any:
        return ipctk.CollisionMesh(before, *(np.asfortranarray(cells, np.int32) for cells in (step.edges, step.faces)))

    def search() -> tuple[Any, float]:
        found = ipctk.Candidates()
        return found, stopwatch(None, partial(found.build, mesh(), before, after, 0.0, getattr(ipctk, broad_phase)()))[
            1
        ]

    @cache
    def confirmed() -> list[Ints]:
        lists = zip(right(), read(search()[0]), strict=True)
        return [pairs[np.isin(pairs @ [1 << 32, 1], theirs @ [1 << 32, 1])] for pairs, theirs in lists]

    return search, lambda: (confirmed(), search()[1])


def _ids(candidates: Any, *names: str) -> Ints:
    return np.column_stack([np.fromiter(map(attrgetter(name), candidates), np.int64) for name in names])


def ipctk_on_boxes(low: Floats, high: Floats, right: Callable[[], Ints]) -> Trial:
    """A box is the path of a lone vertex from its low corner to its high corner."""

    def read(found: Any) -> list[Ints]:
        return [np.sort(_ids(found.vv_candidates, "vertex0_id", "vertex1_id"))]

    step = TimeStep(low, high, np.empty((0, 2), np.int64), np.empty((0, 3), np.int64))
    return _ipctk(step, "LBVH", read, lambda: [right()])[1]


def step_race(step: TimeStep, rounds: int) -> Times:
    def ours() -> tuple[list[Ints], float]:
        (edges, faces), seconds, _ = stopwatch(None, partial(candidates, step))
        return [edges, of_two_sets(faces)], seconds

    def read(found: Any) -> list[Ints]:
        edges = np.sort(_ids(found.ee_candidates, "edge0_id", "edge1_id"))
        return [edges, of_two_sets(_ids(found.fv_candidates, "vertex_id", "face_id"))]

    right = true_candidates(step)
    ways = {name: _ipctk(step, name, read, lambda: right) for name in BROAD_PHASES}
    best = min(ways, key=lambda name: ways[name][0]()[1])
    return race(ours, [(f"ipctk {best}", ways[best][1])], rounds, list(map(PairSet.of, right)))
