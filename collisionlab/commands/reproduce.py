"""Rerun the reference studies, draw their plots, and say whether the counts match the stored ones exactly."""

import argparse
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd

from ..chapters.reference.figures import save_plot
from ..chapters.reference.studies import STUDIES, load_reference, reference_path, run_study, with_simd
from ..experiments.timing.comparison import Comparison, compare_counts
from ..experiments.timing.peers import CONTENDERS
from ..experiments.timing.results import save_results
from ..experiments.timing.standings import FAILED, SCENE, standings
from ..paths import user_path

_SHOWN = 10  # So many rows of a table of faults are printed.
_PEERS = {contender.name for contender in CONTENDERS.values()}


def _compare(name: str, results: pd.DataFrame, reference: pd.DataFrame, absent: set[str]) -> Comparison:
    """Say how the counts compare, apart from those of the `absent` methods."""
    comparison = compare_counts(*(run[~run["method"].isin(absent)] for run in (reference, results)))
    print(f"{name}: {comparison!r}")
    if absent:
        print(f"  Not compared, since only one run has them: {', '.join(sorted(absent))}.")
    if len(comparison.differences):
        differences = comparison.differences.rename(columns={"first": "reference", "second": "yours"})
        print(differences.head(_SHOWN).to_string(index=False))
    return comparison


def _compare_wins(results: pd.DataFrame, reference: pd.DataFrame) -> None:
    """Say in how many of the scenes that the reference calls won, another method was the fastest in this run."""
    for simd, words in ((True, "with"), (False, "without")):
        theirs, ours = (standings(with_simd(run, simd)) for run in (reference, results))
        both = theirs[theirs["wins"]].merge(ours[ours["rank"] == 1], on=SCENE, suffixes=("", "_now"))
        if len(both):
            other = both["method"] != both["method_now"]
            share = f"{other.sum():,} of the reference's {len(both):,} wins ({other.mean():.1%})"
            print(f"  On the map {words} SIMD, this run contradicts {share}.")


def _reproduce(name: str, out: Path, *, replace: bool) -> bool:
    """Run one study. True if it matches the reference, or has become the reference."""
    results = run_study(name, out / "unfinished" / name)
    save_results(results, out / f"{name}.csv", overwrite=True)
    failed = results[results["status"].isin(FAILED)]
    if len(failed):
        print(f"{name}: {len(failed):,} measurements failed.")
        print(failed[["method", "scene", "n", "status", "detail"]].head(_SHOWN).to_string(index=False))
        return False

    stored = reference_path(name)
    if stored.exists():
        reference = load_reference(name)
    else:
        print(f"{name}: there is no reference file to compare with.")
        reference = results[:0]
    # Two machines need not have the same other libraries installed.
    theirs, ours = set(reference["method"]) & _PEERS, set(results["method"]) & _PEERS
    comparison = _compare(name, results, reference, theirs ^ ours)
    if name == "winners" and comparison.compared:
        _compare_wins(results, reference)
    # A reference with other rows than this run's cannot be drawn beside it.
    save_plot(name, results, None if comparison.unmatched else reference, out / f"{name}.png")

    if not replace:
        return bool(comparison)
    if theirs - ours:
        print("  Not replaced, since their rows would be lost. In a checkout: pip install -e '.[peers]'")
        return False
    save_results(results, stored, overwrite=True)
    print(f"  Replaced {stored}.")
    return True


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m collisionlab.commands.reproduce", description=__doc__)
    parser.add_argument("studies", nargs="*", metavar="study", help=f"of {', '.join(STUDIES)}; by default all")
    parser.add_argument("--out", type=user_path, default=Path("build/reproduce"), help="folder for results and plots")
    parser.add_argument("--replace", action="store_true", help="make these results the reference")
    given = parser.parse_args(arguments)
    names = list(dict.fromkeys(given.studies or STUDIES))
    try:
        stored = [reference_path(name) for name in names]
    except ValueError as error:
        parser.error(str(error))
    if given.out.resolve() == stored[0].parent.resolve():
        parser.error("--out is the folder of the reference files; use --replace to replace them")

    unfinished = given.out / "unfinished"
    bad = []
    try:
        for name in names:
            print(f"{name}: {'resuming' if (unfinished / name).exists() else 'measuring'} ...", flush=True)
            if not _reproduce(name, given.out, replace=given.replace):
                bad.append(name)
    except KeyboardInterrupt:
        print("\nStopped. The finished rows are saved, and the same command resumes.", file=sys.stderr)
        return 130
    except (OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    for name in names:  # They go only now, so that a resumed run skips whole studies and a new one reuses none.
        shutil.rmtree(unfinished / name, ignore_errors=True)
    with suppress(OSError):  # It stays if it holds the rows of another study.
        unfinished.rmdir()

    success = "The reference files are replaced." if given.replace else "All counts match the reference exactly."
    failure = f"Not {'replaced' if given.replace else 'reproduced'}: {', '.join(bad)}."
    print(f"{failure if bad else success} Results and plots are in {given.out}.")
    return 1 if bad else 0


if __name__ == "__main__":
    sys.exit(main())
