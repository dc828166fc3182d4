"""From the arguments of `measure` to the list of everything that it has to run."""

import itertools
import math
import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...arguments import errors_at, whole_number
from ...broad import METHODS
from ...formats import load_scene
from ...scenes import GENERATORS, Scene
from ..contenders import Contender, as_contender, has_settings, keywords_of, name_of
from .results import COLUMNS

PHASES = ("scratch", "frame")


def plain(value: Any) -> Any:
    """A parameter's value as a table can hold it, with no path or memory address."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, os.PathLike):
        return Path(value).name
    return name_of(value) if callable(value) else re.sub(r" at 0x\w+", "", repr(value))


def describe(keywords: Mapping[str, Any]) -> str:
    """Keywords as they would be typed: "capacity=8, loose=True"."""
    return ", ".join(
        f"{name}={plain(value) if isinstance(value, tuple | list) else repr(plain(value))}"
        for name, value in sorted(keywords.items())
    )


@dataclass(frozen=True)
class Source:
    """Where scenes come from: a fixed scene, or a generator with the keywords that stay the same."""

    name: str
    origin: Scene | Callable[..., Any]
    fixed: Mapping[str, Any]
    seed: int | None = None  # A recording's index in a set of them serves as its seed.

    @property
    def keywords(self) -> tuple[list[str], bool]:
        return ([], False) if isinstance(self.origin, Scene) else keywords_of(self.origin)


@dataclass(frozen=True)
class Case:
    """One scene, and every contender that runs on it."""

    source: Source
    settings: Mapping[str, Any]
    n: int
    seed: int | None
    contenders: tuple[Contender, ...]

    def scene(self) -> Scene:
        origin = self.source.origin
        if isinstance(origin, Scene):
            return origin
        made = origin(self.n, **self.settings, **({} if self.seed is None else {"seed": self.seed}))
        with errors_at(f"generator {self.source.name} must return a Scene or boxes"):
            return made if isinstance(made, Scene) else Scene(made)


def _source(spec: Any, name: Any) -> Source:
    origin, fixed = spec if has_settings(spec) else (spec, {})
    if isinstance(origin, str) and origin in GENERATORS:
        origin = GENERATORS[origin]
    if isinstance(origin, str) and not Path(origin).suffix and not Path(origin).exists():
        raise ValueError(f"unknown scene {origin!r}; give a file or one of {', '.join(GENERATORS)}")
    if isinstance(origin, str | os.PathLike | pd.DataFrame):
        default = "table" if isinstance(origin, pd.DataFrame) else Path(origin).name
        origin, fixed = load_scene(origin, **fixed), {}
    elif isinstance(origin, Scene | np.ndarray):
        origin = origin if isinstance(origin, Scene) else Scene(origin)
        default = origin.name
    elif callable(origin):
        default = name_of(origin)
    else:
        raise TypeError(f"a scene is a name, a generator, a Scene, a box array or a path, not {origin!r:.60}")
    source = Source(default if name is None else str(name), origin, fixed)
    named, takes_any = source.keywords
    for keyword in fixed:
        if keyword in ("n", "seed"):
            raise TypeError(f"give {keyword} of scene {source.name} to measure itself, as n= or seeds=")
        if keyword not in named and not takes_any:
            raise TypeError(f"scene {source.name} has no parameter {keyword!r}")
    return source


def _sources(spec: Any, name: Any) -> list[Source]:
    """One source, or a labelled list of recordings, which make one curve as a generator's scenes do."""
    if name is None or not isinstance(spec, list | tuple) or has_settings(spec):
        return [_source(spec, name)]
    sources = [replace(_source(each, name), seed=index) for index, each in enumerate(spec)]
    if not sources or not all(isinstance(source.origin, Scene) for source in sources):
        raise TypeError(f"the list of scenes called {name!r} must hold recordings: paths, Scenes or box arrays")
    return sources


def labelled(specs: Any) -> list[tuple[Any, Any]]:
    """(spec, label or None) from one spec, several, or a dict of them."""
    if isinstance(specs, Mapping):
        return [(spec, label) for label, spec in specs.items()]
    single = (
        isinstance(specs, str | np.ndarray | pd.DataFrame) or has_settings(specs) or not isinstance(specs, Iterable)
    )
    return [(spec, None) for spec in ([specs] if single else specs)]


def axis(name: str, values: Any) -> list[Any]:
    """The distinct values of a parameter that was given as one value or as several."""
    several = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
    if isinstance(values, set | frozenset):
        values = sorted(values)  # A set's order differs from run to run.
    items = [v.item() if isinstance(v, np.generic) else v for v in (values if several else [values])]
    if not items:
        raise ValueError(f"{name} is empty")
    return list({repr(item): item for item in items}.values())


def _grid(axes: Mapping[str, list[Any]], names: Collection[str]) -> Iterator[dict[str, Any]]:
    """Every combination of the values of the named axes."""
    for values in itertools.product(*(axes[name] for name in names)):
        yield dict(zip(names, values, strict=True))


def refuse_twins(what: str, labels: list[tuple[Any, ...]]) -> None:
    for label, count in Counter(labels).items():
        if count > 1:
            raise ValueError(f"two {what} are both called {label[0]!r}; name them with a dict of {what}")


def plan(methods: Any, scenes: Any, n: Any, seeds: Any, axes: dict[str, list[Any]]) -> list[Case]:
    """Every case of a study, smallest first. A parameter goes to each scene and method that takes it."""
    if methods is None or methods is METHODS:
        methods = list(METHODS)
    if isinstance(scenes, list | tuple) and all(
        isinstance(row, list | tuple) and not has_settings(row) for row in scenes
    ):
        scenes = [Scene(scenes)] if scenes else []  # These are rows of boxes, not several scenes.
    contenders = [as_contender(*item) for item in labelled(methods)]
    sources = [source for item in labelled(scenes) for source in _sources(*item)]
    if not (contenders and sources):
        raise ValueError(f"{'scenes' if contenders else 'methods'} is empty")

    rounded = (round(size) if isinstance(size, float) and math.isfinite(size) else size for size in axis("n", n))
    sizes = sorted({whole_number("n", size, 0) for size in rounded})  # 1e5 and np.logspace give floats.
    seeds = axis("seeds", seeds if isinstance(seeds, Iterable) else range(whole_number("seeds", seeds, 1)))
    seeds = [whole_number("seeds", seed, 0) for seed in seeds]

    # A taker is a scene or a method, either of which may take parameters.
    takers: list[Source | Contender] = [*sources, *contenders]
    known = {name for taker in takers for name in taker.keywords[0]} - {"seed"}
    for name in axes:
        if name in COLUMNS and name != "dim":
            hint = f"did you mean {name}s=?" if name in ("method", "scene", "seed", "repeat") else "rename it"
            raise TypeError(f"{name!r} is a column of the results and cannot be a parameter; {hint}")
        if name not in known and not any(taker.keywords[1] for taker in takers):
            raise TypeError(f"no scene or method here takes {name!r}; they take: {', '.join(sorted(known))}")

    def taken(taker: Source | Contender, fixed: Mapping[str, Any]) -> list[str]:
        """The names of the axes that go to one scene or method."""
        named, takes_any = taker.keywords
        # Through **keywords, a scene gets all that no method names, and a method all that no scene names.
        others = {name for other in takers if type(other) is not type(taker) for name in other.keywords[0]}
        return [a for a in axes if a not in fixed and (a in named or (takes_any and a not in others))]

    cases = []
    for source in sources:
        named, takes_any = source.keywords
        for point in _grid(axes, taken(source, source.fixed)):
            # A parameter that the scene and a method both take has the same value for both.
            left = axes | {name: [value] for name, value in point.items()}
            variants = tuple(
                replace(contender, options={**contender.options, **options})
                for contender in contenders
                for options in _grid(left, taken(contender, contender.options))
            )
            refuse_twins("methods", [(variant.name, describe(variant.options)) for variant in variants])
            settings = {**source.fixed, **point}
            # A fixed scene has one size, and a scene that takes no seed is made once.
            for size in [len(source.origin)] if isinstance(source.origin, Scene) else sizes:
                for seed in seeds if "seed" in named or takes_any else [source.seed]:
                    cases.append(Case(source, settings, size, seed, variants))
    refuse_twins("scenes", [(c.source.name, describe(c.settings), c.n, c.seed) for c in cases])
    return sorted(cases, key=lambda case: case.n)
