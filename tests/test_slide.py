"""`World.slide`: known moves, and seeded walkers that must never stall or end inside a wall."""

import numpy as np
import pandas as pd
import pytest

import collisionlab as cl
from collisionlab.narrow.shapes import box_shape as box
from collisionlab.scenes.teapot import teapot

UNIT = box((0, 0, 1, 1))
FLOOR = [(x, -1, x + 1, 0) for x in range(-2, 12)]


def world_of(*shapes, boxes=()):
    world = cl.World()
    world.add_boxes(boxes)
    world.add_shapes(shapes)
    return world


def walker_of(name, dim):
    """Each is 0.7 wide, and stands on the origin."""
    up = np.eye(dim)[-1]
    return {
        "box": box([*(-0.35 * (1 - up)), *(0.35 + 0.35 * up)]),
        "ball": cl.Circle(0.35 * up, 0.35),
        "capsule": cl.Convex([0.35 * up, 0.8 * up], 0.35),
    }[name]


every_walker = pytest.mark.parametrize("name", ["box", "ball", "capsule"])
every_float = pytest.mark.parametrize("kind", [np.float64, np.float32])


def test_it_lands_slides_and_stops_a_skin_from_the_wall():
    world = world_of(boxes=[*FLOOR, (8, 0, 9, 3)])
    motion, ids, normals = world.slide(UNIT.placed((0.5, 1)), (20, -10), skin=0.01)
    assert motion == pytest.approx((6.49, -0.99))
    assert len(FLOOR) in ids and {tuple(normal) for normal in normals} == {(0, -1), (1, 0)}
    free = world.slide(UNIT.placed((0, 1)), pd.Series({"y": 1.0, "x": 2.0}))
    assert (free.motion.tolist(), free.ids.shape, free.normals.shape) == ([2, 1], (0,), (0, 2))
    assert cl.World().slide(UNIT, (2, 1)).motion.tolist() == [2, 1]


@pytest.mark.parametrize("depth", [0, 1e-7, 0.01, 0.3])
@pytest.mark.parametrize("start", [0, 0.004, 0.5])
def test_a_shallow_overlap_is_left_straight_upward(start, depth):
    found = world_of(boxes=FLOOR).slide(UNIT.placed((start, -depth)), (2, -0.1))
    assert found.motion == pytest.approx((2, depth + 0.001), abs=1e-4)
    assert (found.normals == (0, -1)).all()


def test_a_ball_is_not_launched_by_the_seams_of_a_floor():
    world, ball = world_of(boxes=FLOOR), cl.Circle((0, 0.4008), 0.4)
    for x in np.linspace(2.99, 3.01, 101):
        assert world.slide(ball.placed((x, 0)), (0.2, -0.1)).motion == pytest.approx((0.2, 0), abs=1e-6)


def test_a_buried_shape_stays_where_it_is_and_names_the_object():
    found = world_of(boxes=[(-9, -9, 9, 9)]).slide(UNIT, (1, 0))
    assert (found.motion.tolist(), found.ids.tolist()) == ([0, 0], [0])


def test_a_corridor_with_no_room_for_the_skin_is_still_open():
    world = world_of(boxes=[*FLOOR, *np.add(FLOOR, (0, 2, 0, 2))])
    assert world.slide(UNIT, (5, -1)).motion == pytest.approx((5, 0))


def test_the_skin_carries_it_over_a_tile_that_stands_out():
    world = world_of(boxes=[*FLOOR, (3, -1, 4, 1e-4)])
    assert world.slide(UNIT, (6, -0.1)).motion[0] == pytest.approx(6)
    assert world.slide(UNIT, (6, -0.1), skin=0).motion[0] == pytest.approx(2)


def test_it_rests_in_a_valley_and_follows_a_crease():
    valley = world_of(cl.Polyline([(-5, 3), (0, 0), (5, 3)]))
    ball = cl.Circle((0, 0), 0.5)
    position = np.array([1.0, 3.0])
    for _ in range(30):
        position += (step := valley.slide(ball.placed(position), (0, -0.5)).motion)
    assert np.abs(step).max() < 1e-9 and position[0] == pytest.approx(0, abs=1e-3)
    corners = [(x, y, 2 * abs(x)) for x in (-3, 0, 3) for y in (-9, 9)]
    gutter = world_of(cl.Mesh(corners, [(0, 2, 3), (0, 3, 1), (2, 4, 5), (2, 5, 3)]))
    assert gutter.slide(cl.Circle((0.2, 0, 3), 0.5), (0, 4, -9)).motion == pytest.approx(
        (-0.2, 4, 5**0.5 / 2 - 3), abs=0.01
    )


@pytest.mark.parametrize(
    "floor", [cl.Polyline([(-9, 0), (1, 0), (9, 0)]), cl.Polygon([(-9, 0), (9, 0), (9, 5), (10, -1), (-9, -1)])]
)
def test_a_point_with_a_skin_walks_on_what_it_starts_on(floor):
    world, point = world_of(floor), cl.Polyline([(0, 0)])
    assert world.slide(point, (3, -1), skin=0.01).motion == pytest.approx((3, 0.01))


def test_it_heeds_mask_and_ignore():
    world = cl.World()
    own, water, _ = world.add_boxes([(0, 0, 1, 1), (2, 0, 3, 1), (5, 0, 6, 1)], category=[1, 2, 1])
    assert world.slide(UNIT, (9, 0), ignore=own).ids.tolist() == [water]
    assert world.slide(UNIT, (9, 0), ignore=own, mask=1).motion == pytest.approx((3.999, 0))


@pytest.mark.parametrize(
    ("shape", "skin", "words"),
    [
        (cl.Polyline([(0, 0)]), None, "a point"),
        (UNIT, -1, "skin must"),
        (UNIT, np.nan, "skin must"),
        (UNIT, (1, 2), "skin must"),
    ],
)
def test_a_bad_skin_names_the_cause(shape, skin, words):
    with pytest.raises(ValueError, match=words):
        world_of(boxes=FLOOR).slide(shape, (1, 0), skin=skin)


def ground_of(name, rng):
    """Its shapes. They are at least 20 long, and rise by no more than a third."""
    x, y = np.mgrid[:26, :5].reshape(2, -1)
    squares = (np.flatnonzero((x < 25) & (y < 4))[:, None, None] + [(0, 5, 6), (0, 6, 1)]).reshape(-1, 3)
    return {
        "tiles": lambda: [box((k, -1, k + 1, 0)) for k in range(25)],
        "voxels": lambda: [box((i, j, -1, i + 1, j + 1, 0)) for i, j in zip(x, y, strict=True)],
        "typed slope": lambda: [cl.Polyline([(k, float(f"{k / 3:.6g}")) for k in range(26)])],
        "STL slope": lambda: [cl.Mesh(np.float32([x, y, x / 15 + y / 35]).T, squares)],
        "hills": lambda: [cl.Mesh(np.transpose([x, y, rng.uniform(0, 0.15, len(x))]), squares)],
    }[name]()


@every_float
@every_walker
@pytest.mark.parametrize("ground", ["tiles", "voxels", "typed slope", "STL slope", "hills"])
def test_walkers_cross_the_ground(ground, name, kind):
    rng = np.random.default_rng(1)
    shapes = ground_of(ground, rng)
    world, whole, dim = world_of(*shapes), cl.Compound(shapes), shapes[0].dim
    walker, position = walker_of(name, dim), np.array([1, 2.2, 1][-dim:] if dim == 3 else [1, 1], kind)
    for _ in range(50):
        motion = np.array([rng.uniform(0.2, 0.4), rng.normal(0, 0.02), -0.1])[[0, 1, 2] if dim == 3 else [0, 2]]
        step = world.slide(walker.placed(position), motion).motion
        position = (position + step).astype(kind)
        assert step[0] > 0.6 * motion[0] and cl.distance(walker.placed(position), whole) > 1e-4
    assert cl.distance(walker.placed(position), whole) < 0.1


@every_float
@every_walker
def test_walkers_that_press_against_a_teapot_stay_outside_and_can_back_off(name, kind):
    rng, (vertices, faces) = np.random.default_rng(2), teapot(12)
    pot = cl.Mesh(vertices * 8 / np.ptp(vertices, axis=0).max(), faces)
    world, walker, centre = world_of(pot), walker_of(name, 3), pot.box.reshape(2, 3).mean(axis=0)
    position, contacts = np.add(centre, (0, 7, 0)).astype(kind), 0
    for _ in range(80):
        found = world.slide(walker.placed(position), 0.1 * (centre - position) + rng.normal(0, 0.4, 3))
        position, contacts = (position + found.motion).astype(kind), contacts + len(found.ids)
        placed = walker.placed(position)
        gap, on_walker, on_pot = cl.closest_points(placed, pot)
        away = (on_walker - on_pot) * 1e-4 / gap
        assert gap > 1e-4 and world.slide(placed, away).motion @ away > 0
    assert contacts > 30
