"""Whether its earliest touches stop a ray, at which object, and with which normal.

The rules are those of shape_cast.py. These kernels know the usual cases, which on a tile map include corners, seams
and slides. For any other they answer DOUBT, and `cast` decides.
"""

import math

from ...boxes import Floats
from ...kernels import inline, kernel
from ..containment import solid_around
from ..pool import body_of
from ..tolerances import CORNER_INTRUSION, INWARD_TILT, PARALLEL, PROBE_OFFSET, SHORTEST_PROBE
from ..vectors import Vector, cross, dot, minus, plus, scaled, taxicab, unit
from .ray_touches import (
    ALL_SIDES,
    ALONG,
    CORNERS,
    FACE,
    INSIDE,
    IS_SOLID,
    ITEM,
    KIND,
    LEFT,
    NORMAL,
    PLACE,
    RIGHT,
    ROUND,
    ROW,
    SIDES,
    SLACK,
    STARTS_NEAR,
    UNSURE,
    UNTIL,
    ZERO,
    Ray,
    left_of,
    vector_at,
)
from .ray_walk import Walk

MISS, DOUBT, PASS = -1, -2, -3  # in place of the object that is hit


@kernel
def _lowest(touches: Floats, sides: int) -> int:
    """The lowest object whose own parts lie on all these sides of the ray, or MISS."""
    lowest = MISS
    for item in touches[:, ITEM]:
        own = 0
        for touch in touches:
            own |= int(touch[SIDES]) if touch[ITEM] == item else 0
        if own & sides == sides and (lowest == MISS or item < lowest):
            lowest = int(item)
    return lowest


@kernel
def _holder(walk: Walk, touches: Floats, ray: Ray, way: Vector, side: Vector) -> int:
    """The lowest of the touched objects that holds a point a little along `way`, and less to one side; or MISS."""
    slack, size = touches[0, SLACK], math.inf
    for touch in touches:
        size = min(size, taxicab(minus(vector_at(touch, CORNERS + 3), vector_at(touch, CORNERS))))
    step = math.sqrt(slack * max(size, SHORTEST_PROBE * slack))  # far above rounding, far below size
    point = plus(scaled(ray.direction, touches[0, PLACE]), plus(scaled(way, step), scaled(side, PROBE_OFFSET * slack)))
    lowest = tried = MISS
    for touch in touches:
        item = int(touch[ITEM])
        if touch[IS_SOLID] and item != tried and (lowest == MISS or item < lowest):
            tried = item
            body = body_of(walk.tables, item, walk.parts, walk.nodes)
            lowest = item if solid_around(body, plus(ray.origin, point), -1) >= 0 else lowest
    return lowest


@kernel
def _is_blocked(walk: Walk, touches: Floats, ray: Ray, way: Vector) -> bool:
    left = left_of(way)
    return _holder(walk, touches, ray, way, left) >= 0 and _holder(walk, touches, ray, way, scaled(left, -1.0)) >= 0


@kernel
def _intrusion(touches: Floats, ray: Ray, normal: Vector) -> float:
    """How far the touched parts reach to the ray's side of a plane through the touch, as a share of their size."""
    point, deepest, size = scaled(ray.direction, touches[0, PLACE]), 0.0, 0.0
    for touch in touches:
        for column in range(CORNERS, CORNERS + 9, 3):
            arm = minus(vector_at(touch, column), point)
            deepest, size = max(deepest, -dot(arm, normal)), max(size, taxicab(arm))
    return deepest / size


@inline
def _slides_on(walk: Walk, touches: Floats, ray: Ray, normal: Vector) -> bool:
    """Whether there is a real surface across this normal, along which the ray could go on."""
    for sign in (1.0, -1.0):
        way = scaled(left_of(normal), sign)
        if dot(way, ray.direction) > -PARALLEL and not _is_blocked(walk, touches, ray, way):  # noqa: SIM102
            if _is_blocked(walk, touches, ray, unit(plus(way, scaled(normal, INWARD_TILT)))):
                return True
    return False


@kernel
def _corner_normal(walk: Walk, touches: Floats, ray: Ray) -> Vector:
    """Where 2D segments meet, one may be hidden in a seam.

    The best normal is one to slide along, then that of a face, then one that separates, and then the most head-on.
    """
    best, at_corner = ray.direction, _summary(touches)[0] != 1 << FACE
    best_rank = (False, False, -max(_intrusion(touches, ray, best), PARALLEL), 0.0, 0.0)
    for touch in touches:
        normal = vector_at(touch, NORMAL)
        if touch[SIDES]:
            intrusion = _intrusion(touches, ray, normal)
            slides = at_corner and _slides_on(walk, touches, ray, normal)
            fit = 0.0 if intrusion <= CORNER_INTRUSION or slides or touch[KIND] == FACE else -intrusion
            head_on = float(round(dot(normal, ray.direction) / PARALLEL))
            rank = (slides, touch[KIND] == FACE, fit, head_on, touch[ROW])
            if rank > best_rank:
                best, best_rank = normal, rank
    return best


@kernel
def _edge_normal(touches: Floats, ray: Ray, is_graze: bool) -> Vector:
    """Where triangles meet. ZERO is doubt.

    For a surface it is the most head-on of their normals. For solids it is that of the plane which separates them
    from the ray, if there is just one: at a seam in a wall, or where the ray grazes an edge.
    """
    best, ahead, is_surface = ZERO, ray.direction, not touches[0, IS_SOLID] and not is_graze
    for touch in touches:
        if touch[IS_SOLID] != touches[0, IS_SOLID] or touch[KIND] == FACE:
            return ZERO
        for k in range(1 if is_surface else 6):
            corner, following = CORNERS + 3 * (k % 3), CORNERS + 3 * ((k + 1) % 3)
            edge = unit(minus(vector_at(touch, following), vector_at(touch, corner)))
            if is_graze:
                normal = scaled(unit(cross(ahead, edge)), 1.0 - 2 * (k % 2))
            elif k < 3 and not is_surface:
                normal = unit(cross(cross(edge, ahead), edge))
            else:
                normal = ahead if k == 3 else vector_at(touch, NORMAL)
            if normal != ZERO and (touch[SIDES] if is_surface else _intrusion(touches, ray, normal) <= PARALLEL):
                if not is_surface and best != ZERO and taxicab(minus(normal, best)) > PARALLEL:
                    return ZERO
                best = normal if best == ZERO or dot(normal, ahead) > dot(best, ahead) + PARALLEL else best
    return best


@kernel
def _summary(touches: Floats) -> tuple[int, int, float, Vector]:
    """One bit for each kind of touch, the sides with parts, the end of a slide along them, and their one normal."""
    kinds, sides, until, normal, alike = 0, 0, 0.0, ZERO, True
    for touch in touches:
        kinds, sides = kinds | 1 << int(touch[KIND]), sides | int(touch[SIDES])
        if touch[KIND] == ALONG:
            until = max(until, touch[UNTIL] if touch[UNTIL] > touch[PLACE] + touch[SLACK] else 0.0)
        else:
            normal = vector_at(touch, NORMAL) if normal == ZERO else normal
            alike &= taxicab(minus(normal, vector_at(touch, NORMAL))) <= PARALLEL
    return kinds, sides, until, normal if alike else ZERO


@inline
def _only(touches: Floats, item: int) -> int:
    """Move one object's touches to the front, and count them."""
    count = 0
    for touch in touches:
        if touch[ITEM] == item:
            for column in range(len(touch)):
                touches[count, column] = touch[column]
            count += 1
    return count


@kernel
def judge_start(walk: Walk, touches: Floats, ray: Ray, in_2d: bool) -> tuple[int, Vector, int, float]:
    """For touches at the origin: the object and the normal. If it slides, also the free side and the slide's end."""
    kinds, _, until, normal = _summary(touches)
    lowest, ahead, left = _lowest(touches, 0), ray.direction, left_of(ray.direction)
    for touch in touches:
        if touch[KIND] == INSIDE and touch[ITEM] == lowest:
            return lowest, ZERO, 0, 0.0
    if ray.length == 0 and len(touches) == 1 and kinds < 1 << INSIDE:
        return MISS, ZERO, 0, 0.0
    if kinds == 1 << ROUND and normal != ZERO and ray.length > 0:
        return lowest, normal, 0, 0.0
    if kinds >= 1 << ROUND or ray.length == 0 or (until > 0 and not in_2d):
        return DOUBT, ZERO, 0, 0.0
    on_left, on_right = _holder(walk, touches, ray, ahead, left), _holder(walk, touches, ray, ahead, scaled(left, -1.0))
    if on_left == on_right == MISS:  # it leaves
        return DOUBT if until else PASS, ZERO, 0, 0.0
    if min(on_left, on_right) == MISS:  # it slides
        return PASS if until else DOUBT, ZERO, LEFT if on_left == MISS else RIGHT, until
    if on_left != on_right:  # it runs down a seam
        return lowest if until and _lowest(touches, ALL_SIDES) == MISS else DOUBT, ahead, 0, 0.0
    behind = _holder(walk, touches, ray, scaled(ahead, -1.0), ZERO)
    if behind == on_left or not (in_2d or normal != ZERO):
        return DOUBT, ZERO, 0, 0.0
    if behind >= 0 and _is_blocked(walk, touches, ray, left) and _is_blocked(walk, touches, ray, scaled(left, -1.0)):
        touches = touches[: _only(touches, on_left)]  # buried among several objects, it hits the one that it enters
    return on_left, normal if normal != ZERO else _corner_normal(walk, touches, ray), 0, 0.0


@kernel
def judge_later(walk: Walk, touches: Floats, ray: Ray, in_2d: bool, free_side: int) -> tuple[int, Vector, float]:
    """For later touches: the object, the normal, and how far a slide goes on. Only a slide has a `free_side`."""
    kinds, sides, until, normal = _summary(touches)
    if kinds >= 1 << UNSURE or (kinds >= 1 << ROUND and normal == ZERO):
        return DOUBT, ZERO, 0.0
    starts_near = walk.touches[0, STARTS_NEAR] > 0  # then `cast` prefers an object that the ray goes into
    lowest, several, loose = _lowest(touches, 0), False, False
    for touch in touches:
        several, loose = several or touch[ITEM] != lowest, loose or not touch[IS_SOLID]
    if starts_near and several and loose:
        return DOUBT, ZERO, 0.0
    if free_side and not sides & free_side:
        return PASS, ZERO, until
    if free_side:  # a wall ends the slide
        wall = _lowest(touches, ALL_SIDES) if _lowest(touches, ALL_SIDES) >= 0 else _lowest(touches, free_side)
        is_plain = dot(normal, ray.direction) > 1 - PARALLEL and (sides == ALL_SIDES or until > 0)
        return wall if is_plain else DOUBT, normal, 0.0
    if sides != ALL_SIDES and not in_2d:  # a graze
        normal = _edge_normal(touches, ray, sides != ALL_SIDES)
        return DOUBT if normal == ZERO or loose else lowest, normal, 0.0
    if sides != ALL_SIDES:  # a graze
        toward = scaled(left_of(ray.direction), 1.0 if sides == LEFT else -1.0)
        return lowest if sides else DOUBT, toward, 0.0
    if normal == ZERO:
        normal = _corner_normal(walk, touches, ray) if in_2d else _edge_normal(touches, ray, sides != ALL_SIDES)
    entered = _lowest(touches, ALL_SIDES) if starts_near else MISS
    return DOUBT if normal == ZERO else entered if entered >= 0 else lowest, normal, 0.0
