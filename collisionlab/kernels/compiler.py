"""The decorators that compile kernels with numba. This file and `cache.py` use private parts of numba."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numba
from numba.core.registry import CPUDispatcher
from numba.extending import register_jitable

from ..interrupts import uninterruptible
from .cache import open_cache
from .notice import announce_compiling

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def _only_numbers(kind: Any) -> bool:
    if isinstance(kind, numba.types.BaseAnonymousTuple):
        return all(map(_only_numbers, kind))
    return isinstance(kind, numba.types.Number | numba.types.Boolean | numba.types.NoneType)


class Kernel(CPUDispatcher):
    """A compiled function that Ctrl-C cannot crash.

    To hand an array or a named tuple to Python, numba runs Python code, and it crashes if Ctrl-C raises in there.
    So Python may call only kernels that return numbers, or plain tuples of them. Other kernels may call any kernel.
    """

    # An interrupted compiler leaves its locks held and its registries half filled.
    compile = uninterruptible(CPUDispatcher.compile)

    def add_overload(self, compiled: Any) -> None:
        if _only_numbers(compiled.signature.return_type):
            super().add_overload(compiled)
        else:
            # It stays out of the table in which calls from Python look, so each of those reaches `entry_point`.
            self.overloads[tuple(compiled.signature.args)] = compiled

    def entry_point(self, *arguments: Any) -> Callable[..., Any]:
        """The machine code that Python calls for arguments of these types."""
        entry_point = super()._compile_for_args(*arguments)
        compiled = next(each for each in self.overloads.values() if each.entry_point is entry_point)
        returned = compiled.signature.return_type
        if not _only_numbers(returned):
            raise TypeError(
                f"Python cannot call the kernel {self.__name__}, because it returns {returned}. "
                "Return numbers or a plain tuple of them, or write into an array that the caller passes."
            )
        return entry_point

    _compile_for_args = entry_point


announce_compiling(Kernel)


def _compile(function: Function, *, allocates: bool) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    # Unless it is said, a kernel inherits `forceinline` from a helper that calls it, and compiles many times over.
    options = _OPTIONS | {"nopython": True, "nogil": True, "forceinline": False, "_nrt": allocates}
    compiled = Kernel(function, targetoptions=options)
    compiled._cache = open_cache(function)  # noqa: SLF001
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile a loop over arrays that its caller allocated. It pays for no reference counting."""
    return _compile(function, allocates=False)


def direct_kernel(function: Function) -> Function:
    """A kernel for Python to call every frame, without numba's look at the argument types.

    That look takes microseconds for named tuples, more than a small frame's work. So the caller must pass the same
    types every time, in the same memory order; only the `log` of the last argument may be None or not.
    Bounds checking verifies it.
    """
    compiled: Any = kernel(function)
    if numba.config.DISABLE_JIT:
        return cast(Function, compiled)
    entry_points: dict[bool, Callable[..., Any]] = {}
    checking = numba.config.BOUNDSCHECK

    @wraps(function)
    def call(*arguments: Any) -> Any:
        variant = getattr(arguments[-1], "log", None) is None
        if checking or variant not in entry_points:
            entry_point = compiled.entry_point(*arguments)
            if entry_points.setdefault(variant, entry_point) is not entry_point:
                raise TypeError(f"{function.__name__} was called with other argument types before")
        return entry_points[variant](*arguments)

    return cast(Function, call)


def allocating_kernel(function: Function) -> Function:
    """Compile a loop that creates arrays."""
    return _compile(function, allocates=True)


def inline(function: Function) -> Function:
    """Mark a small helper to be compiled into the kernels that call it. From Python it runs as plain Python."""
    return cast(Function, register_jitable(forceinline=True, _nrt=False, **_OPTIONS)(function))


def spliced(function: Function) -> Function:
    """Mark a large helper to be pasted into the kernels that call it.

    An `inline` helper is compiled by itself first, with all that it calls, which takes seconds at every level.
    """
    if numba.config.DISABLE_JIT:
        return function
    return cast(Function, Kernel(function, targetoptions={"inline": "always", "nopython": True, "boundscheck": None}))
