"""Mesh files: one object per triangle, in the file's order."""

from pathlib import Path

import numpy as np

from ...limits import MAX_OBJECTS, check_limit
from ...scenes.scene import Scene
from ...scenes.triangles import Triangles
from .gltf import read_gltf
from .obj import read_obj
from .off import read_off
from .ply import read_ply
from .stl import read_stl

_READERS = {"obj": read_obj, "stl": read_stl, "ply": read_ply, "off": read_off, "glb": read_gltf, "gltf": read_gltf}
FORMATS = tuple(_READERS)


def read_mesh(path: Path, kind: str) -> Scene:
    """The triangles of a mesh file in one of FORMATS."""
    with np.errstate(all="ignore"):  # What overflows is refused by `Scene`.
        triangles = _READERS[kind](path)
    check_limit(len(triangles), MAX_OBJECTS, "triangles")
    if not len(triangles):
        raise ValueError("holds no triangles")
    boxes = np.hstack([triangles.min(axis=1), triangles.max(axis=1)])
    return Scene(boxes, name=path.stem, shape_of=Triangles(triangles))
