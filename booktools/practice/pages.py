"""Work out each exercise's checks when its chapter is read, and hand them to the page."""

from dataclasses import dataclass
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.errors import ExtensionError

from booktools.practice.cell import check_cell
from booktools.practice.errors import ExerciseError
from booktools.practice.source import Exercise, read_exercises
from probbook import selfcheck


@dataclass(frozen=True)
class Prepared:
    exercise: Exercise
    cell: str


def prepare(app: Sphinx, doctree: nodes.document) -> None:
    page, prepared = app.env.docname, {}
    for exercise in read_exercises(Path(app.env.doc2path(page))):
        try:
            cell = check_cell(exercise.code) if exercise.code else ""
        except ExerciseError as error:
            raise ExtensionError(f"{page}, {exercise.label}: {error}") from None
        prepared[exercise.label] = Prepared(exercise, cell)
    app.env.metadata[page]["practice"] = prepared
    for file in Path(selfcheck.__file__).parent.glob("*.py") if prepared else ():
        app.env.note_dependency(str(file))


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", prepare)
