"""What goes back to the LMS opens there, and `status` says what to do next."""

import io
import zipfile

import nbformat
import pytest

from tests.grader.course_shell import zipped
from tests.grader.term import GRADEBOOK, moodle, work, worksheet


def packed(term):
    term.run("export", "ps1", "--feedback", term.outside / "feedback.zip")
    with zipfile.ZipFile(term.outside / "feedback.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def as_canvas_delivers(term, files):
    """It finds the user and the file by the first two numbers, and gives ours that file's name."""
    names = {tuple(name.split("_")[1:3]): name.split("_", 3)[3] for name in files}
    term.collect(files)
    term.grade()
    ((entry, content),) = packed(term).items()
    return names[tuple(part for part in entry.split("_") if part.isdecimal())[:2]], content


def test_a_notebook_comes_back_as_a_notebook(term):
    essay = "It costs \\$5 or \\$6, as $a<b_1$.\n\n`x * y`"
    files = {"ann_1_7_ps1.ipynb": work(essay=essay), "ann_1_8_notes.pdf": "%PDF"}
    term.collect(files)
    term.grade()
    term.mark_by_hand("ann-1", 3)
    name, content = as_canvas_delivers(term, files)
    nbformat.validate(notebook := nbformat.reads(content.decode(), 4))
    (cell,) = notebook.cells
    assert (name, cell.cell_type) == ("ps1.ipynb", "markdown")
    assert "9 / 10" in cell.source
    assert "&#36;a&lt;b_1&#36;" in cell.source
    assert not set("\n$`") & set(cell.source)


def test_a_zip_comes_back_as_a_zip(term):
    name, content = as_canvas_delivers(term, {"ann_1_7_all.zip": zipped({"ps1.ipynb": work()})})
    assert name == "all.zip"
    assert b"6 / 10" in zipfile.ZipFile(io.BytesIO(content)).read("ps1-feedback.html")


def test_a_script_comes_back_as_comments(term):
    name, content = as_canvas_delivers(term, {"ann_1_7_ps1.py": "pass"})
    assert name == "ps1.py"
    assert b"could not be read" in content
    assert all(line.startswith(b"# ") for line in content.splitlines())


def test_what_could_not_open_is_left_for_a_person(term):
    term.collect({"ann_1_7_ps1.pdf": "%PDF"})
    term.grade()
    assert list(packed(term)) == ["ann-1/ps1-feedback.html"]
    assert "send them from the zip:\n  ann-1" in term.printed


@pytest.mark.parametrize(
    ("file", "sheet", "steps"),
    [
        ("leeann_101_7_ps1.ipynb", GRADEBOOK, ["Canvas", "1. Grades", "2. On the assignment"]),
        (
            moodle("Ann", 11),
            worksheet((11, "Ann", "ann")),
            ["Moodle", "1. Upload grading worksheet", "2. Upload multiple", "must go first"],
        ),
    ],
)
def test_the_steps_to_upload(term, file, sheet, steps):
    term.collect({file: work()})
    term.grade()
    term.filled(sheet, "--feedback", term.outside / "f.zip")
    places = [term.printed.index(step) for step in steps]
    assert places == sorted(places)


def test_status_gives_the_next_step(term):
    def next_step():
        return term.ok("status").splitlines()[2].removeprefix("  Next: ")

    assert next_step() == "probbook release ps1"
    assert not (term.home / "gradebook.db").exists()
    term.ok("release", "ps1")
    term.ok("roster", term.write("gradebook.csv", GRADEBOOK))
    assert next_step() == "probbook collect ps1 DOWNLOAD"
    term.collect({"leeann_101_7_ps1.ipynb": work(essay="So."), "wubo_102_8_ps1.ipynb": work()})
    assert next_step() == "probbook grade ps1"
    term.grade()
    assert next_step() == "probbook formgrader"
    assert "marked: 1; needs marking: 1; not handed in: 2" in term.printed
    for points in (3, 4):
        term.mark_by_hand("leeann-101", points)
        assert next_step().startswith("probbook export ps1")
        term.filled(GRADEBOOK)
        assert next_step().startswith("nothing")
    assert "ps1:\n  10 / 10\n" in term.ok("status", "Ann Lee")
    assert "ps2:\n  nothing handed in" in term.printed
    assert "none of: ps1, ps2" in term.refused("status", "ps3")
