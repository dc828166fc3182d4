"""The `collisionlab` command and the reader's copy of the course. test_browser.py starts the real server."""

import shutil
import socket
from contextlib import nullcontext
from importlib.metadata import version
from pathlib import Path

import pytest
from jupyterlab.labapp import LabApp

from collisionlab.commands import cli, lab

FILES = {"notebooks/00_start_here.ipynb": "first", "notebooks/01.ipynb": "second", "data/maps/a.tmx": "map"}


@pytest.fixture(autouse=True)
def launches(tmp_path, monkeypatch):
    """Stand in a tiny course, and record what would be compiled and launched."""
    litter = {"notebooks/.ipynb_checkpoints/01.ipynb": "", "data/__pycache__/a.pyc": "", "Makefile": ""}
    for name, text in (FILES | litter).items():
        (tmp_path / "course" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "course" / name).write_text(text)
    calls = []
    monkeypatch.setattr(lab, "COURSE", tmp_path / "course")
    monkeypatch.setattr(lab, "warm_up", lambda jobs: calls.append("warm up"))
    monkeypatch.setattr(lab, "warming_up_in_background", nullcontext)
    monkeypatch.setattr(LabApp, "launch_instance", calls.append)
    monkeypatch.chdir(tmp_path)
    return calls


def contents(folder):
    files = filter(Path.is_file, Path(folder).rglob("*"))
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def test_lab_copies_then_compiles_then_opens_the_first_chapter(launches):
    assert cli.main(["lab"]) == 0
    assert contents("collisionlab-course") == FILES
    first, options = launches
    assert first == "warm up"
    assert f"--ServerApp.root_dir={Path('collisionlab-course').resolve()}" in options
    assert "--LabApp.default_url=/lab/tree/notebooks/00_start_here.ipynb" in options
    assert "--no-browser" not in options


def test_a_second_run_keeps_edits_and_restores_what_is_missing(capsys):
    cli.main(["lab", "my course"])
    mine = {"notebooks/01.ipynb": "edited", "notebooks/notes.txt": "mine"}
    for name, text in mine.items():
        Path("my course", name).write_text(text)
    Path("my course/data/maps/a.tmx").unlink()
    capsys.readouterr()
    cli.main(["lab", "my course"])
    assert contents("my course") == FILES | mine
    assert "Kept your version of notebooks/01.ipynb." in capsys.readouterr().out


def test_an_update_brings_the_new_files_and_loses_no_homework():
    cli.main(["lab", "mine"])
    Path("mine/notebooks/notes.txt").write_text("notes")
    for week in ("week 1", "week 2"):
        Path("mine/notebooks/01.ipynb").write_text(week)
        Path("course/data/maps/a.tmx").write_text(f"corrected in {week}")
        assert cli.main(["lab", "mine", "--update"]) == 0
    assert cli.main(["lab", "mine", "--update"]) == 0
    assert contents("mine/data") == {"maps/a.tmx": "corrected in week 2"}
    assert contents("mine/notebooks") == {"00_start_here.ipynb": "first", "01.ipynb": "second", "notes.txt": "notes"}
    assert sorted(map(contents, Path("mine").glob("backup-*")), key=lambda files: files["notebooks/01.ipynb"]) == [
        {"notebooks/01.ipynb": "week 1", "data/maps/a.tmx": "map"},
        {"notebooks/01.ipynb": "week 2", "data/maps/a.tmx": "corrected in week 1"},
    ]


def test_the_checkout_itself_is_opened_in_place(capsys):
    before = contents("course")
    assert cli.main(["lab", "course", "--update"]) == 0
    assert contents("course") == before
    assert capsys.readouterr().out == ""


def test_a_copy_cut_short_is_not_taken_for_an_edit(monkeypatch):
    def full_disk(source, copy):
        copy.write_text("half")
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfile", full_disk)
        assert cli.main(["lab", "mine"]) == 1
    assert cli.main(["lab", "mine"]) == 0
    assert contents("mine") == FILES


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "required"),
        (["play"], "play"),
        (["lab", "--fast"], "--fast"),
        (["lab", "--port", "http"], "1 to 65535"),
        (["lab", "--port", "70000"], "1 to 65535"),
        (["lab", "course/Makefile"], "is a file"),
        (["lab", "course/Makefile/inside"], "Makefile"),
    ],
)
def test_bad_input_gives_one_line_and_a_failing_exit(arguments, cause, capsys, launches):
    with pytest.raises(SystemExit) as stop:
        raise SystemExit(cli.main(arguments))
    assert stop.value.code in (1, 2)
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert launches == []


def test_a_taken_port_is_reported_before_any_work(capsys, launches):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert cli.main(["lab", "--port", str(port)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert f"port {port} is taken" in line
    assert launches == []


def test_version(capsys):
    with pytest.raises(SystemExit):
        cli.main(["--version"])
    assert capsys.readouterr().out == f"collisionlab {version('collisionlab')}\n"
