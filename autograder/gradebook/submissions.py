"""Where each student stands: the gradebook's marks, checked against what is handed in now."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sql

from autograder.assignment.assignment import Assignment
from autograder.assignment.fingerprints import software
from autograder.gradebook.database import COMMENT, GRADE, read_by_cell, read_results
from autograder.gradebook.hand_marks import Grounds, read_grounds
from autograder.gradebook.late.policy import Lateness, LatePolicy
from autograder.gradebook.late.times import read_receipt
from autograder.gradebook.roster import Student, aliases, read_roster
from autograder.results import Mark, Result, State

GRADE_COLUMNS = ("auto_score", "manual_score", "extra_credit", "needs_manual_grade")


@dataclass(frozen=True)
class Submission:
    """One student's work on one assignment, as it stands now. Cells are named by `cell_key`."""

    student: str
    state: State
    cause: str
    result: Result | None  # None unless it is of this very work
    marks: dict[str, Mark]
    comments: dict[str, str]
    timestamp: datetime | None  # in UTC
    lateness: Lateness
    enrolled: Student | None  # who this is in the LMS, if `collect` brought the work in
    grounds: dict[str, Grounds] = field(default_factory=dict)  # of marks from the marking page

    @property
    def is_flagged_late(self) -> bool:
        return bool(self.enrolled and self.enrolled.late)

    @property
    def late_note(self) -> str:
        late = self.lateness
        if late.seconds:
            return f"{late.length} late, penalty {round(late.penalty, 2):g}"
        if self.is_flagged_late and not (self.timestamp and late.due):
            return "flagged LATE by Canvas; with no time to go by, no penalty"
        return ""

    @property
    def is_from_other_software(self) -> bool:
        return self.result is not None and self.result.software != software()

    @property
    def has_marks(self) -> bool:
        return self.state in (State.MARKED, State.NEEDS_MARKING)

    @property
    def points_so_far(self) -> float:
        return sum(mark.score or 0 for mark in self.marks.values())

    @property
    def total(self) -> float | None:
        """The final mark, less any late penalty. None until all is marked and up to date."""
        return self.points_so_far - self.lateness.penalty if self.state is State.MARKED else None

    @property
    def to_review(self) -> list[str]:
        """Cells whose manual mark or comment was given for other work, or out of other points."""
        marks = [mark for mark in self.marks.values() if mark.manual is not None or not mark.doubt]
        flagged = [mark for mark in marks if mark.needs_marking]
        return [mark.key for mark in flagged if mark.score is not None and self.has_marks]


def _with_grade(mark: Mark, row: tuple[Any, ...]) -> Mark:
    automatic, manual, extra, waiting = row
    return replace(mark, automatic=automatic, manual=manual, extra=extra, needs_marking=waiting)


def _state(assignment: Assignment, result: Result | None, marks: list[Mark]) -> tuple[State, str]:
    if result is None:
        return State.NOT_GRADED, "new or changed since it was last graded"
    if result.fault:
        return result.fault, result.cause
    is_single = len(assignment.masters) == 1
    if waiting := [m.grade_id if is_single else m.key for m in marks if m.needs_marking]:
        return State.NEEDS_MARKING, f"to be marked by hand: {', '.join(waiting)}"
    return State.MARKED, ""


def _points_by_notebook(marks: list[Mark]) -> dict[str, float]:
    points: dict[str, float] = defaultdict(float)
    for mark in marks:
        points[mark.notebook] += mark.score or 0
    return points


def read_submissions(db: sql.Connection, assignment: Assignment) -> list[Submission]:
    """One for each student who has handed in, or has marks from work that is now gone."""
    course, name = assignment.course, assignment.name
    results, roster = read_results(db, name), read_roster(course, name)
    grades = read_by_cell(db, name, GRADE, *GRADE_COLUMNS)
    remarks = read_by_cell(db, name, COMMENT, "manual_comment")
    grounds = read_grounds(db, name)
    policy, present = LatePolicy(course, name, db), set(course.students(name))

    def read(student: str) -> Submission:
        folder, result, rows = (
            course.submitted(name, student),
            results.get(student),
            grades[student],
        )
        if result and not (
            student in present
            and result.fingerprint == assignment.fingerprint_with(folder)
            and all(mark.key in rows for mark in result.marks)
        ):
            result = None
        marks = [_with_grade(mark, rows[mark.key]) for mark in (result.marks if result else ())]
        state, cause = _state(assignment, result, marks)
        if student not in present:
            state, cause = State.MISSING, "nothing is handed in"
        try:
            time = read_receipt(folder)
        except (ValueError, OverflowError, OSError):
            time, state, cause = (
                None,
                State.ERROR,
                "its timestamp.txt does not hold a date and time",
            )
        enrolled = roster.get(student)
        late = policy.lateness(
            student, aliases(student, enrolled), time, _points_by_notebook(marks)
        )
        comments = {key: text for key, (text,) in remarks[student].items() if text and marks}
        by_key = {mark.key: mark for mark in marks}
        return Submission(
            student, state, cause, result, by_key, comments, time, late, enrolled, grounds[student]
        )

    return [read(student) for student in sorted(present | results.keys())]
