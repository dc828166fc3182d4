"""A look inside the narrow phase, for pictures and counts: the real descent's log, and the real boxes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..boxes import Floats, Ints
from ..kernels import kernel
from ..kernels.log import Log
from ..points import as_points
from .contact import contact_of, require_convex
from .containment import contains_run
from .convex.gjk import MAX_ROUNDS, ROUND_WIDTH, Difference, Phase, gjk
from .convex.simplex import Corners
from .convex.support import support, whole
from .intersection import Outcome, as_depth, bodies, bodies_touch, descend, rows_touch
from .node_pairs import STACK_SIZE, Body
from .parts import bound_parts, place_points
from .predicates import IN_DOUBT, filtered_side, side_of_line
from .shapes import BOX_CORNERS, Shape
from .vectors import Vector


@dataclass(frozen=True)
class Descent:
    """Every pair of nodes that a descent visited, in order."""

    nodes: Ints  # (k, 2): a node of a, and a node of b
    outcomes: Ints  # (k,): each an Outcome
    hit: bool  # the answer of `intersects`

    @property
    def frontier(self) -> Ints:
        """The pairs of nodes that overlap and were not split: what is left to draw at `max_depth`."""
        return self.nodes[self.outcomes > Outcome.SPLIT]

    @property
    def box_tests(self) -> int:
        return len(self.nodes)

    @property
    def exact_tests(self) -> int:
        return int((self.outcomes >= Outcome.PARTS_APART).sum())


def trace(a: Shape, b: Shape, max_depth: int | None = None, *, stop_at_hit: bool = False) -> Descent:
    """Log the descent of `intersects`. It goes on past the first hit, unless `stop_at_hit`."""
    one, other = bodies(a, b)
    depth, stack = as_depth(max_depth), np.empty(STACK_SIZE, np.int64)
    _, visits = descend(one, other, depth, stop_at_hit, stack, Log(count=0).rows)  # A first run counts the visits.
    log = Log(count=visits)
    descend(one, other, depth, stop_at_hit, stack, log.rows)
    return Descent(log.steps[:, 1:], log.steps[:, 0], bool(bodies_touch(one, other, depth, stack)))


@dataclass(frozen=True)
class Round:
    """One support point that GJK or EPA asked for. All points are in the Minkowski difference a - b of the cores."""

    phase: str  # "GJK" or "EPA"
    corners: Floats  # (k, d): GJK's simplex so far, or the face of EPA's polytope that is nearest the origin
    direction: Floats  # from the simplex toward the origin, or the face's outward normal
    support: Floats


def _round_log(count: int) -> Log:
    return Log(count=count, width=ROUND_WIDTH, dtype=np.float64)


def _logged_rounds(log: Log, dim: int) -> list[Round]:
    rounds = []
    for step in log.steps:
        phase, size = int(step[0]), int(step[1])
        points = step[2:].reshape(-1, 3)[:, :dim]
        rounds.append(Round(Phase(phase).name, corners=points[2 : 2 + size], direction=points[0], support=points[1]))
    return rounds


def convex_rounds(a: Shape, b: Shape) -> list[Round]:
    """Log the search that `contact` makes, for convex shapes that may also be apart."""
    require_convex("convex_rounds", a, b)
    one, other = map(whole, bodies(a, b))
    counting = _round_log(0)
    contact_of(one, other, counting.rows)
    log = _round_log(counting.total)
    contact_of(one, other, log.rows)
    return _logged_rounds(log, a.dim)


@dataclass(frozen=True)
class Search:
    """One run of GJK on two cores."""

    rounds: list[Round]
    simplex: Floats  # (k, d): the corners of the last simplex, in the Minkowski difference
    distance: float  # 0 if the cores meet
    closest: Floats  # (2, d): a point of each core at that distance


def support_point(shape: Shape, direction: ArrayLike) -> Floats:
    """The point of a convex shape's core that lies farthest in a direction."""
    x, y, z = np.append(direction, 0.0)[:3].tolist()
    body, _ = bodies(shape, shape)
    return np.array(support(whole(body), (x, y, z))[: shape.dim])


@kernel
def _run_gjk(a: Body, b: Body, log: Floats) -> tuple[float, Vector, Vector, int, Corners]:
    found = gjk(Difference(whole(a), whole(b)), (1.0, 0.0, 0.0), log)
    distance = found.distance if found.gap > 0 else 0.0
    return distance, found.point, found.normal, found.simplex.size, found.simplex.corners


def gjk_search(a: Shape, b: Shape) -> Search:
    """The first half of the search that `contact` makes, for convex shapes."""
    log = _round_log(MAX_ROUNDS)
    distance, point, normal, size, corners = _run_gjk(*bodies(a, b), log.rows)
    closest = point + np.outer([0, distance], normal)
    return Search(_logged_rounds(log, a.dim), np.array(corners)[:size, : a.dim], distance, closest[:, : a.dim])


def height(shape: Shape) -> int:
    """The level of the deepest leaves. Any larger `max_depth` gives the exact answer."""
    return (len(shape.geometry.parts) - 1).bit_length()


def level(shape: Shape, depth: int) -> Ints:
    """The nodes whose boxes stand in for the shape at `max_depth=depth`: that level, and leaves above it."""
    count, first = len(shape.geometry.parts), 1 << min(as_depth(depth), height(shape))
    return np.arange(min(first, count), 2 * min(first, count), dtype=np.int64)


def node_corners(shape: Shape, nodes: ArrayLike) -> Floats:
    """The OBBs of nodes, turned and shifted with the shape: (k, 4, 2) round the outline, or (k, 8, 3).

    In 3D, an edge joins two corners whose numbers differ in one bit.
    """
    boxes = shape.geometry.nodes[np.asarray(nodes, np.int64)]
    return place_points(boxes[..., BOX_CORNERS[shape.dim]], shape.pose)


@kernel
def _bound_each(parts: Floats, pose: Floats, boxes: Floats) -> None:
    for row in range(len(parts)):
        bound_parts(parts[row : row + 1], pose, boxes[row])


def part_boxes(shape: Shape) -> Floats:
    """The AABB of each placed part, for a broad phase over the parts of two shapes."""
    boxes = np.empty((len(shape.geometry.parts), 2 * shape.dim))
    _bound_each(shape.geometry.parts, shape.pose, boxes)
    return boxes


@kernel
def _test_rows(a: Body, b: Body, pairs: Ints, touching: NDArray[np.bool_]) -> None:
    for k in range(len(pairs)):
        touching[k] = rows_touch(a, pairs[k, 0], b, pairs[k, 1])


def exact_tests(a: Shape, b: Shape, pairs: Ints) -> NDArray[np.bool_]:
    """The exact test for each row of `pairs`: a part of `a`, and a part of `b`."""
    touching = np.empty(len(pairs), np.bool_)
    _test_rows(*bodies(a, b), pairs, touching)
    return touching


@kernel
def _orient_each(rows: Floats, sides: Ints, in_doubt: NDArray[np.bool_]) -> None:
    for k in range(len(rows)):
        row = rows[k]
        a, b, c = (row[0], row[1], 0.0), (row[2], row[3], 0.0), (row[4], row[5], 0.0)
        sides[k], in_doubt[k] = side_of_line(a, b, c), filtered_side(a, b, c) == IN_DOUBT


def orientations(a: ArrayLike, b: ArrayLike, c: ArrayLike) -> tuple[Ints, NDArray[np.bool_]]:
    """`side_of_line` for 2D points, each one or many; and whether it took exact arithmetic."""
    rows = np.hstack(np.broadcast_arrays(as_points("a", a, (2,)), as_points("b", b, (2,)), as_points("c", c, (2,))))
    sides, in_doubt = np.empty(len(rows), np.int64), np.empty(len(rows), np.bool_)
    _orient_each(np.ascontiguousarray(rows), sides, in_doubt)
    return sides, in_doubt


def nested(a: Shape, b: Shape) -> bool:
    """For shapes none of whose parts touch: whether they collide because one lies inside the other."""
    one, other = bodies(a, b)
    return bool(contains_run(one, other) or contains_run(other, one))
