"""The code of the released manual and notebooks still runs. It is read from git's history, so no copy is kept."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

RELEASE = "0678eb5"
ROOT = Path(__file__).resolve().parents[2]
PYTHON_BLOCK = re.compile(r"^( *)```python\n(.*?)^\1```", re.MULTILINE | re.DOTALL)


def git(*arguments):
    return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, encoding="utf-8").stdout


def cells(name):
    text = git("show", f"{RELEASE}:{name}")
    if name.endswith(".md"):
        return [re.sub(f"(?m)^{indent}", "", code) for indent, code in PYTHON_BLOCK.findall(text)]
    return ["".join(cell["source"]) for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]


RELEASED = git("ls-tree", "--name-only", RELEASE, "README.md", "docs/", "notebooks/").split()
# A reader's notebook runs in IPython, which also shows the last value of each cell.
RUNNER = """
import json, sys
from IPython import InteractiveShell
shell = InteractiveShell.instance()
sys.exit(not all([shell.run_cell(cell, store_history=True).success for cell in json.load(sys.stdin)]))
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in RELEASED if name.endswith((".md", ".ipynb"))])
def test_a_released_program_runs(name, tmp_path):
    if not (code := cells(name)):
        pytest.skip("the page has no Python")
    environment = os.environ | {"MPLBACKEND": "Agg", "IPYTHONDIR": str(tmp_path / "ipython")}
    command = [sys.executable, "-c", RUNNER]
    done = subprocess.run(
        command, input=json.dumps(code), cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, "\n".join(re.findall(r"(?s)-{60}.*?(?:Error|Exception)[^\n]*: [^\n]*", done.stdout))


@pytest.mark.slow
def test_the_release_is_in_the_history():
    assert RELEASED, "fetch the whole history: git fetch --unshallow"
