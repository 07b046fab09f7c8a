"""Marks go stale only with what they depend on, and looking at them changes nothing."""

import zipfile
from pathlib import Path

import pytest

from tests.grader.course_shell import CourseShell, read_csv
from tests.grader.support import command
from tests.grader.term import LENIENT, STRICT, work

ANN, BO = "leeann-101", "wubo-102"
FINAL = {ANN: 9, BO: 4.8}


@pytest.mark.parametrize(
    "line",
    [
        "c.Probbook.seconds = {'ps2/square': 5, 'elsewhere': 1}",
        "c.Probbook.memory_mb = 2048; c.Probbook.cell_seconds = 30",
        "c.Probbook.preload = []; c.Probbook.seed = 5",
    ],
)
def test_options_that_do_not_bear_on_an_assignment(marked, line):
    marked.configure(line)
    marked.set_master(test=f"{STRICT}  # three squared")
    assert marked.marks() == FINAL


@pytest.mark.parametrize("key", ["ps1/square", "square"])
def test_looking_at_stale_marks_changes_nothing(marked, key):
    page, config = marked.feedback(BO), (marked.home / "nbgrader_config.py").read_text()
    before = marked.records()
    marked.configure(f"c.Probbook.seconds = {{{key!r}: 5}}")
    assert set(marked.marks().values()) == {"not graded"}
    for words in (("report", "ps1"), ("status",), ("status", "ps1"), ("status", BO), ("roster",)):
        marked.ok(*words)
    assert (marked.records(), marked.feedback(BO)) == (before, page)
    (marked.home / "nbgrader_config.py").write_text(config)
    assert marked.marks() == FINAL


def test_format_1_outlasts_a_limit_for_another_assignment(tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "stored/format-1.zip") as archive:
        archive.extractall(tmp_path / "stored")
    room = CourseShell(tmp_path, tmp_path / "stored/course")
    room.configure("c.Probbook.seconds = {'ps1/sign-test': 5}")
    stored = (room.home / "gradebook.db").read_bytes()
    room.run("export", "moments", "--output", tmp_path / "m.csv", "--feedback", tmp_path / "f.zip")
    assert read_csv(tmp_path / "m.csv")["leeann-102"]["mark"] == "4.4"
    assert (room.home / "gradebook.db").read_bytes() == stored
    with zipfile.ZipFile(tmp_path / "f.zip") as archive:
        assert "leeann_102_9002_feedback.ipynb" in archive.namelist()


@pytest.mark.parametrize("is_graded", [False, True])
def test_points_changed_and_changed_back(marked, is_graded):
    marked.set_master(points=8)
    if is_graded:
        assert "ps1/why (the question's points changed)" in marked.grade()
        assert "0 graded now" in marked.printed
    assert marked.marks() == {ANN: "needs marking", BO: 4.8}
    marked.set_master(points=4)
    assert marked.marks() == FINAL
    marked.grade()
    assert marked.marks() == FINAL
    with marked.gradebook() as gradebook:
        assert not gradebook.find_submission("ps1", ANN).needs_manual_grade


def test_a_mark_saved_again_is_for_the_new_points(marked):
    marked.set_master(points=8)
    marked.grade()
    marked.mark_by_hand(ANN, 6)
    assert marked.marks()[ANN] == 12
    marked.set_master(points=4)
    marked.grade()
    assert marked.marks()[ANN] == "needs marking"


def test_an_override_that_a_regrade_overtakes(term):
    term.collect({f"s{n}x_{n}_{n}_ps1.ipynb": work("rounded") for n in (1, 2)})
    term.grade()
    term.mark_by_hand("s1x-1", 2, "square")
    term.mark_by_hand("s2x-2", 6, "square")
    term.set_master(test=LENIENT)
    assert "s1x-1: ps1/square (the automatic mark changed)" in term.grade()
    term.run("grade", "ps1", "--force", "--jobs", 1)
    assert term.marks() == {"s1x-1": "needs marking", "s2x-2": 6}
    term.mark_by_hand("s1x-1", 2, "square")
    term.run("grade", "ps1", "--force", "--jobs", 1)
    assert term.marks()["s1x-1"] == 2


def test_a_comment_on_an_earlier_answer_stays_flagged(marked):
    with marked.gradebook() as gradebook:
        gradebook.find_grade("square", "ps1", "ps1", BO).extra_credit = 1
        gradebook.db.commit()
    marked.collect(
        {"wubo_102_9010_ps1.ipynb": work("wrong")}, *marked.times(n102="2027-02-08 12:00")
    )
    for _ in range(2):
        marked.run("grade", "ps1", "--force", "--jobs", 1)
        assert marked.marks()[BO] == "needs marking"


def test_nbgraders_export_leaves_unmarked_work_blank(marked):
    marked.collect({"roecy_103_9003_ps1.ipynb": work(essay="Unmarked.")})
    marked.collect({"ott_104_9004_ps1.ipynb": "{"})
    marked.grade()
    marked.extend("ps1,102,1 day")
    done = command(marked.home, "nbgrader", "export")
    assert done.returncode == 0, done.stderr
    rows = read_csv(marked.home / "grades.csv", "student_id")
    scores = {student: row["score"] for student, row in rows.items()}
    assert scores == {ANN: "9.0", BO: "5.4", "roecy-103": "", "ott-104": ""}
