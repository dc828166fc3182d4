"""Where the course's notebooks and data live: inside the package in a wheel, beside it in a checkout."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
COURSE = _PACKAGE / "course" if (_PACKAGE / "course").is_dir() else _PACKAGE.parent


def data_path(name: str) -> Path:
    """The path of a file that ships in data/, from any working directory."""
    return COURSE / "data" / name


def user_path(path: str | os.PathLike[str]) -> Path:
    """A path that a user gave, to read or to write: `~` is the home folder."""
    given = Path(path)
    # Windows would take the name ~draft.csv for the folder of a user called draft.csv.
    return given.expanduser() if given.parts[:1] == ("~",) else given
