"""Writes a scene's boxes as the object layer of a new Tiled map."""

import json
import math
import os
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from ...atomic import replace_file
from ...broad.core.filters import Activity
from ...paths import user_path
from ...scenes.scene import Scene
from .document import Node

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TAGS = {"tilesets": "tileset", "layers": "objectgroup", "objects": "object", "properties": "property"}


def map_node(columns: int, rows: int, cell: tuple[int, int], layers: list[Node], tilesets: list[Node]) -> Node:
    """A map in the layout of the JSON format. Layers and their objects get their ids here."""
    objects = [item for layer in layers for item in layer.get("objects", ())]
    for numbered in (layers, objects):
        for position, node in enumerate(numbered):
            node["id"] = position + 1
    return {
        "type": "map",
        "version": "1.10",
        "orientation": "orthogonal",
        "renderorder": "right-down",
        "width": columns,
        "height": rows,
        "tilewidth": cell[0],
        "tileheight": cell[1],
        "nextlayerid": len(layers) + 1,
        "nextobjectid": len(objects) + 1,
        "tilesets": tilesets,
        "layers": [{"visible": True, "opacity": 1} | layer for layer in layers],
    }


def _element(tag: str, node: Node) -> ElementTree.Element:
    """The XML form of a map that has only object layers."""
    element = ElementTree.Element(tag)
    for key, value in node.items():
        if key in _TAGS:
            parent = ElementTree.SubElement(element, key) if key == "properties" else element
            parent.extend([_element(_TAGS[key], item) for item in value])
        elif tag in ("object", "property") or key not in ("type", "visible"):  # In XML the tag tells a layer's type.
            element.set(key, _NOT_IN_XML.sub("\ufffd", "true" if value is True else str(value)))
    return element


def map_bytes(node: Node, suffix: str) -> bytes:
    """A map as the content of a file with this suffix."""
    if suffix.lower() in (".tmj", ".json"):
        return json.dumps(node, indent=1).encode() + b"\n"
    if suffix.lower() != ".tmx":
        raise ValueError(f"a Tiled map's name ends in .tmx, .tmj or .json, not {suffix!r}")
    element = _element("map", node)
    ElementTree.indent(element, " ")
    return bytes(ElementTree.tostring(element, encoding="UTF-8", xml_declaration=True)) + b"\n"


def _activity(activity: int) -> list[Node]:
    return [{"name": "activity", "type": "string", "value": Activity(activity).name.lower()}]


def write_rectangles(scene: Scene, path: str | os.PathLike[str], layer: str = "collision") -> Path:
    """Write the first frame's boxes, with names, types and activity, as the rectangles of one object layer.

    `path` ends in .tmx, .tmj or .json. If it exists, it is left alone and FileExistsError is raised.
    The map is orthogonal, in the scene's pixels. Other shapes, such as the cells of an isometric map, are refused,
    as their boxes would be walls where the level has none.
    """
    path, count = user_path(path), len(scene)
    if scene.dim != 2:
        raise ValueError(f"a Tiled map is 2D, and this scene is {scene.dim}D")
    if scene.shaped[:count].any():
        raise ValueError(
            f"object {np.argmax(scene.shaped)} is not a rectangle; to write the rectangles alone, "
            f"pass Scene(scene.boxes[~scene.shaped], activity=scene.activity[~scene.shaped])"
        )
    objects = []
    for (x, y, right, bottom), type_name, name, activity in zip(
        scene.boxes.tolist(), scene.types[:count], scene.names[:count], scene.activity.tolist(), strict=True
    ):
        item: Node = {"name": name, "type": type_name, "x": x, "y": y, "width": right - x, "height": bottom - y}
        objects.append(item if activity == Activity.PASSIVE else item | {"properties": _activity(activity)})
    marks = [*_activity(Activity.PASSIVE), {"name": "collision", "type": "bool", "value": True}]
    group = {"type": "objectgroup", "name": layer, "properties": marks, "objects": objects}
    width, height = (max(round(side), 1) for side in np.broadcast_to(scene.tile_size or 16, 2).tolist())
    right, bottom = scene.boxes[:, 2:].max(axis=0, initial=1).tolist()
    node = map_node(math.ceil(right / width), math.ceil(bottom / height), (width, height), [group], [])
    content = map_bytes(node, path.suffix)
    if os.path.lexists(path):
        raise FileExistsError(f"{path} exists; choose another name")
    replace_file(path, lambda draft: draft.write_bytes(content))
    return path
