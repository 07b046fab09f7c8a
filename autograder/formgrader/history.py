"""Who changed what, and when. Every change to a mark or a rubric goes through `Action.commit`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import sqlalchemy as sql

from autograder.formgrader.answers import Answer, write_marks
from autograder.formgrader.questions import Question
from autograder.formgrader.team import Marker, now
from autograder.gradebook.hand_marks import MARKING, HandMark

ACTION = sql.Table(
    "probbook_action",
    MARKING,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("request", sql.String(64), nullable=False, unique=True),
    *(
        sql.Column(name, sql.Text, nullable=False)
        for name in ("kind", "marker", "time", "assignment", "question", "summary")
    ),
    sql.Column("answer", sql.String(32)),  # the one that the marker had open
    sql.Column("rubrics", sql.Text),  # as stored, before and after
    sql.Column("undone_by", sql.Integer),
)
CHANGE = sql.Table(
    "probbook_change",
    MARKING,
    sql.Column("action", sql.Integer, primary_key=True),
    sql.Column("grade_id", sql.String(32), primary_key=True, index=True),
    sql.Column("before", sql.Text, nullable=False),
    sql.Column("after", sql.Text, nullable=False),
)


class Kind(StrEnum):
    MARK = "mark"
    RUBRIC = "rubric"


@dataclass(frozen=True)
class Request:
    marker: Marker
    id: str  # chosen by the page, so that a request sent twice is carried out once


@dataclass(frozen=True)
class Action:
    kind: Kind
    question: Question
    summary: str
    changes: Sequence[tuple[Answer, HandMark]]
    rubrics: tuple[dict[str, str], dict[str, str]] | None = None

    def commit(self, db: sql.Connection, request: Request) -> int:
        write_marks(db, self.changes)
        row = {
            "request": request.id,
            "kind": self.kind.value,
            "marker": request.marker.name,
            "time": now(),
            "assignment": self.question.assignment.name,
            "question": self.question.key,
            "summary": self.summary,
            "answer": self.changes[0][0].id if self.kind is Kind.MARK else None,
            "rubrics": self.rubrics and json.dumps(self.rubrics),
        }
        number = db.execute(ACTION.insert().returning(ACTION.c.id), row).scalar_one()
        changes = [
            {"action": number, "grade_id": a.id, "before": a.mark.to_json(), "after": new.to_json()}
            for a, new in self.changes
        ]
        if changes:
            db.execute(CHANGE.insert(), changes)
        return number


def read_actions(
    db: sql.Connection, *conditions: sql.ColumnElement[bool], most: int = 1
) -> Sequence[sql.Row[*tuple[object, ...]]]:
    """The latest first."""
    query = ACTION.select().where(*conditions).order_by(ACTION.c.id.desc()).limit(most)
    return db.execute(query).all()


def read_changes(db: sql.Connection, action: int) -> dict[str, tuple[HandMark, HandMark]]:
    """Each mark before and after, by answer."""
    rows = db.execute(CHANGE.select().filter_by(action=action))
    return {r.grade_id: (HandMark.from_json(r.before), HandMark.from_json(r.after)) for r in rows}


def history_of(db: sql.Connection, answer: Answer) -> list[tuple[str, str, str, HandMark]]:
    """Who, when and what, with the mark that it left. The latest first."""
    query = sql.select(ACTION.c.marker, ACTION.c.time, ACTION.c.summary, CHANGE.c.after)
    query = query.join(CHANGE, CHANGE.c.action == ACTION.c.id).where(CHANGE.c.grade_id == answer.id)
    rows = db.execute(query.order_by(ACTION.c.id.desc()))
    return [(who, when, what, HandMark.from_json(after)) for who, when, what, after in rows]
