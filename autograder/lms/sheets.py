"""Find the students and the column of marks in a Canvas gradebook or a Moodle worksheet."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import CourseError
from autograder.gradebook.roster import Student, System
from autograder.table import Row, Table, find_column, plain_id, read_table, simplified

PARTICIPANT = re.compile(r"[^\d,;\t|]+?(\d+)")  # "Participant 12", in the site's language
ASSIGNMENT_TITLE = re.compile(r"(.+) \(\d+\)", re.DOTALL)
NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[eE][+-]?\d\d?)?")
LOGINS = ("SIS Login ID", "SIS User ID", "Integration ID", "Username", "ID number", "Email address")


@dataclass
class Sheet:
    table: Table
    system: System
    column: int
    out_of: float | None
    people: list[tuple[str, Row]]  # each with Canvas's user id or Moodle's participant id
    name_columns: list[int]

    def __post_init__(self) -> None:
        self._by_number: dict[str, list[Row]] = defaultdict(list)
        self._by_login: dict[str, list[Row]] = defaultdict(list)
        self._by_group: dict[str, list[Row]] = defaultdict(list)
        logins = [c for c in map(self.table.column, LOGINS) if c is not None]
        group = self.table.column("Group")  # in another language it is somewhere before the grade
        groups = set(range(2, self.column) if group is None else [group]) - set(self.name_columns)
        for number, row in self.people:
            self._by_number[number].append(row)
            ids = {plain_id(row[column]) for column in logins}
            ids |= {login.partition("@")[0] for login in ids}
            for login in ids | ({number} if self.system is System.CANVAS else set()):
                self._by_login[login].append(row)
            if self.system is System.MOODLE:
                for cell in {simplified(row[column]) for column in groups} - {""}:
                    self._by_group[cell].append(row)

    def name(self, row: Row) -> str:
        return ", ".join(row[column] for column in self.name_columns)

    def rows_of(self, student: str, enrolled: Student | None) -> list[Row]:
        if enrolled is None or enrolled.system is System.FOLDER:
            rows = self._by_login.get(plain_id(enrolled.number if enrolled else student), [])
            return rows if len(rows) == 1 else []
        if enrolled.system != self.system:
            return []
        rows, name = self._by_number.get(enrolled.number, []), simplified(enrolled.name)
        # A group's folder carries the group's id, which may equal a stranger's participant id.
        is_own = any(simplified(row[self.name_columns[-1]]) == name for row in rows)
        return rows if is_own else self._by_group.get(name, rows)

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


def participants(table: Table) -> list[tuple[str, Row]]:
    column = _identifier(table.header)
    return [(found[1], row) for row in table.body if (found := PARTICIPANT.fullmatch(row[column]))]


def _points_possible(table: Table, row: Row, column: int) -> float:
    if (points := number_in(row[column])) is None:
        raise CourseError(f"{table.where(row)}: {row[column]!r} should be the points possible.")
    return points


def _titled(table: Table, wanted: str) -> list[int]:
    """The columns with this title, with or without Canvas's id."""
    titles = [(cell, ASSIGNMENT_TITLE.sub(r"\1", cell)) for cell in table.header.cells]
    return [c for c, forms in enumerate(titles) if simplified(wanted) in map(simplified, forms)]


def _the_column(table: Table, found: list[int], wanted: str, options: list[str]) -> int:
    if len(found) != 1:
        raise CourseError(
            f"{table.path} has {'several columns' if found else 'no column'} for {wanted!r}. "
            f"Name one with --column: {', '.join(map(repr, options)) or 'it has none to offer'}."
        )
    return found[0]


def _canvas(table: Table, assignment: str, title: str | None) -> Sheet:
    header, ids = table.header.cells, table.column("ID") or 0
    options = [cell for cell in header if ASSIGNMENT_TITLE.fullmatch(cell)]
    found = _titled(table, title or assignment)
    if not (found or title):  # "PS 1: Moments (77)" is ps1's, and "PS 10 (78)" is not
        words = r"[\W_]*".join(map(re.escape, re.findall(r"[^\W\d_]+|\d+", assignment)))
        within = re.compile(rf"(?<![^\W_]){words}(?![^\W_]).* \(\d+\)", re.IGNORECASE)
        found = [column for column, cell in enumerate(header) if within.search(cell)]
    column = _the_column(table, found, title or assignment, options)
    people = [(plain_id(row[ids]), row) for row in table.body if row[ids]]
    names = [table.column(title) for title in ("Student", "LastName", "FirstName")]
    name_columns = [c for c in names if c is not None]
    # Of the rows with no id, only Points Possible has a name.
    rows = [row for row in table.body if row[column] and row[name_columns[0]] and not row[ids]]
    out_of = _points_possible(table, rows[0], column) if rows else None
    return Sheet(table, System.CANVAS, column, out_of, people, name_columns)


def _moodle(table: Table, title: str | None) -> Sheet:
    people, columns = participants(table), range(len(table.header.cells))
    most = table.column("Maximum Grade")
    if most is None:  # the last column to hold one number throughout; the grade comes before it
        values = [{number_in(row[column]) for _, row in people} for column in columns]
        most = max((c for c in columns if len(values[c]) == 1 and all(values[c])), default=None)
    found = _titled(table, title or "Grade") or ([most - 1] if most and not title else [])
    column = _the_column(table, found, title or "Grade", table.header.cells)
    if most is None:
        raise CourseError(
            f"{table.path} states no maximum grade. In Moodle, set the grade type to Point."
        )
    out_of, name = _points_possible(table, people[0][1], most), table.column("Full name")
    names = [_identifier(table.header), 1 if name is None else name]
    return Sheet(table, System.MOODLE, column, out_of, people, names)


def read_sheet(path: Path, assignment: str, title: str | None = None) -> Sheet:
    table = read_table(
        path,
        lambda header, rest: _is_canvas(header, rest) or is_moodle(header, rest),
        "a Canvas gradebook (with Student and ID columns) or a Moodle grading worksheet "
        "(with rows that begin “Participant 12”)",
    )
    is_canvas = _is_canvas(table.header, [])
    return _canvas(table, assignment, title) if is_canvas else _moodle(table, title)
