"""What the server's threads share: the gradebook, and the assignments as last loaded."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sql

from autograder.assignment.assignment import Assignment
from autograder.course import Course
from autograder.errors import CourseError
from autograder.formgrader.answers import GRADES, Answer, read_answers
from autograder.formgrader.questions import Question, read_questions
from autograder.formgrader.refusals import NotFoundError
from autograder.formgrader.twins import Twins
from autograder.gradebook.adjustments import Adjustment, Adjustments, read_adjustments
from autograder.gradebook.database import ASSIGNMENT, GRADE, SUBMISSION, SUBMITTED
from autograder.gradebook.roster import read_roster
from autograder.preparation.loading import load


class Office:
    def __init__(self, course: Course, engine: sql.Engine) -> None:
        self.course, self.twins = course, Twins()
        self._engine, self._turn = engine, threading.Lock()
        self._loaded: dict[str, tuple[list[int], Assignment]] = {}
        self._exempt: dict[str, tuple[list[Adjustment], list[str]]] = {}

    @contextmanager
    def transaction(self) -> Iterator[sql.Connection]:
        """Threads queue here. SQLite would have them poll, and some wait far longer than others."""
        with self._turn, self._engine.begin() as db:
            yield db

    def assignment(self, name: str) -> Assignment:
        """Loaded again when a master is saved. While one is broken, the last good one serves."""
        course, known = self.course, self._loaded.get(name)
        if known is None:
            course.require(name)
        markdown = course.markdown_master(name)
        masters = [markdown] if markdown else sorted(course.source(name).glob("*.ipynb"))
        stamp = [path.stat().st_mtime_ns for path in masters]
        if known is None or known[0] != stamp:
            try:
                self._loaded[name] = stamp, load(course, name)
            except CourseError:
                if known is None:
                    raise
                self._loaded[name] = stamp, known[1]
        return self._loaded[name][1]

    def waiting(self, db: sql.Connection, question: Question) -> sql.ColumnElement[bool]:
        """The condition that puts a question's rows in the queue. Void or excused work is not."""
        assignment = question.assignment
        made = read_adjustments(db, assignment.name)
        if (
            made != self._exempt.setdefault(question.cell, ([], []))[0]
        ):  # the roster is slow to read
            roster = read_roster(self.course)
            points = {key: slot.points or 0 for key, slot in assignment.graded_slots.items()}
            counts = Adjustments(db, assignment.name, points, roster).counts
            exempt = [who for who in roster.work[assignment.name] if not counts(who, question.key)]
            self._exempt[question.cell] = made, exempt
        if not (exempt := self._exempt[question.cell][1]):
            return GRADE.c.needs_manual_grade
        theirs = sql.select(SUBMITTED.c.id).join(SUBMISSION).correlate(None)
        theirs = theirs.where(SUBMISSION.c.student_id.in_(exempt))
        return GRADE.c.needs_manual_grade & GRADE.c.notebook_id.not_in(theirs)

    def answer(self, db: sql.Connection, answer: str) -> Answer:
        source = GRADES.join(ASSIGNMENT, ASSIGNMENT.c.id == SUBMISSION.c.assignment_id)
        query = sql.select(ASSIGNMENT.c.name, GRADE.c.cell_id).select_from(source)
        for name, cell in db.execute(query.where(GRADE.c.id == answer)).all():
            for question in read_questions(db, self.assignment(name)):
                if question.cell == cell:
                    return read_answers(db, question, GRADE.c.id == answer)[0]
        raise NotFoundError("That answer is no longer in the gradebook.")
