"""Take a change back. That is a change too, so it is recorded and can be taken back in turn."""

import json
from dataclasses import replace

import sqlalchemy as sql

from autograder.formgrader.answers import read_answers
from autograder.formgrader.history import ACTION, Action, Kind, Request, read_actions, read_changes
from autograder.formgrader.marks import unmarked
from autograder.formgrader.office import Office
from autograder.formgrader.questions import Question, find_question
from autograder.formgrader.refusals import NotFoundError, StaleError
from autograder.formgrader.rubrics import InUse, in_use, revising
from autograder.gradebook.database import GRADE


def _marks_restored(db: sql.Connection, question: Question, number: int, first: str) -> Action:
    """An answer that was changed again since then is left alone."""
    made, rubric, changes = read_changes(db, number), in_use(db, question).rubric, []
    for answer in read_answers(db, question, GRADE.c.id.in_(made)):
        before, after = made[answer.id]
        if (answer.mark.decision, answer.mark.time) != (after.decision, after.time):
            continue
        if before.ticks:  # an item may have been revalued in between
            before = replace(before, points=before.ticks.points(rubric, question.points))
        changes.append((answer, unmarked(db, answer, before)))
    if not changes:
        raise StaleError("That mark has been changed since, so this cannot be undone.")
    left = f", but for {len(made) - len(changes):,} changed since" * (len(changes) < len(made))
    changes.sort(key=lambda change: change[0].id != first)
    return Action(Kind.MARK, question, f"undid change {number}{left}", changes)


def _rubric_restored(db: sql.Connection, question: Question, number: int, stored: str) -> Action:
    before, after = map(InUse.from_stored, json.loads(stored))
    if in_use(db, question) != after:
        raise StaleError("The rubric has been changed since. Undo the later changes first.")
    action = revising(db, question, before)
    return replace(action, summary=f"undid change {number}, {action.summary}")


def undo(db: sql.Connection, office: Office, request: Request, number: int) -> int:
    if not (found := read_actions(db, ACTION.c.id == number)):
        raise NotFoundError(f"There is no change {number}.")
    done = found[0]
    if done.marker != request.marker.name:
        request.marker.require_owner()
    if done.undone_by:
        raise StaleError(f"Change {number} has been undone already.")
    question = find_question(db, office.assignment(done.assignment), done.question)
    if Kind(done.kind) is Kind.RUBRIC:
        action = _rubric_restored(db, question, number, done.rubrics)
    else:
        action = _marks_restored(db, question, number, done.answer)
    undoing = action.commit(db, request)
    db.execute(ACTION.update().filter_by(id=number), {"undone_by": undoing})
    return undoing
