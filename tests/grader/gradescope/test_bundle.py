"""Unpack and run a bundle as Gradescope would. Its libraries are borrowed, not downloaded."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from autograder.assignment.simulation import notebook_with
from autograder.course import Course
from autograder.preparation.loading import load
from tests.grader.containers import borrow_environment, need_root, without
from tests.grader.course_shell import ESSAY, CourseShell, notebook
from tests.grader.support import answer, check, ordinary_notebooks, write_ordinary

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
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


class Container:
    def __init__(self, folder, room):
        self.root, self.venv, self.room = folder / "autograder", folder / "venv", room
        places = {"AUTOGRADER_ROOT": str(self.root), "AUTOGRADER_VENV": str(self.venv)}
        self.environment = places | {"PATH": os.defpath, "HOME": str(folder), "PIP_NO_INDEX": "1"}
        self.environment["OMP_NUM_THREADS"] = "1"
        assert room.run("bundle", room.assignment, "--output", room.outside / "b.zip") == 0
        self.advice = room.printed
        with zipfile.ZipFile(room.outside / "b.zip") as archive:
            for info in archive.infolist():
                Path(archive.extract(info, self.root / "source")).chmod(info.external_attr >> 16)
        shutil.copy(self.root / "source/run_autograder", self.root)

    def set_up(self):
        borrow_environment(self.venv)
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


@pytest.mark.parametrize("landlock", [True, pytest.param(False, marks=pytest.mark.as_root)])
def test_same_marks_and_no_way_in(container, master, landlock):
    if not landlock:
        need_root()
    kernel = None if landlock else without("landlock_create_ruleset")
    work = notebook(master, essay=ESSAY, prelude=TRESPASS.format(root=container.root))
    results = container.run({"<b>mine.ipynb": work.replace("< theta", "> theta")}, kernel)
    assert results, container.done.stderr
    assert ("unprivileged" in container.done.stderr) != landlock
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


def test_bundle_names_the_settings(container):
    for setting in ("points: 8", "worth 2", "0.5 CPU, 0.75GB RAM", "timeout: 10 minutes"):
        assert setting in container.advice


def test_an_answer_too_large_for_the_container_costs_only_itself(container, master):
    greedy = notebook(master).replace("return np.mean((x", "np.ones(10**8); return np.mean((x")
    results = container.run({"moments.ipynb": greedy})
    assert scores(results) == {"1. Variance": 0, "2. Standardising": 2, "3. Coins": 3}
    assert "Ask the staff" in results["tests"][1]["output"]
    assert list(results["extra_data"]["in_doubt"]) == ["moments/variance"]


def test_past_the_deadline_there_are_still_results(container, master):
    path = container.root / "source/bundle.json"
    usual = path.read_text()
    path.write_text(usual.replace('"minutes": 10', '"minutes": 1'))  # all of it is in reserve
    try:
        results = container.run({"moments.ipynb": notebook(master)})
    finally:
        path.write_text(usual)
    assert set(scores(results).values()) == {0}
    assert results["tests"][0]["output"].count("ran out of time") == 1


@pytest.mark.slow
def test_a_solution_too_large_for_the_container_is_not_bundled(tmp_path):
    (tmp_path / "plain").mkdir()
    cells = [answer("big", "", "big = bytearray(700 * 2**20)"), check("test", 1, "assert big")]
    write_ordinary(tmp_path / "plain", {"p1": cells})
    room = CourseShell(tmp_path, tmp_path / "plain", "ps1")
    assert room.run("bundle", "ps1") == 2
    assert "--memory" in room.printed and not (room.home / "gradescope").exists()
    assert room.run("bundle", "ps1", "--memory", 1536) == 0
    assert "1.0 CPU, 1.5GB RAM" in room.printed


def test_with_no_confinement_nothing_runs(container, master):
    kernel = without("landlock_create_ruleset", "setuid")
    assert container.run({"moments.ipynb": notebook(master)}, kernel) is None
    assert container.done.returncode == 1
    assert "cannot be confined" in container.done.stderr


@pytest.mark.slow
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
    container.set_up()
    there = scores(container.run(work))
    assert there == {
        "p1/squares-test": 2,
        "p1/total-test": 1,
        "p1/sign-test": 1,
        "p2/saved-test": 4,
    }
    assert there == {key: float(here[key]) for key in there}

    (test,) = container.run({"p1.ipynb": "{"})["tests"]
    assert (test["visibility"], test["status"]) == ("visible", "failed")
    assert "p1.ipynb cannot be read" in test["output"]
