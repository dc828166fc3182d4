"""A bad file gives one ValueError that names the file, the place and the cause."""

import base64
import copy
import json
import random
import re
import tracemalloc
import zlib

import pytest
from tiled_maps import H, json_map, objects, packed, prop, save, shaped_tile, tiles, tileset, tmx

from collisionlab.formats import MissingFiles
from collisionlab.formats.tiled import document, files, layers, list_layers, read_tiled, reader


def data(content, attributes='encoding="csv"', size='width="3" height="2"'):
    return tmx(tileset(), f'<layer name="a" {size}><data {attributes}>{content}</data></layer>')


def json_data(cells):
    return json.dumps(json_map({"type": "tilelayer", "name": "a", "data": cells}))


ZLIB = 'encoding="base64" compression="zlib"'
CUT = base64.b64encode(zlib.compress(bytes(24))[:-2]).decode()
BROKEN = {
    "is empty": "",
    "neither XML nor a JSON": "[1, 2]",
    "broken XML.*line 2, column": data("1,1,1,1,1,1")[:-20],
    "line 1, column .*broken JSON": json_data([1] * 6)[:-9],
    "line 1, column 50.*encoding=": b'<?xml version="1.0" encoding="UTF-8"?><map name="W\xe4nde"/>',
    "unknown encoding: klingon": '<?xml version="1.0" encoding="klingon"?><map/>',
    "holds a 'tileset', not a Tiled map": tileset(),
    "tilewidth is missing": "<map/>",
    "no tile layer and no object layer": tmx(),
    "orientation is 'round', not one of": tmx(objects(""), attributes='orientation="round"'),
    "staggeraxis is 'z'": tmx(objects(""), attributes='orientation="staggered" staggeraxis="z"'),
    "row 1, column 29999: 'x' is not": data("10," * 59_999 + "x", size='width="30000" height="2"'),
    "layer 'a': 3 x 2 cells need 6 values, but the data has 5": data("1,1,1,1,1"),
    "layer 'a': 3 x 2 cells need 6 values, but the data has 7": json_data([1] * 7),
    "need 6 values, but the data has 0": data(""),
    "need 24 bytes, but the data has 20": data(packed([1] * 5), 'encoding="base64"'),
    "need 24 bytes, but the data has more": data(packed([1] * 7, "zlib"), ZLIB),
    "layer 'a': row 1, column 1: 'x' is not a tile": data("1,1,1,1,x,1"),
    "row 0, column 1: '' is not a tile": data("1,,1,1,1,1"),
    "row 0, column 2: '1 1' is not a tile": data("1,1,1 1,1,1,1"),
    "row 1, column 2: '4294967296' is not a tile": data("1,1,1,1,1,4294967296"),
    **{
        f"row 1, column 0: '{json.dumps(bad)}' is not": json_data([1, 1, 1, bad, 1, 1]) for bad in (-1, 1.5, True, None)
    },
    "broken base64": data("AA$A", 'encoding="base64"'),
    "broken zlib data: Error": data("AAAA", ZLIB),
    "broken zlib data: it is cut short": data(CUT, ZLIB),
    "compression is 'lzma'": data("AAAA", 'encoding="base64" compression="lzma"'),
    "encoding is 'hex'": data("00", 'encoding="hex"'),
    "more than one <data>": data('1,1,1,1,1,1</data><data encoding="csv">0,0,0,0,0,0'),
    r"chunk at \(-4, 0\): 2 x 1 cells": data('<chunk x="-4" y="0" width="2" height="1">1</chunk>'),
    "two chunks lie at the same place": data('<chunk x="0" y="0" width="1" height="1">1</chunk>' * 2),
    "row 0, column 1: tile 1 is in no tileset": tmx(tiles([0, 1])),
    "tileset 'set': tile 0: has no size": tmx(tileset(size=(0, 0)), tiles([1])),
    "tileset 'set': objectalignment is 'middle'": tmx(tileset("", 'objectalignment="middle"'), tiles([1])),
    "tileset '.': is not a regular file": tmx('<tileset firstgid="1" source="."/>', tiles([1])),
    "template 'a.tx': template 'b.tx': template 'a.tx'.*cycle": tmx(objects('<object template="a.tx"/>')),
    "layer 'objects': object 4: x is '1,5', not a number": tmx(objects('<object id="4" x="1,5"/>')),
    "object at position 2: y is 'nan'": tmx(objects('<object/><object y="nan"/>')),
    "y is missing": tmx(objects('<object><polygon points="0,0 1"/></object>')),
    "unknown shape <star>": tmx(objects("<object><star/></object>")),
    "its type 'fog' is unknown": json.dumps(json_map({"type": "fog"})),
    "declares XML entities": '<!DOCTYPE map [<!ENTITY a "1,1,1">]>' + data("&a;,&a;"),
    "entities or defaults": '<!DOCTYPE map [<!ATTLIST object x CDATA "1">]>' + tmx(objects("<object/>")),
    "undefined entity &a;": '<!DOCTYPE map SYSTEM "map.dtd">' + data("1,1,1,1,1,1&a;"),
    "among groups is past the limit": tmx("<group>" * 70, "</group>" * 70),
    "XML nesting is past the limit": tmx("<group>" * 5000, "</group>" * 5000),
    "its nesting is past the limit": '{"layers":' + "[" * 200_000,
    "unpacked tile data is past the limit": data("AAAA", ZLIB, 'width="1000000" height="1000000"'),
}


@pytest.mark.parametrize("message", BROKEN)
def test_a_broken_file_is_refused_with_file_place_and_cause(tmp_path, message):
    save(tmp_path, '<template><object template="b.tx"/></template>', "a.tx")
    save(tmp_path, '<template><object template="a.tx"/></template>', "b.tx")
    path = save(tmp_path, BROKEN[message])
    with pytest.raises(ValueError, match=f"^{re.escape(str(path))}: .*{message}"):
        read_tiled(path)


FAULTS = {
    "missing tileset": '<tileset firstgid="5" source="gone.tsx"/>' + tiles([5], "art"),
    "broken tileset": '<tileset firstgid="5" source="broken.xml"/>' + tiles([5], "art"),
    "broken embedded tileset": tileset("", 'fillmode="?"', first=5) + tiles([5], "art"),
    "broken tile": tiles([2], "art"),
    "missing template": objects('<object template="gone.tx"/>', "art"),
    "broken template": objects('<object template="broken.xml"/>', "art"),
    "unknown shape": objects("<object><star/></object>", "art"),
    "short data": '<layer name="art"><data encoding="csv">1</data></layer>',
    "data twice": tiles([1], "art", inside='<data encoding="csv">1</data>'),
    "too many cells": '<layer name="art" width="99999" height="99999"><data encoding="csv">1</data></layer>',
    "group's offset": f'<group name="art" offsetx="far">{tiles([1])}</group>',
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_stops_only_the_layers_that_need_it(tmp_path, fault):
    save(tmp_path, "<tileset", "broken.xml")
    sheet = tileset(shaped_tile('<object x="?"/>', 'id="1"'))
    path = save(tmp_path, tmx(sheet, FAULTS[fault], tiles([0, 1], "collision")))
    assert list_layers(path)[1] == ("collision", "tiles", 1, True)
    assert read_tiled(path).boxes.tolist() == [[10, 0, 20, 10]]
    with pytest.raises(ValueError, match=r"layer 'art|gone\.t"):
        read_tiled(path, "art")


def test_one_error_names_every_missing_file_that_is_needed(tmp_path):
    save(tmp_path, '<template><tileset firstgid="1" source="c.tsx"/><object gid="1"/></template>', "kit/here.tx")
    sets = "".join(f'<tileset firstgid="{k + 1}" source="{name}.tsx"/>' for k, name in enumerate(["a", "b", "unused"]))
    items = "".join(f'<object template="kit/{name}.tx"/>' for name in ("d", "here", "e", "d"))
    path = save(tmp_path, tmx(sets, tiles([1, 2, 1]), objects(items)))
    assert [layer.n_objects for layer in list_layers(path)] == [3, 4]
    with pytest.raises(MissingFiles, match=f"^{re.escape(str(path))}: needs more files") as caught:
        read_tiled(path, ["tiles", "objects"])
    missing = [tmp_path / name for name in ("a.tsx", "b.tsx", "kit/c.tsx", "kit/d.tx", "kit/e.tx")]
    assert sorted(caught.value.paths) == missing
    assert all(each.name in str(caught.value) for each in missing)


@pytest.mark.parametrize("compression", ["zlib", "gzip", "zstd"])
def test_data_is_never_unpacked_past_the_layers_size(tmp_path, compression):
    content = data(packed([0] * 1_000_000, compression), f'encoding="base64" compression="{compression}"')
    path = save(tmp_path, content)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="the data has more"):
            read_tiled(path)
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("module", "limit", "value", "what"),
    [
        (reader, "MAX_OBJECTS", 4, "5 tiles and objects"),
        (files, "MAX_POINTS", 10, "12 outline points"),
        (layers, "MAX_MAP_OBJECTS", 4, "5 objects"),
        (document, "MAX_NODES", 6, "7 XML tags"),
        (files, "MAX_FILE_BYTES", 1000, "bytes"),
    ],
)
def test_limits_hold_for_the_whole_map(tmp_path, monkeypatch, module, limit, value, what):
    save(tmp_path, f'<template><object><polygon points="0,0 1,0 0,1"/></object>{" " * 800}</template>', "a.tx")
    path = save(tmp_path, tmx(objects('<object template="a.tx"/>' * 5)))
    assert len(read_tiled(path)) == 5
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(ValueError, match=f"{what} is past the limit"):
        read_tiled(path)


ODD_VALUES = ["", "x", "-1", "0", "0.5", "1e400", "nan", "1e15", "1e-320", "4294967295", "9" * 30, "..", "a.tx"]
ODD_NODES = [None, True, False, [], {}, [[]], [{}], {"a": 1}, -1, 0, 0.5, 10**400, 1e15, "\0", *ODD_VALUES]
TRIANGLE = [{"x": 0, "y": 0}, {"x": 4, "y": 0}, {"x": 0, "y": 3}]
SOUND_XML = tmx(
    tileset(
        '<tileoffset x="1" y="2"/>' + shaped_tile('<object x="1" width="3" height="2"><ellipse/></object>'),
        'tilecount="9" objectalignment="top" fillmode="preserve-aspect-fit"',
    ),
    '<group name="solid" offsetx="2">',
    tiles([1, 0, 2 | H], inside=prop("collides", "true")),
    f'<layer><data {ZLIB}><chunk x="-2" y="0" width="2" height="1">{packed([1, 2], "zlib")}</chunk>',
    "</data></layer>",
    '<layer width="1" height="1"><data><tile gid="3"/></data></layer>',
    objects(
        '<object id="1" gid="1" x="3" y="4" width="5" height="6" rotation="30"/>'
        '<object template="a.tx" x="1"/>'
        '<object><polygon points="0,0 4,0 0,3"/></object><object width="2" height="5"><capsule/></object>'
    ),
    "</group>",
)
SOUND_JSON = json_map(
    {"type": "tilelayer", "name": "solid", "width": 2, "height": 1, "data": [1, 1 | H], "offsety": 1},
    {
        "type": "group",
        "properties": [{"name": "collides", "value": True}],
        "layers": [
            {"type": "tilelayer", "encoding": "base64", "compression": "gzip", "data": packed([1] * 6, "gzip")},
            {"type": "tilelayer", "chunks": [{"x": 0, "y": -1, "width": 1, "height": 1, "data": [1]}]},
            {"type": "objectgroup", "objects": [{"id": 1, "gid": 1, "width": 3, "rotation": 9, "type": "a"}]},
            {"type": "objectgroup", "objects": [{"template": "a.tx", "x": 1}, {"polyline": TRIANGLE}]},
        ],
    },
)
SOUND_JSON["tilesets"][0] |= {
    "tileoffset": {"x": 1},
    "tiles": [{"id": 0, "image": "a", "imagewidth": 4, "objectgroup": {"objects": [{"polygon": TRIANGLE}]}}],
}


def mutate_text(rng, text):
    pattern = rng.choice([r'(?<==")[^"]*', r' \w+="[^"]*"', r"<[^>]*/>", r"\w+", r"."])
    found = [match.span() for match in re.finditer(pattern, text)] or [(0, 0)]
    (start, end), other = rng.choice(found), slice(*rng.choice(found))
    return text[:start] + rng.choice([rng.choice(ODD_VALUES), text[other], ""]) + text[end:]


def slots(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from slots(node[key])


def mutate_json(rng):
    root = copy.deepcopy(SOUND_JSON)
    for _ in range(rng.randint(1, 2)):
        node, key = rng.choice(list(slots(root)))
        if rng.random() < 0.2:
            del node[key]
        else:
            node[key] = copy.deepcopy(rng.choice(ODD_NODES))
    return json.dumps(root)


MUTATIONS = {
    "tmx": lambda rng: mutate_text(rng, SOUND_XML),
    "tmx twice": lambda rng: mutate_text(rng, mutate_text(rng, SOUND_XML)),
    "isometric": lambda rng: mutate_text(rng, SOUND_XML.replace("orthogonal", "isometric")),
    "hexagonal": lambda rng: mutate_text(rng, SOUND_XML.replace('orthogonal"', 'hexagonal" hexsidelength="4"')),
    "json text": lambda rng: mutate_text(rng, json.dumps(SOUND_JSON)),
    "json values": mutate_json,
}
ROUNDS = 60


@pytest.mark.filterwarnings("ignore:.*text object", "error::RuntimeWarning")
@pytest.mark.parametrize("kind", MUTATIONS)
def test_a_mutated_file_gives_a_scene_or_a_value_error(tmp_path, kind):
    save(tmp_path, f'<template>{tileset()}<object gid="2" width="4" height="4"/></template>', "a.tx")
    rng, scenes = random.Random(0), 0
    for _ in range(ROUNDS):
        path = save(tmp_path, MUTATIONS[kind](rng))
        try:
            scene = read_tiled(path)
        except ValueError as error:
            assert str(error).startswith(f"{path}: ")
            continue
        scenes += 1
        assert len(scene) == sum(layer.n_objects for layer in list_layers(path) if layer.default)
        assert [shape.box.tolist() for shape in scene.shapes] == scene.boxes.tolist()
    assert 0 < scenes < ROUNDS
