"""Encodings, the choice of layers, and what a scene knows about its objects."""

import json
import sys

import pytest
from tiled_maps import H, json_map, objects, packed, prop, save, tiles, tileset, tmx

from collisionlab import Activity, load_scene
from collisionlab.formats.tiled import list_layers, read_tiled
from collisionlab.scenes.merge import merge_tiles

GIDS = [1, 0, 2 | H, H, 3, 0]  # flags on an empty cell leave it empty
BOXES = [[0, 0, 10, 10], [20, 0, 30, 10], [10, 10, 20, 20]]
BOX = '<object width="1" height="1"/>'


def encoded(form):
    """The attributes and the content of <data>, and the same for JSON."""
    if form == "xml":
        return "", "".join(f'<tile gid="{gid}"/>' if gid else "<tile/>" for gid in GIDS), {"data": GIDS}
    if form == "csv":
        return 'encoding="csv"', "\n{},{},{},\n{},{},{}\n".format(*GIDS), {"encoding": "csv", "data": GIDS}
    data, fields = packed(GIDS, form), {"encoding": "base64", "compression": form}
    return f'encoding="base64" compression="{form}"', f"\n   {data}\n  ", fields | {"data": data}


@pytest.mark.parametrize("form", ["xml", "csv", "", "zlib", "gzip", "zstd"])
def test_every_encoding_gives_the_same_tiles_also_in_chunks(tmp_path, form):
    attributes, data, fields = encoded(form)
    layer = {"type": "tilelayer", "name": "a", "width": 3, "height": 2} | fields
    finite = tmx(tileset(), f'<layer name="a" width="3" height="2"><data {attributes}>{data}</data></layer>')
    for content in (finite, json.dumps(json_map(layer))):
        assert read_tiled(save(tmp_path, content)).boxes.tolist() == BOXES

    corners = [(-3, -2), (0, 0)]
    chunks = "".join(f'<chunk x="{x}" y="{y}" width="3" height="2">{data}</chunk>' for x, y in corners)
    infinite = tmx(tileset(), f'<layer name="a"><data {attributes}>{chunks}</data></layer>')
    cells = layer.pop("data")
    layer["chunks"] = [{"x": x, "y": y, "width": 3, "height": 2, "data": cells} for x, y in corners]
    for content in (infinite, json.dumps(json_map(layer, infinite=True))):
        shifted = [[-30, -20, -20, -10], [-10, -20, 0, -10], [-20, -10, -10, 0]]
        assert read_tiled(save(tmp_path, content)).boxes.tolist() == shifted + BOXES


def test_zstd_without_its_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "zstandard", None)
    layer = '<layer name="a"><data encoding="base64" compression="zstd">AAAA</data></layer>'
    with pytest.raises(ImportError, match="pip install zstandard"):
        read_tiled(save(tmp_path, tmx(layer)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_text_encoding_and_line_ends_do_not_matter(tmp_path, encoding):
    name = "Wände $x$ 壁"
    layer = {"type": "tilelayer", "name": name, "data": GIDS}
    as_xml = tmx(tileset(), f'<layer name="{name}"><data encoding="csv">{encoded("csv")[1]}</data></layer>')
    old_doctype = '<!DOCTYPE map SYSTEM "map.dtd">\n'
    for content in (as_xml, old_doctype + as_xml, json.dumps(json_map(layer), ensure_ascii=False, indent=1)):
        scene = read_tiled(save(tmp_path, content.replace("\n", "\r\n").encode(encoding)))
        assert (scene.boxes.tolist(), scene.layers[0]) == (BOXES, name)


@pytest.mark.parametrize("layer", [tiles([0, 0]), objects(""), '<layer><data encoding="csv"/></layer>'])
def test_an_empty_layer_is_an_empty_scene(tmp_path, layer):
    assert read_tiled(save(tmp_path, tmx(layer, attributes='infinite="1"'))).boxes.shape == (0, 4)


def test_the_scene_knows_types_layers_activity_and_tile_size(tmp_path):
    sets = tileset('<tile id="0" class="ice"/>', first=5) + tileset('<tile id="1" type="rock"/>')
    items = f'<object type="hero"/><object gid="5">{prop("activity", "Inactive")}</object>'
    still = objects(prop("activity", "passive") + BOX, "still")
    path = save(tmp_path, tmx(sets, tiles([2, 1, 5], attributes='visible="0"'), objects(items), still))
    scene = read_tiled(path, ["still", "objects", "tiles"])
    assert scene.types.tolist() == ["rock", "", "ice", "hero", "ice", ""]
    assert scene.layers.tolist() == ["tiles"] * 3 + ["objects"] * 2 + ["still"]
    passive = Activity.PASSIVE
    assert scene.activity.tolist() == [passive] * 3 + [Activity.ACTIVE, Activity.INACTIVE, passive]
    assert (scene.name, scene.tile_size) == ("map", 10)
    oblong = json_map({"type": "objectgroup"}, tileheight=4)
    assert read_tiled(save(tmp_path, json.dumps(oblong))).tile_size == (10, 4)


@pytest.mark.parametrize(
    "sets",
    [
        tileset("", 'tilecount="0"', size=(1, 1)) + tileset(),  # an empty set takes no number
        tileset('<image source="a.png" width="20" height="20"/>', 'tilecount="4"'),
        tileset('<tile id="0"><image source="a" width="10" height="10"/></tile>', size=(99, 99)),
    ],
    ids=["empty tileset", "stale tile count", "deleted tile"],
)
def test_what_tiled_leaves_behind_loads(tmp_path, sets):
    assert load_scene(save(tmp_path, tmx(sets, tiles([1, 6])))).boxes.tolist() == [[0, 0, 10, 10], [10, 0, 20, 10]]


def test_an_object_inherits_from_its_template_then_its_tile_then_its_layer(tmp_path):
    sheet = tileset(f'<tile id="0" type="rock">{prop("activity", "passive")}</tile>')
    save(tmp_path, f'<template>{sheet}<object name="boulder" gid="1"/></template>', "a.tx")
    save(tmp_path, f'<template><object type="ghost">{prop("activity", "inactive")}</object></template>', "b.tx")
    items = (
        '<object gid="1"/><object template="a.tx"/><object template="a.tx" gid="2" name="own"/>'
        f'<object template="b.tx" gid="1"/><object template="b.tx" gid="1">{prop("activity", "active")}</object>'
    )
    scene = read_tiled(save(tmp_path, tmx(sheet, objects(prop("activity", "active") + items))))
    assert [Activity(each).name for each in scene.activity] == ["PASSIVE", "PASSIVE", "ACTIVE", "INACTIVE", "ACTIVE"]
    assert scene.types.tolist() == ["rock", "rock", "", "ghost", "ghost"]
    assert scene.names.tolist() == ["", "boulder", "own", "", ""]


def test_a_cell_takes_its_tiles_activity(tmp_path):
    sheet = tileset(f'<tile id="0">{prop("activity", "inactive")}</tile>')
    scene = read_tiled(save(tmp_path, tmx(sheet, tiles([1, 2]))))
    assert scene.activity.tolist() == [Activity.INACTIVE, Activity.PASSIVE]


def test_objects_keep_their_ids_and_names(tmp_path):
    items = '<object id="58" name="door"/><object id="1.0" name="007"/><object/>'
    path = save(tmp_path, tmx(tileset(), tiles([1, 1]), objects(items)))
    assert read_tiled(path, "tiles").ids.tolist() == [0, 1]
    scene = read_tiled(path, ["tiles", "objects"])
    scene.save(tmp_path / "saved.csv", shapes_as_boxes=True)
    for same in (scene, load_scene(tmp_path / "saved.csv")):
        assert same.ids.tolist() == [-1, -2, 58, 1, -5]
        assert (same.names.tolist(), set(same.types)) == (["", "", "door", "007", ""], {""})
    assert merge_tiles(scene).with_movers(1).names.tolist() == ["", "door", "007", "", ""]


@pytest.mark.parametrize(
    ("declared", "saved", "named"),
    [("windows-1251", "cp1251", None), ("Shift_JIS", "shift_jis", "shift_jis"), ("UTF-8", "utf-16", "utf-16")],
)
def test_xml_is_read_as_it_declares_or_as_the_caller_says(tmp_path, declared, saved, named):
    content = f'<?xml version="1.0" encoding="{declared}"?>' + tmx(objects(BOX, "стены"))
    assert read_tiled(save(tmp_path, content.encode(saved)), encoding=named).layers.tolist() == ["стены"]


def test_what_says_that_it_does_not_collide_is_inactive(tmp_path):
    marks = "".join(f'<tile id="{k}">{prop("collides", value)}</tile>' for k, value in enumerate(["true", "false"]))
    things = f'<object gid="2"/><object gid="2">{prop("collides", "true")}</object>'
    things += f'<object width="1" height="1">{prop("Solid", "false")}</object>'
    path = save(tmp_path, tmx(tileset(marks), tiles([1, 2, 3]), objects(things)))
    assert read_tiled(path, ["tiles", "objects"]).activity.tolist() == [1, 2, 1, 2, 0, 2]


def test_json_from_before_tiled_1_2(tmp_path):
    sheet = {"firstgid": 1, "tilewidth": 10, "tileheight": 10, "tiles": {"1": {"type": "rock"}}}
    sheet["tileproperties"] = {"2": {"activity": "inactive"}}
    layer = {"type": "tilelayer", "name": "a", "data": GIDS, "properties": {"collides": True}}
    content = json_map(layer, {"type": "objectgroup"}, tilesets=[sheet])
    scene = read_tiled(save(tmp_path, json.dumps(content)))
    assert (scene.types.tolist(), scene.activity[2]) == (["", "rock", ""], Activity.INACTIVE)


def test_text_is_left_out_with_a_warning(tmp_path):
    path = save(tmp_path, tmx(objects(f'<object width="9" height="9"><text>Exit</text></object>{BOX}')))
    with pytest.warns(UserWarning, match="left out 1 text"):
        assert read_tiled(path).boxes.tolist() == [[0, 0, 1, 1]]
    assert list_layers(path)[0].n_objects == 1


@pytest.mark.parametrize(
    ("layer", "marked"),
    [
        *[(objects(BOX, name), True) for name in ("Collision", "wall_colliders2", "SolidTiles", "COLLISIONS")],
        *[(objects(BOX, name), False) for name in ("NoCollision", "non-solid", "consolidated", "trees")],
        *[(objects(BOX, name), False) for name in ("without collision", "CollisionOff", "solid (disabled)")],
        (objects(BOX, "collision office"), True),
        (objects(prop("collidable", "true") + BOX), True),
        (objects(prop("isSolid", "1") + BOX), True),
        (objects(prop(" \uff23ollision? ", "Yes") + BOX), True),
        (objects(prop("collision", " False ") + BOX), False),
        (objects(prop("collides", "false") + BOX, "collision"), False),
        (objects(BOX, attributes='class="Collision"'), True),
        (f'<group name="Collision">{objects(BOX)}</group>', True),
        (f'<group name="Collision">{objects(prop("solid", "false") + BOX)}</group>', False),
    ],
)
def test_by_default_the_layers_marked_as_collision_are_read(tmp_path, layer, marked):
    path = save(tmp_path, tmx(tileset(), tiles([1, 1], "ground"), layer, '<imagelayer name="solid sky"/>'))
    assert [info.default for info in list_layers(path)] == [False, marked]
    if marked:
        assert read_tiled(path).boxes.tolist() == [[0, 0, 1, 1]]
    else:
        with pytest.raises(ValueError, match=r"layers=.*'ground' \(2 tiles\), '.*' \(1 object\)"):
            read_tiled(path)


def test_layers_are_chosen_by_name_path_or_group(tmp_path):
    group = f'<group name="cave">{tiles([1, 1], "walls")}{objects(BOX, "loot")}</group>'
    path = save(tmp_path, tmx(tileset(), tiles([1], "walls"), group))
    listed = [("walls", "tiles", 1), ("cave/walls", "tiles", 2), ("cave/loot", "objects", 1)]
    assert [info[:3] for info in list_layers(path)] == listed
    for layers, expected in [
        ("walls", ["walls"]),
        ("loot", ["cave/loot"]),
        (("cave/walls",), ["cave/walls"] * 2),
        (["loot", "cave"], ["cave/walls", "cave/walls", "cave/loot"]),
    ]:
        assert read_tiled(path, layers).layers.tolist() == expected
    for layers, cause in [(["walls", "wall"], "named 'wall'"), ([], "no layer was chosen")]:
        with pytest.raises(ValueError, match=rf"{cause}.*'cave/walls' \(2 tiles\)"):
            read_tiled(path, layers)
