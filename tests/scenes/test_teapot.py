import numpy as np
import pytest

from collisionlab.scenes.teapot import teapot


@pytest.mark.parametrize("resolution", [8, 9, 20, 45])
def test_the_teapot_is_closed_and_faces_outward(resolution):
    vertices, faces = teapot(resolution)
    edges = [tuple(edge) for edge in faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).tolist()]
    assert len(set(edges)) == len(edges)
    assert set(edges) == {(j, i) for i, j in edges}
    assert len(vertices) - len(edges) // 2 + len(faces) == 3 * 2  # Euler: three closed parts
    a, b, c = vertices[faces].swapaxes(0, 1)
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).min() > 0
    assert 2.5 < np.linalg.det(vertices[faces]).sum() / 6 < 4
    assert len(faces) == pytest.approx(3 * resolution**2, rel=0.2)


def test_it_stands_on_the_floor_with_its_spout_to_the_right():
    vertices, _ = teapot()
    assert vertices[:, 2].min() == 0
    assert vertices[:, 0].max() > -vertices[:, 0].min() > vertices[:, 1].max()


@pytest.mark.parametrize("resolution", [7, -1, 12.5, "20"])
def test_a_bad_resolution_is_named(resolution):
    with pytest.raises((TypeError, ValueError), match=r"resolution must be (an integer|at least 8)"):
        teapot(resolution)
