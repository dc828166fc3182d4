"""Running one case: every contender on one scene, in turns."""

import itertools
import os
import platform
import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ...scenes import Scene
from ..contenders import Contender
from ..runner import frames_of
from .cut_off import Worker
from .fits import SERIES
from .plan import Case, describe, plain
from .results import COLUMNS, Row, one_line
from .snapshot import Snapshot
from .trials import Settings, Trials

_PROCESS = uuid.uuid4().hex[:4]  # This tells apart equal process ids on different machines, and names none of them.


@cache
def versions() -> str:
    packages = (f"{package} {version(package)}" for package in ("collisionlab", "numpy", "numba"))
    return ", ".join([*packages, f"python {platform.python_version()}"])


@cache
def machine() -> str:
    """The kind of machine, without its name."""
    processor = platform.processor()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next(line for line in lines if line.startswith("model name")).partition(":")[2].strip()
    parts = (f"{platform.system()} {platform.machine()}", processor, f"{os.cpu_count()} cores")
    return ", ".join(filter(None, parts))


def series_of(row: Row) -> tuple[str, ...]:
    """What the rows of one curve over n have in common."""
    return tuple(one_line(row[name]) for name in SERIES)


def _own_columns(keywords: Mapping[str, Any]) -> Row:
    return {name: plain(value) for name, value in keywords.items() if name not in COLUMNS}


@dataclass
class Job:
    """A case with all that a worker needs to run it. A trial is one turn of one contender in one phase."""

    case: Case
    first_trial: int
    settings: Settings
    parameters: Collection[str]  # These are the columns of the study's scene parameters and options.
    stored: Mapping[tuple[int, int], Row] = field(default_factory=dict)  # A resumed job has rows, by trial and frame.
    too_slow: Mapping[tuple[str, ...], int] = field(default_factory=dict)  # These series were over budget at that n.
    nonce: str = field(default_factory=lambda: uuid.uuid4().hex)  # Dask would reuse the result of an equal task.

    @property
    def trials(self) -> range:
        count = self.settings.repeats * len(self.settings.phases) * len(self.case.contenders)
        return range(self.first_trial, self.first_trial + count)

    def contender_of(self, row: Row) -> Contender:
        return self.case.contenders[int(row["trial"] - self.first_trial) % len(self.case.contenders)]

    def __call__(self) -> list[Row]:
        """All new rows at once, as an executor needs them."""
        with closing(Worker()) as worker:
            return [row for rows in self.run(worker) for row in rows]

    def run(self, worker: Worker) -> Iterator[list[Row]]:
        """The rows of each trial that are not stored yet."""
        scene = self._scene()
        common, trials = self._common(scene), Trials(scene, self.case.contenders, self.settings)
        too_slow = dict(self.too_slow)
        # Repeats are outermost, so that the contenders take turns.
        order = itertools.product(range(self.settings.repeats), self.settings.phases, enumerate(self.case.contenders))
        for trial, (repeat, phase, (which, contender)) in zip(self.trials, order, strict=True):
            labels = _own_columns(contender.options) | common
            labels |= {"method": contender.name, "options": describe(contender.options)}
            labels |= {"phase": phase, "repeat": repeat, "trial": trial}
            series = series_of(labels)
            frames = frames_of(scene, phase)

            results = {k: self.stored[trial, k] for k in frames if (trial, k) in self.stored}
            missing = [k for k in frames if k not in results]
            if missing and series not in too_slow:
                results = self._trial(trials, which, phase, frames, worker) | results
            if any(map(self.settings.too_slow, results.values())):
                too_slow[series] = self.case.n

            # A frame that still has no result was skipped, for one of two reasons.
            reason = f"over budget at n = {too_slow[series]}" if series in too_slow else "a frame failed"
            skipped = {"status": "skipped", "detail": reason}
            yield [labels | {"frame": k} | results.get(k, skipped) for k in missing]

    def measure_again(self, row: Row, worker: Worker) -> Row:
        """The cells that a stored row would get now."""
        trials = Trials(self._scene(), [self.contender_of(row)], self.settings)
        return self._trial(trials, 0, row["phase"], [row["frame"]], worker).get(row["frame"], {})

    def _trial(self, trials: Trials, which: int, phase: str, frames: Collection[int], worker: Worker) -> dict[int, Row]:
        if not self.settings.cut_off:
            rows = trials(which, phase)
        else:
            try:
                rows = worker.call(trials, which, phase, modules=Snapshot(self.case.contenders).modules)
            except TimeoutError:
                detail = f"a call had not returned after {self.settings.limit:.3g} s"
                rows = {k: {"status": "cut off", "detail": detail} for k in frames}
            except ChildProcessError as error:
                rows = {k: {"status": "error", "detail": str(error)} for k in frames}
        # A counter must not take the place of a parameter.
        return {
            k: {f"own_{name}" if name in self.parameters else name: value for name, value in row.items()}
            for k, row in rows.items()
        }

    def _scene(self) -> Scene:
        case, scene = self.case, self.case.scene()
        if self.settings.phases == ["frame"] and scene.n_frames == 1:
            raise ValueError(
                f"scene {case.source.name} has one frame only, so phase='frame' has nothing to measure; "
                f"give a generator frames=, or add motion with scene.with_movers(count)"
            )
        if self.stored and {row["scene_hash"] for row in self.stored.values()} != {scene.digest()}:
            raise ValueError(
                f"scene {case.source.name} (n = {case.n}, seed {case.seed}) differs from the one in the "
                f"saved rows, so the run cannot resume; is its generator seeded? Save to another file"
            )
        return scene

    def _common(self, scene: Scene) -> Row:
        return _own_columns(self.case.settings) | {
            "scene": self.case.source.name,
            "scene_options": describe(self.case.settings),
            "n": self.case.n,
            "seed": self.case.seed,
            "boxes": len(scene),
            "dim": scene.dim,
            "scene_hash": scene.digest(),
            "worker": f"{_PROCESS}-{os.getpid()}",
            "versions": versions(),
            "machine": machine(),
        }
