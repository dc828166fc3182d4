import numpy as np
import pytest
from bench import command
from bench.levels import LEVELS
from bench.peer_settings import PEERS
from bench.race import played, race
from broad_oracle import listed, true_pairs

from collisionlab.experiments.runner import Runner
from collisionlab.scenes import GENERATORS


@pytest.mark.parametrize("peer", [peer for peer in PEERS if peer.function], ids=lambda peer: peer.name)
@pytest.mark.parametrize("dim", [2, 3])
def test_peers_give_the_exact_pairs_with_every_setting(peer, dim):
    pytest.importorskip(peer.module)
    scene = GENERATORS["tile_walls"](300, dim=dim)
    for contender in peer.contenders():
        if (peer.name, dim) == ("shapely", 3):
            with pytest.raises(NotImplementedError):
                played(Runner(contender, scene).steps("scratch"))
        else:
            assert listed(played(Runner(contender, scene).steps("scratch"))[0][0]) == true_pairs(scene.boxes)


@pytest.mark.parametrize("peer", [peer for peer in PEERS if peer.name in LEVELS], ids=lambda peer: peer.name)
@pytest.mark.parametrize("movers", [1, 80])
def test_peers_give_the_exact_pairs_frame_by_frame(peer, movers):
    pytest.importorskip(peer.module)
    scene = GENERATORS["tile_walls"](300, density=0.9, moving_fraction=0).with_movers(movers, frames=6, seed=2)
    level = LEVELS[peer.name](scene.boxes, scene.activity, **peer.settings[0])
    for k in range(6):
        boxes = scene.frame(k).boxes
        found = level.finish(level.step(level.prepare(boxes[level.movers])))
        assert listed(found) == true_pairs(boxes, scene.activity)


def test_a_race_stops_at_a_wrong_pair_even_if_the_count_is_right():
    def trial(pairs):
        return lambda: ([np.array(pairs)], 1.0)

    with pytest.raises(RuntimeError, match="careless and collisionlab disagree"):
        race(trial([[0, 1]]), [("careless", trial([[0, 2]]))], rounds=1)


def test_a_race_keeps_a_peers_best_setting():
    def trial(seconds):
        return lambda: ([np.array([[0, 1]])], seconds)

    times = race(trial(1.0), [("a", trial(9.0)), ("a", trial(4.0)), ("b", trial(50.0))], rounds=2)
    assert times == {"collisionlab": 1.0, "a": 4.0, "b": 50.0}


@pytest.mark.slow
def test_a_small_run_agrees_with_every_peer_and_prints_tables(capsys):
    for peer in ("ipctk", "vesin", "shapely"):
        pytest.importorskip(peer)
    sections = ["scratch", "frames", "simulation", "queries", "contacts", "workers"]
    command.main(["--n", "1000", "--rounds", "1", "--only", *sections])
    lines = capsys.readouterr().out.splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line.startswith("| ")][1:]
    assert len(rows) == 10 + 7 + 1 + 7 + 1 + 1
    assert all(float(ratio) > 0 for _, _, _, _, ratio, _ in rows)
