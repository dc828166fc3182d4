"""The reference studies: what each one measures, and its stored results in data/reference/.

Most studies are a list of calls to `measure`. Slow methods stop at a fixed size, not at a time budget, so that
every machine measures the same rows.
"""

import os
from collections.abc import Callable
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ...broad import METHODS
from ...experiments.progress import Progress, progress_bar
from ...experiments.timing.measure import measure
from ...experiments.timing.peers import peer_contenders
from ...experiments.timing.results import load_results
from ...experiments.timing.standings import condense
from ...paths import data_path
from ...scenes.generators import slivers, uniform
from ..speedup.study import speedup_study
from .origin import STORED, YOURS, marked
from .scenes import crossroads, knot, outlier, passive_knot

Calls = list[dict[str, Any]]

_FAST = [name for name in METHODS if name != "brute"]
_QUICK_TO_BUILD = [name for name in _FAST if name != "dynamic_tree"]
_QUICKEST = ["grid", "bvh", "bands"]
_SCENES = ["uniform", "clustered", "mixed_sizes", "slivers", "tile_walls"]
_CLOTH = {"deforming_mesh": ("deforming_mesh", {"dim": 3})}
_DEFAULTS: dict[str, Any] = {"seeds": 1, "repeats": 3, "sample_seconds": 0.004, "budget": None}

WITHOUT_SIMD = {f"{name} (no SIMD)": (name, {"simd": False}) for name in ("bvh", "bands")}

LEVELS: dict[str, list[float]] = {  # of the map of winners
    "moving_fraction": [0.001, 0.01, 0.1, 1.0],
    "size_spread": [1, 30, 1000],
    "clustering": [0.0, 0.9, 0.999],
    "speed": [0.01, 0.3, 10.0],
}
CENTRE = {"moving_fraction": 0.1, "size_spread": 1, "clustering": 0.0, "speed": 0.01}


class WorstCase(NamedTuple):
    """A scene that is bad for a method, and the method and options that repair it."""

    method: str
    scene: Callable[..., Any]
    settings: dict[str, Any]
    repair: tuple[str, dict[str, Any]]
    phase: str = "scratch"


WORST_CASES = {
    "sweep: a crossroads": WorstCase("sweep", crossroads, {}, ("grid", {})),
    "quadtree: boxes on the split lines": WorstCase("quadtree", crossroads, {}, ("quadtree", {"loose": True})),
    "quadtree: one far outlier": WorstCase("quadtree", outlier, {}, ("quadtree", {"max_depth": 30})),
    "grid: a passive knot": WorstCase("grid", passive_knot, {}, ("grid", {"cell_size": 2})),
    "bvh: slivers": WorstCase("bvh", slivers, {"aspect": 1000, "density": 0.015}, ("bands", {})),
    "bands: a knot": WorstCase("bands", knot, {}, ("bvh", {})),
    "dynamic_tree: fast movers": WorstCase("dynamic_tree", uniform, {"speed": 3, "frames": 3}, ("bvh", {}), "frame"),
}


def _scaling() -> Calls:
    """Each seed makes a pass of its own, so that a slow spell of the machine cannot bend all three at one size."""
    small = [300, 1_000, 3_000]
    one_pass: Calls = [
        {"scenes": _SCENES, "n": small},
        {"scenes": _SCENES, "n": 10_000, "methods": "brute", "repeats": 1},
        {"scenes": _SCENES, "n": [10_000, 30_000], "methods": _FAST},
        {"scenes": _SCENES, "n": 100_000, "methods": _QUICK_TO_BUILD},
        {"scenes": _SCENES, "n": 300_000, "methods": _QUICKEST},
        {"scenes": _CLOTH, "n": [*small, 10_000]},
        {"scenes": _CLOTH, "n": 30_000, "methods": _QUICK_TO_BUILD},
    ]
    return [call | {"density": [0.05, 0.2, 0.8], "seeds": [seed]} for seed in range(3) for call in one_pass]


def race_call(n: int, **point: float) -> dict[str, Any]:
    """The arguments of `measure` for one point of the map. Large scenes get fewer repeats, frames and methods."""
    few_movers = n * point["moving_fraction"] <= 10_000
    names = list(METHODS) if n < 10_000 else _FAST if n <= 100_000 or few_movers else _QUICKEST
    methods = {name: name for name in names} | WITHOUT_SIMD
    how = {"phase": "frame", "repeats": 4 if n < 10_000 else 3 if n <= 100_000 else 2, "frames": 6 if few_movers else 3}
    return _DEFAULTS | {"methods": methods, "scenes": "blend", "n": n} | how | point


def with_simd(results: pd.DataFrame, simd: bool) -> pd.DataFrame:
    """The rows of one of the two maps in the study "winners". In both, bvh and bands go by their plain names."""
    names = {label: name for label, (name, _) in WITHOUT_SIMD.items()}
    rows = results[~results["method"].isin(names if simd else names.values())]
    return rows.replace({"method": names})


def _winners() -> Calls:
    """Every combination up to 10,000 boxes. Beyond that, one parameter at a time leaves the centre."""
    points = [dict(zip(LEVELS, values, strict=True)) for values in product(*LEVELS.values())]
    cross = [point for point in points if sum(point[name] != CENTRE[name] for name in LEVELS) <= 1]
    sizes = (100, 1_000, 10_000, 100_000, 1_000_000)
    return [race_call(n, **point) for n in sizes for point in (points if n <= 10_000 else cross)]


def _worst_cases() -> Calls:
    """Every method runs on every scene, so that "auto" can be held against the best of them."""
    sizes = [300, 1_000, 3_000, 10_000]
    hard = [
        {
            "methods": ["auto", *_FAST, *([case.repair] if case.repair[1] else [])],
            "scenes": {name: (case.scene, case.settings)},
            "phase": case.phase,
            "n": sizes,
            "repeats": 5,
        }
        for name, case in WORST_CASES.items()
    ]
    return [*hard, {"methods": ["auto", *_FAST], "n": sizes, "frames": 3}]


def _parameters() -> Calls:
    flat = {"scenes": ["uniform", "clustered", "tile_walls"], "n": 10_000, "repeats": 5}
    cloth = {"scenes": _CLOTH, "n": 2_000}
    return [
        shared | option
        for shared, smallest_cell in ((flat, -2), (cloth, 0))  # An edge's box would lie in thousands of smaller cells.
        for option in (
            {"methods": "quadtree", "capacity": [2**k for k in range(10)]},
            {"methods": "grid", "cell_size": [2.0**k for k in range(smallest_cell, 7)]},
            {"methods": "bvh", "leaf_size": [2**k for k in range(9)]},
            {"methods": "bvh", "build": ["morton", "median", "sah"]},
        )
    ]


def _memory() -> Calls:
    return [{"scenes": ["uniform", "mixed_sizes", "slivers"], "n": [2_000, 10_000], "memory": True, "repeats": 1}]


def _peers() -> Calls:
    shared = {"methods": [*_FAST, *peer_contenders()], "n": [300, 1_000, 3_000, 10_000, 30_000], "repeats": 2}
    return [{**shared, "scenes": _SCENES}, {**shared, "scenes": _CLOTH, "n": [300, 3_000, 30_000], "repeats": 1}]


_CALLS: dict[str, Callable[[], Calls]] = {
    "scaling": _scaling,
    "winners": _winners,
    "worst_cases": _worst_cases,
    "parameters": _parameters,
    "memory": _memory,
    "peers": _peers,
}
STUDIES = (*_CALLS, "speedup")


def _known(name: str) -> str:
    if name not in STUDIES:
        raise ValueError(f"unknown study {name!r}; choose from {', '.join(STUDIES)}")
    return name


def reference_path(name: str) -> Path:
    return data_path(f"reference/{_known(name)}.csv")


def load_reference(name: str) -> pd.DataFrame:
    """The stored results of a study, in the form that `run_study` returns."""
    return marked(load_results(reference_path(name)), STORED)


def run_study(name: str, folder: str | os.PathLike[str] | None = None, *, progress: Progress = True) -> pd.DataFrame:
    """Measure a study on this machine. With a `folder`, the calls of `measure` save their rows there, and resume.

    The result has the columns of `measure`, and one row for each method and scene: see `condense`.
    """
    if _known(name) == "speedup":
        return speedup_study(progress=progress)
    calls, parts = _CALLS[name](), []
    with progress_bar(len(calls), name, progress) as show_progress:
        for k, call in enumerate(calls):
            parts.append(measure(**(_DEFAULTS | call), progress=False, save=folder and Path(folder, f"{name}-{k}.csv")))
            show_progress(k + 1)
    results = pd.concat(map(condense, parts), ignore_index=True).drop(columns="method_state", errors="ignore")
    results = results.round({name: 9 for name in results.filter(like="seconds")} | {"noise": 3})
    for peer in set(results["method"]) - {"auto", *METHODS, *WITHOUT_SIMD}:
        results.loc[results["method"] == peer, "versions"] += f", {peer} {version(peer)}"
    return marked(results, YOURS)
