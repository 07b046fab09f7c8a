"""Hand out the answers that need a person, each to one page at a time.

Claims are kept in the gradebook, so they outlast a killed server. One covers all the answers that
are identical, and lapses unless its page renews it.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sqlalchemy as sql

from autograder.formgrader.answers import Answer, read_answers, read_result, read_students
from autograder.formgrader.office import Office
from autograder.formgrader.questions import Question
from autograder.formgrader.team import Marker
from autograder.formgrader.twins import marked_alike
from autograder.gradebook.database import GRADE, SUBMISSION
from autograder.gradebook.hand_marks import MARKING
from autograder.results import State

CLAIM_SECONDS, BATCH = 300, 50
LAST_ID = "z"  # ids are hexadecimal
CLAIM = sql.Table(
    "probbook_claim",
    MARKING,
    sql.Column("work", sql.String(128), primary_key=True),
    sql.Column("answer", sql.String(32), nullable=False),  # a regrade may change how the work looks
    sql.Column("page", sql.String(64), nullable=False),
    sql.Column("marker", sql.Text, nullable=False),
    sql.Column("expires", sql.Double, nullable=False),
)


@dataclass(frozen=True)
class Seat:
    """One marker's open page."""

    marker: Marker
    page: str


def _work(office: Office, question: Question, answer: str, student: str) -> str:
    return f"{question.cell}/{office.twins.likeness(question, student) or answer}"


def _held(db: sql.Connection, seat: Seat) -> dict[str, str]:
    """The work and the answers that other pages hold, with their markers."""
    others = CLAIM.select().where(CLAIM.c.page != seat.page, CLAIM.c.expires > time.time())
    return {key: row.marker for row in db.execute(others) for key in (row.work, row.answer)}


def release(db: sql.Connection, seat: Seat) -> None:
    db.execute(CLAIM.delete().filter_by(page=seat.page, marker=seat.marker.name))


def release_all(db: sql.Connection, marker: str) -> None:
    db.execute(CLAIM.delete().filter_by(marker=marker))


def claim(db: sql.Connection, office: Office, seat: Seat, answer: Answer) -> str:
    """Hold this answer in place of any other. If another marker has it, return their name."""
    release(db, seat)
    work = _work(office, answer.question, answer.id, answer.student)
    held = _held(db, seat)
    if (holder := held.get(work) or held.get(answer.id)) and holder != seat.marker.name:
        return holder
    is_same = (CLAIM.c.work == work) | (CLAIM.c.answer == answer.id)
    db.execute(CLAIM.delete().where(is_same | (CLAIM.c.expires < time.time())))
    row = {"work": work, "answer": answer.id, "page": seat.page, "marker": seat.marker.name}
    db.execute(CLAIM.insert(), row | {"expires": time.time() + CLAIM_SECONDS})
    return ""


def _can_be_marked(db: sql.Connection, answer: Answer, *, is_asked_for: bool) -> bool:
    assignment, result = answer.question.assignment, read_result(db, answer)
    if not assignment.course.submitted(assignment.name, answer.student).is_dir():
        return False
    if result and result.fault:  # after an error of ours, grading again comes first
        return is_asked_for or result.fault is State.UNREADABLE
    folder = assignment.course.autograded(assignment.name, answer.student)
    return (folder / f"{answer.question.master.name}.ipynb").is_file()


def _turns(questions: Sequence[Question], after: Answer | None) -> list[tuple[Question, str, str]]:
    """Each question with a range of ids: from just past `after`, round to `after` itself."""
    turns = [(question, "", LAST_ID) for question in questions]
    for place, question in enumerate(questions):
        if after and after.question.cell == question.cell:
            rest, start = (question, after.id, LAST_ID), (question, "", after.id)
            others = turns[place + 1 :] + turns[:place]
            # One question is finished before the next, unless the marker is skipping through it.
            return [rest, *others, start] if after.mark.needs_marking else [rest, start, *others]
    return turns


def _in_turn(
    db: sql.Connection,
    office: Office,
    questions: Sequence[Question],
    student: str,
    after: Answer | None,
) -> Iterator[tuple[Question, str, str]]:
    whose = [SUBMISSION.c.student_id == student] if student else []
    for question, low, high in _turns(questions, after):
        wanted = [office.waiting(db, question), GRADE.c.id <= high, *whose]
        while batch := read_students(db, question, GRADE.c.id > low, *wanted, most=BATCH):
            yield from ((question, answer, who) for answer, who in batch.items())
            low = max(batch)


def _repeats(db: sql.Connection, office: Office, answer: Answer) -> set[str]:
    """The waiting answers that one save would cover with this one, less the first of them."""
    ids = [each.id for each in (answer, *marked_alike(answer, office.twins.of(db, answer)))]
    waiting = office.waiting(db, answer.question)
    return set(sorted(read_students(db, answer.question, GRADE.c.id.in_(ids), waiting))[1:])


def next_answer(
    db: sql.Connection,
    office: Office,
    seat: Seat,
    questions: Sequence[Question],
    student: str = "",
    after: Answer | None = None,
) -> tuple[Answer | None, dict[str, str]]:
    """The next that nobody holds. Also, by marker, one that was passed over as theirs."""
    held, holders, skipped = _held(db, seat), {}, None
    left = after and _work(office, after.question, after.id, after.student)
    is_skipping, repeats = after and after.mark.needs_marking and not student, set[str]()
    for question, answer_id, who in _in_turn(db, office, questions, student, after):
        if answer_id in repeats:
            continue
        work = _work(office, question, answer_id, who)
        if holder := held.get(work) or held.get(answer_id):
            holders[holder] = answer_id
        elif work != left or skipped is None:
            (answer,) = read_answers(db, question, GRADE.c.id == answer_id)
            if not _can_be_marked(db, answer, is_asked_for=bool(student)):
                continue
            if work == left:
                skipped = answer
                continue
            if is_skipping:  # identical answers are skipped together, as they are marked
                repeats |= _repeats(db, office, answer)
            if answer_id not in repeats:
                return answer, holders
    return skipped, holders
