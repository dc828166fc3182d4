import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.mark.slow
def test_kernels_stay_in_bounds(tmp_path):
    files = [HERE, *(HERE.parent / f"test_{name}.py" for name in ("casts", "rays", "slide", "world_contacts"))]
    command = [sys.executable, "-m", "pytest", "-qx", "-p", "no:cacheprovider", "-m", "not slow", *files]
    checking = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run(command, env=checking, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:]
