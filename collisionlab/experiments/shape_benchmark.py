"""The narrow phase against shapely and python-fcl, on the same input and with the same answers."""

import json
import statistics
import time
from collections.abc import Callable
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..boxes import Floats, Ints
from ..broad import find_pairs
from ..extras import require
from ..narrow import Compound, Mesh, Polygon, Shape, intersects
from ..narrow.pool import ShapePool

Region = list[list[Floats]]  # polygons, each an outline and then its holes
Trial = Callable[[], Callable[[], Any]]  # prepares fresh input, untimed, and returns the call to time

POSES = 200


class Row(NamedTuple):
    work: str
    peer: str
    peer_seconds: float
    our_seconds: float


def _read_regions(path: str | PathLike[str]) -> list[Region]:
    regions = []
    for feature in json.loads(Path(path).read_text(encoding="utf-8")).get("features", []):
        geometry = feature.get("geometry") or {}
        if geometry.get("type") in ("Polygon", "MultiPolygon"):
            polygons = geometry["coordinates"] if "Multi" in geometry["type"] else [geometry["coordinates"]]
            regions.append([[np.array(ring, np.float64)[:, :2] for ring in rings] for rings in polygons])
    if not regions:
        raise ValueError(f"{path}: no feature is a Polygon or a MultiPolygon")
    return regions


def _generated_regions(side: int = 15, detail: int = 15) -> list[Region]:
    """Squares of a warped lattice, some left out: like countries, most neighbours share a border exactly."""
    rng = np.random.default_rng(0)
    lattice = np.indices((side * detail + 1,) * 2).transpose(1, 2, 0).astype(np.float64)
    lattice += 3 * np.sin(lattice[..., ::-1] / 7) + rng.uniform(-0.3, 0.3, lattice.shape)
    regions = []
    for i, j in np.argwhere(rng.random((side, side)) < 0.8) * detail:
        cell = lattice[i : i + detail + 1, j : j + detail + 1]
        regions.append([[np.concatenate([cell[:-1, 0], cell[-1, :-1], cell[:0:-1, -1], cell[0, ::-1]])]])
    return regions


def _generated_mesh(around: int = 100, across: int = 32) -> tuple[Floats, Ints]:
    """A lumpy ring of 6,400 triangles."""
    i, j = np.indices((around, across)).reshape(2, -1)
    u, v = 2 * np.pi * i / around, 2 * np.pi * j / across
    tube = 0.7 + 0.2 * np.sin(5 * u)
    out = 2 + tube * np.cos(v)
    a, b, c, d = ((i + di) % around * across + (j + dj) % across for di, dj in ((0, 0), (1, 0), (1, 1), (0, 1)))
    vertices = np.column_stack([out * np.cos(u), out * np.sin(u), tube * np.sin(v)])
    return vertices, np.column_stack([a, b, c, a, c, d]).reshape(-1, 3)


def _race(work: str, peer: str, theirs: Trial, ours: Trial, repeats: int, answer: Callable[[Any], Any]) -> Row:
    """Median times, taken in turns after one round of warming up. Every round's answers must agree."""
    seconds: tuple[list[float], list[float]] = [], []
    for _ in range(repeats + 1):
        answers = []
        for trial, times in zip((theirs, ours), seconds, strict=True):
            call = trial()
            start = time.perf_counter()
            result = call()
            times.append(time.perf_counter() - start)
            answers.append(answer(result))
        if answers[0] != answers[1]:
            raise RuntimeError(f"{work}: collisionlab and {peer} give different answers")
    return Row(work, peer, statistics.median(seconds[0][1:]), statistics.median(seconds[1][1:]))


def _race_regions(regions: list[Region], repeats: int) -> Row:
    """Both sides start from fresh shapes, and build every tree and hierarchy within the time."""
    shapely = require("shapely")

    def their_pairs(shapes: Any) -> Any:
        i, j = shapely.STRtree(shapes).query(shapes)
        i, j = i[i < j], j[i < j]
        shapely.prepare(shapes)
        hits = shapely.intersects(shapes[i], shapes[j])
        return np.column_stack([i[hits], j[hits]])

    def our_pairs(shapes: list[Shape]) -> Ints:
        pool = ShapePool(2)
        pairs = find_pairs(pool.boxes(pool.add(shapes)))
        return pairs[pool.intersects(pairs)]

    def shapes_of(polygon: Any, union: Any) -> list[Any]:
        members = [[polygon(rings[0], rings[1:]) for rings in region] for region in regions]
        return [union(group) if len(group) > 1 else group[0] for group in members]

    return _race(
        f"all intersecting pairs of {len(regions):,} regions",
        "shapely",
        lambda: partial(their_pairs, np.array(shapes_of(shapely.Polygon, shapely.MultiPolygon))),
        lambda: partial(our_pairs, shapes_of(Polygon, Compound)),
        repeats,
        lambda pairs: sorted(pairs.tolist()),
    )


def _race_meshes(vertices: Floats, faces: Ints, repeats: int) -> list[Row]:
    fcl = require("fcl")

    def their_model() -> Any:
        model = fcl.BVHModel()
        model.beginModel(len(vertices), len(faces))
        model.addSubModel(vertices, faces)
        model.endModel()
        return model

    def our_model() -> Mesh:
        mesh = Mesh(vertices, faces)
        intersects(mesh, mesh, max_depth=0)  # the first use builds the hierarchy
        return mesh

    # Random turns, and shifts after which the two are near: some touch, and others only just miss.
    rng = np.random.default_rng(0)
    turns = np.linalg.qr(rng.normal(size=(POSES, 2, 3, 3)))[0]
    turns *= np.sign(np.linalg.det(turns))[..., None, None]
    shifts = rng.uniform(-0.4, 0.4, (POSES, 2, 3)) * np.ptp(vertices, axis=0).max() - turns @ vertices.mean(axis=0)
    poses = list(zip(shifts.reshape(-1, 3), turns.reshape(-1, 3, 3), strict=True))
    request = fcl.CollisionRequest()

    def their_queries(model: Any) -> Callable[[], list[bool]]:
        posed = [fcl.CollisionObject(model, fcl.Transform(turn, shift)) for shift, turn in poses]
        calls = [(a, b, request, fcl.CollisionResult()) for a, b in zip(posed[::2], posed[1::2], strict=True)]
        return lambda: [fcl.collide(*call) > 0 for call in calls]

    def our_queries(mesh: Mesh) -> Callable[[], list[bool]]:
        posed = [mesh.placed(shift, turn) for shift, turn in poses]
        calls = list(zip(posed[::2], posed[1::2], strict=True))
        return lambda: [intersects(*call) for call in calls]

    def ask(model: Any) -> list[bool]:
        return (our_queries if isinstance(model, Mesh) else their_queries)(model)()

    name = f"{len(faces):,} triangles"
    built = _race(f"hierarchy of {name}", "python-fcl", lambda: their_model, lambda: our_model, repeats, ask)
    theirs, ours = partial(their_queries, their_model()), partial(our_queries, our_model())
    work, peer, *seconds = _race(f"yes or no for two meshes of {name}", "python-fcl", theirs, ours, repeats, list)
    return [built, Row(work, peer, seconds[0] / POSES, seconds[1] / POSES)]


def shape_benchmark(
    geojson: str | PathLike[str] | None = None, mesh: str | PathLike[str] | None = None, *, repeats: int = 15
) -> list[Row]:
    """Time three jobs against a peer: all intersecting regions, a mesh's hierarchy, and one mesh query.

    The files are a GeoJSON FeatureCollection and a mesh that trimesh reads; without one, a generated stand-in
    is used. Times are medians of `repeats` rounds, and a query's is the mean over its round's poses.
    """
    if repeats < 1:
        raise ValueError(f"repeats must be 1 or more, not {repeats}")
    regions = _generated_regions() if geojson is None else _read_regions(geojson)
    if mesh is None:
        vertices, faces = _generated_mesh()
    else:
        loaded = require("trimesh").load(str(mesh), force="mesh", process=False)
        vertices, faces = np.array(loaded.vertices), np.array(loaded.faces)
    return [_race_regions(regions, repeats), *_race_meshes(vertices, faces, repeats)]
