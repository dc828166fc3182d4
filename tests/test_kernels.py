"""The kernel cache never serves stale code, and Python calls no kernel that Ctrl-C could crash."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import pytest

import collisionlab
from collisionlab.kernels import allocating_kernel, direct_kernel, kernel

KERNEL = """
from ..kernels import kernel
from .constant import ANSWER

@kernel
def answer():
    return ANSWER
"""
PROGRAM = """
import json, pathlib, warnings

def edit(value):
    pathlib.Path("collisionlab/broad/constant.py").write_text(f"ANSWER = {{value}}")

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always", UserWarning)
    import collisionlab.kernels
    {before_import}
    from collisionlab.broad.tiny import answer
    {before_call}
    found = answer()
messages = [str(each.message) for each in caught if each.category is UserWarning]
print(json.dumps([found, "cached" if answer.stats.cache_hits else "compiled", *messages]))
"""


@pytest.fixture
def install(tmp_path):
    """A package with the real kernels/ and one tiny kernel, which takes a constant from another file."""
    source, package = Path(collisionlab.__file__).parent, tmp_path / "collisionlab"
    shutil.copytree(source / "kernels", package / "kernels", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(source / "interrupts.py", package)
    (package / "broad").mkdir()
    (package / "__init__.py").touch()
    (package / "broad" / "tiny.py").write_text(KERNEL)
    edit(tmp_path, 1)
    return tmp_path


def edit(install, value):
    (install / "collisionlab" / "broad" / "constant.py").write_text(f"ANSWER = {value}")


def run(install, before_import="", before_call="", **variables):
    """The kernel's answer, where its code came from, and any warnings."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    environment |= dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(install / "home")) | variables
    command = [sys.executable, "-B", "-c", PROGRAM.format(before_import=before_import, before_call=before_call)]
    done = subprocess.run(command, cwd=install, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_an_edit_between_the_import_and_the_first_call_counts_in_the_next_python(install):
    assert run(install, before_call="edit(2)") == [1, "compiled"]
    assert run(install) == [2, "compiled"]
    assert run(install) == [2, "cached"]


def test_an_edit_that_a_late_import_saw_is_gone_once_it_is_undone(install):
    assert run(install, before_import="edit(2)", before_call="edit(1)") == [2, "compiled"]
    assert run(install) == [1, "compiled"]


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on the size of a file")
def test_a_full_disk_warns_and_leaves_nothing_stale(install):
    run(install)
    edit(install, 2)
    answer, _, warning = run(install, "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024))")
    assert answer == 2 and "NUMBA_CACHE_DIR" in warning
    assert not list(install.rglob("*.tmp"))
    assert run(install) == [2, "compiled"]


def test_each_kind_of_processor_has_its_own_code(install):
    assert run(install) == [1, "compiled"]
    assert run(install, NUMBA_CPU_NAME="generic") == [1, "compiled"]
    assert run(install) == [1, "cached"]


def test_a_file_that_was_cut_short_is_compiled_again(install):
    run(install)
    (stored,) = install.rglob("*.nbc")
    stored.write_bytes(stored.read_bytes()[:2000])
    assert run(install) == [1, "compiled"]


@pytest.mark.skipif(sys.platform == "win32", reason="the user's cache folder does not follow HOME")
def test_with_nowhere_to_write_kernels_run_with_one_warning_whose_advice_works(install):
    for blocked in ("home", "collisionlab/broad/__pycache__"):
        (install / blocked).touch()  # A file in a folder's place stops root too.
    answer, _, warning = run(install)
    assert answer == 1 and "NUMBA_CACHE_DIR" in warning
    assert run(install, NUMBA_CACHE_DIR=str(install / "cache")) == [1, "compiled"]
    assert run(install, NUMBA_CACHE_DIR=str(install / "cache")) == [1, "cached"]


class Pair(NamedTuple):
    first: int
    second: int


needs_compiler = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")


@needs_compiler
def test_python_may_call_only_kernels_that_return_numbers():
    named = kernel(lambda: Pair(1, 2))
    assert kernel(lambda: (named().second, (0.5, True)))() == (2, (0.5, True))
    for unsafe in (named, allocating_kernel(lambda: np.empty(2)), kernel(lambda: (1, named()))):
        for _ in range(2):
            with pytest.raises(TypeError, match="Python cannot call"):
                unsafe()
    with pytest.raises(TypeError, match="Python cannot call"):
        direct_kernel(lambda number: Pair(number, 2))(1)


@needs_compiler
def test_a_cell_that_waits_for_the_compiler_says_so_once():
    cells = [
        "from collisionlab.kernels import kernel",
        "one = kernel(lambda: 1); one(); kernel(lambda: 2)();",
        "one();",
    ]
    program = f"""
from IPython import InteractiveShell
for cell in {cells}:
    print("cell")
    InteractiveShell.instance().run_cell(cell, store_history=True)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert [line.split()[0] for line in done.stdout.splitlines()] == ["cell", "cell", "Compiling", "cell"]
