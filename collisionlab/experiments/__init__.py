"""Experiments: verified counts and timings as tidy tables, their fits, and a check of your own algorithm."""

from .advise import advise
from .check import Report, check
from .contenders import Contender
from .explain import explain
from .fits import fit_exponents
from .fixes import export_merged
from .measure import measure
from .results import compare_counts, load_results, save_results

__all__ = [
    "Contender",
    "Report",
    "advise",
    "check",
    "compare_counts",
    "explain",
    "export_merged",
    "fit_exponents",
    "load_results",
    "measure",
    "save_results",
]
