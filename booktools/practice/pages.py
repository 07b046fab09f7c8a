"""Work out each exercise's checks when its chapter is read, and hand them to the page."""

from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import ExtensionError

from booktools import bundles
from booktools.downloads import notebook_path
from booktools.practice.cell import check_cell
from booktools.practice.errors import ExerciseError
from booktools.practice.source import Exercise, read_exercises
from probbook import selfcheck

CHECKS_SLOT = '<div class="checks"></div>'
NOTEBOOK_ONLY = """\
<p class="checks">This needs {needs}, which the page cannot run. Check your answer in
<a href="{notebook}" download>this chapter's notebook</a>.</p>"""
LABELS = "bookExercises"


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


def _prepared(app: Sphinx, page: str) -> list[Prepared]:
    return list(app.env.metadata.get(page, {}).get("practice", {}).values())


def fill_page(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    for prepared in _prepared(app, page):
        if not (code := prepared.exercise.code):
            continue
        if code.needs:
            notebook = context["pathto"](notebook_path(page), 1)
            filled = NOTEBOOK_ONLY.format(needs=code.needs, notebook=notebook)
        else:
            data = f'data-starter="{escape(code.starter)}" data-cell="{escape(prepared.cell)}"'
            filled = f'<div class="checks" {data}></div>'
        context["body"] = context["body"].replace(CHECKS_SLOT, filled, 1)
    bundles.link_data(app, LABELS)
    bundles.link(app, "progress")
    if _prepared(app, page):
        bundles.link(app, "practice")


def write_labels(app: Sphinx, env: BuildEnvironment) -> None:
    """The contents count these, to show a reader's progress."""
    labels = {
        page: [nodes.make_id(p.exercise.label) for p in prepared if p.exercise.in_page]
        for page in sorted(env.found_docs)
        if (prepared := _prepared(app, page))
    }
    bundles.write_data(app, LABELS, labels)


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", prepare)
    app.connect("html-page-context", fill_page)
    app.connect("env-updated", write_labels)
