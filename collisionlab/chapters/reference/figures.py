"""One picture for each reference study, as `reproduce` saves it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ...views import plots
from ...views.view import View
from ..speedup import views as speedup
from ..who_wins_where import winners


def _scaling_of(query: str, results: pd.DataFrame, reference: pd.DataFrame | None) -> Any:
    """A panel for each scene, from the rows that the query chooses."""
    stored = None if reference is None else reference.query(query)
    return plots.scaling(results.query(query), reference=stored, by="scene")


_PLOTS: dict[str, Callable[[pd.DataFrame, pd.DataFrame | None], Any]] = {
    "scaling": partial(_scaling_of, "density == 0.2"),
    "winners": winners.winner_map,
    "worst_cases": partial(_scaling_of, "scene != 'uniform'"),
    "parameters": winners.parameter_view,
    "memory": winners.memory_plot,
    "peers": lambda results, reference: plots.scaling(results, "seconds", reference=reference, by="scene"),
    "speedup": lambda results, reference: (
        speedup.steps_plot(results) if reference is None else speedup.steps_plot(reference, results)
    ),
}


def save_plot(name: str, results: pd.DataFrame, reference: pd.DataFrame | None, path: Path) -> None:
    plot = _PLOTS[name](results, reference)
    if isinstance(plot, View):
        plot.picture.save(path)
        plot.close()
    else:
        plot.savefig(path)
