"""The controls that settle how a file is read: its encoding, a tick for each layer, and a meaning for each column."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import numpy as np

from ...columns.headers import MEANINGS
from ...formats import load_scene
from ...formats.geojson import PLAN
from ...formats.load import file_kind
from ...formats.tables.text import preview
from ...formats.tiled import list_layers
from ...scenes import Scene
from ...views import style

_AUTOMATIC, _IGNORE = "(automatic)", "(ignore)"
_USUAL = ("xmin", "ymin", "xmax", "ymax", "x", "y", "cx", "cy", "width", "height", "radius", "id", "name", "frame")
_MENU = [_AUTOMATIC, _IGNORE, *dict.fromkeys([*_USUAL, *MEANINGS])]


def _header_and_first_row(path: Path, kind: str, encoding: str | None) -> tuple[Sequence[str], Sequence[Any]]:
    if kind == "table":
        return preview(path, encoding)
    array = np.load(path, mmap_mode="r")
    first_row = array.flat[0] if array.dtype.names else array.flat[: array.shape[-1]]
    return array.dtype.names or [""] * len(first_row), first_row


class Choices(widgets.HBox):
    """Shows the controls for the file that was read last, and calls `changed` when the reader changes one.

    Each file name keeps its own controls, so its choices return when it is opened or uploaded again.
    """

    changed: Callable[[], None]

    def __init__(self) -> None:
        super().__init__(layout={"flex_flow": "row wrap", "max_height": "140px", "flex": "none"})
        self._controls: dict[tuple[Any, ...], Any] = {}

    def read(self, path: Path, layers: Sequence[str] | None, reading: Mapping[str, Any]) -> Scene:
        """Load a file as its controls say. `layers` sets the ticks, and `reading` holds defaults for `load_scene`."""
        self._name, self._shown = path.name, list[Any]()
        self.ticks: dict[str, Any] = {}
        self.columns: list[Any] = []
        try:
            return self._read(path, layers, dict(reading))
        finally:
            self.children = self._shown

    def _offer(self, label: str, make: Callable[[], Any], *key: Any) -> Any:
        """Show the control that this file has under `key`, which `make` makes the first time."""
        key = (self._name, *key)
        if key not in self._controls:
            self._controls[key] = control = make()
            control.style.description_width = "initial"
            control.layout = {"width": "auto", "margin": "2px 14px 2px 6px"}
            control.observe(lambda _: self.changed(), "value")
        control = self._controls[key]
        control.description = style.plain(label)
        self._shown.append(control)
        return control

    def _offer_layers(self, counts: Mapping[str, int], usual: Sequence[str], chosen: Sequence[str] | None) -> None:
        for name, count in counts.items():
            make = partial(widgets.Checkbox, name in usual, indent=False)
            self.ticks[name] = self._offer(f"{name} ({count:,})", make, "layer", name)
            if chosen is not None:  # a group's name stands for all layers in it
                self.ticks[name].value = any(f"{name}/".startswith(f"{group}/") for group in chosen)

    def _offer_columns(self, header: Sequence[str], first_row: Sequence[Any], given: Any) -> Any:
        """Show a menu for each column, and return the `columns` of `load_scene`, which by default are `given`."""
        for number, (name, cell) in enumerate(zip(header, first_row, strict=True), 1):
            label = f"{name[:20] or f'column {number}'} (e.g. {cell!s:.10}) is"
            # The header is part of the key, because under another header the old meanings would misread the table.
            self.columns.append(self._offer(label, partial(widgets.Dropdown, options=_MENU), number, *header))
        choices = [menu.value for menu in self.columns]
        meanings = [choice if choice in MEANINGS else None for choice in choices]
        if set(choices) <= {_AUTOMATIC}:
            return given
        if not any(header):
            return meanings
        chosen = {name: meanings[k] for k, name in enumerate(header) if choices[k] != _AUTOMATIC}
        return {**given, **chosen} if isinstance(given, Mapping) else chosen

    def _read(self, path: Path, layers: Sequence[str] | None, reading: dict[str, Any]) -> Scene:
        kind, counts = "", Counter[str]()
        # A file that cannot even be looked at gets fewer controls, and `load_scene` says below what is wrong with it.
        with suppress(ValueError, IndexError, EOFError):
            kind = file_kind(path)
            if kind in ("table", "tiled", "json"):
                make = partial(widgets.Text, placeholder="such as cp1252", continuous_update=False)
                encoding = self._offer("text encoding", make, "encoding").value.strip()
                reading["encoding"] = encoding or reading.get("encoding")
            if kind in ("table", "npy"):
                table = _header_and_first_row(path, kind, reading.get("encoding"))
                reading["columns"] = self._offer_columns(*table, reading.get("columns"))
            elif kind in ("tiled", "json"):
                listed = list_layers(path, encoding=reading.get("encoding"))
                for layer in listed:  # layers of one name are read together
                    counts[layer.name] += layer.n_objects
                self._offer_layers(counts, [layer.name for layer in listed if layer.default], layers)
        if kind not in ("table", "npy"):
            tick = partial(widgets.Checkbox, reading.get("columns") == PLAN, indent=False)
            is_plan = kind == "json" and not counts and self._offer("ignore heights", tick, "heights").value
            reading |= {"columns": PLAN if is_plan else None, "decimal": None}
        if not counts:  # a table tells its layers only once it is read
            whole = load_scene(path, **reading)
            counts.update(whole.layers.tolist())
            if len(counts) > 1:
                self._offer_layers(counts, list(counts), layers)
            if layers is None and all(tick.value for tick in self.ticks.values()):
                return whole
        ticked = layers or [name for name, tick in self.ticks.items() if tick.value]
        if not ticked:
            raise ValueError("Tick the layers that collide.")
        return load_scene(path, ticked, **reading)
