"""When each student handed in. No download says, but Moodle's worksheet or a small table can."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.late.deadlines import Deadlines
from autograder.gradebook.late.times import parse_time
from autograder.gradebook.roster import Roster
from autograder.gradebook.students import Student
from autograder.lms.sheets import is_moodle, people_in
from autograder.table import Row, find_column, read_table

MOODLE_TIME = "Last modified (submission)"


def _is_header(header: Row, rest: list[Row]) -> bool:
    is_ours = None not in (find_column(header, "student"), find_column(header, "time"))
    return is_ours or (find_column(header, MOODLE_TIME) is not None and is_moodle(header, rest))


@dataclass(frozen=True)
class Times:
    rows: list[tuple[str, datetime, str]]  # who, the time in UTC, and where it stands
    worksheet: list[Student]  # everyone in it, if it is Moodle's

    def by_folder(self, roster: Roster, assignment: str) -> tuple[dict[str, datetime], list[str]]:
        """A group's time is its latest. Also gives the rows that name no one."""
        times: dict[str, datetime] = {}
        unmatched = []
        for who, time, where in self.rows:
            found = roster.participant(assignment, who) if self.worksheet else None
            if not found and not roster.matches(who, assignment):
                unmatched.append(f"{where}: {who}")
                continue
            student = found or roster.find(who, assignment, where)
            if times.setdefault(student.id, time) != time:
                raise CourseError(f"{where}: {student.label} has a second time. Keep one.")
        return {
            folder: times[id_]
            for id_ in sorted(times, key=times.__getitem__)
            for folder in roster.folders(assignment, roster.students[id_])
        }, unmatched


def read_times(course: Course, assignment: str, path: Path) -> Times:
    expected = "a Moodle grading worksheet in English, or a table with the columns student and time"
    table, zone = read_table(path, _is_header, expected), course.options(Deadlines).zone(assignment)
    column, who = table.column("time", MOODLE_TIME) or 0, table.column("student")
    people = people_in(table, assignment) if who is None else []
    named = [(student.participants[assignment], row) for student, row in people]
    if who is not None:
        rows = [row for row in table.body if row.cells != table.header.cells]
        named = [(row[who], row) for row in rows if not row[0].startswith("#")]
    return Times(
        [
            (name, parse_time(row[column], zone, table.where(row)), table.where(row))
            for name, row in named
            if row[column] not in ("", "-", "'-")
        ],
        [student for student, _ in people],
    )
