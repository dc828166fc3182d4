import advice_trial
import pandas as pd
import pytest

from collisionlab.scenes import uniform


@pytest.mark.parametrize(("method", "ratio"), [("bands", 1), ("brute", 3)])
def test_the_pick_is_set_against_the_best_of_the_search(method, ratio, monkeypatch):
    class FixedTiming:
        ok = True

        def __init__(self, scene, setting, hopeless=None):
            self.seconds = {"bands": 2.0, "brute": 6.0}.get(setting[0], 4.0)

        def turn(self):
            pass

    monkeypatch.setattr(advice_trial, "advise", lambda *_, **__: pd.DataFrame({"method": [method], "options": [{}]}))
    monkeypatch.setattr(advice_trial, "timing_of", FixedTiming)
    monkeypatch.setattr(advice_trial, "median_frame", lambda timing: timing.seconds)
    assert advice_trial.trial(uniform(30, frames=3), 1)[:3] == ((method, {}), ("bands", {}), ratio)


def test_a_hopeless_setting_plays_three_frames():
    timings = [advice_trial.timing_of(uniform(30, frames=6), ("grid", {}), limit) for limit in (0, 1e9)]
    assert [len(timing.turn().costs) for timing in timings] == [3, 5]
