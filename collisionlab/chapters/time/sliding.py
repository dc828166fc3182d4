"""A walker that the reader drags along tiles and slopes with `World.slide`, with and without a skin."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...boxes import Floats
from ...broad import Activity
from ...narrow import Circle, Compound, Convex, Polygon, Shape, distance
from ...narrow.shapes import box_shape
from ...views import Choice, Draggable, Pen, View, handles, picture, style
from ...views.marks import Mark
from ...world import World

WALKERS = {
    "box": box_shape((-0.4, -0.5, 0.4, 0.5)),
    "ball": Circle((0, 0), 0.5),
    "capsule": Convex([(0, -0.2), (0, 0.2)], 0.3),
}
_RAISED = 4  # the index of the tile that is too high
_TRAIL = 200  # This many of the latest positions are kept.


class Walker(NamedTuple):
    world: World
    shape: Shape
    skin: float
    trail: Floats  # its positions so far
    normals: Floats  # toward what it hit in its last move

    def moved(self, motion: ArrayLike) -> "Walker":
        slide = self.world.slide(self.shape.placed(self.trail[-1]), motion, skin=self.skin)
        return self._replace(
            trail=np.vstack([self.trail[-_TRAIL:], self.trail[-1] + slide.motion]), normals=slide.normals
        )


class _Pull(handles.Handle):
    """Dragging asks a walker to move to the pointer. It gets as far as `slide` lets it."""

    hint = "Drag a walker along the floor, and press it down as you go."

    def grips(self) -> list[Mark]:
        return [handles.grip("boxes", self.value.shape.placed(self.value.trail[-1]).box, "move")]

    def drag_to(self, drag: handles.Drag) -> None:
        self.value = self.value.moved(self._grabbed.trail[-1] + drag.by - self.value.trail[-1])


def slide_view(skin: float = 0.001, bump: float = 0.0001) -> View:
    """The same level twice, for a walker with this skin and for one with none. One tile is too high by `bump`.

    Both walkers begin where they end up if they are pushed to the right and down from the left end.
    """
    level = [box_shape((x, -1, x + 1, bump * (x == _RAISED))) for x in range(7)]
    # The slope is three pieces whose heights have six digits, as in a level file.
    heights = np.linspace(0, 1, 4).round(6)
    level += [Polygon([(7 + k, -1), (8 + k, -1), (8 + k, heights[k + 1]), (7 + k, heights[k])]) for k in range(3)]
    level += map(box_shape, [(10, -1, 13, 1), (13, -1, 14, 2.5), (-1, -1, 0, 2.5)])
    world, ground = World(), Compound(level)
    world.add_shapes(level, activity=Activity.PASSIVE)

    def pushed(shape: Shape, skin: float) -> Walker:
        walker = Walker(world, shape, skin, np.array([(1.0, 1.5)]), np.empty((0, 2)))
        for _ in range(55):
            walker = walker.moved((0.25, -0.2))
        return walker

    @picture(
        "A;B",
        height=580,
        shape=Choice("walker", WALKERS.items()),
        skinned=Draggable(_Pull, lambda shape: pushed(shape, skin)),
        bare=Draggable(_Pull, lambda shape: pushed(shape, 0), on="B"),
    )
    def view(p: Pen, skinned: Walker, bare: Walker) -> None:
        """A floor of tiles that leads to a slope and a wall, and the trail of a walker on it."""
        for panel, walker, name in zip(
            p.panels, (skinned, bare), (f"with a skin {skin:g} thick", "with no skin"), strict=True
        ):
            position, body = walker.trail[-1], walker.shape.placed(walker.trail[-1])
            panel.caption(f"The walker {name}")
            panel.look_at(ground.box)
            panel.shapes(level, style.PASSIVE)
            panel.shapes(level[_RAISED], style.TESTED, f"tile that is {bump:g} too high")
            panel.curve(walker.trail, style.ACTIVE, "path of the walker", width=1.5)
            panel.shapes(body, fill=0.6)
            panel.arrows(
                [(position, position + normal) for normal in walker.normals],
                style.TOUCHING,
                "normal, pointing at what was hit",
            )
            p.count({f"gap to the ground {name}": f"{distance(body, ground):.4f}"})
        p.say(
            f"With a skin the walker is at x = {skinned.trail[-1, 0]:.2f}, and with none at x = {bare.trail[-1, 0]:.2f}"
        )

    return view
