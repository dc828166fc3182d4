"""The axis-aligned bounding box (AABB) as kernels hold it, and the box test."""

from typing import NamedTuple

import numpy as np

from ..boxes import Floats
from ..kernels import inline
from ..kernels.stack import unsigned


class AABB(NamedTuple):
    """A row of a box array, in processor registers. An axis that the scene lacks runs from 0 to 0."""

    xmin: float
    ymin: float
    zmin: float
    xmax: float
    ymax: float
    zmax: float


EMPTY = AABB(np.inf, np.inf, np.inf, -np.inf, -np.inf, -np.inf)  # Its union with a box is that box.


@inline
def overlaps(a: AABB, b: AABB) -> bool:
    """The box test: two AABBs touch unless x, y or z is a separating axis (Ericson 2005, section 4.2.1).

    It uses & where `and` would branch, because a mispredicted branch costs ten tests.
    """
    on_x = (a.xmin <= b.xmax) & (b.xmin <= a.xmax)
    on_y = (a.ymin <= b.ymax) & (b.ymin <= a.ymax)
    on_z = (a.zmin <= b.zmax) & (b.zmin <= a.zmax)
    return on_x & on_y & on_z


@inline
def contains(outer: AABB, inner: AABB) -> bool:
    on_x = (outer.xmin <= inner.xmin) & (inner.xmax <= outer.xmax)
    on_y = (outer.ymin <= inner.ymin) & (inner.ymax <= outer.ymax)
    on_z = (outer.zmin <= inner.zmin) & (inner.zmax <= outer.zmax)
    return on_x & on_y & on_z


@inline
def union(a: AABB, b: AABB) -> AABB:
    xmin, ymin, zmin = min(a.xmin, b.xmin), min(a.ymin, b.ymin), min(a.zmin, b.zmin)
    xmax, ymax, zmax = max(a.xmax, b.xmax), max(a.ymax, b.ymax), max(a.zmax, b.zmax)
    return AABB(xmin, ymin, zmin, xmax, ymax, zmax)


@inline
def sides(box: AABB) -> tuple[float, float, float]:
    return box.xmax - box.xmin, box.ymax - box.ymin, box.zmax - box.zmin


@inline
def centre(box: AABB) -> tuple[float, float, float]:
    return (box.xmin + box.xmax) / 2, (box.ymin + box.ymax) / 2, (box.zmin + box.zmax) / 2


@inline
def surface(box: AABB, dim: int) -> float:
    """Half the surface area, or in 2D half the perimeter: how likely a random line is to meet the box."""
    x, y, z = sides(box)
    if dim < 3:
        return x + y
    # The last term still tells boxes apart when all lie on one line, and have no area.
    return x * y + y * z + z * x + 1e-6 * (x + y + z) * (x + y + z)


@inline
def dimension(boxes: Floats) -> int:
    return boxes.shape[1] >> 1


@inline
def aabb(boxes: Floats, row: int) -> AABB:
    box = boxes[unsigned(row)]
    if len(box) == 4:
        return AABB(box[0], box[1], 0.0, box[2], box[3], 0.0)
    if len(box) == 6:
        return AABB(box[0], box[1], box[2], box[3], box[4], box[5])
    return AABB(box[0], 0.0, 0.0, box[1], 0.0, 0.0)


@inline
def overlaps_row(a: AABB, boxes: Floats, row: int) -> bool:
    """`overlaps` with a row of an array. The zeros let the compiler drop z from the loops of a 2D scene."""
    if boxes.shape[1] == 4:
        return overlaps(AABB(a.xmin, a.ymin, 0.0, a.xmax, a.ymax, 0.0), aabb(boxes, row))
    return overlaps(a, aabb(boxes, row))


@inline
def set_aabb(boxes: Floats, row: int, box: AABB) -> None:
    new = boxes[unsigned(row)]
    if len(new) == 4:
        new[0], new[1], new[2], new[3] = box.xmin, box.ymin, box.xmax, box.ymax
    elif len(new) == 6:
        new[0], new[1], new[2], new[3], new[4], new[5] = box
    else:
        new[0], new[1] = box.xmin, box.xmax


@inline
def low(boxes: Floats, row: int, axis: int) -> float:
    return boxes[unsigned(row), unsigned(axis)]


@inline
def high(boxes: Floats, row: int, axis: int) -> float:
    return boxes[unsigned(row), unsigned(dimension(boxes) + axis)]
