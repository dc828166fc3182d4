import base64
import io
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image

from collisionlab.views import draw, style
from collisionlab.views.view import View


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


def shows(png, color):
    return (np.abs(pixels(png) - 255 * np.array(to_rgb(color))).max(axis=-1) <= 2).any()


def moving_box():
    view, calls = View("A box", {"wall": (style.NODE, "outline")}, height=260), []
    x, wall = view.stepper("x", 8), view.slider("wall", 5, 1, 9, background=True)

    def background():
        calls.append("background")
        x.max = wall.value
        draw.look_at(view.ax, [0, 0, 10, 2])
        draw.boxes(view.ax, [wall.value, 0, 10, 2], style.NODE)

    def foreground():
        calls.append("foreground")
        draw.boxes(view.ax, [x.value, 0, x.value + 1, 1], style.QUERY, fill=1)
        view.counters = {"1 / (x - 3)": 1 / (x.value - 3)}

    return view.start(foreground, background), calls


def test_only_background_controls_redraw_the_background():
    view, calls = moving_box()
    view.controls[0].value = 1
    view.controls[1].value = 7
    assert calls == ["background", "foreground", "foreground", "background", "foreground"]


def test_a_picture_depends_on_the_controls_and_not_on_their_history():
    view, _ = moving_box()
    first, artists = view.image.value, len(view.ax.get_children())
    for control, value in zip(view.controls, (4, 8), strict=True):
        before, start = view.image.value, control.value
        control.value = value
        assert view.image.value != before
        control.value = start
        assert view.image.value == first
    assert len(view.ax.get_children()) == artists


def test_a_shorter_range_moves_the_stepper_and_its_play_button_in_one_redraw():
    view, calls = moving_box()
    step, wall = view.controls
    step.value = 5
    calls.clear()
    wall.value = 2
    play = view.children[0].children[0].children[0]
    assert (step.value, play.max, calls) == (2, 2, ["background", "foreground"])


def test_an_error_is_raised_and_shown_and_the_view_recovers():
    view, _ = moving_box()
    first, message = view.image.value, view.children[1]
    with pytest.raises(ZeroDivisionError):
        view.controls[0].value = 3
    assert "ZeroDivisionError" in message.value and message.layout.display is None
    view.controls[0].value = 0
    assert view.image.value == first and message.layout.display == "none"


def test_the_stored_picture_is_the_live_one():
    view, _ = moving_box()
    bundle = view._repr_mimebundle_()
    assert "application/vnd.jupyter.widget-view+json" in bundle
    stored = base64.b64decode(bundle["image/png"])
    assert np.abs(pixels(stored) - pixels(view.image.value)).mean() < 0.5
    assert shows(stored, style.QUERY) and len(stored) < len(view.image.value)


def test_a_legend_that_grows_pushes_the_panels_up():
    view = View(height=300)
    count = view.slider("entries", 1, 1, 12)

    def foreground():
        view.legend = {f"a rather long entry {k}": style.ACTIVE for k in range(count.value)}

    bottom = view.start(foreground).ax.bbox.y0
    count.value = 12
    assert view.ax.bbox.y0 > bottom + 30
    assert (pixels(view.image.value)[:, [0, -1]] == 255).all()


def test_long_text_shrinks_and_dollars_stay_text():
    text = r"$\nonsense{$ <b> "
    view = View(text * 8, {text: style.ACTIVE}, panels="AB", charts="B", height=300)

    def foreground():
        view.counters = {text: text}
        style.caption(view.ax, text)
        draw.labels(view.ax, (0.5, 0.5), text)

    view.start(foreground, lambda: style.chart(view.axes[1], text, text))
    header = pixels(view.image.value)[:36]
    assert (header[:, -4:] == 255).all() and (header[:, -200:] < 150).any()


def test_sliders_keep_a_start_value_outside_their_range_and_show_their_step():
    view = View()
    assert view.slider("n", 50, 0, 10).value == 50
    assert view.slider("x", 0.0, 0.0, 1.0, 0.025).readout_format == ".3f"


def test_instances_lists_the_open_views():
    view, _ = moving_box()
    assert View.instances()[-1] is view
    view.close()
    assert view not in View.instances()


def test_drawing_leaves_matplotlib_as_it_was():
    program = """
import sys, matplotlib
before = dict(dict.items(matplotlib.rcParams))
from collisionlab.views import style, view
view.View("title", {"key": style.ACTIVE}).start(lambda: None)
style.figure("title")[0]._repr_png_()
assert dict(dict.items(matplotlib.rcParams)) == before and "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
