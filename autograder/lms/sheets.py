"""Find the students and the column of marks in a Canvas gradebook or a Moodle worksheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import CourseError
from autograder.gradebook.attempts import System
from autograder.gradebook.students import Student, readable_id
from autograder.table import Row, Table, find_column, plain_id, read_table, simplified

PARTICIPANT = re.compile(r"([^\d,;\t|]+?)(\d+)")  # "Participant 12", in the site's language
ASSIGNMENT_TITLE = re.compile(r"(.+) \(\d+\)", re.DOTALL)
ADDRESS = re.compile(r"[^\s@]+@[^\s@]+\.\w+")
NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[eE][+-]?\d\d?)?")
BETWEEN_NUMBERS = re.compile(r"(?<=\d)[\W_]+(?=\d)")
LOGINS = ("SIS Login ID", "SIS User ID", "Integration ID", "Username", "ID number", "Email address")


@dataclass
class Sheet:
    table: Table
    system: System
    column: int
    out_of: float | None
    people: list[tuple[Student, Row]]

    @property
    def decimal_sign(self) -> str:
        """As the file's numbers have it. With none to go by, semicolons imply decimal commas."""
        for row in self.table.body:
            for cell in row.cells[self.column :] + row.cells[: self.column]:
                if re.fullmatch(r"\d+[.,]\d\d?", cell):
                    return "," if "," in cell else "."
        return "," if self.table.separator == ";" else "."


def number_in(text: str) -> float | None:
    if re.fullmatch(r"[1-9]\d{0,2}(?:[., ]\d{3})+[.,]\d\d", text):  # such as 1,000.00
        return int(re.sub(r"\D", "", text)) / 100
    return float(text.replace(",", ".")) if NUMBER.fullmatch(text) else None


def _is_canvas(header: Row, _: list[Row]) -> bool:
    return None not in (find_column(header, "ID"), find_column(header, "Student", "LastName"))


def _identifier(header: Row) -> int:
    return find_column(header, "Identifier") or 0


def is_moodle(header: Row, rest: list[Row]) -> bool:
    """Headers follow the site's language, so the worksheet is known by its identifiers."""
    column = _identifier(header)
    if sum(map(bool, header.cells)) < 4 or PARTICIPANT.fullmatch(header[column]):
        return False
    first = next((row[column] for row in rest if row[column]), "")
    return PARTICIPANT.fullmatch(first) is not None


def _logins(table: Table, rows: list[Row]) -> list[list[str]]:
    columns = [column for column in map(table.column, LOGINS) if column is not None]
    # In another language, the column of addresses is known by what it holds.
    columns += [
        c for c, cell in enumerate(rows[0].cells if rows else ()) if ADDRESS.fullmatch(cell)
    ]
    cells = ([plain_id(row[column]) for column in columns] for row in rows)
    return [list(dict.fromkeys(filter(None, logins))) for logins in cells]


def _canvas_people(table: Table) -> list[tuple[Student, Row]]:
    ids = table.column("ID") or 0
    names = [c for c in map(table.column, ("Student", "LastName", "FirstName")) if c is not None]
    rows = [row for row in table.body if row[ids] and row.cells != table.header.cells]
    people = []
    for row, logins in zip(rows, _logins(table, rows), strict=True):
        number, name = plain_id(row[ids]), ", ".join(filter(None, (row[c] for c in names)))
        if not number.isdecimal():
            raise CourseError(f"{table.where(row)}: {row[ids]!r} should be Canvas's ID, a number.")
        own_id = readable_id(System.CANVAS, number, simplified(name))
        people.append((Student(own_id, name, number, logins), row))
    return people


def _participants(table: Table) -> list[tuple[re.Match[str], Row]]:
    column = _identifier(table.header)
    return [(found, row) for row in table.body if (found := PARTICIPANT.fullmatch(row[column]))]


def _maximum_column(table: Table) -> int | None:
    if (named := table.column("Maximum Grade")) is not None:
        return named
    # The last column to hold one number throughout. The grade comes before it.
    rows, columns = [row for _, row in _participants(table)], range(len(table.header.cells))
    values = [{number_in(row[column]) for row in rows} for column in columns]
    return max((c for c in columns if len(values[c]) == 1 and all(values[c])), default=None)


def _moodle_people(table: Table, assignment: str) -> list[tuple[Student, Row]]:
    found, is_english = _participants(table), table.column("Maximum Grade") is not None
    names, group = table.column("Full name"), table.column("Group")
    if names is None and not is_english and table.column("Status") != 1:
        names = 1
    # In another language the group is somewhere before the grade.
    guessed = () if is_english else range(2, (_maximum_column(table) or 0) - 1)
    people = []
    for (match, row), logins in zip(found, _logins(table, [row for _, row in found]), strict=True):
        # With anonymous marking, a download calls everyone "Participant" too.
        name, number = match[1].strip() if names is None else row[names], match[2]
        groups = [row[column] for column in (guessed if group is None else [group]) if row[column]]
        student = Student(
            readable_id(System.MOODLE, number, name),
            name,
            logins=logins,
            participants={assignment: number} if assignment else {},
            groups={assignment: groups} if assignment and groups else {},
        )
        people.append((student, row))
    return people


def system_of(table: Table) -> System:
    return System.CANVAS if _is_canvas(table.header, []) else System.MOODLE


def people_in(table: Table, assignment: str) -> list[tuple[Student, Row]]:
    """Moodle's participant ids hold for one `assignment`, and are dropped if none is named."""
    is_canvas = system_of(table) is System.CANVAS
    people = _canvas_people(table) if is_canvas else _moodle_people(table, assignment)
    lines: dict[str, int] = {}
    for student, row in people:
        if (first := lines.setdefault(student.id.rpartition("-")[2], row.line)) != row.line:
            raise CourseError(f"{table.where(row)} has the same id as line {first}. Keep one.")
    return people


def _points_possible(table: Table, row: Row, column: int) -> float:
    if (points := number_in(row[column])) is None:
        raise CourseError(f"{table.where(row)}: {row[column]!r} should be the points possible.")
    return points


def _title_key(title: str) -> list[str]:
    """Without case, spaces or punctuation, but "PS 1.1" is not "PS 11"."""
    return [simplified(part) for part in BETWEEN_NUMBERS.split(title)]


def _mentions(title: str, assignment: str) -> bool:
    """As whole words: ps1 is in "PS 1: Moments", but not in "PS 10" or "PS 1.5"."""
    words = r"[\W_]+".join(
        r"[\W_]*".join(map(re.escape, re.findall(r"[^\W\d_]+|\d+", part)))
        for part in BETWEEN_NUMBERS.split(assignment)
    )
    return bool(re.search(rf"(?<![^\W_]){words}(?![^\W_]|[.,_-]\d)", title, re.IGNORECASE))


def _titled(table: Table, wanted: str) -> list[int]:
    """The columns with this title, with or without Canvas's id."""
    titles = [(cell, ASSIGNMENT_TITLE.sub(r"\1", cell)) for cell in table.header.cells]
    return [c for c, forms in enumerate(titles) if _title_key(wanted) in map(_title_key, forms)]


def _the_column(table: Table, found: list[int], wanted: str, options: list[str]) -> int:
    if len(found) != 1:
        raise CourseError(
            f"{table.path} has {'several columns' if found else 'no column'} for {wanted!r}. "
            f"Name one with --column: {', '.join(map(repr, options)) or 'it has none to offer'}."
        )
    return found[0]


def _canvas(table: Table, assignment: str, title: str | None, others: Sequence[str]) -> Sheet:
    header, ids = table.header.cells, table.column("ID") or 0
    options = [cell for cell in header if ASSIGNMENT_TITLE.fullmatch(cell)]
    found = _titled(table, title or assignment)
    if not (found or title):  # "PS 1 redo" is not ps1's if the course has a ps1-redo
        longer = [name for name in others if name != assignment and _mentions(name, assignment)]
        found = [
            column
            for column, cell in enumerate(header)
            if (match := ASSIGNMENT_TITLE.fullmatch(cell))
            and _mentions(match[1], assignment)
            and not any(_mentions(match[1], name) for name in longer)
        ]
    column = _the_column(table, found, title or assignment, options)
    names = table.column("Student", "LastName") or 0
    # Of the rows with no id, only Points Possible has a name.
    rows = [row for row in table.body if row[column] and row[names] and not row[ids]]
    out_of = _points_possible(table, rows[0], column) if rows else None
    return Sheet(table, System.CANVAS, column, out_of, people_in(table, assignment))


def _moodle(table: Table, assignment: str, title: str | None) -> Sheet:
    people, most = people_in(table, assignment), _maximum_column(table)
    found = _titled(table, title or "Grade") or ([most - 1] if most and not title else [])
    column = _the_column(table, found, title or "Grade", table.header.cells)
    if most is None:
        raise CourseError(
            f"{table.path} states no maximum grade. In Moodle, set the grade type to Point."
        )
    return Sheet(table, System.MOODLE, column, _points_possible(table, people[0][1], most), people)


def read_lms_table(path: Path) -> Table:
    return read_table(
        path,
        lambda header, rest: _is_canvas(header, rest) or is_moodle(header, rest),
        "a Canvas gradebook (with Student and ID columns) or a Moodle grading worksheet "
        "(with rows that begin “Participant 12”)",
    )


def read_sheet(
    path: Path, assignment: str, title: str | None = None, others: Sequence[str] = ()
) -> Sheet:
    """`others` are the course's assignments, whose columns are not to be taken for this one's."""
    table = read_lms_table(path)
    if system_of(table) is System.CANVAS:
        return _canvas(table, assignment, title, others)
    return _moodle(table, assignment, title)
