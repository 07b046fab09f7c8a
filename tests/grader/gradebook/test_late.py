import shutil
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from nbgrader.plugins import CsvExportPlugin

from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.database import snapshot
from autograder.gradebook.late.deadlines import Deadlines
from autograder.gradebook.late.policy import LatePolicy
from autograder.gradebook.late.times import parse_stamp, parse_time
from autograder.gradebook.roster import Roster
from autograder.gradebook.students import Student
from tests.grader.course_shell import MOODLE_SHEET, notebook, read_csv

DUE = datetime(2027, 2, 6, 4, 59)  # in UTC
POLICY = (
    "c.Deadlines.due = {'moments': '2027-02-05 23:59 America/Toronto'}",
    "c.Deadlines.grace_minutes = 15",
    "c.Deadlines.percent_per_day = 10",
    "c.Deadlines.max_percent = 30",
)


def policy_of(room):
    course = Course(room.home)
    with snapshot(course) as db:
        roster = Roster([Student("ann-101", canvas="101"), Student("Bob"), Student("Cy")])
        return LatePolicy(course, "moments", db, roster)


def hand_in_at(room, student, time):
    room.write(f"course/submitted/{student}/moments/timestamp.txt", f"{time} UTC")


def test_grace_days_and_cap(room):
    room.configure(*POLICY)
    policy = policy_of(room)
    for minutes, penalty in {-1: 0, 0: 0, 15: 0, 16: 2, 1440: 2, 1441: 4, 99999: 6}.items():
        time = DUE + timedelta(minutes=minutes)
        assert policy.lateness("ann", time, {"a": 15, "b": 5}).penalty == penalty
    assert policy.lateness("ann", None, {"a": 15}).penalty == 0


def test_extensions_keep_to_the_courses_clocks(room):
    room.configure(*POLICY)
    rows = "Assignment;Student;Until\nmoments;101;6 weeks\nMoments;Bob;2027-02-08 12:00\n"
    room.write("course/extensions.csv", rows)
    policy = policy_of(room)
    assert policy.lateness("ann-101", None, {}).due == datetime(2027, 3, 20, 3, 59)
    assert policy.lateness("Bob", None, {}).due == datetime(2027, 2, 8, 17)
    room.write("course/extensions.csv", rows + "momnets;Cy;1 day\n")
    with pytest.raises(CourseError, match="line 4: no assignment is called 'momnets'"):
        policy_of(room)


@pytest.mark.parametrize(
    "text",
    ["2027-02-05 23:59", "Friday, 5 February 2027, 11:59 PM", "2027-02-06T04:59:00Z",
     "2027-02-06 05:59 Europe/Paris", "2027-02-05 20:59 -08:00"],
)  # fmt: skip
def test_times_that_are_clear(text):
    assert parse_time(text, ZoneInfo("America/Toronto"), "here") == DUE


@pytest.mark.parametrize(
    "text",
    ["05/02/2027 23:59", "2027-02-05", "5 Feb 23:59", "2027-02-05 23:59 PST", "soon", "",
     "2027-02-05 23:59 America/Vancover", "2027-02-05 23:59 UTC+2", "2027-02-05 23:59 GMT-8"],
)  # fmt: skip
def test_times_that_are_not(text):
    with pytest.raises(CourseError, match=r"^here: "):
        parse_time(text, ZoneInfo("America/Toronto"), "here")


def test_an_offset_in_a_timestamp_is_in_hours():
    assert parse_stamp("2027-02-05 23:59:00 -0500") == DUE


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("c.Deadlines.due = {'moments': '2027-02-05 23:59'}", "no time zone"),
        ("c.Deadlines.percent_a_day = 1", "no option"),
        ("c.Deadlines.percent_per_day = -1", "percent_per_day"),
        ("c.LateSubmissionPlugin.penalty_method = 'zero'", "two late policies"),
    ],
)
def test_bad_settings(room, line, message):
    room.configure(*POLICY, line)
    with pytest.raises(CourseError, match=message):
        policy_of(room)


def test_penalty_covers_manual_points_and_nbgrader_agrees(graded, master):
    graded.configure(*POLICY)
    work = {"李 明_12_assignsubmission_file/moments.ipynb": notebook(master, "absolute")}
    graded.collect(work, "--times", graded.write("worksheet.csv", MOODLE_SHEET))
    hand_in_at(graded, "leeann-101", DUE + timedelta(hours=1))
    graded.run("grade", "moments")
    assert "0 graded now" in graded.printed
    graded.mark_by_hand("leeann-101", 2)
    graded.write("course/extensions.csv", "assignment,student,until\nmoments,nobody,1 day\n")
    rows = graded.export()
    assert "match no submission:\n  nobody" in graded.printed
    marks = {"leeann-101": 9, "李-明-12": 4, "leeann-102": 5}
    assert {student: float(rows[student]["mark"]) for student in marks} == marks
    assert "You earned 10, less a late penalty of 1 (10%)" in graded.feedback("leeann-101")
    with graded.gradebook() as gradebook:
        CsvExportPlugin(to=str(graded.outside / "theirs.csv")).export(gradebook)
    theirs = read_csv(graded.outside / "theirs.csv", "student_id")
    assert {student: float(theirs[student]["score"]) for student in marks} == marks

    graded.write("course/extensions.csv", "assignment,student,until\nmoments,101,1 day\n")
    assert graded.export()["leeann-101"]["mark"] == "10"
    assert "penalty" not in graded.feedback("leeann-101")


PLUGIN = """
from nbgrader.plugins import BasePlugin
class PerHour(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return total_seconds_late / 3600
"""


@pytest.mark.parametrize(
    ("line", "mark"),
    [
        ("c.LateSubmissionPlugin.penalty_method = 'zero'", "0"),
        ("c.AssignLatePenalties.plugin_class = 'hourly.PerHour'", "6"),
    ],
)
def test_nbgraders_own_dates_and_plugins(graded, line, mark):
    graded.configure(line)
    graded.write("course/hourly.py", PLUGIN)
    for student in ("ann-lee-11", "leeann-102"):
        hand_in_at(graded, student, DUE + timedelta(hours=2))
    with graded.gradebook() as gradebook:
        gradebook.update_or_create_assignment("moments", duedate=DUE)
        gradebook.grant_extension("moments", "leeann-102", hours=3)
    rows = graded.export()
    assert (rows["ann-lee-11"]["mark"], rows["leeann-102"]["mark"]) == (mark, "5")


@pytest.mark.parametrize(
    ("published", "due"),
    [
        ("{}", None),
        ("{published_assignments: }", None),
        ("{published_assignments: {a: '2027-02-05 23:59 America/Toronto'}}", "23:59 -0500"),
    ],
)
def test_this_course_takes_its_dates_from_the_book(tmp_path, published, due):
    shutil.copy(Path(__file__).parents[3] / "nbgrader_config.py", tmp_path)
    (tmp_path / "_config.yml").write_text(f"html: {{baseurl: ''}}\nsphinx: {{config: {published}}}")
    found = Course(tmp_path).options(Deadlines).due_date("a")
    assert (found and f"{found:%H:%M %z}") == due
