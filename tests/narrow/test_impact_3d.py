import itertools

import numpy as np
import pytest
from convex_oracle import random_convex, signed_depth
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

import collisionlab as cl
from collisionlab.narrow.shapes import box_shape

CUBE = np.array(list(itertools.product((0.0, 1.0), repeat=3)))
MESH_CUBE = cl.Mesh(CUBE, ConvexHull(CUBE).simplices)
TILES = [(x, y, -1, x + 1, y + 1, 0) for x in range(-1, 12) for y in range(-1, 4)]
WALL = [(10, y, z, 11, y + 1, z + 1) for y in range(-1, 4) for z in range(3)]
MOVERS = {  # each stands on z = 0 and reaches x = 1
    "box": box_shape((0, 0, 0, 1, 1, 1)),
    "mesh": MESH_CUBE,
    "ball": cl.Circle((0.5, 1, 0.5), 0.5),
    "capsule": cl.Convex([(0.75, 1, 0.25), (0.75, 1, 1.5)], 0.25),
    "point": cl.Polyline((1, 1, 0)),
}


def surface_of(boxes):
    shapes = [box_shape(box) for box in boxes]
    faces = [shape.faces + 8 * k for k, shape in enumerate(shapes)]
    return cl.Mesh(np.concatenate([shape.vertices for shape in shapes]), np.concatenate(faces))


def solids_of(boxes):
    return cl.Compound(map(box_shape, boxes))


@pytest.mark.parametrize("shift", [0, 1e6])
@pytest.mark.parametrize("on_grid", [True, False])
def test_convex_shapes_meet_where_the_minkowski_difference_says(on_grid, shift):
    rng, tolerance, hits = np.random.default_rng(5), 1e-11 + shift * 1e-13, 0
    for _ in range(120):
        (a, points_a, radius_a), (b, points_b, radius_b) = (random_convex(rng, 3, on_grid, shift) for _ in "ab")
        start = rng.permutation([7.0, *rng.integers(-4, 5, 2)])
        motion = -start * rng.choice([0.5, 1, 2]) + rng.integers(-1, 2, 3)
        found, radii = cl.time_of_impact(a.placed(start), b, motion), radius_a + radius_b
        until = found.t - 1e-6 if found else 1.0
        # The hull of where it starts and where it ends is all that a convex shape passes.
        assert (
            signed_depth(np.vstack([points_a + start, points_a + start + until * motion]), points_b, radii) < tolerance
        )
        if found:
            hits += 1
            landed = points_a + start + found.t * motion
            assert signed_depth(landed, points_b, radii) == pytest.approx(0, abs=tolerance)
            assert (landed @ found.normal).max() + radii <= (points_b @ found.normal).min() + 1e-5
            for points, radius in ((landed, radius_a), (points_b, radius_b)):
                assert signed_depth(points, found.point[None] - shift, radius) > -100 * tolerance
    assert hits > 40


def test_meshes_meet_where_dense_sampling_says():
    rng, hits = np.random.default_rng(1), 0
    for turn in Rotation.random(12, rng).as_matrix():
        a, b = (cl.Mesh(rng.normal(size=(30, 3)), np.arange(30).reshape(-1, 3)) for _ in "ab")
        a, b = a.placed((-8, 0, 0), turn), cl.Compound([b, cl.Convex(CUBE - 2, 0.3), cl.Circle((0, 3, 0), 1)])
        motion_a, motion_b = np.array([12.0, *rng.uniform(-5, 5, 2)]), rng.normal(size=3)
        found = cl.time_of_impact(a, b, motion_a, motion_b)
        for t in np.linspace(0, found.t - 1e-9 if found else 1, 200):
            assert not cl.intersects(a.placed(t * motion_a), b.placed(t * motion_b))
        if found:
            hits += 1
            for shape, motion in ((a, motion_a), (b, motion_b)):
                assert cl.distance(shape.placed(found.t * motion), cl.Polyline(found.point)) < 1e-12
    assert hits > 6


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("level", [solids_of, surface_of])
@pytest.mark.parametrize("name", MOVERS)
def test_a_slide_crosses_seams_and_ends_at_the_wall(name, level, turned):
    turn = Rotation.from_rotvec(np.array([0.4, -0.2, 0.9]) * turned).as_matrix()
    offset = np.full(3, 1000.0 * turned)
    mover, floor, room = (each.placed(offset, turn) for each in (MOVERS[name], level(TILES), level(TILES + WALL)))
    if name == "point" and level is surface_of:  # a ray that slides on a surface stops at its first bend
        assert cl.time_of_impact(mover, floor, turn @ [8, 1, 0]).t == pytest.approx(1 / 8)
        return
    for motion in ([10, 0, 0], [10, 1, 0]):
        assert cl.time_of_impact(mover, floor, turn @ motion) is None
        found = cl.time_of_impact(mover, room, turn @ motion)
        assert found.t == pytest.approx(0.9) and found.normal == pytest.approx(turn[:, 0])
    assert cl.time_of_impact(mover, floor, turn @ [1, 0, 1]) is None
    for height, motion in ((0, [1, 0, -1]), (2, [4, 0, -4]), (2, [0, 0, -4])):
        found = cl.time_of_impact(mover.placed(turn[:, 2] * height), floor, turn @ motion)
        assert found.t == pytest.approx(height / 4, abs=1e-9) and found.normal == pytest.approx(-turn[:, 2])


@pytest.mark.parametrize("start", [0, 1.5])
def test_a_box_at_the_foot_of_a_ramp_slides_up_it(start):
    ramp = cl.Convex([(x, y, z) for x, z in ((1, 0), (5, 0), (5, 3)) for y in (-1, 4)])
    found = cl.time_of_impact(MOVERS["box"].placed((-start, 0, 0)), cl.Compound([solids_of(TILES), ramp]), (6, 0, 0))
    assert found.t == pytest.approx(start / 6) and found.normal == pytest.approx([0.6, 0, -0.8])


def test_a_segment_along_a_wall_does_not_slide_into_the_rock_above():
    rock = solids_of([(0, -1, 0, 4, 0, 4), (0, 0, 2, 4, 1, 4)])
    found = cl.time_of_impact(cl.Polyline([(2, 0, 0), (2, 0, 1)]), rock, (0, 0, 2))
    assert (found.t, found.normal.tolist()) == (0.5, [0, 0, 1])


def test_starts_grazes_and_ends():
    box = MOVERS["box"]
    overlap = cl.time_of_impact(box, box.placed((0, 0.75, 0)), (0, 0, 0))
    assert (overlap.t, overlap.normal.tolist()) == (0, [0, 1, 0])
    assert cl.time_of_impact(cl.Circle((0.5, 0.5, 0.5), 0.1), box, (9, 0, 0)).t == 0
    assert cl.time_of_impact(cl.Circle((0.5, 0.5, 0.5), 0.25), MESH_CUBE, (1, 0, 0)).t == 0.25
    assert cl.time_of_impact(box, box.placed((1, 0, 0)), (0, 0, 0)) is None
    assert cl.time_of_impact(box, box.placed((4, 0, 0)), (3, 0, 0)).t == 1
    assert cl.time_of_impact(box, box.placed((3, 0, 1)), (4, 0, 0)) is None
    assert cl.time_of_impact(box, box.placed((3, 0, 1 - 1e-9)), (4, 0, 0)).t == 0.5
    corridor = cl.Compound([box_shape((0, -1, 0, 9, 0, 1)), box_shape((0, 1, 0, 9, 2, 1))])
    assert cl.time_of_impact(box, corridor, (20, 0, 0)) is None
    assert cl.time_of_impact(MESH_CUBE, MESH_CUBE.placed((1, 0.5, 0)), (0.5, 0, 0)).t == 0
    assert cl.time_of_impact(MESH_CUBE, MESH_CUBE.placed((2, 0, 0)), (2, 0, 0)).t == pytest.approx(0.5)
    assert cl.time_of_impact(MESH_CUBE, MESH_CUBE.placed((1, 0, 0)), (-0.5, 0, 0)) is None


@pytest.mark.parametrize("target", [(0, 0), (0.5, 0.5), (0.5, 0), (0.3, 0.1)])
def test_a_ray_never_leaks_through_a_mesh_and_leaves_it_freely(target):
    fan = cl.Mesh([(0, 0, 0), (1, 1, 0), (-1, 1, 0), (-1, -1, 0), (1, -1, 0)], [(0, k, k % 4 + 1) for k in range(1, 5)])
    for way in np.array([(0, 0, 2), (1, 2, 2), (3, 0, -2)]):
        found = cl.time_of_impact(cl.Polyline(np.array([*target, 0]) - way), fan, 4 * way)
        assert found.t == pytest.approx(0.25) and found.normal == pytest.approx([0, 0, way[2] / 2])
        assert cl.time_of_impact(cl.Polyline((*target, 0)), fan, way) is None


@pytest.mark.parametrize("scale", [1e-200, 1e140])
def test_any_scale(scale):
    found = cl.time_of_impact(
        cl.Convex(CUBE * scale, scale), cl.Convex((CUBE + 1) * scale).placed((5 * scale, 0, 0)), (8 * scale, 0, 0)
    )
    assert found.t == pytest.approx(0.5)


@pytest.mark.parametrize("name", MOVERS)
def test_the_manuals_walk_in_3d(name):
    world = cl.World()
    world.add_boxes(TILES + WALL)
    position, motion = np.array([0.0, 0.0, 0.5]), np.array([20.0, 1.0, -3.0])
    for _ in range(8):
        if not (hit := world.cast(MOVERS[name].placed(position), motion)):
            position += motion
            break
        assert cl.distance(MOVERS[name].placed(position + hit.t * motion), world.shape(hit.id)) < 1e-12
        position, motion = position + hit.t * motion, (1 - hit.t) * motion
        motion -= (motion @ hit.normal) * hit.normal
    assert position == pytest.approx([9, 1, 0])
