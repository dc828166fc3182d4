"""`make bench`: collisionlab beside its peers, in one run, with the exact pair sets compared.

Ours is timed through the public calls, checks included, with method="auto" and no options. Each peer runs with
the fastest of its settings. The output is the two tables of docs/performance.md.
"""

import argparse
import gc
import os
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from collisionlab.broad import Activity, find_pairs
from collisionlab.experiments.play import stopwatch
from collisionlab.experiments.timing.jobs import machine, versions
from collisionlab.experiments.verify import PairSet
from collisionlab.formats import load_scene
from collisionlab.scenes import GENERATORS, Scene

from .contacts import contact_race
from .frames import frame_by_frame
from .hard_scenes import HARD_SCENES
from .queries import box_races, neighbor_races
from .race import OURS, Times, race, timed
from .rays import ray_races
from .scratch import against_named_methods, against_peers
from .shapes import read_mesh, shape_races
from .simulation import TimeStep, edge_boxes, generated, recorded, step_race

FLAT_SCENES = ("uniform", "clustered", "mixed_sizes", "tile_walls", "slivers")
SOLID_SCENES = FLAT_SCENES[:3]

# The work, and either the seconds of each entrant in a race or one figure in words.
Rows = Iterator[tuple[str, Times | str]]


def bytes_per_box(count: int, seed: int) -> float:
    """The peak of what `find_pairs` allocates, touched or not, less its result. The kernels allocate nothing."""
    boxes = GENERATORS["uniform"](count, seed=seed).boxes
    tracemalloc.start()
    pairs = find_pairs(boxes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    if PairSet.of(pairs) != PairSet.of(find_pairs(boxes, "bvh")):
        raise RuntimeError("auto and bvh disagree on the pairs")
    return (peak - pairs.nbytes) / count


def start_up() -> list[float]:
    """Seconds for a new Python to import the package and find its first pairs: cache cold, then warm."""
    command = [sys.executable, "-c", "import collisionlab; collisionlab.find_pairs([(0, 0, 1, 1), (1, 1, 2, 2)])"]
    with tempfile.TemporaryDirectory() as cache:
        run = partial(subprocess.run, command, check=True, env=os.environ | {"NUMBA_CACHE_DIR": cache})
        return [stopwatch(None, run)[1] for _ in range(2)]


def _duration(seconds: float) -> str:
    value, unit = (seconds * 1e6, "µs") if seconds < 1e-4 else (seconds * 1e3, "ms")
    return f"{value:,.{2 if value < 1 else 1 if value < 100 else 0}f} {unit}"


def _peers_by_speed(times: Times) -> list[str]:
    return sorted(times.keys() - {OURS}, key=times.__getitem__)


def _ratio(times: Times) -> float:
    return min((times[name] for name in _peers_by_speed(times)), default=np.nan) / times[OURS]


def _table_row(work: str, times: Times) -> str:
    peers = _peers_by_speed(times)
    if not peers:
        return f"| {work} | {_duration(times[OURS])} | none is installed | | | |"
    ratio, others = _ratio(times), ", ".join(f"{name} {_duration(times[name])}" for name in peers[1:])
    cells = work, _duration(times[OURS]), peers[0], _duration(times[peers[0]]), f"{ratio:.{1 + (ratio < 1)}f}", others
    return f"| {' | '.join(cells)} |"


def _scratch(options: argparse.Namespace) -> Rows:
    n = options.n
    scenes = [(name, n, 2) for name in FLAT_SCENES] + [(name, n, 3) for name in SOLID_SCENES]
    for name, count, dim in [*scenes, ("uniform", n // 100, 2), ("uniform", 10 * n, 2)]:
        sizes = count, max(count // 10, min(count, 1000))
        scene, smaller = (GENERATORS[name](size, dim=dim, seed=options.seed) for size in sizes)
        yield f"{count:,} boxes in {dim}D, {name.replace('_', ' ')}", against_peers(scene, smaller, options.rounds)


def _bricks(count: int, seed: int) -> Scene:
    return Scene(GENERATORS["brick_level"](count, seed=seed).boxes[:count], activity=Activity.PASSIVE)


def _level(options: argparse.Namespace) -> Scene:
    count = options.n * 22_617 // 100_000
    return load_scene(options.level, options.layer) if options.level else _bricks(count, options.seed)


def _frames(options: argparse.Namespace) -> Rows:
    def with_movers(level: Scene, count: int) -> Scene:
        return level.with_movers(count, size=8, speed=1, frames=15 if count > 1 else 60, seed=options.seed)

    level = _level(options)
    for movers in (options.n // 100, options.n // 10, 1):
        apart, in_turns = frame_by_frame(with_movers(level, movers), options.rounds)
        yield f"A frame on {len(level):,} bricks, {movers:,} moving", apart
        yield "The same with the peer's frame between ours", in_turns
    larger = _bricks(10 * len(level), options.seed)
    apart, _ = frame_by_frame(with_movers(larger, 1), options.rounds, _peers_by_speed(apart)[:1])
    yield f"A frame on {len(larger):,} generated bricks, 1 moving", apart


def _time_steps(options: argparse.Namespace) -> dict[str, TimeStep]:
    steps = {Path(folder).name: recorded(folder) for folder in options.recordings}
    return steps or {"a generated cloth": generated(options.n // 3)}


def _simulation(options: argparse.Namespace) -> Rows:
    for name, step in _time_steps(options).items():
        yield f"The candidates of a time step: {name}, {len(step.edges):,} edges", step_race(step, options.rounds)


def _queries(options: argparse.Namespace) -> Rows:
    for races in (box_races, neighbor_races):
        yield from races(options.n, options.seed, options.rounds)


def _shapes(options: argparse.Namespace) -> Rows:
    yield from shape_races(options.geojson, options.mesh, 2 * options.rounds).items()


def _rays(options: argparse.Namespace) -> Rows:
    boxes, (vertices, faces), count = _level(options).boxes, read_mesh(options.mesh), options.n // 10
    yield from ray_races(boxes, vertices, faces, count, options.seed, options.rounds)


def _contacts(options: argparse.Namespace) -> Rows:
    yield contact_race(options.n * 6 // 1000 + 50, options.rounds)


def _workers(options: argparse.Namespace) -> Rows:
    boxes = GENERATORS["uniform"](10 * options.n, seed=options.seed).boxes
    one, two = (timed(partial(find_pairs, boxes, workers=workers)) for workers in (1, 2))
    yield f"{len(boxes):,} boxes with `workers=2`", race(two, [("`workers=1`", one)], 2 * options.rounds)


def _auto(options: argparse.Namespace) -> Rows:
    from collisionlab.chapters.reference.studies import WORST_CASES  # The other sections need no chapter.

    n = options.n
    makers: dict[str, Any] = {f"{name} in 2D": partial(GENERATORS[name], n) for name in FLAT_SCENES}
    makers |= {f"{name} in 3D": partial(GENERATORS[name], n, dim=3) for name in (*SOLID_SCENES, "deforming_mesh")}
    makers |= {f"{count:,} uniform": partial(GENERATORS["uniform"], count) for count in (n // 100, 10 * n)}
    makers |= {make.__name__: partial(make, n) for make in HARD_SCENES}
    makers |= {name: partial(case.scene, n, **case.settings) for name, case in WORST_CASES.items()}
    makers |= {f"edges of {name}": partial(edge_boxes, step) for name, step in _time_steps(options).items()}
    slowdowns = {}
    for name, make in makers.items():
        scene = found if isinstance(found := make(), Scene) else Scene(found)
        slowdowns[name] = 1 / _ratio(against_named_methods(scene, min(options.rounds, 3)))
    worst = max(slowdowns, key=slowdowns.__getitem__)
    work = f"`auto` against our best named method, at worst, on {len(makers)} scenes with each method's worst case"
    yield work, f"{slowdowns[worst]:.2f} times as slow, on {worst}"


def _resources(options: argparse.Namespace) -> Rows:
    count = 100 * options.n
    memory = bytes_per_box(count, options.seed)
    yield f"Peak memory for {count:,} uniform boxes, beyond input and output", f"{memory:.0f} bytes per box"
    for cache, seconds in zip(("cold", "warm"), start_up(), strict=True):
        yield f"A new Python, the import and the first `find_pairs`, with a {cache} cache", f"{seconds:.1f} s"
    pile, start = np.zeros((2 * options.n, 4)), perf_counter()
    try:
        find_pairs(pile)
    except MemoryError:
        yield f"{len(pile):,} coincident boxes, until the `max_pairs` error", f"{perf_counter() - start:.1f} s"


SECTIONS = {
    section.__name__.lstrip("_"): section
    for section in (_scratch, _frames, _simulation, _queries, _shapes, _rays, _contacts, _workers, _auto, _resources)
}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--n", type=int, default=100_000, help="boxes in the main scenes; all sizes scale with it")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--level", help="a Tiled map for the frames and rays, in place of the generated level")
    parser.add_argument("--layer", help="its layer of bricks")
    parser.add_argument("--geojson", help="regions to intersect, in place of generated ones")
    parser.add_argument("--mesh", help="a mesh file, in place of a generated one")
    parser.add_argument("--recordings", nargs="+", default=[], help="folders of two .ply files, in place of a cloth")
    options = parser.parse_args(arguments)
    if options.n < 1000 or options.rounds < 1:
        parser.error("--n must be at least 1000, and --rounds at least 1")
    print(f"{machine()}\n{versions()}\n")
    print("| Work | Ours | Fastest peer | Its time | Ratio | Other peers |\n|---|--:|---|--:|--:|---|")
    figures, notes = [], []
    for section in options.only:
        start = perf_counter()
        try:
            for work, result in SECTIONS[section](options):
                if isinstance(result, str):
                    figures.append(f"| {work} | {result} |")
                else:
                    print(_table_row(work, result), flush=True)
                gc.collect()
            notes.append(f"{section} took {perf_counter() - start:.0f} s.")
        except ImportError as error:
            notes.append(f"{section} is incomplete: {error}.")
    if figures:
        print("\n| Also from that run | |\n|---|--:|", *figures, sep="\n")
    print(f"\n{' '.join(notes)}")
