"""The first of many shapes that a moving shape meets."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..boxes import MAX_COORDINATE, Floats, Ints, corners
from .impact import time_of_impact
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


def _across_seam(shape: Shape, motion: Floats, ties: list[Hit], shape_of: Callable[[int], Shape]) -> Hit:
    """The first tie. On a seam, its normal is that of the surface and not of one tile's corner."""
    first = ties[0]
    blocks = [hit.normal @ motion > 1e-9 * math.hypot(*motion) for hit in ties]
    if len(ties) == 1 or shape.dim == 3 or (any(blocks) and not blocks[0]):
        return first
    spot = Circle(first.point, 8 * ROUNDING * np.abs([*first.point, *shape.box]).max())
    tiles = [tile for hit in ties if intersects(spot, tile := shape_of(hit.id))]
    if len(tiles) < 2:
        return first
    surface = Compound(tiles)
    if first.t == 0 and (back := time_of_impact(shape, surface, -motion)) and back.t == 0:
        return first  # an overlap, whose normal is the way out
    whole = time_of_impact(shape, surface, motion)
    return first._replace(normal=whole.normal) if whole else first


def first_hit(shape: Shape, motion: Floats, ids: Ints, boxes: Floats, shape_of: Callable[[int], Shape]) -> Hit | None:
    """Try the candidates in the order in which their boxes are reached, until the next is behind a hit."""
    entries = _entry_times(padded_box(shape, motion), motion, boxes)
    length, scale = math.hypot(*motion), float(np.abs(shape.box).max())
    hits, until = [], 1.0
    for k in np.argsort(entries, kind="stable"):
        if entries[k] > until:
            break
        if impact := time_of_impact(shape, shape_of(int(ids[k])), motion):
            hits.append(Hit(int(ids[k]), *impact))
            # Times that differ only by rounding are a tie.
            until = min(until, impact.t + ROUNDING * (impact.t + scale / length) / 2 if length else 0.0)
    ties = sorted((hit for hit in hits if hit.t <= until), key=lambda hit: hit.id)
    return _across_seam(shape, motion, ties, shape_of) if ties else None
