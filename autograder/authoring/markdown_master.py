"""Turn a master written in MyST Markdown into an nbgrader source notebook."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from autograder.authoring.exercise import Exercise
from autograder.authoring.numbering import renumbered
from autograder.authoring.selfcheck_cell import selfcheck_source
from autograder.authoring.sources import SOLUTION_MARKER
from autograder.errors import CourseError
from probbook.selfcheck.diagnosis import listed

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
HEADING = re.compile(r"^#{1,6} +(.+)$", re.MULTILINE)


def answer_id(exercise: str) -> str:
    """The exercise's own name is the grade id of its check, which carries the points."""
    return f"{exercise}-answer"


def nbgrader_cell(kind: str, source: str, grade_id: str, **roles: Any) -> NotebookNode:
    make = nbformat.v4.new_code_cell if kind == "code" else nbformat.v4.new_markdown_cell
    flags = dict.fromkeys(("grade", "solution", "locked", "task"), False)
    settings = flags | {"schema_version": 3, "grade_id": grade_id} | roles
    return make(source, id=grade_id, metadata={"nbgrader": settings})


def _time_in_words(minutes: float) -> str:
    return f"{minutes:g} minutes" if minutes < 90 else f"{round(minutes / 30) / 2:g} hours"


def _effort(minutes: float | None) -> str:
    return f" Allow about {_time_in_words(minutes)}." if minutes else ""


def _terms(exercise: Exercise) -> str:
    criteria = "; ".join(f"{c.name} ({c.points:g})" for c in exercise.criteria)
    level = f"{exercise.level.capitalize()}, " if exercise.level else ""
    terms = f"\n\n**{level}{_points(exercise.points)}:** {criteria}."
    if len(weights := exercise.weights) > 1 and any(c.split for c in exercise.criteria):
        total = sum(weights.values())
        shares = [f"`{name}` {weight / total:.0%}" for name, weight in weights.items()]
        terms += f" Each output earns its share separately: {listed(shares)}."
        if whole := [f"“{c.name}”" for c in exercise.criteria if not c.split]:
            terms += f" For {listed(whole)}, all must be right."
    terms += f" Time limit: {exercise.seconds:g} s of CPU.{_effort(exercise.minutes)}"
    if exercise.forbid:
        terms += f"\n\n**Not allowed:** {', '.join(f'`{name}`' for name in exercise.forbid)}."
    return terms


def _points(points: float) -> str:
    return f"{points:g} point{'s' * (points != 1)}"


def _check_markers(name: str, source: str) -> None:
    markers = [match[1] for match in SOLUTION_MARKER.finditer(source)]
    if "BEGIN" not in markers:
        raise CourseError(f"{name} has no '### BEGIN SOLUTION' line.")
    if markers != ["BEGIN", "END"] * (len(markers) // 2):
        raise CourseError(f"{name} needs one '### END SOLUTION' after each '### BEGIN SOLUTION'.")


def _exercise_cells(draft: NotebookNode, exercise: Exercise) -> list[NotebookNode]:
    name = exercise.name
    _check_markers(name, draft.source)
    return [
        nbgrader_cell("code", draft.source, answer_id(name), solution=True),
        nbgrader_cell(
            "code", selfcheck_source(name), name, grade=True, locked=True, points=exercise.points
        ),
    ]


def _written_cell(draft: NotebookNode) -> NotebookNode:
    """Prose, code or a plot, for a person to mark."""
    name, points = draft.metadata.written, draft.metadata.get("points")
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
        raise CourseError(f"the id {name!r} must be made of letters, digits, '-' and '_'.")
    if draft.cell_type == "code":
        _check_markers(name, draft.source)
    elif HEADING.search(draft.source):
        raise CourseError(f"{name} needs '+++' after its rubric.")
    if not all(
        type(n) in (int, float) and n >= 0 for n in (points, draft.metadata.get("minutes", 0))
    ):
        raise CourseError(f"{name} needs its points, and any minutes, as a number.")
    return nbgrader_cell(
        draft.cell_type, draft.source, name, grade=True, solution=True, points=points
    )


def _cells(drafts: list[NotebookNode], exercises: Mapping[str, Exercise]) -> list[NotebookNode]:
    cells: list[NotebookNode] = []
    section, count = "top", 0
    for draft in drafts:
        name, written = draft.metadata.get("exercise"), draft.metadata.get("written")
        if name or written:
            above = cells[-1] if cells else None
            if not above or above.cell_type != "markdown" or above.metadata.nbgrader.solution:
                raise CourseError(f"{name or written} needs its question just above it.")
            if any(cell.id == (name or written) for cell in cells):
                raise CourseError(f"two questions are called {name or written}.")
            section, count = f"after-{name or written}"[:56], 0
        if name:
            if name not in exercises:
                raise CourseError(f"no file in checks/ defines the exercise {name!r}.")
            cells[-1].source += _terms(exercises[name])
            cells += _exercise_cells(draft, exercises[name])
        elif written:
            answer = _written_cell(draft)
            cells[-1].source += f"\n\n**{_points(draft.metadata.points)}**, marked by hand."
            cells[-1].source += _effort(draft.metadata.get("minutes"))
            cells.append(answer)
        elif set(draft.metadata) - {"tags"} or "BEGIN SOLUTION" in draft.source:
            # A misspelt marker would otherwise send a solution or a rubric to the students.
            raise CourseError(
                "a cell has a solution or options but is marked neither 'exercise' nor "
                f"'written'. It begins {draft.source[:50]!r}."
            )
        else:
            # Named after the answer above it, so that adding an exercise renames few cells.
            count += 1
            cells.append(
                nbgrader_cell(draft.cell_type, draft.source, f"{section}-{count}", locked=True)
            )
            cells[-1].metadata.update(draft.metadata)
    if unused := exercises.keys() - {cell.id for cell in cells}:
        raise CourseError(
            f"no cell is marked ':exercise: {min(unused)}'. If that exercise was dropped, delete "
            f"{exercises[min(unused)].file} too."
        )
    return cells


def _state_totals(cells: list[NotebookNode], minutes: list[float | None]) -> None:
    """Put the points and the time under the title, if every exercise gives its time."""
    if minutes and all(minutes) and cells[0].cell_type == "markdown":
        points = sum(cell.metadata.nbgrader.get("points", 0) for cell in cells)
        totals = f"**{_points(points)}.**{_effort(sum(filter(None, minutes)))}"
        cells[0].source = HEADING.sub(rf"\g<0>\n\n{totals}", cells[0].source, count=1)


def read_master(path: Path, exercises: Mapping[str, Exercise]) -> NotebookNode:
    """Build the notebook, all but the cell that holds the self-checks' examples."""
    from jupytext.myst import MystMetadataParsingError, myst_to_notebook  # slow to import

    try:
        drafts = myst_to_notebook(renumbered(path.read_text(encoding="utf-8-sig"))).cells
        cells = _cells(drafts, exercises)
    except (MystMetadataParsingError, UnicodeError, CourseError) as error:
        raise CourseError(f"{path}: {error}") from error
    # A written question that gives no time is taken to be part of its exercise's.
    written = [d.metadata.minutes for d in drafts if d.metadata.get("minutes")]
    _state_totals(cells, [*(exercise.minutes for exercise in exercises.values()), *written])
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
