"""Whole shapes against shapely and python-fcl."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from random_shapes import random_mesh, random_shape, random_turn

from collisionlab.broad import find_pairs
from collisionlab.narrow import Circle, Compound, Mesh, Polygon, Polyline, distance, intersects
from collisionlab.narrow.pool import ShapePool
from collisionlab.narrow.shapes import box_shape

COUNTRIES = Path(__file__).parents[3] / "shared/samples/geo/ne_110m_admin_0_countries.geojson"


@pytest.mark.parametrize("step", [1, -1])
def test_containment_ignores_winding(step):
    square = Polygon([(0, 0), (10, 0), (10, 10), (0, 10)][::step])
    assert intersects(square, Circle((5, 5), 1)) is intersects(Circle((5, 5), 1), square) is True
    assert intersects(square, Circle((5, 5), 100))


def test_a_concave_polygon_is_not_its_hull():
    corner = Polygon([(0, 0), (6, 0), (6, 1), (1, 1), (1, 6), (0, 6)])
    assert intersects(corner, box_shape((2, 2, 3, 3))) is False
    assert distance(corner, box_shape((2, 2, 3, 3))) == 1


@pytest.mark.parametrize("shift", [0, 1e4, 1e8])
def test_segments_cross_far_from_the_origin(shift):
    a, b = np.array([(0, 0), (1, 1)]), np.array([(0, 1), (1, 0)])
    assert intersects(Polyline(a + shift), Polyline(b + shift))
    assert intersects(Polyline(a).placed((shift, shift)), Polyline(b).placed((shift, shift)))


def test_fill_is_even_odd_within_a_polygon_and_a_union_between_members():
    outer, inner = box_shape((0, 0, 9, 9)), box_shape((3, 3, 6, 6))
    star = Polygon([(0, 10), (6, -8), (-10, 3), (10, 3), (-6, -8)])
    assert distance(Polygon(outer.vertices, [inner.vertices]), Polyline((4, 4))) == 1
    assert intersects(Compound([outer, inner]), Polyline((4, 4)))
    assert not intersects(star, Polyline((0, 0)))
    assert intersects(star, Polyline((0, 6)))
    assert not intersects(Polyline([(0, 0), (9, 0), (0, 9), (0, 0)]), Polyline((1, 1)))


def test_a_mesh_is_hollow_but_a_sphere_and_a_box_are_filled():
    solid = box_shape((0, 0, 0, 8, 8, 8))
    hollow, speck = Mesh(solid.vertices, solid.faces), Circle((4, 4, 4), 1)
    assert distance(hollow, speck) == 3
    assert intersects(solid, speck)
    assert intersects(hollow, Circle((4, 4, 4), 20))


def test_rays_through_the_edges_and_corners_of_a_solid_box_count_once():
    turn = random_turn(np.random.default_rng(0), 3)
    solid = Compound([box_shape((0, 0, 0, 4, 4, 4)), Polyline([(-9, -9, -9), (-9, 9, 9)])])
    for point in np.indices((7, 7, 7)).reshape(3, -1).T - 1:
        inside = bool(((point >= 0) & (point <= 4)).all())
        assert intersects(solid, Polyline(point)) == inside
        if not np.isin(point, (0, 4)).any():
            assert intersects(solid.placed((1, 2, 3), turn), Polyline(point).placed((1, 2, 3), turn)) == inside


def shapely_members(shapely, shape):
    """Valid shapely geometries, each with a radius, whose union is the shape."""
    if isinstance(shape, Compound):
        return [member for child in shape.shapes for member in shapely_members(shapely, child)]
    if isinstance(shape, Circle):
        return [(shapely.Point(shape.center), shape.radius)]
    if isinstance(shape, Polygon):
        return [(shapely.Polygon(shape.vertices, shape.holes), 0)]
    points = shape.points
    return [(shapely.LineString(points) if np.ptp(points, axis=0).any() else shapely.Point(points[0]), 0)]


@pytest.mark.parametrize("turned", [False, True])
def test_all_kinds_in_2d_agree_with_shapely(turned):
    shapely, rng = pytest.importorskip("shapely"), np.random.default_rng(turned)
    shapes = [
        random_shape(rng, 2).placed(rng.integers(-6, 7, 2), rng.uniform(0, 7) if turned else None) for _ in range(70)
    ]
    members = [shapely_members(shapely, shape) for shape in shapes]
    hits = 0
    for i, j in combinations(range(len(shapes)), 2):
        expected = min(max(g.distance(h) - r - s, 0) for g, r in members[i] for h, s in members[j])
        gap = distance(shapes[i], shapes[j])
        assert gap == pytest.approx(expected, abs=1e-12), (i, j)
        assert intersects(shapes[j], shapes[i]) == (gap == 0)
        if not any(radius for _, radius in members[i] + members[j]):
            assert (gap == 0) == any(g.intersects(h) for g, _ in members[i] for h, _ in members[j]), (i, j)
        hits += gap == 0
    assert 300 < hits < 2000


def test_many_holes_and_many_members_agree_with_shapely():
    shapely, rng = pytest.importorskip("shapely"), np.random.default_rng(4)
    cells = rng.permutation(np.indices((8, 8)).reshape(2, -1).T) * 4
    rings = [box_shape((1, 1, 4, 3)).vertices + cell for cell in cells]
    outline, points = box_shape((0, 0, 33, 33)).vertices, rng.integers(-2, 70, (400, 2)) / 2
    for ours, theirs in [
        (Polygon(outline, rings), shapely.Polygon(outline, rings)),
        (Compound(map(Polygon, rings)), shapely.multipolygons(shapely.polygons(rings))),
    ]:
        expected = shapely.distance(theirs, shapely.points(points))
        assert [distance(ours, Polyline(point)) for point in points] == pytest.approx(expected, abs=1e-13)


@pytest.mark.parametrize("turned", [False, True])
def test_meshes_and_spheres_agree_with_fcl(turned):
    fcl, rng = pytest.importorskip("fcl"), np.random.default_rng(5)

    def posed(mesh):
        model = fcl.BVHModel()
        model.beginModel(len(mesh.vertices), len(mesh.faces))
        model.addSubModel(mesh.vertices, mesh.faces)
        model.endModel()
        shift, turn = rng.integers(-3, 4, 3).astype(float), random_turn(rng, 3) if turned else np.eye(3)
        return mesh.placed(shift, turn), fcl.CollisionObject(model, fcl.Transform(turn, shift))

    hits = 0
    for _ in range(150):
        (a, their_a), (b, their_b) = posed(random_mesh(rng)), posed(random_mesh(rng))
        assert intersects(a, b) == (fcl.collide(their_a, their_b) > 0)
        assert distance(a, b) == pytest.approx(max(fcl.distance(their_a, their_b), 0), abs=1e-9)
        centre, radius = rng.uniform(-4, 4, 3), rng.uniform(0.5, 3)
        ball = fcl.CollisionObject(fcl.Sphere(radius), fcl.Transform(centre))
        assert intersects(a, Circle(centre, radius)) == (fcl.collide(their_a, ball) > 0)
        hits += intersects(a, b)
    assert 20 < hits < 130


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("far", [0, 1e9])
def test_boxes_never_hide_a_touch_at_a_placed_corner(dim, far):
    rng = np.random.default_rng(6)
    for trial in range(200):
        turn = np.asarray(random_turn(rng, dim), np.float32 if trial % 2 else np.float64)
        chain = Polyline(rng.normal(size=(4, dim)) + far * (trial % 3)).placed(far + rng.normal(size=dim), turn)
        for point in chain.points:
            assert intersects(chain, Polyline(point)) and intersects(Polyline(point), chain)


def test_countries_give_exactly_the_pairs_that_shapely_finds():
    if not COUNTRIES.exists():
        pytest.skip("the countries sample is not here")
    shapely = pytest.importorskip("shapely")
    geometries = [feature["geometry"] for feature in json.loads(COUNTRIES.read_text("utf-8"))["features"]]
    groups = [g["coordinates"] if g["type"] == "MultiPolygon" else [g["coordinates"]] for g in geometries]
    ours = [Compound(Polygon(rings[0], rings[1:]) for rings in group) for group in groups]
    theirs = [shapely.geometry.shape(geometry) for geometry in geometries]
    everyone = list(combinations(range(len(ours)), 2))
    expected = {(i, j) for i, j in everyone if theirs[i].intersects(theirs[j])}
    assert len(expected) == 314
    assert {(i, j) for i, j in everyone if intersects(ours[i], ours[j])} == expected
    pool = ShapePool(2)
    pairs = find_pairs(pool.boxes(pool.add(ours)))
    assert set(map(tuple, pairs[pool.intersects(pairs)].tolist())) == expected
