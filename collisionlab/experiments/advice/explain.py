"""Why an index reports a pair, or why it does not: read from its filters, its log and its structure."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...boxes import Floats, axis_gaps, bounds, boxes_overlap, corners
from ...broad.brute import BruteForce
from ...broad.core.common import ACTIVE, FREE, INACTIVE, PASSIVE
from ...broad.core.index import Index
from ...broad.core.steps import Step
from ...broad.core.store import as_ids
from ...broad.core.structure import (
    BandLayout,
    DynamicTreeLayout,
    EndpointLayout,
    GridLayout,
    ListLayout,
    Structure,
    TreeLayout,
    slab,
)
from ...broad.dynamic_nodes import leaf_of
from ...broad.endpoints import TextbookSweep
from ...broad.sweep import NaiveSweep

LOG_STEPS = 5_000_000  # The log then takes at most 120 MB.


class _Account(NamedTuple):
    """What a structure did with two objects."""

    sentence: str
    regions: Sequence[Floats] = ()
    if_tested: str = ""  # This says why a pair was tested although the structure holds it apart.


@dataclass(frozen=True, eq=False)
class Explanation:
    """What decided about two objects. Printing it gives the `sentences`.

    cause: "inactive", "passive", "mask", "sharing" or "gap" for a pair that is not reported (the first that
        applies); "overlap" or "margin" for one that is.
    gaps: the gap on each axis, zero or less where the boxes overlap.
    box_tests: how often the log shows the two tested; None if the log was too long to read.
    regions: the cells, bands or nodes in the sentences, as boxes. A band has infinite ends.
    """

    reported: bool
    cause: str
    gaps: Floats
    box_tests: int | None
    sentences: tuple[str, ...]
    regions: Floats

    def __repr__(self) -> str:
        return "\n".join(self.sentences)


def explain(index: Index, i: int, j: int, *, names: tuple[str, str] | None = None) -> Explanation:
    """Say why `index.pairs()` holds the pair of ids i and j, or why not. It runs `pairs()` once to see."""
    if not isinstance(index, Index):
        raise TypeError(f"explain takes an index from make_index, not {type(index).__name__}")
    seen = index.structure(steps=LOG_STEPS)
    i, j = (_known(seen, each) for each in (i, j))
    if i == j:
        raise ValueError(f"a pair takes two objects, but both ids are {i}")
    name = dict(zip((i, j), names or (f"object {i}", f"object {j}"), strict=True))
    pairs, log = seen.pairs, seen.log
    assert pairs is not None and log is not None
    reported = bool(((pairs[:, 0] == min(i, j)) & (pairs[:, 1] == max(i, j))).any())
    kind, a, b = log.steps.T  # A test names its two objects in either order.
    tested = int(((kind == Step.TEST) & (((a == i) & (b == j)) | ((a == j) & (b == i)))).sum())
    tests = tested if log.total <= LOG_STEPS else None

    gaps, obstacles = axis_gaps(seen.boxes[i], seen.boxes[j]), _filters(seen, name)
    near = bool(boxes_overlap(seen.widened[i], seen.widened[j]))
    if obstacles:
        cause = next(iter(obstacles))
    elif near:
        cause = "margin" if (gaps > 0).any() else "overlap"
    else:
        cause = "gap"
    sentences = [f"The pair of {name[i]} and {name[j]} is {'reported' if reported else 'not reported'}."]
    sentences += [*obstacles.values(), _geometry(gaps, seen.margin, near)]
    if tests is None:
        sentences.append(f"The search took {log.total:,} steps, too many to look for their box test in the log.")
    else:
        times = {0: "never tested their boxes", 1: "tested their boxes once"}
        sentences.append(f"The method {index.name} {times.get(tests, f'tested their boxes {tests} times')}.")

    regions: Sequence[Floats] = ()
    if cause != "inactive":
        if cause == "passive" and not isinstance(index, BruteForce | NaiveSweep | TextbookSweep):
            sentences.append("Only active objects search for others, so neither searched.")
        else:
            query, held = (i, j) if seen.activity[i] == ACTIVE else (j, i)
            sentence, regions, if_tested = _account(seen, query, held, name)
            sentences += [sentence, if_tested] if tests and if_tested else [sentence]
            if seen.method == "bvh" and obstacles and tests == 0:
                sentences.append("A hierarchy skips a whole node where the filters would drop all of its pairs.")
    return Explanation(reported, cause, gaps, tests, tuple(sentences), np.reshape(regions, (-1, 2 * len(gaps))))


def _known(seen: Structure, given: Any) -> int:
    i = int(as_ids([given])[0])
    if not 0 <= i < len(seen.activity) or seen.activity[i] == FREE:
        raise KeyError(f"no object has id {i}")
    return i


def _filters(seen: Structure, name: dict[int, str]) -> dict[str, str]:
    """The filters that drop the pair, by cause."""
    i, j = name
    activity, bits, found = seen.activity, seen.bits, {}
    if idle := [name[each] for each in name if activity[each] == INACTIVE]:
        found["inactive"] = f"An inactive object is in no pair, and that goes for {' and '.join(idle)}."
    if activity[i] == activity[j] == PASSIVE:
        found["passive"] = "Both are passive, and a pair needs an active object."
    refusals = [
        f"The mask of {name[a]} ({bits[a, 1]:#x}) shares no bit with the category of {name[b]} ({bits[b, 0]:#x})."
        for a, b in ((i, j), (j, i))
        if len(bits) and not bits[a, 1] & bits[b, 0]
    ]
    if refusals:
        found["mask"] = " ".join(refusals)
    if seen.shared.size and len(common := np.intersect1d(seen.shared[i], seen.shared[j])):
        found["sharing"] = f"Both have the value {common[0]} in skip_sharing."
    return found


def _geometry(gaps: Floats, margin: float, near: bool) -> str:
    apart = " and ".join(f"{gaps[axis]:.6g} on {'xyz'[axis]}" for axis in np.flatnonzero(gaps > 0))
    if not apart:
        return "Their boxes overlap on every axis." if (gaps < 0).all() else "Their boxes just touch, which counts."
    allowance = f", which the margin of {margin:g} {'bridges' if near else 'does not bridge'}" if margin else ""
    return f"Their boxes have a gap of {apart}{allowance}."


def _account(seen: Structure, query: int, held: int, name: dict[int, str]) -> _Account:
    """What the structure did when object `query` searched, and object `held` was there to be found."""
    two = seen.widened[[query, held]]
    match layout := seen.layout_of(held):
        case EndpointLayout():
            overlapping = np.flatnonzero(axis_gaps(*two) <= 0)
            axes = " and ".join("xyz"[axis] for axis in overlapping) or "none of them"
            return _Account(f"A pair must be a candidate in the list of every axis. This one is a candidate on {axes}.")
        case ListLayout():
            return _sweep(layout.axis, seen.widened, name)
        case GridLayout():
            return _grid(seen, layout, query, held)
        case BandLayout() if not boxes_overlap(seen.widened[query], around := bounds(seen.widened[layout.ids])):
            sentence = f"The box of {name[query]} misses the one around all the bands that hold {name[held]}."
            return _Account(sentence, [around], "They were tested because that box does not shrink when objects leave.")
        case BandLayout():
            return _bands(layout, two)
        case DynamicTreeLayout():
            return _dynamic_tree([layout.boxes[leaf_of(i)] for i in name])
        case TreeLayout():
            return _tree(seen, layout, query, held, name)
    return _Account("Brute force has no structure: it looks at every pair, and filters afterwards.")


def _sweep(axis: int, boxes: Floats, name: dict[int, str]) -> _Account:
    first, second = sorted(name, key=lambda each: boxes[each, axis])
    low, high = corners(boxes[first])
    outcome = f"ends before {name[second]} begins" if high[axis] < boxes[second, axis] else f"reaches {name[second]}"
    stretch = slab(len(low), axis, low[axis], high[axis])
    return _Account(f"The list is sorted on {'xyz'[axis]}, and the scan along {name[first]} {outcome}.", [stretch])


def _tree(seen: Structure, tree: TreeLayout, query: int, held: int, name: dict[int, str]) -> _Account:
    """How far the search for one object gets on its way down to another."""
    home = tree.home
    if seen.activity[held] == ACTIVE:
        # Of two active objects the earlier one searches: by its node in a quadtree, and by its row in a hierarchy.
        query, held = sorted(name, key=home.item if seen.method == "quadtree" else tree.ids.tolist().index)
    path = [home[held]]  # It grows into the nodes from the root down to that of `held`.
    while path[0] != tree.root:
        path.insert(0, tree.parent[path[0]])
    missed = [node for node in path if not boxes_overlap(seen.widened[query], tree.bounds[node])]
    node, outcome = (missed[0], "does not touch") if missed else (path[-1], "touches")
    sentence = f"The box of {name[query]} {outcome} node {node} at depth {path.index(node)}, which holds {name[held]}."
    if home[held] in tree.parent:
        sentence += f" No child of its node can hold {name[held]}, because it lies across a split line."
    return _Account(sentence, [tree.bounds[node]])


def _dynamic_tree(fat_boxes: list[Floats]) -> _Account:
    if boxes_overlap(*fat_boxes):
        return _Account("Their fat boxes touch, which makes them a candidate for a box test in each frame.", fat_boxes)
    return _Account("Their fat boxes are apart, so they are no candidate for a box test.", fat_boxes)


def _grid(seen: Structure, grid: GridLayout, query: int, held: int) -> _Account:
    per_unit = grid.per_unit
    if seen.activity[held] == ACTIVE and isinstance(other := seen.layout_of(query), GridLayout):
        per_unit = min(per_unit, other.per_unit)  # Two active objects are tested in the coarser of their grids.
    first, last = corners(np.floor(seen.widened[[query, held]] * per_unit))  # These are each box's corner cells.
    shared = np.prod(np.maximum(last.min(axis=0) - first.max(axis=0) + 1, 0))
    count = {0: "no cell", 1: "one cell"}.get(shared, f"{shared:,.0f} cells")
    return _Account(
        f"Cells are {1 / per_unit:.4g} wide, and the two share {count}.",
        [*np.hstack([first, last + 1]) / per_unit],
        "" if shared else "They were tested because one covers very many cells, or two distant cells share a list.",
    )


def _bands(bands: BandLayout, two: Floats) -> _Account:
    dim = two.shape[1] // 2
    shared = slab(dim, 0, -np.inf, np.inf)
    for axis, per_unit in bands.cuts:
        # These are the first and the last band of each of the two boxes.
        first, last = np.floor(two[:, [axis, dim + axis]] * per_unit).T
        if first.max() > last.min():
            sentence = f"Bands are {1 / per_unit:.4g} wide on {'xyz'[axis]}, and the two lie in different ones."
            theirs = slab(dim, axis, first / per_unit, (last + 1) / per_unit)
            return _Account(sentence, [*theirs], "They were tested because distant bands can share one list.")
        shared[[axis, dim + axis]] = first.max() / per_unit, (last.min() + 1) / per_unit
    sentence = f"They share a band, which is swept along {'xyz'[bands.axis]}. On that axis"
    if axis_gaps(*two)[bands.axis] <= 0:
        return _Account(f"{sentence} they overlap.", [shared])
    rounding = "They were tested because positions in a band are rounded, and they are close."
    return _Account(f"{sentence} one ends before the other begins.", [shared], rounding)
