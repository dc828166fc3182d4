"""One chapter or one page of the manual as HTML."""

import base64
import html
import io
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup, Tag
from matplotlib import mathtext
from matplotlib.font_manager import FontProperties
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbconvert.preprocessors import TagRemovePreprocessor

_FORMULA_POINTS = 12
_EXERCISE_NOTE = (
    "This exercise needs the notebook, which checks your code. The command collisionlab lab opens it. "
    "Here you can solve it on paper, and compare with the worked answer."
)


class _Renderer(IPythonRenderer):
    """Draws formulas with matplotlib, since MathJax would have to be fetched."""

    def inline_math(self, body: str) -> str:
        svg = io.BytesIO()
        font = FontProperties(size=_FORMULA_POINTS)
        depth = mathtext.math_to_image(f"${' '.join(body.split())}$", svg, prop=font, format="svg")
        source = f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
        return f'<img class="formula" src="{source}" alt="{html.escape(body)}" style="vertical-align: {-depth}pt">'

    def block_math(self, body: str) -> str:
        return f'<span class="equation">{self.inline_math(body)}</span>'


def _markdown(text: str) -> str:
    return MarkdownWithMath(renderer=_Renderer(escape=False)).render(text)


@cache
def _exporter() -> HTMLExporter:
    return HTMLExporter(
        template_file=str(Path(__file__).with_name("chapter.html.j2")),
        filters={"markdown": _markdown},
        preprocessors=[TagRemovePreprocessor(remove_cell_tags={"live"})],
    )


def body_of(source: Path | nbformat.NotebookNode) -> BeautifulSoup:
    """What the book shows of a Markdown file or a notebook, with its links as written."""
    is_manual = isinstance(source, Path) and source.suffix == ".md"
    if is_manual:
        text = _markdown(source.read_text(encoding="utf-8"))
    else:
        notebook = nbformat.read(source, as_version=4) if isinstance(source, Path) else source
        text, _ = _exporter().from_notebook_node(notebook)
    body = BeautifulSoup(text, "html.parser")
    for note in body.select(".cl-note, .anchor-link"):
        note.decompose()
    for table in body.select("table"):
        table.wrap(body.new_tag("div", attrs={"class": "scrolls", "tabindex": "0"}))
    # The manual's links are in lower case, as on code hosts, and Jupyter's keep the heading's capitals.
    for heading in body.select(":is(h1, h2, h3, h4)[id]"):
        heading["id"] = str(heading["id"]).lower()
    for heading in () if is_manual else body.select("h2[id^=exercise]"):
        heading.insert_after(body.new_tag("p", attrs={"class": "aside"}, string=_EXERCISE_NOTE))
    return body


def links_of(body: BeautifulSoup) -> Iterator[tuple[Tag, str]]:
    """Each tag that names an address, and the attribute that holds it."""
    return ((tag, attribute) for attribute in ("href", "src") for tag in body.select(f"[{attribute}]"))
