"""Read `extensions.csv`. It lies in the working folder, so no student's name reaches Git."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.late.times import parse_time
from autograder.gradebook.roster import Roster
from autograder.table import read_columns

FILE_NAME = "extensions.csv"
EVERY = "*"
LENGTH = re.compile(r"\+?(\d{1,4}(?:[.,]\d\d?)?) *(hour|day|week)s?", re.IGNORECASE)


@dataclass(frozen=True)
class Extension:
    student: str  # as written
    until: datetime | timedelta  # a new due date, or an extra length of time
    is_for_all: bool
    where: str
    in_words: str


def read_extensions(course: Course, assignment: str, zone: tzinfo | None) -> list[Extension]:
    path = course.root / FILE_NAME
    if not path.exists():
        return []
    known = {name.casefold(): name for name in (*course.assignments(), EVERY)}
    extensions = []
    for where, cells in read_columns(path, ["assignment", "student", "until"], ["reason"]):
        name, student, text, reason = cells
        if name.casefold() not in known:
            raise CourseError(f"{where}: no assignment is called {name!r}.")
        if known[name.casefold()] not in (assignment, EVERY):
            continue
        if not student:
            raise CourseError(f"{where}: the student is left out.")
        if length := LENGTH.fullmatch(" ".join(text.split())):
            amount = float(length[1].replace(",", "."))
            until: datetime | timedelta = timedelta(**{f"{length[2].lower()}s": amount})
        elif name == EVERY:
            raise CourseError(f"{where}: for every assignment, give a length such as 2 days.")
        else:
            until = parse_time(text, zone, where)
        words = f"extension{' on every assignment' * (name == EVERY)}, {text}"
        words += f": {reason}" if reason else ""
        extensions.append(Extension(student, until, name == EVERY, where, words))
    return extensions


def by_student(
    extensions: list[Extension], roster: Roster, assignment: str
) -> tuple[dict[str, list[Extension]], list[Extension]]:
    """By id; and those that name no one. A near miss of someone on the class list is refused."""
    found: dict[str, list[Extension]] = {}
    unmatched = []
    for extension in extensions:
        who = extension.student
        if not (roster.matches(who, assignment) or (roster.listed and roster.near(who))):
            unmatched.append(extension)
            continue
        student = roster.find(who, assignment, extension.where)
        for other in (theirs := found.setdefault(student.id, [])):
            if other.is_for_all == extension.is_for_all and other.until != extension.until:
                raise CourseError(
                    f"{extension.where}: {student.label} has a second extension, here as "
                    f"{extension.student} and above as {other.student}. Keep one."
                )
        theirs.append(extension)
    return found, unmatched
