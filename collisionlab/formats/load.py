"""load_scene: find out what a file is, and hand it to its reader."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..arguments import errors_at
from ..columns.headers import Columns
from ..columns.named import named_columns
from ..paths import user_path
from ..scenes.scene import Scene
from . import geojson, mesh
from .reading import parse_json, read_bytes, read_text, without_zeros
from .tables.arrays import read_named, read_npy
from .tables.rows import table_scene
from .tables.text import read_delimited
from .tiled import read_tiled

_BY_EXTENSION = {
    **dict.fromkeys(["tmx", "tmj"], "tiled"),
    **dict.fromkeys(["json", "geojson", "ldtk", "ldtkl"], "json"),
    **{kind: kind for kind in (*mesh.FORMATS, "npy")},
}
# These patterns are tried on a file's first bytes.
_BY_CONTENT = {
    rb"\x93NUMPY": "npy",
    rb"glTF": "glb",
    rb"ply\s+format": "ply",
    rb"OFF\s+\d": "off",
    rb"(?i)\s*solid\b.*\s+facet\s": "stl",
    rb"\s*<(\?xml|(map|tileset|template)\b|!)": "tiled",
    rb"\s*(\{\s*[\"}]|\[\s*[\[{])": "json",
    rb"((#|mtllib |[og] ).*\n|\r?\n)*v +[-+.\d]": "obj",
}
# These are keys of a project, a level and the simple export.
_LDTK_KEYS = {"__header__", "jsonVersion", "layerInstances", "neighbourLevels"}
_PACKED = (b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"\x28\xb5\x2f\xfd", b"PAR1")


def file_kind(path: Path) -> str:
    """The reader that a file goes to: "table", "npy", "tiled", "json" or a mesh format."""
    start = read_bytes(path, 4096)
    extension = path.suffix.lower().removeprefix(".")
    if not start:
        raise ValueError("is empty")
    if extension in _BY_EXTENSION:
        return _BY_EXTENSION[extension]
    if start.startswith(_PACKED):
        raise ValueError("is an archive, a workbook or a Parquet file; unpack it, or load it as a DataFrame")
    return next((kind for pattern, kind in _BY_CONTENT.items() if re.match(pattern, without_zeros(start))), "table")


def _json_kind(document: Any) -> str:
    members = document if isinstance(document, dict) else {}
    if members.get("type") in geojson.TYPES:
        return "geojson"
    if members.keys() & _LDTK_KEYS:
        raise ValueError(
            "is an LDtk project or level, which is not read; turn on LDtk's Tiled (TMX) export, and load a .tmx file"
        )
    if members.keys() & {"layers", "tilewidth", "tiledversion"}:
        return "tiled"
    raise ValueError(f"is neither GeoJSON nor a Tiled map: its top level has the type {members.get('type')!r:.40}")


def load_scene(
    path: Any,
    layers: str | Sequence[str] | None = None,
    *,
    columns: Columns = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Scene:
    """Read a Tiled map, a table (CSV, TSV, .npy or a DataFrame), a GeoJSON file or a mesh file.

    `layers` picks layers of a map, or of a table with a layer column. The rest settle a table's doubts:
    `columns` is a dict from header to meaning (None ignores the column), or a list of every column's meaning;
    columns={"z": None} also ignores the heights in GeoJSON;
    `decimal` is "." or ","; `encoding` is that of a table, a map or GeoJSON that is not Unicode.
    A bad file raises ValueError with the file, the place in it and the cause.
    """
    if isinstance(columns, str):
        raise TypeError("columns takes a list of meanings or a dict from header to meaning, not one string")
    if not isinstance(layers, Iterable | None):
        raise TypeError(f"layers takes a name or several, not {layers!r:.40}")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}")
    if not isinstance(path, str | os.PathLike):
        with errors_at("DataFrame"):
            if named := named_columns(path):
                return table_scene(read_named(named, columns, decimal), "table", layers)
        raise TypeError(f"load_scene takes a path or a DataFrame, not {type(path).__name__}; for boxes, use Scene")
    path = user_path(path)
    with errors_at(path):
        kind = file_kind(path)
        if kind == "table":
            return table_scene(read_delimited(read_text(path, encoding), columns, decimal), path.stem, layers)
        if kind == "npy":
            return table_scene(read_npy(path, columns, decimal), path.stem, layers)
        document: Any = None
        if kind == "json":
            document = parse_json(read_bytes(path), encoding)
            kind = _json_kind(document)
        if (columns and (kind, columns) != ("geojson", geojson.PLAN)) or decimal:
            raise ValueError("is not a table, so `columns` and `decimal` do not apply")
        if kind != "tiled" and layers is not None:
            raise ValueError("has no layers, so `layers` selects nothing")
        if kind == "geojson":
            return geojson.read_geojson(document, path, ignores_heights=bool(columns))
        if kind != "tiled":
            return mesh.read_mesh(path, kind)
    del document  # Otherwise it would be held twice.
    return read_tiled(path, layers, encoding=encoding)
