"""The filters of a hierarchy's nodes, with which a search skips whole groups of objects that cannot be pairs.

Without them, a pool of bullets that are parked on one spot and masked from each other would cost n² box tests.
"""

from typing import NamedTuple

import numpy as np

from ...boxes import Ints
from ...kernels import inline, kernel
from .filters import Bits, Filters, bits_agree, share_a_value

KINDS = 4  # A node tells so many combinations of category and mask apart. The last is the union of all further ones.
FEW_OBJECTS = 8  # It does not pay to look for a value that so few objects have in common.


class NodeFilters(NamedTuple):
    """One row a node. As in `Filters`, an array is empty if the objects have no such filter."""

    kinds: Bits  # The category and mask of each kind of object below the node, and zeros for an unused kind.
    shared: Ints  # Values of `skip_sharing` that every object below the node has.
    shared_count: Ints  # How many such values there are.


@inline
def _add_kind(kinds: Bits, category: np.uint64, mask: np.uint64) -> None:
    slot = 0
    while slot < KINDS - 1 and kinds[slot, 0] | kinds[slot, 1] and (kinds[slot, 0], kinds[slot, 1]) != (category, mask):
        slot += 1
    kinds[slot, 0] |= category
    kinds[slot, 1] |= mask


@kernel
def _summarize(runs: Ints, ids: Ints, filters: Filters, nodes: NodeFilters) -> None:
    bits, shared = filters.bits, filters.shared_j
    for node in range(len(runs)):
        below = ids[runs[node, 0] : runs[node, 1]]
        if len(bits):
            for i in below:
                _add_kind(nodes.kinds[node], bits[i, 0], bits[i, 1])
        if len(below) <= FEW_OBJECTS:
            continue
        # A value that all the objects have is one of the first object's.
        for column in range(shared.shape[1]):
            value = shared[below[0]][column : column + 1]
            for i in below:
                if not share_a_value(value, shared[i]):
                    break
            else:
                nodes.shared[node, nodes.shared_count[node]] = value[0]
                nodes.shared_count[node] += 1


def node_filters(runs: Ints, ids: Ints, filters: Filters) -> NodeFilters:
    """The filters of nodes that each own a run of `ids`."""
    kinds = np.zeros((len(runs) if len(filters.bits) else 0, KINDS, 2), np.uint64)
    shared = np.empty((len(runs), filters.shared_j.shape[1]), np.int64)
    nodes = NodeFilters(kinds, shared, np.zeros(len(runs), np.int64))
    _summarize(runs, ids, filters, nodes)
    return nodes


@inline
def _any_agrees(bits: Bits, kinds: Bits) -> bool:
    """Whether any row of category and mask agrees with any of the kinds."""
    for row in bits:
        for kind in kinds:
            if bits_agree(row, kind):
                return True
    return False


@inline
def nodes_may_pair(nodes: NodeFilters, a: int, b: int) -> bool:
    """False if the filters drop every pair of an object below node a and one below node b."""
    if len(nodes.kinds) and not _any_agrees(nodes.kinds[a], nodes.kinds[b]):
        return False
    return not share_a_value(nodes.shared[a, : nodes.shared_count[a]], nodes.shared[b, : nodes.shared_count[b]])


@inline
def query_may_pair(filters: Filters, i: int, nodes: NodeFilters, node: int) -> bool:
    """False if the filters drop every pair of query i and an object below the node."""
    if len(filters.bits) and len(nodes.kinds) and not _any_agrees(filters.bits[i : i + 1], nodes.kinds[node]):
        return False
    if not filters.shared_i.shape[1]:
        return True
    return not share_a_value(filters.shared_i[i], nodes.shared[node, : nodes.shared_count[node]])
