"""The rule that tells a hit from a mere touch, and so the one rule for seams.

Each convex piece of the moving shape gives way by a hair. It shrinks by the slack, so it touches no floor that it
stands on and no seam in that floor. It is also nudged aside by far less than that, in several directions, and gets as
far as the best of these tries. That frees a point or a segment, which cannot shrink, unless it heads into a seam that
is closed on every side. Each try is an ordinary cast in which nothing lines up, so it meets a real surface and never
one that is hidden in a seam. The time of the hit is when the true piece reaches the plane of that surface.
"""

import math
from typing import NamedTuple

import numpy as np

from ...kernels import direct_kernel, inline, kernel, spliced
from ...kernels.stack import unpack
from ..contact import contact_of
from ..containment import solid_around
from ..convex.gjk import Difference, gjk
from ..convex.simplex import ZERO
from ..convex.support import Piece, piece_of, support
from ..hierarchy import OBB
from ..node_pairs import NODES, Body
from ..parts import SOLID, Pose, is_2d, own_part, place
from ..pool import bare_body
from ..rays.ray_walk import DONE, Tree, Walk, push_entered, slab_test, walk_tree
from ..tolerances import FLOAT32_SLACK, GREATEST_SLACK, MARGIN, PARALLEL, SINKING_SLACK, SLACK, UNDERFLOW
from ..vectors import (
    Vector,
    X,
    Y,
    Z,
    absolute,
    apply,
    cross,
    dot,
    length,
    minus,
    moved,
    perpendicular,
    plus,
    read_box,
    scaled,
    spread,
    taxicab,
    unit,
)
from .search import ENCLOSED, ID, MISS, Found, Search, Sight, first_touch, nothing, obstacle_of, seen_from, touch_object
from .touch import INSIDE, NEVER, Probe, precision_of, shifted

Model = tuple[Body, Tree]  # a shape, and the tree over its pieces


def _nudges(sides: int) -> list[tuple[float, float, float]]:
    """Unit vectors: forward, sideways and up. Their angles are odd, so that they run along no usual wall."""
    nudges = []
    for from_forward in (2.0, 1.1, 2.8, 0.3):
        for side in range(sides):
            around = math.tau * side / sides + (from_forward if sides > 2 else 0.0)
            across = math.sin(from_forward)
            nudges.append((math.cos(from_forward), across * math.cos(around), across * math.sin(around) * (sides > 2)))
    return [*nudges, (1.0, 0.0, 0.0)]


_NUDGES_2D, _NUDGES_3D = np.array(_nudges(2)), np.array(_nudges(6))


class Mover(NamedTuple):
    """One convex piece of the moving shape."""

    piece: Piece
    is_point: bool  # whether its core is one point
    box: OBB  # of its core, in its own coordinates


class Stop(NamedTuple):
    """What stops a mover, at the share `t` of its motion. It is INSIDE for an overlap, and NEVER for a miss."""

    t: float
    found: Found
    slack: float


@inline
def _shrunk(mover: Mover, slack: float) -> Piece:
    """A round piece loses some of its radius. A sharp one is scaled about the mean of its corners."""
    parts, nodes, pose, radius = mover.piece
    if radius > slack or mover.is_point:
        return Piece(parts, nodes, pose, radius - slack if radius > slack else radius)
    total, half = ZERO, mover.box.half
    for row in range(len(parts)):
        a, b, c = own_part(parts, row)
        total = plus(total, plus(plus(a, b), c))
    thinnest = min(half[X], half[Y]) if is_2d(parts) else min(half)
    loss = min(slack / max(thinnest, max(half) / MARGIN), 0.5)
    x, y, z = pose.rotation
    rotation = scaled(x, 1 - loss), scaled(y, 1 - loss), scaled(z, 1 - loss)
    offset = moved(pose.offset, apply(pose.rotation, total), loss / (3 * len(parts)))
    return Piece(parts, nodes, Pose(rotation, offset), radius)


@inline
def _probe_of(mover: Mover, piece: Piece, direction: Vector, slack: float) -> Probe:
    """Its box is hardly larger than the shrunk piece, and so enters no box of a level floor that it slides along."""
    centre, rim = place(piece.pose, mover.box.centre), piece.radius + 2 * slack / MARGIN
    half = plus(spread(piece.pose.rotation, mover.box.half), (rim, rim, rim))
    return Probe(piece, mover.is_point, centre, half, centre, direction, slack)


@spliced
def _farthest_try(search: Search, sight: Sight, top: int, probe: Probe, limit: float, is_round: bool) -> Found:
    """The touch of the nudge that gets farthest. A round piece has shrunk on every side, and needs no nudge."""
    piece, is_point, origin, half, _, direction, slack = probe
    sideways = perpendicular(direction)
    up, nudges = cross(direction, sideways), _NUDGES_2D if is_2d(piece.parts) else _NUDGES_3D
    best, same = nothing(probe.direction), INSIDE  # A try that stops by the distance `same` is no better.
    for k in range(len(nudges)):
        nudge = moved(moved(scaled(direction, nudges[k, X]), sideways, nudges[k, Y]), up, nudges[k, Z])
        nudge = ZERO if is_round else scaled(nudge, slack / MARGIN)
        probe = Probe(shifted(piece, nudge), is_point, plus(origin, nudge), half, origin, direction, slack)
        # This try can only get farther if it gets past the piece that has stopped the best so far.
        if best.rows != ENCLOSED and touch_object(search, best.item, best.rows, probe, limit).distance <= same:
            continue
        found = first_touch(search, sight, top, probe, limit)
        if not k or found.touch.distance > same:
            best = found
            same = found.touch.distance + slack / dot(found.touch.normal, direction)
        if is_round or best.touch.is_clear or best.item == MISS:
            break
    return best


@inline
def _width(piece: Piece, direction: Vector) -> float:
    return dot(minus(support(piece, direction), support(piece, scaled(direction, -1.0))), direction) + 2 * piece.radius


@inline
def _is_edge_of_solid(piece: Piece) -> bool:
    return len(piece.parts) == 1 and piece.parts[0, SOLID] >= 0


@kernel
def _are_both_flat(a: Piece, b: Piece, normal: Vector, slack: float) -> bool:
    return _width(a, normal) + _width(b, normal) <= slack and not (_is_edge_of_solid(a) or _is_edge_of_solid(b))


@inline
def _front(mover: Mover, normal: Vector) -> Vector:
    """The point of a mover's core that lies farthest along a normal."""
    return place(mover.piece.pose, mover.box.centre) if mover.is_point else support(mover.piece, normal)


@inline
def _time_of(search: Search, mover: Mover, found: Found, motion: Vector, slack: float) -> float:
    """When the true piece reaches the plane of a touch."""
    distance, normal, anchor, is_clear, standoff = found.touch
    if math.isinf(distance):
        return distance
    gap, closing = dot(minus(anchor, _front(mover, normal)), normal) - mover.piece.radius, dot(normal, motion)
    if closing <= 0 or gap > closing + precision_of(slack):
        return NEVER
    if not is_clear and mover.piece.radius == 0:
        standoff = slack * _are_both_flat(mover.piece, obstacle_of(search, found.item, found.rows), normal, slack)
    gap -= standoff
    return 0.0 if gap <= precision_of(slack) else 1.0 if gap >= closing - precision_of(slack) else gap / closing


@inline
def direction_of(motion: Vector) -> Vector:
    return unit(motion) if motion != ZERO else (1.0, 0.0, 0.0)


@inline
def _bounds(search: Search) -> OBB:
    low, high = read_box(search.bounds)
    return OBB(scaled(plus(low, high), 0.5), scaled(minus(high, low), 0.5))


@inline
def _wide_slack(piece: Piece, coordinates: float, size: float) -> float:
    """For a second try from an overlap. A shape that has no offset was built at its position."""
    x, y, z = piece.pose.offset if piece.pose.offset != ZERO else own_part(piece.parts, 0)[0]
    is_float32 = np.float32(x) == x and np.float32(y) == y and np.float32(z) == z
    return min((FLOAT32_SLACK if is_float32 else SINKING_SLACK) * coordinates, GREATEST_SLACK * size)


@spliced
def cast_piece(search: Search, sight: Sight, top: int, mover: Mover, motion: Vector, until: float, skin: float) -> Stop:
    """What stops one piece by the time `until`. Its radius includes the skin, of which half may give way."""
    piece, _, box = mover
    centre, core = place(piece.pose, box.centre), spread(piece.pose.rotation, box.half)
    direction, distance, bounds = direction_of(motion), length(motion), _bounds(search)
    size = 2 * (max(core) + piece.radius)
    coordinates = max(absolute(centre) + absolute(piece.pose.offset)) + size
    # An endless ray is only rounded as far as there is something to hit.
    travel = min(distance, taxicab(minus(bounds.centre, centre)) + taxicab(bounds.half))
    least = SLACK * max(coordinates + travel, UNDERFLOW)
    slack = max(least, skin / 2)
    while True:
        # With a skin, touches must still be told apart finely, or the corner of the next tile ties with the floor.
        probe = _probe_of(mover, _shrunk(mover, slack), direction, least if skin else slack)
        # The shrunk piece arrives later than the true one, so it must go a little beyond the end.
        limit = until * distance + 4 * MARGIN * slack
        found = _farthest_try(search, sight, top, probe, limit, piece.radius > slack)
        wide = _wide_slack(piece, coordinates, min(size or NEVER, found.size or NEVER))
        if found.touch.distance != INSIDE or skin or wide <= 2 * slack:
            return Stop(_time_of(search, mover, found, motion, slack), found, slack)
        slack = wide


@inline
def mover_of(model: Model, rows: int, node: int, shift: Vector, skin: float) -> Mover:
    """The piece in one leaf of a shape's tree."""
    (body, (boxes, _)), (start, stop), (group, lane) = model, unpack(rows), unpack(node)
    parts, nodes, pose, radius = shifted(piece_of(body, start, stop), shift)
    a, b, c = own_part(parts, 0)
    is_point, (low, high) = len(parts) == 1 and a == b == c, read_box(boxes[group, :, lane])
    half = minus(scaled(minus(high, low), 0.5), (radius, radius, 0.0 if is_2d(parts) else radius))
    box = OBB(a, ZERO) if is_point else OBB(scaled(plus(low, high), 0.5), absolute(half))
    return Mover(Piece(parts, nodes, pose, radius + skin), is_point, box)


@kernel
def cast_model(search: Search, sight: Sight, model: Model, shift: Vector, motion: Vector, skin: float) -> tuple:
    """The piece of a shifted shape that is stopped first, and its Stop. The scenery walks down the shape's tree."""
    (body, tree), walk, bounds = model, Walk(search.stack, search.entries, True), _bounds(search)
    first_mover = mover_of(model, 1, 0, shift, skin)
    first = Stop(NEVER, nothing(motion), 0.0)
    half, backward = plus(bounds.half, (skin, skin, skin)), scaled(direction_of(motion), -1.0)
    ray = seen_from(first_mover.piece.pose, body[NODES], bounds.centre, half, backward)
    top = push_entered(tree, 0, walk, 0, slab_test, ray, length(motion), None)
    while first.t != INSIDE:
        until = min(first.t, 1.0)
        top, rows = walk_tree(tree, walk, 0, top, slab_test, ray, until * length(motion), None)
        if rows == DONE:
            break
        mover = mover_of(model, rows, search.stack[top], shift, skin)
        stop = cast_piece(search, sight, top, mover, motion, until, skin)
        if stop.t < first.t:
            first_mover, first = mover, stop
    return first_mover, first


@kernel
def way_out(search: Search, mover: Mover, stop: Stop, motion: Vector) -> tuple[float, Vector, Vector]:
    """The depth of an overlap, its normal and a point in it. Deep in a concave polygon, the depth is infinite."""
    piece, (item, rows, _, _), direction = mover.piece, stop.found, direction_of(motion)
    corner = place(piece.pose, own_part(piece.parts, 0)[0])
    if rows == ENCLOSED:
        return NEVER, direction, corner
    obstacle = obstacle_of(search, item, rows)
    depth, normal, point = contact_of(piece, obstacle, piece.parts[:0])
    if mover.is_point and len(obstacle.parts) == 1 and obstacle.radius == 0:
        # A part has two sides. The way out leads away from its solid, or else back against the motion.
        is_wrong_side = depth >= piece.radius and dot(normal, direction) < 0
        if _is_edge_of_solid(obstacle):
            body = bare_body(search.tables, item, search.scratch)
            is_wrong_side = solid_around(body, moved(corner, normal, -precision_of(stop.slack)), -1) >= 0
        if is_wrong_side:
            depth, normal = 2 * piece.radius - depth, scaled(normal, -1.0)
    return depth, normal, corner if mover.is_point and piece.radius == 0 else point


@kernel
def _contact(a: Piece, b: Piece, normal: Vector, slack: float) -> tuple[Vector, Vector]:
    """The normal of pieces that touch, and a point of a's core that faces b: in 2D, the middle of where they touch."""
    cores = gjk(Difference(a, b), normal, a.parts[:0])
    if cores.gap > MARGIN * slack:  # On a curve, the normal of the true piece is not quite that of the shrunk one.
        normal = unit(cores.normal)
    if not is_2d(a.parts):
        return normal, cores.point
    # Tilting the normal a little each way finds the two ends of a side.
    along, start, end = perpendicular(normal), -NEVER, NEVER
    for piece, outward in ((a, normal), (b, scaled(normal, -1.0))):
        start = max(start, dot(minus(support(piece, moved(outward, along, -PARALLEL)), cores.point), along))
        end = min(end, dot(minus(support(piece, moved(outward, along, PARALLEL)), cores.point), along))
    return normal, moved(cores.point, along, (start + end) / 2)


@spliced
def hit_of(search: Search, mover: Mover, stop: Stop, motion: Vector) -> tuple[float, Vector, Vector]:
    """The time, the normal and the point of a Stop that is no miss."""
    t, (item, rows, _, (_, normal, anchor, _, standoff)), slack = stop
    if t == INSIDE:
        t, (_, normal, point) = 0.0, way_out(search, mover, stop, motion)
    else:
        if mover.is_point and (mover.piece.radius == 0 or taxicab(normal) == 1):
            point = moved(_front(mover, normal), motion, t + standoff / dot(normal, motion) if t else 0.0)
        else:
            landed = shifted(mover.piece, scaled(motion, t))
            normal, point = _contact(landed, obstacle_of(search, item, rows), normal, slack)
        point = moved(point, normal, dot(minus(anchor, point), normal))
    return t, plus(normal, ZERO), point  # Adding 0 turns -0 into 0.


@direct_kernel
def cast_shape(space: tuple, seen: tuple, model: Model, motion: Vector) -> tuple[int, float, Vector, Vector, float]:
    """For Python, which passes the fields of a Search and a Sight: the id, t, normal and point, and the slack."""
    search = Search(*space)
    mover, stop = cast_model(search, Sight(*seen), model, ZERO, motion, 0.0)
    if stop.t == NEVER:
        return MISS, NEVER, ZERO, ZERO, stop.slack
    t, normal, point = hit_of(search, mover, stop, motion)
    return search.labels[stop.found.item, ID], t, normal, point, stop.slack
