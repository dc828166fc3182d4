"""Headers and rows that do not line up are matched rightly or refused, in a table of any length."""

import numpy as np
import pandas as pd
import pytest
from scene_checks import load, refusal

CIRCLE = [0.5, 1.5, 1.5, 2.5]  # at (1, 2), of radius 0.5
FRAME = pd.DataFrame({"x": 1, "y": 2, "radius": 0.5, "my note": "a", "top speed": range(12)})


@pytest.mark.parametrize(
    "table",
    [
        "x [m] y [m] radius [m] vx vy\n1 2 0.5 3 4",
        "# x (in m) y (in m) r (in m) v [m / s]\n1 2 0.5 3 ",
        '"x [m, SI]","y [m, SI]",r,vx,vy\n1,2,0.5,3,4',
        "center x  center y  radius  vx  vy\n1 2 0.5 3 4",
        "body mass  x  y  r  top speed\n9 1 2 0.5 3",
        '"body mass" x y r\n9 1 2 0.5',
        "# x y r\n1\t2\t0.5",
        "# x y r m n\n1 2 .5 4 55",
        "    x y r\n1 2 0.5",
        '"x" "y" "r" "m"\n"1" 1 2 0.5 3\n"2" 1 2 0.5 3',
        '"x","y","r","m"\n"7",1,2,0.5,',
        '"m","x","y","r"\n"1",9,1,2,0.5',
        '"x","y","r","m"\n"1","2","0.5","3",',
        "x\ty\tr\nball\t1\t2\t0.5",
        "  x y r m\n0 1 2 0.5 3",
        "x,y,r,,\n1,2,0.5",
        "x,y,r\n1,2,0.5,,",
        "x,y,r,note\n1,2,0.5",
        "x y r m colour\n1 2 0.5 3 red\n1 2 0.5 3",
        "x,y,r,size\n1,2,0.5,large",
        FRAME.to_string(),
        FRAME.iloc[:, :4].to_string(),
        FRAME.to_string(index=False),
        FRAME.to_csv(),
    ],
)
def test_cells_find_their_headers(tmp_path, table):
    assert np.unique(load(tmp_path, table).boxes, axis=0).tolist() == [CIRCLE]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("x m y m r m vx vy\n1 2 0.5 3 4", "line 2: has 5 cells, but the header has 8"),
        ("center x center y radius\n1 2 0.5", "line 2: has 3 cells, but the header has 5"),
        ("x, m,y, m,r, m,vx,vy\n1,2,0.5,3,4", "line 2: has 5 cells, but the header has 8"),
        ("body mass x y r vx\n9 1 2 0.5 3", "line 2: has 5 cells, but the header has 6"),
        ("x y size x size y\n10 20 30 40", "line 1: columns 'x' and 'x' both mean x"),
        ("x,y,r,m\n1,2,0.5,3\n1,0.5,3", "line 3: has 3 cells, but the header has 4"),
        ("x y r m\n1 2 5 3\n1   5 3 ", "line 3: has 3 cells, but the header has 4"),
        ("x y r m note\n1 2 5 3 a\n1   5 3 b", "line 3: has 4 cells, but the header has 5"),
        ("x,y,r\n0,1,2,3\n1,1,2,3", "line 2: has 4 cells, but the header has 3"),
        ("name x y r\nbig rock 1 2 3", "line 2: has 5 cells, but the header has 4"),
        ("xmin,xmax\n0,1700000000000000001", "line 2, column 'xmax': '1700000000000000001' would be rounded"),
    ],
)
def test_cells_that_may_stand_under_another_header_are_refused(tmp_path, table, message):
    assert refusal(tmp_path, table).startswith(message)


def test_a_fault_in_another_layer_does_not_matter(tmp_path):
    assert load(tmp_path, "x,w,layer\n0,1,a\n?,1,b", layers="a").boxes.tolist() == [[0, 1]]


LONG = 33_000  # more rows than are read at a time


def test_a_long_table_is_read_as_one(tmp_path):
    rows = [f"{k}\t{k}\t1" for k in range(LONG)]
    scene = load(tmp_path, "\r".join(["id\tx\tw", *rows, "007\t0,5\t1"]))
    assert scene.ids.tolist() == [*map(str, range(LONG)), "007"]
    assert scene.boxes[:, 0].tolist() == [*range(LONG), 0.5]


def test_a_long_table_keeps_its_line_numbers(tmp_path):
    table = "x,w\r\n" + "0,1\r\n" * LONG + "\r\n0,-1"
    assert refusal(tmp_path, table).startswith(f"line {LONG + 3}, column 'w': '-1' is negative")
