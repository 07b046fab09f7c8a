"""Mark the solution as if a student had handed it in, where a sandbox may be too tight for it."""

import json
import sys
import tempfile
from pathlib import Path

from autograder.assignment.simulation import notebook_with
from autograder.errors import CourseError
from autograder.files import write_atomically
from autograder.judging.key import Grader
from autograder.judging.notebooks import mark_submission

UNPRIVILEGED = "This system has no Landlock, so students' code runs as unprivileged users."


def solution_failure(grader: Grader) -> str:
    """The first test at which the solution loses points that it earned before, and why."""
    with tempfile.TemporaryDirectory(dir=grader.assignment.course.state) as folder:
        for master in grader.assignment.masters:
            solved = {slot.grade_id or "": slot.solved for slot in master.slots if slot.is_students}
            solved.pop("", None)
            notebook = json.dumps(notebook_with(master, solved))
            write_atomically(Path(folder, f"{master.name}.ipynb"), notebook)
        result, _ = mark_submission(grader, Path(folder))
    known = {*result.blank, *(failure.partition(": ")[0] for failure in grader.key.failures)}
    for mark in result.marks:
        if mark.score not in (None, mark.points) and mark.key not in known:
            why = mark.note or next((c.problem for c in mark.criteria if c.problem), "")
            return f"{mark.key}. {why}".strip()
    return ""


def start_proven(grader: Grader) -> None:
    """Start the sandboxes. Users who cannot read a library would get zeros that are our fault."""
    grader.launcher.start()
    if grader.launcher.unprivileged:
        print(UNPRIVILEGED, file=sys.stderr)
        if failure := solution_failure(grader):
            raise CourseError(
                f"Nothing was marked: for an unprivileged user the solution fails {failure} "
                f"Let every user read {sys.prefix}, {sys.base_prefix} and c.Probbook.readable."
            )
