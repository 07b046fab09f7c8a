"""Digests of what a mark depends on, to tell when it has to be given again.

A change to the submission or the assignment voids a mark. A change to the software does not:
the mark stands, and the next `probbook grade` runs the submission again.
"""

import sys
from collections.abc import Collection
from functools import cache
from pathlib import Path

import autograder
import probbook
from autograder.authoring.master import Master, Role, Slot
from autograder.course import Course
from autograder.files import digest, digest_files
from autograder.results import cell_key
from autograder.sandbox.policy import import_path

HARMLESS_OPTIONS = ("solutions_directory", "site_url", "sandbox")


def own_files() -> dict[str, Path]:
    """The files of both packages, by their place in an installation."""
    return {
        str(file.relative_to(folder.parent)): file
        for folder in (Path(autograder.__path__[0]), Path(probbook.__path__[0]))
        for file in sorted(folder.rglob("*"))
        if file.suffix != ".pyc" and file.is_file()
    }


@cache
def software() -> str:
    """Of the code that decides marks, and of everything else that is installed."""
    # These folders' names carry the versions, and are far quicker to list than their metadata.
    installed = {info.name for entry in import_path() for info in Path(entry).glob("*.dist-info")}
    return digest(digest_files(own_files()), sys.version, sorted(installed))


def marking_options(course: Course) -> str:
    """Of the options that the course sets. The defaults are part of the software."""
    chosen = sorted(course.config.Probbook.keys() - HARMLESS_OPTIONS)
    values = [(name, getattr(course.settings, name)) for name in chosen]
    return digest(values, course.seed, course.cell_seconds)


def _what_counts(slot: Slot, exercises: Collection[str]) -> tuple[str | None, ...]:
    # A self-check is written by the software, and is not what gets marked.
    if slot.cell_type != "code" or slot.grade_id in exercises:
        return (slot.grade_id,)
    return (slot.marked, slot.solved) if exercises else (slot.marked,)


def assignment_fingerprint(
    course: Course,
    name: str,
    masters: list[Master],
    exercises: Collection[str],
    support: dict[str, Path],
) -> str:
    """Changes to prose leave it alone, and so do changes to a solution that no probe runs."""
    slots = [(master.name, slot) for master in masters for slot in master.slots]
    cells = [
        (notebook, slot.role.value, slot.points, _what_counts(slot, exercises))
        for notebook, slot in slots
        if slot.cell_type == "code" or slot.role in (Role.ANSWER, Role.TASK)
    ]
    graded = [cell_key(n, slot.grade_id or "") for n, slot in slots if slot.points is not None]
    checks = {file.name: file for file in course.check_files(name)}
    contents = digest_files(support), digest_files(checks)
    options = marking_options(course), course.kept_from_student(name)
    return digest(cells, graded, contents, options)
