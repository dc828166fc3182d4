import itertools
import os
import signal
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scene_checks import everything, load, refusal

from collisionlab.formats import load_scene
from collisionlab.formats.tiled import write_rectangles
from collisionlab.paths import data_path, user_path
from collisionlab.scenes import GENERATORS, Scene, uniform

FORM_1 = Path(__file__).parents[2] / "stored" / "scene_format_1.csv"
NAMES = ["=1+1", "+x", "-2", "@a", "007", "1e3", "NA", "nan", "None", "TRUE", "", " a ", "'", "'a", "#1", "Total"]
NAMES += ["a,b", 'a"b', "a\nb", "a\rb", "\ta", "a\0", "$x$", "<b>", "壁", "Mar 1", "end"]


def round_trip(scene, path, **arguments):
    scene.save(path, **arguments)
    return load_scene(path)


def test_version_1_of_the_saved_form_still_loads_and_is_what_is_written(tmp_path):
    scene = load_scene(FORM_1)
    wall, ball = [0, 0, 8, 16], [0.5, 1.5, 1.5, 2.5]
    frames = [
        [[], [], [], []],
        [[wall, ball], [1, 0], [2**63 + 1, 2], [2**64 - 1, 1]],
        [[wall, [1.5, 1.5, 2.5, 2.5], [5, 5, 6, 7]], [2, 0, 2], [2**63 + 1, 2, 1], [2**64 - 1, 1, 0]],
    ]
    types = ["=1+1", "NA", '\' a, "b" ']
    labels = [["007", "ball", "ball"], types, ["walls", "", ""], [False, True, False], [2, 4, 6]]
    assert everything(scene) == (2, frames, labels, (8, 16))
    scene.save(tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_text() == FORM_1.read_text()


def test_a_later_version_and_a_cut_row_are_refused(tmp_path):
    text = FORM_1.read_text()
    assert "needs a newer collisionlab" in refusal(tmp_path, text.replace(",1\n", ",2\n"))
    for cut in range(text.rindex("6,ball") + 1, len(text) - 1):
        assert refusal(tmp_path, text[:cut]).startswith("line 6")


@pytest.mark.parametrize("name", GENERATORS)
def test_generated_scenes_come_back_identical(tmp_path, name):
    for dim in (2,) if name == "brick_level" else (1, 2, 3):
        scene = GENERATORS[name](30, dim=dim, size=0.1, moving_fraction=0.5, frames=4)
        again = round_trip(scene, tmp_path / "a.csv")
        assert everything(again) == everything(scene) and again.digest() == scene.digest()


@pytest.mark.parametrize("seed", range(5))
def test_random_recordings_come_back_identical(tmp_path, seed):
    rng = np.random.default_rng(seed)
    rows = [
        (k / 4, f"o{i}", *rng.choice([0.1, 1e9 / 3], 2), *([1, 2, None] if i % 2 else [None, None, rng.random()]))
        for k in range(6)
        for i in rng.permutation(6)[: rng.integers(5)]
    ]
    table = pd.DataFrame(rows, columns=["frame", "id", "x", "y", "w", "h", "r"])
    scene = load_scene(table.assign(activity=rng.integers(3, size=len(rows)), mask=rng.integers(1, 3, len(rows))))
    again = round_trip(scene, tmp_path / "a.tsv")
    assert everything(again) == everything(scene) and again.digest() == scene.digest()
    assert [repr(shape) for shape in again.shapes] == [repr(shape) for shape in scene.shapes]


@pytest.mark.parametrize("ids", [NAMES, [str(i) for i in range(len(NAMES))], [2**63 - 1] * len(NAMES)])
def test_awkward_names_come_back_and_stay_text_for_other_programs(tmp_path, ids):
    boxes = uniform(len(NAMES)).boxes
    scene = Scene.from_frames([boxes, boxes + 1], ids=ids, types=NAMES, layers=NAMES[::-1])
    assert everything(round_trip(scene, tmp_path / "a.csv")) == everything(scene)
    written = pd.read_csv(tmp_path / "a.csv")["type"].dropna()
    assert len(written) == 2 * (len(NAMES) - 1)
    assert all(text[0] == "'" or text[0].isalpha() for text in written)


def test_a_name_that_reads_like_a_header_is_data(tmp_path):
    scene = Scene([[0, 1]], types="a x y z w h r\nx,y,w,h\n")
    assert everything(round_trip(scene, tmp_path / "a.csv")) == everything(scene)


@pytest.mark.parametrize("dim", [1, 2, 3])
def test_an_empty_scene_keeps_its_dimension_and_frames(tmp_path, dim):
    scene = uniform(0, dim=dim, frames=3)
    assert everything(round_trip(scene, tmp_path / "a.csv")) == everything(scene)


def test_a_saved_file_survives_a_european_spreadsheet_and_pandas(tmp_path):
    scene = load_scene(FORM_1)
    scene.save(tmp_path / "a.csv")
    table = pd.read_csv(tmp_path / "a.csv")
    assert everything(load_scene(table)) == everything(scene)
    assert everything(load(tmp_path, table.to_csv(sep=";", decimal=","))) == everything(scene)


def test_other_shapes_are_saved_as_boxes_only_on_request(tmp_path):
    scene = load_scene(data_path("parcels.geojson"))
    with pytest.raises(ValueError, match=r"object 0 is a Polygon.*shapes_as_boxes=True"):
        scene.save(tmp_path / "a.csv")
    assert not list(tmp_path.iterdir())
    again = round_trip(scene, tmp_path / "a.csv", shapes_as_boxes=True)
    assert np.array_equal(again.boxes, scene.boxes) and not again.shaped.any()


def test_a_failed_save_leaves_the_old_file_whole_and_no_litter(tmp_path, monkeypatch):
    path = tmp_path / "a.csv"
    path.write_text("old")
    with pytest.raises(ValueError, match="surrogates"):
        Scene([[0, 1]], types="a\ud800").save(path)

    def full_disk(descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        uniform(5).save(path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    "save", [Scene.save, lambda scene, path: write_rectangles(scene, path.with_suffix(".tmx"))], ids=["table", "map"]
)
def test_ctrl_c_at_any_line_leaves_a_whole_file_and_no_draft(tmp_path, save):
    scene, path = Scene([[0, 0, 1, 1]]), tmp_path / "a.csv"
    save(scene, path)
    (path,) = tmp_path.iterdir()
    whole = path.read_bytes()
    for moment in itertools.count(1):
        path.unlink(missing_ok=True)
        lines = itertools.count(1)

        def interrupt(frame, event, argument, lines=lines, moment=moment):
            if event == "line" and next(lines) == moment:
                signal.raise_signal(signal.SIGINT)
            return interrupt if Path(frame.f_code.co_filename).name in ("atomic.py", "save.py") else None

        sys.settrace(interrupt)
        try:
            save(scene, path)
            break
        except KeyboardInterrupt:
            assert [file.read_bytes() for file in tmp_path.iterdir()] in ([], [whole])
        finally:
            sys.settrace(None)
    assert moment > 5


def test_a_table_is_not_written_over_a_map(tmp_path):
    with pytest.raises(ValueError, match=r"should end in \.csv"):
        uniform(5).save(tmp_path / "level.tmx")


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    Scene([[0, 1]]).save("~/a.csv")
    assert load_scene(tmp_path / "a.csv").boxes.tolist() == load_scene("~/a.csv").boxes.tolist() == [[0, 1]]


@pytest.mark.parametrize("name", ["~draft.csv", "~$book.csv", "~root", "~root/a.csv"])
def test_a_name_that_begins_with_a_tilde_is_no_users_folder(name):
    assert user_path(name) == Path(name)
