"""Rays through a binary tree, with the log of the package's own walk."""

import numpy as np

from ...boxes import Floats, corners
from ...broad.core.common import NONE
from ...broad.core.structure import TreeLayout
from ...kernels.log import Log
from ...narrow import Circle, Shape
from ...narrow.linear.scenery import Scenery
from ...narrow.linear.search import Search
from ...narrow.pool import ShapePool
from ...narrow.rays.ray_cast import RayHits, as_rays, first_hits

FANOUT = 2  # So node number n is lane n % 2 of group n // 2.


def balls_in(boxes: Floats) -> list[Shape]:
    low, high = corners(boxes)
    return [Circle(centre, side / 2) for centre, side in zip((low + high) / 2, (high - low).min(axis=1), strict=True)]


def search_among(boxes: Floats, *, balls: bool = False) -> Search:
    """Solid boxes, or a ball in each."""
    pool = ShapePool(2)
    ids = pool.add(balls_in(boxes)) if balls else pool.add_boxes(boxes)
    scenery = Scenery(pool, FANOUT)
    scenery.update(ids, ids >= 0, np.column_stack([ids, ids]))
    return Search(*scenery.space)


def layout_of(search: Search) -> TreeLayout:
    walls, links = search.trees[0]
    boxes, links = walls[..., :FANOUT].transpose(0, 2, 1).reshape(-1, 4), links[:, :FANOUT].ravel()
    is_used = boxes[:, 0] < np.inf
    parent_of_group = np.full(len(walls), NONE)
    parent_of_group[links[links > 0]] = np.flatnonzero(links > 0)
    parent = np.where(is_used, parent_of_group.repeat(FANOUT), NONE)
    return TreeLayout(~links[links < 0], boxes, boxes, parent, 0, np.flatnonzero(links < 0))


def watched(
    search: Search, origins: Floats, motions: Floats, *, nearest_first: bool = True, stop: bool = True
) -> tuple[RayHits, Floats]:
    """The hits, and the steps of the walks. Unless it may `stop`, a ray's mask hides every object."""
    rays, steps = as_rays(origins, motions, 0.0, None if stop else 0, None, 2), 0
    for _ in range(2):  # The first run only counts the steps.
        log = Log(count=steps, width=3, dtype=np.float64)
        hits = first_hits(tuple(search._replace(nearest_first=nearest_first, log=log.rows)), rays)
        steps = log.total
    return hits, log.steps
