"""A copy of the tiny test course, simulated students' work, and downloads of it."""

import csv
import io
import json
import shutil
import zipfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

from nbgrader.api import Gradebook

from autograder.assignment.simulation import notebook_with
from autograder.cli import main
from autograder.course import Course

PROBES = Path(__file__).parent / "courses" / "probes"
ESSAY = "The sample mean minimises the squared deviations."
VARIANCES = {
    "right": "return np.mean((x - x.mean()) ** 2)",
    "unbiased": "return np.sum((x - x.mean()) ** 2) / (len(x) - 1)",  # a known mistake
    "absolute": "return np.mean(abs(x - x.mean()))",  # an unknown one
}
CANVAS_SHEET = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Moments (81),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,10.00,(read only)
"Lee, Ann",101,0041,alee,"A, and B",4.50,,90.00
"Lee, Ann",102,0042,alee2,A,3.00,,60.00
"Núñez, José",103,0043,jn,A,,,
"Roe, Cy",104,0044,croe,B,5.00,,100.00
"Ott, Di",105,0045,dott,B,EX,,
"""
MOODLE_SHEET = """\
\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 11","Ann Lee",ann@example.org,"Submitted for grading",,10.00,Yes,\
"Friday, 5 February 2027, 11:58 PM",-,"Said ""hello"",
twice"
"Participant 12","李 明",li@example.org,"Submitted for grading",,10.00,Yes,\
"Sunday, 7 February 2027, 9:00 AM",-,
"Participant 13","Di Ott",di@example.org,"No submission",,10.00,Yes,-,-,
"""


def notebook(master, variance="right", essay="", prelude=""):
    """Worth 8 points, or 5 with a wrong variance. An essay adds up to 2, given by hand."""
    answers = {s.grade_id: s.solved for s in master.slots if s.role == "answer" and not s.points}
    answers[next(iter(answers))] = f"{prelude}\ndef variance(x):\n    {VARIANCES[variance]}"
    return json.dumps(notebook_with(master, answers | ({"bias": essay} if essay else {})))


def zipped(files, when=(2027, 2, 6, 9, 0, 0)):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, when), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def read_csv(path, key="student"):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row[key]: row for row in csv.DictReader(file)}


class CourseShell:
    """A course that is driven through the `probbook` command alone."""

    def __init__(self, folder, template=PROBES, assignment="moments"):
        self.home, self.assignment = folder / "course", assignment
        shutil.copytree(template, self.home)
        self.outside = folder

    def run(self, *words):
        """Run `probbook` in this process, and keep what it printed."""
        printed = io.StringIO()
        with chdir(self.home), redirect_stdout(printed), redirect_stderr(printed):
            status = main(list(map(str, words)))
        self.printed = printed.getvalue()
        return status

    def write(self, name, content):
        path = self.outside / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def collect(self, files, *options, **when):
        download = self.write("download.zip", zipped(files, **when))
        return self.run("collect", self.assignment, download, *options)

    def configure(self, *lines):
        with (self.home / "nbgrader_config.py").open("a") as file:
            file.write("\n".join(["", *lines, ""]))

    def submitted(self):
        folder = self.home / "submitted"
        files = [path for path in folder.rglob("*") if path.is_file()]
        names = [str(p.relative_to(folder)).replace(f"/{self.assignment}/", "/", 1) for p in files]
        return {
            name: path.read_text(errors="replace") for name, path in zip(names, files, strict=True)
        }

    def export(self):
        self.run("export", self.assignment, "--output", self.outside / "marks.csv")
        return read_csv(self.outside / "marks.csv")

    def feedback(self, student):
        return (self.home / "feedback" / student / "moments" / "moments.html").read_text()

    def gradebook(self):
        return Gradebook(Course(self.home).layout.db_url)

    def mark_by_hand(self, student, points):
        with self.gradebook() as gradebook:
            grade = gradebook.find_grade("bias", "moments", "moments", student)
            grade.manual_score, grade.needs_manual_grade = points, False
            gradebook.db.commit()
