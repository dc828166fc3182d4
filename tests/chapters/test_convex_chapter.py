"""What the chapter on convex shapes draws, against Qhull's hull of the whole difference and against shapely."""

from itertools import product

import numpy as np
import pytest
import shapely
from book import record
from convex_oracle import random_convex, signed_depth

import collisionlab as cl
from collisionlab.chapters.common.convex import units
from collisionlab.chapters.convex_shapes import costs, minkowski, resting, shadows, solids, walk
from collisionlab.narrow.trace import convex_rounds
from collisionlab.views import style

ODD = {
    "point": cl.Polyline([(5, 5)]),
    "segment": cl.Convex([(0, 0), (2, 0)]),
    "square": cl.Polygon([(0, 0), (0, 2), (1, 2), (2, 2), (2, 0)]),
    "ball": cl.Circle((9, 9), 1),
}
ODD_3D = {
    "point": cl.Convex([(0, 0, 0)]),
    "rod": cl.Convex([(0, 0, 0), (2, 0, 0)], 0.5),
    "sheet": cl.Convex(list(product((0, 2), (0, 2), (0,)))),
    "cube": cl.Convex(list(product((0, 2), repeat=3))),
}


def drawn(ax, kind, color, **look):
    """The points of each such mark."""
    return [m.points for m in ax.all_marks() if (m.kind, m.color) == (kind, color) and look.items() <= m.look.items()]


def depth_of(a, b):
    return signed_depth(a.points, b.points, a.radius + b.radius)


def assert_finite(view):
    assert "nan" not in view.text
    assert all(np.isfinite(mark.points).all() for ax in view.axes for mark in ax.all_marks())


@pytest.mark.parametrize("dim", [2, 3])
def test_the_best_axis_gives_the_depth_or_proves_a_gap(dim):
    rng = np.random.default_rng(dim)
    for _ in range(15):
        a, b = (cl.Convex(rng.normal(size=(6, dim)) + rng.normal(size=dim)) for _ in "ab")
        best, depth = shadows.gaps(a, b, shadows.axes(a, b)).max(), depth_of(a, b)
        assert best == pytest.approx(-depth) if depth > 0 else 0 < best <= -depth + 1e-12


def test_the_axes_that_are_missing_in_3d_and_at_a_ball():
    wedge = solids.SOLID["tetrahedron"]
    other = wedge.placed((2.4, 0, 0))
    assert shadows.gaps(wedge, other, shadows.axes(wedge, other, edge_pairs=False)).max() < 0
    assert shadows.gaps(wedge, other, shadows.axes(wedge, other)).max() == pytest.approx(0.4)
    assert len(shadows.axes(solids.SOLID["box"], ODD_3D["cube"])) == 15


@pytest.mark.parametrize(
    ("at", "words"), [((2.5, 2), "wrong"), ((2.3, 1.8), "0.40 is not the true depth of 0.07"), ((0, 2), "is 0.20")]
)
def test_the_verdict_owns_up_where_the_normals_of_the_edges_fall_short(at, words):
    view = shadows.shadows_view(solids.FLAT, "box", "circle", at, 0)
    assert words in view.title
    assert depth_of(*view.scene) < 0 or f"{depth_of(*view.scene):.2f}" in words


def test_a_drawn_shadow_is_as_long_as_the_shape_along_the_axis():
    view = shadows.shadows_view(solids.FLAT, "many-sided", "capsule")
    stepper = view.steppers[0].slider
    for step in range(stepper.max + 1):
        stepper.value = step
        for shape, color in zip(view.scene, (style.ACTIVE, style.SECOND), strict=True):
            (feet,) = drawn(view.ax, "segments", color, width=6)
            axis = units(feet[1] - feet[0])
            heights = shape.points @ axis
            assert feet @ axis == pytest.approx([heights.min() - shape.radius, heights.max() + shape.radius])


@pytest.mark.parametrize(("a", "b"), [("triangle", "many-sided"), ("box", "box"), ("capsule", "rounded box")])
def test_the_coloured_edges_make_up_the_outline_of_the_difference(a, b):
    view = minkowski.difference_view(solids.FLAT, a, b, angle=0)
    a, b = view.scene
    core = shapely.MultiPoint([p - q for p in a.points for q in b.points]).convex_hull
    edges = np.vstack([drawn(view.axes[1], "segments", color)[0] for color in (style.ACTIVE, style.SECOND)])
    assert shapely.distance(core.exterior, shapely.points(edges)) == pytest.approx(a.radius + b.radius, abs=1e-9)
    lines = shapely.MultiLineString(list(edges.reshape(-1, 2, 2)))
    assert lines.length == pytest.approx(core.length)
    assert lines.buffer(1e-6).area == pytest.approx(2e-6 * core.length, rel=1e-3)  # none lies on another


def test_the_tour_shows_the_true_distance_or_way_out():
    view, seen = minkowski.difference_view(solids.FLAT, "triangle", "capsule"), set()
    for view.steppers[0].slider.value in range(0, 49, 4):
        depth = depth_of(*view.scene)
        seen.add(depth > 0)
        assert ("inside" in view.title) == (depth > 0) and f"{abs(depth):.2f}" in view.title
        for ax in view.axes:
            (ends,) = drawn(ax, "arrows", style.TOUCHING) if depth > 0 else drawn(ax, "segments", style.NODE)
            assert np.linalg.norm(ends[1] - ends[0]) == pytest.approx(abs(depth))
    assert seen == {True, False}


def test_a_full_turn_of_directions_finds_every_vertex():
    view = minkowski.support_view(solids.FLAT, "triangle", "box", angle=25)
    view.steppers[0].slider.value = 35
    assert view.counters["points of A − B found"] == 7


def test_the_support_points_of_a_round_shape_lie_on_its_outline():
    view = minkowski.support_view(solids.FLAT, "circle", "circle", at=(4, 0))
    (points,) = drawn(view.axes[1], "dots", style.QUERY)
    assert np.linalg.norm(points - (-4, 0), axis=1) == pytest.approx([2 * solids.FLAT["circle"].radius] * 15)


@pytest.mark.parametrize(("dim", "on_grid"), list(product((2, 3), (False, True))))
def test_the_bounds_hold_the_truth_at_every_step(dim, on_grid):
    rng = np.random.default_rng(5)
    for _ in range(25):
        a, b = (random_convex(rng, dim, on_grid)[0] for _ in "ab")
        depth = signed_depth(a.points, b.points)
        for step in walk.steps(a, b):
            assert step.low - 1e-9 <= max(0, depth if step.logged.phase == "EPA" else -depth) <= step.high + 1e-9


@pytest.mark.parametrize("at", [(-4.4, 2), (0.9, 0.5)])
def test_each_round_draws_the_logged_support_point_and_its_two_halves(at):
    view = walk.search_view(solids.FLAT, "many-sided", "triangle", at, 20)
    (a, b), stepper, points = view.scene, view.steppers[0].slider, []
    for step in range(stepper.max):
        stepper.value = step
        for (on_a, on_b), (new,) in zip(*(drawn(ax, "dots", style.TESTED) for ax in view.axes[:2]), strict=True):
            assert on_a.tolist() in a.points.tolist() and on_b.tolist() in b.points.tolist()
            assert on_a - on_b == pytest.approx(new)
            points.append(new)
    assert np.allclose(points, [each.support for each in convex_rounds(a, b)])
    stepper.value = stepper.max
    assert f"{abs(depth_of(a, b)):.2f}" in view.title
    assert view.counters["rounds of GJK"] + view.counters.get("rounds of EPA", 0) == len(points)


@pytest.mark.parametrize(
    ("shapes", "name", "at"),
    [(solids.FLAT, "circle", (0, 0)), (solids.FLAT, "capsule", (0, 0)), (solids.SOLID, "sphere", (0, 0, 0))],
)
@pytest.mark.parametrize("show", ["EPA", "both"])
def test_round_shapes_on_one_centre_show_their_depth(shapes, name, at, show):
    view, depth = walk.search_view(shapes, name, name, at, show=show), 2 * shapes[name].radius
    (ends,) = drawn(view.ax, "arrows", style.TOUCHING)
    assert f"{depth:.2f} deep" in view.title
    assert len(at) == 3 or np.linalg.norm(ends[1] - ends[0]) == pytest.approx(depth)


@pytest.mark.parametrize(
    "make", [shadows.shadows_view, minkowski.difference_view, minkowski.support_view, walk.search_view]
)
def test_coincident_touching_and_flat_shapes_in_2d(make):
    view = make(ODD, "point", "segment", (3, 1), 0)
    first, second, stepper = view.controls
    for first.label, second.label, x in product(ODD, ODD, (0, 2)):
        stepper.value = stepper.max if x else 1
        view.handles[1].value = (x, 0, 0)
        assert_finite(view)


def test_coincident_touching_and_flat_shapes_in_3d():
    view = walk.search_view(ODD_3D, "cube", "cube", (0, 0, 0))
    first, second, apart, stepper = view.controls
    for first.label, second.label, apart.value in product(ODD_3D, ODD_3D, (0, 2)):
        for step in (stepper.max // 2, stepper.max):
            stepper.value = step
            assert_finite(view)


def test_the_crate_rocks_on_one_point_and_rests_on_two():
    view = resting.resting_view(solids.FLAT)
    for angle, side in ((3, "right"), (-3, "left")):
        view.handles[0].value = (0, 0.8, angle)
        corners = view.scene[1].points
        sunk = corners[corners[:, 1] < 0]
        assert drawn(view.axes[0], "dots", style.TOUCHING)[0][0] == pytest.approx(sunk[sunk[:, 1].argmin()])
        assert drawn(view.axes[1], "dots", style.TOUCHING)[0] == pytest.approx(sunk[sunk[:, 0].argsort()])
        assert f"tips {side}" in view.title and view.title.endswith("rests")
    view.reset()
    view.inputs["step"].value = 48
    assert view.title.endswith("tips right")
    view.handles[0].value = (0, 3, 0)
    assert view.counters == {"points in the manifold": 0}


def test_the_counts_behind_the_chart():
    table = costs.count((8, 128), trials=4)
    assert table.iloc[:, 0].tolist() == [16, 256, 2 * 12 + 18**2, 2 * 252 + 378**2]  # by Euler's formula
    growth = table.xs(128, level=1) - table.xs(8, level=1)
    assert (growth["GJK: shapes apart"] < 6).all() and (growth["GJK and EPA: same centre"] > 100).all()


def test_a_recording_has_every_step_for_every_shape():
    view = walk.search_view(solids.FLAT, "box", "triangle", (1, 1), step=1)
    title, runs = view.title, record.record(view)["runs"]
    assert [run["label"] for run in runs] == list(solids.FLAT) and view.title == title
    assert all("deep" in run["frames"][-1]["front"]["title"] for run in runs)


@pytest.mark.parametrize(
    ("shape", "cause"),
    [(cl.Polygon([(0, 0), (4, 0), (1, 1), (0, 4)]), "'mine' is not one convex"), (ODD_3D["cube"], "'mine' is a 3D")],
)
def test_an_unfit_shape_is_named(shape, cause):
    with pytest.raises(ValueError, match=cause):
        shadows.shadows_view(solids.FLAT | {"mine": shape})
