"""What this chapter's views share: a scene seen flat, and its objects and pairs as their author knows them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ...boxes import Floats, Ints, bounds
from ...broad import METHODS, Activity, make_index
from ...formats.tiled import tile_cell
from ...scenes import Frame, Scene
from ...scenes.frames import Change
from ...views import Choice, Pen, style

MOST_DRAWN = 60_000  # Of more boxes than this, an even sample is drawn.
_MOST_FOR_BRUTE = 3000  # With more objects, brute force is too slow for a drag and is not offered.
_MOST_PAIRS, _MOST_SHAPES = 5000, 400
_LANES = 24  # 1D boxes are spread over this many heights, so that they do not hide each other.
_PLANES = [("x and y", (0, 1)), ("x and z", (0, 2)), ("y and z", (1, 2))]


def id_of(scene: Scene, row: int) -> str:
    """The id in the file. A tile has none, and goes by its column and row."""
    cell = tile_cell(scene, row)
    return f"tile {cell[0]}, {cell[1]}" if cell else str(scene.ids[row])


def label(scene: Scene, row: int, letters: int) -> str:
    """Such as "id 58 door" or "tile 3, 7 brick"."""
    words = scene.names[row] or scene.types[row] or scene.layers[row]
    text = f"{'' if tile_cell(scene, row) else 'id '}{id_of(scene, row)} {words}".strip()
    return text if len(text) <= letters else text[: letters - 1] + "…"


def pair_table(scene: Scene, pairs: Ints) -> pd.DataFrame:
    """One row for each pair, with the id, name, type, layer and row in the scene of both objects."""

    def objects(rows: Ints) -> pd.DataFrame:
        facts = {"id": [id_of(scene, row) for row in rows], "name": scene.names[rows], "type": scene.types[rows]}
        return pd.DataFrame(facts | {"layer": scene.layers[rows], "row": rows})

    return objects(pairs[:, 0]).add_suffix("_a").join(objects(pairs[:, 1]).add_suffix("_b"))


def sorted_pairs(index: Any) -> Ints:
    pairs: Ints = index.pairs()
    return pairs[np.lexsort(pairs.T[::-1])]


def draw_objects(p: Pen, boxes: Floats, activity: Any, rows: Ints) -> None:
    """Draw these rows of flat boxes in the colours of their activity."""
    stride = len(rows) // MOST_DRAWN + 1
    for state in style.STATES:
        if len(some := rows[activity[rows] == Activity[state.upper()]][::stride]):
            words = f"{state} object" + f" (1 in {stride} drawn)" * (stride > 1)
            p.boxes(boxes[some], state, words, width=1.0 if len(rows) < 500 else 0.5, keys=some)


def draw_pairs(p: Pen, boxes: Floats, pairs: Ints) -> None:
    """Outline the objects of each pair, and join them."""
    stride = len(pairs) // _MOST_PAIRS + 1
    rows = np.unique(pairs[::stride])
    p.boxes(boxes[rows], "touching", "", fill=0, width=0.8, keys=rows)
    p.links(boxes, pairs[::stride], "touching", "pair" + f" (1 in {stride} drawn)" * (stride > 1))


class FlatScene:
    """A scene of any dimension on a flat panel, under any method. `options` go to `method` only."""

    def __init__(self, scene: Scene, method: str = "auto", **options: Any) -> None:
        if not isinstance(scene, Scene):
            raise TypeError(f"this view takes a Scene, not {type(scene).__name__}; wrap boxes as Scene(boxes)")
        self.scene, self._last = scene, scene.frame(scene.n_frames - 1)
        self.plane = (0, 1)  # the two axes of a 3D scene that are in sight
        boxes = np.vstack([scene.boxes, self._last.boxes])
        self._extent = bounds(boxes) if len(boxes) else np.repeat([0.0, 1.0], scene.dim)
        self._method = make_index(boxes[:0], method, **options).name  # This checks both, and resolves "auto".
        self._options = {self._method: options}

    def menus(self) -> dict[str, Any]:
        """The parameters of a picture that choose the method and the plane."""
        too_slow = {"brute"} - {self._method} if self.scene.n_objects > _MOST_FOR_BRUTE else set()
        method = Choice("method", [name for name in METHODS if name not in too_slow], self._method)
        return {"method": method} | ({"plane": Choice("axes shown", _PLANES)} if self.scene.dim == 3 else {})

    def frame(self, number: int) -> Frame:
        """All objects in one frame. Those that have yet to appear are inactive, like those that have vanished."""
        now = self.scene.frame(number)
        later = self._last.take(slice(len(now.boxes), None))
        later = later._replace(activity=np.full_like(later.activity, Activity.INACTIVE))
        return now.after(Change(later, np.empty(0, np.int64), later.boxes[:0]))

    def index(self, frame: Frame, method: str) -> Any:
        return make_index(method=method, **frame._asdict(), **self._options.get(method, {}))

    def flat(self, boxes: Floats, *, lanes: bool = False) -> Floats:
        """Boxes as 2D boxes. In 1D each fills the whole height, or with `lanes` gets a lane of its own."""
        if self.scene.dim > 1:
            return boxes[:, np.append(self.plane, np.add(self.plane, self.scene.dim))]
        lane = (0.4 * np.ptp(self._extent) or 1.0) / _LANES
        bottom = lane * (np.arange(len(boxes)) % _LANES) * lanes
        return np.column_stack([boxes[:, 0], bottom, boxes[:, 1], bottom + lane * (0.7 if lanes else _LANES)])

    def look_at(self, p: Pen, boxes: Floats | None = None) -> None:
        boxes = self.flat(self._extent[None]) if boxes is None else boxes
        p.look_at(boxes, 0.07, y_down=self.scene.tile_size is not None)

    def draw_shapes(self, p: Pen, rows: Iterable[int]) -> None:
        """The outlines inside the boxes of a flat scene that does not move, where they are few."""
        scene = self.scene
        shaped = np.intersect1d(np.flatnonzero(scene.shaped), list(rows)).tolist()
        if scene.dim == 2 and scene.n_frames == 1 and 0 < len(shaped) <= _MOST_SHAPES:
            p.shapes([scene.shapes[row] for row in shaped], style.MUTED, "shape inside a box", fill=0.1, width=0.6)

    def draw(self, p: Pen, frame: Frame, pairs: Ints) -> None:
        """The whole frame with its pairs, as the background."""
        boxes, everyone = self.flat(frame.boxes, lanes=True), np.arange(len(frame.boxes))
        self.look_at(p)
        with p.background():
            draw_objects(p, boxes, frame.activity, everyone)
            self.draw_shapes(p, everyone)
            draw_pairs(p, boxes, pairs)
