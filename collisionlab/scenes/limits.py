"""What every reader shares: the limits on a file, and the error for a bad one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MAX_FILE_BYTES = 1 << 30
MAX_UNPACKED_BYTES = 1 << 30  # all that one file decompresses to
MAX_OBJECTS = 20_000_000  # tiles, features, triangles or table rows
MAX_NESTING = 64  # groups in groups, collections in collections


@contextmanager
def place(where: object) -> Iterator[None]:
    """Put `where` in front of any ValueError raised inside. Nested, this gives "file: place: cause"."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from None


def check_limit(amount: float, limit: int, what: str) -> None:
    """Refuse an `amount` of `what` (a plural, such as "objects") that is past its limit."""
    if amount > limit:
        raise ValueError(f"{amount:,} {what} is past the limit of {limit:,}")


def check_file(path: Path) -> None:
    """Refuse what is missing, not a regular file, or too large, without reading it."""
    if not path.is_file():
        raise ValueError("is not a regular file" if path.exists() else "no such file")
    check_limit(path.stat().st_size, MAX_FILE_BYTES, "bytes")


def read_bytes(path: Path, count: int = -1) -> bytes:
    """A file's content, or its first `count` bytes. Any failure is a ValueError, for `place` to name."""
    try:
        check_file(path)
        with path.open("rb") as file:
            return file.read(count)
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror}") from None
