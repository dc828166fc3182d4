"""A rule over type names, turned into category and mask bits so that it acts in the broad phase."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .broad.core.filters import ALL_BITS, Bits


class Rules:
    """Who meets whom, by type name.

    `meets(a, b)` is asked here, once for each ordered pair of `types`, and never again. Two types meet when
    both agree, so "bullets ignore friends" need only be said from the bullets' side. An object without a type meets
    everything: its category is the default one, bit 0, which is part of every type's mask.
    """

    def __init__(self, types: Iterable[str], meets: Callable[[str, str], object]) -> None:
        if isinstance(types, str):
            raise TypeError(f"types takes several names, not one string: use [{types!r}]")
        self.types = tuple(dict.fromkeys(types))
        count = len(self.types)
        wishes = np.array([bool(meets(a, b)) for a in self.types for b in self.types], bool)
        wishes = wishes.reshape(count, count)
        self.table = wishes & wishes.T
        self.table.flags.writeable = False
        has_own_bit = np.ones(count, bool)
        if count == 64:
            # A pair needs both masks to agree. So a type that meets itself can share bit 0, and its own mask decides.
            sharing = np.argmax(self.table.diagonal() * self.table.sum(axis=1))
            has_own_bit[sharing] = not self.table[sharing, sharing]
        if has_own_bit.sum() > 63:
            raise ValueError(f"a category has too few bits for {count} types; give like types one name")
        categories = np.uint64(1) << (has_own_bit.cumsum() * has_own_bit).astype(np.uint64)
        masks = (self.table * categories).sum(axis=1, dtype=np.uint64) | np.uint64(1)
        # The last row is that of an object without a type.
        self._rows = {"": count} | {name: row for row, name in enumerate(self.types)}
        self._categories, self._masks = np.append(categories, np.uint64(1)), np.append(masks, np.uint64(ALL_BITS))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.table.flags.writeable = False  # A copy of an array is writeable again.

    def bits(self, types: str | Iterable[str]) -> dict[str, Bits]:
        """`category` and `mask` of one name, or one per object: `world.add(shape, **rules.bits("tank"))`.

        The name "" stands for no type.
        """
        try:
            rows = self._rows[types] if isinstance(types, str) else list(map(self._rows.__getitem__, types))
        except KeyError as error:
            raise ValueError(f"unknown type {error}; the rules know {list(self.types)}") from None
        return {"category": self._categories[rows], "mask": self._masks[rows]}
