"""The course's look: one palette named by meaning, type sizes, legends and static figures.

Every property is set on the artist, so matplotlib's global settings stay the reader's own.
"""

import html
import io
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import count, cycle
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex, to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Patch
from matplotlib.transforms import Affine2D
from PIL import Image

# Hues after Okabe and Ito, and Tol: they stay apart under red-green colour blindness.
ACTIVE = "#0072B2"  # an active object, or any object where activity plays no part
SECOND = "#56B4E9"  # the other one, where two objects are compared
PASSIVE = "#9AA0A6"
INACTIVE = "#DDE0E3"
TOUCHING = "#C43E00"  # a pair that touches, a hit, an overlap
TESTED = "#E9A800"  # a pair that was looked at
CURRENT = "#111111"  # what this very step is about
STRADDLER = "#E58FC0"
NODE = "#007A55"  # the structure: nodes, cells, bounding volumes
QUERY = "#3B1F8F"

STATES = {"inactive": INACTIVE, "passive": PASSIVE, "active": ACTIVE}  # in the order of painting
INK, MUTED, GRID, PANEL = "#22262A", "#5C636A", "#E4E7EA", "#F7F7F4"
DARK = {  # what each meaning looks like in a dark theme
    ACTIVE: "#3D9BE9",
    SECOND: "#9AD7F7",
    PASSIVE: "#7E858C",
    INACTIVE: "#41464C",
    TOUCHING: "#FF6E40",
    TESTED: "#E9B824",
    CURRENT: "#FFFFFF",
    NODE: "#2FC495",
    QUERY: "#B79CFF",
    INK: "#E8EAED",
    MUTED: "#A9B0B7",
    GRID: "#34383D",
    PANEL: "#1E2124",
    "#FFFFFF": "#141618",
}
TITLE_SIZE, TEXT_SIZE, SMALL_SIZE = 15, 13, 12  # points; nothing smaller carries across a lecture room
WIDTH, DPI = 960, 100  # pixels; fits a notebook on a laptop without scaling

_METHODS = {
    "brute": ("#5C636A", "s"),
    "sweep": ("#E69F00", "^"),
    "quadtree": ("#009E73", "D"),
    "grid": ("#CC79A7", "P"),
    "bvh": ("#0072B2", "o"),
    "bands": ("#D55E00", "v"),
    "dynamic_tree": ("#7A5195", "h"),
    "auto": ("#111111", "*"),
}
SPARE = ("#56B4E9", "#882255", "#999933", "#332288", "#44AA99", "#8C5A2B")
_SPARE_MARKERS = "X<>phdH"

# A colour stands for a filled box. (colour, kind) is an "outline", a "line", a "dashed" line or a marker.
Key = str | Sequence[str]


def method_styles(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Colour and marker by name, for `ax.plot(x, y, **styles[name])`. Other names get spare ones in turn."""
    spares = zip(cycle(SPARE), cycle(_SPARE_MARKERS))
    chosen = {name: _METHODS.get(name) or next(spares) for name in dict.fromkeys(names)}
    return {name: {"color": color, "marker": marker} for name, (color, marker) in chosen.items()}


def hex_of(color: Any) -> str:
    """The course's own colours need no conversion, which would take a while."""
    return color.lower() if isinstance(color, str) and color in DARK else to_hex(color)


def plain(text: object) -> str:
    """Keep matplotlib from reading `$` as mathematics. The helpers in this package do so themselves."""
    return str(text).replace("$", r"\$")


def plain_html(text: object) -> str:
    """Text as HTML in which neither tags nor `$` mean anything."""
    return html.escape(str(text)).replace("$", "<span>$</span>")


def number(value: object) -> str:
    """A value as a reader wants it: 58,522 or 0.412 or yes."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    if isinstance(value, float | np.floating):
        return f"{value:,.0f}" if 100 <= abs(float(value)) < 1e12 else f"{value:.3g}"
    return str(value)


def chart(ax: Axes, xlabel: str = "", ylabel: str = "") -> None:
    """Dress an axes as a chart with ticks and a light grid. Give the labels their units."""
    ax.set_facecolor("white")
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(which="both", colors=MUTED, labelsize=SMALL_SIZE)
    ax.grid(color=GRID)
    ax.set_axisbelow(True)
    ax.set_xlabel(plain(xlabel), size=TEXT_SIZE, color=INK)
    ax.set_ylabel(plain(ylabel), size=TEXT_SIZE, color=INK)


def stage(ax: Axes) -> None:
    """Dress an axes as a bare, tinted panel for a scene or a diagram."""
    ax.set_facecolor(PANEL)
    ax.spines[:].set_visible(False)
    ax.xaxis.set_visible(False)
    ax.yaxis.set_visible(False)


def caption(ax: Axes, text: str, color: str = INK) -> None:
    """Name one of several panels."""
    if hasattr(ax, "caption"):  # a view's panel, whose caption the browser writes
        ax.caption = (str(text), color)
    else:
        written_caption(ax, text, color)


def written_caption(ax: Axes, text: str, color: str) -> Artist:
    place: dict[str, Any] = {"xycoords": "axes fraction", "xytext": (0, 5), "textcoords": "offset points"}
    return ax.annotate(plain(text), (0, 1), size=TEXT_SIZE, color=color, **place)


@cache
def marker_outline(marker: str) -> str:
    """A matplotlib marker of width 1 as an SVG path, so that the browser draws the same one."""
    made = MarkerStyle(marker)
    # Matplotlib turns curves into lines that are good enough for pixels, so the marker is enlarged for that.
    rings = made.get_path().to_polygons(made.get_transform() + Affine2D().scale(50, -50), closed_only=False)
    return "".join(f"M{' '.join(f'{value / 50:.3f}' for value in np.ravel(ring))}Z" for ring in rings)


def _swatch(key: Key) -> Artist:
    color, kind = (key, "box") if isinstance(key, str) else key
    if kind in ("box", "outline"):
        return Patch(facecolor=to_rgba(color, 0.35 * (kind == "box")), edgecolor=color, linewidth=1.5)
    if kind in ("line", "dashed"):
        return Line2D([], [], color=color, linewidth=2, linestyle="--" if kind == "dashed" else "-")
    return Line2D([], [], color=color, marker=kind, markersize=8, linestyle="none")


def legend(fig: Figure, keys: Mapping[str, Key] | None = None) -> Artist:
    """Put a legend under the picture, in as few rows as fit. Without `keys`, of the labelled artists."""
    entries: dict[str, Artist] = {label: _swatch(key) for label, key in (keys or {}).items()}
    if keys is None:
        for ax in fig.axes:
            entries |= {str(a.get_label()): a for a in ax.get_legend_handles_labels()[0]}
    look: dict[str, Any] = {"frameon": False, "fontsize": SMALL_SIZE, "labelcolor": INK}
    look |= {"columnspacing": 1.4, "handlelength": 1.5, "handletextpad": 0.5, "borderaxespad": 0.1}
    look["loc"] = "outside lower center" if fig.get_layout_engine() else "lower center"
    for rows in count(1):
        columns = max(1, -(-len(entries) // rows))
        made = fig.legend(list(entries.values()), [plain(label) for label in entries], ncols=columns, **look)
        if columns == 1 or made.get_window_extent().width <= fig.bbox.width:
            break
        made.remove()
    return made


def png(image: Image.Image) -> bytes:
    """A PNG that is small enough to store in a notebook."""
    # Coverage keeps a rare colour such as one marker's, and a round of k-means puts the flat tints right.
    image = image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=image.width * image.height)
    file = io.BytesIO()
    image.save(file, "png", compress_level=9)
    return file.getvalue()


class Plot(Figure):
    """A matplotlib Figure that shows itself in a notebook without pyplot."""

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Only metadata: the text alternative, and the marks by which live.py's rule knows a chart of the course."""
        image = {"alt": self.get_suptitle(), "width": round(self.bbox.width)}
        return {}, {"image/png": image, "needs_background": "light"}

    def picture(self) -> Image.Image:
        canvas = FigureCanvasAgg(self)
        canvas.draw()
        return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")

    def _repr_png_(self) -> bytes:
        return png(self.picture())


def figure(
    title: str, xlabel: str = "", ylabel: str = "", *, panels: str = "A", height: int = 460
) -> tuple[Plot, list[Axes]]:
    """A static figure and its axes. The title states the finding.

    `panels` is a matplotlib mosaic such as "AB" or "AAB;AAC"; the axes come in alphabetical order.
    """
    fig = Plot(figsize=(WIDTH / DPI, height / DPI), dpi=DPI, facecolor="white")
    fig.set_layout_engine("constrained", h_pad=0.08)
    FigureCanvasAgg(fig)
    fig.suptitle(plain(title), x=0.01, ha="left", size=TITLE_SIZE, weight="bold", color=INK, wrap=True)
    axes = [ax for _, ax in sorted(fig.subplot_mosaic(panels).items())]
    for ax in axes:
        chart(ax, xlabel, ylabel)
    return fig, axes
