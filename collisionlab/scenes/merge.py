"""Fewer, larger boxes for a level's walls, which cover exactly the same area."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..boxes import Floats, Ints
from ..broad.core.filters import Activity
from .frames import numbered
from .scene import Scene


def _join_along(axis: int, boxes: Floats, kinds: Ints, rows: Ints) -> tuple[Floats, Ints, Ints]:
    """Join boxes of a kind that meet along `axis` and agree on the others. A run keeps its first row."""
    dim = boxes.shape[1] // 2
    low, high = axis, dim + axis
    lane = np.column_stack([np.delete(boxes, [low, high], axis=1), kinds])
    order = np.lexsort((boxes[:, high], boxes[:, low], *lane.T))
    boxes, lane = boxes[order], lane[order]
    joins = (lane[1:] == lane[:-1]).all(axis=1) & (boxes[1:, low] <= boxes[:-1, high])
    starts = np.flatnonzero(np.r_[True, ~joins])
    joined = boxes[starts]
    joined[:, high] = np.maximum.reduceat(boxes[:, high], starts)
    return joined, kinds[order[starts]], np.minimum.reduceat(rows[order], starts)


def _join(axes: range, boxes: Floats, kinds: Ints, rows: Ints) -> tuple[Floats, Ints]:
    """Join along each axis in turn, until no two boxes join."""
    while len(boxes):
        count = len(boxes)
        for axis in axes:
            boxes, kinds, rows = _join_along(axis, boxes, kinds, rows)
        if len(boxes) == count:
            break
    return boxes, rows


def _shape_at(shape_of: Callable[[int], Any], rows: Ints, row: int) -> Any:
    return shape_of(int(rows[row]))


def merge_tiles(scene: Scene) -> Scene:
    """The scene with neighbouring wall tiles merged into larger boxes over exactly the same area.

    Only like joins like: passive plain boxes that never change, of one type, layer, category and mask.
    A merged box takes the row and the id of its first tile. Other objects, and the motion, are kept.
    The result is small, though not always the smallest possible.
    """
    count, changes = len(scene), [scene.change(k) for k in range(1, scene.n_frames)]
    is_wall = np.zeros(scene.n_objects, bool)
    is_wall[:count] = (scene.activity == Activity.PASSIVE) & ~scene.shaped[:count]
    for change in changes:
        is_wall[change.moved] = is_wall[change.switched] = False
    walls = np.flatnonzero(is_wall)
    kinds = numbered(*(labels[walls] for labels in (scene.types, scene.layers, scene.category, scene.mask)))
    tiles = scene.boxes[walls], kinds, walls
    # Rows first suits floors, and columns first suits pillars.
    attempts = (_join(axes, *tiles) for axes in (range(scene.dim), range(scene.dim)[::-1]))
    merged, first_tiles = min(attempts, key=lambda attempt: len(attempt[0]))

    keep = ~is_wall
    keep[first_tiles] = True
    rows, new_row = np.flatnonzero(keep), np.cumsum(keep) - 1
    first = scene.frame(0).take(rows[rows < count])
    first.boxes[new_row[first_tiles]] = merged
    return scene.replace(
        **first._asdict(),
        ids=scene.ids[rows],
        names=scene.names[rows],
        types=scene.types[rows],
        layers=scene.layers[rows],
        shape_of=partial(_shape_at, scene.shape_of, rows) if scene.shape_of else None,
        shaped=scene.shaped[rows],
        changes=[replace(c, moved=new_row[c.moved], switched=new_row[c.switched]) for c in changes],
    )
