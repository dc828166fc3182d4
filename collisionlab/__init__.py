"""Collision detection to learn from and to use."""

from .broad import Activity

__all__ = ["Activity"]
