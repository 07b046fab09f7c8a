"""`probbook formgrader`: serve the marking page, and then bring feedback up to date."""

from argparse import Namespace

from autograder.commands.reviewing import reviewing
from autograder.course import Course
from autograder.formgrader.server import serve
from autograder.reports.feedback import refresh_feedback
from autograder.results import State


def run(course: Course, arguments: Namespace) -> int:
    names = course.named([])
    serve(course, arguments.port, not arguments.no_browser)
    for name in filter(course.students, names):
        with reviewing(course, name) as (assignment, everyone):
            refresh_feedback(assignment, everyone, None)
        waiting = sum(submission.state is State.NEEDS_MARKING for submission in everyone)
        print(f"{name}: {waiting or 'none'} left to mark by hand.")
    return 0
