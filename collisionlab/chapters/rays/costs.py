"""The work for one ray, one nearest box and one point's neighbours as a scene grows: counted and verified."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ...boxes import Floats, bounds, corners
from ...broad import make_index
from ...experiments.verify import PairSet
from ...narrow.rays.ray_walk import Step
from ...scenes import uniform
from ...views import style
from ..common.charts import line_chart
from .walks import search_among, watched

_QUERIES = 100


def brute_force(boxes: Floats, origin: Floats, motion: Floats) -> float:
    """When a ray first meets a box. It must not run along an axis."""
    walls = (boxes.reshape(-1, 2, 2) - origin) / motion
    enter, leave = walls.min(axis=1).max(axis=1, initial=0), walls.max(axis=1).min(axis=1, initial=1)
    return float(enter[enter <= leave].min(initial=math.inf))


def ray_costs(sizes: Iterable[int], density: float = 0.1) -> pd.DataFrame:
    """Slab tests per ray, for rays between two random points of a scene whose density stays the same."""
    rows = {}
    for n in sizes:
        boxes = uniform(n, density=density).boxes
        origins, ends = np.random.default_rng(0).uniform(*corners(bounds(boxes)), (2, _QUERIES, 2))
        search, motions = search_among(boxes), ends - origins
        right = [brute_force(boxes, origin, motion) for origin, motion in zip(origins, motions, strict=True)]
        walks = {
            "tree alone": watched(search, origins, motions, stop=False),
            "stop at a hit": watched(search, origins, motions, nearest_first=False),
            "stop, and open the nearest first": watched(search, origins, motions),
        }
        tests = {name: round((steps[:, 0] == Step.SLAB_TEST).sum() / _QUERIES) for name, (_, steps) in walks.items()}
        verified = all(np.allclose(hits.t, right) for name, (hits, _) in walks.items() if name.startswith("stop"))
        rows[n] = {"brute force": n, **tests, "verified": verified}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("boxes")


def near_costs(sizes: Iterable[int], k: int = 5) -> pd.DataFrame:
    """Node visits and box tests per point: for its k nearest, and for a radius that holds k on average."""
    rows = {}
    for n in sizes:
        rng, radius = np.random.default_rng(0), math.sqrt(k / (math.pi * n))
        points, queries = rng.random((n, 2)), rng.random((_QUERIES, 2))
        boxes, oracle = np.tile(points, 2), KDTree(points)
        index = make_index(boxes)
        index.search_trees(n)  # This builds the tree that suits many queries.
        found, nearest = index.nearest(queries, k), index.stats
        right = oracle.query(queries, k)[0].reshape(-1, k)
        grid = make_index(boxes, "grid", margin=radius)
        pairs, within = grid.pairs(), grid.stats
        close = pairs[np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1) <= radius]
        verified = PairSet.of(close) == PairSet.of(oracle.query_pairs(radius, output_type="ndarray"))
        rows[n] = {
            "brute force": n,
            f"{k} nearest, by tree": round((nearest.box_tests + nearest.node_visits) / _QUERIES, 1),
            "within a radius, by grid": round((within.box_tests + within.node_visits) / n, 1),
            "verified": verified and np.allclose(found.distances, right),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("points")


def cost_plot(table: pd.DataFrame, unit: str) -> style.Plot:
    """A table of `ray_costs` or `near_costs`, on logarithmic axes."""
    counts = table.drop(columns="verified")
    last, size = counts.iloc[-1], f"{counts.index[-1]:,} {counts.index.name}"
    title = f"Among {size}, {style.number(round(last.min()))} {unit} are enough"
    return line_chart(title, {unit: counts}, xscale="log", yscale="log")
