"""A quadtree (an octree in 3D, a binary tree in 1D) that lives from frame to frame.

A leaf splits when it holds more than `capacity` objects. An object lives in the deepest node that holds all of
it, so one that straddles a split line stays in the parent. A box that ends on a split line fits the child and
still touches the sibling, so a search visits every node that it touches.
"""

from typing import Any, NamedTuple

import numpy as np

from ..arguments import positive, switch, whole_number
from ..boxes import Floats, Ints, bounds, corners
from ..jit import direct_kernel, inline, kernel
from .base import Index
from .common import (
    ACTIVE,
    BOX_TESTS,
    INACTIVE,
    NODE_VISITS,
    NONE,
    PASSIVE,
    REBUILDS,
    SPLITS,
    Found,
    Objects,
    grown,
    load,
    report,
    too_many,
    touches,
)
from .log import Step, record

ROOT = 0
DEEPEST = 64  # a float64 cannot be halved usefully much more often


class Nodes(NamedTuple):
    """One row a node. The 2**d children of a node are neighbours, and come after it."""

    cell: Floats  # the node's share of space
    reach: Floats  # what its objects must fit in: the cell, or more in a loose tree
    parent: Ints
    first_child: Ints
    depth: Ints
    population: Ints  # objects in the node itself
    head: Ints  # (nodes, 2): where its lists of active and of passive objects start


class Links(NamedTuple):
    """One row an object."""

    node: Ints
    next: Ints
    previous: Ints


class Rules(NamedTuple):
    capacity: int
    max_depth: int
    slack: float  # how far a node reaches beyond its cell, in sides of the cell
    remember_nodes: bool  # start a moved object from its old node, not from the root


@inline
def _fits(boxes: Floats, i: int, reach: Floats, node: int) -> bool:
    box, room = load(boxes, i), load(reach, node)
    above_low = (room[0] <= box[0]) & (room[2] <= box[2]) & (room[4] <= box[4])
    return above_low & (box[1] <= room[1]) & (box[3] <= room[3]) & (box[5] <= room[5])


@inline
def _child_for(nodes: Nodes, node: int, boxes: Floats, i: int) -> int:
    """The child that holds the object's centre, if all of the object fits there."""
    first, dim = nodes.first_child[node], boxes.shape[1] // 2
    if first == NONE:
        return NONE
    child = first
    for axis in range(dim):
        child += int(boxes[i, axis] + boxes[i, dim + axis] >= 2 * nodes.cell[first, dim + axis]) << axis
    return child if _fits(boxes, i, nodes.reach, child) else NONE


@inline
def _link(nodes: Nodes, links: Links, node: int, state: int, i: int) -> None:
    head = nodes.head[node, state]
    links.node[i], links.next[i], links.previous[i] = node, head, NONE
    if head != NONE:
        links.previous[head] = i
    nodes.head[node, state] = i
    nodes.population[node] += 1


@inline
def _unlink(nodes: Nodes, links: Links, i: int) -> None:
    node, before, after = links.node[i], links.previous[i], links.next[i]
    if before != NONE:
        links.next[before] = after
    else:
        nodes.head[node, ACTIVE if nodes.head[node, ACTIVE] == i else PASSIVE] = after
    if after != NONE:
        links.previous[after] = before
    links.node[i] = NONE
    nodes.population[node] -= 1


@kernel
def split(node: int, first: int, nodes: Nodes, links: Links, slack: float, boxes: Floats, log: Ints | None) -> None:
    """Give a leaf children, numbered from `first`, and hand down every object that fits one."""
    dim = boxes.shape[1] // 2
    record(log, Step.SPLIT, node, first)
    nodes.first_child[node] = first
    for corner in range(1 << dim):
        child = first + corner
        nodes.parent[child], nodes.depth[child], nodes.population[child] = node, nodes.depth[node] + 1, 0
        nodes.first_child[child] = nodes.head[child, ACTIVE] = nodes.head[child, PASSIVE] = NONE
        for axis in range(dim):
            low, high = nodes.cell[node, axis], nodes.cell[node, dim + axis]
            low, high = ((low + high) / 2, high) if corner >> axis & 1 else (low, (low + high) / 2)
            nodes.cell[child, axis], nodes.cell[child, dim + axis] = low, high
            nodes.reach[child, axis] = max(low - slack * (high - low), nodes.reach[node, axis])
            nodes.reach[child, dim + axis] = min(high + slack * (high - low), nodes.reach[node, dim + axis])
    for state in range(2):
        i = nodes.head[node, state]
        while i != NONE:
            following, child = links.next[i], _child_for(nodes, node, boxes, i)
            if child != NONE:
                _unlink(nodes, links, i)
                _link(nodes, links, child, state, i)
                record(log, Step.PLACE, i, child)
            i = following


@direct_kernel
def place(
    ids: Ints, used: int, nodes: Nodes, links: Links, rules: Rules, objects: Objects, tally: Ints, log: Ints | None
) -> tuple[int, int]:
    """Put changed objects where they belong. Returns how many it did before nodes ran out, and the nodes used."""
    boxes, children = objects.boxes, 1 << (objects.boxes.shape[1] // 2)
    for done in range(len(ids)):
        if used + children * rules.max_depth > len(nodes.parent):
            return done, used
        i, node = ids[done], ROOT
        if links.node[i] != NONE:
            node = links.node[i] if rules.remember_nodes else ROOT
            _unlink(nodes, links, i)
        if objects.activity[i] >= INACTIVE:
            continue
        while node != ROOT and not _fits(boxes, i, nodes.reach, node):
            tally[NODE_VISITS] += 1
            record(log, Step.VISIT, i, node)
            node = nodes.parent[node]
        child = node
        while child != NONE:
            tally[NODE_VISITS] += 1
            record(log, Step.VISIT, i, child)
            node, child = child, _child_for(nodes, child, boxes, i)
        _link(nodes, links, node, int(objects.activity[i]), i)
        record(log, Step.PLACE, i, node)
        while (
            nodes.first_child[node] == NONE
            and nodes.population[node] > rules.capacity
            and nodes.depth[node] < rules.max_depth
        ):
            split(node, used, nodes, links, rules.slack, boxes, log)
            tally[SPLITS] += 1
            used += children
            node = links.node[i]
    return len(ids), used


@direct_kernel
def search(
    seekers: Ints, stack: Ints, nodes: Nodes, links: Links, objects: Objects, found: Found, log: Ints | None
) -> None:
    """Test each seeker against the objects of every node that it touches.

    Two active objects would find each other, so only the one in the earlier node looks. That is the one nearer
    the root, which spares all the others a walk through the straddlers above them.
    """
    boxes, children = objects.boxes, 1 << (objects.boxes.shape[1] // 2)
    for i in seekers:
        box, home = load(boxes, i), links.node[i]
        stack[0], waiting, tests, visits = ROOT, int(touches(box, nodes.reach, ROOT)), 0, 0
        while waiting:
            waiting -= 1
            node = stack[waiting]
            visits += 1
            record(log, Step.VISIT, i, node)
            active = links.next[i] if node == home else nodes.head[node, ACTIVE] if node > home else NONE
            for j in (active, nodes.head[node, PASSIVE]):
                while j != NONE:
                    tests += 1
                    record(log, Step.TEST, i, j)
                    if touches(box, boxes, j):
                        report(objects, found, i, j)
                    j = links.next[j]
            first = nodes.first_child[node]
            if first != NONE:
                for child in range(first, first + children):
                    stack[waiting] = child
                    waiting += touches(box, nodes.reach, child)
        found.tally[BOX_TESTS] += tests
        found.tally[NODE_VISITS] += visits
        if too_many(found):
            return


@direct_kernel
def _all_fit(ids: Ints, objects: Objects, reach: Floats) -> bool:
    fit = True
    for i in ids:
        fit &= objects.activity[i] >= INACTIVE or _fits(objects.boxes, i, reach, ROOT)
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

    def _configure(self, capacity: int = 25, max_depth: int = 10, tile_size: Any = None, loose: bool = False) -> None:
        capacity, dim = whole_number("capacity", capacity, 1, 2**62), self._store.dim
        self._max_depth = whole_number("max_depth", max_depth, 0, DEEPEST)
        self._rules = Rules(capacity, self._max_depth, 0.5 * switch("loose", loose), remember_nodes=True)
        self._tile: Floats | None = None
        if tile_size is not None:
            sizes = tile_size if np.ndim(tile_size) else [tile_size] * dim
            if len(sizes) != dim:
                raise ValueError(f"tile_size must be one number or {dim}, not {tile_size!r}")
            self._tile = np.array([positive("tile_size", size) for size in sizes])
        self._stack = np.empty((self._max_depth + 1) << dim, np.int64)

    def _root_around(self, ids: Ints, padding: float) -> tuple[Floats, int]:
        """A cell that holds the objects, and the depth at which its parts must stop splitting."""
        store = self._store
        extent = bounds(store.objects.boxes[ids]) if len(ids) else np.zeros(2 * store.dim)
        low, high = corners(extent)
        pad = padding * (high - low).max()
        low, high = low - pad, high + pad
        if self._tile is None:
            return np.concatenate([low, np.maximum(low + (high - low).max(), high)]), self._max_depth
        corner = _tile_corner(store.boxes[ids], self._tile)
        low = np.minimum(low - (low - corner) % self._tile, low)
        side, halvings = self._tile, 0
        while (low + side < high).any():
            side, halvings = 2 * side, halvings + 1
        return np.concatenate([low, low + side]), min(halvings, self._max_depth)

    def _build(self, padding: float = 0.0) -> None:
        ids = self._store.taking_part()
        root, max_depth = self._root_around(ids, padding)
        self._rules = self._rules._replace(max_depth=max_depth)
        parent, first_child, depth, population = (np.array([value]) for value in (NONE, NONE, 0, 0))
        self._nodes = Nodes(
            root[None], root[None].copy(), parent, first_child, depth, population, np.full((1, 2), NONE)
        )
        self._links = Links(*np.full((3, len(self._store.boxes)), NONE))
        self._used = 1
        self._tally[REBUILDS] += 1
        self._place(ids)

    def _place(self, ids: Ints) -> None:
        while True:
            done, self._used = place(
                ids, self._used, self._nodes, self._links, self._rules, self._store.objects, self._tally, self._log
            )
            if done == len(ids):
                return
            ids, room = ids[done:], 2 * self._used + len(self._stack)
            self._nodes = Nodes(*(grown(column, room) for column in self._nodes))

    def _update(self, changed: Ints, only_movers: bool) -> None:
        if not _all_fit(changed, self._store.objects, self._nodes.reach):
            self._build(padding=0.5)  # twice the room needed, so that a runaway forces few rebuilds
            return
        if len(self._links.node) < len(self._store.boxes):
            self._links = Links(*(grown(column, len(self._store.boxes), NONE) for column in self._links))
        self._place(changed)

    def _find(self, objects: Objects, found: Found, log: Ints | None) -> None:
        self._probe(self._store.active, objects, found, log)

    def _probe(self, seekers: Ints, objects: Objects, found: Found, log: Ints | None) -> None:
        search(seekers, self._stack, self._nodes, self._links, objects, found, log)

    def straddlers(self) -> Ints:
        """The ids of the objects that stay in a parent because they fit none of its children."""
        self._catch_up()
        node = self._links.node
        return np.flatnonzero((node != NONE) & (self._nodes.first_child[node] != NONE))

    def compact(self) -> None:
        """Merge children that are all empty into their parent, and shrink a root that runaways left far too big."""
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
        renumbered = np.append(np.cumsum(kept) - 1, NONE)  # so that NONE, as an index, stays NONE
        for column in (nodes.parent, nodes.first_child, self._links.node):
            column[:] = renumbered[column]
        self._nodes, self._used = Nodes._make(column[kept] for column in nodes), int(kept.sum())
