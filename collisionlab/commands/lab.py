"""Give the reader a copy of the course and open it in JupyterLab."""

import os
import shutil
import socket
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..atomic import replace_file
from ..paths import COURSE
from .warmup import FIRST_CHAPTER_JOBS, warm_up, warming_up_in_background

FIRST_CHAPTER = "notebooks/00_start_here.ipynb"


def _course_files() -> Iterator[Path]:
    for part in ("notebooks", "data", "docs"):
        for source in sorted((COURSE / part).rglob("*")):
            name = source.relative_to(COURSE)
            if source.is_file() and not any(step.startswith((".", "__")) for step in name.parts):
                yield name


def _differs(copy: Path, source: Path) -> bool:
    return os.path.lexists(copy) and not (copy.is_file() and copy.read_bytes() == source.read_bytes())


def _move_to_backup(folder: Path, names: list[Path]) -> Path:
    backup = Path(tempfile.mkdtemp(prefix=time.strftime("backup-%Y-%m-%d-"), dir=folder))
    shutil.copymode(folder, backup)
    for name in names:
        (backup / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(folder / name, backup / name)
    return backup


def copy_course(folder: Path, *, update: bool = False) -> None:
    """Copy the files that `folder` lacks. With `update`, first move those that differ into a backup folder."""
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file; name a folder for your copy of the course")
    names = list(_course_files())
    if differing := [name for name in names if _differs(folder / name, COURSE / name)]:
        listed = ", ".join(name.as_posix() for name in differing)
        if update:
            print(f"Moved your version of {listed} to {_move_to_backup(folder, differing)}")
        else:
            print(f"Kept your version of {listed}. With --update, they move to a backup folder and you get new ones.")
    missing = [name for name in names if not os.path.lexists(folder / name)]
    for name in missing:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        # Half a file under the real name would pass for the reader's edit, and be kept for ever.
        replace_file(folder / name, partial(shutil.copyfile, COURSE / name))
    if missing:
        print(f"Copied {len(missing)} files of the course to {folder}")


def _check_port(port: int) -> None:
    """Fail now and briefly: Jupyter would only say so after the compiling, at the end of a long log."""
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise OSError(f"port {port} is taken or not allowed; name another, or leave --port out") from error


def open_lab(folder: Path, *, port: int | None = None, browser: bool = True, update: bool = False) -> None:
    """Copy the course, compile the first chapter's kernels, and serve JupyterLab until it is stopped."""
    from jupyterlab.labapp import LabApp

    if port is not None:
        _check_port(port)
    folder = folder.expanduser().resolve()
    copy_course(folder, update=update)
    # A failure is reported and the lab still opens, because the reader may be editing that very kernel.
    warm_up(FIRST_CHAPTER_JOBS)

    options = [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{FIRST_CHAPTER}"]
    if port is not None:
        options += [f"--port={port}", "--ServerApp.port_retries=0"]
    if not browser:
        options.append("--no-browser")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.append("--allow-root")  # Most containers run as root. The token is still required.
    with warming_up_in_background():
        LabApp.launch_instance(options)
