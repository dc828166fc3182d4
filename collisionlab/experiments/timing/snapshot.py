"""A hash of a user's code and of all that it refers to, which says whether it is still what it was."""

import dis
import hashlib
import pickle
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from ..user_code import in_library

UNKNOWN = "unknown"
_INTERNAL = ("__", "_abc")  # Python keeps its own records on a class or a module under such names.


def _global_names(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _global_names(instruction.argval)


class Snapshot(pickle.Pickler):
    """Pickles `things` into a hash, its `state`. `modules` are those of the user's own that it came through.

    Pickle stores a function, class or module by its name. Here the user's own are stored by their contents.
    """

    def __init__(self, things: Any) -> None:
        digest = hashlib.sha256()
        super().__init__(SimpleNamespace(write=digest.update))
        self.fast = True  # The bytes must not depend on which equal objects happen to be the same object.
        self.modules: set[ModuleType] = set()
        self._seen: set[Any] = set()
        try:
            self.dump(things)
            self.state = digest.hexdigest()[:12]
        except Exception:  # Something cannot be pickled, such as a lock or a cycle of objects.
            self.state = UNKNOWN

    def persistent_id(self, thing: Any) -> Any:
        """What to pickle in place of `thing`, or None for the thing itself."""
        if isinstance(thing, CodeType):
            return thing.co_code, thing.co_names, thing.co_consts
        if isinstance(thing, set | frozenset):  # Their order differs from one process to the next.
            return sorted(map(repr, thing))
        if isinstance(thing, property):
            return [thing.fget]
        if not isinstance(thing, FunctionType | type | ModuleType):
            return [thing.__wrapped__] if hasattr(thing, "__wrapped__") else None  # numba wraps a function.
        if thing in self._seen or not self._is_users(thing):
            return thing.__name__, getattr(thing, "__code__", None)
        self._seen.add(thing)
        if isinstance(thing, FunctionType):
            named = [thing.__globals__.get(name) for name in _global_names(thing.__code__)]
            closure = [cell.cell_contents for cell in thing.__closure__ or ()]
            return thing.__code__, thing.__defaults__, thing.__kwdefaults__, named, closure
        members = {name: each for name, each in vars(thing).items() if callable(each) or not name.startswith(_INTERNAL)}
        return members, getattr(thing, "__bases__", None)

    def _is_users(self, thing: Any) -> bool:
        name = thing.__name__ if isinstance(thing, ModuleType) else str(thing.__module__)
        module = sys.modules.get(name)
        if name.partition(".")[0] in sys.stdlib_module_names or in_library(getattr(module, "__file__", None) or ""):
            return False
        if module:
            self.modules.add(module)
        return True
