import json

import pytest
from bench import shapes

pytest.importorskip("shapely")
pytest.importorskip("fcl")


@pytest.fixture
def files(tmp_path):
    ring = [[0, 0], [1, 0], [0, 1], [0, 0]]
    geometries = [{"type": "Polygon", "coordinates": [ring]}, {"type": "MultiPolygon", "coordinates": [[ring]]}]
    geometries.append({"type": "Point", "coordinates": [0, 0]})
    (tmp_path / "map.json").write_text(
        json.dumps({"type": "FeatureCollection", "features": [{"type": "Feature", "geometry": g} for g in geometries]})
    )
    (tmp_path / "mesh.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 2 4\n")
    return str(tmp_path / "map.json"), str(tmp_path / "mesh.obj")


def test_the_stand_ins_give_four_rows():
    rows = shapes.shape_races(None, None, 1).values()
    assert [set(row) - {"collisionlab", "coal"} for row in rows] == [{"shapely"}, *[{"python-fcl"}] * 3]
    assert all(min(row.values()) > 0 for row in rows)


def test_files_replace_the_stand_ins(files):
    regions, hierarchy, *_ = shapes.shape_races(*files, 1)
    assert "of 2 regions" in regions and "of 2 triangles" in hierarchy


def test_a_wrong_answer_is_not_timed(files, monkeypatch):
    monkeypatch.setattr(shapes, "intersects", lambda a, b, max_depth=None: True)
    with pytest.raises(RuntimeError, match="disagree"):
        shapes.shape_races(*files, 1)


def test_a_distance_that_is_slightly_off_is_not_timed(files, monkeypatch):
    right = shapes.distance
    monkeypatch.setattr(shapes, "distance", lambda a, b: right(a, b) * (1 + 1e-7))
    with pytest.raises(RuntimeError, match="disagree"):
        shapes.shape_races(*files, 1)
