"""Any scene under any method's real structure."""

import math
from functools import cache
from typing import Any

import numpy as np

from ...boxes import Floats, Ints, boxes_overlap
from ...broad import Activity
from ...broad.core.structure import ListLayout
from ...scenes import Frame, Scene
from ...scenes.frames import Change
from ...views import Boxes, Choice, Frames, Pen, View, picture, style
from ...views.trace import counted
from .level import MOST_DRAWN, FlatScene, draw_objects, draw_pairs, id_of, pair_table, sorted_pairs
from .why import why_view

__all__ = ["structure_view", "why_view"]

_MOST_LINES = 150  # of a sorted list
_MOST_IN_FRONT = 3000  # boxes that are sent anew at each step of a drag
_MOVERS, _MOVER_FRAMES = [("none", 0), ("20", 20), ("200", 200), ("1,000", 1000)], 60


def _labelled(scene: Scene, frame: Frame, rows: Ints) -> Scene:
    """A frame as a scene whose first objects have the labels of these rows. Row -1 is an object that was added."""
    rows = np.pad(rows, (0, len(frame.boxes) - len(rows)), constant_values=-1)
    ids = np.array([id_of(scene, row) if row >= 0 else f"new {k}" for k, row in enumerate(rows)], object)
    labels: Any = {name: np.append(getattr(scene, name), "")[rows] for name in ("names", "types", "layers")}
    return Scene(**frame._asdict(), name=scene.name, tile_size=scene.tile_size, ids=ids, **labels)


def structure_view(scene: Scene, method: str = "quadtree", **options: Any) -> View:
    """A scene under the structure of each method, with boxes to drag. `options` go to `method`."""
    level = FlatScene(scene, method, **options)
    with_movers = cache(lambda count: scene.with_movers(count, frames=_MOVER_FRAMES))
    is_recording = scene.n_frames > 1
    parameters = level.menus()
    if len(scene) and not is_recording:
        parameters["movers"] = Choice("simulated movers", _MOVERS)
    parameters["frame"] = Frames(scene.n_frames)
    if scene.dim == 2 and 0 < scene.n_objects <= MOST_DRAWN:
        parameters["edited"] = Boxes((lambda frame: Scene(**level.frame(frame)._asdict())) if is_recording else scene)

    @picture(height=560, **parameters)
    def view(p: Pen, method: str, frame: int, plane: Any = (0, 1), movers: int = 0) -> None:
        """The scene under the cells, nodes or bands of a method, with its pairs marked."""
        level.plane = plane
        p.inputs["frame"].max = (_MOVER_FRAMES if movers else scene.n_frames) - 1
        now, rows = level.frame(frame if is_recording else 0), np.arange(scene.n_objects)
        held = no_rows = rows[:0]
        if editor := p.inputs.get("edited"):
            rows, held = editor.rows, editor.held
            now = editor.scene.frame(0)
        if movers:
            added = Frame.of(with_movers(movers).frame(frame).boxes[len(scene) :])
            now = now.after(Change(added, no_rows, added.boxes[:0]))
        index = level.index(now, method)
        pairs, work, seen = sorted_pairs(index), index.stats, index.structure()
        boxes = level.flat(now.boxes, lanes=True)

        def draw_many(areas: Floats, role: str, words: str, number: int = 0, **look: Any) -> None:
            """Very many areas stay in the background during a drag, and only those under the held box follow it."""
            if len(areas) > _MOST_IN_FRONT:
                situation = role, number, method, plane, np.delete(boxes, held, axis=0)
                with p.background():
                    p.boxes(p.keep(lambda _: areas[:MOST_DRAWN], situation), role, words, width=0.3, **look)
                areas = areas[boxes_overlap(areas, boxes[held[0]])][:_MOST_IN_FRONT] if len(held) else areas[:0]
            p.boxes(areas, role, words, width=0.7, **look)

        level.look_at(p)
        with p.background():
            draw_objects(p, boxes, now.activity, np.delete(np.arange(len(rows)), held))
        draw_objects(p, boxes, now.activity, held)
        for number, layout in enumerate(seen.layouts):
            regions = level.flat(layout.regions(seen.widened))
            stride = len(regions) // _MOST_LINES + 1 if isinstance(layout, ListLayout) else 1
            draw_many(regions[::stride], "node", layout.region, number, fill=0)
        if method == "quadtree":
            draw_many(boxes[index.straddlers()], "straddler", "straddler", fill=0.6)
        draw_pairs(p, boxes, pairs)

        count = int((now.activity != Activity.INACTIVE).sum())
        found = f"{counted(len(pairs), 'pair')} with {counted(work.box_tests, 'box test')}"
        p.say(f"{scene.name[:30]}: {method} finds {found}")
        p.count({"objects": count, "possible pairs": math.comb(count, 2), "node visits": work.node_visits})
        if movers:
            p.boxes(boxes[len(rows) :], style.QUERY, "simulated mover", fill=0.5, width=1)
            p.count({"pairs with a simulated mover": int((pairs[:, 1] >= len(rows)).sum())})
        p.view.scene = lambda: _labelled(scene, now, rows)
        p.csv(lambda: pair_table(p.view.scene, pairs))

    return view
