"""What holds for every format: dispatch, limits, damaged files and the shipped samples."""

import base64
import io
import os
import random
import re
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples.files import write_samples
from scene_checks import everything, load, refusal

from collisionlab import limits
from collisionlab.boxes import as_boxes
from collisionlab.formats import geojson, load_scene, mesh
from collisionlab.formats.tables import arrays, text
from collisionlab.paths import data_path

NAMES = ["crates.csv", "recording.csv", "clusters_3d.npy", "parcels.geojson", "room.tmj", "brick_level.tmx"]
NAMES += ["terrain.obj"]


PACKED = rb'(?<=[\s>"])eN[A-Za-z0-9+/=]{16,}'


def unpacked(match):
    return zlib.decompress(base64.b64decode(match[0]))


def test_the_shipped_files_are_what_the_command_makes(tmp_path):
    assert {path.name for path in write_samples(tmp_path)} >= set(NAMES)
    for path in tmp_path.iterdir():
        if path.suffix in (".tmx", ".tmj"):  # builds of zlib pack the same tiles into different bytes
            made, shipped = (re.sub(PACKED, unpacked, file.read_bytes()) for file in (path, data_path(path.name)))
            assert made == shipped, path.name
        else:
            assert path.read_bytes() == data_path(path.name).read_bytes(), path.name


@pytest.mark.parametrize("name", NAMES)
def test_content_tells_the_format_when_the_name_does_not(tmp_path, name):
    scene = load(tmp_path, data_path(name).read_bytes(), "upload ü.dat")
    assert len(scene) and scene.digest() == load_scene(str(data_path(name))).digest()


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "a.npy", "is empty"),
        (b"PK\x03\x04...", "a.xlsx", "is an archive, a workbook"),
        (b"\x89PNG\0\0\0\x0d" + b"\xff" * 40, "a.png", "is not text"),
        (b"\x7fELF\x02\x01\x01\0\0\0\n\x03", "a.docx", "is not text"),
        (b"\x01\x02\x03\x04\x05\x06", "a.dat", "has no header that names the coordinates; name every"),
        ('{"type":\n "Point"', "a.json", "line 2, column 9: broken JSON"),
        (
            '{"__header__": {}}',
            "world.ldtk",
            "is an LDtk project or level, which is not read; turn on LDtk's Tiled (TMX) export",
        ),
        ('{"layerInstances": []}', "level.ldtkl", "is an LDtk"),
        ('{"jsonVersion": "1.5.3", "levels": []}', "world.json", "is an LDtk"),
        ('{"__header__": {"app": "LDtk"}}', "download", "is an LDtk"),
        ('{"neighbourLevels": [], "layers": []}', "data.json", "is an LDtk"),
        ('{"type": "Topology"}', "a.json", "is neither GeoJSON nor a Tiled map"),
        ("[[0, 0, 1, 1]]", "a.json", "is neither GeoJSON nor a Tiled map"),
    ],
)
def test_what_is_no_scene_is_refused(tmp_path, content, name, message):
    assert refusal(tmp_path, content, name).startswith(message)


def test_what_is_no_file_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"gone\.csv: no such file"):
        load_scene(tmp_path / "gone.csv")
    with pytest.raises(ValueError, match="not a regular file"):
        load_scene(tmp_path)
    with pytest.raises(TypeError, match="use Scene"):
        load_scene(np.zeros((1, 4)))


@pytest.mark.parametrize("arguments", [{"layers": ["a"]}, {"columns": {"a": "x"}}])
def test_an_argument_that_does_not_apply_is_not_ignored(arguments):
    with pytest.raises(ValueError, match=next(iter(arguments))):
        load_scene(data_path("parcels.geojson"), **arguments)


@pytest.mark.skipif(os.name == "nt", reason="needs sparse files")
def test_a_huge_file_is_refused_by_its_size(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(ValueError, match="bytes is past the limit of 1,073,741,824"):
        load_scene(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("module", "name"),
    [(text, "crates.csv"), (arrays, "clusters_3d.npy"), (geojson, "parcels.geojson"), (mesh, "terrain.obj")],
)
def test_each_reader_limits_the_number_of_objects(monkeypatch, module, name):
    count = len(load_scene(data_path(name)))
    monkeypatch.setattr(module, "MAX_OBJECTS", count)
    assert len(load_scene(data_path(name))) == count
    monkeypatch.setattr(module, "MAX_OBJECTS", count - 1)
    with pytest.raises(ValueError, match=f"past the limit of {count - 1}"):
        load_scene(data_path(name))


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def test_a_code_point_beyond_unicode_in_an_array_is_refused(tmp_path):
    content = npy(np.array([(1, 2, "a")], [("x", "f4"), ("w", "i2"), ("type", "<U1")]))
    assert "code point" in refusal(tmp_path, content[:-1] + b"\x7f", "a.npy")


ORIGINALS = {
    "saved.csv": (Path(__file__).parents[1] / "stored" / "scene_format_1.csv").read_bytes(),
    "european.csv": b"Title\r\ntime;name;left;top;w;h;r;static\r\n"
    b"0;a;1,5;2;3;4;;yes\r\n0;b;1;2;3;4;0;no\r\n1;a;2;2;3;4;;no\r\n",
    "utf16.tsv": "x\ty\tz\tr\tcategory\n1\t2\t3\t4\t1\n5\t6\t7\t8\t2\n".encode("utf-16"),
    "frames.npy": npy(np.arange(16.0).reshape(2, 2, 4)),
    "named.npy": npy(np.array([(1, 2, "a")], [("x", "f4"), ("w", "i2"), ("type", "U2")])),
    "parcels.geojson": b'{"type":"FeatureCollection","features":['
    + b"".join(data_path("parcels.geojson").read_bytes().splitlines()[-8:]),
}
ORIGINALS["quad.obj"] = b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 1\ng a\nf 1/1 2/1 3/1 4/1\nf -1 -2 -3\n"
ORIGINALS["quad.off"] = b"OFF\n4 2 0\n0 0 0\n1 0 0\n1 1 0\n0 1 1\n4 0 1 2 3\n3 0 1 3\n"
SCRAPS = [
    *b'" , ; . - # 0 9 e [ ] { } [] {} null true nan 1e999 99999999999999999999 x frame \xff'.split(),
    b"\n",
    b"\0",
    b" ",
    b"",
]


def damaged(content, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(content) + 1)
        stop = start + rng.choice([0, 1, 1, 1, 2, 4, 20, 10_000])
        other = rng.randrange(len(content) + 1)
        scrap = rng.choice([rng.choice(SCRAPS), rng.choice(SCRAPS), rng.randbytes(1), content[other : other + 12]])
        content = content[:start] + scrap + content[stop:]
    return content


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ORIGINALS)
def test_a_damaged_file_gives_a_sound_scene_or_a_value_error(tmp_path, name):
    rng, rounds, loaded = random.Random(name), 80, 0
    assert everything(load(tmp_path, ORIGINALS[name], name))
    for _ in range(rounds):
        try:
            scene = load(tmp_path, damaged(ORIGINALS[name], rng), name)
        except ValueError as error:
            assert type(error) is ValueError and str(error).startswith(f"{tmp_path / name}: ")
            continue
        loaded += 1
        as_boxes(scene.frame(scene.n_frames - 1).boxes)
        assert scene.dim == 1 or [shape.dim for shape in scene.shapes] == [scene.dim] * len(scene)
    assert 0 < loaded < rounds


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("tiles.tsx", '<tileset name="a" x="1" y="2"/>', "holds a 'tileset', not a Tiled map"),
    ],
)
def test_a_refusal_says_what_the_file_is(tmp_path, name, content, words):
    assert words in refusal(tmp_path, content, name)


def test_a_layer_number_and_a_table_without_names_are_explained():
    with pytest.raises(TypeError, match="layers takes a name"):
        load_scene(data_path("room.tmj"), 0)
    with pytest.raises(ValueError, match="none of the columns 0, 1, 2, 3 names a coordinate"):
        load_scene(pd.DataFrame(np.zeros((2, 4))))
