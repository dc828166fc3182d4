"""What the columns mean."""

import numpy as np
import pandas as pd
import pytest
from scene_checks import everything, load, refusal

from collisionlab.formats import load_scene
from collisionlab.paths import data_path

BOX = "xmin,ymin,xmax,ymax"


@pytest.mark.parametrize(
    "text",
    [
        f"{BOX}\n1,2,5,8",
        "minx,miny,maxx,maxy\n1,2,5,8",
        "Max Y,max_x,X-Min,yMin\n8,5,1,2",
        "x1,y1,x2,y2\n1,2,5,8",
        "x0,y0,x1,y1\n1,2,5,8",
        "x,y,x2,y2\n1,2,5,8",
        "left,top,right,bottom\n1,2,5,8",
        "left,top,right,bottom\n1,8,5,2",
        "left,top,width,height\n1,2,4,6",
        "left,bottom,width,height\n1,2,4,6",
        "x,y,w,h\n1,2,4,6",
        "x1,y1,w,h\n1,2,4,6",
        "pos.x,pos.y,size.x,size.y\n1,2,4,6",
        "x (px),y (px),width [px],height [px]\n1,2,4,6",
        "cx,cy,width,height\n3,5,4,6",
        "centre_x,centre_y,half_width,half_height\n3,5,2,3",
        f"width,height,{BOX},note\n640,480,1,2,5,8,the size is a picture's",
        "x,y,w,h,r,g,b\n1,2,4,6,255,0,0",
    ],
)
def test_every_form_of_a_box(tmp_path, text):
    scene = load(tmp_path, text)
    assert scene.boxes.tolist() == [[1, 2, 5, 8]] and not scene.shaped.any()


@pytest.mark.parametrize(
    ("text", "box", "is_round"),
    [
        ("xmin,xmax\n1,2", [1, 2], False),
        ("x,y,size\n1,2,3", [1, 2, 4, 5], False),
        ("x,y,z,w,h,d\n1,2,3,1,2,3", [1, 2, 3, 2, 4, 6], False),
        ("x1,x2,y1,y2,z1,z2\n1,2,3,4,5,6", [1, 3, 5, 2, 4, 6], False),
        ("x,y,r\n1,2,3", [-2, -1, 4, 5], True),
        ("cx,cy,diameter\n1,2,6", [-2, -1, 4, 5], True),
        ("x,y,z,radius\n1,2,3,1", [0, 1, 2, 2, 3, 4], True),
    ],
)
def test_other_dimensions_and_circles(tmp_path, text, box, is_round):
    scene = load(tmp_path, text)
    assert (scene.boxes.tolist(), scene.shaped.tolist()) == ([box], [is_round])


def test_boxes_and_circles_in_one_table(tmp_path):
    scene = load(tmp_path, "x,y,w,h,radius\n0,0,2,2,\n0.1,0.2,,,0.3\n0,0,3,3,0\n5,5,0,0,1")
    assert scene.shaped.tolist() == [False, True, False, True]
    assert (scene.shapes[1].center.tolist(), scene.shapes[1].radius) == ([0.1, 0.2], 0.3)
    assert scene.boxes[2:].tolist() == [[0, 0, 3, 3], [4, 4, 6, 6]]


@pytest.mark.parametrize(
    ("column", "cells", "activity"),
    [
        ("activity", ["Active", " PASSIVE", "2"], [0, 1, 2]),
        ("activity", ["Activity.PASSIVE", "dynamic", "1.0"], [1, 0, 1]),
        ("is_static", ["TRUE", "no", "1"], [1, 0, 1]),
        ("moving", ["true", "false", "0"], [0, 1, 1]),
        ("enabled", ["true", "false", "1"], [0, 2, 0]),
    ],
)
def test_activity(tmp_path, column, cells, activity):
    text = "\n".join([f"{BOX},{column}", *(f"0,0,1,1,{cell}" for cell in cells)])
    assert load(tmp_path, text).activity.tolist() == activity


def test_category_is_exact_bits_or_else_a_type(tmp_path):
    scene = load(tmp_path, f"{BOX},category,mask\n0,0,1,1,{2**63 + 1},-5\n0,0,1,1,0x10,0b11")
    assert (scene.category.tolist(), scene.mask.tolist()) == ([2**63 + 1, 16], [2**64 - 5, 3])
    for name in ("wall", "0"):
        scene = load(tmp_path, f"{BOX},category\n0,0,1,1,{name}")
        assert (scene.types.tolist(), scene.category.tolist()) == ([name], [1])


def test_names_stay_text(tmp_path):
    scene = load(tmp_path, f"id,type,{BOX}\n007,NA,0,0,1,1\n7,=1+1,0,0,1,1\n#8,'$x$,0,0,1,1")
    assert (scene.ids.tolist(), scene.types.tolist()) == (["007", "7", "#8"], ["NA", "=1+1", "'$x$"])


def test_objects_appear_vanish_and_return_whatever_the_order_of_frames(tmp_path):
    scene = load(tmp_path, "tick,name,x,w\n30,b,6,1\n10,b,5,1\n10,a,0,1\n20,c,9,1\n20,a,1,1\n30,c,9,1")
    assert (scene.ids.tolist(), scene.frame_numbers.tolist(), len(scene)) == (["b", "a", "c"], [10, 20, 30], 2)
    assert [scene.frame(k).boxes[:, 0].tolist() for k in range(3)] == [[5, 0], [5, 1, 9], [6, 1, 9]]
    assert [scene.frame(k).activity.tolist() for k in range(3)] == [[0, 0], [2, 0, 0], [0, 2, 0]]
    assert (scene.change(2).moved.tolist(), scene.change(2).switched.tolist()) == ([0], [0, 1])


def test_frames_by_time_or_without_ids(tmp_path):
    assert load(tmp_path, "t,id,x,w\n0.5,1,0,1\n0.75,1,2,1").frame_numbers.tolist() == [0.5, 0.75]
    assert load(tmp_path, "t,id,x,w\n0.5,1,0,1\n0.75,2,2,1").n_frames == 1
    assert load(tmp_path, "frame,x,w\n0,0,1\n0,5,1\n1,0,1\n1,6,1").change(1).moved.tolist() == [1]


def test_an_id_with_other_bits_is_a_new_object(tmp_path):
    scene = load(tmp_path, "frame,id,x,w,mask\n0,7,0,1,1\n1,7,0,1,2")
    assert (scene.ids.tolist(), scene.frame(1).activity.tolist()) == ([7, 7], [2, 0])


@pytest.mark.parametrize("label", ["type", "layer", "name"])
def test_an_id_with_another_label_is_a_new_object(tmp_path, label):
    scene = load(tmp_path, f"frame,id,x,w,{label}\n0,1,0,1,egg\n1,1,0,1,bird")
    assert (scene.ids.tolist(), getattr(scene, f"{label}s").tolist()) == ([1, 1], ["egg", "bird"])
    assert scene.frame(1).activity.tolist() == [2, 0]


def test_a_name_stays_a_name_and_is_also_the_type_only_without_an_id(tmp_path):
    with_id, without = (load(tmp_path, f"{first},name,x,w\n1,door,0,1") for first in ("id", "mask"))
    assert (with_id.names.tolist(), with_id.types.tolist()) == (["door"], [""])
    assert (without.names.tolist(), without.types.tolist()) == (["door"], ["door"])


def test_layers_select_rows(tmp_path):
    text = "x,w,layer\n0,1,a\n2,1,b\n4,1,a"
    assert load(tmp_path, text, layers="a").boxes.tolist() == [[0, 1], [4, 5]]
    assert "'a (2)', 'b (1)'" in refusal(tmp_path, text, layers=["c"])


@pytest.mark.parametrize(
    ("text", "hint", "arguments"),
    [
        ("1,2,4,6", "columns=['x', 'y', 'width', 'height']", {"columns": ["x", "y", "width", "height"]}),
        ("a,b,c,d,e\n1,2,5,8,9", "columns=[", {"columns": ["xmin", "ymin", "xmax", "ymax", None]}),
        ("x,y,w,hoehe\n1,2,4,6", "both ends on y", {"columns": {"hoehe": "height"}}),
        ("x,w,up,tall\n1,4,2,6", "no column gives y", {"columns": {"up": "y", "tall": "h"}}),
        ("x,y,w,h,d\n1,2,4,6,9", "both ends on z", {"columns": {"d": None}}),
        (f"{BOX},left\n1,2,5,8,0", "columns={'left': None}", {"columns": {"left": None}}),
        ("x,y,w,h,r\n1,2,4,6,90", "columns={'r': None}", {"columns": {"r": None}}),
        (f"{BOX},active\n1,2,5,8,0", "columns={'active': 'moving'}", {"columns": {"active": "moving"}}),
        (f"{BOX},id,n\n1,2,5,8,1,0\n1,2,5,8,1,1", "appears twice", {"columns": {"n": "frame"}}),
        ("x\ty\tw\th\n1,000\t2\t4\t6", "decimal=','", {"decimal": ","}),
        ("x;y;w;h\n1.000;2;4;6", "decimal='.'", {"decimal": "."}),
    ],
)
def test_a_doubt_names_the_argument_that_settles_it(tmp_path, text, hint, arguments):
    assert hint in refusal(tmp_path, text)
    assert load(tmp_path, text, **arguments).boxes.tolist() == [[1, 2, 5, 8]]


def test_columns_overrule_a_headers_usual_meaning(tmp_path):
    assert load(tmp_path, "x,y,w,h\n3,5,4,6", columns={"x": "cx", "y": "cy"}).boxes.tolist() == [[1, 2, 5, 8]]
    assert "columns names 'q'" in refusal(tmp_path, "x,y,w,h\n3,5,4,6", columns={"q": "cx"})
    assert "'middle' is not a known" in refusal(tmp_path, "x,y,w,h\n3,5,4,6", columns={"x": "middle"})


@pytest.mark.parametrize("name", ["crates.csv", "recording.csv"])
def test_a_dataframe_and_a_structured_array_give_the_files_scene(tmp_path, name):
    expected = everything(load_scene(data_path(name)))
    frame = pd.read_csv(data_path(name))
    before = frame.copy()
    for form in (frame, frame.set_index("id"), frame.convert_dtypes(), frame.astype(str)):
        assert everything(load_scene(form)) == expected
    assert frame.equals(before)
    np.save(tmp_path / "a.npy", frame.to_records(index=False, column_dtypes={"type": "S9", "activity": "U9"}))
    assert everything(load_scene(tmp_path / "a.npy")) == expected


def test_a_dataframes_fault_is_placed():
    frame = pd.DataFrame({"x": [None, 0, 1], "w": pd.array([None, 1, None], "Int64")})
    assert load_scene(frame[:2]).boxes.tolist() == [[0, 1]]
    with pytest.raises(ValueError, match="DataFrame: row 2, column 'w': an empty cell"):
        load_scene(frame)


def test_npy_boxes_frames_and_named_columns(tmp_path):
    path = tmp_path / "a.npy"
    frames = np.sort(np.random.default_rng(0).random((3, 5, 6)))
    np.save(path, np.asfortranarray(frames).astype(">f8"))
    assert [load_scene(path).frame(k).boxes.tolist() for k in range(3)] == frames.tolist()
    np.save(path, np.empty((0, 4)))
    assert load_scene(path).boxes.shape == (0, 4)
    np.save(path, [[1, 2, 3]])
    assert "columns=['cx', 'cy', 'r']" in refusal(tmp_path, path.read_bytes(), "a.npy")
    assert load_scene(path, columns=["cx", "cy", "r"]).boxes.tolist() == [[-2, -1, 4, 5]]
    assert "not a whole .npy" in refusal(tmp_path, path.read_bytes()[:-1], "a.npy")
    np.save(path, np.array([[print] * 4]))
    assert "Python objects" in refusal(tmp_path, path.read_bytes(), "a.npy")
