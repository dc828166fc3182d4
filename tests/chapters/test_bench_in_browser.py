"""The bench in real JupyterLab, where cells are edited and run between its runs. It is one session, to be quick."""

import pytest
from playwright.sync_api import expect
from test_browser import chromium, course, page, run_new_notebook, server  # noqa: F401 (fixtures)

from collisionlab.experiments import load_results

pytestmark = pytest.mark.slow

METHOD = """import time, collisionlab as cl
from collisionlab.chapters.scaling_experiments.scaling import Explorer
reference = cl.measure("grid", n=[50, 100], density=0.2, repeats=1, progress=False)
pause = 0
def version(): return 1
def mine(boxes):
    time.sleep(pause)
    return cl.find_pairs(boxes, "grid"), {"box_tests": version()}"""
CELLS = [METHOD, "explorer = Explorer(reference, methods=[mine])\nexplorer", "pass"]
IS_PAINTED = "canvas => new Set(new Int32Array(canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size > 20"  # noqa: E501


def test_the_bench_measures_the_present_code_and_loses_no_rows(page, server, course):  # noqa: F811
    def run_cell(number, source=None):
        cell = page.locator(".jp-CodeCell").nth(number)
        prompt = cell.locator(".jp-InputPrompt")
        before = prompt.inner_text()
        if source:
            cell.locator(".cm-content").fill(source)
        cell.locator(".cm-content").press("Control+Enter")
        expect(prompt).not_to_have_text(before)
        expect(prompt).not_to_contain_text("*")
        return cell.locator(".jp-OutputArea")

    def value_of(expression):
        return expect(run_cell(2, f"print({expression})"))

    def run_to_the_end():
        button = stop.element_handle()
        run.click()
        page.wait_for_function("button => !button.disabled", arg=button)  # It looks often enough to see a short run.
        expect(stop).to_be_disabled()

    run_new_notebook(page, server, course / "bench.ipynb", CELLS, "lab/tree")
    bench = page.locator(".cl-live").first
    run, stop = bench.get_by_role("button", name="Run"), bench.get_by_role("button", name="Stop")
    run_to_the_end()
    for _ in range(5):
        run_cell(1)
        page.wait_for_function(IS_PAINTED, arg=bench.locator("canvas").element_handle())
    value_of("len(explorer.results), len(explorer.shown)").to_have_text("12 12")

    bench.get_by_label("scene", exact=True).select_option("slivers")
    run_to_the_end()
    with page.expect_download() as download:
        bench.get_by_title("Save as CSV").click()
    assert load_results(download.value.path())["scene"].tolist() == ["slivers"] * 12

    # A helper is redefined in the middle of a run, which ends it.
    run_cell(2, "pause = 0.4")
    run.click()
    expect(stop).to_be_enabled()
    run_cell(2, "pause = 0; version = lambda: 2")
    expect(bench).to_contain_text("because a cell was run")
    run_to_the_end()
    versions = ".query('method == \"mine\"').groupby('bench_run').box_tests"
    value_of(f"explorer.results{versions}.nunique().max(), *explorer.shown{versions}.min()").to_have_text("1 2.0")

    run_cell(2, "def mine(boxes): return []")
    run_to_the_end()
    expect(bench).to_contain_text("mine: wrong")
