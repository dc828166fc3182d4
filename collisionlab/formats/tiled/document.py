"""One Tiled file as nested dicts. XML is recast in the JSON layout, so that one reader serves both."""

import unicodedata
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ...limits import MAX_NESTING, check_limit
from ..reading import NAME_THE_ENCODING, decode_text, parse_json, read_bytes, without_zeros

Node = dict[str, Any]

MAX_NODES = 4_000_000  # XML tags or JSON objects in one file; each may take over 1 kB
MAX_NUMBER = 1e15  # whole numbers are exact up to here, and no product of a few overflows

_LAYER_TYPES = {"layer": "tilelayer", **{tag: tag for tag in ("objectgroup", "imagelayer", "group")}}
_LISTS = {"tileset": "tilesets", "tile": "tiles", "object": "objects", "chunk": "chunks"}


def parse(path: Path, kind: str, encoding: str | None) -> Node:
    """The root of a file that must hold a `kind`: "map", "tileset" or "template"."""
    data = read_bytes(path)
    markup = without_zeros(data).lstrip()
    if markup.startswith(b"<"):
        element = _parse_xml(decode_text(data, encoding) if encoding else data, markup)
        root = _recast(element, 0) | {"type": element.tag}
    elif markup.startswith(b"{"):
        check_limit(markup.count(b"{"), MAX_NODES, "JSON objects")
        root = parse_json(data, encoding)
    else:
        raise ValueError("is neither XML nor a JSON object" if markup else "is empty")
    if root.get("type", kind) != kind:
        raise ValueError(f"holds a {root['type']!r:.40}, not a Tiled {kind}")
    return root


def _parse_xml(content: str | bytes, markup: bytes) -> Element:
    check_limit(markup.count(b"<") - markup.count(b"</"), MAX_NODES, "XML tags")
    # Old maps name a DTD, which is never fetched. Entities and defaults, though, can expand without bound.
    if b"<!ENTITY" in markup or b"<!ATTLIST" in markup:
        raise ValueError("its DOCTYPE declares XML entities or defaults, which Tiled never writes")
    try:
        return ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise ValueError(f"broken XML: {error}. If its encoding is the cause, {NAME_THE_ENCODING}") from None


def _recast(element: Element, depth: int) -> Node:
    check_limit(depth, 2 * MAX_NESTING, "levels of XML nesting")
    node: Node = element.attrib
    lists: dict[str, list[Node]] = {}
    for child in element:
        tag = child.tag
        if (element.tag, tag) in (("template", "tileset"), ("template", "object"), ("tile", "objectgroup")):
            node[tag] = _recast(child, depth + 1)
        elif tag in _LAYER_TYPES:
            lists.setdefault("layers", []).append(_recast(child, depth + 1) | {"type": _LAYER_TYPES[tag]})
        elif tag in _LISTS:
            lists.setdefault(_LISTS[tag], []).append(_recast(child, depth + 1))
        elif tag == "data":
            node["repeated data"] = "data" in node or "chunks" in node
            node |= _recast_data(child)
        elif tag == "properties":
            lists["properties"] = [{"value": item.text or "", **item.attrib} for item in child if not len(item)]
        elif tag == "image":
            node["image"] = child.get("source", "")
            node |= {f"image{side}": child.get(side) for side in ("width", "height")}
        elif tag in ("polygon", "polyline"):
            node[tag] = child.get("points", "")
        elif tag in ("tileoffset", "grid"):
            node[tag] = child.attrib
        elif tag in ("ellipse", "capsule", "point", "text"):
            node[tag] = True
        elif element.tag == "object":
            node["unknown shape"] = tag
    node |= lists
    return node


def _recast_data(data: Element) -> Node:
    encoding = data.get("encoding")

    def cells(holder: Element) -> str | list[str]:
        if encoding or (holder.text or "").strip():
            return holder.text or ""
        return [tile.get("gid", "0") for tile in holder.iterfind("tile")]

    node: Node = {"encoding": encoding, "compression": data.get("compression")}
    chunks = [{**chunk.attrib, "data": cells(chunk)} for chunk in data.iterfind("chunk")]
    return node | ({"chunks": chunks} if chunks else {"data": cells(data)})


def number(node: Node, key: str, default: float | None = None, least: float = -MAX_NUMBER) -> float:
    """A numeric field. Without a `default` it must be there."""
    value = node.get(key)
    if value is None:
        if default is None:
            raise ValueError(f"{key} is missing")
        return default
    try:
        if isinstance(value, bool) or (isinstance(value, str) and "_" in value):
            raise TypeError
        result = float(value)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{key} is {value!r:.40}, not a number") from None
    if not least <= result <= MAX_NUMBER:
        raise ValueError(f"{key} is {value!r:.40}, not between {least:g} and {MAX_NUMBER:g}")
    return result


def whole(node: Node, key: str, default: int | None = None, least: float = -MAX_NUMBER) -> int:
    value = number(node, key, default, least)
    if value % 1:
        raise ValueError(f"{key} is {value}, not a whole number")
    return int(value)


def text(node: Node, key: str, default: str = "") -> str:
    value = node.get(key)
    if not isinstance(value, str | None):
        raise ValueError(f"{key} is {value!r:.40}, not text")
    return value or default


def choice(node: Node, key: str, *allowed: str) -> str:
    """One of the `allowed` words; the first if absent."""
    value = text(node, key, allowed[0])
    if value not in allowed:
        raise ValueError(f"{key} is {value!r:.40}, not one of {', '.join(allowed)}")
    return value


def child(node: Node, key: str) -> Node:
    """A nested node, which is empty if absent."""
    value = node.get(key)
    if not isinstance(value, dict | None):
        raise ValueError(f"{key} is {value!r:.40}, not a set of named fields")
    return value or {}


def children(node: Node, key: str) -> list[Node]:
    value = node.get(key, [])
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise ValueError(f"{key} is {value!r:.40}, not a list of entries with named fields")
    return value


def class_of(node: Node) -> str:
    """The type of a tile or an object. Tiled 1.9 alone calls it class."""
    return text(node, "type") or text(node, "class")


def _folded(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).lower().strip(" \t\r\n.:?")


def properties(node: Node) -> dict[str, str]:
    """Custom properties, with names and values in lower case and trimmed, as people type them loosely."""
    found = node.get("properties")
    if not isinstance(found, dict):  # as it is in JSON before Tiled 1.2
        found = {text(item, "name"): item.get("value") for item in children(node, "properties")}
    plain = (item for item in found.items() if not isinstance(item[1], dict | list))
    return {_folded(name): _folded(str(value)) for name, value in plain}
