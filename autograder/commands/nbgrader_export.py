"""`nbgrader export`: its own table, with this course's marks, and a blank where none is final."""

from pathlib import Path
from typing import Any

from nbgrader.plugins import CsvExportPlugin

from autograder.commands.outputs import require_outside_records, rewrite
from autograder.commands.reviewing import reviewing
from autograder.course import Course
from autograder.gradebook.safekeeping import check_records
from autograder.gradebook.submissions import Submission
from autograder.results import State
from autograder.table import csv_bytes

HEADER = """assignment duedate timestamp student_id last_name first_name email raw_score
late_submission_penalty score max_score"""
Scores = tuple[Any, float | None, float | None, float | None]  # after the timestamp, as in HEADER
NOTHING: Scores = (None, 0.0, 0.0, 0.0)  # what nbgrader writes for work that was not handed in


def _scores(submission: Submission, student: str) -> Scores:
    if submission.state is State.MISSING:
        return NOTHING
    if submission.total is None or student in submission.excused:
        return submission.timestamp, None, None, None
    raw, penalty = float(submission.points_so_far), float(submission.lateness.penalty)
    return submission.timestamp, raw, penalty, max(raw - penalty, 0.0)


def _class(course: Course, stored: Any) -> tuple[dict[str, Scores], float]:
    """Everyone's scores on one of the gradebook's assignments, and what they are out of."""
    if stored.name not in course.assignments():  # its master is gone, so the gradebook is all
        scores: dict[str, Scores] = {}
        for work in stored.submissions:
            raw, penalty = work.score, work.late_submission_penalty
            points = (
                (None,) * 3 if work.needs_manual_grade else (raw, penalty, max(raw - penalty, 0.0))
            )
            scores[work.student_id] = (work.timestamp, *points)
        return scores, stored.max_score
    if not course.students(stored.name):
        return {}, stored.max_score
    with reviewing(course, stored.name) as (_, everyone):
        scores = {member.id: _scores(s, member.id) for s in everyone for member in s.members}
        scores |= {s.student: _scores(s, s.student) for s in everyone if s.student not in scores}
        return scores, float(everyone[0].out_of)


def export_as_nbgrader(course: Course, plugin: CsvExportPlugin, gradebook: Any) -> None:
    path = Path(plugin.to or "grades.csv")
    rows: list[list[object]] = [[*HEADER.split()]]
    require_outside_records(course, path)
    check_records(course)
    people = {s.id: [s.last_name, s.first_name, s.email] for s in gradebook.students}
    for stored in gradebook.assignments:
        if plugin.assignment and stored.name not in map(str, plugin.assignment):
            continue
        scores, out_of = _class(course, stored)
        for student in dict.fromkeys([*people, *scores]):
            if not plugin.student or student in map(str, plugin.student):
                time, *points = scores.get(student, NOTHING)
                person = people.get(student, [None] * 3)
                rows.append([stored.name, stored.duedate, time, student, *person, *points, out_of])
    plugin.log.info("Exporting grades to %s", path)
    rewrite(path, csv_bytes(rows, "utf-8"))
