"""Many rays at once. Each walks to its earliest touches (ray_walk.py), which stop it or let it pass (ray_rules.py).

A ray goes first with the most slack that `cast` ever allows, and nearly always meets the middle of one face. If not,
it goes again with the least. Where the two answers differ, rounding decides, and the ray is left to `cast`.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...boxes import Floats, Ints
from ...broad.bvh_build import Tree
from ...broad.core.filters import NO_BITS, Bits, as_mask
from ...broad.morton import morton_order
from ...kernels import inline, kernel
from ..contact import contact_of
from ..convex.convexity import is_convex
from ..hierarchy import HAS_RADIUS
from ..inputs import as_numbers, as_points
from ..node_pairs import STACK_SIZE, body_part
from ..parts import new_parts
from ..pool import ShapePool, body_of
from ..shape_cast import Hit
from ..shapes import UNPLACED, Polyline
from ..tolerances import GLANCING, PARALLEL, SAME_PLACE
from ..triangle_distance import to_triangle
from ..vectors import Vector, dot, length, minus, taxicab, unit
from .ray_rules import DOUBT, MISS, PASS, judge_later, judge_start
from .ray_touches import (
    COLUMNS,
    COUNT,
    EARLIEST,
    FACE,
    ITEM,
    KIND,
    NORMAL,
    REACH,
    ROUND,
    SLACK,
    STARTS_NEAR,
    ZERO,
    Ray,
    vector_at,
)
from .ray_walk import LOG_COLUMNS, Walk, walk_tree

NO_LOG = np.empty((0, LOG_COLUMNS))
_FEW_RAYS = 1000  # not worth sorting
_MOST_TOUCHES = 64  # at one place; the pole of a fine sphere may have more, and is left to `cast`


class RayHits(NamedTuple):
    """One row a ray, with the fields of a `Hit`. A miss has the id -1, an infinite `t`, and NaN for the rest."""

    id: Ints
    t: Floats
    normal: Floats
    point: Floats


class Scenery(NamedTuple):
    """What rays can hit: trees over the AABBs of a pool's objects."""

    pool: ShapePool
    trees: Sequence[Tree]  # at most two
    items: Ints  # the pool's row for each id in the trees
    bits: Bits = NO_BITS  # for each such id, its category first


@inline
def _vector(row: Floats) -> Vector:
    return row[0], row[1], row[2] if len(row) == 3 else 0.0


@inline
def _follow(walk: Walk, trees: Any, tree_count: int, ray: Ray, mask: np.uint64, generous: bool) -> Any:
    """The object that stops a ray, the place, the normal, and the slack that mattered: 0 if none did."""
    head, in_2d = walk.touches[0], walk.nodes.shape[1] == 4
    free_side, slide_end, slack, head[STARTS_NEAR] = 0, 0.0, 0.0, 0
    while True:
        head[COUNT], head[EARLIEST], head[REACH] = 0, math.inf, ray.length
        for k in range(tree_count):
            walk_tree(walk, trees[k], ray, mask, generous)
        count, place, first = int(head[COUNT]), head[EARLIEST], walk.touches[1]
        if not 0 < count <= _MOST_TOUCHES:
            return DOUBT if count else MISS, 0.0, ZERO, slack
        normal = vector_at(first, NORMAL)
        is_clear = first[KIND] in (FACE, ROUND) and dot(normal, ray.direction) > GLANCING
        if count == 1 and is_clear and 0 < place < ray.length and not slack:
            return int(first[ITEM]), place, normal, 0.0
        touches, slack = walk.touches[1 : 1 + count], max(slack, first[SLACK])
        if place == 0:
            item, normal, free_side, until = judge_start(walk, touches, ray, in_2d)
        else:
            item, normal, until = judge_later(walk, touches, ray, in_2d, free_side * (place <= slide_end + slack))
        if item != PASS:
            return item, place, normal, slack
        ray, slide_end = Ray(ray.origin, ray.direction, ray.length, place), max(slide_end, until)


@kernel
def _cast_all(space: Any, trees: Any, tree_count: int, order: Ints, rays: Any, hits: Any) -> None:
    walk, (origins, motions, masks), (items, times, normals, points) = Walk(*space), rays, hits
    for k in order:
        motion = _vector(motions[k])
        ray = Ray(_vector(origins[k]), unit(motion) if motion != ZERO else (1.0, 0.0, 0.0), length(motion), -math.inf)
        item, place, normal, leeway = DOUBT, 0.0, ZERO, 0.0
        for generous in (True, False):
            before, place_before, facing = item, place, normal
            item, place, normal, slack = _follow(walk, trees, tree_count, ray, masks[k], generous)
            if item == DOUBT or (generous and not slack):
                break
            if generous:
                leeway = SAME_PLACE * slack
            elif item != before or abs(place - place_before) > leeway or taxicab(minus(normal, facing)) > PARALLEL:
                item = DOUBT
        items[k], times[k] = item, math.inf if item < 0 else place / ray.length if place else 0.0
        for axis in range(origins.shape[1]):
            normals[k, axis] = normal[axis] + 0.0 if item >= 0 else math.nan
            points[k, axis] = origins[k, axis] + times[k] * motions[k, axis] if item >= 0 else math.nan


@kernel
def _ways_out(space: Any, rows: Ints, point: Floats, pose: Floats, motions: Floats, hits: Any) -> None:
    """The normals of rays that start inside: that of `contact` in a convex shape, and else the ray's direction.

    In a disc of a compound it points to the centre.
    """
    walk, (items, _, normals, points) = Walk(*space), hits
    dim, checked, convex = len(pose), MISS, False
    for k in rows:
        body = body_of(walk.tables, items[k], walk.parts, walk.nodes)
        if items[k] != checked:
            checked, convex = items[k], is_convex(body[0])
        normal = unit(_vector(motions[k])) if _vector(motions[k]) != ZERO else (1.0, 0.0, 0.0)
        if convex:
            for column in range(dim * dim):
                point[0, column] = points[k, column % dim]
            _, normal, _ = contact_of((point, walk.nodes[:0], pose), body, point[:0])
        elif dim == 3:
            items[k] = DOUBT
        elif body[1][0, HAS_RADIUS]:
            discs = 0
            for row in range(len(body[0])):
                corners, radius = body_part(body, row)
                toward = to_triangle(_vector(points[k]), corners)
                if length(toward) < radius:
                    discs, normal = discs + 1, unit(toward)
                    if discs > 1 or normal == ZERO or corners[0] != corners[1]:
                        items[k] = DOUBT
        for axis in range(dim):
            normals[k, axis] = normal[axis]


def as_rays(origins: ArrayLike, motions: ArrayLike, mask: Any, dim: int | None) -> tuple[Floats, Floats, Bits | None]:
    """One origin, motion and mask for each ray. With no `dim`, the rays may have either."""
    starts = _as_rows("origins", origins, dim)
    shifts = _as_rows("motions", motions, starts.shape[1] if len(starts) else dim)
    count = len(shifts) if len(starts) == 1 else len(starts)
    if len(shifts) not in (1, count):
        raise ValueError(f"there are {len(starts)} origins but {len(shifts)} motions; give one of either, or as many")
    if np.ndim(mask) and np.shape(mask) != (count,):
        raise ValueError(f"mask must be one value or one per ray ({count}), not shape {np.shape(mask)}")
    dim = (shifts if len(shifts) else starts).shape[1]
    starts, shifts = (rows if len(rows) == count else rows.repeat(count, axis=0) for rows in (starts, shifts))
    return starts.reshape(count, dim), shifts.reshape(count, dim), None if mask is None else as_mask(mask, count)


def _as_rows(name: str, values: ArrayLike, dim: int | None) -> Floats:
    array = values if type(values) is np.ndarray else as_numbers(name, values)  # as_points makes the copy
    dims = (dim,) if dim else (2, 3)
    if array.shape == (0,) or array.shape in [(0, width) for width in dims]:
        return np.empty((0, array.shape[-1] or dims[0]))
    return as_points(name, values, dims)


def walk_rays(
    scenery: Scenery,
    origins: Floats,
    motions: Floats,
    masks: Bits | None = None,
    log: Floats = NO_LOG,
    *,
    nearest_first: bool = True,
) -> RayHits:
    """The hits that the kernels settle, with rows of the pool as ids. The other rays have the id DOUBT."""
    (count, dim), trees = origins.shape, scenery.trees
    hits = np.empty(count, np.int64), np.empty(count), np.empty((count, dim)), np.empty((count, dim))
    if not trees:
        return RayHits(np.full(count, MISS), np.full(count, np.inf), origins * np.nan, origins * np.nan)
    tables = scenery.pool.tables()
    parts, depth = tables[-1].copy(), STACK_SIZE + max(tree.stack_size for tree in trees)
    space = (
        *(tables, scenery.items, NO_BITS if masks is None else scenery.bits),
        *(parts, np.empty((2 * len(parts), 2 * dim)), np.empty(depth, np.int64), np.empty(depth)),
        *(np.zeros((_MOST_TOUCHES + 2, COLUMNS)), log, nearest_first),
    )
    masks = np.zeros(count, np.uint64) if masks is None else masks
    # Near rays in a row walk the same nodes, which are then in the processor's cache.
    order = np.arange(count)
    if count > _FEW_RAYS:
        order = morton_order(origins.repeat(2, axis=0).reshape(count, -1), order)
    _cast_all(space, (trees[0][:5], trees[-1][:5]), len(trees), order, (origins, motions, masks), hits)
    items, times, normals, _ = hits
    if len(inside := np.flatnonzero(times == 0)):
        inside = inside[~normals[inside].any(axis=1)]
        point = new_parts(np.zeros((1, dim, dim)))
        _ways_out(space, inside[items[inside].argsort()], point, UNPLACED[dim], motions, hits)
    return RayHits(*hits)


def first_hits(
    scenery: Scenery, ids: Ints, origins: Floats, motions: Floats, masks: Bits | None, cast: Callable[..., Hit | None]
) -> RayHits:
    """`ids` names each row of the pool, and `cast` is asked about the rays in doubt."""
    hits = walk_rays(scenery, origins, motions, masks)
    doubtful = np.flatnonzero(hits.id == DOUBT)
    if scenery.trees:
        hits = hits._replace(id=np.where(hits.id < 0, MISS, ids.take(hits.id, mode="clip")))
    for k in doubtful:
        hit = cast(Polyline(origins[k]), motions[k], mask=None if masks is None else masks[k])
        hits.id[k], hits.t[k], hits.normal[k], hits.point[k] = hit or (MISS, np.inf, np.nan, np.nan)
    return hits
