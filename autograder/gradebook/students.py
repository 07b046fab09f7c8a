"""One student, and the ways in which files and people refer to them."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field

from autograder.gradebook.attempts import System
from autograder.table import plain_id, simplified

LONGEST_NAME = 40  # characters, so that an id in any script still fits a file name
NOT_IN_FILE_NAMES = re.compile(r"""[&<>"`|':\\/]""")  # Moodle drops these


@dataclass(frozen=True)
class Student:
    id: str  # the name of their folder, and their id in nbgrader
    name: str = ""
    canvas: str = ""  # Canvas's user id
    logins: list[str] = field(default_factory=list)  # usernames, student numbers and addresses
    participants: dict[str, str] = field(default_factory=dict)  # Moodle's id, by assignment
    groups: dict[str, list[str]] = field(default_factory=dict)  # Moodle's, by assignment

    @property
    def label(self) -> str:
        is_telling = self.name and simplified(self.name) not in simplified(self.id)
        return f"{self.id} ({self.name})" if is_telling else self.id


def readable_id(system: System, number: str, name: str) -> str:
    """An id that is safe in a path, a pattern, a URL and a spreadsheet."""
    kept = "._@" if system is System.FOLDER else ""
    letters = (c if c in kept or unicodedata.category(c)[0] in "LMN" else " " for c in name)
    name = "-".join("".join(letters).split()).strip(kept + "-")
    if system is System.FOLDER:
        return name[:LONGEST_NAME] or "student"
    return f"{name.lower()[:LONGEST_NAME]}-{number[:LONGEST_NAME]}".strip("-") or "student"


def unused_id(wanted: str, taken: Container[str]) -> str:
    """`taken` is in lower case, as some file systems ignore case."""
    options = itertools.chain([wanted], (f"{wanted}-{n}" for n in itertools.count(2)))
    return next(option for option in options if option.casefold() not in taken)


def spellings(name: str) -> set[str]:
    """ "Lee, Ann" is also "Ann Lee"."""
    last, _, first = name.partition(",")
    return {simplified(name), simplified(first + last)} - {""}


def group_key(name: str) -> str:
    """What is left of a group's name in a download, which still tells Team 1.1 from Team 11."""
    bare = NOT_IN_FILE_NAMES.sub("", unicodedata.normalize("NFC", name)).replace("_", " ")
    return " ".join(bare.casefold().split())


class Directory:
    """Students by each thing that they are called. Several may share a key."""

    def __init__(self, students: Iterable[Student] = ()) -> None:
        self.students: dict[str, Student] = {}
        self._ids: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
        for student in students:
            self.add(student)

    def note(self, student: Student, *key: str) -> None:
        self._ids[key][student.id] = None

    def add(self, student: Student) -> Student:
        self.students[student.id] = student
        self.note(student, "id", student.id.casefold())
        for spelling in spellings(student.name):
            self.note(student, "name", spelling)
        if student.canvas:
            self.note(student, "canvas", student.canvas)
            self.note(student, "handle", student.canvas.casefold())
        for login in map(plain_id, student.logins):
            self.note(student, "login", login)
            self.note(student, "handle", login)
            self.note(student, "handle", login.partition("@")[0])
        for assignment, number in student.participants.items():
            self.note(student, "participant", assignment, number)
            self.note(student, "any participant", number)
        for assignment, names in student.groups.items():
            for name in names:
                self.note(student, "group", assignment, group_key(name))
        return student

    def under(self, *key: str) -> list[Student]:
        return [self.students[id_] for id_ in self._ids.get(key, ())]

    def named(self, name: str) -> list[Student]:
        return distinct(
            s for spelling in sorted(spellings(name)) for s in self.under("name", spelling)
        )


def distinct(students: Iterable[Student]) -> list[Student]:
    return list({student.id: student for student in students}.values())
