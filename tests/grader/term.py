"""A tiny course for tests of the records, whose simulated students' code runs in this process."""

import json
import sqlite3
import sys
from contextlib import closing

import nbformat
from nbformat.v4 import new_notebook

from autograder.authoring.markdown_master import nbgrader_cell
from autograder.commands import grade  # noqa: F401 (so that its modules are there to patch)
from autograder.sandbox.failures import Failure
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.outcome import Outcome
from autograder.sandbox.runner import Run, run_notebook
from tests.grader.course_shell import CourseShell, read_csv
from tests.grader.support import KERNEL, answer, check

CONFIG = """\
from autograder.nbgrader_hook import use_probbook

c = get_config()
use_probbook(__file__)
c.Deadlines.due = dict.fromkeys(["ps1", "ps2"], "2027-02-05 23:59 UTC")
c.Deadlines.percent_per_day = 10
"""
ON_TIME, DAY_LATE, TWO_DAYS_LATE = "2027-02-05 12:00", "2027-02-06 12:00", "2027-02-07 12:00"
SQUARES = {"right": "x * x", "wrong": "x + 1", "rounded": "x * x + 0.01"}
STRICT, LENIENT = "assert square(3) == 9", "assert abs(square(3) - 9) < 0.1"
GRADEBOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section,ps1 (81),ps2 (82)
    Points Possible,,,,,10.00,10.00
"Lee, Ann",101,0041,alee,A,,
"Wu, Bo",102,0042,bwu,A,,
"Roe, Cy",103,0043,croe,B,,
"Roe, Cy",104,0044,croe2,B,,
"""


def _run_here(launcher, files, steps, *_, **__):
    names, cells = {}, {}
    for place, step in enumerate(steps):
        try:
            exec(step.source, names)
            cells[place] = Outcome()
        except Exception as error:
            cells[place] = Outcome(failure=Failure.RAISED, exception=type(error).__name__)
    return Run(cells, [], {})


def without_sandbox(patch, scratch):
    """Starting a sandbox takes far longer than all that these tests are about."""
    patch.setattr(Launcher, "start", lambda launcher: None)
    patch.setattr(Launcher, "scratch", property(lambda _: scratch, lambda *_: None), raising=False)
    for name, module in list(sys.modules.items()):
        if name.startswith("autograder.") and getattr(module, "run_notebook", None) is run_notebook:
            patch.setattr(module, "run_notebook", _run_here)


def _cells(square, essay, test=STRICT, points=4):
    return [
        answer("square-answer", "def square(x):", f"return {square}"),
        check("square", 6, test),
        nbgrader_cell("markdown", essay, "why", grade=True, solution=True, points=points),
    ]


def work(square="right", essay=""):
    """Earns 6 points if right. An essay awaits up to 4 more."""
    cells = _cells(SQUARES[square], essay or "YOUR ANSWER HERE")
    cells[0].source = f"def square(x):\n    return {SQUARES[square]}"
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return json.dumps(new_notebook(cells=cells, metadata=KERNEL))


def worksheet(*rows):
    """Each row is a participant id, a name and an address, and perhaps a time and a group."""
    lines = [
        "Identifier,Full name,Email address,Group,Grade,Maximum Grade,Last modified (submission)"
    ]
    for number, name, address, time, group in ((*row, "", "")[:5] for row in rows):
        lines.append(
            f"Participant {number},{name},{address}@example.org,{group},,10.00,{time or '-'}"
        )
    return "\n".join([*lines, ""])


def moodle(name, number, file="work.ipynb"):
    return f"{name}_{number}_assignsubmission_file/{file}"


class Term(CourseShell):
    def __init__(self, folder, name="course"):
        self.home, self.outside, self.assignment = folder / name, folder, "ps1"
        self.home.mkdir(parents=True)
        (self.home / "nbgrader_config.py").write_text(CONFIG)
        self.set_master("ps1")
        self.set_master("ps2")

    def set_master(self, name="ps1", **changes):
        (folder := self.home / "source" / name).mkdir(parents=True, exist_ok=True)
        cells = _cells("x * x", "The model answer.", **changes)
        nbformat.write(new_notebook(cells=cells, metadata=KERNEL), folder / f"{name}.ipynb")

    def ok(self, *words):
        assert self.run(*words) == 0, self.printed
        return self.printed

    def refused(self, *words):
        assert self.run(*words) == 2, self.printed
        return self.printed

    def times(self, **times):
        rows = [f"{student.removeprefix('n')},{time}" for student, time in times.items()]
        return "--times", self.write("times.csv", "\n".join(["student,time", *rows]))

    def extend(self, *rows):
        (self.home / "extensions.csv").write_text(
            "\n".join(["assignment,student,until,reason", *rows])
        )

    def grade(self):
        assert self.run("grade", self.assignment, "--jobs", 1) < 2, self.printed
        return self.printed

    def marks(self):
        """Each student's final mark, or else their state."""
        assert self.run("export", self.assignment, "--output", self.outside / "marks.csv") < 2, (
            self.printed
        )
        rows = read_csv(self.outside / "marks.csv")
        return {who: float(r["mark"]) if r["mark"] else r["status"] for who, r in rows.items()}

    def filled(self, sheet, *options):
        """The column of marks, in the order of the sheet's students."""
        path = self.write("sheet.csv", sheet)
        assert self.run("export", self.assignment, "--into", path, *options) < 2, self.printed
        if sheet.startswith("Identifier"):
            return [row["Grade"] for row in read_csv(path, "Identifier").values()]
        return [row["ps1 (81)"] for number, row in read_csv(path, "ID").items() if number]

    def mark_by_hand(self, student, points, question="why"):
        with self.gradebook() as gradebook:
            row = gradebook.find_grade(question, self.assignment, self.assignment, student)
            row.manual_score, row.needs_manual_grade = points, False
            gradebook.db.commit()

    def feedback(self, student):
        return (self.home / "feedback" / student / "ps1" / "ps1.html").read_text()

    def records(self):
        """All that looking must leave alone."""
        with closing(sqlite3.connect(self.home / "gradebook.db")) as db:
            stored = list(db.iterdump())
        folders = ("submitted", "autograded", "feedback", "gradebook-backups")
        return stored, sorted(path for name in folders for path in (self.home / name).rglob("*"))
