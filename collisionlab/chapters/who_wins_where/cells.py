"""The cells of a map of winners: which columns of a table were swept, and who leads for each combination."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from ...experiments import condense, standings
from ...experiments.timing.fits import without_option
from ...views.curves import generator_defaults
from ..reference.studies import with_simd


def rows_at(rows: pd.DataFrame, point: Mapping[str, Any]) -> pd.DataFrame:
    """The rows that have these values in these columns."""
    return rows[(rows[list(point)] == list(point.values())).all(axis=1)]


def cell_rows(results: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The rows of `measure` with a value in every swept column, and the names of those columns.

    A method that does not take a swept option enters the race at each of its values.
    """
    rows = condense(results)
    parameters = re.findall(r"(\w+)=", " ".join({*rows["scene_options"], *rows["options"]}))
    columns: list[str] = []
    names = ["n", *rows.columns.intersection(parameters), "scene", "phase"]
    for name in sorted(names, key=lambda name: name == "frames"):
        defaults = {scene: generator_defaults(scene).get(name) for scene in set(rows["scene"])}
        values = rows[name].mask(rows[name].isna(), rows["scene"].map(defaults))
        levels = values.dropna().unique().tolist()
        # The number of frames says only how long a scene was watched, so it is an axis only for lack of another.
        if len(levels) > 1 and (name != "frames" or len(columns) < 2):
            rows[name] = [levels if pd.isna(value) else value for value in values]
            rows = without_option(rows.explode(name, ignore_index=True).infer_objects(), name)
            columns.append(name)
    has_variants = rows.groupby("method")["options"].transform("nunique") > 1
    rows["method"] = rows["method"].mask(has_variants, (rows["method"] + " " + rows["options"]).str.strip())
    # `standings` holds one race for each value of scene_options.
    return rows.assign(scene_options=rows.groupby(columns or "n").ngroup().astype(str)), columns


def leaders(ranks: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """The first two of each race in a table of `standings`, as one row."""
    first, second = (ranks[ranks["rank"] == rank].set_index(columns) for rank in (1, 2))
    second = second.reindex(first.index)
    runner_up = second["method"].fillna("")
    tie = ~first["wins"] & (runner_up != "")
    return pd.DataFrame({"winner": first["method"], "runner_up": runner_up, "margin": second["ratio"], "tie": tie})


def ranking(
    results: pd.DataFrame, cost: str = "seconds", *, without: Iterable[str] = (), simd: bool = True
) -> pd.DataFrame:
    """For each scene: the winner, the runner-up, their ratio, and whether another method is within the noise.

    `cost` is a column such as "seconds" or "work". `without` names methods to leave out.
    """
    rows, columns = cell_rows(with_simd(results, simd))
    entered = ~rows["method"].isin([without] if isinstance(without, str) else list(without))
    return leaders(standings(rows[entered], cost), columns or ["n"])
