from itertools import product

import numpy as np
import pytest
from gestures import drag

from collisionlab.chapters.shape_hierarchies import letters, orientation, shape_work, shapes
from collisionlab.narrow import Circle, Mesh, Polygon, distance, intersects, trace
from collisionlab.narrow.shapes import box_shape
from collisionlab.scenes.teapot import teapot

CUBE = box_shape((0, 0, 0, 1, 1, 1))
ODD_TEXTS = ["$", "$x^2$", r"\frac{", "<b>", "漢", "e\u0301", "a\nb", "\x00", "\ud800", ".", "W" * 300]


@pytest.mark.parametrize("text", ODD_TEXTS, ids=lambda text: ascii(text[:8]))
def test_any_visible_text_fills_the_same_frame(text):
    box = letters.outline(text).box
    assert box[:2] == pytest.approx(-box[2:])
    assert max(box[2] / 2, box[3]) == pytest.approx(1)


@pytest.mark.parametrize("text", ["", "  ", "\t\n", "\u200b", "漢"], ids=ascii)
def test_blank_or_unknown_text_is_a_square(text):
    assert np.array_equal(letters.outline(text).placed_parts(), letters.outline("□").placed_parts())


def test_letters_have_holes_and_dots():
    def inked(text, x, y):
        return intersects(letters.outline(text), Circle((x, y), 0.01))

    assert inked("O", 0.75, 0) and not inked("O", 0, 0)
    assert inked("i", 0, 0.85) and not inked("i", 0, 0.53) and inked("i", 0, 0)


@pytest.mark.parametrize("make", [shapes.descent_view, shapes.sweep_view])
def test_whatever_is_typed_the_next_cell_gets_two_shapes(make):
    view = make("", "g", x=9)
    for view.inputs["first"].value in (" ", "$x$", "漢" * 40, "\u200b"):
        assert 5 < distance(*view.scene) < 9


@pytest.mark.parametrize("make", [shapes.descent_view, shapes.sweep_view])
def test_a_shape_may_stand_in_for_a_text(make):
    triangle = Polygon([(0, 0), (3, 0), (0, 3)])
    view = make(triangle, "g")
    assert view.scene[0].vertices.tolist() == triangle.vertices.tolist() and intersects(*view.scene)
    assert make("g", Circle((0, 0), 1)).scene[1].radius == 1
    with pytest.raises(TypeError, match="texts or 2D shapes"):
        make(CUBE, "g")


def test_depth_removes_a_false_hit_and_proves_a_true_one():
    view = shapes.descent_view("C", "g", x=1.7, angle=25, depth=0)
    assert "false positive" in view.title and view.counters["box tests"] == 1
    view.inputs["depths"].value = 8
    assert "no hit" in view.title and view.counters["box tests"] == trace.trace(*view.scene).box_tests
    drag(view, 0, (-1.2, 0), handle=1)
    assert view.scene[1].box == pytest.approx(letters.outline("g").placed((0.5, 0), np.radians(25)).box)
    assert view.counters["shapes really touch"] and view.counters["exact tests"]


def test_a_small_l_on_its_side_fits_into_the_mouth_of_the_c():
    view = shapes.descent_view("C", "l", x=0.9, angle=90, depth=0)
    assert "false positive" in view.title


def test_no_depth_tells_that_the_balls_in_two_hexagons_are_apart():
    view = shapes.balls_view(sides=6, depth=99)
    view.inputs["moved"].value = (0, 2.1, 0)
    assert "false positive" in view.title


def test_a_mesh_inside_another_is_explained():
    small, large = (Mesh(size * (CUBE.vertices - 0.5), CUBE.faces) for size in (1, 9))
    view = shapes.meshes_view(large, small, x=0, depth=99)
    assert not view.counters["shapes really touch"] and "hollow" in view.title


@pytest.mark.parametrize("x", [0.0, 0.9, 5.0])
def test_the_sweep_finds_the_same_parts_as_testing_all_pairs(x):
    a, b = letters.outline("A"), letters.outline("k4").placed((x, 0.1), 0.4)
    every = np.array(list(product(range(len(a.geometry.parts)), range(len(b.geometry.parts)))))
    sweep = shape_work.sweep_parts(a, b)
    assert sorted(sweep.pairs[sweep.touching].tolist()) == every[trace.exact_tests(a, b, every)].tolist()
    assert sweep.hit == (x < 5)


def test_the_sweep_notices_a_shape_inside_another():
    sweep = shape_work.sweep_parts(letters.outline("O"), Circle((0.75, 0), 0.05))
    assert sweep.hit and not sweep.touching.any()


def test_false_hits_fall_to_none_and_nothing_is_missed():
    table = shape_work.depth_table(letters.outline("L"), letters.outline("T"), trials=40)
    false = table["false positives (% of poses)"]
    assert false.is_monotonic_decreasing and false.iloc[0] > 0 == false.iloc[-1]
    assert not table["missed hits"].any()


def test_the_boxes_of_balls_meet_at_a_diagonal_gap_of_083_radii():
    view = shapes.balls_view(sides=64, gap=0.82, depth=0)
    assert "false positive" in view.title
    drag(view, 0, (0.01, 0.01))
    assert "no hit" in view.title


@pytest.mark.parametrize("sides", [3, 17])
def test_a_certain_miss_is_never_claimed_for_balls_that_touch(sides):
    view = shapes.balls_view(sides, depth=99)
    for angle, reach in product(np.radians([0, 20, 45]), (0, 1.9, 2 - 1e-15, 2.01, 5)):
        view.handles[0].value = (reach * np.cos(angle), reach * np.sin(angle), 0)
        assert view.counters["shapes really touch"] == (reach < 2)
        assert ("no hit" in view.title or "false positive" in view.title) == (reach > 2)


@pytest.mark.parametrize(("a", "b", "x"), [(".", ".", 0), ("collision", "detection", 0.3), ("O", "i", -1e6)])
def test_other_words_and_places_get_the_answer_of_the_library(a, b, x):
    descent, sweep = shapes.descent_view(a, b, x, depth=99), shapes.sweep_view(a, b, x)
    assert descent.counters["shapes really touch"] == (x >= 0)
    along_x, sweep.inputs["axis"].value = sweep.counters, 1
    assert sweep.counters["exact tests of the sweep"] == along_x["exact tests of the sweep"]
    assert sweep.counters["box tests of the descent"] == descent.counters["box tests"]


def test_a_mesh_follows_the_pointer_from_any_side_and_orbiting_moves_nothing():
    pot = Mesh(*teapot(8)).placed((0, 0, 1000))
    view = shapes.meshes_view(pot, pot, x=9)
    before = view.scene[1].vertices
    drag(view, 0, (0.8, -0.2))
    camera = view.handles[0].value
    assert camera.turn == pytest.approx(-30) and np.array_equal(view.scene[1].vertices, before)
    drag(view, 0, (1, 2), handle=1)
    assert np.allclose(camera.project(view.scene[1].vertices - before), (1, 2, 0))


def plain_turn(p, q, r):
    return np.sign((q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0]))


@pytest.mark.parametrize(("stride", "line"), [(1, [(12, 12), (24, 24)]), (512, [(17.3, 17.3), (24.1, 24.1)])])
def test_the_map_of_side_of_line_is_that_of_fractions(stride, line):
    points = orientation.neighbours(stride)
    sides, in_doubt = trace.orientations(points, *line)
    assert sides.tolist() == [orientation.by_fractions(point, *line) for point in points]
    assert np.array_equal(sides, np.sign(points[:, 1] - points[:, 0]))
    assert in_doubt[sides == 0].all() and in_doubt.all() == (stride == 1)


def test_the_point_starts_on_an_island_that_is_gone_from_afar():
    view = orientation.map_view(plain_turn)
    assert list(view.counters.values()) == ["right turn", "left turn", "left turn", "100%"]
    drag(view, 0, (900, -900))
    assert list(view.counters.values())[:3] == ["right turn"] * 3
    view.inputs["zoom"].value = 12
    assert view.counters["cells that need exact arithmetic"] == "5%"


def test_only_a_slanted_line_often_needs_exact_arithmetic():
    exact, wrong = orientation.fallback_table(plain_turn, 2000).to_numpy().T
    assert exact[:3].max() < 1 and not wrong[:3].any() and exact[3] > wrong[3] > 10


def test_the_rounding_of_a_slider_does_not_change_the_map():
    view = orientation.map_view(plain_turn)
    before, view.inputs["q"].value = view.text, np.nextafter(12, 13)
    assert view.text == before
