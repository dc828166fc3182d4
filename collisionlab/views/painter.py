"""Paints marks with matplotlib, for static figures, stored notebooks and saved pictures."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation

from ..boxes import Floats
from . import style
from .marks import Mark

BADGE_SIZE = 18  # points


def _lettering(ax: Axes, mark: Mark) -> Iterator[Artist]:
    look = mark.look
    font = {"size": look.get("size", style.SMALL_SIZE), "weight": "bold" if look.get("bold") else "normal"}
    font |= {"ha": look.get("align", "center"), "va": "center_baseline", "parse_math": False, "clip_on": True}
    font["family"] = "DejaVu Sans Mono" if look.get("mono") else "DejaVu Sans"
    for (x, y), text, (right, up) in zip(mark.points, look["texts"], look["shifts"], strict=True):
        shifted = ax.transData + ScaledTranslation(right / 72, up / 72, ax.figure.dpi_scale_trans)
        if mark.kind == "badges":
            disc: dict[str, Any] = {"marker": "o", "markersize": BADGE_SIZE, "markerfacecolor": "white"}
            yield Line2D([x], [y], color=mark.color, transform=shifted, zorder=3, **disc)
            yield Text(x, y, text, color=style.INK, transform=shifted, zorder=3, **font)
        else:
            yield Text(x, y, text, color=mark.color, transform=shifted, zorder=4, **font)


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
    return list(_lettering(ax, mark))


def paint(ax: Axes, mark: Mark) -> list[Artist]:
    """Add a mark's artists to an axes, whose limits stay as they are."""
    return [ax.add_artist(artist) for artist in _artists(ax, mark)]
