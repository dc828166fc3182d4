"""The advice for a reader's own scene, as a picture and in words."""

from typing import Any

import ipywidgets as widgets
import pandas as pd

from ...broad import METHODS
from ...experiments.advice.advise import BUDGET, FRAME_MS, advise
from ...views import Choice, Pen, Picture, style
from ...views.live import Still
from ..common.buttons import action_button
from .picker import BAD_INPUT, CellRun, ScenePicker, message

_PANELS = {"median_ms": "median frame (ms)", "worst_ms": "worst frame (ms)", "box_tests": "box tests per frame"}


def _report(table: pd.DataFrame) -> str:
    parts = []
    for heading, lines in table.attrs["sections"].items():
        tag, prefix = ("code", "scene = picker.scene; ") if heading == "Code" else ("div", "")
        text = "".join(f'<{tag} style="margin-bottom: 4px">{style.plain_html(prefix + line)}</{tag}>' for line in lines)
        parts.append(f"<b>{heading}</b><div>{text}</div>")
    grid = "display: grid; grid-template-columns: min(130px, 24%) 1fr; gap: 8px 12px; line-height: 1.5"
    return f'<div style="{grid}; overflow-wrap: anywhere; text-align: left">{"".join(parts)}</div>'


class AdviceView(Picture):
    """Measures the picker's scene now, and again on a click. `arguments` go to `advise`: movers, extra.

    `table` is the result of `advise` for the present scene and settings, or None. Earlier results return with theirs.
    """

    def __init__(
        self,
        picker: ScenePicker,
        *,
        baseline: Any = None,
        frame_ms: float = FRAME_MS,
        budget: float = BUDGET,
        **arguments: Any,
    ) -> None:
        super().__init__(self._paint, {}, panels="ABC", height=520)
        self.cell_run, self._picker, self._arguments = CellRun(), picker, arguments
        self._results: dict[tuple[Any, ...], pd.DataFrame] = {}
        methods: dict[str, Any] = {"none": "", **{name: name for name in METHODS}}
        if baseline and baseline not in methods.values():
            methods["as in the cell"] = baseline
        self.baseline = Choice("your method", methods.items(), baseline)
        self.frame_ms = widgets.FloatText(round(frame_ms, 2), description="frame budget (ms)")
        self.budget = widgets.FloatText(budget, description="seconds to measure")
        for control in (self.baseline, self.frame_ms, self.budget):
            control.layout.width = "210px"
            self.controls.remove(self.add(control))  # They take effect only with a kernel, so the book leaves them out.
        self.button = action_button("Measure", self.measure, button_style="primary")
        self.message, self.report = widgets.HTML(), widgets.HTML()
        self.bar.children += (self.button,)
        self.children: tuple[Any, ...] = (self.bar, self.message, *self.children[1:], self.report)
        picker.lead(self)
        self.start()
        self.measure()

    @property
    def _question(self) -> tuple[Any, ...]:
        return self._picker.scene, self.baseline.index, self.frame_ms.value, self.budget.value

    def follow(self, picker: ScenePicker) -> None:
        self._picker, self.message.value = picker, ""
        self.refresh()

    def measure(self) -> None:
        """Run `advise` with what the controls say."""
        self.button.disabled, self.message.value = True, ""
        try:
            self._results[self._question] = advise(
                self._picker.scene,
                baseline=self.baseline.value or None,
                frame_ms=self.frame_ms.value,
                budget=self.budget.value,
                show=False,
                progress=lambda done, total: self.dim(f"Measuring: {done / total:.0%}"),
                **self._arguments,
            )
        except BAD_INPUT as error:
            self.message.value = message(error)
        finally:
            self.button.disabled = False
            self.refresh()

    def _paint(self, p: Pen) -> None:
        """Bars for each method's median frame, its worst frame and its box tests."""
        name, self.table = self._picker.scene.name[:30], self._results.get(self._question)
        if self.table is None:
            p.say(f"{name}: no advice yet")
            self.dim("Click Measure for this scene and these settings.")
            self.report.value = ""
            return
        self.dim(self._picker.stage.stale)
        self.report.value = _report(self.table)
        timed = self.table[self.table["status"] == "ok"]
        timed.index = timed["method"].str[:20] + timed["baseline"].map({True: " (yours)", False: ""})
        for pen, (column, caption) in zip(p.panels, _PANELS.items(), strict=True):
            values = timed[column].dropna()  # A method of the reader's may keep no count.
            leaders = {(style.NODE, "fastest, or within noise of it"): values * timed["leader"][values.index]}
            pen.bars(values.to_dict(), style.PASSIVE, "slower", parts=leaders)
            pen.caption(caption)
        leading = timed["method"][timed["leader"]]
        p.say(f"{name}: {' and '.join(leading)} {'tie for the lead' if len(leading) > 1 else 'is the fastest'}")

    def still(self) -> Still:
        """Where no kernel runs, the words matter as much as the picture."""
        return super().still()._replace(html=self.report.value)
