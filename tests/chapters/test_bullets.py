import numpy as np
import pytest

from collisionlab.chapters.time.bullets import shoot, walk

PLAN = ["#####", "#@..#", "###.#", "#####"]


@pytest.mark.parametrize(("thickness", "radius"), [(0.5, 0.05), (0.01, 0.01), (1e-9, 0), (0, 0)])
def test_the_time_of_impact_misses_no_shot(thickness, radius):
    volley = shoot(400, thickness=thickness, radius=radius, spread=1.2, seed=int(100 * thickness) + (not thickness))
    assert volley.a_priori_miss_rate == 0
    assert volley.impacts == pytest.approx((-radius - volley.starts[:, 0]) / volley.steps[:, 0], abs=1e-10)
    xs = volley.starts[:, :1] + np.arange(50) * volley.steps[:, :1]
    assert (volley.seen == ((xs >= -radius) & (xs <= thickness + radius)).any(axis=1)).all()
    assert volley.a_posteriori_miss_rate == pytest.approx(volley.predicted_miss_rate, abs=0.05)
    assert volley.a_posteriori_miss_rate > 0.8


def test_a_stride_shorter_than_the_wall_is_thick_never_misses():
    volley = shoot(speed=30)
    assert volley.a_posteriori_miss_rate == volley.predicted_miss_rate == 0


def test_the_walker_passes_a_corridor_of_its_own_width():
    trip = walk(PLAN, "URRRDD")
    assert trip.path.tolist() == [[1, 1], [1, 1], [2, 1], [3, 1], [3, 1], [3, 2], [3, 2]]
    assert trip.tried[trip.put_back].tolist() == [[1, 0], [4, 1], [3, 3]]


def test_a_walker_whom_touching_stops_never_moves():
    assert walk("\n".join(PLAN), "RRD", touching_blocks=True).put_back.all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: shoot(0), "shots"),
        (lambda: shoot(speed=0), "speed"),
        (lambda: shoot(thickness=np.nan), "thickness"),
        (lambda: walk("##", "R"), "@"),
        (lambda: walk(PLAN, "RX"), "'X'"),
    ],
)
def test_bad_input_names_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
