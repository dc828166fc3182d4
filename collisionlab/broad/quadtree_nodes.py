"""The nodes of a quadtree (Ericson 2005, chapter 7), and how objects get into them.

A leaf splits when an object arrives and makes more than `capacity`. An object lives in the deepest node that holds
all of it, so one that straddles a split line stays in the parent. In a loose tree (Ulrich 2000), nodes reach beyond
their cells, and fewer objects straddle.
"""

from typing import NamedTuple

from ..boxes import Floats, Ints
from ..kernels import direct_kernel, inline
from ..kernels.log import record
from .aabb import AABB, aabb, centre, contains, dimension, high, low
from .core.common import ACTIVE, INACTIVE, NONE, PASSIVE, ROOT
from .core.filters import States
from .core.steps import Step
from .core.workspace import NODE_VISITS, SPLITS, Workspace


class Nodes(NamedTuple):
    """One row a node. The 2**d children of a node have consecutive numbers, higher than its own."""

    cell: Floats  # The node's share of space.
    bounds: Floats  # Its objects must fit in this box: the cell, or more in a loose tree.
    parent: Ints
    first_child: Ints  # It is NONE for a leaf.
    depth: Ints
    population: Ints  # The number of objects in the node itself.
    head: Ints  # Where the node's linked list of active objects starts, and that of passive ones.


class Links(NamedTuple):
    """One row an object: where it lives, and its place in that node's linked list."""

    node: Ints  # It is NONE for an object that is not in the tree.
    next: Ints  # It is NONE for the last object of a list.
    previous: Ints


class Settings(NamedTuple):
    capacity: int
    max_depth: int
    slack: float  # How far a node reaches beyond its cell, in sides of the cell.
    # Whether the search for a moved object's node starts from its old node, or from the root.
    start_from_old_node: bool


@inline
def is_leaf(nodes: Nodes, node: int) -> bool:
    return nodes.first_child[node] == NONE


@inline
def child_count(nodes: Nodes) -> int:
    return 1 << dimension(nodes.cell)


@inline
def fits(box: AABB, nodes: Nodes, node: int) -> bool:
    return contains(aabb(nodes.bounds, node), box)


@inline
def child_for(box: AABB, nodes: Nodes, node: int) -> int:
    """The child that holds the box's centre, if all of the box fits there. Otherwise NONE."""
    if is_leaf(nodes, node):
        return NONE
    first = nodes.first_child[node]
    lowest = aabb(nodes.cell, first)  # The first child ends at the split lines.
    x, y, z = centre(box)
    # The children are numbered by their corner: add 1 for the upper half in x, 2 for that in y, and 4 for that in z.
    corner = int(x >= lowest.xmax) + 2 * int(y >= lowest.ymax) + 4 * int(z >= lowest.zmax)
    child = first + (corner & (child_count(nodes) - 1))  # Drop the axes that the scene lacks.
    return child if fits(box, nodes, child) else NONE


@inline
def link(i: int, state: int, nodes: Nodes, links: Links, node: int) -> None:
    """Put object i at the head of one of the node's lists."""
    head = nodes.head[node, state]
    links.node[i] = node
    links.previous[i], links.next[i] = NONE, head
    if head != NONE:
        links.previous[head] = i
    nodes.head[node, state] = i
    nodes.population[node] += 1


@inline
def unlink(i: int, nodes: Nodes, links: Links) -> None:
    node = links.node[i]
    before, after = links.previous[i], links.next[i]
    if before != NONE:
        links.next[before] = after
    else:
        nodes.head[node, ACTIVE if nodes.head[node, ACTIVE] == i else PASSIVE] = after
    if after != NONE:
        links.previous[after] = before
    links.node[i] = NONE
    nodes.population[node] -= 1


@inline
def make_child(nodes: Nodes, node: int, corner: int, slack: float) -> None:
    """An empty leaf in one corner of its parent. Bit k of `corner` chooses the upper half on axis k."""
    child, dim = nodes.first_child[node] + corner, dimension(nodes.cell)
    nodes.parent[child] = node
    nodes.depth[child] = nodes.depth[node] + 1
    nodes.population[child] = 0
    nodes.first_child[child] = nodes.head[child, ACTIVE] = nodes.head[child, PASSIVE] = NONE
    for axis in range(dim):
        begin, end = low(nodes.cell, node, axis), high(nodes.cell, node, axis)
        middle = (begin + end) / 2
        begin, end = (middle, end) if corner >> axis & 1 else (begin, middle)
        nodes.cell[child, axis], nodes.cell[child, dim + axis] = begin, end
        extra = slack * (end - begin)
        nodes.bounds[child, axis] = max(begin - extra, low(nodes.bounds, node, axis))
        nodes.bounds[child, dim + axis] = min(end + extra, high(nodes.bounds, node, axis))


@inline
def split(node: int, first: int, nodes: Nodes, links: Links, slack: float, boxes: Floats, work: Workspace) -> None:
    """Give a leaf children, numbered from `first`, and hand down every object that fits one."""
    record(work.log, Step.SPLIT, (node, first))
    work.counters[SPLITS] += 1
    nodes.first_child[node] = first
    for corner in range(child_count(nodes)):
        make_child(nodes, node, corner, slack)
    for state in (ACTIVE, PASSIVE):
        i = nodes.head[node, state]
        while i != NONE:
            following = links.next[i]
            child = child_for(aabb(boxes, i), nodes, node)
            if child != NONE:  # Otherwise it straddles a split line, and stays.
                unlink(i, nodes, links)
                link(i, state, nodes, links, child)
                record(work.log, Step.INSERT, (i, child))
            i = following


@inline
def home_for(i: int, box: AABB, nodes: Nodes, node: int, work: Workspace) -> int:
    """The deepest node that holds all of the box: climb from `node` until the box fits, then go down."""
    while node != ROOT and not fits(box, nodes, node):
        _visit(i, node, work)
        node = nodes.parent[node]
    while True:
        _visit(i, node, work)
        child = child_for(box, nodes, node)
        if child == NONE:
            return node
        node = child


@inline
def _visit(i: int, node: int, work: Workspace) -> None:
    work.counters[NODE_VISITS] += 1
    record(work.log, Step.VISIT, (i, node))


@inline
def must_split(nodes: Nodes, node: int, settings: Settings) -> bool:
    crowded = nodes.population[node] > settings.capacity
    return is_leaf(nodes, node) and crowded and nodes.depth[node] < settings.max_depth


@direct_kernel
def insert(
    ids: Ints,
    used: int,
    nodes: Nodes,
    links: Links,
    settings: Settings,
    boxes: Floats,
    activity: States,
    work: Workspace,
) -> tuple[int, int]:
    """Put new or changed objects where they belong. Returns how many it did, and how many nodes are used now."""
    for done, i in enumerate(ids):
        if used + child_count(nodes) * settings.max_depth > len(nodes.parent):
            return done, used  # The caller makes room for more nodes.
        start = ROOT
        if links.node[i] != NONE:
            start = links.node[i] if settings.start_from_old_node else ROOT
            unlink(i, nodes, links)
        if activity[i] >= INACTIVE:
            continue
        node = home_for(i, aabb(boxes, i), nodes, start, work)
        link(i, int(activity[i]), nodes, links, node)
        record(work.log, Step.INSERT, (i, node))
        while must_split(nodes, links.node[i], settings):
            split(links.node[i], used, nodes, links, settings.slack, boxes, work)
            used += child_count(nodes)
    return len(ids), used
