"""Write each student's feedback pages, and keep them in step with the gradebook."""

import base64
import json
import mimetypes
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from autograder.assignment.assignment import Assignment
from autograder.files import digest, write_atomically
from autograder.gradebook.submissions import Submission
from autograder.intake.choosing import RECEIPTS, list_files
from autograder.reports.markup import CODE_COLOURS, TEMPLATES
from autograder.results import State, cell_key
from autograder.workers import in_parallel


def _pictures(cell: dict[str, Any], files: dict[str, Path]) -> dict[str, str]:
    pictures = {
        f"attachment:{name}": f"data:{kind};base64,{''.join(''.join(data).split())}"
        for name, bundle in cell.get("attachments", {}).items()
        for kind, data in bundle.items()
    }
    for name, path in files.items():
        kind = mimetypes.guess_type(name)[0] or ""
        if kind.startswith("image/") and name in cell["source"]:
            pictures[name] = f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
    return pictures


def _render_page(assignment: Assignment, submission: Submission, notebook: str) -> str:
    cells, marks = [], []
    if submission.has_marks:
        folder = assignment.course.autograded(assignment.name, submission.student)
        files = list_files(folder)
        marks = [mark for mark in submission.marks.values() if mark.notebook == notebook]
        for cell in json.loads((folder / f"{notebook}.ipynb").read_bytes())["cells"]:
            grade_id = cell["metadata"].get("nbgrader", {}).get("grade_id", "")
            if grade_id not in assignment.exercises:  # a self-check is not what was marked
                extras = {"key": cell_key(notebook, grade_id), "pictures": _pictures(cell, files)}
                cells.append(cell | extras)
    return TEMPLATES.get_template("feedback.html").render(
        assignment=assignment,
        notebook=notebook,
        submission=submission,
        marks=marks,
        cells=cells,
        comments={
            k: text for k, text in submission.comments.items() if k.startswith(f"{notebook}/")
        },
        code_colours=CODE_COLOURS,
        link=assignment.course.address,
    )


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
        page = _first_line(assignment, submission) + _render_page(assignment, submission, notebook)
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
