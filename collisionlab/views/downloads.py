"""A view's table as the file that its CSV button saves."""

import re

import pandas as pd

from ..experiments.timing.results import results_csv


def _as_text(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running a name as a formula."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"[=@]|[-+](?![\d.]*$)", cell) else cell


def csv_of(table: pd.DataFrame) -> bytes:
    if {"scene_hash", "verified"} <= set(table):  # These are rows of `measure`, which `load_results` must open.
        return results_csv(table)
    table = table.apply(lambda column: column.map(_as_text) if column.dtype.kind == "O" else column)
    return table.to_csv(index=any(table.index.names) or table.index.dtype.kind != "i").encode()
