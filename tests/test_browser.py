"""The whole way from `collisionlab lab` to pictures that follow the reader, in real JupyterLab and Notebook."""

import json
import os
import re
import shutil
import sys
from itertools import combinations

import nbformat
import pytest
from lab_server import running_lab
from playwright.sync_api import expect, sync_playwright

import collisionlab as cl
from collisionlab.commands.lab import FIRST_CHAPTER
from notebooks import make_book

pytestmark = pytest.mark.slow

QUIET_CHROMIUM = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
COMPLAINTS = "[data-mime-type$='jupyter.stderr'], [data-mime-type$='jupyter.error']"
NOTICE_KERNEL = """window.WebSocket = class extends WebSocket {
    constructor(url, protocols) {
        super(url, protocols);
        this.addEventListener("message", ({data}) => {
            const text = typeof data === "string" ? data : new TextDecoder().decode(data);
            window.kernelHasAnswered ||= text.includes("kernel_info_reply");
        });
    }
}"""
BOXES = [[0, 0, 2, 2], [1, 1, 3, 3], [4, 4, 6, 6], [8, 8, 10, 10], [9, 6.5, 10, 7.5]]
CELLS = [
    f"from collisionlab.chapters import start\nview = start.steps_view({BOXES})\nview",
    "print(view.boxes.tolist())",
]
SQUARE = """import pandas as pd
from collisionlab.views import draw, handles, style
from collisionlab.views.view import View
view = View(height=300)
box, step = handles.Box(view.ax, [4, 4, 6, 6]), view.stepper("step", 90, interval=16)
def foreground():
    draw.boxes(view.ax, box.value)
    view.title = f"{'right' if box.value[0] > 5 else 'middle'} at {step.value}"
view.table = lambda: pd.DataFrame({"xmin": [box.value[0]]})
view.start(foreground, lambda: draw.look_at(view.ax, [0, 0, 10, 10]))
display(view, style.figure("A chart", height=150)[0])"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return tmp_path_factory.mktemp("course")


@pytest.fixture(scope="module")
def server(course):
    with running_lab([sys.executable, "-m", "collisionlab"], course) as running:
        yield running


@pytest.fixture(scope="module")
def chromium():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("needs chromium on PATH, or its path in CHROMIUM")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET_CHROMIUM)


def test_the_lab_asks_for_its_token(server):
    chapter = f"api/contents/{FIRST_CHAPTER}"
    assert server.status(chapter) == 403
    assert server.status(chapter, "not-the-token") == 403
    assert server.status(chapter, server.token) == 200


@pytest.fixture
def page(chromium, server):
    page = chromium.new_page(viewport={"width": 1280, "height": 720}, has_touch=True, device_scale_factor=1.5)
    page.set_default_timeout(120_000)
    page.route(lambda url: not url.startswith((server.url, "blob:", "data:")), lambda route: route.abort())
    page.add_init_script(NOTICE_KERNEL)
    page.on("dialog", lambda dialog: dialog.accept())  # "leave this page?"
    yield page
    page.close()


def choose(page, menu, item):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(".lm-Menu").get_by_text(item, exact=True).click()


def run_all(page):
    page.locator(".jp-NotebookPanel:visible .jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for(
        state="attached"
    )
    # The indicator starts out idle, so wait until the kernel has really answered.
    page.wait_for_function("window.kernelHasAnswered")
    choose(page, "Run", "Run All Cells")
    page.locator(".cl-title").first.wait_for()
    expect(page.locator(".jp-InputPrompt").filter(has_text="*")).to_have_count(0)
    assert page.locator(COMPLAINTS).all_inner_texts() == []


def run_new_notebook(page, server, path, cells, program):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)), metadata=kernel), path)
    page.goto(f"{server.url}{program}/{path.name}?token={server.token}")
    run_all(page)


def test_the_first_chapter_opens_fits_steps_and_plays(page, server):
    page.goto(f"{server.url}?token={server.token}")
    page.locator(".jp-OutputArea img").first.wait_for()  # the stored pictures, before any cell has run
    assert page.url.endswith(FIRST_CHAPTER)
    run_all(page)
    view = page.locator(".cl-live").first
    slider, canvas = view.locator(".noUi-handle"), view.locator("canvas").element_handle()
    before = canvas.evaluate("canvas => canvas.toDataURL()")
    assert view.bounding_box()["height"] <= 599
    slider.press("ArrowRight")
    page.wait_for_function("([canvas, before]) => canvas.toDataURL() !== before", arg=[canvas, before])
    view.get_by_title("Play or pause").click()
    page.wait_for_function("slider => slider.ariaValueNow > 20", arg=slider.element_handle())


@pytest.mark.parametrize("program", ["lab/workspaces/own/tree", "notebooks"], ids=["JupyterLab", "Notebook"])
def test_dragging_saving_and_the_second_visit(page, server, course, program):
    name = f"{program[:3]}.ipynb"
    run_new_notebook(page, server, course / name, CELLS, program)
    title, canvas, still = page.locator(".cl-title"), page.locator(".cl-canvas"), page.locator(".cl-still img")
    expect(title).to_have_text("Pairs that touch: 0–1")
    expect(still).to_be_hidden()

    canvas.scroll_into_view_if_needed()
    area = canvas.bounding_box()
    x, y = area["x"] + 0.3 * area["width"], area["y"] + area["height"] / 2 + 12  # box 2, in its panel's middle
    unit = (area["height"] - 32) / 10.8
    page.mouse.move(x, y)
    expect(canvas).to_have_css("cursor", "grab")
    page.mouse.down()
    page.mouse.move(x + 3.6 * unit, y - 2.6 * unit, steps=5)
    page.mouse.up()
    page.keyboard.press("a")  # adds a box, and no cell
    expect(canvas).to_have_accessible_name(re.compile("6 boxes"))
    expect(page.locator(".jp-Cell")).to_have_count(len(CELLS))

    page.locator(".jp-Cell .cm-content").last.press("Control+Enter")
    printed = page.locator(".jp-Cell").last.locator(".jp-OutputArea-output")
    expect(printed).not_to_contain_text("[4.0, 4.0")
    boxes = enumerate(json.loads(printed.inner_text()))
    pairs = [
        f"{i}–{j}"
        for (i, a), (j, b) in combinations(boxes, 2)
        if all(a[k] <= b[k + 2] and b[k] <= a[k + 2] for k in (0, 1))
    ]
    assert {"2–3", "2–4"} < set(pairs)
    expect(title).to_have_text(f"Pairs that touch: {', '.join(pairs)}")

    with page.expect_download() as download:
        page.get_by_title("Save as SVG").click()
    assert title.inner_text() in download.value.path().read_text(encoding="utf-8")

    canvas.focus()  # where Jupyter's plain shortcuts are off, and this one is not
    with page.expect_response(lambda reply: reply.request.method == "PUT" and f"contents/{name}" in reply.url):
        page.keyboard.press("Control+s")

    shown = title.inner_text()
    page.reload()  # the kernel lives on, and the view with it
    expect(title).to_have_text(shown)
    expect(still).to_be_hidden()
    page.get_by_role("button", name="Reset").click()
    expect(title).to_have_text("Pairs that touch: 0–1")

    page.goto("about:blank")
    token = {"Authorization": f"token {server.token}"}
    for session in page.request.get(f"{server.url}api/sessions", headers=token).json():
        page.request.delete(f"{server.url}api/sessions/{session['id']}", headers=token)
    page.goto(f"{server.url}{program}/{name}?token={server.token}")
    complaint = page.get_by_text("model not found")
    complaint.wait_for(state="attached")  # so the notebook is trusted, and Jupyter has looked for the widget
    expect(complaint).to_be_hidden()
    expect(still).to_be_visible()
    expect(page.get_by_text("to make it live")).to_be_visible()


def test_fingers_play_tables_and_the_dark_theme(page, server, course):
    cells = [SQUARE, "view.dim('Out of date' * bool(step.value))"]
    run_new_notebook(page, server, course / "touch.ipynb", cells, "lab/workspaces/touch/tree")
    title, canvas = page.locator(".cl-title"), page.locator(".cl-canvas")
    canvas.scroll_into_view_if_needed()
    area, screen = canvas.bounding_box(), page.context.new_cdp_session(page)
    assert canvas.evaluate("canvas => canvas.width") == pytest.approx(1.5 * area["width"], abs=2)
    x, y = area["x"] + area["width"] / 2, area["y"] + area["height"] / 2

    def swipe(*paths):
        for k, offsets in enumerate(zip(*paths, strict=True)):
            fingers = [{"x": x + offset, "y": y, "id": finger} for finger, offset in enumerate(offsets)]
            screen.send(
                "Input.dispatchTouchEvent", {"type": "touchMove" if k else "touchStart", "touchPoints": fingers}
            )
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    swipe([0, 30, 60])
    expect(title).to_have_text("right at 0")
    swipe([-100, -130, -160], [-50, -20, 10])
    page.get_by_role("button", name="Fit", exact=True).click()  # offered only after a zoom
    with page.expect_download() as download:
        page.get_by_title("Save as CSV").click()
    header, xmin = download.value.path().read_text().split()
    assert header == "xmin" and float(xmin) > 5

    title.evaluate("""title => new MutationObserver(() => (window.titles ??= new Set()).add(title.textContent))
        .observe(title, {childList: true})""")
    page.get_by_title("Play or pause").click()
    expect(title).to_have_text("right at 90")
    assert page.evaluate("titles.size") == 90  # no frame is skipped
    expect(page.locator(".cl-live .fa-play")).to_be_visible()
    page.locator(".noUi-handle").press("ArrowLeft")
    expect(title).to_have_text("right at 89")

    page.locator(".jp-Cell .cm-content").last.press("Control+Enter")
    expect(canvas).to_have_css("opacity", "0.3")
    page.get_by_role("menuitem", name="Settings", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Theme", exact=True).click()
    page.locator(".lm-Menu").get_by_text("JupyterLab Dark", exact=True).click()
    red = "canvas => canvas.getContext('2d').getImageData(30, 30, 1, 1).data[0]"
    page.wait_for_function(f"canvas => ({red})(canvas) < 60", arg=canvas.element_handle())
    expect(page.locator(".jp-RenderedImage img")).to_have_css("filter", re.compile("invert"))


TWO_SHAPES = """import collisionlab as cl
from collisionlab.views import Pose, picture
disc, triangle = cl.Convex([(0, 0)], 3), cl.Convex([(-2, 2), (1, 2), (-2, -1)])
@picture(height=300, large=Pose(disc, turn=False), small=Pose(triangle, turn=False))
def view(p, large, small):
    p.look_at([-4, -4, 4, 4])
    p.shapes([large, small])
    p.say(f"moved: {[name for name, shape in (('large', large), ('small', small)) if shape.pose[0, 2]]}")
view"""


def test_a_drag_takes_the_shape_under_the_pointer_and_not_one_whose_box_is_there(page, server, course):
    run_new_notebook(page, server, course / "shapes.ipynb", [TWO_SHAPES], "lab/workspaces/shapes/tree")
    canvas = page.locator(".cl-canvas")
    canvas.scroll_into_view_if_needed()
    area = canvas.bounding_box()
    x, y, unit = area["x"] + area["width"] / 2, area["y"] + area["height"] / 2, area["height"] / 9
    for (right, up), moved in (((0, 0), "['large']"), ((-1.3, 1.3), "['large', 'small']")):
        page.mouse.move(x + right * unit, y - up * unit)
        page.mouse.down()
        page.mouse.move(x + right * unit + 8, y - up * unit)
        page.mouse.up()
        expect(page.locator(".cl-title")).to_have_text(f"moved: {moved}")


# The page stalls just when it loads a widget's script, as it does now and then on a busy machine.
STALL = """const address = URL.createObjectURL;
URL.createObjectURL = (blob) => {
    for (const end = performance.now() + 2200; blob.type.includes("javascript") && performance.now() < end; );
    return address(blob);
}"""
LARGE_AND_SLOW = """import time, numpy as np
from collisionlab.views import Frames, picture
level = np.tile(np.random.default_rng(0).random((40_000, 2)), 2) + [0, 0, 0.001, 0.001]
@picture(frame=Frames(3), height=300)
def view(p, frame):
    p.objects(level)
    time.sleep(2.5 * (frame == 2))
    p.say(f"frame {frame}")
view"""


def test_a_view_appears_on_a_stalled_page_and_says_when_it_is_slow_or_its_kernel_is_gone(page, server, course):
    page.add_init_script(STALL)
    run_new_notebook(page, server, course / "stall.ipynb", [LARGE_AND_SLOW], "lab/workspaces/stall/tree")
    title, stage = page.locator(".cl-title"), page.locator(".cl-stage")
    expect(title).to_have_text("frame 0")
    page.get_by_title("Next step").click()
    expect(title).to_have_text("frame 1")
    page.get_by_title("Next step").click()
    expect(stage).to_have_attribute("data-status", re.compile("Working"))
    expect(title).to_have_text("frame 2")
    expect(stage).to_have_attribute("data-status", "")

    choose(page, "Kernel", "Restart Kernel…")
    page.get_by_role("button", name="Confirm Kernel Restart").click()
    expect(stage).to_have_attribute("data-stale", re.compile("restarted.*Run All Cells"))
    run_all(page)
    expect(title).to_have_text("frame 0")
    expect(stage).to_have_attribute("data-stale", "")


BOOK_CHAPTER = f"""
from collisionlab.chapters import start
from collisionlab.views import style
figure, (left, right) = style.figure("A chart with a title that is too long for a phone", "x", "y", panels="AB")
display(figure)
start.steps_view({BOXES})  # {"a long line " * 12}
"""


def test_the_book_plays_offline_on_a_phone(chromium, tmp_path):
    (tmp_path / "notebooks").mkdir()
    chapter = tmp_path / "notebooks" / "a.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(BOOK_CHAPTER)]), chapter)
    assert make_book(tmp_path, tmp_path / "book", [chapter]) == []
    with chromium.new_context(viewport={"width": 390, "height": 800}, offline=True, color_scheme="dark") as phone:
        page, errors = phone.new_page(), []
        page.on("pageerror", errors.append)
        page.goto((tmp_path / "book" / "notebooks" / "a.html").as_uri())
        title, steps = page.locator(".cl-title"), page.get_by_role("slider", name="step")
        expect(title).to_have_text("Pairs that touch: 0–1")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        chart = page.locator("picture img").bounding_box()
        assert chart["height"] > chart["width"]  # its panels stand in one column
        assert "drag" not in page.locator(".cl-stage").inner_text().lower()

        painted = page.locator("canvas").evaluate("canvas => canvas.toDataURL()")
        steps.fill("0")
        page.get_by_title("Next step").click()
        expect(title).to_have_text("Do boxes 0 and 1 touch? Yes")
        assert page.locator("canvas").evaluate("canvas => canvas.toDataURL()") != painted
        page.get_by_title("Previous step").click()
        expect(title).to_have_text("No box test yet")
        page.get_by_label("method").select_option(label="sweep")
        page.get_by_title("Play or pause").click()
        index = cl.make_index(BOXES, "sweep")
        index.pairs()
        tests = index.stats.box_tests
        expect(page.locator(".cl-counter").first).to_have_text(f"box tests: {tests} of {tests}")
        assert errors == []
