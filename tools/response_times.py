"""Time a slider and a drag in each view of some chapters, against the smallest possible view in the same notebook.

A time runs from the key or the pointer's move until the kernel's answer has been painted. It needs Chromium.
"""

import argparse
import math
import os
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import nbformat
from lab_server import running_lab
from playwright.sync_api import Locator, Page, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
TARGET = 1.5  # times the smallest view
TRIALS = 9
SMALLEST = """from collisionlab.views import Box, picture
@picture(box=Box([4, 4, 6, 6]), size=(5, 1, 9))
def smallest(p, box, size):
    p.look_at([0, 0, 10, 10])
    p.boxes(box, width=size)
    p.say("The smallest view")
smallest"""
WATCH = """
for (const type of ["keydown", "pointermove"])
    addEventListener(type, () => Object.assign(window, {began: performance.now(), painted: 0}), true);
const clear = CanvasRenderingContext2D.prototype.clearRect;
CanvasRenderingContext2D.prototype.clearRect = function (...area) {
    if (this.canvas.isConnected) queueMicrotask(() => (window.painted = performance.now()));
    return clear.apply(this, area);
};"""
FIND_GRIP = """canvas => {
    canvas.scrollIntoView({block: "center", behavior: "instant"});
    const {x, y, width, height} = canvas.getBoundingClientRect();
    for (let k = 0; k < 3000; k++) {  // The search spirals out from the middle.
        const radius = 9 * Math.sqrt(k);
        const [right, down] = [width / 2 + radius * Math.cos(2.4 * k), height / 2 + radius * Math.sin(2.4 * k)];
        canvas.dispatchEvent(new PointerEvent("pointermove", {clientX: x + right, clientY: y + down}));
        if (canvas.style.cursor == "grab") return {x: right, y: down};
    }
}"""


def median_ms(page: Page, act: Callable[[int], object]) -> float:
    """NaN if the picture does not follow. The first trial is left out, since it may pick a box up."""
    times = []
    for trial in range(TRIALS + 1):
        act(trial)
        for _ in range(20):
            page.wait_for_timeout(150)
            if painted := page.evaluate("painted && painted - began"):
                times.append(painted)
                break
    return statistics.median(times[1:] or [math.nan])


def slider_ms(page: Page, view: Locator) -> float:
    slider = view.locator(".noUi-target:not([disabled]) .noUi-handle").first
    if not slider.count():
        return math.nan
    view.locator(".cl-title").click()  # This scrolls to the view, and takes the pointer off every canvas.
    is_at_end = slider.get_attribute("aria-valuenow") == slider.get_attribute("aria-valuemax")
    slider.focus()
    return median_ms(page, lambda trial: page.keyboard.press("ArrowLeft" if (trial + is_at_end) % 2 else "ArrowRight"))


def drag_ms(page: Page, view: Locator) -> float:
    """Drag whatever can be grabbed nearest to the middle of the canvas."""
    canvas = view.locator(".cl-canvas")
    if not (grip := canvas.evaluate(FIND_GRIP)):
        return math.nan
    canvas.hover(position=grip)
    area = canvas.bounding_box()
    assert area
    x, y = area["x"] + grip["x"], area["y"] + grip["y"]
    page.mouse.down()
    milliseconds = median_ms(page, lambda trial: page.mouse.move(x + 6 + 20 * (trial % 2), y + 6))
    page.mouse.up()
    return milliseconds


def measure(page: Page, address: str) -> Iterator[tuple[str, float, float]]:
    """The title and both times of each view. The smallest view, which ends the notebook, comes first."""
    page.goto(address)
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'")
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
    page.get_by_text("The smallest view", exact=True).wait_for()
    *views, smallest = page.locator(".cl-live:has(> * > .cl-stage):visible").all()
    for view in (smallest, *views):
        yield view.locator(".cl-title").inner_text(), slider_ms(page, view), drag_ms(page, view)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapters", nargs="*", type=int, default=[0, 2, 3, 4, 13], help="default: 0 2 3 4 13")
    paths = [next(ROOT.glob(f"notebooks/{number:02}_*.ipynb")) for number in parser.parse_args().chapters]
    ratios = []
    with (
        tempfile.TemporaryDirectory() as folder,
        running_lab([sys.executable, "-m", "jupyter"], Path(folder), "--allow-root") as server,
        sync_playwright() as driver,
    ):
        browser = driver.chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))
        for path in paths:
            notebook = nbformat.read(path, as_version=4)
            notebook.cells.append(nbformat.v4.new_code_cell(SMALLEST))
            nbformat.write(notebook, Path(folder, path.name))
            page = browser.new_page(viewport={"width": 1400, "height": 1100})
            page.set_default_timeout(600_000)
            page.add_init_script(WATCH)
            rows = measure(page, f"{server.url}lab/tree/{path.name}?token={server.token}&reset")
            _, *smallest = next(rows)
            print("{}: the smallest view takes {:.0f} ms for a slider, {:.0f} for a drag".format(path.stem, *smallest))
            for title, *times in rows:
                ratios.append([time / least for time, least in zip(times, smallest, strict=True)])
                print("  slider {:4.1f}x  drag {:4.1f}x ".format(*ratios[-1]), title[:80], flush=True)
            page.close()
    for name, column in zip(("sliders", "drags"), zip(*ratios, strict=True), strict=True):
        known = [ratio for ratio in column if not math.isnan(ratio)]
        slow = sum(ratio > TARGET for ratio in known)
        print(
            f"{name}: median {statistics.median(known or [math.nan]):.2f}x; {slow} of {len(known)} take over {TARGET}x"
        )


if __name__ == "__main__":
    main()
