import numpy as np
import pytest
from convex_oracle import random_convex, signed_depth

import collisionlab as cl
from collisionlab.narrow.shapes import box_shape

FLOOR = box_shape((-10, -1, 10, 0))


@pytest.mark.parametrize(
    ("shape", "points", "depths"),
    [
        (box_shape((0, 0, 2, 1)), [(0, 0), (2, 0)], [0, 0]),
        (box_shape((0, -0.25, 2, 1)), [(0, -0.25), (2, -0.25)], [0.25, 0.25]),
        (box_shape((9, -0.25, 12, 1)), [(9, -0.25), (10, -0.25)], [0.25, 0.25]),
        (cl.Polygon([(0, -0.1), (1, -0.1), (2, -0.1), (2, 1), (0, 1)]), [(0, -0.1), (2, -0.1)], [0.1, 0.1]),
        (cl.Polygon([(0, -0.25), (2, -0.125), (2, 1), (0, 1)]), [(0, -0.25), (2, -0.125)], [0.25, 0.125]),
        (cl.Polygon([(0, -0.25), (2, 0.5), (-1, 1)]), [(0, -0.25)], [0.25]),
        (cl.Convex([(0, 0.25), (3, 0.25)], 0.5), [(0, -0.25), (3, -0.25)], [0.25, 0.25]),
        (cl.Circle((1, 0.5), 0.75), [(1, 0)], [0.25]),
        (box_shape((10, 0, 11, 1)), [(10, 0)], [0]),
    ],
)
@pytest.mark.parametrize(("offset", "turn"), [((0, 0), 0.0), ((1e6, -1e6), np.pi / 2), ((3, 4), 0.7)])
def test_what_rests_on_a_floor(shape, points, depths, offset, turn):
    if max(depths) == 0 and turn == 0.7:
        offset, turn = (3, 4), np.pi  # a touch does not survive the rounding of any other turn
    a, b = FLOOR.placed(offset, turn), shape.placed(offset, turn)
    for found in (cl.contact_points(a, b), cl.contact_points(b, a)):
        back = cl.Polyline(found.points - offset).placed((0, 0), -turn).points
        order = back[:, 0].argsort()
        assert back[order] == pytest.approx(np.array(points), abs=1e-9)
        assert found.depths[order] == pytest.approx(depths, abs=1e-9)


def test_points_of_round_shapes_lie_on_an_outline():
    points, depths = cl.contact_points(cl.Circle((0, 0), 1), cl.Circle((1, 0), 1))
    assert points.tolist() in ([[0, 0]], [[1, 0]]) and depths.tolist() == [1]

    points, depths = cl.contact_points(cl.Convex([(0, 0), (4, 0)], 0.5), cl.Convex([(2, 0.6), (3, 0.9)], 0.5))
    lower_side = 0.9 - 0.5 * np.hypot(1, 0.3)  # of the tilted capsule, below its upper end
    order = points[:, 0].argsort()
    assert points[order] == pytest.approx(np.array([(2, 0.1), (3, lower_side)]))
    assert depths[order] == pytest.approx([0.4, 0.5 - lower_side])


def test_apart_concave_and_3d():
    assert cl.contact_points(FLOOR, cl.Circle((0, 2), 1)) is None
    with pytest.raises(ValueError, match="contact_points needs convex"):
        cl.contact_points(FLOOR, cl.Polyline([(0, 0), (1, 0), (1, 1)]))
    with pytest.raises(ValueError, match="2D"):
        cl.contact_points(cl.Circle((0, 0, 0), 1), cl.Circle((0, 0, 0), 1))


@pytest.mark.parametrize("on_grid", [True, False])
def test_each_point_lies_on_one_shape_and_its_depth_from_the_other(on_grid):
    rng, twos = np.random.default_rng(8), 0
    for _ in range(400):
        (a, *hull_a), (b, *hull_b) = (random_convex(rng, 2, on_grid) for _ in "ab")
        if (found := cl.contact_points(a, b)) is None:
            assert not cl.intersects(a, b)
            continue
        twos += len(found.points) == 2
        assert found.depths.max() == pytest.approx(cl.contact(a, b).depth, abs=1e-9)
        for point, depth in zip(*found, strict=True):
            within = sorted(signed_depth(points, point[None], radius) for points, radius in (hull_a, hull_b))
            assert min(map(abs, within)) <= 1e-9, "it lies on neither outline"
            assert within[0] >= -depth - 1e-9
    assert twos > 20
