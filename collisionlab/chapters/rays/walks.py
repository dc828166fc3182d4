"""Rays through a tree of the chapter's choosing, with the log of the package's own walk."""

import numpy as np

from ...boxes import Floats, corners
from ...broad.bvh import TreePartition
from ...broad.bvh_build import Tree, build_tree
from ...broad.core.structure import TreeLayout
from ...narrow import Circle, Shape
from ...narrow.pool import ShapePool
from ...narrow.rays.ray_cast import RayHits, Scenery, walk_rays
from ...narrow.rays.ray_walk import LOG_COLUMNS


def layout_of(tree: Tree, boxes: Floats) -> TreeLayout:
    (layout,) = TreePartition(tree).layouts(boxes)
    assert isinstance(layout, TreeLayout)
    return layout


def balls_in(boxes: Floats) -> list[Shape]:
    low, high = corners(boxes)
    return [Circle(centre, side / 2) for centre, side in zip((low + high) / 2, (high - low).min(axis=1), strict=True)]


def scenery_of(boxes: Floats, *, fanout: int = 2, leaf_size: int = 1, balls: bool = False) -> Scenery:
    """Solid boxes, or a ball in each, under a median tree."""
    pool = ShapePool(2)
    ids = pool.add(balls_in(boxes)) if balls else pool.add_boxes(boxes)
    return Scenery(pool, [build_tree(boxes, ids, fanout, leaf_size, "median")], ids, np.ones((len(ids), 2), np.uint64))


def watched(
    scenery: Scenery, origins: Floats, motions: Floats, *, steps: int = 0, nearest_first: bool = True, stop: bool = True
) -> tuple[RayHits, Floats]:
    """The hits, and a log with room for so many steps. Unless it may `stop`, a ray's mask hides every object."""
    log, masks = np.zeros((1 + steps, LOG_COLUMNS)), None if stop else np.zeros(len(origins), np.uint64)
    hits = walk_rays(scenery, origins.copy(), motions.copy(), masks, log, nearest_first=nearest_first)
    return hits, log[: 1 + int(log[0].sum())]
