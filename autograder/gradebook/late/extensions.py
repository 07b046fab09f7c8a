"""Read `extensions.csv`. It lies in the working folder, so no student's name reaches Git."""

import re
from datetime import datetime, timedelta, tzinfo

from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.late.times import parse_time
from autograder.table import Row, find_column, plain_id, read_table

FILE_NAME = "extensions.csv"
COLUMNS = ("assignment", "student", "until")
LENGTH = re.compile(r"\+?(\d{1,4}(?:[.,]\d\d?)?) *(hour|day|week)s?", re.IGNORECASE)


def _is_header(header: Row, _: list[Row]) -> bool:
    return all(find_column(header, title) is not None for title in COLUMNS)


def read_extensions(
    course: Course, assignment: str, zone: tzinfo | None
) -> dict[str, datetime | timedelta]:
    """A new due date or an extra length of time, by the student's id here or in the LMS."""
    path = course.root / FILE_NAME
    if not path.exists():
        return {}
    table = read_table(path, _is_header, f"a table with the columns {', '.join(COLUMNS)}")
    columns = [table.column(title) or 0 for title in COLUMNS]
    known = {name.casefold(): name for name in course.assignments()}
    extensions: dict[str, datetime | timedelta] = {}
    for row in table.body:
        name, student, until = (row[column] for column in columns)
        if row.cells == table.header.cells or row[0].startswith("#"):
            continue
        if name.casefold() not in known:
            raise CourseError(f"{table.where(row)}: no assignment is called {name!r}.")
        if known[name.casefold()] != assignment:
            continue
        if length := LENGTH.fullmatch(until):
            amount = float(length[1].replace(",", "."))
            extension: datetime | timedelta = timedelta(**{f"{length[2].lower()}s": amount})
        else:
            extension = parse_time(until, zone, table.where(row))
        if extensions.setdefault(plain_id(student), extension) != extension:
            raise CourseError(f"{table.where(row)}: {student} has a second extension. Keep one.")
    return extensions
