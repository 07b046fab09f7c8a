"""Write each student's feedback pages, and keep them in step with the gradebook."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from autograder.assignment.assignment import Assignment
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
    facts = [replace(submission, enrolled=None), submission.is_flagged_late]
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
        page = _first_line(assignment, submission) + render_page(assignment, submission, notebook)
        write_atomically(path, page.encode(errors="replace"))


def refresh_feedback(
    assignment: Assignment, submissions: Sequence[Submission], jobs: int | None
) -> None:
    """Rewrite the pages that are out of date, and remove those that no marks stand behind."""
    stale = []
    for submission in submissions:
        if not submission.has_marks and submission.state is not State.UNREADABLE:
            for path in pages(assignment, submission.student).values():
                path.unlink(missing_ok=True)
        elif not _is_current(assignment, submission):
            stale.append(submission)
    for _ in in_parallel(partial(_publish, assignment), stale, jobs, "Feedback"):
        pass
