"""What the student wrote: for one question, as it was when marked, and what changed since."""

import difflib
import mimetypes
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sql

from autograder.errors import UnreadableError
from autograder.files import digest
from autograder.formgrader.answers import Answer, read_result
from autograder.gradebook.attempts import earlier_attempts
from autograder.gradebook.hand_marks import MARKING
from autograder.intake.choosing import NOTEBOOK, choose, list_files
from autograder.intake.reading import read_cells
from autograder.limits import CELL_IMAGE_BYTES
from autograder.reports.excerpts import PICTURE_TYPES, ShownCell, data_url, excerpt, read_notebook
from autograder.reports.markup import LONGEST_TEXT
from autograder.results import Mark, Result

MOST_FILES, MOST_WORDS = 20, 1500  # shown in the page; compared word by word
ENCODED = re.compile(r"[A-Za-z0-9+/=]{500,}")
# A word takes its space with it, so that the longest run of words in common is matched first.
WORD = re.compile(r" ?\S+|\s+")
MARKED_WORK = sql.Table(
    "probbook_marked_work",
    MARKING,
    sql.Column("digest", sql.String(64), primary_key=True),
    sql.Column("text", sql.Text, nullable=False),
)


@dataclass(frozen=True)
class Work:
    """One answer as it is shown. Work that could not be run is shown as its `files`."""

    answer: Answer
    result: Result | None
    notebook: Sequence[ShownCell] = ()
    cells: Sequence[ShownCell] = ()
    files: Sequence[tuple[str, Sequence[ShownCell]]] = ()
    is_absent: bool = False  # its notebook is being written, or has been removed

    @property
    def automatic(self) -> Mark | None:
        marks = self.result.marks if self.result else ()
        return next((mark for mark in marks if mark.key == self.answer.question.key), None)

    @property
    def text(self) -> str:
        cells = [*self.cells, *(cell for _, cells in self.files for cell in cells)]
        return "\n\n".join(cell.source for cell in cells)

    @property
    def version(self) -> str:
        """Changes with anything that a marker should see before their mark replaces this one."""
        answer, question = self.answer, self.answer.question
        recorded = self.result and self.result.answers.get(question.key)
        mark = answer.mark.decision, answer.mark.marker, answer.mark.time
        return digest(mark, answer.automatic, question.points, recorded, self.text)


def submitted_files(answer: Answer) -> dict[str, Path]:
    assignment = answer.question.assignment
    with suppress(OSError, UnreadableError):
        return list_files(assignment.course.submitted(assignment.name, answer.student))
    return {}


def _file(path: Path) -> list[ShownCell]:
    """As much of a file as a page can show. Anything can still be downloaded."""
    kind = mimetypes.guess_type(path.name)[0] or ""
    if kind in PICTURE_TYPES and path.stat().st_size <= CELL_IMAGE_BYTES:
        return [ShownCell(False, "", (("picture", data_url(kind, path.read_bytes())),))]
    if NOTEBOOK.search(path.name):
        with suppress(UnreadableError):
            return [ShownCell(cell.cell_type == "code", cell.source) for cell in read_cells(path)]
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = ENCODED.sub("…", file.read(CELL_IMAGE_BYTES))
    if "\0" in text or text.startswith("%PDF"):
        return []
    cut = (("error", "The rest is in the download."),) if len(text) > LONGEST_TEXT else ()
    return [ShownCell(True, text[:LONGEST_TEXT], cut)]


def read_work(db: sql.Connection, answer: Answer) -> Work:
    # The record is read first. `grade` writes it last, and flags a mark saved in between.
    result, question = read_result(db, answer), answer.question
    if result and result.fault:
        paths = submitted_files(answer).items()
        files = [(n, _file(p) if place < MOST_FILES else []) for place, (n, p) in enumerate(paths)]
        return Work(answer, result, files=files)
    folder = question.assignment.course.autograded(question.assignment.name, answer.student)
    try:
        notebook = read_notebook(folder, question.master)
    except (FileNotFoundError, ValueError):
        return Work(answer, result, is_absent=True)
    return Work(answer, result, notebook, excerpt(notebook, question.master, question.grade_id))


def remember(db: sql.Connection, work: Work) -> str:
    """Keep the text that is being marked, and return its digest."""
    key = digest(work.text)
    if recall(db, key) is None:
        db.execute(MARKED_WORK.insert(), {"digest": key, "text": work.text})
    return key


def recall(db: sql.Connection, key: str) -> str | None:
    return db.scalar(sql.select(MARKED_WORK.c.text).filter_by(digest=key))


def text_of_last_attempt(answer: Answer) -> str | None:
    """The answer in the work that this submission replaced, if `collect` kept that."""
    question, assignment = answer.question, answer.question.assignment
    others = [master for master in assignment.masters if master is not question.master]
    for folder in earlier_attempts(assignment.course, assignment.name, answer.student)[-1:]:
        with suppress(UnreadableError):
            if choice := choose(list_files(folder), question.master, others):
                cells = [
                    ShownCell(
                        placed.cell.cell_type == "code",
                        placed.cell.source,
                        grade_id=(placed.slot and placed.slot.grade_id) or "",
                        is_given=placed.is_untouched,
                    )
                    for placed in choice.layout.cells
                ]
                shown = excerpt(cells, question.master, question.grade_id)
                return Work(answer, None, cells=shown).text
    return None


def differences(old: str, new: str) -> list[tuple[str, str]]:
    """Runs of text, each "same", "del" or "ins"."""
    before, after = WORD.findall(old), WORD.findall(new)
    is_long = len(before) + len(after) > MOST_WORDS
    if is_long:
        before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    runs = []
    a_keys, b_keys = (
        [part if is_long or part.isspace() else part.lstrip() for part in parts]
        for parts in (before, after)
    )
    matcher = difflib.SequenceMatcher(None, a_keys, b_keys, autojunk=is_long)
    for change, a, b, c, d in matcher.get_opcodes():
        gone, come = "".join(before[a:b]), "".join(after[c:d])
        if change == "replace" and gone[0] == come[0] == " ":
            runs.append(("same", " "))
            gone, come = gone[1:], come[1:]
        runs += [("same", come)] if change == "equal" else [("del", gone), ("ins", come)]
    return [(kind, text) for kind, text in runs if text]
