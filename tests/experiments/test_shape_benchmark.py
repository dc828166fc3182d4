import json

import pytest

from collisionlab.experiments import shape_benchmark as module

pytest.importorskip("shapely")
pytest.importorskip("fcl")


@pytest.fixture
def files(tmp_path):
    pytest.importorskip("trimesh")
    ring = [[0, 0], [1, 0], [0, 1], [0, 0]]
    geometries = [{"type": "Polygon", "coordinates": [ring]}, {"type": "MultiPolygon", "coordinates": [[ring]]}, None]
    (tmp_path / "map.json").write_text(json.dumps({"features": [{"geometry": g} for g in geometries]}))
    (tmp_path / "mesh.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 2 4\n")
    return tmp_path / "map.json", tmp_path / "mesh.obj"


def test_the_stand_ins_give_three_rows():
    rows = module.shape_benchmark(repeats=1)
    assert [row.peer for row in rows] == ["shapely", "python-fcl", "python-fcl"]
    assert all(row.peer_seconds > 0 and row.our_seconds > 0 for row in rows)


def test_files_replace_the_stand_ins(files):
    regions, hierarchy, _ = module.shape_benchmark(*files, repeats=1)
    assert "of 2 regions" in regions.work and "of 2 triangles" in hierarchy.work


def test_a_wrong_answer_is_not_timed(files, monkeypatch):
    monkeypatch.setattr(module, "intersects", lambda a, b, max_depth=None: True)
    with pytest.raises(RuntimeError, match="different answers"):
        module.shape_benchmark(*files, repeats=1)
