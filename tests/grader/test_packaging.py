"""The distribution holds no solution, and grades a course when installed somewhere else."""

import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from autograder.commands.audit.leaks import Secrets, secrets_of
from autograder.course import Course
from autograder.preparation.loading import load
from tests.grader.support import Classroom

ROOT = Path(__file__).parents[2]


def run(*words, cwd=None):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl")), next(folder.glob("*.tar.gz"))


def test_neither_archive_holds_a_solution(archives):
    wheel, sdist = archives
    with zipfile.ZipFile(wheel) as zipped, tarfile.open(sdist) as tarred:
        tops = {name.split("/")[0] for name in zipped.namelist() if ".dist-info" not in name}
        assert tops == {"probbook", "autograder"}
        assert not [
            name for name in tarred.getnames() if {"solutions", "tests"} & {*name.split("/")}
        ]
    course = Course(ROOT)
    secrets = {
        k: v for name in course.assignments() for k, v in secrets_of(load(course, name)).items()
    }
    assert len(secrets) > 100
    assert list(Secrets(secrets).in_files(wheel.parent)) == []


def test_the_wheel_states_its_terms(archives):
    with zipfile.ZipFile(archives[0]) as zipped:
        info = {Path(n).name: zipped.read(n) for n in zipped.namelist() if ".dist-info" in n}
    assert {"LICENSE", "TERMS.md", "SOURCES.md"} <= info.keys()
    assert b"License-Expression: BSD-3-Clause" in info["METADATA"]


@pytest.mark.slow
def test_the_wheel_and_a_git_url_each_grade_a_course(archives, tmp_path):
    repository = tmp_path / "repository"
    for name in run("git", "ls-files", cwd=ROOT).splitlines():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, repository / name)
    run("git", "init", cwd=repository)
    run("git", "add", ".", cwd=repository)
    run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
        "commit",
        "-m",
        "All",
        cwd=repository,
    )
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / "env/bin/python"]
    room = Classroom.with_probes(tmp_path / "course")
    for student, source in (("ann", archives[0].as_uri()), ("bob", f"git+{repository.as_uri()}")):
        run(
            *pip, "install", "--constraint", ROOT / "constraints.txt", f"probbook[grade] @ {source}"
        )
        room.hand_in(student, room.work())
        said = run(tmp_path / "env/bin/probbook", "grade", "moments", cwd=room.folder)
        assert "lowest 8, median 8, highest 8" in said
        assert "8 / 10" in room.feedback(student)
        run(*pip, "uninstall", "--yes", "probbook")
