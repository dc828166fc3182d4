"""The chapters and the manual as a static site that needs no network, server or kernel."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote, urlsplit

import jinja2
import nbformat
from bs4 import BeautifulSoup, Tag
from pygments.formatters import HtmlFormatter

from collisionlab.views import stage

from .render import body_of, links_of

HERE = Path(__file__).parent
MAX_BYTES = 5_000_000  # of a page
SETUP = f"import sys; sys.path.append({str(HERE.parent)!r}); import book.kernel"
_PAGE = jinja2.Template((HERE / "page.html.j2").read_text(encoding="utf-8"), autoescape=True)
_NEEDS_KERNEL = re.compile(
    r"\b(?i:drag(ging|ged)?(?! the mouse)|upload\w*|double-click\w*|yours to change|your edits)\b"
    r"|\b(Run|Rerun|Edit) |\b(?i:(re-?)?run|edit) (the|this|that|a|its) (\w+ )?cell"
)


def impossible_requests(body: BeautifulSoup) -> list[str]:
    """The sentences of a chapter that ask for what only a kernel can do."""
    texts = [tag.get_text() for tag in body.select("p, li, td, summary, h2, h3")]
    texts += [str(image.get("alt", "")) for image in body.select("img")]
    sentences = [sentence for text in texts for sentence in re.split(r"(?<=[.?!]) ", " ".join(text.split()))]
    return list(dict.fromkeys(filter(_NEEDS_KERNEL.search, sentences)))


def _style() -> str:
    light, dark = (HtmlFormatter(style=name).get_style_defs(".highlight") for name in ("default", "github-dark"))
    themes = f"@media (prefers-color-scheme: light) {{{light}}}\n@media (prefers-color-scheme: dark) {{{dark}}}\n"
    return themes + stage.CSS + (HERE / "book.css").read_text(encoding="utf-8")


def _title(body: BeautifulSoup, source: Path) -> str:
    return body.h1.get_text() if body.h1 else source.stem


def write_book(root: Path, folder: Path, played: Mapping[Path, nbformat.NotebookNode]) -> list[str]:
    """Write the site, laid out as `root` is, and return its faults. Chapters not in `played` show stored stills."""
    root, faults = root.resolve(), []
    parts = {
        "Chapters": sorted(root.glob("notebooks/*.ipynb")),
        "Manual": [*root.glob("README.md"), *sorted(root.glob("docs/*.md"))],
    }
    bodies = {source: body_of(played.get(source, source)) for sources in parts.values() for source in sources}
    pages = {
        source: {"title": _title(body, source), "address": source.relative_to(root).with_suffix(".html").as_posix()}
        for source, body in bodies.items()
    }

    def place(source: Path) -> Path:
        copy = folder / source.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        return copy

    def relink(source: Path, tag: Tag, attribute: str) -> None:
        url = urlsplit(str(tag[attribute]))
        if url.scheme:
            return
        target = (source.parent / unquote(url.path)).resolve()
        if target in bodies:
            url = url._replace(path=url.path.removesuffix(target.suffix) + ".html")
        elif target.is_file() and target.is_relative_to(root):
            shutil.copyfile(target, place(target))
        tag[attribute] = url._replace(fragment=url.fragment.lower()).geturl()

    for sources in parts.values():
        neighbours = [None, *map(pages.get, sources), None]
        for source, before, after in zip(sources, neighbours, neighbours[2:], strict=False):
            for tag, attribute in links_of(bodies[source]):
                relink(source, tag, attribute)
            up = "../" * (len(source.relative_to(root).parts) - 1)
            page = _PAGE.render(pages[source], body=bodies[source], up=up, before=before, after=after).encode()
            place(source).with_suffix(".html").write_bytes(page)
            if len(page) > MAX_BYTES:
                faults.append(f"{source.name} weighs {len(page) / 1e6:.1f} MB, over the {MAX_BYTES / 1e6:g} allowed")
            if source.suffix == ".ipynb":
                faults += [f"{source.name} needs the tag `live` on: {it}" for it in impossible_requests(bodies[source])]

    contents = {part: [pages[source] for source in sources] for part, sources in parts.items()}
    (folder / "index.html").write_text(_PAGE.render(title="collisionlab", contents=contents), encoding="utf-8")
    (folder / "book.css").write_text(_style(), encoding="utf-8")
    (folder / "book.js").write_text(f"{stage.script('replay')}replayAll();\n", encoding="utf-8")
    return faults
