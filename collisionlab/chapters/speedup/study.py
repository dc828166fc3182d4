"""A reported 32x speed-up, taken apart: a level of bricks played with one change at a time.

The setups are small subclasses of the real indexes that switch single ideas off, so that no algorithm is written twice.
"""

import itertools
import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...boxes import Floats, Ints, bounds, corners
from ...broad import Activity
from ...broad.brute import BruteForce
from ...broad.core.index import Index
from ...broad.core.workspace import Task
from ...broad.quadtree import Quadtree
from ...broad.sweep import NaiveSweep
from ...broad.sweep_list import repaired
from ...experiments.play import Playthrough, index_steps, play
from ...experiments.progress import Progress, progress_bar
from ...experiments.schedule import Timing, noise_of, take_turns
from ...experiments.timing.jobs import machine, versions
from ...experiments.timing.results import Journal, Row, columns_for, load_results
from ...experiments.verify import ORACLE, Oracle
from ...formats import load_scene
from ...paths import data_path
from ...scenes import Scene
from ...scenes.merge import merge_tiles
from ...scenes.motion import Bouncing
from ..common.tree_editing import tree_of
from ..reference.origin import STORED, YOURS, marked

Path = str | os.PathLike[str]

PLAYER_START = (3161.63, 3170.84)  # as in the reported benchmark
MOVERS = (1, 10, 30, 100, 300, 800, 3_000, 10_000)
CROWD = 800  # the number of movers at which the quadtree was reported to lose
SEED, REPEATS = 0, 5
FRAMES, FEW_FRAMES = 40, 5  # So many frames are timed.
RUN_UP = 3  # In so many frames before them, buffers grow and the processor's caches fill.
_OWN_COLUMNS = ("part", "cast", "movers", "fastest", "slowest", "brick_tests", "nodes", "straddlers", "family_tests")


class PlainLoop(BruteForce):
    """Each active object against every passive one. That is the whole answer while only one is active."""

    name = "loop"

    def _build(self) -> None:
        self._ids = self._store.with_activity(Activity.PASSIVE)

    def _find(self) -> list[Task]:
        return self._probe(self._store.active, self._store.boxes)


class CoherentSweep(NaiveSweep):
    """It repairs its list, and still looks at passive pairs."""

    def _update(self, changed: Ints, only_movers: bool) -> None:
        members = None if only_movers else self._store.taking_part()
        if order := repaired(self._list, self._store.boxes, members, self._work):
            self._list = order
        else:
            self._build()


class ForgetfulQuadtree(Quadtree):
    remembers_nodes = False


class RebuiltQuadtree(Quadtree):
    def _update(self, changed: Ints, only_movers: bool) -> None:
        self._build()


class UnbufferedQuadtree(Quadtree):
    """It gets a fresh buffer for each frame's pairs."""

    def _find(self) -> list[Task]:
        self._work = self._work._replace(pairs=np.empty((0, 2), np.int64))
        return super()._find()


class CompactedQuadtree(Quadtree):
    """It drops its empty nodes in every frame."""

    frames_between = 1
    _frame = 0

    def move(self, ids: Any, boxes: Any) -> None:
        self._frame += 1
        if self._frame % self.frames_between == 0:
            self.compact()
        super().move(ids, boxes)


class SeldomCompactedQuadtree(CompactedQuadtree):
    frames_between = 20


class Setup(NamedTuple):
    kind: type[Index] | str
    options: Mapping[str, Any] = {}
    aligned: bool = False  # whether the splits lie between the tiles
    merged: bool = False  # whether it runs on the level with its bricks merged

    def make_index(self, scene: Scene) -> Any:
        if isinstance(self.kind, type):
            return self.kind(scene.boxes, activity=scene.activity)
        alignment = {"tile_size": scene.tile_size} if self.aligned else {}
        return scene.make_index(self.kind, **self.options, **alignment)


_REPORTED = {"capacity": 25, "max_depth": 10}
STEPS = {
    "naive sweep": Setup("sweep", {"naive": True}),
    "coherent sorting": Setup(CoherentSweep),
    "skip passive pairs": Setup("sweep", {"axis": 0}),
    "plain loop": Setup(PlainLoop),
    "quadtree": Setup("quadtree", _REPORTED),
    "tile-aligned splits": Setup("quadtree", _REPORTED, aligned=True),
    "merged bricks": Setup("quadtree", _REPORTED, aligned=True, merged=True),
    "default method": Setup("auto"),
}
CHOICES = {
    "quadtree": STEPS["quadtree"],
    "rebuilt each frame": Setup(RebuiltQuadtree),
    "search from the root": Setup(ForgetfulQuadtree),
    "compacted each frame": Setup(CompactedQuadtree),
    "compacted every 20": Setup(SeldomCompactedQuadtree),
    "fresh buffers": Setup(UnbufferedQuadtree),
}
RIVALS = {
    "naive sweep": STEPS["naive sweep"],
    "good sweep": Setup("sweep"),
    **{name: STEPS[name] for name in ("quadtree", "tile-aligned splits", "default method")},
}


def load_level(path: Path | None = None, layer: str | None = None) -> Scene:
    """One layer of a Tiled map, all passive. By default the layer "bricks" of the generated level."""
    path = data_path("brick_level.tmx") if path is None else path
    layer = "bricks" if layer is None else layer
    level = load_scene(path, layer)
    if level.tile_size is None or not len(level):
        raise ValueError(f"{path}: the study needs a Tiled map with at least one tile in layer {layer!r}")
    return Scene(level.boxes, activity=Activity.PASSIVE, name=level.name, tile_size=level.tile_size)


def _with_walkers(level: Scene, start: Floats, velocity: Floats) -> Scene:
    """The level and, in the last rows, active boxes that all walk the same way."""
    rows = len(level) + np.arange(len(start))
    motion = Bouncing(rows, start, np.tile(velocity, (len(start), 1)), bounds(level.boxes), RUN_UP + FRAMES + 1)
    activity = np.append(level.activity, [Activity.ACTIVE] * len(start))
    return Scene(np.vstack([level.boxes, start]), activity=activity, tile_size=level.tile_size, changes=motion)


def with_player(level: Scene) -> Scene:
    """One player the size of a tile, who walks up and to the left. On a smaller map it starts in the corner."""
    (floor, ceiling), size = corners(bounds(level.boxes)), np.broadcast_to(np.array(level.tile_size), 2)
    low = np.maximum(np.minimum(PLAYER_START, ceiling - size), floor)
    return _with_walkers(level, np.hstack([low, low + size])[None], -0.75 * size)


def _with_flock(level: Scene) -> Scene:
    """A tight crowd that crosses the level, and leaves a trail of empty nodes in a quadtree."""
    floor, ceiling = corners(bounds(level.boxes))
    patch = Scene([[*floor, *(floor + (ceiling - floor) / 16)]])
    flock = patch.with_movers(CROWD, size=np.max(np.array(level.tile_size)), frames=1, seed=SEED)
    return _with_walkers(level, flock.boxes[1:], (ceiling - floor) / 50)


def _with_movers(level: Scene, count: int, frames: int, *, bricks: bool = True) -> Scene:
    if not bricks:  # Two corner points keep the movers' world, and the quadtree's root, as they were.
        points = np.tile(bounds(level.boxes).reshape(2, 2), 2)
        level = Scene(points, activity=Activity.PASSIVE, tile_size=level.tile_size)
    return level.with_movers(count, size=np.max(np.array(level.tile_size)), frames=RUN_UP + frames + 1, seed=SEED)


def family_tests(index: Quadtree) -> int:
    """The box tests if each active object met everything in its node, its ancestors and its descendants."""
    tree = tree_of(index)
    objects = np.bincount(tree.homes, minlength=len(tree.parent))
    movers = np.bincount(tree.homes, index.structure().activity[tree.ids] == Activity.ACTIVE, len(tree.parent))
    tests = movers @ (objects - 1)
    nodes = ancestors = tree.nodes
    while (climbing := ancestors != tree.root).any():
        nodes, ancestors = nodes[climbing], tree.parent[ancestors[climbing]]
        tests += movers[nodes] @ objects[ancestors] + movers[ancestors] @ objects[nodes]
    return int(tests)


def _brick_tests(setup: Setup, scene: Scene) -> int:
    """The box tests that remain when the movers are taken out."""
    bricks = scene.boxes[scene.activity == Activity.PASSIVE]
    index = setup.make_index(Scene(bricks, activity=Activity.PASSIVE, tile_size=scene.tile_size))
    index.pairs()
    return int(index.stats.box_tests)


class _Entry(Timing):
    """One setup's turns on a scene."""

    def __init__(self, setup: Setup, scene: Scene) -> None:
        self._setup, self._scene = setup, merge_tiles(scene) if setup.merged else scene
        changes, oracle = [self._scene.change(k) for k in range(1, scene.n_frames)], Oracle(self._scene)

        def play_once() -> Playthrough:
            self._index = setup.make_index(self._scene)
            return play(index_steps(self._index, changes), oracle)

        super().__init__(play_once, warm=True)

    def row(self) -> Row:
        scene, index, (answers, error, _) = self._scene, self._index, self.turns[-1]
        if error:
            raise error
        row: Any = pd.DataFrame([answer.counts for answer in answers[RUN_UP:]]).mean().to_dict()
        row |= {"n": len(scene), "boxes": len(scene), "movers": int((scene.activity == Activity.ACTIVE).sum())}
        row |= {"frame": len(answers), "scene_hash": scene.digest(), "algorithm": index.name}
        row["brick_tests"] = _brick_tests(self._setup, scene)
        if isinstance(index, Quadtree):
            row |= {"nodes": len(index.structure().regions()), "straddlers": len(index.straddlers())}
            row["family_tests"] = family_tests(index)
        for answer in answers:
            if answer.fault:  # A wrong answer gets no time.
                return {**row, "status": "wrong", "detail": f"in frame {answer.frame}, {answer.fault}"}
        seconds = [float(np.mean(played.costs[RUN_UP:])) for played in self.turns]
        row |= {"seconds": np.median(seconds), "fastest": min(seconds), "slowest": max(seconds)}
        return {**row, "noise": noise_of(seconds), "status": "ok", "verified": ORACLE}


def _races(level: Scene) -> Iterator[tuple[str, str, Scene, dict[str, Setup]]]:
    """The part of the study, who is on the level, the scene, and the setups that take turns on it."""
    yield "steps", "player", with_player(level), STEPS
    yield "choices", "player", with_player(level), CHOICES
    yield "choices", "scattered", _with_movers(level, CROWD, FRAMES), CHOICES
    yield "choices", "flock", _with_flock(level), CHOICES
    for cast, bricks in (("with bricks", True), ("without bricks", False)):
        for count in MOVERS:
            yield "movers", cast, _with_movers(level, count, FEW_FRAMES, bricks=bricks), RIVALS


def speedup_study(path: Path | None = None, layer: str | None = None, *, progress: Progress = True) -> pd.DataFrame:
    """Count, time and verify the steps, the quadtree's choices and the race with many movers.

    path, layer: a Tiled map and its layer of walls; by default "bricks" of the generated level.

    A row is one setup (`method`) of one `part`, with one `cast` on the level. Counts and times are those of
    an average frame. `seconds` is the median playthrough, between `fastest` and `slowest`. `brick_tests` are
    the box tests between two bricks. `nodes`, `straddlers` and `family_tests` describe a quadtree's last frame.
    """
    level, journal = load_level(path, layer), Journal(None, columns_for(_OWN_COLUMNS, "noise"), "speedup")
    common = {"scene": level.name, "seed": SEED, "repeat": 0, "phase": "frame", "dim": 2}
    common |= {"versions": versions(), "machine": machine()}
    races, trials = list(_races(level)), itertools.count()
    with progress_bar(len(races), "speed-up", progress) as show_progress:
        for done, (part, cast, scene, setups) in enumerate(races, start=1):
            entries = {name: _Entry(setup, scene) for name, setup in setups.items()}
            take_turns(entries.values(), REPEATS)
            labels = common | {"part": part, "cast": cast, "scene_options": f"{part}: {cast}"}
            for name, entry in entries.items():
                journal.add([labels | {"method": name, "trial": next(trials)} | entry.row()])
            show_progress(done)
    return marked(journal.table(), YOURS)


def runs_for(path: Path | None = None, layer: str | None = None, *, rerun: bool = False) -> list[pd.DataFrame]:
    """The stored results of this very level, if there are any; then a new run, if there are none or on `rerun`."""
    digest = with_player(load_level(path, layer)).digest()
    stored = (load_results(data_path(f"reference/{name}.csv")) for name in ("speedup", "speedup_original"))
    runs = [marked(run, STORED) for run in stored if run["scene_hash"].iloc[0] == digest]
    return runs if runs and not rerun else [*runs, speedup_study(path, layer)]
