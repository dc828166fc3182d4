"""The decorators that compile kernels with numba and cache them safely.

numba notices an edit to a kernel's own file only, so a changed helper or constant in another file would leave
stale machine code behind. Here the cache key covers every source file in the kernel's folder. Hence one rule:
a kernel uses helpers and constants from its own folder only.
"""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _source_digest(folder: Path) -> str:
    sources = [Path(__file__), *sorted(folder.glob("*.py"))]
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


class _FolderCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Bounds checking changes the machine code, but numba leaves it out of its own key.
        self._extra_key = (_source_digest(Path(inspect.getfile(function)).parent), numba.config.BOUNDSCHECK)

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        return (*super()._index_key(sig, codegen), self._extra_key)


def _compile(function: Function, *, allocates: bool) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=allocates)(function)
    compiled._cache = _FolderCache(function)
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile a loop over arrays that its caller allocated. It pays for no reference counting."""
    return _compile(function, allocates=False)


def allocating_kernel(function: Function) -> Function:
    """Compile a loop that creates or returns arrays."""
    return _compile(function, allocates=True)


def inline(function: Function) -> Function:
    """Mark a small helper to be compiled into the kernels that call it. From Python it runs as plain Python."""
    return cast(Function, register_jitable(forceinline=True, error_model="numpy", _nrt=False)(function))
