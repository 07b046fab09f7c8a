"""Make the students' copy of an assignment with nbgrader, and only then replace the old one."""

import copy
import glob
import shutil
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import nbformat
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory

from autograder.assignment.assignment import Assignment
from autograder.authoring.master import shown_attachments
from autograder.authoring.numbering import dead_references
from autograder.course import Course, quiet_log
from autograder.errors import CourseError
from autograder.files import replace_folder
from autograder.gradebook.database import connected
from autograder.gradebook.recording import sync_structure
from autograder.gradebook.safekeeping import changing
from autograder.judging.key import Grader
from autograder.preparation.loading import opened
from autograder.preparation.references import run_on_key, selfcheck_probe


def _prove_solution(grader: Grader) -> None:
    assignment, failures = grader.assignment, list(grader.key.failures)
    if master := assignment.course.markdown_master(assignment.name):
        for line, words in dead_references(master.read_text(encoding="utf-8-sig")):
            raise CourseError(
                f"{master}, line {line}: “{words}” refers to no heading. Was it dropped? "
                "If it is in another work, write “exercise N of Author”."
            )
    if assignment.exercises:  # grading skips the self-checks, so run them as a student would
        probes = [selfcheck_probe(assignment, grader.key, name) for name in assignment.exercises]
        replies = run_on_key(assignment, grader.launcher, probes)
        for exercise, (call,) in zip(assignment.exercises.values(), replies, strict=True):
            passed, text = (False, call.traceback()[-1]) if call.failed else call.value
            if not passed:
                raise exercise.error(
                    "the solution fails its own self-check. Does a probe or a measure use a "
                    f"constant or a helper of its file?\n{text}"
                )
    if failures:
        listed = "\n  ".join(failures)
        raise CourseError(f"{assignment.name} is not released: its solution fails\n  {listed}")


def _remove_secrets(assignment: Assignment, release: Path) -> None:
    """What nbgrader leaves of a solution: its pictures, and the outputs that widgets saved."""
    for name in assignment.withheld:
        (release / name).unlink(missing_ok=True)
    for path in release.glob("*.ipynb"):
        notebook = nbformat.read(path, as_version=4)
        before = copy.deepcopy(notebook)
        notebook.metadata.pop("widgets", None)
        for cell in (cell for cell in notebook.cells if "attachments" in cell):
            cell.attachments = shown_attachments(cell)
        if notebook != before:
            mode = path.stat().st_mode
            path.unlink()
            nbformat.write(notebook, path)
            path.chmod(mode)


@contextmanager
def _plainly_named(folder: Path) -> Iterator[str]:
    """nbgrader takes a path for a pattern, both to find the master and to leave out its drafts."""
    if glob.escape(str(folder)) == str(folder):
        yield str(folder)
        return
    with tempfile.TemporaryDirectory() as scratch:
        (link := Path(scratch, "course")).symlink_to(folder)
        yield str(link)


def _generate(assignment: Assignment, staging: Path) -> tuple[Path, Path]:
    """Run nbgrader into `staging`. Returns the source and release folders."""
    course, config = assignment.course, copy.deepcopy(assignment.course.config)
    config.GenerateAssignment.no_database, config.SaveCells.enabled = True, False
    layout = CourseDirectory(config=config)
    layout.assignment_id = assignment.name
    layout.release_directory = str(staging.relative_to(course.root) / "release")
    if assignment.source is not None:
        layout.source_directory = str(staging.relative_to(course.root) / "source")
    source, release = (
        Path(layout.format_path(step, ".", assignment.name))
        for step in (layout.source_directory, layout.release_directory)
    )
    if assignment.source is not None:
        # nbgrader hands out everything in this folder, so the checks never come into it.
        source.mkdir(parents=True)
        nbformat.write(assignment.source, source / f"{assignment.name}.ipynb")
        for name, path in assignment.support.items():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, source / name)
    try:
        with _plainly_named(course.root) as layout.root:
            GenerateAssignment(layout, config=config, log=quiet_log()).start()
    except NbGraderException as error:
        raise CourseError(f"nbgrader could not release {assignment.name}. {error}") from error
    _remove_secrets(assignment, release)
    return source, release


def release(course: Course, name: str) -> Assignment:
    course.require(name)
    staging = course.state / "staging"
    with changing(course, f"release {name}"), opened(course, name, trusted=True) as grader:
        assignment = grader.assignment
        _prove_solution(grader)
        shutil.rmtree(staging, ignore_errors=True)
        source, released = _generate(assignment, staging)
        with connected(course) as engine, engine.begin() as db:
            sync_structure(db, assignment)
        if assignment.source is not None:
            replace_folder(source, course.source(name))
        replace_folder(released, course.release(name))
        shutil.rmtree(staging)
    return assignment


def run(course: Course, arguments: Namespace) -> int:
    for name in course.named(arguments.assignments):
        print(
            f"Released {name} ({release(course, name).points:g} points) to {course.release(name)}"
        )
    return 0
