"""Walking with a loop of casts: nothing snags, sinks, freezes or gets into a wall."""

import itertools

import numpy as np
import pytest

import collisionlab as cl
from collisionlab.narrow.shapes import box_shape as box

POINT = cl.Polyline([(0, 0)])
WALKERS = {
    "box": box((-0.4, 0, 0.4, 0.8)),
    "ball": cl.Circle((0, 0.4), 0.4),
    "diamond": cl.Polygon([(0, 0), (0.3, 0.4), (0, 0.8), (-0.3, 0.4)]),
    "point": POINT,
    "capsule": cl.Convex([(0, 0.25), (0, 0.55)], 0.25),
    "rounded box": cl.Convex([(-0.3, 0.1), (0.3, 0.1), (0.3, 0.7), (-0.3, 0.7)], 0.1),
}
every_walker = pytest.mark.parametrize("walker", WALKERS.values(), ids=WALKERS)
FLOOR = [(x, -1, x + 1, 0) for x in range(-2, 12)]


def world_of(*shapes, boxes=(), merged=False):
    world, shapes = cl.World(), [*map(box, boxes), *shapes]
    world.add_shapes([cl.Compound(shapes)] if merged else shapes)
    return world


def walk(world, walker, position, motion, casts=50):
    position, motion = np.array(position, float), np.array(motion, float)
    for _ in range(casts):
        if not (hit := world.cast(walker.placed(position), motion)):
            return position + motion
        position, motion = position + hit.t * motion, (1 - hit.t) * motion
        motion -= (motion @ hit.normal) * hit.normal
    return position


@every_walker
@pytest.mark.parametrize("order", [1, -1])
def test_a_landing_on_a_seam_has_the_normal_of_the_floor(walker, order):
    world, motions = world_of(boxes=FLOOR[::order]), [(2, -2), (-2, -2), (0.5, -2), (6, -2), (0, -2)]
    # The middle of the box lands on the seam, and then its corner does.
    for motion, share, shift in itertools.product(motions, (0, 0.5), (0, 0.4)):
        hit = world.cast(walker.placed(np.subtract((shift, 0), np.multiply(motion, share))), motion)
        assert (hit.t, *hit.normal) == pytest.approx((share, 0, -1))


@every_walker
@pytest.mark.parametrize("merged", [False, True])
def test_gravity_does_not_snag_a_walker_on_seams(walker, merged):
    world, position = world_of(boxes=FLOOR, merged=merged), (0, 0)
    for _ in range(20):
        position = walk(world, walker, position, (0.25, -0.1))
    assert position == pytest.approx((5, 0))


@pytest.mark.parametrize("walker", [POINT, WALKERS["diamond"]])
def test_a_pointed_foot_leaves_the_foot_of_a_ramp_along_the_floor(walker):
    ramp, flat = cl.Polygon([(-2, 2), (0, 0), (0, -1), (-2, -1)]), box((0, -1, 3, 0))
    one = cl.Polygon([(-2, 2), (0, 0), (3, 0), (3, -1), (-2, -1)])
    for world in (world_of(one), world_of(ramp, flat), world_of(ramp, flat, merged=True)):
        assert world.cast(walker, (0.5, -0.25)).normal == pytest.approx((0, -1))


def test_a_point_does_not_enter_a_seam_that_it_starts_at():
    corner = world_of(boxes=[*FLOOR, (2, 0, 3, 1)])
    assert walk(corner, POINT, (1.5, 0), (1, 0)).tolist() == [2, 0]
    assert walk(corner, POINT, (2, 0), (5, 0)).tolist() == [2, 0]
    assert corner.cast(POINT.placed((2, 0)), (-1, 0)) is None
    rock = world_of(boxes=[(x, y, x + 1, y + 1) for x in range(3) for y in range(3)])
    assert rock.cast(POINT.placed((1, 1)), (0, -10)).t == 0


@pytest.mark.parametrize("walker", [WALKERS["box"], WALKERS["ball"]])
def test_a_walker_pushed_into_a_wedge_does_not_sink_and_can_leave(walker):
    world, position = world_of(cl.Polygon([(0, 0), (0, 5), (-5, 5)]), boxes=[(-9, -1, 9, 0)]), (-1.3, 0)
    for _ in range(10):
        position = walk(world, walker, position, (0.2, 0), casts=1000)
    assert position[1] > -1e-15
    assert walk(world, walker, position, (-1, 0)) == pytest.approx(position - (1, 0))


@every_walker
def test_rounding_on_a_long_slope_freezes_nobody(walker):
    world = world_of(cl.Polygon([(1000, 1030), (1100, 1000), (1000, 1000)]))
    position = walk(world, walker, (1001, 1031), (0, -3))
    for _ in range(400):
        before, position = position, walk(world, walker, position, (0.1, -0.2))
        assert position[0] - before[0] > 0.14


def test_a_motion_shorter_than_the_rounding_is_still_blocked():
    assert cl.time_of_impact(WALKERS["box"], box(FLOOR[2]), (0, -1e-16)).t == 0
    assert cl.time_of_impact(WALKERS["box"].placed((0, 1e-12)), box(FLOOR[2]), (0, -4e-12)).t == pytest.approx(0.25)
    assert cl.time_of_impact(WALKERS["box"].placed((0, 1e-11)), box(FLOOR[2]), (0, -4e-12)) is None


def test_an_overlap_well_above_rounding_is_a_hit_whatever_the_motion():
    assert cl.time_of_impact(WALKERS["box"].placed((0, -1e-9)), box(FLOOR[2]), (0, 1)).t == 0


@every_walker
@pytest.mark.parametrize("floor", [0.1, 100.7])
def test_a_walker_whose_position_is_kept_in_float32_can_walk_and_jump(walker, floor):
    world = world_of(boxes=np.add(FLOOR, (0, floor, 0, floor)))
    position = np.float32([0, floor + 1])
    for _ in range(20):
        position = walk(world, walker, position, (0.3, -0.7)).astype(np.float32)
    assert position == pytest.approx((6, floor), abs=1e-4)
    assert world.cast(walker.placed(position), (0.1, 1)) is None


@pytest.mark.parametrize(
    "surface",
    [cl.Polyline([(-9, -3.1), (0.3, 0), (9, 1.7)]), cl.Mesh([(-9, -9, 0.3), (9, -9, 1), (0, 9, -2)], [(0, 1, 2)])],
)
def test_a_point_that_lands_on_a_surface_stays_on_its_side(surface):
    world, rng, point = world_of(surface), np.random.default_rng(0), cl.Polyline(np.zeros(surface.dim))
    down = -np.eye(surface.dim)[-1]
    for start in rng.uniform(-2, 2, (50, surface.dim)) - 6 * down:
        landed = point.placed(start + world.cast(point.placed(start), 10 * down).t * 10 * down)
        assert world.cast(landed, 100 * down).t < 1e-12 and world.cast(landed, -down) is None


def test_a_ball_that_is_built_at_a_float32_position_can_jump():
    landed = cl.Circle(np.float32([3, 0.35]), 0.35)
    assert cl.intersects(landed, box(FLOOR[5])) and world_of(boxes=FLOOR).cast(landed, (0, 1)) is None


def test_the_next_triangle_of_a_floor_that_hardly_rises_has_the_normal_of_a_floor():
    vertices = [(x, y, 1e-6 * (x > 0)) for x in (-4, 0, 4) for y in (-3, 3)]
    world, cube = world_of(cl.Mesh(vertices, [(0, 2, 3), (0, 3, 1), (2, 4, 5), (2, 5, 3)])), box((0, 0, 0, 1, 1, 1))
    assert world.cast(cube.placed((-2, 0, 0)), (4, 0, 0)).normal == pytest.approx((0, 0, -1), abs=1e-6)
    assert walk(world, cube, (-2, 0, 0), (4, 0, 0), casts=8)[0] == pytest.approx(2)


def test_a_box_crosses_slopes_whose_coordinates_were_rounded():
    x, y = np.mgrid[:14, :6].reshape(2, -1)
    squares = np.flatnonzero((x < 13) & (y < 5))[:, None, None] + [(0, 6, 7), (0, 7, 1)]
    slope = world_of(cl.Mesh(np.float32([x, y, x / 15 + y / 35]).T, squares.reshape(-1, 3)))
    end = walk(slope, box((0, 0, 0, 1, 1, 1)), (1, 2, 0.25), (9, 0, -0.55), casts=8)
    normal = np.array([-1 / 15, -1 / 35, 1])
    target = np.array([10, 2, -0.3])
    assert end == pytest.approx(target - (np.add(target, (1, 1, 0)) @ normal) / (normal @ normal) * normal, abs=1e-5)
    typed = world_of(cl.Polyline([(0, 0), (16, 5.33333), (32, 10.6667), (48, 16)]))
    assert walk(typed, box((-1, 0, 0, 1)), (4, 2), (43.2, -2.4), casts=8) == pytest.approx((42.36, 14.12), abs=1e-3)


@every_walker
@pytest.mark.parametrize("seed", range(2))
def test_nobody_gets_into_the_walls_of_a_random_room(walker, seed):
    shapely, rng = pytest.importorskip("shapely"), np.random.default_rng(seed)
    solid = np.pad(rng.random((5, 5)) < 0.3, 1, constant_values=True)
    solid[3, 3] = False
    tiles = [(x, y, x + 1, y + 1) for x, y in np.argwhere(solid).tolist()]
    ramps = [[(x, y), (x + 1, y), (x + k % 2, y + 1)] for k, (x, y) in enumerate(np.argwhere(~solid)[::5].tolist())]
    ramps = [ramp for ramp in ramps if ramp[0] != (3, 3)]
    walls = shapely.union_all([*shapely.box(*np.transpose(tiles)), *map(shapely.Polygon, ramps)]).buffer(-1e-7)
    world, position = world_of(*map(cl.Polygon, ramps), boxes=tiles), np.array([3.5, 3.1])
    for motion in rng.integers(-4, 5, (40, 2)) / 2:
        position = walk(world, walker, position, motion, casts=12)
        now = walker.placed(position)
        if isinstance(now, cl.Circle):
            assert walls.distance(shapely.Point(now.center)) > now.radius
        elif isinstance(now, cl.Convex):
            assert walls.distance(shapely.MultiPoint(now.points).convex_hull) > now.radius
        else:
            assert not walls.intersects(shapely.Point(position) if walker is POINT else shapely.Polygon(now.vertices))
        assert ((position > 0.99) & (position < 6.01)).all()
