"""One student's row in the gradebook for one question, read and written."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sql
from nbgrader.api import new_uuid

from autograder.formgrader.questions import Question
from autograder.gradebook.database import (
    COMMENT,
    GRADE,
    RESULT,
    SUBMISSION,
    SUBMITTED,
    update_rows,
)
from autograder.gradebook.hand_marks import HAND_MARK, HandMark
from autograder.results import Result

GRADES = GRADE.join(SUBMITTED, SUBMITTED.c.id == GRADE.c.notebook_id).join(
    SUBMISSION, SUBMISSION.c.id == SUBMITTED.c.assignment_id
)


@dataclass(frozen=True)
class Answer:
    id: str  # of the grade's row: random, and so no clue to the student
    question: Question
    student: str
    submission: str
    notebook: str
    comment_row: str | None
    automatic: float | None
    mark: HandMark

    @property
    def score(self) -> float | None:
        given = self.automatic if self.mark.points is None else self.mark.points
        return None if given is None else given + (self.mark.extra or 0)

    @property
    def source(self) -> str:
        """Who gave the points."""
        if self.mark.needs_marking:
            return "waiting"
        return "automatic" if self.mark.points is None else self.mark.marker or "nbgrader's tools"


def read_answers(
    db: sql.Connection, question: Question, *conditions: sql.ColumnElement[bool]
) -> list[Answer]:
    on_comment = COMMENT.c.cell_id == question.comment_cell
    source = GRADES.outerjoin(COMMENT, on_comment & (COMMENT.c.notebook_id == GRADE.c.notebook_id))
    source = source.outerjoin(HAND_MARK, HAND_MARK.c.grade_id == GRADE.c.id)
    query = sql.select(
        GRADE,
        SUBMISSION.c.student_id,
        SUBMISSION.c.id.label("submission"),
        COMMENT.c.id.label("comment_row"),
        COMMENT.c.manual_comment,
        HAND_MARK.c.mark,
    )
    query = query.select_from(source).where(GRADE.c.cell_id == question.cell, *conditions)
    answers = []
    for row in db.execute(query.order_by(GRADE.c.id)):
        given = row.manual_score, row.extra_credit, row.manual_comment or "", row.needs_manual_grade
        rows = row.submission, row.notebook_id, row.comment_row
        mark = HandMark(*given).with_record(row.mark)
        answers.append(Answer(row.id, question, row.student_id, *rows, row.auto_score, mark))
    return answers


def read_students(
    db: sql.Connection,
    question: Question,
    *conditions: sql.ColumnElement[bool],
    most: int | None = None,
) -> dict[str, str]:
    """By answer, in order. This is far quicker than `read_answers`."""
    query = sql.select(GRADE.c.id, SUBMISSION.c.student_id).select_from(GRADES)
    query = query.where(GRADE.c.cell_id == question.cell, *conditions)
    return dict(db.execute(query.order_by(GRADE.c.id).limit(most)).all())


def read_result(db: sql.Connection, answer: Answer) -> Result | None:
    """None for work that only nbgrader has graded."""
    text = db.scalar(sql.select(RESULT.c.result).filter_by(submission_id=answer.submission))
    return Result.from_json(text) if text else None


def is_settled(db: sql.Connection, answer: Answer) -> bool:
    """Whether the automatic mark could stand without a person."""
    result = read_result(db, answer)
    doubts = [m.doubt for m in (result.marks if result else ()) if m.key == answer.question.key]
    return answer.automatic is not None and not any(doubts)


def write_marks(db: sql.Connection, changes: Sequence[tuple[Answer, HandMark]]) -> None:
    grades, comments, new_comments, ours = [], [], [], []
    for answer, mark in changes:
        question, comment = answer.question, {"manual_comment": mark.comment or None}
        given = {"manual_score": mark.points, "extra_credit": mark.extra}
        grades.append({"row": answer.id, "needs_manual_grade": mark.needs_marking} | given)
        if answer.comment_row:
            comments.append({"row": answer.comment_row} | comment)
        elif mark.comment:
            place = {"cell_id": question.comment_cell, "notebook_id": answer.notebook}
            new_comments.append({"id": new_uuid()} | place | comment)
        whose = {"assignment": question.assignment.name, "student": answer.student}
        ours.append(
            whose | {"grade_id": answer.id, "question": question.key, "mark": mark.to_json()}
        )
    update_rows(db, GRADE, grades)
    update_rows(db, COMMENT, comments)
    if new_comments:
        db.execute(COMMENT.insert(), new_comments)
    if ours:
        old = HAND_MARK.delete().where(HAND_MARK.c.grade_id == sql.bindparam("row"))
        db.execute(old, [{"row": answer.id} for answer, _ in changes])
        db.execute(HAND_MARK.insert(), ours)


def common_comments(db: sql.Connection, question: Question, most: int) -> list[str]:
    """The comments given on this question so far, the commonest first."""
    text = COMMENT.c.manual_comment
    query = sql.select(text).where(COMMENT.c.cell_id == question.comment_cell, text != "")
    return list(
        db.scalars(query.group_by(text).order_by(sql.func.count().desc(), text).limit(most))
    )
