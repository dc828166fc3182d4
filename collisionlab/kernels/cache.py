"""Machine code that is kept on disk from one run of Python to the next.

numba notices an edit to a kernel's own file only, so a changed helper or constant in another file would leave stale
code behind. Here the key covers every source file of the kernel's subpackage, such as narrow/, and the shared ones:
kernels/, boxes.py and floats.py. Hence one rule: a kernel takes its helpers and constants from those files only.

The key is the source as it was imported. Once a file has been saved since then, the disk no longer tells what this
process runs, so the process compiles for itself and leaves the cache alone.
"""

import hashlib
import inspect
import os
import pickle
import uuid
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

_PACKAGE = Path(__file__).parent.parent
_SHARED = {"kernels", "boxes.py", "floats.py"}


def _subpackage_of(source: Path) -> str:
    """The subpackage that a source file belongs to, or the name of a file that belongs to none."""
    return source.relative_to(_PACKAGE).parts[0]


# The time at which each source file was saved. An editor's lock file, such as ".#bvh.py", is no source.
_SAVED_AT = {path: path.stat().st_mtime_ns for path in sorted(_PACKAGE.rglob("[!.]*.py"))}


@cache
def _sources(subpackage: str) -> list[Path]:
    return [path for path in _SAVED_AT if _subpackage_of(path) in _SHARED | {subpackage}]


def _source_key(function: Callable[..., Any]) -> bytes | None:
    """A hash of all the source that a kernel can reach, or None if any of it was saved after the import."""
    digest = hashlib.sha256()
    try:
        for path in _sources(_subpackage_of(Path(inspect.getfile(function)))):
            digest.update(path.read_bytes())
            if path.stat().st_mtime_ns != _SAVED_AT[path]:
                return None
    except FileNotFoundError:
        return None
    return digest.digest()


@cache
def _warn_once(cause: str) -> None:
    warnings.warn(f"collisionlab cannot keep its compiled kernels, so they compile again: {cause}", stacklevel=1)


class KernelCache(NullCache):
    """One file for each signature and processor. It holds the key and then the code, so the two cannot disagree."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._format = CompileResultCacheImpl(function)

    def _path(self, signature: Any, processor: Any) -> Path:
        variant = repr((signature, processor, numba.__version__, numba.config.BOUNDSCHECK, int(numba.config.OPT)))
        name = f"{self._format.filename_base}-{hashlib.sha256(variant.encode()).hexdigest()[:16]}.nbc"
        return Path(self._format.locator.get_cache_path(), name)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            stored = self._path(signature, context.codegen().magic_tuple()).read_bytes()
        except OSError:
            return None
        key = _source_key(self._function)
        if key is None or not stored.startswith(key):
            return None
        # numba would first load its whole compiler, for half a second. Finished code needs only the runtime.
        rtsys.initialize(context)
        try:
            return self._format.rebuild(context, pickle.loads(stored.removeprefix(key)))
        except (pickle.UnpicklingError, EOFError):  # A power cut can leave a file cut short.
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        key = _source_key(self._function)
        if key is None or not self._format.check_cachable(compiled):
            return
        path = self._path(signature, compiled.codegen.magic_tuple())
        draft = path.with_name(f"{uuid.uuid4().hex}.tmp")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(key + dumps(self._format.reduce(compiled)))
            os.replace(draft, path)
        except OSError as error:
            _warn_once(f"{error.strerror}. NUMBA_CACHE_DIR can name another folder for them")
            with suppress(OSError):
                draft.unlink()


def open_cache(function: Callable[..., Any]) -> NullCache:
    """The cache of one kernel. A kernel from outside the package has none, since its sources are not known."""
    if Path(inspect.getfile(function)) not in _SAVED_AT:
        return NullCache()
    try:
        return KernelCache(function)
    except RuntimeError:
        _warn_once("no folder for them can be written to. Name one in NUMBA_CACHE_DIR")
        return NullCache()
