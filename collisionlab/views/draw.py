"""The drawing vocabulary: boxes, labels, links and shapes, on a view's panel or on any matplotlib axes.

Each call makes one mark, however many things it shows. Later calls paint over earlier ones, and labels lie on top.
Areas take `fill`, `width` and `dashed`, and lines the last two. `keys` gives each thing a whole number, or a row of
them: hovering over one thing lights up all that share its keys and its `group`.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..boxes import Floats, bounds, corners
from ..narrow import Circle, Compound, Convex, Polygon, Polyline, Shape
from . import painter, style
from .marks import Kind, Mark
from .panel import Panel

_MOST_SPREAD = 64  # badges on a panel; more cannot be kept apart
_LOOKS = {"fill", "width", "dashed", "starts", "shades", "size", "marker", "outline"}
_LOOKS |= {"texts", "shifts", "align", "bold", "mono"}
_RIM = np.column_stack([turn(np.arange(72) * np.pi / 36) for turn in (np.cos, np.sin)])
_AROUND = np.array([(0, 1), (1, 0), (0, -1), (-1, 0), (0.8, 0.8), (-0.8, 0.8), (0.8, -0.8), (-0.8, -0.8)])


def mark(ax: Axes, kind: Kind, points: Any, color: str, keys: Any = None, group: str = "", **look: Any) -> None:
    """Put a mark on a panel's display list, or paint it at once on a plain axes."""
    if unknown := look.keys() - _LOOKS:
        raise TypeError(f"{kind} take no {', '.join(unknown)}")
    look = {name: value.item() if isinstance(value, np.generic) else value for name, value in look.items()}
    made = Mark(kind, points, color, look, keys, group)
    if len(made) and isinstance(ax, Panel):
        ax.marks[ax.layer].append(made)
    elif len(made):
        painter.paint(ax, made)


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


def _pixels(ax: Axes) -> Floats:
    return np.multiply(ax.get_position(original=True).size, ax.figure.bbox.size)


def look_at(ax: Axes, boxes: ArrayLike, margin: float = 0.04, *, y_down: bool = False) -> None:
    """Fill the panel with these boxes, at one scale on both axes. Tile maps have `y_down`."""
    rows = flat(boxes)
    low, high = corners(bounds(rows) if len(rows) else [0, 0, 1, 1])
    panel, middle, way = _pixels(ax), (low + high) / 2, np.array([1, -1 if y_down else 1])
    half = way * panel * (((high - low) / panel).max() or 1 / panel.min()) * (0.5 + margin)
    (left, bottom), (right, top) = middle - half, middle + half
    ax.set_xlim(left, right)
    ax.set_ylim(bottom, top)
    ax.set_aspect("equal")
    if isinstance(ax, Panel):  # the browser's panel has another shape, and fits the same boxes into it
        half = way * np.maximum((high - low) * (0.5 + margin), np.abs(half) / 8)
        ax.focus = np.concatenate([middle - half, middle + half]), ax.limits()


def boxes(
    ax: Axes, boxes: ArrayLike, color: str = style.ACTIVE, *, fill: float = 0.25, width: float = 1.5, **look: Any
) -> None:
    """One box or many. `fill` is the opacity of the inside, and `width` is that of the outline in points."""
    rows = flat(boxes)
    mark(ax, "boxes", rows, color, fill=fill, width=width, **look)
    if width and (is_point := (rows[:, :2] == rows[:, 2:]).all(axis=1)).any():
        dots(ax, rows[is_point, :2], color, size=3 + 2 * width)


def numbered_boxes(ax: Axes, rows: ArrayLike, color: str = style.ACTIVE, ids: ArrayLike | None = None) -> None:
    """Boxes with their row numbers, or `ids`. Whole numbers are their keys too."""
    names = np.arange(len(flat(rows))) if ids is None else np.ravel(ids)
    keys = names if names.dtype.kind in "iu" else None
    boxes(ax, rows, color, keys=keys)
    box_badges(ax, rows, names, color, keys=keys)


def box_badges(ax: Axes, rows: ArrayLike, texts: Iterable[object], color: str = style.ACTIVE, **link: Any) -> None:
    """A badge in the middle of each box, or beside one so small that the badge would hide it."""
    low, high = corners(flat(rows))
    badges(ax, (low + high) / 2, texts, color, clear=high - low, **link)


def _spread(ax: Axes, points: Floats, texts: list[str], sizes: ArrayLike | None) -> list[list[float]]:
    """For each badge, the shift in points to a place where it covers no other badge, and no small box.

    Small boxes choose first, so that the number of a large box never sits on a small one that lies inside it.
    """
    earlier = [made for made in ax.all_marks() if made.kind == "badges"] if isinstance(ax, Panel) else []
    shifts = np.zeros_like(points)
    if len(points) + sum(map(len, earlier)) > _MOST_SPREAD:
        return list(shifts.tolist())
    scale = _pixels(ax) * 72 / ax.figure.dpi / [np.diff(ax.get_xlim())[0], np.diff(ax.get_ylim())[0]]
    step = painter.BADGE_SIZE + 1
    # A badge that is drawn again in another colour stays where it is.
    shift_of = {
        (text, *center): shift
        for made in earlier
        for text, center, shift in zip(made.look["texts"], made.points * scale, made.look["shifts"], strict=True)
    }
    discs = [complex(*np.add(center, shift)) for (_, *center), shift in shift_of.items()]
    centers, halves = points * scale, np.abs(shifts + np.multiply(0 if sizes is None else sizes, scale)) / 2
    is_small, areas = (halves.max(axis=1) < 0.5 * step) & (sizes is not None), halves.prod(axis=1)
    # Each badge tries the middle of its box, then places toward its sides, and then two rings around the middle.
    radii = np.where(is_small, halves.max(axis=1) + 0.65 * step, step)[:, None, None]
    tries = np.hstack([shifts[:, None], 0.66 * halves[:, None] * _AROUND, radii * _AROUND, 2 * radii * _AROUND])
    spots = centers[:, None] + tries
    covers = (np.abs(spots[:, :, None] - centers) < halves + step / 4).all(axis=3)  # by badge, try and box
    must_show = (areas < areas[:, None]) | is_small
    costs = 2 * (covers & must_show[:, None]).any(axis=2) + 3 * (np.abs(tries) > halves[:, None]).any(axis=2)
    costs[is_small, : 1 + len(_AROUND)] += 3
    spots = spots @ (1, 1j)
    for k in np.argsort(areas, kind="stable"):
        on_badge = (np.abs(spots[k, :, None] - discs) < 0.95 * step).any(axis=1)
        shifts[k] = shift_of.get((texts[k], *centers[k]), tries[k, np.argmin(costs[k] + 9 * on_badge)])
        discs.append(complex(*centers[k] + shifts[k]))
    return list(shifts.tolist())


def _lines_of_text(points: ArrayLike, texts: Iterable[object] | str) -> tuple[Floats, list[str]]:
    positions = np.reshape(points, (-1, 2))
    lines = [str(text) for text in ([texts] if isinstance(texts, str) else texts)]
    if len(lines) != len(positions):
        raise ValueError(f"labels: {len(lines)} texts for {len(positions)} points")
    return positions, lines


def badges(
    ax: Axes,
    points: ArrayLike,
    texts: Iterable[object],
    color: str = style.ACTIVE,
    *,
    clear: ArrayLike | None = None,
    **link: Any,
) -> None:
    """One or two characters on a disc at each point. Discs step aside for each other, so set the limits first.

    `clear` is the width and height of the thing at each point, which its disc must not hide.
    """
    positions, lines = _lines_of_text(points, texts)
    mark(ax, "badges", positions, color, texts=lines, shifts=_spread(ax, positions, lines, clear), **link)


def labels(
    ax: Axes,
    points: ArrayLike,
    texts: Iterable[object] | str,
    color: str = style.INK,
    *,
    size: float = style.TEXT_SIZE,
    shift: tuple[float, float] = (0, 0),
    **look: Any,
) -> None:
    """One line of text at each point, moved by `shift` points. It takes `align`, `bold` and `mono`."""
    positions, lines = _lines_of_text(points, texts)
    mark(ax, "labels", positions, color, texts=lines, shifts=[list(map(float, shift))] * len(lines), size=size, **look)


def segments(ax: Axes, ends: ArrayLike, color: str = style.INK, *, width: float = 2.0, **look: Any) -> None:
    """Straight lines, each given as x0, y0, x1, y1 or as two points."""
    mark(ax, "segments", ends, color, width=width, **look)


def arrows(ax: Axes, ends: ArrayLike, color: str = style.INK, *, width: float = 2.0, **look: Any) -> None:
    """Like `segments`, with a head at each second point."""
    mark(ax, "arrows", ends, color, width=width, **look)


def curve(ax: Axes, points: ArrayLike, color: str = style.INK, *, width: float = 2.0, **look: Any) -> None:
    """One line through all the points: a path in a scene, or a curve on a chart."""
    mark(ax, "line", points, color, width=width, **look)


def links(ax: Axes, boxes: ArrayLike, pairs: ArrayLike, color: str = style.TOUCHING, **look: Any) -> None:
    """A line between the centres of each pair of boxes. The pairs are its keys."""
    ids = np.asarray(pairs, dtype=np.intp).reshape(-1, 2)
    segments(ax, centers(flat(boxes)[ids.ravel()]), color, **{"keys": ids, **look})


def dots(
    ax: Axes, points: ArrayLike, color: str = style.INK, *, size: float = 8, marker: str = "o", **link: Any
) -> None:
    """A matplotlib marker, `size` points wide, at each point."""
    mark(ax, "dots", points, color, size=size, marker=marker, outline=style.marker_outline(marker), **link)


def circles(
    ax: Axes, middles: ArrayLike, radii: ArrayLike, color: str = style.ACTIVE, *, fill: float = 0.35, **look: Any
) -> None:
    """Circles with one radius for all, or one each."""
    at, radius = np.reshape(middles, (-1, 2)), np.reshape(radii, (-1, 1))
    mark(ax, "circles", np.hstack([at - radius, at + radius]), color, fill=fill, **{"width": 1.5, **look})


def polygon(
    ax: Axes, points: ArrayLike, color: str = style.ACTIVE, *, holes: Iterable[ArrayLike] = (), **look: Any
) -> None:
    """One closed outline, less its holes. It takes `fill`, `width` and `dashed` as `boxes` does."""
    mark(ax, "rings", color=color, **joined([points, *holes]), **{"fill": 0.35, "width": 1.5, **look})


def joined(outlines: Iterable[ArrayLike]) -> dict[str, Any]:
    """Closed outlines as one mark's `points`, and the row at which each one `starts`."""
    rings = [np.reshape(ring, (-1, 2)) for ring in outlines]
    return {"points": np.vstack(rings), "starts": np.cumsum([0, *map(len, rings[:-1])]).tolist()}


def outlines_of(shape: Shape) -> list[Floats]:
    """The outline of a polygon with its holes, or that of a convex shape. Of any other shape, that of its box."""
    if isinstance(shape, Polygon):
        return [shape.vertices, *shape.holes]
    if isinstance(shape, Convex):
        rim = shape.points[:, None] + shape.radius * _RIM
        return [Convex(rim.reshape(-1, 2)).points if shape.radius else shape.points]
    return [shape.box[[0, 1, 2, 1, 2, 3, 0, 3]]]


def shapes(
    ax: Axes, shapes: Shape | Iterable[Shape], color: str = style.ACTIVE, *, keys: Any = None, **look: Any
) -> None:
    """One 2D shape or many, of any kind, holes included."""
    for k, shape in enumerate([shapes] if isinstance(shapes, Shape) else shapes):
        _shape(ax, shape, color, keys=None if keys is None else np.atleast_1d(keys)[k : k + 1], **look)


def _shape(ax: Axes, shape: Shape, color: str, **look: Any) -> None:
    if getattr(shape, "dim", None) != 2:
        raise ValueError(f"only 2D shapes can be drawn flat, not {shape!r:.80}; see space.Camera for 3D")
    if isinstance(shape, Compound):
        for member in shape.shapes:
            _shape(ax, member, color, **look)
    elif isinstance(shape, Circle):
        circles(ax, shape.center, shape.radius, color, **look)
    elif not np.ptp(shape.box.reshape(2, 2), axis=0).any():
        dots(ax, shape.box[:2], color, size=5)
    elif isinstance(shape, Polyline):
        curve(ax, shape.points, color, **{"width": 1.5} | look | {"fill": 0})
    else:
        outline, *holes = outlines_of(shape)
        polygon(ax, outline, color, holes=holes, **look)
