"""Machine code that is kept on disk from one run of Python to the next.

numba notices an edit to a kernel's own file only, so a changed helper or constant in another file would leave stale
code behind. Here the key covers every source file of the kernel's subpackage, such as narrow/, and of kernels/.
Hence one rule: a kernel takes its helpers and constants from those two folders only.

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

_KERNELS = Path(__file__).parent
_PACKAGE = _KERNELS.parent


def _sources(folder: Path) -> dict[Path, int]:
    """The source files in and below a folder, each with the time at which it was saved."""
    # An editor's lock file, such as Emacs's ".#bvh.py", is no source.
    return {path: path.stat().st_mtime_ns for path in sorted(folder.rglob("[!.]*.py"))}


# The package imports this file before any other that holds a kernel or a constant of one.
_AT_IMPORT = {name: _sources(_PACKAGE / name) for name in ("kernels", "broad", "narrow", "experiments")}


def _source_key(function: Callable[..., Any]) -> bytes | None:
    """A hash of all the source that a kernel can reach, or None if any of it was saved after the import."""
    subpackage = function.__module__.split(".")[1]
    digest = hashlib.sha256()
    try:
        for path, saved in (_AT_IMPORT["kernels"] | _AT_IMPORT[subpackage]).items():
            digest.update(path.read_bytes())
            if path.stat().st_mtime_ns != saved:
                return None
    except FileNotFoundError:
        return None
    return digest.digest() if Path(inspect.getfile(function)) in _AT_IMPORT[subpackage] else None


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
    package, _, module = function.__module__.partition(".")
    if package != _PACKAGE.name or module.partition(".")[0] not in _AT_IMPORT:
        return NullCache()
    try:
        return KernelCache(function)
    except RuntimeError:
        _warn_once("no folder for them can be written to. Name one in NUMBA_CACHE_DIR")
        return NullCache()
