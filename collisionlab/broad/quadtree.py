"""A quadtree (an octree in 3D, a binary tree in 1D) that lives from frame to frame: its search, and its root.

`quadtree_nodes.py` has the insertion and the split. A box that ends on a split line fits the child and still
touches the sibling, so a search visits every node that it touches.

Objects live in inner nodes as well as in leaves. Those of one node form two linked lists, one of active objects and
one of passive ones. `nodes.head[node, ACTIVE]` is the first of a list, `links.next[j]` follows j, and NONE ends it.
"""

from typing import Any

import numpy as np

from ..arguments import positive, switch, whole_number
from ..boxes import Floats, Ints, bounds, corners
from ..interrupts import uninterruptible
from ..kernels import direct_kernel, inline
from ..kernels.log import record
from ..kernels.stack import pop, push_if
from .aabb import AABB, aabb, contains, overlaps
from .core.common import ACTIVE, INACTIVE, NONE, PASSIVE, ROOT, grown
from .core.filters import States
from .core.index import Index
from .core.steps import Step
from .core.structure import Layout, TreeLayout
from .core.tasks import over_rows
from .core.workspace import BOX_TESTS, NODE_VISITS, REBUILDS, Task, Workspace, test_pair, too_many
from .quadtree_nodes import Links, Nodes, Settings, child_count, insert, is_leaf

DEEPEST = 64  # A float64 cannot be halved usefully much more often.


@inline
def test_list(i: int, box: AABB, j: int, links: Links, boxes: Floats, work: Workspace) -> int:
    """Test box i against a linked list from object j on. Returns the number of tests."""
    tests = 0
    while j != NONE:
        test_pair(work, i, box, j, boxes, j)
        tests += 1
        j = links.next[j]
    return tests


@inline
def first_active_to_test(i: int, node: int, nodes: Nodes, links: Links) -> int:
    """Where active object i starts in a node's list of active objects.

    Two active objects that touch would each find the other, because each touches the node that holds the other.
    So each tests only those that come after it: later in its own list, or in a node with a higher number. Children
    have higher numbers than their parents, so an object in a parent tests those below it, and they do not test it.
    """
    own_node = links.node[i]
    if node < own_node:
        return NONE  # This skips the whole list.
    if node == own_node:
        return links.next[i]
    return nodes.head[node, ACTIVE]


@direct_kernel
def search(query_ids: Ints, queries: Floats, nodes: Nodes, links: Links, boxes: Floats, work: Workspace) -> None:
    """Take each box from the root into every node that it touches, and test it against the objects there.

    The box of query i is row i of `queries`, and the box of object j is row j of `boxes`. To find all pairs, the
    queries are the tree's own active objects. That is called a self-join. Passive objects never search, so two of
    them never meet.
    """
    stack = work.stack  # It holds the nodes that the box touches and has not entered yet.
    for i in query_ids:
        box = aabb(queries, i)
        tests = visits = 0
        # `top` is the number of nodes on the stack. `push_if` adds one only if its last argument is true.
        top = push_if(stack, 0, ROOT, overlaps(box, aabb(nodes.bounds, ROOT)))
        while top:
            top, node = pop(stack, top)
            record(work.log, Step.VISIT, (i, node))
            visits += 1

            # Each node has a linked list of its active objects, and one of its passive objects.
            first_active, first_passive = nodes.head[node, ACTIVE], nodes.head[node, PASSIVE]
            if work.filters.self_join:  # Skip the active objects that will find this one themselves.
                first_active = first_active_to_test(i, node, nodes, links)
            tests += test_list(i, box, first_active, links, boxes, work)
            tests += test_list(i, box, first_passive, links, boxes, work)

            # Go on into each child that the box touches. The children of a node have consecutive numbers.
            if not is_leaf(nodes, node):
                first_child = nodes.first_child[node]
                for child in range(first_child, first_child + child_count(nodes)):
                    top = push_if(stack, top, child, overlaps(box, aabb(nodes.bounds, child)))
        work.counters[BOX_TESTS] += tests
        work.counters[NODE_VISITS] += visits
        if too_many(work):
            return  # The pairs exceed the caller's limit.


@direct_kernel
def _all_fit(ids: Ints, boxes: Floats, activity: States, node_bounds: Floats) -> bool:
    """Whether the root holds all these objects, apart from those that take no part."""
    fit = True
    for i in ids:
        fit &= activity[i] >= INACTIVE or contains(aabb(node_bounds, ROOT), aabb(boxes, i))
    return fit


def _tile_corner(boxes: Floats, tile: Floats) -> Floats:
    """A corner of the tile grid: where most tile-sized boxes put it, since a map's layers may be offset."""
    low, high = corners(boxes)
    offsets, counts = np.unique(low[(high - low == tile).all(axis=1)] % tile, axis=0, return_counts=True)
    return offsets[np.argmax(counts)] if len(counts) and counts.max() > 1 else np.zeros_like(tile)


class Quadtree(Index):
    """A quadtree that keeps its nodes until `compact` is called.

    capacity: a leaf with more objects than this splits.
    max_depth: how often the root may be halved.
    tile_size: one number, or one per axis. Split lines then fall between tiles, so no tile straddles.
    loose: nodes reach half a cell beyond their cell, so that small objects never straddle.
    """

    name = "quadtree"
    remembers_nodes = True  # Whether a moved object starts from its old node.

    def _configure(self, capacity: int = 25, max_depth: int = 10, tile_size: Any = None, loose: bool = False) -> None:
        capacity, dim = whole_number("capacity", capacity, 1, 2**62), self._store.dim
        self._max_depth = whole_number("max_depth", max_depth, 0, DEEPEST)
        self._settings = Settings(capacity, self._max_depth, 0.5 * switch("loose", loose), self.remembers_nodes)
        self._tile: Floats | None = None
        if tile_size is not None:
            sizes = tile_size if np.ndim(tile_size) else [tile_size] * dim
            if len(sizes) != dim:
                raise ValueError(f"tile_size must be one number or {dim}, not {tile_size!r}")
            self._tile = np.array([positive("tile_size", size) for size in sizes])

    def _root_around(self, ids: Ints, padding: float) -> tuple[Floats, int]:
        """A cell that holds the objects, and the depth at which its parts must stop splitting."""
        store = self._store
        extent = bounds(store.boxes[ids]) if len(ids) else np.zeros(2 * store.dim)
        low, high = corners(extent)
        pad = padding * (high - low).max()
        low, high = low - pad, high + pad
        if self._tile is None:
            return np.concatenate([low, np.maximum(low + (high - low).max(), high)]), self._max_depth
        corner = _tile_corner(store.given[ids], self._tile)
        low = np.minimum(low - (low - corner) % self._tile, low)
        side, halvings = self._tile, 0
        while (low + side < high).any():
            side, halvings = 2 * side, halvings + 1
        return np.concatenate([low, low + side]), min(halvings, self._max_depth)

    def _build(self, padding: float = 0.0) -> None:
        ids = self._store.taking_part()
        root, max_depth = self._root_around(ids, padding)
        self._settings = self._settings._replace(max_depth=max_depth)
        parent, first_child, depth, population = (np.array([value]) for value in (NONE, NONE, 0, 0))
        self._nodes = Nodes(
            root[None], root[None].copy(), parent, first_child, depth, population, np.full((1, 2), NONE)
        )
        self._links = Links(*np.full((3, len(self._store.boxes)), NONE))
        self._used = 1
        self._work.counters[REBUILDS] += 1
        self._insert(ids)

    def _insert(self, ids: Ints) -> None:
        store = self._store
        while True:
            done, self._used = insert(
                ids, self._used, self._nodes, self._links, self._settings, store.boxes, store.activity, self._work
            )
            if done == len(ids):
                return
            ids = ids[done:]
            room = 2 * self._used + child_count(self._nodes) * self._max_depth
            self._nodes = Nodes(*(grown(column, room) for column in self._nodes))

    def _update(self, changed: Ints, only_movers: bool) -> None:
        if not _all_fit(changed, self._store.boxes, self._store.activity, self._nodes.bounds):
            # This is twice the room that is needed, so that a runaway object forces few rebuilds.
            self._build(padding=0.5)
            return
        if len(self._links.node) < len(self._store.boxes):
            self._links = Links(*(grown(column, len(self._store.boxes), NONE) for column in self._links))
        self._insert(changed)

    def _find(self) -> list[Task]:
        """The self-join: each active object is a query."""
        return self._probe(self._store.active, self._store.boxes)

    def _probe(self, rows: Ints, queries: Floats) -> list[Task]:
        return over_rows(search, rows, queries, self._nodes, self._links, self._store.boxes)

    def _layouts(self) -> list[Layout]:
        nodes = Nodes._make(column[: self._used] for column in self._nodes)
        ids = self._store.taking_part()
        return [TreeLayout(ids, nodes.cell, nodes.bounds, nodes.parent, ROOT, self._links.node[ids])]

    def straddlers(self) -> Ints:
        """The ids of the objects that stay in a parent because they fit none of its children."""
        with self._lock:
            self.update()
            node = self._links.node
            return np.flatnonzero((node != NONE) & (self._nodes.first_child[node] != NONE))

    @uninterruptible
    def compact(self) -> None:
        """Merge children that are all empty into their parent, and shrink a root that runaways left far too big."""
        with self._lock:
            self._catch_up()
            dim, self._built = self._store.dim, False
            root, needed = self._nodes.cell[ROOT], self._root_around(self._store.taking_part(), 0.0)[0]
            if (root[dim:] - root[:dim] > 8 * (needed[dim:] - needed[:dim])).any():
                self._build()
            else:
                self._drop_empty_nodes()
            self._built = True

    def _drop_empty_nodes(self) -> None:
        nodes = Nodes._make(column[: self._used] for column in self._nodes)
        holds_something, needs_children = nodes.population > 0, np.zeros(self._used, bool)
        for depth in range(nodes.depth.max(), 0, -1):
            parents = nodes.parent[holds_something & (nodes.depth == depth)]
            holds_something[parents] = needs_children[parents] = True
        nodes.first_child[~needs_children] = NONE
        kept = needs_children[nodes.parent] | (nodes.depth == 0)
        renumbered = np.append(np.cumsum(kept) - 1, NONE)  # The extra item makes NONE, as an index, stay NONE.
        for column in (nodes.parent, nodes.first_child, self._links.node):
            column[:] = renumbered[column]
        self._nodes, self._used = Nodes._make(column[kept] for column in nodes), int(kept.sum())
