"""Small Tiled maps, written as text so that the tests do not lean on the package's own writer."""

import base64
import gzip
import struct
import zlib

import pytest

H, V, D, HEX = 1 << 31, 1 << 30, 1 << 29, 1 << 28


def tileset(inside="", attributes="", size=(10, 10), first=1):
    sizes = f'tilewidth="{size[0]}" tileheight="{size[1]}"'
    return f'<tileset firstgid="{first}" name="set" {sizes} {attributes}>{inside}</tileset>'


def shaped_tile(objects, attributes='id="0"'):
    return f"<tile {attributes}><objectgroup>{objects}</objectgroup></tile>"


def tiles(gids, name="tiles", attributes="", inside=""):
    """One row of cells."""
    data = f'<data encoding="csv">{",".join(map(str, gids))}</data>'
    return f'<layer name="{name}" width="{len(gids)}" height="1" {attributes}>{inside}{data}</layer>'


def objects(inside, name="objects", attributes=""):
    return f'<objectgroup name="{name}" {attributes}>{inside}</objectgroup>'


def prop(name, value):
    return f'<properties><property name="{name}" value="{value}"/></properties>'


def tmx(*parts, attributes='orientation="orthogonal"'):
    return f'<map {attributes} width="3" height="2" tilewidth="10" tileheight="10">\n{"".join(parts)}\n</map>'


def json_map(*layers, **fields):
    sheet = {"firstgid": 1, "name": "set", "tilewidth": 10, "tileheight": 10}
    grid = {"orientation": "orthogonal", "width": 3, "height": 2, "tilewidth": 10, "tileheight": 10}
    return grid | {"tilesets": [sheet], "layers": list(layers)} | fields


def packed(gids, compression=""):
    raw = struct.pack(f"<{len(gids)}I", *gids)
    if compression == "zstd":
        raw = pytest.importorskip("zstandard").compress(raw)
    elif compression:
        raw = zlib.compress(raw) if compression == "zlib" else gzip.compress(raw, mtime=0)
    return base64.b64encode(raw).decode()


def save(folder, content, name="map.tmx"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
