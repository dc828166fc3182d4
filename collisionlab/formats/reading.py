"""What every reader shares: a file's bytes, its text, and the error for a missing one."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ..limits import MAX_FILE_BYTES, MAX_NESTING, check_limit

NAME_THE_ENCODING = "save the file as UTF-8, or name its encoding, as in encoding='cp1252'"


class MissingFiles(ValueError):
    """A file refers to others that are not there. `paths` says where each was looked for."""

    paths: tuple[Path, ...] = ()

    @classmethod
    def at(cls, paths: Iterable[Path]) -> "MissingFiles":
        missing = tuple(dict.fromkeys(paths))
        listed = ", ".join(f"{str(path)!r:.300}" for path in missing)
        error = cls(f"needs more files, but there is no such file as {listed}")
        error.paths = missing
        return error


def check_file(path: Path) -> None:
    """Refuse what is missing, not a regular file, or too large, without reading it."""
    if not path.is_file():
        tried = "" if path.is_absolute() else f" (looked for {path.absolute()})"
        raise ValueError("is not a regular file" if path.exists() else f"no such file{tried}")
    check_limit(path.stat().st_size, MAX_FILE_BYTES, "bytes")


def read_bytes(path: Path, count: int = -1) -> bytes:
    """A file's content, or its first `count` bytes. Any failure is a ValueError, for `errors_at` to name."""
    try:
        check_file(path)
        with path.open("rb") as file:
            return file.read(count)
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror}") from None


def read_text(path: Path, encoding: str | None = None) -> str:
    return decode_text(read_bytes(path), encoding)


def decode_text(data: bytes, encoding: str | None = None) -> str:
    """Text in `encoding`, or else in the form of Unicode that its first bytes show."""
    try:
        return data.decode(encoding or json.detect_encoding(data)).removeprefix("\ufeff")
    except LookupError:
        raise ValueError(f"encoding={encoding!r} is not a known encoding") from None
    except UnicodeDecodeError as error:
        raise ValueError(f"is not text in {error.encoding} at byte {error.start:,}; {NAME_THE_ENCODING}") from None


def without_zeros(data: bytes) -> bytes:
    """The bytes without a byte-order mark or zeros, so that ASCII keywords can be found in any form of Unicode."""
    return data.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")


def parse_json(data: bytes, encoding: str | None = None, parse_float: Callable[[str], Any] = float) -> Any:
    try:
        return json.loads(decode_text(data, encoding), parse_float=parse_float)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno}, column {error.colno}: broken JSON: {error.msg}") from None
    except RecursionError:
        raise ValueError(f"its nesting is past the limit of {MAX_NESTING}") from None
