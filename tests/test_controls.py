"""The check that ends every notebook can fail, and for the right reasons."""

import pytest
from controls import exercise

from collisionlab.views.view import View


def view_showing(number):
    """A view whose picture shows number(size, mode, flag), and the settings that it was drawn with."""
    view, drawn = View("Trial", height=120), set()
    controls = view.slider("size", 4, 0, 8), view.choice("mode", "abc"), view.toggle("flag")

    def draw():
        setting = tuple(control.value for control in controls)
        drawn.add(setting)
        view.counters = {"number": number(*setting)}

    return view.start(draw), drawn


def test_every_end_is_visited_and_the_view_is_left_as_it_was():
    view, drawn = view_showing(lambda size, mode, flag: size)
    exercise(view)
    assert drawn >= {(0, "a", False), (8, "a", False), (4, "b", False), (4, "c", False), (4, "a", True)}
    assert [control.value for control in view.controls] == [4, "a", False]


def test_an_error_at_one_end_fails_and_names_the_control():
    view, _ = view_showing(lambda size, mode, flag: 1 / size)
    with pytest.raises(ZeroDivisionError, match="'size' set to 0"):
        exercise(view)


def test_a_slider_that_does_nothing_fails():
    view, _ = view_showing(lambda size, mode, flag: ord(mode))
    with pytest.raises(AssertionError, match="'size' never changes the picture"):
        exercise(view)


def test_a_slider_may_matter_under_one_option_only():
    view, drawn = view_showing(lambda size, mode, flag: size * (mode == "c"))
    exercise(view)
    assert (8, "c", False) in drawn
