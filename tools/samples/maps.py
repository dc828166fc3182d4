"""The generated Tiled files of data/."""

import base64
import os
import struct
import zlib
from pathlib import Path

import numpy as np

from collisionlab.formats.tiled.cells import FLIP_X
from collisionlab.formats.tiled.document import Node
from collisionlab.formats.tiled.writer import map_bytes, map_node
from collisionlab.scenes.brick_level import BRICKS, FILL, TILE, brick_cells

_BRICK_LEVEL = """\
<?xml version='1.0' encoding='UTF-8'?>
<map version="1.10" orientation="orthogonal" renderorder="right-down" width="400" height="400" tilewidth="8" \
tileheight="8" nextlayerid="2" nextobjectid="1">
 <tileset firstgid="1" name="bricks" tilewidth="8" tileheight="8" tilecount="1" columns="1">
  <image source="brick.png" />
  <tile id="0" type="brick" />
 </tileset>
 <layer opacity="1" name="bricks" width="400" height="400" id="1">
  <data encoding="base64" compression="zlib">{data}</data>
 </layer>
</map>
"""


def _brick_png() -> bytes:
    """The one tile's picture, which only the editor needs: two courses of bricks."""
    pixels = np.full((TILE, TILE, 3), (190, 95, 50), np.uint8)
    pixels[3::4] = pixels[:4, 7] = pixels[4:, 3] = (110, 60, 40)
    parts = {
        b"IHDR": struct.pack(">IIBBBBB", TILE, TILE, 8, 2, 0, 0, 0),
        b"IDAT": zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels), 0),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in parts.items()
    )


def _tileset() -> Node:
    sheet = {"tilewidth": TILE, "tileheight": TILE, "tilecount": 1, "columns": 1, "image": "brick.png"}
    return {"firstgid": 1, "name": "bricks", **sheet, "tiles": [{"id": 0, "type": "brick"}]}


def _tile_layer(name: str, gids: np.ndarray) -> Node:
    data = base64.b64encode(zlib.compress(gids.astype("<u4").tobytes(), 9)).decode()
    rows, columns = gids.shape
    packed = {"encoding": "base64", "compression": "zlib", "data": data}
    return {"type": "tilelayer", "name": name, "width": columns, "height": rows, **packed}


def _brick_level() -> bytes:
    return _BRICK_LEVEL.format(data=_tile_layer("bricks", brick_cells(BRICKS, 0, FILL))["data"]).encode()


def _points(*points: tuple[int, int]) -> list[Node]:
    return [{"x": x, "y": y} for x, y in points]


def _room() -> Node:
    """A walled room with a ledge, and one object of each kind."""
    walls = np.ones((16, 24), np.uint32)
    walls[1:-1, 1:-1] = 0
    walls[9, 14:21] = 1
    objects: list[Node] = [
        {"type": "player", "x": 16, "y": 104, "width": 10, "height": 16, "capsule": True},
        {"type": "crate", "x": 26, "y": 108, "width": 12, "height": 12},
        {"type": "plank", "x": 44, "y": 60, "width": 48, "height": 4, "rotation": 20},
        {"type": "boulder", "x": 120, "y": 56, "width": 24, "height": 16, "ellipse": True},
        {"type": "ramp", "x": 64, "y": 120, "polygon": _points((0, 0), (48, 0), (48, -24))},
        {"type": "rope", "x": 96, "y": 8, "polyline": _points((0, 0), (4, 20), (14, 38), (28, 50))},
        {"type": "coin", "x": 156, "y": 60, "point": True},
        {"type": "block", "x": 150, "y": 120, "width": 16, "height": 16, "gid": 1 | FLIP_X},
    ]
    marks = [{"name": "collision", "type": "bool", "value": True}]
    things = {"type": "objectgroup", "name": "things", "objects": [o | {"visible": True} for o in objects]}
    layers = [layer | {"properties": marks} for layer in (_tile_layer("walls", walls), things)]
    return map_node(24, 16, (TILE, TILE), layers, [_tileset()])


def write_maps(folder: str | os.PathLike[str]) -> list[Path]:
    """Write brick_level.tmx, room.tmj and the picture of their tile, and return the paths of the two maps."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "brick.png").write_bytes(_brick_png())
    maps = {folder / "brick_level.tmx": _brick_level(), folder / "room.tmj": map_bytes(_room(), ".tmj")}
    for path, content in maps.items():
        path.write_bytes(content)
    return list(maps)
