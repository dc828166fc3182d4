"""Uploading and saving in real JupyterLab. It is one session, since starting one takes longest."""

import pandas as pd
import pytest
from playwright.sync_api import expect
from test_browser import chromium, course, page, run_new_notebook, server  # noqa: F401 (fixtures)
from tiled_maps import objects, tiles, tmx

pytestmark = pytest.mark.slow

CELLS = [
    "from collisionlab.chapters.your_scene import picker as p, structure\npicker = p.ScenePicker('crates.csv')\npicker",
    "p.Follower(picker, structure.structure_view)",
]
TILESET = '<tileset name="t" tilewidth="10" tileheight="10" tilecount="4"/>'
MAP = tmx(
    '<tileset firstgid="1" source="../art/walls.tsx"/>',
    tiles([1, 1, 0, 1], "ground"),
    objects('<object id="58" name="=door" x="12" y="2" width="3" height="3"/>'),
)


def test_uploads_lose_nothing_and_the_pairs_can_be_saved(page, server, course, tmp_path):  # noqa: F811
    def upload(name, text):
        (tmp_path / name).write_text(text)
        with page.expect_file_chooser() as chooser:
            button.click()
        chooser.value.set_files(tmp_path / name)

    run_new_notebook(page, server, course / "uploads.ipynb", CELLS, "lab/tree")
    picker, titles = page.locator(".cl-live").first, page.locator(".cl-title")
    button = picker.get_by_role("button", name="Upload")

    rows = "".join(f"{2 * k},0,{2 * k + 1},1,{'n' * 4000}\n" for k in range(3000))
    assert len(rows) > 11 * 2**20
    upload("large.csv", f"xmin,ymin,xmax,ymax,note\n{rows}5999,0,6000,1,last\n")
    expect(titles.first).to_have_text("large: 1 pair among 3,001 objects")

    upload("map.tmx", MAP)
    picker.get_by_label("objects (1)").check()
    picker.get_by_label("ground (3)").check()
    expect(picker).to_contain_text("Upload: walls.tsx")
    upload("walls.tsx", TILESET)
    expect(titles.first).to_have_text("map: 1 pair among 4 objects")

    upload("map.tmx", MAP[:90])
    picker.get_by_role("button", name="Back").click()
    expect(picker.get_by_label("ground (3)")).to_be_checked()
    with page.expect_download() as download:
        picker.get_by_title("Save as CSV").click()
    saved = pd.read_csv(download.value.path(), dtype=str)
    assert saved[["id_a", "id_b", "name_b"]].to_numpy().tolist() == [["tile 1, 0", "58", "'=door"]]
    picker.get_by_label("objects (1)").uncheck()
    expect(titles.first).to_have_text("map: 0 pairs among 3 objects")

    page.locator(".jp-Cell .cm-content").first.press("Control+Enter")
    expect(titles.last).to_contain_text("crates: quadtree finds")
    picker.get_by_label("file", exact=True).fill("large.csv")
    page.keyboard.press("Enter")
    expect(titles.last).to_contain_text("large: quadtree finds 1 pair")
