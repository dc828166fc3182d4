"""The first of many shapes that a moving shape meets."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..boxes import MAX_COORDINATE, Floats, Ints, corners
from .impact import is_thin, time_of_impact
from .queries import intersects
from .shapes import Circle, Compound, Shape
from .vectors import ROUNDING


class Hit(NamedTuple):
    """What a cast meets first, at the share `t` of its motion. `normal` points from the cast shape to it."""

    id: int
    t: float
    normal: Floats
    point: Floats


def padded_box(shape: Shape, motion: Floats) -> Floats:
    """The shape's box, grown to lose nothing that is only a rounding error away and so counts as touched."""
    box = shape.box
    pad = 8 * ROUNDING * (np.abs(box).max() + math.hypot(*motion))
    return (box + np.repeat([-pad, pad], shape.dim)).clip(-MAX_COORDINATE, MAX_COORDINATE)


def _entry_times(box: Floats, motion: Floats, boxes: Floats) -> Floats:
    """When a moving box first meets each of the `boxes` that its swept box overlaps; infinite if never."""
    (low, high), (lows, highs) = corners(box), corners(boxes)
    moves = motion != 0
    with np.errstate(over="ignore"):
        times = np.array([lows - high, highs - low])[..., moves] / motion[moves]
    enter, leave = times.min(axis=0).max(axis=1, initial=0.0), times.max(axis=0).min(axis=1, initial=1.0)
    return np.where(enter <= leave, enter, np.inf)


def _around(point: Floats, shape: Shape, near: dict[int, Shape]) -> dict[int, Shape]:
    """The shapes that reach a point, but for rounding."""
    spot = Circle(point, 8 * ROUNDING * np.abs([*point, *shape.box]).max())
    return {i: other for i, other in near.items() if intersects(spot, other)}


def _across_seam(shape: Shape, motion: Floats, hit: Hit, near: dict[int, Shape], until: float) -> Hit:
    """On a seam, the normal is that of the surface and not of one tile's corner or buried side."""
    tiles = _around(hit.point, shape, near) if len(near) > 1 and shape.dim == 2 else {}
    if len(tiles) < 2:
        return hit
    surface = Compound(tiles.values())
    if hit.t == 0 and time_of_impact(shape, surface, 0 * motion):
        return hit  # an overlap, whose normal is the way out
    whole = time_of_impact(shape, surface, motion)
    return hit._replace(normal=whole.normal) if whole and whole.t <= until else hit


def _into_seam(shape: Shape, motion: Floats, near: dict[int, Shape]) -> Hit | None:
    """A point or a line that starts into a seam only slides along each side, but enters the two together."""
    if len(near) < 2 or shape.dim == 3 or not is_thin(shape):
        return None
    whole = time_of_impact(shape, Compound(near.values()), motion)
    return Hit(min(_around(whole.point, shape, near) or near), *whole) if whole and whole.t == 0 else None


def first_hit(shape: Shape, motion: Floats, ids: Ints, boxes: Floats, shape_of: Callable[[int], Shape]) -> Hit | None:
    """Try the candidates in the order in which their boxes are reached, until the next is behind a hit."""
    entries = _entry_times(padded_box(shape, motion), motion, boxes)
    length, scale = math.hypot(*motion), float(np.abs(shape.box).max())
    hits, until = [], 1.0
    near: dict[int, Shape] = {}
    for k in np.argsort(entries, kind="stable"):
        if entries[k] > until:
            break
        i = int(ids[k])
        near[i] = shape_of(i)
        if impact := time_of_impact(shape, near[i], motion):
            hits.append(Hit(i, *impact))
            # Times that differ only by rounding are a tie.
            until = min(until, impact.t + ROUNDING * (impact.t + scale / length) / 2 if length else 0.0)
    first = min((hit for hit in hits if hit.t <= until), key=lambda hit: hit.id, default=None)
    if first is None or first.t > 0:
        at_start = {i: near[i] for i in ids[entries == 0].tolist()}
        if wedged := _into_seam(shape, motion, at_start):
            return wedged
    return first and _across_seam(shape, motion, first, near, until)
