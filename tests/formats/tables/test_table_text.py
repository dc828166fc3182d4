"""Text files as people really save them, and broken ones."""

import numpy as np
import pytest
from scene_checks import everything, load, refusal

from collisionlab.formats import load_scene

CLEAN = "type,x,y,width,height\nmür,-1.5,0,1200,2\nbox,3,1250.125,4,4\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "thousands points": EUROPEAN.replace("1200", "1.200").replace("1250", "1.250"),
    "thousands commas": CLEAN.replace("1200", '"1,200"').replace("1250.125", '"1,250.125"'),
    "thousands spaces": EUROPEAN.replace("1200", "1\u202f200"),
    "minus sign and exponent": CLEAN.replace("-", "\u2212").replace("1200", "1.2E+03"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "header case and spaces": CLEAN.replace("type,x,y,width", " Type , X,Y ,WIDTH"),
    "title": 'Level "one, left, right\nwidth,800,height,600\ngravity,0,9.8\n\n' + CLEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "empty rows": "\n,,,,\n" + CLEAN.replace("\n", "\n\n  \n,,,,\n"),
    "comments": "# made by hand\n" + CLEAN.replace("\n", "\n# a note, with a comma\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "all quoted": "".join('"' + line.replace(",", '" , "') + '"\n' for line in CLEAN.split()),
    **{
        f"{encoding} {'with' if mark else 'without'} a mark": (mark + EUROPEAN).encode(encoding)
        for encoding in ("utf-8", "utf-16-le", "utf-16-be")
        for mark in ("", "\ufeff")
    },
    "utf-32": CLEAN.encode("utf-32"),
    "utf-32-be": ("\ufeff" + CLEAN).encode("utf-32-be"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_gives_the_clean_scene(tmp_path, form):
    scene = load(tmp_path, FORMS[form])
    assert scene.boxes.tolist() == [[-1.5, 0, 1198.5, 2], [3, 1250.125, 7, 1254.125]]
    assert everything(scene) == everything(load(tmp_path, CLEAN))


@pytest.mark.parametrize(("word", "encoding"), [("mür", "cp1252"), ("стена", "cp1251"), ("壁", "shift_jis")])
def test_a_legacy_encoding_must_be_named(tmp_path, word, encoding):
    content = CLEAN.replace("mür", word).encode(encoding)
    assert "encoding=" in refusal(tmp_path, content)
    assert load(tmp_path, content, encoding=encoding).types[0] == word


def test_one_stray_byte_does_not_garble_the_rest(tmp_path):
    message = refusal(tmp_path, CLEAN.encode() + b"\xe9,0,0,1,1")
    assert f"byte {len(CLEAN.encode())}" in message and "encoding=" in message


def test_numpys_own_text_form_is_read_to_the_last_bit(tmp_path):
    boxes = np.sort(np.random.default_rng(0).random((50, 4)))
    np.savetxt(tmp_path / "a.txt", boxes, header="xmin ymin xmax ymax")
    assert np.array_equal(load_scene(tmp_path / "a.txt").boxes, boxes)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("0,0,one,1", "line 4, column 'xmax': 'one' is not a number"),
        ("0,0,1_0,1", "line 4, column 'xmax': '1_0' is not a number"),
        ("#DIV/0!,0,1,1", "line 4, column 'xmin': '#DIV/0!' is not a number"),
        ("#N/A,#N/A,#N/A,#N/A", "line 4, column 'xmin': an empty cell or a missing value stands where"),
        ("0,,1,1", "line 4, column 'ymin': an empty cell"),
        ("0,0,1,NaN", "line 4, column 'ymax': an empty cell or a missing value"),
        ("0,0,1,1e999", "line 4, column 'ymax': '1e999' is beyond"),
        ("5,0,1,1", "line 4, column 'xmin': '5' is greater than 'xmax'"),
        ('0,0,"1,5",2', "line 4, column 'xmax': '1,5' does not use this table's decimal mark"),
        ("0,0,1", "line 4: has 3 cells, but the header has 4; is it cut short?"),
        ("0,0,1,5,2", "line 4: has 5 cells"),
        ('0,0,1,"1\n0,0,1,1', "line 4: a quote is opened and never closed"),
        ("xmin,ymin,xmax,ymax", "line 4, column 'xmin': 'xmin' is not a number"),
        ("Total,0,1,1", "line 4: this is a row of totals"),
    ],
)
def test_a_broken_row_is_named_with_its_line_and_cause(tmp_path, rows, message):
    assert refusal(tmp_path, f"xmin,ymin,xmax,ymax\n\n0,0,0.5,1\n{rows}\n").startswith(message)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y,w,h\n0,0,-1,1", "line 2, column 'w': '-1' is negative"),
        ("x,y,r\n0,,1", "line 2, column 'y': an empty cell"),
        ("x (m),y (m),w (cm),h (cm)\n0,0,1,1", "line 1: the header mixes the units"),
        ("0,0,1,1\nx,y,w,h\n0,0,1,1", "line 1: looks like data"),
        ("left,right,top,bottom\n0,1,0,1\n0,1,0,1\n0,1,1,0", "line 4, column 'top'"),
        ("x,w,activity\n0,1,asleep", "line 2, column 'activity': 'asleep' is not active"),
        ("x,w,mask\n0,1,1.8E+19", "line 2, column 'mask': '1.8E+19' is not a 64-bit integer"),
        ("frame,id,x,w\n0,1,0,1\n0,1,0,1", "line 3, column 'id': '1' appears twice in one frame"),
        ("frame,id,x,w\n0,1,0,1\n1,,0,1", "line 3, column 'id': an empty cell"),
        ("frame,x,w\n0,0,1\n1,0,1\n1,0,1", "line 3, column 'frame': '1' has another number of rows"),
        (" \n", "is empty"),
    ],
)
def test_a_broken_table(tmp_path, text, message):
    assert refusal(tmp_path, text).startswith(message)


def test_a_short_first_row_is_not_taken_for_a_title(tmp_path):
    assert refusal(tmp_path, "0,0,1\n0,0,1,1", columns=["x", "y", "w", "h"]).startswith("line 1: looks like data")


def test_a_stray_quote_does_not_swallow_rows_but_a_note_may_have_two_lines(tmp_path):
    table = 'xmin,ymin,xmax,ymax,type\n0,0,1,1,"big\n{}"c"\n'
    assert "line 2: a quoted cell runs over rows" in refusal(tmp_path, table.format("0,0,2,2,b\n0,0,3,3,"))
    assert load(tmp_path, 'xmin,ymin,xmax,ymax,type\n0,0,1,1,"big\n1, 2"\n').types.tolist() == ["big\n1, 2"]
