"""Whatever finds pairs: a method of the package, a user's function or a user's class."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from ..broad import METHODS, Activity
from ..broad.core.filters import ALL_BITS
from ..scenes import Frame

FILTERS = ("activity", "category", "mask")


def name_of(function: Any) -> str:
    function = function.func if isinstance(function, partial) else function
    return str(getattr(function, "__name__", type(function).__name__))


def keywords_of(function: Callable[..., Any]) -> tuple[list[str], bool]:
    """The names of a function's arguments after the first, and whether it also takes any other keyword."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # A compiled extension may have no signature.
        return [], False
    named = [p.name for p in parameters[1:] if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    return named, any(p.kind is p.VAR_KEYWORD for p in parameters)


@dataclass(frozen=True)
class Contender:
    """A method with its options: a name, a function, or a class with `move` and `pairs`.

    `prepare` turns a box array into what a function or class takes, and `finish` turns what it returns into
    pairs. Neither is timed. A `conservative` method may report pairs that do not touch; a function or class can
    also say so itself, with the attribute `conservative = True`.
    """

    method: str | Callable[..., Any]
    options: Mapping[str, Any] = field(default_factory=dict)
    name: str = field(default="", kw_only=True)
    prepare: Callable[[Any], Any] | None = field(default=None, kw_only=True)
    finish: Callable[[Any], Any] | None = field(default=None, kw_only=True)
    conservative: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        method = self.method
        if isinstance(method, str):
            if method != "auto" and method not in METHODS:
                raise ValueError(f"unknown method {method!r}; choose from {', '.join(['auto', *METHODS])}")
            if self.prepare or self.finish:
                raise TypeError(f"prepare and finish are for a function or class, not for {method!r}")
        elif not callable(method):
            raise TypeError(f"a method is a name, (name, options), a function or a class, not {method!r:.60}")
        elif isinstance(method, type) and not (hasattr(method, "move") and hasattr(method, "pairs")):
            raise TypeError(f"class {method.__name__} needs the methods move(ids, boxes) and pairs()")
        if not self.name:
            object.__setattr__(self, "name", method if isinstance(method, str) else name_of(method))
        if getattr(method.func if isinstance(method, partial) else method, "conservative", False) is True:
            object.__setattr__(self, "conservative", True)
        named, takes_any = self.keywords
        for option in self.options:
            if option not in named and not takes_any:
                raise TypeError(f"{self.name} has no option {option!r}; it has: {', '.join(named) or 'none'}")

    @property
    def keywords(self) -> tuple[list[str], bool]:
        """The options that the method names, and whether it takes others too."""
        if isinstance(self.method, str):
            own = tuple(METHODS[self.method].option_defaults()) if self.method in METHODS else ()
            named, takes_any = [*own, "margin", "max_pairs"], False
        else:
            named, takes_any = keywords_of(self.method)
        return [name for name in named if name not in FILTERS], takes_any

    @property
    def filters(self) -> list[str]:
        """Those of activity, category and mask that the method asks to be given."""
        return [n for n in FILTERS if isinstance(self.method, str) or n in keywords_of(self.method)[0]]

    @property
    def question(self) -> dict[str, Any]:
        """The options that change which answer is right. A user's own `margin` may just fatten a tree."""
        asked = ("margin", "max_pairs") if isinstance(self.method, str) else ()
        return {name: self.options[name] for name in asked if name in self.options}


def as_contender(spec: Any, name: Any = None) -> Contender:
    if not isinstance(spec, Contender):
        spec = Contender(*spec) if has_settings(spec) else Contender(spec)
    return spec if name is None else replace(spec, name=str(name))


def has_settings(spec: Any) -> bool:
    """Whether `spec` has the form (something, {keywords})."""
    return isinstance(spec, tuple | list) and len(spec) == 2 and isinstance(spec[1], Mapping)


def filters_of(frame: Frame) -> dict[str, Any]:
    """A frame's filters as keywords, without those that a caller would leave at their default."""
    defaults = zip(FILTERS, (Activity.ACTIVE, 1, np.uint64(ALL_BITS)), strict=True)
    return {name: getattr(frame, name) for name, value in defaults if (getattr(frame, name) != value).any()}
