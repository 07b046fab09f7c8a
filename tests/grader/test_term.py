"""One assignment's whole life, through the installed command and the marking page."""

import subprocess
import sys
import zipfile

from tests.grader.course_shell import CANVAS_SHEET, ESSAY, notebook, read_csv, zipped
from tests.grader.marking_server import PROBBOOK, UNACTIVATED, Desk, Server


def probbook(room, *words, status=0):
    options = {"cwd": room.home, "env": UNACTIVATED, "capture_output": True, "text": True}
    done = subprocess.run([PROBBOOK, *words], **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def test_help_imports_nothing_heavy():
    code = "import sys, autograder.cli as c; c.build_parser(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "nbgrader", "sqlalchemy", "traitlets"}.isdisjoint(loaded)


def test_a_term(room, master, page):
    room.configure("c.Deadlines.due = {'moments': '2027-02-05 23:59 America/Toronto'}")
    room.configure("c.Deadlines.percent_per_day = 20")
    probbook(room, "release")
    work = {
        "leeann_LATE_101_9001_moments.ipynb": notebook(master, essay=ESSAY),
        "leeann_102_9002_moments.ipynb": notebook(master, "unbiased"),
        "núñezjosé_103_9003_moments.ipynb": "<<<<<<< HEAD",
    }
    times = room.write("times.csv", "student,time\n101,2027-02-06 08:00\n")
    probbook(room, "collect", "moments", room.write("1.zip", zipped(work)), "--times", times)
    assert "núñezjosé-103 (unreadable)" in probbook(room, "grade", "moments", status=1)

    with Server(room.home) as server:
        desk = Desk(page, server.link)
        desk.go("assignment=moments&question=moments/bias")
        if "could not be run" in page.content():
            desk.press("ArrowRight")
        desk.says(".work", ESSAY)
        desk.says(".rubric", "Rubric: two points")
        desk.press("p", *"1.5", "Escape")
        desk.write("Say by how much.")
        desk.press("Control+Enter")
    assert "moments: none left to mark by hand" in server.printed
    assert "7.6 / 10" in room.feedback("leeann-101")

    # The check is mended to accept either divisor, and the unreadable file is handed in again.
    check = room.home / "solutions/moments/checks/variance.py"
    lenient = check.read_text().replace("seconds=1", "seconds=1, compare=Close(0.6, 0)")
    check.write_text(lenient.replace("import Exercise", "import Close, Exercise"))
    del work["núñezjosé_103_9003_moments.ipynb"]
    work["núñezjosé_103_9050_moments-1.ipynb"] = notebook(master)
    probbook(room, "collect", "moments", room.write("2.zip", zipped(work)))
    assert "leeann-102: 5 → 8" in probbook(room, "grade", "moments")

    sheet, packed = room.write("gradebook.csv", CANVAS_SHEET), room.outside / "feedback.zip"
    printed = probbook(room, "export", "moments", "--into", sheet, "--feedback", packed)
    marks = {number: row["Moments (81)"] for number, row in read_csv(sheet, "ID").items() if number}
    assert marks == {"101": "7.60", "102": "8.00", "103": "8.00", "104": "", "105": ""}
    assert "Roe, Cy" in printed
    with zipfile.ZipFile(packed) as archive:
        returned = archive.read("leeann_101_9001_feedback.ipynb").decode()
    assert "Say by how much." in returned
    assert "Rubric" not in returned
