"""Boxes that the reader can edit, and an index that is kept up to date with them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...boxes import Floats, Ints
from ...broad.core.index import Index
from ...broad.core.structure import TreeLayout
from ...scenes import Scene
from ...views import Boxes, Button, Pen
from .tree_diagram import MAX_HANGING
from .trees import boxes_of


def is_small(scene: Scene | ArrayLike) -> bool:
    """Whether the boxes hang in a diagram of their tree, with room for some more."""
    return len(boxes_of(scene)) <= 64


def editable(scene: Scene | ArrayLike, **options: Any) -> Any:
    """The parameter of a picture for a scene's boxes."""
    return Boxes(scene, most=MAX_HANGING if is_small(scene) else None, **options)


def rebuild_button() -> Button:
    return Button("Rebuild", "Build the tree anew")


def tree_of(index: Index) -> TreeLayout:
    layout = index.structure().layouts[0]
    assert isinstance(layout, TreeLayout)
    return layout


def logged(index: Index, search: Callable[[], object], count: int = 20_000) -> Ints:
    """All rows (kind, a, b) that a search writes to the log. It runs again if they are more than `count`."""
    with index.recording(count=count) as log:
        search()
    return log.steps if log.total <= count else logged(index, search, log.total)


class LivingTree:
    """An index that lasts while its boxes are dragged, as in a game. Any other edit builds it anew."""

    index: Any = None
    boxes: Floats

    def update(self, boxes: Floats, is_dragged: bool, build: Callable[[], Index]) -> None:
        if self.index is None or not (is_dragged or boxes is self.boxes):
            self.index, self.has_moved = build(), False
        elif len(moved := np.unique(np.flatnonzero(boxes != self.boxes) // 4)):
            self.index.move(moved, boxes[moved])
            self.has_moved = True
        else:
            return
        self.boxes, self.tree = boxes, tree_of(self.index)


def living_tree(p: Pen, make: Callable[..., Index], boxes: Floats, rebuild: object, **options: Any) -> LivingTree:
    """The tree of the last drawing, brought up to date. Other options or values of `rebuild` make a new one."""
    living = p.keep(lambda *_: LivingTree(), options, rebuild, len(boxes))
    living.update(boxes, len(p.inputs["boxes"].held) > 0, lambda: make(boxes, **options))
    return living
