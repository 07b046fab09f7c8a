"""`probbook formgrader`: serve the marking page, and then bring feedback up to date."""

import sys
from argparse import Namespace
from collections import Counter
from getpass import getuser

from autograder.commands.reviewing import settle
from autograder.course import Course
from autograder.errors import CourseError
from autograder.formgrader.address import Address
from autograder.formgrader.server import serve
from autograder.gradebook.safekeeping import marking_session
from autograder.results import State


def _settle_all(course: Course, names: list[str]) -> dict[str, Counter[State]]:
    """Where the submissions stand. An assignment with a fault is left out, and stops no other."""
    states = {}
    for name in names:
        try:
            states[name] = Counter(submission.state for submission in settle(course, name)[1])
        except CourseError as error:
            print(f"probbook: {error}", file=sys.stderr)
    return states


def run(course: Course, arguments: Namespace) -> int:
    names, tls = course.named([]), (arguments.certificate, arguments.key)
    address = Address(arguments.host, arguments.port, arguments.url, *tls)
    with marking_session(course) as is_beside_another:
        if not is_beside_another:
            _settle_all(course, list(filter(course.students, names)))
        serve(course, address, arguments.name or getuser(), open_browser=not arguments.no_browser)
    handed_in = list(filter(course.students, names))
    settled = _settle_all(course, handed_in)
    for name, states in settled.items():
        unread = f", apart from {states[State.UNREADABLE]} unreadable" * (
            State.UNREADABLE in states
        )
        print(f"{name}: {states[State.NEEDS_MARKING] or 'none'} left to mark by hand{unread}.")
    return 0 if len(settled) == len(handed_in) else 2
