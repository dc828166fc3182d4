"""Convex bounding volumes in 2D and 3D: six ways to fit one around points, and one test for any two.

A convex volume need answer only one question, "which of your points lies farthest this way?".
`overlap` asks nothing else, so it serves every kind, mixed kinds too.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, product
from math import factorial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..boxes import MAX_COORDINATE, Floats, Ints

_ROUNDING = 1e-10  # of the extent: anything thinner is flat, and any narrower gap counts as touching
_MAX_ROUNDS = 64  # two curved volumes that barely touch would never finish
_FACES_TRIED = 24  # for an oriented box in 3D, where each face costs a whole 2D fit


@dataclass(frozen=True, eq=False)
class Volume:
    """The convex hull of `points`; or, with `axes`, the ellipse or ellipsoid around the one point."""

    points: Floats
    axes: Floats | None = None  # rows: the image of each unit vector

    def farthest(self, direction: Floats) -> Floats:
        """The point of the volume that lies farthest in a direction."""
        if self.axes is None:
            return self.points[np.argmax(self.points @ direction)]
        reach = self.axes @ direction
        return self.points[0] + reach @ self.axes / (np.linalg.norm(reach) or 1.0)

    def placed(self, offset: ArrayLike, rotation: Floats | None = None) -> "Volume":
        """Turned about the origin by a rotation matrix, then shifted."""
        turn = np.eye(self.points.shape[1]) if rotation is None else np.transpose(rotation)
        axes = None if self.axes is None else self.axes @ turn
        return replace(self, points=self.points @ turn + np.asarray(offset), axes=axes)

    @property
    def size(self) -> float:
        """Area in 2D, volume in 3D."""
        dim = self.points.shape[1]
        if self.axes is not None:
            return float(abs(np.linalg.det(self.axes)) * np.pi * (1 if dim == 2 else 4 / 3))
        faces = hull_faces(self.points)
        if faces.shape[1] < dim:
            return 0.0
        return float(np.abs(np.linalg.det(self.points[faces] - self.points.mean(axis=0))).sum() / factorial(dim))


class Verdict(NamedTuple):
    """True when the volumes overlap. Otherwise b lies wholly beyond a along `direction`."""

    direction: Floats | None
    rounds: int

    def __bool__(self) -> bool:
        return self.direction is None


def _subsets_with_last(points: Floats) -> Iterator[Floats]:
    """Each subset that holds the last point, with that point first."""
    last = len(points) - 1
    for count in range(min(last, points.shape[1]) + 1):
        for others in combinations(range(last), count):
            yield points[[last, *others]]


def _nearest_to_origin(simplex: Floats) -> tuple[Floats, Floats]:
    """The simplex's point nearest the origin, and the corners that hold it up."""
    found = [(simplex[-1], simplex[-1:])]
    for subset in list(_subsets_with_last(simplex))[1:]:
        edges = subset[1:] - subset[0]
        weights = np.linalg.lstsq(edges.T, -subset[0])[0]
        if weights.min() >= 0 and weights.sum() <= 1:
            found.append((subset[0] + weights @ edges, subset))
    return min(found, key=lambda candidate: candidate[0] @ candidate[0])


def overlap(a: Volume, b: Volume) -> Verdict:
    """Search for a direction that separates two volumes (the Gilbert-Johnson-Keerthi method).

    They overlap when the set of differences b - a holds the origin. Each round takes the difference that
    lies farthest toward the origin. Doubt counts as overlap, so a hit is never lost.
    """
    if a.points.shape[1] != b.points.shape[1]:
        raise ValueError(f"cannot test a {a.points.shape[1]}D volume against a {b.points.shape[1]}D one")
    nearest = b.points.mean(axis=0) - a.points.mean(axis=0)
    simplex = np.empty((0, len(nearest)))
    doubt = 16 * np.spacing(max(np.abs(a.points).max(), np.abs(b.points).max()))
    for rounds in range(1, _MAX_ROUNDS + 1):
        direction = nearest / (np.linalg.norm(nearest) or 1.0)
        difference = b.farthest(-direction) - a.farthest(direction)
        doubt = max(doubt, _ROUNDING * np.linalg.norm(difference))
        if difference @ direction > doubt:
            return Verdict(direction, rounds)
        nearest, simplex = _nearest_to_origin(np.vstack([simplex, difference]))
        if np.linalg.norm(nearest) <= doubt:
            break
    return Verdict(None, rounds)


def _as_points(points: ArrayLike) -> Floats:
    array = np.asarray(points, dtype=np.float64)
    if array.ndim != 2 or array.shape[1] not in (2, 3) or not len(array):
        raise ValueError(f"points must have shape (n, 2) or (n, 3) with n >= 1, not {array.shape}")
    bad = np.flatnonzero(~(np.abs(array) <= MAX_COORDINATE).all(axis=1))
    if len(bad):
        raise ValueError(f"points: row {bad[0]} is NaN or beyond ±{MAX_COORDINATE:g}: {array[bad[0]].tolist()}")
    return array


def _rounded_out(points: Floats) -> tuple[Floats, Floats, Floats]:
    """(local, basis, middle) with points = local @ basis + middle, and `local` equally wide on every axis.

    Flat input gets fewer axes, so the fits meet neither thin nor degenerate cases.
    """
    shifted = points - points[0]
    local, spread, axes = np.linalg.svd(shifted - shifted.mean(axis=0), full_matrices=False)
    wide = spread > _ROUNDING * spread[0]
    return local[:, wide], spread[wide, None] * axes[wide], points[0] + shifted.mean(axis=0)


def _cofactors(rows: Floats) -> Floats:
    """The vector square to k rows of k + 1 numbers: the cross product in any dimension."""
    minors = [(-1) ** k * np.linalg.det(np.delete(rows, k, axis=-1)) for k in range(rows.shape[-1])]
    return np.stack(minors, axis=-1)


def face_normals(points: Floats, faces: Ints) -> Floats:
    """Outward normals of a convex hull's faces, with lengths in proportion to the faces' sizes."""
    normals = _cofactors(points[faces[:, 1:]] - points[faces[:, :1]])
    outward = points[faces[:, 0]] - points[np.unique(faces)].mean(axis=0)
    return normals * np.sign((normals * outward).sum(axis=1, keepdims=True))


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def hull_faces(points: Floats) -> Ints:
    """The convex hull's edges (2D) or triangles (3D) as rows of point numbers; narrower rows if flat."""
    local = _rounded_out(points)[0]
    dim = local.shape[1]
    if dim < 2:
        return np.array([[local.argmin()], [local.argmax()]] if dim else [[0]])
    start = [int(np.argmax((local**2).sum(axis=1)))]
    rest = local - local[start[0]]
    for _ in range(dim):  # a first simplex: each corner is the point farthest from the span of the others
        start.append(int(np.argmax((rest**2).sum(axis=1))))
        rest = rest - np.outer(rest @ _unit(rest[start[-1]]), _unit(rest[start[-1]]))
    faces, outside = np.array(list(combinations(sorted(start), dim))), np.arange(len(local))
    while True:  # add the point that sticks out most: the faces it sees give way to a cone
        normals = _unit(face_normals(local, faces))
        heights = local[outside] @ normals.T - (normals * local[faces[:, 0]]).sum(axis=1)
        height, tolerance = heights.max(axis=1), 0.01 * _ROUNDING
        if height.max() <= tolerance:
            return faces
        apex, seen = outside[height.argmax()], heights[height.argmax()] > tolerance
        rim: set[tuple[int, ...]] = set()
        for face in faces[seen].tolist():
            rim ^= set(combinations(face, dim - 1))
        faces = np.vstack([faces[~seen], [sorted((*edge, apex)) for edge in sorted(rim)]])
        outside = outside[height > tolerance]


def hull(points: ArrayLike) -> Volume:
    """The convex hull: the smallest convex volume there is."""
    array = _as_points(points)
    return Volume(array[np.unique(hull_faces(array))])


def box(points: ArrayLike) -> Volume:
    """The smallest axis-aligned box."""
    array = _as_points(points)
    return Volume(np.array(list(product(*zip(array.min(axis=0), array.max(axis=0), strict=True)))))


def _box_axes(points: Floats) -> Floats:
    """Lay the box against each face of the hull in turn, and solve what is left in one dimension less."""
    dim = points.shape[1]
    if dim == 1:
        return np.ones((1, 1))
    faces = hull_faces(points)
    if faces.shape[1] < dim:
        normals = np.linalg.svd(_rounded_out(points)[1])[2][-1:]
    else:
        normals = face_normals(points, faces)
        largest = np.argsort(-np.abs(normals).sum(axis=1), kind="stable")
        normals = np.vstack([np.eye(dim), normals[largest[: _FACES_TRIED if dim == 3 else None]]])
    frames = [np.linalg.svd(normal[None])[2] for normal in normals]  # the normal, then axes square to it
    frames = [np.vstack([frame[0], _box_axes(points @ frame[1:].T) @ frame[1:]]) for frame in frames]
    return min(frames, key=lambda frame: np.ptp(points @ frame.T, axis=0).prod())


def oriented_box(points: ArrayLike) -> Volume:
    """A box that is free to turn: the smallest in 2D, a tight one in 3D."""
    corners = hull(points).points
    shifted = corners - corners[0]
    axes = _box_axes(shifted)
    return box(shifted @ axes.T).placed(corners[0], axes.T)


def ball(points: ArrayLike) -> Volume:
    """The smallest circle or sphere. It rests on at most d + 1 points; swap in the farthest until all fit."""
    array = _as_points(points)
    shifted = array - array[0]
    center, resting = shifted[0], shifted[:1]
    while True:
        distances = np.linalg.norm(shifted - center, axis=1)
        if distances.max() <= np.linalg.norm(resting - center, axis=1).max() * (1 + _ROUNDING):
            return Volume(array[:1] + center, distances.max() * np.eye(len(center)))
        known = np.vstack([resting, shifted[distances.argmax()]])
        balls = []
        for subset in _subsets_with_last(known):
            edges = subset[1:] - subset[0]
            middle = subset[0] + np.linalg.lstsq(edges, (edges**2).sum(axis=1) / 2)[0]
            balls.append((np.linalg.norm(known - middle, axis=1).max(), middle, subset))
        _, center, resting = min(balls, key=lambda candidate: candidate[0])


def ellipse(points: ArrayLike) -> Volume:
    """The smallest ellipse or ellipsoid, to about 1% in size: weight shifts to the points that stick out."""
    local, basis, middle = _rounded_out(hull(points).points)
    lifted = np.column_stack([local, np.ones(len(local))])
    weights = np.full(len(local), 1 / len(local))
    for _ in range(500):
        weights *= (lifted @ np.linalg.inv(lifted.T * weights @ lifted) * lifted).sum(axis=1)
        weights /= weights.sum()
    center = weights @ local
    offsets = local - center
    axes = np.linalg.cholesky(offsets.T * weights @ offsets).T
    axes *= np.linalg.norm(offsets @ np.linalg.inv(axes), axis=1).max()  # grown until it holds every point
    flat = np.zeros((len(middle) - len(axes), len(middle)))
    return Volume((center @ basis + middle)[None], np.vstack([axes @ basis, flat]))


def _simplex_sizes(planes: Floats) -> Floats:
    """The relative size that d + 1 planes (normal, offset) enclose; infinite if they leave a way out."""
    weights = _cofactors(planes[..., :-1].swapaxes(-1, -2))
    closed = (weights * np.sign(weights[..., :1]) > 1e-6).all(axis=-1)
    sizes = np.abs((weights * planes[..., -1]).sum(axis=-1)) ** (planes.shape[-1] - 1)
    return np.divide(sizes, np.abs(weights.prod(axis=-1)), out=np.full_like(sizes, np.inf), where=closed)


def simplex(points: ArrayLike) -> Volume:
    """A tight triangle or triangular pyramid: from several starts, swap a side while that shrinks it."""
    corners = hull(points).points
    local, basis, middle = _rounded_out(corners)
    dim = local.shape[1]
    if len(corners) == dim + 1:
        return Volume(corners)
    random = np.random.default_rng(0)

    def touching(normals: Floats) -> Floats:
        return np.column_stack([_unit(normals), (_unit(normals) @ local.T).max(axis=1)])

    sides = touching(np.vstack([face_normals(local, hull_faces(local)), random.normal(size=(200, dim))]))
    results = []
    for start in random.normal(size=(12, dim, dim)):
        planes = touching(np.vstack([np.eye(dim), -np.ones(dim)]) @ np.linalg.qr(start)[0])
        for side in list(range(dim + 1)) * 4:
            trials = np.repeat(planes[None], len(sides) + 1, axis=0)
            trials[1:, side] = sides
            planes = trials[_simplex_sizes(trials).argmin()]
        results.append(planes)
    best = results[_simplex_sizes(np.array(results)).argmin()]
    tips = [np.linalg.solve(meeting[:, :-1], meeting[:, -1]) for meeting in map(np.array, combinations(best, dim))]
    return Volume(np.array(tips) @ basis + middle)
