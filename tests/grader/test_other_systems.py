"""What a system that is not Linux is told."""

import os
import subprocess
import sys

import pytest

LACKING = "import sys; sys.modules.update(dict.fromkeys({!r})); "
COMMAND = "from autograder.cli import main; sys.exit(main(['release']))"


def python_without(modules, code, folder):
    command = [sys.executable, "-c", LACKING.format(modules) + code]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_releasing_needs_no_fcntl(room):
    done = python_without(["fcntl"], COMMAND, room.home)
    assert "Released moments" in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("module", "advice"), [("sqlite3", "docs/installing.md"), ("nbgrader", "[grade] extra")]
)
def test_a_missing_module_gets_the_advice_that_fits_it(room, module, advice):
    done = python_without([module], COMMAND, room.home)
    assert done.returncode == 2
    assert module in done.stderr and advice in done.stderr


def test_a_system_that_cannot_fork_is_shown_the_container(room, monkeypatch):
    monkeypatch.delattr(os, "fork")
    assert room.run("release") == 2
    assert "Windows" in room.printed and "container" in room.printed
