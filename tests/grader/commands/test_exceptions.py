"""Resubmissions, emailed work, excuses, and questions that are made void or rescaled."""

import shutil

import pytest

from tests.grader.term import DAY_LATE, GRADEBOOK, ON_TIME, TWO_DAYS_LATE, moodle, work, worksheet

ANN, BO = "leeann-101", "wubo-102"


def on(day):
    return {"when": (2027, 2, day, 9, 0, 0)}


def test_a_moodle_student_goes_back_to_an_earlier_file(term):
    file = moodle("Ann", 11)
    for day, text, kept in (
        (1, "A", "A"),
        (2, "B", "B"),
        (3, "A", "A"),
        (2, "B", "A"),
        (4, "B", "B"),
    ):
        assert term.collect({file: text}, **on(day)) == 0
        assert term.submitted() == {"ann-11/work.ipynb": kept}


def test_going_back_in_an_unpacked_download_is_held_until_the_times_show_it(term):
    file = moodle("Ann", 11)
    term.collect({file: "A"}, when=(2020, 1, 1, 0, 0, 0))
    term.collect({file: "B"}, *term.times(n11=ON_TIME), when=(2020, 1, 2, 0, 0, 0))
    folder = term.write(f"unpacked/{file}", "A").parents[1]
    assert term.run("collect", "ps1", folder) == 1
    assert term.submitted()["ann-11/work.ipynb"] == "B"
    term.ok("collect", "ps1", folder, *term.times(n11=DAY_LATE))
    assert term.submitted()["ann-11/work.ipynb"] == "A"


@pytest.mark.parametrize("first", [ON_TIME, DAY_LATE])
@pytest.mark.parametrize("has_old_times", [False, True])
def test_a_resubmission_without_its_time_is_held(term, first, has_old_times):
    times = term.times(n11=first)
    term.collect({moodle("Ann", 11): work("wrong")}, *times, **on(6))
    for day, square in ((7, "rounded"), (8, "right")):
        term.collect({moodle("Ann", 11): work(square)}, *times * has_old_times, **on(day))
        assert "Held for a time" in term.printed
    term.grade()
    assert term.marks() == {"ann-11": "needs a time"}
    assert "--times" in term.ok("status")
    term.collect({moodle("Ann", 11): work()}, *term.times(n11=TWO_DAYS_LATE), **on(8))
    assert term.marks() == {"ann-11": 4.8}


@pytest.mark.parametrize("has_old_worksheet", [False, True])
def test_a_latecomer_without_a_time_is_held_if_the_class_has_times(term, has_old_worksheet):
    ann, files = (11, "Ann", "ann", ON_TIME), {moodle("Ann", 11): work()}
    times = "--times", term.write("old.csv", worksheet(ann, (12, "Bo", "bo")))
    term.collect(files, *times, **on(5))
    files[moodle("Bo", 12)] = work()
    term.collect(files, *times * has_old_worksheet, **on(7))
    term.grade()
    assert term.marks() == {"ann-11": 6, "bo-12": "needs a time"}
    term.collect(files, *term.times(n12=TWO_DAYS_LATE), **on(7))
    assert term.marks() == {"ann-11": 6, "bo-12": 4.8}


def test_work_that_canvas_flags_is_held_if_the_class_has_times(marked):
    files = {"roecy_LATE_103_9003_ps1.ipynb": work(), "ottdi_105_9004_ps1.ipynb": work()}
    files["leeann_101_9001_ps1.ipynb"] = work(essay="So.")
    files["wubo_LATE_102_9002_ps1.ipynb"] = work()
    marked.collect(files)
    marked.grade()
    assert marked.marks() == {ANN: 9, BO: 4.8, "roecy-103": "needs a time", "ottdi-105": 6}
    marked.collect(files, *marked.times(n103=DAY_LATE))
    assert marked.marks()["roecy-103"] == 5.4


def test_a_table_of_times_may_list_the_late_alone(term):
    files = {moodle("Ann", 11): work(), moodle("Bo", 12): work()}
    term.collect(files, *term.times(n12=DAY_LATE))
    term.collect(files)
    term.grade()
    assert term.marks() == {"ann-11": 6, "bo-12": 5.4}


def test_an_extension_never_brings_the_due_date_forward(marked):
    marked.extend("ps1,102,2027-02-06 18:00")
    marked.configure('c.Deadlines.due = {"ps1": "2027-02-08 23:59 UTC"}')
    assert marked.marks()[BO] == 6
    marked.extend("ps1,101,2026-02-12 18:00")
    assert "line 2: this extension ends on 2026-02-12" in marked.refused("status", "ps1")


def test_a_deleted_folder_does_not_come_back_on_time(marked):
    shutil.rmtree(marked.home / "submitted" / BO)
    files = {"wubo_LATE_102_9002_ps1.ipynb": work()}
    marked.collect(files)
    assert marked.marks()[BO] == "needs a time"
    marked.collect(files, *marked.times(n102=TWO_DAYS_LATE))
    assert marked.marks()[BO] == 4.8


def test_canvas_says_whether_a_resubmission_could_be_late(marked):
    marked.collect(
        {"leeann_101_9010_ps1.ipynb": work(), "wubo_LATE_102_9011_ps1.ipynb": work("wrong")}
    )
    marked.grade()
    marked.mark_by_hand(ANN, 0)
    assert marked.marks() == {ANN: 6, BO: "needs a time"}
    marked.configure("c.Deadlines.percent_per_day = 0")
    assert marked.marks()[BO] == 0


def test_no_download_undoes_emailed_work(marked):
    mail = marked.write("mended.ipynb", work("wrong"))
    marked.ok(
        "collect", "ps1", mail, "--student", 102, "--time", ON_TIME, "--reason", "upload failed"
    )
    old, new = (
        {"wubo_LATE_102_9002_ps1.ipynb": work()},
        {"wubo_LATE_102_9050_ps1.ipynb": work("rounded")},
    )
    assert marked.collect(old, "--force", *marked.times(n102=TWO_DAYS_LATE), **on(20)) == 0
    assert marked.collect(new, **on(21)) == 1
    assert "outside the LMS stands" in marked.printed
    assert marked.submitted()[f"{BO}/mended.ipynb"] == work("wrong")
    assert marked.submitted()[f"{BO}/timestamp.txt"].startswith(ON_TIME)
    assert "upload failed" in marked.ok("status", BO)

    marked.collect(new | {"leeann_101_9051_ps1.ipynb": "not asked for"}, "--student", BO)
    assert marked.submitted()[f"{BO}/ps1.ipynb"] == work("rounded")
    assert marked.submitted()[f"{ANN}/ps1.ipynb"] == work(essay="So.")
    assert "outside the LMS" not in marked.ok("status", BO)


def test_emailed_work_from_a_student_who_handed_in_nothing(marked):
    mail = marked.write("ps1.ipynb", work())
    assert "Is it wubo-102?" in marked.refused("collect", "ps1", mail, "--student", "wu")
    marked.ok("roster", marked.write("gradebook.csv", GRADEBOOK))
    assert "could be" in marked.refused("collect", "ps1", mail, "--student", "Roe, Cy")
    marked.ok("collect", "ps1", mail, "--student", "croe2", "--time", DAY_LATE)
    marked.collect({"roecy_104_9100_ps1.ipynb": work("wrong")})
    marked.grade()
    assert marked.filled(GRADEBOOK, "--feedback", marked.outside / "f.zip") == [
        "9.00",
        "4.80",
        "",
        "5.40",
    ]
    assert "send them from the zip:\n  roecy-104" in marked.printed
    assert marked.collect({"leeann_101_9001_ps1.ipynb": "a"}, "--student", "croe") == 2


def test_emailed_work_under_a_number_that_the_lms_confirms_later(marked):
    marked.ok(
        "collect", "ps1", marked.write("a.ipynb", work()), "--student", 777, "--time", ON_TIME
    )
    marked.collect({"zed_777_9100_ps1.ipynb": work("wrong")})
    marked.grade()
    assert marked.marks() == {ANN: 9, BO: 4.8, "777": 6}


def test_excusing(marked):
    marked.ok("roster", marked.write("gradebook.csv", GRADEBOOK))
    marked.ok("excuse", "ps1", "alee", "square", "--reason", "no laptop")
    marked.ok("excuse", "ps1", "croe", "--reason", "in hospital")
    assert marked.filled(GRADEBOOK) == ["7.50", "4.80", "EX", ""]
    assert "You were excused from “square”" in marked.feedback(ANN)
    assert "no laptop" not in marked.feedback(ANN)
    marked.ok("excuse", "ps1", "alee", "why", "--reason", "ill")
    assert marked.marks()[ANN] == "excused"
    marked.ok("excuse", "ps1", "101", "square", "why", "--undo", "--reason", "wrong student")
    assert marked.marks() == {ANN: 9, BO: 4.8, "roecy-103": "excused"}
    assert all(reason in marked.ok("status", "ps1") for reason in ("no laptop", "wrong student"))
    assert "nothing of the kind" in marked.refused("excuse", "ps1", BO, "--undo", "--reason", "x")
    assert "square, why" in marked.refused("excuse", "ps1", BO, "sqare", "--reason", "x")


def test_moodle_has_no_mark_for_excused(term):
    term.collect({moodle("Ann", 11): work()})
    term.grade()
    term.ok("excuse", "ps1", 11, "--reason", "ill")
    assert term.filled(worksheet((11, "Ann", "ann"))) == [""]
    assert "exclude their grades" in term.printed


def test_voiding_and_rescaling_keep_hand_marks(marked):
    marked.collect({"roecy_103_9003_ps1.ipynb": work("wrong", essay="Unmarked.")})
    marked.grade()
    for words, out_of, expected in (
        (("void", "ps1", "why"), 6, (6, 4.8, 0)),
        (("void", "ps1", "why", "--full-marks"), 10, (10, 8, 4)),
        (("rescale", "ps1", "why", 2), 8, (7.5, 4.8, "needs marking")),
        (("rescale", "ps1", "why", "--undo"), 10, (9, 4.8, "needs marking")),
    ):
        assert f"out of {out_of}." in marked.ok(*words, "--reason", "unclear wording")
        assert marked.marks() == dict(zip((ANN, BO, "roecy-103"), expected, strict=True))
        assert f"{expected[0]} / {out_of}" in marked.feedback(ANN)
        assert "0 graded now" in marked.grade()
    assert "0 or more" in marked.refused("rescale", "ps1", "why", "nan", "--reason", "x")


def test_unreadable_work_can_be_marked_by_hand(marked):
    marked.collect({"leeann_101_9010_ps1.py": "def square(x): return x * x"})
    marked.grade()
    marked.mark_by_hand(ANN, 6, "square")
    assert marked.marks()[ANN] == "unreadable"  # her 3 was for another essay
    marked.mark_by_hand(ANN, 1)
    marked.run("grade", "ps1", "--force", "--jobs", 1)
    assert marked.marks()[ANN] == 7
    assert "7 / 10" in marked.feedback(ANN)
    marked.collect({"leeann_101_9020_ps1.ipynb": work(essay="At last.")})
    assert "ps1/square (the answer changed), ps1/why (the answer changed)" in marked.grade()
