"""Where things end up. Every expected value was worked out from the format's rules, on a grid of 10 x 10."""

import json
import pickle

import numpy as np
import pytest
from tiled_maps import HEX, D, H, V, json_map, objects, save, shaped_tile, tiles, tileset, tmx

from collisionlab.formats.tiled import list_layers, read_tiled
from collisionlab.narrow import Compound, Polygon, Polyline

CORNER = shaped_tile('<object x="1" y="2" width="3" height="1"/>')  # x from 1 to 4, y from 2 to 3


@pytest.fixture
def read(tmp_path):
    def read(*parts):
        path = save(tmp_path, tmx(*parts))
        scene = read_tiled(path, [layer.name for layer in list_layers(path)])
        assert [shape.box.tolist() for shape in scene.shapes] == scene.boxes.tolist()
        return scene

    return read


@pytest.mark.parametrize(
    ("flags", "box"),
    [
        (0, [1, 2, 4, 3]),
        (HEX, [1, 2, 4, 3]),
        (H, [6, 2, 9, 3]),
        (V, [1, 7, 4, 8]),
        (H | V, [6, 7, 9, 8]),
        (D, [2, 1, 3, 4]),
        (D | H, [7, 1, 8, 4]),  # a quarter turn clockwise
        (D | V, [2, 6, 3, 9]),
        (D | H | V, [7, 6, 8, 9]),
    ],
)
def test_flips_move_a_tiles_shapes_diagonal_first(read, flags, box):
    as_object = objects(f'<object gid="{1 | flags}" x="0" y="10"/>')
    assert read(tileset(CORNER), tiles([1 | flags]), as_object).boxes.tolist() == [box, box]


@pytest.mark.parametrize(
    ("inside", "attributes", "flags", "box"),
    [
        ("", "", 0, [10, -30, 30, 10]),
        ('<tileoffset x="3" y="-4"/>', "", 0, [13, -34, 33, 6]),
        ('<tileoffset x="3" y="-4"/>', "", H | V, [13, -34, 33, 6]),
        ("", "", D, [10, -10, 50, 10]),
        (CORNER, "", 0, [11, -28, 14, -27]),
        (CORNER, "", D | H, [47, -9, 48, -6]),
        ("", 'tilerendersize="grid"', 0, [10, 0, 20, 10]),
        (CORNER, 'tilerendersize="grid"', 0, [10.5, 0.5, 12, 0.75]),
        ("", 'tilerendersize="grid" fillmode="preserve-aspect-fit"', 0, [12.5, 0, 17.5, 10]),
        ('<tile id="0"><image source="a.png" width="6" height="4"/></tile>', "", 0, [10, 6, 16, 10]),
        ('<tile id="0" width="2" height="3"><image width="6" height="4"/></tile>', "", 0, [10, 7, 12, 10]),
        ('<tile id="0"><image source="a.png"/></tile>', "", 0, [10, -30, 30, 10]),
    ],
)
def test_a_tile_of_another_size_stands_on_its_cells_bottom_left(read, inside, attributes, flags, box):
    assert read(tileset(inside, attributes, (20, 40)), tiles([0, 1 | flags])).boxes.tolist() == [box]


@pytest.mark.parametrize(
    ("alignment", "left", "top"),
    [
        ("unspecified", 100, 160),
        ("topleft", 100, 200),
        ("top", 90, 200),
        ("topright", 80, 200),
        ("left", 100, 180),
        ("center", 90, 180),
        ("right", 80, 180),
        ("bottomleft", 100, 160),
        ("bottom", 90, 160),
        ("bottomright", 80, 160),
    ],
)
def test_a_tile_object_hangs_from_its_anchor(read, alignment, left, top):
    item = objects('<object gid="1" x="100" y="200" width="20" height="40"/>')
    scene = read(tileset("", f'objectalignment="{alignment}"'), item)
    assert scene.boxes.tolist() == [[left, top, left + 20, top + 40]]


@pytest.mark.parametrize(
    ("inside", "flags", "rotation", "box"),
    [
        (CORNER, 0, 0, [102, 168, 108, 172]),
        (CORNER, H, 0, [112, 168, 118, 172]),
        (CORNER, 0, 90, [128, 202, 132, 208]),
        (CORNER, V, -90, [88, 192, 92, 198]),
        ('<tileoffset x="1" y="2"/>', 0, 0, [102, 168, 122, 208]),
        ('<tileoffset x="1" y="2"/>', 0, 180, [78, 192, 98, 232]),
    ],
)
def test_a_tile_object_is_scaled_then_flipped_then_turned(read, inside, flags, rotation, box):
    item = f'<object gid="{1 | flags}" x="100" y="200" width="20" height="40" rotation="{rotation}"/>'
    assert read(tileset(inside), objects(item)).boxes.tolist() == [box]


def test_rotation_is_clockwise_about_the_anchor(read):
    turns = (0, 90, 180, -90, 450, np.degrees(np.arctan2(3, 4)))
    scene = read(objects("".join(f'<object x="50" y="60" width="10" height="5" rotation="{t}"/>' for t in turns)))
    upright = [[50, 60, 60, 65], [45, 60, 50, 70], [40, 55, 50, 60], [50, 50, 55, 60], [45, 60, 50, 70]]
    assert scene.boxes[:5].tolist() == upright
    assert scene.shaped.tolist() == [False] * 5 + [True]
    np.testing.assert_allclose(scene.shapes[5].vertices, [(50, 60), (58, 66), (55, 70), (47, 64)])


def test_each_kind_of_object_gets_its_shape(read):
    scene = read(
        objects(
            '<object x="1" y="2"><polygon points="0,0 4,0 0,-3"/></object>'
            '<object x="1" y="2" rotation="90"><polyline points="0,0 4,0 4,1"/></object>'
            '<object x="1" y="2" width="9" height="9"><point/></object>'
            '<object x="1" y="2"/>'
            '<object x="1" y="2" width="5"/>'
            '<object x="1" y="2"><ellipse/></object>'
        )
    )
    assert [type(shape) for shape in scene.shapes] == [Polygon] + [Polyline] * 5
    assert scene.shapes[0].vertices.tolist() == [[1, 2], [5, 2], [1, -1]]
    assert scene.shapes[1].points.tolist() == [[1, 2], [1, 6], [0, 6]]
    assert scene.boxes[2:].tolist() == [[1, 2, 1, 2], [1, 2, 1, 2], [1, 2, 6, 2], [1, 2, 1, 2]]


@pytest.mark.parametrize("kind", ["ellipse", "capsule"])
@pytest.mark.parametrize(("width", "height"), [(40, 10), (6, 30), (8, 8)])
def test_round_objects_are_tightly_enclosed(read, kind, width, height):
    scene = read(objects(f'<object x="5" y="7" width="{width}" height="{height}"><{kind}/></object>'))
    assert scene.boxes.tolist() == [[5, 7, 5 + width, 7 + height]]
    # One convex shape holds another if it reaches at least as far in every direction.
    angles, half = np.linspace(0, 2 * np.pi, 2000), np.array([width, height]) / 2
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    reach = (directions @ (scene.shapes[0].vertices - (5, 7) - half).T).max(axis=1)
    if kind == "ellipse":
        true_reach = np.linalg.norm(directions * half, axis=1)
    else:
        true_reach = np.abs(directions) @ (half - half.min()) + half.min()
    assert (reach >= true_reach - 1e-12).all()
    assert (reach <= true_reach * 1.005).all()


def test_a_tile_with_several_shapes_is_one_object_that_survives_pickling(read):
    shapes = '<object x="4" y="1" width="2" height="3" rotation="90"/><object x="8" y="9"><point/></object>'
    scene = pickle.loads(pickle.dumps(read(tileset(shaped_tile(shapes)), tiles([1, 2]))))
    assert scene.boxes.tolist() == [[1, 1, 8, 9], [10, 0, 20, 10]]
    assert scene.shaped.tolist() == [True, False]
    assert isinstance(scene.shapes[0], Compound)
    assert [part.box.tolist() for part in scene.shapes[0].shapes] == [[1, 1, 4, 3], [8, 9, 8, 9]]


def test_a_negative_size_reaches_back_and_a_polygon_without_points_is_its_anchor(read):
    shapes = ("", "<ellipse/>", "<capsule/>", '<polygon points=""/>')
    scene = read(objects("".join(f'<object x="9" y="9" width="-4" height="2">{shape}</object>' for shape in shapes)))
    assert scene.boxes.tolist() == [[5, 9, 9, 11]] * 3 + [[9, 9, 9, 9]]


def test_offsets_add_up_through_groups(read):
    layers = tiles([1], attributes='offsetx="0.25"') + objects('<object x="1" y="1" width="1" height="1"/>')
    inner = f'<group name="b" offsetx="-20" offsety="0.5">{layers}</group>'
    scene = read(tileset(), f'<group name="a" offsetx="100" offsety="200">{inner}</group>')
    assert scene.boxes.tolist() == [[80.25, 200.5, 90.25, 210.5], [81, 201.5, 82, 202.5]]
    assert scene.layers.tolist() == ["a/b/tiles", "a/b/objects"]


def test_neighbours_touch_exactly_under_a_fractional_offset(read):
    boxes = read(tileset(), tiles([1] * 300, attributes='offsetx="0.123456789"')).boxes
    assert boxes[1:, 0].tolist() == boxes[:-1, 2].tolist()


def test_a_template_gives_shape_size_and_tile_and_the_instance_overrides(read, tmp_path):
    save(tmp_path, tileset(shaped_tile('<object width="5" height="5"/>', 'id="2" type="gem"')), "sets/gems.tsx")
    gem = '<tileset firstgid="7" source="../sets/gems.tsx"/><object gid="9" width="20" height="20"/>'
    save(tmp_path, f"<template>{gem}</template>", "kit/gem.tx")
    ramp = {"class": "ramp", "x": 77, "rotation": 90, "polygon": [{"x": x, "y": x // 2} for x in (0, 4, 7)]}
    save(tmp_path, json.dumps({"type": "template", "object": ramp}), "kit/ramp.tj")
    scene = read(
        tileset(),
        objects(
            '<object template="kit/gem.tx" x="100" y="100"/>'
            '<object template="kit\\gem.tx" x="100" y="100" width="40" height="40" type="big"/>'
            '<object template="kit/gem.tx" x="100" y="100" gid="9"/>'
            '<object template="kit/ramp.tj"/>'
            '<object template="kit/ramp.tj" rotation="0"><polyline points="0,0 1,1"/></object>'
        ),
    )
    gems = [[100, 80, 110, 90], [100, 60, 120, 80], [100, 80, 120, 100]]
    assert scene.boxes.tolist() == [*gems, [-3, 0, 0, 7], [0, 0, 1, 1]]
    assert scene.types.tolist() == ["gem", "big", "", "ramp", "ramp"]


@pytest.mark.parametrize(
    ("size", "expected"),
    [('width="50"', [32, 16]), ('width="0" height="0"', [32, 16]), ('width="50" height="5"', [50, 5])],
)
def test_an_instance_needs_both_sides_to_resize_its_template(tmp_path, size, expected):
    save(tmp_path, '<template><object width="32" height="16"/></template>', "a.tx")
    scene = read_tiled(save(tmp_path, tmx(objects(f'<object template="a.tx" {size}/>'))))
    assert scene.boxes.tolist() == [[0, 0, *expected]]


def test_json_gives_the_same_geometry(tmp_path):
    tile = {"id": 0, "class": "ledge", "objectgroup": {"objects": [{"x": 1, "y": 2, "width": 3, "height": 1}]}}
    sheet = {"tilewidth": 10, "tileheight": 10, "tileoffset": {"x": 100, "y": 0}, "tiles": [tile]}
    save(tmp_path, json.dumps(sheet), "set.tsj")
    items = [{"gid": 1 | H, "x": 0, "y": 10}, {"x": 1, "y": 1, "width": 2, "height": 4, "ellipse": False}]
    layers = [
        {"type": "tilelayer", "name": "t", "width": 2, "height": 1, "data": [0, 1 | D]},
        {"type": "objectgroup", "name": "o", "objects": items},
    ]
    group = {"type": "group", "name": "solid", "offsety": 1000, "layers": layers}
    content = json_map(group, tilesets=[{"firstgid": 1, "source": "set.tsj"}])
    scene = read_tiled(save(tmp_path, json.dumps(content), "map.json"))
    assert scene.boxes.tolist() == [[112, 1001, 113, 1004], [106, 1002, 109, 1003], [1, 1001, 3, 1005]]
    assert scene.types.tolist() == ["ledge", "ledge", ""]
    assert not scene.shaped.any()
