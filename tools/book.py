"""Render the stored chapters and the manual as static HTML that needs no network, script or font."""

import base64
import html
import io
import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
from matplotlib import mathtext
from matplotlib.font_manager import FontProperties
from nbconvert.filters import strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

LINK = re.compile(r'(<(?:a|img)\b[^>]*?\b(?:href|src)=")([^"]*)"')
# The manual's links are in lower case, as on code hosts, and Jupyter's keep the heading's capitals.
_ANCHOR = re.compile(r'(<h\d id="|href="[^":#]*#)([^"]*)')
FORMULA_POINTS = 12
STYLE = """
body { font: 17px/1.55 system-ui, sans-serif; color: #1a1a1a; background: white;
       max-width: 66rem; margin: 0 auto; padding: 1rem 1.25rem; }
p, li { max-width: 48rem; }
h1, h2, h3 { line-height: 1.2; margin-top: 1.6em; }
a { color: #0060a0; }
img { max-width: 100%; height: auto; }
code, pre { font: 0.86em/1.45 ui-monospace, monospace; }
pre { margin: 0.7rem 0; padding: 0.6rem 0.8rem; white-space: pre-wrap; }
pre code { font: inherit; }
.highlight { background: #f5f6f7; border-radius: 4px; }
.output { overflow-x: auto; margin: 0.7rem 0; }
table { border-collapse: collapse; border: 0; font-size: 0.9em; }
th, td { border: 0; border-bottom: 1px solid #ddd; padding: 0.25rem 0.7rem; text-align: left; }
.dataframe td, .dataframe thead th { text-align: right; }
summary { cursor: pointer; color: #0060a0; }
nav { display: flex; flex-wrap: wrap; gap: 0.5rem 2rem; padding: 0.8rem 0; }
.anchor-link { display: none; }
"""
INTRODUCTION = """# collisionlab

A course on collision detection. These pages show each view as it first opens. To move the sliders, run
`make lab` in a checkout, or `collisionlab lab` once the package is installed.
"""


def _picture(mime: str, content: bytes, attributes: str) -> str:
    return f'<img src="data:{mime};base64,{base64.b64encode(content).decode()}" {attributes}>'


class _Renderer(IPythonRenderer):
    """Draws formulas with matplotlib, since MathJax would have to be fetched."""

    def inline_math(self, body: str) -> str:
        svg = io.BytesIO()
        font = FontProperties(size=FORMULA_POINTS)
        depth = mathtext.math_to_image(f"${' '.join(body.split())}$", svg, prop=font, format="svg")
        attributes = f'alt="{html.escape(body)}" style="vertical-align: {-depth}pt"'
        return _picture("image/svg+xml", svg.getvalue(), attributes)

    def block_math(self, body: str) -> str:
        return f'<span style="display: block; text-align: center">{self.inline_math(body)}</span>'


def _markdown(text: str) -> str:
    page = MarkdownWithMath(renderer=_Renderer(escape=False)).render(text)
    return _ANCHOR.sub(lambda found: found[1] + found[2].lower(), page)


def _output(output: nbformat.NotebookNode) -> str:
    data = output.get("data", {})
    if "text/html" in data:  # first, as in Jupyter: it may hold words beside the picture
        return data["text/html"]
    if "image/png" in data:
        size = output.metadata.get("image/png", {})
        width = f' width="{size["width"]}"' if "width" in size else ""
        return _picture("image/png", base64.b64decode(data["image/png"]), f'alt="figure"{width}')
    if "image/svg+xml" in data:
        return _picture("image/svg+xml", data["image/svg+xml"].encode(), 'alt="figure"')
    if "text/markdown" in data:
        return _markdown(data["text/markdown"])
    return f"<pre>{html.escape(strip_ansi(output.get('text') or data.get('text/plain', '')))}</pre>"


def _cell(cell: nbformat.NotebookNode) -> str:
    if cell.cell_type != "code":
        return _markdown(cell.source)
    code = highlight(cell.source, PythonLexer(), HtmlFormatter())
    if cell.metadata.get("jupyter", {}).get("source_hidden"):
        code = f"<details><summary>Show the code</summary>{code}</details>"
    return code + "".join(f'<div class="output">{_output(output)}</div>' for output in cell.outputs)


def body_of(source: Path) -> str:
    """A chapter or a Markdown page as HTML, with its links as written."""
    if source.suffix == ".md":
        return _markdown(source.read_text(encoding="utf-8"))
    return "\n".join(map(_cell, nbformat.read(source, as_version=4).cells))


def _title(body: str, source: Path) -> str:
    heading = re.search(r"<h1[^>]*>(.*?)(<a class=\"anchor-link|</h1>)", body, re.DOTALL)
    return re.sub(r"<[^>]*>", "", heading[1]) if heading else html.escape(source.stem)


def _page(title: str, body: str) -> str:
    style = HtmlFormatter().get_style_defs(".highlight") + STYLE
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}</title><style>{style}</style></head>\n<body>\n{body}\n</body></html>\n"
    )


def write_book(root: Path, folder: Path) -> Path:
    """Write one page per chapter and manual page, laid out as in `root`, and return the index."""
    root = root.resolve()
    parts = {
        "Chapters": sorted(root.glob("notebooks/*.ipynb")),
        "Manual": [*root.glob("README.md"), *sorted(root.glob("docs/*.md"))],
    }
    bodies = {source: body_of(source) for sources in parts.values() for source in sources}
    titles = {source: _title(body, source) for source, body in bodies.items()}

    def place(source: Path) -> Path:
        copy = folder / source.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        return copy

    def address(source: Path) -> str:
        return source.relative_to(root).with_suffix(".html").as_posix()

    def relinked(source: Path) -> str:
        def relink(link: re.Match[str]) -> str:
            url = urlsplit(link[2])
            target = (source.parent / unquote(url.path)).resolve()
            if url.scheme or not url.path:
                return link[0]
            if target in bodies:
                page = url._replace(path=url.path.removesuffix(target.suffix) + ".html")
                return f'{link[1]}{page.geturl()}"'
            if target.is_file() and target.is_relative_to(root):
                shutil.copyfile(target, place(target))
            return link[0]

        return LINK.sub(relink, bodies[source])

    contents = _markdown(INTRODUCTION)
    for part, sources in parts.items():
        items = "".join(f'<li><a href="{address(source)}">{titles[source]}</a></li>' for source in sources)
        contents += f"<h2>{part}</h2><ul>{items}</ul>"
        for position, source in enumerate(sources):
            up = "../" * (len(source.relative_to(root).parts) - 1)
            links = [f'<a href="{up}index.html">Contents</a>']
            for label, other in (("Previous", position - 1), ("Next", position + 1)):
                if 0 <= other < len(sources):
                    neighbour = sources[other]
                    links.append(f'<a href="{up}{address(neighbour)}">{label}: {titles[neighbour]}</a>')
            nav = f"<nav>{''.join(links)}</nav>"
            page = _page(titles[source], nav + relinked(source) + nav)
            place(source).with_suffix(".html").write_text(page, encoding="utf-8")
    index = folder / "index.html"
    index.write_text(_page("collisionlab", contents), encoding="utf-8")
    return index
