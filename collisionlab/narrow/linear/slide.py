"""The character mover of game engines: move as far as possible, slide along what is in the way, and keep a skin.

The skin makes every shape round, and half of it may give way. So an edge that stands out by less is never touched,
and a position that is rounded afterwards is still outside.
"""

from ...boxes import Floats, Ints
from ...kernels import direct_kernel, inline
from ..convex.simplex import ZERO
from ..hierarchy import ROOT, node_box
from ..node_pairs import NODES
from ..tolerances import MARGIN
from ..vectors import Vector, cross, dot, length, moved, plus, scaled, unit
from .cast import Model, cast_model, way_out
from .search import ID, Search, Sight
from .touch import INSIDE, NEVER, precision_of

MOST_CASTS = 64  # Each bend in a hollow slope takes one. What is left of the motion after that is given up.
_MOST_PUSHES = 16


@inline
def _along(wanted: Vector, normal: Vector, earlier: Vector, earliest: Vector, slack: float) -> Vector:
    """What three surfaces that are touched at once leave of a motion: along the latest, along a crease, or nothing."""
    step = moved(wanted, normal, -max(dot(wanted, normal), 0.0))
    for one, other in ((earlier, earliest), (earliest, earlier)):
        if dot(step, one) > slack:
            crease = unit(cross(normal, one))
            step = scaled(crease, dot(wanted, crease))
            return step if dot(step, other) <= slack else ZERO
    return step


@direct_kernel
def slide_shape(
    space: tuple, seen: tuple, model: Model, motion: Vector, skin: float, ids: Ints, normals: Floats
) -> tuple[bool, Vector, int]:
    """Whether the shape could be freed, the displacement, and how many contacts were written to `ids` and `normals`."""
    search, sight = Search(*space), Sight(*seen)
    shallow = max(node_box(model[0][NODES], ROOT).half) + 2 * skin
    made, wanted, step = ZERO, motion, motion
    earlier = earliest = ZERO  # These are the normals of the surfaces that it has met at its present position.
    count = pushes = 0
    for _ in range(MOST_CASTS):
        mover, stop = cast_model(search, sight, model, made, step, skin)
        if stop.t == NEVER:
            return True, plus(made, step), count
        depth, normal = 0.0, stop.found.touch.normal
        if stop.t == INSIDE:
            depth, normal, _ = way_out(search, mover, stop, step)
        ids[count] = search.labels[stop.found.item, ID]
        normals[count, 0], normals[count, 1], normals[count, 2] = plus(normal, ZERO)

        if stop.t == INSIDE:
            pushes += 1
            if depth > shallow or pushes > _MOST_PUSHES:
                return False, ZERO, count + 1
            # A push may lead sideways out of one tile of a floor, so it does not count as a contact. The shape still
            # aims for the same position. That takes back what was not needed, and meets the real surface.
            made = moved(made, normal, -depth)
            wanted = step = moved(wanted, normal, depth)
            continue
        count += 1
        if stop.t * length(step) > stop.slack:
            earlier = earliest = ZERO
        made, wanted = moved(made, step, stop.t), scaled(wanted, 1 - stop.t)
        step = _along(wanted, normal, earlier, earliest, stop.slack / MARGIN)
        earlier, earliest = normal, earlier
        if length(step) <= precision_of(stop.slack):
            break
    return True, made, count
