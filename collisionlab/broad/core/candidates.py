"""How the tuned searches report their pairs: many at a time, with one short loop for each step.

On many processors, no read may overtake a write whose place is not yet known. So in a loop that both decides on a pair
and appends it to the result, each decision waits for those before it. Here the deciding loops only mark a candidate
where it stands, and the last loop appends those that are left.
"""

from collections.abc import Callable
from typing import Any

from ...boxes import Ints
from ...kernels import inline, kernel
from ...kernels.stack import pack, unpack, unsigned
from .common import NONE
from .filters import Bits, Filters, bits_agree, edges_share_a_vertex, face_has_vertex, share_a_value
from .workspace import PAIRS, Workspace, keep_if

DROPPED = 1 << 31  # This bit marks a candidate that is no pair after all. No id is so large.


@inline
def candidate(i: int, j: int, wanted: bool) -> int:
    """Two ids as one item. An object that was removed has the id NONE, and makes no pair."""
    return pack(i, max(j, 0)) | DROPPED * ((j == NONE) | (not wanted))


@inline
def _drop_if(forbids: Callable[..., bool], candidates: Ints, table_i: Any, table_j: Any) -> int:
    """Ask a filter about the two rows of each candidate. Returns how many it forbids."""
    count = 0
    for k, item in enumerate(candidates):
        i, j = unpack(item & ~DROPPED)
        is_forbidden = forbids(table_i[unsigned(i)], table_j[unsigned(j)])
        candidates[k] = item | DROPPED * is_forbidden
        count += is_forbidden
    return count


@inline
def _bits_disagree(a: Bits, b: Bits) -> bool:
    return not bits_agree(a, b)


@kernel
def _drop_forbidden(candidates: Ints, filters: Filters) -> int:
    _, bits, shared_i, shared_j, _ = filters
    count = _drop_if(_bits_disagree, candidates, bits, bits) if len(bits) else 0
    # These are the cases of `share_a_value`, chosen once for the batch. Choosing for each candidate is much slower.
    widths = shared_i.shape[1], shared_j.shape[1]
    if widths == (2, 2):
        count += _drop_if(edges_share_a_vertex, candidates, shared_i, shared_j)
    elif widths == (1, 3):
        count += _drop_if(face_has_vertex, candidates, shared_i, shared_j)
    elif min(widths):
        count += _drop_if(share_a_value, candidates, shared_i, shared_j)
    return count


@inline
def report_all(work: Workspace, candidates: Ints) -> int:
    """Add the candidates that the filters allow to the result. Returns how often a filter forbade one."""
    filters, count = work.filters, work.counters[PAIRS]
    forbidden = _drop_forbidden(candidates, filters) if len(filters.bits) or filters.shared_i.size else 0
    for item in candidates:
        i, j = unpack(item)
        count = keep_if(work, count, i, j, j < DROPPED)
    work.counters[PAIRS] = count
    return forbidden
