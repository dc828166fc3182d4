"""Every call that takes boxes reads names, and refuses what float64 would change."""

from collections import namedtuple
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import collisionlab as cl
from collisionlab.boxes import as_boxes, box_distance, boxes_overlap
from collisionlab.formats import load_scene
from collisionlab.scenes import Scene

COLUMNS = {"xmin": [0, 3], "xmax": [2, 9], "ymin": [10, 10], "ymax": [20, 20]}
FRAME, BOXES = pd.DataFrame(COLUMNS), [[0, 10, 2, 20], [3, 10, 9, 20]]
T = 17 * 10**17
TIMES = [[T, T + 1], [T + 50, T + 60]]


class OtherFrame:
    columns = tuple(COLUMNS)

    def __getitem__(self, name):
        return COLUMNS[name]


@pytest.mark.parametrize(
    "given",
    [
        FRAME,
        FRAME.convert_dtypes(),
        FRAME.astype(str),
        FRAME.assign(note=["a", None], frame=3),
        FRAME.set_index("xmin"),
        FRAME.set_axis(pd.MultiIndex.from_product([["x", "y"], ["min", "max"]]), axis=1),
        FRAME.to_records(index=False),
        FRAME.to_dict("records"),
        list(FRAME.itertuples()),
        [row for _, row in FRAME.iterrows()],
        COLUMNS,
        OtherFrame(),
        FRAME.set_axis(["west", "east", "south", "north"], axis=1),
        FRAME.set_axis(["lon_min", "lon_max", "lat_min", "lat_max"], axis=1),
        FRAME.assign(z=-1),
        FRAME.assign(fid=[1, 2], date=pd.to_datetime(["2020-01-01", "2021-01-01"])),
        pd.DataFrame({"X (m)": [0, 3], "y": 10, "w": [2, 6], "h": 10}),
        pd.DataFrame({"cx": [1, 6], "cy": 15, "width": [2, 6], "height": 10}),
    ],
)
def test_names_are_read_as_in_a_file(given):
    assert as_boxes(given).tolist() == load_scene(given).boxes.tolist() == BOXES
    assert cl.find_pairs(given).tolist() == []


@pytest.mark.parametrize(
    "header", [range(4), "abcd", "ltrb", "wsen", ["xmin", "zmin", "xmax", "zmax"], ["west", "south", "east", "north"]]
)
def test_other_headers_go_by_position(header):
    assert as_boxes(pd.DataFrame(BOXES, columns=list(header))).tolist() == BOXES
    assert as_boxes(pd.Series(BOXES[0], index=list(header)), 2).tolist() == BOXES[:1]


def test_every_call_reads_names():
    index, world = cl.make_index(FRAME), cl.World()
    index.move([1, 0], FRAME)
    index.insert(FRAME[:1])
    world.add_boxes(FRAME)
    for box in (FRAME.iloc[0], FRAME[:1], FRAME.to_records()[0], namedtuple("Rect", "x y w h")(0, 10, 2, 10)):
        assert (index.query(box).tolist(), world.query(box).tolist()) == ([1, 2], [0])
        assert boxes_overlap(box, FRAME).tolist() == [True, False]
        assert box_distance(FRAME, box).tolist() == [0, 1]
        assert cl.swept_boxes(box, (1, 0)).tolist() == [[0, 10, 3, 20]]
    assert Scene(FRAME).boxes.tolist() == Scene.from_frames([FRAME + 1, FRAME]).frame(1).boxes.tolist() == BOXES
    assert as_boxes(FRAME[:0]).shape == (0, 4)


def frame(header):
    return pd.DataFrame([range(len(header.split()))], columns=header.split())


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (frame("xmin ymin a b"), "do not give both ends on x"),
        (frame("xmin xmax a b"), "no column gives y"),
        (frame("a b w h"), "do not give both ends on x"),
        (frame("xmin ymin near xmax ymax far"), "only some of the columns"),
        (frame("xmin left ymin ymax"), "both mean xmin"),
        (frame("a_min a_max b_min b_max"), "not a low corner and then a high one"),
        (frame("a_west a_east a_south a_north"), "not a low corner and then a high one"),
        (frame("l r t b"), "not a low corner and then a high one"),
        (frame("bx by bw bh"), "not a low corner and then a high one"),
        (frame("px py sx sy"), "not a low corner and then a high one"),
        (frame("xa xb ya yb"), "not a low corner and then a high one"),
        (frame("start duration"), "not a low corner and then a high one"),
        (frame("id a b c"), "not a low corner and then a high one"),
        (frame("x y"), "give 2D points, not boxes"),
        (FRAME.assign(frame=[0, 1]), "row 1, column 'frame': '1' begins another frame"),
        (FRAME.assign(xmax=pd.array([2, None], "Int64")), "row 1, column 'xmax': an empty cell"),
        (FRAME.assign(xmax=[2, "wide"]), "row 1, column 'xmax': 'wide' is not a real number"),
        (FRAME.assign(xmax=pd.Timestamp(0)), "row 0, column 'xmax'.* is not a real number"),
        (np.ma.array([[0, 1], [0, 1]], mask=[[0, 0], [1, 1]]), "row 1: 0 is masked"),
        (list(np.ma.array([[0.0, 1], [0, 1]], mask=[[0, 0], [1, 1]])), "row 1: 0.0 is masked"),
        (np.ma.array(FRAME.to_records(index=False), mask=[0, 1]), "row 1, column 'xmin': an empty cell"),
        (TIMES, f"row 0: {T + 1} would be rounded"),
        (np.array(TIMES, np.uint64), "would be rounded"),
        (np.array(TIMES, str), "would be rounded"),
        ([[0.5, T + 1]], "would be rounded"),
        ([[2**63 - 2, 2**63 - 1]], "would be rounded"),
        ([[10**30, 10**30 + 1]], "would be rounded"),
        (pd.DataFrame({"a": [0.5], "b": [T + 1]}), "row 0, column 'b'.* would be rounded"),
        (pd.DataFrame(TIMES, columns=["xmin", "xmax"]), "row 1, column 'xmin'.* would be rounded"),
        ([[0, Decimal("1.00000000000000000001")]], "would be rounded"),
        ([[0, pd.NA]], "row 0 is not a row of real numbers"),
        ([["0", "1_0"]], "row 0 is not a row of real numbers"),
        ([[0, 1], [5, 2]], r"row 1 .* if these are 2D points, .*np.hstack"),
        (np.zeros((5, 3)), "if these are 3D points"),
    ],
)
def test_what_would_be_misread_is_refused(given, message):
    with pytest.raises(ValueError, match=message):
        cl.find_pairs(given)


@pytest.mark.skipif(np.finfo(np.longdouble).nmant <= 52, reason="long double is float64 here")
def test_long_doubles_must_fit():
    assert as_boxes(np.array([[0, 0.1]], np.longdouble)).tolist() == [[0, 0.1]]
    with pytest.raises(ValueError, match="would be rounded"):
        as_boxes(np.array(TIMES, np.longdouble))


@pytest.mark.parametrize("high", [T, 2**70, 1e150, Decimal("0.1"), Fraction(1, 4), "0.1", np.float32(0.1), True])
def test_what_converts_faithfully_is_taken(high):
    for given in ([[0, high]], [[0.0, high]], np.ma.array([[0, high]]), pd.DataFrame([[0, high]])):
        assert as_boxes(given).tolist() == [[0, float(high)]]


def test_broadcasting_calls_refuse_points_and_rounding():
    with pytest.raises(ValueError, match="boxes of 2 and 4 numbers do not compare"):
        boxes_overlap((1, 1), BOXES)
    with pytest.raises(ValueError, match="would be rounded"):
        boxes_overlap(*TIMES)
