"""Any scene under any method's real structure."""

from functools import lru_cache
from typing import Any

import numpy as np

from ...boxes import Floats, Ints, boxes_overlap
from ...broad import Activity
from ...broad.core.structure import Layout, ListLayout
from ...scenes import Frame, Scene
from ...scenes.frames import Change
from ...views import draw, handles, style
from ...views.view import View
from .level import MOST_DRAWN, MOST_IN_FRONT, Setting, counted, id_of, in_order, pair_table
from .why import WhyView

_MOST_LINES = 150  # of a sorted list
_STRADDLER: dict[str, Any] = {"color": style.STRADDLER, "fill": 0.6, "width": 0.5}
_MOVERS, _MOVER_FRAMES = (0, 20, 200, 1000), 60


def _regions(layout: Layout, boxes: Floats) -> Floats:
    regions = layout.regions(boxes)
    return regions[:: len(regions) // _MOST_LINES + 1] if isinstance(layout, ListLayout) else regions


class _StructureView(View):
    """One index lives as long as the background, and is told of each move, as in a game."""

    def __init__(self, scene: Scene, method: str, options: dict[str, Any]) -> None:
        super().__init__(height=560)
        self.about = "The scene under the cells, nodes or bands of a method, with its pairs marked"
        self._setting, self._level, self._shown = Setting(self, scene, method, options), scene, 0
        self._edited = handles.Boxes(self.ax, scene) if scene.dim == 2 and 0 < len(scene) <= MOST_DRAWN else None
        can_add = scene.n_frames == 1 and len(scene)
        counts = [(str(count or "none"), count) for count in _MOVERS]
        self._movers = self.choice("simulated movers", counts, background=True) if can_add else None
        self._frame = self.stepper("frame", scene.n_frames - 1, interval=50)
        self._frame_moves_background = False
        self._frame.observe(lambda _: self.refresh(background=True) if self._frame_moves_background else None, "value")
        self._with_movers = lru_cache(maxsize=1)(lambda count: scene.with_movers(count, frames=_MOVER_FRAMES))
        self.table = lambda: pair_table(self.scene, in_order(self._pairs))
        self.start(self._draw_front, self._draw_back)

    @property
    def scene(self) -> Scene:
        """The frame on show as the reader has left it, with any movers."""
        level, rows = self._level, self._edited.rows if self._edited else np.arange(self._own)
        sources = np.append(rows, np.full(len(self._now.boxes) - self._own, -1))  # -1 takes what is appended below
        ids = np.array([id_of(level, row) if row >= 0 else f"new {k}" for k, row in enumerate(sources)], object)
        labels: Any = {name: np.append(getattr(level, name), "")[sources] for name in ("names", "types", "layers")}
        return Scene(**self._now._asdict(), name=level.name, tile_size=level.tile_size, ids=ids, **labels)

    @scene.setter
    def scene(self, scene: Scene) -> None:
        raise AttributeError("make a new view for another scene, or assign to `boxes`")

    def _mover_boxes(self) -> Floats:
        if not (self._movers and self._movers.value):
            return self._level.boxes[:0]
        return self._with_movers(self._movers.value).frame(self._frame.value).boxes[len(self._level) :]

    def _draw_back(self) -> None:
        level, edited, plan = self._level, self._edited, self._setting.plan
        if self._movers:
            self._frame.max = _MOVER_FRAMES - 1 if self._movers.value else 0
        k = self._frame.value if level.n_frames > 1 else 0
        frame = level.frame(k)
        if edited:
            if k != self._shown:  # the reader edits the frame on show, and another brings the scene's own boxes
                edited.load(Scene(**frame._asdict()))
            frame, self._shown = edited.scene.frame(0), k
        self._own, none = len(frame.boxes), np.empty(0, np.int64)
        movers = Frame.of(self._mover_boxes(), Activity.ACTIVE)
        self._now = frame.after(Change(movers, none, movers.boxes[:0]))
        self._index = self._setting.index(self._now)
        seen = self._index.structure()
        self._setting.look_at(self.ax)
        resting = edited.resting if edited else np.arange(self._own)
        self._keys = plan.objects(self.ax, plan.flat(self._now.boxes, lanes=True), self._now.activity, resting)
        self._frame_moves_background, self._in_back = level.n_frames > 1, set()
        for k, layout in enumerate(seen.layouts):
            if len(regions := _regions(layout, seen.widened)) > MOST_IN_FRONT:
                draw.boxes(self.ax, plan.flat(regions[:MOST_DRAWN]), style.NODE, fill=0, width=0.3)
                self._frame_moves_background |= bool(layout.ids.max() >= self._own)
                self._in_back.add(k)
        straddlers = np.intersect1d(self._straddlers(), resting)
        self._straddlers_in_back = straddlers[: MOST_DRAWN if len(straddlers) > MOST_IN_FRONT else 0]
        draw.boxes(self.ax, plan.flat(self._now.boxes, lanes=True)[self._straddlers_in_back], **_STRADDLER)

    def _straddlers(self) -> Ints:
        return self._index.straddlers() if self._index.name == "quadtree" else np.empty(0, np.int64)

    def _draw_structure(self, held: Ints) -> dict[str, style.Key]:
        """Of a structure that is too large to send again, only the part under the held box."""
        seen, legend = self._index.structure(), dict[str, style.Key]()
        for k, layout in enumerate(seen.layouts):
            if k not in self._in_back or len(held):
                regions = _regions(layout, seen.widened)
                if k in self._in_back:
                    regions = regions[boxes_overlap(regions, seen.widened[held[0]])][:MOST_IN_FRONT]
                draw.boxes(
                    self.ax,
                    self._setting.plan.flat(regions),
                    style.NODE,
                    fill=0,
                    width=0.7 if len(regions) < 500 else 0.35,
                )
            legend |= {layout.region: (style.NODE, "outline")} if layout.region else {}
        return dict(legend)

    def _draw_front(self) -> None:
        now, index, plan, ax = self._now, self._index, self._setting.plan, self.ax
        held = self._edited.held if self._edited else np.empty(0, np.int64)
        movers = np.arange(self._own, len(now.boxes))
        now.boxes[movers] = self._mover_boxes()
        if self._edited:
            now.boxes[held] = self._edited.value[held]
        if len(moved := np.append(held, movers)):
            index.move(moved, now.boxes[moved])
        self._pairs, work, boxes = index.pairs(), index.stats, plan.flat(now.boxes, lanes=True)
        self.legend = self._keys | plan.objects(ax, boxes, now.activity, held) | self._draw_structure(held)
        if len(straddlers := self._straddlers()):
            in_front = straddlers[~np.isin(straddlers, self._straddlers_in_back)]
            draw.boxes(ax, boxes[in_front[:MOST_IN_FRONT]], **_STRADDLER)
            self.legend["straddler"] = style.STRADDLER
        self.legend |= plan.pairs(ax, boxes, self._pairs)
        count = int((now.activity != Activity.INACTIVE).sum())
        found = f"{counted(len(self._pairs), 'pair')} with {counted(work.box_tests, 'box test')}"
        self.title = f"{self._level.name[:30]}: {index.name} finds {found}"
        self.counters = {"objects": count, "all pairs": count * (count - 1) // 2, "box tests": work.box_tests}
        self.counters |= {"node visits": work.node_visits, "pairs": len(self._pairs)}
        if len(movers):
            draw.boxes(ax, boxes[movers], style.QUERY, fill=0.5, width=1, keys=movers)
            self.legend["simulated mover"] = style.QUERY
            self.counters["of those, with a mover"] = int((self._pairs[:, 1] >= self._own).sum())
            self.title += f", {len(movers):,} simulated movers included"


def structure_view(scene: Scene, method: str = "quadtree", **options: Any) -> View:
    """A scene under the structure of each method, with boxes to drag. `options` go to `method`."""
    return _StructureView(scene, method, options)


def why_view(
    scene: Scene, a: int | None = None, b: int | None = None, method: str = "quadtree", **options: Any
) -> View:
    """What decides about two objects, at first those in rows `a` and `b`. `options` go to `method`."""
    return WhyView(scene, a, b, method, options)
