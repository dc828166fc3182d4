"""Paints marks with matplotlib, for static figures, stored notebooks and saved pictures."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from ..boxes import Floats
from . import style
from .marks import Mark

BADGE_SIZE = 18  # points
_MONO_ADVANCE = 0.602  # the width of each letter of DejaVu Sans Mono at size 1


@cache
def _letter(letter: str, bold: bool, mono: bool) -> tuple[Path, float]:
    """A letter's outline and its advance, at size 1."""
    font = FontProperties(family="DejaVu Sans Mono" if mono else "DejaVu Sans", weight="bold" if bold else "normal")
    outline = TextPath((0, 0), letter, 1, font) if letter.strip() else Path(np.empty((0, 2)))
    return outline, _MONO_ADVANCE if mono else style.font(1000, bold).getlength(letter) / 1000


@lru_cache(maxsize=4096)
def _glyphs(text: str, size: float, align: str = "center", bold: bool = False, mono: bool = False) -> Path:
    letters = [_letter(letter, bold, mono) for letter in text]
    starts = np.cumsum([0.0] + [advance for _, advance in letters])
    starts -= {"left": 0.0, "center": 0.5, "right": 1.0}[align] * starts[-1]
    placed = zip(letters, starts, strict=False)
    paths = [Path(size * np.add(path.vertices, (x, -0.36)), path.codes) for (path, _), x in placed if len(path)]
    return Path.make_compound_path(*paths)


def _pinned(ax: Axes, mark: Mark, paths: list[Path], **look: Any) -> Artist:
    """Paths measured in typographic points, each at its point of the mark plus its shift."""
    shifts = zip(paths, mark.look["shifts"], strict=True)
    shifted = [Path(np.add(path.vertices, shift), path.codes) for path, shift in shifts]
    scale = Affine2D().scale(1 / 72) + ax.figure.dpi_scale_trans
    return PathCollection(shifted, offsets=mark.points, offset_transform=ax.transData, transform=scale, **look)


def _lettering(ax: Axes, mark: Mark) -> list[Artist]:
    look = mark.look
    if mark.kind == "labels":
        paths = [_glyphs(text, look["size"], look["align"], look["bold"], look["mono"]) for text in look["texts"]]
        return [_pinned(ax, mark, paths, facecolors=mark.color, linewidths=0, zorder=4, snap=False)]
    discs = [Path.circle(radius=BADGE_SIZE / 2)] * len(mark)
    paths = [_glyphs(text, style.SMALL_SIZE) for text in look["texts"]]
    return [
        _pinned(ax, mark, discs, facecolors="white", edgecolors=mark.color, linewidths=1, zorder=3),
        _pinned(ax, mark, paths, facecolors=style.INK, linewidths=0, zorder=3, snap=False),
    ]


def _filled(rings: list[Floats]) -> Path:
    """Matplotlib leaves a hole only where windings cancel, so each ring turns against the one around it."""
    plain, turned = [Path(np.vstack([ring, ring[:1]]), closed=True) for ring in rings], []
    for ring, path in zip(rings, plain, strict=True):
        inside = sum(other.contains_point(ring[0]) for other in plain if other is not path)
        x, y = (ring - ring[0]).T
        clockwise = x @ np.roll(y, -1) < y @ np.roll(x, -1)
        turned.append(path if clockwise == inside % 2 else Path(np.asarray(path.vertices)[::-1], closed=True))
    return Path.make_compound_path(*turned)


def _artists(ax: Axes, mark: Mark) -> list[Artist]:
    points, color, look = mark.points, mark.color, mark.look
    width, fill = look.get("width", 0), look.get("fill", 0)
    pen: dict[str, Any] = {"linewidth": width, "linestyle": "--" if look.get("dashed") and width else "-", "zorder": 2}
    area: dict[str, Any] = pen | {"facecolor": to_rgba(color, fill) if fill else "none", "edgecolor": color}
    match mark.kind:
        case "boxes":
            outlines = points.reshape(-1, 4)[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2)
            return [PolyCollection(list(outlines), joinstyle="miter", **area)]
        case "circles":
            circles = [Path.circle((low + high) / 2, (high - low)[0] / 2) for low, high in points.reshape(-1, 2, 2)]
            return [PathCollection(circles, **area)]
        case "rings":
            return [PathCollection([_filled(np.split(points, look["starts"][1:]))], joinstyle="round", **area)]
        case "line":
            return [Line2D(points[:, 0], points[:, 1], color=color, **pen)]
        case "segments":
            return [LineCollection(list(points.reshape(-1, 2, 2)), color=color, **pen)]
        case "arrows":
            pen |= {"arrowstyle": "-|>", "mutation_scale": 10 + 3 * width, "shrinkA": 0, "shrinkB": 0, "color": color}
            return [FancyArrowPatch(tail, head, **pen) for tail, head in points.reshape(-1, 2, 2)]
        case "triangles":
            shades = np.frombuffer(look["shades"], np.uint8).reshape(-1, 3) / 255
            return [PolyCollection(list(points.reshape(-1, 3, 2)), color=shades, linewidth=0.3, zorder=2)]
        case "dots":
            pen = {"linestyle": "none", "marker": look["marker"], "markersize": look["size"]}
            return [Line2D(points[:, 0], points[:, 1], color=color, **pen)]
    return _lettering(ax, mark)


def paint(ax: Axes, mark: Mark) -> list[Artist]:
    """Add a mark's artists to an axes, whose limits stay as they are."""
    return [ax.add_artist(artist) for artist in _artists(ax, mark)]
