import math
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from random_shapes import random_shape, random_turn

from collisionlab.narrow import Circle, Compound, Mesh, Polygon, Polyline, distance, intersects
from collisionlab.narrow.parts import RADIUS

TRIANGLE = [(0, 0), (2, 0), (0, 1)]
DISC, BALL = Circle((0, 0), 1), Circle((0, 0, 0), 1)


def test_placing_turns_about_the_origin_and_then_shifts():
    assert Polygon(TRIANGLE).placed((10, 0), math.pi / 2).vertices.tolist() == [[10, 0], [10, 2], [9, 0]]
    assert Polyline((1, 0)).placed((1, 0)).placed((0, 5), math.pi).points.tolist() == [[-2, 5]]
    about_z = [[0, -1, 0], [1, 0, 0], [0, 0, 1]]
    assert Circle((1, 0, 0), 1).placed((0, 0, 3), about_z).box.tolist() == [-1, 0, 2, 1, 2, 4]
    assert Polyline((1, 0)).placed((0, 0), 1e-20).points.tolist() == [[1, 1e-20]]


def test_placed_copies_share_one_hierarchy_and_leave_the_original_alone():
    shape = Polygon(TRIANGLE)
    assert shape.box.tolist() == [0, 0, 2, 1]
    copy = shape.placed((1, 1))
    assert copy.geometry.nodes is shape.geometry.nodes
    assert (shape.box.tolist(), copy.box.tolist()) == ([0, 0, 2, 1], [1, 1, 3, 2])


def test_no_array_given_or_returned_can_change_a_shape():
    given = np.array(TRIANGLE, float)
    shape = Polygon(given)
    given[:], shape.box[:], shape.vertices[:] = 7, 7, 7
    assert shape.box.tolist() == [0, 0, 2, 1]
    assert np.array_equal(shape.vertices, TRIANGLE)


def test_any_array_layout_and_a_closed_ring_give_the_same_polygon():
    frozen = np.asfortranarray(TRIANGLE, np.float32)
    frozen.flags.writeable = False
    for vertices in (frozen, [*TRIANGLE, TRIANGLE[0]]):
        assert np.array_equal(Polygon(vertices).geometry.parts, Polygon(TRIANGLE).geometry.parts)


def test_shapes_survive_pickling():
    shape = Compound([Polygon(TRIANGLE), DISC]).placed((9, 0))
    assert distance(shape, DISC) == distance(pickle.loads(pickle.dumps(shape)), DISC) == 7


@pytest.mark.parametrize("dim", [2, 3])
def test_the_box_is_the_smallest_that_encloses_the_placed_shape(dim):
    rng = np.random.default_rng(0)
    for _ in range(60):
        shape = random_shape(rng, dim).placed(rng.normal(size=dim), random_turn(rng, dim))
        parts = shape.placed_parts()
        corners, radii = parts[:, :RADIUS].reshape(-1, dim, dim), parts[:, RADIUS]
        for column, bound in enumerate(shape.box.tolist()):
            sign = 1 if column >= dim else -1
            outermost = (sign * corners[..., column % dim]).max(axis=1)
            reach = max(Fraction(x) + Fraction(r) for x, r in zip(outermost, radii, strict=True))
            assert math.nextafter(sign * bound, -math.inf) < reach <= sign * bound


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: Circle((0,), 1), ValueError, "center needs 2 or 3 numbers"),
        (lambda: Circle([(0, 0), (1, 1)], 1), ValueError, "one point"),
        (lambda: Circle((0, 0), -1), ValueError, "radius"),
        (lambda: Circle((0, 0), math.nan), ValueError, "radius"),
        (lambda: Circle((0, 0), "1"), ValueError, "radius must be real"),
        (lambda: Polygon([(0, 0), (1, 1)]), ValueError, "at least 3 points"),
        (lambda: Polygon(np.eye(3)), ValueError, "2 numbers a point"),
        (lambda: Polygon([(0, 0), (1,), (1, 1)]), ValueError, "equal length"),
        (lambda: Polygon([(0, 0), (math.nan, 0), (1, 1)]), ValueError, "row 1 holds NaN"),
        (lambda: Polygon(TRIANGLE, TRIANGLE), ValueError, "holes.*list of rings.*ring 0"),
        (lambda: Polyline([]), ValueError, "at least 1 point"),
        (lambda: Polyline([(0, 0), (1e151, 0)]), ValueError, "row 1 has a coordinate beyond"),
        (lambda: Polyline([(0, 10**400)]), ValueError, "beyond"),
        (lambda: Polyline([(0, 1j)]), ValueError, "real numbers"),
        (lambda: Mesh(np.eye(3), [[0, 1, 2], [0, 1, 3]]), ValueError, "faces: row 1"),
        (lambda: Mesh(np.eye(3), [[0, 1, -1]]), ValueError, "faces: row 0"),
        (lambda: Mesh(np.eye(3), [[0, 1, 1.5]]), ValueError, "faces: row 0"),
        (lambda: Mesh(np.eye(3), []), ValueError, "one or more triangles"),
        (lambda: Compound([]), ValueError, "at least one"),
        (lambda: Compound(DISC), TypeError, "sequence of shapes"),
        (lambda: Compound([DISC, BALL]), ValueError, "2D shape with a 3D"),
        (lambda: DISC.placed((0, 0, 0)), ValueError, "offset needs 2"),
        (lambda: DISC.placed((0, math.nan)), ValueError, "offset holds NaN"),
        (lambda: DISC.placed((1e150, 0)).placed((1e150, 0)), ValueError, "offset has a coordinate beyond"),
        (lambda: DISC.placed((0, 0), math.inf), ValueError, "finite angle"),
        (lambda: DISC.placed((0, 0), np.eye(3)), ValueError, "angle in radians"),
        (lambda: BALL.placed((0, 0, 0), 1.0), ValueError, "3x3 matrix"),
        (lambda: BALL.placed((0, 0, 0), 2 * np.eye(3)), ValueError, "without scaling"),
        (lambda: BALL.placed((0, 0, 0), -np.eye(3)), ValueError, "mirroring"),
        (lambda: intersects(DISC, BALL), ValueError, "2D shape with a 3D"),
        (lambda: distance(DISC, (0, 0)), TypeError, "not tuple"),
        (lambda: intersects(DISC, DISC, -1), ValueError, "max_depth"),
        (lambda: intersects(DISC, DISC, 1.5), TypeError, "max_depth"),
    ],
)
def test_bad_input_names_its_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()


@pytest.mark.parametrize(
    ("points", "message"),
    [
        (np.ma.array([(0.0, 0), (1, 1)], mask=[(0, 0), (1, 0)]), "masked"),
        ([np.zeros(2), np.ma.array([1.0, 1], mask=[1, 0])], "masked"),
        (np.array([(0, 0), (17 * 10**17 + 1, 0)]), "1700000000000000001 would be rounded"),
        ([(0.5, 0), (2**53 + 1, 0)], "9007199254740993 would be rounded"),
    ],
)
def test_what_float64_would_change_is_refused(points, message):
    with pytest.raises(ValueError, match=message):
        Polyline(points)
    with pytest.raises(ValueError, match=message):
        Polyline((0, 0)).placed(points[1])
    assert Polyline(np.ma.array([(2**60, 1)])).points.tolist() == [[2**60, 1]]


def test_a_table_of_points_is_read_by_its_headers():
    table = pd.DataFrame({"Y": [0, 0, 5], "name": list("abc"), "x [m]": [0, 1, 0]})
    assert Polygon(table).box.tolist() == Polyline(table.drop(columns="name")).box.tolist() == [0, 0, 1, 5]
    assert Polygon(pd.DataFrame({"x": [0, 1, 0], "height": [0, 0, 5]})).box.tolist() == [0, 0, 1, 5]
    assert Polyline(pd.DataFrame({"x": [0], "y": [1], "height": [2]})).points.tolist() == [[0, 1, 2]]
    with pytest.raises(ValueError, match="which of the columns"):
        Polygon(pd.DataFrame({"height": [0, 1, 0], "x": [0, 0, 5]}))
