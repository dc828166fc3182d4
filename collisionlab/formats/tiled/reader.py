"""From the chosen layers of a map to a Scene: one object for each tile and each map object."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arguments import errors_at
from ...boxes import Floats, Ints
from ...broad.core.filters import Activity
from ...limits import MAX_OBJECTS, check_limit
from ...paths import user_path
from ...scenes.scene import Scene
from ..reading import MissingFiles
from .cells import TILE_BITS
from .document import number
from .files import Files, MapObject, object_label
from .geometry import Figure, Outline, Pair, object_outline, object_size, placed, shape_key, to_shape
from .layers import Layer, choose, collides, default_layers, flatten
from .tilesets import Tile

_ACTIVITIES = {activity.name.lower(): activity for activity in Activity}
_NO_CELL = np.iinfo(np.int32).min


class LayerInfo(NamedTuple):
    """One line of a layer picker."""

    name: str  # as `layers` takes it; "group/layer" within a group
    kind: str  # "tiles" or "objects"
    n_objects: int  # how many it adds to a scene
    default: bool  # whether it is read when `layers` is None


class _Style(NamedTuple):
    """All about an object but its position. The tiles of a layer share a few of these."""

    figure: Figure
    type: str
    activity: Activity
    layer: str
    offset: Pair
    id: int = 0  # Tiled's ids start at 1
    name: str = ""


@dataclass
class _Shapes:
    """Makes a row's shape on demand. Unlike a closure, it can be pickled along with its scene."""

    styles: list[_Style]
    style_of: Ints
    anchors: Floats
    cells: NDArray[np.int32]  # the column and row of each tile

    def __call__(self, row: int) -> Any:
        style, anchor = self.styles[self.style_of[row]], self.anchors[row]
        return to_shape([placed(placed(outline, anchor), style.offset) for outline in style.figure.outlines])


def _activity(properties: dict[str, str], layer: Layer, usual: Activity) -> Activity:
    """The properties of a tile or an object decide before those of its layer."""
    inherited = Activity.INACTIVE if collides(properties) is False else _ACTIVITIES.get(layer.activity, usual)
    return _ACTIVITIES.get(properties.get("activity", ""), inherited)


class _SceneBuilder:
    def __init__(self, files: Files) -> None:
        self._files, self._grid = files, files.grid
        self.texts = 0  # They are labels, which have no shape.
        self._styles: list[_Style] = []
        self._style_of: list[Ints] = [np.empty(0, np.int64)]
        self._anchors: list[Floats] = [np.empty((0, 2))]
        self._cells = [np.empty((0, 2), np.int32)]

    def add_tiles(self, layer: Layer) -> None:
        found, cells = [np.empty(0, np.uint32)], [np.empty((0, 2), np.int64)]
        for chunk in layer.chunks:
            filled = (chunk.gids & TILE_BITS) > 0
            found.append(chunk.gids[filled])
            cells.append(np.argwhere(filled)[:, ::-1] + (chunk.column, chunk.row))
        gids, cell_of, offset = np.concatenate(found), np.concatenate(cells), layer.offset
        distinct = np.unique(gids)
        self._style_of.append(len(self._styles) + np.searchsorted(distinct, gids))
        self._anchors.append(self._grid.anchors(cell_of))
        self._cells.append(cell_of.astype(np.int32))
        for gid in distinct.tolist():
            try:
                tile = self._files.tile(self._files.scope, gid)
                figure = Figure.of(self._files.spend_points(tile.in_cell(gid, self._grid)))
            except ValueError as error:
                column, row = cell_of[np.argmax(gids == gid)]
                raise ValueError(f"row {row}, column {column}: {error}") from None
            activity = _activity(tile.properties, layer, Activity.PASSIVE)
            self._styles.append(_Style(figure, tile.type, activity, layer.name, offset))

    def _object_figure(self, item: MapObject, tile: Tile | None) -> Figure:
        """An object is projected first, and then turned in the picture."""
        node, grid = item.node, self._grid
        size, degrees = object_size(node), number(node, "rotation", 0.0)
        if tile:
            outlines = tile.as_object(item.gid, size, grid)
        elif degrees or shape_key(node) or min(size) <= 0 or not grid.is_plain:
            points, closed = object_outline(node)
            outlines = [Outline(grid.project(points), closed)]
        else:
            return Figure((0.0, 0.0, *size))  # This is by far the commonest object.
        return Figure.of([placed(outline, degrees=degrees) for outline in self._files.spend_points(outlines)])

    def add_objects(self, layer: Layer) -> None:
        first, anchors, offset = len(self._styles), [], layer.offset
        for position, item in enumerate(layer.objects):
            if item.is_text:
                self.texts += 1
                continue
            with errors_at(object_label(item.node, position)):
                anchors.append((number(item.node, "x", 0.0), number(item.node, "y", 0.0)))
                tile = self._files.tile(item.scope, item.gid) if item.gid else None
                figure = self._object_figure(item, tile)
            type_name = item.type or (tile.type if tile else "")
            properties = tile.properties | item.properties if tile else item.properties
            activity = _activity(properties, layer, Activity.ACTIVE)
            self._styles.append(_Style(figure, type_name, activity, layer.name, offset, item.id, item.name))
        self._style_of.append(np.arange(first, len(self._styles)))
        self._anchors.append(self._grid.project(np.reshape(anchors, (-1, 2))) + self._grid.origin)
        self._cells.append(np.full((len(anchors), 2), _NO_CELL, np.int32))

    def scene(self, name: str) -> Scene:
        styles, style_of, anchors = self._styles, np.concatenate(self._style_of), np.vstack(self._anchors)
        del self._style_of, self._anchors  # This lowers the peak of memory.

        def per_row(values: list[Any], dtype: type, *shape: int) -> Any:
            return np.array(values, dtype).reshape(-1, *shape)[style_of]

        def labels(values: list[str]) -> Any:
            return values[0] if len(set(values)) == 1 else per_row(values, object)

        # The offset comes last, so that neighbours still share an edge exactly when it is fractional.
        boxes = per_row([style.figure.box for style in styles], float, 2, 2)
        boxes += anchors[:, None]
        boxes += per_row([style.offset for style in styles], float, 1, 2)
        ids = None
        if any(style.id for style in styles):  # What has no id gets a negative one, which Tiled never gives.
            ids = per_row([style.id for style in styles], np.int64)
            ids = np.where(ids, ids, -1 - np.arange(len(ids)))
        width, height = self._grid.size
        return Scene(
            boxes.reshape(-1, 4),
            activity=per_row([style.activity for style in styles], np.uint8),
            name=name,
            ids=ids,
            names=labels([style.name for style in styles]),
            types=labels([style.type for style in styles]),
            layers=labels([style.layer for style in styles]),
            tile_size=width if width == height else (width, height),
            shape_of=_Shapes(styles, style_of, anchors, np.vstack(self._cells)),
            shaped=per_row([bool(style.figure.outlines) for style in styles], bool),
        )


def read_tiled(
    path: str | os.PathLike[str], layers: str | Iterable[str] | None = None, *, encoding: str | None = None
) -> Scene:
    """The scene in the named layers or groups of a Tiled map, in the file's order and in pixels, y down.

    Without `layers`, take the only layer, or those whose name or property marks them as collision.
    """
    names = None if layers is None else [layers] if isinstance(layers, str) else list(layers)
    with errors_at(path):
        files = Files(user_path(path), encoding)
        chosen = choose(list(flatten(files)), names)
        check_limit(sum(layer.count() for layer in chosen), MAX_OBJECTS, "tiles and objects")
        builder = _SceneBuilder(files)
        for layer in chosen:
            with layer.naming_errors():
                (builder.add_tiles if layer.kind == "tiles" else builder.add_objects)(layer)
        if files.missing:
            raise MissingFiles.at(files.missing)
        scene = builder.scene(Path(path).stem)
    if builder.texts:
        warnings.warn(f"{path}: left out {builder.texts:,} text object(s), as text has no shape", stacklevel=2)
    return scene


def tile_cell(scene: Scene, row: int) -> tuple[int, int] | None:
    """The column and row that Tiled shows for an object of a map's scene, if it is a tile."""
    cells = scene.shape_of.cells if isinstance(scene.shape_of, _Shapes) else ()
    return tuple(cells[row].tolist()) if row < len(cells) and cells[row][0] != _NO_CELL else None


def list_layers(path: str | os.PathLike[str], *, encoding: str | None = None) -> list[LayerInfo]:
    """The tile and object layers of a Tiled map, in the file's order. A broken layer counts no objects."""
    with errors_at(path):
        layers = list(flatten(Files(user_path(path), encoding)))
    default = set(default_layers(layers))
    return [LayerInfo(layer.name, layer.kind, layer.listed_count(), layer in default) for layer in layers]
