from itertools import combinations, pairwise, product

import numpy as np
import pytest
from convex_oracle import random_convex
from random_shapes import random_shape
from rational_geometry import rational, squared_distance
from scipy.spatial import ConvexHull

import collisionlab as cl
from collisionlab.scenes.teapot import teapot


def pieces(shape):
    """Each part as a shape of its own, from the public attributes and in the documented order."""
    if isinstance(shape, cl.Compound):
        return [piece for member in shape.shapes for piece in pieces(member)]
    if isinstance(shape, cl.Mesh):
        return [cl.Mesh(corners, [(0, 1, 2)]) for corners in shape.vertices[shape.faces]]
    if isinstance(shape, cl.Polygon):
        return [cl.Polyline(ends) for ring in (shape.vertices, *shape.holes) for ends in pairwise([*ring, ring[0]])]
    if isinstance(shape, cl.Polyline) and len(shape.points) > 1:
        return [cl.Polyline(ends) for ends in pairwise(shape.points)]
    return [shape]


def every_pair(a, b):
    pairs = product(enumerate(pieces(a)), enumerate(pieces(b)))
    return [[i, j] for (i, one), (j, other) in pairs if cl.intersects(one, other)]


@pytest.mark.parametrize("dim", [2, 3])
def test_parts_are_numbered_as_the_user_gave_them(dim):
    rng, total = np.random.default_rng(dim), 0

    def any_shape():
        return random_shape(rng, dim) if rng.random() < 0.6 else random_convex(rng, dim, True)[0]

    for trial in range(100):
        # So many members are stored in another order.
        a = cl.Compound(any_shape() for _ in range(40)) if trial % 25 == 0 else any_shape()
        b = any_shape().placed(rng.integers(-2, 3, dim))
        found = cl.touching_parts(a, b)
        assert found.dtype == np.int64 and found.shape[1] == 2
        assert found.tolist() == every_pair(a, b)
        assert cl.touching_parts(b, a).tolist() == sorted(found[:, ::-1].tolist())
        total += len(found)
    assert total > 300


def test_the_edges_of_many_holes_follow_those_of_the_outline():
    starts = np.random.default_rng(0).permutation(50) * 3 + 1
    sieve = cl.Polygon([(0, 0), (200, 0), (200, 9), (0, 9)], [[(x, 1), (x + 1, 1), (x, 2)] for x in starts])
    for k, x in enumerate(starts):
        assert cl.touching_parts(sieve, cl.Polyline([(x + 0.5, -1), (x + 0.5, 1)])).tolist() == [[0, 0], [4 + 3 * k, 0]]
    assert cl.touching_parts(sieve).shape == (0, 2)


def test_a_hull_is_solid_but_the_parts_of_a_polygon_are_its_edges():
    square, speck = np.array([(0, 0), (9, 0), (9, 9), (0, 9)]), cl.Circle((5, 5), 1)
    nest = cl.Compound([cl.Convex(square), cl.Polygon(square * 3 - 9), cl.Convex(square * 2 - 4), speck])
    assert cl.touching_parts(nest, speck).tolist() == [[0, 0], [5, 0], [6, 0]]
    assert cl.touching_parts(nest).tolist() == [[0, 5], [0, 6], [5, 6]]


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (cl.Circle((0, 0), 1), []),
        (cl.Convex(np.eye(4, 3), 5), []),
        (cl.Polyline([(1, 2)]), []),
        (cl.Polyline([(1, 2)] * 5), []),
        (cl.Polyline([(0, 0), (1, 0), (1, 0), (1, 0), (1, 1)]), []),
        (cl.Polyline([(0, 0, 0), (1, 0, 0), (1, 1, 1), (0, 1, 0), (0, 0, 0)]), []),
        (cl.Polygon([(0, 0), (0, 0), (1, 0), (1, 1), (0, 1), (0, 0), (0, 0)]), []),
        (cl.Polygon([(0, 0), (1, 1), (1, 0), (0, 1)]), [[0, 2]]),
        (cl.Polygon([(0, 0), (1, 1), (2, 0), (2, 2), (1, 1), (0, 2)]), [[0, 3], [0, 4], [1, 3], [1, 4]]),
        (cl.Polygon([(0, 0), (9, 0), (0, 9)], [[(0, 0), (2, 1), (1, 2)]]), [[0, 3], [0, 5], [2, 3], [2, 5]]),
        (cl.Compound([cl.Polyline([(0, 0), (1, 0)]), cl.Polyline([(1, 0), (2, 0), (3, 0)])]), [[0, 1]]),
        (cl.Compound([cl.Mesh(np.eye(3), [(0, 1, 2)])] * 2), [[0, 1]]),
    ],
)
def test_a_shape_against_itself(shape, expected):
    assert cl.touching_parts(shape).tolist() == expected
    assert cl.touching_parts(shape.placed([1e17] * shape.dim)).tolist() == expected


def test_a_clean_closed_mesh_has_none_even_if_no_triangle_shares_a_vertex_number():
    points = np.random.default_rng(0).normal(size=(300, 3))
    points /= np.linalg.norm(points, axis=1)[:, None]
    faces = ConvexHull(points).simplices
    assert not len(cl.touching_parts(cl.Mesh(points, faces)))
    assert not len(cl.touching_parts(cl.Mesh(points[faces].reshape(-1, 3), np.arange(faces.size).reshape(-1, 3))))


def test_a_crumpled_mesh_against_fractions():
    rng = np.random.default_rng(0)
    vertices, faces = rng.integers(0, 4, (30, 3)).astype(float), rng.integers(0, 30, (16, 3))
    expected = [
        [i, j]
        for (i, one), (j, other) in combinations(enumerate(vertices[faces]), 2)
        if not (one[:, None] == other).all(axis=2).any() and squared_distance(rational(one), rational(other)) == 0
    ]
    assert cl.touching_parts(cl.Mesh(vertices, faces)).tolist() == expected != []


def test_the_spout_and_the_handle_cross_the_body_of_the_teapot():
    pot = cl.Mesh(*teapot(16))
    both_ways = cl.touching_parts(pot, pot)
    apart = ~(pot.faces[both_ways[:, 0], :, None] == pot.faces[both_ways[:, 1], None]).any(axis=(1, 2))
    assert cl.touching_parts(pot).tolist() == both_ways[apart & (both_ways[:, 0] < both_ways[:, 1])].tolist() != []


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="cannot mix"):
        cl.touching_parts(cl.Circle((0, 0), 1), cl.Circle((0, 0, 0), 1))
    with pytest.raises(TypeError, match="not list"):
        cl.touching_parts([(0, 0), (1, 1)])


def test_max_pairs_counts_pairs_of_parts():
    scribble = cl.Polyline(np.random.default_rng(0).random((200, 2)))
    count = len(cl.touching_parts(scribble))
    assert len(cl.touching_parts(scribble, max_pairs=count)) == count
    for limit in (count - 1, 10):
        with pytest.raises(MemoryError, match="max_pairs"):
            cl.touching_parts(scribble, max_pairs=limit)
    hull = cl.Convex([(np.cos(turn), np.sin(turn)) for turn in range(30)])
    assert cl.touching_parts(hull, hull, max_pairs=1).tolist() == [[0, 0]]
