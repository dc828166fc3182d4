"""The first hit of two turning 2D shapes. It takes the walk of every cast, with another test for a node.

Each part of one shape walks down the tree of the other. In place of the slab test, a disc around the part is advanced
until it is near the node. So a part that swings close to the other shape slows down no other part.
"""

import math
from typing import NamedTuple

from ...boxes import Floats, Ints
from ...kernels import inline, kernel
from ...kernels.stack import unpack
from ..linear.cast import Model
from ..node_pairs import PARTS, POSE, Body
from ..parts import RADIUS, SOLID, Pose, place, placed_part, read_pose
from ..rays.lanes import LANES, Lanes, row_of
from ..rays.ray_walk import DONE, Walk, push_entered, walk_tree
from ..tolerances import MARGIN
from ..vectors import X, Y
from .advancement import Approach, Move, advance, approach, inset, locate, to_edge, turn
from .lasting_contact import round_block, sharp_block

# The time, the normal from a to b, the point, the velocity of a there as seen from b, and whether it is a hit of sharp
# corner on sharp corner, where two parts alone do not settle the normal. Python cannot be given a named tuple.
TurningHit = tuple[float, complex, complex, complex, bool]


class Limits(NamedTuple):
    precision: float  # the gap at which a hit is reported
    slack: float  # the gap or the overlap that counts as touching
    lasting: bool  # whether a touch is a hit only if it goes on into a penetration
    scale: float  # what the poses multiply all lengths by, and so the radii must be multiplied by


class Part(NamedTuple):
    """A placed part of a shape, and how it moves."""

    start: complex
    end: complex
    radius: float
    is_loose: bool  # whether it bounds no solid
    body: Body
    move: Move


class Swing(NamedTuple):
    """What stands in for the ray: a disc that moves, and the shape whose tree it walks."""

    centre: complex
    radius: float
    move: Move
    pose: Pose
    tree_move: Move
    rounds: Floats
    times: Floats  # room for the answers about one group of nodes


@inline
def _capsule(walls: Floats, box: int, pose: Pose) -> tuple[complex, complex, float]:
    """Around a node's box: the centre, half the axis and the radius. It is as thin as a floor or a bat is."""
    wide, high = (walls[2, box] - walls[0, box]) / 2, (walls[3, box] - walls[1, box]) / 2
    centre = place(pose, (walls[0, box] + wide, walls[1, box] + high, 0.0))
    x_axis = complex(pose.rotation[X][X], pose.rotation[Y][X])
    return complex(centre[X], centre[Y]), x_axis * (wide if wide > high else 1j * high), abs(x_axis) * min(wide, high)


@inline
def _when_near(swing: Swing, walls: Floats, until: float) -> tuple[Lanes, Lanes]:
    """From when on a disc may touch each node. Closing the last quarter of their radii would only take short steps."""
    for box in range(LANES):
        swing.times[0, box], swing.times[1, box] = math.inf, until
        if walls[X, box] < math.inf:
            centre, axis, radius = _capsule(walls, box, swing.pose)
            radii = swing.radius + radius
            pair = approach(swing.centre, swing.move, centre - axis, centre + axis, swing.tree_move, radii)
            swing.times[0, box] = advance(pair, 0.0, until, radii / 4, swing.rounds)
    return row_of(swing.times, 0), row_of(swing.times, 1)


@inline
def _part(body: Body, rows: int, move: Move, scale: float) -> Part:
    row, _ = unpack(rows)
    (start, end, _), part = placed_part(body[PARTS], row, read_pose(body[POSE])), body[PARTS][row]
    return Part(complex(start[X], start[Y]), complex(end[X], end[Y]), scale * part[RADIUS], part[SOLID] < 0, body, move)


@inline
def _hit(pair: Approach, t: float, normal: complex, edge: Part, sign: float, near: float) -> TurningHit:
    """Back from the view of the edge. `sign` is 1 if the edge belongs to b."""
    vertex, velocity = locate(pair, t)
    toward, turned = to_edge(pair, vertex), turn(edge.move.spin * t)
    point = vertex + toward * (1 - edge.radius / abs(toward) if abs(toward) > edge.radius else 0.0)
    normal = normal if normal != 0 else toward if toward != 0 else velocity
    point = edge.move.pivot + t * edge.move.motion + point * turned
    on_corners = pair.radius <= near and inset(pair, vertex) <= near
    return t, sign * normal * turned, point, sign * velocity * turned, on_corners


@kernel
def _hit_of_parts(a: Part, b: Part, t: float, first: TurningHit, limits: Limits, log: Floats) -> TurningHit:
    """The earlier of `first` and what the ends of two parts do to the other part."""
    precision, slack, lasting, _ = limits
    radius, near = a.radius + b.radius, MARGIN / 2 * slack
    for end in range(1) if a.start == a.end else range(2, 3) if b.start == b.end else range(4):
        own, edge = (a, b) if end < 2 else (b, a)
        vertex, other_end = (own.end, own.start) if end % 2 else (own.start, own.end)
        pair, normal, until = (
            approach(vertex, own.move, edge.start, edge.end, edge.move, radius),
            0j,
            min(first[0], 1.0),
        )
        if not lasting:
            when = advance(pair, t, until, precision, log)
        elif radius > near:
            when = round_block(pair, t, until, slack, precision, log)
        else:
            twin = approach(other_end, own.move, edge.start, edge.end, edge.move, radius)
            when, normal = sharp_block(
                pair, twin, edge.body, edge.move.pivot, edge.is_loose, t, until, slack, precision, log
            )
        if when <= 1 and when < first[0]:
            first = _hit(pair, when, normal, edge, 1.0 if end < 2 else -1.0, near)
    return first


@kernel
def first_turning_hit(
    a: Model, move_a: Move, b: Model, move_b: Move, limits: Limits, stack: Ints, times: Floats, room: tuple
) -> TurningHit:
    """Its time is infinite if there is none. The rounds of nodes and those of parts go to two logs."""
    (body_a, tree_a), (body_b, tree_b), walk, (answers, node_log, log) = a, b, Walk(stack, times, True), room
    pose_a, pose_b, margin = read_pose(body_a[POSE]), read_pose(body_b[POSE]), MARGIN * limits.slack
    first = math.inf, 0j, 0j, 0j, False
    # A disc around all of b finds the parts of a that can come near it, the earliest first.
    centre, axis, radius = _capsule(tree_b[0][0], 0, pose_b)
    whole = Swing(centre, abs(axis) + radius + margin, move_b, pose_a, move_a, node_log, answers)
    bottom = push_entered(tree_a, 0, walk, 0, _when_near, whole, 1.0, None)
    while first[0] > 0:
        bottom, rows = walk_tree(tree_a, walk, 0, bottom, _when_near, whole, min(first[0], 1.0), None)
        if rows == DONE:
            break
        own = _part(body_a, rows, move_a, limits.scale)
        radius = abs(own.end - own.start) / 2 + own.radius + margin
        swing = Swing((own.start + own.end) / 2, radius, move_a, pose_b, move_b, node_log, answers)
        top = push_entered(tree_b, 0, walk, bottom, _when_near, swing, min(first[0], 1.0), None)
        while True:
            top, rows = walk_tree(tree_b, walk, bottom, top, _when_near, swing, min(first[0], 1.0), None)
            if rows == DONE:
                break
            # Two single parts are advanced from the start, so that their log tells the whole story.
            t = times[top] if len(body_a[PARTS]) + len(body_b[PARTS]) > 2 else 0.0
            first = _hit_of_parts(own, _part(body_b, rows, move_b, limits.scale), t, first, limits, log)
    return first
