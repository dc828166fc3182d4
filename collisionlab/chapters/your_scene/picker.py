"""Name or upload a file, and see which of its objects touch. Other views follow the choice."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd
from IPython.core.getipython import get_ipython

from ...broad import Activity
from ...formats import MissingFiles
from ...paths import data_path, user_path
from ...scenes import Scene
from ...views import Pen, Picture, Toggle, View, style
from ...views.live import Live
from ...views.trace import counted
from ...views.upload import Upload
from ..common.buttons import action_button
from .choices import Choices
from .files import Uploads
from .level import FlatScene, label, pair_table, sorted_pairs

BAD_INPUT = (ValueError, OSError, ImportError, MemoryError)
_PAIRS_PER_PAGE = 14


def message(text: object, color: str = "var(--jp-error-color1)") -> str:
    return f'<div style="color: {color}; line-height: 1.4">{style.plain_html(text)}</div>'


class CellRun:
    """The run of a notebook's cell that is under way. Outside a notebook, there is no cell."""

    def __init__(self) -> None:
        request = getattr(get_ipython(), "parent_header", None) or {}  # type: ignore[no-untyped-call]
        self.cell, self.run = request.get("metadata", {}).get("cellId"), request.get("header", {}).get("msg_id")

    def replaces(self, other: "CellRun") -> bool:
        return bool(self.cell) and self.cell == other.cell and self.run != other.run


class ScenePicker(Picture):
    """`scene` is the last one that loaded, and `pairs` its pairs. A file that does not load changes neither.

    `file` is a path, or the name of a sample in data/. `reading` goes to `load_scene`: columns, decimal, encoding.
    """

    def __init__(self, file: Any = "brick_level.tmx", layers: str | Sequence[str] | None = None, **reading: Any):
        page = widgets.BoundedIntText(1, min=1, description="page of the list", layout={"width": "170px"})
        super().__init__(self._paint, {"page": page}, panels="AAABB", height=480)
        self.hint = "Point at an object or at a line of the list."
        self.scene, self._reading = Scene([], name="no scene yet"), reading
        self.cell_run, self.uploads, self.choices = CellRun(), Uploads(), Choices()
        self.followers: list[Any] = []  # Each has a `cell_run` and a method `follow(picker)`.
        self._scenes: dict[tuple[Any, ...], Scene] = {}
        for old in View.instances():  # When its cell is run again, a picker takes over from the one before.
            if isinstance(old, ScenePicker) and self.cell_run.replaces(old.cell_run):
                self.uploads, self.choices, self.followers = old.uploads, old.choices, old.followers
                old.close()
        self._last_good: tuple[Path, dict[Any, Any]] | None = None  # the arguments of `_open_file` that gave `scene`
        self._is_opening = False

        self.file = widgets.Text(str(file), description="file", continuous_update=False)
        self.file.style.description_width = "initial"
        self.file.layout = {"flex": "1 1 200px", "max_width": "420px"}
        self.file.observe(lambda _: self._open_file(self._named_path()), "value")
        self.passive = Toggle("passive pairs too")
        self.choices.changed = lambda: self._open_file(self._path)
        self.passive.observe(lambda _: self._open_file(self._path), "value")
        self.back = action_button("Back", self._go_back, tooltip="Return to the last scene that loaded")
        self.message = widgets.HTML()
        self.bar.children = (self.file, Upload(self.take), self.back, self.passive, page)
        self.children: tuple[Any, ...] = (self.bar, self.choices, self.message, *self.children[1:])
        self._open_file(self._named_path(), layers=[layers] if isinstance(layers, str) else layers)
        self.start()

    @property
    def pairs(self) -> pd.DataFrame:
        """The pairs on show, with the file's ids and names."""
        return pair_table(self.scene, self.result)

    def lead(self, follower: Any) -> None:
        """Keep a view up to date, in place of those that earlier runs of its cell made."""
        for old in self.followers:
            if follower.cell_run.replaces(old.cell_run):
                old.close()
        self.followers.append(follower)

    def _go_back(self) -> None:
        if self._last_good:
            self._open_file(*self._last_good)

    def _named_path(self) -> Path:
        name = self.file.value.strip().strip('"')  # Windows puts quotes around a copied path.
        on_disk = (path for path in (user_path(name), data_path(name)) if path.is_file())
        return self.uploads.scenes.get(name) or next(on_disk, user_path(name)).absolute()

    def take(self, files: Mapping[str, bytes]) -> None:
        """Keep an upload, given as names and contents, and open it."""
        scenes = self.uploads.add(files, self._path)
        if not scenes:
            self.message.value = message(f"Kept {', '.join(files)}. Now upload the file that uses it.", "inherit")
            return
        self._open_file(scenes[0], {self.file: scenes[0].name})
        if others := ", ".join(path.name for path in scenes[1:]):
            self.message.value += message(f"To open another, type its name: {others}", "inherit")

    def _open_file(self, path: Path, values: Mapping[Any, Any] = {}, layers: Sequence[str] | None = None) -> None:
        """Set controls to `values`, and load a file. If it does not load, the old scene stays on show, dimmed."""
        if self._is_opening:
            return
        self._is_opening, self._path = True, path
        try:
            for control, value in values.items():
                control.value = value
            with warnings.catch_warnings(record=True) as notes:
                warnings.simplefilter("always", UserWarning)
                self._load(path, layers)
            texts = dict.fromkeys(self.uploads.without_folders(note.message) for note in notes)
            self.message.value = "".join(message(text, "inherit") for text in texts)
            self.dim()
        except BAD_INPUT as error:
            self.message.value = message(self._complaint(error))
            self.dim(
                f"This is still the earlier scene, “{self.scene.name[:40]}”"
                if self._last_good
                else "No file has loaded yet"
            )
        finally:
            self._is_opening = False
        self.back.layout.display = None if self.stage.stale and self._last_good else "none"
        self.refresh()
        for follower in self.followers:
            if follower.comm:
                follower.follow(self)

    def _load(self, path: Path, layers: Sequence[str] | None) -> None:
        if not self.file.value.strip():
            raise ValueError("Name a file, or upload one.")
        scene = self.choices.read(path, layers, self._reading)
        if self.passive.value:
            scene = scene.replace(
                activity=np.where(scene.activity == Activity.PASSIVE, Activity.ACTIVE, scene.activity)
            )
        scene.make_index().pairs()  # A scene with too many pairs is refused here, not while it is drawn.
        values = {control: control.value for control in (self.passive, *self.choices.children)}
        # The same reading of the same file gives the same Scene object, by which followers find their edits again.
        self.scene = self._scenes.setdefault((path, path.stat().st_mtime_ns, scene.digest(), *values.values()), scene)
        self._last_good = path, values | {self.file: self.file.value}
        if self.uploads.holds(path):
            self.uploads.scenes[path.name] = path

    def _complaint(self, error: Exception) -> str:
        if isinstance(error, MissingFiles) and self.uploads.holds(self._path):
            return f"{self._path.name} needs more files. Upload: {', '.join(path.name for path in error.paths)}"
        hint = " (The controls above set the encoding and the meaning of each column.)"
        return self.uploads.without_folders(error) + hint * bool(self.choices.columns)

    def _paint(self, p: Pen, page: int) -> Any:
        """The scene with its pairs marked, beside a list of them."""
        scene, listing = self.scene, p.panels[1]
        self.legend = {}  # Another file has other kinds of object.
        pairs = p.keep(lambda scene: sorted_pairs(scene.make_index()), scene)
        p.keep(FlatScene, scene).draw(p, scene.frame(0), pairs)
        p.caption(("the first frame" if scene.n_frames > 1 else "the scene") + ", seen along z" * (scene.dim == 3))
        p.say(f"{scene.name[:40]}: {counted(len(pairs), 'pair')} among {counted(len(scene), 'object')}")
        p.count({f"{state} objects": int((scene.activity == Activity[state.upper()]).sum()) for state in style.STATES})
        p.count({"dimensions": scene.dim, "frames": scene.n_frames})
        p.csv(lambda: self.pairs)

        p.inputs["page"].max = last_page = max(len(pairs) - 1, 0) // _PAIRS_PER_PAGE + 1
        first = (min(page, last_page) - 1) * _PAIRS_PER_PAGE
        listed = pairs[first : first + _PAIRS_PER_PAGE]
        lines = range(len(listed))
        no_pair = "Nothing touches." if self.counters["active objects"] else "A pair needs an active object."
        listing.caption(f"pairs {first + 1:,} to {first + len(listed):,}" if lines else no_pair)
        listing.rows([[label(scene, row, 20) for row in pair] for pair in listed])
        listing.boxes([(-1, y - 0.45, 2, y + 0.45) for y in lines], style.TOUCHING, fill=0.06, width=0, keys=listed)
        return pairs


class Follower(Live):
    """`view` is `make(picker.scene)`. When the picker returns to an earlier scene, its view returns as it was left."""

    def __init__(self, picker: ScenePicker, make: Callable[[Scene], View]) -> None:
        super().__init__()
        self.cell_run, self._make = CellRun(), make
        self._views: dict[Scene, View] = {}
        picker.lead(self)
        self.follow(picker)

    def follow(self, picker: ScenePicker) -> None:
        try:
            view = self._views[picker.scene] = self._views.get(picker.scene) or self._make(picker.scene)
        except BAD_INPUT as error:
            self.view, self.children = None, [widgets.HTML(message(error))]
        else:
            view.dim(picker.stage.stale)
            self.view, self.children = view, [view]
