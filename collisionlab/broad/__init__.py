"""The broad phase, which finds the boxes that touch. Each method has a file or two, and `core/` has what they share."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arguments import errors_at
from ..boxes import Ints, as_boxes
from ..kernels import kernel
from .aabb import dimension
from .auto import Auto, best_partition
from .bands import Bands
from .brute import BruteForce
from .bvh import Hierarchy
from .core.filters import FOR_QUERIES, NO_SHARED, UNFILTERED, Activity, as_shared
from .core.index import Index
from .core.store import with_margin
from .core.tasks import MAX_PAIRS, as_workers, collect
from .dynamic_tree import DynamicTree
from .grid import Grid
from .neighbors import find_neighbors
from .quadtree import Quadtree
from .sweep import Sweep, make_sweep

__all__ = ["METHODS", "Activity", "find_neighbors", "find_pairs", "find_pairs_between", "make_index"]

METHODS: dict[str, type[Index]] = {
    method.name: method for method in (BruteForce, Sweep, Quadtree, Grid, Hierarchy, Bands, DynamicTree)
}


def _method(name: str, options: dict[str, Any]) -> Callable[..., Index]:
    if isinstance(name, list | tuple) or (hasattr(name, "shape") and not isinstance(name, str)):
        raise ValueError("the second argument is a method's name; for two sets of boxes, use find_pairs_between(a, b)")
    if name == "auto":
        if options:
            raise TypeError(f"method 'auto' has no option {next(iter(options))!r}; name a method to give it options")
        return Auto
    if not isinstance(name, str) or name not in METHODS:
        raise ValueError(f"unknown method {name!r}; choose from auto, {', '.join(METHODS)}")
    return make_sweep if name == "sweep" else METHODS[name]


def make_index(
    boxes: ArrayLike,
    method: str = "auto",
    *,
    activity: Any = None,
    category: Any = None,
    mask: Any = None,
    skip_sharing: Any = None,
    margin: float = 0.0,
    max_pairs: int = MAX_PAIRS,
    workers: int = 1,
    **options: Any,
) -> Index:
    """An index over a copy of `boxes` that lives from frame to frame. The arguments are those of `find_pairs`."""
    filters = {"activity": activity, "category": category, "mask": mask, "skip_sharing": skip_sharing}
    return _method(method, options)(boxes, **filters, margin=margin, max_pairs=max_pairs, workers=workers, **options)


def find_pairs(
    boxes: ArrayLike,
    method: str = "auto",
    *,
    activity: Any = None,
    category: Any = None,
    mask: Any = None,
    skip_sharing: Any = None,
    margin: float = 0.0,
    max_pairs: int = MAX_PAIRS,
    workers: int = 1,
    **options: Any,
) -> Ints:
    """Every pair of rows (i, j), i < j, whose boxes touch, as an int64 array of shape (m, 2).

    boxes: shape (n, 2d), the low corner and then the high corner, in 1D, 2D or 3D.
    method: "auto" or a name in METHODS, whose `options` follow as keywords.
    activity, category, mask: one value or one per box. A pair needs an active object and no inactive one, and
        each one's category must share a bit with the other's mask.
    skip_sharing: one row of integers a box, such as an edge's vertices. Boxes with a value in common make no pair.
    margin: boxes this near to each other on every axis count as touching.
    max_pairs: more pairs than this raise MemoryError.
    workers: threads, or -1 for all cores. The rows and their order do not depend on it.
    """
    chosen = _method(method, options)
    unfiltered = activity is None and category is None and mask is None and skip_sharing is None
    if chosen is Auto and unfiltered and type(margin) is float and not margin and max_pairs is MAX_PAIRS:
        # In a small scene, the bookkeeping of an index would be a third of the time.
        boxes, workers = as_boxes(boxes), as_workers(workers)
        tasks = best_partition(boxes, np.arange(len(boxes)), UNFILTERED, workers).join(boxes) if len(boxes) > 1 else []
        return collect(tasks, len(boxes), UNFILTERED, max_pairs, workers)
    filters = {"activity": activity, "category": category, "mask": mask, "skip_sharing": skip_sharing}
    settings: dict[str, Any] = {"margin": margin, "max_pairs": max_pairs, "workers": workers, "_single_use": True}
    return chosen(boxes, **filters, **settings, **options).pairs()


def find_pairs_between(
    a: ArrayLike,
    b: ArrayLike,
    method: str = "auto",
    *,
    margin: float = 0.0,
    skip_sharing: Any = None,
    max_pairs: int = MAX_PAIRS,
    workers: int = 1,
    **options: Any,
) -> Ints:
    """Every (row of a, row of b) whose boxes touch, as an int64 array of shape (m, 2).

    skip_sharing: two arrays, one for each set, whose widths may differ. The rest is as in `find_pairs`.
    """
    with errors_at("a"):
        a = as_boxes(a)
    with errors_at("b"):
        b = as_boxes(b)
    if len(a) and len(b) and a.shape[1] != b.shape[1]:
        raise ValueError(f"the boxes of a are {dimension(a)}D, and those of b are {dimension(b)}D")
    a, b = (a, b.reshape(len(b), a.shape[1])) if len(a) else (a.reshape(0, b.shape[1]), b)
    shared = [NO_SHARED, NO_SHARED]
    if skip_sharing is not None:
        if not isinstance(skip_sharing, tuple | list) or len(skip_sharing) != 2:
            raise ValueError("skip_sharing must be two arrays here: one for the boxes of a, and one for those of b")
        shared = [as_shared(skip_sharing[k], len(boxes), f"skip_sharing[{k}]") for k, boxes in enumerate((a, b))]
    # A far smaller set is indexed, and stays in the processor's cache. Among near equals, the fewer queries win.
    order = 1 if (len(a) >= len(b)) == (max(len(a), len(b)) > 4 * min(len(a), len(b))) else -1
    (queries, held), (of_queries, of_held) = (a, b)[::order], shared[::order]
    settings: dict[str, Any] = {"margin": margin, "max_pairs": max_pairs, "workers": workers, "_single_use": True}
    index = _method(method, options)(held, skip_sharing=of_held if of_held.size else None, **settings, **options)
    filters = FOR_QUERIES._replace(shared_i=of_queries, shared_j=of_held)
    pairs = index.probe(with_margin(queries, float(margin)), filters, int(max_pairs))
    if order < 0:
        _swap_columns(pairs)
    return pairs


@kernel
def _swap_columns(pairs: Ints) -> None:
    for pair in pairs:
        pair[0], pair[1] = pair[1], pair[0]
