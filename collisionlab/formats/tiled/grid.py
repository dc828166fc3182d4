"""A map's orientation: where its cells and its objects lie in the picture, in pixels with y down.

The rules are those of the editor's renderers, rounding included: https://github.com/mapeditor/tiled
"""

import numpy as np

from ...boxes import Floats, Ints
from .document import Node, choice, number
from .geometry import Pair


class Grid:
    """An orthogonal grid. `cell` is a cell's outline about its anchor, and a tile's image stands on `foot`."""

    is_plain = True  # a cell is its tile's image
    is_hexagonal = False
    object_alignment = "bottomleft"  # of a tile object whose tileset names none
    origin: Pair = (0.0, 0.0)

    def __init__(self, node: Node) -> None:
        self.size = width, height = number(node, "tilewidth", least=1), number(node, "tileheight", least=1)
        self.cell = np.array([(0, 0), (width, 0), (width, height), (0, height)])
        self.foot: Pair = (0.0, height)

    def anchors(self, cells: Ints) -> Floats:
        """Where the cells lie, given as rows of (column, row)."""
        return self.project(cells * np.array(self.size))

    def project(self, vectors: Floats) -> Floats:
        """From the units in which objects are stored to the picture, less `origin`."""
        return vectors


class ObliqueGrid(Grid):
    """Each row is shifted by `skewx` pixels, and each column by `skewy`."""

    is_plain = False

    def __init__(self, node: Node) -> None:
        super().__init__(node)
        self._skew = number(node, "skewx", 0.0), number(node, "skewy", 0.0)
        self.cell = self.project(self.cell)
        self.foot = self._skew[0], self.size[1]

    def project(self, vectors: Floats) -> Floats:
        return vectors + vectors[:, ::-1] * self._skew / self.size[::-1]


class IsometricGrid(Grid):
    """Columns run down to the right, and rows down to the left. Objects count a cell as `tileheight` each way."""

    is_plain = False
    object_alignment = "bottom"

    def __init__(self, node: Node) -> None:
        super().__init__(node)
        width, height = self.size
        self.origin = number(node, "height", least=0) * width // 2, 0.0
        self.cell = np.array([(0, 0), (width / 2, height / 2), (0, height), (-width / 2, height / 2)])
        self.foot = -width / 2, height

    def anchors(self, cells: Ints) -> Floats:
        return self.project(cells.astype(float) * self.size[1]) + self.origin

    def project(self, vectors: Floats) -> Floats:
        (x, y), (width, height) = vectors.T, self.size
        return np.column_stack([(x - y) * width / height, x + y]) / 2


class StaggeredGrid(Grid):
    """Every other row or column is shifted by half a cell. A diamond is a hexagon with two sides of no length."""

    is_plain = False

    def __init__(self, node: Node) -> None:
        super().__init__(node)
        self.is_hexagonal = node["orientation"] == "hexagonal"
        self._axis = "xy".index(choice(node, "staggeraxis", "y", "x"))
        self._parity = int(choice(node, "staggerindex", "odd", "even") == "odd")
        sides = np.zeros(2)
        sides[self._axis] = number(node, "hexsidelength", 0.0, least=0) if self.is_hexagonal else 0
        slopes = np.trunc((self.size - sides) / 2)  # An odd size loses a pixel.
        self._step = slopes + sides
        x, y = np.column_stack([(0, 0), slopes, self._step, self._step + slopes]).tolist()
        corners = ((1, 0), (2, 0), (3, 1), (3, 2), (2, 3), (1, 3), (0, 2), (0, 1))
        self.cell = np.array(list(dict.fromkeys((x[i], y[j]) for i, j in corners)))
        self.foot = 0.0, y[3]

    def anchors(self, cells: Ints) -> Floats:
        steps, across = cells.astype(float), 1 - self._axis
        steps[:, across] = 2 * cells[:, across] + (cells[:, self._axis] % 2 == self._parity)
        return steps * self._step


_GRIDS = {
    "orthogonal": Grid,
    "isometric": IsometricGrid,
    "staggered": StaggeredGrid,
    "hexagonal": StaggeredGrid,
    "oblique": ObliqueGrid,
}


def grid_of(node: Node) -> Grid:
    return _GRIDS[choice(node, "orientation", *_GRIDS)](node)
