"""When each student handed in. No download says, but Moodle's worksheet or a small table can."""

from datetime import datetime
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.late.deadlines import Deadlines
from autograder.gradebook.late.times import parse_time
from autograder.lms.sheets import is_moodle, participants
from autograder.table import Row, find_column, plain_id, read_table

MOODLE_TIME = "Last modified (submission)"


def _is_header(header: Row, rest: list[Row]) -> bool:
    is_ours = None not in (find_column(header, "student"), find_column(header, "time"))
    return is_ours or (find_column(header, MOODLE_TIME) is not None and is_moodle(header, rest))


def read_times(course: Course, assignment: str, path: Path) -> dict[str, datetime]:
    """In UTC, by the student's id here or in the LMS."""
    expected = "a Moodle grading worksheet in English, or a table with the columns student and time"
    table, zone = read_table(path, _is_header, expected), course.options(Deadlines).zone(assignment)
    column, who = table.column("time", MOODLE_TIME) or 0, table.column("student")
    rows = participants(table) if who is None else [(plain_id(row[who]), row) for row in table.body]
    times: dict[str, datetime] = {}
    for student, row in rows:
        if row[column] not in ("", "-", "'-"):
            time = parse_time(row[column], zone, table.where(row))
            if times.setdefault(student, time) != time:
                raise CourseError(f"{table.where(row)}: {student} has a second time. Keep one.")
    return times
