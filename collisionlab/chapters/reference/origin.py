"""Whose results a table holds, so that a picture can say so."""

import pandas as pd

STORED, YOURS = "stored results", "your run"


def marked(results: pd.DataFrame, origin: str) -> pd.DataFrame:
    results.attrs["origin"] = origin
    return results


def origin_of(results: pd.DataFrame) -> str:
    return str(results.attrs.get("origin", "your results"))
