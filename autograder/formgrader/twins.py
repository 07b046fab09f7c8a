"""Find the answers that are identical to one, so that they are marked once."""

from collections import defaultdict

import sqlalchemy as sql

from autograder.authoring.master import Master, Role
from autograder.files import digest
from autograder.formgrader.answers import Answer, read_answers, read_students
from autograder.formgrader.questions import Question
from autograder.gradebook.database import GRADE
from autograder.reports.excerpts import ShownCell, excerpt, read_notebook

Stamp = tuple[int, int, int]  # tells one version of a file from another


def _likenesses(cells: list[ShownCell], master: Master) -> dict[str, str]:
    def likeness(shown: list[ShownCell]) -> str:
        if all(cell.is_given for cell in shown):  # whatever is to be marked lies elsewhere
            return ""
        return digest([(c.is_code, c.source.rstrip(), c.outputs, c.pictures) for c in shown])

    # A test or a task may depend on any cell of the notebook.
    whole = likeness([cell for cell in cells if not cell.is_given])
    return {
        slot.grade_id: likeness(excerpt(cells, master, slot.grade_id))
        if slot.role is Role.ANSWER
        else whole
        for slot in master.slots
        if slot.grade_id and slot.points is not None
    }


class _Shelf:
    """The likenesses in the class's copies of one notebook, each as it was when last read."""

    def __init__(self) -> None:
        self.looks: dict[str, tuple[Stamp, dict[str, str]]] = {}  # by student
        self.alike: dict[tuple[str, str], set[str]] = defaultdict(set)  # by grade id and likeness
        self.answers: dict[str, dict[str, str]] = defaultdict(dict)  # by cell, then by student


class Twins:
    """Remembers a digest of each answer, since reading a whole class for each would be slow."""

    def __init__(self) -> None:
        self._shelves: dict[tuple[str, str], _Shelf] = defaultdict(_Shelf)

    def _shelf(self, question: Question) -> _Shelf:
        return self._shelves[question.assignment.name, question.master.name]

    def likeness(self, question: Question, student: str) -> str:
        """Equal for answers with the same text, pictures and output. Empty if there is none."""
        assignment, master, shelf = question.assignment, question.master, self._shelf(question)
        folder = assignment.course.autograded(assignment.name, student)
        try:
            file = (folder / f"{master.name}.ipynb").stat()
            stamp = (file.st_ino, file.st_mtime_ns, file.st_size)
            if student not in shelf.looks or shelf.looks[student][0] != stamp:
                shelf.looks[student] = stamp, _likenesses(read_notebook(folder, master), master)
                for look in shelf.looks[student][1].items():
                    shelf.alike[look].add(student)
        except (FileNotFoundError, ValueError):
            shelf.looks.pop(student, None)
            return ""
        return shelf.looks[student][1].get(question.grade_id, "")

    def _class(self, db: sql.Connection, question: Question) -> dict[str, str]:
        """Each student's answer, after reading any notebook that is new."""
        shelf = self._shelf(question)
        size = db.scalar(sql.select(sql.func.count()).where(GRADE.c.cell_id == question.cell))
        if size != len(shelf.answers[question.cell]):
            rows = read_students(db, question).items()
            shelf.answers[question.cell] = {student: answer for answer, student in rows}
        for student in shelf.answers[question.cell].keys() - shelf.looks.keys():
            self.likeness(question, student)
        return shelf.answers[question.cell]

    def of(self, db: sql.Connection, answer: Answer) -> list[Answer]:
        """The other answers that are identical to this one, marked or not."""
        question = answer.question
        if not (likeness := self.likeness(question, answer.student)):
            return []
        answers = self._class(db, question)
        others = self._shelf(question).alike[question.grade_id, likeness] - {answer.student}
        # Any of them may have been graded again since it was read.
        same = [
            answers[s] for s in others if s in answers and self.likeness(question, s) == likeness
        ]
        twins = read_answers(db, question, GRADE.c.id.in_(same)) if same else []
        return [twin for twin in twins if twin.automatic == answer.automatic]


def marked_alike(answer: Answer, twins: list[Answer]) -> list[Answer]:
    """Those that a save on `answer` may cover: nobody has marked them differently."""
    return [twin for twin in twins if twin.mark.decision == answer.mark.decision]
