"""Tilesets: what their tiles share, and where a tile's collision shapes lie once it is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y, TURN_120
from .document import Node, child, children, choice, number, whole
from .geometry import Outline, Pair, placed, rectangle
from .grid import Grid, IsometricGrid

# The anchor of a tile object, as shares of its width and height.
_ANCHORS = {
    vertical + horizontal or "center": (x, y)
    for vertical, y in (("top", 0.0), ("", 0.5), ("bottom", 1.0))
    for horizontal, x in (("left", 0.0), ("", 0.5), ("right", 1.0))
}


class Tileset:
    """What the tiles of one set share. Its `tilecount` is not read: it goes stale when the image grows."""

    def __init__(self, node: Node, folder: Path) -> None:
        self.folder = folder
        if isinstance(node.get("tiles"), dict) or "tileproperties" in node:  # JSON before Tiled 1.2
            tiles, extras = child(node, "tiles"), child(node, "tileproperties")
            listed = [child(tiles, key) | {"id": key, "properties": child(extras, key)} for key in tiles | extras]
        else:
            listed = children(node, "tiles")
        self.described = {whole(tile, "id", least=0): tile for tile in listed}
        # A collection has an image for each tile, and may have gaps in its numbers. A sheet has one image.
        self._is_collection = not node.get("image") and any("image" in tile for tile in listed)
        self._size = number(node, "tilewidth", least=0), number(node, "tileheight", least=0)
        offset, grid = child(node, "tileoffset"), child(node, "grid")
        self.offset = number(offset, "x", 0.0), number(offset, "y", 0.0)
        self.alignment = choice(node, "objectalignment", "unspecified", *_ANCHORS)
        self.fits_grid = choice(node, "tilerendersize", "tile", "grid") == "grid"
        self.keeps_aspect = choice(node, "fillmode", "stretch", "preserve-aspect-fit") != "stretch"
        self.isometric_grid = None  # on which collision shapes are drawn
        if grid.get("orientation") == "isometric":
            one_cell = {"tilewidth": grid.get("width"), "tileheight": grid.get("height"), "height": 1}
            self.isometric_grid = IsometricGrid(one_cell)

    def size_of(self, tile: Node, cell: Pair) -> Pair:
        width, height = self._size
        if self._is_collection:
            if not tile:  # The editor marks the cell of a tile that was deleted.
                return cell
            width = number(tile, "width", 0) or number(tile, "imagewidth", 0) or width
            height = number(tile, "height", 0) or number(tile, "imageheight", 0) or height
        if min(width, height) < 1:
            raise ValueError("has no size")
        return width, height


def _flipped(outline: Outline, size: Pair, gid: int, grid: Grid) -> Outline:
    """Flipped within the rectangle from the origin to `size`, whose bottom left corner stays in place."""
    (x, y), (width, height) = outline.points.T, size
    if gid & FLIP_DIAGONAL and not grid.is_hexagonal:
        x, y, width, height = y, x, height, width
    if gid & FLIP_X:
        x = width - x
    if gid & FLIP_Y:
        y = height - y
    outline = Outline(np.column_stack([x, y + (size[1] - height)]), outline.closed)
    degrees = 60 * bool(gid & FLIP_DIAGONAL) + 120 * bool(gid & TURN_120)
    if degrees and grid.is_hexagonal:  # Here the two flags turn a tile about its centre.
        return placed(placed(outline, (-width / 2, -height / 2)), (width / 2, height / 2), degrees)
    return outline


@dataclass
class Tile:
    tileset: Tileset
    size: Pair
    type: str
    properties: dict[str, str]
    outlines: Sequence[Outline]  # its collision shapes, about its top left corner

    def _drawn(self, gid: int, size: Pair, grid: Grid, corner: Pair) -> list[Outline]:
        """The outlines when the image is drawn at `size`, with the flips of `gid` and its top left at `corner`."""
        tileset, (width, height) = self.tileset, self.size
        fitted = size
        if tileset.keeps_aspect:
            scale = min(size[0] / width, size[1] / height)
            fitted = width * scale, height * scale
        border = (size[0] - fitted[0]) / 2, (size[1] - fitted[1]) / 2
        shift = tileset.offset[0] * fitted[0] / width, tileset.offset[1] * fitted[1] / height
        scaled = [Outline(points * fitted / self.size, closed) for points, closed in self.outlines]
        flipped = (_flipped(placed(outline, border), size, gid, grid) for outline in scaled or [rectangle(*fitted)])
        return [placed(placed(outline, shift), corner) for outline in flipped]

    def in_cell(self, gid: int, grid: Grid) -> list[Outline]:
        """The outlines about a cell's anchor. A large tile grows up and to the right."""
        if not (self.outlines or grid.is_plain):
            return [Outline(grid.cell, True)]
        size = grid.size if self.tileset.fits_grid else self.size
        return self._drawn(gid, size, grid, (grid.foot[0], grid.foot[1] - size[1]))

    def as_object(self, gid: int, size: Pair, grid: Grid) -> list[Outline]:
        """The outlines about a tile object's anchor, before rotation. The image is upright on every grid."""
        width, height = size[0] or self.size[0], size[1] or self.size[1]
        x, y = _ANCHORS.get(self.tileset.alignment) or _ANCHORS[grid.object_alignment]
        return self._drawn(gid, (width, height), grid, (-x * width, -y * height))
