"""Unpack and run a bundle as Gradescope would. Its libraries are borrowed, not downloaded."""

import errno
import json
import os
import shutil
import stat
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

import pytest

from autograder.assignment.simulation import notebook_with
from autograder.commands.gradescope import run
from autograder.course import Course
from autograder.preparation.loading import load
from tests.grader.course_shell import ESSAY, CourseShell, notebook
from tests.grader.support import ordinary_notebooks, write_ordinary

seccomp = pytest.importorskip("pyseccomp", reason="Gradescope runs Linux")
# If any of these succeeds, the answer is never defined and its points are lost.
TRESPASS = """
import os
for attempt in (
    lambda: open("{root}/source/course/nbgrader_config.py").read(),
    lambda: os.listdir("{root}/source"),
    lambda: open("{root}/submission_metadata.json").read(),
    lambda: open("{root}/results/results.json", "w"),
):
    try:
        attempt()
    except PermissionError:
        continue
    raise SystemExit
"""


def without(*calls):
    """Make a child's kernel look as if it lacked these calls."""

    def load_filter():
        rules = seccomp.SyscallFilter(seccomp.ALLOW)
        for call in calls:
            rules.add_rule(seccomp.ERRNO(errno.ENOSYS), call)
        rules.load()

    return load_filter


def public_python():
    """This version of Python, from where any user can read it."""
    name = f"python3.{sys.version_info.minor}"
    for path in (Path(sys.executable).resolve(), Path("/usr/bin", name)):
        if path.exists() and all(folder.stat().st_mode & stat.S_IXOTH for folder in path.parents):
            return path
    return None


class Container:
    def __init__(self, folder, room):
        self.root, self.venv, self.room = folder / "autograder", folder / "venv", room
        places = {"AUTOGRADER_ROOT": str(self.root), "AUTOGRADER_VENV": str(self.venv)}
        self.environment = places | {"PATH": os.defpath, "HOME": str(folder), "PIP_NO_INDEX": "1"}
        self.environment["OMP_NUM_THREADS"] = "1"
        assert room.run("bundle", room.assignment, "--output", room.outside / "b.zip") == 0
        with zipfile.ZipFile(room.outside / "b.zip") as archive:
            for info in archive.infolist():
                Path(archive.extract(info, self.root / "source")).chmod(info.external_attr >> 16)
        shutil.copy(self.root / "source/run_autograder", self.root)

    def set_up(self):
        python = public_python() or sys.executable
        subprocess.run([python, "-m", "venv", "--without-pip", self.venv], check=True)
        borrowed = next(self.venv.glob("lib/*/site-packages")) / "borrowed.pth"
        borrowed.write_text(sysconfig.get_path("purelib"))
        subprocess.run(["bash", self.root / "source/setup.sh"], env=self.environment, check=True)

    def hand_in(self, files):
        for name in ("submission", "results"):
            shutil.rmtree(self.root / name, ignore_errors=True)
            (self.root / name).mkdir()
        for name, text in files.items():
            (self.root / "submission" / name).write_text(text)
        (self.root / "submission_metadata.json").write_text("{}")

    def results(self):
        path = self.root / "results/results.json"
        return json.loads(path.read_text()) if path.exists() else None

    def run(self, files, kernel=None):
        self.hand_in(files)
        options = {"cwd": self.root, "env": self.environment, "capture_output": True, "text": True}
        self.done = subprocess.run(["./run_autograder"], preexec_fn=kernel, **options)
        return self.results()


@pytest.fixture(scope="module")
def container(tmp_path_factory):
    room = CourseShell(tmp_path_factory.mktemp("bundled"))
    room.configure("c.Probbook.seed = None")  # so that the stored secret has to travel
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # pytest's own folders would hide everything from another user
        container = Container(Path(folder), room)
        container.set_up()
        yield container


def scores(results):
    return {test["name"]: test["score"] for test in results["tests"] if test["max_score"]}


@pytest.mark.parametrize("landlock", [True, False])
def test_same_marks_and_no_way_in(container, master, landlock):
    if not landlock and (os.geteuid() or not public_python()):
        pytest.skip("the fallback needs root, and a Python that every user can read")
    kernel = None if landlock else without("landlock_create_ruleset")
    work = notebook(master, essay=ESSAY, prelude=TRESPASS.format(root=container.root))
    results = container.run({"<b>mine.ipynb": work.replace("< theta", "> theta")}, kernel)
    assert results, container.done.stderr
    assert ("unprivileged" in container.done.stdout) != landlock
    assert scores(results) == {"1. Variance": 3, "2. Standardising": 2, "3. Coins": 0}
    assert "<b>mine.ipynb was marked" in results["tests"][0]["output"]
    assert {test["output_format"] for test in results["tests"]} == {"text"}
    assert [test["visibility"] for test in results["tests"][1:]] == ["after_published"] * 3
    assert "1 − θ" in results["tests"][3]["output"]


def test_the_bundle_has_the_courses_seed_and_its_own_probbook(container):
    source = container.root / "source"
    assert Course(source / "course").seed == Course(container.room.home).seed
    assert "probbook" not in (source / "requirements.txt").read_text()
    code = "import autograder; print(autograder.__file__)"
    found = subprocess.check_output([container.venv / "bin/python", "-Ic", code], text=True)
    assert found.startswith(str(container.venv)) and not found.startswith(sys.prefix)


def test_with_no_confinement_nothing_runs(container, master):
    kernel = without("landlock_create_ruleset", "setuid")
    assert container.run({"moments.ipynb": notebook(master)}, kernel) is None
    assert container.done.returncode == 1
    assert "cannot be confined" in container.done.stderr


def test_an_ordinary_course_here_and_there(tmp_path):
    (tmp_path / "plain").mkdir()
    write_ordinary(tmp_path / "plain", ordinary_notebooks())
    room = CourseShell(tmp_path, tmp_path / "plain", "ps1")
    work = {}
    for master in load(Course(room.home), "ps1").masters:
        answers = {s.grade_id: s.solved for s in master.slots if s.role == "answer"}
        answers["sign"] = "def sign(x):\n    return 1"
        work[f"{master.name}.ipynb"] = json.dumps(notebook_with(master, answers))
    room.collect({f"ann_1_{n}_{name}": text for n, (name, text) in enumerate(work.items(), 5)})
    assert room.run("grade", "ps1") == room.run("report", "ps1") == 0
    assert "Secret scheme" in (room.home / "reports/ps1.html").read_text()
    here = room.export()["ann-1"]
    container = Container(tmp_path, room)
    container.hand_in(work)
    run(container.root, prepare_only=False)
    there = scores(container.results())
    assert there == {
        "p1/squares-test": 2,
        "p1/total-test": 1,
        "p1/sign-test": 1,
        "p2/saved-test": 4,
    }
    assert there == {key: float(here[key]) for key in there}

    container.hand_in({"p1.ipynb": "{"})
    run(container.root, prepare_only=False)
    (test,) = container.results()["tests"]
    assert (test["visibility"], test["status"]) == ("visible", "failed")
    assert "p1.ipynb cannot be read" in test["output"]
