"""Rays and casts on a level beside pymunk, and rays on a mesh beside Embree. All sides must find the same hits."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from collisionlab import Activity, Circle, Mesh, World
from collisionlab.boxes import Floats, Ints, bounds, corners
from collisionlab.extras import require

from .race import OURS, Times, Trial, of_two_sets, race, timed

CELL_SIZES = (1, 2, 4, 8)  # of pymunk's spatial hash, in bricks
BALL_RADIUS, BALL_STEP = 0.4, 4  # in bricks

Reader = Callable[[Any], Floats]  # It finds each ray's t in what a call returned.
Peer = tuple[str, Callable[[], Any], Reader]


def _race(ours: Callable[[], Any], read_ours: Reader, peers: Iterator[Peer], error: float, rounds: int) -> Times:
    expected = read_ours(ours())

    def agreeing(read: Reader, result: Any) -> Ints:
        rays = np.flatnonzero(np.isclose(read(result), expected, rtol=0, atol=error))
        return of_two_sets(np.column_stack([rays, rays]))

    theirs: list[tuple[str, Trial]] = []
    with suppress(ImportError):
        theirs = [(name, timed(call, partial(agreeing, read))) for name, call, read in peers]
    return race(timed(ours, partial(agreeing, read_ours)), theirs, rounds)


def _times(hits: Any) -> Floats:
    return np.asarray(hits.t)


def _brick_side(boxes: Floats) -> float:
    return float(np.median(boxes[:, 2] - boxes[:, 0]))


def _level(boxes: Floats) -> World:
    world = World()
    world.add_boxes(boxes, activity=Activity.PASSIVE)
    return world


def _directions(rng: np.random.Generator, count: int) -> Floats:
    angles = rng.uniform(0, 2 * np.pi, count)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _free(world: World, spots: Floats, count: int, radius: float = 0.0) -> Floats:
    free = spots[world.cast_rays(spots, (0, 0), radius=radius).id < 0]
    if not len(free):
        raise ValueError("the level has no open ground for rays to start on")
    return np.resize(free, (count, 2))


def _pymunk(boxes: Floats, origins: Floats, motions: Floats, radius: float = 0.0) -> Iterator[Peer]:
    """With its tree and with its spatial hash. The rays are tuples beforehand, and the answers are read afterwards."""
    pymunk = require("pymunk")
    ends = list(zip(map(tuple, origins.tolist()), map(tuple, (origins + motions).tolist()), strict=True))
    anything = pymunk.ShapeFilter()

    def cast(query: Callable[..., Any]) -> list[Any]:
        return [query(start, end, radius, anything) for start, end in ends]

    def read(hits: list[Any]) -> Floats:
        return np.array([hit.alpha if hit else np.inf for hit in hits])

    for cell in (None, *CELL_SIZES):
        space = pymunk.Space()
        if cell:
            space.use_spatial_hash(cell * _brick_side(boxes), 10 * len(boxes))
        shuffled = np.random.default_rng(0).permutation(boxes).tolist()  # Rows in order would unbalance its tree.
        space.add(*(pymunk.Poly.create_box_bb(space.static_body, pymunk.BB(*box)) for box in shuffled))
        yield "pymunk", partial(cast, space.segment_query_first), read


def level_race(boxes: Floats, count: int, seed: int, rounds: int) -> Times:
    """Rays from open ground in any direction, a quarter of the level's longer side long."""
    world, rng, (low, high) = _level(boxes), np.random.default_rng(seed), corners(bounds(boxes))
    origins = _free(world, rng.uniform(low, high, (4 * count, 2)), count)
    motions = _directions(rng, count) * (high - low).max() / 4
    return _race(partial(world.cast_rays, origins, motions), _times, _pymunk(boxes, origins, motions), 1e-9, rounds)


def ball_races(boxes: Floats, count: int, seed: int, rounds: int) -> tuple[Times, Times]:
    """Balls that start near bricks, cast one at a time and as a batch.

    pymunk searches its index with the bare segment, so it overlooks a brick that only the radius reaches. Only the
    balls whose hit it finds are raced.
    """
    world, rng, side = _level(boxes), np.random.default_rng(seed), _brick_side(boxes)
    radius, centres = BALL_RADIUS * side, np.add(*corners(boxes)) / 2
    spots = rng.choice(centres, 8 * count) + rng.uniform(-3 * side, 3 * side, (8 * count, 2))
    origins, motions = _free(world, spots, 2 * count, radius), BALL_STEP * side * _directions(rng, 2 * count)
    kept = np.arange(count)
    with suppress(ImportError):
        theirs = np.array([read(call()) for _, call, read in _pymunk(boxes, origins, motions, radius)])
        ours = world.cast_rays(origins, motions, radius=radius).t
        if (theirs < ours - 1e-9).any():
            raise RuntimeError(f"pymunk and {OURS} disagree on a hit")
        kept = np.flatnonzero((theirs <= ours + 1e-9).all(axis=0))[:count]
    origins, motions, ball = origins[kept], motions[kept], Circle((0, 0), radius)
    casts = [(ball.placed(origin), tuple(motion)) for origin, motion in zip(origins, motions.tolist(), strict=True)]

    peers = partial(_pymunk, boxes, origins, motions, radius)

    def read_each(hits: list[Any]) -> Floats:
        return np.array([hit.t if hit else np.inf for hit in hits])

    singly = _race(lambda: [world.cast(*cast) for cast in casts], read_each, peers(), 1e-9, rounds)
    return singly, _race(partial(world.cast_rays, origins, motions, radius=radius), _times, peers(), 1e-9, rounds)


def slide_race(count: int, seed: int, rounds: int) -> Times:
    """A ball on a floor of tiles, pulled down as it walks. The peer is one cast of the same ball and motion."""
    world, rng = _level(np.array([(x, -1, x + 1, 0) for x in range(200)])), np.random.default_rng(seed)
    ball, step = Circle((0, 0), 0.4), (0.2, -0.1)
    balls = [ball.placed((x, 0.4008)) for x in rng.uniform(1, 198, count)]

    def landed(floors: list[Any]) -> Ints:
        rows = np.flatnonzero([np.allclose(normal, (0, -1)) for normal in floors])
        return of_two_sets(np.column_stack([rows, rows]))

    slides = timed(lambda: [world.slide(b, step) for b in balls], lambda found: landed([f.normals for f in found]))
    casts = timed(lambda: [world.cast(b, step) for b in balls], lambda found: landed([f.normal for f in found]))
    return race(slides, [("one cast each", casts)], rounds)


def _embree(vertices: Floats, faces: Ints, origins: Floats, motions: Floats) -> Iterator[Peer]:
    """It works in single precision, and gets its rays so."""
    scene = require("embreex.rtcore_scene").EmbreeScene()
    require("embreex.mesh_construction").TriangleMesh(scene, vertices.astype(np.float32), faces.astype(np.int32))
    call = partial(scene.run, origins.astype(np.float32), motions.astype(np.float32), output=True)
    yield "Embree", call, lambda hits: np.where(hits["primID"] >= 0, hits["tfar"], np.inf)


def mesh_race(vertices: Floats, faces: Ints, count: int, seed: int, rounds: int) -> Times:
    """Rays from a sphere around the mesh, through random points of its AABB and out the other side."""
    world, rng, low, high = World(), np.random.default_rng(seed), vertices.min(axis=0), vertices.max(axis=0)
    world.add(Mesh(vertices, faces), activity=Activity.PASSIVE)
    outward = rng.normal(size=(count, 3))
    origins = (low + high) / 2 + outward * np.linalg.norm(high - low) / np.linalg.norm(outward, axis=1, keepdims=True)
    motions = 4 * (rng.uniform(low, high, (count, 3)) - origins)
    peers = _embree(vertices, faces, origins, motions)
    return _race(partial(world.cast_rays, origins, motions), _times, peers, 1e-4, rounds)


def ray_races(
    boxes: Floats, vertices: Floats, faces: Ints, count: int, seed: int, rounds: int
) -> Iterator[tuple[str, Times]]:
    """Each row of the table, with its label."""
    yield f"{count:,} rays on {len(boxes):,} bricks", level_race(boxes, count, seed, rounds)
    yield f"{count:,} rays on {len(faces):,} triangles", mesh_race(vertices, faces, count, seed, rounds)
    singly, together = ball_races(boxes, count, seed, rounds)
    yield f"{count:,} balls near bricks, one `cast` at a time", singly
    yield f"{count:,} balls near bricks, in one `cast_rays`", together
    yield f"{count // 10:,} balls on a floor, one `slide` each", slide_race(count // 10, seed, rounds)
