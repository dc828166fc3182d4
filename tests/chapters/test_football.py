"""Shortcuts save work, and lose only what they are meant to lose."""

import itertools
from functools import partial

import numpy as np
import pytest
from gestures import drag

from collisionlab.chapters.doing_less import football, football_views
from collisionlab.chapters.doing_less.football import BALL_RADIUS, LENGTH, PLAYER_RADIUS, WIDTH, make_match, referee

MATCH = make_match(seat_rows=6)


def oracle(match):
    """The events, from plain distances between circles and boxes."""
    events, (frames, movers, _) = set(), match.positions.shape
    for i, j in itertools.product(range(movers), range(len(match.kinds))):
        kind = football.EVENTS.get((match.kinds[i], match.kinds[j]))
        if kind and i < j:
            box, here, reach = match.shapes[j].box, match.positions[:, i], PLAYER_RADIUS if i else BALL_RADIUS
            if j < movers:
                there, reach = match.positions[:, j], reach + PLAYER_RADIUS
            elif match.kinds[j] == "spectator":
                there, reach = (box[:2] + box[2:]) / 2, reach + 0.5
            else:
                there = here.clip(box[:2], box[2:])
            touching = np.append(False, np.linalg.norm(here - there, axis=1) <= reach)
            events |= {(k, kind, i, j) for k in range(frames) if touching[k + 1] and not touching[k]}
    return events


TRUTH = oracle(MATCH)


@pytest.mark.parametrize(
    ("static", "group", "zones"), [(False, False, False), (True, False, True), (False, True, False), (True, True, True)]
)
def test_exact_shortcuts_keep_every_event(static, group, zones):
    assert referee(MATCH, static=static, group=group, zones=zones).events == sorted(TRUTH)


def test_the_ball_scores_twice_and_goes_out_twice_once_all_of_it_has_crossed():
    rulings = sorted(event for event in TRUTH if event[1] in ("goal", "out"))
    assert [event[1] for event in rulings] == ["goal", "out", "out", "goal"]
    assert {event[1] for event in TRUTH} == set(football.EVENTS.values())
    beyond = (np.abs(MATCH.positions[:, 0] - (LENGTH / 2, WIDTH / 2)) - (LENGTH / 2, WIDTH / 2)).max(axis=1)
    assert all(beyond[frame - 1] < BALL_RADIUS <= beyond[frame] for frame, *_ in rulings)


@pytest.mark.parametrize(("near", "lost"), [(15, {"bump"}), (0, {"bump", "kick"})])
def test_a_near_radius_never_loses_a_goal(near, lost):
    events = referee(MATCH, static=True, group=True, zones=True, near=near).events
    assert {event[1] for event in TRUTH ^ set(events)} == lost


def test_pairs_to_watch_are_what_brute_force_tests_when_all_are_active(monkeypatch):
    monkeypatch.setattr(football, "World", partial(football.World, "brute"))
    record = referee(make_match(players=7, seat_rows=1), group=True, zones=True)
    assert all(look.watched == look.box_tests for look in record.looks)


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="needs a player"):
        make_match(players=0)
    with pytest.raises(ValueError, match="near must be"):
        referee(MATCH, near=-1)


def test_the_view_opens_just_before_the_stand_does():
    view = football_views.match_view(make_match(players=1, seat_rows=1, seed=3))
    view.inputs["group"].value = True
    frame = view.inputs["frame"]
    closed, opened = (view.counters["pairs to watch in this frame"] for frame.value in (frame.value, frame.value + 3))
    assert opened > closed + 100


def test_the_referee_answers_a_ball_that_is_dragged_anywhere():
    view = football_views.match_view(make_match(players=3, seat_rows=1))
    calls = {(50.5, 75): "crowd, out", (107, 34): "goal", (107.1, 34): "goal", (50, -2): "out", (50, 34): "no event"}
    calls |= {(50, -30): "out", (50, 73): "out", (50, 200): "out", (-40, 10): "out", (150, 150): "out"}
    for spot, call in calls.items():
        drag(view, 0, spot - view.values["ball"])
        assert view.title.endswith(f": {call}")
    view.reset()
    assert "misses 0 of" in view.title
