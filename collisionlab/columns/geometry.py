"""From a table's coordinate columns, in any of their forms, to boxes, circles and turned boxes."""

import itertools
import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..floats import MAX_COORDINATE, TOO_LARGE, Floats
from .headers import AXES, QUATERNION, SIZES, coordinate_columns, listed
from .table import BLOCK_ROWS, Table

POINTS_AS_BOXES = "make boxes of points with np.hstack([points - radius, points + radius])"
_FORMS = (
    "a table needs corners (xmin, ymin, xmax, ymax), a corner and a size (x, y, width, height), or a centre "
    "and a size or radius (cx, cy, radius); columns={'your header': 'xmin'} gives a header its meaning, "
    "and None ignores it"
)
_GEOMETRIC = re.compile("(?i)[1-9]|^inf$|cent(er|re)|middle")


class Geometry(NamedTuple):
    boxes: Floats
    circles: Floats  # each row's centre and radius, or NaN if it is no circle
    corners: Floats  # each row's corners, (n, 2**d, d), or NaN if it is no turned box


class _Form(NamedTuple):
    """The columns that give a table's geometry. A table may hold boxes, circles or both."""

    dim: int
    intervals: list[tuple[str, str]]  # for each axis, the two columns that give a box
    centers: list[str]  # those of a circle
    radius: str | None  # "radius" or "diameter"


def circle_bounds(circles: Floats) -> Floats:
    """The boxes around rows of centre and radius."""
    center, radius = circles[:, :-1], circles[:, -1:]
    return np.hstack([center - radius, center + radius])


def inscribed_circles(boxes: Floats) -> Floats:
    low, high = np.hsplit(boxes, 2)
    return np.hstack([(low + high) / 2, (high - low)[:, :1] / 2])


def circles_fill(circles: Floats, boxes: Floats) -> NDArray[np.bool_]:
    """Whether each box is the one around its circle, but for rounding."""
    slack = 1e-12 * np.abs(boxes).max(axis=1, keepdims=True)
    return (np.abs(circle_bounds(circles) - boxes) <= slack).all(axis=1)


def rotation_matrices(quaternions: Floats) -> Floats:
    """The matrices of quaternions (x, y, z, w). They are rounded, so that a quarter turn is exact."""
    from scipy.spatial.transform import Rotation

    return np.round(Rotation.from_quat(quaternions).as_matrix(), 15)


def _name_corners(table: Table) -> None:
    """Rename the corners whose meaning depends on the other columns."""
    for axis, size in zip(AXES, SIZES, strict=True):
        ends = [axis + digit for digit in "0123" if axis + digit in table]
        if len(ends) > 2:
            raise ValueError(f"columns {listed(ends)} are too many for two corners; {_FORMS}")
        if axis == "y" and not ends:
            ends = [side for side in ("top", "bottom") if side in table]
            # y points down on a screen and up in most physics engines. The rows show which.
            if len(ends) == 2 and np.nansum(np.sign(table.numbers("top") - table.numbers("bottom"))) > 0:
                ends.reverse()
        names = [f"{axis}min", f"{axis}max"]
        if len(ends) == 1 and (axis in table or names[0] in table):
            if size not in table:
                names = names[1:]
            elif not ("x" in table and "xmin" in table):
                continue  # Beside a start and a size, a lone end could be either one, unless x shows the pattern.
        for old, new in zip(ends, names, strict=False):
            if new not in table:
                table.rename(old, new)


def _find_form(table: Table) -> _Form:
    _name_corners(table)
    radius = max(table.about("radius", "diameter"), default=None)  # If there are both, it is the radius.
    dim, intervals = 1, {}
    for number, (axis, size) in enumerate(zip(AXES, SIZES, strict=True), 1):
        low, high, center, half = f"{axis}min", f"{axis}max", f"c{axis}", f"half_{size}"
        if given := table.about(axis, low, high, center, size, half):
            dim = number
        # A plain x may be a corner or a centre, so every other column comes before it.
        forms = [(low, high), (low, size), (center, size), (high, size), (center, half)]
        forms += [(axis, high), (axis, size), (axis, half)]
        forms += [] if radius else [(low, "size"), (center, "size"), (axis, "size")]
        intervals[axis] = next((form for form in forms if form[0] in table and form[1] in table), None)
    found = [form for form in intervals.values() if form]
    if len(found) == 2 and given == ["z"] and not table.varies("z"):
        dim = 2  # The boxes lie in one plane.
        del table.cells["z"]
    centers = [f"c{axis}" if f"c{axis}" in table else axis for axis in AXES[:dim]]
    if not all(name in table for name in centers):
        centers = []
    if len(found) == dim or (not found and radius and centers):
        return _Form(dim, found, centers, radius)
    if set(coordinate_columns(table.cells)) == set(centers):
        names = listed([table.headers[name] for name in centers])
        raise ValueError(f"columns {names} give {dim}D points, not boxes; add a radius column, or {POINTS_AS_BOXES}")
    axis = next(axis for axis, form in intervals.items() if not form)
    raise ValueError(f"columns {listed(list(table.headers.values()))} do not give both ends on {axis}: {_FORMS}")


def _with_numbers(table: Table, keys: list[str]) -> list[str]:
    """Those of the columns that hold a number other than 0, or name a box's centre. Other cells change no geometry."""
    return [key for key in keys if any(map(_GEOMETRIC.search, map(str, table.cells[key][table.cells[key] != 0])))]


def _question_unused(table: Table, form: _Form) -> None:
    """Refuse the unused columns that speak of a corner, a length or an axis that the form lacks."""
    starts = {start for start, _ in form.intervals}
    if starts & set(AXES):
        positions = table.about(*AXES, "top", "bottom", "corner")
        unused = [key for key in positions if key not in starts]
        table.question(_with_numbers(table, unused), "a corner of the box", "xmin")
    if {end[1:] for _, end in form.intervals} != {"max"}:  # Two corners leave no length in doubt.
        lengths = table.about("length") if "width" in table else table.about("length", "side")
        table.question(_with_numbers(table, lengths), "a side of the box", "size_x")
    if form.dim < 3:
        table.question(_with_numbers(table, table.about("third axis")), "a third axis", "z")


def _quaternions(table: Table, form: _Form) -> Floats | None:
    """Each row's rotation, or None if the table turns no box."""
    used = table.about(*QUATERNION) if "qw" in table else table.about("rotation_deg", "rotation_rad")[:1]
    angles = table.about(*QUATERNION, "rotation_deg", "rotation_rad", "rotation", "angle")
    unused = _with_numbers(table, [key for key in angles if key not in used])
    table.question(unused, "a rotation, whose unit (deg or rad) and axis (z) must be known", "rotation_deg")
    if not _with_numbers(table, [key for key in used if key != "qw"]):
        return None
    values = {key: np.nan_to_num(table.numbers(key), nan=key == "qw") for key in used}
    if "qw" not in table:
        angle = np.radians(values["rotation_deg"] % 360) if "rotation_deg" in values else values["rotation_rad"]
        values = {"qz": np.sin(angle / 2), "qw": np.cos(angle / 2)}
    if not all(start[0] == "c" or end.startswith("half") for start, end in form.intervals):
        centers = {table.headers[start]: f"c{axis}" for (start, _), axis in zip(form.intervals, AXES, strict=False)}
        raise ValueError(
            f"column {table.headers[used[0]]!r} turns the boxes, which needs their centres and sizes; pass "
            f"columns={centers} if those are the centres, or {table.reading(used[0], None)} to leave them upright"
        )
    quaternions = np.column_stack([values.get(part, np.zeros(len(table))) for part in QUATERNION])
    table.refuse(quaternions[:, : {1: 3, 2: 2, 3: 0}[form.dim]].any(axis=1), None, "the box turns out of its plane")
    table.refuse(~quaternions.any(axis=1), None, "a quaternion of zeros is no rotation")
    return quaternions


def _turn(boxes: Floats, quaternions: Floats, is_box: NDArray[np.bool_]) -> Floats:
    """Turn boxes about their centres. Put their bounds in `boxes`, and give the corners of those that are tilted."""
    low, high = np.hsplit(boxes[..., None], 2)
    dim = low.shape[1]
    matrices = rotation_matrices(quaternions)[:, :dim, :dim]
    signs = np.array(list(itertools.product((-0.5, 0.5), repeat=dim))).T
    corners = ((low + high) / 2 + matrices @ (signs * (high - low))).mT
    is_turned = is_box & (matrices != np.eye(dim)).any(axis=(1, 2))
    boxes[is_turned] = np.hstack([corners.min(axis=1), corners.max(axis=1)])[is_turned]
    corners[~is_turned | (np.count_nonzero(matrices, axis=(1, 2)) == dim)] = np.nan
    return corners


def read_geometry(table: Table) -> Geometry:
    has_bounds = "xmin" in table and "xmax" in table  # They hold the object, however it is turned.
    form = _find_form(table)
    _question_unused(table, form)
    quaternions = _quaternions(table, form) if form.intervals and not has_bounds else None
    count, dim = len(table), form.dim
    boxes = np.full((count, 2 * dim), np.nan)
    circles = np.full((count, dim + 1), np.nan) if form.radius else np.broadcast_to(np.nan, (count, dim + 1))
    for start in range(0, count, BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        _read_block(table.take(rows), form, boxes[rows], circles[rows])
    if quaternions is None:
        return Geometry(boxes, circles, np.broadcast_to(np.nan, (count, 1, dim)))
    return Geometry(boxes, circles, _turn(boxes, quaternions, np.isnan(circles[:, -1])))


def _lengths(table: Table, meaning: str) -> Floats:
    values = table.numbers(meaning)
    table.refuse(values < 0, meaning, "is negative")
    return values


def _interval(table: Table, start: str, extent: str) -> tuple[Floats, Floats]:
    at = table.numbers(start)
    if extent.endswith("max"):
        high = table.numbers(extent)
        cause = (
            f"is greater than {table.headers[extent]!r}; if that column is a size, say so with "
            f"{table.reading(extent, f'size_{extent[0]}')}"
        )
        table.refuse(at > high, start, cause)
        return at, high
    length = _lengths(table, extent)
    if extent.startswith("half"):
        return at - length, at + length
    if start.startswith("c"):
        return at - length / 2, at + length / 2
    return (at - length, at) if start.endswith("max") else (at, at + length)


def _read_block(table: Table, form: _Form, boxes: Floats, circles: Floats) -> None:
    """Fill in the upright boxes and the circles of some rows."""
    for axis, interval in enumerate(form.intervals):
        boxes[:, axis], boxes[:, form.dim + axis] = _interval(table, *interval)
    if form.radius:
        circles[:] = inscribed_circles(boxes)
        for axis, name in enumerate(form.centers):
            circles[:, axis] = table.numbers(name)
        circles[:, -1] = _lengths(table, form.radius) / (2 if form.radius == "diameter" else 1)
        _merge_circles(table, form.radius, boxes, circles)
    for row in np.flatnonzero(np.isnan(boxes).any(axis=1))[:1]:
        is_circle = form.centers and not (form.intervals and np.isnan(circles[row, -1]))
        needed = [*form.centers, str(form.radius)] if is_circle else itertools.chain(*form.intervals)
        blank = next(name for name in needed if np.isnan(table.numbers(name)[row]))
        raise table.error(row, blank, "stands where a number is needed")
    table.refuse((np.abs(boxes) > MAX_COORDINATE).any(axis=1), None, f"the box reaches {TOO_LARGE}")


def _merge_circles(table: Table, radius: str, boxes: Floats, circles: Floats) -> None:
    """In a table of both kinds, a row's cells for the other kind are blank, 0 or a match."""
    low, high = np.hsplit(boxes, 2)
    is_box = (high > low).any(axis=1)
    circles[is_box & (circles[:, -1] == 0), -1] = np.nan
    differs = ~np.isnan(circles[:, -1]) & ~circles_fill(circles, boxes)
    cause = f"makes a circle that is not the row's box; for the boxes, pass {table.reading(radius, None)}"
    table.refuse(differs & is_box & ~np.isnan(boxes).any(axis=1), radius, cause)
    boxes[differs] = circle_bounds(circles[differs])
