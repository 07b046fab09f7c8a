"""Names, which the marking page shows only when asked."""

import sqlalchemy as sql

from autograder.assignment.assignment import Assignment
from autograder.gradebook.roster import Roster, read_roster
from autograder.gradebook.submissions import read_names
from autograder.table import simplified


def _labels(db: sql.Connection, assignment: Assignment, roster: Roster) -> dict[str, str]:
    names = read_names(db, roster, assignment.name)
    return {folder: f"{name} ({folder})" if name else folder for folder, name in names.items()}


def label(db: sql.Connection, assignment: Assignment, student: str) -> str:
    return _labels(db, assignment, read_roster(assignment.course)).get(student, student)


def look_up(db: sql.Connection, assignment: Assignment, text: str) -> dict[str, str]:
    """The labels of the work that `text` may mean, by folder. Part of a name will do."""
    roster = read_roster(assignment.course)
    labels, words = _labels(db, assignment, roster), list(map(simplified, text.split()))
    if text in labels:
        return {text: labels[text]}
    students = roster.matches(text, assignment.name)
    exact = [folder for student in students for folder in roster.folders(assignment.name, student)]
    partly = [f for f, name in labels.items() if all(word in simplified(name) for word in words)]
    return {folder: labels[folder] for folder in exact or sorted(partly)}
