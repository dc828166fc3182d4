"""The narrow phase against shapely, python-fcl and coal, on the same input and with the same answers."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
import trimesh

from collisionlab.boxes import Floats, Ints
from collisionlab.broad import find_pairs
from collisionlab.extras import require
from collisionlab.formats import load_scene
from collisionlab.narrow import Compound, Mesh, Polygon, Shape, distance, intersects
from collisionlab.narrow.pool import ShapePool
from collisionlab.scenes.teapot import teapot

from .race import Times, Trial, race, timed

Region = list[list[Floats]]  # polygons, each an outline and then its holes
Poses = list[tuple[Floats, Floats]]  # offsets and rotations

POSES = 200


def _trial(prepare: Callable[[], Callable[[], Any]], finish: Callable[[Any], Ints] = np.asarray) -> Trial:
    """`prepare` makes fresh input and returns the call to time, whose result `finish` turns into pairs."""

    return lambda: timed(prepare(), finish)()


def _read_regions(path: str) -> list[Region]:
    groups = [shape.shapes if isinstance(shape, Compound) else [shape] for shape in load_scene(path).shapes]
    regions = [[[part.vertices, *part.holes] for part in group if isinstance(part, Polygon)] for group in groups]
    if not any(regions):
        raise ValueError(f"{path}: no feature is a Polygon or a MultiPolygon")
    return [region for region in regions if region]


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


def _race_regions(regions: list[Region], rounds: int) -> Times:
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

    theirs = _trial(lambda: partial(their_pairs, np.array(shapes_of(shapely.Polygon, shapely.MultiPolygon))))
    ours = _trial(lambda: partial(our_pairs, shapes_of(Polygon, Compound)))
    return race(ours, [("shapely", theirs)], rounds)


def _poses(vertices: Floats, spreads: Floats | float) -> Poses:
    """Pairs of random turns about the middle, with shifts of up to `spreads` times the size along each axis."""
    rng = np.random.default_rng(0)
    turns = np.linalg.qr(rng.normal(size=(POSES, 2, 3, 3)))[0]
    turns *= np.sign(np.linalg.det(turns))[..., None, None]
    shifts = rng.uniform(-1, 1, (POSES, 2, 3)) * np.reshape(spreads, (-1, 1, 1)) * np.ptp(vertices, axis=0).max()
    shifts -= turns @ vertices.mean(axis=0)
    return list(zip(shifts.reshape(-1, 3), turns.reshape(-1, 3, 3), strict=True))


class MeshLibrary(NamedTuple):
    """python-fcl or coal. coal is a fork of FCL, so most calls have the same names in both."""

    name: str
    module: Any
    build: Callable[[], Any]
    transform: Any

    def queries(self, model: Any, poses: Poses, kind: str) -> Callable[[], list[float]]:
        """The call that asks about each two poses. `kind` is "Collision" or "Distance"."""
        module = self.module
        ask, request = module.distance if kind == "Distance" else module.collide, getattr(module, f"{kind}Request")()
        posed = [module.CollisionObject(model, self.transform(turn, shift)) for shift, turn in poses]
        calls = [(a, b, request, getattr(module, f"{kind}Result")()) for a, b in _in_twos(posed)]
        return lambda: [ask(*call) for call in calls]


def _in_twos(items: list[Any]) -> list[tuple[Any, Any]]:
    return list(zip(items[::2], items[1::2], strict=True))


def _mesh_libraries(vertices: Floats, faces: Ints) -> Iterator[MeshLibrary]:
    def fcl_model() -> Any:
        model = fcl.BVHModel()
        model.beginModel(len(vertices), len(faces))
        model.addSubModel(vertices, faces)
        model.endModel()
        return model

    def coal_model() -> Any:
        model = coal.BVHModelOBBRSS()
        model.beginModel(len(faces), len(vertices))
        model.addVertices(vertices)
        model.addTriangles(faces)
        model.endModel()
        return model

    with suppress(ImportError):
        fcl = require("fcl")
        yield MeshLibrary("python-fcl", fcl, fcl_model, fcl.Transform)
    with suppress(ImportError):
        coal = import_module("coal")
        yield MeshLibrary("coal", coal, coal_model, coal.Transform3s)


def _our_queries(ask: Callable[[Shape, Shape], Any], mesh: Mesh, poses: Poses) -> Callable[[], list[Any]]:
    calls = _in_twos([mesh.placed(*pose) for pose in poses])
    return lambda: [ask(*call) for call in calls]


def _race_meshes(vertices: Floats, faces: Ints, rounds: int) -> Iterator[Times]:
    """Building a hierarchy, one question of touch, and one distance."""

    def our_model() -> Mesh:
        mesh = Mesh(vertices, faces)
        intersects(mesh, mesh, max_depth=0)  # The first use builds the hierarchy.
        return mesh

    def as_pairs(chosen: Any) -> Ints:
        return np.arange(2 * len(chosen)).reshape(-1, 2)[np.array(chosen, bool)]

    def race_queries(ask: Callable[..., Any], kind: str, poses: Poses, finish: Callable[[Any], Ints]) -> Times:
        theirs = [(each.name, _trial(partial(each.queries, each.build(), poses, kind), finish)) for each in libraries]
        times = race(_trial(partial(_our_queries, ask, mesh, poses), finish), theirs, rounds)
        return {name: seconds / (len(poses) // 2) for name, seconds in times.items()}

    def their_hits(library: MeshLibrary, model: Any) -> Ints:
        return as_pairs(library.queries(model, near, "Collision")())

    libraries, mesh = list(_mesh_libraries(vertices, faces)), our_model()
    near = _poses(vertices, 0.4)  # Some of these touch, and others only just miss.
    builds = [(each.name, timed(each.build, partial(their_hits, each))) for each in libraries]
    yield race(timed(our_model, lambda built: as_pairs(_our_queries(intersects, built, near)())), builds, rounds)
    yield race_queries(intersects, "Collision", near, as_pairs)

    # These run from near to far. Poses that touch are left out, since they need no search for a distance.
    spread = _in_twos(_poses(vertices, np.geomspace(0.4, 4, POSES)))
    apart = [pose for a, b in spread if not intersects(mesh.placed(*a), mesh.placed(*b)) for pose in (a, b)]
    expected = _our_queries(distance, mesh, apart)()
    yield race_queries(distance, "Distance", apart, lambda found: as_pairs(np.isclose(found, expected, 1e-9, 0)))


def read_mesh(path: str | None) -> tuple[Floats, Ints]:
    """The vertices and faces of a file, or of the generated stand-in."""
    if path is None:
        return teapot(46)
    loaded = trimesh.load_mesh(path, process=False)
    return np.array(loaded.vertices), np.array(loaded.faces)


def shape_races(geojson: str | None, mesh: str | None, rounds: int) -> dict[str, Times]:
    """All intersecting regions, a mesh's hierarchy and two mesh queries. Stand-ins replace missing files."""
    regions = _generated_regions() if geojson is None else _read_regions(geojson)
    vertices, faces = read_mesh(mesh)
    built, asked, measured = _race_meshes(vertices, faces, rounds)
    return {
        f"All intersecting pairs of {len(regions):,} regions": _race_regions(regions, rounds),
        f"The hierarchy of {len(faces):,} triangles": built,
        "Whether two such meshes touch": asked,
        "Their distance": measured,
    }
