"""The reference studies: what each one measures, and its stored results in data/reference/."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from ..broad import METHODS
from ..paths import data_path
from .measure import measure
from .results import load_results

FAST = [name for name in METHODS if name != "brute"]


def _scaling() -> list[dict[str, Any]]:
    """Every method from scratch on five kinds of scene, at three densities."""
    scenes = ["uniform", "clustered", "mixed_sizes", "slivers", "tile_walls"]
    shared = {"scenes": scenes, "density": [0.05, 0.2, 0.8], "seeds": 3, "repeats": 1}
    return [
        {**shared, "n": [300, 1_000, 3_000, 10_000]},
        {**shared, "methods": FAST, "n": [30_000, 100_000]},
    ]


STUDIES: dict[str, Callable[[], list[dict[str, Any]]]] = {"scaling": _scaling}


def load_reference(name: str) -> pd.DataFrame:
    """The stored results of a study."""
    return load_results(data_path(f"reference/{name}.csv"))


def run_study(name: str, folder: str | os.PathLike[str] | None = None) -> pd.DataFrame:
    """Measure a study on this machine."""
    parts = [
        measure(**{"budget": None, **part}, save=folder and Path(folder, f"{name}-{k}.csv"))
        for k, part in enumerate(STUDIES[name]())
    ]
    return pd.concat(parts, ignore_index=True)
