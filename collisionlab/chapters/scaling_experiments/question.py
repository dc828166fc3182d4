"""What the bench's controls ask for: the arguments of one `measure` call, and the rows that answer it."""

import ast
import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...experiments.contenders import Contender
from ...experiments.timing.measure import measure
from ...experiments.timing.plan import axis, plan
from ...scenes import Scene
from ...views.memory import same
from .notebook import variable_of

_MEASURE_ARGUMENTS = set(inspect.signature(measure).parameters)
_SAMPLE_SIZE = 300


def keywords(text: str) -> dict[str, Any]:
    """The keywords in a text such as "seeds=3, loose=[False, True]"."""
    try:
        match ast.parse(f"f({text})", mode="eval").body:
            case ast.Call(func=ast.Name(), args=[], keywords=given) if all(each.arg for each in given):
                return {str(each.arg): ast.literal_eval(each.value) for each in given}
    except (SyntaxError, ValueError):
        pass
    raise ValueError(f"more arguments: expected keywords with plain values, as in seeds=3, dim=3, not {text!r}")


@dataclass(frozen=True, eq=False)
class Question:
    methods: Mapping[str, Contender]
    scenes: Mapping[str, Any]
    keywords: Mapping[str, Any]

    @property
    def _parameters(self) -> dict[str, list[Any]]:
        """The keywords that go on to the methods and scenes."""
        return {name: axis(name, values) for name, values in self.keywords.items() if name not in _MEASURE_ARGUMENTS}

    @property
    def x(self) -> str:
        """What the charts are drawn over: n, or else the first parameter that has several numbers."""
        axes = {"n": self.keywords["n"], **self._parameters}
        swept = (name for name, values in axes.items() if len(values) > 1 and np.array(values).dtype.kind in "if")
        return next(swept, "n")

    def sample(self) -> Scene:
        """The first scene, with few boxes if it is generated. It raises what `measure` would for a bad argument."""
        case = plan(self.methods, self.scenes, self.keywords["n"], 1, self._parameters)[0]
        return replace(case, n=min(case.n, _SAMPLE_SIZE)).scene()

    def call(self, bench: str) -> str:
        """As Python. What has no variable of its own is taken from the variable `bench`."""

        def source(kind: str, label: str, spec: Any) -> str:
            return repr(spec) if isinstance(spec, str) else variable_of(spec) or f"{bench}.{kind}[{label!r}]"

        methods = ", ".join(
            source("methods", label, each.method if each == Contender(each.method) else each)
            for label, each in self.methods.items()
        )
        scenes = ", ".join(f"{label!r}: {source('scenes', label, spec)}" for label, spec in self.scenes.items())
        return f"cl.measure([{methods}], {{{scenes}}}, {', '.join(f'{k}={v!r}' for k, v in self.keywords.items())})"

    def stored(self, reference: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
        """The reference's rows for the methods called `labels`, even those that cannot be run here."""
        wanted = {"method": labels, "scene": list(self.scenes), **self._parameters}
        wanted |= {name: axis(name, self.keywords[name]) for name in ("n", "phase") if name in self.keywords}
        return reference[reference.reindex(columns=list(wanted)).isin(wanted).all(axis=1)]

    def shares_curve(self, other: "Question", method: str, scene: str) -> bool:
        """Whether both ask the same of this method on this scene. A function that is defined anew is another one."""
        ours, theirs = ((each.methods.get(method), each.keywords) for each in (self, other))
        return ours == theirs and same(self.scenes.get(scene), other.scenes.get(scene))
