"""glTF 2.0: the triangles of the default scene, as it stands before any animation.

See the glTF 2.0 Specification (Khronos), "Nodes and Hierarchy", "Accessors" and "Geometry".
"""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from ...arguments import errors_at
from ...columns.geometry import rotation_matrices
from ...floats import Floats
from ...limits import MAX_OBJECTS, check_limit
from .gltf_data import Asset

_TRIANGLES, _STRIP, _FAN = 4, 5, 6  # Lower modes are points and lines.
_TRANSFORM = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3"}
_BIND_POSE_TOLERANCE = 1e-6  # the rounding of single precision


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


def _instancing(node: Any) -> dict[str, int]:
    return node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {}).get("attributes", {})


def _instance_count(asset: Asset, node: Any) -> int:
    return max((asset.item("accessors", index)["count"] for index in _instancing(node).values()), default=1)


def _instance_matrices(asset: Asset, node: Any) -> Floats:
    attributes = {name.lower(): index for name, index in _instancing(node).items()}
    parts = {name: asset.array(attributes[name], kind) for name, kind in _TRANSFORM.items() if name in attributes}
    return _matrices(**parts, count=_instance_count(asset, node))


def _triangle_count(asset: Asset, primitive: Any) -> int:
    mode = primitive.get("mode", _TRIANGLES)
    if mode not in (_TRIANGLES, _STRIP, _FAN) or "POSITION" not in primitive["attributes"]:
        return 0
    corners = asset.item("accessors", primitive.get("indices", primitive["attributes"]["POSITION"]))["count"]
    if mode == _TRIANGLES and corners % 3:
        raise ValueError(f"{corners:,} corners make no whole number of triangles")
    return max(corners // 3 if mode == _TRIANGLES else corners - 2, 0)


def _faces(asset: Asset, primitive: Any) -> Any:
    position = primitive["attributes"]["POSITION"]
    for index in (position, primitive.get("indices", position)):
        if not asset.item("accessors", index).keys() & {"bufferView", "sparse"}:
            source = ", ".join(primitive.get("extensions", ())) or "an extension"
            raise ValueError(f"accessor {index} has no bufferView; its data is left to {source}, which is not read")
    vertices = len(asset.array(position, "VEC3"))
    corners = asset.array(primitive["indices"], "SCALAR")[:, 0] if "indices" in primitive else np.arange(vertices)
    for corner in corners[(corners < 0) | (corners >= vertices)][:1]:
        raise ValueError(f"{corner} is not one of the {vertices:,} vertices")
    if primitive.get("mode", _TRIANGLES) == _TRIANGLES:
        return corners.reshape(-1, 3)
    faces = np.column_stack([corners[:-2], corners[1:-1], corners[2:]])
    if primitive["mode"] == _FAN:
        faces[:, 0] = corners[0]
    else:
        faces[1::2] = faces[1::2, ::-1]  # Every other triangle of a strip would face backwards.
    return faces


def _moved(points: Floats, matrices: Floats) -> Floats:
    """Points (..., 3) under matrices (..., 4, 4). Unlike a matrix product, it rounds alike on every machine."""
    moved = points[..., 0, None] * matrices[..., :3, 0]
    for axis in (1, 2):
        moved += points[..., axis, None] * matrices[..., :3, axis]
    moved += matrices[..., :3, 3]
    return moved


def _joint_matrices(asset: Asset, skin: Any, world: dict[int, Floats]) -> Floats:
    if not world.keys() >= set(skin["joints"]):
        raise ValueError("its skin has joints outside the scene")
    matrices = np.array([world[joint] for joint in skin["joints"]])
    if "inverseBindMatrices" not in skin:
        return matrices
    return matrices @ asset.array(skin["inverseBindMatrices"], "MAT4")[: len(matrices)].reshape(-1, 4, 4).mT


def _placed(asset: Asset, index: int, primitive: Any, world: dict[int, Floats]) -> Floats:
    """A primitive's triangles as node `index` shows them: morphed, then skinned or moved."""
    node, attributes, faces = asset.item("nodes", index), primitive["attributes"], _faces(asset, primitive)
    points = asset.array(attributes["POSITION"], "VEC3")[faces].astype(np.float64)
    weights = node.get("weights", asset.item("meshes", node["mesh"]).get("weights", ()))
    for weight, target in zip(weights, primitive.get("targets", ()), strict=False):
        if weight and "POSITION" in target:
            points += np.float64(weight) * asset.array(target["POSITION"], "VEC3")[faces]
    if "skin" in node and "JOINTS_0" in attributes:
        matrices = _joint_matrices(asset, asset.item("skins", node["skin"]), world)
        if not np.allclose(matrices, world[index], rtol=_BIND_POSE_TOLERANCE, atol=_BIND_POSE_TOLERANCE):
            skinned = np.zeros_like(points)  # The joints alone place it, and the node's own matrix does not count.
            for name in (name for name in attributes if name.startswith("JOINTS_")):
                joints = asset.array(attributes[name], "VEC4")[faces]
                shares = asset.array(attributes[name.replace("JOINTS", "WEIGHTS")], "VEC4")[faces]
                for k in range(4):
                    skinned += shares[..., k, None] * _moved(points, matrices[joints[..., k]])
            return skinned
    if _instancing(node):
        return _moved(points, (world[index] @ _instance_matrices(asset, node))[:, None, None]).reshape(-1, 3, 3)
    return _moved(points, world[index])


def _triangles(asset: Asset, path: Path) -> Floats:
    world = _world_matrices(asset)
    with_mesh = {index: node for index, node in enumerate(asset.document.get("nodes", ())) if "mesh" in node}
    parts, bare, total = [], [], 0
    for index in (index for index in world if index in with_mesh):
        with errors_at(f"node {index}"):
            mesh = asset.item("meshes", with_mesh[index]["mesh"])
            for primitive in mesh["primitives"]:
                if count := _triangle_count(asset, primitive) * _instance_count(asset, with_mesh[index]):
                    parts.append((index, primitive))
                    total += count
                else:
                    bare.append(mesh.get("name", f"node {index}"))
        check_limit(total, MAX_OBJECTS, "triangles")
    triangles = [np.empty((0, 3, 3))]
    for index, primitive in parts:
        with errors_at(f"node {index}"):
            triangles.append(_placed(asset, index, primitive, world))
    if bare:
        warnings.warn(f"{path}: left out {len(bare):,} parts without triangles, such as {bare[0]!r}", stacklevel=2)
    if outside := with_mesh.keys() - world.keys():
        warnings.warn(f"{path}: left out {len(outside):,} meshes that are not in the default scene", stacklevel=2)
    return np.concatenate(triangles)


def read_gltf(path: Path) -> Floats:
    try:
        return _triangles(Asset(path), path)
    except (LookupError, TypeError, AttributeError, OverflowError, RecursionError, OSError) as error:
        raise ValueError(f"is not a valid glTF file: {type(error).__name__}: {error}") from None
