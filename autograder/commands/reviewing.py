"""The class as it stands now, for the commands that run no student's code."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import sqlalchemy as sql

from autograder.assignment.assignment import Assignment
from autograder.course import Course
from autograder.gradebook import recording
from autograder.gradebook.database import connected, snapshot
from autograder.gradebook.late.policy import LatePolicy
from autograder.gradebook.roster import Roster, read_roster
from autograder.gradebook.safekeeping import changing, reading
from autograder.gradebook.submissions import Submission, read_submissions
from autograder.preparation.loading import load
from autograder.reports.feedback import refresh_feedback
from autograder.terminal import section


@contextmanager
def reviewing(course: Course, name: str) -> Iterator[tuple[Assignment, list[Submission]]]:
    """Changes nothing."""
    course.require(name)
    with reading(course), snapshot(course) as db:
        assignment = load(course, name)
        yield assignment, read_submissions(db, assignment)


def renew_copies(engine: sql.Engine, assignment: Assignment, roster: Roster) -> list[Submission]:
    """Bring what nbgrader's tables hold of the master, the roster and lateness up to date."""
    with engine.begin() as db:
        structure = recording.sync_structure(db, assignment)
    with snapshot(assignment.course) as db:  # the slow part, which must not hold up a marker
        everyone = read_submissions(db, assignment, roster)
    with engine.begin() as db:
        recording.record_timestamps(db, structure, everyone)
        recording.record_lateness(db, assignment, roster, everyone)
        recording.record_names(db, roster)
    return everyone


def settle(course: Course, name: str) -> tuple[Assignment, list[Submission]]:
    """Before and after marking by hand: renew all that follows from the marks."""
    course.require(name)
    with changing(course, f"marking {name}"), connected(course) as engine:
        assignment = load(course, name)
        everyone = renew_copies(engine, assignment, read_roster(course))
        refresh_feedback(assignment, everyone, None)
    return assignment, everyone


def unmatched_extensions(
    db: sql.Connection, course: Course, name: str, roster: Roster
) -> list[str]:
    return [each.student for each in LatePolicy(course, name, db, roster).unmatched]


def lateness_lines(everyone: Sequence[Submission], unmatched: list[str]) -> Iterator[str]:
    yield from section("Late", [f"{s.student}: {s.late_note}" for s in everyone if s.late_note])
    yield from section("Extensions that match no submission", unmatched)
