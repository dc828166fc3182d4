import subprocess
import sys
from functools import partial

from collisionlab.commands import warmup

FIRST_USE = """
import numpy as np
from numba.core import event

import collisionlab as cl

with event.install_recorder("numba:compile") as compiles:
    for dim in (1, 2, 3):
        low = np.random.default_rng(1).uniform(0, 500, (2000, dim))
        for method in ("auto", *cl.METHODS):
            cl.find_pairs(np.hstack([low, low + 2]), method)
    world = cl.World()
    world.add(cl.Circle((0, 0), 2))
    world.add(cl.Polygon([(1, 0), (3, 0), (2, 2)]))
    assert world.step().began.tolist() == [[0, 1]]
assert not compiles.buffer, {entry.data["dispatcher"] for _, entry in compiles.buffer}
"""


def test_a_new_process_compiles_nothing_after_the_warm_up(capsys):
    assert warmup.warm_up(), capsys.readouterr().err
    done = subprocess.run([sys.executable, "-c", FIRST_USE], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_method_that_fails_is_named_and_stops_nothing(capsys):
    assert not warmup.warm_up({"unfinished": partial(int, "text"), "finished": int})
    (line,) = capsys.readouterr().err.strip().splitlines()
    assert line.startswith("Could not compile unfinished: ValueError")
