import sys

import pytest
from bench import rays

from collisionlab import World
from collisionlab.scenes import uniform
from collisionlab.scenes.teapot import teapot

RACES = {
    "level": ("pymunk", lambda: rays.level_race(uniform(200).boxes, 100, 0, 1)),
    "balls": ("pymunk", lambda: rays.ball_races(uniform(200).boxes, 50, 0, 1)[1]),
    "mesh": ("embreex", lambda: rays.mesh_race(*teapot(8), 100, 0, 1)),
}


@pytest.mark.parametrize("name", RACES)
def test_a_peer_is_timed_only_if_it_agrees(name, monkeypatch):
    peer, race = RACES[name]
    pytest.importorskip(peer)
    assert len(race()) == 2
    cast_rays = World.cast_rays
    monkeypatch.setattr(World, "cast_rays", lambda world, at, by, **more: cast_rays(world, at + 0.01, by, **more))
    with pytest.raises(RuntimeError, match="disagree"):
        race()


def test_a_slide_is_timed_beside_a_cast():
    assert list(rays.slide_race(10, 0, 1)) == ["one cast each", "collisionlab"]


def test_a_missing_peer_is_skipped(monkeypatch):
    monkeypatch.setitem(sys.modules, "pymunk", None)
    assert list(RACES["level"][1]()) == ["collisionlab"]
