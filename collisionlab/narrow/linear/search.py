"""The first piece of a scenery that a probe touches: a walk down the trees over the objects, and down each shape's."""

from typing import NamedTuple

from ...boxes import Floats, Ints
from ...kernels import inline, spliced
from ...kernels.log import record
from ...kernels.stack import pack, unpack, unsigned
from ..containment import solid_around
from ..convex.support import Piece, piece_of
from ..hierarchy import HAS_SOLID, magnitude
from ..node_pairs import NODES, PARTS, POSE, Body
from ..parts import Pose, distortion, is_2d, placed_part, read_pose
from ..pool import BOX, Forest, Tables, bare_body, is_axis_aligned
from ..rays.ray_walk import DONE, Slabs, Step, Tree, Walk, push_entered, slab_test, slabs_of, walk_tree
from ..tolerances import ROUNDING, UNDERFLOW
from ..vectors import Vector, X, Y, apply, minus, plus, read_box, spread, taxicab, transposed
from .touch import INSIDE, NEVER, Probe, Touch, no_touch, precision_of, touch_box, touch_piece

MISS = -1  # It stands in for the object that is hit.
ID, CATEGORY = 0, 1  # the columns of the labels
ENCLOSED = 0  # It stands in for the rows of a piece, if a concave polygon holds the probe.


class Search(NamedTuple):
    """What a cast can hit, and the space that it works in. Python passes these fields as a plain tuple."""

    tables: Tables
    forest: Forest
    trees: tuple[Tree, Tree]  # over the objects
    bounds: Floats  # a box around them all
    labels: Ints  # of each object
    scratch: Floats  # room for the parts of a box
    stack: Ints
    entries: Floats
    nearest_first: bool
    log: Floats


class Sight(NamedTuple):
    """Which objects a cast sees."""

    has_mask: bool
    mask: int
    ignored: Ints  # their ids


class Found(NamedTuple):
    item: int  # the object's row in its pool
    rows: int  # those of the piece among the object's parts: start and stop, packed
    size: float  # the longest side of the object's AABB
    touch: Touch


@inline
def nothing(direction: Vector) -> Found:
    return Found(MISS, ENCLOSED, 0.0, Touch(NEVER, direction, direction, False, 0.0))


@inline
def obstacle_of(search: Search, item: int, rows: int) -> Piece:
    start, stop = unpack(rows)
    return piece_of(bare_body(search.tables, item, search.scratch), start, stop)


@inline
def touch_object(search: Search, item: int, rows: int, probe: Probe, limit: float) -> Touch:
    """Against one piece of an object."""
    spans, poses, boxes, _, _, _ = search.tables
    if probe.is_point and spans[item, 0] == BOX and is_axis_aligned(poses[item]):
        (low, high), offset = read_box(boxes[item]), read_pose(poses[item]).offset
        low, high = plus(low, offset), plus(high, offset)
        if poses.shape[1] == 2:  # A box in the plane is a pillar without ends.
            low, high = (low[X], low[Y], -NEVER), (high[X], high[Y], NEVER)
        return touch_box(probe, low, high, 0.0, limit)
    return touch_piece(probe, obstacle_of(search, item, rows), limit)


@inline
def seen_from(pose: Pose, nodes: Floats, centre: Vector, half: Vector, direction: Vector) -> Slabs:
    """The ray of a moving AABB in a shape's own coordinates, where the boxes of the shape's tree are axis-aligned."""
    back, away = transposed(pose.rotation), minus(centre, pose.offset)
    sizes = magnitude(nodes) + taxicab(away) + taxicab(half)
    # The transpose of an imperfect rotation is not quite its inverse.
    margin = ROUNDING * (sizes + taxicab(pose.offset)) + 4 * distortion(pose.rotation) * sizes + UNDERFLOW
    half = plus(spread(back, half), (margin, margin, margin))
    return slabs_of(apply(back, away), apply(back, direction), half, nodes.shape[1] // 2)


@inline
def _encloses(body: Body, probe: Probe) -> bool:
    """A concave polygon is cast against edge by edge, and a probe within it may touch none of them."""
    corner = placed_part(probe.piece.parts, 0, probe.piece.pose)[0]
    return is_2d(body[PARTS]) and body[NODES][0, HAS_SOLID] > 0 and solid_around(body, corner, -1) >= 0


@spliced
def _first_of_object(search: Search, top: int, item: int, probe: Probe, limit: float) -> tuple[int, Touch]:
    """The rows of the first piece of one object that the probe touches, and that touch."""
    walk, (first_groups, boxes, links) = Walk(search.stack, search.entries, True), search.forest
    start = search.tables[0][item, 0]
    if start == BOX or links[first_groups[start], 0] < 0:  # The object is one piece, so it needs no walk.
        rows = pack(0, len(search.scratch)) if start == BOX else ~links[first_groups[start], 0]
        return rows, touch_object(search, item, rows, probe, limit)

    body, tree = (
        bare_body(search.tables, item, search.scratch),
        (boxes[first_groups[start] :], links[first_groups[start] :]),
    )
    ray = seen_from(read_pose(body[POSE]), body[NODES], probe.centre, probe.half, probe.direction)
    first_rows, first, bottom = ENCLOSED, no_touch(NEVER, probe), top
    top = push_entered(tree, 0, walk, top, slab_test, ray, limit, None)
    while first.distance != INSIDE:
        top, rows = walk_tree(tree, walk, bottom, top, slab_test, ray, limit, None)
        if rows == DONE:
            return (ENCLOSED, no_touch(INSIDE, probe)) if _encloses(body, probe) else (first_rows, first)
        start, stop = unpack(rows)
        touch = touch_piece(probe, piece_of(body, start, stop), limit)
        if touch.distance < first.distance:
            first_rows, first, limit = rows, touch, touch.distance
    return first_rows, first


@inline
def _sees(sight: Sight, label: Ints) -> bool:
    sees = not sight.has_mask or label[CATEGORY] & sight.mask != 0
    for ignored in sight.ignored:
        sees &= label[ID] != ignored
    return sees


@spliced
def first_touch(search: Search, sight: Sight, bottom: int, probe: Probe, limit: float) -> Found:
    """Of objects that are touched at once, it is the one with the lowest row. The stack is free from `bottom` on."""
    walk, log = Walk(search.stack, search.entries, search.nearest_first), search.log
    ray, tie = slabs_of(probe.centre, probe.direction, probe.half, len(search.bounds) // 2), precision_of(probe.slack)
    first = nothing(probe.direction)
    record(log, Step.START, (0.0,))
    for tree in search.trees:
        top = push_entered(tree, 0, walk, bottom, slab_test, ray, limit, log)
        while True:
            top, item = walk_tree(tree, walk, bottom, top, slab_test, ray, limit, log)
            if item == DONE:
                break
            if not _sees(sight, search.labels[item]):
                continue
            group, lane = unpack(search.stack[top])
            rows, touch = _first_of_object(search, top, item, probe, limit)
            is_tied = touch.distance <= first.touch.distance + tie and item < first.item
            if is_tied or touch.distance < first.touch.distance - tie:
                low, high = read_box(tree[0][unsigned(group), :, unsigned(lane)])
                first, limit = Found(item, rows, max(minus(high, low)), touch), max(touch.distance, 0.0) + tie
            record(log, Step.EXACT_TEST, (float(item), float(first.item), first.touch.distance))
    return first
