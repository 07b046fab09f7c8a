"""`make`'s first step, with a pip that only writes down what it is asked."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from booktools import install

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]


def applying(lines, **machine):
    parsed = [Requirement(text) for line in lines if (text := line.partition("#")[0].strip())]
    return [each for each in parsed if not each.marker or each.marker.evaluate(machine)]


@pytest.mark.parametrize("python", ["3.11", "3.14", "3.15"])
@pytest.mark.parametrize("system", ["linux", "darwin"])
def test_each_library_has_one_constraint_and_it_is_allowed(python, system):
    machine = {"python_version": python, "sys_platform": system, "platform_machine": "arm64"}
    pins = applying((ROOT / "constraints.txt").read_text().splitlines(), **machine)
    versions = {pin.name.lower(): next(iter(pin.specifier)).version for pin in pins}
    assert len(versions) == len(pins)
    lines = [*PROJECT["dependencies"], *(line for extra in EXTRAS.values() for line in extra)]
    for wanted in applying(lines, **machine):
        assert versions[wanted.name.lower()] in wanted.specifier
        assert f"{wanted.name}==" in install.lowest_versions(), "it has no floor"


def test_an_intel_mac_gets_all_but_torch():
    wanted = applying(EXTRAS["neural"], sys_platform="darwin", platform_machine="x86_64")
    assert [each.name for each in wanted] == ["tqdm"]


def test_a_missing_prerequisite_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    assert "apt install python3-venv" in install.missing_prerequisite()
    monkeypatch.setattr(install, "OLDEST", (4, 0))
    assert "make PYTHON=" in install.missing_prerequisite()


@pytest.mark.parametrize("is_same", [True, False])
def test_an_environment_is_kept_only_for_the_python_that_made_it(tmp_path, monkeypatch, is_same):
    (python := install.python_in(tmp_path)).parent.mkdir()
    identity = f"{sys.base_prefix if is_same else '/elsewhere'} {sys.version_info[:2]}"
    python.write_text(f"#!/bin/sh\necho '{identity}'\n")
    python.chmod(0o755)
    (tmp_path / "pyvenv.cfg").touch()
    (tmp_path / "earlier").touch()
    run = subprocess.run

    def without_pip(words, **options):
        return run([*words, "--without-pip"] if "venv" in words else words, **options)

    monkeypatch.setattr(subprocess, "run", without_pip)
    install.create(tmp_path)
    assert (tmp_path / "earlier").exists() == is_same
    assert python.is_symlink() != is_same


def test_a_folder_of_other_files_is_not_cleared(tmp_path):
    (tmp_path / "notes").touch()
    with pytest.raises(SystemExit, match="not a virtual environment"):
        install.create(tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere PyPI's torch has no CUDA")
@pytest.mark.parametrize("status", [0, 1])
def test_cpu_torch_comes_first_and_its_index_may_fail(tmp_path, capsys, monkeypatch, status):
    monkeypatch.setenv("TORCH_INDEX", "MIRROR")
    (python := install.python_in(tmp_path)).parent.mkdir()
    python.write_text(
        f'#!/bin/sh\necho "$*" >> {tmp_path}/asked\ncase "$*" in *MIRROR*) exit {status};; esac\n'
    )
    python.chmod(0o755)
    install.install(tmp_path, ["neural", "grade"], lowest=False, frozen=False)
    _, torch, rest = (tmp_path / "asked").read_text().splitlines()
    assert "--no-deps --index-url MIRROR" in torch and torch.endswith(" torch")
    assert "MIRROR" not in rest and rest.endswith(".[neural,grade]")
    assert ("3 GB of CUDA" in capsys.readouterr().err) == bool(status)
