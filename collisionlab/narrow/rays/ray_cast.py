"""Many rays in one call. Each is the cast of a point, or of a ball if it has a radius."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...boxes import MAX_COORDINATE, Floats, Ints
from ...broad.core.filters import as_mask
from ...broad.core.store import as_ids
from ...broad.morton import morton_order
from ...floats import as_floats
from ...kernels import kernel
from ...points import as_points
from ..convex.simplex import ZERO
from ..convex.support import Piece
from ..hierarchy import OBB
from ..linear.cast import Mover, cast_piece, hit_of
from ..linear.search import ID, MISS, Search, Sight
from ..linear.touch import NEVER
from ..parts import Pose, new_parts
from ..vectors import read_vector

_FEW_RAYS = 1000  # So many are not worth sorting.
_UNTURNED = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
_POINT = {dim: new_parts(np.zeros((1, dim, dim))) for dim in (2, 3)}


class Rays(NamedTuple):
    """One row a ray."""

    origins: Floats
    motions: Floats
    radii: Floats
    masks: Ints  # no rows if there is no mask
    ignored: Ints  # one column of ids, or none


class RayHits(NamedTuple):
    """One row a ray, with the fields of a `Hit`. A miss has the id -1, an infinite `t`, and NaN for the rest."""

    id: Ints
    t: Floats
    normal: Floats
    point: Floats


@kernel
def _cast_all(space: tuple, point: Floats, order: Ints, rays: tuple, hits: tuple) -> None:
    """`order` gives each ray's row among the hits."""
    search, (origins, motions, radii, masks, ignored), (ids, times, normals, points) = Search(*space), rays, hits
    for k, row in enumerate(order):
        sight = Sight(len(masks) > 0, masks[k] if len(masks) else 0, ignored[k])
        ball = Piece(point, point[:0], Pose(_UNTURNED, read_vector(origins[k])), radii[k])
        mover, motion = Mover(ball, True, OBB(ZERO, ZERO)), read_vector(motions[k])
        stop = cast_piece(search, sight, 0, mover, motion, 1.0, 0.0)
        if stop.t != NEVER:
            ids[row] = search.labels[stop.found.item, ID]
            times[row], normal, where = hit_of(search, mover, stop, motion)
            for axis in range(origins.shape[1]):
                normals[row, axis], points[row, axis] = normal[axis], where[axis]


def _one_per_ray(name: str, values: Any, count: int) -> Any:
    if np.shape(values) not in ((), (count,)):
        raise ValueError(f"{name} must be one value or one per ray ({count}), not shape {np.shape(values)}")
    return values


def as_rays(origins: ArrayLike, motions: ArrayLike, radius: ArrayLike, mask: Any, ignore: Any, dim: int | None) -> Rays:
    """Any argument may serve all rays. With no `dim`, the rays may have either."""
    starts = as_points("origins", origins, (dim,) if dim else (2, 3), least=0)
    shifts = as_points("motions", motions, starts.shape[1:] if len(starts) or dim else (2, 3), least=0)
    count = len(shifts) if len(starts) == 1 else len(starts)
    if len(shifts) not in (1, count):
        raise ValueError(f"there are {len(starts)} origins but {len(shifts)} motions; give one of either, or as many")
    dim = (shifts if len(shifts) else starts).shape[1]
    starts, shifts = (rows if len(rows) == count else rows.repeat(count, axis=0) for rows in (starts, shifts))
    radii = np.full(count, _one_per_ray("radius", as_floats("radius", radius), count))
    for bad in radii[~((radii >= 0) & (radii <= MAX_COORDINATE))]:
        raise ValueError(f"radius must be from 0 to {MAX_COORDINATE:g}, not {bad}")
    masks = as_mask(None, 0) if mask is None else as_mask(_one_per_ray("mask", mask, count), count)
    ignored = np.empty((count, 0 if ignore is None else 1), np.int64)
    if ignore is not None:
        ignored[:, 0] = as_ids(_one_per_ray("ignore", ignore, count))
    return Rays(starts.reshape(count, dim), shifts.reshape(count, dim), radii, masks.view(np.int64), ignored)


def first_hits(space: tuple | None, rays: Rays) -> RayHits:
    """`space` holds the fields of a Search, or is None if there is nothing to hit."""
    count, dim = rays.origins.shape
    hits = RayHits(np.full(count, MISS), np.full(count, math.inf), *np.full((2, count, dim), math.nan))
    if space:
        order = np.arange(count)
        if count > _FEW_RAYS:  # Near rays in a row walk the same nodes, which are then in the processor's cache.
            order = morton_order(rays.origins.repeat(2, axis=0).reshape(count, -1), order)
            rays = Rays._make(field.take(order, axis=0) if len(field) else field for field in rays)
        _cast_all(space, _POINT[dim], order, tuple(rays), tuple(hits))
    return hits
