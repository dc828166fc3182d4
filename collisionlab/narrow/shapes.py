"""Shapes. They are closed, solid (a mesh is its surface) and never change: `placed` makes a new one.

A shape is a `geometry`, which its placed copies share, and a `pose`. The geometry is a table of parts (see
parts.py) and a tree of boxes over them (see hierarchy.py), built on first use. Many shapes are tested in one
call by a `ShapePool` (see pool.py).
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..boxes import MAX_COORDINATE, Floats, Ints, as_boxes, as_coordinates
from ..floats import as_floats
from ..points import as_points
from .convex.convexity import is_convex
from .convex.hull import convex_hull
from .hierarchy import build, spatial_order
from .inputs import Turn, as_faces, moved_poses
from .parts import RADIUS, RUN, SOLID, bound_parts, new_parts, place_points
from .slabs import SLAB_COLUMNS, fit_slabs

UNPLACED = {dim: np.eye(dim, dim + 1) for dim in (2, 3)}
NUMBER, START, END = range(3)  # the columns of `Shape.labels`
_FEW_PIECES = 32  # Up to so many, sorting rings or members costs more than a looser tree does.


class Geometry:
    """What the placed copies of a shape share."""

    def __init__(self, parts: Floats) -> None:
        self.parts = parts
        self.labels: Ints | None = None

    @cached_property
    def nodes(self) -> Floats:
        nodes = np.zeros((2 * len(self.parts), 4 if self.parts.shape[1] == 7 else 6))
        build(self.parts, nodes)
        return nodes

    @cached_property
    def slabs(self) -> Floats:
        slabs = np.zeros((len(self.nodes), SLAB_COLUMNS))
        fit_slabs(self.parts, self.nodes, slabs)
        return slabs

    @cached_property
    def is_convex(self) -> bool:
        return bool(is_convex(self.parts))


class Shape:
    """The base of all shapes. `dim` is 2 or 3."""

    def __init__(self, parts: Floats, dim: int) -> None:
        self.dim = dim
        self.geometry = Geometry(parts)
        self.pose = UNPLACED[dim]
        self._box: Floats | None = None

    @property
    def box(self) -> Floats:
        """The AABB of the shape as it is placed: the low corner, then the high corner."""
        if self._box is None:
            box = np.empty(2 * self.dim)
            bound_parts(self.geometry.parts, self.pose, box)
            self._box = box
        return self._box.copy()

    @property
    def labels(self) -> Ints:
        """For each row of the table of parts: the number that the user knows it by, and the joints at its two ends.

        Only rows that share a joint can be neighbours. All triangles of a mesh share one.
        """
        if self.geometry.labels is None:
            self.geometry.labels = self._label()
        return self.geometry.labels

    def _label(self) -> Ints:
        return np.zeros((len(self.geometry.parts), 3), np.int64)

    def placed(self, offset: ArrayLike, rotation: Turn | None = None) -> Self:
        """This shape turned about the origin, then shifted. It shares this shape's hierarchy.

        `rotation` is an angle in radians (+x toward +y) in 2D, a 3x3 matrix in 3D, or a SciPy Rotation.
        """
        return self.with_pose(moved_poses(self.pose[None], offset, rotation)[0])

    def with_pose(self, pose: Floats) -> Self:
        """The same geometry under another pose, which is not checked."""
        shape = object.__new__(type(self))
        shape.__dict__.update(self.__dict__, pose=pose, _box=None)
        return shape

    def placed_parts(self) -> Floats:
        """The table of parts with its corners placed."""
        parts = self.geometry.parts.copy()
        if self.pose is not UNPLACED[self.dim]:
            corners = parts[:, :RADIUS].reshape(-1, self.dim)
            parts[:, :RADIUS] = place_points(corners, self.pose).reshape(len(parts), -1)
        return parts

    def __repr__(self) -> str:
        count = len(self.geometry.parts)
        return f"<{type(self).__name__} of {count} part{'s' * (count > 1)} in box {self.box.tolist()}>"


def _joined(pieces: list[Floats], dim: int) -> tuple[Floats, Iterable[int]]:
    """One table of parts, in which each piece stays whole and lies near its neighbours; and the pieces' order."""
    if len(pieces) <= _FEW_PIECES:
        return np.concatenate(pieces), range(len(pieces))
    order = spatial_order(np.array([piece[0, :dim] for piece in pieces]))
    return np.concatenate([pieces[k] for k in order]), order


def _joined_labels(pieces: list[Ints], order: Iterable[int]) -> Ints:
    """Each piece's numbers and joints go on from those of the piece that the user gave before it."""
    counts = np.array([(piece[:, NUMBER].max() + 1, len(piece) + 1, len(piece) + 1) for piece in pieces])
    firsts = counts.cumsum(axis=0) - counts
    return np.concatenate([pieces[k] + firsts[k] for k in order])


def _chain_labels(points: Floats) -> Ints:
    """A point that is repeated at once is one joint, and so are the ends of a chain that closes."""
    moves = (points[:-1] != points[1:]).any(axis=1) if len(points) > 1 else np.zeros(1, bool)
    joints = np.concatenate([[0], moves.cumsum()])
    if (points[0] == points[-1]).all():
        joints[joints == joints[-1]] = 0
    return np.column_stack([np.arange(len(moves)), joints[:-1], joints[1:]])


def _chain(points: Floats) -> Floats:
    """The parts between consecutive points."""
    starts, ends = (points[:-1], points[1:]) if len(points) > 1 else (points, points)
    dim = points.shape[1]
    return new_parts(np.concatenate([starts] + [ends] * (dim - 1), axis=1).reshape(-1, dim, dim))


def _as_radius(radius: float) -> float:
    size = as_floats("radius", radius)
    if size.ndim or not 0 <= size <= MAX_COORDINATE:
        raise ValueError(f"radius must be one number from 0 to {MAX_COORDINATE:g}, not {radius!r:.80}")
    return float(size)


class Circle(Shape):
    """A filled circle, or a filled sphere when `center` has three numbers."""

    def __init__(self, center: ArrayLike, radius: float) -> None:
        points = as_points("center", center, (2, 3))
        if len(points) != 1:
            raise ValueError(f"center must be one point, not {len(points)}")
        dim = points.shape[1]
        super().__init__(new_parts(points.repeat(dim, axis=0)[None], radius=_as_radius(radius)), dim)

    @property
    def center(self) -> Floats:
        return place_points(self.geometry.parts[0, : self.dim], self.pose)

    @property
    def radius(self) -> float:
        return float(self.geometry.parts[0, RADIUS])

    def __repr__(self) -> str:
        return f"Circle({self.center.tolist()}, {self.radius})"


class Convex(Shape):
    """The solid convex hull of 2D or 3D points, grown by `radius`: two points make a capsule. It may be flat."""

    def __init__(self, points: ArrayLike, radius: float = 0.0) -> None:
        given, size = as_points("points", points, (2, 3)), _as_radius(radius)
        dim = given.shape[1]
        faces, is_solid = convex_hull(given)
        self._points = given[list(dict.fromkeys(faces.ravel().tolist())) if dim == 2 else np.unique(faces)]
        corners = given[faces]
        parts = new_parts(corners if dim == 2 else corners[spatial_order(corners.sum(axis=1))], radius=size)
        if is_solid:
            parts[:, SOLID] = np.arange(len(parts))
        super().__init__(parts, dim)
        self.geometry.is_convex = True

    @property
    def points(self) -> Floats:
        """The corners of the hull as placed; anticlockwise in 2D."""
        return place_points(self._points, self.pose)

    @property
    def radius(self) -> float:
        return float(self.geometry.parts[0, RADIUS])


class Polygon(Shape):
    """A filled 2D outline with optional holes: concave or not, in either winding, closed or left open.

    The fill is even-odd, so outlines may cross themselves and each other.
    """

    def __init__(self, vertices: ArrayLike, holes: Iterable[ArrayLike] = ()) -> None:
        if not isinstance(holes, Iterable):
            raise TypeError(f"holes must be a sequence of rings, not {type(holes).__name__}")
        rings = [as_points("vertices", vertices, (2,), least=3)]
        rings += [as_points(f"holes (a list of rings): ring {k}", hole, (2,), least=3) for k, hole in enumerate(holes)]
        self._closed_rings = [
            ring if len(ring) > 3 and ring[0].tolist() == ring[-1].tolist() else np.concatenate([ring, ring[:1]])
            for ring in rings
        ]
        parts, self._order = _joined([_chain(ring) for ring in self._closed_rings], 2)
        parts[:, SOLID] = np.arange(len(parts))
        super().__init__(parts, 2)

    def _label(self) -> Ints:
        return _joined_labels([_chain_labels(ring) for ring in self._closed_rings], self._order)

    @property
    def vertices(self) -> Floats:
        """The outline as placed, without a repeat of its first vertex."""
        return place_points(self._closed_rings[0][:-1], self.pose)

    @property
    def holes(self) -> tuple[Floats, ...]:
        return tuple(place_points(ring[:-1], self.pose) for ring in self._closed_rings[1:])


class Polyline(Shape):
    """One point, a segment or a chain of segments, in 2D or 3D. It has no inside, even when it closes."""

    def __init__(self, points: ArrayLike) -> None:
        self._points = as_points("points", points, (2, 3))
        super().__init__(_chain(self._points), self._points.shape[1])

    def _label(self) -> Ints:
        return _chain_labels(self._points)

    @property
    def points(self) -> Floats:
        return place_points(self._points, self.pose)


class Mesh(Shape):
    """A surface of triangles in 3D, open or closed. Each row of `faces` names three rows of `vertices`."""

    def __init__(self, vertices: ArrayLike, faces: ArrayLike) -> None:
        self._vertices = as_points("vertices", vertices, (3,))
        self._faces = as_faces(faces, len(self._vertices))
        corners = self._vertices.take(self._faces, axis=0)
        self._order = spatial_order(corners[:, 0] + corners[:, 1] + corners[:, 2])
        super().__init__(new_parts(corners.take(self._order, axis=0), connected=False), 3)

    def _label(self) -> Ints:
        return np.pad(self._order[:, None], ((0, 0), (0, 2)))

    @property
    def vertices(self) -> Floats:
        return place_points(self._vertices, self.pose)

    @property
    def faces(self) -> Ints:
        return self._faces.copy()


class Compound(Shape):
    """The union of shapes of one dimension, which may overlap. They move as one and share one hierarchy."""

    def __init__(self, shapes: Iterable[Shape]) -> None:
        if not isinstance(shapes, Iterable):
            raise TypeError(f"shapes must be a sequence of shapes, not {type(shapes).__name__}")
        self._shapes = tuple(shapes)
        if not self._shapes:
            raise ValueError("a Compound needs at least one shape")
        dim = common_dim(*self._shapes)
        parts, self._order = _joined([shape.placed_parts() for shape in self._shapes], dim)
        super().__init__(parts, dim)

    def _label(self) -> Ints:
        return _joined_labels([shape.labels for shape in self._shapes], self._order)

    @property
    def shapes(self) -> tuple[Shape, ...]:
        """The members, each placed as the compound is."""
        if self.pose is UNPLACED[self.dim]:
            return self._shapes
        turn = np.arctan2(self.pose[1, 0], self.pose[0, 0]) if self.dim == 2 else self.pose[:, :3]
        return tuple(shape.placed(self.pose[:, -1], turn) for shape in self._shapes)


def common_dim(*shapes: Shape) -> int:
    """The dimension of some shapes, or an error if they are not shapes or differ in it."""
    for shape in shapes:
        if not isinstance(shape, Shape):
            raise TypeError(
                f"expected a Circle, Convex, Polygon, Polyline, Mesh or Compound, not {type(shape).__name__}"
            )
        if shape.dim != shapes[0].dim:
            raise ValueError(f"cannot mix a {shapes[0].dim}D shape with a {shape.dim}D {type(shape).__name__}")
    return shapes[0].dim


# The columns of a box that make up each corner. In 3D, bit k of a corner's number picks the side on axis k.
BOX_CORNERS = {
    2: np.array([[0, 1], [2, 1], [2, 3], [0, 3]]),
    3: np.array([[axis + 3 * (corner >> axis & 1) for axis in range(3)] for corner in range(8)]),
}
_SIDES = np.array([[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]])


def box_shape(box: ArrayLike) -> Polygon | Mesh:
    """A solid box as a shape: a Polygon in 2D, and in 3D a Mesh that, unlike others, is filled."""
    numbers = as_coordinates(box)
    if numbers.shape not in ((4,), (6,)):
        raise ValueError(f"a box-shaped object needs 4 numbers (2D) or 6 (3D), not shape {numbers.shape}")
    dim = len(numbers) // 2
    corners = as_boxes(numbers, dim)[0][BOX_CORNERS[dim]]
    if dim == 2:
        return Polygon(corners[[0, 1, 2, 3, 0]])
    mesh = Mesh(corners, _SIDES[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))
    mesh.geometry.parts[:, SOLID], mesh.geometry.parts[:, RUN] = np.arange(12), 12
    return mesh
