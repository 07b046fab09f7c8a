"""The sandbox gives what a real kernel gives, or else notes a refusal, which calls in a person."""

import json
import re

import pytest

from autograder.course import Course
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.refusals import Refused
from autograder.sandbox.runner import Step, run_notebook
from tests.grader.sandbox.differential import RECORDED, SNIPPETS, in_kernel, in_sandbox

# Each of these is in docs/grading.md.
DIFFERENT = {
    "temp-hardcoded-slash-tmp": Refused.FILE,
    "torch-dataloader-workers": Refused.FILE,
    "chmod-and-utime": Refused.FILE_MODE,
    "line-lx": Refused.FILE_MODE,
    "line-rehashx": Refused.FILE_MODE,
    "shell-executable-script": Refused.COMMAND,
    "mp-manager": Refused.SOCKET,
    "mp-forkserver": Refused.SOCKET,
    "socket-own-http-server": Refused.NETWORK,
}
# These raise nothing here, so they cost no points.
MILDER = {"asyncio-run-inside-loop": "'ran'", "line-subshell": "False"}
# These give the same, though a command in them fails or a mode is ignored.
NOTED = (
    r"subprocess-inherits|shell-(exit-code|missing)|autoreload|line-(l[dfkls]|uv|man)"
    r"|platform-report"  # it runs `file`, where there is one
)
# What these give depends on the programs that a machine has, so a recording will not do.
LOCAL = r"compile-c|shell-git|cell-(perl|pypy|python2|ruby)|line-(conda|mamba|micromamba|man|uv)"
LIVE = ["line-cd", "mp-pool-map", "stdout-dup2-to-file", "notebook-detection-by-class"]


@pytest.fixture(scope="module")
def launcher(tmp_path_factory):
    modules = ["pandas", "scipy.stats", "sklearn.ensemble", "torch", "ipywidgets", "nbformat"]
    with Launcher(Course(tmp_path_factory.mktemp("course")), modules) as launcher:
        yield launcher


def compare(name, real, launcher):
    seen, refused = in_sandbox(SNIPPETS[name], launcher)
    if name in DIFFERENT:
        assert seen != real
        assert DIFFERENT[name] in refused
    elif name in MILDER:
        assert seen == real | {"result": MILDER[name]}
    else:
        assert seen == real
        assert not refused or re.match(f"{NOTED}|{LOCAL}", name)


@pytest.mark.parametrize("name", [name for name in SNIPPETS if not re.match(LOCAL, name)])
def test_as_a_kernel_was_recorded(launcher, name):
    compare(name, json.loads(RECORDED.read_text())[name], launcher)


@pytest.mark.parametrize(
    "name", [n if n in LIVE else pytest.param(n, marks=pytest.mark.slow) for n in SNIPPETS]
)
def test_as_a_running_kernel(launcher, tmp_path, name):
    compare(name, in_kernel(SNIPPETS[name], tmp_path), launcher)


def test_every_magic_has_a_snippet(launcher):
    listing = "for kind, names in get_ipython().magics_manager.lsmagic().items():\n"
    listing += "    for name in names: print(f'{kind}-{name}')"
    ((_, printed),) = run_notebook(launcher, {}, [Step(listing)]).cells[0].outputs
    assert len(printed.split()) > 100
    assert set(printed.split()) - SNIPPETS.keys() == set()


def test_a_pipeline_never_loses_a_fork(launcher):
    cell = "for _ in range(30):\n    !true | true | true | true\n    assert _exit_code == 0"
    assert not run_notebook(launcher, {}, [Step(cell)]).cells[0].failed


def test_what_other_programs_print_is_shown_in_order(launcher):
    cell = "import os\nprint('a')\nos.system('echo b')\nprint('c')\nos.write(2, b'd');"
    outputs = run_notebook(launcher, {}, [Step(cell)]).cells[0].outputs
    assert outputs == [("stdout", "a\nb\nc\n"), ("stderr", "d")]
