"""The filters of a hierarchy's nodes, with which a search skips whole groups of objects that cannot be pairs.

Without them, a pool of bullets that are parked on one spot and masked from each other would cost n² box tests.
"""

from typing import NamedTuple

import numpy as np

from ...boxes import Ints
from ...kernels import inline, kernel
from .filters import ALL_BITS, Bits, Filters, share_a_value

Profile = tuple[np.uint64, np.uint64, Ints]  # A category, a mask, and values of `skip_sharing`.


class NodeFilters(NamedTuple):
    """One row a node. As in `Filters`, an array is empty if the objects have no such filter."""

    bits: Bits  # The union of the categories below the node, and the union of the masks.
    shared: Ints  # The values of `skip_sharing` that every object below the node has.
    shared_count: Ints  # How many such values there are.


@inline
def _all_have(value: Ints, shared: Ints, ids: Ints) -> bool:
    for i in ids:  # noqa: SIM110 (numba cannot compile a generator here)
        if not share_a_value(value, shared[i]):
            return False
    return True


@kernel
def _summarize(runs: Ints, ids: Ints, filters: Filters, nodes: NodeFilters) -> None:
    for node in range(len(runs)):
        below = ids[runs[node, 0] : runs[node, 1]]
        if len(filters.bits):
            category = mask = np.uint64(0)
            for i in below:
                category |= filters.bits[i, 0]
                mask |= filters.bits[i, 1]
            nodes.bits[node, 0], nodes.bits[node, 1] = category, mask
        for column in range(filters.shared_j.shape[1]):
            value = filters.shared_j[below[0]][column : column + 1]
            if _all_have(value, filters.shared_j, below):
                nodes.shared[node, nodes.shared_count[node]] = value[0]
                nodes.shared_count[node] += 1


def node_filters(runs: Ints, ids: Ints, filters: Filters) -> NodeFilters:
    """The filters of nodes that each own a run of `ids`."""
    bits = np.empty((len(runs) if len(filters.bits) else 0, 2), np.uint64)
    nodes = NodeFilters(bits, np.empty((len(runs), filters.shared_j.shape[1]), np.int64), np.zeros(len(runs), np.int64))
    _summarize(runs, ids, filters, nodes)
    return nodes


@inline
def _profile(bits: Bits, row: int, values: Ints) -> Profile:
    if len(bits):
        return bits[row, 0], bits[row, 1], values
    return np.uint64(1), np.uint64(ALL_BITS), values


@inline
def _of_node(nodes: NodeFilters, node: int) -> Profile:
    return _profile(nodes.bits, node, nodes.shared[node][: nodes.shared_count[node]])


@inline
def _compatible(a: Profile, b: Profile) -> bool:
    (category_a, mask_a, values_a), (category_b, mask_b, values_b) = a, b
    return category_a & mask_b != 0 and category_b & mask_a != 0 and not share_a_value(values_a, values_b)


@inline
def nodes_may_pair(nodes: NodeFilters, a: int, b: int) -> bool:
    """False if the filters drop every pair of an object below node a and one below node b."""
    return _compatible(_of_node(nodes, a), _of_node(nodes, b))


@inline
def query_may_pair(filters: Filters, i: int, nodes: NodeFilters, node: int) -> bool:
    """False if the filters drop every pair of query i and an object below the node."""
    if filters.shared_i.shape[1]:
        values = filters.shared_i[i]
    elif len(filters.bits):
        values = nodes.shared_count[:0]
    else:
        return True  # A plain query ignores the filters of the objects.
    return _compatible(_profile(filters.bits, i, values), _of_node(nodes, node))
