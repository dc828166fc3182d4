"""glTF 2.0: the triangles of the default scene, as it stands before any animation.

See the glTF 2.0 Specification (Khronos), "Nodes and Hierarchy", "Accessors" and "Geometry".
"""

from pathlib import Path
from typing import Any

import numpy as np

from ...arguments import errors_at
from ...columns.geometry import rotation_matrices
from ...floats import Floats
from ...limits import MAX_OBJECTS, check_limit
from .gltf_data import Asset

_LOOP, _TRIANGLES, _STRIP, _FAN = 2, 4, 5, 6
# For each mode, the corners of one point, segment or triangle, and the step to the next one.
_MODES = {0: (1, 1), 1: (2, 2), _LOOP: (2, 1), 3: (2, 1), _TRIANGLES: (3, 3), _STRIP: (3, 1), _FAN: (3, 1)}
_TRANSFORM = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3"}


def _matrices(translation: Any = (0, 0, 0), rotation: Any = None, scale: Any = (1, 1, 1), count: int = 1) -> Floats:
    """The matrices that scale, then turn, and then shift. Each argument is one value, or one a matrix."""
    matrices = np.tile(np.eye(4), (count, 1, 1))
    if rotation is not None:
        matrices[:, :3, :3] = rotation_matrices(np.array(rotation, np.float64))
    matrices[:, :3, :3] *= np.reshape(scale, (-1, 1, 3))
    matrices[:, :3, 3] = translation
    return matrices


def _world_matrices(asset: Asset) -> dict[int, Floats]:
    """Where each node of the default scene is, with every parent before its children."""
    document, nodes = asset.document, asset.document.get("nodes", [])
    if document.get("scenes"):
        roots = asset.item("scenes", document.get("scene", 0)).get("nodes", [])
    else:
        roots = sorted({*range(len(nodes))} - {child for node in nodes for child in node.get("children", ())})
    world: dict[int, Floats] = {}
    stack = [(root, np.eye(4)) for root in roots[::-1]]
    while stack:
        index, parent = stack.pop()
        node = asset.item("nodes", index)
        if index in world:
            raise ValueError(f"node {index} has several parents")
        own = _matrices(**{key: node[key] for key in _TRANSFORM if key in node})[0]
        world[index] = parent @ np.reshape(node.get("matrix", own.T), (4, 4)).T.astype(np.float64)  # It is by columns.
        stack += [(child, world[index]) for child in node.get("children", [])[::-1]]
    return world


def _instance_matrices(asset: Asset, node: Any) -> Floats:
    """Where a node's instances are within it. A node without the extension for instances has one."""
    attributes = node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {}).get("attributes", {})
    count = max((asset.item("accessors", index)["count"] for index in attributes.values()), default=1)
    check_limit(count, MAX_OBJECTS, "instances")
    indices = {name: attributes[name.upper()] for name in _TRANSFORM if name.upper() in attributes}
    return _matrices(**{name: asset.array(index, _TRANSFORM[name]) for name, index in indices.items()}, count=count)


def _faces(asset: Asset, primitive: Any) -> Any:
    mode, position = primitive.get("mode", _TRIANGLES), primitive["attributes"].get("POSITION")
    if position is None:  # The specification says to skip it.
        return ()
    for index in (position, primitive.get("indices", position)):
        if not asset.item("accessors", index).keys() & {"bufferView", "sparse"}:
            source = ", ".join(primitive.get("extensions", ())) or "an extension"
            raise ValueError(f"accessor {index} has no bufferView; its data is left to {source}, which is not read")
    vertices = len(asset.array(position, "VEC3"))
    corners = asset.array(primitive["indices"], "SCALAR")[:, 0] if "indices" in primitive else np.arange(vertices)
    for corner in corners[(corners < 0) | (corners >= vertices)][:1]:
        raise ValueError(f"{corner} is not one of the {vertices:,} vertices")
    size, step = _MODES[mode]
    if len(corners) % step:
        raise ValueError(f"{len(corners):,} corners make no whole number of triangles or segments")
    starts = np.arange(0, len(corners) - size + 1 + (mode == _LOOP), step)
    # A point or a segment becomes a triangle that repeats its last corner.
    faces = corners.take(starts[:, None] + np.minimum(range(3), size - 1), mode="wrap")
    if mode == _FAN:
        faces[:, 0] = corners[:1]
    elif mode == _STRIP:
        faces[1::2] = faces[1::2, ::-1]  # Every other triangle of a strip would face backwards.
    return faces


def _moved(points: Floats, matrices: Floats) -> Floats:
    """Points (..., 3) under matrices (..., 4, 4)."""
    return np.einsum("...ij,...j->...i", matrices[..., :3, :3], points) + matrices[..., :3, 3]


def _joint_matrices(asset: Asset, skin: Any, world: dict[int, Floats]) -> Floats:
    if not world.keys() >= set(skin["joints"]):
        raise ValueError("its skin has joints outside the scene")
    matrices = np.array([world[joint] for joint in skin["joints"]])
    if "inverseBindMatrices" not in skin:
        return matrices
    return matrices @ asset.array(skin["inverseBindMatrices"], "MAT4")[: len(matrices)].reshape(-1, 4, 4).mT


def _shown_vertices(asset: Asset, index: int, primitive: Any, world: dict[int, Floats]) -> Floats:
    """A primitive's vertices as node `index` shows them, (instances, n, 3): morphed, then skinned or moved."""
    node, attributes = asset.item("nodes", index), primitive["attributes"]
    points = asset.array(attributes["POSITION"], "VEC3").astype(np.float64)
    weights = node.get("weights", asset.item("meshes", node["mesh"]).get("weights", ()))
    for weight, target in zip(weights, primitive.get("targets", ()), strict=False):
        if weight and "POSITION" in target:
            points += np.float64(weight) * asset.array(target["POSITION"], "VEC3")
    if "skin" not in node or "JOINTS_0" not in attributes:
        instances = world[index] @ _instance_matrices(asset, node)
        check_limit(len(instances) * len(points), 3 * MAX_OBJECTS, "vertices")
        return _moved(points, instances[:, None])
    # The joints alone place a skin, and the node's own matrix does not count.
    matrices, blend = _joint_matrices(asset, asset.item("skins", node["skin"]), world), np.zeros((len(points), 4, 4))
    for name in (name for name in attributes if name.startswith("JOINTS_")):
        shares = asset.array(attributes[name.replace("JOINTS", "WEIGHTS")], "VEC4")
        blend += np.einsum("vk,vkij->vij", shares, matrices[asset.array(attributes[name], "VEC4")])
    return _moved(points, blend / blend[:, 3:, 3:])[None]  # The last entry is the sum of the rounded weights.


def _triangles(asset: Asset) -> Floats:
    world = _world_matrices(asset)
    triangles, total = [np.empty((0, 3, 3))], 0
    for index in world:
        node = asset.item("nodes", index)
        with errors_at(f"node {index}"):
            for primitive in asset.item("meshes", node["mesh"])["primitives"] if "mesh" in node else ():
                if len(faces := _faces(asset, primitive)):
                    vertices = _shown_vertices(asset, index, primitive, world)
                    total += len(vertices) * len(faces)
                    check_limit(total, MAX_OBJECTS, "triangles")
                    triangles.append(vertices[:, faces].reshape(-1, 3, 3))
    return np.concatenate(triangles)


def read_gltf(path: Path) -> Floats:
    try:
        return _triangles(Asset(path))
    except (LookupError, TypeError, AttributeError, OverflowError, RecursionError, OSError) as error:
        raise ValueError(f"is not a valid glTF file: {type(error).__name__}: {error}") from None
