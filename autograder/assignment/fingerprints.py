"""Digests of what a mark depends on, to tell when it has to be given again.

A change to the submission or the assignment voids a mark. A change to the software does not:
the mark stands, and the next `probbook grade` runs the submission again.
"""

import ast
import sys
import warnings
from collections.abc import Collection, Iterator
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
# The first only saves time; the others are counted for the assignments that they bear on.
COUNTED_APART = ("preload", "seed", "seconds", "cell_seconds")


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


def _chosen_options(course: Course) -> dict[str, object]:
    """The options that the course sets. The defaults are part of the software."""
    chosen = sorted(course.config.Probbook.keys() - HARMLESS_OPTIONS)
    return {name: getattr(course.settings, name) for name in chosen}


def marking_options(course: Course) -> str:
    """Of every option that could bear on any assignment."""
    return digest(_chosen_options(course), course.cell_seconds)


def _own_seconds(course: Course, name: str, ids: Collection[str | None]) -> dict[str, float]:
    given: dict[str, float] = course.settings.seconds
    return {key: limit for key, limit in given.items() if key.removeprefix(f"{name}/") in ids}


def _code(source: str | bytes) -> str | bytes:
    """Without comments or layout, if it is plain Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.unparse(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError):
        return source


def _is_hand_marked(slot: Slot) -> bool:
    return slot.points is not None and slot.role is not Role.TEST


def _what_counts(slot: Slot, exercises: Collection[str]) -> tuple[str | None, ...]:
    # A self-check is written by the software, and is not what gets marked.
    if slot.cell_type != "code" or slot.grade_id in exercises:
        return (slot.grade_id,)
    return (slot.marked, slot.solved) if exercises else (slot.marked,)


def _cell(slot: Slot, exercises: Collection[str]) -> tuple[object, ...]:
    # No run depends on what a hand-marked question is worth, or on its model answer.
    is_by_hand = _is_hand_marked(slot)
    texts = [_code(text or "") for text in _what_counts(slot, exercises)[: 1 if is_by_hand else 2]]
    tags = sorted(slot.metadata.get("tags", ())) if slot.grade_id not in exercises else []
    return slot.role.value, slot.grade_id, is_by_hand or slot.points, texts, tags


def _counted(masters: list[Master]) -> list[tuple[str, Slot]]:
    return [
        (master.name, slot)
        for master in masters
        for slot in master.slots
        if slot.cell_type == "code" or slot.role in (Role.ANSWER, Role.TASK)
    ]


def _format_1(
    course: Course, name: str, masters: list[Master], exercises: Collection[str], support: str
) -> Iterator[str]:
    """As it was stored, and as it was before any time limit was set for another assignment."""
    slots = _counted(masters)
    cells = [(n, slot.role.value, slot.points, _what_counts(slot, exercises)) for n, slot in slots]
    graded = [cell_key(n, slot.grade_id or "") for n, slot in slots if slot.points is not None]
    contents = support, digest_files({file.name: file for file in course.check_files(name)})
    chosen, own = (
        _chosen_options(course),
        _own_seconds(course, name, {s.grade_id for _, s in slots}),
    )
    narrowed = {
        option: own if option == "seconds" else value
        for option, value in chosen.items()
        if option != "seconds" or own
    }
    for options in (chosen, narrowed):
        settings = digest(list(options.items()), course.seed, course.cell_seconds)
        yield digest(cells, graded, contents, (settings, course.kept_from_student(name)))


def assignment_fingerprints(
    course: Course,
    name: str,
    masters: list[Master],
    exercises: Collection[str],
    support: dict[str, Path],
) -> tuple[str, tuple[str, ...]]:
    """The fingerprint, and those by which format 1 knew the same assignment.

    Changes to prose or comments leave it alone, and so do changes to a solution that no probe runs.
    """
    slots, files = _counted(masters), digest_files(support)
    options = {
        option: sorted(value.items()) if isinstance(value, dict) else value
        for option, value in _chosen_options(course).items()
        if option not in COUNTED_APART and value != course.settings.trait_defaults(option)
    }
    fingerprint = digest(
        [(notebook, _cell(slot, exercises)) for notebook, slot in slots],
        [(file.name, _code(file.read_bytes())) for file in course.check_files(name)],
        files,
        options,
        sorted(_own_seconds(course, name, {slot.grade_id for _, slot in slots}).items()),
        float(course.cell_seconds),
        course.seed if exercises else None,
        sorted(course.kept_from_student(name)),
    )
    return fingerprint, tuple(_format_1(course, name, masters, exercises, files))
