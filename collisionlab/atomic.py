"""Writing a file wholly or not at all."""

import os
import shutil
import uuid
from collections.abc import Callable
from pathlib import Path

from .interrupts import uninterruptible
from .paths import user_path


def replace_file(path: str | os.PathLike[str], write: Callable[[Path], object]) -> None:
    """Let `write` make a draft, and swap it in. After an error or Ctrl-C, the old file is whole and no draft stays.

    This is no context manager, because Ctrl-C can arrive between a `with` block and the manager's cleanup.
    """
    target = Path(os.path.realpath(user_path(path)))
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    discard_draft = uninterruptible(draft.unlink)
    try:
        write(draft)
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    finally:
        discard_draft(missing_ok=True)
