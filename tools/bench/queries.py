"""Many box queries, nearest boxes and neighbours, beside every peer that can answer them."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from collisionlab import find_neighbors, find_pairs_between, make_index
from collisionlab.boxes import Floats, Ints, boxes_overlap, corners
from collisionlab.experiments.timing.peers import as_columns, as_geometries, geoindex_tree
from collisionlab.extras import require
from collisionlab.scenes import uniform

from .race import Times, Trial, of_two_sets, race, timed

NODE_SIZES = (4, 8, 16)

# A way to answer box queries: how boxes are converted, which is not timed, how they are indexed, and how an index is
# asked. The answer is two columns, the rows of the queries and those of the boxes.
BoxPeer = tuple[str, Callable[[Floats], Any], Callable[[Any], Any], Callable[[Any, Any], Any]]


def _geoindex_join(pack: Callable[[Any], Any], tree: Any, queries: Floats) -> Any:
    joined = require("geoindex_rs").rtree.tree_join(pack(queries), tree)
    return joined["left"], joined["right"]


def _tree_of_centres(boxes: Floats) -> tuple[KDTree, Floats, float]:
    """Also the boxes, and half their longest side. It serves only because all the boxes are of one size."""
    low, high = corners(boxes)
    return KDTree((low + high) / 2, balanced_tree=False, compact_nodes=False), boxes, 0.500001 * (high - low).max()


def _scipy_join(index: tuple[KDTree, Floats, float], queries: Floats) -> Any:
    (tree, boxes, radius), (query_tree, _, query_radius) = index, _tree_of_centres(queries)
    near = query_tree.sparse_distance_matrix(tree, radius + query_radius, np.inf, "ndarray")
    touching = near[boxes_overlap(queries[near["i"]], boxes[near["j"]])]
    return touching["i"], touching["j"]


def _with_ids(boxes: Floats) -> tuple[Ints, Floats, Floats]:
    return np.arange(len(boxes)), boxes[:, :2].copy(), boxes[:, 2:].copy()


def _rtree_query(index: Any, queries: tuple[Ints, Floats, Floats]) -> Any:
    ids, counts = index.intersection_v(*queries[1:])
    return queries[0].repeat(counts.astype(np.int64)), ids


def _box_peers() -> Iterator[BoxPeer]:
    yield "SciPy", np.asarray, _tree_of_centres, _scipy_join
    with suppress(ImportError):
        yield "rtree", _with_ids, require("rtree.index").Index, _rtree_query
    for size in NODE_SIZES:
        with suppress(ImportError):
            tree = require("shapely").STRtree
            yield "shapely", as_geometries, partial(tree, node_capacity=size), tree.query
        with suppress(ImportError):
            require("geoindex_rs")
            for sort in ("hilbert", "str"):
                pack = partial(geoindex_tree, node_size=size, sort=sort)
                yield "geoindex-rs", as_columns, pack, partial(_geoindex_join, pack)


def _as_pairs(columns: Any) -> Ints:
    return of_two_sets(np.column_stack([np.asarray(column, np.int64) for column in columns]))


def _from_scratch(build: Callable[[Any], Any], ask: Callable[[Any, Any], Any], held: Any, asked: Any) -> Any:
    return ask(build(held), asked)


def box_races(n: int, seed: int, rounds: int) -> Iterator[tuple[str, Times]]:
    """A tenth as many queries as boxes, of the same size and in the same world."""
    boxes, queries = uniform(n, seed=seed).boxes, uniform(n, seed=seed + 1).boxes[: n // 10]
    indexed, unindexed = [], []
    for name, convert, build, ask in _box_peers():
        held, asked = convert(boxes), convert(queries)
        indexed.append((name, timed(partial(ask, build(held), asked), _as_pairs)))
        # From scratch, a peer may index either set.
        search = partial(_from_scratch, build, ask)
        unindexed.append((name, timed(partial(search, held, asked), _as_pairs)))
        unindexed.append((name, timed(partial(search, asked, held), lambda found: _as_pairs(found[::-1]))))
    ours = timed(partial(make_index(boxes).query_many, queries), of_two_sets)
    yield f"{len(queries):,} box queries on {n:,} indexed boxes", race(ours, indexed, rounds)
    ours = timed(partial(find_pairs_between, queries, boxes), of_two_sets)
    yield "The same as two sets, from scratch", race(ours, unindexed, rounds)
    yield (
        f"The nearest of {n:,} indexed boxes to {len(queries):,} points",
        _nearest(boxes, queries[:, :2].copy(), rounds),
    )


def _distances(points: Floats, boxes: Floats) -> Floats:
    x, y = (
        np.maximum(np.maximum(boxes[..., k] - points[..., k], points[..., k] - boxes[..., k + 2]), 0) for k in (0, 1)
    )
    return np.sqrt(x * x + y * y)


def _scipy_nearest(index: tuple[KDTree, Floats, float], points: Floats, k: int) -> Floats:
    """Measure the boxes of the k nearest centres. Where another box could still be nearer, try twice as many."""
    tree, boxes, radius = index
    to_centres, ids = tree.query(points, k)
    least = _distances(points[:, None], boxes[ids]).min(axis=1)
    unsure = least > np.maximum(to_centres[:, -1] - radius * math.sqrt(2), 0)
    if unsure.any():
        least[unsure] = _scipy_nearest(index, points[unsure], 2 * k)
    return least


def _nearest(boxes: Floats, points: Floats, rounds: int) -> Times:
    """The peers break ties in other ways, so the distances are compared."""
    ours = partial(make_index(boxes).nearest, points)
    expected = ours().distances[:, 0]

    def agreeing(distances: Floats) -> Ints:
        rows = np.flatnonzero(np.isclose(distances, expected, rtol=1e-12, atol=0))
        return of_two_sets(np.column_stack([rows, rows]))

    def of_ids(ids: Any) -> Ints:
        return agreeing(_distances(points, boxes[np.ravel(ids)]))

    centres = _tree_of_centres(boxes)
    peers: list[tuple[str, Trial]] = [
        ("SciPy", timed(partial(_scipy_nearest, centres, points, k), agreeing)) for k in (2, 3, 4)
    ]
    with suppress(ImportError):
        shapely, shapes = require("shapely"), as_geometries(boxes)
        for size in NODE_SIZES:
            peers.append(
                ("shapely", timed(partial(shapely.STRtree(shapes, size).nearest, shapely.points(points)), of_ids))
            )
    with suppress(ImportError):
        index = require("rtree.index").Index(_with_ids(boxes))
        peers.append(
            ("rtree", timed(partial(index.nearest_v, points, points, strict=True), lambda found: of_ids(found[0])))
        )
    with suppress(ImportError):
        neighbors, tree = require("geoindex_rs").rtree.neighbors, geoindex_tree(as_columns(boxes), 8, "hilbert")
        plain_points = points.tolist()
        one_by_one = timed(
            lambda: [neighbors(tree, x, y, max_results=1) for x, y in plain_points],
            lambda found: of_ids([np.asarray(ids) for ids in found]),
        )
        peers.append(("geoindex-rs", one_by_one))
    return race(timed(ours, lambda found: of_ids(found.ids)), peers, rounds)


def _kd_tree(points: Floats, radius: float, period: float | None, leaf_size: int) -> Ints:
    tree = KDTree(points, leaf_size, balanced_tree=False, compact_nodes=False, boxsize=period)
    return tree.query_pairs(radius, output_type="ndarray")


def neighbor_races(n: int, seed: int, rounds: int) -> Iterator[tuple[str, Times]]:
    vesin, points = require("vesin"), np.random.default_rng(seed).random((n, 3))
    for each in (3, 50):
        radius = (each / (n * 4 / 3 * math.pi)) ** (1 / 3)
        for period in (None, 1.0):
            cells = vesin.NeighborList(cutoff=radius, full_list=False, n_threads=1)  # kept, to reuse its buffers
            call = partial(cells.compute, points, np.eye(3), bool(period), "P", copy=False)
            peers = [("vesin", timed(call, lambda found: np.sort(found[0])))]
            peers += [("SciPy", timed(partial(_kd_tree, points, radius, period, size))) for size in (8, 16, 32)]
            times = race(timed(partial(find_neighbors, points, radius, period=period)), peers, rounds)
            yield f"{n:,} points in 3D, {each} neighbours each, {'periodic' if period else 'open'}", times
