"""The cells that carry points: as the gradebook has them, with what the master says about them."""

from dataclasses import dataclass
from functools import cached_property

import sqlalchemy as sql

from autograder.assignment.assignment import Assignment
from autograder.assignment.rubrics import Rubric, read_notes, read_rubric
from autograder.authoring.markdown_master import HEADING
from autograder.authoring.master import Master, Role, Slot
from autograder.authoring.sources import SOLUTION_MARKER
from autograder.formgrader.refusals import NotFoundError
from autograder.gradebook.database import ASSIGNMENT, CELL, NOTEBOOK, TABLES
from autograder.reports.excerpts import comment_key, tested_answers
from autograder.results import cell_key


@dataclass(frozen=True)
class Question:
    assignment: Assignment
    master: Master
    grade_id: str
    points: float
    cell: str  # the gradebook's id for it
    comment_cell: str  # and for the cell that holds comments on it

    @property
    def key(self) -> str:
        return cell_key(self.master.name, self.grade_id)

    @cached_property
    def slot(self) -> Slot | None:
        """None if the question has been taken out of the master since it was graded."""
        return next((slot for slot in self.master.slots if slot.grade_id == self.grade_id), None)

    @property
    def is_test(self) -> bool:
        return self.slot is not None and self.slot.role is Role.TEST

    @property
    def title(self) -> str:
        if self.assignment.source and self.slot and self.slot.heading:
            return self.slot.heading
        return self.grade_id if len(self.assignment.masters) == 1 else self.key

    @property
    def most_extra(self) -> float:
        """A bonus question has no points of its own to go by."""
        return self.points or self.assignment.points

    @property
    def listed(self) -> Rubric:
        return read_rubric(self.slot) if self.slot else Rubric()

    @property
    def notes(self) -> str:
        """The model answer or the mark scheme, as Markdown."""
        if not self.is_test:
            return read_notes(self.slot) if self.slot else ""
        solved = "\n".join(slot.solved for slot in tested_answers(self.master, self.grade_id))
        return solved and f"````python\n{SOLUTION_MARKER.sub('', solved)}\n````"

    @property
    def whole_test(self) -> str:
        """The test as it was run, if the student's copy leaves some of it out."""
        if self.slot is None or not self.is_test or self.assignment.exercises:
            return ""
        return "" if self.slot.solved.strip() == self.slot.released.strip() else self.slot.solved

    @property
    def prompt(self) -> str:
        """What was asked: the text above the answer, back to its heading or the last question."""
        if self.slot is None or self.slot.role is Role.TASK:
            return self.slot.released if self.slot else ""
        first = [*tested_answers(self.master, self.grade_id), self.slot][0]
        place = next(n for n, slot in enumerate(self.master.slots) if slot is first)
        parts: list[str] = []
        for slot in reversed(self.master.slots[:place]):
            if slot.role not in (Role.LOCKED, Role.PLAIN):
                break
            if slot.cell_type == "markdown":
                headings = list(HEADING.finditer(slot.released))
                parts.insert(0, slot.released[headings[-1].end() if headings else 0 :])
                if headings:
                    break
        return "\n\n".join(parts)


def read_questions(db: sql.Connection, assignment: Assignment) -> list[Question]:
    """In the master's order."""
    graded, task = TABLES["grade_cells"], TABLES["task_cells"]
    points = sql.func.coalesce(graded.c.max_score, task.c.max_score)
    cells = CELL.join(NOTEBOOK).join(ASSIGNMENT)
    cells = cells.outerjoin(graded, graded.c.id == CELL.c.id).outerjoin(
        task, task.c.id == CELL.c.id
    )
    query = sql.select(NOTEBOOK.c.name, CELL.c.name, CELL.c.id, points).select_from(cells)
    rows = db.execute(query.where(ASSIGNMENT.c.name == assignment.name)).all()
    answers = {cell_key(book, name): cell for book, name, cell, most in rows if most is None}
    masters, questions = {master.name: master for master in assignment.masters}, []
    for book, name, cell, most in rows:
        if most is not None:
            master = masters.get(book) or Master(book, [], {})
            commented = answers.get(comment_key(master, name), cell)
            questions.append(Question(assignment, master, name, most, cell, commented))
    order = {key: place for place, key in enumerate(assignment.graded_slots)}
    return sorted(questions, key=lambda question: order.get(question.key, len(order)))


def find_question(db: sql.Connection, assignment: Assignment, key: str) -> Question:
    for question in read_questions(db, assignment):
        if question.key == key:
            return question
    raise NotFoundError(f"{assignment.name} has no question {key!r}.")
