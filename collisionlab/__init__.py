"""Collision detection to learn from and to use."""

from .broad import METHODS, Activity, find_pairs, make_index

__all__ = ["METHODS", "Activity", "find_pairs", "make_index"]
