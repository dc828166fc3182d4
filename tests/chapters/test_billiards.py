import math

import numpy as np
import pytest

from collisionlab.chapters.time.billiards import Balls, Table, break_shot, drift, play_events, play_steps

CLOSED = Table(pocket_radius=0)
ROUND = Table(width=20, height=10, ball_radius=0.5, pocket_radius=1)
both_ways = pytest.mark.parametrize("play", [play_events, play_steps])


def test_a_thousand_collisions_keep_balls_apart_and_energy_constant():
    table = Table(width=2.54, height=1.0, ball_radius=0.07, pocket_radius=0)
    game = play_events(break_shot(table), table, duration=40, frames=500)
    assert sum(event.kind == "ball" for event in game.events) > 1000
    assert game.overlap.max() < 1e-9
    assert np.abs(game.energy / 18 - 1).max() < 1e-9
    first, second = np.triu_indices(16, 1)
    distances = np.linalg.norm(game.positions[:, first] - game.positions[:, second], axis=2)
    assert distances.min() > 0.07 * (2 - 1e-9)
    assert game.positions.min() > 0.07 - 1e-12
    assert (game.positions.max(axis=(0, 1)) < np.array([2.54, 1.0]) - 0.07 + 1e-12).all()


def test_a_head_on_shot_stops_dead_at_the_computed_time():
    game = play_events(Balls([(2, 5), (6, 5)], [(2, 0), (0, 0)]), ROUND, duration=3)
    assert game.events == [(1.5, "ball", 0, 1)]
    assert game.positions[-1].tolist() == [[5, 5], [9, 5]]


def test_a_cut_shot_sends_the_balls_off_at_a_right_angle():
    game = play_events(Balls([(2, 5), (6, 5.6)], [(2, 0), (0, 0)]), ROUND, duration=3, frames=4)
    assert game.positions[3] - game.positions[2] == pytest.approx(np.array([(0.72, -0.96), (1.28, 0.96)]))


def test_a_row_of_touching_balls_passes_the_blow_on():
    balls = Balls([(2, 5), (5, 5), (6, 5), (7, 5)], [(1, 0), (0, 0), (0, 0), (0, 0)])
    assert play_events(balls, ROUND, duration=4).positions[-1, :, 0].tolist() == [4, 5, 6, 9]


@both_ways
@pytest.mark.parametrize("pocket", range(6))
def test_every_pocket_takes_a_ball(play, pocket):
    inward = np.sign((10, 5) - ROUND.pockets[pocket])
    game = play(Balls([ROUND.pockets[pocket] + 3 * inward], [-3 * inward]), ROUND, duration=1.5, frames=4)
    assert [event[1:] for event in game.events] == [("pocket", 0, pocket)]
    assert np.isnan(game.positions[-1]).all()
    assert game.energy[-1] == game.energy[0]


@both_ways
def test_friction_slows_a_ball_exponentially(play):
    table = Table(width=20, height=10, ball_radius=0.5, friction=0.5)
    game = play(Balls([(2, 5)], [(3, 0)]), table, duration=2)
    assert game.positions[-1, 0, 0] == pytest.approx(2 + 6 * (1 - math.exp(-1)))
    assert game.energy[-1] == pytest.approx(4.5 * math.exp(-2))


def test_small_steps_approach_the_events():
    table = Table(width=20, height=10, ball_radius=0.5, friction=0.2)
    balls = Balls([(2, 5), (6, 5.6)], [(8, 0), (0, 0)])
    exact = play_events(balls, table, duration=2)
    stepped = play_steps(balls, table, duration=2, time_step=5e-4)
    assert [event[1:] for event in stepped.events] == [event[1:] for event in exact.events]
    assert [event.time for event in stepped.events] == pytest.approx([e.time for e in exact.events], abs=0.02)
    assert drift(exact, stepped).max() < 0.1


def test_steps_overlap_and_cost_more_but_show_no_overlap_after_the_undo():
    exact, stepped = play_events(break_shot(), CLOSED), play_steps(break_shot(), CLOSED)
    assert stepped.overlap.max() > 0.01 > 1e-9 > exact.overlap.max()
    assert stepped.tests[-1] >= 960 * 120 > 10 * exact.tests[-1]
    assert stepped.energy == pytest.approx(18)
    first, second = np.triu_indices(16, 1)
    distances = np.linalg.norm(stepped.positions[:, first] - stepped.positions[:, second], axis=2)
    assert distances.min() >= CLOSED.ball_radius * (2 - 1e-9)


def test_a_long_step_jumps_over_a_ball():
    balls = Balls([(2, 5), (4, 5)], [(4, 0), (0, 0)])
    assert play_steps(balls, ROUND, duration=2, time_step=1).events == []
    assert len(play_events(balls, ROUND, duration=2).events) == 1


def test_watching_more_frames_changes_nothing():
    assert play_events(break_shot(), frames=2).events == play_events(break_shot(), frames=500).events


def test_breaks_a_nanometre_apart_end_far_apart():
    games = [play_events(break_shot(nudge=nudge), CLOSED, duration=15) for nudge in (0, 1e-9)]
    apart = drift(*games)
    assert apart[0] == pytest.approx(1e-9, rel=1e-3)
    assert apart[-1] > 0.1


@both_ways
def test_an_empty_table_is_quiet(play):
    assert play(Balls(np.empty((0, 2)), np.empty((0, 2))), duration=0.1).events == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: play_events(Balls([(5, 5), (5.5, 5)], np.zeros((2, 2))), ROUND), "balls 0 and 1 overlap"),
        (lambda: play_events(Balls([(5, 5), (30, 5)], np.zeros((2, 2))), ROUND), "ball 1 must lie"),
        (lambda: play_events(Balls([(5, 5)], [(np.nan, 0)]), ROUND), "finite velocity"),
        (lambda: play_events(Balls([(5, 5)], [1, 0]), ROUND), "shape"),
        (lambda: play_steps(break_shot(), time_step=0), "time_step"),
        (lambda: play_events(break_shot(), duration=math.inf), "duration"),
        (lambda: Table(friction=-1), "friction"),
        (lambda: play_events(Balls([(0.5, 2), (1.5, 2)], [(1, 0), (0, 0)]), Table(2, 4, 0.5, 0)), "jammed"),
    ],
)
def test_bad_input_names_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
