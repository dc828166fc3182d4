"""One small scene in each format."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from collisionlab.scenes.generators import clustered, mixed_sizes, uniform

from .maps import write_maps


def _crates() -> str:
    """A table of corners and sizes, as a level editor might export it."""
    scene = mixed_sizes(300, size=4, size_spread=20, moving_fraction=0.2)
    lines = ["id,type,x,y,width,height,activity"]
    for row, (left, top, right, bottom) in enumerate(np.rint(scene.boxes).astype(int).tolist()):
        kind, activity = ("wall", "passive") if scene.activity[row] else ("crate", "active")
        lines.append(f"{row + 1},{kind},{left},{top},{right - left},{bottom - top},{activity}")
    return "\n".join(lines) + "\n"


def _recording() -> str:
    """Circles over frames, as a game might log them: rocks that stay, and shots that appear and vanish."""
    scene = uniform(80, size=12, density=0.1, moving_fraction=0.5, speed=6, frames=40)
    lines = ["frame,id,type,cx,cy,radius,activity"]
    for k in range(scene.n_frames):
        for row, (left, top, right, _) in enumerate(scene.frame(k).boxes.tolist()):
            if scene.activity[row]:
                lines.append(f"{k},{row},rock,{left:.1f},{top:.1f},{right - left:.1f},passive")
            elif 0 <= k - (row % 40 - 12) < 20:
                lines.append(f"{k},{row},shot,{left:.1f},{top:.1f},3,active")
    return "\n".join(lines) + "\n"


def _ring(left: int, bottom: int, right: int, top: int) -> list[list[int]]:
    return [[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]]


def _parcels() -> str:
    """Fields that share their borders, and one feature of each other geometry type."""
    posts = np.stack(np.meshgrid(range(0, 70, 10), range(0, 50, 10)), axis=-1)
    posts += (np.random.default_rng(0).random(posts.shape) * 6).astype(int)
    shapes: list[tuple[str, str, Any]] = [
        ("field", "Polygon", [posts[[y, y, y + 1, y + 1, y], [x, x + 1, x + 1, x, x]].tolist()])
        for y in range(4)
        for x in range(6)
    ]
    shapes += [
        ("moat", "Polygon", [_ring(70, 0, 90, 20), _ring(74, 4, 86, 16)[::-1]]),
        ("wood", "MultiPolygon", [[_ring(70, 30, 76, 36)], [_ring(84, 38, 90, 44)]]),
        ("road", "LineString", [[0, 22], [30, 28], [66, 24], [80, 18]]),
        ("fence", "MultiLineString", [[[68, 28], [68, 46]], [[78, 28], [92, 28]]]),
        ("well", "Point", [80, 10]),
        ("tree", "MultiPoint", [[8, 8], [38, 18], [80, 36]]),
    ]
    geometries = [(kind, {"type": form, "coordinates": coordinates}) for kind, form, coordinates in shapes]
    farm = [{"type": "Polygon", "coordinates": [_ring(18, 36, 22, 39)]}, {"type": "Point", "coordinates": [25, 38]}]
    geometries.append(("farm", {"type": "GeometryCollection", "geometries": farm}))
    features = [
        json.dumps({"type": "Feature", "id": number + 1, "properties": {"type": kind}, "geometry": geometry})
        for number, (kind, geometry) in enumerate(geometries)
    ]
    return '{"type": "FeatureCollection", "features": [\n' + ",\n".join(features) + "\n]}\n"


def _terrain() -> str:
    """A rough bowl, in quadrilaterals."""
    side = 13
    bumps = np.random.default_rng(0).random((side, side))
    middle = side // 2
    vertices = [
        f"v {x} {y} {((x - middle) ** 2 + (y - middle) ** 2) / 16 + bumps[y, x] / 2:.2f}"
        for y in range(side)
        for x in range(side)
    ]
    firsts = [y * side + x + 1 for y in range(side - 1) for x in range(side - 1)]
    return "\n".join(vertices + [f"f {v} {v + 1} {v + side + 1} {v + side}" for v in firsts]) + "\n"


def write_samples(folder: str | os.PathLike[str]) -> list[Path]:
    """Write one small scene in each format, and return the paths that `load_scene` reads."""
    folder = Path(folder)
    paths = write_maps(folder)
    texts = {"crates.csv": _crates, "recording.csv": _recording, "parcels.geojson": _parcels, "terrain.obj": _terrain}
    for name, text in texts.items():
        (folder / name).write_text(text(), encoding="utf-8", newline="\n")
    np.save(folder / "clusters_3d.npy", clustered(400, dim=3, clusters=5, clustering=0.9).boxes)
    return paths + [folder / name for name in [*texts, "clusters_3d.npy"]]
