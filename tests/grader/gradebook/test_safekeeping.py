"""Records survive: damage, a careless copy, a wrong file name, and the end of term."""

import shutil
import stat

import pytest
from nbgrader import api
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import create_engine

from autograder.course import Course
from autograder.gradebook import backups
from autograder.gradebook.safekeeping import marking_session
from tests.grader.term import GRADEBOOK, Term, moodle, work

ANN, BO = "leeann-101", "wubo-102"
FINAL = {ANN: 9, BO: 4.8}
NEXT_YEAR = {"when": (2028, 2, 6, 9, 0, 0)}


def damage(path, how):
    if how == "lost":
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    else:
        whole = path.read_bytes()
        path.write_bytes({"empty": b"", "cut": whole[: len(whole) // 2], "text": b"<<<<<<<"}[how])


@pytest.mark.parametrize(
    ("name", "how"),
    [
        *(("gradebook.db", how) for how in ("lost", "empty", "cut", "text")),
        *((".probbook/seed", how) for how in ("lost", "empty", "cut")),
        *((".probbook/collected/ps1.json", how) for how in ("lost", "cut")),
        (".probbook/roster.json", "empty"),
        (".probbook", "lost"),
        ("extensions.csv", "lost"),
    ],
)
def test_damage_stops_every_command_until_it_is_restored(marked, name, how):
    marked.extend("ps1,bwu,1 day")
    marked.ok("roster", marked.write("gradebook.csv", GRADEBOOK))
    damage(marked.home / name, how)
    for words in (
        ("grade", "ps1"),
        ("report", "ps1"),
        ("status",),
        ("release",),
        ("bundle", "ps1"),
        ("collect", "ps1", marked.outside / "download.zip"),
        ("new-term", "old"),
    ):
        assert "probbook restore latest" in marked.refused(*words)
        assert name in marked.printed
    marked.ok("restore", "latest")
    assert marked.marks() == {ANN: 9, BO: 5.4}


def test_a_gradebook_that_nbgrader_made_in_place_of_a_lost_one(marked):
    (marked.home / "gradebook.db").unlink()
    api.Base.metadata.create_all(create_engine(Course(marked.home).layout.db_url))
    assert "without probbook's marks" in marked.refused("grade", "ps1")


@pytest.mark.parametrize("name", ["gradebook.db", ".probbook"])
def test_a_loss_with_no_backup(marked, name):
    shutil.rmtree(marked.home / "gradebook-backups")
    damage(marked.home / name, "lost")
    assert "--start-afresh" in marked.refused("grade", "ps1")
    marked.refused("restore", "latest")
    marked.ok("restore", "--start-afresh")
    marked.grade()
    assert marked.marks()[BO] == 4.8


def test_lost_extensions_whose_backup_is_damaged_too(marked):
    marked.extend("ps1,102,2 days")
    marked.grade()
    for path in marked.home.rglob("extensions.csv"):
        path.unlink()
    assert "only its header" in marked.refused("status")
    marked.ok("restore", "--start-afresh")
    assert marked.marks() == FINAL


def test_going_back_and_undoing_that(marked):
    marked.ok("void", "ps1", "why", "--reason", "a slip")
    (number,) = [
        line.split()[0] for line in marked.ok("restore").splitlines() if "before void" in line
    ]
    undo = marked.ok("restore", number).partition("probbook restore ")[2].split()[0]
    assert marked.marks() == FINAL
    marked.ok("restore", undo)
    assert marked.marks()[ANN] == 6
    assert "Nothing is missing" in marked.refused("restore", "latest")


def test_the_history_is_bounded_and_holds_only_changes(marked, monkeypatch):
    monkeypatch.setattr(backups, "NEWEST", 3)
    course = Course(marked.home)
    for points in (0, 1, 2, 3):
        with marking_session(course):
            marked.mark_by_hand(ANN, points)
    kept = backups.read_backups(course)
    assert [backup.occasion for backup in kept] == ["after marking"] * 3
    marked.grade()
    assert backups.read_backups(course) == kept
    marked.ok("restore", kept[0].number)
    assert marked.marks()[ANN] == 7
    with marking_session(course):
        assert "formgrader" in marked.refused("new-term", "old")


@pytest.mark.parametrize("name", ["ML? 2027", "My%20Course", "a #1 {b}", "ML [2027]"])
def test_odd_characters_in_the_courses_path(term, tmp_path, name):
    room = Term(tmp_path / "parent", name)
    room.write(f"{name}/source/ps1/.ipynb_checkpoints/ps1.ipynb", "the solution")
    room.write(f"{name}/source/ps1/notes.pyc", "ignored")
    room.ok("release", "ps1")
    assert [path.name for path in (room.home / "release" / "ps1").iterdir()] == ["ps1.ipynb"]
    room.collect({"leeann_101_9001_ps1.ipynb": work(essay="So.")})
    room.grade()
    room.mark_by_hand(ANN, 3)
    assert room.marks() == {ANN: 9}
    assert (room.home / "gradebook.db").stat().st_size
    assert CourseDirectory(root=str(room.home)).db_url == Course(room.home).layout.db_url
    assert {path.name for path in room.outside.iterdir()} == {name, "download.zip", "marks.csv"}


def test_no_command_overwrites_what_it_did_not_write(marked):
    sheet, download = marked.write("sheet.csv", GRADEBOOK), marked.outside / "download.zip"
    (link := marked.outside / "link.csv").symlink_to(marked.home / "gradebook.db")
    own = [marked.home / name for name in ("gradebook.db", "nbgrader_config.py", ".probbook/seed")]
    for path in (sheet, download, link, *own):
        before = path.read_bytes()
        for words in (
            ("export", "--output"),
            ("export", "--feedback"),
            ("report", "--output"),
            ("bundle", "--output"),
        ):
            assert str(path) in marked.refused(words[0], "ps1", words[1], path)
        assert path.read_bytes() == before
    marked.refused("export", "ps1", "--output", "extensions.csv")
    marked.refused("export", "ps1", "--into", sheet, "--feedback", download)
    assert sheet.read_text() == GRADEBOOK

    assert marked.marks() == marked.marks() == FINAL
    with (marked.outside / "marks.csv").open("a") as file:
        file.write("my own note\n")
    assert "has changed since" in marked.refused("export", "ps1", "--output", file.name)


def test_a_private_sheet_stays_private(marked):
    (sheet := marked.write("private/sheet.csv", GRADEBOOK)).chmod(0o600)
    (link := marked.outside / "link.csv").symlink_to(sheet)
    marked.ok("export", "ps1", "--into", link)
    marked.ok("export", "ps1", "--into", link, "--output", copy := marked.outside / "copy.csv")
    assert link.is_symlink()
    for path in (sheet, copy):
        assert (stat.S_IMODE(path.stat().st_mode), "9.00" in path.read_text()) == (0o600, True)


@pytest.mark.parametrize(
    ("files", "when"),
    [
        ({"new_201_9901_ps1.ipynb": "a", "next_202_9902_ps1.ipynb": "b"}, {}),
        ({"new_201_9901_ps1.ipynb": "a"}, NEXT_YEAR),
        ({moodle("New", 5): "a"}, NEXT_YEAR),
    ],
)
def test_next_years_class_is_refused(marked, files, when):
    assert marked.collect(files, **when) == 2
    assert "probbook new-term" in marked.printed
    assert marked.marks() == FINAL
    assert "new-term" in marked.refused("roster", marked.write("g.csv", "Student,ID\nNew,201\n"))


def test_a_few_latecomers_are_not_a_new_class(term):
    term.collect({moodle(f"Student {n}", n): work() for n in range(1, 6)})
    term.grade()
    assert term.collect({moodle("Di", 8): "a", moodle("Ed", 9): "b"}) == 0


def test_a_new_term(marked):
    marked.extend("ps1,102,1 day")
    seed = Course(marked.home).seed
    marked.configure("c.Deadlines.due = {'ps1': '2028-02-04 23:59 Europe/London'}")
    assert "probbook new-term" in marked.refused("grade", "ps1")
    marked.ok("new-term", "2027")
    assert "exists already" in marked.refused("new-term", "2027")
    marked.set_master(points=1)
    marked.collect({"wubo_102_9902_ps1.ipynb": work("wrong")}, **NEXT_YEAR)
    marked.grade()
    assert marked.marks() == {BO: 0}
    assert Course(marked.home).seed != seed

    (marked.outside / "marks.csv").unlink()
    marked.home = shutil.move(marked.home / "past-terms/2027", marked.outside / "elsewhere")
    assert marked.marks() == {ANN: 9, BO: 5.4}


def test_an_interrupted_new_term_is_finished(marked, monkeypatch):
    def move(source, target, real=shutil.move):
        if source.name == "feedback":
            raise KeyboardInterrupt
        real(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "move", move)
        assert marked.run("new-term", "2027") == 130
    assert "Run it again" in marked.refused("status")
    marked.ok("new-term", "2027")
    marked.home /= "past-terms/2027"
    assert marked.marks() == FINAL
