"""Each file is built here, and the expected corners are worked out by hand from the specification."""

import base64
import copy
import json
import random
import struct
from pathlib import Path

import numpy as np
import pytest
from scene_checks import load, refusal

from collisionlab.formats import MissingFiles, load_scene

FILES = Path(__file__).parent / "meshes"
TRIANGLE = np.array([(0, 0, 0), (1, 0, 0), (0, 2, 0)])
QUARTER_TURN = [0, 0, 0.5**0.5, 0.5**0.5]  # about z
COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}


class Model:
    """One triangle on one node, for a test to add to."""

    def __init__(self, folder, kind):
        self.folder, self.kind, self.data = folder, kind, b""
        self.document = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": []}
        self.primitive = {"attributes": {"POSITION": self.add(TRIANGLE)}}
        self.mesh, self.node = {"primitives": [self.primitive]}, {"mesh": 0}
        self.document |= {"meshes": [self.mesh], "nodes": [self.node], "scenes": [{"nodes": [0]}]}

    def add(self, rows, dtype="f4", **more):
        """An accessor whose elements lie apart, behind an offset."""
        rows = np.array(rows, "<" + dtype).reshape(len(rows), -1)
        content = b"junk" + b"".join(row.tobytes().ljust(68, b"\x7f") for row in rows)
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(content), "byteStride": 68}
        self.data += content
        self.document["bufferViews"].append(view)
        index, kind = len(self.document["accessors"]), {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[rows.shape[1]]
        accessor = {"bufferView": index, "byteOffset": 4, "componentType": COMPONENTS[dtype], "type": kind}
        self.document["accessors"].append(accessor | {"count": len(rows)} | more)
        return index

    def file(self):
        buffer = {"byteLength": len(self.data)}
        if self.kind == "gltf":
            buffer["uri"] = "data:application/gltf-buffer;base64," + base64.b64encode(self.data).decode()
        text = json.dumps({"buffers": [buffer]} | self.document).encode()
        if self.kind == "gltf":
            return self.folder, text, "a.gltf"
        text += b" " * (-len(text) % 4)
        chunks = (
            struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.data), b"BIN") + self.data
        )
        return self.folder, struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks, "a.glb"

    def gives(self, *expected):
        np.testing.assert_allclose(triangles(load(*self.file())), np.array(expected, dtype=float), atol=1e-6)


@pytest.fixture(params=["gltf", "glb"])
def model(tmp_path, request):
    return Model(tmp_path, request.param)


def triangles(scene):
    return np.array([shape.vertices for shape in scene.shapes])


def test_quantized_and_sparse_positions_fans_and_strips():
    assert triangles(load_scene(FILES / "quantized.gltf")).tolist() == [[[0, 0, 0], [1, 0, 0], [0, 1, 0]]]
    assert triangles(load_scene(FILES / "sparse.gltf")).tolist() == [[[0, 0, 0], [1, 0, 0], [9, 9, 9]]]
    square = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
    expected = square[[[0, 1, 2], [0, 2, 3], [0, 1, 2], [3, 2, 1]]]
    assert np.array_equal(triangles(load_scene(FILES / "fan_and_strip.gltf")), expected)


def test_compression_is_refused_by_name_even_if_it_is_not_listed_as_required(tmp_path):
    document = json.loads((FILES / "draco_cube.gltf").read_text())
    assert "KHR_draco_mesh_compression" in refusal(tmp_path, json.dumps(document), "a.gltf")
    del document["extensionsRequired"]
    assert "KHR_draco_mesh_compression" in refusal(tmp_path, json.dumps(document), "a.gltf")


def test_only_required_extensions_that_could_change_geometry_are_refused(model):
    model.document["extensionsUsed"] = ["KHR_draco_mesh_compression"]
    model.document["extensionsRequired"] = ["KHR_materials_unlit", "KHR_texture_basisu", "KHR_lights_punctual"]
    model.gives(TRIANGLE)
    model.document["extensionsRequired"] += ["EXT_meshopt_compression", "ACME_bend"]
    assert refusal(*model.file()).startswith("needs ACME_bend, EXT_meshopt_compression,")


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2"])
def test_integer_positions(model, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    rows = [(low, 0, 0), (high, 0, 0), (0, high, 0)]
    model.primitive["attributes"]["POSITION"] = model.add(rows, dtype)
    model.gives(rows)
    model.primitive["attributes"]["POSITION"] = model.add(rows, dtype, normalized=True)
    model.gives([(-1 if low else 0, 0, 0), (1, 0, 0), (0, 1, 0)])


def test_integers_may_be_written_with_a_point(model):
    model.document = json.loads(json.dumps(model.document), parse_int=float)
    model.gives(TRIANGLE)


def test_indices(model):
    model.primitive["indices"] = model.add([2, 1, 0], "u1")
    model.gives(TRIANGLE[::-1])
    model.primitive["indices"] = model.add([0, 1, 3], "u4")
    assert refusal(*model.file()) == "node 0: 3 is not one of the 3 vertices"
    model.primitive["indices"] = model.add([0, 1, 2], "u2", count=300)
    assert "do not fit its buffer" in refusal(*model.file())


def test_nodes_of_one_name_share_a_mesh_under_a_camera(model):
    model.document["cameras"] = [{"type": "perspective", "perspective": {"yfov": 1, "znear": 1, "aspectRatio": 1}}]
    model.node |= {"name": "world", "camera": 0, "translation": [10, 0, 0], "children": [1, 2]}
    model.document["nodes"] += [
        {"name": "world", "mesh": 0, "translation": [0, 0, 1], "rotation": QUARTER_TURN, "scale": [3, 1, 1]},
        {"name": "world", "mesh": 0, "matrix": [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 7, 1]},
    ]
    model.gives(
        [(10, 0, 0), (11, 0, 0), (10, 2, 0)], [(10, 0, 1), (10, 3, 1), (8, 0, 1)], [(10, 0, 7), (11, 0, 7), (12, 2, 7)]
    )
    model.document["nodes"][2]["children"] = [0]
    assert "several parents" in refusal(*model.file())


def test_a_scale_close_to_one_is_kept_and_a_quarter_turn_is_exact(model):
    model.node |= {"scale": [1.000004] * 3, "rotation": [0, 0, 0.70710677, 0.70710677]}
    assert load(*model.file()).boxes.tolist() == [[-2.000008, 0, 0, 0, 1.000004, 0]]


def test_a_long_chain_of_nodes(model):
    model.document["nodes"] += [{"children": [k], "translation": [1, 1, 1]} for k in range(2000)]
    model.document["scenes"] = [{"nodes": [2000]}]
    model.gives(TRIANGLE + 2000)


def test_the_default_scene_is_read_or_else_every_node(model):
    model.document["nodes"].append({"mesh": 0, "translation": [5, 5, 5]})
    model.document |= {"scenes": [{"nodes": [0]}, {"nodes": [1]}], "scene": 1}
    model.gives(TRIANGLE + 5)
    del model.document["scenes"], model.document["scene"]
    model.gives(TRIANGLE, TRIANGLE + 5)


@pytest.mark.parametrize(
    ("mode", "ends"),
    [
        (0, [(0, 0), (1, 1), (2, 2), (1, 1)]),
        (1, [(0, 1), (2, 1)]),
        (2, [(0, 1), (1, 2), (2, 1), (1, 0)]),
        (3, [(0, 1), (1, 2), (2, 1)]),
    ],
)
def test_points_and_segments_are_triangles_that_repeat_a_corner(model, mode, ends):
    model.primitive |= {"mode": mode, "indices": model.add([0, 1, 2, 1], "u1")}
    model.gives(*(TRIANGLE[[first, last, last]] for first, last in ends))


def test_instances_are_placed_before_their_node(model):
    attributes = {
        "TRANSLATION": model.add([(0, 0, 0), (5, 0, 0)]),
        "ROTATION": model.add([(0, 0, 0, 127), (0, 0, 90, 90)], "i1", normalized=True),
        "SCALE": model.add([(1, 1, 1), (3, 1, 1)]),
    }
    model.node |= {"scale": [2, 1, 1], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}}
    model.gives([(0, 0, 0), (2, 0, 0), (0, 2, 0)], [(10, 0, 0), (10, 3, 0), (6, 0, 0)])
    model.document["accessors"][-1]["count"] = 20_000_001
    assert refusal(*model.file()) == "node 0: 20,000,001 instances is past the limit of 20,000,000"


def test_morph_targets_take_the_nodes_weights_or_else_the_meshes(model):
    indices, values = model.add([1], "u1"), model.add([(0, 0, 8)])
    sparse = {
        "count": 1,
        "indices": model.document["accessors"][indices],
        "values": model.document["accessors"][values],
    }
    lift = model.add(TRIANGLE, sparse=sparse)
    del model.document["accessors"][lift]["bufferView"]
    model.primitive["targets"] = [{"POSITION": lift}, {"POSITION": 0}]
    model.gives(TRIANGLE)
    model.mesh["weights"] = [0.5, 0]
    model.gives([(0, 0, 0), (1, 0, 4), (0, 2, 0)])
    model.node["weights"] = [0, 1]
    model.gives(2 * TRIANGLE)
    model.node["weights"], model.document["accessors"][lift]["count"] = [1, 0], 10**9
    assert "unpacked bytes is past the limit" in refusal(*model.file())


def skin(model):
    unbind = np.eye(4)
    unbind[3, 0] = -1  # stored by columns
    model.document["skins"] = [{"joints": [1, 2], "inverseBindMatrices": model.add([np.eye(4), unbind])}]
    model.document["nodes"] += [{"children": [2]}, {"translation": [1, 0, 0]}]
    model.document["scenes"][0]["nodes"] += [1]
    model.node["skin"] = 0
    model.primitive["attributes"] |= {
        "JOINTS_0": model.add([(0, 0, 0, 0), (1, 0, 0, 0), (0, 0, 0, 0)], "u1"),
        "WEIGHTS_0": model.add([(1, 0, 0, 0), (1, 0, 0, 0), (0, 0, 0, 0.8)]),
        "JOINTS_1": model.add([(1, 0, 0, 0)] * 3, "u2"),
        "WEIGHTS_1": model.add([(0, 0, 0, 0), (0, 0, 0, 0), (51, 0, 0, 0)], "u1", normalized=True),
    }


def test_a_skin_follows_its_joints_and_not_its_node(model):
    skin(model)
    assert np.array_equal(triangles(load(*model.file())), [TRIANGLE])
    model.node["translation"] = [100, 0, 0]
    model.document["nodes"][2]["translation"] = [1, 0, 5]
    model.gives([(0, 0, 0), (1, 0, 5), (0, 2, 1)])


@pytest.mark.parametrize(("uri", "name"), [("my%20model.bin", "my model.bin"), ("%C3%A9", "é"), ("a%20b", "a%20b")])
def test_a_buffers_name_may_be_escaped(model, uri, name):
    (model.folder / name).write_bytes(model.data)
    model.document["buffers"] = [{"uri": uri, "byteLength": len(model.data)}]
    model.gives(TRIANGLE)


def test_all_missing_buffers_are_named_at_once(model):
    model.document["buffers"] = [{"uri": "scene.bin"}, {"uri": "parts/my%20model.bin"}]
    model.document["images"] = [{"uri": "not_needed.png"}]
    with pytest.raises(MissingFiles, match=r"scene\.bin.*my model\.bin") as caught:
        load(*model.file())
    assert caught.value.paths == (model.folder / "scene.bin", model.folder / "parts" / "my model.bin")


def test_a_buffer_outside_the_folder_is_not_read(model):
    (model.folder / "a.bin").write_bytes(model.data)
    model.folder /= "inner"
    model.folder.mkdir()
    model.document["buffers"] = [{"uri": "../a.bin"}]
    assert "outside its folder" in refusal(*model.file())


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.filterwarnings("ignore")
def test_a_damaged_document_gives_a_sound_scene_or_a_value_error(model):
    skin(model)
    model.node |= {"rotation": QUARTER_TURN, "scale": [1, 2, 3]}
    whole, rng, loaded = model.document, random.Random(model.kind), 0
    for _ in range(60):
        model.document = copy.deepcopy(whole)
        owner, key = rng.choice(list(places(model.document)))
        owner[key] = rng.choice([None, -1, 0, 1, 2.5, 10**30, "x", [], {}, [0], float("nan")])
        try:
            scene = load(*model.file())
        except ValueError as error:
            assert str(error).startswith(str(model.folder))
        else:
            assert np.isfinite(scene.boxes).all()
            loaded += 1
    assert 0 < loaded < 60
