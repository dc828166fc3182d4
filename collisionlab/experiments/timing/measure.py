"""`measure`: any methods on any scenes over any parameters, as one tidy table."""

import itertools
import math
import os
from collections.abc import Generator, Iterable
from concurrent.futures import Executor, as_completed
from contextlib import closing
from typing import Any

import pandas as pd

from ...arguments import between, positive, switch, whole_number
from ..progress import Progress, progress_bar
from ..schedule import SAMPLE_SECONDS
from .cut_off import Worker
from .jobs import Job, series_of
from .plan import PHASES, axis, plan
from .results import COLUMNS, Journal, Row, columns_for
from .resume import OwnCode, resume, study_id
from .trials import Settings

# The steps shrink where brute force reaches the budget, so that its last call is not much longer than that.
SIZES = (300, 1_000, 3_000, 10_000, 20_000, 40_000, 100_000)

Batches = Generator[tuple[list[Row], int], None, None]  # A batch is new rows, and how many trials they finish.


def measure(
    methods: Any = None,
    scenes: Any = "uniform",
    *,
    n: int | Iterable[int] = SIZES,
    seeds: int | Iterable[int] = 3,
    repeats: int = 3,
    sample_seconds: float = SAMPLE_SECONDS,
    phase: str | Iterable[str] = PHASES,
    budget: float | None = 1.0,
    cut_off: bool = False,
    memory: bool = False,
    save: str | os.PathLike[str] | None = None,
    executor: Executor | None = None,
    progress: Progress = True,
    **parameters: Any,
) -> pd.DataFrame:
    """Count, time and verify `methods` on `scenes`. Each row of the result is one call or frame of one turn.

        measure(["sweep", "quadtree"], "clustered", n=[1_000, 10_000], capacity=[8, 25], density=0.5)

    methods: one, a list, or a dict of label -> method; by default all of `METHODS`. A method is a name, a
        function (boxes -> pairs), a class with `move` and `pairs`, (any of those, {options}), or a
        `Contender`.
    scenes: one, a list or a dict. A scene is a name in `GENERATORS`, a function (n, seed=...) -> Scene or
        boxes, a path, (any of those, {keywords}), a Scene or a box array. In a dict, a list of recordings
        under one label makes one curve.
    n, seeds: the sizes and the seeds (or how many) for generators.
    repeats: how many turns each method gets on each scene.
    sample_seconds: in a turn, a short call or run of frames is replayed for this long, and the median play counts.
    phase: "scratch" finds the first frame's pairs from nothing; "frame" applies each later frame's change
        to a living index and finds its pairs.
    budget: seconds. A method whose call or frame took longer is skipped from then on, also at larger n.
    cut_off: run the methods in another process, which is ended if a call is still running well past the budget.
    memory: also record `peak_bytes`, in a separate run.
    save: a CSV file that gets each row as it is finished. The same call resumes from it.
    executor: runs the scenes of one size side by side.
    progress: False for no bar, or a function of (done, total).
    parameters: each goes to every scene and method that takes it. Several values make an axis to sweep.
    """
    run = Run(
        methods,
        scenes,
        n=n,
        seeds=seeds,
        repeats=repeats,
        sample_seconds=sample_seconds,
        phase=phase,
        budget=budget,
        cut_off=cut_off,
        memory=memory,
        save=save,
        executor=executor,
        **parameters,
    )
    with progress_bar(run.total, "measure", progress) as show, closing(run.rows()) as batches:
        for _ in batches:
            show(run.done)
    return run.table()


class Run:
    """A call of `measure` that has not started. `rows()` goes through it once, with `done` trials of the `total`."""

    def __init__(
        self,
        methods: Any = None,
        scenes: Any = "uniform",
        *,
        n: int | Iterable[int] = SIZES,
        seeds: int | Iterable[int] = 3,
        repeats: int = 3,
        sample_seconds: float = SAMPLE_SECONDS,
        phase: str | Iterable[str] = PHASES,
        budget: float | None = 1.0,
        cut_off: bool = False,
        memory: bool = False,
        save: str | os.PathLike[str] | None = None,
        executor: Executor | None = None,
        **parameters: Any,
    ) -> None:
        phases = axis("phase", phase)
        if not set(phases) <= set(PHASES):
            raise ValueError(f"phase must be 'scratch', 'frame' or both, not {phase!r}")
        budget = math.inf if budget in (None, math.inf) else positive("budget", budget)
        if executor is not None and not isinstance(executor, Executor):
            raise TypeError("executor must be a concurrent.futures.Executor; from Dask, use client.get_executor()")
        if switch("cut_off", cut_off) and budget == math.inf:
            raise ValueError("cut_off needs a budget in seconds")
        self._settings = Settings(
            phases,
            whole_number("repeats", repeats, 1),
            between("sample_seconds", sample_seconds, 0),
            budget,
            bool(memory),
            bool(cut_off),
        )

        axes = {name: axis(name, values) for name, values in parameters.items()}
        cases = plan(methods, scenes, n, seeds, axes)
        # Each parameter gets a column, whether it is swept or fixed for one scene or method.
        keywords = [given for case in cases for given in (case.settings, *(c.options for c in case.contenders))]
        own = [name for name in dict.fromkeys(itertools.chain(axes, *keywords)) if name not in COLUMNS]

        self._jobs: list[Job] = []
        self.done = self.total = 0
        for case in cases:
            self._jobs.append(Job(case, self.total, self._settings, own))
            self.total = self._jobs[-1].trials.stop
        optional = ["update_seconds", "query_seconds", "fixed_seconds"]
        if memory:
            optional.append("peak_bytes")
        self._journal = Journal(save, columns_for(own, *optional), study_id(cases, self._settings))
        self._own_code, self._executor = OwnCode(cases if save else []), executor

    def table(self) -> pd.DataFrame:
        """All rows so far, as `measure` gives them."""
        return self._journal.table()

    def rows(self) -> Generator[list[Row], None, None]:
        """Measure what is missing, and give the new rows of each trial as dicts. A trial that is stored has none."""

        # One size runs at a time, because it decides what the next one skips. Jobs with stored rows go first, since
        # they notice a scene that has changed.
        def wave_of(job: Job) -> tuple[int, bool]:
            return job.case.n, not job.stored

        with closing(Worker()) as worker:
            resume(self._journal, self._jobs, self._own_code, worker)
            for (n, _), group in itertools.groupby(sorted(self._jobs, key=wave_of), wave_of):
                slow_rows = filter(self._settings.too_slow, self._journal.rows())
                too_slow = {series_of(row): row["n"] for row in slow_rows if row["n"] < n}
                wave = list(group)
                for job in wave:
                    job.too_slow = too_slow
                with closing(_run_on(self._executor, wave) if self._executor else _run_here(wave, worker)) as batches:
                    for rows, trials in batches:
                        self._journal.add(self._own_code.stamped(rows))
                        self.done += trials
                        yield rows
        self._journal.tidy()


def _run_here(jobs: list[Job], worker: Worker) -> Batches:
    return ((rows, 1) for job in jobs for rows in job.run(worker))


def _run_on(executor: Executor, jobs: list[Job]) -> Batches:
    futures = {executor.submit(job.__call__): job for job in jobs}
    try:
        for future in as_completed(futures):
            if future.exception() is None:
                yield future.result(), len(futures[future].trials)
        for future in futures:
            future.result()  # A failure is raised only once the rows of the other jobs are safe.
    finally:
        for future in futures:
            future.cancel()
