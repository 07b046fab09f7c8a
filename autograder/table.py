"""Read a CSV file so that single cells can be changed and every other byte written back."""

import _csv
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from autograder.errors import CourseError

SEPARATORS = ",;\t|"
HEADER_WITHIN = 20  # rows, since people put titles above it
# The error handler carries any byte through unchanged, so a legacy encoding need not be known.
CODEC = ("utf-8", "surrogateescape")
BLANKS = " \t\r\n\u200b\ufeff"
FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


csv.field_size_limit(2**31 - 1)  # Moodle's worksheet holds each student's whole online text


@dataclass
class Row:
    line: int
    cells: list[str]
    text: str  # as written, with its quotes and its line end

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass
class Table:
    path: Path
    mark: str  # the byte-order mark, if any
    separator: str
    rows: list[Row]
    start: int  # the header's place among the rows

    @property
    def header(self) -> Row:
        return self.rows[self.start]

    @property
    def body(self) -> list[Row]:
        return [row for row in self.rows[self.start + 1 :] if row[0] or any(row.cells)]

    def column(self, *titles: str) -> int | None:
        return find_column(self.header, *titles)

    def where(self, row: Row) -> str:
        return f"{self.path}, line {row.line}"

    def set(self, row: Row, column: int, text: str) -> None:
        """`csv.writer` would quote the row's other cells anew, so only this one is replaced."""
        line = row.text.rstrip("\r\n")
        pieces = iter(line.split(self.separator))
        written = [
            self.separator.join(islice(pieces, 1 + cell.count(self.separator)))
            for cell in next(_reader([row.text], self.separator))
        ]
        written += [""] * (column + 1 - len(written))
        is_quoted = self.separator in text or written[column].lstrip().startswith('"')
        written[column] = f'"{text}"' if is_quoted else text
        row.text = self.separator.join(written) + row.text[len(line) :]
        row.cells = _rows(row.text, self.separator)[0].cells

    def to_bytes(self) -> bytes:
        return (self.mark + "".join(row.text for row in self.rows)).encode(*CODEC)


def simplified(text: str) -> str:
    """For comparing names, without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", text).casefold()))


def find_column(header: Row, *titles: str) -> int | None:
    found = [simplified(cell) for cell in header.cells]
    return next((found.index(t) for t in map(simplified, titles) if t in found), None)


def _reader(lines: list[str], separator: str) -> "_csv.Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _rows(text: str, separator: str) -> list[Row]:
    lines = io.StringIO(text, newline="").readlines()
    rows, start = [], 0
    for cells in (reader := _reader(lines, separator)):
        tidied = [cell.replace("\xa0", " ").strip(BLANKS) for cell in cells]
        rows.append(Row(start + 1, tidied, "".join(lines[start : reader.line_num])))
        start = reader.line_num
    return rows


def read_table(path: Path, is_header: Callable[[Row, list[Row]], bool], expected: str) -> Table:
    """`is_header` is given a row and those after it. `expected` describes the file, for errors."""
    text = path.read_bytes().decode(*CODEC)
    if re.search(r"[\x00-\x08]", text[:32]):  # as in the first bytes of each of these
        raise CourseError(
            f"{path} is a workbook, a zip or UTF-16 text. Save it as CSV, and name that file."
        )
    body = text.lstrip("\ufeff")
    for separator in SEPARATORS:
        rows = _rows(body, separator)
        for start, row in enumerate(rows[:HEADER_WITHIN]):
            if is_header(row, rows[start + 1 :]):
                last = rows[-1]
                if "\n" in last.text.strip() and last.text.count('"') % 2:
                    raise CourseError(f"{path}, line {last.line}: a quotation mark is not closed.")
                return Table(path, text[: len(text) - len(body)], separator, rows, start)
    raise CourseError(f"{path} is not {expected}.")


def read_columns(
    path: Path, titles: Sequence[str], optional: Sequence[str] = ()
) -> list[tuple[str, list[str]]]:
    """For the small tables that staff type: where each row is, and its cells in these columns.

    A title may list alternatives, as in "student|login". Each row's first with a value counts.
    """

    def is_header(header: Row, _: list[Row]) -> bool:
        return all(find_column(header, *title.split("|")) is not None for title in titles)

    first_names = ", ".join(title.partition("|")[0] for title in titles)
    table = read_table(path, is_header, f"a table with the columns {first_names}")
    columns = [
        [column for column in map(table.column, title.split("|")) if column is not None]
        for title in (*titles, *optional)
    ]
    return [
        (table.where(row), [next((row[c] for c in choice if row[c]), "") for choice in columns])
        for row in table.body
        if row.cells != table.header.cells and not row[0].startswith("#")
    ]


def plain_id(text: str) -> str:
    """An id as it was before a spreadsheet took it for a number."""
    number = re.fullmatch(r"'?([0-9]{1,3}(?:[,. '\u202f][0-9]{3})+|[0-9]+)(?:[.,]0{1,2})?", text)
    return re.sub(r"\D", "", number[1]) if number else unicodedata.normalize("NFC", text).casefold()


def csv_bytes(rows: Iterable[Sequence[object]], encoding: str = "utf-8-sig") -> bytes:
    """With the mark that Excel needs to read UTF-8, and no text that it would run as a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode(encoding, errors="replace")
