import json
import warnings

import numpy as np
import pytest
from broad_oracle import true_pairs
from scene_checks import SAMPLES, load, needs_samples, refusal

from collisionlab.formats import load_scene
from collisionlab.narrow import Circle, intersects
from collisionlab.paths import data_path

POINT = {"type": "Point", "coordinates": [1, 2]}


def collection(*geometries):
    features = [{"type": "Feature", "properties": None, "geometry": geometry} for geometry in geometries]
    return json.dumps({"type": "FeatureCollection", "features": features})


@pytest.mark.parametrize(
    ("kind", "box", "inside", "outside"),
    [
        ("moat", [70, 0, 90, 20], (72, 10), (80, 10)),
        ("wood", [70, 30, 90, 44], (86, 40), (80, 37)),
        ("road", [0, 18, 80, 28], (15, 25), (30, 24)),
        ("fence", [68, 28, 92, 46], (80, 28), (72, 28)),
        ("well", [80, 10, 80, 10], (80, 10), (80, 11)),
        ("tree", [8, 8, 80, 36], (38, 18), (23, 13)),
        ("farm", [18, 36, 25, 39], (25, 38), (23, 38)),
    ],
)
def test_every_geometry_type(kind, box, inside, outside):
    scene = load_scene(data_path("parcels.geojson"))
    row = scene.types.tolist().index(kind)
    assert scene.boxes[row].tolist() == box and scene.ids[row] == row + 1
    assert intersects(scene.shapes[row], Circle(inside, 0.01))
    assert not intersects(scene.shapes[row], Circle(outside, 0.01))


@pytest.mark.parametrize("name", ["a.geojson", "a.JSON", "download"])
def test_a_bare_geometry_or_feature_under_any_name(tmp_path, name):
    assert load(tmp_path, json.dumps(POINT).encode("utf-16"), name).boxes.tolist() == [[1, 2, 1, 2]]
    feature = json.dumps({"type": "Feature", "id": 28.0, "geometry": POINT, "tilewidth": 1})
    assert load(tmp_path, feature, name).ids.tolist() == [28]


def test_what_is_left_out_is_said(tmp_path):
    with pytest.warns(UserWarning, match="left out 2 features with no geometry"):
        scene = load(tmp_path, collection(None, {"type": "Polygon", "coordinates": []}, POINT), "a.json")
    assert scene.ids.tolist() == [2]
    assert len(load(tmp_path, collection(), "a.json")) == 0


def test_heights_that_differ_are_dropped_only_on_request(tmp_path):
    def points(*heights):
        return collection(*({"type": "Point", "coordinates": [1, 2, z]} for z in heights))

    assert "columns={'z': None}" in refusal(tmp_path, points(0, 30), "a.json")
    assert load(tmp_path, points(0, 30), "a.json", columns={"z": None}).boxes.tolist() == [[1, 2, 1, 2]] * 2
    assert load(tmp_path, points(30, 30), "a.json").boxes.tolist() == [[1, 2, 1, 2]] * 2


@pytest.mark.parametrize(
    ("kind", "coordinates", "cause"),
    [
        ("Circle", [0, 0], "not 'Circle'"),
        ("Point", [0, "1"], "position 0 of a Point"),
        ("Point", [0, True], "position 0 of a Point"),
        ("Point", [0, 10**400], "position 0 of a Point"),
        ("LineString", [[0, 0], [1, float("nan")]], "position 1 of a LineString"),
        ("LineString", [[0, 0]], "at least 2 positions"),
        ("Polygon", [[0, 0], [1, 0], [0, 1]], "position 0 of ring 0"),
        ("MultiPolygon", 5, "coordinates must be a list"),
    ],
)
def test_a_broken_feature_is_named(tmp_path, kind, coordinates, cause):
    message = refusal(tmp_path, collection(POINT, {"type": kind, "coordinates": coordinates}), "a.geojson")
    assert message.startswith("feature 1: ") and cause in message


@pytest.mark.parametrize("coordinates", [None, [], [[]], [[[]]], [[], []], [None, None], [float("nan")] * 2])
def test_an_empty_geometry_of_any_type_is_left_out(tmp_path, coordinates):
    kinds = [multi + kind for multi in ("", "Multi") for kind in ("Point", "LineString", "Polygon")]
    empty = [{"type": kind, "coordinates": coordinates} for kind in kinds]
    empty += [{"type": "GeometryCollection", "geometries": members} for members in ([], empty[:], [None])]
    with pytest.warns(UserWarning, match="left out 9 features with no geometry"):
        scene = load(tmp_path, collection(*empty, POINT), "a.geojson")
    assert (scene.ids.tolist(), scene.boxes.tolist()) == ([9], [[1, 2, 1, 2]])


def test_an_empty_part_leaves_the_rest_of_its_feature(tmp_path):
    ring = [[0, 0], [4, 0], [0, 3], [0, 0]]
    polygons = {"type": "MultiPolygon", "coordinates": [[[]], [ring, []]]}
    scene = load(tmp_path, collection(polygons), "a.geojson")
    assert scene.boxes.tolist() == [[0, 0, 4, 3]] and intersects(scene.shapes[0], Circle((1, 1), 0.1))


def test_a_feature_without_an_id_takes_none_that_another_has(tmp_path):
    for own, ids in [([1, None], [1, 3]), ([None, "0", None], ["3", "0", "2"]), ([7, None], [7, 1])]:
        features = [{"type": "Feature", "id": each, "geometry": POINT} for each in own]
        text = json.dumps({"type": "FeatureCollection", "features": features})
        assert load(tmp_path, text, "a.geojson").ids.tolist() == ids


def test_an_edge_across_the_antimeridian_goes_the_long_way_and_is_pointed_out(tmp_path):
    def ring(west, east, north):
        return collection({"type": "Polygon", "coordinates": [[[west, 0], [east, 0], [east, north], [west, 0]]]})

    with pytest.warns(UserWarning, match="RFC 7946"):
        assert load(tmp_path, ring(179, -179, 5), "a.geojson").boxes.tolist() == [[-179, 0, 179, 5]]
    with warnings.catch_warnings(action="error"):
        load(tmp_path, ring(-180, 180, 5), "a.geojson")
        load(tmp_path, ring(-170, 170, 500), "a.geojson")


def test_nesting_is_limited(tmp_path):
    for depth in (65, 100_000):
        text = '{"type": "GeometryCollection", "geometries": [' * depth + "]}" * depth
        assert "past the limit of 64" in refusal(tmp_path, text, "a.geojson")


@needs_samples
def test_the_countries_of_the_world():
    scene = load_scene(SAMPLES / "geo/ne_110m_admin_0_countries.geojson")
    assert np.array_equal(scene.boxes, load_scene(SAMPLES / "geo/ne_110m_admin_0_countries_boxes.csv").boxes)
    pairs = true_pairs(scene.boxes)
    touching = sum(intersects(scene.shapes[i], scene.shapes[j]) for i, j in pairs)
    assert (len(scene), len(pairs), touching) == (177, 490, 314)
