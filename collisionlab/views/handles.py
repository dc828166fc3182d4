"""What the reader can take hold of. Make one on a panel, read its `value` in the drawing functions, and draw it.

A handle gives the browser grips: invisible marks that say where it can be grabbed. The browser reports gestures.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..boxes import Floats, Ints, as_boxes, corners
from ..broad import Activity
from ..narrow import Shape
from ..scenes import Scene
from . import draw, space, style
from .marks import Kind, Mark
from .panel import Panel

Panels = Panel | Sequence[Panel]


class Drag(NamedTuple):
    """A gesture so far, in the panel's coordinates. A click is a drag of no length."""

    item: int  # the key of the grip
    sides: list[int]  # for a box, 1 for each of xmin, ymin, xmax and ymax that follows
    start: list[float]
    by: list[float]
    pixel: float  # the size of one
    keyboard: bool = False


class Handle:
    """Setting `value` redraws the view. With `background`, every change redraws the background too.

    `snap` is the step in which it moves: by default, a round number of about a pixel.
    """

    hint = ""
    actions: tuple[str, ...] = ()  # methods that get a button

    def __init__(self, on: Panels, value: Any, *, snap: float | None = None, background: bool = False) -> None:
        self.snap, self.background = snap, background
        self.changed: Callable[..., None] = lambda background: None  # the view listens here
        self._value = self.first = self._grabbed = self._checked(value)
        self.panels = [on] if isinstance(on, Panel) else on
        for panel in self.panels:
            panel.handles.append(self)

    def _checked(self, value: Any) -> Any:
        return value

    @property
    def value(self) -> Any:
        return self._value

    @value.setter
    def value(self, value: Any) -> None:
        self._value = self._checked(value)
        self.changed(background=self.background)

    def reset(self) -> None:
        self.value = self.first

    def start_from(self, first: Any, *, keep_edits: bool) -> None:
        """Give the handle another first value. With `keep_edits`, it stays as far from that as it was dragged."""
        before, self.first = self.first, self._checked(first)
        self.value = np.add(self.first, np.subtract(self.value, before)) if keep_edits else self.first

    def grips(self) -> list[Mark]:
        return []

    def resting_grips(self) -> list[Mark]:
        """Those that change only with the background."""
        return []

    def grab(self, drag: Drag) -> None:
        self._grabbed = self._value

    def drag_to(self, drag: Drag) -> None:
        """Give `value` what the drag has made of it so far."""

    def _moved(self, numbers: Floats, drag: Drag, share: Any = 1) -> Floats:
        """Rows of x and y, moved by whole steps of `snap`."""
        snap = self.snap or 10.0 ** math.floor(math.log10(2 * drag.pixel))
        steps = np.round(np.divide(drag.by, snap))
        if drag.keyboard:
            steps = np.sign(drag.by) * np.maximum(np.abs(steps), 1)
        shift = np.resize(steps * snap, len(numbers)) * share
        return np.where(shift, np.round(numbers + shift, 8 - math.floor(math.log10(snap))), numbers)

    def _stretched(self, box: Floats, drag: Drag) -> Floats:
        return np.sort(self._moved(box, drag, drag.sides).reshape(2, 2), axis=0).ravel()


def grip(kind: Kind, points: Any, role: str, keys: Any = 0, **look: Any) -> Mark:
    """`role` is "move", "resize" (which moves too), "turn", "orbit" or "select"."""
    return Mark(kind, points, style.CURRENT, {"role": role, **look}, keys)


class Point(Handle):
    """A point to drag, kept inside the box `within` if there is one. A flat box makes it slide along a line."""

    hint = "Drag the ringed point."

    def __init__(self, on: Panels, point: ArrayLike, *, within: ArrayLike | None = None, **how: Any) -> None:
        self.within = within
        super().__init__(on, point, **how)

    def _checked(self, value: Any) -> Floats:
        return np.array(value, dtype=np.float64).reshape(2)

    def grips(self) -> list[Mark]:
        return [grip("dots", self.value, "move", size=18)]

    def drag_to(self, drag: Drag) -> None:
        point = self._moved(self._grabbed, drag)
        self.value = point if self.within is None else point.clip(*corners(self.within))


class Box(Handle):
    """One box to drag and resize, such as a query."""

    hint = "Drag the box or its edges."

    def __init__(self, on: Panels, box: ArrayLike, *, resize: bool = True, **how: Any) -> None:
        super().__init__(on, box, **how)
        self._role = "resize" if resize else "move"
        self.hint = self.hint if resize else "Drag the box."

    def _checked(self, value: Any) -> Floats:
        return as_boxes(value, 2)[0].copy()

    def grips(self) -> list[Mark]:
        return [grip("boxes", self.value, self._role, held=True)]

    def drag_to(self, drag: Drag) -> None:
        self.value = self._stretched(self._grabbed, drag)


class Boxes(Handle):
    """Boxes to drag, resize, add and delete. `value` is a new array after each edit, and `scene` the same as a Scene.

    Only the box `held` moves between two backgrounds: draw a large level's `resting` boxes there, and `held` in front.
    """

    hint = "Drag a box or its edges. Double-click to add one."
    actions: tuple[str, ...] = ("add", "delete")

    def __init__(
        self,
        on: Panels,
        boxes: Scene | ArrayLike,
        *,
        least: int = 1,
        most: int | None = None,
        within: ArrayLike | None = None,
        **how: Any,
    ) -> None:
        self._source = boxes if isinstance(boxes, Scene) else Scene(as_boxes(boxes, 2))
        super().__init__(on, self._source.boxes, **how)
        self.least, self.most = least, most
        self.within = within  # a box that the boxes never leave
        if least == most:
            self.hint, self.actions = "Drag a box or its edges.", ()
        self.rows: Ints = np.arange(len(self._value))  # where each box was at first; -1 for an added one
        self.held: Ints = self.rows[:0]  # the box grabbed last, or none

    def _checked(self, value: Any) -> Floats:
        return as_boxes(value, 2).copy()

    @property
    def value(self) -> Any:
        return self._value

    @value.setter
    def value(self, value: Any) -> None:
        boxes = self._checked(value)
        if not self.least <= len(boxes) <= (self.most or len(boxes)):
            raise Refusal(f"this view takes {self.least} to {self.most or 'any number of'} boxes, not {len(boxes)}")
        self._replace(boxes, self.rows if len(boxes) == len(self.rows) else np.full(len(boxes), -1))

    def _replace(self, boxes: Floats, rows: Ints, held: Sequence[int] = ()) -> None:
        self._value, self.rows, self.held = boxes, rows, np.array(held, dtype=np.int64)
        self.changed(background=True)

    @property
    def resting(self) -> Ints:
        return np.delete(np.arange(len(self._value)), self.held)

    @property
    def scene(self) -> Scene:
        """One frame. Boxes keep their activity, filters and names, and added ones are active."""
        old, new = self._source, Scene([[0, 0, 0, 0]], layers="added")
        fields = ("activity", "category", "mask", "names", "types", "layers")
        kept: dict[str, Any] = {name: np.append(getattr(old, name), getattr(new, name))[self.rows] for name in fields}
        return Scene(self._value, name=old.name, tile_size=old.tile_size, **kept)

    def load(self, scene: Scene) -> None:
        """Edit another scene, which `reset` then returns to."""
        self.start_from(scene, keep_edits=False)

    def start_from(self, first: Scene | ArrayLike, *, keep_edits: bool) -> None:
        self._source = first if isinstance(first, Scene) else Scene(as_boxes(first, 2))
        before, self.first = self.first, self._checked(self._source.boxes)
        if not keep_edits or len(self.first) != len(before):
            self.reset()
            return
        boxes, is_own = self._value.copy(), self.rows >= 0
        boxes[is_own] = self.first[self.rows[is_own]] + (boxes[is_own] - before[self.rows[is_own]])
        self._replace(self._confined(np.sort(boxes.reshape(-1, 2, 2), axis=1)), self.rows, self.held.tolist())

    @property
    def activity(self) -> Ints:
        """That of `scene`, which takes longer to make."""
        return np.append(self._source.activity, Activity.ACTIVE)[self.rows]

    @property
    def is_tile_map(self) -> bool:
        return self._source.tile_size is not None

    def reset(self) -> None:
        self._replace(self.first, np.arange(len(self.first)))

    def add(self, at: ArrayLike) -> None:
        """Add a box of the usual size around a point."""
        if self.most is not None and len(self._value) >= self.most:
            raise Refusal(f"This view has room for {self.most} boxes.")
        half = np.median(self.first[:, 2:] - self.first[:, :2], axis=0) / 2 if len(self.first) else np.ones(2)
        box = np.concatenate([np.subtract(at, half), np.add(at, half)])
        box = np.round(box / self.snap) * self.snap if self.snap else box
        self._replace(np.vstack([self._value, self._confined(box)]), np.append(self.rows, -1), [len(self.rows)])

    def delete(self, at: object = None) -> None:
        """Delete the box that is held. Later ones move up a row."""
        if not len(self.held):
            raise Refusal("Click a box first.")
        if len(self._value) <= self.least:
            raise Refusal(f"This view needs at least {self.least}.")
        self._replace(self._value[self.resting], self.rows[self.resting])

    def grips(self) -> list[Mark]:
        return [grip("boxes", self._value[self.held], "resize", self.held, held=True)]

    def resting_grips(self) -> list[Mark]:
        return [grip("boxes", self._value[self.resting], "resize", self.resting)]

    def grab(self, drag: Drag) -> None:
        super().grab(drag)
        if drag.item not in self.held and drag.item < len(self._value):
            self._replace(self._value, self.rows, [drag.item])

    def drag_to(self, drag: Drag) -> None:
        if drag.item in self.held:  # it may have been deleted in mid-drag
            self._value = self._grabbed.copy()
            self._value[drag.item] = self._confined(self._stretched(self._grabbed[drag.item], drag), all(drag.sides))
            self.changed(background=self.background)

    def _confined(self, boxes: Floats, keep_size: bool = True) -> Floats:
        """Rows of boxes, pushed back or cut back to `within`."""
        ends = boxes.reshape(-1, 2, 2)
        if self.within is not None:
            low, high = corners(self.within)
            shift = np.maximum(low - ends[:, :1], 0) + np.minimum(high - ends[:, 1:], 0)
            ends = (ends + keep_size * shift).clip(low, high)
        return ends.reshape(-1, 4)


class Pose(Handle):
    """A 2D shape to drag, and to turn about its origin. `value` is x, y and degrees; `placed` is the shape there.

    `shape` may be replaced at any time.
    """

    def __init__(
        self, on: Panels, shape: Shape, at: Any = (0, 0), angle: float = 0, *, turn: bool = True, **how: Any
    ) -> None:
        super().__init__(on, (*at, angle), **how)
        self.shape, self._turns = shape, turn
        self.hint = "Drag the shape, or turn it by its knob." if turn else "Drag the shape."

    def _checked(self, value: Any) -> Floats:
        return np.array(value if len(value) == 3 else [*value, self.first[2]], dtype=np.float64)

    @property
    def placed(self) -> Shape:
        return self.shape.placed(self.value[:2], math.radians(self.value[2]))

    def grips(self) -> list[Mark]:
        body = grip("rings", role="move", **draw.joined(draw.outlines_of(self.placed)))
        low, high = corners(self.shape.box)
        if not self._turns or (low == high).all():  # a point's knob would cover it
            return [body]
        pivot, angle = self.value[:2], math.radians(self.value[2])
        arm = max(high[1], 0) + 0.12 * (high - low).max()
        knob = pivot + arm * np.array([-math.sin(angle), math.cos(angle)])
        return [body, grip("dots", knob, "turn", 1, size=14, pivot=pivot.tolist())]

    def drag_to(self, drag: Drag) -> None:
        pivot, angle = self._grabbed[:2], self._grabbed[2]
        if drag.item == 0:
            self.value = (*self._moved(pivot, drag), angle)
            return
        before = complex(*(drag.start - pivot))
        turned = np.angle((before + complex(*drag.by)) * before.conjugate(), deg=True)
        if drag.keyboard:
            turned = -5 * np.sign(sum(drag.by))
        self.value = (*pivot, (round(angle + turned) + 180) % 360 - 180)


class Orbit(Handle):
    """Dragging anywhere on the panel walks around a 3D scene. `value` is a `space.Camera`."""

    hint = "Drag to look from another side."
    _DEGREES_A_PIXEL = 0.5

    def __init__(self, on: Panels, camera: space.Camera | None = None, **how: Any) -> None:
        super().__init__(on, space.Camera() if camera is None else camera, **how)

    def _checked(self, value: Any) -> space.Camera:
        return space.Camera(*map(float, value))

    def grips(self) -> list[Mark]:
        return [grip("dots", (0, 0), "orbit")]

    def drag_to(self, drag: Drag) -> None:
        turn, tilt = np.subtract(self._grabbed, np.multiply(drag.by, self._DEGREES_A_PIXEL / drag.pixel)).tolist()
        self.value = space.Camera(turn, min(max(tilt, -90), 90))


class Selection(Handle):
    """Clicking chooses among boxes. `value` is the rows of the last `count` that were clicked, oldest first.

    `boxes` may be replaced while the background is drawn.
    """

    def __init__(self, on: Panels, boxes: ArrayLike, chosen: Sequence[int] = (), *, count: int = 1, **how: Any) -> None:
        super().__init__(on, chosen, **how)
        self.boxes, self._count = boxes, count
        self.hint = "Click one to choose it." if count == 1 else f"Click {count} to choose them."

    def _checked(self, value: Any) -> tuple[int, ...]:
        return tuple(map(int, value))

    def start_from(self, first: ArrayLike, *, keep_edits: bool) -> None:
        self.boxes = first
        self.changed(background=True)

    def resting_grips(self) -> list[Mark]:
        rows = draw.flat(self.boxes)
        return [grip("boxes", rows, "select", np.arange(len(rows)))]

    def grab(self, drag: Drag) -> None:
        self.value = [*(row for row in self.value if row != drag.item), drag.item][-self._count :]


class Refusal(ValueError):
    """An edit that the view has no room for. The reader is told, and nothing changes."""
