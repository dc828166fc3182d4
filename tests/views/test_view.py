import base64
import gzip
import io
import json
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from book import record
from matplotlib.colors import to_rgb
from PIL import Image

from collisionlab.views import draw, handles, picture, style
from collisionlab.views.stage import to_json
from collisionlab.views.view import View


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


def png_of(view):
    view.picture.save(file := io.BytesIO(), "png", compress_level=1)
    return file.getvalue()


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
    first, artists = png_of(view), len(view.ax.get_children())
    for control, value in zip(view.controls, (4, 8), strict=True):
        before, start = png_of(view), control.value
        control.value = value
        assert png_of(view) != before
        control.value = start
        assert png_of(view) == first
    assert len(view.ax.get_children()) == artists


def test_a_shorter_range_moves_the_stepper_in_one_redraw():
    view, calls = moving_box()
    step, wall = view.controls
    step.value = 5
    calls.clear()
    wall.value = 2
    assert (step.value, calls) == (2, ["background", "foreground"])


def test_an_error_is_raised_and_shown_and_the_view_recovers():
    view, _ = moving_box()
    first, message = png_of(view), view.children[1]
    with pytest.raises(ZeroDivisionError):
        view.controls[0].value = 3
    assert "ZeroDivisionError" in message.value and message.layout.display is None
    view.controls[0].value = 0
    assert png_of(view) == first and message.layout.display == "none"


def test_the_stored_picture_is_the_live_one():
    view, _ = moving_box()
    stored = view.still().png
    assert np.abs(pixels(stored) - pixels(png_of(view))).mean() < 0.5
    assert shows(stored, style.QUERY) and len(stored) < len(png_of(view))


def test_a_legend_that_grows_pushes_the_panels_up():
    view = View(height=300)
    count = view.slider("entries", 1, 1, 12)

    def foreground():
        view.legend = {f"a rather long entry {k}": style.ACTIVE for k in range(count.value)}

    bottom = view.start(foreground).ax.bbox.y0
    count.value = 12
    assert (pixels(png_of(view))[:, [0, -1]] == 255).all()
    assert view.ax.bbox.y0 > bottom + 30


def test_long_text_shrinks_and_dollars_stay_text():
    text = r"$\nonsense{$ <b> "
    view = View(text * 8, {text: style.ACTIVE}, panels="AB", charts="B", height=300)

    def foreground():
        view.counters = {text: text}
        style.caption(view.ax, text)
        draw.labels(view.ax, (0.5, 0.5), text)

    view.start(foreground, lambda: style.chart(view.axes[1], text, text))
    header = pixels(png_of(view))[:36]
    assert (header[:, -4:] == 255).all() and (header[:, -200:] < 150).any()


def test_sliders_keep_a_start_value_outside_their_range_and_show_their_step():
    view = View()
    assert view.slider("n", 50, 0, 10).value == 50
    assert view.slider("x", 0.0, 0.0, 1.0, 0.025).readout_format == ".3f"


def test_matplotlibs_own_artists_show_and_go_with_the_function_that_drew_them():
    view = View(height=260)
    x = view.slider("x", 1, 0, 9)
    view.start(lambda: view.ax.axvspan(x.value, 10, color="red"), lambda: view.ax.set(xlim=(0, 10)))
    x.value = 5
    view.ax.axvspan(0, 1, color="blue")
    view.refresh()
    for png in (png_of(view), view.stage.front["panels"][0]["raster"]["png"]):
        row = pixels(png)[-60]
        colors = [tuple(row[int(share * len(row))]) for share in (0.05, 0.3, 0.7)]
        assert colors[0] == (0, 0, 255) and colors[1] != colors[2] == (255, 0, 0)


def test_what_a_cell_draws_on_the_axes_shows_when_the_view_is_displayed():
    view, _ = moving_box()
    view.axes[0].axvspan(7, 9, color="red")
    view._ipython_display_()
    assert shows(view.stage.front["panels"][0]["raster"]["png"], "red")


def test_a_step_over_a_chart_needs_no_matplotlib(monkeypatch):
    view = View(charts="A")
    x = view.slider("x", 10, 1, 100)
    view.start(lambda: draw.dots(view.ax, (x.value, 1)), lambda: view.ax.loglog([1, 100], [1, 100]))
    back = view.stage.back
    monkeypatch.setattr(Image.Image, "save", None)
    x.value = 100
    (dot,) = view.stage.front["panels"][0]["marks"]
    assert view.stage.back is back
    assert np.frombuffer(dot["points"], "<f4") + dot["origin"] == pytest.approx([2, 0])


def test_a_scene_far_from_the_origin_keeps_its_detail():
    view, box = View(), np.add([0, 0, 0.25, 0.5], 1e9)
    view.start(lambda: draw.boxes(view.ax, box), lambda: draw.look_at(view.ax, box))
    (mark,) = view.stage.front["panels"][0]["marks"]
    assert (np.frombuffer(mark["points"], "<f4") + np.tile(mark["origin"], 2)).tolist() == box.tolist()


def test_saving_shows_the_present_state_and_zoom(tmp_path):
    view, _ = moving_box()
    view.save(tmp_path / "all.png")
    view.receive({"type": "zoom", "windows": [[0.2, 0.2, 0.8, 0.3]]})
    view.save(tmp_path / "near.png")
    view.figure.savefig(tmp_path / "near.pdf")
    assert shows((tmp_path / "all.png").read_bytes(), style.NODE)
    near = pixels((tmp_path / "near.png").read_bytes())
    assert (near[310, 400:-400] == np.round(255 * np.array(to_rgb(style.QUERY)))).all()
    pdf = (tmp_path / "near.pdf").read_bytes()
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


def counting_view():
    view = View()
    step, times = view.stepper("step", 3, 1), view.choice("times", [1, 10])
    return view.start(lambda: setattr(view, "title", str(step.value * times.value)))


def test_frames_made_ahead_leave_the_view_where_it_is():
    view = counting_view()
    view.steppers[0].button.value = True
    view.receive({"type": "ahead", "stepper": 0, "first": 2, "count": 1, "run": 7})
    assert [frame["front"]["title"] for frame in view.stage.ahead["frames"]] == ["2"]
    assert view.title == view.stage.front["title"] == "1"
    view.receive({"type": "step", "stepper": 0, "value": 3})
    assert (view.title, view.stage.front["playing"]) == ("3", [])


def test_previous_and_next_move_one_step_and_stop_the_play():
    view = counting_view()
    previous, play, following, _ = view.bar.children[0].children
    play.value = True
    for button, title in ((following, "2"), (following, "3"), (following, "3"), (previous, "2")):
        button.click()
        assert (view.stage.front["title"], view.stage.front["playing"]) == (title, [])


def test_no_message_exceeds_a_megabyte_and_the_pieces_make_the_whole(monkeypatch):
    view, sizes, state, file = View(), [], {}, []

    def send(data, buffers):
        sizes.append(len(json.dumps(data)) + 4 / 3 * sum(map(len, buffers or [])))
        state.update(data.get("state", {}))
        file.extend(buffers or [])

    monkeypatch.setattr(view.stage.comm, "send", send)
    boxes = handles.Boxes(view.ax, np.tile(np.random.default_rng(0).random((60_000, 2)), 2) + np.array([0, 0, 1, 1]))
    view.table = pd.DataFrame(boxes.value)
    view.start(lambda: draw.boxes(view.ax, boxes.value), lambda: draw.boxes(view.ax, boxes.value))
    view.receive({"type": "save", "format": "csv"})
    assert max(sizes) < 1e6 < sum(sizes) / 5
    assert len(pd.read_csv(io.BytesIO(b"".join(file)))) == 60_000
    _, first, further = state["back_text"]
    assert first + "".join(state[f"back_text_{k}"] for k in range(further)) == to_json(view.stage.back)


def test_a_control_that_moves_on_another_thread_during_a_drawing_is_not_lost():
    drawing, go_on = threading.Event(), threading.Event()

    @picture(a=(0, 0, 5), b=(0, 0, 5))
    def view(p, a, b):
        if (a, b) == (1, 0):
            drawing.set()
            go_on.wait(10)
        p.say(f"{a} {b}")

    first, second = (threading.Thread(target=setattr, args=(view.inputs[name], "value", 1)) for name in "ab")
    first.start()
    drawing.wait(10)
    second.start()
    second.join(0.1)
    go_on.set()
    first.join(), second.join()
    assert view.stage.front["title"] == "1 1"


INTERRUPTED = """
import random, signal
from collisionlab.views import Boxes, picture

@picture("AB", x=(0, 0, 9), boxes=Boxes([[0, 0, 1, 1], [2, 0, 3, 1]]))
def view(p, x, boxes):
    p.look_at([0, 0, 5 + x, 5])
    with p.background():
        p.boxes(boxes + x)
    p.objects(boxes)
    p.panels[1].ax.axvline(x / 10)

sent = []
signal.signal(signal.SIGALRM, lambda *_: (sent.append(True), signal.raise_signal(signal.SIGINT)))
expected, rng = (view.stage.back, view.stage.front), random.Random(0)
for _ in range(25):
    try:
        sent.clear()
        signal.setitimer(signal.ITIMER_REAL, rng.uniform(0.001, 0.02))
        while not sent:
            view.inputs["x"].value = rng.randrange(1, 9)
    except (KeyboardInterrupt, TypeError):  # Matplotlib's compiled code reports a Ctrl-C as a TypeError.
        assert sent
    view.inputs["x"].value = 9
    view.inputs["x"].value = 0
    assert (view.stage.back, view.stage.front) == expected
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGALRM")
def test_a_view_survives_ctrl_c_at_any_moment_of_a_redraw():
    subprocess.run([sys.executable, "-c", INTERRUPTED], check=True, timeout=120)


def test_a_recording_holds_every_step_of_every_setting():
    view = counting_view()
    data = json.loads(to_json(record.record(view)))
    titles = {run["label"]: [frame["front"]["title"] for frame in run["frames"]] for run in data["runs"]}
    assert titles == {"1": ["0", "1", "2", "3"], "10": ["0", "10", "20", "30"]}
    assert (len(data["backs"]), view.title) == (1, "1")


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


def unpacked(text):
    objects = json.loads(gzip.decompress(base64.b64decode(text)))

    def resolved(value):
        if isinstance(value, dict):
            return {name: resolved(item) for name, item in objects[value["$"]].items()}
        return list(map(resolved, value)) if isinstance(value, list) else value

    return resolved({"$": len(objects) - 1})


def test_a_heavy_recording_is_thinned_and_keeps_its_ends_its_start_and_true_frames():
    view = View()
    step = view.stepper("step", 99, 41)

    def foreground():
        draw.dots(view.ax, np.random.default_rng(step.value).random((200, 2)))
        view.title = str(step.value)

    recording = record.record(view.start(foreground))
    assert unpacked(record.packed(recording, 10**7)) == json.loads(to_json(recording))
    text = record.packed(recording, 50_000)
    (run,) = unpacked(text)["runs"]
    steps = [frame["step"] for frame in run["frames"]]
    assert len(text) <= 50_000 and {0, 41, 99} < set(steps) and np.diff(steps).max() < 10
    assert [frame["front"]["title"] for frame in run["frames"]] == list(map(str, steps))
