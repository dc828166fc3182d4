"""Checks that need a process of their own: bounds checking, the cache, other processors, no compiler."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent

COUNTS = """
import hashlib, collisionlab as cl
from collisionlab.scenes import GENERATORS
for name in ("tile_walls", "mixed_sizes"):
    scene = GENERATORS[name]({n}, moving_fraction=0.5, frames=3)
    for method in cl.METHODS:
        index = scene.make_index(method)
        for k in (1, 2):
            scene.change(k).apply(index)
            print(method, hashlib.sha256(index.pairs()).hexdigest(), index.stats)
"""


def python(*arguments, cwd=None, **environment):
    done = subprocess.run(
        [sys.executable, *arguments], env=os.environ | environment, cwd=cwd, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.mark.slow
def test_kernels_stay_in_bounds(tmp_path):
    checking = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    canary = """
import numpy as np, pytest
from collisionlab.broad.grid import _count_cells
with pytest.raises(IndexError):
    _count_cells(np.zeros((1, 4)), np.array([1]), 1.0, np.zeros(1))
"""
    python("-c", canary, **checking)
    files = [
        HERE / name
        for name in ("test_properties.py", "test_hard_cases.py", "test_methods.py", "test_queries.py", "test_costs.py")
    ]
    skipped = "not brick_map and not bounded_memory"
    python("-m", "pytest", "-qx", "-p", "no:cacheprovider", "-k", skipped, *files, **checking)


def test_a_second_process_compiles_nothing_and_counts_alike_without_vector_units():
    first = python("-c", COUNTS.format(n=3000))
    nothing_compiled = "\nassert not any(event.is_start for _, event in compiles.buffer)"
    watch = "from numba.core import event\nevent.register('numba:compile', compiles := event.RecordingListener())\n"
    simd = python("-c", "import numpy; print(*numpy.show_config('dicts')['SIMD Extensions'].get('found', []))")
    script = watch + COUNTS.format(n=3000) + nothing_compiled
    assert python("-c", script, NPY_DISABLE_CPU_FEATURES=simd.strip()) == first


def test_kernels_run_as_plain_python():
    script = COUNTS.format(n=150)
    assert python("-W", "error::RuntimeWarning", "-c", script, NUMBA_DISABLE_JIT="1") == python("-c", script)


INTERRUPTS = """
import os, random, signal, threading, numpy as np, collisionlab as cl
from collisionlab.scenes import uniform
boxes = uniform(30_000).boxes
index = cl.make_index(boxes, "bands", workers=4)
expected, slow = index.pairs(), cl.make_index(boxes, "brute", workers=2)
cl.find_pairs(boxes[:9], "brute")
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGALRM, lambda *_: os.kill(os.getpid(), signal.SIGINT))
random.seed(0)
for search in [index.pairs] * 100 + [slow.pairs]:
    try:
        signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-5, 4e-3) + 0.02 * (search == slow.pairs))
        while True:
            search()
    except KeyboardInterrupt:
        assert threading.active_count() == 1
assert np.array_equal(index.pairs(), expected)
assert slow.stats.box_tests < len(boxes) * (len(boxes) - 1) // 2, "the long search ran to its end"
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a timer signal")
def test_ctrl_c_stops_the_workers_and_leaves_none_running():
    python("-c", INTERRUPTS)


def test_editing_a_helper_in_another_file_recompiles_its_callers(tmp_path):
    (tmp_path / "caller.py").write_text(
        "from collisionlab.kernels import kernel\nfrom helper import VALUE\n@kernel\ndef get():\n    return VALUE\n"
    )
    for value in (1, 22):
        (tmp_path / "helper.py").write_text(f"VALUE = {value}\n")
        assert python("-c", "import caller; print(caller.get())", cwd=tmp_path) == f"{value}\n"
