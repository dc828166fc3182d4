"""The file picker and the advice, driven as a reader would."""

import html
import io
import json
import re
import zipfile
from types import SimpleNamespace

import numpy as np
import pytest
from gestures import drag
from tiled_maps import objects, tiles, tmx

import collisionlab as cl
from collisionlab.chapters.your_scene import picker as picker_module
from collisionlab.chapters.your_scene.advice import AdviceView
from collisionlab.chapters.your_scene.picker import Follower, ScenePicker
from collisionlab.chapters.your_scene.structure import structure_view, why_view

TILESET = '<tileset name="t" tilewidth="10" tileheight="10" tilecount="4"/>'
TABLE = "xmin,ymin,xmax,ymax,layer\n0,0,1,1,a\n2,0,3,1,b\n4,0,5,1,b\n"
DOOR = objects('<object id="58" name="door" x="12" y="2" width="3" height="3"/>')


def upload(picker, files):
    picker.take({name: text.encode() if isinstance(text, str) else text for name, text in files.items()})


def level(cells=(1, 1, 0, 1)):
    return tmx(TILESET.replace("name", 'firstgid="1" name', 1), tiles(list(cells), "$a$"), DOOR)


def ticked(picker):
    return [name for name, tick in picker.choices.ticks.items() if tick.value]


def tick_all(picker):
    for tick in picker.choices.ticks.values():
        tick.value = True


@pytest.fixture
def picker():
    return ScenePicker("crates.csv")


@pytest.fixture
def with_map(picker):
    upload(picker, {"map.tmx": level()})
    tick_all(picker)
    return picker


def test_pairs_go_by_the_files_ids_and_followers_agree_about_passive_ones(with_map):
    why = Follower(with_map, lambda scene: why_view(scene, 0, 1))
    assert with_map.pairs[["id_a", "id_b", "name_b"]].to_numpy().tolist() == [["tile 1, 0", "58", "door"]]
    assert "not a pair" in why.view.text
    with_map.passive.value = True
    assert with_map.pairs[["row_a", "row_b"]].to_numpy().tolist() == [[0, 1], [1, 3]]
    assert "are a pair" in why.view.text


def test_a_map_waits_for_all_its_tilesets_and_keeps_its_ticks(picker):
    crates = picker.scene
    links = '<tileset firstgid="1" source="../art/it\'s.tsx"/><tileset firstgid="5" source="b.tsx"/>'
    upload(picker, {"map.tmx": tmx(links, tiles([1, 5, 0, 1], "$a$"), DOOR)})
    assert "Tick the layers" in picker.message.value
    picker.choices.ticks["$a$"].value = True
    assert "s.tsx, b.tsx" in picker.message.value
    assert picker.scene is crates and picker.stage.stale
    upload(picker, {"it's.tsx": TILESET, "b.tsx": TILESET})
    assert (len(picker.scene), picker.message.value, picker.stage.stale) == (3, "", "")


def test_no_edit_or_advice_is_lost_to_back_or_to_another_upload(with_map):
    seen, adviser = Follower(with_map, structure_view), AdviceView(with_map, budget=0.05)
    drag(seen.view, 3, (50, 0))
    scene, edited, advice = with_map.scene, seen.view.boxes, adviser.table

    def all_is_as_before():
        assert (with_map.scene, with_map.file.value, ticked(with_map)) == (scene, "map.tmx", ["$a$", "objects"])
        assert np.array_equal(seen.view.boxes, edited) and adviser.table is advice
        assert not (with_map.stage.stale or seen.view.stage.stale or adviser.stage.stale)

    damaged = level().replace("1,1,0", "1,x,0")
    for files in ({"map.tmx": damaged}, {"map.tmx": level()[:90]}, {"b.tmx": damaged}, {"b.csv": "no table"}):
        upload(with_map, files)
        assert with_map.scene is scene and with_map.message.value and seen.view.stage.stale
        with_map.back.click()
        all_is_as_before()
    upload(with_map, {"map.tmx": ""})
    upload(with_map, {"mine.csv": TABLE})
    assert (len(seen.view.scene), adviser.table) == (3, None)
    with_map.file.value = "map.tmx"
    all_is_as_before()


def test_each_map_keeps_its_own_tileset(picker):
    linked = tmx('<tileset firstgid="1" source="t.tsx"/>', tiles([1, 1, 0, 1], "walls"))
    upload(picker, {"first.tmx": linked, "t.tsx": TILESET})
    tick_all(picker)
    boxes = picker.scene.boxes
    upload(picker, {"second.tmx": linked, "t.tsx": TILESET.replace("10", "4")})
    tick_all(picker)
    assert not np.array_equal(picker.scene.boxes, boxes)
    picker.file.value = "first.tmx"
    assert np.array_equal(picker.scene.boxes, boxes)
    upload(picker, {"first.tmx": linked})
    assert np.array_equal(picker.scene.boxes, boxes)


def test_an_edited_file_keeps_its_ticks(with_map):
    upload(with_map, {"map.tmx": level([1, 1, 1, 1])})
    assert (len(with_map.scene), ticked(with_map)) == (5, ["$a$", "objects"])
    upload(with_map, {"mine.csv": TABLE})
    with_map.choices.ticks["a"].value = False
    upload(with_map, {"mine.csv": TABLE.replace("4", "four")})
    upload(with_map, {"mine.csv": TABLE + "7,0,8,1,b\n"})
    assert (ticked(with_map), len(with_map.scene)) == (["b"], 3)


def test_a_companion_is_never_opened(picker):
    upload(picker, {"a.mtl": "newmtl a\n", "read me.txt": "hi", "cube.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"})
    assert (picker.file.value, len(picker.scene)) == ("cube.obj", 1)
    gltf = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "data/scene.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    }
    upload(picker, {"scene.gltf": json.dumps(gltf)})
    assert "scene.bin" in picker.message.value
    upload(picker, {"scene.bin": np.eye(3, dtype="<f4").tobytes()})
    assert picker.scene.boxes.tolist() == [[0, 0, 0, 1, 1, 1]]


@pytest.mark.parametrize("header", ["links;unten;breite;hoehe\n", ""])
def test_the_menus_say_what_unknown_columns_mean(picker, header):
    upload(picker, {"mine.csv": header + "0;1;2,5;3\n9;9;1;1\n"})
    assert picker.stage.stale
    for menu, meaning in zip(picker.choices.columns, ["xmin", "ymin", "width", "height"], strict=True):
        menu.value = meaning
    assert picker.scene.boxes.tolist() == [[0, 1, 2.5, 4], [9, 9, 10, 10]]
    upload(picker, {"mine.csv": "p,q,s,u\n1,2,3,4\n"})
    assert picker.stage.stale  # Under another header, the old meanings do not apply.
    picker.back.click()
    assert (len(picker.scene), picker.stage.stale) == (2, "")


def test_an_encoding_can_be_named_and_holds_for_that_file_only(picker):
    table = "id,name,xmin,ymin,xmax,ymax\n1,стена,0,0,1,1\n2,пол,1,0,2,1\n3,дверь,8,0,9,1\n"
    why = Follower(picker, why_view)
    upload(picker, {"old.csv": table.encode("cp1251")})
    assert picker.stage.stale and "encoding" in picker.message.value
    (encoding,) = [control for control in picker.choices.children if "encoding" in control.description]
    encoding.value = "no such thing"
    assert "no such thing" in picker.message.value
    encoding.value = "cp1251"
    assert picker.pairs[["name_a", "name_b"]].to_numpy().tolist() == [["стена", "пол"]]
    upload(picker, {"new.csv": table})
    why.view.inputs["wanted"].value = "дверь"
    assert why.view.values["chosen"] == (1, 2)


def test_an_uploaded_name_or_cell_is_only_text_and_binary_data_is_not_shown(picker, tmp_path):
    upload(picker, {str(tmp_path / "mine.csv"): TABLE})
    assert (picker.file.value, len(picker.scene), list(tmp_path.iterdir())) == ("mine.csv", 3, [])
    upload(picker, {"bad.csv": TABLE.replace("4", "<b>$x$")})
    assert "&lt;b&gt;<span>$</span>" in picker.message.value
    assert "collisionlab-" not in picker.message.value
    with zipfile.ZipFile(document := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", "1,2,3,4\n")
    upload(picker, {"notes.docx": document.getvalue()})
    assert "archive" in picker.message.value and "PK" not in picker.message.value and not picker.choices.children


def test_followers_follow_and_show_their_own_complaints(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    picker = ScenePicker("no such file.csv")
    follower = Follower(picker, why_view)
    assert str(tmp_path / "no such file.csv") in picker.message.value
    upload(picker, {"mine.csv": TABLE})
    assert follower.children == (follower.view,)
    picker.file.value = ""
    assert follower.view.stage.stale
    picker.back.click()
    picker.choices.ticks["b"].value = False
    assert "takes two objects" in follower.children[0].value
    picker.choices.ticks["a"].value = False
    picker.back.click()
    assert (ticked(picker), picker.stage.stale) == (["a"], "")


def test_a_cell_that_is_run_again_takes_over(monkeypatch):
    def run(cell, number):
        shell = SimpleNamespace(parent_header={"metadata": {"cellId": cell}, "header": {"msg_id": number}})
        monkeypatch.setattr(picker_module, "get_ipython", lambda: shell)

    run("picker", 1)
    first = ScenePicker("crates.csv")
    upload(first, {"mine.csv": TABLE})
    run("why", 2)
    follower = Follower(first, why_view)
    run("another picker", 3)
    ScenePicker("room.tmj")
    assert "mine" in first.scene.name and follower.view.table().empty
    run("picker", 4)
    second = ScenePicker("parcels.geojson")
    assert follower.view.table().equals(second.pairs)
    second.file.value = "mine.csv"
    assert len(second.scene) == 3


def test_the_advice_belongs_to_the_present_scene_and_its_code_runs(picker):
    view = AdviceView(picker, baseline=("grid", {"cell_size": 5.0}), budget=0.05)
    assert "cell_size=5.0" in view.report.value
    upload(picker, {"$mine$.csv": TABLE})
    assert (view.table, view.report.value) == (None, "") and view.stage.stale
    view.button.click()
    assert view.table["method"][0] in view.title and "<span>$</span>mine" in view.report.value
    names = {"cl": cl, "picker": picker}
    exec(html.unescape(re.search("<code.*?>(.*?)</code>", view.report.value)[1]), names)
    assert len(names["index"]) == 3
    view.budget.value = -1
    view.button.click()
    assert "positive number" in view.message.value
    assert not view.button.disabled


def test_the_legend_belongs_to_the_file_on_show():
    picker = ScenePicker("room.tmj")
    picker.file.value = "terrain.obj"
    assert "active object" in picker.legend and "passive object" not in picker.legend


def test_the_heights_of_geojson_can_be_ignored(with_map):
    def ticks():
        return [control for control in with_map.choices.children if control.description == "ignore heights"]

    assert not ticks()
    points = [{"type": "Feature", "geometry": {"type": "Point", "coordinates": [1, 2, z]}} for z in (0, 5)]
    upload(with_map, {"masts.geojson": json.dumps({"type": "FeatureCollection", "features": points})})
    assert "heights differ" in with_map.message.value
    ticks()[0].value = True
    assert with_map.scene.boxes.tolist() == [[1, 2, 1, 2]] * 2
