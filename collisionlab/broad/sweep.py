"""The three forms of `method="sweep"`. `make_sweep`, at the end of this file, chooses one.

- `Sweep` is the default. It picks its axis, and repairs its sorted lists from frame to frame.
- `NaiveSweep` (`naive=True`) sorts one list anew in every frame.
- `TextbookSweep` (`textbook=True`) sweeps every axis, and is in `endpoints.py`.

The sweep along a list, which the first two share, is in `sweep_list.py`. Their base class `Index` calls `_configure`
once with the options, `_build` before the first search, and `_update` before a search that follows a change.
Then it runs the tasks of `_find` for `pairs()`, or those of `_probe` for a query.
"""

from typing import Any

from numpy.typing import ArrayLike

from ..arguments import switch, whole_number
from ..boxes import Floats, Ints
from .core.common import PASSIVE
from .core.index import Index
from .core.structure import Layout, ListLayout
from .core.workspace import BOX_TESTS, REBUILDS, Task
from .endpoints import TextbookSweep
from .sweep_list import best_axis, pairs_between, pairs_within, repaired, sorted_list


class NaiveSweep(Index):
    """One list of all objects, sorted anew after every change. It looks at passive pairs too."""

    name = "sweep"

    def _configure(self, axis: int | None = None) -> None:
        self._axis = 0 if axis is None else whole_number("axis", axis, 0, self._store.dim - 1)

    def _build(self) -> None:
        self._list = sorted_list(self._store.boxes, self._store.taking_part(), self._axis)
        self._work.counters[REBUILDS] += 1

    def _update(self, changed: Ints, only_movers: bool) -> None:
        self._build()

    def _find(self) -> list[Task]:
        return pairs_within(self._list)

    def _probe(self, rows: Ints, queries: Floats) -> list[Task]:
        return pairs_between(sorted_list(queries, rows, self._axis), self._list)

    def _layouts(self) -> list[Layout]:
        return [ListLayout(self._list.ids, self._axis)]


class Sweep(Index):
    """Sweep and prune. Active and passive objects have a list each, so two passive objects never meet.

    axis: 0, 1 or 2; by default the one with the least overlap.
    """

    name = "sweep"

    @classmethod
    def option_defaults(cls) -> dict[str, Any]:  # type: ignore[override]  # The base class caches it.
        """The options of this class, and the two switches that `make_sweep` takes for itself."""
        return super().option_defaults() | {"naive": False, "textbook": False}

    def _configure(self, axis: int | None = None) -> None:
        self._fixed_axis = None if axis is None else whole_number("axis", axis, 0, self._store.dim - 1)

    def _choose_axis(self) -> int:
        """The axis to sweep along: the one that was asked for, or else the best for the boxes as they are now."""
        # The next `pairs()` notes its number of box tests here, and later frames are compared with that.
        self._tests_at_choice: int | None = None
        if self._fixed_axis is not None:
            return self._fixed_axis
        return best_axis(self._store.boxes, self._store.taking_part())

    def _build(self) -> None:
        store = self._store
        self._axis, self._tests_have_doubled = self._choose_axis(), False
        self._active = sorted_list(store.boxes, store.active, self._axis)
        self._passive = sorted_list(store.boxes, store.with_activity(PASSIVE), self._axis)
        self._work.counters[REBUILDS] += 1

    def _update(self, changed: Ints, only_movers: bool) -> None:
        # Looking for the best axis takes time, so it is done only once the sweep has become expensive.
        axis_changed = self._tests_have_doubled and self._choose_axis() != self._axis
        if axis_changed or not self._repair(only_movers):
            self._build()

    def _repair(self, only_movers: bool) -> bool:
        """Bring both lists back into order. False if so much has changed that they should be sorted anew.

        `only_movers` says that active objects have moved and nothing else has happened. Each list then has the same
        members as before, and the passive one is still in order.
        """
        store = self._store
        active = repaired(self._active, store.boxes, None if only_movers else store.active, self._work)
        if not active:
            return False
        passive = (
            self._passive
            if only_movers
            else repaired(self._passive, store.boxes, store.with_activity(PASSIVE), self._work)
        )
        if passive:
            self._active, self._passive = active, passive
        return bool(passive)

    def pairs(self) -> Ints:
        with self._lock:
            pairs = super().pairs()
            # A scene can drift until another axis is better. The sign to look for one is that the tests have doubled.
            # One more test for each object is allowed, so that a rise from 1 test to 3 does not count.
            tests = self._work.counters.item(BOX_TESTS)
            if self._tests_at_choice is None:
                self._tests_at_choice = tests
            self._tests_have_doubled = tests > 2 * self._tests_at_choice + len(self._active.ids)
            return pairs

    def _find(self) -> list[Task]:
        """Active objects meet each other, and they meet the passive ones."""
        return pairs_within(self._active) + pairs_between(self._active, self._passive)

    def _probe(self, rows: Ints, queries: Floats) -> list[Task]:
        asked = sorted_list(queries, rows, self._axis)
        return pairs_between(asked, self._active) + pairs_between(asked, self._passive)

    def _layouts(self) -> list[Layout]:
        return [ListLayout(order.ids, self._axis) for order in (self._active, self._passive)]


def make_sweep(boxes: ArrayLike, *, naive: bool = False, textbook: bool = False, **arguments: Any) -> Index:
    """The index for `method="sweep"`, in the one of its three forms that the switches choose."""
    naive, textbook = switch("naive", naive), switch("textbook", textbook)
    if textbook:
        if naive or arguments.pop("axis", None) is not None:
            raise ValueError("textbook=True sweeps every axis, so it goes with neither axis nor naive")
        return TextbookSweep(boxes, **arguments)
    if naive:
        return NaiveSweep(boxes, **arguments)
    return Sweep(boxes, **arguments)
