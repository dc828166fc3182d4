"""Who might touch: one file per method, behind one interface."""

from .filters import Activity

__all__ = ["Activity"]
