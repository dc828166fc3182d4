"""The rows that `measure` returns, as labelled curves with their spread and their fitted exponents."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..boxes import Floats
from ..broad import METHODS
from ..experiments.timing.fits import SERIES, SIZE_COLUMNS, fit_exponents, with_recordings_joined, without_option
from ..experiments.timing.standings import FAILED
from ..scenes import GENERATORS
from . import style

QUANTILES = (0.5, 0.1, 0.9)


@dataclass(frozen=True)
class Curve:
    """One method on one scene, over x. Rows that give no x make a last point, at NaN."""

    method: str
    label: str
    x: Floats
    y: Floats  # the median over seeds, repeats and frames
    low: Floats
    high: Floats
    over_budget: np.ndarray
    fitted: np.ndarray  # False for a point that lies outside the range of the fit
    failures: int  # rows left out because their answer was wrong or missing
    fit: dict[Any, Any]  # a row of `fit_exponents`

    @property
    def exponent(self) -> str:
        """Such as "1.50 ± 0.01", or "" if the points support none."""
        exponent, high = (self.fit.get(name, math.nan) for name in ("exponent", "high"))
        error = high - exponent
        # A wider interval could not even tell linear from quadratic growth.
        return f"{exponent:.2f} ± {error:.2f}" if error <= 0.5 else ""

    @property
    def slope(self) -> str:
        """The exponent beside its theory, such as "1.50 ± 0.01 (theory 1.5)"."""
        return self.exponent and f"{self.exponent} (theory {self.fit['theory']:.3g})".removesuffix(" (theory nan)")


def labels_of(results: pd.DataFrame, x: str) -> np.ndarray:
    """For each row, in words, what sets its curve apart from the others."""
    parts = without_option(results[SERIES].astype(str), x)
    # A name that the reader gave says enough, unless it stands for several sets of options.
    named = ~parts["method"].isin(METHODS) & (parts.groupby("method")["options"].transform("nunique") == 1)
    parts.loc[named, "options"] = ""
    parts["dim"] = results["dim"].astype(str) + "D"
    if x not in SIZE_COLUMNS:
        parts["n"] = "n=" + results["n"].map(style.number)
    telling = [name for name in parts if name == "method" or (name != x and parts[name].nunique() > 1)]
    return np.array([", ".join(filter(None, words)) for words in parts[telling].to_numpy()], object)


def curves(results: pd.DataFrame, y: str, x: str = "n") -> list[Curve]:
    """The verified rows of a table as curves. They get a fit if x is the size of the scene."""
    if results.empty:
        return []
    found = []
    results = with_recordings_joined(results) if x in SIZE_COLUMNS else results
    labels = labels_of(results, x)
    fitted = fit_exponents(results.assign(method=labels), y, x).to_dict("records") if x in SIZE_COLUMNS else []
    fits = {fit["method"]: fit for fit in fitted}
    xs, ys = (results[name].to_numpy(float, na_value=np.nan) for name in (x, y))
    methods, status, verified = (results[name].to_numpy() for name in ("method", "status", "verified"))
    for label in dict.fromkeys(labels):
        rows, fit = labels == label, fits.get(label, {})
        good = rows & (verified != "") & ~np.isnan(ys)
        points, point_of = np.unique(xs[good], return_inverse=True)
        spread = np.reshape([np.quantile(ys[good][point_of == k], QUANTILES) for k in range(len(points))], (-1, 3))
        over = np.bincount(point_of, status[good] == "over budget") > 0
        in_fit = (points >= fit["fit_from"]) & (points <= fit["fit_to"]) if fit else np.ones(len(points), bool)
        failures = int(np.isin(status[rows], FAILED).sum())
        middle, low, high = spread.T
        found.append(Curve(methods[rows][0], label, points, middle, low, high, over, in_fit, failures, fit))
    return found


def generator_defaults(scene: str) -> dict[str, Any]:
    """The default of each parameter, if the scene is one of the package's generators."""
    return getattr(GENERATORS.get(scene), "__kwdefaults__", {})


def _scene_key(phase: str, scene: str, options: str, dim: int) -> tuple[Any, ...]:
    """What makes two curves' scenes the same, whether or not a generator's defaults were spelled out."""
    values = generator_defaults(scene) | dict(re.findall(r"(\w+)=([^,]*)", options))
    telling = {(name, str(value).removesuffix(".0")) for name, value in values.items() if name not in ("dim", "frames")}
    return phase, scene, dim, frozenset(telling)


def comparable(reference: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """The reference's rows on the scenes of `results`, labelled as there. There may be none."""
    columns = ["phase", "scene", "scene_options", "dim"]
    spelling = {_scene_key(*scene): scene[2] for scene in results[columns].drop_duplicates().to_numpy()}
    scenes = reference[columns].drop_duplicates()
    scenes["spelled"] = [spelling.get(_scene_key(*scene)) for scene in scenes.to_numpy()]
    shared = reference.merge(scenes.dropna(subset="spelled"), on=columns)
    return shared.assign(scene_options=shared["spelled"]).drop(columns="spelled")
