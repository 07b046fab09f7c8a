"""Write each student's feedback pages, and keep them in step with the gradebook."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from autograder.assignment.assignment import Assignment
from autograder.errors import CourseError
from autograder.files import digest, write_atomically
from autograder.gradebook.submissions import Submission
from autograder.intake.choosing import RECEIPTS
from autograder.reports.feedback_page import render_page
from autograder.results import State
from autograder.workers import in_parallel


def copy_receipts(submitted: Path, folder: Path) -> None:
    """nbgrader's exchange needs these beside a page to return it."""
    for name in RECEIPTS:
        if (submitted / name).is_file() and not (submitted / name).is_symlink():
            write_atomically(folder / name, (submitted / name).read_bytes())


def pages(assignment: Assignment, student: str) -> dict[str, Path]:
    folder = assignment.course.feedback(assignment.name, student)
    return {master.name: folder / f"{master.name}.html" for master in assignment.masters}


def _first_line(assignment: Assignment, submission: Submission) -> str:
    """A page carries a digest of what it shows, so a stale one is found without rendering it."""
    facts = [replace(submission, attempt=None, members=[]), submission.is_flagged_late]
    shown = json.dumps(facts, default=lambda item: getattr(item, "__dict__", None) or str(item))
    return f"<!doctype html><!-- {digest(shown, assignment.course.settings.site_url)} -->\n"


def _is_current(assignment: Assignment, submission: Submission) -> bool:
    line = _first_line(assignment, submission).encode()
    try:
        for path in pages(assignment, submission.student).values():
            with path.open("rb") as page:
                if page.readline() != line:
                    return False
    except FileNotFoundError:
        return False
    return True


def _publish(assignment: Assignment, submission: Submission) -> None:
    course = assignment.course
    submitted = course.submitted(assignment.name, submission.student)
    copy_receipts(submitted, course.feedback(assignment.name, submission.student))
    for notebook, path in pages(assignment, submission.student).items():
        try:
            page = _first_line(assignment, submission) + render_page(
                assignment, submission, notebook
            )
        except FileNotFoundError as error:
            raise CourseError(
                f"{error.filename} is missing. To write it again: probbook grade {assignment.name}"
            ) from error
        write_atomically(path, page.encode(errors="replace"))


def has_feedback(submission: Submission) -> bool:
    return submission.has_marks or submission.state is State.UNREADABLE


def refresh_feedback(
    assignment: Assignment, submissions: Sequence[Submission], jobs: int | None
) -> None:
    """Rewrite the pages that are out of date. Those of work that awaits `grade` are left alone."""
    stale = [s for s in submissions if has_feedback(s) and not _is_current(assignment, s)]
    for _ in in_parallel(partial(_publish, assignment), stale, jobs, "Feedback"):
        pass


def withdraw_feedback(assignment: Assignment, submissions: Sequence[Submission]) -> None:
    """Remove the pages that no marks stand behind."""
    for submission in submissions:
        if not has_feedback(submission):
            for path in pages(assignment, submission.student).values():
                path.unlink(missing_ok=True)
