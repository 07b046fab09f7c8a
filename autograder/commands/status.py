"""`probbook status`: where each assignment stands and what comes next, or one student's term."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator

import sqlalchemy as sql

from autograder.commands.outputs import is_exported
from autograder.commands.reviewing import lateness_lines
from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.adjustments import read_adjustments
from autograder.gradebook.attempts import SET_ASIDE, earlier_attempts
from autograder.gradebook.database import read_results, snapshot
from autograder.gradebook.late.policy import LatePolicy
from autograder.gradebook.roster import Roster, read_roster
from autograder.gradebook.safekeeping import reading
from autograder.gradebook.students import Student
from autograder.gradebook.submissions import Submission, read_submissions
from autograder.preparation.loading import load
from autograder.results import Mark, State
from autograder.terminal import columns, print_lines, section

# In the order in which to do them.
NEXT_STEPS = {
    State.NOT_GRADED: "probbook grade {name}",
    State.ERROR: "probbook grade {name}, once the cause is mended (probbook status {name})",
    State.NEEDS_MARKING: "probbook formgrader",
    State.UNREADABLE: "ask for a readable copy, or mark it by hand: probbook formgrader",
    State.NEEDS_TIME: "probbook collect {name} DOWNLOAD --times FILE",
}


def _remarks(mark: Mark) -> Iterator[str]:
    if mark.manual is not None:
        yield "by hand"
    if mark.weight != 1:
        yield f"counts {round(mark.weight, 2):g} times" if mark.weight else "not counted"
    yield from mark.review


class _Term:
    def __init__(self, course: Course, db: sql.Connection, roster: Roster) -> None:
        self.course, self.db, self.roster = course, db, roster

    def submissions(self, name: str, only: list[str] | None = None) -> list[Submission]:
        """An assignment with nothing on record is not loaded, which would run its solution."""
        if not (
            self.roster.work[name] or read_adjustments(self.db, name) or read_results(self.db, name)
        ):
            return []
        return read_submissions(self.db, load(self.course, name), self.roster, only)

    def absent(self, name: str, everyone: list[Submission]) -> list[Student]:
        served = {member.id for submission in everyone for member in submission.members}
        return [student for student in self.roster.listed if student.id not in served]

    def _next_step(self, name: str, everyone: list[Submission]) -> str:
        states = {submission.state for submission in everyone}
        if step := next((step for state, step in NEXT_STEPS.items() if state in states), None):
            return step.format(name=name)
        if State.MARKED not in states:
            is_released = self.course.release(name).exists()
            return (
                f"probbook collect {name} DOWNLOAD" if is_released else f"probbook release {name}"
            )
        if is_exported(self.course, name, everyone):
            return "nothing; these marks have been exported"
        return f"probbook export {name} --into SHEET --feedback ZIP"

    def summary(self, name: str, everyone: list[Submission]) -> Iterator[str]:
        counts = Counter(submission.state for submission in everyone)
        parts = [f"{state}: {counts[state]}" for state in State if counts[state]]
        if everyone and (absent := self.absent(name, everyone)):
            parts.append(f"not handed in: {len(absent)}")
        if late := sum(bool(submission.late_note) for submission in everyone):
            parts.append(f"late: {late}")
        yield name
        yield f"  {'; '.join(parts) or 'nothing handed in'}"
        yield f"  Next: {self._next_step(name, everyone)}"

    def exceptions(
        self, name: str, everyone: list[Submission], ids: set[str] | None
    ) -> Iterator[str]:
        """With their reasons. `ids` limits them to those that bear on these students."""
        for each in read_adjustments(self.db, name):
            who = (
                {student.id for student in self.roster.matches(each.student)}
                if each.student
                else ids
            )
            if ids is None or ids & (who or set()):
                yield each.in_words
        for id_, extensions in LatePolicy(
            self.course, name, self.db, self.roster
        ).extensions.items():
            if ids is None or id_ in ids:
                yield from (f"{id_}: {extension.in_words}" for extension in extensions)
        for submission in everyone:
            for reason in submission.attempt.reasons if submission.attempt else ():
                yield f"{submission.student}: collected outside the LMS: {reason}"
        if groups := self.roster.groups.get(name):
            yield f"{len(groups.members)} groups: {groups.reason}"

    def of_assignment(self, name: str) -> Iterator[str]:
        everyone = self.submissions(name)
        yield from self.summary(name, everyone)
        waiting = [f"{s.student} ({s.state}): {s.cause}" for s in everyone if s.is_outstanding]
        yield from section("No mark yet", waiting)
        reviews = [f"{s.student}: {', '.join(s.review_notes)}" for s in everyone if s.to_review]
        yield from section("Manual marks to look at again", reviews)
        if everyone:
            yield from section("Not handed in", [s.label for s in self.absent(name, everyone)])
        unmatched = LatePolicy(self.course, name, self.db, self.roster).unmatched
        yield from lateness_lines(everyone, [extension.student for extension in unmatched])
        yield from section("Exceptions", list(self.exceptions(name, everyone, None)))

    def _work(self, name: str, submission: Submission, student: Student) -> Iterator[str]:
        if student.id in submission.excused:
            yield "excused"
        elif submission.total is not None:
            yield f"{round(submission.total, 2):g} / {submission.out_of:g}"
        else:
            yield f"{submission.state}: {submission.cause}"
        if len(submission.members) > 1:
            yield f"in a group: {', '.join(member.id for member in submission.members)}"
        if submission.timestamp:
            yield f"handed in {submission.timestamp:%Y-%m-%d %H:%M} UTC"
        yield from filter(None, [submission.late_note])
        rows = [
            [
                mark.grade_id if len({m.notebook for m in submission.marks.values()}) == 1 else key,
                f"{'?' if mark.score is None else format(mark.score, 'g')} / {mark.points:g}",
                "; ".join(_remarks(mark)),
            ]
            for key, mark in submission.marks.items()
        ]
        yield from (f"  {line}" for line in columns(rows))
        shelf = self.course.attempts / name / submission.student
        if earlier := earlier_attempts(self.course, name, submission.student):
            yield f"earlier attempts: {len(earlier)}, in {shelf}"
        if (shelf / SET_ASIDE).exists():
            yield f"work that was not taken is in {shelf / SET_ASIDE}"

    def of_student(self, student: Student) -> Iterator[str]:
        yield ", ".join(filter(None, [student.label, student.canvas, *student.logins]))
        for name in self.roster.work:
            theirs = self.submissions(name, self.roster.folders(name, student) or [student.id])
            lines = [
                line for submission in theirs for line in self._work(name, submission, student)
            ]
            ids = {student.id, *(m.id for submission in theirs for m in submission.members)}
            yield from section(
                name, [*(lines or ["nothing handed in"]), *self.exceptions(name, theirs, ids)]
            )


def run(course: Course, arguments: Namespace) -> int:
    names, subject, status = course.named([]), arguments.subject, 0
    with reading(course), snapshot(course) as db:
        term = _Term(course, db, read_roster(course))
        if subject in names and not arguments.student:
            lines = list(term.of_assignment(subject))
        elif who := arguments.student or subject:
            if not (arguments.student or term.roster.matches(who) or term.roster.candidates(who)):
                raise CourseError(f"{who!r} is no student, and none of: {', '.join(names)}.")
            lines = list(term.of_student(term.roster.find(who)))
        else:
            lines = []
            for name in names:
                try:
                    lines += term.summary(name, term.submissions(name))
                except CourseError as error:  # one broken master must not hide the rest
                    lines, status = [*lines, name, f"  {error}"], 1
    print_lines(lines)
    return status
