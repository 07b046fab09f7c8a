"""`probbook formgrader`: serve the marking page, and then bring feedback up to date."""

from argparse import Namespace

from autograder.commands.reviewing import settle
from autograder.course import Course
from autograder.formgrader.server import serve
from autograder.gradebook.safekeeping import marking_session
from autograder.results import State


def run(course: Course, arguments: Namespace) -> int:
    names = course.named([])
    with marking_session(course):
        serve(course, arguments.port, not arguments.no_browser)
    for name in filter(course.students, names):
        _, everyone = settle(course, name)
        waiting = sum(submission.state is State.NEEDS_MARKING for submission in everyone)
        print(f"{name}: {waiting or 'none'} left to mark by hand.")
    return 0
