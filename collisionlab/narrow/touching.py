"""Which parts touch: those of two shapes, or those of one shape with each other."""

from collections.abc import Callable

import numpy as np

from ..arguments import whole_number
from ..boxes import Ints
from ..broad.core.tasks import MAX_PAIRS
from ..kernels import inline, kernel
from .containment import solid_around
from .hierarchy import HAS_SOLID, ROOT, children, is_leaf, leftmost_leaf, node_box, part_of
from .intersection import bodies, rows_touch
from .node_pairs import (
    NODES,
    PARTS,
    STACK_SIZE,
    Body,
    body_part,
    boxes_apart,
    pop_pair,
    push_pair,
    relative_pose,
    split,
)
from .parts import own_part
from .shapes import END, NUMBER, START, UNPLACED, Polygon, Shape, common_dim

NO_LABELS = np.empty((0, 3), np.int64)


@inline
def _note(found: Ints, hits: int, row_a: int, row_b: int) -> int:
    """Count a pair, and write it if there is room."""
    if 2 * hits < len(found):
        found[2 * hits], found[2 * hits + 1] = row_a, row_b
    return hits + 1


@inline
def _are_neighbours(body: Body, labels: Ints, i: int, j: int) -> bool:
    """Whether two rows share a joint and a corner. Corners go by position, so a mesh may repeat its vertices."""
    joints = labels[j, START], labels[j, END]
    if labels[i, START] not in joints and labels[i, END] not in joints:
        return False
    (a, b, c), other = own_part(body[PARTS], i), own_part(body[PARTS], j)
    return a in other or b in other or c in other


@kernel
def find_touching(a: Body, b: Body, labels: Ints, stack: Ints, found: Ints, most: int) -> int:
    """Count pairs of rows that touch. With `labels`, b is a: each pair comes once, and neighbours are left out."""
    alone = len(labels) > 0
    relative = relative_pose(a, b)
    count_a, count_b = len(a[PARTS]), len(b[PARTS])
    leftmost_a, leftmost_b = leftmost_leaf(count_a), leftmost_leaf(count_b)
    hits = 0
    top = push_pair(stack, 0, ROOT, ROOT)
    while top and hits < most:
        i, j, top = pop_pair(stack, top)
        may_split_i, may_split_j = not is_leaf(i, count_a), not is_leaf(j, count_b)
        if alone and i == j:
            if may_split_i:
                left, right = children(i)
                top = push_pair(stack, top, left, left)
                top = push_pair(stack, top, right, right)
                top = push_pair(stack, top, left, right)
        elif boxes_apart(node_box(a[NODES], i), node_box(b[NODES], j), relative):
            continue
        elif may_split_i or may_split_j:
            top = split(a, b, i, j, may_split_i, may_split_j, relative, stack, top)
        else:
            row_a, row_b = part_of(i, count_a, leftmost_a), part_of(j, count_b, leftmost_b)
            if not (alone and _are_neighbours(a, labels, row_a, row_b)) and rows_touch(a, row_a, b, row_b):
                hits = _note(found, hits, row_a, row_b)
    return hits


@kernel
def _find_enclosed(a: Body, b: Body, found: Ints) -> int:
    """Count pairs of the first row of a solid of `a`, and a row of `b` whose first corner lies in it."""
    hits = 0
    for row in range(len(b[PARTS])):
        corners, _ = body_part(b, row)
        solid = solid_around(a, corners[0], -1)
        while solid >= 0:
            hits = _note(found, hits, solid, row)
            solid = solid_around(a, corners[0], solid)
    return hits


def _too_many(max_pairs: int) -> MemoryError:
    return MemoryError(f"more than max_pairs={max_pairs:,} pairs of parts touch; raise max_pairs (16 bytes a pair)")


def _all_rows(find: Callable[[Ints], int], room: int) -> Ints:
    """The pairs that a kernel notes. If they do not fit, it runs again."""
    found = np.empty(2 * room, np.int64)
    hits = find(found)
    return found[: 2 * hits].reshape(-1, 2) if hits <= room else _all_rows(find, hits)


def _inside_hulls(a: Shape, b: Shape) -> Ints:
    """A row of each Convex of `a`, with each row of `b` that starts inside it."""
    if not a.geometry.nodes[0, HAS_SOLID] or isinstance(a, Polygon):
        return np.empty((0, 2), np.int64)
    numbers = a.labels[:, NUMBER]
    rows = _all_rows(lambda found: _find_enclosed(*bodies(a, b), found), len(b.labels))
    return rows[numbers[rows[:, 0]] == numbers[rows[:, 0] + 1]]  # The edges of a polygon are parts of their own.


def touching_parts(a: Shape, b: Shape | None = None, *, max_pairs: int = MAX_PAIRS) -> Ints:
    """Ascending rows (part of a, part of b) of the triangles, segments, circles and hulls that share a point.

    A part's number is its row in a mesh's `faces`, or its position along a polyline, or along a polygon's outline and
    then its holes. A Circle or a Convex is one part. A Compound numbers on from member to member.

    Alone, a shape is tested against itself: rows i < j, but for segments that follow each other and triangles that
    have a corner in the same place.

    More than `max_pairs` rows raise MemoryError.
    """
    max_pairs = whole_number("max_pairs", max_pairs, 0, 2**63 - 1)
    alone = b is None
    if b is None:
        pose = UNPLACED[common_dim(a)]  # The rounding of a pose must not change how a shape meets itself.
        a = b = a.with_pose(pose)
    one, other = bodies(a, b)
    labels, stack = a.labels if alone else NO_LABELS, np.empty(STACK_SIZE, np.int64)
    room = len(a.labels) + len(b.labels)
    # A hull is one part of many rows, so the search may find each pair of parts many times.
    repeats = int(np.bincount(a.labels[:, NUMBER]).max()) * int(np.bincount(b.labels[:, NUMBER]).max())
    too_many_rows = min(repeats * (max_pairs + alone * room) + 1, 2**63 - 1)

    def find(found: Ints) -> int:
        hits = find_touching(one, other, labels, stack, found, too_many_rows)
        if hits == too_many_rows:
            raise _too_many(max_pairs)
        return hits

    rows = _all_rows(find, room)
    rows = np.concatenate([rows, _inside_hulls(a, b), rows[:0] if alone else _inside_hulls(b, a)[:, ::-1]])
    i, j = a.labels[rows[:, 0], NUMBER], b.labels[rows[:, 1], NUMBER]
    if alone:
        i, j = np.minimum(i, j)[i != j], np.maximum(i, j)[i != j]
    keys = np.unique(i * room + j)
    if len(keys) > max_pairs:
        raise _too_many(max_pairs)
    return np.column_stack(np.divmod(keys, room))
