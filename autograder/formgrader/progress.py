"""How much of a question is left for people to do."""

from dataclasses import dataclass

import sqlalchemy as sql

from autograder.formgrader.office import Office
from autograder.formgrader.questions import Question
from autograder.gradebook.database import GRADE


@dataclass(frozen=True)
class Progress:
    unmarked: int
    doubtful: int  # automatic marks that a person has to confirm
    changed: int  # hand marks that need another look
    done: int

    @property
    def left(self) -> int:
        return self.unmarked + self.doubtful + self.changed


def read_progress(db: sql.Connection, office: Office, question: Question) -> Progress:
    waiting = office.waiting(db, question)
    by_hand, automatic = GRADE.c.manual_score.is_not(None), GRADE.c.auto_score.is_not(None)
    kinds = (
        waiting & ~by_hand & ~automatic,
        waiting & ~by_hand & automatic,
        waiting & by_hand,
        ~waiting & by_hand,
    )
    counts = [sql.func.count(sql.case((kind, 1))) for kind in kinds]
    query = sql.select(*counts).where(GRADE.c.cell_id == question.cell)
    return Progress(*map(int, db.execute(query).one()))
