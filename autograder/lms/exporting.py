"""What goes back to the LMS: marks, in a table of our own or in its sheet, and feedback."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from autograder.assignment.assignment import Assignment
from autograder.errors import CourseError
from autograder.gradebook.roster import System
from autograder.gradebook.submissions import Submission
from autograder.lms.sheets import Sheet, number_in
from autograder.reports.feedback import pages
from autograder.results import State
from autograder.table import csv_bytes

HEADER = """student name lms_id status mark out_of points_before_penalty late_penalty submitted_utc
due_utc hours_late flagged_late note"""
EXCUSED = ("EX", "N/A")  # Canvas's words for excused, and for not assigned to this student


def _number(value: float | None) -> float | None:
    return None if value is None else int(near) if (near := round(value, 4)) % 1 == 0 else near


def _time(value: datetime | None) -> str:
    return f"{value:%Y-%m-%d %H:%M:%S}" if value else ""


def marks_csv(assignment: Assignment, submissions: Sequence[Submission]) -> bytes:
    keys = list(assignment.graded_slots)
    titles = [key.partition("/")[2] for key in keys] if len(assignment.masters) == 1 else keys
    titles = [f"{title} (points)" if title in HEADER.split() else title for title in titles]
    rows: list[list[object]] = [[*HEADER.split(), *titles]]
    out_of = assignment.points
    for submission in submissions:
        enrolled, late, is_final = (
            submission.enrolled,
            submission.lateness,
            submission.total is not None,
        )
        before, penalty = (submission.points_so_far, late.penalty) if is_final else (None, None)
        marks = [submission.marks.get(key) if submission.has_marks else None for key in keys]
        points = [mark.score if mark and not mark.needs_marking else None for mark in marks]
        rows.append(
            [
                submission.student,
                enrolled.name if enrolled else "",
                enrolled.number if enrolled and enrolled.system is not System.FOLDER else "",
                submission.state,
                *map(_number, (submission.total, out_of, before, penalty)),
                *map(_time, (submission.timestamp, late.due)),
                _number(late.seconds / 3600) if submission.timestamp and late.due else None,
                "yes" if submission.is_flagged_late else "",
                submission.cause,
                *map(_number, points),
            ]
        )
    return csv_bytes(rows)


@dataclass
class Filling:
    """What was entered in a sheet, and what was not."""

    entered: int = 0
    changed: list[str] = field(default_factory=list)
    untouched: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    no_row: list[str] = field(default_factory=list)
    too_high: list[str] = field(default_factory=list)


def _factor(assignment: Assignment, sheet: Sheet, scale: bool) -> float:
    path, title = sheet.table.path, sheet.table.header[sheet.column]
    if sheet.out_of is None and scale:
        raise CourseError(f"{path} has no Points Possible row, so there is nothing to scale to.")
    if sheet.out_of is None or abs(sheet.out_of - assignment.points) < 0.005:
        return 1
    if not scale or not assignment.points:
        raise CourseError(
            f"{assignment.name} is out of {assignment.points:g}, but {title!r} in {path} is out of "
            f"{sheet.out_of:g}. Change it in {sheet.system}, or add --scale."
        )
    return sheet.out_of / assignment.points


def _match(
    sheet: Sheet, submissions: Sequence[Submission], filling: Filling
) -> dict[int, Submission]:
    """The submission for each row, by line."""
    owners: dict[int, Submission] = {}
    for submission in (
        submission for submission in submissions if submission.state is not State.MISSING
    ):
        if not (rows := sheet.rows_of(submission.student, submission.enrolled)):
            filling.no_row.append(submission.student)
        for row in rows:
            if (other := owners.setdefault(row.line, submission)) is not submission:
                raise CourseError(
                    f"{sheet.table.where(row)} matches both {other.student} and "
                    f"{submission.student}. Move the folder that should not count out of the "
                    "submitted work."
                )
    if filling.no_row and not owners:
        raise CourseError(
            f"No submission matches a row of {sheet.table.path}. Is it for this course and "
            "assignment? Each Moodle assignment has its own participant ids, and Canvas's "
            "anonymous ids are in no gradebook."
        )
    return owners


def fill(
    assignment: Assignment, submissions: Sequence[Submission], sheet: Sheet, *, scale: bool = False
) -> Filling:
    filling = Filling()
    owners = _match(sheet, submissions, filling)
    factor, sign = _factor(assignment, sheet, scale), sheet.decimal_sign
    for _, row in sheet.people:
        submission, old, name = owners.get(row.line), row[sheet.column], sheet.name(row)
        keeps = f"; the sheet keeps its {old}" if old else ""
        if submission is None:
            filling.absent.append(name + keeps)
        elif submission.total is None or old.upper() in EXCUSED:
            if old:
                filling.untouched.append(f"{submission.student} ({submission.state}){keeps}")
        else:
            filling.entered += 1
            mark = round(submission.total * factor, 2)
            if sheet.system is System.MOODLE and mark > (sheet.out_of or 0):
                filling.too_high.append(f"{submission.student}: {mark:g}")
            if number_in(old) != mark:
                text = f"{mark:.2f}".replace(".", sign)
                sheet.table.set(row, sheet.column, text)
                filling.changed += [f"{submission.student}: {old} → {text}"] if old else []
    return filling


def _packed_name(submission: Submission, notebook: str) -> str:
    file, enrolled = f"{notebook}-feedback.html", submission.enrolled
    if enrolled is None or enrolled.system is System.FOLDER:
        return f"{submission.student}/{file}"
    # Both systems split names at underscores and take the first number for the student's.
    name = enrolled.name.replace("_", "-")
    if enrolled.system is System.MOODLE:
        return f"{name}_{enrolled.number}_assignsubmission_file_/{file}"
    name = f"student{name}" if name.isdecimal() else name
    return f"{name}_{enrolled.number}_{enrolled.attachment}_{file}".lstrip("_")


def pack_feedback(assignment: Assignment, submissions: Sequence[Submission]) -> tuple[bytes, int]:
    """The zip, and how many students it serves: those with a final mark or an unreadable file."""
    ready = [s for s in submissions if s.state in (State.MARKED, State.UNREADABLE)]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for submission in ready:
            for notebook, path in pages(assignment, submission.student).items():
                archive.writestr(_packed_name(submission, notebook), path.read_bytes())
    return packed.getvalue(), len(ready)
