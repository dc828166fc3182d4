"""A scene: boxes over frames, with what is known about each object."""

import hashlib
import itertools
import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import broad
from ..arguments import between, errors_at, whole_number
from ..boxes import as_boxes, bounds, corners
from ..broad.core.filters import Activity
from ..floats import MAX_COORDINATE
from ..narrow.shapes import Mesh, box_shape
from ..rules import Rules
from ..world import World
from .frames import Change, Frame
from .motion import Bouncing, snap, velocities
from .save import save_table
from .triangles import Triangles

Names = NDArray[np.object_]


def _per_object(name: str, values: NDArray[Any], count: int) -> NDArray[Any]:
    if values.shape not in ((), (count,)):
        raise ValueError(f"{name} must be one value or one per object ({count}), not shape {values.shape}")
    return np.broadcast_to(values, count)


def _compact(values: NDArray[Any]) -> Any:
    """Undo `_per_object`, so that one value for all objects fits any number of them."""
    return values[0] if len(values) and values.strides == (0,) else values


def _names(name: str, values: Any, count: int) -> Names:
    array = np.asarray(values, dtype=object)
    texts = np.frompyfunc(str, 1, 1)(_compact(array) if array.shape == (count,) else array)
    return _per_object(name, np.asarray(texts, dtype=object), count)


def _ids(values: Any, count: int) -> NDArray[Any]:
    """int64 if every id fits that, or else text."""
    array = values if isinstance(values, np.ndarray) else np.asarray(values, dtype=object)
    if array.shape != (count,):
        raise ValueError(f"ids must be one per object ({count}), not shape {array.shape}")
    if array.dtype.kind == "i" or all(
        isinstance(item, int | np.integer) and -(2**63) <= item < 2**63 for item in array
    ):
        return array.astype(np.int64)
    return _names("ids", array, count)


class Scene:
    """Boxes over frames. Objects are numbered by first appearance, so a row is also the id in an index.

    `boxes`, `activity`, `category` and `mask` are the first frame, and mean what they do in `find_pairs`.
    `ids`, `names`, `types` and `layers` are the user's labels. They and `shaped` cover all `n_objects`, also those
    that appear later. `shape_of(row)` makes the shape of an object for which `shaped` is true (by default, of
    all); every other object is just its box. `changes` lead to the later frames.
    """

    def __init__(
        self,
        boxes: ArrayLike,
        *,
        activity: Any = None,
        category: Any = None,
        mask: Any = None,
        name: str = "scene",
        ids: Any = None,
        names: Any = "",
        types: Any = "",
        layers: Any = "",
        tile_size: float | tuple[float, ...] | None = None,
        shape_of: Callable[[int], Any] | None = None,
        shaped: ArrayLike | None = None,
        changes: Sequence[Change] | Bouncing = (),
        frame_numbers: ArrayLike | None = None,
    ) -> None:
        self._first = Frame.of(boxes, activity, category, mask)
        self.boxes, self.activity, self.category, self.mask = self._first
        self.name = name
        self.tile_size = tile_size
        self.dim: int = self.boxes.shape[1] // 2
        self.n_frames = len(changes) + 1
        later = 0 if isinstance(changes, Bouncing) else sum(len(change.inserted.boxes) for change in changes)
        self.n_objects = len(self) + later
        self._ids = None if ids is None else _ids(ids, self.n_objects)
        self.names = _names("names", names, self.n_objects)
        self.types = _names("types", types, self.n_objects)
        self.layers = _names("layers", layers, self.n_objects)
        if shaped is None or shape_of is None:
            shaped = shape_of is not None
        self.shaped = _per_object("shaped", np.array(shaped, dtype=bool), self.n_objects)
        self.frame_numbers = np.arange(self.n_frames) if frame_numbers is None else np.array(frame_numbers)
        if self.frame_numbers.shape != (self.n_frames,) or not (np.diff(self.frame_numbers) > 0).all():
            raise ValueError(f"frame_numbers must be {self.n_frames} rising numbers, one a frame")
        self.shape_of = shape_of
        self._changes = changes
        self._latest = (0, self._first)  # Playing forward then costs one change per frame.

    @classmethod
    def from_frames(cls, frames: Iterable[ArrayLike], *, activity: Any = None, **labels: Any) -> "Scene":
        """A scene from one box array a frame, with the same objects in the same rows of each.

        Without `activity`, all are active. Other keywords are those of `Scene`.
        """
        first = previous = None
        changes = []
        for k, frame in enumerate(frames):
            with errors_at(f"frame {k}"):
                boxes = as_boxes(frame).copy()  # A simulation may yield one array again and again.
                if previous is None:
                    first = boxes
                elif boxes.shape != previous.shape:
                    raise ValueError(
                        f"has shape {boxes.shape}, but frame 0 has {previous.shape}; for objects that appear "
                        f"and vanish, give load_scene a table with frame and id columns"
                    )
                else:
                    moved = np.flatnonzero((boxes != previous).any(axis=1))
                    changes.append(Change(Frame.of(boxes[:0]), moved, boxes[moved]))
            previous = boxes
        if first is None:
            raise ValueError("frames is empty; a scene needs at least one frame")
        return cls(first, activity=activity, changes=changes, **labels)

    def replace(self, **arguments: Any) -> "Scene":
        """A new scene like this one, but for the given arguments of `Scene`.

        What is kept must still fit: with another number of objects, replace all that is given per object.
        """
        kept: dict[str, Any] = {
            "boxes": self.boxes,
            "activity": self.activity,
            "name": self.name,
            "ids": self._ids,
            "tile_size": self.tile_size,
            "shape_of": self.shape_of,
            "changes": self._changes,
        }
        kept |= {name: _compact(getattr(self, name)) for name in ("category", "mask", "names", "types", "layers")}
        if self.shape_of is not None:
            kept["shaped"] = _compact(self.shaped)
        if len(arguments.get("changes", self._changes)) == len(self._changes):
            kept["frame_numbers"] = self.frame_numbers
        if self.n_frames > 1 and "boxes" in arguments and "changes" not in arguments:
            raise ValueError("the later frames follow from the old boxes; replace `changes` too, as in changes=()")
        return Scene(**(kept | arguments))

    def __len__(self) -> int:
        return len(self.boxes)

    def __repr__(self) -> str:
        frames = f", {self.n_frames:,} frames" if self.n_frames > 1 else ""
        return f"<Scene {self.name!r}: {len(self):,} boxes in {self.dim}D{frames}>"

    @cached_property
    def ids(self) -> NDArray[Any]:
        """The user's id of each object, as integers or as text; by default its row."""
        return np.arange(self.n_objects) if self._ids is None else self._ids

    def change(self, k: int) -> Change:
        """What turns frame k - 1 into frame k."""
        if not 1 <= k < self.n_frames:
            raise IndexError(f"no change leads to frame {k}: the frames are 0 to {self.n_frames - 1}")
        return self._changes[k - 1]

    def frame(self, k: int) -> Frame:
        """All objects seen up to frame k."""
        if not 0 <= k < self.n_frames:
            raise IndexError(f"no frame {k}: the frames are 0 to {self.n_frames - 1}")
        if isinstance(self._changes, Bouncing):
            boxes = self.boxes.copy()
            boxes[self._changes.rows] = self._changes.boxes_at(k)
            return Frame(boxes, self.activity.copy(), self.category, self.mask)
        start, frame = self._latest if self._latest[0] <= k else (0, self._first)
        frame = frame.after(*self._changes[start:k])
        self._latest = (k, frame)
        return frame.after()  # This is a copy, which the caller may change.

    def make_index(self, method: str = "auto", **options: Any) -> Any:
        """An index that holds the first frame; `change(k).apply(index)` plays the rest."""
        return broad.make_index(method=method, **(self._first._asdict() | options))

    def digest(self) -> str:
        """A hash of every frame's boxes and filters (not labels or shapes), the same on every machine."""
        changes = map(self.change, range(1, self.n_frames))
        later = (array for c in changes for array in (*c.inserted, c.moved, c.moved_to, c.switched, c.switched_to))
        sha = hashlib.sha256()
        arrays: Iterable[Any] = itertools.chain(self._first, later)
        for array in arrays:
            sha.update(repr(array.shape).encode())
            sha.update(np.ascontiguousarray(array, dtype=array.dtype.newbyteorder("<")).reshape(-1).data)
        return sha.hexdigest()[:16]

    def with_movers(
        self, count: int, *, size: float | None = None, speed: float | None = None, frames: int = 60, seed: int = 0
    ) -> "Scene":
        """The first frame as a level, and after its rows `count` active boxes that bounce within its bounds.

        `size` defaults to a typical object's, and `speed`, the distance a frame, to a quarter of `size`.
        """
        count, frames = whole_number("count", count, 0), whole_number("frames", frames, 1)
        if not len(self):
            raise ValueError("an empty scene has no bounds for movers to stay in")
        floor, ceiling = corners(bounds(self.boxes))
        if size is None:
            low, high = corners(self.boxes)
            size = float(np.median((high - low).max(axis=1)) or (ceiling - floor).max() / 100 or 1.0)
        speed = size / 4 if speed is None else speed
        between("size", size, 0, MAX_COORDINATE)
        between("speed", speed, 0, MAX_COORDINATE)
        rng = np.random.default_rng(seed)
        low = floor + snap(rng.random((count, self.dim)) * np.maximum(ceiling - floor - size, 0.0), size)
        movers = Frame.of(np.hstack([low, low + size]), Activity.ACTIVE)
        n, rows = len(self), np.arange(len(self), len(self) + count)
        velocity = velocities(rng, count, self.dim, speed)
        ids = self.ids[:n]
        new_ids = [f"mover {i}" for i in range(count)] if ids.dtype == object else ids.max() + 1 + rows - n
        first = self._first.after(Change(movers, rows[:0], movers.boxes[:0]))
        return self.replace(
            **first._asdict(),
            ids=np.concatenate([ids, new_ids]),
            names=[*self.names[:n], *[""] * count],
            types=[*self.types[:n], *["mover"] * count],
            layers=[*self.layers[:n], *["movers"] * count],
            shaped=np.concatenate([self.shaped[:n], np.zeros(count, bool)]),
            changes=Bouncing(rows, movers.boxes, velocity, np.concatenate([floor, ceiling]), frames),
            frame_numbers=None,
        )

    @cached_property
    def shapes(self) -> Sequence[Any]:
        """One shape per box of the first frame, each made when it is first asked for."""
        return _Shapes(self)

    @cached_property
    def mesh(self) -> Mesh:
        """A loaded mesh file as one shape, whose `faces` are the scene's rows. Corners in one place are one vertex."""
        triangles = self.shape_of
        if not (isinstance(triangles, Triangles) and len(triangles.corners) == len(self) and self.shaped.all()):
            raise ValueError(
                f"scene {self.name!r} has no mesh, since its objects are not just the triangles of a mesh file; "
                f"`shapes` holds one shape an object, and Compound(scene.shapes) joins them"
            )
        return triangles.joined()

    def to_world(self, method: str = "auto", rules: Rules | None = None) -> World:
        """A World of the first frame, whose ids are the rows. Objects that are just a box never become shapes.

        With `rules`, each object's category and mask come from its type.
        """
        bits = rules.bits(self.types[: len(self)]) if rules else {"category": self.category, "mask": self.mask}
        world = World(method)
        shapes = {row: self.shapes[row] for row in np.flatnonzero(self.shaped[: len(self)]).tolist()}
        world.add_boxes(self.boxes, activity=self.activity, shapes=shapes, **bits)
        return world

    def save(self, path: str | os.PathLike[str], *, shapes_as_boxes: bool = False) -> None:
        """Write a CSV file that `load_scene` reads back identical. A failed save leaves the old file whole.

        Shapes other than boxes and circles are refused, unless `shapes_as_boxes` allows their boxes instead.
        """
        save_table(self, path, shapes_as_boxes)


class _Shapes(Sequence[Any]):
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._made: dict[int, Any] = {}

    def __len__(self) -> int:
        return len(self._scene)

    def __getitem__(self, rows: Any) -> Any:
        row = range(len(self))[rows]
        if isinstance(row, range):
            return [self[each] for each in row]
        if row not in self._made:
            scene = self._scene
            self._made[row] = (
                scene.shape_of(row) if scene.shape_of and scene.shaped[row] else box_shape(scene.boxes[row])
            )
        return self._made[row]
