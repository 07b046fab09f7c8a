import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.errors import CourseError
from autograder.table import read_table

CELL = st.tuples(st.text('ab ,;"\n', max_size=5), st.booleans())


def read(path):
    return read_table(path, lambda header, _: header.cells[:2] == ["id", "mark"], "a table")


def written(text, quoted):
    is_plain = not quoted and not set(text) & set(',;"\n')
    return text if is_plain else '"' + text.replace('"', '""') + '"'


@given(
    st.lists(CELL, min_size=2, max_size=5),
    st.sampled_from(",;"),
    st.sampled_from(["\n", "\r\n", ""]),
    st.data(),
)
def test_setting_a_cell_changes_no_other_byte(tmp_path_factory, cells, separator, end, data):
    def sheet(cells):
        return f"id{separator}mark\n" + separator.join(written(*cell) for cell in cells) + end

    path = tmp_path_factory.mktemp("table") / "sheet.csv"
    path.write_bytes(sheet(cells).encode())
    table, column = read(path), data.draw(st.integers(0, len(cells) - 1))
    table.set(table.rows[1], column, "7.5")
    cells[column] = ("7.5", written(*cells[column]).startswith('"'))
    assert table.to_bytes().decode() == sheet(cells)
    _, row = csv.reader(io.StringIO(sheet(cells), newline=""), delimiter=separator)
    assert table.rows[1].cells == [cell.strip() for cell in row]


def test_an_open_quotation_mark_does_not_swallow_the_rows_below(tmp_path):
    (path := tmp_path / "sheet.csv").write_text('id,mark\n1,\n"2,\n3,\n')
    with pytest.raises(CourseError, match="line 3: a quotation mark is not closed"):
        read(path)
