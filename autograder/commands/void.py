"""`probbook void`: take a question out of the total, or give everyone its points."""

from argparse import Namespace

from autograder.commands.adjusting import adjust
from autograder.course import Course
from autograder.gradebook.adjustments import Kind


def run(course: Course, arguments: Namespace) -> int:
    if arguments.full_marks:
        return adjust(course, arguments, Kind.FULL_MARKS, [arguments.question])
    return adjust(course, arguments, Kind.RESCALED, [arguments.question], points=0)
