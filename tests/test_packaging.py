"""The lists of dependencies agree, and a missing extra says how to get it."""

import re
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from collisionlab import extras, load_scene
from collisionlab.paths import data_path

ROOT = Path(__file__).resolve().parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]


def test_the_conda_environment_asks_for_what_pyproject_does():
    environment = yaml.safe_load((ROOT / "environment.yml").read_text())
    *packages, from_pip = environment["dependencies"]
    # On conda-forge, plain matplotlib brings Qt along.
    wanted = [line.replace("matplotlib", "matplotlib-base") for line in PROJECT["dependencies"] if ";" not in line]
    assert sorted(packages) == sorted([f"python{PROJECT['requires-python']}", "pip", *wanted])
    assert from_pip == {"pip": ["-e ."]}
    assert environment["channels"] == ["conda-forge", "nodefaults"]


@pytest.mark.parametrize("system", ["linux x86_64", "darwin x86_64", "darwin arm64", "win32 AMD64"])
@pytest.mark.parametrize("python", ["3.11.2", "3.13.0"])
def test_every_dependency_has_one_plain_pin_inside_its_range(system, python):
    machine = dict(
        zip(["sys_platform", "platform_machine", "python_full_version"], [*system.split(), python], strict=True)
    )

    def applying(lines):
        return [each for each in map(Requirement, lines) if not each.marker or each.marker.evaluate(machine)]

    lines = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]
    pins = {}
    for pin in applying(lines):
        (exact,) = pin.specifier
        assert exact.operator == "=="
        assert canonicalize_name(pin.name) not in pins
        pins[canonicalize_name(pin.name)] = exact.version
    assert pins.keys() == {canonicalize_name(Requirement(line).name) for line in lines}
    for group in (PROJECT["dependencies"], *EXTRAS.values()):
        for wanted in applying(group):
            assert pins[canonicalize_name(wanted.name)] in wanted.specifier, wanted


def test_every_sample_opens_with_no_extra(monkeypatch):
    for module in extras._EXTRA_OF:
        monkeypatch.setitem(sys.modules, module, None)
    table = [line for line in (ROOT / "docs" / "file-formats.md").read_text().splitlines() if line.startswith("| [")]
    samples = set(re.findall(r"`(\w+\.\w+)`", "".join(table)))
    assert "terrain.obj" in samples
    for name in samples:
        assert len(load_scene(data_path(name))) > 0


@pytest.mark.parametrize(("module", "extra"), extras._EXTRA_OF.items())
def test_a_missing_module_names_a_package_of_its_extra(module, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=f"'{extra}' extra: pip install ") as caught:
        extras.require(module)
    assert str(caught.value).split()[-1] in [Requirement(line).name for line in EXTRAS[extra]]


def test_an_installed_extra_that_is_broken_keeps_its_own_error(tmp_path, monkeypatch):
    (tmp_path / "zstandard.py").write_text("import a_dependency_of_zstandard")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "zstandard", raising=False)
    with pytest.raises(ImportError, match="a_dependency_of_zstandard"):
        extras.require("zstandard")


def test_a_checkout_uses_its_own_data_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert data_path("brick_level.tmx").samefile(ROOT / "data" / "brick_level.tmx")
