"""Who might touch: one file per method, behind one interface."""

from typing import Any

from numpy.typing import ArrayLike

from ..boxes import Ints
from .bands import Bands, few_pairs
from .base import MAX_PAIRS, Index
from .brute import BruteForce
from .bvh import Hierarchy
from .filters import Activity
from .grid import Grid
from .quadtree import Quadtree
from .sweep import Sweep

__all__ = ["METHODS", "Activity", "find_pairs", "make_index"]

METHODS: dict[str, type[Index]] = {
    method.name: method for method in (BruteForce, Sweep, Quadtree, Grid, Hierarchy, Bands)
}


def _method(name: str, options: dict[str, Any]) -> type[Index]:
    if name == "auto":
        if options:
            raise TypeError(f"method 'auto' has no option {next(iter(options))!r}; name a method to give it options")
        return Bands
    if not isinstance(name, str) or name not in METHODS:
        raise ValueError(f"unknown method {name!r}; choose from auto, {', '.join(METHODS)}")
    return METHODS[name]


def make_index(
    boxes: ArrayLike,
    method: str = "auto",
    *,
    activity: Any = None,
    category: Any = None,
    mask: Any = None,
    margin: float = 0.0,
    max_pairs: int = MAX_PAIRS,
    **options: Any,
) -> Index:
    """An index over a copy of `boxes` that lives from frame to frame. The arguments are those of `find_pairs`."""
    return _method(method, options)(
        boxes, activity=activity, category=category, mask=mask, margin=margin, max_pairs=max_pairs, **options
    )


def find_pairs(
    boxes: ArrayLike,
    method: str = "auto",
    *,
    activity: Any = None,
    category: Any = None,
    mask: Any = None,
    margin: float = 0.0,
    max_pairs: int = MAX_PAIRS,
    **options: Any,
) -> Ints:
    """Every pair of rows (i, j), i < j, whose boxes touch, as an int64 array of shape (m, 2).

    boxes: shape (n, 2d), the low corner and then the high corner, in 1D, 2D or 3D.
    method: "auto" or a name in METHODS, whose `options` follow as keywords.
    activity, category, mask: one value or one per box. A pair needs an active object and no inactive one, and
        each one's category must share a bit with the other's mask.
    margin: boxes this near to each other on every axis count as touching.
    max_pairs: more pairs than this raise MemoryError.
    """
    chosen, unfiltered = _method(method, options), activity is None and category is None and mask is None
    defaults = type(margin) is float and not margin and max_pairs is MAX_PAIRS and not options
    if chosen is Bands and unfiltered and defaults and (pairs := few_pairs(boxes)) is not None:
        return pairs
    return chosen(
        boxes,
        activity=activity,
        category=category,
        mask=mask,
        margin=margin,
        max_pairs=max_pairs,
        _single_use=True,
        **options,
    ).pairs()
