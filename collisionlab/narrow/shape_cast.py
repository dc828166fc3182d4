"""Casts and slides of one shape, between Python's objects and the kernels of linear/."""

import operator
from collections.abc import Iterable, Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..boxes import MAX_COORDINATE, Floats, Ints
from ..broad.core.filters import as_mask
from ..broad.core.store import as_ids
from ..floats import as_floats
from ..points import as_vector
from .hierarchy import ROOT
from .linear.cast import cast_shape
from .linear.scenery import EVERYTHING, NO_IDS, model_of, space_of
from .linear.search import MISS
from .linear.slide import MOST_CASTS, slide_shape
from .shapes import Shape
from .tolerances import MARGIN
from .vectors import Vector, dot, minus, moved, read_vector, scaled

_DEFAULT_SKIN = 0.001  # of a shape's longest side


class Hit(NamedTuple):
    """What a cast meets first, at the share `t` of its motion. `normal` points from the cast shape to it."""

    id: int
    t: float
    normal: Floats
    point: Floats


class Slide(NamedTuple):
    """The displacement that a shape can make, and one row for each surface that it meets, in order."""

    motion: Floats
    ids: Ints
    normals: Floats


def as_motion(name: str, motion: ArrayLike, dim: int) -> Vector:
    return read_vector(as_vector(name, motion, dim).tolist())


def as_sight(mask: Any, ignore: Any) -> tuple[bool, int, Ints]:
    """The fields of a Sight."""
    ignored = NO_IDS if ignore is None else as_ids(list(ignore) if isinstance(ignore, Set) else ignore)
    return mask is not None, 0 if mask is None else as_mask(mask, 1).view(np.int64).item(), ignored


def is_one_piece(shape: Shape) -> bool:
    if len(shape.geometry.parts) == 1:
        return True
    _, (_, links) = model_of(shape)
    return links.item(0) < 0  # The root is a leaf.


def longest_side(shape: Shape) -> float:
    """Of its AABB in its own coordinates, so that it does not depend on how the shape is turned."""
    box = shape.geometry.nodes[ROOT].tolist()
    return max(map(operator.sub, box[shape.dim :], box))


def cast(
    space: tuple, sight: tuple, shape: Shape, motion: Vector, near: Iterable[tuple[int, Shape]] = ()
) -> Hit | None:
    """The first hit of a shape in a Search.

    A thin object can slip between two pieces of the shape, and a small one can lie within a concave shape. So the
    objects `near` a shape of several pieces, each given with its id, are cast back at it.
    """
    i, t, normal, point, slack = cast_shape(space, sight, model_of(shape), motion)
    own_space = None
    for other_id, other in near:
        own_space = own_space or space_of(shape)
        _, when, facing, where, _ = cast_shape(own_space, EVERYTHING, model_of(other), scaled(motion, -1.0))
        # In a tie the first answer stands, because it has seen all the objects together.
        if when < t and (i == MISS or (t - when) * abs(dot(facing, motion)) > MARGIN * slack):
            i, t, normal, point = other_id, when, minus((0.0, 0.0, 0.0), facing), moved(where, motion, when)
    return None if i == MISS else Hit(i, t, np.array(normal[: shape.dim]), np.array(point[: shape.dim]))


def cast_pair(a: Shape, b: Shape, motion: Vector) -> Hit | None:
    """The first hit of one shape on another."""
    # One convex piece is the quickest to cast. The slack follows the moving shape, so a vast floor must stay still.
    if is_one_piece(b) and (not is_one_piece(a) or MARGIN**4 * longest_side(b) < longest_side(a)):
        hit = cast(space_of(a), EVERYTHING, b, scaled(motion, -1.0))
        return hit and hit._replace(normal=0.0 - hit.normal, point=hit.point + scaled(motion, hit.t)[: a.dim])
    return cast(space_of(b), EVERYTHING, a, motion, [] if is_one_piece(a) else [(0, b)])


def as_skin(skin: float | None, shape: Shape) -> float:
    side = longest_side(shape)
    given = _DEFAULT_SKIN * side if skin is None else skin if type(skin) is float else as_floats("skin", skin).tolist()
    if not (type(given) is float and 0 <= given <= MAX_COORDINATE):
        raise ValueError(f"skin must be one number from 0 to {MAX_COORDINATE:g}, not {skin!r:.80}")
    if not side + given:
        raise ValueError("a point has no size that a skin could follow from, so give it one, such as skin=0.001")
    return given


def slide(space: tuple, sight: tuple, shape: Shape, motion: Vector, skin: float) -> Slide:
    ids, normals = np.empty(MOST_CASTS, np.int64), np.empty((MOST_CASTS, 3))
    is_free, made, count = slide_shape(space, sight, model_of(shape), motion, skin, ids, normals)
    if skin and not is_free:  # There may be room for the shape alone, as in a corridor of its own width.
        return slide(space, sight, shape, motion, 0.0)
    return Slide(np.array(made[: shape.dim]), ids[:count], normals[:count, : shape.dim])
