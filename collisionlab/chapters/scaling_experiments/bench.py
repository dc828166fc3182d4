"""The bench: it runs the `measure` call that its controls make up, and its curves grow meanwhile."""

import asyncio
import time
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

import ipywidgets as widgets
import pandas as pd

from ...experiments import compare_counts
from ...experiments.timing.measure import Run
from ...experiments.timing.standings import FAILED
from ...experiments.user_code import summary
from ...views import Pen, style
from ..common.buttons import action_button
from .charts import draw_charts
from .form import Form, row
from .notebook import cells_run, variable_of
from .question import Question

_REDRAW_SECONDS, _PAINT_SECONDS, _LISTEN_SECONDS = 1.0, 0.08, 0.002
_CODE_STYLE = "user-select: all; font-size: 11px; line-height: 15px; white-space: normal"  # A click selects all of it.


@dataclass(eq=False)
class _Answer:
    question: Question
    rows: pd.DataFrame


_NOTEBOOK_ANSWERS: list[_Answer] = []  # All benches of a notebook share these, so running a cell again loses none.


class Explorer(Form):
    """A bench for `measure`. The rows of `reference` that answer its controls show at once, and Run measures them here.

    `methods` and `scenes` are offered beside the package's own and the installed other libraries, in any form that
    `measure` takes. `results` holds the rows of all runs, `shown` those on the screen, and `call` gives them anew.
    Each curve comes from one run, and a run ends as soon as a cell is run, so no curve mixes two versions of the code.
    """

    shown: pd.DataFrame

    def __init__(
        self,
        reference: pd.DataFrame,
        scene: str = "uniform",
        density: float = 0.2,
        *,
        methods: Any = (),
        scenes: Any = (),
    ) -> None:
        super().__init__(self._paint, {}, panels="AAAAABBBBBCCCCCCC", charts="AB", height=560)
        self._add_controls(reference, scene, density, methods, scenes)
        self._reference, self._answers = reference, [] if cells_run() is None else _NOTEBOOK_ANSWERS
        self._is_running = self._must_stop = False
        self._note = ""  # why the last run ended early
        self.button = action_button("Run", self._run_between_messages, icon="play", button_style="primary")
        self.stop_button = action_button("Stop", self.stop, icon="stop")
        self._progress = widgets.FloatProgress(max=1.0, layout={"width": "90px"})
        self.status = widgets.HTML(layout={"flex": "1 1 260px", "min_width": "0"})
        self.bar.children += (row(self.button, self.stop_button, self._progress, self.status),)
        self.start()

    def _joined(self, tables: list[pd.DataFrame]) -> pd.DataFrame:
        return pd.concat([table for table in tables if len(table)] or [self._reference[:0]], ignore_index=True)

    @property
    def results(self) -> pd.DataFrame:
        """The rows of every run so far, finished or not. The column `bench_run` tells the runs apart."""
        return self._joined([answer.rows for answer in self._answers])

    @property
    def call(self) -> str:
        """The `measure` call that the controls stand for."""
        return self._question().call(variable_of(self) or "explorer")

    def _measured(self, question: Question) -> pd.DataFrame:
        """For each method on each scene, the rows of the latest run that asked the same."""
        latest = {
            curve: rows
            for answer in self._answers
            for curve, rows in answer.rows.groupby(["method", "scene"], sort=False)
            if question.shares_curve(answer.question, *map(str, curve))
        }
        return self._joined(list(latest.values()))

    def _paint(self, p: Pen) -> None:
        """Two charts with a curve for each method, and a table of what they show."""
        own = stored = self._reference[:0]
        x, call, problem = "n", "", ""
        try:
            question = self._question()
            x = question.x
            stored = question.stored(self._reference, [label for label, tick in self.ticks.items() if tick.value])
            sample = question.sample()
            if "dim" not in question.keywords:
                stored = stored[stored["dim"] == sample.dim]
            own, call = self._measured(question), self.call
        except Exception as error:  # The reader's own generator may raise anything.
            problem = summary(error)
        self.shown, self.table, self.legend = own, own if len(own) else stored, {}
        self._offer_counters(own)
        draw_charts(p, own, stored, x, (self.left.value, "seconds"))
        p.count({"curves shown": "measured on this machine" if len(own) else "stored reference"})
        if len(own) and len(stored) and (comparison := compare_counts(own, stored)).compared:
            differing = ", ".join(comparison.differences["method"].unique())
            p.count({"your counts and the stored ones are": f"different for {differing}" if differing else "equal"})

        self.dim("" if len(stored) else problem)
        self.button.disabled, self.stop_button.disabled = self._is_running or bool(problem), not self._is_running
        failed = own[own["status"].isin([*FAILED, "unsupported"])].drop_duplicates("method")
        notes = [problem, self._note, *(f"{each.method}: {each.status}: {each.detail}" for each in failed.itertuples())]
        lines = "".join(f"<div>⚠ {style.plain_html(note)}</div>" for note in notes if note)
        code = f'<code style="{_CODE_STYLE}">{style.plain_html(call)}</code>'
        self.status.value = f'<div style="line-height: 15px">{code}{lines}</div>'

    def _offer_counters(self, rows: pd.DataFrame) -> None:
        """Let the left chart show any column that the reference lacks, such as a counter of the reader's."""
        new = rows.select_dtypes("number").columns.difference([*self._reference, *self.left.options, "bench_run"])
        if len(new):
            self.left.options, self.left.value = [*self.left.options, *new], self.left.value

    def stop(self) -> None:
        """End the run after its present trial. Its rows stay."""
        self._must_stop = True

    def rerun(self) -> None:
        """Measure what the controls say, and return when that is done. Interrupting it keeps the rows so far."""
        with closing(self._measuring()) as pauses:
            for _ in pauses:
                pass

    def _run_between_messages(self) -> None:
        """Trials take turns with the kernel's messages, so Stop is heard, and no drawing runs beside a timing."""

        async def take_turns() -> None:
            with suppress(Exception), closing(self._measuring()) as pauses:  # The status shows what went wrong.
                for pause in pauses:
                    await asyncio.sleep(pause)

        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:  # There is no kernel.
            asyncio.run(take_turns())
        else:
            self._task = loop.create_task(take_turns())

    def _measuring(self) -> Generator[float, None, None]:
        """Make one trial at each step, and yield the seconds to wait before the next."""
        if self._is_running:
            raise RuntimeError("a run is under way; stop it, or wait for its end")
        self._is_running, self._must_stop, self._note = True, False, ""
        run, cells_at_start, next_redraw = None, cells_run(), 0.0
        try:
            question, number = self._question(), len(self._answers) + 1
            run = Run(question.methods, question.scenes, **question.keywords)
            self._answers.append(answer := _Answer(question, run.table()))
            with closing(run.rows()) as trials:
                for _ in trials:
                    self._progress.value = run.done / run.total
                    if time.monotonic() > next_redraw:
                        answer.rows = run.table().assign(bench_run=number)
                        self.refresh()
                        next_redraw = time.monotonic() + _REDRAW_SECONDS
                        yield _PAINT_SECONDS
                    yield _LISTEN_SECONDS
                    if cells_run() != cells_at_start:
                        self._note = "The run was stopped, because a cell was run and may have changed the code."
                    if self._must_stop or self._note:
                        break
        except Exception as error:
            self._note = summary(error)
            raise
        finally:
            if run:
                answer.rows = run.table().assign(bench_run=number)
            self._is_running = False
            self.refresh()
