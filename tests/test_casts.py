"""A cast answers as `time_of_impact` does on a Compound of all objects."""

import numpy as np
import pytest

import collisionlab as cl
from collisionlab.chapters.rays.walks import search_among
from collisionlab.kernels.log import Log
from collisionlab.narrow import shape_cast
from collisionlab.narrow.shapes import box_shape as box

POINT = cl.Polyline([(0, 0)])
MOVERS = {
    "box": box((0, 0, 0.5, 1)),
    "tile": box((0, 0, 1, 1)),
    "ball": cl.Circle((0, 0.5), 0.5),
    "diamond": cl.Polygon([(0, 0), (0.5, 0.5), (0, 1), (-0.5, 0.5)]),
    "capsule": cl.Convex([(0, 0.25), (0, 0.75)], 0.25),
    "lying capsule": cl.Convex([(-0.25, 0.25), (0.25, 0.25)], 0.25),
    "rounded box": cl.Convex([(0.25, 0.25), (0.75, 0.25), (0.75, 0.75), (0.25, 0.75)], 0.25),
    "ray": POINT,
    "arrow": cl.Polyline([(-0.5, 0), (0, 0)]),
}
every_mover = pytest.mark.parametrize("mover", MOVERS.values(), ids=MOVERS)


def floor(length):
    return [(x, -1, x + 1, 0) for x in range(-1, length)]


def test_a_slide_over_a_hundred_tiles_ends_at_the_wall():
    world = cl.World()
    wall = world.add_boxes([*floor(100), (80, 0, 81, 3)])[-1]
    hit = world.cast(MOVERS["box"], (100, 0))
    assert (hit.id, hit.t, hit.normal.tolist(), hit.point[0]) == (wall, 0.795, [1, 0], 80)


@every_mover
@pytest.mark.parametrize("turn", [0, 0.3, np.pi / 2, np.pi, 4], ids=["floor", "slope", "wall", "ceiling", "overhang"])
def test_seams_stop_no_slide_at_any_angle(mover, turn):
    world, forward = cl.World(), np.array([np.cos(turn), np.sin(turn)])
    wall = world.add_shapes(box(tile).placed((7, 3), turn) for tile in [*floor(20), (15, 0, 16, 2)])[-1]
    assert world.cast(mover.placed((7, 3), turn), 12 * forward) is None
    hit = world.cast(mover.placed((7, 3), turn), 20 * forward)
    assert (hit.id, 20 * hit.t, *hit.normal) == pytest.approx((wall, 15 - mover.box[2], *forward))


def test_a_slide_crosses_a_gap_and_ends_at_the_wall_of_a_piece_that_it_slid_onto():
    world = cl.World()
    world.add_boxes(floor(3))
    ell = world.add(cl.Polygon([(3, -1), (9, -1), (9, 5), (8, 5), (8, 0), (3, 0)]))
    assert world.cast(MOVERS["tile"], (10, 0))[:2] == (ell, 0.7)
    world.place(ell, (2, 0))
    hit = world.cast(MOVERS["tile"], (10, 0))
    assert (hit.id, hit.t, hit.normal.tolist()) == (ell, 0.9, [1, 0])


def test_a_ray_along_a_chain_stops_at_its_bend_though_a_solid_is_near():
    shapes = [cl.Polyline([(-1, 0), (3, 0)]), cl.Polyline([(3, 0), (6, 0), (6, 5)]), box((1, -1, 2, 0))]
    world = cl.World()
    world.add_shapes(shapes)
    assert world.cast(POINT, (10, 0))[:2] == (1, pytest.approx(0.6))
    assert cl.time_of_impact(POINT, cl.Compound(shapes), (10, 0)).t == pytest.approx(0.6)


def test_a_cast_along_a_long_corridor_takes_one_call():
    world = cl.World()
    tiles = np.array(floor(1500), float)
    wall = world.add_boxes(np.vstack([tiles, tiles + np.array([0, 2, 0, 2]), (1400, 0, 1401, 1)]))[-1]
    assert world.cast(MOVERS["tile"], (2000, 0))[:2] == (wall, pytest.approx(1399 / 2000))


@pytest.mark.parametrize("mover", ["tile", "ball", "capsule"])
def test_a_cast_along_a_level_floor_takes_no_step_for_each_tile(mover):
    log = Log(count=0, width=3, dtype=float)
    space = tuple(search_among(np.array(floor(1500), float))._replace(log=log.rows))
    assert shape_cast.cast(space, shape_cast.EVERYTHING, MOVERS[mover], (1400.0, 0.0, 0.0)) is None
    assert 0 < log.total < 100


def test_a_shape_of_several_pieces_meets_what_is_thin_or_within_it():
    world = cl.World()
    spike, speck = world.add(cl.Polyline([(3, 1), (5, 1)])), world.add_boxes([(20.2, 0.2, 20.4, 0.4)])[0]
    pair = cl.Compound([MOVERS["tile"], MOVERS["tile"].placed((0, 1))])
    hit = world.cast(pair, (4, 0))
    assert (hit.id, hit.t, *hit.normal, *hit.point) == pytest.approx((spike, 0.5, 1, 0, 3, 1))
    assert world.cast(pair, (4, 0), ignore=spike) is None
    ell = cl.Polygon([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)])
    assert world.cast(ell.placed((20, 0)), (0.1, 0))[:2] == (speck, 0)


def random_room(rng):
    cells = rng.permutation(np.argwhere(np.pad(rng.random((5, 4)) < 0.3, 1, constant_values=True)))
    kinds = [box((0, 0, 1, 1))] * 8 + [
        cl.Polygon([(0, 0), (1, 0), (1, 1)]),
        cl.Polygon([(0, 0), (1, 0), (0, 1)]),
        cl.Polygon([(0, 0), (1, 0), (1, 1), (0.5, 1), (0.5, 0.5), (0, 0.5)]),
        cl.Circle((0.5, 0.5), 0.5),
        cl.Polyline([(0, 1), (1, 1), (1, 0)]),
    ]
    chosen = rng.integers(len(kinds), size=len(cells))
    shapes = [kinds[k].placed(cell) for k, cell in zip(chosen, cells, strict=True)]
    world = cl.World()
    world.add_boxes([s.box for s in shapes], shapes={row: shapes[row] for row in np.flatnonzero(chosen > 3)})
    return world, shapes


@every_mover
def test_a_cast_agrees_with_the_compound_in_random_rooms(mover, seeds=(0, 12)):
    outcomes = set()
    for seed in seeds:
        rng = np.random.default_rng(seed)
        world, shapes = random_room(rng)
        whole = cl.Compound(shapes)
        for _ in range(40):
            start = mover.placed(rng.integers((2, 2), (12, 9)) / 2)
            motion = rng.integers(-1, 2, 2) * rng.choice([2, 6, 6], 2)
            hit, expected = world.cast(start, motion), cl.time_of_impact(start, whole, motion)
            case = f"seed {seed}: {start} by {motion}"
            assert (hit and hit.t) == (expected and pytest.approx(expected.t, abs=1e-12)), case
            outcomes.add(hit and hit.t > 0)
            if hit and not cl.time_of_impact(start, whole, (0, 0)):  # in an overlap it is one object's way out
                # In a hollow corner, two surfaces are hit at once and either may be named.
                way_in = [start.placed(hit.t * motion), whole]
                assert np.allclose(hit.normal, expected.normal) or cl.time_of_impact(*way_in, hit.normal).t < 1e-9, case
                for touched in (shapes[hit.id], start.placed(hit.t * motion)):
                    assert cl.distance(POINT.placed(hit.point), touched) < 1e-11, case
    assert outcomes == {None, False, True}
