"""The chapter's shapes, in 2D and in 3D."""

from collections.abc import Mapping
from itertools import product

import numpy as np

from ...narrow import Convex, Shape
from ...narrow.parts import RADIUS
from ...views.space import rotation
from ..common.convex import ball_points, faces
from ..common.options import one_of

Shapes = Mapping[str, Shape]


FLAT: dict[str, Shape] = {
    "triangle": Convex([(-1.6, -1), (1.8, -0.6), (-0.2, 1.6)]),
    "box": Convex(list(product((-1.5, 1.5), (-1, 1)))),
    "many-sided": Convex(ball_points(13, 2) * (2.1, 1.4) @ rotation(z=-25)[:2, :2]),
    "capsule": Convex([(-1.2, -0.5), (1.2, 0.5)], radius=0.7),
    "rounded box": Convex(list(product((-1.1, 1.1), (-0.6, 0.6))), radius=0.5),
    "circle": Convex([(0, 0)], radius=1.2),
}
SOLID: dict[str, Shape] = {
    "tetrahedron": Convex([(1, -1.4, 0), (1, 1.4, 0), (-1, 0, -1.4), (-1, 0, 1.4)]),
    "box": Convex(np.array(list(product((-1.3, 1.3), (-1, 1), (-0.8, 0.8)))) @ rotation(-10, 8, 15)),
    "many-sided": Convex(ball_points(14, 3) * (1.6, 1.4, 1.9)),
    "capsule": Convex([(-0.5, -0.4, -1.1), (0.5, 0.4, 1.1)], radius=0.7),
    "sphere": Convex([(0, 0, 0)], radius=1.2),
}


def menu_of(shapes: Shapes, dim: int, *chosen: str) -> dict[str, Convex]:
    """Each shape as a Convex around the origin, so that it turns on the spot. The `chosen` names must be among them."""
    for name in chosen:
        one_of("shape", name, shapes)
    menu = {}
    for name, shape in shapes.items():
        if not (isinstance(shape, Shape) and shape.geometry.is_convex):
            raise ValueError(f"{name!r} is not one convex shape; take the Convex of its corners")
        if shape.dim != dim:
            raise ValueError(f"{name!r} is a {shape.dim}D shape, but this view and its `at` are {dim}D")
        corners = np.unique(faces(shape)[0].reshape(-1, dim), axis=0)
        menu[name] = Convex(corners - corners.mean(axis=0), shape.geometry.parts[0, RADIUS])
    return menu


def bounding_radius(shape: Convex) -> float:
    """The distance from the origin to the shape's farthest point."""
    return float(np.linalg.norm(shape.points, axis=1).max() + shape.radius)
