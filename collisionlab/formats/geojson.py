"""GeoJSON: one object per feature that has a geometry. Coordinates are taken as a plane's x and y."""

import itertools
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..arguments import errors_at
from ..floats import MAX_COORDINATE, Floats
from ..limits import MAX_NESTING, MAX_OBJECTS, check_limit
from ..narrow import Compound, Polygon, Polyline
from ..scenes.scene import Scene

_SINGLE = ("Point", "LineString", "Polygon")
_NAME_KEYS = ("name", "Name", "NAME")
TYPES = (*_SINGLE, *(f"Multi{kind}" for kind in _SINGLE), "GeometryCollection", "Feature", "FeatureCollection")
PLAN = {"z": None}  # These `columns` ignore the heights.
_EMPTY = "left out {:,} features with no geometry"
_ANTIMERIDIAN = (
    "{:,} features have an edge that spans more than 180 degrees of longitude. It is read as a straight line, as "
    "RFC 7946 says; to cross the antimeridian instead, cut the feature in two there"
)

Part = tuple[bool, list[Floats]]  # filled or not; a polygon's rings, or one chain of points


def _as_list(value: Any, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise ValueError(f"{what} must be a list, not {value!r:.40}")
    return value


def _kind(value: Any, allowed: tuple[str, ...]) -> str:
    kind = value.get("type") if isinstance(value, dict) else value
    if not isinstance(value, dict) or kind not in allowed:
        raise ValueError(f"expected an object of type {' or '.join(allowed)}, not {kind!r:.40}")
    return str(kind)


def _is_empty(coordinates: Any) -> bool:
    """Whether there is no number at any depth. Writers spell an empty geometry as [], [[]], null or [NaN, NaN]."""
    pending = [coordinates]
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            pending += item
        elif item is not None and item == item:
            return False
    return True


def _filled(members: Any, what: str) -> list[Any]:
    return [member for member in _as_list(members, what) if not _is_empty(member)]


def _points(positions: Any, least: int, what: str) -> Floats:
    """Rows of x, y and height."""
    for number, position in enumerate(_as_list(positions, what)):
        if not (
            isinstance(position, list)
            and len(position) >= 2
            and all(type(value) in (int, float) and abs(value) <= MAX_COORDINATE for value in position[:3])
        ):
            raise ValueError(
                f"position {number} of {what} is not two or three numbers within ±{MAX_COORDINATE:g}: {position!r:.60}"
            )
    if len(positions) < least:
        raise ValueError(f"{what} needs at least {least} positions, not {len(positions)}")
    return np.array([[*position, 0][:3] for position in positions], np.float64)


def _part(kind: str, coordinates: Any) -> Part:
    if kind == "Point":
        return False, [_points([coordinates], 1, "a Point")]
    if kind == "LineString":
        return False, [_points(coordinates, 2, "a LineString")]
    outer, *holes = _as_list(coordinates, "a Polygon")
    rings = [outer, *_filled(holes, "a Polygon")]
    return True, [_points(ring, 3, f"ring {number}") for number, ring in enumerate(rings)]


def _parts(geometry: Any, depth: int = 0) -> list[Part]:
    if geometry in (None, {}):
        return []
    kind = _kind(geometry, TYPES[:-2])
    if kind == "GeometryCollection":
        check_limit(depth + 1, MAX_NESTING, "nested collections")
        members = _as_list(geometry.get("geometries", "nothing") or [], "geometries")
        return [part for member in members for part in _parts(member, depth + 1)]
    coordinates = geometry.get("coordinates", "nothing")
    members = _filled((coordinates or []) if kind.startswith("Multi") else [coordinates], "coordinates")
    return [_part(kind.removeprefix("Multi"), member) for member in members]


def _shape(features: list[list[Part]], row: int) -> Any:
    shapes = []
    for is_filled, rings in features[row]:
        outer, *holes = (ring[:, :2] for ring in rings)
        shapes.append(Polygon(outer, holes) if is_filled else Polyline(outer))
    return shapes[0] if len(shapes) == 1 else Compound(shapes)


def _spans_half_the_globe(ring: Floats) -> bool:
    """Whether an edge in degrees spans more than half the globe, and so may be meant to cross longitude 180."""
    spans = np.abs(np.diff(ring[:, 0]))
    return bool(((spans > 180) & (spans < 360)).any() and (np.abs(ring[:, :2]) <= (180, 90)).all())


def _ids(features: list[Any]) -> list[Any]:
    """Each feature's own id. One that has none gets its position, or a later number if that is taken."""
    ids = [feature.get("id") for feature in features]
    ids = [int(own) if isinstance(own, float) and own.is_integer() else own for own in ids]
    taken = set(map(str, ids))
    for position, own in enumerate(ids):
        if own is None:
            ids[position] = next(free for free in itertools.count(position, len(ids)) if str(free) not in taken)
    return ids


def read_geojson(document: dict[str, Any], path: Path, ignores_heights: bool) -> Scene:
    """The scene in a parsed feature collection, feature or bare geometry."""
    kind = _kind(document, TYPES)
    features: list[Any] = [document if kind == "Feature" else {"type": "Feature", "geometry": document}]
    if kind == "FeatureCollection":
        features = _as_list(document.get("features"), "features")
    check_limit(len(features), MAX_OBJECTS, "features")
    kept, extents, types, names, empty, crossing = {}, [], [], [], [], []
    for number, feature in enumerate(features):
        with errors_at(f"feature {number}"):
            _kind(feature, ("Feature",))
            if "geometry" not in feature:
                raise ValueError("has no geometry member (write null for none)")
            parts = _parts(feature["geometry"])
        if not parts:
            empty.append(number)
            continue
        rings = [ring for _, rings in parts for ring in rings]
        points = np.concatenate(rings)
        if any(map(_spans_half_the_globe, rings)):
            crossing.append(number)
        properties = feature.get("properties")
        properties = properties if isinstance(properties, dict) else {}
        texts = {key: value for key, value in properties.items() if isinstance(value, str)}
        kept[number] = parts
        extents.append([points.min(axis=0), points.max(axis=0)])
        names.append(next((texts[key] for key in _NAME_KEYS if key in texts), ""))
        types.append(texts.get("type", feature["geometry"]["type"]))
    bounds = np.reshape(extents, (-1, 6))
    if len(np.unique(bounds[:, 2::3])) > 1 and not ignores_heights:
        raise ValueError(f"its heights differ, but the scene is 2D; for the plan, pass columns={PLAN}")
    for remark, numbers in ((_EMPTY, empty), (_ANTIMERIDIAN, crossing)):
        if numbers:
            warnings.warn(f"{path}: {remark.format(len(numbers))} (the first is feature {numbers[0]})", stacklevel=2)
    boxes = bounds[:, [0, 1, 3, 4]]
    ids = np.fromiter(_ids(features), object)[list(kept)]
    return Scene(boxes, name=path.stem, ids=ids, names=names, types=types, shape_of=partial(_shape, [*kept.values()]))
