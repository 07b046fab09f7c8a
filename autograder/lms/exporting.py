"""The marks that go back to the LMS, in a table of our own or in its sheet."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from autograder.assignment.assignment import Assignment
from autograder.errors import CourseError
from autograder.gradebook.attempts import System
from autograder.gradebook.roster import Roster
from autograder.gradebook.students import Student, spellings
from autograder.gradebook.submissions import Submission
from autograder.lms.sheets import Sheet, number_in
from autograder.results import State
from autograder.table import Row, csv_bytes, simplified

HEADER = """student name lms_id status mark out_of points_before_penalty late_penalty submitted_utc
due_utc hours_late flagged_late note"""
EXCUSED = ("EX", "N/A")  # Canvas's words for excused, and for not assigned to this student


def _number(value: float | None) -> float | None:
    return None if value is None else int(near) if (near := round(value, 4)) % 1 == 0 else near


def _time(value: datetime | None) -> str:
    return f"{value:%Y-%m-%d %H:%M:%S}" if value else ""


def _lms_id(name: str, submission: Submission, member: Student) -> str:
    attempt = submission.attempt
    if attempt and attempt.system is not System.FOLDER and len(submission.members) == 1:
        return attempt.number
    return member.canvas or member.participants.get(name, "")


def _row(assignment: Assignment, submission: Submission, member: Student) -> list[object]:
    is_alone, is_excused = len(submission.members) == 1, member.id in submission.excused
    total, late = None if is_excused else submission.total, submission.lateness
    before, penalty = (None, None) if total is None else (submission.points_so_far, late.penalty)
    marks = [submission.marks.get(key) for key in assignment.graded_slots]
    points = [
        None if mark is None or mark.needs_marking or is_excused else mark.score for mark in marks
    ]
    group = "" if is_alone else f"The work of {submission.student}'s group."
    return [
        submission.student if is_alone else member.id,
        submission.name if is_alone else member.name,
        _lms_id(assignment.name, submission, member),
        State.EXCUSED if is_excused else submission.state,
        *map(_number, (total, submission.out_of, before, penalty)),
        *map(_time, (submission.timestamp, late.due)),
        _number(late.seconds / 3600) if submission.timestamp and late.due else None,
        "yes" if submission.is_flagged_late else "",
        " ".join(filter(None, (group, submission.cause, *submission.adjustments))),
        *map(_number, points),
    ]


def marks_csv(assignment: Assignment, submissions: Sequence[Submission]) -> bytes:
    """A row for each student, with each question's points as it was marked."""
    keys = list(assignment.graded_slots)
    titles = [key.partition("/")[2] for key in keys] if len(assignment.masters) == 1 else keys
    titles = [f"{title} (points)" if title in HEADER.split() else title for title in titles]
    rows = [_row(assignment, each, member) for each in submissions for member in each.members]
    return csv_bytes([[*HEADER.split(), *titles], *rows])


@dataclass
class Filling:
    """What was entered in a sheet, and what was not."""

    entered: int = 0
    changed: list[str] = field(default_factory=list)
    untouched: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    no_row: list[str] = field(default_factory=list)
    too_high: list[str] = field(default_factory=list)
    to_exclude: list[str] = field(default_factory=list)
    other_name: list[str] = field(default_factory=list)


def _factor(name: str, points: float, sheet: Sheet, scale: bool) -> float:
    path, title = sheet.table.path, sheet.table.header[sheet.column]
    if sheet.out_of is None and scale:
        raise CourseError(f"{path} has no Points Possible row, so there is nothing to scale to.")
    if sheet.out_of is None or abs(sheet.out_of - points) < 0.005:
        return 1
    if not scale or not points:
        raise CourseError(
            f"{name} is out of {points:g}, but {title!r} in {path} is out of "
            f"{sheet.out_of:g}. Change it in {sheet.system}, or add --scale."
        )
    return sheet.out_of / points


def _match(
    name: str,
    roster: Roster,
    rows: dict[str, Row],
    submissions: Sequence[Submission],
    sheet: Sheet,
    filling: Filling,
) -> dict[str, Submission]:
    """The submission that counts for each student in the sheet, by id."""
    owners: dict[str, Submission] = {}
    for submission in submissions:
        if submission.state is State.MISSING:
            continue
        if doubt := roster.doubt(name, submission.student):
            raise CourseError(f"{sheet.table.path} is not filled in. {doubt}")
        members, attempt = roster.members(name, submission.student), submission.attempt
        if not any(member.id in rows for member in members):
            filling.no_row.append(submission.student)
        elif attempt and attempt.system is System.CANVAS and len(members) == 1:
            called = simplified(attempt.name)
            if called and called not in spellings(members[0].name):
                filling.other_name.append(f"{attempt.name}: {members[0].name}")
        for member in members:
            other = owners.setdefault(member.id, submission) if member.id in rows else submission
            if other is not submission:
                raise CourseError(
                    f"{sheet.table.where(rows[member.id])} matches both {other.student} and "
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
    name: str,
    submissions: Sequence[Submission],
    sheet: Sheet,
    roster: Roster,
    people: Sequence[Student],
    *,
    scale: bool = False,
) -> Filling:
    """`people` says who each of the sheet's students is on the `roster`."""
    filling, sign = Filling(), sheet.decimal_sign
    rows = {student.id: row for student, (_, row) in zip(people, sheet.people, strict=True)}
    owners = _match(name, roster, rows, submissions, sheet, filling)
    factor = _factor(name, submissions[0].out_of, sheet, scale) if submissions else 1
    for student in people:
        submission, row = owners.get(student.id), rows[student.id]
        old = row[sheet.column]
        keeps = f"; the sheet keeps its {old}" if old else ""
        if submission is None:
            filling.absent.append(student.name + keeps)
            continue
        who = submission.student if len(submission.members) == 1 else student.id
        is_excused = submission.state is State.EXCUSED or student.id in submission.excused
        if is_excused and sheet.system is System.MOODLE:
            filling.to_exclude.append(student.name + keeps)
        elif is_excused and old.upper() not in EXCUSED:
            sheet.table.set(row, sheet.column, EXCUSED[0])
            filling.changed += [f"{who}: {old} → {EXCUSED[0]}"] if old else []
        elif submission.total is None or old.upper() in EXCUSED:
            filling.untouched += [f"{who} ({submission.state}){keeps}"] if old else []
        else:
            filling.entered += 1
            mark = round(submission.total * factor, 2)
            if sheet.system is System.MOODLE and mark > (sheet.out_of or 0):
                filling.too_high.append(f"{who}: {mark:g}")
            if number_in(old) != mark:
                text = f"{mark:.2f}".replace(".", sign)
                sheet.table.set(row, sheet.column, text)
                filling.changed += [f"{who}: {old} → {text}"] if old else []
    return filling
