"""What a table of results shows, with confidence intervals: the exponents of power laws, and speed-ups."""

import math
import re
from typing import Any

import numpy as np
import pandas as pd

from ...arguments import between
from ...boxes import Floats
from ..contenders import has_settings
from .plan import describe

SERIES = ["method", "options", "scene", "scene_options", "phase"]
SIZE_COLUMNS = ("n", "boxes")
FIXED_COST_FACTOR = 10  # A time says how the algorithm grows once it is this many times the cost of the bare call.
_LEAST_SIZES, _LEAST_SPAN = 3, 4  # Over fewer or closer sizes, a little noise makes a large error in the slope.
_FIT = ["exponent", "low", "high", "theory", "coefficient", "points", "fit_from", "fit_to", "fixed_seconds"]


def _half_width(standard_error: float, freedom: int, confidence: float) -> float:
    """Half the width of Student's interval. It is NaN without a degree of freedom."""
    from scipy.special import stdtrit  # This is the quantile of Student's t. SciPy is slow to import.

    return float(stdtrit(freedom, (1 + confidence) / 2)) * standard_error


def check_numbers(results: pd.DataFrame, *names: str) -> None:
    for name in names:
        if name not in results or not pd.api.types.is_numeric_dtype(results[name].dropna().infer_objects()):
            numeric = ", ".join(results.select_dtypes("number").columns)
            raise ValueError(f"{name!r} is not a column of numbers; choose from {numeric}")


def theory_exponent(algorithm: str, dim: int) -> float:
    """How a method's work grows with n at constant density, for active boxes of about one size."""
    if algorithm == "brute":
        return 2.0
    if algorithm == "sweep":
        return 2 - 1 / dim  # Each box is tested against all those in a slab, and a slab holds n ** (1 - 1/d).
    return 1.0 if algorithm else math.nan


def power_law(at: Floats, values: Floats, confidence: float = 0.95) -> dict[str, float]:
    """The cells of one row of `fit_exponents`, from positive points; none if they are too few."""
    x, y = np.log(at), np.log(values)
    if len(np.unique(x)) < 2:
        return {}
    slope, intercept = np.polyfit(x, y, 1)
    # The variance of the slope is that of the residuals over that of x, per degree of freedom.
    variance = np.var(y - slope * x) / np.var(x) / max(len(x) - 2, 1)
    error = _half_width(math.sqrt(variance), len(x) - 2, confidence)
    line = {"exponent": slope, "low": slope - error, "high": slope + error, "coefficient": np.exp(intercept)}
    return line | {"fit_from": np.min(at), "fit_to": np.max(at)}


def without_option(results: pd.DataFrame, name: str) -> pd.DataFrame:
    """The table with a swept option taken out of its labels, so that the rows of one curve agree in SERIES."""
    swept = re.compile(rf"(^|, ){re.escape(name)}=[^,]*")
    columns = ("options", "scene_options")
    return results.assign(**{c: [swept.sub("", text).removeprefix(", ") for text in results[c]] for c in columns})


def with_recordings_joined(results: pd.DataFrame) -> pd.DataFrame:
    """Scenes with no seed and one size each make no curve alone, so they become the seeds of one: "recordings"."""
    alone = results["seed"].isna() & (results.groupby("scene")["n"].transform("nunique") == 1)
    if results["n"][alone].nunique() < 2:
        return results
    seeds = pd.factorize(results["scene"])[0]
    return results.assign(scene=results["scene"].mask(alone, "recordings"), seed=results["seed"].mask(alone, seeds))


def _fixed_cost(rows: pd.DataFrame, times: "pd.Series[float]") -> float:
    """The measured one. A table without it gets the time at size 0 on the line through its two smallest sizes."""
    if "fixed_seconds" in rows and rows["fixed_seconds"].notna().any():
        return float(rows["fixed_seconds"].median())
    if len(times) < 2:
        return math.nan
    return max(float(np.polyfit(times.index[:2].to_numpy(float), times.iloc[:2], 1)[1]), 0.0)


def _fit(rows: pd.DataFrame, y: str, x: str, confidence: float) -> dict[str, float]:
    """The fit of one curve, from its verified rows."""
    fit: dict[str, float] = {}
    # There is one point for each value of x and each seed.
    points = rows.groupby([x, "seed"], dropna=False)[y].median().droplevel("seed").astype(float)
    at = points.index.to_numpy(float, na_value=np.nan)
    usable = (at > 0) & (points > 0) & np.isfinite(at * points)
    if x in SIZE_COLUMNS and y.endswith("seconds"):
        times = points.groupby(x).median().dropna()
        fit["fixed_seconds"] = _fixed_cost(rows, times)
        sizes = times.index[times >= FIXED_COST_FACTOR * fit["fixed_seconds"]]
        supported = len(sizes) >= _LEAST_SIZES and sizes.max() >= _LEAST_SPAN * sizes.min()
        points -= fit["fixed_seconds"]  # Even a tenth of the time would lower an exponent of 1 to about 0.96.
        usable &= np.isin(at, sizes) & supported & (points > 0)
    if x in SIZE_COLUMNS and y in ("box_tests", "work", "seconds") and len(rows):
        largest = rows.iloc[rows[x].argmax()]
        fit["theory"] = theory_exponent(largest["algorithm"], largest["dim"])
    return fit | {"points": int(usable.sum())} | power_law(at[usable], points[usable].to_numpy(), confidence)


def fit_exponents(
    results: pd.DataFrame, y: str = "box_tests", x: str = "n", *, confidence: float = 0.95
) -> pd.DataFrame:
    """Fit y = coefficient * x ** exponent to the verified rows of each method, scene and phase.

    `low` and `high` bound the exponent, which was fitted from x = `fit_from` to `fit_to`. Repeats and frames of one
    scene are no independent evidence, so their median makes one of the `points`.

    A time is fitted only at the sizes where it is at least ten times `fixed_seconds`, the cost of the call itself,
    and that cost is taken off it first. It takes three such sizes, the largest at least four times the smallest. With
    too few, the cells stay empty.
    """
    between("confidence", confidence, 0, 1)
    check_numbers(results, x, y)
    over_size = x in SIZE_COLUMNS
    keys = [key for key in [*SERIES, "dim", *([] if over_size else ["n"])] if key != x]
    table = without_option(with_recordings_joined(results) if over_size else results, x)
    fits = [
        dict(zip(keys, labels, strict=True)) | _fit(rows[rows["verified"] != ""], y, x, confidence)
        for labels, rows in table.groupby(keys, sort=False, dropna=False)
    ]
    return pd.DataFrame(fits, columns=keys + _FIT)


def speedups(results: pd.DataFrame, baseline: Any, y: str = "seconds", *, confidence: float = 0.95) -> pd.DataFrame:
    """How many times as fast as `baseline` each other method is, by scene, phase and size, from the verified rows.

    `baseline` is a method's name, or (name, {options}). The `speedup` is the geometric mean of ratios on the very
    same frames, and `low` and `high` bound it. There is one of the `ratios` for each seed, or with a single scene for
    each repeat; `over` says which.
    """
    between("confidence", confidence, 0, 1)
    check_numbers(results, y)
    name, options = (baseline[0], describe(baseline[1])) if has_settings(baseline) else (baseline, None)
    chosen = (results["method"] == name) & (options is None or results["options"] == options)
    if results["options"][chosen].nunique() != 1:
        known = "; ".join(f"{m} {o}".strip() for m, o in results[["method", "options"]].drop_duplicates().to_numpy())
        raise ValueError(f"baseline must be one method, as a name or (name, {{options}}); the table has: {known}")

    # Set each row beside the baseline's row for the very same frame.
    keys, good = [*SERIES, "n"], (results["verified"] != "") & (results[y] > 0)
    same = ["scene", "scene_options", "phase", "n", "seed", "repeat", "frame"]
    theirs = results[good & chosen].groupby(same, dropna=False)[y].median().rename("baseline").reset_index()
    paired = results.loc[good & ~chosen, ["method", "options", *same, y]].merge(theirs, on=same)

    # The geometric mean of the ratios is the plain mean of their logarithms.
    rows = []
    for labels, group in paired.groupby(keys, sort=False):
        sums = group.groupby(["seed", "repeat"], dropna=False)[["baseline", y]].sum()
        logs = pd.Series(np.log(sums["baseline"] / sums[y]))
        over = "seeds" if group["seed"].nunique() > 1 else "repeats"
        logs = logs.groupby("seed").median() if over == "seeds" else logs
        mean, error = logs.mean(), _half_width(logs.std() / math.sqrt(len(logs)), len(logs) - 1, confidence)
        rows.append((*labels, *np.exp([mean, mean - error, mean + error]), len(logs), over))
    return pd.DataFrame(rows, columns=[*keys, "speedup", "low", "high", "ratios", "over"])
