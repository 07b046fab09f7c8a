"""A master notebook as a list of slots, prepared by nbgrader's own preprocessors."""

import copy
import re
from contextlib import chdir
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearHiddenTests, ClearSolutions, SaveCells
from traitlets import import_item

from autograder.authoring.markdown_master import HEADING
from autograder.course import Course, quiet_log
from autograder.errors import CourseError

DEFINITION = re.compile(r"^(?:async +def|def|class) +(\w+)", re.MULTILINE)
ASSIGNMENT = re.compile(r"^(\w+) *(?::[^=\n]*)?=(?!=)", re.MULTILINE)


class Role(StrEnum):
    ANSWER = "answer"
    TEST = "test"
    TASK = "task"  # marked by hand, on work that may be anywhere in the notebook
    LOCKED = "locked"
    PLAIN = "plain"  # given, and the student's to change


@dataclass(frozen=True)
class Slot:
    """One cell of a master, in its three versions."""

    role: Role
    cell_type: str
    released: str  # as students got it
    marked: str  # with its hidden tests
    solved: str  # with its solution too
    grade_id: str | None
    cell_id: str | None
    points: float | None
    heading: str
    metadata: dict[str, Any]
    attachments: dict[str, Any]

    @property
    def is_students(self) -> bool:
        """Whether the student's version of the cell is the one that counts."""
        return self.role in (Role.ANSWER, Role.PLAIN)

    @property
    def is_secret(self) -> bool:
        return self.marked != self.released

    @cached_property
    def names(self) -> set[str]:
        """What an answer in this slot defines, as far as the question lets one tell."""
        if self.role is not Role.ANSWER or self.cell_type != "code":
            return set()
        asked = DEFINITION.findall(self.released) or ASSIGNMENT.findall(self.released)
        return set(asked) or defined_names(self.solved)


@dataclass(frozen=True)
class Master:
    name: str
    slots: list[Slot]
    metadata: dict[str, Any]


def defined_names(source: str) -> set[str]:
    return {*DEFINITION.findall(source), *ASSIGNMENT.findall(source)}


def _role(cell: NotebookNode) -> Role:
    if utils.is_solution(cell):
        return Role.ANSWER
    if utils.is_task(cell) or (utils.is_grade(cell) and cell.cell_type != "code"):
        return Role.TASK
    if utils.is_grade(cell):
        return Role.TEST
    return Role.LOCKED if utils.is_locked(cell) else Role.PLAIN


def shown_attachments(cell: NotebookNode) -> dict[str, Any]:
    """nbgrader clears a model answer's text, but leaves the pictures that were pasted into it."""
    text = unquote(cell.source)
    return {
        name: picture
        for name, picture in cell.get("attachments", {}).items()
        if re.search(rf"attachment:{re.escape(unquote(name))}(?![\w.-]*\w)", text)
    }


def _language(notebook: NotebookNode) -> str:
    kernel, details = (notebook.metadata.get(key, {}) for key in ("kernelspec", "language_info"))
    name = kernel.get("name", "python")
    return kernel.get("language") or details.get("name") or ("python" if "py" in name else name)


def _versions(course: Course, notebook: NotebookNode, folder: Path) -> list[NotebookNode]:
    """Go through `generate_assignment`'s steps, keeping the notebook as it was on the way."""
    converter = GenerateAssignment(course.layout, config=course.config, log=quiet_log())
    resources = {"metadata": {"path": str(folder if folder.is_dir() else course.root)}}
    before: dict[type, NotebookNode] = {}
    notebook = copy.deepcopy(notebook)
    for entry in converter.preprocessors:
        kind = import_item(entry) if isinstance(entry, str) else entry
        for landmark in (ClearSolutions, ClearHiddenTests):
            if issubclass(kind, landmark):
                before[landmark] = copy.deepcopy(notebook)
        if not issubclass(kind, SaveCells):
            notebook, resources = kind(parent=converter)(notebook, resources)
    return [notebook, before.get(ClearHiddenTests, notebook), before.get(ClearSolutions, notebook)]


def prepare_master(course: Course, assignment: str, name: str, notebook: NotebookNode) -> Master:
    language = _language(notebook)
    if language.lower() != "python":
        raise CourseError(
            f"{assignment}/{name} has a kernel for {language}; only Python is graded."
        )
    try:
        with chdir(course.root):  # headers and test templates are named relative to it
            versions = _versions(course, notebook, course.source(assignment))
    except Exception as error:
        raise CourseError(f"nbgrader cannot prepare {assignment}/{name}: {error}") from error
    slots, heading = [], ""
    for released, marked, solved in zip(*(version.cells for version in versions), strict=True):
        role, settings = _role(released), released.metadata.get("nbgrader", {})
        if released.cell_type == "markdown":
            heading = [heading, *HEADING.findall(released.source)][-1]
        has_points = utils.is_grade(released) or utils.is_task(released)
        slots.append(
            Slot(
                role=role,
                cell_type=released.cell_type,
                released=released.source,
                marked=marked.source if released.cell_type == "code" else released.source,
                solved=solved.source,
                grade_id=None if role is Role.PLAIN else settings.get("grade_id"),
                cell_id=released.get("id"),
                points=float(settings["points"]) if has_points else None,
                heading=heading,
                metadata=marked.metadata,
                attachments=shown_attachments(released),
            )
        )
    return Master(name, slots, {k: v for k, v in versions[0].metadata.items() if k != "widgets"})
