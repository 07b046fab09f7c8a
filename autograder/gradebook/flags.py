"""Tell when a mark given by hand needs another look, and when it no longer does.

A mark is given for an answer, out of some points, and perhaps in place of an automatic one. When
one of these changes, the mark is flagged and the three are stored. The flag goes when a person
saves the mark again, or when all three are back as they were.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import sqlalchemy as sql

from autograder.gradebook.database import FLAG, GRADE, RESULT, SUBMITTED
from autograder.results import Result, Review

Row = sql.Row[*tuple[Any, ...]]


class Basis(NamedTuple):
    answer: str | None  # a digest; None if it is not known
    points: float
    automatic: float | None


def reviews(then: Basis, now: Basis, manual: float | None) -> tuple[Review, ...]:
    """Without a `manual` mark there is only a comment or extra credit, which rest on the answer."""
    is_marked = manual is not None
    changes = {
        Review.ANSWER: None not in (then.answer, now.answer) and then.answer != now.answer,
        Review.POINTS: is_marked and then.points != now.points,
        Review.OVERTAKEN: is_marked
        and None not in (then.automatic, now.automatic)
        and now.automatic not in (then.automatic, manual),
    }
    found = tuple(review for review, has_changed in changes.items() if has_changed)
    # A new answer explains a new automatic mark.
    return tuple(r for r in found if r is not Review.OVERTAKEN or Review.ANSWER not in found)


def read_flags(db: sql.Connection, grades: Collection[str] | None = None) -> dict[str, Basis]:
    """By the id of the grade's row. One counts only while that row needs marking."""
    query = FLAG.select() if grades is None else FLAG.select().where(FLAG.c.grade_id.in_(grades))
    return {grade: Basis(*basis) for grade, *basis in db.execute(query)}


def with_results() -> sql.Select[*tuple[Any, ...]]:
    """Selects rows of the grade table, each with the stored result of its submission."""
    query = sql.select(GRADE, RESULT.c.result).join(
        SUBMITTED, SUBMITTED.c.id == GRADE.c.notebook_id
    )
    return query.outerjoin(RESULT, RESULT.c.submission_id == SUBMITTED.c.assignment_id)


def basis_of(row: Row, key: str, points: float) -> Basis:
    """For a row from `with_results`."""
    answer = Result.from_json(row.result).answers.get(key) if row.result else None
    return Basis(answer, points, row.auto_score)


def why_flagged(db: sql.Connection, grade: str, key: str, points: float) -> tuple[Review, ...]:
    """For one grade, by the id of its row, on a question that is now out of `points`."""
    row = db.execute(with_results().where(GRADE.c.id == grade)).one()
    flag = read_flags(db, [grade]).get(grade) if row.needs_manual_grade else None
    return reviews(flag, basis_of(row, key, points), row.manual_score) if flag else ()


def reconsider(db: sql.Connection, row: Row, flag: Basis | None, before: Basis, now: Basis) -> bool:
    """Store or drop the flag on a grade that a person has worked on. Say whether it is flagged."""
    then = flag if flag and row.needs_manual_grade else before
    is_flagged = bool(reviews(then, now, row.manual_score))
    # Flagged by something else, such as format 1, with no note of what for.
    is_waiting = row.needs_manual_grade and not flag and row.manual_score is not None
    if flag:
        db.execute(FLAG.delete().filter_by(grade_id=row.id))
    if is_flagged and not is_waiting:
        db.execute(FLAG.insert(), {"grade_id": row.id, **then._asdict()})
    return is_flagged or is_waiting
