"""`probbook rescale`: change what a question counts for, without marking it again."""

import math
from argparse import Namespace

from autograder.commands.adjusting import adjust
from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.adjustments import Kind


def run(course: Course, arguments: Namespace) -> int:
    points = arguments.points
    if not arguments.undo and (points is None or not 0 <= points < math.inf):
        raise CourseError("Give the points that the question is to count for: a number, 0 or more.")
    return adjust(course, arguments, Kind.RESCALED, [arguments.question], points=points)
