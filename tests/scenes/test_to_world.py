import numpy as np
import pytest

from collisionlab import find_pairs
from collisionlab.narrow import Circle, Shape
from collisionlab.scenes import Scene, uniform


def test_ids_are_rows_and_only_shaped_objects_are_made():
    boxes, made = np.array([(0, 0, 2, 2), (2, 2, 4, 4), (2, 0, 4, 2), (4, 2, 6, 4), (0, 0, 9, 9)], float), []

    def shape_of(row):
        made.append(row)
        return Circle(boxes[row, :2] + 1, 1)

    world = Scene(boxes, activity=[0, 0, 0, 0, 2], shape_of=shape_of, shaped=[0, 1, 0, 1, 0]).to_world("grid")
    assert made == [1, 3]
    assert world.step().began.tolist() == [[0, 2], [1, 2], [1, 3]]
    assert [world.shape(row).box.tolist() for row in range(5)] == boxes.tolist()


@pytest.mark.parametrize("dim", [2, 3])
def test_a_level_of_boxes_makes_no_shape_for_each(dim, monkeypatch):
    scene, made, make = uniform(3000, dim=dim), [], Shape.__init__
    monkeypatch.setattr(Shape, "__init__", lambda *arguments: made.append(make(*arguments)))
    began = scene.to_world().step().began.tolist()
    assert began == sorted(find_pairs(scene.boxes, "brute", activity=scene.activity).tolist()) != []
    assert len(made) <= 1
