import subprocess
import sys

PROBE = """
import sys
from numba.core import event

with event.install_recorder("numba:compile") as compiles:
    import collisionlab
heavy = {"matplotlib", "ipywidgets", "pandas", "jupyterlab"} & set(sys.modules)
kernels = [
    value
    for name, module in list(sys.modules.items()) if name.startswith("collisionlab")
    for value in vars(module).values() if hasattr(value, "overloads")
]
assert kernels, "the probe no longer finds the kernels"
assert not heavy, f"imported {heavy}"
assert not compiles.buffer, "compiled something"
assert not any(kernel.overloads for kernel in kernels), "loaded a kernel from the cache"
"""


def test_importing_the_package_loads_no_heavy_library_and_compiles_nothing(monkeypatch):
    monkeypatch.delenv("NUMBA_DISABLE_JIT", raising=False)
    done = subprocess.run([sys.executable, "-c", PROBE], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
