"""Experiments: verified counts and timings as tidy tables, their fits, and a check of your own algorithm."""

from .advice.advise import advise
from .advice.explain import explain
from .advice.fixes import export_merged
from .checker.check import Report, check
from .contenders import Contender
from .timing.comparison import compare_counts
from .timing.fits import fit_exponents, speedups
from .timing.measure import measure
from .timing.peers import peer_contenders
from .timing.results import load_results, save_results
from .timing.standings import condense, standings

__all__ = [
    "Contender",
    "Report",
    "advise",
    "check",
    "compare_counts",
    "condense",
    "explain",
    "export_merged",
    "fit_exponents",
    "load_results",
    "measure",
    "peer_contenders",
    "save_results",
    "speedups",
    "standings",
]
