import json
import zipfile

import pytest

from autograder.assignment.fingerprints import software
from autograder.errors import CourseError
from autograder.lms.sheets import read_sheet
from autograder.table import csv_bytes
from tests.grader.course_shell import CANVAS_SHEET, MOODLE_SHEET, notebook, zipped


def filled(room, sheet, *options):
    path = room.write("sheet.csv", sheet)
    room.status = room.run("export", "moments", "--into", path, *options)
    return path.read_bytes()


def canvas_with(first="", second="5.00", third="5.00"):
    sheet = CANVAS_SHEET.replace("4.50,,", f"4.50,{first},").replace("3.00,,", f"3.00,{second},")
    return sheet.replace("jn,A,,,", f"jn,A,,{third},")


def test_only_final_marks_are_exported(graded, master):
    graded.collect({"núñezjosé_103_9100_moments.ipynb": notebook(master)})
    (graded.home / "submitted/ann-lee-11").rename(graded.outside / "gone")
    rows = graded.export()
    assert {who: (row["status"], row["mark"], row["variance"]) for who, row in rows.items()} == {
        "leeann-101": ("needs marking", "", "3"),
        "leeann-102": ("marked", "5", "0"),
        "núñezjosé-103": ("not graded", "", ""),
        "roecy-104": ("unreadable", "", ""),
        "ann-lee-11": ("missing", "", ""),
        "李-明-12": ("marked", "5", "0"),
    }
    assert all(who in graded.printed for who, row in rows.items() if not row["mark"])
    assert (rows["leeann-102"]["flagged_late"], rows["leeann-102"]["late_penalty"]) == ("yes", "0")
    assert "Canvas flagged" in graded.feedback("leeann-102")


def test_text_never_becomes_a_formula():
    written = csv_bytes([["=1+1", " @x", "-y", "\tz", -1.5, "Ann"]]).decode("utf-8-sig")
    assert written == "'=1+1,' @x,'-y,'\tz,-1.5,Ann\r\n"


def excel_in_europe(text):
    text = text.replace(",", ";").replace('"Lee; Ann"', "Lee, Ann").replace(".", ",")
    return ("sep=;\n" + text + ";;;;;;;\n").replace("\n", "\r\n").encode("cp1252")


SAVED = [
    str.encode,
    excel_in_europe,
    lambda text: text.replace(",", "\t").encode(),
    lambda text: ("Marks\n\n" + text).strip().replace(",102,", ",102.0,").encode("utf-8-sig"),
]


def test_canvas_gradebook_changes_only_in_its_marks(graded):
    for save in SAVED:
        assert filled(graded, save(CANVAS_SHEET)) == save(canvas_with())
    assert "handed in nothing:\n  Ott, Di" in graded.printed
    assert "match no row of the sheet:\n  ann-lee-11" in graded.printed
    assert graded.status == 1


def test_marks_and_feedback_outlast_a_newly_installed_package(graded, monkeypatch, request):
    before, page = graded.export(), graded.feedback("núñezjosé-103")
    graded.write("site/newcomer-1.0.dist-info/METADATA", "Name: newcomer")
    monkeypatch.syspath_prepend(graded.outside / "site")
    software.cache_clear()
    request.addfinalizer(software.cache_clear)

    assert graded.export() == before
    assert before["núñezjosé-103"]["mark"] == "5"
    assert graded.feedback("núñezjosé-103") == page
    assert "Graded before the installed packages changed: 6." in graded.printed
    graded.run("grade", "moments", "--jobs", 1)
    assert "6 graded now" in graded.printed
    assert graded.export() == before
    assert "packages changed" not in graded.printed


def test_marks_already_in_the_sheet(graded):
    assert filled(graded, canvas_with("7", "EX", "2")) == canvas_with("7", "EX").encode()
    assert "leeann-101 (needs marking); the sheet keeps its 7" in graded.printed
    assert "núñezjosé-103: 2 → 5.00" in graded.printed


def test_column_and_points_are_never_guessed(graded):
    def other(sheet):
        return sheet.replace("Moments (81)", "Homework 1 (81)").replace("10.00", "100.00")

    for options, advice in (((), "--column"), (("--column", "homework 1"), "--scale")):
        assert filled(graded, other(CANVAS_SHEET), *options) == other(CANVAS_SHEET).encode()
        assert graded.status == 2
        assert advice in graded.printed
    scaled = filled(graded, other(CANVAS_SHEET), "--column", "Homework 1", "--scale")
    assert scaled == other(canvas_with("", "50.00", "50.00")).encode()


def test_moodle_worksheet_in_any_language(graded):
    done = MOODLE_SHEET.replace('grading",,', 'grading",8.00,', 1).replace(
        'grading",,', 'grading",5.00,'
    )
    assert filled(graded, MOODLE_SHEET) == done.encode()

    def german(text):
        text = text.replace("Participant ", "Teilnehmer/in").replace("Grade", "Bewertung")
        for number in ("10", "8", "5"):
            text = text.replace(f"{number}.00", f'"{number},00"')
        return text.replace("Identifier", "ID")

    assert filled(graded, german(MOODLE_SHEET)) == german(done).encode()
    other = MOODLE_SHEET.replace("Participant 1", "Participant 7")
    assert filled(graded, other) == other.encode()
    assert "own participant ids" in graded.printed


def test_a_moodle_groups_id_is_not_a_participants(graded):
    rows = ["Identifier,Full name,Group,Grade,Maximum Grade", "Participant 11,Cy,Other,,10"]
    rows += ["Participant 21,Di,Ann Lee,{0},10", "Participant 22,Ed,Ann Lee,{0},10"]
    sheet = "\n".join(rows)
    assert filled(graded, sheet.format("")) == sheet.format("8.00").encode()


def test_reordered_columns(graded):
    sheet = "Grade,Maximum Grade,Full name,Identifier\n{},1E+01,Ann Lee,Participant 11\n"
    assert filled(graded, sheet.format("")) == sheet.format("8.00").encode()


def test_other_files_are_refused(graded):
    filled(graded, CANVAS_SHEET.replace("10.00", "#REF!"))
    assert "line 3: '#REF!' should be the points possible" in graded.printed
    for content, advice in (
        (b"PK\x03\x04", "Save it as CSV"),
        (zipped({"xl/workbook.xml": "<workbook/>"}), "Save it as CSV"),
        (CANVAS_SHEET.encode("utf-16"), "Save it as CSV"),
        (b"a,b\n1,2\n", "is not a Canvas"),
    ):
        assert filled(graded, content) == content
        assert advice in graded.printed


def test_feedback_is_fresh_and_goes_to_its_owner(graded):
    def packed():
        graded.run("export", "moments", "--feedback", graded.outside / "f.zip")
        with zipfile.ZipFile(graded.outside / "f.zip") as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}

    assert not any("_101_" in name for name in packed())
    graded.mark_by_hand("leeann-101", 1.5)
    pages = packed()
    owners = {
        "leeann_101_9001_": "leeann-101",
        "leeann_102_9002_": "leeann-102",
        "núñezjosé_103_9003_": "núñezjosé-103",
        "roecy_104_9004_": "roecy-104",
        "Ann Lee_11_assignsubmission_file_/": "ann-lee-11",
        "李 明_12_assignsubmission_file_/": "李-明-12",
    }
    assert len(pages) == len(owners)
    for start, owner in owners.items():
        page = pages[start + ("moments-feedback.html" if "/" in start else "feedback.ipynb")]
        page = page if "/" in start else json.loads(page)["cells"][0]["source"]
        assert [student for student in owners.values() if student in page] == [owner]
        assert "Rubric" not in page
    assert "9.5 / 10" in pages["leeann_101_9001_feedback.ipynb"]


@pytest.mark.parametrize("public", [False, True])
def test_report(graded, public):
    path = graded.outside / "report.html"
    assert graded.run("report", "moments", "--output", path, *["--public"] * public) == 0
    shown, _, staff = path.read_text().partition("<details>")
    assert "median <strong>5</strong>" in shown
    assert "from the lowest: 0, 0, 0, 0, 0, 3, 0, 0, 2, 0" in shown
    assert '<td class="number">1</td><td>This divides by n − 1' in shown
    assert "Group 1: 2 students on 1. Variance" in shown
    for secret in ("Rubric: two points", "roecy-104 (unreadable)", "núñezjosé-103, 李-明-12"):
        assert secret not in shown
        assert (secret in staff) != public


@pytest.mark.parametrize(
    ("name", "title", "is_its_column"),
    [
        ("ps1", "PS 1: Moments", True),
        ("ps1", "PS1 - 10 points", True),
        ("ps1_2", "Week 3: PS 1.2", True),
        ("ps1-redo", "PS 1 redo (optional)", True),
        ("ps1", "PS 1.5", False),
        ("ps1", "PS 1 redo (optional)", False),
        ("ps11", "PS 1.1", False),
        ("ps1_2", "PS 12", False),
    ],
)
def test_a_neighbours_column_is_not_taken(tmp_path, name, title, is_its_column):
    (path := tmp_path / "grades.csv").write_text(f"Student,ID,{title} (81)\nAnn,101,\n")
    if is_its_column:
        assert read_sheet(path, name, None, ["ps1", "ps1-redo"]).column == 2
    else:
        with pytest.raises(CourseError, match="no column"):
            read_sheet(path, name, None, ["ps1", "ps1-redo"])
