"""Follows a map's references to tilesets and templates. Each is read once, and only if it is needed."""

import bisect
import os
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ...arguments import errors_at
from ...limits import MAX_FILE_BYTES, MAX_NESTING, check_limit
from ..reading import check_file
from .cells import MAX_GID, TILE_BITS
from .document import Node, child, children, class_of, number, parse, properties, text, whole
from .geometry import SHAPE_KEYS, Outline, object_outline, object_size, placed, shape_key
from .grid import grid_of
from .tilesets import Tile, Tileset

MAX_POINTS = 20_000_000  # corners of all outlines, which a template or a tile repeats at each use

# What stands in for a missing file, so that reading goes on and finds the others that are missing.
_BLANK: dict[str, Node] = {"tileset": {"tilewidth": 1, "tileheight": 1}, "template": {"object": {}}}

Loaded = TypeVar("Loaded")


class Scope:
    """What the paths and the GIDs of one file refer to."""

    def __init__(self, folder: Path, tilesets: list[Node]) -> None:
        self.folder, self._tilesets = folder, tilesets
        self.opened: dict[int, Tileset] = {}  # by first GID

    @cached_property
    def numbered(self) -> list[tuple[int, Node]]:
        """Each first GID with its tileset, ascending. An empty tileset yields its number to the next."""
        with errors_at("tileset"):
            return sorted({whole(node, "firstgid", least=1): node for node in self._tilesets}.items())


class MapObject(NamedTuple):
    """An object, with what it takes from its template filled in."""

    node: Node
    type: str
    name: str
    properties: dict[str, str]
    gid: int  # 0 unless it is a tile object
    scope: Scope  # of the GID

    @property
    def id(self) -> int:
        """The id that Tiled shows, or 0: old maps have none."""
        with suppress(ValueError):
            return whole(self.node, "id", 0, least=0)
        return 0

    @property
    def is_text(self) -> bool:
        return shape_key(self.node) == "text"


def object_label(node: Node, position: int) -> str:
    return f"object {node['id']!s:.40}" if "id" in node else f"object at position {position + 1}"


class Files:
    """The files of one map, which share the limits."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.missing: list[Path] = []
        self._spent: Counter[str] = Counter()
        self._loaded: dict[tuple[str, str], Any] = {}
        self._open: list[tuple[str, str]] = []
        self._tiles: dict[tuple[Scope, int], Tile] = {}
        self.root = self._read(path, "map", encoding)
        self.grid = grid_of(self.root)
        self.scope = Scope(path.parent, children(self.root, "tilesets"))

    def spend(self, amount: int, limit: int, what: str) -> None:
        """Count toward a limit on the whole map."""
        check_limit(self._spent[what] + amount, limit, what)
        self._spent[what] += amount

    def spend_points(self, outlines: list[Outline]) -> list[Outline]:
        """Count the corners of outlines toward their limit, and hand the outlines back."""
        self.spend(sum(len(outline.points) for outline in outlines), MAX_POINTS, "outline points")
        return outlines

    def _read(self, path: Path, kind: str, encoding: str | None = None) -> Node:
        check_file(path)
        self.spend(path.stat().st_size, MAX_FILE_BYTES, "bytes")
        return parse(path, kind, encoding)

    def _follow(self, kind: str, source: str, folder: Path, load: Callable[[Node, Path], Loaded]) -> Loaded:
        path = os.path.normpath(os.path.join(folder, source.replace("\\", "/")))
        key = (kind, path)
        if key in self._open:
            raise ValueError("refers back to itself, in a cycle")
        if key not in self._loaded:
            check_limit(len(self._open) + 1, MAX_NESTING, "levels of nesting among files")
            if not (exists := os.path.exists(path)):
                self.missing.append(Path(path))
            self._open.append(key)
            try:
                self._loaded[key] = load(self._read(Path(path), kind) if exists else _BLANK[kind], Path(path).parent)
            finally:
                self._open.pop()
        loaded: Loaded = self._loaded[key]
        return loaded

    def tile(self, scope: Scope, gid: int) -> Tile:
        """The tile that a GID means."""
        gid &= TILE_BITS
        if (scope, gid) not in self._tiles:
            position = bisect.bisect_right(scope.numbered, gid, key=lambda entry: entry[0])
            if not position:
                raise ValueError(f"tile {gid} is in no tileset")
            first_gid, node = scope.numbered[position - 1]
            source = text(node, "source")
            with errors_at(f"tileset {source or node.get('name', '')!r:.200}"):
                if first_gid not in scope.opened:
                    external = source and self._follow("tileset", source, scope.folder, Tileset)
                    scope.opened[first_gid] = external or Tileset(node, scope.folder)
                with errors_at(f"tile {gid - first_gid}"):
                    self._tiles[scope, gid] = self._tile(scope.opened[first_gid], gid - first_gid)
        return self._tiles[scope, gid]

    def _tile(self, tileset: Tileset, tile_id: int) -> Tile:
        node = tileset.described.get(tile_id, {})
        size, outlines = tileset.size_of(node, self.grid.size), []
        for position, item in enumerate(children(child(node, "objectgroup"), "objects")):
            with errors_at(object_label(item, position)):
                shape = self.map_object(item, Scope(tileset.folder, []))
                if not shape.is_text:
                    outlines.append(self._collision_shape(shape, tileset, size[1]))
        return Tile(tileset, size, class_of(node), properties(node), outlines)

    def _collision_shape(self, shape: MapObject, tileset: Tileset, tile_height: float) -> Outline:
        if shape.gid:
            raise ValueError("a tile cannot be another tile's collision shape")
        (outline,) = self.spend_points([object_outline(shape.node)])
        anchor = number(shape.node, "x", 0.0), number(shape.node, "y", 0.0)
        if grid := tileset.isometric_grid:  # Its one cell lies at the bottom left of the image.
            outline = Outline(grid.project(outline.points), outline.closed)
            anchor = grid.project(np.array([anchor]))[0] + (grid.origin[0], tile_height - grid.size[1])
        return placed(outline, anchor, number(shape.node, "rotation", 0.0))

    def map_object(self, node: Node, scope: Scope) -> MapObject:
        gid = whole(node, "gid", 0, least=0)
        if gid > MAX_GID:
            raise ValueError(f"gid {gid} is not a tile number")
        name = str(node.get("name") or "")
        own = MapObject(node, class_of(node), name, properties(node), gid if gid & TILE_BITS else 0, scope)
        if not (source := text(node, "template")):
            return own
        with errors_at(f"template {source!r:.200}"):
            base = self._follow("template", source, scope.folder, self._template)
        shape = own if own.gid or shape_key(node) else base
        # Tiled keeps the template's size unless the instance has both a width and a height.
        sized = node if min(object_size(node)) > 0 else base.node
        node = {"rotation": base.node.get("rotation")} | node | {key: sized.get(key) for key in ("width", "height")}
        node |= {key: shape.node[key] for key in SHAPE_KEYS if key in shape.node}
        merged = base.properties | own.properties
        return MapObject(node, own.type or base.type, name or base.name, merged, shape.gid, shape.scope)

    def _template(self, node: Node, folder: Path) -> MapObject:
        if "object" not in node:
            raise ValueError("has no object")
        tilesets = [child(node, "tileset")] if "tileset" in node else []
        return self.map_object(child(node, "object"), Scope(folder, tilesets))
