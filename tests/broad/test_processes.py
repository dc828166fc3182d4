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
from collisionlab.broad.aabb import gather
with pytest.raises(IndexError):
    gather(np.zeros((1, 4)), np.array([1]), np.zeros((1, 4)))
"""
    python("-c", canary, **checking)
    files = [HERE / name for name in ("test_properties.py", "test_hard_cases.py", "test_methods.py", "test_queries.py")]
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


def test_editing_a_helper_in_another_file_recompiles_its_callers(tmp_path):
    (tmp_path / "caller.py").write_text(
        "from collisionlab.kernels import kernel\nfrom helper import VALUE\n@kernel\ndef get():\n    return VALUE\n"
    )
    for value in (1, 22):
        (tmp_path / "helper.py").write_text(f"VALUE = {value}\n")
        assert python("-c", "import caller; print(caller.get())", cwd=tmp_path) == f"{value}\n"
