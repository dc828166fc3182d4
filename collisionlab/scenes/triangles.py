"""The shapes of a scene whose objects are the triangles of one mesh."""

from dataclasses import dataclass

import numpy as np

from ..boxes import Floats
from ..narrow import Mesh


@dataclass(frozen=True, eq=False)
class Triangles:
    """A scene's `shape_of`."""

    corners: Floats  # (n, 3, 3)

    def __call__(self, row: int) -> Mesh:
        return Mesh(self.corners[row], [[0, 1, 2]])

    def joined(self) -> Mesh:
        """All of them, in order. Corners in the same place become one vertex."""
        vertices, faces = np.unique(self.corners.reshape(-1, 3), axis=0, return_inverse=True)
        return Mesh(vertices, faces.reshape(-1, 3))
