"""`probbook roster`: read in the LMS's class list, or show who is known."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.attempts import System
from autograder.gradebook.database import connected
from autograder.gradebook.recording import record_names
from autograder.gradebook.roster import Roster, read_roster, write_roster
from autograder.gradebook.safekeeping import changing, reading
from autograder.lms.mix_ups import check_class, check_participants
from autograder.lms.sheets import people_in, read_lms_table, system_of
from autograder.table import Table
from autograder.terminal import columns, print_lines, section


def _assignment_of(worksheet: Table, roster: Roster) -> str:
    """The one whose download had these participants, if there is one."""
    numbers = {(s.participants["?"], s.name) for s, _ in people_in(worksheet, "?")}
    found = [
        name
        for name, work in roster.work.items()
        if any(
            a.system is System.MOODLE and (a.number, a.name) in numbers for a in work.values() if a
        )
    ]
    return found[0] if len(found) == 1 else ""


def _unlisted(roster: Roster) -> Iterator[str]:
    for name, work in roster.work.items():
        for folder in work:
            if not any(map(roster.is_listed, roster.members(name, folder))):
                yield f"{name}: {folder}"


def _read_in(course: Course, path: Path, name: str, force: bool) -> Iterator[str]:
    table = read_lms_table(path)
    with changing(course, "roster"), connected(course) as engine:
        before = read_roster(course)
        is_moodle = system_of(table) is System.MOODLE
        name = name or (_assignment_of(table, before) if is_moodle else "")
        if not (rows := [student for student, _ in people_in(table, name)]):
            raise CourseError(f"{path} lists no students.")
        after, people = before.with_list(rows)
        if not force:
            if is_moodle and name:
                check_participants(
                    name, before, ((row.participants[name], row.name) for row in rows)
                )
            check_class(before, after, people)
        write_roster(course, after)
        with engine.begin() as db:
            record_names(db, after)
    ids = {student.id for student in people}
    absent = [student.label for student in after.listed if student.id not in ids]
    yield from section("Not in this sheet, and kept on the roster", absent)
    yield from section("Work that is no one's on the roster", list(_unlisted(after)))
    yield ""
    new = len(after.listed) - len(before.listed)
    yield f"Read {len(rows)} students from {system_of(table)}, {new} of them new."
    if is_moodle and name:
        yield f"Their participant ids and groups are taken as those of {name}."


def run(course: Course, arguments: Namespace) -> int:
    course.named([arguments.assignment] if arguments.assignment else [])
    if arguments.file:
        print_lines(_read_in(course, arguments.file, arguments.assignment or "", arguments.force))
        return 0
    with reading(course):
        roster = read_roster(course)
    rows = [
        [s.id, s.name, " ".join(filter(None, [s.canvas, *s.logins]))]
        for _, s in sorted(roster.students.items())
    ]
    source = "" if roster.listed else " No class list has been read: probbook roster FILE"
    print_lines([*columns(rows), f"{len(rows)} students.{source}"])
    return 0
