"""The class as it stands now, for the commands that report on marks and run no student's code."""

from collections.abc import Iterator
from contextlib import contextmanager

from autograder.assignment.assignment import Assignment
from autograder.course import Course
from autograder.files import locked
from autograder.gradebook.database import connected
from autograder.gradebook.recording import record_lateness
from autograder.gradebook.submissions import Submission, read_submissions
from autograder.preparation.loading import load


@contextmanager
def reviewing(course: Course, name: str) -> Iterator[tuple[Assignment, list[Submission]]]:
    """Penalties follow from the marks, so nbgrader's copy of them is renewed on the way."""
    course.require(name)
    with locked(course.lock):
        assignment = load(course, name)
        with connected(course) as engine, engine.begin() as db:
            everyone = read_submissions(db, assignment)
            record_lateness(db, assignment, everyone)
        yield assignment, everyone
