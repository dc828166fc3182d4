"""Who is fastest on each scene of a table of results, and whether the lead is larger than the noise."""

import pandas as pd

from ..play import COUNTERS
from ..schedule import noise_of, within_noise
from .fits import SERIES, check_numbers

FAILED = ["wrong", "error"]
SCENE = ["scene", "scene_options", "n", "phase"]
_AVERAGED = ["seconds", "update_seconds", "query_seconds", *COUNTERS, "work", "pairs", "false_positives"]


def condense(results: pd.DataFrame) -> pd.DataFrame:
    """One row for each method, scene and seed: the mean frame of the fastest repeat, which was disturbed least.

    The column `noise` says how much the repeats differed. A measurement that failed even once is represented by its
    failure. Rows that are condensed already stay as they are.
    """
    rows = results.reset_index(drop=True)
    # A measurement is all the repeats and frames of one method on one scene. Each gets a number.
    measurement = rows.groupby([*SERIES, "n", "seed"], sort=False, dropna=False).ngroup()
    repeats, averaged = rows.groupby([measurement, "repeat"]), rows.columns.intersection(_AVERAGED)
    noise = measurement.map(repeats["seconds"].mean().dropna().groupby(level=0).agg(noise_of))
    rows[averaged] = repeats[averaged].transform("mean")
    rows["noise"] = rows["noise"].fillna(noise) if "noise" in rows else noise

    # Sort each measurement's rows with the failures first and then by time, and keep the first of them.
    order = pd.concat([measurement, ~rows["status"].isin(FAILED), rows["seconds"]], axis=1, ignore_index=True)
    return rows.loc[order.sort_values([0, 1, 2]).drop_duplicates(0).index].reset_index(drop=True)


def standings(results: pd.DataFrame, y: str = "seconds") -> pd.DataFrame:
    """A row for each scene and method, the least `y` first. Over several seeds, `y` and `noise` are the medians.

    `rank` counts from 1, and `ratio` is `y` over the best one's. A method is `tied` if that ratio is within the noise
    of either; counts have no noise. The best one `wins` if it has rivals and none is tied with it. A method with a
    wrong answer or an error on a scene is left out there.
    """
    check_numbers(results, y)
    rows, keys = condense(results), [*SERIES, "n"]
    failed = rows.assign(failed=rows["status"].isin(FAILED)).groupby(keys)["failed"].transform("any")
    rows = rows[~failed & (rows["verified"] != "") & rows[y].notna()].copy()
    rows[[y, "noise"]] = rows.groupby(keys)[[y, "noise"]].transform("median")
    if not y.endswith("seconds"):
        rows["noise"] = 0.0

    # A race is all the methods on one scene. Once they are sorted, the best is the first of its race.
    rows["race"] = rows.groupby(SCENE, sort=False).ngroup()
    rows = rows.drop_duplicates(keys).sort_values(["race", y], ignore_index=True)
    race = rows.pop("race")
    best = rows.groupby(race)[[y, "noise"]].transform("first")
    rank, ratio = race.groupby(race).cumcount() + 1, (rows[y] / best[y]).fillna(1.0)
    tied = within_noise(ratio, rows["noise"], best["noise"])
    # The best ties with itself. It wins if that is the only tie in a race of more than one row.
    is_clear = (tied.groupby(race).transform("sum") == 1) & race.duplicated(keep=False)
    return rows.assign(rank=rank, ratio=ratio, tied=tied, wins=tied & is_clear)
