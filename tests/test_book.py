"""The static book. test_browser.py plays it."""

import book
import nbformat
import pytest
from book.render import body_of, links_of
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from notebooks import CHAPTERS, ROOT, make_book


def chapter_of(root, *cells):
    (root / "notebooks").mkdir()
    nbformat.write(new_notebook(cells=list(cells)), path := root / "notebooks" / "a.ipynb")
    return path


def test_it_needs_no_network_and_its_links_work(tmp_path):
    book.write_book(ROOT, tmp_path, {})
    pages = {page: BeautifulSoup(page.read_bytes(), "html.parser") for page in tmp_path.rglob("*.html")}
    for chapter in CHAPTERS:
        assert pages[tmp_path / "index.html"].find("a", href=f"notebooks/{chapter.stem}.html")
        assert pages[tmp_path / "notebooks" / f"{chapter.stem}.html"].select("img.chart")
    for page, content in pages.items():
        for tag, attribute in links_of(content):
            address = tag[attribute]
            if not address.startswith(("data:", "http") if tag.name == "a" else "data:"):
                file, _, anchor = address.partition("#")
                target = (page.parent / file).resolve() if file else page
                assert target.exists(), (page.name, address)
                assert not anchor or pages[target].find(id=anchor), (page.name, address)


def test_it_draws_formulas_keeps_text_as_text_and_drops_what_needs_a_kernel(tmp_path):
    outputs = [
        new_output("stream", text="<b>level</b>"),
        new_output("execute_result", {"text/plain": "<i>result</i>"}),
        new_output("display_data", {"text/markdown": "*source*", "text/plain": "unseen"}),
        new_output("display_data", {"text/html": '<details class="cl-note">unseen</details>'}),
    ]
    chapter_of(
        tmp_path,
        new_markdown_cell("# One\n$n^2$ and [again](a.ipynb#One)"),
        new_markdown_cell("Drag it, unseen.", metadata={"tags": ["live"]}),
        new_code_cell("show()", outputs=outputs),
    )
    assert book.write_book(tmp_path, tmp_path / "book", {}) == []
    page = BeautifulSoup((tmp_path / "book" / "notebooks" / "a.html").read_bytes(), "html.parser")
    assert page.find("img", alt="n^2") and page.find("a", href="a.html#one") and page.find("em", string="source")
    assert "<b>level</b>" in page.text and "<i>result</i>" in page.text
    assert "unseen" not in page.text


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda chapter: chapter.name)
def test_a_chapter_asks_nothing_that_the_book_cannot_do(chapter):
    body = body_of(chapter)
    assert book.impossible_requests(body) == [], "put these in cells with the tag `live`"
    assert "This exercise needs the notebook" in body.text


def test_impossible_requests_and_heavy_pages_are_faults(tmp_path, monkeypatch):
    prose = "The sweep can run twice. Now **drag** a box.\n\n- Then run the next cell.\n- Edit `n`.\n- Press ▶."
    chapter_of(tmp_path, new_markdown_cell(prose))
    monkeypatch.setattr(book, "MAX_BYTES", 100)
    heavy, *requests = book.write_book(tmp_path, tmp_path / "book", {})
    assert "a.ipynb weighs" in heavy
    assert [fault.split(": ")[1] for fault in requests] == ["Now drag a box.", "Then run the next cell.", "Edit n."]


def test_a_chapter_with_an_error_stops_the_book(tmp_path):
    (fault,) = make_book(tmp_path, tmp_path / "book", [chapter_of(tmp_path, new_code_cell("1 / 0"))])
    assert "a.ipynb" in fault and "ZeroDivisionError" in fault
    assert not (tmp_path / "book").exists()
