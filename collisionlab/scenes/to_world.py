"""A scene's first frame as a World."""

from typing import TYPE_CHECKING

import numpy as np

from ..world import World

if TYPE_CHECKING:
    from .scene import Scene


def to_world(scene: "Scene", method: str = "auto") -> World:
    """A World whose ids are the scene's rows. Objects that are just a box are never made into shapes."""
    world = World(method)
    shapes = {row: scene.shapes[row] for row in np.flatnonzero(scene.shaped[: len(scene)]).tolist()}
    world.add_boxes(scene.boxes, activity=scene.activity, category=scene.category, mask=scene.mask, shapes=shapes)
    return world
