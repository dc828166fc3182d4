"""A rule over type names, turned into category and mask bits so that it acts in the broad phase."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from .broad.core.filters import Bits


class Rules:
    """Who meets whom, by type name.

    `meets(a, b)` is asked here, once for each ordered pair of `types`, and never again. Two types meet when
    both agree, so "bullets ignore friends" need only be said from the bullets' side.
    """

    def __init__(self, types: Iterable[str], meets: Callable[[str, str], object]) -> None:
        if isinstance(types, str):
            raise TypeError(f"types takes several names, not one string: use [{types!r}]")
        self.types = tuple(dict.fromkeys(types))
        count = len(self.types)
        if count > 64:
            raise ValueError(f"a category has 64 bits, too few for {count} types; give like types one name")
        wishes = np.array([bool(meets(a, b)) for a in self.types for b in self.types], bool)
        wishes = wishes.reshape(count, count)
        self.table = wishes & wishes.T
        self.table.flags.writeable = False
        self._rows = {name: row for row, name in enumerate(self.types)}
        self._categories = np.uint64(1) << np.arange(count, dtype=np.uint64)
        self._masks = (self.table * self._categories).sum(axis=1, dtype=np.uint64)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.table.flags.writeable = False  # a copy of an array is writeable again

    def bits(self, types: str | Sequence[str]) -> dict[str, Bits]:
        """`category` and `mask` of one name, or one per object: `world.add(shape, **rules.bits("tank"))`."""
        try:
            rows = self._rows[types] if isinstance(types, str) else list(map(self._rows.__getitem__, types))
        except KeyError as error:
            raise ValueError(f"unknown type {error}; the rules know {list(self.types)}") from None
        return {"category": self._categories[rows], "mask": self._masks[rows]}
