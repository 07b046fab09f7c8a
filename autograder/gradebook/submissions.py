"""Where each student stands: the gradebook's marks, checked against what is handed in now."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime

import sqlalchemy as sql

from autograder.assignment.assignment import Assignment
from autograder.assignment.fingerprints import software
from autograder.gradebook.adjustments import Adjustments
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.database import (
    COMMENT,
    GRADE,
    STUDENT,
    read_by_cell,
    read_points,
    read_results,
)
from autograder.gradebook.flags import Basis, read_flags, reviews
from autograder.gradebook.hand_marks import Grounds, read_grounds
from autograder.gradebook.late.policy import Lateness, LatePolicy
from autograder.gradebook.late.times import read_receipt
from autograder.gradebook.roster import Roster, read_roster
from autograder.gradebook.students import Student
from autograder.results import Mark, Result, Review, State

GRADE_COLUMNS = ("id", "auto_score", "manual_score", "extra_credit", "needs_manual_grade")
NO_TIME = "it may be late, and its time is not known. See --times and --time of `probbook collect`"


@dataclass(frozen=True)
class Submission:
    """One student's or group's work on one assignment, as it stands now.

    Cells are named by `cell_key`.
    """

    student: str  # the folder's name
    name: str
    members: list[Student]  # who gets the mark
    excused: tuple[str, ...]  # the ids of the members who are excused from the whole assignment
    state: State
    cause: str
    result: Result | None  # None unless it is of this very work
    marks: dict[str, Mark]
    comments: dict[str, str]
    points_so_far: float
    out_of: float
    adjustments: list[str]  # for the student: why the marks do not simply add up
    timestamp: datetime | None  # in UTC
    lateness: Lateness
    attempt: Attempt | None  # where it came from, if `collect` brought it
    grounds: dict[str, Grounds]  # of marks from the marking page

    @property
    def is_flagged_late(self) -> bool:
        return bool(self.attempt and self.attempt.late)

    @property
    def late_note(self) -> str:
        late = self.lateness
        if self.state in (State.EXCUSED, State.NEEDS_TIME):
            return ""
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
        return self.state in (State.MARKED, State.NEEDS_MARKING, State.NEEDS_TIME)

    @property
    def total(self) -> float | None:
        """The final mark, less any late penalty. None until all is marked and up to date."""
        return self.points_so_far - self.lateness.penalty if self.state is State.MARKED else None

    @property
    def is_outstanding(self) -> bool:
        """Whether work that was handed in still lacks its mark."""
        return self.state not in (State.MARKED, State.MISSING, State.EXCUSED)

    @property
    def review_notes(self) -> list[str]:
        """`to_review`, each with its cause."""
        causes = {key: " and ".join(self.marks[key].review) for key in self.to_review}
        return [f"{key} ({cause})" if cause else key for key, cause in causes.items()]

    @property
    def to_review(self) -> list[str]:
        """Cells whose manual mark or comment was given for something that has since changed."""
        waiting = [mark for mark in self.marks.values() if mark.needs_marking and self.has_marks]
        return [m.key for m in waiting if m.review or m.manual is not None or m.is_settled]


def read_names(db: sql.Connection, roster: Roster, assignment: str) -> dict[str, str]:
    """By folder: the name on the class list, or else in nbgrader's table, or else in a download."""
    entered = {
        row.id: " ".join(filter(None, (row.first_name, row.last_name)))
        for row in db.execute(STUDENT.select())
    }
    owners = {folder: roster.owner(assignment, folder) for folder in roster.work[assignment]}
    return {
        folder: owner.name if roster.is_listed(owner) else entered.get(folder) or owner.name
        for folder, owner in owners.items()
    }


class _Reader:
    """Reads the whole class in a few queries, and then puts each submission together."""

    def __init__(self, db: sql.Connection, assignment: Assignment, roster: Roster) -> None:
        self.assignment, self.roster = assignment, roster
        course, name = assignment.course, assignment.name
        self.results, self.present = read_results(db, name), set(course.students(name))
        self.grades = read_by_cell(db, name, GRADE, *GRADE_COLUMNS)
        self.remarks = read_by_cell(db, name, COMMENT, "manual_comment")
        self.flags, self.stored_points = read_flags(db), read_points(db, name)
        self.policy = LatePolicy(course, name, db, roster)
        self.names, self.grounds = read_names(db, roster, name), read_grounds(db, name)
        self.points = {key: slot.points or 0 for key, slot in assignment.graded_slots.items()}
        self.adjustments = Adjustments(db, name, self.points, roster)

    def everyone(self) -> list[str]:
        name, roster = self.assignment.name, self.roster
        folders = self.present | self.results.keys()
        served = {member.id for folder in folders for member in roster.members(name, folder)}
        return sorted(folders | (self.adjustments.wholly_excused - served))

    def _marks(
        self, student: str, result: Result, work: str, comments: Collection[str]
    ) -> list[Mark]:
        given = result.marks
        if result.fault:  # each question is left to a person
            parts = [(key.split("/", 1), points) for key, points in self.points.items()]
            given = [Mark(notebook, id_, id_, points, None) for (notebook, id_), points in parts]
        marks, answers = [], dict.fromkeys(self.points, work) if result.fault else result.answers
        for mark in given:
            key = mark.key
            row, automatic, manual, extra, is_waiting = self.grades[student][key]
            points = self.points[key]
            review: tuple[Review, ...] = ()
            if manual is not None or extra or key in comments:
                flag = self.flags.get(row) if is_waiting else None
                stored = Basis(result.answers.get(key), self.stored_points[key], automatic)
                review = reviews(flag or stored, Basis(answers.get(key), points, automatic), manual)
                is_waiting = bool(review) or (is_waiting and not flag)
            is_waiting |= manual is None and (automatic is None or bool(mark.doubt))
            is_as_stored = (mark.points, mark.automatic) == (points, automatic)
            if not is_as_stored or is_waiting or (manual, extra) != (None, None):
                given_now = {"automatic": automatic, "manual": manual, "extra": extra}
                mark = replace(
                    mark, points=points, needs_marking=is_waiting, review=review, **given_now
                )
            marks.append(mark)
        return marks

    def _state(self, result: Result | None, marks: list[Mark]) -> tuple[State, str]:
        if result is None:
            return State.NOT_GRADED, "new or changed since it was last graded"
        is_single = len(self.assignment.masters) == 1
        waiting = [m.grade_id if is_single else m.key for m in marks if m.needs_marking]
        if result.fault and (waiting or not marks):
            return result.fault, result.cause
        if waiting:
            return State.NEEDS_MARKING, f"to be marked by hand: {', '.join(waiting)}"
        return State.MARKED, ""

    def _current_result(self, student: str, work: str) -> Result | None:
        result = self.results.get(student)
        is_current = result and self.assignment.is_current(result.fingerprint, work)
        return result if is_current and self.points.keys() <= self.grades[student].keys() else None

    def read(self, student: str) -> Submission:
        name, weighting = self.assignment.name, self.adjustments.weighting
        folder = self.assignment.course.submitted(name, student)
        members, attempt = self.roster.members(name, student), self.roster.work[name].get(student)
        has_result = student in self.present and self.results.get(student)
        work = self.assignment.work_digest(folder) if has_result else ""
        result = self._current_result(student, work)
        comments = {key: text for key, (text,) in self.remarks[student].items() if text and result}

        excuse = self.adjustments.excuse(student)
        skipped = excuse.questions
        marks = self._marks(student, result, work, comments) if result else []
        marks = [weighting.weighed(mark, skipped) for mark in marks]
        scores: dict[str, float] = defaultdict(float)
        for mark in marks:
            scores[mark.notebook] += weighting.counted(mark, skipped)

        state, cause = self._state(result, marks)
        if student not in self.present:
            state, cause = State.MISSING, "nothing is handed in"
        try:
            time = read_receipt(folder)
        except (ValueError, OverflowError, OSError):
            time, state, cause = (
                None,
                State.ERROR,
                "its timestamp.txt does not hold a date and time",
            )
        late = self.policy.lateness(student, time, scores)
        if state is State.MARKED and time is None and self.policy.wants_time(attempt, late.due):
            state, cause = State.NEEDS_TIME, NO_TIME
        if excuse.is_whole:
            state, cause, marks = State.EXCUSED, excuse.reasons, []
        return Submission(
            student=student,
            name=self.names.get(student) or self.roster.owner(name, student).name,
            members=members,
            excused=excuse.members,
            state=state,
            cause=cause,
            result=result,
            marks={mark.key: mark for mark in marks},
            comments=comments,
            points_so_far=sum(scores.values()),
            out_of=weighting.out_of,
            adjustments=weighting.notes(marks, skipped),
            timestamp=time,
            lateness=late,
            attempt=attempt,
            grounds=self.grounds[student],
        )


def read_submissions(
    db: sql.Connection,
    assignment: Assignment,
    roster: Roster | None = None,
    only: Collection[str] | None = None,
) -> list[Submission]:
    """One for each student who has handed in, is excused, or has marks from work that is gone."""
    reader = _Reader(db, assignment, roster or read_roster(assignment.course))
    return [
        reader.read(student) for student in reader.everyone() if only is None or student in only
    ]
