"""A term stored in each released format must give the same marks in this release.

Each zip holds a whole course as that release left it, and the tables that it exported. Format 1
has a Markdown and an ordinary assignment, simulated students from Canvas and Moodle, hand marks,
a comment, an override, extra credit, a resubmission, an extension and two late penalties.
Never change a zip: add one for a new format.
"""

import zipfile
from pathlib import Path

import pytest

from tests.grader.course_shell import CourseShell, read_csv

STORED = sorted((Path(__file__).parent / "stored").glob("format-*.zip"))


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.stem)
@pytest.mark.parametrize("assignment", ["moments", "ps1"])
def test_the_same_marks_before_and_after_a_regrade(tmp_path, stored, assignment):
    with zipfile.ZipFile(stored) as archive:
        archive.extractall(tmp_path / "stored")
    room = CourseShell(tmp_path, tmp_path / "stored/course", assignment)
    expected = read_csv(tmp_path / f"stored/exported/{assignment}.csv")
    assert any(row["late_penalty"] not in ("", "0") for row in expected.values())

    def exported():
        return {
            student: {column: row[column] for column in expected[student]}
            for student, row in room.export().items()
        }

    assert exported() == expected
    room.run("grade", assignment, "--force", "--jobs", 1)
    assert f"{len(expected)} graded now" in room.printed
    assert "marks that moved" not in room.printed
    assert exported() == expected
    if assignment == "moments":
        assert "Say why." in room.feedback("leeann-102")
