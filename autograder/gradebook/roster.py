"""Who each collected student is in the LMS, and which of their attempts have been seen."""

import json
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from autograder.course import Course
from autograder.files import write_atomically


class System(StrEnum):
    """Where a student's work came from."""

    CANVAS = "Canvas"
    MOODLE = "Moodle"
    FOLDER = "folder"


@dataclass
class Student:
    """All but `seen` describe the attempt that is now in the submitted folder."""

    system: System
    number: str
    name: str
    digest: str = ""
    attachment: int = 0
    modified: float = 0
    late: bool = False
    seen: list[str] = field(default_factory=list)


def _path(course: Course, assignment: str) -> Path:
    return course.state / "collected" / f"{assignment}.json"


def read_roster(course: Course, assignment: str) -> dict[str, Student]:
    path = _path(course, assignment)
    stored = json.loads(path.read_bytes()) if path.exists() else {}
    return {who: Student(System(fields.pop("system")), **fields) for who, fields in stored.items()}


def write_roster(course: Course, assignment: str, roster: dict[str, Student]) -> None:
    stored = {who: vars(student) for who, student in roster.items()}
    write_atomically(_path(course, assignment), json.dumps(stored))


def aliases(student: str, enrolled: Student | None) -> set[str]:
    """What staff may call this student in a table of times or extensions."""
    return {student.casefold(), *([enrolled.number.casefold()] if enrolled else [])}
