"""Telling a user's code from the libraries that it calls, and saying where it failed."""

import re
import sysconfig
import textwrap
import traceback
from pathlib import Path

_LIBRARIES = (Path(__file__).parents[1], sysconfig.get_path("stdlib"))
_NUMBA_PLACE = re.compile(r'File "(.+?)", line (\d+)')
_NUMBA_NOISE = re.compile(r"\x1b\[[\d;]*m|Failed in \w+ mode pipeline.*")


def in_library(file: str) -> bool:
    installed = re.search(r"[/\\](site|dist)-packages[/\\]|^<frozen", file)
    return bool(installed) or any(Path(file).is_relative_to(folder) for folder in _LIBRARIES)


def summary(error: BaseException) -> str:
    """An exception in a line of whole words. Of numba's pages, the cause without the candidates that it tried."""
    text = re.split(r"\n\s*(?:There are \d+ candidate|During: |File \")", _NUMBA_NOISE.sub("", str(error)))[0]
    short = textwrap.shorten(text, 300, placeholder=" ...", break_on_hyphens=False)
    return f"{type(error).__name__}: {short}"


def users_line(error: BaseException) -> str:
    """The last line of the user's own that led to an exception, or ""."""
    # Frames from inside a library's Cython code have relative paths.
    frames = [f for f in traceback.extract_tb(error.__traceback__) if not in_library(f.filename)]
    frames = [f for f in frames if not f.filename.endswith((".pyx", ".pxi", ".pxd", ".c"))]
    if type(error).__module__.startswith("numba"):  # The code never ran, so only the message knows the line.
        for file, number in _NUMBA_PLACE.findall(str(error)):
            frame = traceback.FrameSummary(str(Path(file).resolve()), int(number), "compiled code")
            if not in_library(frame.filename):
                frames.append(frame)
                break
    if not frames:
        return ""
    last = frames[-1]
    return f"in {last.name}, line {last.lineno}" + (f": {last.line}" if last.line else "")
