"""Load an assignment and run its solution, once for each version of the master and its checks."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import nbformat

from autograder.assignment.assignment import Assignment
from autograder.assignment.fingerprints import assignment_fingerprints, marking_options, software
from autograder.authoring.checks import load_checks
from autograder.authoring.exercise import Exercise
from autograder.authoring.markdown_master import read_master
from autograder.authoring.master import Master, prepare_master
from autograder.course import CONFIG_NAME, Course
from autograder.errors import CourseError, GraderError, UnreadableError
from autograder.files import digest, digest_files, write_atomically
from autograder.intake.choosing import list_files
from autograder.judging.key import Grader
from autograder.preparation.nbgrader_options import refuse_unfollowed_options
from autograder.preparation.references import run_probes
from autograder.preparation.solving import run_tests
from autograder.sandbox.launcher import Launcher


def _read_masters(
    course: Course, name: str, exercises: dict[str, Exercise]
) -> tuple[list[Master], nbformat.NotebookNode | None]:
    if markdown := course.markdown_master(name):
        source = read_master(markdown, exercises)
        return [prepare_master(course, name, name, source)], source
    masters = []
    for path in sorted(course.source(name).glob("*.ipynb")):
        try:
            notebook = nbformat.read(path, as_version=4)
        except ValueError as error:
            raise CourseError(f"{path} is not a valid notebook: {error}") from error
        masters.append(prepare_master(course, name, path.stem, notebook))
    return masters, None


def _inputs(course: Course, name: str) -> tuple[dict[str, Path], list[Path]]:
    """The files that students get beside the notebooks, and all that the masters are made from."""
    folder = course.solutions / name if course.markdown_master(name) else course.source(name)
    try:
        files = list_files(folder, course.layout.ignore)
    except UnreadableError as error:
        raise CourseError(f"{folder} is too large to copy for each student: {error}.") from error
    if course.markdown_master(name):
        prefix = "files/"
        support = {n.removeprefix(prefix): p for n, p in files.items() if n.startswith(prefix)}
    else:
        # nbgrader follows the instructor's links to shared data, so those are taken too.
        files |= {str(p.relative_to(folder)): p for p in folder.rglob("*") if p.is_symlink()}
        files = {n: p for n, p in files.items() if p.is_file()}
        support = {n: p for n, p in files.items() if not n.endswith(".ipynb")}
    shared = [*course.config.IncludeHeaderFooter.values(), "autotests.yml"]
    extras = [course.home / CONFIG_NAME, *(course.root / str(path) for path in shared)]
    return support, [*files.values(), *(path for path in extras if path.is_file())]


@contextmanager
def opened(course: Course, name: str, *, trusted: bool = False) -> Iterator[Grader]:
    """The grader's launcher starts only if some code has to run."""
    course.require(name)
    refuse_unfollowed_options(course)
    course.state.mkdir(parents=True, exist_ok=True)
    is_markdown = course.markdown_master(name) is not None
    exercises = load_checks(course.solutions / name / "checks") if is_markdown else {}
    support, files = _inputs(course, name)
    sources = digest_files({str(file): file for file in files})
    state = digest(software(), marking_options(course), course.seed, sources).encode()
    cache_file = course.state / "prepared" / f"{name}.pickle"

    key = None
    with suppress(FileNotFoundError):
        if (stored := cache_file.read_bytes()).startswith(state):
            masters, source, key = pickle.loads(stored[len(state) :])
    if key is None:
        masters, source = _read_masters(course, name, exercises)
    fingerprint, former = assignment_fingerprints(course, name, masters, exercises, support)
    assignment = Assignment(course, name, masters, exercises, support, source, fingerprint, former)
    with Launcher(course, assignment.modules(), trusted=trusted) as launcher:
        if key is None:
            try:
                assignment, key = (run_probes if is_markdown else run_tests)(assignment, launcher)
            except GraderError as error:
                raise CourseError(f"The solution of {name} could not be run: {error}.") from error
            solved = pickle.dumps((assignment.masters, assignment.source, key))
            write_atomically(cache_file, state + solved)
        yield Grader(assignment, key, launcher)


def load(course: Course, name: str) -> Assignment:
    """The assignment, for a command that runs no student's code."""
    with opened(course, name, trusted=True) as grader:
        return grader.assignment
