import numpy as np
import pytest

from collisionlab import Rules, find_pairs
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


def hits(rules, types):
    """Which of the objects, all on one spot, meet each other."""
    world = Scene([(0, 0, 1, 1)] * len(types), types=types).to_world(rules=rules)
    return {tuple(pair) for pair in world.step().began.tolist()}


def test_a_player_with_rules_lands_on_walls_that_have_no_type():
    rules = Rules(["player", "bullet", "wall"], lambda a, b: a != b)
    world = Scene([(0, 0, 9, 1)], activity=1).to_world()
    player = world.add(Circle((1, 1), 0.5), **rules.bits("player"))
    assert world.step().began.tolist() == [[0, player]]


@pytest.mark.parametrize("count", [0, 3, 63, 64])
def test_types_meet_as_the_rules_say_and_no_type_meets_everything(count):
    wishes = np.random.default_rng(count).random((count, count)) < 0.7
    rules = Rules(map(str, range(count)), lambda a, b: wishes[int(a), int(b)])
    types = [*map(str, range(count)), ""] * 2
    expected = {
        (i, j)
        for j, b in enumerate(types)
        for i, a in enumerate(types[:j])
        if not (a and b) or (wishes[int(a), int(b)] and wishes[int(b), int(a)])
    }
    assert hits(rules, types) == expected


def test_a_type_that_the_rules_lack_and_too_many_types_are_refused():
    with pytest.raises(ValueError, match="unknown type 'door'"):
        hits(Rules(["wall"], lambda a, b: True), ["wall", "door"])
    with pytest.raises(ValueError, match="too few bits for 64 types"):
        Rules(map(str, range(64)), lambda a, b: a != b)
