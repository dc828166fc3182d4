"""`World.cast_rays` against exact fractions, shapely, brute force and `cast`."""

import copy
from fractions import Fraction

import numpy as np
import pytest
from random_shapes import random_shape, random_turn
from rational_geometry import determinant, difference, rational
from scipy.spatial import ConvexHull

import collisionlab as cl

PASSIVE, INACTIVE = cl.Activity.PASSIVE, cl.Activity.INACTIVE


def tiles(rng, dim, side=10):
    cells = rng.permutation(np.argwhere(rng.random((side,) * dim) < 0.3))
    return np.hstack([cells, cells + 1.0])


def world_of(kind, rng, dim):
    world = cl.World()
    if kind == "tiles":
        world.add_boxes(tiles(rng, dim, 10 if dim == 2 else 6), activity=PASSIVE)
    elif kind == "rounded":
        for _ in range(8):
            hull = cl.Convex(rng.integers(-2, 2, (rng.integers(1, 7), dim)), rng.integers(3) / 2)
            world.add(hull.placed(rng.integers(0, 10, dim)))
    else:
        for k in range(8):
            shape = random_shape(rng, dim).placed(np.zeros(dim), random_turn(rng, dim) if kind == "turned" else None)
            world.place(world.add(shape, activity=k % 2), rng.integers(-2, 13, dim))
    return world


def assert_as_cast(world, origins, motions, mask=None, radius=0.0):
    hits = world.cast_rays(origins, motions, mask=mask, radius=radius)
    for k, (origin, motion) in enumerate(zip(origins, motions, strict=True)):
        ball = cl.Circle(np.zeros(len(origin)), radius).placed(origin)
        hit = world.cast(ball, motion, mask=None if mask is None else mask[k])
        expected = np.hstack(hit) if hit else [-1, np.inf, *[np.nan] * 2 * len(origin)]
        assert np.array_equal(np.hstack([field[k] for field in hits]), expected, equal_nan=True), (origin, motion)
    return hits


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("kind", ["tiles", "shapes", "turned", "rounded"])
def test_rays_answer_as_cast_does(kind, dim):
    rng = np.random.default_rng(dim)
    world = world_of(kind, rng, dim)
    origins = rng.uniform(-15, 25, (60, dim))
    origins[:20] = rng.uniform(0, 10, (20, dim))
    hits = assert_as_cast(world, origins, 1.5 * (rng.uniform(0, 10, (60, dim)) - origins))
    assert_as_cast(world, origins[:30], rng.normal(0, 8, (30, dim)), radius=0.4)
    landed = hits.point[(hits.id >= 0) & (hits.t > 0)]
    assert len(landed) > 3
    assert_as_cast(world, landed, rng.normal(0, 8, landed.shape))
    on_grid = rng.integers(0, 20, (100, dim)) / 2
    on_grid[::2] //= 1
    assert_as_cast(world, on_grid, rng.integers(-2, 3, (100, dim)) * 2.0)


def exact_entry(box, origin, motion):
    """When a ray goes into the inside of a box, in fractions; infinite if it does not."""
    (low, high), enter, leave = rational(np.reshape(box, (2, -1))), -np.inf, np.inf
    for a, b, start, speed in zip(low, high, *rational([origin, motion]), strict=True):
        if speed:
            near, far = sorted([(a - start) / speed, (b - start) / speed])
            enter, leave = max(enter, near), min(leave, far)
        elif not a < start < b:
            return np.inf
    return max(enter, 0) if enter < leave and leave > 0 and enter <= 1 else np.inf


@pytest.mark.parametrize(
    ("dim", "scale", "shift"), [(2, 1, 0), (2, 2.0**-600, 0), (2, 2.0**400, 0), (2, 1, 1e6), (3, 1, 0)]
)
def test_rays_that_line_up_with_tiles_get_as_far_as_the_best_ray_beside_them(dim, scale, shift):
    rng, world = np.random.default_rng(dim), cl.World()
    boxes = tiles(rng, dim, 6 if dim == 2 else 3)
    world.add_boxes(boxes * scale + shift)
    origins, motions = rng.integers(0, 12 if dim == 2 else 7, (60, dim)) / 2, rng.integers(-2, 3, (60, dim)) * 2.0
    hits = world.cast_rays(origins * scale + shift, motions * scale)
    angles = np.arange(16) * np.pi / 8 + 0.1
    nudges = np.column_stack([np.cos(angles), np.sin(angles), 0.7 * (-1) ** np.arange(16)])[:, :dim] * 1e-9
    for origin, motion, t in zip(origins, motions, hits.t, strict=True):
        own = min(exact_entry(box, origin, motion) for box in boxes)
        assert t <= own, (origin, motion)  # It never gets into a tile.
        if t < own:  # Then it is stopped in a seam, which is closed on every side.
            for nudge in nudges:
                assert min(exact_entry(box, origin + nudge, 1.001 * motion) for box in boxes) < t + 1e-6, (
                    origin,
                    motion,
                )
        if dim == 2 and t == np.inf:  # Then there is a way past on one side.
            assert any(min(exact_entry(box, origin + nudge, motion) for box in boxes) > 1 for nudge in nudges)


def test_rays_on_triangles_against_exact_fractions():
    rng, world = np.random.default_rng(1), cl.World()
    mesh = cl.Mesh(rng.normal(size=(36, 3)), np.arange(36).reshape(-1, 3)).placed((5, -3, 2), random_turn(rng, 3))
    world.add(mesh)
    origins = rng.normal((5, -3, 2), 2, (30, 3))
    motions = 2 * (rng.normal((5, -3, 2), 0.5, (30, 3)) - origins)
    hits = world.cast_rays(origins, motions)
    for origin, motion, t in zip(rational(origins), rational(motions), hits.t, strict=True):
        first = np.inf
        for a, b, c in map(rational, mesh.vertices[mesh.faces]):
            columns, target = [motion, difference(a, b), difference(a, c)], difference(a, origin)
            when, u, v = (
                Fraction(determinant([*columns[:k], target, *columns[k + 1 :]]), determinant(columns)) for k in range(3)
            )
            first = min(first, float(when)) if min(when, u, v, 1 - when, 1 - u - v) >= 0 else first
        assert t == pytest.approx(first, abs=1e-11)
    assert np.isfinite(hits.t).sum() > 15


def test_rays_with_a_radius_against_shapely():
    shapely, rng, world = pytest.importorskip("shapely"), np.random.default_rng(0), cl.World()
    boxes = tiles(rng, 2)
    world.add_boxes(boxes)
    walls = shapely.union_all(shapely.box(*boxes.T))
    origins, motions, radii = rng.uniform(0, 10, (400, 2)), rng.normal(0, 2, (400, 2)), rng.uniform(0, 0.4, 400)
    hits = world.cast_rays(origins, motions, radius=radii)
    ends, is_inside = origins + hits.t.clip(0, 1)[:, None] * motions, walls.distance(shapely.points(origins)) < radii
    assert ((hits.t == 0) == is_inside).all()
    assert (walls.distance(shapely.linestrings(np.stack([origins, ends], axis=1))) > radii - 1e-9)[~is_inside].all()
    is_hit = ~is_inside & (hits.id >= 0)
    assert is_hit.sum() > 50 and np.allclose(walls.distance(shapely.points(ends[is_hit])), radii[is_hit])
    assert np.allclose((ends + radii[:, None] * hits.normal)[is_hit], hits.point[is_hit])


def test_a_guard_does_not_see_himself():
    world = cl.World()
    guards = world.add_shapes([cl.Circle((0, 0), 1), cl.Circle((5, 0), 1)])
    eyes, looks = [(0, 0), (5, 0)], [(9, 0), (-9, 0)]
    assert world.cast_rays(eyes, looks).id.tolist() == [0, 1]
    assert world.cast_rays(eyes, looks, ignore=guards).id.tolist() == [1, 0]
    assert world.cast_rays(eyes, looks, ignore=0).id.tolist() == [1, 1]


def test_a_ray_along_a_floor_of_voxels_reaches_the_wall():
    world = cl.World()
    wall = world.add_boxes([(x, y, -1, x + 1, y + 1, 0) for x in range(50) for y in (0, 1)] + [(45, 0, 0, 46, 2, 1)])[
        -1
    ]
    hits = world.cast_rays([(0, 0.5, 0), (0, 1, 0)], (50, 0, 0))
    assert hits.id.tolist() == [wall] * 2 and hits.t.tolist() == [0.9] * 2


def test_against_shapely():
    shapely, rng, world = pytest.importorskip("shapely"), np.random.default_rng(0), cl.World()
    ring, hole = np.array([(0, 0), (6, 0), (6, 6), (3, 4), (0, 6)]), np.array([(1, 1), (5, 1), (3, 3)])
    shapes = [cl.Polygon(ring, [hole]), cl.Polyline(ring)] * 10
    ids = world.add_shapes(shapes)
    world.place(ids, rng.uniform(0, 40, (20, 2)), rng.uniform(0, 7, 20))
    placed = list(map(world.shape, ids))
    theirs = [
        shapely.LineString(s.points) if k % 2 else shapely.Polygon(s.vertices, s.holes) for k, s in enumerate(placed)
    ]
    origins, motions = rng.uniform(0, 40, (500, 2)), rng.normal(0, 15, (500, 2))
    met = shapely.intersection(shapely.linestrings(np.stack([origins, origins + motions], axis=1))[:, None], theirs)
    times = np.nan_to_num(shapely.distance(shapely.points(origins)[:, None], met), nan=np.inf, posinf=np.inf)
    hits, first = world.cast_rays(origins, motions), times.min(axis=1)
    assert np.allclose(hits.t, first / np.hypot(*motions.T))
    assert (hits.id == np.where(first < np.inf, times.argmin(axis=1), -1)).all()


def test_no_ray_leaks_from_a_closed_mesh():
    rng, world = np.random.default_rng(0), cl.World()
    points = rng.normal(size=(300, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    mesh = cl.Mesh(points, ConvexHull(points).simplices).placed((1000.1, -3, 7), random_turn(rng, 3))
    world.add(mesh)
    corners, share = mesh.vertices[mesh.faces], rng.random((len(mesh.faces), 3, 1))
    aims = np.vstack([mesh.vertices, (share * corners + (1 - share) * np.roll(corners, 1, axis=1)).reshape(-1, 3)])
    eye = np.array([1000.2, -2.8, 7.3])
    assert np.allclose(world.cast_rays(eye, 2 * (aims - eye)).t, 0.5)


def test_rays_see_every_change():
    rng, world = np.random.default_rng(0), cl.World(margin=0.5)
    boxes, alive = {}, {}

    def add(count):
        low, activity = rng.uniform(0, 30, (count, 2)), rng.integers(3, size=count)
        new = np.hstack([low, low + 1])
        ids = world.add_boxes(new, activity=activity).tolist()
        boxes.update(zip(ids, new, strict=True))
        alive.update(zip(ids, activity != INACTIVE, strict=True))

    add(400)
    for frame in range(24):
        i, gone = int(rng.choice(list(alive))), rng.permutation(list(alive))[: 300 if frame == 13 else 3]
        if frame % 4 == 0:
            world.place(i, rng.normal(0, 5, 2))
            boxes[i] = world.shape(i).box
        elif frame % 4 == 1:
            world.remove(gone)
            alive = {i: seen for i, seen in alive.items() if i not in gone}
        elif frame % 4 == 2:
            world.set_activity(i, frame % 3)
            alive[i] = frame % 3 != INACTIVE
            world.step()
        else:
            add(3)
            world = copy.copy(world) if frame == 19 else world
        ids = np.array([i for i, seen in alive.items() if seen])
        origins, motions = rng.uniform(0, 30, (2, 300, 2)) - [[[0]], [[15]]]
        walls = (np.array([boxes[i] for i in ids]).reshape(-1, 1, 2, 2) - origins[:, None]) / motions[:, None]
        enter, leave = walls.min(axis=2).max(axis=2, initial=0), walls.max(axis=2).min(axis=2, initial=1)
        times, hits = np.where(enter <= leave, enter, np.inf), world.cast_rays(origins, motions)
        assert np.allclose(hits.t, times.min(axis=0))
        assert (hits.id == np.where(hits.t < np.inf, ids[times.argmin(axis=0)], -1)).all()


def test_objects_that_move_rest_and_move_again_are_seen_where_they_are():
    world = cl.World()
    movers = world.add_boxes([(x, 0, x + 0.5, 1) for x in range(12)])
    heights, eyes = np.zeros(12), [(x + 0.25, -1) for x in range(12)]
    for frame in range(60):
        heights[frame * 5 % 12] = frame
        world.place(movers[frame * 5 % 12], (0, frame))
        assert world.cast_rays(eyes, (0, 100)).point[:, 1].tolist() == heights.tolist()


def test_masks():
    world = cl.World()
    world.add_boxes([(x, 0, x + 1, 1) for x in (1, 3, 5)], category=[0, 2, 1 << 63])
    origins, motions = np.full((4, 2), 0.5), np.tile([9.0, 0], (4, 1))
    assert assert_as_cast(world, origins, motions, [2, 1 << 63, -1, 0]).id.tolist() == [1, 2, 1, -1]
    assert world.cast_rays(origins, motions, mask=2).id.tolist() == [1] * 4
    assert world.cast_rays(origins, motions).id.tolist() == [0] * 4


def test_a_ray_may_be_endless():
    world = cl.World()
    world.add_boxes([(4, -1, 5, 1), (2, 0.001, 3, 1)])
    hits = world.cast_rays((0, 0), (1e100, 0))
    assert hits.id == 0 and np.allclose(hits.point, (4, 0))


def test_empty_batches_and_worlds():
    world = cl.World()
    assert world.cast_rays((0, 0, 0), [(1, 0, 0)] * 2).normal.shape == (2, 3)
    assert world.cast_rays([], (1, 0, 0)).point.shape == (0, 3)
    ball = world.add(cl.Circle((0, 0), 1))
    for origins, motions in (([], []), (np.empty((0, 2)), (1, 0)), ((0, 0), [])):
        assert [field.shape for field in world.cast_rays(origins, motions)] == [(0,), (0,), (0, 2), (0, 2)]
    world.remove(ball)
    hits = world.cast_rays((0, 0), (1, 0))
    assert (hits.id.tolist(), hits.id.dtype, hits.t.tolist()) == ([-1], np.int64, [np.inf])


@pytest.mark.parametrize(
    ("origins", "motions", "options", "words"),
    [
        ([(0, 0), (np.nan, 0)], (1, 0), {}, "origins: row 1 holds NaN"),
        ((0, 0), [(1, 0), (1, 0), (np.inf, 0)], {}, "motions: row 2"),
        ((0, 0, 0), (1, 0, 0), {}, "origins needs 2 numbers"),
        ([(0, 0)] * 2, [(1, 0)] * 3, {}, "2 origins but 3 motions"),
        ([(0, 0)] * 2, (1, 0), {"mask": [1, 2, 3]}, r"mask .* one per ray \(2\)"),
        ([(0, 0)] * 2, (1, 0), {"ignore": [1, 2, 3]}, r"ignore .* one per ray \(2\)"),
        ([(0, 0)] * 2, (1, 0), {"radius": -1}, "radius must be from 0"),
        ([(0, 0)] * 2, (1, 0), {"radius": [1, np.nan]}, "radius must be from 0"),
    ],
)
def test_bad_input_names_its_cause(origins, motions, options, words):
    world = cl.World()
    world.add(cl.Circle((0, 0), 1))
    with pytest.raises(ValueError, match=words):
        world.cast_rays(origins, motions, **options)
