"""Whether two tables of results agree on every count."""

from dataclasses import dataclass

import pandas as pd

from .fits import SERIES
from .results import WORK_COUNTERS, own_counters


@dataclass(frozen=True, eq=False)
class Comparison:
    """True if two runs cover the same measurements and agree on every count."""

    compared: int
    skipped: int  # These were over budget in one run or both, which depends on the machine.
    unmatched: int  # These are in one run only.
    differences: pd.DataFrame

    def __bool__(self) -> bool:
        return self.compared > 0 and not self.unmatched and self.differences.empty

    def __repr__(self) -> str:
        verdict = "The counts match exactly" if self else "No count differs where both runs have one"
        if not self.compared:
            verdict = "Nothing to compare, as no method ran on the same scene in both runs"
        elif len(self.differences):
            verdict = f"The counts do not match for {', '.join(self.differences['method'].unique())}"
        notes = {
            "measurements compared": self.compared,
            "values differ": len(self.differences),
            "in one run only": self.unmatched,
            "skipped": self.skipped,
        }
        found = ", ".join(f"{count:,} {note}" for note, count in notes.items() if count)
        return f"{verdict}: {found or 'both tables are empty'}."


def compare_counts(first: pd.DataFrame, second: pd.DataFrame) -> Comparison:
    """Whether two runs saw the same scenes, did the same work and found as many pairs. Times are ignored."""
    keys = [*SERIES, "n", "seed", "frame"]
    values = ["scene_hash", *WORK_COUNTERS, "pairs", "status"]
    for name in sorted({*own_counters(first)} & {*own_counters(second)}):
        if all((run[name].dropna() % 1 == 0).all() for run in (first, second)):  # A fraction may well be a time.
            values.append(name)
    # How fast a machine is must not show as a difference.
    by_machine = {"status": {"over budget": "ok", "cut off": "skipped"}}
    # Equal repeats collapse into one row; unequal ones stay, and so show as a difference.
    a, b = (run[keys + values].replace(by_machine).drop_duplicates() for run in (first, second))
    both = a.merge(b, on=keys, how="outer", suffixes=("_first", "_second"), indicator=True)
    shared = both[both["_merge"] == "both"]
    ran = shared[(shared["status_first"] != "skipped") & (shared["status_second"] != "skipped")]
    parts = []
    for name in values:
        x, y = ran[f"{name}_first"], ran[f"{name}_second"]
        differs = (x != y) & (x.notna() | y.notna())
        parts.append(ran[keys].assign(column=name, first=x.astype(object), second=y.astype(object))[differs])
    everything, in_both, compared = (len(rows.drop_duplicates(keys)) for rows in (both, shared, ran))
    differences = pd.concat(parts, ignore_index=True)
    return Comparison(compared, in_both - compared, everything - in_both, differences)
