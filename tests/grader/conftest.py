import os

import pytest

from autograder.course import Course
from autograder.preparation.loading import load
from booktools.browser import chromium, find_chromium
from tests.grader.course_shell import ESSAY, CourseShell, notebook
from tests.grader.term import ON_TIME, TWO_DAYS_LATE, Term, without_sandbox, work


@pytest.fixture(scope="session")
def master(tmp_path_factory):
    home = CourseShell(tmp_path_factory.mktemp("master")).home
    return load(Course(home), "moments").masters[0]


@pytest.fixture
def room(tmp_path):
    return CourseShell(tmp_path)


@pytest.fixture(scope="session")
def _graded(tmp_path_factory, master):
    room = CourseShell(tmp_path_factory.mktemp("graded"))
    room.collect(
        {
            "leeann_101_9001_moments.ipynb": notebook(master, essay=ESSAY),
            "leeann_LATE_102_9002_moments.ipynb": notebook(master, "unbiased"),
            "núñezjosé_103_9003_moments.ipynb": notebook(master, "absolute"),
            "roecy_104_9004_moments.ipynb": notebook(master)[:200],
        }
    )
    room.collect(
        {
            "Ann Lee_11_assignsubmission_file/moments.ipynb": notebook(master),
            "李 明_12_assignsubmission_file/moments.ipynb": notebook(master, "absolute"),
        }
    )
    assert room.run("grade", "moments", "--jobs", 1) == 1, room.printed
    return room.home


@pytest.fixture
def graded(tmp_path, _graded):
    """Four students from Canvas and two from Moodle. leeann-101's essay awaits its mark."""
    return CourseShell(tmp_path, _graded)


@pytest.fixture(scope="module")
def browser():
    if find_chromium() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no Chromium on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1366, "height": 680}) as context:
        context.set_default_timeout(120_000)
        yield context.new_page()


@pytest.fixture
def term(tmp_path, monkeypatch):
    without_sandbox(monkeypatch, tmp_path)
    return Term(tmp_path)


@pytest.fixture
def marked(term):
    """Ann has 6 and 3 by hand. Bo has 6, less 20% for lateness."""
    files = {"leeann_101_9001_ps1.ipynb": work(essay="So."), "wubo_LATE_102_9002_ps1.ipynb": work()}
    term.collect(files, *term.times(n101=ON_TIME, n102=TWO_DAYS_LATE))
    term.grade()
    term.mark_by_hand("leeann-101", 3)
    return term
