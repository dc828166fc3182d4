"""3D on a 2D axes: a parallel projection with z up, shaded meshes and wire boxes."""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from numpy.typing import ArrayLike

from ..boxes import Floats, corners
from . import draw, style

_CORNERS = np.array(list(product((False, True), repeat=3)))
EDGES = np.array([(k, k | bit) for k in range(8) for bit in (1, 2, 4) if not k & bit])
_LIGHT = np.array([-0.36, 0.48, 0.8])  # from the viewer's upper left


def rotation(x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Floats:
    """The matrix that turns about x, then y, then z, by degrees. Apply it as `points @ matrix.T`."""
    from scipy.spatial.transform import Rotation  # SciPy is slow to import, and most views are flat.

    return np.asarray(Rotation.from_euler("xyz", [x, y, z], degrees=True).as_matrix())


@lru_cache  # One drawing projects dozens of times.
def _screen_axes(turn: float, tilt: float) -> Floats:
    return rotation(z=turn) @ rotation(x=90 - tilt)


class Camera(NamedTuple):
    """Looks along +y, then walks `turn` degrees around z and climbs `tilt` degrees."""

    turn: float = 25.0
    tilt: float = 20.0

    def project(self, points: ArrayLike) -> Floats:
        """Points as (right, up, toward the viewer). The first two are where to draw."""
        return np.asarray(points, dtype=np.float64) @ _screen_axes(*self)

    def boxes(
        self, ax: Axes, boxes: ArrayLike, color: str = style.NODE, *, width: float = 1.5, front_only: bool = False
    ) -> None:
        """The edges of each 3D box. To put a mesh inside, draw all edges, the mesh, then the front ones."""
        farthest = self.project(_CORNERS)[:, 2].argmin()
        edges = EDGES[(farthest != EDGES).all(axis=1)] if front_only else EDGES
        low, high = corners(np.reshape(boxes, (-1, 1, 6)))
        draw.segments(ax, self.project(np.where(_CORNERS, high, low))[:, edges, :2], color, width=width)

    def meshes(self, ax: Axes, *meshes: tuple[ArrayLike, ArrayLike, str]) -> None:
        """Shaded (vertices, faces, colour) meshes. Those given in one call hide each other."""
        parts = [self.project(vertices)[np.asarray(faces, dtype=np.intp)] for vertices, faces, _ in meshes]
        colors = np.repeat([to_rgb(color) for *_, color in meshes], [len(part) for part in parts], axis=0)
        triangles = np.concatenate(parts)
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        lit = np.abs(normals @ _LIGHT) / np.maximum(np.linalg.norm(normals, axis=1), 1e-300)
        shades = colors * (0.6 + 0.4 * lit[:, None])
        shades += (1 - shades) * 0.55 * lit[:, None] ** 3
        order = np.argsort(triangles[..., 2].sum(axis=1), kind="stable")  # paint the far ones first
        rgb = (255 * shades[order].clip(0, 1)).astype(np.uint8).tobytes()
        draw.mark(ax, "triangles", triangles[order, :, :2], style.INK, shades=rgb)
