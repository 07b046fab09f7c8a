"""Give, or take away, the mark on an answer and on those identical to it."""

from dataclasses import replace

import sqlalchemy as sql

from autograder.formgrader.answers import Answer, is_settled
from autograder.formgrader.entries import Entry
from autograder.formgrader.history import Action, Kind
from autograder.formgrader.office import Office
from autograder.formgrader.refusals import RefusedError, StaleError
from autograder.formgrader.rubrics import keep_rubric
from autograder.formgrader.team import Marker, now
from autograder.formgrader.twins import marked_alike
from autograder.formgrader.work import read_work, remember
from autograder.gradebook.hand_marks import HandMark


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def in_words(mark: HandMark, out_of: float) -> str:
    given = "no hand mark" if mark.points is None else f"{mark.points:g} / {out_of:g}"
    extra = f" and {mark.extra:g} extra" if mark.extra else ""
    return given + extra + (", with a comment" if mark.comment else "")


def unmarked(db: sql.Connection, answer: Answer, mark: HandMark) -> HandMark:
    """Without a person's points, an answer goes back in the queue unless the grader's will do."""
    if mark.points is None and not is_settled(db, answer):
        return replace(mark, needs_marking=True)
    return mark


def marking(
    db: sql.Connection,
    office: Office,
    marker: Marker,
    answer: Answer,
    version: str,
    entry: Entry | None,
    *,
    with_twins: bool,
) -> Action:
    """With no `entry`, the hand mark, the extra credit and the comment are all taken away."""
    question, work = answer.question, read_work(db, answer)
    if work.is_absent and entry:
        raise RefusedError("This work is being graded again. Save once more in a moment.")
    if work.version != version:
        raise StaleError("This answer or its mark changed while you had it open.")
    mark = HandMark()
    if entry:
        mark = entry.as_mark(answer, keep_rubric(db, question), is_settled=is_settled(db, answer))
        mark = replace(mark, marker=marker.name, time=now(), work=remember(db, work))
    twins = marked_alike(answer, office.twins.of(db, answer)) if with_twins else []
    summary = in_words(mark, question.points)
    summary += f", also for {count(len(twins), 'identical answer')}" if twins else ""
    changes = [(each, unmarked(db, each, mark)) for each in (answer, *twins)]
    return Action(Kind.MARK, question, summary, changes)
