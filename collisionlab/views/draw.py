"""Fast drawing of boxes, labels, links and shapes on a 2D axes.

Each call adds an artist or two, however many things it shows. Later calls paint over earlier ones, and
labels lie on top of all.
"""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike, NDArray

from ..boxes import Floats, bounds, corners
from ..narrow import Circle, Compound, Polygon, Polyline, Shape
from . import style

_MANY = 2000  # beyond this many boxes, painting pixels is less work than tracing outlines
_CHUNK = 500  # lines in one path; Agg refuses a path that crosses too many pixels
_RING = np.array([Path.MOVETO, Path.LINETO, Path.LINETO, Path.LINETO, Path.CLOSEPOLY], dtype=np.uint8)


def flat(boxes: ArrayLike) -> Floats:
    """One box or many as rows of 2D boxes: 1D boxes get a height, 3D boxes are seen along z."""
    array = np.atleast_2d(np.asarray(boxes, dtype=np.float64))
    if not array.size:
        return np.empty((0, 4))
    if array.shape[1] == 2:
        return np.insert(array, [1, 2], [0.0, 1.0], axis=1)
    return array[:, [0, 1, 3, 4]] if array.shape[1] == 6 else array


def centers(boxes: ArrayLike) -> Floats:
    low, high = corners(flat(boxes))
    return (low + high) / 2


def look_at(ax: Axes, boxes: ArrayLike, margin: float = 0.04, *, y_down: bool = False) -> None:
    """Fill the panel with these boxes, at one scale on both axes. Tile maps have `y_down`."""
    rows = flat(boxes)
    low, high = corners(bounds(rows) if len(rows) else [0, 0, 1, 1])
    panel = np.multiply(ax.get_position(original=True).size, ax.figure.bbox.size)
    half = panel * (((high - low) / panel).max() or 1 / panel.min()) * (0.5 + margin)
    (left, bottom), (right, top) = (low + high) / 2 - half, (low + high) / 2 + half
    ax.set(xlim=(left, right), ylim=(top, bottom) if y_down else (bottom, top), aspect="equal")


def _look(color: str, fill: float, width: float, dashed: bool) -> dict[str, Any]:
    face = to_rgba(color, fill) if fill else "none"
    dashes = "--" if dashed and width else "-"
    return {"facecolors": face, "edgecolors": color, "linewidths": width, "linestyles": dashes, "zorder": 2}


def _coverage(low: NDArray[np.intp], high: NDArray[np.intp], width: int, height: int) -> NDArray[np.int32]:
    """How many of the half-open pixel boxes cover each pixel: mark the corners, then sum both ways."""
    (x0, y0), (x1, y1) = low.clip(0, (width, height)).T, high.clip(0, (width, height)).T
    marks = np.zeros((height + 1, width + 1), np.int32)
    for y, x, sign in ((y0, x0, 1), (y0, x1, -1), (y1, x0, -1), (y1, x1, 1)):
        np.add.at(marks.ravel(), y * (width + 1) + x, np.int32(sign))
    return marks.cumsum(axis=0, out=marks).cumsum(axis=1, out=marks)[:height, :width]


class _Boxes(PathCollection):
    """Boxes as one compound path, or straight as pixels when they are many."""

    def __init__(self, rows: Floats, **look: Any) -> None:
        super().__init__([], joinstyle="miter", **look)
        self.rows = rows

    def draw(self, renderer: RendererBase) -> None:
        if len(self.rows) > _MANY and isinstance(renderer, RendererAgg):
            return self._draw_pixels(renderer)
        rings = self.rows[:, [0, 1, 2, 1, 2, 3, 0, 3, 0, 1]].reshape(-1, 2)
        self.set_paths([Path(rings, np.tile(_RING, len(self.rows)))])
        super().draw(renderer)

    def _draw_pixels(self, renderer: RendererAgg) -> None:
        assert self.axes is not None
        left, bottom, width, height = map(round, self.axes.bbox.bounds)
        ends = self.get_transform().transform(self.rows.reshape(-1, 2)) - (left, bottom)
        ends = np.floor(ends.clip(-2, (width + 2, height + 2))).astype(np.intp)
        low, high = np.minimum(ends[::2], ends[1::2]), np.maximum(ends[::2], ends[1::2])
        whole = _coverage(low, high + 1, width, height)
        inner = _coverage(low + 1, np.maximum(high, low + 1), width, height)
        face, edge = (to_rgba(c[0] if len(c) else "none") for c in (self.get_fc(), self.get_ec()))  # type: ignore[attr-defined]
        colors = np.array([(0, 0, 0, 0), face, edge if np.any(self.get_linewidth()) else face])
        palette = (255 * colors).round().astype(np.uint8).view(np.uint32).ravel()
        pixels = palette.take((whole > 0).view(np.uint8) + (whole > inner))
        renderer.draw_image(renderer.new_gc(), left, bottom, pixels[..., None].view(np.uint8))


def boxes(
    ax: Axes,
    boxes: ArrayLike,
    color: str = style.ACTIVE,
    *,
    fill: float = 0.25,
    width: float = 1.5,
    dashed: bool = False,
) -> None:
    """One box or many. `fill` is the opacity of the inside, `width` that of the outline in points."""
    if len(rows := flat(boxes)):
        ax.add_collection(_Boxes(rows, **_look(color, fill, width, dashed)), autolim=False)


def numbered_boxes(ax: Axes, rows: ArrayLike, color: str = style.ACTIVE, ids: ArrayLike | None = None) -> None:
    """Boxes with their row numbers, or `ids`, in the middle."""
    middles = centers(rows)
    boxes(ax, rows, color)
    badges(ax, middles, range(len(middles)) if ids is None else np.ravel(ids), color)


def badges(ax: Axes, points: ArrayLike, texts: Iterable[object], color: str = style.ACTIVE) -> None:
    """One or two characters on a white disc at each point, readable over any line."""
    x, y = np.reshape(np.asarray(points, dtype=np.float64), (-1, 2)).T
    disc: dict[str, Any] = {"markersize": 18, "markerfacecolor": "white", "color": color, "zorder": 3}
    ax.plot(x, y, "o", scalex=False, scaley=False, **disc)
    labels(ax, points, texts, size=style.SMALL_SIZE)


@cache
def _letter(letter: str, bold: bool) -> tuple[Path, float]:
    """A letter's outline and its advance, at size 1."""
    font = FontProperties(family="DejaVu Sans", weight="bold" if bold else "normal")
    outline = TextPath((0, 0), letter, 1, font) if letter.strip() else Path(np.empty((0, 2)))
    return outline, style.font(1000, bold).getlength(letter) / 1000


@lru_cache(maxsize=4096)
def _glyphs(text: str, size: float, align: str, bold: bool) -> Path:
    letters = [_letter(letter, bold) for letter in text]
    starts = np.cumsum([0.0] + [advance for _, advance in letters])
    starts -= {"left": 0.0, "center": 0.5, "right": 1.0}[align] * starts[-1]
    placed = zip(letters, starts, strict=False)
    paths = [Path(size * np.add(path.vertices, (x, -0.36)), path.codes) for (path, _), x in placed if len(path)]
    return Path.make_compound_path(*paths)


def labels(
    ax: Axes,
    points: ArrayLike,
    texts: Iterable[object] | str,
    color: str = style.INK,
    *,
    size: float = style.TEXT_SIZE,
    align: str = "center",
    bold: bool = False,
    shift: tuple[float, float] = (0, 0),
) -> None:
    """One line of text at each point, moved by `shift` points. Far cheaper than `ax.text`."""
    paths = [_glyphs(str(text), size, align, bold) for text in ([texts] if isinstance(texts, str) else texts)]
    offsets = np.reshape(np.asarray(points, dtype=np.float64), (-1, 2))
    if len(paths) != len(offsets):
        raise ValueError(f"labels: {len(paths)} texts for {len(offsets)} points")
    scale = Affine2D().translate(*shift).scale(1 / 72) + ax.figure.dpi_scale_trans
    place: dict[str, Any] = {"offsets": offsets, "offset_transform": ax.transData, "transform": scale}
    text = PathCollection(paths, facecolors=color, linewidths=0, zorder=4, snap=False, **place)
    ax.add_collection(text, autolim=False)


def segments(ax: Axes, ends: ArrayLike, color: str = style.INK, *, width: float = 2.0, dashed: bool = False) -> None:
    """Straight lines, each given as x0, y0, x1, y1 or as two points."""
    points = np.reshape(np.asarray(ends, dtype=np.float64), (-1, 2))
    codes = np.tile(_RING[:2], _CHUNK)
    chunks = (points[k : k + len(codes)] for k in range(0, len(points), len(codes)))
    paths = [Path(chunk, codes[: len(chunk)]) for chunk in chunks]
    ax.add_collection(PathCollection(paths, **_look(color, 0, width, dashed)), autolim=False)


def links(ax: Axes, boxes: ArrayLike, pairs: ArrayLike, color: str = style.TOUCHING, **look: Any) -> None:
    """A line between the centres of each pair of boxes."""
    segments(ax, centers(flat(boxes)[np.asarray(pairs, dtype=np.intp).ravel()]), color, **look)


def dots(ax: Axes, points: ArrayLike, color: str = style.INK, *, size: float = 8, marker: str = "o") -> None:
    """A marker, `size` points wide, at each point."""
    x, y = np.reshape(np.asarray(points, dtype=np.float64), (-1, 2)).T
    ax.plot(x, y, linestyle="none", marker=marker, markersize=size, color=color, scalex=False, scaley=False)


def _filled(rings: list[Floats]) -> Path:
    """Matplotlib leaves a hole only where windings cancel, so each ring turns against the one around it."""
    plain, turned = [Path(np.vstack([ring, ring[:1]]), closed=True) for ring in rings], []
    for ring, path in zip(rings, plain, strict=True):
        inside = sum(other.contains_point(ring[0]) for other in plain if other is not path)
        x, y = (ring - ring[0]).T
        clockwise = x @ np.roll(y, -1) < y @ np.roll(x, -1)
        turned.append(path if clockwise == inside % 2 else Path(np.asarray(path.vertices)[::-1], closed=True))
    return Path.make_compound_path(*turned)


def _paths(shape: Shape) -> Iterator[tuple[Path, bool]]:
    """The outlines of a shape, and whether each has an inside."""
    if isinstance(shape, Compound):
        for member in shape.shapes:
            yield from _paths(member)
    elif isinstance(shape, Polygon):
        yield _filled([shape.vertices, *shape.holes]), True
    elif isinstance(shape, Circle) and shape.dim == 2:
        yield Path.circle(tuple(shape.center), shape.radius), True
    elif isinstance(shape, Polyline) and shape.dim == 2:
        yield Path(shape.points), False
    else:
        raise ValueError(f"only 2D shapes can be drawn flat, not {shape!r:.80}; see space.Camera for 3D")


def shapes(
    ax: Axes,
    shapes: Shape | Iterable[Shape],
    color: str = style.ACTIVE,
    *,
    fill: float = 0.35,
    width: float = 1.5,
    dashed: bool = False,
) -> None:
    """One 2D shape or many, of any kind, holes included."""
    parts = [part for shape in ([shapes] if isinstance(shapes, Shape) else shapes) for part in _paths(shape)]
    look = _look(color, fill, width, dashed)
    look["facecolors"] = [to_rgba(color, fill * solid) for _, solid in parts]
    ax.add_collection(PathCollection([path for path, _ in parts], joinstyle="round", **look), autolim=False)
    if points := [np.asarray(path.vertices) for path, _ in parts if len(path) == 1]:
        dots(ax, points, color, size=5)
